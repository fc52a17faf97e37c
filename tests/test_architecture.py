"""What docs/architecture.md and docs/limits.md say of the code is true."""

import ast
import inspect
import re
from collections import Counter
from pathlib import Path

import networkx as nx
import pytest

import fraclog

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs" / "architecture.md").read_text("utf-8")
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_text("utf-8")
    )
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
    "support",
]


def imports(tree):
    """The modules that `tree` imports, be it at the top, in a function or only for their types."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield inner if inner in MODULES else node.module


IMPORTS = nx.DiGraph(
    (module, imported)
    for module, tree in MODULES.items()
    for imported in imports(tree)
    if imported != module
)


def layer_of(module):
    parts = module.split(".")
    return parts[1] if parts[0] == "fraclog" and parts[1:] and parts[1] in LAYERS else None


def test_each_package_imports_only_those_below_it():
    assert {path.parent.name for path in ROOT.glob("fraclog/*/__init__.py")} == set(LAYERS)
    for module, imported in IMPORTS.edges:
        upper, lower = layer_of(module), layer_of(imported)
        if upper and lower:
            assert LAYERS.index(upper) <= LAYERS.index(lower), f"{module} imports {imported}"
            assert (upper, lower) != ("geometry", "prolog"), f"{module} imports {imported}"
        if imported.startswith("matplotlib"):
            assert upper in LAYERS[:4], f"{module} imports {imported}"


def test_no_modules_import_each_other_in_a_circle():
    assert [each for each in nx.strongly_connected_components(IMPORTS) if len(each) > 1] == []


def test_the_engine_knows_neither_the_built_ins_nor_the_batch_evaluator():
    above = tuple(f"fraclog.prolog.{name}" for name in ("builtins", "library", "batch"))
    for module, imported in IMPORTS.edges:
        if module.startswith("fraclog.prolog.engine"):
            assert not imported.startswith(above), f"{module} imports {imported}"


def public(definitions):
    kinds = ast.FunctionDef | ast.ClassDef
    return [node for node in definitions if isinstance(node, kinds) and node.name[0] != "_"]


def test_each_type_name_has_one_meaning():
    names = Counter(
        node.name
        for tree in MODULES.values()
        for node in public(tree.body)
        if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1] == []


def test_everything_public_has_a_docstring():
    bare = []
    for module, tree in MODULES.items():
        for outer in public(tree.body):
            methods = public(outer.body) if isinstance(outer, ast.ClassDef) else []
            documented = {node.name for node in (outer, *methods) if ast.get_docstring(node)}
            bare += [f"{module}.{n.name}" for n in (outer, *methods) if n.name not in documented]
    assert bare == []


def test_what_users_call_explains_each_parameter():
    methods = inspect.getmembers(fraclog.KnowledgeBase, inspect.isfunction)
    functions = inspect.getmembers(fraclog, inspect.isfunction)
    for name, function in methods + functions:
        if name[0] != "_":
            for parameter in inspect.signature(function).parameters.keys() - {"self"}:
                assert f"{parameter}: " in function.__doc__, f"{name} does not explain {parameter}"


def test_the_files_that_the_page_names_exist():
    names = re.findall(r"`([\w/]+(?:/|\.py|\.lark|\.pl))`", PAGE)
    assert len(names) > 50
    for name in names:
        assert (ROOT / "fraclog" / name).exists() or (ROOT / name).exists(), name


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
