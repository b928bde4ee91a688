"""Proving that a polynomial whose normal form is 0 is 0.

Each unknown that is not in normal form has an equation with simpler ones. So has each root,
inverse and absolute value. Dividing by these equations in turn leaves nothing, and the quotients
are the proof.
"""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import reduce
from graphlib import CycleError, TopologicalSorter
from math import lcm
from typing import TYPE_CHECKING, NamedTuple

from flint import fmpq

from boundcheck.export.coq import facts
from boundcheck.export.coq.facts import NOTHING, UNIT, Fact, Lazy, plus, scale, times
from boundcheck.export.coq.laws import variant
from boundcheck.export.coq.syntax import (
    Untranslatable,
    expanded,
    slot,
    unknown,
    written,
    written_root,
)
from boundcheck.logic.factoring import is_zero, prime_powers, reduced
from boundcheck.logic.polynomials import Atom, Exponent, Poly, fraction, monomial
from boundcheck.logic.printing import show
from boundcheck.logic.terms import Op, Term, equal, make, number, with_args

if TYPE_CHECKING:
    from boundcheck.export.coq.context import Context


class Equation(NamedTuple):
    """The fact's gap is 0. It has `lead`, which is not 0, times the unknown to the `degree`."""

    fact: Fact
    degree: int = 1
    lead: Fact = UNIT


