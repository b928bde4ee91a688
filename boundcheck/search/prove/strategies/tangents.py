"""Replacing a logarithm or an exponential by a tangent: ln u <= u - 1, for a well-chosen u."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from math import log
from typing import Final, NamedTuple

import numpy as np
from flint import fmpq

from boundcheck.kernel.proofs import Combination, Part, Proof
from boundcheck.logic.polynomials import (
    UNIT,
    Atom,
    Exponent,
    Poly,
    fraction,
    group,
    lift,
    power_product,
    rational,
    single,
)
from boundcheck.logic.terms import ONE, Op
from boundcheck.search.prove.algebra import by_power, gather, simplest_near, varying_atoms
from boundcheck.search.prove.context import Task
from boundcheck.search.prove.facts import Fact, by_rule, tangent
from boundcheck.search.prove.floats import exact, to_float
from boundcheck.search.prove.tree import Move, Moves
from boundcheck.search.prove.writing import term_of

_MAX_TERMS: Final = 60


def _logarithms(task: Task, polys: list[Poly]) -> list[Atom]:
    atoms = dict.fromkeys(base for poly in polys for base in poly.atoms if base.free)
    scope = task.context.scope
    return [base for base in atoms if base.op is Op.LN and scope.range(base.args[0]).positive]


def _arguments(task: Task) -> tuple[list[Poly], list[Poly]]:
    """What the claim takes logarithms of, and its products of exponentials."""
    polys = [task.poly] if task.poly.free else [fact.poly for fact in task.facts]
    parts = dict.fromkeys(p for poly in polys for p in gather(poly, lambda b: b.op is Op.EXP))
    logs = [base.args[0] for base in _logarithms(task, polys)]
    return logs, [single(part) for part in parts if part.free]


def elementary_facts(task: Task) -> list[Fact]:
    """The tangents at 1, and the `comparisons`."""
    logs, powers = _arguments(task)
    inverses = [task.context.scope.power(arg, lift(-1)) for arg in logs]
    return [tangent(task.context.scope, u) for u in [*logs, *inverses, *powers]] + comparisons(task)


def comparisons(task: Task) -> list[Fact]:
    """Comparisons of logarithms, and of exponentials, whose arguments evidently compare."""
    scope, (logs, powers) = task.context.scope, _arguments(task)
    found: list[Fact] = []
    for arg in (arg for arg in logs if 1 < len(arg.terms) <= 3):
        pieces = [single(part, c) for part, c in arg.terms.items() if c > 0]
        for piece in (piece for piece in pieces if scope.range(piece).positive):
            found += _compared(task, "take_ln", arg, piece)
    for first, second in combinations(logs[:8], 2):
        if len(first.terms) + len(second.terms) > 2:
            found += _compared(task, "take_ln", first, second)
    for first, second in combinations([lift(0), *map(scope.ln, powers[:6])], 2):
        found += _compared(task, "take_exp", first, second)
    return found


def _compared(task: Task, rule: str, first: Poly, second: Poly) -> list[Fact]:
    scope = task.context.scope
    known = scope.range(first - second)
    if not (known.nonnegative or known.nonpositive):
        return []
    more, less = (first, second) if known.nonnegative else (second, first)
    function = scope.ln if rule == "take_ln" else scope.exp

    def prove() -> Proof:
        ordered = term_of(more) > term_of(less) if known.nonzero else term_of(more) >= term_of(less)
        return by_rule(rule, ordered)

    return [Fact(function(more) - function(less), known.nonzero, prove)]


class _Candidate(NamedTuple):
    """Subtract weight * (c*u - 1 - ln(c*u)), with the weight over c if u is what should cancel."""

    weight: Poly
    u: Poly
    cancels_u: bool
    natural: list[fmpq]  # values of c to prefer
    cost: float


def _for_logarithms(task: Task) -> Iterator[_Candidate]:
    poly, context = task.poly, task.context
    slopes = {
        base: powers[1]
        for base in _logarithms(task, [poly])
        if (powers := by_power(poly, base)).keys() <= {0, 1}
    }
    for logarithm, slope in slopes.items():
        if not (sign := -context.sign(slope)):
            continue
        base, weight = group(logarithm.args[0]), slope * -sign
        ratios: list[dict[Atom, Exponent]] = [{}]
        together: dict[Atom, Exponent] = {}
        for other, its in slopes.items():
            if other is not logarithm and not its.terms.keys().isdisjoint(slope.terms):
                shared = next(part for part in its.terms if part in slope.terms)
                power = its.terms[shared] / slope.terms[shared] * sign
                if power.height_bits() < 5:
                    together[group(other.args[0])] = fraction(power)
                    ratios.append({group(other.args[0]): fraction(power)})
        for others in [*([together] if len(together) > 1 else []), *ratios[::-1]]:
            yield _Candidate(weight, power_product({**others, base: sign}), False, [fmpq(1)], 1)
        for part, c in poly.terms.items():
            if c < 0 or part.powers.get(base, 0) * sign <= 0 or logarithm in part.powers:
                continue
            for below, b in weight.terms.items():
                whole = single(part)
                if b > 0 and context.scope.range(whole).positive:
                    u = context.scope.divide(whole, single(below))
                    if (k := u.lead.powers.get(base, 0) * sign) > 0:
                        share = [c * rational(k) / b / n for n in (2, 1, 4)]
                        yield _Candidate(weight * (1 / rational(k)), u, False, share, 0.7)


def _for_exponentials(task: Task) -> Iterator[_Candidate]:
    poly, context = task.poly, task.context
    exponentials = [base for base in poly.atoms if base.op is Op.EXP and base.free]
    raised = {
        group(a.args[0]) for base in exponentials for a in base.args[0].atoms if a.op is Op.LN
    }
    for chosen in [set(exponentials), *([{*exponentials, *raised}] if raised else [])]:
        groups = gather(poly, chosen.__contains__)
        if len(groups) > 4 or not exponentials:
            continue
        for part, slope in groups.items():
            if context.sign(slope) > 0:
                for other in [m for m in dict.fromkeys([*groups, UNIT]) if m is not part]:
                    u = context.scope.divide(single(part), single(other))
                    if any(base.op is Op.EXP for base in varying_atoms(u)):
                        yield _Candidate(slope * single(other), u, True, [fmpq(1)], 1)


def tangents(task: Task) -> Moves:
    if len(task.poly.terms) > _MAX_TERMS:
        return
    context = task.context
    for candidate in [*_for_logarithms(task), *_for_exponentials(task)]:
        if (
            not context.scope.range(candidate.u).positive
            or (c := _best_scale(task, candidate)) is None
            # The inverse of a quotient may not read back in the form whose sign is known.
            or not context.scope.evident(term_of(candidate.u * c) > 0)
        ):
            yield None
            continue
        bound = tangent(context.scope, candidate.u * c)
        weight = candidate.weight * (1 / c) if candidate.cancels_u else candidate.weight
        rest = context.show(task.poly - weight * bound.poly, task.strict)
        parts = (Part(ONE, (context.show(weight), bound.proof)), Part(ONE, (rest,)))
        yield Move(
            Combination(task.claim, ONE, parts), candidate.cost + (c not in candidate.natural)
        )


def _best_scale(task: Task, candidate: _Candidate) -> fmpq | None:
    """The constant in u that leaves the most room, if any leaves enough."""
    context = task.context
    goal, weight, u = (context.values(p) for p in (task.poly, candidate.weight, candidate.u))
    if not goal.value.size:
        return None
    ln_u = context.values(context.scope.ln(candidate.u))
    tightest = float(u.value[np.argmin(goal.slack)])
    scales = list(candidate.natural)
    if 1e-30 < tightest < 1e30:
        scales.append(simplest_near(1 / tightest, 0.02))
        centre = round(-log(tightest, 2))
        scales += [fmpq(2) ** (centre + step) for step in range(-8, 9)]
    c = exact(np.array([to_float(scale) for scale in scales])[:, None])
    gap = c * u - exact(1.0) - exact(np.log(c.value)) - ln_u
    left = goal - (weight * gap / c if candidate.cancels_u else weight * gap)
    works = ~np.asarray(left.below_zero.any(axis=1))
    if not works.any():
        return None
    if (preferred := np.flatnonzero(works[: len(candidate.natural)])).size:
        return scales[int(preferred[0])]
    room = np.where(works, np.nan_to_num(left.value / goal.value, nan=1).min(axis=1), -np.inf)
    return scales[int(np.argmax(room))]
