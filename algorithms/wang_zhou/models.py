"""Two-view models in which every mass and risk is a finite sum.

A fair sign u says whether an instance is in S*. View v sees x_v = u z_v, where z_1 and z_2 are
positive, independent and identically distributed. The label agrees with u with probability
(1 + MARGIN (z_1 z_2)^power)/2. So power 0 is bounded noise, and power 1 is unbounded noise.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Final, NamedTuple, TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from boundcheck.experiments import ExperimentError

from ..counts import Floats, Integers, Mask, draw_counts

MARGIN: Final = 0.8
MOST_POINTS: Final = 1_000_000  # in a batch of a model that stores each point

# Arrays over cells have the axes u, z_1 and z_2.
_SIGNS: Final = np.array([-1, 1])
TARGET: Final = (_SIGNS > 0)[:, None, None]  # S*

Pair: TypeAlias = NDArray[Any]  # the classifiers S_1 and S_2, in the model's own form
Batch: TypeAlias = NDArray[Any]  # labelled examples, likewise


class Cells(NamedTuple):
    """A partition of the instances, such that some classifiers are constant on each cell."""

    edges: Floats  # of the intervals of z
    mass: Floats
    margin: Floats  # the integral over the cell of 2 P(y agrees with u) - 1


@dataclass(frozen=True)
class Model(ABC):
    power: float = 0

    def __post_init__(self) -> None:
        if not self.power >= 0:
            raise ValueError(f"the power must not be negative, but is {self.power}")

    @property
    @abstractmethod
    def vc_dimension(self) -> int: ...

    @abstractmethod
    def cells(self, *pairs: Pair) -> Cells:
        """A partition that suits all of these classifiers."""

    @abstractmethod
    def _members(self, pair: Pair, cells: Cells) -> Mask:
        """Whether S_v holds a cell, on the axes v, u and z_v."""

    @abstractmethod
    def draw(self, rng: Generator, size: int, cells: Cells, region: Mask) -> Batch:
        """Label `size` independent instances from a region."""

    @abstractmethod
    def fit(self, batches: Sequence[Batch], coins: Floats) -> Pair:
        """A minimiser of the empirical risk in each view. `coins` break the ties."""

    def toss_coins(self, rng: Generator) -> Floats:
        """Uniform numbers that break ties in the same way throughout a run."""
        return rng.random((2, self.vc_dimension))

    def sets(self, pair: Pair, cells: Cells) -> tuple[Mask, Mask]:
        """S_1 and S_2, as sets of cells."""
        first, second = self._members(pair, cells)
        shape = cells.mass.shape
        return np.broadcast_to(first[:, :, None], shape), np.broadcast_to(second[:, None], shape)


def _product(edges: Floats, mass: Floats, moment: Floats) -> Cells:
    """The cells of both views, from the mass and the integral of z^power on each interval of z."""
    joint_mass, joint_moment = np.outer(mass, mass) / 2, np.outer(moment, moment) / 2
    return Cells(edges, np.stack([joint_mass] * 2), MARGIN * np.stack([joint_moment] * 2))


@dataclass(frozen=True)
class Thresholds(Model):
    """z is uniform on (0, 1), and a classifier is {x > θ} with |θ| <= 1/2. It has α = 2."""

    @property
    def vc_dimension(self) -> int:
        return 1

    def cells(self, *pairs: Pair) -> Cells:
        edges = np.unique(np.concatenate([[0, 1], *map(abs, pairs)]))
        order = self.power + 1
        return _product(edges, np.diff(edges), np.diff(edges**order) / order)

    def _members(self, pair: Pair, cells: Cells) -> Mask:
        theta = pair[:, None]
        return np.stack([-cells.edges[1:] >= theta, cells.edges[:-1] >= theta], axis=1)

    def draw(self, rng: Generator, size: int, cells: Cells, region: Mask) -> Batch:
        """The rows x_1, x_2 and y, which is -1 or +1."""
        if size > MOST_POINTS:
            raise ExperimentError(
                f"a batch of {size:,} points is over the limit of {MOST_POINTS:,}"
            )
        counts = draw_counts(rng, size, cells.mass * region)
        flat = np.repeat(np.arange(counts.size), counts.ravel())
        side, *intervals = np.unravel_index(flat, counts.shape)
        z = np.array([rng.uniform(cells.edges[each], cells.edges[each + 1]) for each in intervals])
        agrees = rng.random(size) < (1 + MARGIN * z.prod(axis=0) ** self.power) / 2
        return np.asarray(_SIGNS[side] * np.vstack([z, np.where(agrees, 1, -1)]))

    def fit(self, batches: Sequence[Batch], coins: Floats) -> Pair:
        *views, labels = np.hstack(batches)
        return np.array([_best_threshold(views[v], labels, coins[v, 0]) for v in range(2)])


def _best_threshold(xs: Floats, labels: Floats, coin: float) -> float:
    """The midpoint of a gap in which the fewest examples are misclassified."""
    inside = np.flatnonzero(abs(xs) < 1 / 2)
    inside = inside[np.argsort(xs[inside])]
    edges = np.concatenate([[-1 / 2], xs[inside], [1 / 2]])
    errors = np.concatenate([[0], np.cumsum(labels[inside])])  # up to a constant
    gaps = np.flatnonzero(errors == errors.min())
    gap = gaps[int(coin * len(gaps))]
    return float(edges[gap] + edges[gap + 1]) / 2


@dataclass(frozen=True)
class Clusters(Model):
    """z = 2^-j with chance in proportion to 2^-j, for j < `depth`. H_v has every labelling."""

    depth: int = 48

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 1 <= self.depth <= 200:
            raise ValueError(f"the depth must be from 1 to 200, not {self.depth}")

    @property
    def vc_dimension(self) -> int:
        return 2 * self.depth

    def cells(self, *pairs: Pair) -> Cells:
        z = np.ldexp(1.0, -np.arange(self.depth))
        mass = z / z.sum()
        return _product(z, mass, mass * z**self.power)

    def _members(self, pair: Pair, cells: Cells) -> Mask:
        return pair

    def draw(self, rng: Generator, size: int, cells: Cells, region: Mask) -> Batch:
        """The labels 1 less the labels 0 in each cluster, on the axes v, u and z_v."""
        counts = draw_counts(rng, size, cells.mass * region)
        agreeing = rng.binomial(counts, (1 + cells.margin / cells.mass) / 2)
        votes: Integers = _SIGNS[:, None, None] * (agreeing - (counts - agreeing))
        return np.stack([votes.sum(axis=2), votes.sum(axis=1)])

    def fit(self, batches: Sequence[Batch], coins: Floats) -> Pair:
        votes = np.sum(batches, axis=0)
        return np.where(votes == 0, coins.reshape(votes.shape) < 1 / 2, votes > 0)
