"""SOAP, after Vyas and others (2024): Adam, in the eigenbases of the gradient's two covariances.

Hidden units that see one circle are nearly dependent, so plain Adam crawls along narrow valleys.
"""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Singles: TypeAlias = NDArray[np.float32]

_MOMENTUM = 0.9
_MEMORY = 0.99  # of the squared gradients
_STEPS_A_BASIS = 40  # an eigendecomposition costs as much as many steps
_EARLY_BASES = (4, 12)  # the first covariances change quickly


class Soap:
    """The optimiser of one matrix of `weights`, which it changes in place."""

    def __init__(self, weights: Singles) -> None:
        self._weights, self._steps = weights, 0
        self._left, self._right = (np.eye(size, dtype=np.float32) for size in weights.shape)
        self._row_covariance = np.zeros_like(self._left)
        self._column_covariance = np.zeros_like(self._right)
        # Adam's two averages, which are held in the eigenbases.
        self._mean, self._square = np.zeros_like(weights), np.zeros_like(weights)

    def step(self, gradient: Singles, rate: float) -> None:
        """Move the weights against `gradient`, by about `rate` along each pair of eigenvectors."""
        if self._steps % 2 == 0:  # every other gradient is enough, and these products are dear
            weight = 2 * (1 - _MEMORY)
            self._row_covariance += weight * (gradient @ gradient.T - self._row_covariance)
            self._column_covariance += weight * (gradient.T @ gradient - self._column_covariance)
        if self._steps % _STEPS_A_BASIS == 0 or self._steps in _EARLY_BASES:
            self._change_bases()
        self._steps += 1
        rotated = self._left.T @ gradient @ self._right
        self._mean += (1 - _MOMENTUM) * (rotated - self._mean)
        self._square += (1 - _MEMORY) * (rotated * rotated - self._square)
        direction = self._mean / (np.sqrt(self._square) + 1e-9)
        unbiased_rate = rate * math.sqrt(1 - _MEMORY**self._steps)
        self._weights -= unbiased_rate * (self._left @ direction @ self._right.T)

    def _change_bases(self) -> None:
        left, right = _eigenvectors(self._row_covariance), _eigenvectors(self._column_covariance)
        to_left, to_right = left.T @ self._left, self._right.T @ right
        self._mean = to_left @ self._mean @ to_right
        self._square = to_left**2 @ self._square @ to_right**2
        self._left, self._right = left, right


def _eigenvectors(covariance: Singles) -> Singles:
    # The small eigenvalues are the ones that matter, and float32 would lose them.
    return np.linalg.eigh(covariance.astype(np.float64)).eigenvectors.astype(np.float32)
