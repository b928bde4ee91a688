"""Splitting a variable's range: where the claim is tight, at a turning point, or at an integer."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations
from typing import Final

from flint import fmpq

from boundcheck.logic.calculus import NotDifferentiable
from boundcheck.logic.factoring import factor, primitive
from boundcheck.logic.normal import is_integer
from boundcheck.logic.polynomials import ONE, ZERO, Atom, Poly, lift
from boundcheck.logic.taylor import partial
from boundcheck.logic.terms import Op, Sort, Term, equal, number, substitute
from boundcheck.search.prove.algebra import (
    ROUNDINGS,
    TRANSCENDENTAL,
    movable_atoms,
    simplest_near,
    solve,
    variable_atoms,
    varying_atoms,
)
from boundcheck.search.prove.context import Task
from boundcheck.search.prove.facts import restate
from boundcheck.search.prove.floats import Moved, to_float
from boundcheck.search.prove.strategies.monotone import divisors
from boundcheck.search.prove.tree import Move, Moves
from boundcheck.search.prove.writing import at_least_zero, term_of, term_of_atom

_MAX_TERMS: Final = 80


def _turning_points(task: Task, base: Atom) -> Iterator[Poly]:
    scope = task.context.scope
    for divisor, _ in divisors(task, base)[:3] if base.term is not None else []:
        try:
            assert base.term is not None
            slope = (
                partial(task.poly, base.term) * divisor - partial(divisor, base.term) * task.poly
            )
        except NotDifferentiable:
            return
        for part, power in factor(slope).powers.items():
            if power > 0 and (value := solve(scope, part.poly, base)) is not None:
                yield value


def _special_values(task: Task, base: Atom) -> Iterator[Poly]:
    """Values at which the claim may be tight: where its logarithms or exponents cancel."""
    atoms = [other for other in varying_atoms(task.poly) if other.op in TRANSCENDENTAL]
    logs = [other.args[0] for other in atoms if other.op is Op.LN]
    equations = [a - b for a, b in combinations([ONE, *logs[:5]], 2)]
    yield from (ZERO, ONE)
    for other in variable_atoms(task.poly):
        if other is not base:
            yield from (other.poly, -other.poly)
    for equation in equations:
        if (value := solve(task.context.scope, equation, base)) is not None:
            yield value
    values = task.context.values(task.poly)
    if values.value.size:
        tightest = float(task.context.values(base.poly).value[values.slack.argmin()])
        if abs(tightest) < 1e3 and (simple := simplest_near(tightest, 0.01)).height_bits() < 8:
            yield lift(simple)


def tightest_point(task: Task) -> dict[Term, Term] | None:
    """Simple values for the claim's variables, at or near which it is tightest."""
    context, names = task.context, variable_atoms(task.poly)
    terms, claim = [term_of_atom(base) for base in names], term_of(task.poly)
    for value in (number(Fraction(text)) for text in ("1", "1/3", "1/2", "2")):
        point = dict.fromkeys(terms, value)
        if context.scope.evident(equal(substitute(claim, point), 0)):
            return point
    values = context.values(task.poly)
    if not values.value.size:
        return None
    found = [float(context.values(base.poly).value[values.slack.argmin()]) for base in names]
    return {t: term_of(lift(simplest_near(x, 0.03))) for t, x in zip(terms, found, strict=True)}


def at_tight_points(task: Task) -> Moves:
    """Split where the claim seems to be least, so that each side can move towards that place."""
    if len(task.poly.terms) > _MAX_TERMS:
        return
    context, poly = task.context, task.poly
    for base in (base for base in movable_atoms(poly) if base.op is Op.VARIABLE):
        turning = list(_turning_points(task, base))
        for value in dict.fromkeys([*turning, *_special_values(task, base)]):
            edge = context.values(value)
            gap = context.values(base.poly) - edge
            if not (gap.value == gap.value).all():
                continue
            there = Moved(context.sampler.points, base, edge).of(poly)
            if not there.nonnegative or not (abs(there.value) < 1e300).any():
                continue
            tight = (abs(there.value) <= 3 * there.error).mean() > 0.9
            if not tight and value not in turning:
                continue
            claim = at_least_zero((base.poly - value) * (gap.sign or 1))
            if not gap.sign:
                yield Move(task.split(claim), 0 if tight else 1, gain=0.7)
            elif not context.scope.evident(claim):
                yield Move(context.have([claim], task.claim), 0.5 if tight else 1.5)
        yield None


