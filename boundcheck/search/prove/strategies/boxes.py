"""Cutting the variables' ranges into boxes until Taylor enclosures show the claim on each."""

from collections.abc import Generator
from fractions import Fraction
from typing import Final

from flint import fmpq

from boundcheck.kernel.check import opening_box
from boundcheck.kernel.proofs import Cut, Subdivision
from boundcheck.logic.formulas import negate
from boundcheck.logic.intervals import Interval
from boundcheck.logic.polynomials import fraction, rational
from boundcheck.logic.scope import within
from boundcheck.logic.taylor import Box
from boundcheck.logic.terms import Sort, Term
from boundcheck.search.prove.algebra import simplest_between
from boundcheck.search.prove.context import Task
from boundcheck.search.prove.tree import Move, Moves

_MAX_VARIABLES: Final = 3
_MAX_CUTS: Final = 18  # of one variable, on the way to one box
_MAX_BOXES: Final = 6000


class _TooTight(Exception):
    pass


def _middle(side: Interval) -> fmpq:
    if side.low is None:
        return fmpq(0) if side.high is None else -_middle(-side)
    if side.high is None or (side.low > 0 and side.high > 64 * side.low):
        return max(fmpq(1), 8 * side.low) if side.high is None else 8 * side.low
    low, width = fraction(side.low), fraction(side.high - side.low)
    return rational(simplest_between(low + width * Fraction(9, 20), low + width * Fraction(11, 20)))


class _Subdivider:
    def __init__(self, task: Task) -> None:
        scope, names = task.context.scope, task.poly.free
        self.facts = [
            f.proof
            for f in task.context.known.simplified
            if len(f.poly.terms) > 1 and f.poly.free <= names
        ]
        self.facts = [proof for proof in self.facts if proof.claim.size > 4]
        self.targets = [task.claim, *(negate(proof.claim) for proof in self.facts)]
        self.polys = [scope.difference(target) for target in self.targets]
        self.box = opening_box(scope, self.polys, self.targets)
        self.orders = (0, 4) if len(names) == 1 else (0, 2) if len(names) == 2 else (0, 1)
        self.boxes = 0

    def cover(self, box: Box, cuts: dict[Term, int]) -> Generator[None, None, Cut | int]:
        self.boxes += 1
        if self.boxes % 12 == 0:
            yield None
        for index in range(1, len(self.targets)):
            if within(box.enclose(self.polys[index], 0), self.targets[index].op):
                return -index
        for order in self.orders:
            if within(box.enclose(self.polys[0], order), self.targets[0].op):
                return order
        wide = [
            name for name, side in box.sides.items() if side.low is None or side.low != side.high
        ]
        name = min(wide, key=lambda name: cuts.get(name, 0), default=None)
        if name is None or cuts.get(name, 0) >= _MAX_CUTS or self.boxes > _MAX_BOXES:
            raise _TooTight
        at = _middle(box.sides[name])
        at = at.floor() + fmpq(1, 2) if name.sort is Sort.INT else at
        deeper = {**cuts, name: cuts.get(name, 0) + 1}
        below, above = box.cut(name, at)
        left = yield from self.cover(below, deeper)
        return Cut(name, fraction(at), left, (yield from self.cover(above, deeper)))


def subdivide(task: Task) -> Moves:
    if not 0 < len(task.poly.free) <= _MAX_VARIABLES:
        return
    if len(task.poly.terms) > 60 or task.context.values(task.poly).vanishes:
        return
    search = _Subdivider(task)
    if len(task.poly.free) > 1 and any(None in (s.low, s.high) for s in search.box.sides.values()):
        return
    try:
        pieces = yield from search.cover(search.box, {})
    except _TooTight:
        return
    yield Move(Subdivision(task.claim, tuple(search.facts), pieces), forced=True)
