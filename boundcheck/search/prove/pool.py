"""A pool of known inequalities and their products, and the linear program that adds them up."""

from collections.abc import Iterable
from typing import NamedTuple

from flint import fmpq

from boundcheck.kernel.proofs import Absurd, Combination, Evident, Have, Part, Proof
from boundcheck.logic.polynomials import UNIT, Monomial, Poly, power_product, product, single, total
from boundcheck.logic.terms import FALSE, ONE
from boundcheck.search.prove.algebra import gather
from boundcheck.search.prove.context import Task
from boundcheck.search.prove.facts import Fact, evident_fact
from boundcheck.search.prove.writing import term_of, term_of_product


class Column(NamedTuple):
    """A product of facts and a monomial of known sign. The program prefers those of low `cost`."""

    facts: tuple[Fact, ...]
    multiplier: Monomial
    poly: Poly
    strict: bool
    cost: float
    sign: int = 1  # -1 if the monomial is nonpositive, and its negation is meant

    def times(self, fact: Fact) -> "Column":
        strict = self.strict and fact.strict
        return Column(
            (*self.facts, fact), self.multiplier, self.poly * fact.poly, strict, self.cost + 0.5
        )


def column_of(fact: Fact, cost: float = 1) -> Column:
    return Column((fact,), UNIT, fact.poly, fact.strict, cost)


class Pool:
    """Columns whose sum is to be 0, which is absurd. The first denies the claim."""

    def __init__(self, task: Task, facts: Iterable[Fact]) -> None:
        self.task, self.scope = task, task.context.scope
        self.one = evident_fact(single(UNIT), strict=True)
        self.denial = self.one
        if task.claim is not FALSE:
            self.denial = Fact(-task.poly, not task.strict, lambda: Evident(FALSE))
        given = list(facts)
        self._absurd = next((fact for fact in given if fact.strict and not fact.poly), None)
        self.facts = list({fact.poly: fact for fact in given if fact.poly}.values())
        self.columns = [column_of(self.denial, 0), *map(column_of, self.facts)]

    def monomials(self) -> list[Monomial]:
        return list(dict.fromkeys(part for column in self.columns for part in column.poly.terms))

    def solve(self, with_ranges: bool = True) -> Proof | None:
        from boundcheck.search.prove.linear import cancel

        if self._absurd is not None:
            return self._plan([(column_of(self._absurd), fmpq(1))])
        columns = [*self.columns, column_of(self.one, 0)]
        for part in self.monomials() if with_ranges else ():
            columns += self._ranges(part)
        polys, strict = [column.poly for column in columns], [column.strict for column in columns]
        weights = cancel(polys, strict, [column.cost for column in columns])
        return (
            None if weights is None else self._plan([(columns[i], w) for i, w in weights.items()])
        )

    def _ranges(self, part: Monomial) -> list[Column]:
        """The monomial's evident bounds, and those of its constant factor times the rest."""
        context, alone = self.task.context, single(part)
        found = [
            column_of(fact, 0.1) for fact in context.known.range_facts(alone) if part is not UNIT
        ]
        if part.free and not all(base.free for base in part.powers):
            ((constant, rest),) = gather(alone, lambda base: not base.free).items()
            if (known := self.scope.range(rest)).nonnegative:
                for fact in context.known.range_facts(single(constant)):
                    strict = fact.strict and known.positive
                    found.append(Column((fact,), rest.lead, fact.poly * rest, strict, 0.1))
        return found

    def _plan(self, used: list[tuple[Column, fmpq]]) -> Proof:
        claim = self.task.claim
        denials = [(c, w) for c, w in used if c.facts[0] is self.denial and claim is not FALSE]
        norm = (denials or used)[0][1]

        def part(column: Column, weight: fmpq, skip: int = 0) -> Part:
            multiplier = term_of_product(column.sign * weight / norm, column.multiplier.powers)
            return Part(multiplier, tuple(fact.proof for fact in column.facts[skip:]))

        parts = tuple(part(column, w) for column, w in used if (column, w) not in denials)
        if not denials:
            absurd = Combination(FALSE, ONE, parts)
            return absurd if claim is FALSE else Absurd(claim, absurd)
        scale = total(
            product([power_product(column.multiplier.powers), *(f.poly for f in column.facts[1:])])
            * (column.sign * weight / norm)
            for column, weight in denials
        )
        proof = Combination(claim, term_of(scale), parts)
        if self.scope.range(scale).positive:
            return proof
        pieces = tuple(part(column, weight, skip=1) for column, weight in denials)
        return Have(claim, (Combination(proof.scale > 0, ONE, pieces),), proof)
