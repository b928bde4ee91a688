"""An order in which to choose the variables, so that each can be made to meet its constraints.

Given `n >= 8/eps^2` and `0 < eps <= 1`, eps is chosen first and n after it, from the range that
is left. An equation pins its last variable.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from random import Random
from typing import Final

from boundcheck.logic.formulas import conjuncts
from boundcheck.logic.terms import Op, Sort, Term, make, substitute
from boundcheck.search.refute.solving import edges, negative, solutions

MOST_IMPLIED: Final = 4  # bounds on earlier variables that are derived from each variable
LARGEST_SUBSTITUTE: Final = 100
_DIRECTION: Final = {Op.LT: 1, Op.LE: 1, Op.EQ: 0, Op.GE: -1, Op.GT: -1}


@dataclass(frozen=True, slots=True)
class Step:
    """One variable, with the constraints that can be tested once it has a value."""

    variable: Term
    constraints: tuple[Term, ...]
    solved: tuple[Term, ...]  # those that can change truth only at the `edges`
    edges: tuple[Term, ...]  # in terms of earlier variables
    pins: tuple[Term, ...]  # if there are any, an equation allows no other value


@dataclass(frozen=True, slots=True)
class Plan:
    steps: tuple[Step, ...]
    closed: tuple[Term, ...]  # the constraints with no variable


def make_plan(
    variables: Sequence[Term], formulas: Sequence[Term], shuffle: Random | None = None
) -> Plan:
    """Plan backwards, taking next the variable that is best left for last."""
    constraints = list(dict.fromkeys(part for formula in formulas for part in _split(formula)))
    closed = tuple(constraint for constraint in constraints if not constraint.free)
    waiting = list(reversed(variables))
    luck = {variable: shuffle.uniform(0, 12) if shuffle else 0 for variable in waiting}
    steps = []
    while waiting:
        touching: dict[Term, list[Term]] = {variable: [] for variable in waiting}
        for constraint in constraints:
            for variable in constraint.free:
                touching[variable].append(constraint)
        last = max(waiting, key=lambda v: _merit(v, touching[v]) + luck[v])
        waiting.remove(last)
        steps.append(step := _step(last, touching[last]))
        constraints = [constraint for constraint in constraints if last not in constraint.free]
        implied = islice(_implied(last, touching[last]), MOST_IMPLIED)
        constraints = list(dict.fromkeys([*constraints, *_eliminated(step), *implied]))
    return Plan(tuple(reversed(steps)), closed)


def _split(formula: Term) -> Iterator[Term]:
    """The conjuncts, with `abs(a) <= b`, `max(a, b) <= c` and their like taken apart."""
    for part in conjuncts(formula):
        if not _DIRECTION.get(part.op):
            yield part
            continue
        low, high = part.args[:: _DIRECTION[part.op]]
        lows = low.args if low.op is Op.MAX else (low,)
        if low.op is Op.ABS:
            lows = (low.args[0], negative(low.args[0]))
        highs = high.args if high.op is Op.MIN else (high,)
        if len(lows) == len(highs) == 1:
            yield part
        else:
            op = Op.LT if part.op in (Op.LT, Op.GT) else Op.LE
            yield from (make(op, a, b) for a in lows for b in highs)


def _merit(variable: Term, constraints: Sequence[Term]) -> float:
    """How sure it is that the variable can meet these constraints, whatever the others are."""
    merit, equations = 0.0, 0
    for constraint in constraints:
        if len(constraint.free) == 1:
            merit -= 1
        elif constraint.op is Op.EQ:
            equations += 1
            found = solutions(constraint, variable)
            if found and equations == 1:
                merit += 20 - 3 * len(found) - 10 * (variable.sort is Sort.INT)
            else:
                merit -= 20
        elif any(side is variable for side in constraint.args) and _slope_of(constraint, variable):
            merit += 3 if merit <= 0 else -1
        elif not _slope_of(constraint, variable):
            merit -= 1 if edges(constraint, variable) is not None else 5
    return merit


def _step(variable: Term, constraints: Sequence[Term]) -> Step:
    ordered = sorted(constraints, key=lambda constraint: (len(constraint.free), constraint.size))
    solved = [constraint for constraint in ordered if edges(constraint, variable) is not None]
    found = (edge for constraint in solved for edge in edges(constraint, variable) or ())
    pins = (solutions(equation, variable) for equation in ordered if equation.op is Op.EQ)
    return Step(
        variable,
        tuple(ordered),
        tuple(solved),
        tuple(dict.fromkeys(found)),
        next(filter(None, pins), ()),
    )


def _eliminated(step: Step) -> Iterator[Term]:
    """What the other equations say of earlier variables, when one fixes this variable."""
    if len(step.pins) == 1 and step.pins[0].size < LARGEST_SUBSTITUTE:
        for equation in step.constraints:
            if equation.op is Op.EQ and solutions(equation, step.variable) != step.pins:
                reduced = substitute(equation, {step.variable: step.pins[0]})
                yield from [reduced] if reduced.free else []


def _implied(variable: Term, constraints: Sequence[Term]) -> Iterator[Term]:
    """Each lower bound on the variable must be below each upper bound."""
    lower: list[tuple[Term, Term]] = []
    upper: list[tuple[Term, Term]] = []
    for constraint in sorted(constraints, key=lambda constraint: constraint.size):
        slope = _slope_of(constraint, variable)
        if slope and len(found := edges(constraint, variable) or ()) == 1:
            side = slope * _DIRECTION[constraint.op]
            lower += [(found[0], constraint)] if side <= 0 else []
            upper += [(found[0], constraint)] if side >= 0 else []
    for low, first in lower:
        for high, second in upper:
            if {first.op, second.op} != {Op.EQ} and (low.free or high.free):
                strict = not {first.op, second.op}.isdisjoint({Op.LT, Op.GT})
                yield low < high if strict else low <= high


@lru_cache(maxsize=4096)
def _slope_of(constraint: Term, variable: Term) -> int:
    """The sign of the variable's constant coefficient in `left - right`, or else 0."""
    if constraint.op not in _DIRECTION:
        return 0
    left, right = constraint.args
    if variable in left.free:
        return 0 if variable in right.free else _slope(left, variable)
    return -_slope(right, variable)


def _slope(term: Term, variable: Term) -> int:
    sign = 1
    while term is not variable:
        holders = [arg for arg in term.args if variable in arg.free]
        if len(holders) != 1:
            return 0
        if term.op is Op.NEG:
            sign = -sign
        elif term.op is Op.MUL or (term.op is Op.DIV and holders[0] is term.args[0]):
            for factor in term.args:
                if factor is not holders[0]:
                    if factor.op is not Op.NUMBER:
                        return 0
                    sign *= (factor.value > 0) - (factor.value < 0)
        elif term.op is not Op.ADD:
            return 0
        term = holders[0]
    return sign
