"""The examples in the README and the manual run, and print what the pages say."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

from tests.shell.running import run

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(pycon|console)\n(.*?)^```", re.M | re.S)
STATUS = re.compile(r"# exit status (\d+)")
"""An example that does not end with status 0 must say so."""
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def check_python(block, names, page):
    test = doctest.DocTestParser().get_doctest(block, {}, page.name, str(page), 0)
    test.globs = names
    report = []
    doctest.DocTestRunner(optionflags=FLAGS).run(test, out=report.append, clear_globs=False)
    assert not report, "".join(report)


def check_commands(block):
    for example in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.M)[1:]:
        line, _, expected = example.partition("\n")
        program, *arguments = shlex.split(line, comments=True)
        assert program == "fraclog", line
        redirected = arguments[-2:-1] == [">"]
        result = run(*(arguments[:-2] if redirected else arguments))
        stated = STATUS.search(line)
        assert result.exit_code == (int(stated[1]) if stated else 0), f"{line}\n{result.stderr}"
        if redirected:
            Path(arguments[-1]).write_text(result.stdout, encoding="utf-8")
        elif not doctest.OutputChecker().check_output(expected, result.stdout, FLAGS):
            assert result.stdout == expected, line


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda page: page.stem
)
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copytree(ROOT / "fraclog" / "grammars", tmp_path / "grammars")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, block in BLOCK.findall(page.read_text("utf-8")):
        if language == "pycon":
            check_python(block, names, page)
        else:
            check_commands(block)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    for page in PAGES:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name}: {link}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {link}"
