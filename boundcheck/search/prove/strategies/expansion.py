"""Removing an atom from a polynomial: expanding about its bounds, or completing a square."""

from collections.abc import Iterator
from fractions import Fraction
from math import comb
from typing import Final, NamedTuple

from flint import fmpq

from boundcheck.kernel.proofs import Combination, Part, Proof
from boundcheck.logic.polynomials import ZERO, Atom, Poly, power_product, total
from boundcheck.logic.terms import ONE, Op
from boundcheck.search.prove.algebra import by_power, common_step, varying_atoms
from boundcheck.search.prove.context import Task
from boundcheck.search.prove.facts import Fact, by_rule, restate
from boundcheck.search.prove.floats import Approx
from boundcheck.search.prove.tree import Move, Moves
from boundcheck.search.prove.writing import at_least_zero, term_of

_MAX_DEGREE: Final = 40


class Univariate(NamedTuple):
    """The sum of coefficients[k] * unit^k, where `unit` is a power of `base`."""

    base: Atom
    unit: Poly
    coefficients: list[Poly]


def _univariate_views(poly: Poly) -> Iterator[Univariate]:
    for base in poly.atoms:
        powers = by_power(poly, base)
        if base.free and min(powers) >= 0:
            step = common_step(powers)
            for size in dict.fromkeys(
                [step, Fraction(1, step.denominator)] if step > 1 else [step]
            ):
                if (degree := int(max(powers) / size)) <= _MAX_DEGREE:
                    coefficients = [powers.get(size * k, ZERO) for k in range(degree + 1)]
                    yield Univariate(base, power_product({base: size}), coefficients)


class Bound(NamedTuple):
    """`fact` is slope * (unit - value), and `side` is the sign of the slope."""

    fact: Fact
    slope: Poly
    rest: Poly
    side: int


def _height(poly: Poly) -> int:
    return max(c.q.bit_length() for c in poly.terms.values())


def _bounds(task: Task, view: Univariate) -> list[Bound]:
    context, found = task.context, {}
    power = view.unit.lead.powers.get(view.base)
    for fact in [*task.facts, *context.known.range_facts(view.unit)] if power else []:
        if view.base.free <= fact.poly.free:
            powers = by_power(fact.poly, view.base)
            if power in powers and powers.keys() <= {0, power}:
                slope = powers[power]
                if side := context.sign(slope):
                    found[fact.poly] = Bound(fact, slope, powers.get(0, ZERO), side)
    # Of two bounds that are nearly the same, the first is kept: let it be the exact or strict one.
    return sorted(found.values(), key=lambda b: (_height(b.fact.poly) > 16, not b.fact.strict))


def _shifted(coefficients: list[Poly], value: Poly, side: int) -> list[Poly]:
    """The coefficients in powers of side * (unit - value)."""
    powers = [value**0]
    for _ in coefficients[1:]:
        powers.append(powers[-1] * value)
    return [
        total(a * powers[j - k] * comb(j, k) for j, a in enumerate(coefficients) if j >= k)
        * side**k
        for k in range(len(coefficients))
    ]


def _divided(coefficients: list[Poly], value: Poly) -> list[Poly]:
    """The value at `value`, and then the coefficients of the quotient by (unit - value)."""
    running = [coefficients[-1]]
    for coefficient in reversed(coefficients[:-1]):
        running.append(coefficient + running[-1] * value)
    return running[::-1]


def _assemble(coefficients: list[Poly], unit: Poly) -> Poly:
    return total(coefficient * unit**k for k, coefficient in enumerate(coefficients))


def _are_close(first: Approx, second: Approx) -> bool:
    """Whether two bounds are the same but for rounding, as ln 2 and 0.693147 are."""
    return bool((abs(first.value - second.value) <= 1e-5 * abs(first.value)).all())


def about_bounds(task: Task) -> Moves:
    """p = p(b) + (w - b) * q, where w >= b is known: show p(b) >= 0 and q >= 0."""
    context = task.context
    for view in _univariate_views(task.poly):
        values = [context.values(coefficient) for coefficient in view.coefficients]
        unit, holding = context.values(view.unit), []
        met: list[tuple[int, Approx]] = []
        for bound in _bounds(task, view):
            edge = -context.values(bound.rest) / context.values(bound.slope)
            if any(bound.side == side and _are_close(edge, other) for side, other in met):
                continue
            met.append((bound.side, edge))
            at_edge, quotient = values[-1], None
            for value in reversed(values[:-1]):
                quotient = at_edge if quotient is None else quotient * unit + at_edge
                at_edge = at_edge * edge + value
            if at_edge.nonnegative and quotient is not None:
                holding.append(bound)
                if quotient.scaled(bound.side).nonnegative:
                    yield from _about(task, view, bound, bool(at_edge.near_zero.any()))
        yield from _between(task, view, holding)


