"""Which facts bear on a claim, and how hard the claim looks with them."""

from collections.abc import Sequence
from functools import lru_cache
from math import log2
from typing import Final

from boundcheck.kernel.proofs import Combination, Evident, Part, Proof
from boundcheck.logic.polynomials import GROUP, Atom, Poly, lift, power_product
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import ONE, Op, Term
from boundcheck.search.prove.algebra import (
    EXTREMES,
    gather,
    is_kinked,
    isolate,
    variable_atoms,
    varying_atoms,
)
from boundcheck.search.prove.facts import Fact, simplified
from boundcheck.search.prove.writing import at_least_zero, term_of

_WEIGHTS: Final = {Op.VARIABLE: 1.5, GROUP: 0.5, Op.EXP: 0.25, Op.POW: 2.5, Op.ABS: 1.5}
_FACT_SHARE: Final = 0.8


def linked(names: frozenset[Term], groups: Sequence[frozenset[Term]]) -> frozenset[Term]:
    """The variables reached from `names` through groups that overlap."""
    while (wider := names.union(*(g for g in groups if not g.isdisjoint(names)))) != names:
        names = wider
    return names


class Relevance:
    """Projects away the variables outside a claim that all the facts push the same way."""

    def __init__(self, scope: Scope, facts: Sequence[Fact], choices: Sequence[Term]) -> None:
        self._scope = scope
        self._choices = [choice.free for choice in choices]
        self._facts = facts
        self._projections: dict[tuple[Fact, Atom], tuple[int, Fact | None]] = {}
        self._sources: dict[Fact, Fact] = {}
        self._found: dict[frozenset[Term], tuple[frozenset[Term], list[Fact]]] = {}

    def select(self, names: frozenset[Term]) -> tuple[frozenset[Term], list[Fact]]:
        """The variables and the facts that matter to a claim in these variables."""
        if names not in self._found:
            facts, pinned, before = list(self._facts), names.union(*self._choices), None
            while facts != before:
                before = facts
                for base in variable_atoms(*(fact.poly for fact in facts)):
                    if pinned.isdisjoint(base.free):
                        facts = self._without(base, facts)
            reached = linked(names, [*self._choices, *(fact.poly.free for fact in facts)])
            self._found[names] = reached, [fact for fact in facts if fact.poly.free <= reached]
        return self._found[names]

    def needed(self, names: frozenset[Term]) -> frozenset[Term]:
        """The variables that matter, and those that were projected out of a fact that does."""
        reached, kept = self.select(names)
        pending = list(kept)
        for fact in pending:
            if (source := self._sources.get(fact)) is not None:
                reached |= source.poly.free
                pending.append(source)
        return reached

    def _without(self, base: Atom, facts: list[Fact]) -> list[Fact]:
        involved = [f for f in facts if base.free <= f.poly.free and not _is_bound(f.poly, base)]
        projections = [self._project(fact, base) for fact in involved]
        if {direction for direction, _ in projections} not in ({1}, {-1}):
            return facts
        others = [fact for fact in facts if not base.free <= fact.poly.free]
        return others + [fact for _, fact in projections if fact is not None]

    def _project(self, fact: Fact, base: Atom) -> tuple[int, Fact | None]:
        """The end of the variable's range that the fact favours (or 0), and what it says there."""
        if (fact, base) not in self._projections:
            _, projected = self._projections[fact, base] = self._projection(fact, base)
            if projected is not None:
                self._sources[projected] = fact
        return self._projections[fact, base]

    def _projection(self, fact: Fact, base: Atom) -> tuple[int, Fact | None]:
        scope, parts = self._scope, isolate(fact.poly, base)
        kinked = any(is_kinked(a) and base.free <= a.free for a in varying_atoms(fact.poly))
        if parts is None or kinked or len(fact.poly.free) == 1:
            return 0, None
        slope, inner = scope.range(parts.slope), power_product({parts.inner: parts.power})
        sign = 1 if slope.nonnegative else -1 if slope.nonpositive else 0
        if not sign or (parts.inner is not base and inner != scope.ln(base.poly)):
            return 0, None
        direction = sign if parts.power > 0 else -sign
        if parts.power != 1 and not scope.range(base.poly).nonnegative:
            return 0, None
        end = scope.range(inner * sign).high
        if end is None:
            return (direction if slope.nonzero else 0), None
        at_end = parts.slope * (end * sign) + parts.rest
        if scope.range(at_end).nonnegative or not at_end.free:
            return direction, None
        if end.height_bits() > 64:
            return 0, None

        def prove() -> Proof:
            gap = Part(
                term_of(parts.slope * sign), (Evident(at_least_zero(lift(end) - inner * sign)),)
            )
            return Combination(
                at_least_zero(at_end, fact.strict), ONE, (Part(ONE, (fact.proof,)), gap)
            )

        return direction, simplified(scope, Fact(at_end, fact.strict, prove))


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
