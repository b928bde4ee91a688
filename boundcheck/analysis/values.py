"""Choosing values to try for a constant: round ones, far ones, and likely exact ones."""

import math
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Final

from boundcheck.logic.evaluation import Undefined, decide
from boundcheck.logic.printing import show
from boundcheck.logic.reals import Undecided, ball
from boundcheck.logic.terms import PI, E, Op, Term, make, number

_LN2: Final = make(Op.LN, 2)
_FAMILIAR: Final = (E, PI, _LN2, E**2, PI**2, make(Op.SQRT, E), E - 1, E - 2, E / (E - 1))
_IRRATIONAL_COST: Final = 20  # there are about this many irrational forms for each rational
_TALLEST_SQUARE: Final = 10**5  # beyond this, a root is no simpler than the decimal
_COINCIDENCE: Final = 0.2  # a form's height times the relative width of the range that holds it
_OUTWARDS: Final = ("1.1", "1.25", "1.5", "2", "3", "5", "10", "30", "1e2", "1e3", "1e6", "1e12")
_INWARDS: Final = (
    ".9",
    ".8",
    ".7",
    ".6",
    ".5",
    ".4",
    ".3",
    ".2",
    ".1",
    ".03",
    "1e-2",
    "1e-3",
    "1e-6",
)
_THROUGH_ZERO: Final = ("0", "-1e-3", "-.1", "-1", "-2", "-10", "-1e3", "-1e6", "-1e12")


@lru_cache(maxsize=1024)
def size(value: Term) -> Fraction:
    """A closed term's value: exact for a number, else a double. Raises `ValueError` if none."""
    if value.op is Op.NUMBER:
        return value.value
    try:
        found = decide({}, lambda at: at.value(value), precisions=(256, 2048))
        return Fraction(str(found)) if hasattr(found, "q") else Fraction(float(ball(found)))
    except (Undefined, Undecided, OverflowError):
        raise ValueError(f"{show(value)} is undefined or too large") from None


def spell(value: Term) -> str:
    """As an author would type it: 1.582 rather than 791/500, but 5/6."""
    if value.op is Op.NUMBER and value.value.denominator > 1 and _height(abs(value.value)) > 24:
        decimal = Decimal(value.value.numerator) / Decimal(value.value.denominator)
        if Fraction(decimal) == value.value:
            return f"{decimal:g}"
    return show(value)


def decade(positive: Fraction) -> int:
    """The floor of the logarithm to base 10."""
    guess = math.floor(math.log10(positive.numerator) - math.log10(positive.denominator))
    return next(k for k in (guess + 1, guess, guess - 1) if Fraction(10) ** k <= positive)


def roundest(low: Fraction, high: Fraction) -> Fraction:
    """A number of the range with as few digits as possible, given that low < high."""
    unit = Fraction(10) ** decade(max(abs(low), abs(high)))
    while not low <= (value := round((low + high) / 2 / unit) * unit) <= high:
        unit /= 10
    return value


def midway(one: Fraction, other: Fraction) -> Fraction:
    """A round number near the middle, on a logarithmic scale if the two are far apart."""
    if one * other < 0:
        return Fraction(0)
    sign = 1 if one + other > 0 else -1
    low, high = sorted([abs(one), abs(other)])
    if low == 0:
        return sign * Fraction(10) ** min(decade(high) - 2, 0)
    if high > 100 * low:
        return sign * Fraction(10) ** ((decade(low) + decade(high) + 1) // 2)
    return sign * roundest((2 * low + high) / 3, (low + 2 * high) / 3)


def ladder(origin: Fraction, direction: int) -> Iterator[Fraction]:
    """Round numbers on one side of the origin, nearest first."""
    if origin == 0:
        factors = (*reversed(_INWARDS[4:]), "1", *_OUTWARDS[3:])
        yield from (direction * Fraction(factor) for factor in factors)
        return
    for factor in _OUTWARDS if origin * direction > 0 else (*_INWARDS, *_THROUGH_ZERO):
        rung = origin * Fraction(factor)
        yield rung and roundest(rung - abs(rung) / 30, rung + abs(rung) / 30)


def recognise(edge: Fraction, direction: int, widest: Fraction) -> Term | None:
    """A form too simple to lie by chance so near `edge`, on this side and relatively so close."""
    if edge < 0:
        form = recognise(-edge, -direction, widest)
        return None if form is None else number(-form.value) if form.op is Op.NUMBER else -form
    width = Fraction(1, 10**8)
    while edge and width <= widest:
        low, high = sorted([edge, edge * (1 + direction * width)])
        height, form = min(_forms(low, high), key=lambda each: each[0])
        if height * width <= _COINCIDENCE:
            return form
        width *= 10
    return None


def _forms(low: Fraction, high: Fraction) -> Iterator[tuple[int, Term]]:
    """The simplest value of each shape in a positive range, after a measure of its complexity."""
    rational = _simplest(low, high)
    yield _height(rational), number(rational)
    square = _simplest(low**2, high**2)
    if (height := _height(square)) < _TALLEST_SQUARE:
        outside = max(k for k in range(1, math.isqrt(height) + 1) if height % k**2 == 0)
        root = make(Op.SQRT, height // outside**2)
        yield _IRRATIONAL_COST * height, _times(Fraction(outside, square.denominator), root)
    for constant in _FAMILIAR:
        multiple = _simplest(low / size(constant), high / size(constant))
        yield _IRRATIONAL_COST * _height(multiple), _times(multiple, constant)
        multiple = _simplest(low * size(constant), high * size(constant))
        below = _times(Fraction(multiple.denominator), constant)
        yield _IRRATIONAL_COST * _height(multiple), multiple.numerator / below


def _times(multiple: Fraction, term: Term) -> Term:
    above = term if multiple.numerator == 1 else multiple.numerator * term
    return above if multiple.denominator == 1 else above / multiple.denominator


def _height(value: Fraction) -> int:
    return value.numerator * value.denominator


def _simplest(low: Fraction, high: Fraction) -> Fraction:
    """The fraction of least denominator in a positive range, by continued fractions."""
    if math.ceil(low) <= high:
        return Fraction(math.ceil(low))
    whole = math.floor(low)
    return whole + 1 / _simplest(1 / (high - whole), 1 / (low - whole))
