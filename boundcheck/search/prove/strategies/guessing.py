"""Comparisons between terms that the samples suggest, used as facts and then proved."""

from fractions import Fraction
from typing import Final

from boundcheck.logic.polynomials import Poly, rational, single, total
from boundcheck.logic.terms import Op
from boundcheck.search.prove.algebra import simplest_between
from boundcheck.search.prove.context import Context, Task
from boundcheck.search.prove.facts import Fact
from boundcheck.search.prove.pool import Pool, column_of
from boundcheck.search.prove.strategies.combination import stated_facts
from boundcheck.search.prove.tree import Move, Moves

_MAX_GUESSED_MONOMIALS: Final = 30


def guessed(task: Task) -> Moves:
    """Use comparisons between terms that the samples suggest, and leave them as tasks."""
    if len(task.poly.terms) > 12 or not task.context.sampler.points.count:
        return
    if any(base.op is Op.LN and base.free for base in task.poly.atoms):
        return
    context = task.context
    facts = [*stated_facts(task), *task.facts]
    for _ in range(6):
        pool = Pool(task, facts)
        guesses = _guesses(pool)
        pool.columns += [column_of(guess, 20) for guess in guesses]
        if (plan := pool.solve()) is None:
            return
        used = [guess for guess in guesses if "proof" in guess.__dict__]
        for guess in used:
            context.sampler.sharpen(guess.poly, rounds=3)
            yield None
        if all(context.values(guess.poly).nonnegative for guess in used):
            yield Move(plan, 1)
            return


def _guesses(pool: Pool) -> list[Fact]:
    context, goal = pool.task.context, pool.task.poly
    sized = [m for m in pool.monomials() if pool.scope.ranges.of_monomial(m).nonnegative]
    sized = sized[:_MAX_GUESSED_MONOMIALS]
    signs = {(part, c > 0) for column in pool.columns for part, c in column.poly.terms.items()}
    points = context.points(total(map(single, sized)))
    found = []
    for small in (part for part in sized if (part, True) in signs):
        for large in (part for part in sized if (part, False) in signs and part is not small):
            if goal.terms.keys() == {small, large} or not (small.free and large.free):
                continue
            top, bottom = points.of_monomial(small).value, points.of_monomial(large).value
            ratios = (top / (bottom + 1e-300))[top < 1e300]
            if ratios.size and 0 < (most := float(ratios.max())) < 1e9:
                bound = simplest_between(Fraction(most * (1 - 1e-9)), Fraction(most * 1.04))
                found.append(_guess(context, single(large, rational(bound)) - single(small)))
    return found


def _guess(context: Context, poly: Poly) -> Fact:
    return Fact(poly, False, lambda: context.show(poly))
