"""The directives that declare a module, and those that load files and import from them."""

from collections.abc import Callable, Iterator

from fraclog.prolog.errors import TermError
from fraclog.prolog.loading.admission import brief
from fraclog.prolog.loading.host import Host, Import, Imported, Summary
from fraclog.prolog.syntax.declarations import GLOBAL_MODULES, Declarations
from fraclog.prolog.syntax.indicators import indicated_key, split_module
from fraclog.prolog.terms import CONS, NIL, Key, Ref, String, Term
from fraclog.prolog.terms.walks import is_compound, unroll

_WITH_IMPORT_LISTS = ("use_module", "reexport", "autoload")

LOADING_GOALS = frozenset(
    {("consult", 1), ("ensure_loaded", 1), (CONS, 2)}
    | {(name, arity) for name in (*_WITH_IMPORT_LISTS, "load_files") for arity in (1, 2)}
)
"""The goals that load files."""


def declare_module(host: Host, summary: Summary, request: Import, directive: Term) -> str:
    """Obey module/2, and return the module's name.

    An export that `user` takes is stored under its plain name if that is free. Pictures and saved
    models then show it as it was written.

    Args:
        host: The program that is being loaded.
        summary: Where the module and its exports are noted.
        request: Who is loading the file.
        directive: The term `module(Name, Exports)`.
    """
    module, exported = directive[1:3]
    declarations = host.engine.declarations
    exports, tail = unroll(exported)
    if type(module) is not str or tail is not NIL:
        raise TermError("a module needs a name and a list, as in module(shop, [price/1])")
    summary.module = module
    declarations.read_in(module)
    for export in exports:
        if is_compound(export, "op", 3):
            declarations.declare_op(*export[1:])
            summary.operators = declarations.operators_of(module)
            continue
        key = indicated_key(export)
        if module in GLOBAL_MODULES or host.engine.is_reserved(key):
            continue
        is_wanted = request.module == "user" and request.name_for(key) == key[0]
        is_taken = host.user_defines(key) or ("user", key) in declarations.names
        summary.exports[key] = key[0] if is_wanted and not is_taken else f"{module}:{key[0]}"
        declarations.declare("name", (module, key), summary.exports[key])
    return module


def take_imports(
    declarations: Declarations,
    user_defines: Callable[[Key], bool],
    summary: Summary,
    request: Import,
) -> Imported:
    """Give an importer the exports that it asks for, and return them.

    Args:
        declarations: Hold the modules' predicates.
        user_defines: Tells the predicates to which some file gives clauses in `user`.
        summary: That of the file that was loaded.
        request: Who loaded it.
    """
    taken = {}
    for export, stored in summary.exports.items():
        name = request.name_for(export)
        if name is None:
            continue
        key = name, export[1]
        if request.module == "user" and user_defines(key):
            continue
        # What the importer has already, by definition or from another module, it keeps.
        if declarations.names.get((request.module, key), stored) == stored:
            declarations.declare("name", (request.module, key), stored)
            taken[key] = stored
    operators = tuple(summary.operators) if request.takes_operators else ()
    for operator in operators:
        declarations.declare_operator(request.module, operator)
    return Imported(taken, operators)


def requested_files(module: str, goal: Term) -> Iterator[tuple[Term, Import]]:
    """Each file or library that a goal names, with what is to be imported from it.

    Args:
        module: The module in which the goal was written.
        goal: One of the `LOADING_GOALS`.
    """
    module, named = split_module(module, goal if goal[0] == CONS else goal[1])
    has_imports = len(goal) == 3 and goal[0] in _WITH_IMPORT_LISTS
    request = _import_list(module, goal[2]) if has_imports else Import(module)
    specs, tail = unroll(named)
    for spec in specs if tail is NIL else [named]:
        yield spec, request


def file_name(spec: Term) -> str:
    """The text of `'a/b'`, `"a/b"` or `a/b`."""
    steps, rest = [], spec
    while is_compound(rest, "/", 2):
        steps.append(rest[2])
        rest = rest[1]
    steps.append(rest)
    if not all(type(step) in (str, String) for step in steps):
        formal = (
            "instantiation_error" if type(spec) is Ref else ("domain_error", "source_sink", spec)
        )
        raise TermError(f"{brief(spec)} is not the name of a file; put it in quotes", formal)
    return "/".join(map(str, reversed(steps)))


def _import_list(module: str, imports: Term) -> Import:
    """Read `[p/1, q/2 as r]` or `except([p/1, q/2 as r])`."""
    is_except = is_compound(imports, "except", 1)
    wanted: dict[Key, str] = {}
    unwanted: set[Key] = set()
    names_operators = False
    for item in unroll(imports[1] if is_except else imports)[0]:
        if is_compound(item, "op", 3):
            names_operators = True
            continue
        is_renamed = is_compound(item, "as", 2) and type(item[2]) is str
        key = indicated_key(item[1] if is_renamed else item)
        if is_except:
            unwanted.add(key)
        if is_renamed or not is_except:
            wanted[key] = item[2] if is_renamed else key[0]
    if is_except:
        return Import(module, wanted or None, unwanted, not names_operators)
    return Import(module, wanted, takes_operators=names_operators)
