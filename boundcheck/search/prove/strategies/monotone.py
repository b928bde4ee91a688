"""Moving a variable to one of its bounds, by the sign of a first or second derivative."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final, NamedTuple

import numpy as np

from boundcheck.kernel.proofs import Combination, Part
from boundcheck.logic.calculus import NotDifferentiable
from boundcheck.logic.factoring import primitive
from boundcheck.logic.polynomials import GROUP, Atom, Poly, power_product, single
from boundcheck.logic.polynomials import ONE as UNITY
from boundcheck.logic.terms import ONE, Op, Term, substitute
from boundcheck.search.prove.algebra import (
    by_dependence,
    gather,
    isolate,
    movable_atoms,
    smoothly_inside,
    solve,
)
from boundcheck.search.prove.context import Task
from boundcheck.search.prove.floats import Approx, Moved, Points, exact
from boundcheck.search.prove.tree import Move, Moves
from boundcheck.search.prove.writing import Writer, term_of, term_of_atom

_PATH: Final = (0.0, 0.002, 0.05, 0.25, 0.5, 0.75, 0.98, 1.0)
_MAX_TERMS: Final = 120


class Edge(NamedTuple):
    """A bound on an atom: `side` is 1 for a lower bound."""

    value: Poly
    side: int
    strict: bool


def edges(task: Task, base: Atom) -> list[Edge]:
    context, found = task.context, dict[Poly, Edge]()
    own = context.values(base.poly)
    for fact in [*task.facts, *context.known.range_facts(base.poly)]:
        if base.free <= fact.poly.free and isolate(fact.poly, base):
            value = solve(context.scope, fact.poly, base)
            if value is not None and (value not in found or fact.strict):
                gap = own - context.values(value)
                if (side := gap.sign) and (gap.value == gap.value).all():
                    found[value] = Edge(value, side, fact.strict)
    return list(found.values())


def divisors(task: Task, base: Atom) -> list[tuple[Poly, float]]:
    """What to divide by before differentiating, each with a cost: best is what isolates a ln."""

    def is_log(other: Atom) -> bool:
        return other.op is Op.LN and base in smoothly_inside(other)

    def varying_part(factor: Poly) -> Poly:
        groups = by_dependence(factor, base)
        return single(next(iter(groups))) if len(groups) == 1 else factor

    poly = task.poly
    logs = gather(poly, is_log)
    slopes = [varying_part(slope) for part, slope in logs.items() if part.powers]
    found = {primitive(slope)[1]: 0.0 for slope in slopes}
    found.setdefault(UNITY, 0.6 if found else 0)
    cleared = task.context.denominators.get(poly, {})
    if sums := {b: p for b, p in cleared.items() if b.op is GROUP and base in smoothly_inside(b)}:
        found.setdefault(power_product(sums), 0.2)
    parts = list(by_dependence(poly, base))
    exponentials = gather(poly, lambda b: b.op is Op.EXP and base in smoothly_inside(b))
    for part in exponentials:
        found.setdefault(single(part), 0.3)
    for part in parts[:8]:
        found.setdefault(single(part), 1.2 if any(map(is_log, part.powers)) else 0.7)
    return sorted(found.items(), key=lambda pair: pair[1])


def _path(task: Task, base: Atom, start: Approx, end: Approx) -> Points:
    share = np.array(_PATH)[:, None]
    values = start.value * (1 - share) + end.value * share
    return Moved(
        task.context.sampler.points, base, Approx(values, start.error + abs(values) * 1e-15)
    )


def _rows(values: Approx, rows: slice | int) -> Approx:
    return type(values)(values.value[rows], values.error[rows])


def _is_finite(values: Approx) -> bool:
    return bool((abs(values.value) < 1e300).mean() > 0.5) if values.value.size else False


def to_bounds(task: Task) -> Moves:
    if len(task.poly.terms) > _MAX_TERMS:
        return
    context, poly = task.context, task.poly
    for base in movable_atoms(poly):
        if all(part.powers in ({}, {base: 1}) for part in by_dependence(poly, base)):
            continue  # expanding about the bound does this without calculus
        holding = []
        for edge in edges(task, base):
            path = _path(task, base, context.values(edge.value), context.values(base.poly))
            at_edge = _rows(path.of(poly), 0)
            if at_edge.nonnegative and _is_finite(at_edge):
                holding.append(edge)
                try:
                    yield from _monotone_moves(task, base, edge, path)
                except NotDifferentiable:
                    break
            yield None
        lower, upper = ([edge for edge in holding if edge.side == side] for side in (1, -1))
        if lower and upper and not task.strict:
            yield from _concave_moves(task, base, lower[0], upper[0])


def _quotients(task: Task, base: Atom, path: Points) -> Iterator[tuple[Poly, float, Approx]]:
    """Each usable divisor, made positive, with the claim over it along the path."""
    for divisor, cost in divisors(task, base):
        below = path.of(divisor)
        if sign := below.sign:
            quotient = path.of(task.poly) / below.scaled(sign)
            if _is_finite(_rows(quotient, 0)) and _is_finite(_rows(quotient, -1)):
                yield divisor * sign, cost, quotient


def _function(task: Task, base: Atom, divisor: Poly) -> tuple[Term, Term]:
    name = task.context.new_variable("t", task.claim)
    writer = Writer({base: name})
    top = writer.poly(task.poly)
    return name, top if divisor == UNITY else top / writer.poly(divisor)


def _monotone_moves(task: Task, base: Atom, edge: Edge, path: Points) -> Moves:
    context, offered = task.context, 0
    for divisor, cost, values in _quotients(task, base, path):
        if not (_rows(values, slice(1, None)) - _rows(values, slice(-1))).nonnegative:
            continue
        if not context.scope.range(divisor).positive:
            yield Move(task.given_positive(divisor), 1 + cost)
            continue
        name, function = _function(task, base, divisor)
        here, there = term_of_atom(base), term_of(edge.value)
        by_slope = task.strict and edge.strict and bool(_rows(values, 0).near_zero.any())
        rule = "strictly_increasing" if by_slope else "increasing"
        if edge.side > 0:
            rising = context.rule(rule, name, function, there, here)
        else:
            rising = context.rule(rule, name, -function, here, there)
        at_edge = substitute(function, {name: there})
        start = context.task(at_edge > 0 if task.strict and not by_slope else at_edge >= 0)
        parts = (Part(term_of(divisor), (start,)), Part(term_of(divisor), (rising,)))
        yield Move(Combination(task.claim, ONE, parts), 0.8 + cost + offered, gain=1.2 - cost)
        if (offered := offered + 1) == 2:
            return


def _concave_moves(task: Task, base: Atom, lower: Edge, upper: Edge) -> Moves:
    """A concave function that is not negative at both ends is not negative between them."""
    context = task.context
    path = _path(task, base, context.values(lower.value), context.values(upper.value))
    for divisor, cost, values in _quotients(task, base, path):
        rises = _rows(values, slice(1, None)) - _rows(values, slice(-1))
        slopes = rises / exact(np.diff(_PATH)[:, None])
        if not (_rows(slopes, slice(-1)) - _rows(slopes, slice(1, None))).nonnegative:
            continue
        width = upper.value - lower.value
        unsigned = [poly for poly in (width, divisor) if not context.scope.range(poly).positive]
        if unsigned:
            yield Move(task.given_positive(unsigned[0]), 2)
            return
        name, function = _function(task, base, divisor)
        a, b, c = term_of(lower.value), term_of(upper.value), term_of_atom(base)
        scale = term_of(divisor)
        try:
            chord = context.rule("concave", name, function, a, b, c)
        except NotDifferentiable:
            return
        parts = (
            Part(scale, (context.task(substitute(function, {name: a}) >= 0), context.task(c <= b))),
            Part(scale, (context.task(substitute(function, {name: b}) >= 0), context.task(a <= c))),
            Part(scale, (chord,)),
        )
        yield Move(Combination(task.claim, term_of(width), parts), 1.2 + cost)
        return
