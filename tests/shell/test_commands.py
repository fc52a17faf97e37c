"""The commands that make, check and draw models."""

import json
import sys
from types import SimpleNamespace

import pytest

import fraclog
from fraclog.shell.pictures import EXPERIMENTS
from tests.shell.running import VICTORIA, run

SIGNATURES = {"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_an_embedded_model_answers_as_its_source_does():
    result = run("embed", VICTORIA, "-o", "v.npz")
    discs = len(fraclog.load("v.npz").model.radii)
    assert f"{discs} discs for 7 symbols, {discs / 7:.2f} per symbol\nmargin " in result.stdout
    assert run("query", "v.npz", "-g", "female(W)").stdout == "W = alice\nW = victoria\n"
    assert run("check", "v.npz", VICTORIA).stdout == result.stdout


def test_climb_gives_a_disc_to_each_symbol_and_pack_undoes_it():
    climbed = json.loads(run("embed", VICTORIA, "-o", "c.npz", "--method=climb", "--json").stdout)
    packed = json.loads(run("embed", "c.npz", "-o", "p.npz", "--json").stdout)
    assert climbed["exact"]
    assert packed["exact"]
    assert climbed["discs"] == len(fraclog.load("c.npz").model.radii) == 7 < packed["discs"]


def test_a_fit_that_fails_writes_nothing(folder):
    (folder / "k.pl").write_text("".join(f"p{i}(c{j}).\n" for i in range(6) for j in range(6)))
    result = run("embed", "k.pl", "-o", "k.npz", "--method", "climb", "--steps", 1)
    assert (result.exit_code, result.stderr[:7]) == (1, "Error: ")
    assert not (folder / "k.npz").exists()


def test_a_model_that_is_not_exact_is_not_written(folder, monkeypatch):
    monkeypatch.setattr(fraclog.KnowledgeBase, "fit", lambda kb, *_, **__: kb.add("male(alice)"))
    result = run("embed", VICTORIA, "-o", "v.npz", "--method", "learn")
    assert result.exit_code == 1
    assert "spurious: male(alice)." in result.stderr
    assert not (folder / "v.npz").exists()


def test_check_names_the_differences(folder):
    fraclog.loads("p(a). p(b).").save("p.npz")
    (folder / "p.pl").write_text("p(a). p(c).")
    text, data = run("check", "p.npz", "p.pl"), run("check", "p.npz", "p.pl", "--json")
    assert text.exit_code == data.exit_code == 1
    assert text.stdout.endswith("missing: p(c).\nspurious: p(b).\n")
    assert json.loads(data.stdout).items() >= {"exact": False, "clauses": 2}.items()
    assert run("check", "p.npz").exit_code == 0


@pytest.mark.parametrize(
    "command", ["embed p.pl -o p.npz", "check p.pl", "generate p.pl", "plot p.pl -o p.svg"]
)
def test_looking_at_a_program_does_not_run_it(folder, command):
    (folder / "p.pl").write_text(":- initialization(write(running)).\np(a).")
    result = run(*command.split())
    assert result.exit_code == 0
    assert "running" not in result.output


def test_a_clauses_point_decodes_to_it():
    x, y = run("encode", VICTORIA, "female(alice)").stdout.split()
    assert json.loads(run("encode", VICTORIA, "female(alice)", "--json").stdout) == [
        *map(float, (x, y))
    ]
    assert run("decode", VICTORIA, x, y).stdout == "(female alice)\n"


def test_generated_clauses_read_back(folder):
    text = "p('A b', \"s\", [1, 2.0]).\nq(A, _):-p(A, _, _), A=x.\nr(a):-a= ++ .\n"
    (folder / "p.pl").write_text(text)
    assert run("generate", "p.pl", "-n", 9).stdout == text
    first = json.loads(run("generate", "p.pl", "-n", 1, "--json").stdout)
    assert first == {"name": "p", "args": ["A b", {"string": "s"}, [1, 2.0]]}


def test_a_pixel_decoder_generates_strings():
    run("iraam", "anbn", "-o", "anbn.npz")
    assert set(run("generate", "anbn.npz", "-n", 4).stdout.split()) >= {"ab", "abb", "aabb"}


def test_a_network_generates_its_machines_symbols():
    run("chaos", "compile", "golden_mean", "-o", "net.npz")
    samples = [run("generate", "net.npz", "-n", 300, "--seed", s).stdout for s in (1, 1, 2)]
    assert samples[0] == samples[1] != samples[2]
    symbols = "".join(samples[0].split("\n"))
    assert (len(symbols), set(symbols)) == (300, {"0", "1"})
    assert ("00" in symbols) != ("11" in symbols)


def test_why_tells_true_from_false_by_its_status():
    true, false = (run("why", VICTORIA, "-g", f"female({x})") for x in ("alice", "albert"))
    assert (true.exit_code, false.exit_code) == (0, 1)
    assert true.stdout == f"{fraclog.load(VICTORIA).explain('female(alice)')}\n"


@pytest.mark.parametrize(
    ("arguments", "kind"),
    [
        (["plot", VICTORIA, "-g", "female(Who)"], "png"),
        (["plot", VICTORIA, "--view", "attractor"], "pdf"),
        (["plot", VICTORIA, "--point", 0.4, 0.6], "svg"),
        (["noise", VICTORIA], "svg"),
    ],
)
def test_pictures(folder, arguments, kind):
    assert run(*arguments, "-o", f"out.{kind}").stdout == f"out.{kind}\n"
    assert (folder / f"out.{kind}").read_bytes().startswith(SIGNATURES[kind])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["embed", VICTORIA, "-o", "v.pl"], "must end in .npz"),
        (["embed", VICTORIA, "-o", "no/v.npz"], "there is no folder no"),
        (["plot", VICTORIA, "-o", "v.gif"], "must end in .png"),
        (["plot", VICTORIA, "-g", "male(X)", "--view", "regions"], "only one"),
        (["decode", VICTORIA, "-0.5", "0.5"], "outside the unit square"),
        (["encode", VICTORIA, "male(alice)"], "does not hold male(alice)"),
        (["reproduce", "anbn", "-o", VICTORIA], "File exists"),
    ],
)
def test_refusals(folder, arguments, message):
    result = run(*arguments)
    assert (result.exit_code, list(folder.iterdir())) == (2, [])
    assert message in result.stderr


