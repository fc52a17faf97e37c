"""Where the planes meet the resolver: which candidates are new, and which meet their conditions."""

import threading
import warnings
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from heapq import merge
from itertools import islice

from fraclog.iraam.symbols import FACT, StructureSymbol
from fraclog.kb.suggestions.facts import most_general_goal
from fraclog.kb.suggestions.goals import Searcher
from fraclog.prolog.batch.literals import conjuncts
from fraclog.prolog.engine.engine import Engine
from fraclog.prolog.loading.modules import stored_clause
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import Key, Ref, Term, key_of
from fraclog.prolog.terms.walks import is_compound
from fraclog.support.budget import check_budget
from fraclog.support.errors import FraclogError, FraclogWarning, LimitError
from fraclog.support.limits import Limit
from fraclog.support.text import printable

GOAL_ANSWERS = Limit("PLANE_ANSWERS", 2_000_000, "the number of a goal's answers to learn from")
PROOF_SECONDS = Limit("PROOF_SECONDS", 10, "the seconds spent asking if a suggestion is known")


class _EndlessProofError(LimitError):
    """The rules of a suggested fact's predicate neither prove it nor fail."""


class _ThisThread(threading.local):
    wants_knowledge = False


_this_thread = _ThisThread()


def wants_knowledge() -> bool:
    """Whether this thread is asking what a program knows, so that suggest/2 must fail.

    Otherwise a rule that calls suggest/2 would make its own suggestions known, without end.
    """
    return _this_thread.wants_knowledge


@contextmanager
def only_knowledge() -> Iterator[None]:
    """Within this, `wants_knowledge` is true."""
    before, _this_thread.wants_knowledge = _this_thread.wants_knowledge, True
    try:
        yield
    finally:
        _this_thread.wants_knowledge = before


def suggested_facts(
    engine: Engine, searcher: Searcher, query: Term
) -> Generator[tuple[Term, float], None, None]:
    """Each suggested fact and its gap, best first. While the caller has one, the query is bound.

    Args:
        engine: The program.
        searcher: Its planes.
        query: A goal, a predicate's name or name/arity, or a variable; and then any conditions.
    """
    goal, *conditions = conjuncts(query)
    whole_program = type(goal) is Ref
    if whole_program:
        candidates = searcher.for_program(engine)
    elif keys := _predicates_named(engine, searcher, goal):
        streams = [searcher.for_goal(engine, most_general_goal(key), ()) for key in keys]
        candidates = merge(*streams, key=lambda candidate: candidate.score)
        goal = Ref()
    else:
        goal = as_goal(engine, goal)
        candidates = searcher.for_goal(engine, goal, conditions)
    undecidable: set[Key] = set()
    for candidate in candidates:
        check_budget()
        fact = searcher.space.vocabulary.fact(candidate.row)
        try:
            if key_of(fact) in undecidable or _is_known(engine, fact):
                continue
        except _EndlessProofError as error:
            if not whole_program:
                raise
            warnings.warn(f"{error}. Its predicate is passed over", FraclogWarning, stacklevel=1)
            undecidable.add(key_of(fact))
            continue
        test = ("=", goal, fact)
        for condition in conditions:
            test = (",", test, condition)
        with closing(engine.solve(_failing_on_wrong_types(test))) as solutions:
            for _ in islice(solutions, 1):
                yield fact, candidate.gap


def derived_facts(engine: Engine, query: Term) -> Iterator[Term]:
    """A query's first goal, as each of the query's solutions leaves it.

    Args:
        engine: The program.
        query: A goal and any conditions, or a predicate's name/arity.
    """
    if key := _indicated(engine, query):
        query = most_general_goal(key)
    goal, most = as_goal(engine, conjuncts(query)[0]), GOAL_ANSWERS.value
    with closing(engine.solve(query)) as solutions:
        for count, _ in enumerate(solutions, 1):
            if count > most:
                GOAL_ANSWERS.check(count)
            yield goal


def as_goal(engine: Engine, term: Term) -> Term:
    """`term` as the program of `engine` stores it, or a FraclogError if it could not be a fact."""
    term = stored_clause(engine.declarations, term)
    if type(term) not in (str, tuple) or key_of(term) in ((":-", 2), (",", 2), (";", 2)):
        raise FraclogError(f"expected one goal, such as parent(X, bob), not {write_term(term)}")
    return term


def _indicated(engine: Engine, term: Term) -> Key | None:
    """The predicate that a term name/arity stands for, unless the program has facts of (/)/2."""
    is_indicator = is_compound(term, "/", 2) and type(term[1]) is str and type(term[2]) is int
    return term[1:] if is_indicator and ("/", 2) not in engine.store.predicates else None


def _predicates_named(engine: Engine, searcher: Searcher, term: Term) -> list[Key]:
    """The predicates in the planes that a name or a name/arity stands for."""
    key = _indicated(engine, term)
    if key is None and type(term) is not str:
        return []
    heads = searcher.space.vocabulary.structures(FACT).values()
    keys = [(head.name, head.size) for head in heads]
    if key is None:
        return [each for each in keys if each[0] == term]
    if key not in keys:
        raise searcher.no_discs(StructureSymbol(FACT, *key))
    return [key]


def _is_known(engine: Engine, fact: Term) -> bool:
    """Searches leave stored facts out, but rules and facts with variables may prove more."""
    key = key_of(fact)
    if key not in engine.store.predicates and not engine.is_built_in(key):
        return False
    try:
        with only_knowledge():
            return engine.holds(_failing_on_wrong_types(fact), timeout=PROOF_SECONDS.value)
    except LimitError:
        check_budget()  # the caller's own timeout is reported as such
        raise _EndlessProofError(
            f"cannot tell whether {printable(write_term(fact))} is known, because its proof runs "
            "too deep or too long; if its rules loop, table them, and if not, raise "
            f"{PROOF_SECONDS.variable}"
        ) from None


def _failing_on_wrong_types(goal: Term) -> Term:
    """Candidates are of every type, so a test such as Age > 18 must just fail for an atom."""
    return "catch", goal, ("error", ("type_error", Ref(), Ref()), Ref()), "fail"
