"""The ways into the compiler: a whole predicate, one rule, and some goals that are running."""

from typing import Any

from fraclog.prolog.engine.compiler.bodies import BodySource
from fraclog.prolog.engine.compiler.continuations import Compilation, FrameLayout
from fraclog.prolog.engine.compiler.goals import translate
from fraclog.prolog.engine.compiler.heads import ClauseToCompile
from fraclog.prolog.engine.compiler.selection import PredicateSource
from fraclog.prolog.engine.compiler.source import deferred, listed
from fraclog.prolog.engine.linking import BodyCode, Code, Step
from fraclog.prolog.terms import Ref, Term, arguments_of
from fraclog.prolog.terms.walks import Renaming


def compile_predicate(
    clauses: list[ClauseToCompile],
    arity: int,
    compilation: Compilation,
    resume: Step,
    watched: tuple[Any, int] | None,
) -> Code:
    """The code of a predicate in one mode.

    Args:
        clauses: All its clauses, in order.
        arity: Its arity.
        compilation: The mode, and how to link.
        resume: The step that takes over a call `(resume, k, *arguments)` when the machine has run
            out of fuel, or when the clauses are out of date.
        watched: The stored predicate and the version that the clauses are of, if it may change.
    """

    def write() -> PredicateSource:
        source = PredicateSource(compilation, arity)
        source.loop_arguments = source.arguments
        handed_back = f"return ({listed(source.constant(resume), 'k', *source.arguments)})"
        with source.block(f"def predicate({listed('m', 'k', *source.arguments)}):"):
            if watched is not None:
                predicate, version = map(source.constant, watched)
                source.emit(f"if {predicate}.version != {version}: {handed_back}")
                if compilation.mode is None:
                    source.emit(
                        f"if m.reads is not None: m.reads.setdefault({predicate}, {version})"
                    )
            with source.block("for _ in m.fuel:"):
                source.select(clauses, source.inputs(), list(source.inputs()))
            source.emit(handed_back)
        return source

    return deferred(write)  # type: ignore[no-any-return]


def compile_rule(clause: ClauseToCompile, compilation: Compilation) -> Code:
    """The code of one rule of a predicate that is too large or too changeable to compile whole.

    It is called as `code(m, call, cut)`, with the call's frame and the height for a cut.
    """

    def write() -> PredicateSource:
        source = PredicateSource(compilation, len(arguments_of(clause.head)))
        source.scope.locals[clause.barrier] = "cut"
        with source.block("def rule(m, call, cut):"):
            source.emit(f"{listed('_', 'k', *source.arguments)} = call")
            source.clause(clause)
        return source

    return deferred(write)  # type: ignore[no-any-return]


def compile_body(body: Term, compilation: Compilation) -> BodyCode:
    """The code of a small `body`, whose variables may be bound, and bound anew for each run."""
    stand_ins = Renaming()

    def general(term: Term) -> Term:
        if type(term) is tuple:
            return tuple(map(general, term))
        return stand_ins[term] if type(term) is Ref else term

    barrier = Ref()
    goals = translate(general(body), barrier, compilation.link)
    layout = FrameLayout(saved=(barrier, *stand_ins.values()), at_top=frozenset())
    return BodyCode(BodySource(compilation).step(goals, layout), list(stand_ins))
