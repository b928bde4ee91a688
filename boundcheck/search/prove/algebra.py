"""Ways of looking at a polynomial that several strategies share."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache
from math import gcd, lcm
from typing import Final, NamedTuple

from flint import fmpq

from boundcheck.logic.polynomials import (
    GROUP,
    UNIT,
    ZERO,
    Atom,
    Exponent,
    Monomial,
    Poly,
    fraction,
    lift,
    monomial,
    nested_atoms,
    rational,
)
from boundcheck.logic.scope import Scope
from boundcheck.logic.taylor import SMOOTH
from boundcheck.logic.terms import Op

EXTREMES: Final = frozenset({Op.MAX, Op.MIN, Op.ABS})
ROUNDINGS: Final = frozenset({Op.FLOOR, Op.CEIL})
TRANSCENDENTAL: Final = frozenset({Op.LN, Op.EXP, Op.POW, Op.SIN, Op.COS})


def is_kinked(base: Atom) -> bool:
    """Whether the atom is a function that cannot be differentiated."""
    return base.op not in SMOOTH and base.op is not Op.POW and bool(base.free)


@lru_cache(maxsize=1 << 13)
def varying_atoms(poly: Poly) -> tuple[Atom, ...]:
    """The atoms at any depth that are not constants, inner ones first."""
    return tuple(base for base in nested_atoms(poly) if base.free)


@lru_cache(maxsize=1 << 13)
def smoothly_inside(base: Atom) -> frozenset[Atom]:
    """The atom, and those that it is a differentiable function of."""
    if is_kinked(base):
        return frozenset([base])
    return frozenset([base]).union(*(smoothly_inside(a) for arg in base.args for a in arg.atoms))


def movable_atoms(poly: Poly) -> list[Atom]:
    """The variables and kinked atoms that `poly` is a differentiable function of."""
    reached = frozenset[Atom]().union(*map(smoothly_inside, poly.atoms))
    return [
        base
        for base in varying_atoms(poly)
        if base in reached and (base.op is Op.VARIABLE or is_kinked(base))
    ]


def has_symbolic_powers(polys: Iterable[Poly]) -> bool:
    exponents = (b.args[0] for poly in polys for b in poly.atoms if b.op is Op.EXP and b.free)
    return any(base.op is Op.LN for exponent in exponents for base in exponent.atoms)


def variable_atoms(*polys: Poly) -> list[Atom]:
    found = (base for poly in polys for base in varying_atoms(poly) if base.op is Op.VARIABLE)
    return list(dict.fromkeys(found))


def gather(poly: Poly, chosen: Callable[[Atom], bool]) -> dict[Monomial, Poly]:
    """The coefficient of each product of the chosen atoms."""
    groups: dict[Monomial, dict[Monomial, fmpq]] = {}
    picked = frozenset(filter(chosen, poly.atoms))
    for part, c in poly.terms.items():
        inside, outside = _divide(part, picked.intersection(part.powers))
        groups.setdefault(inside, {})[outside] = c
    return {inside: Poly(terms) for inside, terms in groups.items()}


@lru_cache(maxsize=1 << 15)
def _divide(part: Monomial, picked: frozenset[Atom]) -> tuple[Monomial, Monomial]:
    if not picked:
        return UNIT, part
    inside = {base: power for base, power in part.powers.items() if base in picked}
    outside = {base: power for base, power in part.powers.items() if base not in picked}
    return monomial(inside), monomial(outside)


@lru_cache(maxsize=1 << 13)
def by_power(poly: Poly, base: Atom) -> dict[Exponent, Poly]:
    """The coefficient of each power of an atom. Occurrences inside other atoms do not count."""
    groups = gather(poly, lambda other: other is base)
    return {part.powers.get(base, 0): coefficient for part, coefficient in groups.items()}


@lru_cache(maxsize=1 << 13)
def by_dependence(poly: Poly, base: Atom) -> dict[Monomial, Poly]:
    """The coefficient of each product of differentiable functions of an atom."""
    return gather(poly, lambda other: base in smoothly_inside(other))


def common_step(exponents: Iterable[Exponent]) -> Fraction:
    """The greatest rational of which all the exponents are whole multiples."""
    listed = list(exponents)
    return Fraction(gcd(*(p.numerator for p in listed)), lcm(*(p.denominator for p in listed)))


class Isolated(NamedTuple):
    """slope * inner^power + rest, where only `inner` depends on the atom in question."""

    slope: Poly
    inner: Atom
    power: Exponent
    rest: Poly


def isolate(poly: Poly, base: Atom) -> Isolated | None:
    groups = by_dependence(poly, base)
    varying = [part for part in groups if part is not UNIT]
    if len(varying) != 1 or len(varying[0].powers) != 1:
        return None
    ((inner, power),) = varying[0].powers.items()
    return Isolated(groups[varying[0]], inner, power, groups.get(UNIT, ZERO))


def solve(scope: Scope, poly: Poly, base: Atom) -> Poly | None:
    """A value of the atom at which `poly` is 0, if the atom occurs in just one place."""
    if (parts := isolate(poly, base)) is None:
        return None
    value = scope.divide(-parts.rest, parts.slope)
    inner, inverse = parts.inner, lift(1 / rational(parts.power))
    if parts.power != 1 and scope.range(value).negative:
        return None
    if inner.op is Op.EXP:
        return solve(scope, inner.args[0] - scope.ln(value) * inverse, base) if value else None
    value = value if parts.power == 1 else scope.power(value, inverse)
    if inner is base:
        return value
    if inner.op is GROUP:
        return solve(scope, inner.poly - value, base)
    return solve(scope, inner.args[0] - scope.exp(value), base) if inner.op is Op.LN else None


def sides(poly: Poly) -> tuple[Poly, Poly]:
    """The positive terms, and the negative ones negated."""
    gains = Poly({part: c for part, c in poly.terms.items() if c > 0})
    return gains, gains - poly


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The rational with the least denominator in a closed interval."""
    if low <= 0 <= high:
        return Fraction(0)
    if high < 0:
        return -simplest_between(-high, -low)
    whole = -(-low // 1)
    if whole <= high:
        return Fraction(whole)
    return whole - 1 + 1 / simplest_between(1 / (high - whole + 1), 1 / (low - whole + 1))


def simplest_above(value: fmpq) -> fmpq:
    """A simple rational that is a little more than a positive value."""
    return rational(simplest_between(fraction(value), fraction(value) * Fraction(1001, 1000)))


def simplest_near(value: float, tolerance: float) -> fmpq:
    """A simple rational within a relative tolerance of a finite value."""
    ends = sorted([Fraction(value * (1 - tolerance)), Fraction(value * (1 + tolerance))])
    return rational(simplest_between(*ends))
