"""Filling a pool with the products of facts and monomials that could help terms to cancel."""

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
    group,
    monomial,
    power_product,
    single,
)
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import Op
from boundcheck.search.prove.facts import Fact, by_rule, tangent
from boundcheck.search.prove.pool import Column, Pool
from boundcheck.search.prove.writing import term_of

_COMMON_DENOMINATOR: Final = 720720


@lru_cache(maxsize=1 << 15)
def _code(part: Monomial) -> int:
    """A hash that turns products into sums, to look for monomials without building them."""
    return sum(
        base.rank * int(power * _COMMON_DENOMINATOR) for base, power in _bare(part).powers.items()
    )


@lru_cache(maxsize=1 << 15)
def _bare(part: Monomial) -> Monomial:
    """Without constant logarithms, which the pool trades for their enclosures."""
    return monomial({b: p for b, p in part.powers.items() if b.free or b.op is not Op.LN})


class Scaler:
    """Follows the terms that nothing absorbs, cheapest first, and finds columns to cancel them."""

    def __init__(self, pool: Pool, reach: float, with_tangents: bool) -> None:
        self._pool, self._scope = pool, pool.scope
        self._reach, self._with_tangents = reach, with_tangents
        self._offers: dict[tuple[Atom | None, bool], list[tuple[Fact, Monomial]]] = {}
        self._debts: dict[tuple[Fact, int], list[tuple[int, bool]]] = {}
        self._queue: list[tuple[float, int, Monomial, fmpq]] = []
        self._serial = count()
        self._posed: set[tuple[Monomial, bool]] = set()
        self._made: set[tuple[Fact, int]] = set()
        terms = [term for column in pool.columns for term in column.poly.terms.items()]
        self._cancellable = {(_code(part), c < 0) for part, c in terms}
        powers = dict.fromkeys(
            (base, p)
            for part in pool.monomials()
            for base, power in part.powers.items()
            for p in (1, power)
        )
        atoms = [power_product({base: p}) for base, p in powers if base.free and p > 0]
        bounds = [fact for poly in atoms for fact in pool.task.context.known.range_facts(poly)]
        for fact in {fact.poly: fact for fact in [*bounds, *pool.facts, pool.denial]}.values():
            self._index(fact)
        self._pose(pool.denial.poly, 0)

    def _absorbed(self, part: Monomial, up: bool) -> bool:
        known = self._scope.ranges.of_monomial(part)
        return known.nonpositive if up else known.nonnegative

    def _index(self, fact: Fact) -> None:
        terms = [(part, c > 0) for part, c in fact.poly.terms.items()]
        debts = [(_code(part), up) for part, up in terms if not self._absorbed(part, up)]
        self._debts[fact, 1], self._debts[fact, -1] = debts, [(code, not up) for code, up in debts]
        for part, up in terms if len(terms) > 1 else ():
            varying: list[Atom | None] = [base for base in part.powers if base.free]
            for base in varying or [None]:
                self._offers.setdefault((base, up), []).append((fact, _bare(part)))

    def _pose(self, poly: Poly, cost: float) -> None:
        for whole, c in poly.terms.items():
            part, c = (
                _bare(whole),
                c * (self._scope.ranges.of_monomial(_quotient(whole, _bare(whole))).sign or 1),
            )
            if (part, c > 0) not in self._posed and not self._absorbed(part, c > 0):
                self._posed.add((part, c > 0))
                heappush(self._queue, (cost, next(self._serial), part, c))

    def fill(self, most: int) -> None:
        limit = len(self._pool.columns) + most
        while self._queue and len(self._pool.columns) < limit:
            cost, _, target, c = heappop(self._queue)
            signs = (1, -1) if self._scope.ranges.of_monomial(target).nonpositive else (1,)
            for sign in signs:
                for base in [*target.powers, None]:
                    for fact, part in self._offers.get((base, c * sign < 0), ()):
                        self._scale(fact, part, target, sign, cost + 0.3, 2 if base is None else 1)
            if self._with_tangents and cost < self._reach:
                self._add_tangents(target, c, cost + 0.5)

    def _scale(
        self, fact: Fact, part: Monomial, target: Monomial, sign: int, cost: float, rate: float
    ) -> None:
        shift = _code(target) - _code(part)
        novel = sum(
            (code + shift, up) not in self._cancellable for code, up in self._debts[fact, sign]
        )
        if (price := cost + novel * rate) > self._reach or (fact, shift * 2 + sign) in self._made:
            return
        self._made.add((fact, shift * 2 + sign))
        multiplier = _quotient(target, part)
        if not _is_legal(self._scope, multiplier):
            return
        known = self._scope.ranges.of_monomial(multiplier).scaled(fmpq(sign))
        if known.positive or (known.nonnegative and fact is not self._pool.denial):
            poly = fact.poly * power_product(multiplier.powers) * sign
            self._pose(poly, price)
            if multiplier is not UNIT:
                strict = fact.strict and known.positive
                self._pool.columns.append(Column((fact,), multiplier, poly, strict, 1.5, sign))

    def _add_tangents(self, target: Monomial, c: fmpq, cost: float) -> None:
        """Bound m*ln(a) by ln u <= u - 1, where m*u is like a term that the claim can spare."""
        ranges = self._scope.ranges
        for log in (b for b, p in target.powers.items() if b.op is Op.LN and b.free and p == 1):
            weight, base = _quotient(target, monomial({log: 1})), group(log.args[0])
            if not (
                ranges.of_monomial(weight).nonnegative and self._scope.range(base.poly).positive
            ):
                continue
            direction = 1 if c > 0 else -1
            options = [(power_product({base: direction}), fmpq(1, 16**k)) for k in range(3)]
            for spare, amount in self._pool.denial.poly.terms.items():
                ratio = _quotient(_bare(spare), weight).powers
                if amount < 0 and ratio.get(base, 0) * direction > 0 and log not in ratio:
                    u = power_product(
                        {b: p for b, p in ratio.items() if ranges.of_atom(b).positive}
                    )
                    size = abs(amount / c)
                    scale = fmpq(2) ** (size.p.bit_length() - size.q.bit_length())
                    options += [(u, scale / divisor) for divisor in (1, 2, 4, 16, 256)]
            for u, scale in options:
                fact = tangent(self._scope, u * scale)
                poly = fact.poly * single(weight)
                self._pool.columns.append(Column((fact,), weight, poly, False, 2))
                self._pose(poly, cost)


def _quotient(top: Monomial, bottom: Monomial) -> Monomial:
    powers = dict(top.powers)
    for base, power in bottom.powers.items():
        powers[base] = powers.get(base, 0) - power
    return monomial(powers)


def add_squares(pool: Pool) -> None:
    """(a*r - s)^2 times a monomial, wherever its three terms are present."""
    present = [part for part in pool.monomials() if part is _bare(part)][:80]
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
        a, b, c = (abs(column.poly.terms.get(part, fmpq(0))) for part in (first, middle, second))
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
