"""Proofs for the Coq library's checker.

Each function here makes the tests that the checker will make, and raises `Untranslatable` where
one fails. That is why an export compiles, although Coq is not run to make it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import count
from typing import Any, Final

from flint import fmpq

from boundcheck.export.coq.syntax import (
    FALSITY,
    MAX_TERMS,
    Untranslatable,
    expanded,
    pushed,
    slot,
    written,
)
from boundcheck.logic.polynomials import Poly, fraction, lift
from boundcheck.logic.terms import COMPARISONS, Op, Term, equal, make, number, substitute

_SIGNS: Final = {Op.LT: Op.GT, Op.LE: Op.GE}
_BITS: Final = 112
_SQUARINGS: Final = 56
_serials: Final = count()


@dataclass(frozen=True, slots=True)
class Law:
    """A constant of the Coq type `law`. Its formulas are in `slot`s."""

    name: str
    conditions: tuple[Term, ...]
    conclusion: Term


@dataclass(frozen=True, slots=True, eq=False)
class Hypothesis:
    """One that is made later is bound further inside a proof."""

    serial: int = field(default_factory=lambda: next(_serials))


class Fact:
    """A constructor of the Coq type `proof`, at its arguments.

    It proves a `formula`, or just that a polynomial has a `sign`: >, >=, = or != 0. For a
    comparison, that polynomial is the `gap` from its lesser side to its greater.
    """

    __slots__ = ("_formula", "_gap", "args", "hypotheses", "rule", "sign")

    def __init__(self, rule: str, args: Sequence[Any], shows: Term | tuple[Op, Poly]) -> None:
        self.rule, self.args = rule, tuple(args)
        self._formula = shows if isinstance(shows, Term) else None
        self._gap = None if isinstance(shows, Term) else shows[1]
        self.sign = sign_of(shows) if isinstance(shows, Term) else shows[0]
        if self._gap is not None and len(self._gap.terms) > MAX_TERMS:
            raise Untranslatable(f"a polynomial has over {MAX_TERMS} terms")
        inner = [arg.hypotheses for arg in args if isinstance(arg, Fact)]
        named = {arg for arg in args if isinstance(arg, Hypothesis)}
        self.hypotheses: frozenset[Hypothesis] = (
            frozenset[Hypothesis]().union(*inner) - named if inner else frozenset(named)
        )

    @property
    def formula(self) -> Term:
        require(self._formula is not None)
        return self._formula  # type: ignore[return-value]

    @property
    def gap(self) -> Poly:
        if self._gap is None:
            self._gap = gap_of(self.formula)
        return self._gap

    def proves(self, formula: Term) -> bool:
        return self._formula is formula


class Lazy:
    """A fact that is worked out when it is first needed, which most never are."""

    __slots__ = ("_fact", "_prove")

    def __init__(self, prove: Callable[[], Fact]) -> None:
        self._prove: Callable[[], Fact] | None = prove
        self._fact: Fact | None = None

    def __call__(self) -> Fact:
        if self._fact is None:
            prove, self._prove = self._prove, None
            if prove is None:
                raise Untranslatable("the translation went round in a circle")
            try:
                self._fact = prove()
            finally:
                self._prove = prove
        return self._fact


def ready(fact: Fact) -> Lazy:
    return Lazy(lambda: fact)


def require(holds: bool, reason: str = "the translation lost track of a formula") -> None:
    if not holds:
        raise Untranslatable(reason)


def sign_of(formula: Term) -> Op:
    return _SIGNS.get(formula.op, formula.op)


def gap_of(comparison: Term) -> Poly:
    require(comparison.op in COMPARISONS)
    left, right = map(expanded, comparison.args)
    return right - left if comparison.op in _SIGNS else left - right


# Logic


def assumed(hypothesis: Hypothesis, formula: Term) -> Fact:
    return Fact("Fact", [hypothesis], formula)


def use(law: Law, args: Sequence[Term], prove: Callable[[int, Term], Fact]) -> Fact:
    """The law at these arguments. `prove` is given each condition, and its position."""
    values = {slot(index): arg for index, arg in enumerate(args)}
    conclusion = substitute(pushed(law.conclusion), values)
    fact = Fact("Use", [law, tuple(args)], conclusion)
    for position, schema in enumerate(law.conditions):
        condition = substitute(pushed(schema), values)
        premise = prove(position, condition)
        require(premise.proves(condition))
        fact = Fact("Apply", [fact, premise], conclusion)
    return fact


def half(fact: Fact, index: int) -> Fact:
    require(fact.formula.op is Op.AND)
    return Fact(("First", "Second")[index], [fact], fact.formula.args[index])


def both(first: Fact, second: Fact) -> Fact:
    return Fact("Both", [first, second], make(Op.AND, first.formula, second.formula))


def one_of(goal: Term, fact: Fact) -> Fact:
    left, right = goal.args
    require(goal.op is Op.OR and (fact.proves(left) or fact.proves(right)))
    return (
        Fact("Left", [fact, right], goal)
        if fact.proves(left)
        else Fact("Right", [left, fact], goal)
    )


def either(formula: Term) -> Fact:
    return Fact("Either", [formula], make(Op.OR, formula, pushed(formula, False)))


def cases(disjunction: Fact, branch: Callable[[Fact], Fact]) -> Fact:
    require(disjunction.formula.op is Op.OR)
    hypotheses = Hypothesis(), Hypothesis()
    left, right = map(branch, map(assumed, hypotheses, disjunction.formula.args))
    require(right.proves(left.formula))
    for hypothesis, arm in zip(hypotheses, (left, right), strict=True):
        if hypothesis not in arm.hypotheses:
            return arm
    return Fact("Cases", [disjunction, hypotheses[0], left, hypotheses[1], right], left.formula)


def absurd(goal: Term, falsity: Fact) -> Fact:
    require(falsity.proves(FALSITY))
    return falsity if goal is FALSITY else Fact("Absurd", [goal, falsity], goal)


def same(context: Term, equation: Fact, others: Sequence[Term] = ()) -> Fact:
    """Both sides of an equation in the first slot of a term, and `others` in the rest."""
    require(equation.formula.op is Op.EQ)
    sides = (
        substitute(context, {slot(index): arg for index, arg in enumerate([side, *others])})
        for side in equation.formula.args
    )
    return Fact("Same", [context, tuple(others), equation], equal(*sides))


# Signs

NOTHING: Final = Fact("Nothing", [], (Op.EQ, lift(0)))
UNIT: Final = Fact("Unit", [], (Op.GT, lift(1)))


def constant(value: fmpq) -> Fact:
    if value in (0, 1):
        return UNIT if value else NOTHING
    sign = Op.GT if value > 0 else Op.NE if value else Op.EQ
    return Fact("Const", [number(fraction(value))], (sign, lift(value)))


def square(term: Term) -> Fact:
    return Fact("Square", [term], (Op.GE, expanded(term) * expanded(term)))


def scale(factor: Poly, equation: Fact) -> Fact:
    require(equation.sign is Op.EQ)
    if factor == UNIT.gap or equation is NOTHING:
        return equation
    return Fact("Scale", [written(factor), equation], (Op.EQ, factor * equation.gap))


def plus(first: Fact, second: Fact) -> Fact:
    if NOTHING in (first, second):
        return second if first is NOTHING else first
    signs = [fact.sign for fact in (first, second) if fact.sign is not Op.EQ]
    require(len(signs) <= 1 or set(signs) <= {Op.GT, Op.GE})
    sign = Op.GT if Op.GT in signs else signs[0] if signs else Op.EQ
    return Fact("Plus", [first, second], (sign, first.gap + second.gap))


def times(first: Fact, second: Fact) -> Fact:
    if NOTHING in (first, second):
        return NOTHING
    if UNIT in (first, second):
        return second if first is UNIT else first
    signs = {first.sign, second.sign}
    signs = {Op.EQ} if Op.EQ in signs else signs - {Op.GT} or {Op.GT}
    require(len(signs) == 1)
    return Fact("Times", [first, second], (signs.pop(), first.gap * second.gap))


def scaled(value: fmpq, fact: Fact) -> Fact:
    return times(constant(value), fact)


def rearranged(goal: Term, multiplier: Fact, fact: Fact, divisor: Fact, zero: Fact) -> Fact:
    """`divisor*(multiplier*goal - fact) = zero`, so the fact's sign gives the goal's."""
    match sign_of(goal):
        case Op.GT:
            follows = fact.sign is Op.GT and multiplier.sign is Op.GT
        case Op.GE:
            follows = fact.sign is not Op.NE and multiplier.sign is Op.GT
        case Op.EQ:
            follows = fact.sign is Op.EQ and multiplier.sign in (Op.GT, Op.NE)
        case _:
            follows = fact.sign in (Op.GT, Op.NE)
    require(follows and divisor.sign in (Op.GT, Op.NE) and zero.sign is Op.EQ)
    require(divisor.gap * (multiplier.gap * gap_of(goal) - fact.gap) == zero.gap)
    if (multiplier, divisor, zero) == (UNIT, UNIT, NOTHING):
        return Fact("As", [goal, fact], goal)
    return Fact("By", [goal, multiplier, fact, divisor, zero], goal)


# Numbers


def whole(value: int) -> Fact:
    return Fact("Whole", [value], equal(make(Op.FLOOR, value), value))


def least_exp(exponent: Fraction) -> Fraction:
    """What the library's `below_exp` computes."""
    require(exponent < 10_000, "a constant is too large to enclose")
    value = max(0, 2**_BITS + exponent * 2 ** (_BITS - _SQUARINGS) // 1)
    for _ in range(_SQUARINGS):
        value = value * value >> _BITS
    return Fraction(value, 2**_BITS)


def below_exp(bound: Fraction, exponent: Fraction) -> Fact:
    require(bound <= least_exp(exponent))
    args = number(bound), number(exponent)
    return Fact("BelowExp", args, args[0] <= make(Op.EXP, args[1]))
