"""Proving a claim for any values of its opaque parts, so that a search meets only numbers."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from boundcheck.kernel.proofs import Arbitrary, Evident, Proof, Rule, Suppose, Without
from boundcheck.logic.binders import quantified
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

    def proof(self, of_plain: Proof, set_aside: tuple[Term, ...]) -> Proof:
        """A proof of the claim, from one of `plain` that needs none of the facts `set_aside`."""
        used = {part: name for part, name in self.names.items() if name in of_plain.claim.free}
        proof = of_plain
        for name in reversed(used.values()):
            proof = Arbitrary(quantified(Op.FORALL, [name], proof.claim), name, proof)
        given = join(Op.AND, self.plain_facts)
        implication = make(Op.IMPLIES, given, self.claim)
        general = Without(proof.claim, set_aside, proof)
        special = Rule(implication, "instances", (general.claim, *used), (general,))
        return Rule(self.claim, "detach", (implication,), (special, Evident(given)))


def taken_apart(proof: Proof) -> tuple[Abstraction, Suppose, tuple[Term, ...]] | None:
    """What `Abstraction.proof` made this proof from, if it did."""
    match proof:
        case Rule(claim, "detach", _, (Rule(_, "instances", args, (Without() as general,)), given)):
            inner, names = general.then, list[Term]()
            while isinstance(inner, Arbitrary):
                names.append(inner.variable)
                inner = inner.then
            if isinstance(inner, Suppose) and inner.claim.op is Op.IMPLIES:
                facts, (plain_given, plain_claim) = conjuncts(given.claim), inner.claim.args
                plain = plain_given.args if len(facts) > 1 else [plain_given] * len(facts)
                if (len(plain), len(names)) == (len(facts), len(args) - 1):
                    plain_facts = dict(zip(facts, plain, strict=True))
                    stand_ins = dict(zip(args[1:], names, strict=True))
                    abstraction = Abstraction(plain_facts, claim, plain_claim, stand_ins)
                    return abstraction, inner, general.facts
    return None
