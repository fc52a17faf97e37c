"""What docs/architecture.md and docs/limits.md say of the code is true."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MODULES = {
    path.relative_to(ROOT / "fraclog"): ast.parse(path.read_text("utf-8"))
    for path in (ROOT / "fraclog").rglob("*.py")
}
LAYERS = [
    "shell",
    "experiments",
    "kb",
    "plots",
    "explanation",
    "chaos",
    "planes",
    "raam",
    "fitting",
    "iraam",
    "geometry",
    "prolog",
]


def imports(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def depth(name):
    return LAYERS.index(name) if name in LAYERS else len(LAYERS)


def test_imports_run_one_way():
    for path, tree in MODULES.items():
        layer = path.parts[0].removesuffix(".py")
        if layer not in ("__init__", "__main__"):
            for name in imports(tree):
                package, _, part = name.partition(".")
                part = part.partition(".")[0]
                if package == "fraclog":
                    assert depth(part) >= depth(layer), f"{path} imports {name}"
                    assert (layer, part) != ("geometry", "prolog"), f"{path} imports {name}"
                assert package != "matplotlib" or layer in LAYERS[:4], f"{path} imports {name}"


def limits():
    for tree in MODULES.values():
        for node in ast.walk(tree):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Limit":
                yield node.args[0].value, eval(ast.unparse(node.args[1]))


@pytest.mark.parametrize(("name", "default"), sorted(limits()))
def test_every_limit_is_stated(name, default):
    manual = "\n".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    rows = re.findall(rf"^\|.*`FRACLOG_MAX_{name}`.*", manual, re.M)
    assert any(f"| {default:,} |" in row for row in rows), rows
