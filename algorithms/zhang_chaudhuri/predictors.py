"""Confidence-rated predictors, among them Algorithm 3.

A predictor takes a problem, whose class is V and whose weights are those of the unlabelled sample,
and an error guarantee η. It does not look at the labels.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Final, TypeAlias

import numpy as np

from boundcheck.experiments import ExperimentError

from ..counts import Floats, Integers, Mask
from .problem import Problem, disputed, mass

_TOLERANCE: Final = 1e-7  # relative to η
_FIRST_BATCH: Final = 10  # constraints added at once, until half of those in use is more


@dataclass(frozen=True, eq=False)
class Prediction:
    """At each point, the chances ξ of predicting +1 and ζ of predicting -1."""

    plus: Floats
    minus: Floats

    @property
    def abstain(self) -> Floats:
        """γ."""
        return np.maximum(1 - self.plus - self.minus, 0)

    def abstention(self, problem: Problem) -> float:
        return float(problem.weights @ self.abstain)

    def disagreements(self, problem: Problem) -> Floats:
        """P(P(x) ≠ h(x), P(x) ≠ 0) for each h: the left side of eq. (2)."""
        against_plus = mass(problem.positive, problem.weights * self.minus)
        return against_plus + mass(~problem.positive, problem.weights * self.plus)

    def error(self, problem: Problem) -> float:
        """P(P(x) ≠ y, P(x) ≠ 0)."""
        wrong = self.plus * (1 - problem.posterior) + self.minus * problem.posterior
        return float(problem.weights @ wrong)


Predictor: TypeAlias = Callable[[Problem, float], Prediction]


def disagreement_predictor(problem: Problem, eta: float) -> Prediction:
    """Predict only where V is unanimous. With it, Algorithm 1 is disagreement-based."""
    plus, minus = problem.positive.all(axis=0), ~problem.positive.any(axis=0)
    return Prediction(plus.astype(float), minus.astype(float))


def optimal_predictor(problem: Problem, eta: float) -> Prediction:
    """Algorithm 3: the least abstention that disagrees with no h in V on more than η.

    Few of the constraints (2) bind. So this solves the program for a few hypotheses, adds those
    that the solution serves worst, and repeats until it serves them all.
    """
    if not eta >= 0:
        raise ValueError(f"the error guarantee must not be negative, but is {eta}")
    prediction = disagreement_predictor(problem, eta)
    points = disputed(problem.positive) & (problem.weights > 0)
    if eta == 0 or not points.any():
        return prediction
    # In units of η, so that the solver's absolute tolerances are relative to it.
    region = Problem(problem.positive[:, points], problem.weights[points] / eta, np.empty(0), 1)
    far = int(region.distances(0).argmax())
    active = np.array([far, region.distances(far).argmax()])
    while True:
        relaxed = _solve(region.positive[active], region.weights)
        costs = relaxed.disagreements(region)
        violated = np.setdiff1d(np.flatnonzero(costs > 1 + _TOLERANCE), active)
        if not violated.size:
            break
        worst = violated[np.argsort(-costs[violated], kind="stable")]
        active = np.concatenate([active, worst[: max(_FIRST_BATCH, len(active) // 2)]])
        if 3 * len(active) > len(costs):  # so many bind that more rounds would cost more
            active = region.hypotheses
    overshoot = max(costs.max(), 1)
    prediction.plus[points] = relaxed.plus / overshoot
    prediction.minus[points] = relaxed.minus / overshoot
    return prediction


def _solve(positive: Mask, weights: Floats) -> Prediction:
    """Algorithm 3 at η = 1 for a few hypotheses, with one cell for points that they treat alike."""
    first, cell_of = _cells(positive)
    room = np.asarray(np.bincount(cell_of, weights), float)
    plus, minus = _most_mass(positive[:, first], room)
    # Predicting +1 and -1 equally often costs every h the same wherever it is done. So the program
    # need only limit the total mass, not each cell's, and such hedging is spread out afterwards.
    lean = (plus - minus) / room
    free = 1 - abs(lean)
    hedged, capacity = 2 * np.minimum(plus, minus).sum(), room @ free
    hedge = free / 2 * (min(hedged / capacity, 1) if capacity else 0)
    return Prediction((lean.clip(0) + hedge)[cell_of], ((-lean).clip(0) + hedge)[cell_of])


def _cells(positive: Mask) -> tuple[Integers, Integers]:
    """The first of each kind of column, and each column's kind."""
    packed = np.ascontiguousarray(np.packbits(positive, axis=0).T)
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, first, kinds = np.unique(keys, return_index=True, return_inverse=True)
    return first, kinds


def _most_mass(positive: Mask, room: Floats) -> tuple[Floats, Floats]:
    """The mass of each cell to label +1, and -1, with at most 1 against each hypothesis."""
    highspy: Any = import_module("highspy")

    rows, cells = positive.shape
    against = np.arange(cells) + cells * positive  # the variable that contradicts h in each cell
    indices = np.concatenate([against.ravel(), np.arange(2 * cells)])
    program = highspy.HighsLp()
    program.num_col_, program.num_row_ = 2 * cells, rows + 1
    program.col_cost_ = np.full(2 * cells, -1.0)
    program.col_lower_, program.col_upper_ = np.zeros(2 * cells), np.tile(room, 2)
    program.row_lower_ = np.full(rows + 1, -np.inf)
    program.row_upper_ = np.append(np.ones(rows), room.sum())
    program.a_matrix_.format_ = highspy.MatrixFormat.kRowwise
    program.a_matrix_.start_ = np.append(np.arange(rows + 1) * cells, len(indices))
    program.a_matrix_.index_, program.a_matrix_.value_ = indices, np.ones(len(indices))
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("presolve", "off")
    solver.setOptionValue("threads", 1)
    accepted = solver.passModel(program) == highspy.HighsStatus.kOk
    solver.run()
    if not accepted or solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        status = solver.modelStatusToString(solver.getModelStatus())
        raise ExperimentError(f"HiGHS did not solve the program of Algorithm 3: {status}")
    plus, minus = np.reshape(solver.getSolution().col_value, (2, cells)).clip(0, room)
    return plus, minus


def direct_predictor(problem: Problem, eta: float) -> Prediction:
    """Algorithm 3's program as it is printed, solved whole, to compare with."""
    from scipy.optimize import linprog
    from scipy.sparse import eye_array, hstack

    positive, weights = problem.positive, problem.weights
    points, unit = len(weights), eta or 1  # the solver's tolerances are absolute
    solution = linprog(
        np.concatenate([np.zeros(2 * points), weights / unit]),  # the variables are ξ, ζ and γ
        A_ub=np.hstack([~positive, positive, np.zeros_like(positive)]) * np.tile(weights / unit, 3),
        b_ub=np.full(len(positive), eta / unit),
        A_eq=hstack([eye_array(points)] * 3),
        b_eq=np.ones(points),
    )
    if not solution.success:
        raise ExperimentError(f"HiGHS did not solve the direct program: {solution.message}")
    plus, minus, _ = solution.x.reshape(3, points).clip(0, 1)
    return Prediction(plus, minus)
