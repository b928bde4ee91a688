"""Simple numbers, and how to write them: 3, 1/2, 10^20, 7*10^-9."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from math import ceil, floor, log10
from typing import Final

from flint import arb, ctx, fmpq

from boundcheck.logic.evaluation import Undefined, decide
from boundcheck.logic.reals import MAX_EXACT_BITS, Real, Undecided
from boundcheck.logic.terms import Op, Term, number

_SIMPLE_TEXT: Final = "1 0 2 1/2 -1 3 1/4 10 1/10 4 -2 -1/2 5 3/4 1/3 3/2 100 1/100 -1/4"
SIMPLE: Final = tuple(map(Fraction, _SIMPLE_TEXT.split()))
_PLAIN_ZEROS: Final = 6  # more zeros than this are written as a power
_TEN: Final = Fraction(10)


def numeral(value: Fraction) -> Term:
    """The value as a number, or as a multiple of a power of ten if that is shorter."""
    if not value or max(abs(value.numerator), value.denominator) <= 10**_PLAIN_ZEROS:
        return number(value)
    mantissa, exponent = _as_decimal(value)
    if abs(exponent) <= _PLAIN_ZEROS or 0 < -exponent < _magnitude(Fraction(mantissa)) + 4:
        return number(value)
    return scientific(mantissa, exponent)


def scientific(mantissa: int, exponent: int) -> Term:
    power = number(10) ** exponent
    if abs(mantissa) == 1:
        return power if mantissa > 0 else -power
    return mantissa * power


def _as_decimal(value: Fraction) -> tuple[int, int]:
    """The shortest m and k with value = m*10^k, or k = 0 if the decimal does not end."""
    places = value.denominator.bit_length() - 1
    mantissa, remainder = divmod(value.numerator * 10**places, value.denominator)
    if remainder:
        return value.numerator, 0
    exponent = -places
    for zeros in (1024, 32, 1):
        while mantissa % 10**zeros == 0:
            mantissa, exponent = mantissa // 10**zeros, exponent + zeros
    return mantissa, exponent


def _magnitude(value: Fraction) -> int:
    """About floor(log10 |value|)."""
    return floor(log10(abs(value.numerator)) - log10(value.denominator))


def awkwardness(value: Fraction) -> float:
    """Roughly, how many digits a reader must key in."""
    if value in (0, 1):
        return 0
    mantissa, exponent = _as_decimal(value)
    as_fraction = log10(abs(value.numerator)) + log10(value.denominator)
    as_decimal = log10(abs(mantissa)) + 0.7 + log10(1 + abs(exponent)) if exponent else as_fraction
    return min(as_fraction, as_decimal) + 0.2 * (value.denominator > 1) + 0.5 * (value < 0)


@lru_cache(maxsize=1024)
def cost(value: Term) -> float:
    """The awkwardness of a closed term."""
    if value.op is Op.NUMBER:
        return awkwardness(value.value)
    if value.op is Op.POW and value.args[0] is number(10) and value.args[1].op is Op.NUMBER:
        return 0.9 + log10(1 + abs(value.args[1].value.numerator))
    return (value.op is not Op.MUL) * (1 + bool(value.args)) + sum(map(cost, value.args))


def to_fraction(value: Real) -> Fraction | None:
    """The value, or the middle of its ball. None if it is too large or too small to write out."""
    if isinstance(value, fmpq):
        return Fraction(int(value.p), int(value.q))
    mantissa, exponent = value.mid().man_exp()
    if abs(exponent) > MAX_EXACT_BITS // 4:
        return None
    return int(mantissa) * Fraction(2) ** int(exponent)


@lru_cache(maxsize=1024)
def approximate(value: Term) -> Fraction | None:
    """A closed term's value, to many digits."""
    if value.op is Op.NUMBER:
        return value.value
    try:
        return to_fraction(decide({}, lambda at: at.value(value), (256,)))
    except (Undefined, Undecided):
        return None


def rounded(value: arb, digits: int) -> Term:
    """The middle of a ball to so many significant digits, however large or small it is."""
    with ctx.workprec(4 * digits + 64):
        mantissa, _, exponent = value.mid().mid_rad_10exp(digits)
    excess = max(0, len(str(abs(mantissa))) - digits)
    top, power = round(Fraction(int(mantissa), 10**excess)), int(exponent) + excess
    while top and top % 10 == 0:
        top, power = top // 10, power + 1
    return numeral(top * _TEN**power) if abs(power) < 100 else scientific(top, power)


def simplest_between(low: Fraction | None, high: Fraction | None, whole: bool) -> Fraction | None:
    """A simple number strictly between two ends, of which None is infinite."""
    if (low is None or low < 0) and (high is None or high > 0):
        return Fraction(0)
    if low is None or low < 0:
        assert high is not None
        mirrored = simplest_between(-high, None if low is None else -low, whole)
        return None if mirrored is None else -mirrored
    if high is None:
        high = 4 * low + 2
    if whole and floor(low) + 1 >= high:
        return None
    low = low or min(high, Fraction(1)) / 20
    options = [_shortest_decimal(low, high)]
    if low < 10**6 and high > Fraction(1, 10**6):
        options.append(_least_fraction(low, high))
    return min((x for x in options if not whole or x.denominator == 1), key=awkwardness)


def _shortest_decimal(low: Fraction, high: Fraction) -> Fraction:
    unit = _TEN ** (_magnitude(low) + 1)
    while (value := (low // unit + 1) * unit) >= high:
        unit /= 10
    return value


def _least_fraction(low: Fraction, high: Fraction) -> Fraction:
    """The fraction of least denominator in an open interval, by continued fractions."""
    a, b, c, d = low.numerator, low.denominator, high.numerator, high.denominator
    p, q, previous_p, previous_q = 1, 0, 0, 1
    while True:
        whole = a // b
        if (whole + 1) * d < c:
            return Fraction((whole + 1) * p + previous_p, (whole + 1) * q + previous_q)
        p, q, previous_p, previous_q = whole * p + previous_p, whole * q + previous_q, p, q
        a, b, c, d = d, c - whole * d, b, a - whole * b


def roundings(value: Fraction, whole: bool, most_digits: int = 16) -> Iterator[Fraction]:
    """Numbers to try in place of `value`: nearby ones, and powers of ten on the way to 1."""
    if not value:
        return
    size, sign = _magnitude(value), 1 if value > 0 else -1
    for exponent in dict.fromkeys([size // 8, size // 4, size // 2, 3 * size // 4, size, size + 1]):
        if exponent >= 0 or not whole:
            yield sign * _TEN**exponent
    for digits in range(most_digits):
        if whole and digits > size:
            break
        unit = _TEN ** (size - digits)
        yield from (floor(value / unit) * unit, ceil(value / unit) * unit)
    if not whole and abs(size) < 4:
        yield from (value.limit_denominator(limit) for limit in (4, 10, 100, 10**4))
