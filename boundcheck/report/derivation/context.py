"""The facts in force at a node of a certificate, and which of them the node needs.

A certificate leaves that unsaid, so it is found by asking the kernel to do with fewer.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from functools import lru_cache
from typing import Final, TypeAlias

from boundcheck.kernel.check import last_step_holds
from boundcheck.kernel.proofs import Combination, Evident, Proof
from boundcheck.logic.formulas import conjuncts, negate
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import COMPARISONS, Op, Sort, Term, subterms
from boundcheck.report.derivation.reasons import Reason

Offer: TypeAlias = Callable[[], Reason]  # most facts go unused, so their reasons are found lazily
_SINGLE_TRIES: Final = 4
_FEW_FACTS: Final = 5


def is_range(formula: Term) -> bool:
    """Whether it compares a variable with a constant."""
    if formula.op not in COMPARISONS:
        return False
    return any(a.op is Op.VARIABLE and not b.free for a, b in (formula.args, formula.args[::-1]))


@lru_cache(maxsize=256)
def widened(scope: Scope, *facts: Term) -> Scope:
    return scope.assume(*facts)


@lru_cache(maxsize=1 << 10)
def _conditions(formula: Term) -> set[Term]:
    """The formulas inside this one, and their opposites."""
    inside = [part for part in subterms(*formula.args) if part.sort is Sort.BOOL]
    return {*inside, *map(negate, inside)}


class Context:
    """`base` holds the facts that go without saying, such as the variables' ranges."""

    def __init__(
        self, base: Scope, offers: Mapping[Term, Offer], parent: Context | None = None
    ) -> None:
        self.base, self.offers, self.parent = base, offers, parent
        self.reasons: dict[Proof, Reason] = {}
        self._last_needed: tuple[Term, ...] = parent._last_needed if parent else ()

    def recall(self, proof: Proof) -> Reason | None:
        if proof in self.reasons or self.parent is None:
            return self.reasons.get(proof)
        return self.parent.recall(proof)

    def offering(self, formula: Term, offer: Offer) -> Context:
        return Context(self.base, dict.fromkeys(conjuncts(formula), offer) | {**self.offers}, self)

    def taking(self, *formulas: Term) -> Context:
        return Context(widened(self.base, *formulas), self.offers, self)

    def substituting(self, name: Term, value: Term) -> Context:
        return Context(self.base.substitute(name, value), self.offers, self)

    def without(self, facts: Collection[Term]) -> Context:
        base = self.base.without(facts) if self.base.facts.keys() & facts else self.base
        return Context(base, {f: offer for f, offer in self.offers.items() if f not in facts}, self)

    def offer_of(self, claim: Term) -> Offer | None:
        """Supposing a fact negates it twice, which turns `a implies b` into `not a or b`."""
        respelled = (
            offer for fact, offer in self.offers.items() if claim in conjuncts(negate(negate(fact)))
        )
        return self.offers.get(claim) or next(respelled, None)

    def focused(self, facts: Collection[Term]) -> Context:
        return Context(self.base.focused(facts), self.offers, self)

    def _bearing_on(self, proof: Evident | Combination) -> list[Term]:
        """The offers that bear on ranges, or settle a formula within the node."""
        parts = proof.parts if isinstance(proof, Combination) else ()
        stated = [proof.claim, *(factor.claim for part in parts for factor in part.factors)]
        within = set[Term]().union(*map(_conditions, stated))
        return [fact for fact in self.offers if fact in within or self.base.reads(fact)]

    def needs(self, proof: Evident | Combination) -> tuple[Scope, tuple[Term, ...]]:
        """A scope in which the node's own inference holds, and the few offers that are in it."""

        def suffice(facts: tuple[Term, ...]) -> bool:
            return last_step_holds(widened(self.base, *facts), proof)

        if not (offers := self._bearing_on(proof)) or suffice(()):
            return self.base, ()
        names = proof.claim.free
        ranked = sorted(offers, key=lambda f: (len(f.free - names), not f.free & names, f.size))
        tries: list[tuple[Term, ...]] = [(fact,) for fact in ranked[:_SINGLE_TRIES]]
        if self._last_needed and self.offers.keys() >= set(self._last_needed):
            tries.insert(0, self._last_needed)
        # The kernel accepted the node, so a lone offer need not be tried.
        needed = next(filter(suffice, tries if ranked[1:] else ()), tuple(ranked))
        self._last_needed = needed = _fewest(needed, suffice)
        return widened(self.base, *needed), needed


def _fewest(
    facts: tuple[Term, ...], suffice: Callable[[tuple[Term, ...]], bool]
) -> tuple[Term, ...]:
    """Some of the facts that suffice, as all of them do and none do not. Earlier ones stay."""
    while len(facts) > _FEW_FACTS and suffice(half := facts[: len(facts) // 2]):
        facts = half
    for fact in reversed(facts):
        if (others := tuple(each for each in facts if each is not fact)) and suffice(others):
            facts = others
    return facts


def ranges_behind(claim: Term, scope: Scope, cited: Collection[Term]) -> list[Term]:
    """The few facts of the scope, other than those cited, that make a claim evident."""
    names = claim.free.union(*(fact.free for fact in cited))
    usable = (f for f in scope.facts if scope.reads(f) or f in _conditions(claim))
    related = sorted((f for f in usable if f not in cited and f.free & names), key=_plainness)
    bare = scope.without(scope.facts)

    def suffice(facts: tuple[Term, ...]) -> bool:
        return last_step_holds(widened(bare, *facts, *cited), Evident(claim))

    if not related or suffice(()):
        return []
    return list(_fewest(tuple(related), suffice))


def _plainness(fact: Term) -> tuple[bool, int]:
    return not is_range(fact) or fact.op is Op.NE, fact.size
