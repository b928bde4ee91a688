"""Maxima, minima, absolute values, conditionals and known disjunctions, by cases."""

from itertools import combinations
from typing import Final

from boundcheck.kernel.proofs import Combination, Evident, Part, Suppose
from boundcheck.logic.formulas import negate
from boundcheck.logic.polynomials import ZERO, Atom, Poly, single
from boundcheck.logic.terms import FALSE, ONE, Op, join, number
from boundcheck.search.prove.algebra import EXTREMES, has_symbolic_powers, sides, varying_atoms
from boundcheck.search.prove.context import Task
from boundcheck.search.prove.facts import brackets, restate
from boundcheck.search.prove.tree import Move, Moves
from boundcheck.search.prove.writing import at_least_zero

_MAX_CONDITIONS: Final = 8


def open_claim(task: Task) -> Moves:
    """A maximum is below a bound if every argument is, and above it if one is."""
    options = sorted(
        brackets(task.context.scope, task.poly, task.strict), key=lambda b: not b.needs_all
    )
    for bracket in options[:1]:
        folded = task.context.rule("fold_extreme", bracket.comparison)
        plan = restate(task.claim, folded, multiplier=bracket.scale)
        yield Move(plan, -0.5, forced=bracket.needs_all)


def conditionals(task: Task) -> Moves:
    """Split on the condition of an `if`, which the samples cannot see into."""
    polys = [*task.polys, *(fact.poly for fact in task.relevant)]
    atoms = dict.fromkeys(b for poly in polys for b in varying_atoms(poly) if b.op is Op.IF)
    conditions = [base.term.args[0] for base in atoms if base.term is not None]
    if 0 < len(set(conditions)) <= _MAX_CONDITIONS:
        condition = min(conditions, key=lambda condition: condition.size)
        if condition not in task.context.spent:
            either = task.context.rule("either", condition)
            yield Move(task.cases(either, spent=[condition]), forced=True)


def _split_atom(task: Task, base: Atom, cost: float) -> Moves:
    context = task.context
    gaps = [a - b for a, b in combinations([*base.args, *[ZERO] * (base.op is Op.ABS)], 2)]
    for gap in gaps if task.claim is not FALSE else ():
        if (sign := context.sign(gap)) and context.sampler.points.count:
            yield Move(context.have([at_least_zero(gap * sign)], task.claim), cost, gain=1.5)
            cost += 3
            break
    yield Move(task.split(at_least_zero(min(gaps, key=lambda gap: len(gap.terms)))), cost, gain=1.5)


def _kinks(polys: list[Poly]) -> list[Atom]:
    atoms = (base for poly in polys for base in varying_atoms(poly))
    return [base for base in atoms if base.op in EXTREMES]


def split(task: Task) -> Moves:
    """Offer one case distinction. Others follow in its branches, and their order hardly matters."""
    context, scope = task.context, task.context.scope
    choices = [c for c in context.known.choices if not task.names.isdisjoint(c[0].claim.free)]
    focus = task.claim.free or next(reversed(scope.facts), task.claim).free
    choices.sort(key=lambda choice: -len(choice[0].claim.free & focus))
    in_claim = _kinks(task.polys)
    if task.is_inequality and any(brackets(scope, task.poly, False)):
        # `open_claim` deals with the outermost one, once the others are gone.
        in_claim = in_claim[:-1]
    in_facts = _kinks([f.poly for f in task.relevant if not any(brackets(scope, f.poly, False))])
    # Among products of powers, a contradiction comes from logarithms once every case is open.
    forced = task.claim is FALSE and has_symbolic_powers(fact.poly for fact in task.relevant)
    if in_claim:
        yield from _split_atom(task, in_claim[0], 0)
    elif choices:
        yield Move(task.cases(choices[0][0], spent=[choices[0][1]]), 0, forced=forced, gain=1.5)
    elif in_facts:
        yield from (
            move and move._replace(forced=forced) for move in _split_atom(task, in_facts[0], 0)
        )


def split_last(task: Task) -> Moves:
    for base in _kinks(task.polys)[-1:]:
        yield from _split_atom(task, base, 0)


def largest_term(task: Task) -> Moves:
    """Among powers, a bound by a sum of k terms is better used as one by k times the largest."""
    context, scope = task.context, task.context.scope
    polys = [*task.polys, *(fact.poly for fact in task.relevant)]
    if not has_symbolic_powers(polys):
        return
    for fact in context.known.stated:
        gains, losses = sides(fact.poly)
        count, pieces = len(gains.terms), [single(part, c) for part, c in gains.terms.items()]
        usable = fact.poly.free <= task.names and gains not in context.spent
        fits = usable and len(losses.terms) == 1 and 2 <= count <= 4 and not gains.constant
        if fits and (
            task.claim is FALSE or all(scope.range(piece).nonnegative for piece in pieces)
        ):
            options = [at_least_zero(piece * count - losses, fact.strict) for piece in pieces]
            parts = [Part(ONE, (Evident(negate(option)),)) for option in options]
            absurd = Combination(FALSE, ONE, (Part(number(count), (fact.proof,)), *parts))
            plan = task.cases(Suppose(join(Op.OR, options), absurd), spent=[gains])
            yield Move(plan, 0.5, forced=task.claim is FALSE, gain=1)
            return
