"""Algorithms 2 and 4, which ask for labels until only good hypotheses are left.

Each takes a problem whose class is V and whose marginal is Δ, and the targets ε̃ and δ̃.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator

from boundcheck.experiments import ExperimentError

from ..counts import Integers, sample_size
from ..formulas import Formulas
from .problem import Problem


@dataclass(frozen=True, eq=False)
class Answer:
    kept: Integers
    labels: int
    last_sample: int  # n_j0


Query: TypeAlias = Callable[[Problem, float, float, Formulas, Generator], Answer]


def sigma(formulas: Formulas, size: int, delta: float, vc_dimension: int) -> Any:
    """σ(n, δ) of eq. (3), times the scale factor."""
    value = formulas.scale * formulas.σ(size, delta, vc_dimension)
    if not value > 0:
        raise ExperimentError(f"σ must be positive, but is {value:.3g} at n = {size}")
    return value


def adaptive_query(
    problem: Problem, eps: float, delta: float, formulas: Formulas, rng: Generator
) -> Answer:
    """Algorithm 2. Repair: the first round has at least d labels, as σ < 0 for small n."""
    require_targets(eps, delta)
    d, labels = problem.vc_dimension, 0
    enough = formulas.stop_threshold(eps)
    size = 2 ** (int(formulas.first_round(d)) - 1)
    while True:
        size = sample_size(2 * size)  # n_j = 2^j
        labels += size
        sigma_j = sigma(formulas, size, formulas.round_confidence(delta, size.bit_length() - 1), d)
        if sigma_j > enough:
            continue  # no sample could end this round, and the next starts afresh
        sample = problem.labelled_sample(rng, size)
        distances = sample.distances(sample.best)
        kept = np.flatnonzero(sample.excess <= formulas.keep_threshold(eps, sigma_j, distances))
        if formulas.width(sigma_j, distances[kept].max()) <= enough:
            return Answer(kept, labels, size)


def nonadaptive_query(
    problem: Problem, eps: float, delta: float, formulas: Formulas, rng: Generator
) -> Answer:
    """Algorithm 4."""
    require_targets(eps, delta)
    size = formulas.size("nonadaptive_size", eps, delta, problem.vc_dimension)
    sample = problem.labelled_sample(rng, size)
    return Answer(np.flatnonzero(sample.excess <= formulas.nonadaptive_threshold(eps)), size, size)


def consistent_query(problem: Problem, size: int, rng: Generator) -> Answer:
    """The realizable case: keep the hypotheses that fit `size` labels."""
    return Answer(np.flatnonzero(problem.labelled_sample(rng, size).errors == 0), size, size)


def require_targets(eps: float, delta: float) -> None:
    if not (0 < eps <= 1 and 0 < delta < 1):
        raise ValueError(f"need 0 < eps <= 1 and 0 < delta < 1, not {eps} and {delta}")
