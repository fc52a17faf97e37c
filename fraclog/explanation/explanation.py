"""Running a goal to learn why it is true or false, and the account that comes of it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from itertools import chain, islice
from typing import NamedTuple

from fraclog.explanation import wording
from fraclog.explanation.evidence import Evidence
from fraclog.explanation.lookup import Lookup, look_up
from fraclog.explanation.miss import Miss
from fraclog.explanation.steps import Inquest, Step, proof_steps, walk
from fraclog.explanation.tracer import LOOKUPS, Goal, Tracer
from fraclog.iraam.model import Model
from fraclog.iraam.store.store import FractalStore
from fraclog.prolog.engine.engine import Engine, Solutions
from fraclog.prolog.engine.proofs import Proof
from fraclog.prolog.terms import Term
from fraclog.support.errors import FraclogError
from fraclog.support.text import printable

FACTS, MISSES = 8, 3
"""How many are told in full. Each of the rest gets a line, with its point or its gap."""


class Answer(NamedTuple):
    bindings: str
    steps: list[Step]


@dataclass(frozen=True, repr=False)
class Explanation:
    """Why a goal is true or false. It is true or false itself, and prints as `:why` does."""

    goal: str
    model: Model
    answers: list[Answer]
    more: bool
    """Whether the search stopped at its limit with choices left."""
    failure: list[Step]
    """For a false goal, the calls that failed."""
    lookups: list[Lookup]
    """The first few goals that facts answered, on the way to the first answer or miss."""

    def __bool__(self) -> bool:
        return bool(self.answers)

    @cached_property
    def facts(self) -> list[Evidence]:
        """Each fact that the proofs show, once."""
        steps = (step for answer in self.answers for step in answer.steps)
        return list({id(step.evidence): step.evidence for step in steps if step.evidence}.values())

    @cached_property
    def misses(self) -> list[Miss]:
        """Each fact that was sought in vain, whether that failed the goal or proved a negation."""
        steps = chain(self.failure, *(answer.steps for answer in self.answers))
        return [step.miss for step in steps if step.miss]

    def __repr__(self) -> str:
        notes = [[heading, *(f"    {line}" for line in rest)] for heading, *rest in self._notes()]
        lines = [line for line, *rest in notes if not rest]
        blocks = [*self._proofs(), *(note for note in notes if len(note) > 1), lines]
        return printable("\n\n".join("\n".join(block) for block in blocks if block))

    def _repr_html_(self) -> str:
        def code(lines: Sequence[str]) -> str:
            return escape(printable("\n".join(lines)))

        proofs = "\n\n".join(map(code, self._proofs()))
        notes = (
            f"<details><summary><code>{code([heading])}</code></summary>"
            f"<pre>{code(rest)}</pre></details>"
            if rest
            else f"<div><code>{code([heading])}</code></div>"
            for heading, *rest in self._notes()
        )
        return f"<pre>{proofs}</pre>{''.join(notes)}"

    def _proofs(self) -> Iterator[list[str]]:
        numbers = {id(note): n for n, note in enumerate([*self.facts, *self.misses], 1)}
        verdict = [f"{wording.clipped(self.goal)} is {'true' if self else 'false'}."]
        if self and self.lookups and self.lookups[0].goal == self.goal:
            verdict += wording.sentence(wording.telling(self.lookups[0]))
        yield verdict
        for bindings, steps in self.answers or [Answer("", self.failure)]:
            lines = wording.outline(steps, numbers)
            yield [bindings, *(f"  {line}" for line in lines)] if bindings else lines
        if self.more:
            yield [f"The search stopped at {len(self.answers):,}; there may be more answers."]

    def _notes(self) -> Iterator[list[str]]:
        notes = [wording.evidence_lines(e, brief=n >= FACTS) for n, e in enumerate(self.facts)]
        notes += (wording.miss_lines(m, brief=n >= MISSES) for n, m in enumerate(self.misses))
        for number, (heading, *rest) in enumerate(notes, 1):
            yield [f"[{number}] {heading}", *rest]


def explain(
    engine: Engine,
    store: FractalStore,
    goal: Term,
    variables: Mapping[str, Term],
    *,
    limit: int = 10,
    timeout: float | None = None,
) -> Explanation:
    """Run a goal once, for at most `limit` answers. `variables` are the ones that they show."""
    if not isinstance(limit, int) or limit < 1:
        raise FraclogError(f"the limit must be a whole number of at least 1, not {limit!r}")
    tracer = Tracer(engine, variables)
    text, answers = tracer.text(goal), list[Answer]()
    asked: Sequence[Goal] = ()
    solutions = Solutions(tracer, goal, timeout, tracer.proofs)
    try:
        for proofs in islice(solutions, limit):
            asked = asked if answers else tracer.asked() or _facts_used(tracer, proofs)
            answers.append(Answer(_bindings(tracer, variables), proof_steps(proofs, tracer)))
        more = solutions.more
    finally:
        solutions.close()
    model = store.model()
    inquest = Inquest(engine, store, model, timeout)
    failure = [] if answers else inquest.steps(tracer.query)
    asked = next((s.asked[1 - LOOKUPS :] for s in failure if s.miss or s.asked), asked)
    answers = _evidenced(inquest, answers)
    if not (asked or any(step.miss for step in (answers[0].steps if answers else failure))):
        asked = tracer.first_use
    lookups = [found for goal in asked if (found := look_up(store, goal.term, goal.text()))]
    return Explanation(text, model, answers, more, failure, lookups)


def _facts_used(tracer: Tracer, proofs: Sequence[Proof]) -> list[Goal]:
    """Under a table, facts are known only as they were found."""
    facts = (proof.goal for _, proof, _ in walk(proofs) if proof.kind == "fact")
    return list(map(tracer.freeze, islice(facts, LOOKUPS)))


def _bindings(tracer: Tracer, variables: Mapping[str, Term]) -> str:
    values = {name: tracer.text(value, 699) for name, value in variables.items()}
    return ", ".join(f"{n} = {wording.clipped(v)}" for n, v in values.items() if n != v)


def _evidenced(inquest: Inquest, answers: list[Answer]) -> list[Answer]:
    known: dict[int, Evidence] = {}

    def evidenced(step: Step) -> Step:
        if step.order is None:
            return step
        if step.order not in known:
            own, *parts = inquest.store.trees(step.order)
            known[step.order] = Evidence(step.goal, own, parts, inquest.model)
        return step._replace(evidence=known[step.order])

    return [
        Answer(
            bindings, [line for step in steps for line in (evidenced(step), *inquest.under(step))]
        )
        for bindings, steps in answers
    ]
