"""`fraclog query`, and what all commands share: help, errors, signals and streams."""

import csv
import io
import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from fraclog import __version__
from fraclog.shell.main import MODULES
from tests.shell.running import COMMAND, VICTORIA, environment, run, start


@pytest.mark.parametrize(
    ("goal", "printed"),
    [
        ("female(Who)", "Who = alice\nWho = victoria\n"),
        ("female(Y), parent(Y), X = 'Queen Mary'.", "Y = victoria, X = 'Queen Mary'\n"),
        ("male(_Who), parent(_Who)", "true\n"),
        ('X = [1, 2.0, "s", [], f(a, - 1), 1 + 2]', 'X = [1,2.0,"s",[],f(a,- 1),1+2]\n'),
        ("op(700, xfx, likes), X =.. [likes, a, b]", "X = (a likes b)\n"),
        (r"X = '\e[2J'", "X = '\\x1B\\[2J'\n"),
        ("male(X), write(X)", "albert\nX = albert\nedward\nX = edward\n"),
    ],
)
def test_answers(goal, printed):
    result = run("query", VICTORIA, "-g", goal)
    assert (result.stdout, result.stderr, result.exit_code) == (printed, "", 0)


def test_variables_that_are_shared_have_one_name():
    assert re.fullmatch(r"X = f\((_\w+)\), Y = \1\n", run("query", "-g", "X = f(Y)").stdout)


def test_no_answer_is_status_1():
    text, lines = (run("query", VICTORIA, "-g", "male(alice)", *flag) for flag in ([], ["--json"]))
    assert (text.stdout, text.exit_code, lines.stdout, lines.exit_code) == ("false\n", 1, "", 1)


def test_limit_stops_an_endless_query():
    assert run("query", "-g", "between(1, inf, X)", "--limit", 2).stdout == "X = 1\nX = 2\n"


@pytest.mark.parametrize("command", [["query", "-g", "write(late)"], ["why", "-g", "p"], []])
@pytest.mark.parametrize("directive", ["main", "initialization(main)", "[inner]"])
def test_halt_in_a_file_ends_the_command_with_its_status(command, directive, tmp_path):
    (tmp_path / "a.pl").write_text(f"p. main :- write(hi), halt(3). :- {directive}.")
    (tmp_path / "inner.pl").write_text(":- initialization(main).")
    (tmp_path / "b.pl").write_text(":- write(late).")
    result = run(*command, tmp_path / "a.pl", tmp_path / "b.pl", stdin="write(late).")
    assert (result.exit_code, result.stdout.strip()) == (3, "hi")


def test_halt_gives_its_status():
    assert run("query", "-g", "halt(7)").exit_code == 7


@pytest.mark.parametrize(
    ("term", "value"),
    [
        (r"""'é "\\\n\e\x9b\'""", 'é "\\\n\x1b\x9b'),
        ("[1, -2.5, [], '[]', [[a]]]", [1, -2.5, [], "[]", [["a"]]]),
        ('f("s", g(1))', {"name": "f", "args": [{"string": "s"}, {"name": "g", "args": [1]}]}),
        ("[a|b]", {"name": "[|]", "args": ["a", "b"]}),
        ("[1.0Inf, 1.5NaN]", [{"float": "inf"}, {"float": "nan"}]),
        (str(7**99), 7**99),
    ],
)
def test_json(term, value):
    (line,) = run("query", "-g", f"X = {term}", "--json").stdout.splitlines()
    assert line.isprintable()
    assert json.loads(line) == {"X": value}


def test_json_has_no_limit_of_its_own_on_depth_or_digits():
    nested = "[" * 5000 + "]" * 5000
    printed = run("query", "-g", f"X = {nested}, Y is 10 ** 5000", "--json").stdout
    assert printed == f'{{"X": {nested}, "Y": 1{"0" * 5000}}}\n'


def test_a_programs_output_stays_out_of_json(tmp_path):
    (file := tmp_path / "p.pl").write_text(":- initialization(write(loaded)).")
    result = run("query", file, "-g", "write(asked), X = 1", "--json")
    assert (result.stdout, result.stderr) == ('{"X": 1}\n', "loadedasked\n")


def test_warnings_go_to_standard_error(tmp_path):
    (file := tmp_path / "p.pl").write_text("p(X) :- true, q(Y).\nq(1).")
    result = run("query", file, "-g", "p(1)")
    assert result.stdout == "true\n"
    assert result.stderr.startswith(f"Warning: {file}:1")


