"""A bound on a mean for every value of a parameter, used at the value that gives the best tail."""

from collections.abc import Iterator
from contextlib import suppress

from boundcheck.logic.binders import (
    OUTCOME,
    body_at,
    indicator,
    is_outcome,
    is_scalar,
    opaque_parts,
)
from boundcheck.logic.calculus import NotDifferentiable, derivative
from boundcheck.logic.formulas import conjuncts, disjuncts, negate
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import Op, Sort, Term, fresh, make
from boundcheck.search.matching import replaced
from boundcheck.search.prove.algebra import solve
from boundcheck.search.prove.context import Task
from boundcheck.search.prove.strategies.structure.notebook import SUMS_IN_FACTS, Notebook, Plans
from boundcheck.search.prove.strategies.structure.termwise import against_known_totals, linear_in
from boundcheck.search.prove.writing import term_of


def plans(task: Task) -> Plans:
    parts, scope = opaque_parts(task.claim), task.context.scope
    if len(parts) != 1 or not task.is_inequality or SUMS_IN_FACTS in task.context.spent:
        return
    if (threshold := _threshold(parts[0])) is None:
        return
    for fact in scope.facts:
        if fact.op is Op.FORALL and fact.args[0].sort is Sort.REAL and not is_outcome(fact.args[0]):
            for value in _best_values(fact, *threshold, scope):
                book = Notebook(task)
                yield from book.try_rule("instance", fact, value)
                if (instance := body_at(fact, value)).op is Op.IMPLIES:
                    yield from book.try_rule("detach", instance)
                informed = book.context.task(task.claim)
                for plan in against_known_totals(informed, linear_in(informed.poly, parts)):
                    yield book.then(plan)


def _threshold(probability: Term) -> tuple[Term, Term] | None:
    """X and t, for the probability that X lies on one side of t."""
    body = probability.args[2] if probability.op is Op.EXPECT else probability
    if body.op is not Op.IF or body is not indicator(event := body.args[0]):
        return None
    if event.op not in (Op.LT, Op.LE, Op.GE, Op.GT):
        return None
    level, value = sorted(event.args, key=lambda side: OUTCOME in side.free)
    return None if OUTCOME in level.free else (value, level)


def _best_values(fact: Term, value: Term, level: Term, scope: Scope) -> Iterator[Term]:
    """From E[f(s, X)] <= B(s), Markov's bound is B(s)/f(s, t). These are its stationary points."""
    s = fresh("s", Sort.REAL, scope.variables | level.free)
    *guards, said = disjuncts(body_at(fact, s)) or [fact]
    for part in conjuncts(said):
        if part.op is Op.LE and part.args[0].op is Op.EXPECT and is_scalar(part.args[1]):
            at_level = replaced(part.args[0].args[2], {value: level})
            inside = scope.assume(*map(negate, guards))
            ratio = term_of(inside.normal(make(Op.LN, part.args[1] / at_level)))
            with suppress(NotDifferentiable):
                slope, (unknown,) = inside.normal(derivative(ratio, s)), inside.normal(s).atoms
                if is_scalar(ratio) and (best := solve(inside, slope, unknown)) is not None:
                    yield term_of(best)
