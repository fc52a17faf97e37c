"""The REPL's colon commands."""

import re

import pytest

import fraclog
from fraclog.chaos import load_machine
from fraclog.shell.repl.commands import COMMANDS
from tests.shell.running import EXAMPLES, VICTORIA, run


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def typed(*lines):
    result = run(VICTORIA, stdin="\n".join(lines))
    assert "Error" not in result.stderr
    return result.stdout.strip()


@pytest.mark.parametrize("name", COMMANDS)
def test_each_has_help_and_an_example(name):
    assert f"\n  :{name} " in typed(":help")
    assert re.search(rf"Examples?:\s+:{name}\b", typed(f":help {name}"))


@pytest.mark.parametrize("line", ["help.", ":", ":?", ":help."])
def test_ways_to_ask_for_help(line):
    assert typed(line) == typed(":help")


def test_why():
    assert typed(":why female(alice).") == str(fraclog.load(VICTORIA).explain("female(alice)"))


def test_encode_and_decode():
    assert typed(f":decode {typed(':encode male(edward).')}.") == "(male edward)"


def test_plot_tells_a_goal_from_its_options(folder):
    assert typed(":plot X = ' -o a.png', male(Y). -o 'my plot.svg'") == "my plot.svg"
    assert [file.name for file in folder.iterdir()] == ["my plot.svg"]


def test_a_fitted_model_answers_and_is_saved_with_its_changes():
    printed = typed(
        "assertz(male(leopold)).", ":fit climb", ":stats", ":save v.npz", ":check v.npz"
    )
    assert printed.count("exact: 7 clauses held, 0 missing, 0 spurious\n8 discs") == 2
    assert re.search(r"clauses +7\ndiscs +8\n.*method +climb\n.* 3  male/1", printed, re.S)
    assert fraclog.load("v.npz").holds("male(leopold)")


def test_the_backend_serves_generate_and_prolog():
    printed = typed(
        ":backend paper", ":generate 9", "generate(9, L).", ":backend iraam", ":generate 1"
    )
    symbols, as_list, clause = printed.split("\n\n")[1:3] + printed.split("\n\n")[-1:]
    assert re.search("(1 0 [01] ){2}", symbols + " ")
    assert as_list == f"L = [{symbols.replace(' ', ', ')}]."
    assert clause == "male(albert)."


def test_a_trained_network_becomes_the_backend_and_is_saved(folder):
    (folder / "sample.txt").write_text(" ".join(map(str, load_machine("paper").sample(2000))))
    learned = typed(":train sample.txt --method learn -o net.npz", ":generate 60").split("\n")[-1]
    assert typed(":backend net.npz", ":generate 60").endswith(learned)
    assert re.fullmatch("[01]{0,2}(10[01])+[01]{0,2}", learned.replace(" ", ""))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (":plto", "did you mean :plot?"),
        (":zzz", ":help lists them"),
        (":quit", "halt."),
        (":why", "Missing argument 'GOAL'; see :help why"),
        (":decode 0.5", "Missing argument 'Y'; see :help decode"),
        (":decode -1 0", "outside the unit square"),
        (":fit magic", "'pack', 'climb', 'learn'"),
        (":save family.pl", "must end in .npz"),
        (":save 'a.npz", "never closed"),
        (":generate -3", "see :help generate"),
        (":backend nonsense", "golden_mean"),
        (":train nowhere.txt", "cannot read nowhere.txt"),
    ],
)
def test_a_mistake_gets_advice_and_changes_nothing(line, message):
    result = run(VICTORIA, stdin=f"{line}\n:generate 1\n")
    assert message in result.stderr
    assert result.stdout.strip() == "male(albert)."


def test_suggest_similar_and_generalise():
    family = EXAMPLES / "incomplete_family.pl"
    typed = ":generalise --planes 16\n:suggest -k 2\n:similar joan. -k 3\n:stats\n"
    result = run(family, stdin=typed)
    assert result.stderr == ""
    assert result.stdout.count("% suggested, gap") == 2
    assert len(re.findall(r"^\d\.\d{3}  \w+$", result.stdout, re.M)) == 3
    assert "planes      16" in result.stdout
