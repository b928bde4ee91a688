"""Proving a claim for any values of its opaque parts, so that a search meets only numbers."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from boundcheck.kernel.proofs import Evident, Proof, Rule, Specialise, Suppose
from boundcheck.logic.formulas import conjuncts
from boundcheck.logic.terms import Op, Term, join, make


@dataclass(frozen=True, slots=True)
class Abstraction:
    """Some facts and a claim, each also in a plain form that has `names` for its opaque parts."""

    plain_facts: Mapping[Term, Term]
    claim: Term
    plain_claim: Term
    names: Mapping[Term, Term]

    @property
    def plain(self) -> Term:
        return make(Op.IMPLIES, join(Op.AND, self.plain_facts.values()), self.plain_claim)

    def proof(self, of_plain: Proof) -> Proof:
        """A proof of the claim, from one of `plain` that needs no facts."""
        used = {part: name for part, name in self.names.items() if name in of_plain.claim.free}
        given = join(Op.AND, self.plain_facts)
        implication = make(Op.IMPLIES, given, self.claim)
        special = Specialise(implication, tuple(used.values()), tuple(used), of_plain)
        return Rule(self.claim, "detach", (implication,), (special, Evident(given)))


def taken_apart(proof: Proof) -> tuple[Abstraction, Suppose] | None:
    """What `Abstraction.proof` made this proof from, if it did."""
    match proof:
        case Rule(claim, "detach", _, (Specialise(_, names, parts, Suppose() as inner), given)):
            if inner.claim.op is Op.IMPLIES:
                facts, (plain_given, plain_claim) = conjuncts(given.claim), inner.claim.args
                plain = plain_given.args if len(facts) > 1 else [plain_given] * len(facts)
                if len(plain) == len(facts):
                    plain_facts = dict(zip(facts, plain, strict=True))
                    stand_ins = dict(zip(parts, names, strict=True))
                    return Abstraction(plain_facts, claim, plain_claim, stand_ins), inner
    return None
