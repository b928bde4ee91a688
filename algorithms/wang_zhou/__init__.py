"""W. Wang and Z.-H. Zhou, "Multi-View Active Learning in the Non-Realizable Case", NIPS 2010."""

from .learners import Combination, Round, choose, learn_passively, table_1, table_2
from .measures import Change, Standing, change, contention_posterior, standing
from .models import Clusters, Model, Thresholds

__all__ = [
    "Change",
    "Clusters",
    "Combination",
    "Model",
    "Round",
    "Standing",
    "Thresholds",
    "change",
    "choose",
    "contention_posterior",
    "learn_passively",
    "standing",
    "table_1",
    "table_2",
]
