"""What the samples say of a task: that it is false, or that it needs few of the facts."""

from typing import Final

from boundcheck.kernel.proofs import (
    Absurd,
    Without,
)
from boundcheck.logic.terms import (
    FALSE,
    TRUE,
    Term,
)
from boundcheck.search.prove.context import Task
from boundcheck.search.prove.tree import Hopeless, Move, Moves, Unpromising

_WORTH_SETTING_ASIDE: Final = 3  # facts that link variables
_NARROWED: Final = TRUE  # among what is spent, it marks that facts have been set aside already


def screen(task: Task) -> Moves:
    """Give up on a claim that fails at a sample point, and doubt premises that have none."""
    context = task.context
    if task.claim is FALSE:
        if context.sampler.is_convincing:
            raise Hopeless
    else:
        if task.fails_at_a_sample():
            raise Hopeless
        if not context.sampler.points.count:
            yield Move(Absurd(task.claim, context.task(FALSE)), 0)
            raise Unpromising


def screen_early(task: Task) -> Moves:
    if task.context.is_sampled and task.fails_at_a_sample():
        raise Hopeless
    yield from ()


def screen_closely(task: Task) -> Moves:
    if task.seems_false(rounds=2):
        raise Hopeless
    yield from ()


def set_facts_aside(task: Task) -> Moves:
    """Go on without the facts about other variables, if the claim seems to hold without them."""
    context, scope = task.context, task.context.scope
    own = frozenset[Term]().union(*(poly.free for poly in task.polys))
    if scope.values or not own or _NARROWED in context.spent:
        return
    for names in dict.fromkeys([own, context.known.relevance.needed(own)]):
        others = tuple(fact for fact in scope.facts if not fact.free <= names | task.claim.free)
        if sum(len(fact.free) > 1 for fact in others) < _WORTH_SETTING_ASIDE:
            return
        inner = context.without(*others, _NARROWED).task(task.claim)
        if names is not own or (inner.is_inequality and _survives_sampling(inner)):
            yield Move(Without(task.claim, others, inner), -1, gain=3)
            raise Unpromising


def _survives_sampling(task: Task) -> bool:
    return not task.fails_at_a_sample() and not task.seems_false(rounds=3)
