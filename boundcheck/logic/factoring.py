"""Polynomials as products, over a common denominator, and as partial fractions."""

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import combinations
from math import lcm
from typing import Final, NamedTuple

from flint import fmpq, fmpq_mpoly_ctx, fmpz

from boundcheck.logic.polynomials import (
    GROUP,
    PRIME,
    UNIT,
    Atom,
    Exponent,
    Monomial,
    Poly,
    atom,
    group,
    lift,
    power_product,
    single,
    total,
)

_MAX_FACTORED_DEGREE: Final = 120
_MAX_FACTORED_TERMS: Final = 2000
_MAX_REWRITES: Final = 200


class Product(NamedTuple):
    """A rational times powers of atoms, with the sums among them left in brackets."""

    coefficient: fmpq
    powers: Mapping[Atom, Exponent]

    def expanded(self) -> Poly:
        return power_product(self.powers) * self.coefficient


@lru_cache(maxsize=1 << 14)
def cleared(poly: Poly) -> tuple[Mapping[Atom, Exponent], Poly]:
    """Powers and a rest with this product. The rest has no denominator and no common atom."""
    outside: dict[Atom, Exponent] = {}
    while poly:
        least = {
            base: power
            for base in poly.atoms
            if (power := min([part.powers.get(base, 0) for part in poly.terms]))
        }
        if not least:
            break
        for base, power in least.items():
            outside[base] = outside.get(base, 0) + power
        # Exponents are subtracted directly: no power of an atom that may be 0 is ever inverted.
        poly = total(
            power_product(
                {
                    base: part.powers.get(base, 0) - least.get(base, 0)
                    for base in {**part.powers, **least}
                }
            )
            * c
            for part, c in poly.terms.items()
        )
    return {base: power for base, power in outside.items() if power}, poly


def is_zero(poly: Poly) -> bool:
    return not cleared(poly)[1]


def primitive(poly: Poly) -> tuple[fmpq, Poly]:
    """A scale, and a nonzero `poly` over it: coprime integer coefficients, the leading one > 0."""
    top, bottom = fmpz(0), fmpz(1)
    for c in poly.terms.values():
        top, bottom = top.gcd(c.p), bottom.lcm(c.q)
    scale = fmpq(top if poly.terms[poly.lead] > 0 else -top, bottom)
    return scale, poly if scale == 1 else poly * (1 / scale)


@lru_cache(maxsize=1 << 14)
def factor(poly: Poly) -> Product:
    """`poly` as a product. Its sums are irreducible unless they are very large."""
    outside, rest = cleared(poly)
    if (value := rest.rational) is not None:
        return Product(value, outside if value else {})
    coefficient, factors = _irreducible_factors(rest)
    powers = dict(outside)
    for part, multiplicity in factors:
        scale, part = primitive(part)
        if any(base.op is GROUP and base.poly == -part for base in outside):
            scale, part = -scale, -part
        coefficient *= scale**multiplicity
        base = group(part)
        powers[base] = powers.get(base, 0) + multiplicity
    return Product(coefficient, {base: power for base, power in powers.items() if power})


def _irreducible_factors(poly: Poly) -> tuple[fmpq, list[tuple[Poly, int]]]:
    exponents: dict[Atom, list[Exponent]] = {}
    for part in poly.terms:
        for base, power in part.powers.items():
            exponents.setdefault(base, []).append(power)
    # Each atom's generator is the root of it that makes all of its exponents whole.
    roots = {base: lcm(*[p.denominator for p in powers]) for base, powers in exponents.items()}
    if (
        any(len(powers) == 1 and powers[0].numerator == 1 for powers in exponents.values())
        or any(max(exponents[base]) * root > _MAX_FACTORED_DEGREE for base, root in roots.items())
        or len(poly.terms) > _MAX_FACTORED_TERMS
        or any(base.op is GROUP and max(powers) >= 1 for base, powers in exponents.items())
    ):
        return fmpq(1), [(poly, 1)]
    ring = fmpq_mpoly_ctx.get(("x", len(roots)), "lex")
    coefficient, factors = ring.from_dict(
        {
            tuple([int(part.powers.get(base, 0) * root) for base, root in roots.items()]): c
            for part, c in poly.terms.items()
        }
    ).factor()
    if len(factors) == 1 and factors[0][1] == 1:
        return fmpq(1), [(poly, 1)]

    def read(degrees: tuple[int, ...]) -> Poly:
        pairs = zip(roots.items(), degrees, strict=True)
        return power_product({base: Fraction(int(k), root) for (base, root), k in pairs if k})

    return coefficient, [
        (total(read(degrees) * c for degrees, c in part.terms()), int(multiplicity))
        for part, multiplicity in factors
    ]


def reduced(poly: Poly) -> Poly:
    """`poly` in lowest terms over one denominator, so that equal quotients look alike."""
    if any(base.op is GROUP for base in poly.atoms):
        return factor(poly).expanded()
    return poly


@lru_cache(maxsize=1 << 10)
def prime_powers(value: fmpq) -> Mapping[Atom, int]:
    """A positive rational as powers of integers, which are primes unless they are large."""
    powers: dict[Atom, int] = {}
    for whole, direction in ((value.p, 1), (value.q, -1)):
        found = whole.factor() if whole.bit_length() <= 64 else whole.factor(trial_limit=1000)
        for prime, power in found:
            base = atom(PRIME, lift(fmpq(prime)))
            powers[base] = powers.get(base, 0) + direction * int(power)
    return powers


@lru_cache(maxsize=1 << 12)
def partial_fractions(poly: Poly) -> Poly:
    """`poly` with quotients split up, so that k/(2k - 1) is seen to be 1/2 + 1/(2(2k - 1))."""
    poly = reduced(poly)
    for _ in range(_MAX_REWRITES):
        parts = [_split(part) for part in poly.terms]
        if all(split is None for split in parts):
            break
        poly = total(
            (single(part) if split is None else split) * c
            for (part, c), split in zip(poly.terms.items(), parts, strict=True)
        )
    return poly


def _split(part: Monomial) -> Poly | None:
    below = (base for base, power in part.powers.items() if power <= -1)
    divisors = [base for base in below if base.free or base.op is GROUP]

    def without(*changes: tuple[Atom, Exponent]) -> Poly:
        powers = dict(part.powers)
        for base, change in changes:
            powers[base] = powers.get(base, 0) + change
        return power_product(powers)

    for divisor in divisors:
        lead = divisor.poly.lead
        if divisor.op is GROUP and all(part.powers.get(b, 0) >= p for b, p in lead.powers.items()):
            # The divisor is c*lead + tail, so lead = (divisor - tail)/c.
            c = divisor.poly.terms[lead]
            removed = [(base, -power) for base, power in lead.powers.items()]
            tail = divisor.poly - single(lead, c)
            return (without(*removed, (divisor, 1)) - without(*removed) * tail) * (1 / c)
    for first, second in combinations(divisors, 2):
        lead = first.poly.lead
        if lead is not UNIT and lead in second.poly.terms:
            ratio = second.poly.terms[lead] / first.poly.terms[lead]
            if gap := (second.poly - first.poly * ratio).rational:
                return (without((second, 1)) - without((first, 1)) * ratio) * (1 / gap)
    return None
