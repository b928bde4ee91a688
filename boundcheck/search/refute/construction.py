"""Build exact points one variable at a time, by a plan.

The values tried are simple numbers, the edges of the constraints, and the simplest number between
each two edges. Since all is exact, this finds corners, ties and slivers that floats cannot hold.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import islice, pairwise
from math import ceil, floor
from random import Random
from typing import Final

from flint import fmpq

from boundcheck.logic.evaluation import Evaluator, Point, Undefined, decide
from boundcheck.logic.reals import Undecided
from boundcheck.logic.terms import (
    FALSE,
    ONE,
    TRUE,
    Op,
    Sort,
    Term,
    join,
    make,
    number,
    substitute,
    with_args,
)
from boundcheck.search.refute.numerals import (
    SIMPLE,
    approximate,
    cost,
    numeral,
    scientific,
    simplest_between,
    to_fraction,
)
from boundcheck.search.refute.plan import Plan, Step

PRECISION: Final = (256,)
LARGEST_VALUE: Final = 400  # nodes in the closed term that a variable gets
_SIMPLE: Final = tuple(map(number, SIMPLE))
_FIRST: Final = _SIMPLE[:4]
_FAR_EXPONENTS: Final = (3, 6, 9, 12, 20, 30, 50, 100, 300, 1000, 10**4, 10**5, 10**6)


def meets(constraints: Iterable[Term], point: Point) -> bool:
    """Whether the constraints certainly hold, at a modest precision."""
    try:
        return decide(point, lambda at: all(map(at.holds, constraints)), PRECISION)
    except (Undefined, Undecided):
        return False


class Builder:
    """Makes points that meet a plan's constraints. An attempt never backtracks, and may fail."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._possible = meets(plan.closed, {})
        self._alone: dict[tuple[Term, Term], bool] = {}

    def simplest(self, preferred: Point | None = None) -> Point | None:
        """Give each variable its preferred value if that fits, or else a simple one."""
        return self._build(preferred or {}, None, far=False)

    def exactly(self, preferred: Point) -> Point | None:
        """Keep every preferred value, except to solve an equation again."""
        return self._build(preferred, None, far=False, insist=True)

    def random(self, rng: Random, far: bool = False) -> Point | None:
        """Choose at random among simple values and edges, and if `far`, extreme scales too."""
        return self._build({}, rng, far)

    def _build(
        self, preferred: Point, rng: Random | None, far: bool, insist: bool = False
    ) -> Point | None:
        point: dict[Term, Term] = {}
        for step in self.plan.steps if self._possible else ():
            wish = preferred.get(step.variable)
            options = _options(step, dict(point), wish, rng, far)
            if insist and not step.pins:
                options = islice(options, 1)
            value = next((value for value in options if self._fits(step, value, point)), None)
            if value is None:
                return None
            point[step.variable] = value
        return point if self._possible else None

    def _fits(self, step: Step, value: Term, point: dict[Term, Term]) -> bool:
        if value.size > LARGEST_VALUE:
            return False
        variable = step.variable
        point[variable] = value
        if (fits_alone := self._alone.get((variable, value))) is None:
            own = [constraint for constraint in step.constraints if len(constraint.free) == 1]
            fits_alone = self._alone[variable, value] = (
                variable.sort is not Sort.INT or _is_whole(value)
            ) and meets(own, point)
        joint = [constraint for constraint in step.constraints if len(constraint.free) > 1]
        return fits_alone and (not joint or meets(joint, point))


def _is_whole(value: Term) -> bool:
    if value.sort is Sort.INT:
        return True
    return value.op is Op.MUL and all(map(_is_whole, value.args))


def _options(
    step: Step, point: Point, wish: Term | None, rng: Random | None, far: bool
) -> Iterator[Term]:
    if wish is not None:
        yield wish
    if step.variable.sort is Sort.BOOL:
        yield from (TRUE, FALSE) if rng and rng.random() < 0.5 else (FALSE, TRUE)
        return
    whole = step.variable.sort is Sort.INT
    if step.pins:
        pins = _locate(step.pins, point)
        if wish is not None and (aim := approximate(wish)) is not None:
            distances = {term: abs((value or Fraction(0)) - aim) for value, term in pins}
            pins.sort(key=lambda pin: distances[pin[1]])
        elif rng:
            rng.shuffle(pins)
        yield from (_close(term, point) for _, term in pins if term.size <= LARGEST_VALUE)
        yield from _FIRST  # the equation may hold whatever this variable is
    elif rng is None:
        if wish is None:
            yield from _FIRST
        aim = None if wish is None else approximate(wish)
        yield from _near_edges(step, point, whole, None, aim)
    else:
        if far and rng.random() < 0.6:
            yield from (_far_value(step, point, rng, whole) for _ in range(4))
        if rng.random() < 0.5:
            yield from rng.sample(_SIMPLE[: rng.choice((5, 9, len(_SIMPLE)))], 5)
        yield from _near_edges(step, point, whole, rng, None)


