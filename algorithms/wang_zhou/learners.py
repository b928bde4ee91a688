"""The multi-view learners of Tables 1 and 2, a passive one, and Lemma 2's choice."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import count

import numpy as np
from numpy.random import Generator

from ..counts import sample_size
from .measures import contention_posterior
from .models import Batch, Model, Pair


@dataclass(frozen=True, eq=False)
class Round:
    """S_1^i and S_2^i, and the number of labels that they were fitted to."""

    pair: Pair
    labels: int


class Combination(StrEnum):
    PLUS = "h+"  # the intersection of S_1 and S_2
    MINUS = "h-"  # their union


def table_1(model: Model, batch: int, rng: Generator) -> Iterator[Round]:
    """Rounds 0, 1, ...: fit each view to all the labels, then label `batch` contention points."""
    return _rounds(model, batch, rng, also_outside=False)


def table_2(model: Model, batch: int, rng: Generator) -> Iterator[Round]:
    """As Table 1, but round i + 1 also labels (2^(i+1) - 1) batches outside the contention set."""
    return _rounds(model, batch, rng, also_outside=True)


def _rounds(model: Model, batch: int, rng: Generator, also_outside: bool) -> Iterator[Round]:
    coins = model.toss_coins(rng)
    labelled, labels = [_draw_anywhere(model, batch, rng)], batch
    for i in count():
        pair = model.fit(labelled, coins)
        yield Round(pair, labels)
        cells = model.cells(pair)
        contention = np.logical_xor(*model.sets(pair, cells))
        wanted = [(contention, batch)]
        if also_outside:
            wanted.append((~contention, (2 ** (i + 1) - 1) * batch))
        for region, size in wanted:
            if cells.mass[region].any():  # views that agree leave nothing to ask about
                labels = sample_size(labels + size)
                labelled.append(model.draw(rng, size, cells, region))


def learn_passively(model: Model, labels: int, rng: Generator) -> Round:
    """The same fit, on independent examples."""
    return Round(model.fit([_draw_anywhere(model, labels, rng)], model.toss_coins(rng)), labels)


def _draw_anywhere(model: Model, size: int, rng: Generator) -> Batch:
    cells = model.cells()
    return model.draw(rng, sample_size(size), cells, cells.mass > 0)


def choose(model: Model, pair: Pair, labels: int, rng: Generator) -> Combination:
    """Lemma 2: label contention points, and pick the combination that predicts the commoner label.

    h+ predicts 0 on the contention set, so it is the better one when label 1 is the rarer. The
    proofs of Theorems 2 and 5 have the two the other way round.
    """
    ones = rng.binomial(sample_size(labels), contention_posterior(model, pair))
    return Combination.PLUS if ones <= labels - ones else Combination.MINUS
