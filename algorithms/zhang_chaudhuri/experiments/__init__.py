"""The experiments on Zhang and Chaudhuri's bounds."""

from . import abstention, deviations, guarantees, labels, queries

EXPERIMENTS = [
    deviations.LABELLED,
    deviations.UNLABELLED,
    queries.QUERIES,
    abstention.PREDICTOR,
    abstention.COEFFICIENTS,
    guarantees.REALIZABLE,
    guarantees.AGNOSTIC,
    guarantees.SCALE,
    guarantees.REAL_DATA,
    labels.BOUNDS,
    labels.LEARNERS,
]
