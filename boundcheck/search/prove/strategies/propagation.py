"""What follows at once from the facts: equations, settled disjunctions, and numeric bounds."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Final

from flint import fmpq

from boundcheck.kernel.proofs import Combination, Evident, Part, Proof, Substitute
from boundcheck.logic.formulas import disjuncts, negate
from boundcheck.logic.intervals import Interval
from boundcheck.logic.polynomials import Atom, lift
from boundcheck.logic.terms import ONE, equal
from boundcheck.search.prove.algebra import (
    Isolated,
    isolate,
    sides,
    simplest_above,
    variable_atoms,
)
from boundcheck.search.prove.context import Context, Task
from boundcheck.search.prove.facts import Fact, by_rule, range_facts, restate
from boundcheck.search.prove.tree import Move, Moves
from boundcheck.search.prove.writing import at_least_zero, term_of, term_of_atom

_ROUNDS: Final = 4


def use_equation(task: Task) -> Moves:
    """Remove a variable that an equation, or a pair of bounds, determines."""
    context, scope = task.context, task.context.scope
    for equation in _solved_equations(context):
        name, value = equation.claim.args
        if name not in scope.values and value.free.isdisjoint({name, *scope.values}):
            inner = context.substitute(name, value).task(task.claim)
            yield Move(Substitute(task.claim, equation, inner), forced=True)


def _solved_equations(context: Context) -> Iterator[Proof]:
    scope = context.scope
    for base in variable_atoms(*(fact.poly for fact in context.known.stated)):
        known = scope.range(base.poly)
        if known.low is not None and known.low == known.high:
            yield Evident(equal(term_of_atom(base), term_of(lift(known.low))))
    weak = {fact.poly: fact for fact in context.known.stated if not fact.strict}
    for poly in [poly for poly in weak if -poly in weak]:
        options = [(base, isolate(poly, base)) for base in reversed(variable_atoms(poly))]
        for base, parts in sorted(options, key=lambda pair: bool(pair[1] and pair[1].slope.free)):
            linear = parts and parts.inner is base and parts.power == 1
            if parts and linear and scope.range(parts.slope).nonzero:
                zero = context.rule("antisymmetry", term_of(poly), term_of(lift(0)))
                value = term_of(scope.divide(-parts.rest, parts.slope))
                yield restate(equal(term_of_atom(base), value), zero, term_of(parts.slope))


def use_implication(task: Task) -> Moves:
    """Open a known disjunction of which only one alternative is still possible."""
    scope = task.context.scope
    for choice, source in task.context.known.choices:
        if sum(not scope.evident(negate(option)) for option in disjuncts(choice.claim)) <= 1:
            yield Move(task.cases(choice, spent=[source]), forced=True)


def propagate(task: Task) -> Moves:
    """Carry numeric bounds from variable to variable, so that more signs become evident."""
    context = task.context
    if context.propagated:
        return
    lemmas: list[Proof] = []
    current = context
    pairs = [
        (fact, base)
        for fact in context.known.solvable
        if len(fact.poly.terms) > 1
        for base in variable_atoms(fact.poly)
    ]
    for round_ in range(_ROUNDS):
        before = len(lemmas)
        for fact, base in pairs:
            if lemma := _better_bound(current, fact, base, any_gain=round_ == 0):
                lemmas.append(lemma)
                current = current.assume(lemma.claim, implied=True)
        for fact in context.known.simplified:
            if lemma := _positive_side(current, fact):
                lemmas.append(lemma)
                current = current.assume(lemma.claim, implied=True)
        if len(lemmas) == before:
            break
    current.propagated = True
    if lemmas:
        yield Move(context.have(lemmas, task.claim), forced=True)


def _positive_side(context: Context, fact: Fact) -> Proof | None:
    """A product that is at least something positive has no factor that is 0."""
    greater, smaller = sides(fact.poly)
    if len(greater.terms) != 1 or not smaller or context.scope.range(greater).positive:
        return None
    known = context.scope.range(smaller)
    if known.positive or (fact.strict and known.nonnegative):
        return restate(at_least_zero(greater, strict=True), fact.proof)
    return None


def _better_bound(context: Context, fact: Fact, base: Atom, any_gain: bool) -> Proof | None:
    scope, parts = context.scope, isolate(fact.poly, base)
    if parts is not None and parts.inner is base and parts.power == 2:
        return _root_bound(context, fact, base, parts)
    if parts is None or parts.inner is not base or parts.power != 1:
        return None
    if not (sign := scope.range(parts.slope).sign):
        return None
    # The fact says that sign * base >= edge.
    edge = scope.divide(-parts.rest, parts.slope * sign)
    old, new = scope.range(base.poly * sign), scope.range(edge)
    if new.low is None or not _gains(old, new.low, new.low_open or fact.strict, any_gain):
        return None
    lower = range_facts(scope, edge)[0] if abs(new.low) < 1 << 300 else None
    # The range of `edge` less its bound is worked out afresh, and may come out wider.
    if lower is None or not scope.evident(lower.proof.claim):
        return None
    strict = fact.strict or lower.strict
    claim = at_least_zero(base.poly * sign - (edge - lower.poly), strict)
    if scope.evident(claim):
        return None
    slope = term_of(parts.slope * sign)
    return Combination(claim, slope, (Part(ONE, (fact.proof,)), Part(slope, (lower.proof,))))


def _root_bound(context: Context, fact: Fact, base: Atom, parts: Isolated) -> Proof | None:
    """From x^2 <= r^2 and (x - r)^2 >= 0, x <= r; and likewise on the other side."""
    scope, known = context.scope, context.scope.range(base.poly)
    if (known.low is not None and known.high is not None) or not scope.range(parts.slope).negative:
        return None
    limit = scope.divide(parts.rest, -parts.slope)
    most = scope.range(limit)
    radius = (most ** Fraction(1, 2)).high
    if radius is None or most.high is None or not 0 < radius < 1 << 100:
        return None
    if radius * radius != most.high:
        radius = simplest_above(radius)
    signed, weight = base.poly * (1 if known.high is None else -1), term_of(-parts.slope)
    pieces = (
        Part(ONE, (fact.proof,)),
        Part(weight, (by_rule("square", term_of(signed - radius)),)),
        Part(weight, (Evident(at_least_zero(lift(radius * radius) - limit)),)),
    )
    scale = term_of(parts.slope * (-2 * radius))
    return Combination(at_least_zero(lift(radius) - signed, fact.strict), scale, pieces)


def _gains(old: Interval, low: fmpq, is_open: bool, any_gain: bool) -> bool:
    if old.low is None:
        return True
    better = (low, is_open) > (old.low, old.low_open)
    return better and (any_gain or any(old.low <= mark <= low for mark in (-1, 0, 1)))
