"""The figures that evaluating and training give to users. Importing this compiles nothing."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from html import escape

import numpy as np

from fraclog.support.arrays import Floats
from fraclog.support.text import counted


@dataclass(frozen=True)
class RankScores:
    """A summary of ranks. Each figure is from 0 to 1, and more is better.

    Attributes:
        mrr: The mean of 1 / rank.
        hits_at_1: The share of the ranks that are 1.
        hits_at_10: The share that are 10 or better.
    """

    mrr: float
    hits_at_1: float
    hits_at_10: float


@dataclass(frozen=True)
class RankingReport(RankScores):
    """How well the planes ranked facts that they were not trained on.

    Attributes:
        counting: The same figures for ranking by how often each symbol stands in each place.
        beats_counting: Whether the planes' MRR is ahead by more than chance would explain.
        tested: How many facts were ranked.
        unseen: How many of those have a symbol with no discs, and so count as misses.
    """

    counting: RankScores
    beats_counting: bool
    tested: int
    unseen: int

    def __str__(self) -> str:
        lines = [f"{counted(self.tested, 'fact')} ranked", *self._table()]
        if self.unseen:
            lines.append(
                f"{self.unseen:,} of them, with a symbol that the planes have not met, count as "
                "misses. If the program has that symbol by now, generalise again."
            )
        return "\n".join(lines)

    def _table(self) -> list[str]:
        lines = [f"{'':10}{'MRR':>5}{'first':>8}{'in ten':>8}"]
        for name, scores in ("planes", self), ("counting", self.counting):
            lines.append(
                f"{name:10}{scores.mrr:5.3f}{scores.hits_at_1:8.1%}{scores.hits_at_10:8.1%}"
            )
        if not self.beats_counting:
            lines.append(
                "As far as these facts show, the planes do no better than counting, "
                "so do not rely on their suggestions."
            )
        return lines

    def _repr_html_(self) -> str:
        return f"<pre>{escape(str(self))}</pre>"


@dataclass(frozen=True)
class Generalisation(RankingReport):
    """What training did, and how well its best trial run predicted facts that were held back.

    The planes that are kept are trained for longer and on every fact, so they tend to do better.

    Attributes:
        facts: How many different facts were learned from.
        symbols: How many symbols have discs.
        planes: How many planes there are.
        left_out: For each reason that a clause cannot be learned from, how many there were.
        decay: The weight decay that was chosen.
        stopped: "interrupted" or "out of time" if training was cut short; otherwise None.
    """

    facts: int
    symbols: int
    planes: int
    left_out: Mapping[str, int]
    decay: float
    stopped: str | None

    def __str__(self) -> str:
        lines = [
            f"Learned {counted(self.symbols, 'symbol')} in {counted(self.planes, 'plane')} "
            f"from {counted(self.facts, 'fact')}."
        ]
        if self.left_out:
            reasons = ", ".join(f"{reason} ({count:,})" for reason, count in self.left_out.items())
            lines.append(f"Left out: {reasons}.")
        if self.stopped:
            lines.append(f"Training was cut short ({self.stopped}), and keeps what it had.")
        lines.append(f"On {counted(self.tested, 'fact')} held back from a trial run:")
        return "\n".join([*lines, *self._table()])


def ranking_report(ranks: Floats, counting: Floats, tested: int, unseen: int) -> RankingReport:
    """The summary of a ranking.

    Args:
        ranks: The planes' ranks, of which there is at least one.
        counting: The ranks that counting gave to the same answers.
        tested: How many facts were ranked.
        unseen: How many of those have a symbol with no discs.
    """
    return RankingReport(
        **asdict(_scores(ranks)),
        counting=_scores(counting),
        beats_counting=is_ahead(ranks, counting, standard_errors=2),
        tested=tested,
        unseen=unseen,
    )


def is_ahead(ranks: Floats, others: Floats, standard_errors: float) -> bool:
    """Whether one way of ranking has a higher MRR than another, by more than chance would give.

    Args:
        ranks: The first way's ranks.
        others: The second's, for the same answers.
        standard_errors: How many standard errors of the paired difference the lead must exceed.
    """
    gains = 1 / ranks - 1 / others
    # One imagined gain of 1 keeps the error honest when there are few answers and all agree.
    error = np.sqrt(np.sum((gains - gains.mean()) ** 2) + 1) / len(gains)
    return bool(gains.mean() > standard_errors * error)


def _scores(ranks: Floats) -> RankScores:
    mrr, first, in_ten = (float(np.mean(each)) for each in (1 / ranks, ranks <= 1, ranks <= 10))
    return RankScores(mrr, first, in_ten)
