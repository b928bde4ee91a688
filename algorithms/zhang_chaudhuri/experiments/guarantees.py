"""Lemmas 1, 2, 3 and 6 and Theorem 3: what Algorithm 1 keeps in each epoch."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Final

from boundcheck.experiments import Axes, Case, Claim, Control, Experiment, Measurement, Style, Trial

from ...formulas import Formulas
from ..learners import learn_actively
from ..predictors import Predictor, disagreement_predictor, optimal_predictor
from ..queries import Query, adaptive_query, nonadaptive_query
from .settings import DELTA, PAPER, ROUNDING, problem_of

_LEMMA_1: Final = Claim("Lemma 1", "h* is in every V_k")
_LEMMA_2: Final = Claim("Lemma 2", "h* is in every V_k", delta=DELTA)
_LEMMA_3: Final = Claim("Lemma 3", "every h in V_k has error at most ε_k", delta=DELTA)
_LEMMA_6: Final = Claim("Lemma 6", "every h in V_k has excess error at most ε_k", delta=DELTA)
THEOREM_3: Final = Claim("Theorem 3", "the output has excess error at most ε", delta=DELTA)

_by_epoch = partial(Axes, x_label="epoch k", log_y=True)
_WORST: Final = _by_epoch("The worst hypothesis left", y_label="largest excess error in V_k")
_BEST: Final = Axes("Best hypotheses lost", "epoch k", "minimisers of the error outside V_k")
_ABSTENTION: Final = _by_epoch("Abstention", y_label="φ_k")
_LABELS: Final = _by_epoch("Labels", y_label="m_k")

_by_scale = partial(Axes, x_label="factor on the constants", log_x=True)
_FAILURES: Final = _by_scale("How often Theorem 3 fails", y_label="share of runs", style=Style.RATE)
_SCALED_LABELS: Final = _by_scale("Labels", y_label="labels in all", log_y=True)


def _measure_epochs(
    setting: str,
    eps: float,
    trial: Trial,
    predictor: Predictor = optimal_predictor,
    query: Query = adaptive_query,
    oracle_shift: int = 0,
) -> Iterator[Measurement]:
    """`oracle_shift` plants a fault: the labels are those of the hypothesis that many rows on."""
    problem = seen = problem_of(setting)
    realizable = problem.best_error == 0
    if oracle_shift:
        seen = replace(problem, posterior=problem.positive[problem.best + oracle_shift] * 1.0)
    run = learn_actively(
        seen,
        eps,
        DELTA,
        Formulas.of(trial),
        trial.rng,
        realizable=realizable,
        predictor=predictor,
        query=query,
    )
    keeps_best, shrinks = (_LEMMA_1, _LEMMA_3) if realizable else (_LEMMA_2, _LEMMA_6)
    minimisers = (problem.excess <= ROUNDING).sum()
    stages = [*((epoch.eps, epoch.candidates) for epoch in run.epochs), (eps, run.survivors)]
    for k, (eps_k, candidates) in enumerate(stages, 1):
        excess = problem.excess[candidates]
        yield Measurement(_WORST, k, excess.max(), eps_k, shrinks)
        yield Measurement(_BEST, k, minimisers - (excess <= ROUNDING).sum(), 0, keeps_best)
    for k, epoch in enumerate(run.epochs, 1):
        yield Measurement(_ABSTENTION, k, epoch.abstention if epoch.abstention > ROUNDING else 0)
        yield Measurement(_LABELS, k, epoch.labels)


def _measure_scaled(
    setting: str, factor: float, trial: Trial, excused: bool = True
) -> Iterator[Measurement]:
    eps, problem = 0.01, problem_of(setting)
    formulas = Formulas(trial.paper, trial.scale * factor)
    run = learn_actively(
        problem, eps, DELTA, formulas, trial.rng, realizable=problem.best_error == 0
    )
    unmet = "the constants are below the printed ones" if factor < 1 and excused else ""
    worst = problem.excess[run.survivors].max()
    yield Measurement(_FAILURES, formulas.scale, worst, eps, THEOREM_3, unmet)
    yield Measurement(_SCALED_LABELS, formulas.scale, run.labels)


def _scaled_cases(powers: tuple[int, ...], excused: bool) -> list[Case]:
    return [
        Case(
            f"{setting}, factor 10^{power}",
            partial(_measure_scaled, setting, 10.0**power, excused=excused),
            30,
            setting,
        )
        for setting in ("thresholds", "thresholds, bounded noise")
        for power in powers
    ]


REALIZABLE: Final = Experiment(
    "zc-realizable",
    "Lemmas 1 and 3: Algorithm 1 without noise, at ε = 0.0001",
    PAPER,
    [
        Case(setting, partial(_measure_epochs, setting, 1e-4), 40)
        for setting in ("thresholds", "intervals", "Gaussian halfspaces", "uniform halfspaces")
    ],
    Control(
        "an oracle that answers for another threshold",
        [Case("thresholds", partial(_measure_epochs, "thresholds", 1e-4, oracle_shift=60), 20)],
    ),
)

AGNOSTIC: Final = Experiment(
    "zc-agnostic",
    "Lemmas 2 and 6: Algorithm 1 with noise, at ε = 0.01",
    PAPER,
    [
        Case(setting, partial(_measure_epochs, setting, 0.01), 20)
        for setting in (
            "thresholds, bounded noise",
            "thresholds, Tsybakov noise",
            "intervals, adversarial noise",
            "Gaussian halfspaces, Tsybakov noise",
            "uniform halfspaces, adversarial noise",
        )
    ],
    Control("σ and n_k are too small", scale=1e-5),
)

SCALE: Final = Experiment(
    "zc-scale",
    "Theorem 3 as the constants shrink, at ε = 0.01",
    PAPER,
    _scaled_cases((0, -2, -3, -4, -5, -6), excused=True),
    Control("shrunken constants are held to the theorem", _scaled_cases((-5, -6), excused=False)),
)

_on_real_data = partial(_measure_epochs, "stumps on breast cancer data", 0.01)
REAL_DATA: Final = Experiment(
    "zc-real-data",
    "Lemmas 2 and 6: decision stumps on the Wisconsin breast cancer data, at ε = 0.01",
    PAPER,
    [
        Case("Algorithm 1", _on_real_data, 15),
        Case("Algorithm 1 with Algorithm 4", partial(_on_real_data, query=nonadaptive_query), 15),
        Case("disagreement-based", partial(_on_real_data, predictor=disagreement_predictor), 15),
    ],
    Control("σ and the samples are too small", scale=1e-7),
)
