"""Training that needs no tuning by hand. It puts out the planes, and a report on them.

Some facts are held back, and short trial runs on the others are compared on them. The best
settings are then used for a longer run on all the facts.
"""

from collections.abc import Callable, Iterator, Mapping
from time import monotonic
from typing import NamedTuple

import numpy as np

from fraclog.planes.facts import FactRows, Vocabulary, constant_columns, fact_count, merged
from fraclog.planes.gradient import NEVER
from fraclog.planes.ranking import Ranking
from fraclog.planes.reports import Generalisation, is_ahead, ranking_report
from fraclog.planes.space import Space
from fraclog.planes.training import Trainer, TrainingSettings, untrained
from fraclog.support.arrays import Floats
from fraclog.support.budget import check_budget
from fraclog.support.errors import FraclogError
from fraclog.support.limits import Limit
from fraclog.support.progress import progress

PLANES = Limit("PLANES", 4096, "the number of planes")
PLANE_DISCS = Limit("PLANE_DISCS", 50_000_000, "the number of symbols times the number of planes")

LADDER = (
    TrainingSettings(rate=0.02, decay=0.1),
    TrainingSettings(rate=0.015, decay=0.4),
    TrainingSettings(rate=0.011, decay=1.0),
    TrainingSettings(rate=0.008, decay=2.0),
    TrainingSettings(rate=0.006, decay=5.0),
)
"""Settings for 128 planes. The fewer facts each symbol is in, the further down the best one is."""

SMALL_FILE = 1000  # facts
EPOCHS, FEWEST_STEPS = 60, 2000  # a small file needs steps, not epochs
TRIAL_EPOCHS, FEWEST_TRIAL_STEPS = 12, 300
TRIAL_RATE = 2  # a run that is a fifth as long does best with steps about twice as large
TRIAL_TIME = 0.12  # of the time allowed; there are seldom more than three trials


class _Trial(NamedTuple):
    rung: int
    space: Space
    ranks: Floats


def generalise(
    vocabulary: Vocabulary,
    facts: FactRows,
    left_out: Mapping[str, int],
    *,
    planes: int | None,
    seed: int,
    seconds: float,
) -> tuple[Space, Generalisation]:
    """Learn planes. Ctrl-C ends the training early, and keeps the best discs so far.

    Args:
        vocabulary: The facts' symbols.
        facts: What to learn from.
        left_out: What could not be learned from, for the report.
        planes: How many planes, or None to go by the size of the program.
        seed: Fixes everything that is random.
        seconds: The time allowed. Runs that would overrun it are shortened.
    """
    if sum(len(rows) for template, rows in facts.items() if constant_columns(template)) < 2:
        raise FraclogError(
            "there is nothing to generalise from: it takes two or more ground facts with "
            "arguments; to learn from what rules derive, name their goals"
        )
    if planes is None:
        # Many facts about few symbols can fill more planes, and there is memory for them.
        planes = 256 if len(vocabulary) <= 10_000 <= fact_count(facts) else 128
    PLANES.check(planes)
    PLANE_DISCS.check(planes * len(vocabulary))
    tuner = _Tuner(vocabulary, facts, planes, seed, seconds)
    best = tuner.best_trial()
    space = best.space
    if not tuner.interrupted:
        space = tuner.final_run(best)
    counting = tuner.ranking.by_counting()
    scores = ranking_report(best.ranks, counting, fact_count(tuner.held_back), unseen=0)
    return space, Generalisation(
        **vars(scores),
        facts=fact_count(facts),
        symbols=len(vocabulary),
        planes=planes,
        left_out=dict(left_out),
        decay=LADDER[best.rung].decay,
        stopped="interrupted" if tuner.interrupted else "out of time" if tuner.hurried else None,
    )


