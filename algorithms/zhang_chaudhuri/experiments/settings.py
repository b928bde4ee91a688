"""The problems that the experiments share. A process builds each once, when it is first needed."""

from collections.abc import Callable
from functools import cache
from typing import Final

from ..classes import halfspaces, intervals, stumps, thresholds
from ..noise import adversarial_noise, bounded_noise, tsybakov_noise
from ..problem import Problem

PAPER: Final = "zhang-chaudhuri"
DELTA: Final = 0.1
KAPPA: Final = 2
ROUNDING: Final = 1e-12  # in a sum of masses
SOLVER_ERROR: Final = 1e-7  # in the value of a linear program


def _breast_cancer() -> Problem:
    """The Wisconsin diagnostic data of Wolberg, Street and Mangasarian, from scikit-learn."""
    from sklearn.datasets import load_breast_cancer

    features, labels = load_breast_cancer(return_X_y=True)
    return stumps(features, labels, cuts=9)


_CLASSES: Final[dict[str, Callable[[], Problem]]] = {
    "thresholds": lambda: thresholds(201, finest=1e-6),
    "even thresholds": lambda: thresholds(101),
    "intervals": lambda: intervals(16),
    "Gaussian halfspaces": lambda: halfspaces(5, 150, 1000, "gaussian"),
    "uniform halfspaces": lambda: halfspaces(5, 150, 1000, "uniform"),
    "Gaussian halfspaces in 3 dimensions": lambda: halfspaces(3, 400, 4000, "gaussian"),
    "Gaussian halfspaces in 50 dimensions": lambda: halfspaces(50, 400, 4000, "gaussian"),
    "uniform halfspaces in 50 dimensions": lambda: halfspaces(50, 400, 4000, "uniform"),
    "stumps on breast cancer data": _breast_cancer,
}
_NOISES: Final[dict[str, Callable[[Problem], Problem]]] = {
    "": lambda problem: problem,
    "bounded noise": lambda problem: bounded_noise(problem, 0.2),
    "Tsybakov noise": lambda problem: tsybakov_noise(problem, KAPPA),
    "adversarial noise": lambda problem: adversarial_noise(problem, 1 / 8),
}


@cache
def problem_of(setting: str) -> Problem:
    """The problem of a name such as "intervals" or "intervals, bounded noise"."""
    name, _, noise = setting.partition(", ")
    return _NOISES[noise](_CLASSES[name]())