def at_numbers(task: Task) -> Moves:
    """Separate the awkward ends of a range, which need calculus, from its compact middle."""
    if len(names := variable_atoms(task.poly)) > 2:
        return
    context = task.context
    values = context.values(task.poly)
    if not values.value.size:
        return
    for base in names:
        known = context.scope.range(base.poly)
        for rank, at in enumerate(_cut_points(task, base)):
            inside = (known.low is None or known.low < at) and (
                known.high is None or at < known.high
            )
            if inside and not context.values(base.poly - at).sign:
                yield Move(task.split(at_least_zero(base.poly - at)), 0.5 * len(names) ** 2 + rank)


def _cut_points(task: Task, base: Atom) -> list[fmpq]:
    known = task.context.scope.range(base.poly)
    low, high = known.low, known.high
    if low is None or high is None:
        end = low if high is None else high
        if end is None:
            return [fmpq(0)]
        direction = 1 if high is None else -1
        tightest = task.context.values(base.poly).value[
            task.context.values(task.poly).slack.argmin()
        ]
        reach = max(1.0, 2 * abs(to_float(end)))
        distances = [reach, 8 * reach]
        if reach < (distance := 2 * abs(float(tightest) - to_float(end))) < 1e3 * reach:
            distances.insert(0, distance)
        return [end + simplest_near(distance, 0.2) * direction for distance in distances[:2]]
    width = high - low
    if width.height_bits() > 40:
        middle = to_float(low + width / 2)
        return [simplest_near(middle, to_float(width) / 8 / abs(middle))] if middle else []
    return [low + width / 2]


def integers(task: Task) -> Moves:
    """Use that a quantity is whole: round the claim, or take its least value apart."""
    context, poly = task.context, task.poly
    if poly.free and not task.strict:
        scale = abs(primitive(poly)[0])
        if is_integer(whole := poly * (1 / scale)) and any(b.op in ROUNDINGS for b in poly.atoms):
            gap = context.rule("integer_gap", term_of(lift(-1)), term_of(whole))
            yield Move(restate(task.claim, gap, multiplier=term_of(lift(scale))), -0.5)
    polys = [poly] if poly.free else [fact.poly for fact in task.facts]
    atoms = dict.fromkeys(b for p in polys for b in varying_atoms(p) if b.sort is Sort.INT)
    for base in sorted(atoms, key=lambda base: base.op not in ROUNDINGS):
        known = context.scope.range(base.poly)
        # The bounds on a rounding must be recorded before the normal form replaces it by a number.
        bounds = (
            [fact.proof for fact in context.known.built_in(base.poly)]
            if base.op in ROUNDINGS
            else []
        )
        cost = 1 if base.op in ROUNDINGS else 2.5
        if known.low is not None and known.low != known.high:
            yield Move(task.split(at_least_zero(known.low - base.poly), bounds), cost)
        elif known.low is None and (known.high is None or known.high > 0):
            yield Move(task.split(at_least_zero(-base.poly), bounds), cost)


def by_order(task: Task) -> Moves:
    """Split on which of two variables is larger, if the claim can be tight where all are equal."""
    if not 2 <= len(names := variable_atoms(task.poly)) <= 4:
        return
    context = task.context
    if any(base.op in TRANSCENDENTAL for base in varying_atoms(task.poly)):
        return
    for first, second in combinations(names, 2):
        if not context.sign(first.poly - second.poly):
            yield Move(task.split(at_least_zero(first.poly - second.poly)), 0.5)
            return
