"""Adding up facts: as they stand, times monomials, with squares, or with guessed comparisons."""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from heapq import heappop, heappush
from itertools import combinations, count
from typing import Final, NamedTuple

from flint import fmpq

from boundcheck.kernel.proofs import Absurd, Combination, Evident, Part, Proof
from boundcheck.logic.polynomials import (
    UNIT,
    Atom,
    Exponent,
    Monomial,
    Poly,
    monomial,
    power_product,
    rational,
    single,
    total,
)
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import FALSE, ONE
from boundcheck.search.prove.algebra import gather, simplest_between
from boundcheck.search.prove.context import Context, Task
from boundcheck.search.prove.facts import Fact, by_rule, evident_fact
from boundcheck.search.prove.strategies.tangents import elementary_facts
from boundcheck.search.prove.tree import Move, Moves
from boundcheck.search.prove.writing import term_of, term_of_product

_MAX_GOAL_TERMS: Final = 150
_MAX_GUESSED_MONOMIALS: Final = 30


class Column(NamedTuple):
    """A fact times a nonnegative monomial."""

    fact: Fact
    multiplier: Monomial
    poly: Poly
    strict: bool
    cost: float


def _plain(fact: Fact, cost: float = 1) -> Column:
    return Column(fact, UNIT, fact.poly, fact.strict, cost)


