"""Running a goal to learn why it is true or false, and the account that comes of it.

The resolver gives the proof or the failed calls. Each fact in them, found or missed, is then put
to the discs by the paper's unification, and the account shows the polygons that came of that.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from itertools import chain, islice
from typing import NamedTuple

from fraclog.explanation import wording
from fraclog.explanation.evidence import Evidence, find_evidence
from fraclog.explanation.failures import FailureExplainer
from fraclog.explanation.lookup import Lookup, look_up
from fraclog.explanation.miss import Miss
from fraclog.explanation.names import clipped
from fraclog.explanation.outline import OutlineLine, proof_outline, walk
from fraclog.explanation.recorder import MOST_FACT_CALLS, CallRecorder, FrozenGoal
from fraclog.iraam.model import Model
from fraclog.iraam.store.store import FractalStore
from fraclog.iraam.unification import Unifier
from fraclog.prolog.engine.engine import Engine, Solutions
from fraclog.prolog.engine.proofs import Proof
from fraclog.prolog.terms import Term
from fraclog.support.budget import Budget
from fraclog.support.checks import whole_number
from fraclog.support.text import printable

DETAILED_FACTS, DETAILED_MISSES = 8, 3
"""How many are told in full. Each of the rest gets a line, with its point or its gap."""


class ProvedAnswer(NamedTuple):
    """An answer's bindings as text, and the outline of its proof."""

    bindings: str
    steps: list[OutlineLine]


@dataclass(frozen=True, repr=False)
class Explanation:
    """Why a goal is true or false. It is true or false itself, and prints as `:why` does."""

    goal: str
    model: Model
    answers: list[ProvedAnswer]
    more: bool
    """Whether the search stopped at its limit with choices left."""
    failure: list[OutlineLine]
    """For a false goal, the calls that failed."""
    lookups: list[Lookup]
    """The first few goals that facts answered, on the way to the first answer or miss."""

    def __bool__(self) -> bool:
        return bool(self.answers)

    @cached_property
    def facts(self) -> list[Evidence]:
        """Each fact that the proofs show, once."""
        lines = (line for answer in self.answers for line in answer.steps)
        distinct = {id(line.evidence): line.evidence for line in lines if line.evidence}
        return list(distinct.values())

    @cached_property
    def misses(self) -> list[Miss]:
        """Each fact that was sought in vain, whether that failed the goal or proved a negation."""
        steps = chain(self.failure, *(answer.steps for answer in self.answers))
        return [step.miss for step in steps if step.miss]

    @property
    def outcome(self) -> str:
        """The answers in one line, or the first reason why there is none."""
        if not self:
            return f"false: {wording.verdict(self.misses[0])}" if self.misses else "false"
        answers = [answer.bindings or "true" for answer in self.answers]
        return " ;  ".join([*answers, "..."] if self.more else answers)

    def __repr__(self) -> str:
        notes = list(self._notes())
        detailed = [[note[0], *(f"    {line}" for line in note[1:])] for note in notes if note[1:]]
        brief = [note[0] for note in notes if not note[1:]]
        blocks = [*self._proofs(), *detailed, brief]
        return printable("\n\n".join("\n".join(block) for block in blocks if block))

    def _repr_html_(self) -> str:
        def escaped(lines: Sequence[str]) -> str:
            return escape(printable("\n".join(lines)))

        proofs = "\n\n".join(map(escaped, self._proofs()))
        html = [f"<pre>{proofs}</pre>"]
        for heading, *details in self._notes():
            title = f"<code>{escaped([heading])}</code>"
            if details:
                html.append(
                    f"<details><summary>{title}</summary><pre>{escaped(details)}</pre></details>"
                )
            else:
                html.append(f"<div>{title}</div>")
        return "".join(html)

    def _proofs(self) -> Iterator[list[str]]:
        numbers = {id(note): n for n, note in enumerate([*self.facts, *self.misses], 1)}
        verdict = [f"{clipped(self.goal)} is {'true' if self else 'false'}."]
        if self and self.lookups and self.lookups[0].goal == self.goal:
            verdict += wording.sentence(wording.in_the_papers_words(self.lookups[0]))
        yield verdict
        for bindings, steps in self.answers or [ProvedAnswer("", self.failure)]:
            lines = wording.outline_table(steps, numbers)
            yield [bindings, *(f"  {line}" for line in lines)] if bindings else lines
        if self.more:
            yield [f"The search stopped at {len(self.answers):,}; there may be more answers."]

    def _notes(self) -> Iterator[list[str]]:
        """The numbered notes, each a heading and any lines under it."""
        notes = []
        for place, evidence in enumerate(self.facts):
            notes.append(wording.evidence_lines(evidence, brief=place >= DETAILED_FACTS))
        for place, miss in enumerate(self.misses):
            notes.append(wording.miss_lines(miss, brief=place >= DETAILED_MISSES))
        for number, (heading, *details) in enumerate(notes, 1):
            yield [f"[{number}] {heading}", *details]


