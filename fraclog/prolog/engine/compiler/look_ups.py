"""The code that takes facts from the store, for a predicate that is not compiled whole.

It depends only on the arity and the mode. No fact is in it: each call asks the store.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from fraclog.prolog.engine.compiler.matching import TermSource
from fraclog.prolog.engine.compiler.source import deferred, listed
from fraclog.prolog.engine.linking import Code, Mode, Step
from fraclog.prolog.store import Fact, Predicate
from fraclog.prolog.terms import Term


def compile_look_up(
    predicate: Predicate,
    arity: int,
    mode: Mode,
    facts_for: Callable[[Any, Sequence[Term], int], Iterable[Fact]],
    resume: Step,
) -> Code:
    """The code for calls of a predicate that has only facts.

    Args:
        predicate: Its clauses.
        arity: Its arity.
        mode: Which arguments are boxes.
        facts_for: Takes the machine, and then what `Predicate.facts` takes.
        resume: The step that takes over a call `(resume, k, *arguments)` when the machine has run
            out of fuel, or when the predicate has been given a rule.
    """

    def write_first() -> _LookUpSource:
        source = _LookUpSource(arity, mode)
        with source.block(f"def look_up({listed('m', 'k', *source.arguments)}):"):
            with source.block("for _ in m.fuel:"):
                source.emit(f"if {source.constant(predicate)}.rule_count: break")
                with source.block(f"match {source.constant(facts_for)}(m, {source.question()}):"):
                    source.emit("case []: return None")
                    with source.branch("case [fact]:"):
                        source.take_fact()
                    source.emit("case facts: facts = iter(facts)")
                source.emit("fact = next(facts, None)")
                source.emit("if fact is None: return None")
                source.look_ahead(next_fact)
                source.take_fact()
            source.emit(f"return ({listed(source.constant(resume), 'k', *source.arguments)})")
        return source

    def write_next() -> _LookUpSource:
        source = _LookUpSource(arity, mode)
        with source.block("def next_fact(m, frame):"):
            source.emit(f"{listed('_', 'k', 'fact', 'facts', *source.arguments)} = frame")
            source.look_ahead(next_fact)
            source.take_fact()
        return source

    next_fact = deferred(write_next)
    return deferred(write_first)  # type: ignore[no-any-return]


class _LookUpSource(TermSource):
    """The local `fact` is the one to take now, and `facts` gives the later ones."""

    def __init__(self, arity: int, mode: Mode) -> None:
        super().__init__()
        self.arguments = [f"a{place}" for place in range(arity)]
        self._boxes = {self.arguments[place] for place in mode or ()}

    def question(self) -> str:
        """Expressions for the two parameters of `Predicate.facts`."""
        terms = ["None" if name in self._boxes else name for name in self.arguments]
        bits = [
            f"({1 << place} if {name} is m.void else 0)"
            for place, name in enumerate(self.arguments)
            if name in self._boxes
        ]
        return f"[{listed(*terms)}], {' + '.join(bits) or 0}"

    def look_ahead(self, next_fact: Any) -> None:
        """Leave a choice point if there is another fact."""
        frame = listed(self.constant(next_fact), "k", "following", "facts", *self.arguments)
        self.emit("following = next(facts, None)")
        self.emit(f"if following is not None: m.choices.append((len(m.trail), ({frame})))")

    def take_fact(self) -> None:
        """Unify the fact with the call, and go on."""
        parts = [self.local() for _ in self.arguments]
        self.emit(f"_, [{listed(*parts)}] = fact")
        for name, part in zip(self.arguments, parts, strict=True):
            if name in self._boxes:
                self.emit(f"{name}.value = {part}")
            else:
                self.unify_locals(name, part)
        self.emit("return k")
