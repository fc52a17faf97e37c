"""Grammars embedded in deterministic chaos, after Tani & Fukumura (1995).

`train` is the paper's learning rule. `compile` and `learn` construct their networks instead.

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
from fraclog.chaos.analysis.regions import RegionMap, Regions, extract, find_regions, region_maps
from fraclog.chaos.inference.search import infer
from fraclog.chaos.machines.files import load_machine, machine_names, parse_machine
from fraclog.chaos.machines.machine import Machine, Transition
from fraclog.chaos.networks.compiler import compile, learn
from fraclog.chaos.networks.files import load_network
from fraclog.chaos.networks.network import Checkpoint, Network, Orbit, Weights
from fraclog.chaos.samples.sample import parse_sample, read_sample, write_sample
from fraclog.chaos.symbols import word_distance, word_frequencies
from fraclog.chaos.training.restarts import SampleFit, TrainingError, sample_fit, train, train_once
from fraclog.chaos.training.rule import APPENDIX, Rule

__all__ = [
    "APPENDIX",
    "Checkpoint",
    "Dynamics",
    "Evaluation",
    "Machine",
    "Network",
    "Orbit",
    "RegionMap",
    "Regions",
    "Rule",
    "SampleFit",
    "Stage",
    "TrainingError",
    "Transition",
    "Weights",
    "bifurcation_trace",
    "compile",
    "dynamics",
    "evaluate",
    "extract",
    "find_regions",
    "infer",
    "learn",
    "load_machine",
    "load_network",
    "lyapunov_exponent",
    "machine_names",
    "parse_machine",
    "parse_sample",
    "period",
    "read_sample",
    "region_maps",
    "repeats",
    "route",
    "sample_fit",
    "train",
    "train_once",
    "word_distance",
    "word_frequencies",
    "write_sample",
]
