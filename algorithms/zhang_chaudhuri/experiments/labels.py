"""Theorems 4 and 5 on the number of labels, and every learner's labels against ε."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Final

from boundcheck.experiments import Axes, Case, Claim, Control, Experiment, Measurement, Trial

from ...formulas import Formulas
from ..coefficients import least_abstention
from ..learners import Run, learn_actively, learn_passively
from ..noise import tsybakov_constant
from ..predictors import disagreement_predictor
from ..queries import nonadaptive_query
from .guarantees import THEOREM_3
from .settings import DELTA, KAPPA, PAPER, problem_of

_by_eps = partial(Axes, x_label="target excess error ε", log_x=True, log_y=True)
_REALIZABLE, _AGNOSTIC, _TSYBAKOV = (
    Claim(f"Theorem {number}", f"the labels are within the {kind} bound", delta=DELTA)
    for number, kind in (("4(1)", "realizable"), ("4(2)", "agnostic"), ("5", "Tsybakov"))
)


@cache
def _ball(setting: str, radius: float, eta: float) -> tuple[float, float]:
    """φ(r, η), and the diameter of the ball."""
    problem = problem_of(setting)
    ball = problem.within(problem.ball(radius))
    return least_abstention(ball, eta), float(ball.pairwise_distances().max())


def _measure_bounds(setting: str, eps: float, trial: Trial) -> Iterator[Measurement]:
    formulas, problem = Formulas.of(trial), problem_of(setting)
    nu, d = problem.best_error, problem.vc_dimension
    run = learn_actively(problem, eps, DELTA, formulas, trial.rng, realizable=nu == 0)

    def against(
        claim: Claim, radius: Callable[[float], float], labels: Callable[..., float], *noise: float
    ) -> Measurement:
        bound, unmet = 0.0, ""
        for k, epoch in enumerate(run.epochs, 1):
            slack = formulas.abstention_slack(epoch.eps)
            phi, diameter = _ball(setting, radius(epoch.eps), slack)
            bound += labels(phi, *noise, epoch.eps, formulas.epochs_left(eps, k), DELTA, d)
            # No finite class is dense. The proofs use denseness only for this premise of Lemma 18.
            if diameter < 2 * formulas.abstention_error(epoch.eps) - slack:
                unmet = "the class is too coarse near h* for Lemma 18"
        axes = _by_eps(claim.name, y_label="labels in all")
        return Measurement(axes, eps, run.labels, bound, claim, unmet)

    if nu == 0:
        yield against(_REALIZABLE, lambda eps_k: eps_k, formulas.realizable_labels)
        return
    yield against(_AGNOSTIC, partial(formulas.agnostic_radius, nu), formulas.agnostic_labels, nu)
    if "adversarial" not in setting:
        kappa = KAPPA if "Tsybakov" in setting else 1
        noise = max(tsybakov_constant(problem, kappa), 1), kappa
        radius = partial(formulas.tsybakov_radius, *noise)
        yield against(_TSYBAKOV, radius, formulas.tsybakov_labels, *noise)


def _measure_learner(
    setting: str, learner: Callable[..., Run], eps: float, trial: Trial
) -> Iterator[Measurement]:
    problem = problem_of(setting)
    realizable = problem.best_error == 0
    run = learner(problem, eps, DELTA, Formulas.of(trial), trial.rng, realizable=realizable)
    yield Measurement(_by_eps(f"Labels: {setting}", y_label="labels in all"), eps, run.labels)
    axes = _by_eps(f"Error: {setting}", y_label="largest excess error of an output")
    yield Measurement(axes, eps, problem.excess[run.survivors].max(), eps, THEOREM_3)


_LEARNERS: Final[dict[str, Callable[..., Run]]] = {
    "Algorithm 1": learn_actively,
    "disagreement-based": partial(learn_actively, predictor=disagreement_predictor),
    "passive": learn_passively,
    "Algorithm 1 with Algorithm 4": partial(learn_actively, query=nonadaptive_query),
}

BOUNDS: Final = Experiment(
    "zc-label-bounds",
    "Theorems 4 and 5: labels against the bounds, with explicit constants",
    PAPER,
    [
        Case(f"{setting}, ε = {eps:g}", partial(_measure_bounds, setting, eps), 8, setting)
        for setting in (
            "thresholds",
            "Gaussian halfspaces",
            "thresholds, bounded noise",
            "thresholds, Tsybakov noise",
            "uniform halfspaces, adversarial noise",
        )
        for eps in (0.1, 0.01, 0.001)
    ],
    Control("the bounds have smaller constants", set={"c_3": 200, "c_4": 1000, "c_2": 0.1}),
)

LEARNERS: Final = Experiment(
    "zc-learners",
    "Labels against ε for every learner",
    PAPER,
    [
        Case(
            f"{name}, {setting}, ε = {eps:g}",
            partial(_measure_learner, setting, learner, eps),
            8,
            name,
        )
        for setting in (
            "thresholds",
            "thresholds, bounded noise",
            "Gaussian halfspaces, bounded noise",
        )
        for name, learner in _LEARNERS.items()
        if "noise" in setting or "Algorithm 4" not in name  # which only the agnostic case calls
        for eps in (0.1, 0.01, 0.001)
    ],
    Control("σ and the samples are too small", scale=1e-6),
)
