"""Which arguments of the built-in and library predicates are goals, or name predicates.

A predicate's *meta specification* has a character for each argument, as meta_predicate/1 has a
term: a digit for a goal that lacks so many arguments, `^` for a goal that may have `Var^` before
it, `/` for a grammar body, `:` for a clause or a predicate's name, and `?` for plain data.
"""

from fraclog.prolog.terms import Key

_NAMES_BY_SPECIFICATION = {
    "0": r"\+ not once ignore call tnot time assertion initialization distinct notrace",
    "00": ", ; | -> *-> forall foreach call_cleanup",
    "000": "setup_call_cleanup",
    "0?": "call_nth initialization suggest",
    "0??": "call_with_depth_limit call_with_inference_limit",
    "0?0": "catch catch_with_backtrace",
    "?00": "on_exception",
    "?0": "limit offset order_by distinct with_output_to call_with_time_limit",
    "?0?": "findall aggregate_all",
    "?0??": "findall",
    "??0?": "aggregate_all findnsols group_by",
    "?^": "^",
    "?^?": "bagof setof aggregate",
    "??^?": "aggregate",
    "1?": "maplist map_assoc checklist",
    "1??": "include exclude sublist",
    "1???": "partition",
    "2??": "maplist map_assoc convlist max_member min_member map_list_to_pairs mapargs mapsubterms",
    "2????": "partition",
    "3??": "predsort",
    "3???": "maplist foldl scanl sequence",
    "3/???": "sequence",
    "/3//???": "sequence",
    "//??": "optional",
    "4????": "maplist foldl",
    "5?????": "maplist foldl",
    "6??????": "maplist foldl",
    "/?": "phrase phrase_from_file phrase_from_stream",
    "/??": "phrase phrase_from_file",
    ":": "assert asserta assertz retract retractall abolish dynamic discontiguous multifile table "
    "meta_predicate current_predicate listing spy nospy",
    ":?": "clause abolish predicate_property apply",
    "?:": "current_predicate",
}

META_ARGUMENTS: dict[Key, str] = {
    **{("call", extra + 1): str(extra) + "?" * extra for extra in range(1, 10)},
    **{(">>", extra + 2): "?:" + "?" * extra for extra in range(8)},
    **{("/", extra + 2): f"?{extra}" + "?" * extra for extra in range(8)},
    **{
        (name, len(specification)): specification
        for specification, names in _NAMES_BY_SPECIFICATION.items()
        for name in names.split()
    },
}
