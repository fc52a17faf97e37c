"""Grammars embedded in deterministic chaos, after Tani & Fukumura (1995).

`imitate` trains a network by our recipe, and `train` by the paper's rule. `compile` and `learn`
construct their networks instead.

>>> machine = load_machine("paper")
>>> network = learn(machine.sample(20_000))
>>> machine.accepts(network.generate(10_000, seed=1))
True
"""

from fraclog.chaos.analysis.dynamics import (
    Dynamics,
    Stage,
    bifurcation_trace,
    dynamics,
    lyapunov_exponent,
    period,
    repeats,
    route,
)
from fraclog.chaos.analysis.evaluation import Evaluation, evaluate
from fraclog.chaos.analysis.extraction import extract
from fraclog.chaos.analysis.fit import SampleFit, sample_fit
from fraclog.chaos.analysis.regions import RegionMap, Regions, find_regions, region_maps
from fraclog.chaos.imitation.attempts import imitate
from fraclog.chaos.inference.choice import infer
from fraclog.chaos.machines.files import load_machine, machine_names, parse_machine, save_machine
from fraclog.chaos.machines.machine import Machine
from fraclog.chaos.machines.prediction import FORBIDDEN, HeldOutScore
from fraclog.chaos.machines.transition import Transition
from fraclog.chaos.networks.compiler import compile, learn
from fraclog.chaos.networks.files import load_network
from fraclog.chaos.networks.network import Checkpoint, Network, Orbit, Weights
from fraclog.chaos.samples.bins import binned, quantile_cuts
from fraclog.chaos.samples.files import SampleFormat, parse_sample, read_sample, write_sample
from fraclog.chaos.symbols import END, word_distance, word_frequencies
from fraclog.chaos.training.restarts import train, train_once
from fraclog.chaos.training.rule import APPENDIX, Rule
from fraclog.chaos.training.workers import TrainingError

__all__ = [
    "APPENDIX",
    "END",
    "FORBIDDEN",
    "Checkpoint",
    "Dynamics",
    "Evaluation",
    "HeldOutScore",
    "Machine",
    "Network",
    "Orbit",
    "RegionMap",
    "Regions",
    "Rule",
    "SampleFit",
    "SampleFormat",
    "Stage",
    "TrainingError",
    "Transition",
    "Weights",
    "bifurcation_trace",
    "binned",
    "compile",
    "dynamics",
    "evaluate",
    "extract",
    "find_regions",
    "imitate",
    "infer",
    "learn",
    "load_machine",
    "load_network",
    "lyapunov_exponent",
    "machine_names",
    "parse_machine",
    "parse_sample",
    "period",
    "quantile_cuts",
    "read_sample",
    "region_maps",
    "repeats",
    "route",
    "sample_fit",
    "save_machine",
    "train",
    "train_once",
    "word_distance",
    "word_frequencies",
    "write_sample",
]
