"""The REPL as a user meets it, through a pseudo-terminal."""

import re
import stat

import pytest

from tests.shell.running import VICTORIA, Repl

CTRL_C, CTRL_D, UP = "\x03", "\x04", "\x1b[A"
COLOUR = re.compile(r"\x1b\[(?:\d+;)*(?:3[0-8]|9[0-7])[;m]")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def repl(home):
    with Repl(home, VICTORIA) as repl:
        yield repl


@pytest.mark.parametrize("key", [";", " ", "\t"])
def test_one_key_gives_the_next_answer_and_the_last_needs_none(repl, key):
    repl.enter("female(Who).")
    assert repl.until("Who = alice ").strip() == "Who = alice"
    repl.press(key)
    assert repl.until_prompt() == ";\nWho = victoria."


@pytest.mark.parametrize("key", ["\r", ".", CTRL_C])
def test_one_key_stops(repl, key):
    repl.enter("between(1, inf, X).")
    repl.until("X = 1 ")
    repl.press(key)
    assert repl.until_prompt() == "."


def test_keys_typed_ahead_are_kept(repl):
    repl.press("member(X, [1, 2, 3]), X < 3.\r;;")
    assert repl.until("false.").endswith("X = 1 ;\nX = 2 ;\nfalse.")
    repl.until_prompt()


def test_a_long_term_is_cut_short_until_w_is_pressed(repl):
    repl.enter("numlist(1, 12, L) ; true.")
    repl.until("L = [1, 2, 3, 4, 5, 6, 7, 8, 9|...] ")
    repl.press("w")
    repl.until("9, 10, 11, 12] ")
    repl.press("?")
    assert "next answer" in repl.until("12] ")
    repl.press("p.")
    assert repl.until_prompt().endswith("9|...] .")


def test_a_query_goes_on_until_its_full_stop(repl):
    repl.enter("X = 'a. b',")
    repl.until("|    ")
    assert repl.ask("Y = 2.") == "X = 'a. b',\nY = 2."


def test_ctrl_c_stops_a_query_and_keeps_the_repl(repl):
    repl.enter("write(started), repeat, fail.")
    repl.until("started")
    repl.press(CTRL_C)
    assert repl.until_prompt().endswith("% Execution aborted")
    assert repl.ask("male(albert).") == "true."


def test_ctrl_c_gives_up_an_unfinished_query(repl):
    repl.ask("male(")
    repl.press(CTRL_C)
    repl.until_prompt()
    assert repl.ask("male(alice).") == "false."


def test_clauses_are_typed_after_user(repl):
    for line in "[user].", "queen(X) :-", "  female(X), parent(X).":
        repl.ask(line)
    repl.press(CTRL_D)
    assert repl.until_prompt().endswith("true.")
    assert repl.ask("queen(Q).") == "Q = victoria."


def test_a_program_reads_from_the_terminal(repl):
    for name in "one", "two":
        repl.enter("read(X).")
        repl.until("|: ")
        repl.press(f"{name}.\r")
        assert repl.until_prompt().endswith(f"X = {name}.")


def test_consult_and_make(repl, home):
    (home / "pets.pl").write_text("pet(cat).")
    assert repl.ask("[pets].") == "true."
    (home / "pets.pl").write_text("pet(dog).")
    assert repl.ask("make.") == "true."
    assert repl.ask("pet(P).") == "P = dog."


@pytest.mark.parametrize(
    ("start", "completion", "rest", "answer"),
    [
        ("fema", "le", "(alice).", "true."),
        ("X = victo", "ria", ".", "X = victoria."),
        (":enc", "ode", " nobody", "Error: the model does not hold nobody"),
    ],
)
def test_tab_completes(repl, start, completion, rest, answer):
    repl.press(start)
    repl.until(start[-3:])
    repl.press("\t")
    repl.until(completion)
    assert repl.ask(rest) == answer


def test_control_characters_never_reach_the_terminal(repl):
    repl.enter(r"X = '\e]0;title\a', write(X).")
    repl.until_prompt()
    assert "\x1b]" not in repl.child.before
    assert "title" in repl.child.before


def test_input_and_errors_are_coloured(repl):
    assert "\x1b[0;35mWho" in repl.enter("nobody(Who).")
    repl.until_prompt()
    assert "\x1b[31m" in repl.child.before


def test_no_color(tmp_path):
    with Repl(tmp_path, NO_COLOR="1") as repl:
        typed = repl.enter("nobody(Who, 1, 'x').")
        assert repl.until_prompt().startswith("Error: unknown predicate nobody/3")
        assert not COLOUR.search(typed + repl.child.before)


def test_history_is_private_and_lasts_with_whole_queries(tmp_path):
    with Repl(tmp_path) as repl:
        repl.ask("X is 6 *")
        repl.ask("7.")
        repl.press(CTRL_D)
        assert repl.exit_status() == 0
    assert stat.S_IMODE((tmp_path / ".local/state/fraclog/history").stat().st_mode) == 0o600
    with Repl(tmp_path) as repl:
        repl.until("?- ")
        repl.press(UP)
        repl.until("7")
        assert repl.ask("") == "X = 42."
        repl.enter("halt(3).")
        assert repl.exit_status() == 3


def test_it_starts_despite_a_bad_file_an_unwritable_home_and_an_ascii_locale(tmp_path):
    (tmp_path / ".local").write_text("a file where the folder should be")
    (tmp_path / "bad.pl").write_text("p(a).\np(b\n")
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    with Repl(tmp_path, "bad.pl", VICTORIA, **ascii_locale) as repl:
        assert "bad.pl:2:" in repl.greeting
        assert repl.ask("male(albert), atom_length(é, N), X = 夏.") == "N = 1,\nX = 夏."


def test_the_tracer_takes_single_keys_and_marks_the_prompt(home):
    with Repl(home, VICTORIA) as repl:
        repl.ask("trace.")
        assert "[trace]" in repl.enter("female(Who), male(Who).")
        assert "Call: (10) female(" in repl.until(" ? ")
        repl.press("\r")
        assert "Exit: (10) female(alice)" in repl.until(" ? ")
        repl.press("a")
        assert repl.until_prompt() == "abort\n% Execution aborted"
