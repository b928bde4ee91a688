"""From a certificate to a proof for the Coq library's checker."""

from collections.abc import Callable, Container, Sequence
from functools import partial, reduce
from typing import Final

from flint import fmpq

from boundcheck.export.coq import facts
from boundcheck.export.coq.bounds import Bounds, exactly, signed
from boundcheck.export.coq.context import Context
from boundcheck.export.coq.facts import Fact, Lazy, ready, sign_of
from boundcheck.export.coq.laws import EXTREMES, schemas, variant
from boundcheck.export.coq.syntax import FALSITY, Untranslatable, expanded, lowered, pushed, slot
from boundcheck.kernel import proofs
from boundcheck.kernel.proofs import Proof
from boundcheck.logic.factoring import is_zero
from boundcheck.logic.formulas import disjuncts
from boundcheck.logic.polynomials import product
from boundcheck.logic.terms import COMPARISONS, Op, Term, substitute, variables_of

_NOT_COVERED: Final = {
    proofs.Solver: "its certificate rests on z3",
    proofs.Subdivision: "the translation does not cover subdivision",
    proofs.Define: "the translation does not cover a change of variable",
}


class Translation:
    def __init__(self) -> None:
        self._done: dict[tuple[Proof, Context], Fact] = {}

    def of(self, context: Context, proof: Proof) -> Fact:
        goal = pushed(proof.claim)
        if goal in context.known:
            return context.known[goal]()
        for outer in context.lineage():
            if (proof, outer) in self._done:
                return self._done[proof, outer]
        fact = self._done[proof, context] = self._translate(context, proof, goal)
        facts.require(fact.proves(goal))
        return fact

    def part_of(self, context: Context, proof: Proof, goal: Term) -> Fact:
        """The proof's claim, or some of its conjuncts."""
        if isinstance(proof, proofs.Evident):
            return context.evident(goal)
        parts = proof.parts if isinstance(proof, proofs.Conjunction) else [proof]
        return context.knowing(self._later(context, parts)).evident(goal)

    def _later(self, context: Context, parts: Sequence[Proof]) -> dict[Term, Lazy]:
        return {pushed(part.claim): Lazy(partial(self.of, context, part)) for part in parts}

    def _translate(self, context: Context, proof: Proof, goal: Term) -> Fact:
        match proof:
            case proofs.Evaluation():
                return context.evident(goal)
            case proofs.Combination():
                return self._combination(context, proof, goal)
            case proofs.Rule():
                return self._rule(context, proof, goal)
            case proofs.Have(_, lemmas, then):
                for lemma in lemmas:
                    context = context.assuming(self._later(context, [lemma]))
                return self.of(context, then)
            case proofs.Evident() | proofs.Conjunction():
                return self.part_of(context, proof, goal)
            case proofs.Suppose(claim, then):
                others = [pushed(option) for option in disjuncts(claim) if option is not then.claim]
                return self._suppose(context, goal, then, others, {})
            case proofs.Cases(_, disjunction, branches):
                arms = dict(zip(map(pushed, disjuncts(disjunction.claim)), branches, strict=True))

                def branch(case: Fact) -> Fact:
                    return self.of(context.assuming(_given(case)), arms[case.formula])

                return _each_case(self.of(context, disjunction), goal, branch, arms)
            case proofs.Absurd(_, impossible):
                return facts.absurd(goal, _clash(context, self.of(context, impossible)))
            case proofs.Substitute(_, equation, then):
                ((formula, fact),) = self._later(context, [equation]).items()
                return self.of(context.substituting(formula.args[0], formula.args[1], fact), then)
            case proofs.Without(_, _, then) | proofs.Focus(_, _, then):
                return self.of(context, then)
        raise Untranslatable(_NOT_COVERED.get(type(proof), "its certificate has a quantifier"))

    def _suppose(
        self,
        context: Context,
        goal: Term,
        then: Proof,
        others: list[Term],
        failed: dict[Term, Lazy],
    ) -> Fact:
        if not others:
            return _concluding(context, goal, self.of(context.assuming(failed), then))

        def branch(case: Fact) -> Fact:
            if case.proves(others[0]):
                return _concluding(context, goal, case)
            return self._suppose(context, goal, then, others[1:], failed | _given(case))

        return facts.cases(facts.either(others[0]), branch)

    def _combination(self, context: Context, proof: proofs.Combination, goal: Term) -> Fact:
        scale = context.normal(lowered(proof.scale))
        rest, parts = scale * context.difference(goal), exactly(fmpq(0))
        for part in proof.parts:
            factors = [self.of(context, factor) for factor in part.factors]
            term = lowered(part.multiplier)
            multiplier = context.normal(term)
            rest -= product([multiplier, *(context.difference(f.formula) for f in factors)])
            if equations := [factor for factor in factors if factor.sign is Op.EQ]:
                others = [factor.gap for factor in factors if factor is not equations[0]]
                zero = facts.scale(product([expanded(term), *others]), equations[0])
                parts += signed(Op.EQ, ready(zero))
            else:
                whole = reduce(facts.times, factors, facts.UNIT)
                parts += _sign(context.bounds(multiplier)) * signed(whole.sign, ready(whole))
        known, size = (
            parts if is_zero(rest) else parts + context.bounds(rest),
            context.bounds(scale),
        )
        if not size.positive and sign_of(goal) in (Op.EQ, Op.NE):
            if not (-size).positive and (nonzero := size.nonzero):
                fact = known.nonzero if goal.op is Op.NE else known.nonnegative
                return context.by(goal, context.proved(fact, goal), nonzero())
            known, size = -known, -size
        return context.proved(size.positive and context.settle(goal, known, size.positive), goal)

    def _rule(self, context: Context, proof: proofs.Rule, goal: Term) -> Fact:
        name, args = proof.name, [lowered(arg) for arg in proof.args]

        def condition() -> Fact:
            return self.of(context, proof.conditions[0])

        match name:
            case "increasing" | "strictly_increasing" | "concave":
                raise Untranslatable("the translation does not cover derivatives")
            case "either":
                return _concluding(context, goal, facts.either(pushed(proof.args[0])))
            case "congruence":
                others = [other for other in variables_of(args[1]) if other is not args[0]]
                slots = {other: slot(at) for at, other in enumerate([args[0], *others])}
                return facts.same(substitute(args[1], slots), condition(), others)
            case "extreme_bounds":
                return context.evident(goal)
            case "fold_extreme":
                return _concluding(context, goal, condition())
            case "unfold_extreme":
                levels = max(1, len(proof.args[0].args[0].args) - 1)
                return _unfolding(context, goal, condition(), levels)
        if args[0].op in COMPARISONS:
            name, args = variant(name, args[0].op), [*args[0].args, *args[1:]]
        facts.require(name in schemas(), f"the translation does not cover the rule {proof.name}")
        return _concluding(
            context, goal, context.knowing(self._later(context, proof.conditions)).law(name, args)
        )


