"""Models with few discs: the paper's `climb`, and `learn`, which moves the weights too."""

from fraclog.fitting.search import fit

__all__ = ["fit"]
