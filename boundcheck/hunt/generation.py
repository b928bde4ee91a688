"""Random terms and goals, with most claims true or nearly true."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from random import Random
from typing import Final

from boundcheck.hunt.laws import laws
from boundcheck.hunt.oracle import estimate, fractions, points_for, random_point, truth
from boundcheck.logic.domains import defined
from boundcheck.logic.evaluation import Point
from boundcheck.logic.formulas import conjuncts, negate
from boundcheck.logic.goal import Goal
from boundcheck.logic.terms import (
    PI,
    E,
    Op,
    Sort,
    Term,
    make,
    number,
    substitute,
    variable,
    variables_of,
)

VARIABLES: Final = (*map(variable, "xyz"), *(variable(name, Sort.INT) for name in "kj"))
RELATIONS: Final = (Op.LT, Op.LE, Op.LE, Op.GE, Op.GE, Op.GT, Op.EQ, Op.NE)

_INDEX: Final = variable("k", Sort.INT)  # the name of a free variable too, to invite capture
_NUMBERS: Final = fractions("0 1 1 2 2 3 4 -1 -2 1/2 -1/2 1/3 3/2 10")
_BOUNDS: Final = fractions("0 0 0 0 0 0 0 1 1 1 -1 2 1/2 -1/2 3")
_EXPONENTS: Final = fractions("2 2 3 4 0 -1 -2 1/2 -1/2 1/3 3/2 -3/2")
_WEIGHTS: Final = {
    **dict.fromkeys([Op.ADD, Op.MUL], 10),
    **dict.fromkeys([Op.DIV, Op.POW], 6),
    **dict.fromkeys([Op.NEG, Op.SQRT, Op.EXP, Op.LN, Op.ABS], 3),
    **dict.fromkeys([Op.MAX, Op.MIN, Op.FLOOR, Op.CEIL, Op.SIN, Op.COS, Op.IF], 1),
    **dict.fromkeys([Op.LOG2, Op.LOG10, Op.SINH, Op.COSH, Op.TANH], 0.4),
    **dict.fromkeys([Op.FACTORIAL, Op.BINOM, Op.SUM, Op.PRODUCT], 0.5),
}


def random_term(rng: Random, names: Sequence[Term], depth: int) -> Term:
    if depth <= 0 or rng.random() < 0.15:
        if rng.random() < 0.7:
            return rng.choice(names)
        return rng.choice([E, PI]) if rng.random() < 0.1 else number(rng.choice(_NUMBERS))

    def part() -> Term:
        return random_term(rng, names, depth - 1)

    match op := rng.choices(list(_WEIGHTS), list(_WEIGHTS.values()))[0]:
        case Op.POW if rng.random() < 0.7:
            return part() ** rng.choice(_EXPONENTS)
        case Op.ADD if rng.random() < 0.4:
            return part() - part()
        case Op.ADD | Op.MUL | Op.DIV | Op.POW | Op.MAX | Op.MIN:
            return make(op, part(), part())
        case Op.IF:
            return make(op, make(rng.choice(RELATIONS), part(), part()), part(), part())
        case Op.FACTORIAL:
            return make(op, random_integer(rng, names))
        case Op.BINOM:
            return make(op, random_integer(rng, names), random_integer(rng, names))
        case Op.SUM | Op.PRODUCT:
            last = make(Op.MIN, random_integer(rng, names), 6)
            body = random_term(rng, [_INDEX, *names], depth - 1)
            return make(op, _INDEX, rng.randint(0, 2), last, body)
    return make(op, part())


def random_integer(rng: Random, names: Sequence[Term]) -> Term:
    name = rng.choice(names)
    whole = name if name.sort is Sort.INT else make(rng.choice([Op.FLOOR, Op.CEIL]), name)
    return rng.choice([whole, whole, whole, whole + 1, whole - 1, number(rng.randint(0, 4))])


def random_premises(rng: Random, names: Sequence[Term], anchor: Point) -> list[Term]:
    """Bounds and relations, nearly all of which hold at `anchor`."""
    candidates = [
        make(rng.choice(RELATIONS), name, rng.choice(_BOUNDS))
        for name in names
        for _ in range(rng.choice([0, 1, 1, 2, 3]))
    ]
    for _ in range(rng.choice([0, 0, 1, 2])):
        sides = random_term(rng, names, 2), random_term(rng, names, rng.randint(0, 1))
        relation = make(rng.choice(RELATIONS), *sides)
        candidates.append(relation if rng.random() < 0.9 else make(Op.OR, relation, sides[0] > 1))
    return [
        negate(formula) if truth(formula, anchor) is False and rng.random() < 0.97 else formula
        for formula in candidates
    ]


def random_goal(rng: Random) -> Goal:
    names = rng.sample(VARIABLES, rng.choice([1, 1, 2, 2, 3]))
    anchor = random_point(rng, names)
    premises = random_premises(rng, names, anchor)

    def defined_at_anchor(draw: Callable[[], Term]) -> Term:
        """Usually so, or the claim's domain would often contradict the premises."""
        for _ in range(4):
            if truth(defined(term := draw()), anchor) is not False:
                break
        return term

    if rng.random() < 0.55:
        law = rng.choice(laws())
        claim = defined_at_anchor(lambda: _instance_of(rng, law, names))
    else:
        left = defined_at_anchor(lambda: random_term(rng, names, rng.randint(1, 3)))
        right = defined_at_anchor(lambda: random_term(rng, names, rng.randint(0, 3)))
        points = points_for(rng, Goal(tuple(names), tuple(premises), left <= right), 12)
        claim = rng.choice(list(_likely_comparisons(rng, left, right, points)))
    if rng.random() < 0.7:
        premises += [need for need in conjuncts(defined(claim)) if rng.random() < 0.9]
    return Goal(tuple(variables_of(*names, claim)), tuple(premises), claim)


def _instance_of(rng: Random, law: Term, names: Sequence[Term]) -> Term:
    values = {
        letter: random_integer(rng, names)
        if letter.name in "mn"
        else random_term(rng, names, rng.choice([0, 0, 1, 1, 2]))
        for letter in variables_of(law)
    }
    return substitute(law, values)


def _likely_comparisons(
    rng: Random, left: Term, right: Term, points: Sequence[Point]
) -> Iterator[Term]:
    """Comparisons that hold, or only just fail, at these points."""
    estimates = (estimate(left - right, point) for point in points)
    gaps = [gap for gap in estimates if gap is not None] or [Fraction(0)]
    margin = rng.choice(fractions("0 0 1/100 1 10"))
    yield make(rng.choice([Op.LE, Op.LE, Op.LT]), left, right + (max(gaps) + margin))
    yield make(rng.choice([Op.GE, Op.GE, Op.GT]), left, right + (min(gaps) - margin))
    if max(gaps) <= 0 or min(gaps) >= 0:
        yield make(rng.choice([Op.LE, Op.LT] if max(gaps) <= 0 else [Op.GE, Op.GT]), left, right)
