"""From a certificate to its reasons. Domain conditions and unused lemmas are left behind."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Final, assert_never

from boundcheck.goals.verdicts import Certificate
from boundcheck.kernel import proofs
from boundcheck.kernel.check import obligation, suppositions
from boundcheck.kernel.proofs import Proof
from boundcheck.logic.calculus import derivative
from boundcheck.logic.domains import defined
from boundcheck.logic.formulas import conjuncts, disjuncts, negate
from boundcheck.logic.polynomials import TooLarge
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import (
    COMPARISONS,
    FALSE,
    Op,
    Sort,
    Term,
    apply,
    equal,
    fresh,
    join,
    make,
    substitute,
    variables_of,
)
from boundcheck.report.derivation import phrases
from boundcheck.report.derivation.context import EMPTY, Context, is_range, widened
from boundcheck.report.derivation.notation import Notation
from boundcheck.report.derivation.reasons import Branch, Part, Reason, Way
from boundcheck.report.model import Text, counted, inline, series
from boundcheck.search.prove.writing import term_of

LONGEST_FORMULA: Final = 60  # symbols, beyond which a reader is better off with words
_LONGEST_CITED: Final = 14
_SLOPES: Final = {"increasing": Op.GE, "strictly_increasing": Op.GT, "concave": Op.LE}
_SPLITS: Final = ("either", "trichotomy")


class Reader:
    """Reads the certificates of one step. `citations` says how to cite each fact that has a name."""

    def __init__(self, notation: Notation, citations: Mapping[Term, Text], taken: frozenset[Term]):
        self._notation, self._citations, self._taken = notation, citations, set(taken)
        self._renamed: dict[Term, Term] = {}
        # For a claim that comes with its domain conditions, the part that matters.
        self._gist: dict[Term, Term] = {}

    def read(self, certificate: Certificate) -> Reason:
        goal = certificate.goal
        facts = [part for premise in goal.premises for part in conjuncts(premise)]
        named = [fact for fact in facts if fact in self._citations]
        tacit = [fact for fact in facts if fact not in self._citations]
        domains = [part for fact in facts for part in conjuncts(defined(fact)) if part not in named]
        offers = {
            fact: cache(partial(Reason, Way.GIVEN, fact, EMPTY, self._citations[fact]))
            for fact in named
        }
        self._gist[obligation(goal)] = goal.claim
        base = widened(EMPTY, *dict.fromkeys([*tacit, *domains]))
        return self._reason(Context(base, offers), certificate.proof)

    def spell(self, term: Term, scope: Scope | None = None) -> Term:
        """In the author's notation, and with plain names for the prover's own variables."""
        return substitute(self._notation.spell(term, scope), self._renamed)

    def _name(self, variable: Term) -> Term:
        stem, _, serial = variable.name.rpartition("_")
        if variable not in self._renamed and serial.isdigit():
            names = {term.name for term in self._taken}
            letter = next((each for each in (stem, *"tszvw") if each not in names), stem)
            self._renamed[variable] = fresh(letter, variable.sort, self._taken)
        self._taken.add(self._renamed.get(variable, variable))
        return self._renamed.get(variable, variable)

    def _reason(self, context: Context, proof: Proof) -> Reason:
        if (reason := context.recall(proof)) is None:
            reason = context.reasons[proof] = self._convert(context, proof)
        return reason

    def _each(self, context: Context, parts: Sequence[Proof]) -> list[Reason]:
        return [self._reason(context, part) for part in parts]

    def _convert(self, context: Context, proof: Proof) -> Reason:
        claim, base = self._gist.get(proof.claim, proof.claim), context.base
        match proof:
            case proofs.Evident():
                return self._evident(context, claim)
            case proofs.Evaluation():
                return Reason(Way.NAMED, claim, base, ("by rigorous evaluation",))
            case proofs.Combination():
                return self._combination(context, proof)
            case proofs.Rule():
                return self._rule(context, proof)
            case proofs.Have(_, lemmas, then):
                for lemma in lemmas:
                    context = context.offering(lemma.claim, partial(self._reason, context, lemma))
                return self._reason(context, then)
            case proofs.Conjunction(_, parts):
                wanted = conjuncts(claim)
                found = self._each(context, [part for part in parts if part.claim in wanted])
                return found[0] if len(found) == 1 else Reason(Way.APPLIED, claim, base, (), found)
            case proofs.Suppose():
                return self._supposition(context, proof)
            case proofs.Cases():
                return self._cases(context, proof)
            case proofs.Absurd(_, impossible):
                opposite = self._evident(context, negate(impossible.claim))
                clash = [self._reason(context, impossible)]
                clash += [opposite] * (impossible.claim is not FALSE)
                return Reason(Way.APPLIED, FALSE, base, (), clash) if clash[1:] else clash[0]
            case proofs.Define(_, name, value, then):
                opening = "Put ", inline(equal(self._name(name), self.spell(value, base))), "."
                branch = Branch(opening, self._reason(context.taking(equal(name, value)), then))
                return Reason(Way.BRANCHES, claim, base, branches=[branch], key=True)
            case proofs.Substitute(_, equation, then):
                body = self._reason(context.substituting(*equation.claim.args), then)
                if not equation.claim.free.isdisjoint(self._renamed):
                    return body  # it only inverts a definition
                grounds = [self._reason(context, equation), body]
                return Reason(Way.APPLIED, claim, base, ("substituting",), grounds)
            case proofs.Without(_, facts, then):
                return self._reason(context.without(facts), then)
            case proofs.Arbitrary(_, name, then):
                self._name(name)
                return self._reason(context, then)
            case proofs.Subdivision(_, facts, pieces):
                return self._subdivision(context, claim, facts, pieces)
            case proofs.Solver(_, facts):
                words = ("by the z3 solver, which gives no argument that a reader could follow",)
                return Reason(Way.MACHINE, claim, base, words, self._each(context, facts), key=True)
        assert_never(proof)

    def _evident(self, context: Context, claim: Term) -> Reason:
        if claim in context.offers:
            return context.offers[claim]()
        scope, needed = context.needs(proofs.Evident(claim))
        return Reason(Way.EVIDENT, claim, scope, grounds=[context.offers[f]() for f in needed])

    def _combination(self, context: Context, proof: proofs.Combination) -> Reason:
        scope, needed = context.needs(proof)
        parts = [
            Part(part.multiplier / proof.scale, tuple(self._each(context, part.factors)))
            for part in proof.parts
        ]
        background = [context.offers[fact]() for fact in needed]
        return Reason(Way.SUM, proof.claim, scope, parts=parts, background=background)

    def _rule(self, context: Context, rule: proofs.Rule) -> Reason:
        claim, base, spell = rule.claim, context.base, partial(self.spell, scope=context.base)
        if rule.name in _SLOPES:
            return self._calculus(context, rule)
        if (words := phrases.action(rule.name, rule.args, spell)) is not None:
            return Reason(
                Way.APPLIED, claim, base, words, self._each(context, rule.conditions[-1:])
            )
        if rule.name in phrases.LOGIC:
            words = tuple(filter(None, [phrases.LOGIC[rule.name]]))
            return Reason(Way.APPLIED, claim, base, words, self._each(context, rule.conditions))
        words, complete, key = phrases.phrase(rule.name, rule.args, spell)
        # Plain comparisons are side conditions. The others carry the argument.
        weighty = [each for each in rule.conditions if each.claim.op not in COMPARISONS]
        grounds = self._each(context, rule.conditions if rule.name == "example" else weighty)
        return Reason(Way.NAMED, claim, base, words, grounds, key=key, complete=complete)

    def _calculus(self, context: Context, rule: proofs.Rule) -> Reason:
        """A function that is monotone or concave, by the sign of a derivative."""
        x, function, low, high = rule.args[:4]
        slope = derivative(function, x)
        slope = derivative(slope, x) if rule.name == "concave" else slope
        proof = rule.conditions[-1]
        name, (between, inside) = self._name(x), proof.claim.args[1].args
        if isinstance(proof, proofs.Arbitrary):
            between, inside, slope = (
                substitute(t, {x: proof.variable}) for t in (between, inside, slope)
            )
            self._renamed[proof.variable], proof = name, proof.then
        self._gist[inside] = inside.args[-1]
        self._gist[proof.claim] = inside.args[-1]
        inner = self._supposing(context, conjuncts(between))
        supposes = isinstance(proof, proofs.Suppose) and proof.then.claim is inside
        body = self._reason(
            inner, proof.then if isinstance(proof, proofs.Suppose) and supposes else proof
        )

        falls = function.op is Op.NEG and rule.name != "concave"
        with suppress(TooLarge):
            slope = term_of(body.scope.normal(-slope if falls else slope))
        letter = next(
            f for f in "fghFGH" if f not in {term.name for term in self._taken} or f == "H"
        )
        self._taken.add(fresh(letter, Sort.FUNCTION, ()))
        primed = apply(letter + ("''" if rule.name == "concave" else "'"), [name])
        sign = {Op.GE: Op.LE, Op.GT: Op.LT}[_SLOPES[rule.name]] if falls else _SLOPES[rule.name]
        shown = self.spell(slope, body.scope)
        signed = make(sign, primed, 0)
        if shown.size <= LONGEST_FORMULA:
            signed = make(Op.AND, equal(primed, shown), make(sign, shown, 0))
        trend = "concave" if rule.name == "concave" else "decreasing" if falls else "increasing"
        value = self.spell(function.args[0] if falls else function, context.base)
        a, b = self.spell(low, context.base), self.spell(high, context.base)
        words = (
            inline(equal(apply(letter, [name]), value)),
            f" is {trend} for ",
            inline(make(Op.AND, a <= name, name <= b)),
        )
        branch = Branch(("In between, we show ", inline(signed), "."), body)
        return Reason(
            Way.NAMED, rule.claim, context.base, words, branches=[branch], key=True, complete=True
        )

    def _supposing(self, context: Context, formulas: Sequence[Term]) -> Context:
        for formula in [part for whole in formulas for part in conjuncts(whole)]:
            if is_range(formula):
                context = context.taking(formula)
            else:
                shown = self.spell(formula, context.base)
                words: Text = (
                    inline(shown) if shown.size <= _LONGEST_CITED else "the supposition",
                )
                reason = cache(partial(Reason, Way.SUPPOSED, formula, EMPTY, words))
                context = context.offering(formula, reason)
        return context

    def _supposition(self, context: Context, proof: proofs.Suppose) -> Reason:
        claim, kept = proof.claim, proof.then.claim
        supposed = suppositions(claim, kept)
        body = self._reason(self._supposing(context, supposed), proof.then)
        shown = self.spell(join(Op.AND, supposed), context.base)
        if kept is FALSE:
            opening: Text = ("Suppose not.",)
        elif shown.size <= LONGEST_FORMULA:
            opening = "Suppose ", inline(shown), "."
        elif claim.op is Op.IMPLIES and kept is claim.args[1]:
            opening = ("Suppose the condition.",)
        else:
            number = disjuncts(claim).index(kept) + 1
            opening = (f"Suppose that all but alternative {number} fail.",)
        words = ("contradiction",) if kept is FALSE else ()
        return Reason(Way.BRANCHES, claim, context.base, words, branches=[Branch(opening, body)])

    def _cases(self, context: Context, proof: proofs.Cases) -> Reason:
        branches, source = [], proof.disjunction
        cases = zip(disjuncts(source.claim), proof.branches, strict=True)
        for number, (case, branch) in enumerate(cases, 1):
            shown = self.spell(case, context.base)
            opening: Text = (
                "Case ",
                inline(shown) if shown.size <= LONGEST_FORMULA else str(number),
                ".",
            )
            branches.append(Branch(opening, self._reason(self._supposing(context, [case]), branch)))
        exhaustive = isinstance(source, proofs.Rule) and source.name in _SPLITS
        grounds = [] if exhaustive else [self._reason(context, source)]
        claim = self._gist.get(proof.claim, proof.claim)
        words = (f"splitting into {len(branches)} cases",)
        return Reason(Way.BRANCHES, claim, context.base, words, grounds, branches=branches)

    def _subdivision(
        self, context: Context, claim: Term, facts: Sequence[Proof], pieces: proofs.Cut | int
    ) -> Reason:
        @cache
        def count(piece: proofs.Cut | int) -> int:
            return count(piece.below) + count(piece.above) if isinstance(piece, proofs.Cut) else 1

        values = context.base.values
        names = [name for name in variables_of(claim, *values.values()) if name not in values]
        bounds = [offer() for f, offer in context.offers.items() if f.free <= {*names}]
        over = series((inline(self.spell(name)),) for name in names)
        words: Text = ("by interval arithmetic",)
        if over:
            words += (f" on {counted(count(pieces), 'piece')} of the range of ", *over)
        reason = Reason(
            Way.MACHINE, claim, context.base, words, self._each(context, facts), key=True
        )
        return replace(reason, background=bounds)