@pytest.mark.parametrize("names", [[], ["anbn"]])
def test_reproduce_prints_and_saves_each_report(folder, monkeypatch, names):
    for name in EXPERIMENTS:
        experiment = SimpleNamespace(run=lambda where, name=name: f"{name} in {where.name}")
        monkeypatch.setitem(sys.modules, f"fraclog.experiments.{name}", experiment)
    result = run("reproduce", *names, "-o", "new/figures")
    saved = {file.stem: file.read_text() for file in (folder / "new/figures").iterdir()}
    assert saved == {name: f"{name} in figures\n" for name in names or EXPERIMENTS}
    assert all(report in result.stdout for report in saved.values())


def test_check_lets_directives_read_files_but_change_none(tmp_path):
    (tmp_path / "data.txt").write_text("p(1).")
    source, model = tmp_path / "a.pl", tmp_path / "a.npz"
    source.write_text(
        ":- append('log.txt'), write(ran), told, see('data.txt'), read(F), seen, assertz(F)."
    )
    assert run("embed", source, "-o", model, "--files", tmp_path).exit_code == 0
    assert run("check", model, source, "--files", tmp_path).exit_code == 0
    assert (tmp_path / "log.txt").read_text() == "ran"
    (tmp_path / "data.txt").write_text("p(2).")
    assert run("check", model, source, "--files", tmp_path).exit_code == 1
