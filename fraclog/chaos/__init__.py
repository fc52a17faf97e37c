"""Grammars embedded in deterministic chaos, after Tani & Fukumura (1995).

`train` is the paper's learning rule. `compile` and `learn` construct their networks instead.

>>> machine = load_machine("paper")
>>> network = learn(machine.sample(20_000))
>>> machine.accepts(network.generate(10_000, seed=1))
True
"""

from fraclog.chaos.analysis import (
    Dynamics,
    Evaluation,
    Stage,
    bifurcation_trace,
    dynamics,
    evaluate,
    lyapunov_exponent,
    period,
    repeats,
    route,
)
from fraclog.chaos.compiler import compile
from fraclog.chaos.inference import infer, learn
from fraclog.chaos.machine import Machine, Transition
from fraclog.chaos.machine_file import load_machine, machine_names, parse_machine
from fraclog.chaos.network import Checkpoint, Network, Orbit, Weights, load_network
from fraclog.chaos.regions import RegionMap, Regions, extract, find_regions, region_maps
from fraclog.chaos.rule import APPENDIX, Rule
from fraclog.chaos.samples import parse_sample, read_sample, write_sample
from fraclog.chaos.symbols import word_distance, word_frequencies
from fraclog.chaos.training import Fit, TrainingError, sample_fit, train, train_once

__all__ = [
    "APPENDIX",
    "Checkpoint",
    "Dynamics",
    "Evaluation",
    "Fit",
    "Machine",
    "Network",
    "Orbit",
    "RegionMap",
    "Regions",
    "Rule",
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
