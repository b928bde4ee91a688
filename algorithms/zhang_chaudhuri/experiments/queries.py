"""Lemmas 4, 5, 11 and 15: what Algorithms 2 and 4 keep, and what Algorithm 2 costs."""

from collections.abc import Iterator
from functools import partial
from typing import Final

import numpy as np

from boundcheck.experiments import Axes, Case, Claim, Control, Experiment, Measurement, Trial

from ...formulas import Formulas
from ..problem import Problem
from ..queries import Answer, adaptive_query, nonadaptive_query
from .settings import DELTA, KAPPA, PAPER, problem_of

_KEEPS: Final = "keeps every excess up to ε̃/2, and none above ε̃"
_LEMMA_4: Final = Claim("Lemma 4", f"Algorithm 2 stops in time, {_KEEPS}", delta=DELTA)
_LEMMA_5: Final = Claim("Lemma 5", "n_j0 is within the agnostic bound", delta=DELTA)
_LEMMA_11: Final = Claim("Lemma 11", "n_j0 is within the Tsybakov bound", delta=DELTA)
_LEMMA_15: Final = Claim("Lemma 15", f"Algorithm 4 {_KEEPS}", delta=DELTA)

_by_target = partial(Axes, x_label="target excess error ε̃", log_x=True)
_HALTING, _AGNOSTIC, _TSYBAKOV = (
    _by_target(f"Lemma {lemma}: Algorithm 2's last sample", y_label="n_j0", log_y=True)
    for lemma in ("4(1)", "5", "11")
)


def _measure(setting: str, eps: float, trial: Trial) -> Iterator[Measurement]:
    formulas, problem = Formulas.of(trial), problem_of(setting)
    targets = (eps, DELTA, problem.vc_dimension)
    adaptive = adaptive_query(problem, eps, DELTA, formulas, trial.rng)
    yield from _sifting(problem, adaptive, eps, _LEMMA_4, "Algorithm 2")
    nonadaptive = nonadaptive_query(problem, eps, DELTA, formulas, trial.rng)
    yield from _sifting(problem, nonadaptive, eps, _LEMMA_15, "Algorithm 4")

    size = adaptive.last_sample
    yield Measurement(
        _HALTING, eps, size, formulas.round_up(formulas.halting_size(*targets)), _LEMMA_4
    )
    bound = formulas.agnostic_size(problem.best_error, *targets)
    yield Measurement(_AGNOSTIC, eps, size, bound, _LEMMA_5)
    # The least C with which condition (19) holds about h*.
    least = problem.distances(problem.best) / formulas.noise_bound(problem.excess, 1, KAPPA, eps)
    bound = formulas.tsybakov_size(least.max(), KAPPA, *targets)
    yield Measurement(_TSYBAKOV, eps, size, bound, _LEMMA_11)


def _sifting(
    problem: Problem, answer: Answer, eps: float, claim: Claim, algorithm: str
) -> Iterator[Measurement]:
    kept = _by_target(f"{claim.name}: what {algorithm} keeps", y_label="largest excess kept / ε̃")
    yield Measurement(kept, eps, problem.excess[answer.kept].max() / eps, 1, claim)
    lost = _by_target(
        f"{claim.name}: what {algorithm} drops", y_label="ε̃/2 over least excess dropped"
    )
    least = np.delete(problem.excess, answer.kept).min(initial=np.inf)
    # The cap keeps the ratio finite when h* itself is dropped.
    yield Measurement(lost, eps, eps / 2 / max(least, eps / 20), 1, claim)


QUERIES: Final = Experiment(
    "zc-queries",
    "Lemmas 4, 5, 11 and 15: Algorithms 2 and 4",
    PAPER,
    [
        Case(f"{setting}, ε̃ = {eps:g}", partial(_measure, setting, eps), 30, setting)
        for setting in (
            "thresholds, bounded noise",
            "thresholds, Tsybakov noise",
            "uniform halfspaces, adversarial noise",
        )
        for eps in (0.25, 0.05, 0.01, 0.002)
    ],
    Control(
        "the samples and their bounds are too small",
        scale=1e-5,
        set={"c_1": 0.001, "c_2": 0.001},
    ),
)
