"""Each operation encloses its value at members of its operands, and open ends are never reached."""

import operator
from fractions import Fraction
from itertools import product

import pytest
from flint import arb, ctx, fmpq

from boundcheck.logic.intervals import Interval, point

ENDS = [None, *map(fmpq, (-2, -1, 0)), fmpq(1, 4), *map(fmpq, (1, 4))]
NUMBERS = [*ENDS[1:], *map(fmpq, (-100, 2, 100)), fmpq(-3, 2), fmpq(-1, 1000), fmpq(1, 1000)]


def contains(interval, value):
    """False only if the value, a rational or a ball, is certainly outside."""
    low, high = interval.low, interval.high
    return not (
        (low is not None and (value <= low if interval.low_open else value < low))
        or (high is not None and (value >= high if interval.high_open else value > high))
        or (interval.nonzero and value == 0)
    )


def members(interval):
    return [value for value in NUMBERS if contains(interval, value)]


INTERVALS = [
    interval
    for low, high in product(ENDS, repeat=2)
    for flags in product([False, True], repeat=3)
    if members(interval := Interval(low, high, *flags))
]


@pytest.mark.parametrize(
    ("on_intervals", "on_numbers"),
    [
        (operator.add, operator.add),
        (operator.mul, operator.mul),
        (Interval.maximum, max),
        (Interval.hull, lambda a, _: a),
        (Interval.hull, lambda _, b: b),
    ],
)
def test_binary(on_intervals, on_numbers):
    for first, second in product(INTERVALS[::3], INTERVALS[::5]):
        result = on_intervals(first, second)
        for a, b in product(members(first), members(second)):
            assert contains(result, on_numbers(a, b)), (first, second, a, b)


def test_intersection_is_exact():
    for first, second in product(INTERVALS[::3], INTERVALS):
        assert members(first & second) == [a for a in members(first) if contains(second, a)]


def power(exponent):
    def on_numbers(a):
        if (a == 0 and exponent < 0) or (a < 0 and exponent.denominator > 1):
            return None
        if exponent.denominator == 1 or a == 0:
            return a**exponent.numerator
        return arb(a).root(exponent.denominator) ** exponent.numerator

    return lambda interval: interval**exponent, on_numbers


@pytest.mark.parametrize(
    ("on_intervals", "on_numbers"),
    [
        (operator.neg, operator.neg),
        (abs, abs),
        (Interval.reciprocal, lambda a: 1 / a if a else None),
        (Interval.floor, lambda a: a.floor()),
        (Interval.exp, lambda a: arb(a).exp()),
        (Interval.ln, lambda a: arb(a).log() if a > 0 else None),
        (lambda interval: interval.wave(arb.sin), lambda a: arb(a).sin()),
        (lambda interval: interval.wave(arb.cos), lambda a: arb(a).cos()),
        (lambda interval: interval.scaled(fmpq(-2, 3)), lambda a: a * fmpq(-2, 3)),
        *map(power, [*range(-3, 5), 701, Fraction(1, 2), Fraction(-3, 2), Fraction(2, 3)]),
    ],
)
def test_unary(on_intervals, on_numbers):
    for interval in INTERVALS:
        result = on_intervals(interval)
        with ctx.workprec(400):
            for a in members(interval):
                assert (value := on_numbers(a)) is None or contains(result, value), (interval, a)


def test_exact_roots_stay_exact():
    root = Interval(fmpq(1, 4), fmpq(9), low_open=True) ** Fraction(1, 2)
    assert (root.low, root.high, root.low_open, root.high_open) == (fmpq(1, 2), 3, True, False)


def test_extreme_magnitudes_are_relaxed_outwards():
    huge, tiny = point(fmpq(10**30)).exp(), point(fmpq(-(10**30))).exp()
    assert huge.high is None
    assert huge.low > 10**1000
    assert tiny.positive
    assert tiny.low == 0 < tiny.high < fmpq(1, 10**1000)


def test_nested_waves_keep_short_ends():
    interval = Interval(fmpq(1, 7), fmpq(1))
    for _ in range(12):
        interval = interval.wave(arb.cos)
    assert max(interval.low.height_bits(), interval.high.height_bits()) < 2000
    assert 0 < interval.low < fmpq(739, 1000) < interval.high
