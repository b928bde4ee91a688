"""Theorems 1 and 2 on Algorithm 3, and Lemmas 14, 17 and 18 on φ(r, η)."""

from collections.abc import Iterator
from functools import partial
from typing import Final

import numpy as np

from boundcheck.experiments import Axes, Case, Claim, Control, Experiment, Measurement, Style, Trial

from ...formulas import Formulas
from ..coefficients import disagreement_coefficient
from ..predictors import (
    Prediction,
    Predictor,
    direct_predictor,
    disagreement_predictor,
    optimal_predictor,
)
from ..problem import Problem
from ..queries import consistent_query
from .settings import PAPER, SOLVER_ERROR, problem_of

_sure = partial(Claim, tolerance=SOLVER_ERROR)
_THEOREM_1: Final = _sure("Theorem 1", "Algorithm 3 errs on at most η more than h*")
_THEOREM_2: Final = _sure("Theorem 2", "no rival with the guarantee abstains less")
_LEMMA_14: Final = _sure("Lemma 14", "φ(r, η) ≤ c_6 r ln(c_7 r/η)")
_LEMMA_17: Final = _sure("Lemma 17", "Φ(V, η) ≥ diameter − 2η", at_least=True)
_LEMMA_18: Final = _sure("Lemma 18", "Φ(V, η − λ) − Φ(V, η) ≥ λ", at_least=True)
_SECTION_A: Final = _sure("Section A", "φ(r, η) ≤ r θ(r)")

_by_eta = partial(Axes, x_label="error guarantee η", log_x=True, log_y=True)
_AGAINST_BEST: Final = _by_eta("Theorem 1, on a version space", y_label="disagreement with h*")
_AGAINST_LABELS: Final = Axes(
    "Theorem 1, with noisy labels", "error of h*, plus η", "error", style=Style.SCATTER
)
_against_rival = partial(Axes, y_label="abstention of Algorithm 3", style=Style.SCATTER)
_RIVALS: Final[dict[Axes, Predictor]] = {
    _against_rival("Theorem 2, against the direct program", "its abstention"): direct_predictor,
    _against_rival(
        "Theorem 2, against abstaining on DIS(V)", "its abstention"
    ): disagreement_predictor,
}

_by_radius = partial(Axes, x_label="radius r", log_x=True, log_y=True)
_LOG_CONCAVE: Final = _by_radius("Lemma 14, at η = r/4", y_label="φ(r, η)")
_by_bound = partial(Axes, y_label="φ(r, η)", style=Style.SCATTER)
_THETA: Final = _by_bound("Section A, at η = r/4", "r θ(r)")
_FLOOR: Final = _by_bound("Lemma 17, a lower bound, at η = r/4", "diameter of the ball − 2η")
_SLOPE: Final = _by_radius("Lemma 18, a lower bound, at λ = η/2", y_label="φ(r, η − λ) − φ(r, η)")


def _measure_predictor(name: str, predictor: Predictor, trial: Trial) -> Iterator[Measurement]:
    """V is the version space of a few labels, and U is a sample of 60 points."""
    clean, noisy = problem_of(name), problem_of(f"{name}, bounded noise")
    eta = trial.rng.choice([0.003, 0.01, 0.03])
    version_space = consistent_query(clean, int(trial.rng.integers(1, 12)), trial.rng).kept
    pool = noisy.within(version_space).labelled_sample(trial.rng, 60)
    seen = pool.weights > 0
    pool = Problem(
        pool.positive[:, seen], pool.weights[seen], pool.posterior[seen], pool.vc_dimension
    )
    best = version_space.searchsorted(clean.best)

    prediction = predictor(pool, eta)
    yield Measurement(_AGAINST_BEST, eta, prediction.disagreements(pool)[best], eta, _THEOREM_1)
    bound = pool.errors[best] + eta
    yield Measurement(_AGAINST_LABELS, bound, prediction.error(pool), bound, _THEOREM_1)
    for axes, rival in _RIVALS.items():
        theirs = rival(pool, eta)
        keeps_guarantee = theirs.disagreements(pool).max() <= eta + SOLVER_ERROR
        unmet = "" if keeps_guarantee else "the rival breaks its guarantee"
        bound = theirs.abstention(pool)
        yield Measurement(axes, bound, prediction.abstention(pool), bound, _THEOREM_2, unmet)


def _measure_coefficients(
    setting: str, predictor: Predictor, trial: Trial
) -> Iterator[Measurement]:
    """Nothing here is random: Φ is a linear program on the true weights."""
    formulas, problem = Formulas.of(trial), problem_of(setting)
    for radius in np.geomspace(0.02, 0.5, 6):
        eta, step = radius / 4, radius / 8
        ball = problem.within(problem.ball(radius))
        phi, tighter = (predictor(ball, each).abstention(ball) for each in (eta, eta - step))
        diameter = ball.pairwise_distances().max()
        if "halfspaces" in setting:
            unmet = (
                "" if "Gaussian" in setting else "c_6 and c_7 are known for the Gaussian law only"
            )
            bound = formulas.gaussian_abstention(radius, eta)
            yield Measurement(_LOG_CONCAVE, radius, phi, bound, _LEMMA_14, unmet)
        bound = radius * disagreement_coefficient(problem, radius)
        yield Measurement(_THETA, bound, phi, bound, _SECTION_A)
        unmet = "" if diameter >= 2 * eta else "no two hypotheses are 2η apart"
        floor = max(formulas.abstention_floor(diameter, eta), 0)
        yield Measurement(_FLOOR, floor, phi, floor, _LEMMA_17, unmet)
        unmet = "" if diameter >= 2 * eta - step else "no two hypotheses are 2η − λ apart"
        yield Measurement(_SLOPE, radius, tighter - phi, step, _LEMMA_18, unmet)


def _careless_predictor(problem: Problem, eta: float) -> Prediction:
    return optimal_predictor(problem, 2 * eta)


def _silent_predictor(problem: Problem, eta: float) -> Prediction:
    return Prediction(np.zeros_like(problem.weights), np.zeros_like(problem.weights))


PREDICTOR: Final = Experiment(
    "zc-predictor",
    "Theorems 1 and 2: Algorithm 3",
    PAPER,
    [
        Case(name, partial(_measure_predictor, name, optimal_predictor), 80)
        for name in ("even thresholds", "intervals", "Gaussian halfspaces")
    ],
    Control(
        "predictors that double η, or ignore it",
        [
            Case("η doubled", partial(_measure_predictor, "intervals", _careless_predictor), 40),
            Case("η ignored", partial(_measure_predictor, "intervals", disagreement_predictor), 40),
        ],
    ),
)

_WIDE: Final = "Gaussian halfspaces in 50 dimensions"
COEFFICIENTS: Final = Experiment(
    "zc-abstention",
    "Lemmas 14, 17 and 18: φ(r, η)",
    PAPER,
    [
        Case(setting, partial(_measure_coefficients, setting, optimal_predictor), 1)
        for setting in (
            "thresholds",
            "intervals",
            "Gaussian halfspaces in 3 dimensions",
            _WIDE,
            "uniform halfspaces in 50 dimensions",
        )
    ],
    Control(
        "programs that double η, or never predict",
        [
            Case("η doubled", partial(_measure_coefficients, "thresholds", _careless_predictor), 1),
            Case("never predicts", partial(_measure_coefficients, _WIDE, _silent_predictor), 1),
        ],
    ),
)
