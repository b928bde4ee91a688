"""The quantities in which the label bounds are stated: Φ, φ and θ."""

import numpy as np

from .predictors import optimal_predictor
from .problem import Problem


def least_abstention(problem: Problem, eta: float) -> float:
    """Φ_D(V, η), where V is the problem's class."""
    return optimal_predictor(problem, eta).abstention(problem)


def ball_abstention(problem: Problem, radius: float, eta: float) -> float:
    """φ(r, η) = Φ_D(B(h*, r), η)."""
    return least_abstention(problem.within(problem.ball(radius)), eta)


def disagreement_coefficient(problem: Problem, radius: float) -> float:
    """θ(r), the largest P(DIS(B(h*, r')))/r' with r' >= r."""
    if not radius > 0:
        raise ValueError(f"the radius must be positive, not {radius}")
    radii = problem.dispute_radii()
    order = np.argsort(radii)
    # The ratio can only peak at r, or where a point joins the region.
    return float((np.cumsum(problem.weights[order]) / np.maximum(radii[order], radius)).max())