def _gap(task: Task, view: Univariate, bound: Bound) -> tuple[Poly, Proof]:
    value = task.context.scope.divide(-bound.rest, bound.slope)
    claim = at_least_zero((view.unit - value) * bound.side, bound.fact.strict)
    return value, restate(claim, bound.fact.proof, term_of(bound.slope * bound.side))


def _about(task: Task, view: Univariate, bound: Bound, tight: bool) -> Moves:
    context = task.context
    if not context.scope.range(bound.slope).sign:
        yield Move(task.given_positive(bound.slope * bound.side), 1.5)
        return
    value, gap = _gap(task, view, bound)
    # If the atom stays behind in other atoms, part of what is known about it is thrown away.
    cost = 0.4 + 0.6 * any(view.base in varying_atoms(poly) for poly in view.coefficients)
    shifted = _shifted(view.coefficients, value, bound.side)
    by_slope = task.strict and bound.fact.strict and tight
    if not all(context.values(poly).nonnegative for poly in shifted[1:]) or by_slope:
        quotient = _assemble(_divided(view.coefficients, value)[1:], view.unit) * bound.side
        shifted, cost = [shifted[0], quotient], cost + 0.5 * (len(shifted) > 2)
    strict_index = -1 if not task.strict else 1 if by_slope else 0
    parts = [
        Part(ONE, (context.show(poly, k == strict_index), *[gap] * k))
        for k, poly in enumerate(shifted)
        if poly or k == strict_index
    ]
    yield Move(Combination(task.claim, ONE, tuple(parts)), cost)


def _between(task: Task, view: Univariate, bounds: list[Bound]) -> Moves:
    """Interpolate between a lower and an upper bound, at both of which the claim seems to hold."""
    context, scope = task.context, task.context.scope
    usable = [bound for bound in bounds if scope.range(bound.slope).sign]
    lower, upper = ([b for b in usable if b.side == side] for side in (1, -1))
    linear = len(view.coefficients) == 2
    if not lower or not upper or (linear and context.sign(view.coefficients[1])):
        return
    (low, above), (high, below) = _gap(task, view, lower[0]), _gap(task, view, upper[0])
    if not scope.range(high - low).positive:
        if linear:
            yield Move(task.split(at_least_zero(view.coefficients[1])), 1.5)
        return
    at_low, *quotient = _divided(view.coefficients, low)
    at_high, bulge = (
        _divided(view.coefficients, high)[0],
        -_assemble(_divided(quotient, high)[1:], view.unit),
    )
    if context.values(bulge).nonnegative and not task.strict:
        width = term_of(high - low)
        parts = (
            Part(ONE, (context.show(at_low), below)),
            Part(ONE, (context.show(at_high), above)),
            Part(width, (context.show(bulge), above, below)),
        )
        yield Move(Combination(task.claim, width, parts), 0.8)
    elif linear:
        yield Move(task.split(at_least_zero(view.coefficients[1])), 1.5)


def complete_square(task: Task) -> Moves:
    """4a(aw^2 + bw + c) = (2aw + b)^2 + 4ac - b^2."""
    context = task.context
    for view in _univariate_views(task.poly):
        if len(view.coefficients) == 3 and view.coefficients[1]:
            c, b, a = view.coefficients
            at_c, at_b, at_a = map(context.values, view.coefficients)
            if not (at_a.nonnegative and ((at_a * at_c).scaled(4) - at_b * at_b).nonnegative):
                continue
            if not context.scope.range(a).positive:
                yield Move(task.given_positive(a), 1)
                continue
            square = by_rule("square", term_of(a * view.unit + b * fmpq(1, 2)))
            rest = context.show(a * c - b * b * fmpq(1, 4), task.strict)
            parts = (Part(ONE, (square,)), Part(ONE, (rest,)))
            yield Move(Combination(task.claim, term_of(a), parts), 0.7 + (view.base.op is Op.LN))
