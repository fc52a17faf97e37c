"""Output and input that depend on the program, or on who is watching."""

import pytest

import fraclog
from tests.prolog.engines import answers, engine_of


def test_print_lets_portray_write_any_part(capsys):
    kb = fraclog.loads("portray(secret(_)) :- write('<hidden>'). portray(1) :- write(x), fail.")
    assert kb.holds("print(f('A', [secret(a), 1])), format(' ~p ~q', [secret(b), secret(c)])")
    assert capsys.readouterr().out == "f('A',[<hidden>,1]) <hidden> secret(c)"


def test_ansi_format_colours_only_a_terminal(capsys, monkeypatch):
    kb, goal = fraclog.loads(""), "ansi_format([bold, fg(red)], 'a~w', [b])"
    assert kb.holds(goal)
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert kb.holds(goal)
    assert capsys.readouterr().out == "ab" + "\x1b[1;31mab\x1b[0m"


def test_an_unattended_menu_ends_at_the_end_of_its_input(capsys):
    engine = engine_of("")
    with engine.streams.silenced(), pytest.raises(fraclog.PrologError, match="past_end_of_stream"):
        answers(engine, "repeat, write('> '), read(X), X == quit", timeout=20)
    assert capsys.readouterr().out == ""


def test_portray_is_heeded_by_write_term_only_when_asked(capsys):
    engine = engine_of("portray(pin(_)) :- write('****').")
    answers(engine, "T = card(pin(12), 'A'), write_term(T, [portray(true)]), write_term(T, [])")
    answers(engine, "print_term([pin(12), 'A'], [])")
    assert capsys.readouterr().out == "card(****,A)card(pin(12),A)[****,'A']"
