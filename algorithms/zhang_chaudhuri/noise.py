"""Label noise about a problem's best hypothesis, for any class."""

from dataclasses import replace

import numpy as np

from ..counts import Floats
from .problem import Problem


def bounded_noise(problem: Problem, rate: float) -> Problem:
    """Each label is flipped with the same chance."""
    if not 0 <= rate < 1 / 2:
        raise ValueError(f"the rate must be in [0, 1/2), not {rate}")
    return _flipped(problem, np.full(len(problem.weights), rate))


def tsybakov_noise(problem: Problem, kappa: float) -> Problem:
    """The labels approach fair coins at the boundary: |2 P(+1 | x) - 1| = depth(x)^(κ - 1)."""
    if not kappa >= 1:
        raise ValueError(f"kappa must be at least 1, not {kappa}")
    return _flipped(problem, (1 - _depths(problem) ** (kappa - 1)) / 2)


def adversarial_noise(problem: Problem, budget: float) -> Problem:
    """Labels of mass at most `budget` are always wrong, in a band just off the boundary.

    The band lies behind as much mass that is left alone, so that distant hypotheses come close to
    the best one's error. Flips on the boundary itself would only move it.
    """
    if not 0 <= budget <= 1 / 2:
        raise ValueError(f"the budget must be in [0, 1/2], not {budget}")
    depths = _depths(problem)
    in_band = (depths - problem.weights >= budget) & (depths <= 2 * budget)
    if budget and not in_band.any():
        raise ValueError(f"the points are too heavy for any to fit in a band of mass {budget}")
    return _flipped(problem, in_band.astype(float))


def tsybakov_constant(problem: Problem, kappa: float) -> float:
    """The least C0 with ρ(h, h*) <= C0 excess(h)^(1/κ) for every h. It may be infinite."""
    distances = problem.distances(problem.best)
    apart = distances > 0
    with np.errstate(divide="ignore"):
        return float((distances[apart] / problem.excess[apart] ** (1 / kappa)).max(initial=0))


def _depths(problem: Problem) -> Floats:
    """For each point, the mass up to it, in the order in which a growing ball disputes them."""
    order = np.argsort(problem.dispute_radii(), kind="stable")
    depths = np.empty(len(order))
    depths[order] = np.minimum(np.cumsum(problem.weights[order]), 1)
    return depths


def _flipped(problem: Problem, chances: Floats) -> Problem:
    return replace(
        problem, posterior=np.where(problem.positive[problem.best], 1 - chances, chances)
    )