def _given(fact: Fact) -> dict[Term, Lazy]:
    return {fact.formula: ready(fact)}


def _sign(known: Bounds) -> Bounds:
    """The sign alone, where there is one, since that has the shorter proof."""
    if known.nonnegative:
        return signed(Op.GT if known.positive else Op.GE, known.nonnegative)
    return known


def _each_case(
    fact: Fact, goal: Term, branch: Callable[[Fact], Fact], whole: Container[Term]
) -> Fact:
    """Split a disjunction down to its comparisons and conjunctions, or the formulas in `whole`."""
    if fact.proves(FALSITY):
        return facts.absurd(goal, fact)
    if fact.formula in whole or fact.formula.op is not Op.OR:
        return branch(fact)
    return facts.cases(fact, lambda case: _each_case(case, goal, branch, whole))


def _concluding(context: Context, goal: Term, fact: Fact) -> Fact:
    """The goal, which is evident in each case of the fact."""
    if fact.proves(goal):
        return fact
    return _each_case(fact, goal, lambda case: context.knowing(_given(case)).evident(goal), {goal})


def _unfolding(context: Context, goal: Term, fact: Fact, levels: int) -> Fact:
    """From a comparison of a nest of maxima or minima, one level at a time."""
    if not levels:
        return _concluding(context, goal, fact)
    extreme, other = fact.formula.args
    facts.require(extreme.op in EXTREMES)
    name = variant("unfold_extreme", extreme.op, fact.formula.op)
    opened = context.law(name, [*extreme.args, other], fact)
    if opened.proves(goal):
        return opened
    if opened.formula.op is Op.AND:
        return _unfolding(context.knowing(_given(opened)), goal, facts.half(opened, 0), levels - 1)
    nested = opened.formula.args[0]
    return facts.cases(
        opened, lambda case: _unfolding(context, goal, case, (levels - 1) * case.proves(nested))
    )


def _clash(context: Context, fact: Fact) -> Fact:
    """Falsity, from a fact whose negation is evident."""
    formula = fact.formula
    if formula is FALSITY:
        return fact
    if formula.op is Op.OR:
        return facts.cases(fact, partial(_clash, context))
    if formula.op is Op.AND:
        index = 0 if context.plan(pushed(formula.args[0], False)) else 1
        return _clash(context, facts.half(fact, index))
    opposite = context.evident(pushed(formula, False))
    if formula.op not in (Op.EQ, Op.NE):
        return context.by(FALSITY, facts.plus(fact, opposite))
    equation, unequal = (fact, opposite) if formula.op is Op.EQ else (opposite, fact)
    zero = facts.plus(unequal, facts.scaled(fmpq(-1), equation))
    return context.law("strict", [FALSITY.args[0]], facts.NOTHING, zero)
