"""What the experiments share."""

from typing import Final

from ..models import Clusters, Model, Thresholds

PAPER: Final = "wang-zhou"
DELTA: Final = 0.1
BATCH: Final = 200  # far below the prescribed size, so that a run has many rounds to measure
ALPHA: Final = 2  # of the threshold model; the cluster model's is measured along each run

MODELS: Final[dict[str, Model]] = {
    "thresholds, bounded noise": Thresholds(),
    "clusters, bounded noise": Clusters(),
    "thresholds, unbounded noise": Thresholds(power=1),
    "clusters, unbounded noise": Clusters(power=1),
}