def explain(
    engine: Engine,
    store: FractalStore,
    goal: Term,
    variables: Mapping[str, Term],
    *,
    limit: int = 10,
    timeout: float | None = None,
) -> Explanation:
    """Run a goal once, and say why it is true or false.

    Args:
        engine: The program.
        store: Its clauses.
        goal: The goal.
        variables: The variables that the answers show, by name.
        limit: The most answers to look for.
        timeout: The most seconds that the goal may run, if there is a limit.
    """
    limit = whole_number(limit, "the limit", least=1)
    recorder = CallRecorder(engine, variables)
    text = recorder.text(goal)
    answers: list[ProvedAnswer] = []
    fact_calls: Sequence[FrozenGoal] = ()
    solutions = Solutions(recorder, goal, timeout, recorder.proofs)
    try:
        for proofs in islice(solutions, limit):
            if not answers:
                fact_calls = recorder.fact_calls() or _facts_used(recorder, proofs)
            outline = proof_outline(proofs, recorder)
            answers.append(ProvedAnswer(_bindings(recorder, variables), outline))
        more = solutions.more
    finally:
        solutions.close()
    unifier = Unifier(store.model())
    failures = FailureExplainer(engine, store, unifier, timeout)
    with Budget(timeout):
        answers = _with_evidence(failures, answers)
        failure = [] if answers else failures.outline(recorder.query)
        calls = _calls_to_show(answers[0].steps if answers else failure, fact_calls, recorder)
        lookups = [look_up(unifier, call.term, call.text()) for call in calls]
    return Explanation(text, unifier.model, answers, more, failure, list(filter(None, lookups)))


def _calls_to_show(
    outline: list[OutlineLine], fact_calls: Sequence[FrozenGoal], recorder: CallRecorder
) -> Sequence[FrozenGoal]:
    """The goals that facts answered on the way to the first answer, or to the first miss."""
    if fact_calls:
        return fact_calls
    for line in outline:
        if line.miss or line.fact_calls:
            return line.fact_calls[1 - MOST_FACT_CALLS :]  # which leaves a place for the miss
    return recorder.first_fact_call  # as inside findall/3, whose proof shows no fact


def _facts_used(recorder: CallRecorder, proofs: Sequence[Proof]) -> list[FrozenGoal]:
    """Under a table, facts are known only as they were found."""
    facts = (proof.goal for _, proof, _ in walk(proofs) if proof.kind == "fact")
    return list(map(recorder.freeze, islice(facts, MOST_FACT_CALLS)))


def _bindings(recorder: CallRecorder, variables: Mapping[str, Term]) -> str:
    # Each value stands to the right of an =, whose priority is 700.
    values = {name: recorder.text(value, 699) for name, value in variables.items()}
    bound = {name: value for name, value in values.items() if value != name}
    return ", ".join(f"{name} = {clipped(value)}" for name, value in bound.items())


def _with_evidence(failures: FailureExplainer, answers: list[ProvedAnswer]) -> list[ProvedAnswer]:
    """The answers, with the evidence for each fact and the failure under each negation."""
    known: dict[int, Evidence | None] = {}

    def with_evidence(line: OutlineLine) -> OutlineLine:
        if line.proof is None or line.proof.clause_id is None:
            return line
        clause_id = line.proof.clause_id
        if clause_id not in known:
            known[clause_id] = find_evidence(
                failures.unifier, failures.store, line.proof.goal, clause_id, line.goal
            )
        if known[clause_id] is None:
            return line._replace(reason="fact, which has been retracted")
        return line._replace(evidence=known[clause_id])

    completed = []
    for bindings, outline in answers:
        lines: list[OutlineLine] = []
        for line in outline:
            lines += with_evidence(line), *failures.under_negation(line)
        completed.append(ProvedAnswer(bindings, lines))
    return completed
