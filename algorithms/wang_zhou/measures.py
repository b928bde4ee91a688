"""The population quantities in the proof of Theorem 1."""

import math
from dataclasses import dataclass
from typing import Final

import numpy as np

from .models import TARGET, Model, Pair

_ROUNDING: Final = 1e-12  # relative, between two sums of the same masses


@dataclass(frozen=True)
class Standing:
    """How far a pair of classifiers is from S*."""

    contention: float  # Pr(Q)
    both_wrong: float
    plus_distance: float  # d_Δ(S_1 ∩ S_2, S*)
    minus_distance: float  # d_Δ(S_1 ∪ S_2, S*)
    plus_excess: float  # R(h+) - R(S*)
    minus_excess: float  # R(h-) - R(S*)

    @property
    def potential(self) -> float:
        """The sum of the two distances, which is also the sum of the two views' errors."""
        return self.plus_distance + self.minus_distance

    @property
    def expansion(self) -> float:
        """The largest α with which this pair meets Definition 1."""
        return self.contention / self.both_wrong if self.both_wrong else math.inf


@dataclass(frozen=True)
class Change:
    """What a round did to the views, inside and outside the last contention set."""

    degraded: bool  # some view now errs more outside it
    contention_error: float  # the worse view's error inside it, as a share of it


def standing(model: Model, pair: Pair) -> Standing:
    cells = model.cells(pair)
    first, second = model.sets(pair, cells)
    plus_wrong, minus_wrong = (first & second) != TARGET, (first | second) != TARGET
    return Standing(
        contention=float(cells.mass[first ^ second].sum()),
        both_wrong=float(cells.mass[plus_wrong & minus_wrong].sum()),
        plus_distance=float(cells.mass[plus_wrong].sum()),
        minus_distance=float(cells.mass[minus_wrong].sum()),
        plus_excess=float(cells.margin[plus_wrong].sum()),
        minus_excess=float(cells.margin[minus_wrong].sum()),
    )


def change(model: Model, before: Pair, after: Pair) -> Change:
    cells = model.cells(before, after)
    first, second = model.sets(before, cells)
    contention = first ^ second
    was_outside = cells.mass[(first != TARGET) & ~contention].sum()  # the same for both views
    wrong = [view != TARGET for view in model.sets(after, cells)]
    outside = max(cells.mass[each & ~contention].sum() for each in wrong)
    inside = max(cells.mass[each & contention].sum() for each in wrong)
    return Change(
        degraded=bool(outside > was_outside * (1 + _ROUNDING)),
        contention_error=float(inside / cells.mass[contention].sum()) if inside else 0.0,
    )


def contention_posterior(model: Model, pair: Pair) -> float:
    """Pr(y = 1 | Q), or 1/2 if the views agree everywhere."""
    cells = model.cells(pair)
    contention = np.logical_xor(*model.sets(pair, cells))
    lead = np.where(TARGET, cells.margin, -cells.margin)[contention].sum()
    return float(1 + lead / cells.mass[contention].sum()) / 2 if lead else 1 / 2