def _near_edges(
    step: Step, point: Point, whole: bool, rng: Random | None, aim: Fraction | None
) -> Iterator[Term]:
    """The edges and a value between each two; then others, if the edges are not all known."""
    located = _locate(step.edges, point)
    cuts = sorted({value for value, _ in located if value is not None})
    ends: list[Fraction | None] = [None, *cuts, None]
    between = (simplest_between(a, b, whole) for a, b in pairwise(ends))
    values = [value for value in between if value is not None]
    if whole:
        values += [Fraction(side(cut)) for cut in cuts for side in (floor, ceil)]
    else:
        values += [term.value for _, term in located if term.op is Op.NUMBER]
    options = list(dict.fromkeys(map(numeral, values)))
    if rng:
        rng.shuffle(options)
    elif aim is not None:
        options.sort(key=lambda option: _distance(cuts, aim, option))
    else:
        options.sort(key=cost)
    yield from options
    for value, term in located:
        if term.op is not Op.NUMBER and term.size <= LARGEST_VALUE:
            edge = _close(term, point)
            yield from () if whole else (edge,)
            if value is None:  # too extreme to write out
                yield from (make(Op.CEIL, 2 * edge),) if whole else (2 * edge, edge / 2)
    if len(step.solved) < len(step.constraints):
        yield from _SIMPLE


def _distance(cuts: Sequence[Fraction], aim: Fraction, option: Term) -> tuple[int, Fraction]:
    value = approximate(option) or Fraction(0)
    return abs(bisect_left(cuts, value) - bisect_left(cuts, aim)), abs(value - aim)


def _far_value(step: Step, point: Point, rng: Random, whole: bool) -> Term:
    """A huge or tiny number, or one that is a tiny way from an edge."""
    exponent = rng.choice(_FAR_EXPONENTS[: rng.randint(3, len(_FAR_EXPONENTS))])
    sign = rng.choice((1, 1, -1))
    if whole or rng.random() < 0.4:
        return scientific(sign, exponent)
    anchors = [term for _, term in _locate(step.edges, point) if term.op is Op.NUMBER]
    if anchors and exponent <= 50 and (anchor := rng.choice(anchors)).value:
        return anchor + scientific(sign, -exponent)
    return scientific(sign, -exponent)


def _locate(terms: Sequence[Term], point: Point) -> list[tuple[Fraction | None, Term]]:
    """Each defined term's approximate value, with the term itself, or its number if exact."""

    def locate(at: Evaluator) -> Iterator[tuple[Fraction | None, Term]]:
        for term in terms:
            try:
                value = at.value(term)
            except (Undefined, Undecided):
                continue
            if not isinstance(value, fmpq):
                yield to_fraction(value), term
            elif value.height_bits() < 8192 and (exact := to_fraction(value)) is not None:
                yield exact, number(exact)
            else:
                yield None, term

    return decide(point, lambda at: list(locate(at)), PRECISION) if terms else []


def _close(term: Term, point: Point) -> Term:
    """A term's value at a point as a closed term, with its short rational parts worked out."""
    if term.op is Op.NUMBER:
        return numeral(term.value)

    def fold(node: Term, at: Evaluator) -> Term:
        value = at.value(node)
        if isinstance(value, fmpq) and value.height_bits() < 512:
            return numeral(Fraction(int(value.p), int(value.q)))
        if node.op in (Op.VARIABLE, Op.IF, Op.SUM, Op.PRODUCT):
            return substitute(node, point)
        return _tidy(with_args(node, [fold(arg, at) for arg in node.args]))

    return decide(point, lambda at: fold(term, at), PRECISION)


def _tidy(term: Term) -> Term:
    """Drop added zeros and factors of one."""
    if term.op in (Op.ADD, Op.MUL):
        return join(term.op, [arg for arg in term.args if arg is not join(term.op, [])])
    if term.op in (Op.DIV, Op.POW) and term.args[1] is ONE:
        return term.args[0]
    return term
