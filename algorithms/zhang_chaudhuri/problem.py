"""A learning problem on a finite domain, where every population quantity is a finite sum."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Final, Self

import numpy as np
from numpy.typing import ArrayLike

from ..counts import Floats, Integers, Mask, draw_counts

MOST_PREDICTIONS: Final = 50_000_000  # hypotheses times points


@dataclass(frozen=True, eq=False)
class Problem:
    """A class H and a distribution D. A set of hypotheses is an array of row numbers.

    A labelled sample is a `Problem` too, with the empirical distribution for D.
    """

    positive: Mask  # for each hypothesis and point, whether h(x) = +1
    weights: Floats  # P(x)
    posterior: Floats  # P(y = +1 | x)
    vc_dimension: int

    @classmethod
    def from_predictions(
        cls,
        predictions: ArrayLike,
        posterior: ArrayLike,
        weights: ArrayLike | None = None,
        vc_dimension: int | None = None,
    ) -> Self:
        """A problem from a matrix of -1 and +1 (or 0 and 1), with a row for each hypothesis.

        `posterior` is each point's chance of the label +1, or its label. Weights are equal by
        default, and the VC dimension is bounded by log2 of the number of hypotheses.
        """
        matrix = np.asarray(predictions)
        if matrix.ndim != 2 or not matrix.size:
            raise ValueError("predictions must have a row for each hypothesis, a column a point")
        require_room(*matrix.shape)
        positive = matrix == 1
        if not ((positive | (matrix == -1)).all() or (positive | (matrix == 0)).all()):
            raise ValueError("predictions must be all -1 or +1, or all 0 or 1")
        hypotheses, points = matrix.shape
        chances = np.asarray(posterior, float)
        masses = np.ones(points) if weights is None else np.asarray(weights, float)
        if chances.shape != (points,) or masses.shape != (points,):
            raise ValueError(f"posterior and weights need one value for each of {points} points")
        if (abs(chances) == 1).all():
            chances = (chances + 1) / 2
        if not ((chances >= 0) & (chances <= 1)).all():
            raise ValueError("posterior must hold chances from 0 to 1, or labels -1 and +1")
        if not ((masses >= 0).all() and 0 < masses.sum() < np.inf):
            raise ValueError("weights must be finite, not negative, and not all 0")
        if vc_dimension is None:
            vc_dimension = max(hypotheses.bit_length() - 1, 1)
        if vc_dimension < 1:
            raise ValueError(f"the VC dimension must be at least 1, not {vc_dimension}")
        return cls(positive, masses / masses.sum(), chances, vc_dimension)

    @property
    def hypotheses(self) -> Integers:
        return np.arange(len(self.positive))

    @cached_property
    def errors(self) -> Floats:
        """err(h) for each h. Nothing is subtracted, so an error of 0 is exactly 0."""
        if_negative = self.weights * self.posterior
        if_positive = self.weights * (1 - self.posterior)
        return mass(self.positive, if_positive) + mass(~self.positive, if_negative)

    @property
    def best(self) -> int:
        """h*, the first hypothesis of least error."""
        return int(self.errors.argmin())

    @property
    def best_error(self) -> float:
        """ν*."""
        return float(self.errors.min())

    @property
    def excess(self) -> Floats:
        return self.errors - self.best_error

    def distances(self, centre: int) -> Floats:
        """ρ(h, centre) for each h."""
        return mass(self.positive != self.positive[centre], self.weights)

    def pairwise_distances(self, weights: Floats | None = None) -> Floats:
        """ρ(h, h') for each pair, or their disagreement under other weights."""
        weights = self.weights if weights is None else weights
        one_way: Floats = (self.positive * weights) @ (~self.positive).astype(float).T
        return one_way + one_way.T

    def ball(self, radius: float) -> Integers:
        """B(h*, radius), whose edge is not lost to rounding."""
        return np.flatnonzero(self.distances(self.best) <= radius * (1 + 1e-12))

    def dispute_radii(self) -> Floats:
        """For each point, the least r that puts it in DIS(B(h*, r)), or infinity."""
        differs = self.positive != self.positive[self.best]
        distances = np.broadcast_to(self.distances(self.best)[:, None], differs.shape)
        return np.asarray(distances.min(axis=0, where=differs, initial=np.inf))

    def within(self, hypotheses: Integers) -> Self:
        """The problem with only these hypotheses, which are numbered afresh."""
        return replace(self, positive=self.positive[hypotheses])

    def reweighted(self, weights: Floats) -> Self:
        """The same labels under another marginal, in proportion to `weights`."""
        return replace(self, weights=weights / weights.sum())

    def unlabelled_sample(self, rng: np.random.Generator, size: int) -> Self:
        """Ũ: uniform on `size` independent points, with the labels of D."""
        return replace(self, weights=draw_counts(rng, size, self.weights) / size)

    def labelled_sample(self, rng: np.random.Generator, size: int) -> Self:
        """S: uniform on `size` independent labelled examples."""
        counts = draw_counts(rng, size, self.weights)
        positives = rng.binomial(counts, self.posterior)
        return replace(self, weights=counts / size, posterior=positives / np.maximum(counts, 1))


def mass(events: Mask, weights: Floats) -> Floats:
    """The weight of each row's points. Unlike `@`, this makes no copy of the matrix in floats."""
    total: Floats = np.einsum("hx,x->h", events, weights)
    return total


def disputed(positive: Mask) -> Mask:
    """DIS: the points on which these hypotheses are not unanimous."""
    return np.asarray(positive.any(axis=0) & ~positive.all(axis=0))


def require_room(hypotheses: int, points: int) -> None:
    if hypotheses < 1 or points < 1:
        raise ValueError("a problem needs at least one hypothesis and one point")
    if hypotheses * points > MOST_PREDICTIONS:
        raise ValueError(
            f"{hypotheses:,} hypotheses by {points:,} points is over the limit of "
            f"{MOST_PREDICTIONS:,} predictions"
        )
