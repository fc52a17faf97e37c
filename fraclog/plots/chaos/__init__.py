"""Figures 4 to 9 of Tani & Fukumura (1995), for any machine or network."""

from fraclog.plots.chaos.attractor import plot_attractor, plot_embedding, plot_maps
from fraclog.plots.chaos.evolution import plot_symbols, plot_training
from fraclog.plots.chaos.machine import plot_machine

__all__ = [
    "plot_attractor",
    "plot_embedding",
    "plot_machine",
    "plot_maps",
    "plot_symbols",
    "plot_training",
]
