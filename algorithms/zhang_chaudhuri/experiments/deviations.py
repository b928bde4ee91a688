"""Lemmas 7 to 10 and 16: how far a sample strays from its distribution."""

from collections.abc import Iterator
from functools import partial
from typing import Final

import numpy as np

from boundcheck.experiments import Axes, Case, Claim, Control, Experiment, Measurement, Trial

from ...counts import Floats
from ...formulas import Formulas
from ..coefficients import least_abstention
from ..predictors import optimal_predictor
from ..problem import Problem, mass
from ..queries import sigma
from .settings import DELTA, PAPER, ROUNDING, problem_of

_SETTINGS: Final = ("even thresholds, Tsybakov noise", "intervals, bounded noise")

_LEMMA_7: Final = Claim("Lemma 7", "the relative deviation bounds (4), (6) and (7)", delta=DELTA)
_LEMMA_8: Final = Claim("Lemma 8", "no deviation exceeds √(4σ)", delta=DELTA)
_LEMMA_16: Final = Claim("Lemma 16", "the deviation bound for weighted indicators", delta=DELTA)
_LEMMA_9: Final = Claim("Lemma 9", "U_k meets (11), (12) and (13)", delta=DELTA / 4)
_LEMMA_10: Final = Claim(
    "Lemma 10", "Algorithm 3 on U_k meets (14) and (15)", delta=DELTA / 4, tolerance=ROUNDING
)

_by_size = partial(Axes, x_label="sample size n", log_x=True, log_y=True)
_RELATIVE: Final = [
    _by_size(f"Lemma 7, eq. {equation}", y_label="largest deviation / its bound")
    for equation in ("(4): errors", "(6): differences of errors", "(7): disagreements")
]
_ADDITIVE: Final = _by_size("Lemma 8, eq. (8) to (10)", y_label="largest deviation")
_WEIGHTED: Final = _by_size("Lemma 16", y_label="largest deviation")

_by_epoch = partial(Axes, x_label="ε_k", log_x=True)
_ERRORS, _DIFFERENCES, _DISAGREEMENTS = (
    _by_epoch(f"Lemma 9, eq. {equation}", y_label="largest deviation", log_y=True)
    for equation in ("(11): errors", "(12): differences of errors", "(13): disagreements")
)
_COVERED: Final = _by_epoch(
    "Lemma 10, eq. (14)", y_label="largest disagreement where it predicts", log_y=True
)
_ABSTENTION: Final = _by_epoch("Lemma 10, eq. (15)", y_label="(φ_k − Φ_D(V_k, ε_k/128)) / ε_k")


def _deviations(problem: Problem, sample: Problem) -> tuple[Floats, Floats, Floats]:
    """Of each error, each difference of two errors, and each disagreement."""
    shift = problem.errors - sample.errors
    apart = problem.pairwise_distances() - sample.pairwise_distances()
    return abs(shift), abs(shift[:, None] - shift), abs(apart)


def _measure_labelled(setting: str, size: int, trial: Trial) -> Iterator[Measurement]:
    formulas, problem = Formulas.of(trial), problem_of(setting)
    d, sample = problem.vc_dimension, problem.labelled_sample(trial.rng, size)
    sigma_n = sigma(formulas, size, DELTA, d)
    deviations = _deviations(problem, sample)
    # The width grows with the rate, so the lesser of two widths is that of the lesser rate.
    error = np.minimum(problem.errors, sample.errors)
    distance = np.minimum(problem.pairwise_distances(), sample.pairwise_distances())
    for axes, gaps, rates in zip(_RELATIVE, deviations, (error, distance, distance), strict=True):
        yield Measurement(axes, size, (gaps / formulas.width(sigma_n, rates)).max(), 1, _LEMMA_7)
    largest = max(gaps.max() for gaps in deviations)
    yield Measurement(_ADDITIVE, size, largest, formulas.additive_width(sigma_n), _LEMMA_8)

    weighting = np.linspace(0, 1, len(problem.weights))
    largest = abs(mass(problem.positive, weighting * (problem.weights - sample.weights))).max()
    width = formulas.weighted_width(size, DELTA, formulas.ln_growth(size, d))
    yield Measurement(_WEIGHTED, size, largest, trial.scale**0.5 * width, _LEMMA_16)


def _measure_unlabelled(setting: str, eps_k: float, trial: Trial) -> Iterator[Measurement]:
    """One epoch with δ_k = DELTA, on every hypothesis that Lemma 6 allows in V_k."""
    formulas, whole = Formulas.of(trial), problem_of(setting)
    problem = whole.within(np.flatnonzero(whole.excess <= eps_k))
    size = formulas.size("unlabelled_size", eps_k, DELTA, problem.vc_dimension)
    pool = problem.unlabelled_sample(trial.rng, size)
    errors, differences, disagreements = (gaps.max() for gaps in _deviations(problem, pool))
    radius = formulas.error_deviation(eps_k)
    yield Measurement(_ERRORS, eps_k, errors, radius, _LEMMA_9)
    yield Measurement(_DIFFERENCES, eps_k, differences, formulas.excess_deviation(eps_k), _LEMMA_9)
    yield Measurement(_DISAGREEMENTS, eps_k, disagreements, radius, _LEMMA_9)

    prediction = optimal_predictor(pool, formulas.guarantee(eps_k))
    covered = pool.pairwise_distances(pool.weights * (1 - prediction.abstain)).max()
    yield Measurement(_COVERED, eps_k, covered, formulas.covered_disagreement(eps_k), _LEMMA_10)
    gap = prediction.abstention(pool) - least_abstention(problem, formulas.abstention_error(eps_k))
    slack = formulas.abstention_slack(eps_k)
    yield Measurement(_ABSTENTION, eps_k, gap / eps_k, slack / eps_k, _LEMMA_10)


LABELLED: Final = Experiment(
    "zc-deviations",
    "Lemmas 7, 8 and 16: uniform deviations",
    PAPER,
    [
        Case(
            f"{setting}, n = 10^{power}",
            partial(_measure_labelled, setting, 10**power),
            60,
            setting,
        )
        for setting in _SETTINGS
        for power in (2, 4, 6, 9, 12)
    ],
    Control("the deviation bounds are too small", scale=1e-4),
)

UNLABELLED: Final = Experiment(
    "zc-unlabelled",
    "Lemmas 9 and 10: the unlabelled sample of an epoch",
    PAPER,
    [
        Case(f"{setting}, ε_k = {eps:g}", partial(_measure_unlabelled, setting, eps), 40, setting)
        for setting in ("thresholds, bounded noise", "Gaussian halfspaces, Tsybakov noise")
        for eps in (0.5, 0.1, 0.02, 0.004)
    ],
    Control("n_k is too small", scale=1e-10),
)
