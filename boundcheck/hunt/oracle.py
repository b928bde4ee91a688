"""Exact evaluation at the points where a wrong verdict is likeliest to show."""

from collections.abc import Sequence
from fractions import Fraction
from random import Random
from typing import Final

from flint import fmpq

from boundcheck.logic.evaluation import Point, Undefined, decide
from boundcheck.logic.goal import Goal
from boundcheck.logic.polynomials import fraction
from boundcheck.logic.reals import Undecided, ball
from boundcheck.logic.terms import COMPARISONS, Op, Sort, Term, number, subterms


def fractions(texts: str) -> list[Fraction]:
    return list(map(Fraction, texts.split()))


_PRECISIONS: Final = (64, 256)
_INTEGERS: Final = (0, 0, 1, 1, -1, 2, -2, 3, -3, 4, 5, 8, 30)
_REALS: Final = fractions("1/2 1/3 1/4 3/2 9/10 11/10 1/1000 7/2 100")
_TRIES_PER_POINT: Final = 4


def truth(formula: Term, point: Point) -> bool | None:
    """Whether the formula is defined and true at the point, or None if that is unclear."""
    try:
        return decide(point, lambda at: at.holds(formula), _PRECISIONS)
    except Undefined:
        return False
    except Undecided:
        return None


def estimate(term: Term, point: Point) -> Fraction | None:
    """A short rational near the term's value, if it has one of moderate size."""
    try:
        value = decide(point, lambda at: at.value(term), _PRECISIONS)
    except (Undefined, Undecided):
        return None
    if not abs(ball(value)) < 10**9:
        return None
    near = fraction(value) if isinstance(value, fmpq) else Fraction(float(value))
    return near.limit_denominator(1000)


def random_point(rng: Random, names: Sequence[Term], edges: Sequence[Fraction] = ()) -> Point:
    def pick(name: Term) -> Term:
        kind = rng.random()
        if edges and kind < 0.35:
            value = rng.choice(edges) + rng.choice([0, 0, 0, 1, -1]) * Fraction(1, 2**20)
        elif name.sort is Sort.INT or kind < 0.6:
            value = Fraction(rng.choice(_INTEGERS))
        elif kind < 0.85:
            value = rng.choice(_REALS) * rng.choice([1, 1, -1])
        else:
            value = Fraction(rng.randint(-300, 400), 97)
        return number(round(value) if name.sort is Sort.INT else value)

    return {name: pick(name) for name in names}


def points_for(rng: Random, goal: Goal, count: int) -> list[Point]:
    """Up to `count` distinct points that meet the premises, many of them on a boundary."""
    edges = [
        side.value
        for term in subterms(*goal.premises)
        if term.op in COMPARISONS
        for side in term.args
        if side.op is Op.NUMBER
    ]
    found: list[Point] = []
    seen = set()
    for _ in range(count * _TRIES_PER_POINT):
        point = random_point(rng, goal.variables, edges)
        if (values := tuple(point.values())) not in seen and _meets(goal.premises, point):
            found.append(point)
            if len(found) == count:
                break
        seen.add(values)
    return found


def _meets(premises: Sequence[Term], point: Point) -> bool:
    try:
        return decide(point, lambda at: all(map(at.holds, premises)), _PRECISIONS)
    except (Undefined, Undecided):
        return False
