"""Adding up facts: as they stand, times monomials or bounds, and with squares."""

from typing import Final

from boundcheck.kernel.proofs import Evident
from boundcheck.logic.polynomials import (
    Poly,
    power_product,
    single,
)
from boundcheck.logic.scope import within
from boundcheck.logic.terms import Op
from boundcheck.search.prove.algebra import gather
from boundcheck.search.prove.context import Task
from boundcheck.search.prove.facts import Fact, evident_fact, restate
from boundcheck.search.prove.pool import Pool, column_of
from boundcheck.search.prove.products import Scaler, add_squares
from boundcheck.search.prove.strategies.tangents import comparisons, elementary_facts
from boundcheck.search.prove.tree import Move, Moves
from boundcheck.search.prove.writing import at_least_zero, term_of

_MAX_GOAL_TERMS: Final = 150
_MAX_BOUNDS: Final = 6


def stated_facts(task: Task) -> list[Fact]:
    context = task.context
    polys = [task.poly, *(fact.poly for fact in context.known.stated)]
    return [*context.known.stated, *context.known.built_in(*polys)]


def linear(task: Task) -> Moves:
    if len(task.poly.terms) <= _MAX_GOAL_TERMS and (plan := Pool(task, stated_facts(task)).solve()):
        yield Move(plan, forced=True)


def by_ranges(task: Task) -> Moves:
    """Divide by a term, after which interval arithmetic may be enough."""
    scope = task.context.scope
    parts = [part for part in gather(task.poly, lambda base: bool(base.free)) if part.free]
    for part in parts if len(parts) <= 10 else ():
        if scope.ranges.of_monomial(part).positive:
            quotient = task.poly * power_product({base: -p for base, p in part.powers.items()})
            if within(scope.ranges.of(quotient), task.claim.op):
                evident = Evident(at_least_zero(quotient, task.strict))
                if scope.evident(evident.claim):
                    yield Move(
                        restate(task.claim, evident, multiplier=term_of(single(part))), forced=True
                    )


def in_logarithms(task: Task) -> Moves:
    """Facts that are linear in logarithms, times products of the bounds on their coefficients."""
    if task.poly.free and not _is_linear_in_logs(task.poly):
        return
    context = task.context
    facts = [*task.facts, *comparisons(task)]
    pool = Pool(task, [fact for fact in facts if _is_linear_in_logs(fact.poly)])
    atoms = dict.fromkeys(base for part in pool.monomials() for base in part.powers)
    parameters = [base for base in atoms if base.free and base.op is not Op.LN]
    bounds = [fact for base in parameters for fact in context.known.range_facts(base.poly)]
    names = frozenset(parameters)
    bounds += [f for f in task.relevant if len(f.poly.free) > 1 and names.issuperset(f.poly.atoms)]
    scaled_logs = (
        part for part in task.poly.terms if any(b.op is Op.LN and b.free for b in part.powers)
    )
    constants = dict.fromkeys(
        base.poly for part in scaled_logs for base in part.powers if not base.free
    )
    bounds += [evident_fact(c, True) for c in constants if context.scope.range(c).positive]
    if not atoms or len(bounds) > _MAX_BOUNDS:
        return
    pool.columns += [
        column_of(f, 0.1)
        for a in atoms
        if a not in names
        for f in context.known.range_facts(a.poly)
    ]
    layer = [(column, 0) for column in [*pool.columns, column_of(pool.one, 0)]]
    for _ in range(3 if len(bounds) <= 2 else 2 if len(bounds) <= 4 else 1):
        # Products with the bounds come in layers, each bound at or after the last one used.
        layer = [(c.times(f), k) for c, first in layer for k, f in enumerate(bounds) if k >= first]
        pool.columns += [column for column, _ in layer]
        if plan := pool.solve(with_ranges=False):
            yield Move(plan, forced=True)
        if not bounds:
            break


def _is_linear_in_logs(poly: Poly) -> bool:
    degrees = {
        sum(p for b, p in part.powers.items() if b.op is Op.LN and b.free) for part in poly.terms
    }
    plain = all(base.op in (Op.LN, Op.VARIABLE) or not base.free for base in poly.atoms)
    return plain and 1 in degrees and degrees <= {0, 1} and len(poly.terms) <= 40


def _scaled(task: Task, most: int, reach: float, with_tangents: bool = False) -> Moves:
    if len(task.poly.terms) <= _MAX_GOAL_TERMS:
        pool = Pool(task, [*task.facts, *elementary_facts(task)])
        add_squares(pool)
        Scaler(pool, reach, with_tangents).fill(most)
        if reach > 2 and not with_tangents:
            add_squares(pool)
        if plan := pool.solve():
            yield Move(plan, forced=True)


def scaled(task: Task) -> Moves:
    return _scaled(task, most=40, reach=1.0)


def scaled_with_tangents(task: Task) -> Moves:
    if any(base.op is Op.LN and base.free for base in task.poly.atoms):
        yield from _scaled(task, most=350, reach=2.5, with_tangents=True)


def scaled_widely(task: Task) -> Moves:
    return _scaled(task, most=400, reach=4.0)
