"""Points that are likely to meet a goal's premises, from the refuter's samplers."""

from collections.abc import Sequence
from fractions import Fraction
from random import Random
from typing import Final

import numpy as np

from boundcheck.logic.evaluation import Point
from boundcheck.logic.terms import FALSE, TRUE, Sort, Term, number
from boundcheck.search.refute.construction import Builder
from boundcheck.search.refute.plan import make_plan
from boundcheck.search.refute.sampling import Sampler, random_genes

CORNER_SHARE: Final = 10  # one proposal in so many is built exactly, from edges and simple numbers


class Proposals:
    """A numbered supply of points, made on demand. Lower numbers are less extreme."""

    def __init__(self, variables: Sequence[Term], premises: Sequence[Term], size: int) -> None:
        plan = make_plan(variables, premises)
        self._builder = Builder(plan)
        genes = random_genes(np.random.default_rng(0), len(plan.steps), 4 * size)
        self._columns, shortfall = Sampler(plan).decode(genes)
        usable = shortfall == 0
        for column in self._columns.values():
            usable &= np.abs(column) < 1e30
        # Small integers come up again and again, so keep the first of each.
        table = np.array([shortfall, *self._columns.values()])[:, usable]
        firsts = np.sort(np.unique(table, axis=1, return_index=True)[1])
        rows = np.flatnonzero(usable)[firsts][:size]
        self._rows = rows[np.argsort(np.abs(genes[:, rows]).sum(axis=0), kind="stable")]
        self._size = size

    def rough(self, index: int) -> Point | None:
        """A sample in decimals, which may just miss a premise. None at a corner's number."""
        if index % CORNER_SHARE == 0 or not len(self._rows):
            return None
        row = self._rows[index * len(self._rows) // self._size]
        return {v: _value(v, float(column[row])) for v, column in self._columns.items()}

    def exact(self, index: int) -> Point | None:
        """A point that was built to meet the premises exactly, near the rough one if any."""
        near = self.rough(index)
        return self._builder.simplest(near) if near else self._builder.random(Random(index))


def _value(variable: Term, value: float) -> Term:
    if variable.sort is Sort.BOOL:
        return TRUE if value > 0 else FALSE
    return number(int(value) if variable.sort is Sort.INT else Fraction(f"{value:.13g}"))
