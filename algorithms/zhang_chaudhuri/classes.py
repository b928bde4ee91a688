"""Hypothesis classes, each with labels that one of its members gives without noise."""

from typing import Literal

import numpy as np

from ..counts import Floats
from .problem import Problem, require_room


def thresholds(count: int, finest: float | None = None) -> Problem:
    """`count` thresholds under the uniform law on [0, 1]. The target is the middle one.

    They are evenly spaced or, with `finest`, crowd geometrically to within that of the target.
    Evenly spaced ones are soon told apart, which leaves the later epochs nothing to do.
    """
    require_room(count, count - 1)
    positive = np.arange(count - 1) >= np.arange(count)[:, None]
    if finest is None:
        cuts = np.linspace(0, 1, count)
    else:
        left, right = _graded(count // 2, finest), _graded((count - 1) // 2, finest)
        cuts = np.concatenate([-left[::-1], [0], right]) / 2
    return Problem.from_predictions(positive, positive[count // 2], np.diff(cuts), 1)


def intervals(points: int) -> Problem:
    """Every interval of equally likely points, and the empty one. The target is the middle half."""
    require_room(points * (points + 1) // 2 + 1, points)
    starts, ends = np.triu_indices(points + 1, 1)
    x = np.arange(points)
    positive = np.vstack([np.zeros(points, bool), (starts[:, None] <= x) & (x < ends[:, None])])
    target = (points // 4 <= x) & (x < points - points // 4)
    return Problem.from_predictions(positive, target, vc_dimension=2)


def halfspaces(
    dimension: int,
    count: int,
    points: int,
    law: Literal["gaussian", "uniform"] = "gaussian",
    seed: int = 0,
) -> Problem:
    """`count` homogeneous halfspaces on a sample from the Gaussian law, or the uniform on a cube.

    The first is the target. The others lean from it in random directions, by angles that grow
    geometrically from about one point's worth to π.
    """
    require_room(count, points)
    if dimension < 2 or law not in ("gaussian", "uniform"):
        raise ValueError("halfspaces need a dimension of at least 2, and a gaussian or uniform law")
    rng = np.random.default_rng(seed)
    shape = (points, dimension)
    xs = rng.standard_normal(shape) if law == "gaussian" else rng.uniform(-1, 1, shape)
    directions = _unit(rng.standard_normal((count, dimension)))
    target, others = directions[0], directions[1:]
    sideways = _unit(others - np.outer(others @ target, target))
    angles = np.pi * np.geomspace(1 / points, 1, count - 1)[:, None]
    normals = np.vstack([target, np.cos(angles) * target + np.sin(angles) * sideways])
    positive = normals @ xs.T >= 0
    return Problem.from_predictions(positive, positive[0], vc_dimension=dimension)


def stumps(features: Floats, labels: Floats, cuts: int) -> Problem:
    """Decision stumps of both signs at `cuts` quantiles of each feature, on a labelled data set."""
    require_room(2 * cuts * features.shape[1], len(features))
    levels = np.quantile(features, np.arange(1, cuts + 1) / (cuts + 1), axis=0)
    above = (levels[:, :, None] < features.T).reshape(-1, len(features))
    return Problem.from_predictions(np.vstack([above, ~above]), labels)


def _graded(count: int, finest: float) -> Floats:
    if not 0 < finest < 1 / 2:
        raise ValueError(f"finest must be between 0 and 1/2, not {finest}")
    return np.geomspace(1, 2 * finest, count)[::-1]


def _unit(rows: Floats) -> Floats:
    scaled: Floats = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return scaled
