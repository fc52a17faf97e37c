"""A proof as an outline of a few lines."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fraclog.explanation.evidence import Evidence
from fraclog.explanation.miss import Miss
from fraclog.explanation.recorder import Call, CallRecorder, FrozenGoal
from fraclog.prolog.engine.proofs import Proof
from fraclog.support.text import counted

FIRST_LINES, LAST_LINES = 10, 4
"""A long proof is cut down to this many lines at its start and at its end."""


class OutlineLine(NamedTuple):
    """A goal of a proof or a failure. A line that stands for others has the goal `...`."""

    depth: int
    goal: str
    reason: str
    proof: Proof | None = None
    """The goal's proof, if a fact proves it."""
    evidence: Evidence | None = None
    miss: Miss | None = None
    fact_calls: Sequence[FrozenGoal] = ()
    """What facts had answered on the way to a miss, or to a goal that refutes a negation."""
    negation: Call | None = None
    """For a negation that holds, the call in which its goal failed."""


def omission(depth: int, count: int, what: str) -> OutlineLine:
    """A line at this `depth` that stands for `count` more of `what`, such as "step"."""
    return OutlineLine(depth, "...", counted(count, f"more {what}"))


def walk(proofs: Sequence[Proof]) -> Iterator[tuple[int, Proof, str]]:
    """Each node of the `proofs` in prefix order, with its depth and its reason.

    Tabled goals can share a subproof, which is entered only once.
    """
    entered = set()
    pending = [(0, proof) for proof in reversed(proofs)]
    while pending:
        depth, proof = pending.pop()
        if proof.children and id(proof.children) in entered:
            yield depth, proof, "proved already"
            continue
        entered.add(id(proof.children))
        yield depth, proof, proof.kind
        pending += ((depth + 1, child) for child in reversed(proof.children))


def proof_outline(proofs: Sequence[Proof], recorder: CallRecorder) -> list[OutlineLine]:
    """The outline of one answer, without the middle of a long proof.

    Args:
        proofs: The proofs of the query's goals.
        recorder: The prover that found them, still standing at that answer.
    """
    nodes = list(walk(proofs))

    def line(depth: int, proof: Proof, reason: str) -> OutlineLine:
        by_fact = None
        if proof.kind == "fact":  # copied, as later answers may bind its variables
            by_fact = proof._replace(goal=recorder.freeze(proof.goal).term)
        negation = recorder.negation(proof.goal) if proof.kind == "negation" else None
        return OutlineLine(depth, recorder.text(proof.goal), reason, by_fact, negation=negation)

    def kept(start: int, stop: int) -> list[OutlineLine]:
        return [line(*node) for node in nodes[start:stop]]

    def skipped(start: int, stop: int) -> list[OutlineLine]:
        return [omission(nodes[start][0], stop - start, "step")] if start < stop else []

    if len(nodes) <= 2 * FIRST_LINES + LAST_LINES:
        return kept(0, len(nodes))
    # A recursion ends in a long run of built-ins, and its last fact says more than they do.
    last_fact = max((n for n, node in enumerate(nodes) if node[1].kind == "fact"), default=0)
    end = max(last_fact + 1, FIRST_LINES + LAST_LINES) if last_fact >= FIRST_LINES else len(nodes)
    return [
        *kept(0, FIRST_LINES),
        *skipped(FIRST_LINES, end - LAST_LINES),
        *kept(end - LAST_LINES, end),
        *skipped(end, len(nodes)),
    ]
