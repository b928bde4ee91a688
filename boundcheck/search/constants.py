"""Guesses at a hidden constant, and at families of points on which no constant would do."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, product
from math import ceil
from typing import Final, NamedTuple

from boundcheck.kernel.errors import Rejected
from boundcheck.kernel.witness import Refutation, check_witness
from boundcheck.logic.binders import limits_of, whole
from boundcheck.logic.evaluation import Point
from boundcheck.logic.goal import Goal, Hidden
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import ONE, Op, Sort, Term, join, make, number, substitute, subterms

LARGE: Final[tuple[int | Fraction, ...]] = (
    1,
    2,
    4,
    10,
    30,
    100,
    300,
    *(10**k for k in (3, 4, 5, 6, 7, 8, 9, 12, 15)),
)
SMALL: Final[tuple[int | Fraction, ...]] = tuple(1 / Fraction(large) for large in LARGE[1:])
POWERS: Final = (0, 1, 2, 3, 4)
_RUNGS_A_SHAPE: Final = 1.5  # how much larger a multiple is tried before a less simple form
_MOST_MOVING: Final = 3
_TRIALS: Final = (1000, Fraction(1, 100), 1, 30, 10**6)


class Candidate(NamedTuple):
    """Values for the unknowns. Those on one `ladder` differ only by a factor."""

    ladder: object
    rung: int
    values: Point


def forms(goal: Goal, hidden: Hidden) -> list[Term]:
    """Positive terms in what the constant may depend on, of which it may be a multiple."""
    if hidden.guess is not None:
        return [hidden.guess]
    allowed = frozenset(hidden.depends)
    scope = Scope().assume(*(premise for premise in goal.premises if premise.free <= allowed))
    numbers = [part for part in subterms(goal.claim, *goal.premises) if part.sort is not Sort.BOOL]
    parts = [p for p in numbers if p.free and p.free <= allowed and p.sort in (Sort.REAL, Sort.INT)]
    parts += [name - 1 for name in hidden.depends] + [1 - name for name in hidden.depends]
    positive = [part for part in parts if scope.evident(part > 0)]
    sizes = [name if scope.evident(name >= 0) else make(Op.ABS, name) for name in hidden.depends]
    if not sizes:
        return [ONE]
    growing = join(Op.ADD, [ONE, *sizes])
    both = join(Op.ADD, [growing, *(1 / part for part in positive)])
    simple = [form for part in positive[:4] for form in (part, 1 / part)]
    return list(dict.fromkeys([ONE, *simple, growing, both, growing**2, both**2, both**4]))


def candidates(goal: Goal, hidden: Hidden) -> list[Candidate]:
    """Simple forms, low powers and small multiples first."""
    shapes = product(forms(goal, hidden), POWERS if hidden.power is not None else (0,))
    ladders = (LARGE, SMALL) if hidden.is_named else (LARGE,)
    ranked = [
        (
            rung + _RUNGS_A_SHAPE * rank,
            Candidate((rank, ladder), rung, _values(hidden, multiple(factor, form), power)),
        )
        for rank, (form, power) in enumerate(shapes)
        for ladder in ladders
        for rung, factor in enumerate(ladder)
    ]
    return [candidate for _, candidate in sorted(ranked, key=lambda pair: pair[0])]


def _values(hidden: Hidden, constant: Term, power: int) -> Point:
    return dict(zip(hidden.unknowns, (constant, number(power)), strict=False))


def multiple(factor: int | Fraction, form: Term) -> Term:
    return number(factor) if form is ONE else form if factor == 1 else number(factor) * form


def families(goal: Goal, hidden: Hidden, starts: Sequence[Point]) -> Iterator[Point | None]:
    """Points in terms of the constant, that fail at each value tried. None is a pause."""
    t = 2 * join(Op.ADD, hidden.unknowns) + 2
    premises = join(Op.AND, goal.premises)
    names = [
        v for v in goal.variables if v.sort in (Sort.REAL, Sort.INT) and v not in hidden.depends
    ]
    limits = {name: limits_of(name, premises) for name in names}
    tied = {name: low for name, (low, high) in limits.items() if low is not None and low is high}
    rates = [t, t**2, t**4, make(Op.EXP, t), make(Op.EXP, t**2)]
    paths = [*(path for rate in rates for path in (rate, 1 / rate)), 1 - 1 / t, 1 + 1 / t]
    moves = {
        name: [*(end for end in limits[name] if end is not None), *paths]
        for name in sorted(names, key=lambda name: name not in goal.claim.free)
        if name not in tied
    }
    for count in range(_MOST_MOVING + 1):
        for moving, start in product(combinations(moves, count), starts):
            for chosen in product(*(moves[name] for name in moving)):
                family = _resolved({**start, **tied, **dict(zip(moving, chosen, strict=True))})
                fails = all(_fails(goal, hidden, family, trial) for trial in _TRIALS)
                yield family if fails else None


def _resolved(values: dict[Term, Term]) -> Point:
    """Each value without the other variables, as far as a few substitutions achieve."""
    values = {v: whole(Op.CEIL, t) if v.sort is Sort.INT else t for v, t in values.items()}
    for _ in range(2):
        values = {name: substitute(value, values) for name, value in values.items()}
    return values


def member(hidden: Hidden, family: Point, constant: int | Fraction) -> tuple[Point, Point]:
    """Values for the unknowns, and the family's point for them."""
    values = _values(hidden, number(constant), ceil(constant))
    return values, {name: substitute(value, values) for name, value in family.items()}


def _fails(goal: Goal, hidden: Hidden, family: Point, constant: int | Fraction) -> bool:
    values, point = member(hidden, family, constant)
    with suppress(Rejected):
        return isinstance(check_witness(goal, {**point, **values}), Refutation)
    return False
