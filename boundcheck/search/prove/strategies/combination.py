"""Adding up facts: as they stand, times monomials or bounds, and with squares."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from heapq import heappop, heappush
from itertools import combinations, count
from typing import Final

from flint import fmpq

from boundcheck.logic.polynomials import (
    UNIT,
    Atom,
    Exponent,
    Monomial,
    Poly,
    monomial,
    power_product,
    single,
)
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import Op
from boundcheck.search.prove.context import Task
from boundcheck.search.prove.facts import Fact, by_rule
from boundcheck.search.prove.pool import Column, Pool, column_of
from boundcheck.search.prove.strategies.tangents import comparisons, elementary_facts
from boundcheck.search.prove.tree import Move, Moves
from boundcheck.search.prove.writing import term_of

_MAX_GOAL_TERMS: Final = 150
_MAX_BOUND_PRODUCTS: Final = 10
_COMMON_DENOMINATOR: Final = 720720


def stated_facts(task: Task) -> list[Fact]:
    context = task.context
    polys = [task.poly, *(fact.poly for fact in context.stated)]
    return [*context.stated, *context.built_in(*polys)]


def linear(task: Task) -> Moves:
    if len(task.poly.terms) <= _MAX_GOAL_TERMS and (plan := Pool(task, stated_facts(task)).solve()):
        yield Move(plan, forced=True)


def in_logarithms(task: Task) -> Moves:
    """Facts that are linear in logarithms, times products of the bounds on their coefficients."""
    if task.poly.free and not _is_linear_in_logs(task.poly):
        return
    context = task.context
    facts = [*task.facts, *comparisons(task)]
    pool = Pool(task, [fact for fact in facts if _is_linear_in_logs(fact.poly)])
    atoms = dict.fromkeys(base for part in pool.monomials() for base in part.powers)
    parameters = [base for base in atoms if base.free and base.op is not Op.LN]
    bounds = [fact for base in parameters for fact in context.range_facts(base.poly)]
    names = frozenset(parameters)
    bounds += [f for f in task.relevant if len(f.poly.free) > 1 and names.issuperset(f.poly.atoms)]
    if not atoms or len(bounds) > _MAX_BOUND_PRODUCTS // 2:
        return
    pool.columns += [
        column_of(f, 0.1) for a in atoms if a not in names for f in context.range_facts(a.poly)
    ]
    layer = [(column, 0) for column in [*pool.columns, column_of(pool.one, 0)]]
    for degree in range(4 if len(bounds) == 1 else 3 if len(bounds) <= 3 else 2):
        # Products with the bounds come in layers, each bound at or after the last one used.
        layer = [(c.times(f), k) for c, first in layer for k, f in enumerate(bounds) if k >= first]
        pool.columns += [column for column, _ in layer]
        if (degree or not bounds) and (plan := pool.solve(with_ranges=False)):
            yield Move(plan, forced=True)
        if not bounds or degree == 2:
            break


def _is_linear_in_logs(poly: Poly) -> bool:
    degrees = {
        sum(p for b, p in part.powers.items() if b.op is Op.LN and b.free) for part in poly.terms
    }
    plain = all(base.op in (Op.LN, Op.VARIABLE) or not base.free for base in poly.atoms)
    return plain and 1 in degrees and degrees <= {0, 1} and len(poly.terms) <= 40


def _scaled(task: Task, most: int, reach: float) -> Moves:
    if len(task.poly.terms) <= _MAX_GOAL_TERMS:
        pool = Pool(task, [*task.facts, *elementary_facts(task)])
        _add_squares(pool)
        _add_scaled(pool, most + len(pool.columns), reach)
        if reach > 2:
            yield None
            _add_squares(pool)
        if plan := pool.solve():
            yield Move(plan, forced=True)


def scaled(task: Task) -> Moves:
    return _scaled(task, most=40, reach=1.0)


def scaled_widely(task: Task) -> Moves:
    return _scaled(task, most=400, reach=4.0)


@lru_cache(maxsize=1 << 15)
def _code(part: Monomial) -> int:
    """A hash that turns products into sums, to look for monomials without building them."""
    return sum(base.rank * int(power * _COMMON_DENOMINATOR) for base, power in part.powers.items())


def _add_scaled(pool: Pool, most: int, reach: float) -> None:
    """Multiply facts by monomials so that they cancel terms which nothing else absorbs."""
    context, scope = pool.task.context, pool.scope

    def absorbed(part: Monomial, up: bool) -> bool:
        known = scope.ranges.of_monomial(part)
        return known.nonpositive if up else known.nonnegative

    atoms = dict.fromkeys(base for part in pool.monomials() for base in part.powers)
    bounds = [fact for base in atoms if base.free for fact in context.range_facts(base.poly)]
    offers: dict[tuple[Atom | None, bool], list[tuple[Fact, Monomial]]] = {}
    debts: dict[Fact, list[tuple[int, bool]]] = {}
    for fact in {fact.poly: fact for fact in [*bounds, *pool.facts, pool.denial]}.values():
        terms = [(part, c > 0) for part, c in fact.poly.terms.items()]
        debts[fact] = [(_code(part), up) for part, up in terms if not absorbed(part, up)]
        for part, up in terms if len(terms) > 1 else ():
            for base in [base for base in part.powers if base.free] or [None]:
                offers.setdefault((base, up), []).append((fact, part))
    known = {
        (_code(part), c < 0) for column in pool.columns for part, c in column.poly.terms.items()
    }
    queue: list[tuple[float, int, Monomial, bool]] = []
    serial, posed, made = count(), set(), set()

    def pose(poly: Poly, cost: float) -> None:
        for part, c in poly.terms.items():
            if (part, c > 0) not in posed and not absorbed(part, c > 0):
                posed.add((part, c > 0))
                heappush(queue, (cost, next(serial), part, c > 0))

    pose(pool.denial.poly, 0)
    while queue and len(pool.columns) < most:
        cost, _, target, up = heappop(queue)
        for base in [*target.powers, None]:
            for fact, part in offers.get((base, not up), ()):
                shift = _code(target) - _code(part)
                novel = sum((code + shift, its) not in known for code, its in debts[fact])
                price = cost + 0.3 + novel * (2 if base is None else 1)
                if price > reach or (fact, shift) in made:
                    continue
                made.add((fact, shift))
                if (multiplier := _quotient(scope, target, part)) is None:
                    continue
                positive = scope.ranges.of_monomial(multiplier).positive
                if positive or fact is not pool.denial:
                    poly = fact.poly * power_product(multiplier.powers)
                    pose(poly, price)
                    if multiplier is not UNIT:
                        pool.columns.append(
                            Column((fact,), multiplier, poly, fact.strict and positive, 1.5)
                        )


def _add_squares(pool: Pool) -> None:
    """(a*r - s)^2 times a monomial, wherever its three terms are present."""
    present = pool.monomials()[:80]
    middles = {2 * _code(part): part for part in present}
    room = 40
    for first, second in combinations(present, 2):
        if room and (middle := middles.get(_code(first) + _code(second))):
            bases = {**first.powers, **second.powers}
            pairs = {b: (first.powers.get(b, 0), second.powers.get(b, 0)) for b in bases}
            pool.columns += _squares(pool, first, middle, second, pairs)
            room -= 1


def _squares(
    pool: Pool,
    first: Monomial,
    middle: Monomial,
    second: Monomial,
    pairs: Mapping[Atom, tuple[Exponent, Exponent]],
) -> Iterator[Column]:
    common = monomial({base: min(powers) for base, powers in pairs.items()})
    roots = [
        monomial({b: Fraction(powers[k] - min(powers), 2) for b, powers in pairs.items()})
        for k in (0, 1)
    ]
    if not pool.scope.ranges.of_monomial(common).nonnegative or not all(
        _is_legal(pool.scope, root) for root in roots
    ):
        return
    ratios = {fmpq(1), fmpq(2), fmpq(1, 2)}
    for column in pool.columns[: len(pool.facts) + 1]:
        a, b, c = (abs(column.poly.terms.get(part, 0)) for part in (first, middle, second))
        ratios |= {2 * a / b} if a and b else set()
        ratios |= {b / (2 * c)} if b and c else set()
    signs = [1] if pool.scope.ranges.of_monomial(middle).nonnegative else [1, -1]
    for ratio in [ratio * sign for ratio in sorted(ratios) for sign in signs]:
        root = power_product(roots[0].powers) * ratio - power_product(roots[1].powers)
        fact = _square(root)
        yield Column((fact,), common, fact.poly * single(common), False, 2)


def _square(root: Poly) -> Fact:
    return Fact(root * root, False, lambda: by_rule("square", term_of(root)))


def _is_legal(scope: Scope, part: Monomial) -> bool:
    """Whether the monomial keeps the invariant on roots and quotients."""
    for base, power in part.powers.items():
        if power < 0 or power.denominator > 1:
            known = scope.ranges.of_atom(base)
            if (power < 0 and not known.nonzero) or (power % 1 and not known.nonnegative):
                return False
    return True


def _quotient(scope: Scope, top: Monomial, bottom: Monomial) -> Monomial | None:
    powers = dict(top.powers)
    for base, power in bottom.powers.items():
        powers[base] = powers.get(base, 0) - power
    result = monomial(powers)
    usable = _is_legal(scope, result) and scope.ranges.of_monomial(result).nonnegative
    return result if usable else None
