"""Which facts bear on a claim, and how hard the claim looks with them."""

from collections.abc import Sequence
from functools import lru_cache
from math import log2
from typing import Final

from boundcheck.logic.polynomials import GROUP, Atom, Poly, lift
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import Op, Term
from boundcheck.search.prove.algebra import (
    EXTREMES,
    gather,
    is_kinked,
    isolate,
    variable_atoms,
    varying_atoms,
)
from boundcheck.search.prove.facts import Fact

_WEIGHTS: Final = {Op.VARIABLE: 1.5, GROUP: 0.5, Op.EXP: 0.25, Op.POW: 2.5, Op.ABS: 1.5}
_FACT_SHARE: Final = 0.6


def linked(names: frozenset[Term], groups: Sequence[frozenset[Term]]) -> frozenset[Term]:
    """The variables reached from `names` through groups that overlap."""
    while (wider := names.union(*(g for g in groups if not g.isdisjoint(names)))) != names:
        names = wider
    return names


class Relevance:
    """Sets aside the facts that some variable outside the claim can always be chosen to meet."""

    def __init__(self, scope: Scope, facts: Sequence[Fact], choices: Sequence[Term]) -> None:
        self._scope = scope
        self._choices = [choice.free for choice in choices]
        self._links = [fact for fact in facts if len(fact.poly.free) > 1]
        self._single = [fact for fact in facts if len(fact.poly.free) == 1]
        self._directions: dict[tuple[Fact, Atom], int] = {}
        self._found: dict[frozenset[Term], tuple[frozenset[Term], list[Fact]]] = {}

    def select(self, names: frozenset[Term]) -> tuple[frozenset[Term], list[Fact]]:
        """The variables and the facts that matter to a claim in these variables."""
        if names not in self._found:
            links = self._links
            pinned = names.union(*self._choices)
            while free := [
                base
                for base in variable_atoms(*(fact.poly for fact in links))
                if pinned.isdisjoint(base.free) and self._is_slack(base, links)
            ]:
                links = [f for f in links if all(f.poly.free.isdisjoint(b.free) for b in free)]
            reached = linked(names, [*self._choices, *(fact.poly.free for fact in links)])
            kept = [fact for fact in [*self._single, *links] if fact.poly.free <= reached]
            self._found[names] = reached, kept
        return self._found[names]

    def _is_slack(self, base: Atom, links: Sequence[Fact]) -> bool:
        directions = {self._direction(fact, base) for fact in links if base.free <= fact.poly.free}
        plain = all(_is_bound(f.poly, base) for f in self._single if f.poly.free == base.free)
        return plain and directions in ({1}, {-1})

    def _direction(self, fact: Fact, base: Atom) -> int:
        """The end of the variable's range towards which the fact is sure to hold, or 0."""
        if (fact, base) not in self._directions:
            self._directions[fact, base] = 0
            parts, known = isolate(fact.poly, base), self._scope.range(base.poly)
            kinked = any(is_kinked(a) and base.free <= a.free for a in varying_atoms(fact.poly))
            if parts and parts.inner is base and parts.power > 0 and not kinked:
                sign = self._scope.range(parts.slope).sign
                end = known.high if sign > 0 else known.low
                if sign and (parts.power == 1 or known.nonnegative):
                    reach = None if end is None else self._scope.power(lift(end), lift(parts.power))
                    at_end = None if reach is None else parts.slope * reach + parts.rest
                    if at_end is None or self._scope.range(at_end).nonnegative:
                        self._directions[fact, base] = sign
        return self._directions[fact, base]


def _is_bound(poly: Poly, base: Atom) -> bool:
    """Whether a fact in one variable says no more than that variable's range does."""
    return varying_atoms(poly) == (base,) and sum(bool(part.free) for part in poly.terms) == 1


def _weight(base: Atom) -> float:
    if base.op is Op.LN and any(inner.op is Op.LN for inner in varying_atoms(base.args[0])):
        return 2.0
    return _WEIGHTS.get(base.op, 1.0 + len(base.args) * (base.op in EXTREMES))


@lru_cache(maxsize=1 << 13)
def complexity(poly: Poly) -> float:
    """A guess at how hard the sign of `poly` is to show."""
    atoms = varying_atoms(poly)
    shapes = len(gather(poly, lambda base: bool(base.free)))
    nested = sum(len(arg.terms) for base in atoms if base.op is not Op.EXP for arg in base.args)
    exponentials = sum(
        len(gather(inner, lambda base: base.op is Op.EXP and bool(base.free))) - 1
        for inner in [poly, *(base.args[0] for base in atoms if base.op in (Op.LN, GROUP))]
    )
    log_degrees = [
        sum(p for b, p in part.powers.items() if b.op is Op.LN and b.free) for part in poly.terms
    ]
    roots = {b for part in poly.terms for b, p in part.powers.items() if p.denominator > 1}
    return (
        1.2 * log2(1 + shapes + nested / 2)
        + sum(map(_weight, atoms))
        + 0.9 * max(exponentials, 0)
        + 1.5 * (max(log_degrees, default=0) > 1)
        + sum(0.7 if base.op is GROUP else 0.2 for base in roots if base.free)
    )


def difficulty(polys: Sequence[Poly], facts: Sequence[Poly]) -> float:
    """The claim's complexity, plus some for what the relevant facts would bring into it."""
    links = [fact for fact in facts if len(fact.free) > 1]
    extra = {base for link in links for base in varying_atoms(link)}
    extra.difference_update(*map(varying_atoms, polys))
    burden = sum(map(_weight, extra)) + sum(log2(len(link.terms)) for link in links)
    return max(map(complexity, polys)) + len(polys) - 1 + _FACT_SHARE * burden
