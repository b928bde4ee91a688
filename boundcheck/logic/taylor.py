"""Enclosures of a polynomial on a box, by the mean value theorem."""

from collections.abc import Mapping
from functools import cached_property, lru_cache

from flint import fmpq

from boundcheck.logic.calculus import NotDifferentiable
from boundcheck.logic.intervals import Interval, point
from boundcheck.logic.polynomials import (
    GROUP,
    ONE,
    Atom,
    Poly,
    atom,
    group,
    nested_atoms,
    power_product,
    rational,
    total,
)
from boundcheck.logic.ranges import Ranges
from boundcheck.logic.terms import Op, Sort, Term

SMOOTH = frozenset({Op.VARIABLE, GROUP, Op.EXP, Op.LN, Op.SIN, Op.COS})


def variable_atom(variable: Term) -> Atom:
    return atom(Op.VARIABLE, sort=variable.sort, term=variable)


@lru_cache(maxsize=1 << 12)
def partial(poly: Poly, variable: Term) -> Poly:
    """The partial derivative, where the atoms under roots, quotients and ln are not 0."""
    return total(
        power_product({**part.powers, base: power - 1})
        * (c * rational(power))
        * _slope(base, variable)
        for part, c in poly.terms.items()
        for base, power in part.powers.items()
        if variable in base.free
    )


def _slope(base: Atom, variable: Term) -> Poly:
    if base.op not in SMOOTH:
        raise NotDifferentiable(f"{base.op} has no derivative in {variable.name}")
    if base.op is Op.VARIABLE:
        return ONE
    (inner,) = base.args
    slope = partial(inner, variable)
    match base.op:
        case Op.EXP:
            return base.poly * slope
        case Op.LN:
            return power_product({group(inner): -1}) * slope
        case Op.SIN:
            return atom(Op.COS, inner).poly * slope
        case Op.COS:
            return -atom(Op.SIN, inner).poly * slope
    return slope


class Box:
    """An interval for each variable, within which some further `bounds` may be known to hold."""

    def __init__(self, sides: Mapping[Term, Interval], bounds: Mapping[Poly, Interval]) -> None:
        self._bounds = bounds
        self._own = {variable_atom(name).poly: side for name, side in sides.items()}
        own = Ranges(self._own)
        self.sides = {name: own.of_atom(variable_atom(name)) for name in sides}
        self._enclosures: dict[tuple[Poly, int], Interval] = {}

    def cut(self, variable: Term, at: fmpq) -> tuple["Box", "Box"]:
        below, above = (
            Box({**self.sides, variable: self.sides[variable] & half}, self._bounds)
            for half in (Interval(None, at), Interval(at, None))
        )
        return below, above

    def enclose(self, poly: Poly, order: int) -> Interval:
        """An enclosure where the bounds hold, using derivatives up to `order` if it may."""
        if order and self._centre is not None and self._is_smooth(poly):
            return self._taylor(poly, order)
        return self._feasible.of(poly)

    @cached_property
    def _whole(self) -> Ranges:
        """The box with no gap at 0, since the mean value theorem needs a convex set."""
        return Ranges(
            {
                variable_atom(name).poly: Interval(s.low, s.high, s.low_open, s.high_open)
                for name, s in self.sides.items()
            }
        )

    @cached_property
    def _feasible(self) -> Ranges:
        return Ranges({**self._bounds, **self._own})

    @cached_property
    def _centre(self) -> tuple[dict[Term, fmpq], Ranges] | None:
        middle = {}
        for name, side in self.sides.items():
            if side.low is None or side.high is None:
                return None
            half = (side.low + side.high) / 2
            middle[name] = fmpq(half.floor()) if name.sort is Sort.INT else half
        return middle, Ranges({variable_atom(name).poly: point(at) for name, at in middle.items()})

    def _is_smooth(self, poly: Poly) -> bool:
        if not poly.free <= self.sides.keys():
            return False
        varying = [base for base in nested_atoms(poly) if base.free]
        if any(base.op not in SMOOTH for base in varying):
            return False
        if not all(self._whole.of(base.args[0]).positive for base in varying if base.op is Op.LN):
            return False
        return all(
            self._whole.of_atom(base).positive
            or (power.denominator == 1 and (power > 0 or self._whole.of_atom(base).negative))
            for inner in [poly, *(arg for base in varying for arg in base.args)]
            for part in inner.terms
            for base, power in part.powers.items()
            if base.free
        )

    def _taylor(self, poly: Poly, order: int) -> Interval:
        if (found := self._enclosures.get((poly, order))) is None:
            found = self._whole.of(poly)
            if order and poly.free and self._centre is not None:
                middle, at_middle = self._centre
                expansion = at_middle.of(poly)
                for name, side in self.sides.items():
                    if name in poly.free:
                        slope = self._taylor(partial(poly, name), order - 1)
                        expansion += slope * (side + point(-middle[name]))
                found &= expansion
            self._enclosures[poly, order] = found
        return found