class _Tuner:
    """The runs of one call of `generalise`, which share its time and its held-back facts."""

    def __init__(
        self, vocabulary: Vocabulary, facts: FactRows, planes: int, seed: int, seconds: float
    ) -> None:
        self._vocabulary, self._facts, self._planes, self._seed = vocabulary, facts, planes, seed
        self._seconds, self._deadline = seconds, monotonic() + seconds
        self._constants = vocabulary.constants()
        self.kept, self.held_back = _hold_back(facts, len(self._constants), seed)
        self.ranking = Ranking(self.held_back, self.kept, {}, self._constants)
        self._trainer = Trainer(vocabulary, self.kept)
        self._steps_taken = 0
        self.interrupted = self.hurried = False

    def best_trial(self) -> _Trial:
        """Start on the likeliest rung of the ladder, and move while that is clearly better."""
        start = self._likeliest_rung()
        best = self._trial(start)
        try:
            for direction in (1, -1):
                rung = start + direction
                while 0 <= rung < len(LADDER) and not (self.interrupted or self.hurried):
                    trial = self._trial(rung)
                    if not is_ahead(trial.ranks, best.ranks, standard_errors=1.5):
                        break
                    best, rung = trial, rung + direction
                if best.rung != start:
                    break
        except KeyboardInterrupt:  # between runs, where `_train` does not catch it
            self.interrupted = True
        return best

    def final_run(self, best: _Trial) -> Space:
        """Planes trained on all the facts, or the trial's if Ctrl-C comes before they catch up."""
        trial_steps = self._trial_steps()
        self._trainer = Trainer(self._vocabulary, self._facts)
        steps = max(EPOCHS * self._trainer.steps_per_epoch, FEWEST_STEPS)
        space = self._train("training", LADDER[best.rung], steps, self._deadline - monotonic())
        behind = self._steps_taken < trial_steps
        out_of_time = self._steps_taken <= 1  # the trials left none
        return best.space if (self.interrupted and behind) or out_of_time else space

    def _likeliest_rung(self) -> int:
        facts = fact_count(self._facts)
        if facts < SMALL_FILE:
            return 0
        # Symbols that are in only a handful of facts each need far more decay.
        return 3 if facts < 5 * len(self._constants) else 1

    def _trial_steps(self) -> int:
        return max(TRIAL_EPOCHS * self._trainer.steps_per_epoch, FEWEST_TRIAL_STEPS)

    def _trial(self, rung: int) -> _Trial:
        settings = LADDER[rung]._replace(rate=TRIAL_RATE * LADDER[rung].rate)
        name = f"trying decay {settings.decay}"
        space = self._train(name, settings, self._trial_steps(), TRIAL_TIME * self._seconds)
        if not self._steps_taken:  # nothing is learned yet, so there is nothing to keep
            raise KeyboardInterrupt
        try:
            ranks = self.ranking.by_gap(space)
        except KeyboardInterrupt:  # the report needs them; a second Ctrl-C gives everything up
            self.interrupted = True
            ranks = self.ranking.by_gap(space)
        return _Trial(rung, space, ranks)

    def _train(self, name: str, settings: TrainingSettings, steps: int, seconds: float) -> Space:
        # Every run starts from the same discs and meets the same batches, so trials compare fairly.
        space = untrained(self._vocabulary, self._planes, np.random.default_rng(self._seed))
        # A gap is a sum over the planes, so with more of them each should move less.
        settings = settings._replace(rate=settings.rate * (128 / self._planes) ** 0.5)
        if fact_count(self._facts) < SMALL_FILE:
            settings = settings._replace(twin_margin=-NEVER, jitter=0.25)
        self._steps_taken = 0
        try:
            with progress(name, steps, "step") as advance:
                self._trainer.descend(
                    space, settings, self._clock(steps, seconds, advance), self._seed
                )
        except KeyboardInterrupt:
            self.interrupted = True
        return space

    def _clock(self, steps: int, seconds: float, advance: Callable[[], object]) -> Iterator[float]:
        """Before each step, how much of the run has passed, by steps or by time if that is more."""
        yield 0.0
        self._steps_taken = 1
        started = monotonic()  # the first step may have had to compile the kernels
        while self._steps_taken < steps:
            check_budget()
            advance()
            spent = monotonic() - started
            if spent >= seconds:
                self.hurried = True
                return
            yield max(self._steps_taken / steps, spent / seconds)
            self._steps_taken += 1


def _hold_back(facts: FactRows, constants: int, seed: int) -> tuple[FactRows, FactRows]:
    """The facts to train trials on, and a random tenth, or fewer, to compare them on."""
    rankable = {template: rows for template, rows in facts.items() if constant_columns(template)}
    count = fact_count(rankable)
    # Each is ranked among all constants. A thousand or two settle the MRR to about 0.01.
    affordable = min(2000, 50_000_000 // constants)
    held = np.arange(count) < max(min(count // 10, affordable), 1)
    np.random.default_rng(seed).shuffle(held)
    kept, held_back, start = dict(facts), {}, 0
    for template, rows in rankable.items():
        own = held[start : start + len(rows)]
        kept[template], held_back[template] = rows[~own], rows[own]
        start += len(rows)
    return merged(kept), merged(held_back)
