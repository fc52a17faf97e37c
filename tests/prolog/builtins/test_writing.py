"""Output that the program has a hand in."""

import fraclog


def test_print_lets_portray_write_any_part(capsys):
    kb = fraclog.loads("portray(secret(_)) :- write('<hidden>'). portray(1) :- write(x), fail.")
    assert kb.holds("print(f('A', [secret(a), 1])), format(' ~p ~q', [secret(b), secret(c)])")
    assert capsys.readouterr().out == "f('A',[<hidden>,1]) <hidden> secret(c)"
