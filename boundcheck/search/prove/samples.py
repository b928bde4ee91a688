"""Points that meet a set of facts, to tell which subgoals are worth trying."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Final

import numpy as np

from boundcheck.logic.formulas import conjuncts, disjuncts
from boundcheck.logic.polynomials import Atom, Poly
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import COMPARISONS, QUANTIFIERS, Op, Sort, Term, subterms
from boundcheck.search.prove.algebra import TRANSCENDENTAL, Isolated, isolate, varying_atoms
from boundcheck.search.prove.floats import Array, Points, to_float

_BATCH: Final = 256
_ENOUGH: Final = 72
_MOST: Final = 640
_POOL: Final = 1 << 13
_FREE: Final = frozenset({Op.VARIABLE, Op.APPLY, Op.IF, Op.SUM, Op.PRODUCT})


@cache
def _pools() -> tuple[Array, Array, Array, Array]:
    """Fractions of an interval, distances along a ray, uniform numbers and steps."""
    random = np.random.default_rng(0)
    kind, u = random.random(_POOL), random.random(_POOL)
    near = 10 ** (-4.5 * u)
    limits = [kind < bound for bound in (0.09, 0.18, 0.36, 0.5, 0.57)]
    fractions = np.select(limits, [0, 1, near, 1 - near, near**12], u)
    limits = [kind < bound for bound in (0.12, 0.58, 0.91)]
    distances = np.select(limits, [0, 10 ** (2 * u - 1), 10 ** (7 * u - 3.5)], 10 ** (27 * u))
    steps = random.normal(size=_POOL) * 10 ** (-3 * random.random(_POOL) ** 2 + 0.3)
    return fractions, random.permutation(distances), random.random(_POOL), steps


def truth(scope: Scope, points: Points, formula: Term) -> Array:
    """Where a formula seems to hold. What cannot be evaluated is taken to hold."""
    if formula.op in COMPARISONS:
        gap = points.of(poly := scope.difference(formula))
        match formula.op:
            case Op.LT | Op.GT:
                return gap.value > gap.error
            case Op.LE | Op.GE if _is_delicate(poly):
                return gap.value >= gap.error
            case Op.LE | Op.GE:
                return gap.value + gap.error >= 0
        return abs(gap.value) <= gap.error if formula.op is Op.EQ else abs(gap.value) > gap.error
    if (parts := conjuncts(formula)) != [formula]:
        return _all([truth(scope, points, part) for part in parts], points.count)
    if (parts := disjuncts(formula)) != [formula]:
        return ~_all([~truth(scope, points, part) for part in parts], points.count)
    return np.ones(points.count, dtype=bool)


def _is_delicate(poly: Poly) -> bool:
    """Whether terms may cancel so far that a point within rounding of 0 is far outside."""
    return len(poly.terms) > 2 and any(base.op in TRANSCENDENTAL for base in varying_atoms(poly))


def _all(masks: Iterable[Array], count: int) -> Array:
    result = np.ones(count, dtype=bool)
    for mask in masks:
        result &= mask
    return result


def free_atoms(polys: Iterable[Poly]) -> list[Atom]:
    return list(dict.fromkeys(a for poly in polys for a in varying_atoms(poly) if a.op in _FREE))


class Sampler:
    """Draws each free atom between the bounds that the facts put on it, and keeps what fits."""

    def __init__(
        self,
        scope: Scope,
        formulas: Sequence[Term],
        inequalities: Sequence[tuple[Poly, bool]],
        start: Points | None,
        seed: int,
    ) -> None:
        self._scope, self._formulas, self._inequalities = scope, formulas, inequalities
        self._offset = 131 * len(formulas) + 1009 * seed
        self._isolated: dict[Atom, list[tuple[Isolated, bool, bool]]] = {}
        polys = [scope.difference(t) for t in subterms(*formulas) if t.op in COMPARISONS]
        self._atoms = free_atoms(polys)
        self.points = self._populate(start)

    @property
    def is_convincing(self) -> bool:
        """Whether some point seems to meet the facts, and all of them can be evaluated."""
        parts = subterms(*self._formulas)
        opaque = any(
            t.op in QUANTIFIERS
            or t.op in (Op.APPLY, Op.IF)
            or (t.op is Op.VARIABLE and t.sort is Sort.BOOL)
            for t in parts
        )
        # Where large terms cancel, a point far outside a fact may be within rounding of it.
        polys = {poly for poly, _ in self._inequalities}
        gaps = [self.points.of(p) for p in polys if len(p.terms) > 2 and -p not in polys]
        sure = _all([gap.value >= gap.error for gap in gaps], self.points.count)
        return self.points.count >= _ENOUGH // 4 and bool(sure.any()) and not opaque

    def cover(self, poly: Poly) -> Points:
        """The points, with a value for every free atom of `poly`."""
        for base in free_atoms([poly]):
            if base not in self.points.columns:
                self._atoms.append(base)
                self.points = self._redraw(self.points, base, None)
        return self.points

    def sharpen(self, poly: Poly, rounds: int) -> None:
        """Add points at which `poly` is as small as can be found."""
        best = self.cover(poly)
        if not best.count or not self._atoms:
            return
        for _ in range(rounds):
            parents = best.select(self._least(best, poly, 16))
            children = self._mutate(parents.select(np.arange(_BATCH) % parents.count))
            best = parents.join(children.select(self._feasible(children)))
            if not best.of(poly).nonnegative:
                break
        kept = self.points.select(np.arange(self.points.count)[-_MOST:])
        self.points = kept.join(best.select(self._least(best, poly, 12)))

    @staticmethod
    def _least(points: Points, poly: Poly, count: int) -> Array:
        gap = points.of(poly)
        # A point where the value is lost in rounding says nothing about where to go next.
        return np.argsort(np.where(gap.near_zero, 1e-3, gap.slack))[:count]

    def _random(self, pool: int, count: int) -> Array:
        self._offset = (self._offset * 31 + 977) % (_POOL - 4 * _MOST)
        return _pools()[pool][self._offset : self._offset + count]

    def _feasible(self, points: Points) -> Array:
        masks = [truth(self._scope, points, fact) for fact in self._formulas]
        return _all([*masks, *(abs(points.columns[a]) < 1e90 for a in self._atoms)], points.count)

    def _populate(self, start: Points | None) -> Points:
        points = start if start is not None and start.count else Points({}, _BATCH)
        for base in self._atoms:
            if base not in points.columns:
                points = self._redraw(points, base, None)
        found = points.select(self._feasible(points))
        for attempt in range(6):
            if found.count >= _ENOUGH or not self._atoms:
                break
            if found.count and attempt:
                points = self._mutate(found.select(np.arange(_BATCH) % found.count))
            else:
                points = points.select(np.arange(_BATCH) % points.count)
                points = self._repair(self._mutate(points) if attempt else points)
            found = found.join(points.select(self._feasible(points)))
        return found

    def _repair(self, points: Points) -> Points:
        """Move each atom in turn inside its bounds. Those with room to grow go first."""
        for base in sorted(self._atoms, key=lambda a: self._scope.range(a.poly).high is not None):
            if self._bounds_on(base):
                points = self._redraw(points, base, self._random(2, points.count) < 0.15)
        return points

    def _mutate(self, points: Points) -> Points:
        share = max(0.3, 1.5 / len(self._atoms))
        for base in self._atoms:
            column, step = points.columns[base], self._random(3, points.count)
            choice = self._random(2, points.count)
            moved = np.where(choice < share * 0.75, column * np.exp(step), column + step)
            moved = np.where(choice < share * 0.25, column * np.exp(30 * step), moved)
            moved = np.where((choice < share) & (abs(moved) < 1e85), moved, column)
            moved = np.where(abs(moved) < 1e-85, column, moved)
            points = points.with_column(base, np.rint(moved) if base.sort is Sort.INT else moved)
        for base in self._atoms:
            points = self._redraw(points, base, self._random(2, points.count) < 0.3 * share)
        return points

    def _bounds_on(self, base: Atom) -> list[tuple[Isolated, bool, bool]]:
        if base not in self._isolated:
            self._isolated[base] = [
                (parts, strict, _is_delicate(poly))
                for poly, strict in self._inequalities
                if base.free <= poly.free
                and (parts := isolate(poly, base))
                and (parts.inner is base or (parts.inner.op is Op.LN and parts.power == 1))
                and (parts.inner is base or parts.inner.args[0] == base.poly)
                and (len(poly.atoms) > 1 or parts.power != 1 or parts.inner.args)
            ]
        return self._isolated[base]

    def _redraw(self, points: Points, base: Atom, also: Array | None) -> Points:
        """New values where the atom is out of bounds or `also` says; all, if `also` is None."""
        known = self._scope.range(base.poly)
        count = points.count
        floor = np.full(count, -np.inf if known.low is None else to_float(known.low))
        ceiling = np.full(count, np.inf if known.high is None else to_float(known.high))
        low, high = floor, ceiling
        low_open, high_open = np.full(count, known.low_open), np.full(count, known.high_open)
        for parts, strict, delicate in self._bounds_on(base):
            slope = points.of(parts.slope).value
            edge = -points.of(parts.rest).value / slope
            if parts.inner is not base:
                edge = np.exp(edge)
            elif parts.power != 1:
                edge = edge ** (1 / float(parts.power))
            rising = (slope > 0) == (parts.power > 0)
            if delicate:
                edge = edge + np.where(rising, 1e-10, -1e-10) * abs(edge)
            raises, lowers = rising & (edge > low), ~rising & (edge < high)
            low, high = np.where(raises, edge, low), np.where(lowers, edge, high)
            low_open = np.where(raises, strict, low_open)
            high_open = np.where(lowers, strict, high_open)
        if base.sort is Sort.INT:
            low, high = np.ceil(low), np.floor(high)
        room = low <= high
        low, high = np.where(room, low, floor), np.where(room, high, ceiling)
        column = self._between(low, high, low_open, high_open)
        if base.sort is Sort.INT:
            column = np.rint(column)
        if also is not None:
            old = points.columns[base]
            column = np.where(
                also | (old < low) | (old > high) | (room & (low == high)), column, old
            )
        return points.with_column(base, column)

    def _between(self, low: Array, high: Array, low_open: Array, high_open: Array) -> Array:
        count = len(low)
        part, distance, coin = (self._random(pool, count) for pool in range(3))
        part = np.clip(part, np.where(low == 0, 1e-60, 1e-7) * low_open, 1 - 1e-7 * high_open)
        distance = np.maximum(distance, 1e-5 * (low_open | high_open))
        has_low, has_high = np.isfinite(low), np.isfinite(high)
        end = np.where(has_low, low, np.where(has_high, high, 0))
        outward = np.where(has_low | (~has_high & (coin < 0.5)), distance, -distance)
        relative = ((coin < 0.3) & (end != 0)) | (abs(end) > 1e6)
        ray = end + outward * np.where(relative, abs(end), 1)
        inside = np.where(part == 1, high, low + part * (high - low))
        return np.where(has_low & has_high & ((coin < 0.85) | (ray >= high)), inside, ray)
