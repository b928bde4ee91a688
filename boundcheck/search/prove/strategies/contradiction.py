"""Supposing that the claim fails."""

from boundcheck.kernel.proofs import (
    Absurd,
    Suppose,
    Without,
)
from boundcheck.logic.formulas import negate
from boundcheck.logic.terms import (
    COMPARISONS,
    FALSE,
    Op,
    Term,
)
from boundcheck.search.prove.algebra import (
    EXTREMES,
    isolate,
    sides,
    variable_atoms,
)
from boundcheck.search.prove.context import Task
from boundcheck.search.prove.tree import Move, Moves


def deny(task: Task) -> Moves:
    """Suppose that the claim fails, if that bounds several variables at once."""
    denial = negate(task.claim)
    if len(task.poly.free) > 2 and all(len(part.free) <= 1 for part in task.poly.terms):
        inner = task.context.assume(denial, spent=[denial, *task.context.scope.facts])
        yield Move(Suppose(task.claim, inner.task(FALSE)), 1)


def contrapose(task: Task) -> Moves:
    """Suppose that the claim fails, and disprove a hypothesis instead."""
    if task.claim in task.context.spent:
        return
    context, refuting = task.context, task.claim is FALSE
    if not refuting:
        context = context.assume(negate(task.claim), spent=[negate(task.claim)])
    scope, names = task.context.scope, task.names
    candidates = [
        fact
        for fact in reversed(scope.facts)
        if fact.op in COMPARISONS
        and fact not in context.spent
        and (refuting or (fact.free <= names and _is_implicit(task, fact)))
    ]
    # The fact assumed last is the likeliest to be at odds with the rest, and then the longest.
    candidates[1:] = sorted(candidates[1:], key=lambda f: -len(scope.difference(f).terms))
    found = 0
    for fact in candidates:
        rest = context.without(fact)
        if rest.sampler.points.count:
            opposite = Without(negate(fact), (fact,), rest.task(negate(fact)))
            plan = Absurd(FALSE, opposite)
            cost = 0.5 * found
            if not refuting and not _bounds_itself(task, fact):
                # The problem is no smaller for being turned round, whatever it looks like.
                cost += 1 + 1.5 * max(0, task.difficulty - rest.task(negate(fact)).difficulty)
            yield Move(plan if refuting else Suppose(task.claim, plan), cost)
            found += 1
        else:
            yield None


def _bounds_itself(task: Task, fact: Term) -> bool:
    """Whether the fact bounds a variable by a sum of terms in which it occurs again."""
    greater, smaller = sides(task.context.scope.difference(fact))
    return len(smaller.terms) == 1 == len(smaller.free) and smaller.free <= greater.free


def _is_implicit(task: Task, fact: Term) -> bool:
    """Whether the fact has a variable that it cannot be solved for."""
    poly = task.context.scope.difference(fact)
    if any(base.op in EXTREMES for base in poly.atoms):
        return False
    return fact.op is not Op.NE and any(not isolate(poly, base) for base in variable_atoms(poly))