class Rewriter:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._equations: dict[tuple[Term, Poly], Equation | None] = {}
        self._open: set[Term] = set()

    def vanishes(self, poly: Poly) -> tuple[Fact, Fact]:
        """A nonzero divisor and a zero, the first of which times `poly` is the second."""
        divisor, zero = UNIT, NOTHING
        equations, failures = self._equations_below(poly)
        for base, (fact, degree, lead) in equations:
            while top := _top(poly, base, degree):
                poly = poly * lead.gap - top * fact.gap
                divisor, zero = times(lead, divisor), plus(times(lead, zero), scale(top, fact))
        if poly:
            left = f"the translation cannot cancel {show(written(poly)):.80}"
            raise failures[0] if failures else Untranslatable(left)
        return divisor, zero

    def _equations_below(self, poly: Poly) -> tuple[list[tuple[Atom, Equation]], list[Exception]]:
        """Each comes before those of the unknowns in it. One that fails may not be needed."""
        found: dict[Term, Equation | None] = {}
        failures: list[Exception] = []

        def visit(terms: Iterable[Term]) -> None:
            for term in terms:
                if term not in found:
                    try:
                        found[term] = self._equation(term)
                    except Untranslatable as failure:
                        found[term] = None
                        failures.append(failure)
                    visit(_unknowns(found[term]))

        visit(written_root(base, 1) for base in poly.atoms)
        roots: dict[Term, dict[Term, int]] = {}
        for term, equation in found.items():
            if equation and equation.degree > 1 and term.op is Op.POW:
                roots.setdefault(term.args[0], {})[term] = equation.degree
        for radicand, degrees in roots.items():
            common = lcm(*degrees.values())
            visit([finest := radicand ** number(Fraction(1, common))])
            for root in (root for root in degrees if root is not finest):
                found[root] = self._in_finer_root(root, finest, common // degrees[root])
        below = {term: [t for t in _unknowns(found[term]) if t is not term] for term in found}
        try:
            order = list(TopologicalSorter(below).static_order())
        except CycleError:
            raise Untranslatable("the translation went round in a circle") from None
        return [(unknown(t), equation) for t in order[::-1] if (equation := found[t])], failures

    def _in_finer_root(self, root: Term, finer: Term, power: int) -> Equation:
        sign = self._context.law("power_nonnegative", finer.args)
        sign = self._context.law("power_nonnegative", [finer, number(power)], sign)
        return Equation(self._root_is(root, finer**power, sign))

    def _equation(self, term: Term) -> Equation | None:
        key = term, self._context.normal(term)
        for context in self._context.lineage():
            if key in context.rewriter._equations:
                return context.rewriter._equations[key]
        facts.require(term not in self._open, "the translation went round in a circle")
        self._open.add(term)
        try:
            if expanded(written(key[1])) == unknown(term).poly:
                found = self._definition(term, key[1])
            else:
                found = Equation(self._normalised(*key))
        finally:
            self._open.remove(term)
        self._equations[key] = found
        return found

    def _definition(self, term: Term, form: Poly) -> Equation | None:
        """For an unknown that is in normal form."""
        ((_, power),) = form.lead.powers.items()
        if power < 0:
            nonzero = self._context.evident(make(Op.NE, term.args[1], 0))
            return Equation(self._context.law("inverse", term.args[1:], nonzero), 1, nonzero)
        if power != 1:
            return Equation(self._power_of_root(term), power.denominator)
        if term.op is Op.ABS:
            return Equation(self._context.law("abs_square", term.args), 2)
        return None

    def _normalised(self, term: Term, form: Poly) -> Fact:
        """That an unknown equals something nearer to its normal form."""
        context, target, args = self._context, written(form), term.args
        forms = [context.normal(arg) for arg in args]
        match term.op:
            case Op.VARIABLE:
                return context.values[term][1]()
            case Op.DIV if context.range(forms[1]).nonzero:
                nonzero = context.evident(make(Op.NE, args[1], 0))
                return context.by(
                    equal(term, target), context.law("inverse", args[1:], nonzero), nonzero
                )
            case Op.SQRT:
                return context.law("sqrt_power", args)
            case Op.EXP:
                known = self._logarithm(form)
                return context.law("exp_is", [args[0], target, _exponent(known)], known, NOTHING)
            case Op.LN if context.range(forms[0]).positive:
                known = self._logarithm(forms[0])
                return context.law("ln_is", [args[0], _exponent(known)], known)
            case Op.POW if found := self._power(term, forms[0], reduced(forms[1]), target):
                return found
            case Op.ABS:
                return context.law("abs_is", [args[0], target], None, NOTHING)
            case Op.MAX | Op.MIN:
                plain = make(term.op, *(written(reduced(arm)) for arm in forms))
                return (
                    self._same_arms(term, target) if plain is term else self._congruent(term, plain)
                )
            case Op.FLOOR | Op.CEIL:
                return self._rounded(term, form, forms[0])
        facts.require(target.op is term.op, f"the translation cannot simplify {show(term):.80}")
        return self._congruent(term, target)

    def _congruent(self, term: Term, target: Term) -> Fact:
        """The same function at equal arguments."""
        found, args = NOTHING, list(term.args)
        for position, new in enumerate(target.args):
            if args[position] is not new:
                slots = [slot(0 if at == position else at + 1) for at in range(len(args))]
                equation = self._context.by(equal(args[position], new))
                found = plus(found, facts.same(with_args(term, slots), equation, args))
                args[position] = new
        return found

    def _same_arms(self, term: Term, target: Term) -> Fact:
        """Each arm of either maximum is at most some arm of the other. Likewise for minima."""
        context = self._context
        within, beyond = (Op.LE, Op.GE) if term.op is Op.MAX else (Op.GE, Op.LE)

        def plan(goal: Term) -> Lazy | None:
            left, right = goal.args
            if left.op is term.op:
                return context.fold(goal, plan)
            if goal.op is within and right.op is term.op:
                turned = plan(make(beyond, right, left))
                return turned and Lazy(lambda: context.by(goal, turned()))
            return context.plan(goal)

        goals = make(within, term, target), make(within, target, term)
        proofs = [context.proved(plan(goal), goal) for goal in goals]
        return context.law(
            "antisymmetry", [term, target], *(proofs if within is Op.LE else proofs[::-1])
        )

    def _power(self, term: Term, base: Poly, exponent: Poly, target: Term) -> Fact | None:
        context, value, known = self._context, exponent.rational, self._context.range(base)
        if value is None:
            if known.positive:
                return context.law("power_exp", term.args)
            return context.law("zero_power", term.args) if target is number(0) else None
        if (literal := number(fraction(value))) is not term.args[1]:
            return self._congruent(term, term.args[0] ** literal)
        if value.q == 1 and known.nonzero:
            return context.law("power_negative", [*term.args, number(-literal.value)])
        if value > 0 and known.nonnegative:
            return self._root_is(term, target)
        return context.law("power_exp", term.args) if known.positive else None

    def _power_of_root(self, root: Term) -> Fact:
        """(x^(p/q))^q = x^p."""
        value = root.args[1].value
        args = [*root.args, number(value.denominator), number(value.numerator)]
        return self._context.law("power_power", args)

    def _root_is(self, root: Term, target: Term, target_sign: Fact | None = None) -> Fact:
        context, degree = self._context, number(root.args[1].value.denominator)
        sign = context.law("power_nonnegative", root.args)
        name, args = variant("cancel_power", Op.EQ), [root, target, degree]
        return context.law(name, args, sign, target_sign, None, self._power_of_root(root))

    def _rounded(self, term: Term, form: Poly, argument: Poly) -> Fact:
        """The normal form is an integer, plus perhaps the rest of the argument rounded."""
        context, name = self._context, f"{term.op}_is"
        for base in form.atoms:
            if base.op is term.op and is_zero(form - base.poly + base.args[0] - argument):
                near = context.law(f"{term.op}_bounds", [written(base.args[0])])
                order = (1, 0) if term.op is Op.FLOOR else (0, 1)
                halves = [facts.half(near, index) for index in order]
                return context.law(name, [*term.args, written(form)], None, *halves)
        return context.law(name, [*term.args, written(form)])

    def _logarithm(self, positive: Poly) -> Fact:
        """A term with this normal form is exp(x), for a sum x of the logarithms of its factors."""
        context = self._context
        coefficient, powers = context._magnitudes(positive)
        facts.require(coefficient > fmpq(0))

        def product(first: Fact, second: Fact) -> Fact:
            return context.law("log_mul", [*_sides(first), *_sides(second)], first, second)

        factors = [*powers.items(), *prime_powers(coefficient).items()]
        parts = [self._logarithm_of_power(base, power) for base, power in factors if power]
        return reduce(product, parts) if parts else context.law("log_one", [])

    def _logarithm_of_power(self, base: Atom, power: Exponent) -> Fact:
        context, term = self._context, written_root(base, 1)
        found = (
            context.by(equal(term, term)) if base.op is Op.EXP else context.law("log_ln", [term])
        )
        if power.denominator > 1:
            root = number(Fraction(1, power.denominator))
            found = context.law("log_power", [*_sides(found), root], found)
        if power < 0:
            found = context.law("log_inverse", _sides(found), found)
        if abs(power.numerator) > 1:
            found = context.law("log_power", [*_sides(found), number(abs(power.numerator))], found)
        return found


def _unknowns(equation: Equation | None) -> list[Term]:
    return [written_root(base, 1) for base in equation.fact.gap.atoms] if equation else []


def _exponent(fact: Fact) -> Term:
    return fact.formula.args[1].args[0]


def _sides(fact: Fact) -> tuple[Term, Term]:
    """The a and the x of a = exp(x)."""
    return fact.formula.args[0], _exponent(fact)


def _top(poly: Poly, base: Atom, degree: int) -> Poly:
    """The terms that have the highest power of `base`, over its power `degree`, if that divides."""
    highest = max([part.powers.get(base, 0) for part in poly.terms], default=0)
    if highest < degree:
        return Poly({})
    return Poly(
        {
            monomial({**part.powers, base: highest - degree}): c
            for part, c in poly.terms.items()
            if part.powers.get(base, 0) == highest
        }
    )
