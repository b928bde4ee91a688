"""Maxima, minima, absolute values, conditionals and known disjunctions, by cases."""

from itertools import combinations

from boundcheck.logic.polynomials import ZERO, Atom
from boundcheck.logic.terms import Op
from boundcheck.search.prove.algebra import EXTREMES, varying_atoms
from boundcheck.search.prove.context import Task
from boundcheck.search.prove.facts import brackets, restate
from boundcheck.search.prove.tree import Move, Moves
from boundcheck.search.prove.writing import at_least_zero


def open_claim(task: Task) -> Moves:
    """A maximum is below a bound if every argument is, and above it if one is."""
    options = sorted(
        brackets(task.context.scope, task.poly, task.strict), key=lambda b: not b.needs_all
    )
    for bracket in options[:1]:
        folded = task.context.rule("fold_extreme", bracket.comparison)
        plan = restate(task.claim, folded, multiplier=bracket.scale)
        yield Move(plan, -0.5, forced=bracket.needs_all)


def _split_atom(task: Task, base: Atom, cost: float) -> Moves:
    context = task.context
    if base.op is Op.IF and base.term is not None:
        yield Move(task.split(base.term.args[0]), cost)
        return
    gaps = [a - b for a, b in combinations([*base.args, *[ZERO] * (base.op is Op.ABS)], 2)]
    for gap in gaps:
        if (sign := context.sign(gap)) and context.sampler.points.count:
            yield Move(context.have([at_least_zero(gap * sign)], task.claim), cost)
            cost += 1
            break
    yield Move(task.split(at_least_zero(min(gaps, key=lambda gap: len(gap.terms)))), cost)


def _kinks(task: Task, in_facts: bool) -> list[Atom]:
    polys = [fact.poly for fact in task.context.stated] if in_facts else [task.poly]
    names = task.context.connected(task.poly.free)
    return [
        base
        for poly in polys
        if poly not in task.context.spent and (not names or not names.isdisjoint(poly.free))
        if not (in_facts and any(brackets(task.context.scope, poly, False)))
        for base in varying_atoms(poly)
        if base.op in EXTREMES or base.op is Op.IF
    ]


def split_claim(task: Task) -> Moves:
    for base in _kinks(task, in_facts=False)[:1]:
        yield from _split_atom(task, base, -0.5)


def split_facts(task: Task) -> Moves:
    context = task.context
    names = context.connected(task.poly.free)
    choices = [c for c in context.choices if not names or not names.isdisjoint(c[0].claim.free)]
    choices.sort(key=lambda choice: choice[0].claim.free.isdisjoint(task.poly.free))
    for disjunction, source in choices[:1]:
        yield Move(task.cases(disjunction, spent=[source]), 0)
    for base in _kinks(task, in_facts=True)[:1]:
        yield from _split_atom(task, base, 1 if choices else 0.3)