def test_encoding(tmp_path):
    (file := tmp_path / "p.pl").write_bytes("p('café').".encode("cp1252"))
    assert "--encoding" in run("query", file, "-g", "p(X)").stderr
    assert run("query", file, "-g", "p(X)", "--encoding", "cp1252").stdout == "X = café\n"
    assert run("--encoding", "cp1252", file, stdin="p(X).").stdout == "X = café.\n\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["qurey", VICTORIA, "-g", "true"], "did you mean query?"),
        ([VICTORIA, "-g", "true"], "fraclog query FILE -g GOAL"),
        (["query", "nowhere.pl", "-g", "true"], "cannot read nowhere.pl"),
        (["query", "\x1b[2J.pl", "-g", "true"], "cannot read \\x1B\\[2J.pl"),
        (["query", VICTORIA], "Missing option '-g'"),
        (["query", "-g", ""], "there is no term"),
        (["query", "-g", "male("], "syntax error"),
        (["query", "-g", "X = '\udce9'"], "not valid UTF-8"),
        (["query", VICTORIA, "-g", "femal(X)"], "did you mean female/1?"),
        (["query", "-g", "repeat, fail", "--timeout", "0.05"], "timeout of 0.05 s"),
        (["query", "-g", "true", "--timeout", "nan"], "positive number of seconds"),
        (["query", "-g", "true", "--limit", "9" * 30], "--limit"),
    ],
)
def test_an_error_is_a_message_and_status_2(arguments, message):
    result = run(*arguments)
    assert (result.stdout, result.exit_code) == ("", 2)
    assert message in result.stderr


def test_version():
    assert run("--version").stdout == f"fraclog {__version__}\n"


@pytest.mark.parametrize("command", MODULES)
def test_each_command_is_listed_and_has_an_example(command):
    assert f"\n  {command} " in run("--help").stdout
    assert re.search(r"Examples?:\s+fraclog ", run(command, "--help").stdout)


@pytest.mark.skipif(sys.platform == "win32", reason="cannot send SIGINT to one process")
def test_a_slow_querys_answers_come_at_once_and_ctrl_c_is_quiet():
    with start("query", "-g", "X = 1 ; repeat, fail") as process:
        assert process.stdout.readline() == b"X = 1\n"
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"Interrupted.\n", 130)


@pytest.mark.parametrize("goal", ["between(1, inf, X)", "between(1, inf, X), sleep(0.1)"])
def test_a_closed_pipe_is_quiet(goal):
    with start("query", "-g", goal) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_a_message():
    with Path("/dev/full").open("w") as full:
        command = [*COMMAND, "query", "-g", "true"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, env=environment())
    assert (done.stderr, done.returncode) == (b"Error: No space left on device\n", 2)


def test_an_ascii_locale(tmp_path):
    (file := tmp_path / "données.pl").write_text("p(été, 夏).", "utf-8")
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    with start("query", file, "-g", "p(été, X)", **ascii_locale) as process:
        assert process.communicate() == ("X = 夏\n".encode(), b"")


def test_a_query_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "query", VICTORIA, "-g", "male(X)"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.split()[-1] for line in log.splitlines()}
    assert "numpy" in imported
    heavy = {"prompt_toolkit", "matplotlib", "numba", "scipy", "tqdm", "importlib.metadata"}
    assert not imported & {*heavy, "shapely"}


@pytest.mark.parametrize("value", ["(a:-b,c)", "(a,b)", "(a=b)", "(-)", "a+b", "[-]"])
def test_a_value_is_bracketed_as_at_a_toplevel(value):
    assert run("query", "-g", f"Y = {value}").stdout == f"Y = {value}\n"


def test_escapes_in_a_files_name_do_not_reach_the_terminal(tmp_path):
    name = tmp_path / "\x1b[31m"
    for arguments in (
        [name],
        ["query", name, "-g", "true"],
        ["embed", VICTORIA, "-o", name / "a.npz"],
        ["why", "-g", "true", VICTORIA, f"--{name}"],
    ):
        result = run(*arguments, stdin="", color=True)
        assert "31m" in result.output
        assert "\x1b" not in result.output


@pytest.mark.parametrize(
    ("goal", "rows", "status"),
    [
        (
            "member(X-Y, ['Ulm, Donau'-(-3), '=1+1'-(a:-b), 'a\\nb'-2.5]), write(noise)",
            [["X", "Y"], ["Ulm, Donau", "-3"], ["'=1+1", "a:-b"], ["a\nb", "2.5"]],
            0,
        ),
        ("member(X, [])", [["X"]], 1),
        ("true", [["answer"], ["true"]], 0),
    ],
)
def test_csv_reads_back_with_a_header(goal, rows, status):
    result = run("query", "-g", goal, "--csv")
    assert list(csv.reader(io.StringIO(result.stdout))) == rows
    assert result.exit_code == status
