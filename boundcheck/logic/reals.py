"""Arithmetic on real numbers, each an exact rational or an Arb ball that encloses it.

A result is exact where that is cheap. FLINT aborts the process on a number that is too large, so
sizes are checked first. Callers check domains.
"""

from collections.abc import Sequence
from math import comb, factorial
from typing import Final, TypeAlias, cast

from flint import acb, arb, fmpq, fmpq_poly, fmpz

Real: TypeAlias = fmpq | arb

MAX_EXACT_BITS: Final = 1 << 16
MAX_ROOT_DEGREE: Final = 64


class Undecided(Exception):
    """Evaluation could not answer. This says nothing about what the answer is."""


class Imprecise(Undecided):
    """The balls were too wide, and a higher precision may answer."""


def ball(value: Real) -> arb:
    return value if isinstance(value, arb) else arb(value)


def tidy(value: Real) -> Real:
    """The same number, as a rational if it is known exactly and is small enough."""
    if isinstance(value, fmpq):
        return value if value.height_bits() <= MAX_EXACT_BITS else arb(value)
    if not value.is_finite():
        raise Imprecise("a value is too large to enclose")
    if value.is_exact():
        mantissa, exponent = value.man_exp()
        if mantissa.bit_length() + abs(exponent) < MAX_EXACT_BITS:
            return fmpq(mantissa) * fmpq(2) ** int(exponent)
    return value


def evident_sign(value: Real) -> int | None:
    """-1, 0 or 1, or None for a ball that leaves it open."""
    if value > 0:
        return 1
    if value < 0:
        return -1
    return 0 if isinstance(value, fmpq) else None


def power(base: Real, exponent: Real) -> Real:
    """`base^exponent`, for a positive base."""
    if isinstance(base, fmpq) and isinstance(exponent, fmpq):
        root = _exact_root(base, exponent.q)
        if root is not None and root.height_bits() * abs(exponent.p) <= 2 * MAX_EXACT_BITS:
            return root ** int(exponent.p)
    return ball(base) ** ball(exponent)


def _exact_root(value: fmpq, degree: fmpz) -> fmpq | None:
    if degree == 1:
        return value
    if degree > value.height_bits():
        return None
    root = fmpq(value.p.root(int(degree)), value.q.root(int(degree)))
    return root if root ** int(degree) == value else None


def logarithm(value: Real, base: int) -> Real:
    """The logarithm of a positive value, exact at the integer powers of the base."""
    enclosure = ball(value).log() / arb(base).log()
    if isinstance(value, fmpq):
        exponent = only_integer(enclosure)
        if exponent is not None and fmpq(base) ** exponent == value:
            return fmpq(exponent)
    return enclosure


def only_integer(enclosure: arb) -> int | None:
    """The integer in a ball that holds exactly one, unless it is huge."""
    if not abs(enclosure) < arb(2) ** MAX_EXACT_BITS:
        return None
    found = enclosure.unique_fmpz()
    return None if found is None else int(found)


def factorial_of(n: Real) -> Real:
    """`n!`, for a natural number."""
    if isinstance(n, fmpq) and n * n.height_bits() <= MAX_EXACT_BITS:
        return fmpq(factorial(int(n.p)))
    return ball(n + 1).gamma()


def binomial(n: Real, k: Real) -> Real:
    """`n` choose `k`, for natural numbers with `k <= n`."""
    if isinstance(n, fmpq) and isinstance(k, fmpq):
        most_bits = min(n, min(k, n - k) * n.height_bits())
        if most_bits <= MAX_EXACT_BITS:
            return fmpq(comb(int(n.p), int(k.p)))
    return (ball(n + 1).lgamma() - ball(k + 1).lgamma() - ball(n - k + 1).lgamma()).exp()


def real_roots(coefficients: Sequence[fmpq]) -> list[arb]:
    """The distinct real roots of `c0 + c1*x + ...`, least first. A constant has none."""
    polynomial = fmpq_poly(list(coefficients))
    if polynomial.degree() < 1:
        return []
    if polynomial.degree() > MAX_ROOT_DEGREE:
        raise Undecided(f"a polynomial's degree is over {MAX_ROOT_DEGREE}")
    square_free = polynomial // polynomial.gcd(polynomial.derivative())
    # Arb isolates the roots, and gives exactly the real ones an imaginary part of exactly zero.
    isolated = cast("list[tuple[acb, int]]", square_free.numer().complex_roots())
    roots = [root.real for root, _ in isolated if root.imag.is_zero()]
    return sorted(roots, key=arb.mid)
