import json
import math
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import pytest

import fraclog
from fraclog import chaos
from fraclog.experiments import chaos as experiment
from fraclog.shell.chaos import chaos as group
from tests.shell import running

GRAMMAR = """
triples --> [].
triples --> [1, 0], ( [0] ; [1] ), triples.
"""


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    shutil.copy(Path(__file__).with_name("paper-v1.npz"), tmp_path / "net.npz")
    monkeypatch.chdir(tmp_path)


def run(line, status=0):
    result = running.run(*shlex.split(line))
    assert result.exit_code == status, result.output
    return result.stderr if status == 2 else result.stdout


def test_from_a_sample_to_a_network_and_back():
    Path("s.txt").write_text(run("chaos sample even --seed 2"))
    assert "constructed" in run("chaos learn s.txt -o n.npz")
    Path("m.pl").write_text(run("chaos extract n.npz"))
    run("chaos compile m.pl -o again.npz")
    facts = json.loads(run("chaos analyse again.npz even --json"))
    assert (facts["good"], facts["errors"], facts["dynamics"]) == (True, 0, "chaos")
    assert re.search("good +no", run("chaos analyse again.npz golden_mean", status=1))
    assert len(chaos.parse_machine(run("chaos infer s.txt")).states) == 2


def test_train_passes_its_options_to_the_rule():
    Path("s.txt").write_text(run("chaos sample paper -n 204"))
    run("chaos train s.txt -o n.npz --once --appendix --iterations 300 --no-clip --plot run.svg")
    same = chaos.train_once(Path("s.txt"), initial=chaos.APPENDIX, iterations=300, clip=False)
    assert chaos.load_network("n.npz").start.tolist() == same.start.tolist()
    assert "Lyapunov" in Path("run.svg").read_text()


def test_the_commands_defaults_are_the_librarys():
    defaults = group.commands["train"].make_context("train", ["s.txt", "-o", "n.npz"]).params
    library = asdict(chaos.Rule()) | chaos.train.__kwdefaults__
    del library["initial"], library["executor"]
    assert {name: defaults[name] for name in library} == library


def test_failed_training_keeps_the_old_file_unless_told_otherwise():
    line, before = (
        "chaos train paper -o net.npz --runs 2 --iterations 50",
        Path("net.npz").read_bytes(),
    )
    assert run(line, status=1) == ""
    assert Path("net.npz").read_bytes() == before
    assert "not chaotic" in run(f"{line} --closest")
    assert Path("net.npz").read_bytes() != before


def test_json_has_no_infinity():
    weights = chaos.Weights(*(0 * array for array in chaos.APPENDIX))
    chaos.Network(weights, (0, 1), weights.state_biases).save("still.npz")
    assert json.loads(run("chaos analyse still.npz --json"))["exponent"] is None


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("learn absent.txt -o n.npz", "absent.txt"),
        ("learn net.npz -o n.npz", "an archive"),
        ("train paper -o sample.txt", "must end in .npz"),
        ("train paper -o n.npz --plot nowhere/p.png", "no folder"),
        ("train reber -o n.npz --appendix --once", "two symbols"),
        ("compile rebber -o n.npz", "reber"),
        ("compile net.npz -o n.npz", "extract"),
        ("extract absent.npz", "absent.npz"),
        ("infer paper --hide-below 0.1", "for a diagram"),
        ("infer paper --bins 2 --cuts 1", "not both"),
        ("plot paper --hide-below 0.9 -o p.dot", "hide fewer"),
        ("plot net.npz --view maps -o p.dot", "--view machine"),
        ("sample coin -n 1000000000000", "FRACLOG_MAX_SYMBOLS"),
    ],
)
def test_bad_input_is_named(line, message):
    assert message in run(f"chaos {line}", status=2)
    assert not Path("n.npz").exists()


