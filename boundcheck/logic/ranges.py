"""Enclosures of polynomials, from bounds on their parts."""

from collections.abc import Mapping
from functools import lru_cache, reduce
from typing import Final

from flint import arb, fmpq

from boundcheck.logic import intervals
from boundcheck.logic.factoring import primitive
from boundcheck.logic.intervals import REALS, Interval, point
from boundcheck.logic.polynomials import (
    GROUP,
    PRIME,
    UNIT,
    Atom,
    Monomial,
    Poly,
    monomial,
)
from boundcheck.logic.terms import Op, Sort, Term

_ONE: Final = point(fmpq(1))


@lru_cache(maxsize=1 << 14)
def shape(poly: Poly) -> tuple[fmpq, Poly]:
    """A scale, and the primitive polynomial that it multiplies in `poly` less its constant."""
    return primitive(Poly({part: c for part, c in poly.terms.items() if part is not UNIT}))


class Ranges:
    """Interval evaluation, given an interval for some `shape`s."""

    def __init__(self, bounds: Mapping[Poly, Interval]) -> None:
        self._bounds = bounds
        self._atoms: dict[Atom, Interval] = {}

    def copy(self, bounds: Mapping[Poly, Interval]) -> "Ranges":
        """The enclosures so far, for bounds that are at least as narrow."""
        other = Ranges(bounds)
        other._atoms = dict(self._atoms)
        return other

    def forget(self, names: frozenset[Term]) -> None:
        """Drop the enclosures of whatever has all of these variables."""
        self._atoms = {a: i for a, i in self._atoms.items() if not names <= a.free}

    def of(self, poly: Poly) -> Interval:
        key, atoms = _outline(poly)
        return _of_poly(poly, self._bounds.get(key), atoms, *map(self.of_atom, atoms))

    def of_monomial(self, part: Monomial) -> Interval:
        if not part.free:
            return _of_constant(part)
        return _of_monomial(part, *map(self.of_atom, part.powers))

    def of_atom(self, base: Atom) -> Interval:
        if (found := self._atoms.get(base)) is None:
            known = self._bounds.get(base.poly, REALS)
            found = self._atoms[base] = _of_atom(base, known, *map(self.of, base.args))
        return found


# The arithmetic is remembered apart from any one set of bounds, since scopes have much in common.
# Intervals are compared by identity.


@lru_cache(maxsize=1 << 14)
def _outline(poly: Poly) -> tuple[Poly, tuple[Atom, ...]]:
    """Its `shape`, if it is not a rational, and the atoms that vary."""
    key = shape(poly)[1] if poly.rational is None else poly
    return key, tuple([base for base in poly.atoms if base.free])


@lru_cache(maxsize=1 << 14)
def _of_poly(
    poly: Poly, known: Interval | None, atoms: tuple[Atom, ...], *enclosures: Interval
) -> Interval:
    """`known` bounds its shape. The atoms are in the key, as equal sums may differ in order."""
    if (value := poly.rational) is not None:
        return point(value)
    enclosure = dict(zip(atoms, enclosures, strict=True)).__getitem__

    def varying(part: Monomial) -> Interval:
        return _of_monomial(part, *map(enclosure, part.powers))

    if (gathered := _by_varying_part(poly)) is None:
        parts = [varying(part).scaled(c) for part, c in poly.terms.items()]
    else:
        parts = [varying(part) * factor for part, factor in gathered.items()]
    natural = reduce(Interval.__add__, parts)
    if known is None:
        return natural
    known = known.scaled(shape(poly)[0])
    return natural & (known + point(poly.constant) if poly.constant else known)


@lru_cache(maxsize=1 << 14)
def _of_monomial(part: Monomial, *atoms: Interval) -> Interval:
    factors = list(map(pow, atoms, part.powers.values()))
    return reduce(Interval.__mul__, factors) if factors else _ONE


@lru_cache(maxsize=1 << 13)
def _of_atom(base: Atom, known: Interval, *args: Interval) -> Interval:
    found = _image(base, args)
    if base.op not in (GROUP, PRIME):
        found &= known
    return _whole(found) if base.sort is Sort.INT else found


@lru_cache(maxsize=1 << 12)
def _of_constant(part: Monomial) -> Interval:
    return _of_monomial(part, *map(Ranges({}).of_atom, part.powers))


@lru_cache(maxsize=1 << 13)
def _by_varying_part(poly: Poly) -> dict[Monomial, Interval] | None:
    """Enclosures of the coefficients, where some are irrational: (e - 1)*x has the sign of x."""
    if all(base.free for base in poly.atoms):
        return None
    sums: dict[Monomial, Interval] = {}
    for part, c in poly.terms.items():
        constant, varying = _halves(part)
        term = _of_constant(constant).scaled(c)
        sums[varying] = sums[varying] + term if varying in sums else term
    return sums


@lru_cache(maxsize=1 << 14)
def _halves(part: Monomial) -> tuple[Monomial, Monomial]:
    constant = {base: power for base, power in part.powers.items() if not base.free}
    varying = {base: power for base, power in part.powers.items() if base.free}
    return monomial(constant), monomial(varying)


def _whole(interval: Interval) -> Interval:
    """The least interval that has the same integers."""
    high, low = interval.floor().high, (-interval).floor().high
    found = Interval(None if low is None else -low, high, nonzero=interval.nonzero)
    # An end at an excluded 0 moves on to the next integer, so that both ends are members.
    return _whole(found) if found.low_open or found.high_open else found


def _image(base: Atom, args: tuple[Interval, ...]) -> Interval:
    match base.op:
        case Op.ADD | Op.NUMBER:
            return args[0]
        case Op.PI:
            return intervals.PI
        case Op.EXP:
            return args[0].exp()
        case Op.LN if args[0].positive:
            return args[0].ln()
        case Op.POW if args[0].nonnegative and args[1].nonnegative:
            return intervals.NONNEGATIVE
        case Op.ABS:
            return abs(args[0])
        case Op.MAX:
            return reduce(Interval.maximum, args)
        case Op.MIN:
            return -reduce(Interval.maximum, [-arg for arg in args])
        case Op.FLOOR:
            return args[0].floor()
        case Op.CEIL:
            return -(-args[0]).floor()
        case Op.SIN:
            return args[0].wave(arb.sin)
        case Op.COS:
            return args[0].wave(arb.cos)
        case Op.FACTORIAL:
            return Interval(fmpq(1), None)
        case Op.BINOM:
            return intervals.NONNEGATIVE
    return REALS
