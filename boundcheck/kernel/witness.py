"""Confirm that a point meets a goal's premises, and that the claim fails there."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from boundcheck.kernel import models
from boundcheck.kernel.errors import Rejected
from boundcheck.logic.binders import is_scalar, opened
from boundcheck.logic.decimals import describe_sides
from boundcheck.logic.domains import is_integer
from boundcheck.logic.evaluation import Evaluator, Point, Undefined, decide, holds
from boundcheck.logic.goal import Goal
from boundcheck.logic.reals import Undecided
from boundcheck.logic.terms import (
    COMPARISONS,
    CONNECTIVES,
    FALSE,
    SCALARS,
    TRUE,
    Op,
    Sort,
    Term,
    subterms,
)


@dataclass(frozen=True, slots=True)
class Refutation:
    """The claim is defined and false. `sides` pairs each side that was compared with its value."""

    sides: tuple[tuple[Term, str], ...]


@dataclass(frozen=True, slots=True)
class Undefinedness:
    """The claim is undefined, because `subterm` is."""

    subterm: Term


def check_point(variables: Sequence[Term], premises: Sequence[Term], point: Point) -> None:
    """Raise `Rejected` unless the point gives each variable a value and meets every premise."""
    for variable in variables:
        if variable not in point:
            raise Rejected(f"the point gives {variable.name} no value")
    for variable, value in point.items():
        _check_value(variable, value)
    _refuse_roots(premises)

    def check_premises(at: Evaluator) -> None:
        for position, premise in enumerate(premises, 1):
            try:
                if not (at.holds(premise) if is_scalar(premise) else models.truth(premise, point)):
                    raise Rejected(f"premise {position} is false at the point")
            except Undefined:
                raise Rejected(f"premise {position} is undefined at the point") from None

    try:
        decide(point, check_premises)
    except Undecided as error:
        raise Rejected(f"could not confirm the premises at the point: {error}") from error


def check_witness(goal: Goal, point: Point) -> Refutation | Undefinedness:
    """How the claim fails at a point that meets the premises. Otherwise raises `Rejected`.

    The point may also say where a `forall` fails, by the names that `opened` gives its variables.
    """
    check_point(goal.variables, goal.premises, point)
    _refuse_roots([goal.claim])
    names, claim = opened(goal.claim, frozenset(goal.variables))
    if not all(name in point for name in names):
        claim = goal.claim
    try:
        if holds(claim, point) if is_scalar(claim) else models.truth(claim, point):
            raise Rejected("the claim is true at the point")
        try:
            return decide(point, lambda at: _refutation(claim, at, point))
        except Undecided:
            if is_scalar(claim):
                raise
            return Refutation(())  # it was a proof that showed the failure
    except Undefined as error:
        return Undefinedness(error.subterm)
    except Undecided as error:
        raise Rejected(f"could not decide the claim at the point: {error}") from error


@lru_cache(maxsize=1 << 10)
def _check_value(variable: Term, value: Term) -> None:
    name = variable.name
    if variable.op is not Op.VARIABLE or value.free:
        raise Rejected(f"the value of {name} must be a closed term")
    if variable.sort not in SCALARS:
        _refuse_roots([value] if value.op is Op.LAMBDA else [])
        models.check_function(variable, value)
        return
    if variable.sort is Sort.BOOL:
        if value is not TRUE and value is not FALSE:
            raise Rejected(f"the value of {name} must be true or false")
        return
    if value.sort not in (Sort.REAL, Sort.INT):
        raise Rejected(f"the value of {name} must be a number")
    try:
        if value.op is not Op.NUMBER:
            decide({}, lambda at: at.value(value))
        if variable.sort is Sort.INT and not holds(is_integer(value), {}):
            raise Rejected(f"the value of {name} must be an integer")
    except Undefined:
        raise Rejected(f"the value of {name} is undefined") from None
    except Undecided as error:
        raise Rejected(f"could not evaluate {name}: {error}") from None


def _refuse_roots(statements: Sequence[Term]) -> None:
    # Proofs take `root` to be undefined, so a witness must not give it a meaning in a statement.
    if any(map(_has_root, statements)):
        raise Rejected("`root` may only name the value of a variable")


@lru_cache(maxsize=1 << 12)
def _has_root(statement: Term) -> bool:
    return any(term.op is Op.ROOT for term in subterms(statement))


def _refutation(claim: Term, at: Evaluator, point: Point) -> Refutation:
    sides: dict[Term, str] = {}
    for comparison in _deciding(
        claim, lambda part: at.holds(models.written_in(part, point)), set()
    ):
        left, right = (models.written_in(side, point) for side in comparison.args)
        texts = describe_sides(at.value(left), at.value(right), at.compare(left, right))
        for side, text in zip(comparison.args, texts, strict=True):
            sides[side] = max(text, sides.get(side, ""), key=len)
    return Refutation(tuple(sides.items()))


def _deciding(formula: Term, is_true: Callable[[Term], bool], seen: set[Term]) -> Iterator[Term]:
    """The comparisons that give a formula its truth value."""
    if formula in seen or formula.op not in COMPARISONS | CONNECTIVES:
        return
    seen.add(formula)
    truth, parts = is_true(formula), formula.args
    if formula.op in COMPARISONS:
        yield formula
        return
    if formula.op is (Op.OR if truth else Op.AND):
        parts = (next(part for part in parts if is_true(part) == truth),)
    elif formula.op is Op.IMPLIES:
        parts = parts[1:] if is_true(parts[0]) else parts[:1]
    for part in parts:
        yield from _deciding(part, is_true, seen)
