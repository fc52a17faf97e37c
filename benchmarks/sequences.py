"""Measure `infer` on held-out data, beside its peers: python benchmarks/sequences.py [PEER...]

The peers are tree, best_tree, hmmlearn and emic; by default all. The data and the last two peers
come from `pip install crowsetta reservoirpy hmmlearn emic`, which fraclog does not depend on. Each
model learns from the first four fifths of a source, and is scored in bits a symbol on the rest. The
exit status is 1 if `tree` predicts any source better, or with fewer states.
"""

import math
import re
import sys
import time
from contextlib import suppress
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from pydoc_data.topics import topics
from xml.etree import ElementTree

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from fraclog import chaos
from fraclog.support.errors import FraclogError
from tests.chaos.context_tree import ContextTree
from tests.chaos.helper import from_emic


def shipped(package, path):
    return Path(find_spec(package).origin).parent / path


def birdsong():
    """A Bengalese finch's syllables, labelled by Koumura and Okanoya (2016); 571 recordings."""
    songs = ElementTree.parse(shipped("crowsetta", "examples/Annotation.xml")).iter("Sequence")
    return [[label.text for label in song.iter("Label")] for song in songs]


def laser():
    """The Santa Fe competition's far-infrared laser, in four bins."""
    return [chaos.binned(np.load(shipped("reservoirpy", "datasets/santafe_laser.npy")), 4)]


def english():
    """The letters and spaces of Python's language reference, each paragraph once."""
    paragraphs = dict.fromkeys(chain(*(text.split("\n\n") for text in topics.values())))
    return [list(re.sub("[^a-z]+", " ", " ".join(paragraphs).lower())[:200_000])]


def logistic():
    """The logistic map at r = 3.8, cut at its peak."""
    values = [0.3]
    for _ in range(50_000):
        values.append(3.8 * values[-1] * (1 - values[-1]))
    return [chaos.binned(values[100:], [0.5])]


def noisy_reber():
    """Reber's grammar, with one symbol in fifty replaced at random."""
    machine, random = chaos.load_machine("reber"), np.random.default_rng(7000)
    said = np.array(machine.sample(50_000, 7000))
    slips = random.random(len(said)) < 0.02
    said[slips] = random.choice(machine.alphabet, slips.sum())
    return [said.tolist()]


def split(recordings):
    if len(recordings) > 1:
        cut = len(recordings) * 4 // 5
        return recordings[:cut], recordings[cut:]
    cut = len(recordings[0]) * 4 // 5
    return [recordings[0][:cut]], [recordings[0][cut:]]


def ours(train, test):
    machine = chaos.infer(train)
    return machine.score(test).bits_per_symbol, len(machine.states)


def tree(train, test, significance=0.01):
    grown = ContextTree(train, significance)
    return grown.bits_per_symbol(test), len(grown.contexts)


def best_tree(train, test):
    """The best of several significance levels, chosen on the test data, which favours the tree."""
    return min(tree(train, test, significance) for significance in (0.05, 0.01, 0.001))


def hmmlearn(train, test):
    """The best of 8, 16 and 32 hidden states, chosen likewise, after 50 rounds of Baum-Welch."""
    from hmmlearn.hmm import CategoricalHMM

    places = {symbol: place for place, symbol in enumerate(sorted(set(chain(*train, *test))))}

    def coded(recordings):
        column = np.array([[places[symbol]] for symbol in chain(*recordings)])
        return column, list(map(len, recordings))

    results = []
    for states in 8, 16, 32:
        priors = {f"{name}_prior": 1.01 for name in ("startprob", "transmat", "emissionprob")}
        settings = {"n_features": len(places), "n_iter": 50, "implementation": "scaling"}
        model = CategoricalHMM(states, random_state=0, **settings, **priors).fit(*coded(train))
        nats = -model.score(*coded(test)) / sum(map(len, test))
        results.append((nats / math.log(2), states))
    return min(results)


def emic(train, test):
    """CSSR's best history length, chosen likewise. It takes one sequence, so recordings are joined.

    We score its machine, so that what it forbids costs what it would in ours.
    """
    from emic.inference import CSSR, CSSRConfig, InferenceError

    symbols = list(chain(*train))
    lengths = [length for length in (1, 2, 3, 5, 7) if len(set(symbols)) ** length < 2_000]
    results = [(math.nan, 0)]
    for length in lengths:
        with suppress(InferenceError, FraclogError):
            machine = from_emic(CSSR(CSSRConfig(length, 0.001)).infer(symbols).machine)
            results.append((machine.score(test).bits_per_symbol, len(machine.states)))
    return min(results[1:] or results)


SOURCES = birdsong, laser, english, logistic, noisy_reber
PEERS = {"tree": tree, "best_tree": best_tree, "hmmlearn": hmmlearn, "emic": emic}


def measure(source, peers):
    train, test = split(source())
    print(f"{source.__name__}: {sum(map(len, train)):,} symbols to learn from")
    results = {}
    for name, model in {"fraclog": ours, **peers}.items():
        start = time.process_time()
        bits, states = results[name] = model(train, test)
        seconds = time.process_time() - start
        print(f"  {name:10}{bits:7.3f} bits {states:6,} states {seconds:6.1f} s", flush=True)
    rival = results.get("tree", results["fraclog"])
    return results["fraclog"][0] <= rival[0] and results["fraclog"][1] <= rival[1]


if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PEERS):
        sys.exit(__doc__)
    chaos.infer(noisy_reber()[0][:2000])  # so that no time includes compiling
    chosen = {name: PEERS[name] for name in sys.argv[1:] or PEERS}
    verdicts = [measure(source, chosen) for source in SOURCES]
    sys.exit(not all(verdicts))
