"""What the experiments share."""

from typing import Final

from boundcheck.experiments import ExperimentError

from ...formulas import Formulas
from ..models import Clusters, Model, Thresholds

PAPER: Final = "wang-zhou"
DELTA: Final = 0.1
BATCH: Final = 200  # far below the prescribed size, so that a run has many rounds to measure
ALPHA: Final = 2  # of the threshold model; the cluster model's is measured along each run

_MOST_ROUNDS: Final = 5000

MODELS: Final[dict[str, Model]] = {
    "thresholds, bounded noise": Thresholds(),
    "clusters, bounded noise": Clusters(),
    "thresholds, unbounded noise": Thresholds(power=1),
    "clusters, unbounded noise": Clusters(power=1),
}


def prescribed_rounds(formulas: Formulas, eps: float) -> int:
    """s. Other values of the constants can leave it negative or undefined."""
    rounds = formulas.rounds(ALPHA, eps)
    if not 1 <= rounds <= _MOST_ROUNDS:
        raise ExperimentError(
            f"s must be from 1 to {_MOST_ROUNDS}, but its formula gives {rounds:g}"
        )
    return int(rounds)
