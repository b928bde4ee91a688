"""Improve exact points: push a near miss over the line, and make a witness simple."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache, reduce
from random import Random
from typing import Final

from flint import arb, ctx

from boundcheck.logic.evaluation import Evaluator, Point, Undefined, decide
from boundcheck.logic.formulas import conjuncts, disjuncts
from boundcheck.logic.reals import Undecided, ball
from boundcheck.logic.terms import COMPARISONS, PI, E, Op, Sort, Term, make, number, subterms
from boundcheck.search.refute.construction import PRECISION, Builder
from boundcheck.search.refute.numerals import (
    SIMPLE,
    approximate,
    cost,
    numeral,
    rounded,
    roundings,
    simplest_between,
)
from boundcheck.search.refute.solving import times, total

DIGITS: Final = 45
SIMPLE_ENOUGH: Final = 1.3
READABLE: Final = 8.0
SIMPLIFYING_WORK: Final = 40_000  # nodes of constraints evaluated


def margin(target: Term, point: Point) -> arb | None:
    """By how much the target holds, relative to the size of its sides. None if not known."""
    try:
        return decide(point, lambda at: _margin(target, at), PRECISION)
    except (Undefined, Undecided):
        return None


def _margin(formula: Term, at: Evaluator) -> arb:
    if formula.op in COMPARISONS:
        left, right = (ball(at.value(side)) for side in formula.args)
        gap = right - left if formula.op in (Op.LT, Op.LE) else left - right
        if formula.op in (Op.EQ, Op.NE):
            gap = abs(gap) if formula.op is Op.NE else -abs(gap)
        size = abs(left) + abs(right) + (left.is_zero() or right.is_zero())
        return (gap / size).lower()
    for split, combine in ((conjuncts, arb.min), (disjuncts, arb.max)):
        if len(parts := split(formula)) > 1:
            return reduce(combine, (_margin(part, at) for part in parts))
    return arb(1 if at.holds(formula) else -1)


def snapped(point: Point) -> Iterator[Point]:
    """The point with every value moved to a simple one nearby, ever less far."""
    values = {v: approximate(value) for v, value in point.items() if v.sort is Sort.REAL}
    for digits in (1, 2, 4, 7):
        moved, tolerance = dict(point), Fraction(1, 10**digits)
        for variable, value in values.items():
            if value is not None:
                reach = tolerance * max(abs(value), tolerance)
                moved[variable] = numeral(
                    simplest_between(value - reach, value + reach, False) or Fraction(0)
                )
        yield moved
    for variable, value in values.items():
        for constant in _constants_near(value) if value else ():
            yield {**point, variable: constant}


def _constants_near(value: Fraction) -> Iterator[Term]:
    """Closed forms such as 1/e, ln 2 or sqrt(3) that agree with the value to several digits."""
    for form in _closed_forms():
        if abs((approximate(form) or 0) - value) < abs(value) / 10**5:
            yield form


@cache
def _closed_forms() -> list[Term]:
    simple = [number(value) for value in SIMPLE if value]
    forms = [make(op, value) for op in (Op.EXP, Op.LN, Op.SQRT) for value in simple]
    forms += [times(value, constant) for constant in (E, PI) for value in simple]
    return [*forms, *(total([form, number(-1)]) for form in forms[: len(simple)])]


def climb(
    builder: Builder, target: Term, start: Point, rng: Random, moves: int
) -> Iterator[Point | None]:
    """Local search in many digits, for margins too thin and scales too far for floats."""
    point, best = start, margin(target, start)
    movable = [s.variable for s in builder.plan.steps if s.variable.sort is not Sort.BOOL]
    strides = dict.fromkeys(movable, -2.0)  # log10 of each variable's relative step
    for _ in range(moves if movable else 0):
        if best is None:
            return
        variable = rng.choice(movable)
        stride = rng.uniform(-2, 1) if rng.random() < 0.15 else strides[variable] + rng.gauss(0, 1)
        moved = builder.simplest({**point, variable: _move(variable, point[variable], stride, rng)})
        score = None if moved is None else margin(target, moved)
        if moved is not None and score is not None and score > best:
            point, best, strides[variable] = moved, score, min(stride + 0.2, 1)
        else:
            strides[variable] = max(strides[variable] - 0.15, 5 - DIGITS)
        yield point if best >= 0 and moved is point else None


def _move(variable: Term, value: Term, stride: float, rng: Random) -> Term:
    with ctx.workprec(PRECISION[0]):
        old, step = ball(Evaluator({}).value(value)), arb(rng.gauss(0, 1) * 10**stride)
        if not abs(old) > 0:
            new = step
        else:
            # Far from 1, a step changes the exponent in proportion.
            logarithm = abs(old).log()
            new = old * (step * (1 + abs(logarithm).min(arb(10**7)))).exp()
        moved = rounded(new, min(DIGITS, 4 - int(min(stride, 0))) if stride > -3 else DIGITS)
    if variable.sort is Sort.INT and abs(new) < 10**DIGITS:
        return numeral(Fraction(round(approximate(moved) or 0)))
    return make(Op.CEIL, moved) if variable.sort is Sort.INT and moved.sort is Sort.REAL else moved


def simplified(builder: Builder, target: Term, point: Point) -> Point:
    """A simpler point that meets the builder's constraints, and keeps a visible margin."""
    size = sum(part.size for step in builder.plan.steps for part in step.constraints)
    attempts = SIMPLIFYING_WORK // (size + 50)
    before = margin(target, point)
    wanted = None if before is None else (before / 4).min(arb(0.001)).lower()
    for step in builder.plan.steps * 2:
        variable = step.variable
        for option in _simpler_values(variable, point[variable]):
            attempts -= 1
            if attempts < 0:
                return point
            moved = builder.exactly({**point, variable: option})
            if moved is not None and _cost(moved) < _cost(point):
                after = margin(target, moved)
                if wanted is None or not wanted > 0 or (after is not None and after >= wanted):
                    point = moved
                    break
    return point


def is_simple(point: Point) -> bool:
    return all(cost(value) < 4 for value in point.values())


def is_readable(point: Point) -> bool:
    """Whether no number has more than a few digits. An equation may force a formula."""
    parts = subterms(*point.values())
    return all(cost(part) < READABLE for part in parts if part.op is Op.NUMBER)


def _simpler_values(variable: Term, value: Term) -> list[Term]:
    if variable.sort is Sort.BOOL or cost(value) <= SIMPLE_ENOUGH:
        return []
    whole, near = variable.sort is Sort.INT, approximate(value)
    options = list(map(numeral, [*SIMPLE[:9], *(roundings(near, whole, DIGITS) if near else ())]))
    if near is None:
        with ctx.workprec(PRECISION[0]):
            options += [rounded(ball(Evaluator({}).value(value)), digits) for digits in (1, 3, 9)]
    return sorted((x for x in dict.fromkeys(options) if cost(x) < cost(value)), key=cost)


def _cost(point: Point) -> float:
    return sum(map(cost, point.values()))