@pytest.mark.parametrize("view", ["machine", "symbols", "embedding"])
def test_pictures_show_symbols_as_text(view):
    Path("m.pl").write_text("transition(s, '$^$', s, 0.5). transition(s, '<b>\\e', s, 0.5).")
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        run(f"chaos plot m.pl --view {view} -o p.svg")
    text = "".join(ElementTree.parse("p.svg").getroot().itertext())
    assert "$^$" in text
    assert "<b>\\x1B\\" in text


def test_too_many_states_to_draw(monkeypatch):
    monkeypatch.setenv("FRACLOG_MAX_DRAWN_STATES", "2")
    for subject in "paper", "net.npz --view maps":
        assert "FRACLOG_MAX_DRAWN_STATES" in run(f"chaos plot {subject} -o p.png", status=2)


def test_reproduce(monkeypatch):
    monkeypatch.setattr(experiment, "RUNS", 2)
    report = run("reproduce chaos -o out")
    assert re.search("fixed point .* period 3 .* period 6 .* chaos at", report)
    assert "3 regions" in report
    assert sorted(path.name[6] for path in Path("out").glob("*.png")) == list("456789")


def test_a_dcg_parses_what_a_network_says():
    kb = fraclog.loads(GRAMMAR)
    network, kb.backend = chaos.load_network("net.npz"), chaos.compile(chaos.load_machine("coin"))
    assert kb.once("generate('net.npz', 30, S), phrase(triples, S)")["S"] == network.generate(30)
    assert kb.once("generate('net.npz', 90, 7, S), phrase(triples, S)")["S"] == network.generate(
        90, 7
    )
    assert kb.once("generate(30, S)")["S"] == kb.backend.generate(30)
    assert not kb.holds("generate(30, S), phrase(triples, S)")


def test_the_repl_learns_a_backend_for_a_dcg():
    Path("g.pl").write_text(GRAMMAR)
    keys = ":train paper --method learn\ngenerate(30, _S), once(phrase(triples, _S)).\n"
    assert running.run("g.pl", stdin=keys).stdout.split()[-1] == "true."


def test_help_loads_without_the_heavy_libraries():
    script = "import sys, fraclog.shell.chaos; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numba", "scipy", "matplotlib"} & set(loaded)


def test_from_real_values_to_a_held_out_score():
    """Values under 1 stand for the golden mean's 0. Held-out ones are binned at the same cut."""
    for name, seed in ("train.csv", 0), ("test.csv", 1):
        bits = chaos.load_machine("golden_mean").sample(3000, seed)
        rows = [f"{day},{bit + day % 97 / 100}" for day, bit in enumerate(bits)]
        Path(name).write_text("\n".join(["day,level", *rows]))
    assert "--bins N" in run("chaos infer train.csv --column level", status=2)
    assert (
        "--cuts=" in running.run("chaos", "infer", "train.csv", "--column=level", "--bins=3").stderr
    )
    assert "2 states" in run("chaos infer train.csv --column level --cuts 0.99 -o m.pl")
    score = json.loads(run("chaos score m.pl test.csv --column level --cuts 0.99 --json"))
    assert score == {
        "bits_per_symbol": pytest.approx(2 / 3, abs=0.02),
        "symbols": 3000,
        "impossible": 0,
    }


def test_a_network_predicts_by_its_machine():
    Path("s.txt").write_text("1 0 1 1 0 0")
    assert run("chaos predict net.npz s.txt").startswith("1\t0.99999\n")
    assert json.loads(run("chaos states net.npz s.txt --json"))["states"][-3:] == ["s2", "s3", "s1"]
    figures = json.loads(run("chaos describe net.npz --json"))
    assert figures["statistical_complexity_bits"] == pytest.approx(math.log2(3))


def test_a_machine_does_not_replace_a_program():
    Path("family.pl").write_text("male(tom).")
    assert "not a machine" in run("chaos extract net.npz -o family.pl", status=2)
    assert Path("family.pl").read_text() == "male(tom)."


def test_imitate_says_why_not():
    Path("s.txt").write_text("abc" * 100)
    result = running.run("chaos", "imitate", "s.txt", "-o", "n.npz")
    assert (result.exit_code, Path("n.npz").exists()) == (1, False)
    assert "too regular" in result.stderr