class Pool:
    """The columns of one linear program. The first is the negated claim."""

    def __init__(self, task: Task, facts: Iterable[Fact]) -> None:
        self.task, self.scope = task, task.context.scope
        self.denial = Fact(-task.poly, not task.strict, lambda: Evident(FALSE))
        self.facts = list({fact.poly: fact for fact in facts if fact.poly}.values())
        self.columns = [_plain(self.denial, 0), *map(_plain, self.facts)]

    def monomials(self) -> list[Monomial]:
        return list(dict.fromkeys(part for column in self.columns for part in column.poly.terms))

    def solve(self) -> Proof | None:
        from boundcheck.search.prove.linear import cancel

        columns = [*self.columns, _plain(evident_fact(single(UNIT), True), 0)]
        for part in self.monomials():
            if part is not UNIT:
                columns += self._ranges(part)
        polys, strict = [column.poly for column in columns], [column.strict for column in columns]
        weights = cancel(polys, strict, [column.cost for column in columns])
        return (
            None if weights is None else self._plan([(columns[i], w) for i, w in weights.items()])
        )

    def _ranges(self, part: Monomial) -> list[Column]:
        """The monomial's evident bounds, and those of its constant factor times the rest."""
        context = self.task.context
        found = [_plain(fact, 0.1) for fact in context.range_facts(single(part))]
        ((constant, rest),) = gather(single(part), lambda base: not base.free).items()
        if constant is not UNIT and rest.free and (known := self.scope.range(rest)).nonnegative:
            for fact in context.range_facts(single(constant)):
                strict = fact.strict and known.positive
                found.append(Column(fact, rest.lead, fact.poly * rest, strict, 0.1))
        return found

    def _plan(self, used: list[tuple[Column, fmpq]]) -> Proof:
        denials = [(column, w) for column, w in used if column.fact is self.denial]
        norm = denials[0][1] if denials else used[0][1]
        scale = total(single(column.multiplier, w / norm) for column, w in denials)
        parts = tuple(
            Part(term_of_product(w / norm, column.multiplier.powers), (column.fact.proof,))
            for column, w in used
            if column.fact is not self.denial
        )
        claim = self.task.claim
        if claim is FALSE:
            if scale:
                parts += (Part(term_of(scale), (evident_fact(single(UNIT), True).proof,)),)
            return Combination(FALSE, ONE, parts)
        if not scale:
            return Absurd(claim, Combination(FALSE, ONE, parts))
        return Combination(claim, term_of(scale), parts)

    def add_scaled(self, most: int, reach: float) -> Iterator[None]:
        """Multiply facts by monomials so that they cancel terms which nothing else absorbs."""
        context = self.task.context
        atoms = dict.fromkeys(base for part in self.monomials() for base in part.powers)
        bounds = [f for base in atoms if base.free for f in context.range_facts(base.poly)]
        offers: dict[tuple[Atom | None, bool], list[tuple[Fact, Monomial]]] = {}
        for fact in {f.poly: f for f in [*bounds, *self.facts, self.denial]}.values():
            for part, c in fact.poly.terms.items() if len(fact.poly.terms) > 1 else ():
                for base in [base for base in part.powers if base.free] or [None]:
                    offers.setdefault((base, c > 0), []).append((fact, part))
        known = {(part, c > 0) for column in self.columns for part, c in column.poly.terms.items()}
        queue: list[tuple[float, int, Monomial, bool]] = []
        serial, posed, made = count(), set(), set()

        def pose(poly: Poly, cost: float) -> None:
            for part, c in poly.terms.items():
                if (part, c > 0) not in posed and not self._absorbed(part, c):
                    posed.add((part, c > 0))
                    heappush(queue, (cost, next(serial), part, c > 0))

        pose(self.denial.poly, 0)
        while queue and len(self.columns) < most:
            cost, _, target, up = heappop(queue)
            for base in [*target.powers, None]:
                for fact, part in offers.get((base, not up), ()):
                    multiplier = _quotient(self.scope, target, part)
                    if multiplier is None or (fact, multiplier) in made:
                        continue
                    made.add((fact, multiplier))
                    positive = self.scope.ranges.of_monomial(multiplier).positive
                    poly = fact.poly * power_product(multiplier.powers)
                    novel = sum(
                        (other, c < 0) not in known and not self._absorbed(other, c)
                        for other, c in poly.terms.items()
                    )
                    price = cost + 0.3 + novel * (2 if base is None else 1)
                    if price <= reach and (positive or fact is not self.denial):
                        if multiplier is not UNIT:
                            strict = fact.strict and positive
                            self.columns.append(Column(fact, multiplier, poly, strict, 1.5))
                        pose(poly, price)
            if len(made) % 8 == 0:
                yield None

    def _absorbed(self, part: Monomial, coefficient: fmpq) -> bool:
        known = self.scope.ranges.of_monomial(part)
        return known.nonnegative if coefficient < 0 else known.nonpositive

    def add_squares(self) -> None:
        """(a*r - s)^2 times a monomial, wherever its three terms are all present."""
        present = self.monomials()[:60]
        middles = set(present)
        for first, second in combinations(present, 2):
            bases = {**first.powers, **second.powers}
            pairs = {b: (first.powers.get(b, 0), second.powers.get(b, 0)) for b in bases}
            middle = monomial({b: Fraction(p + q, 2) for b, (p, q) in pairs.items()})
            if middle in middles:
                self.columns += self._squares(first, middle, second, pairs)

    def _squares(
        self,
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
        if not self.scope.ranges.of_monomial(common).nonnegative or not all(
            _is_legal(self.scope, root) for root in roots
        ):
            return
        ratios = {fmpq(1), fmpq(2), fmpq(1, 2)}
        for column in self.columns[: len(self.facts) + 1]:
            a, b, c = (abs(column.poly.terms.get(part, 0)) for part in (first, middle, second))
            ratios |= {2 * a / b} if a and b else set()
            ratios |= {b / (2 * c)} if b and c else set()
        signs = [1] if self.scope.ranges.of_monomial(middle).nonnegative else [1, -1]
        for ratio in [ratio * sign for ratio in sorted(ratios) for sign in signs]:
            root = power_product(roots[0].powers) * ratio - power_product(roots[1].powers)
            fact = _square(root)
            yield Column(fact, common, fact.poly * single(common), False, 2)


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


def _applies(task: Task) -> bool:
    return len(task.poly.terms) <= _MAX_GOAL_TERMS


def _stated_facts(task: Task) -> list[Fact]:
    context = task.context
    polys = [task.poly, *(fact.poly for fact in context.stated)]
    return [*context.stated, *context.built_in(*polys)]


def linear(task: Task) -> Moves:
    if _applies(task) and (plan := Pool(task, _stated_facts(task)).solve()):
        yield Move(plan, forced=True)


def _scaled(task: Task, most: int, reach: float) -> Moves:
    if _applies(task):
        pool = Pool(task, [*task.facts, *elementary_facts(task)])
        pool.add_squares()
        squares = pool.columns[len(pool.facts) + 1 :]
        for _ in pool.add_scaled(most + len(squares), reach):
            if reach > 2:
                yield None
        if reach > 2:
            pool.add_squares()
        if plan := pool.solve():
            yield Move(plan, forced=True)


def scaled(task: Task) -> Moves:
    return _scaled(task, most=70, reach=1.0)


def scaled_widely(task: Task) -> Moves:
    return _scaled(task, most=500, reach=4.0)


def guessed(task: Task) -> Moves:
    """Use comparisons between terms that the samples suggest, and leave them as tasks."""
    if len(task.poly.terms) > 12 or not task.context.sampler.points.count:
        return
    context = task.context
    facts = [*_stated_facts(task), *task.facts]
    for _ in range(6):
        pool = Pool(task, facts)
        guesses = _guesses(pool)
        pool.columns += [_plain(guess, 20) for guess in guesses]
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
