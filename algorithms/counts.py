"""Samples kept as counts on a finite domain, so that their cost does not grow with their size."""

import math
from typing import Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

from boundcheck.experiments import ExperimentError

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]

LARGEST_SAMPLE: Final = 2**62


def sample_size(size: float) -> int:
    """A formula's value, rounded up. Refuses one that 64-bit counts cannot hold."""
    if size > LARGEST_SAMPLE:
        raise ExperimentError(f"a sample of {size:.3g} points is over the limit of 2^62")
    if not size > 0:
        raise ExperimentError(f"a sample size must be positive, but its formula gives {size:.3g}")
    return math.ceil(size)


def draw_counts(rng: np.random.Generator, size: int, weights: Floats) -> Integers:
    """How often each cell occurs in `size` independent draws in proportion to `weights`."""
    # NumPy subtracts each chance from a running total and gives the last cell whatever is left.
    # With the light cells first, rounding neither swamps them nor fills a cell of weight 0.
    flat = weights.ravel()
    cells = np.flatnonzero(flat)
    cells = cells[np.argsort(flat[cells], kind="stable")]
    counts = np.zeros(flat.size, np.int64)
    counts[cells] = rng.multinomial(sample_size(size), flat[cells] / flat.sum())
    return counts.reshape(weights.shape)
