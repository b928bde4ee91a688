"""From a certificate to its reasons. Domain conditions and unused lemmas are left behind."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import Final, assert_never

from boundcheck.goals.verdicts import Certificate
from boundcheck.kernel import proofs
from boundcheck.kernel.check import obligation, suppositions
from boundcheck.kernel.proofs import Proof
from boundcheck.logic.domains import defined
from boundcheck.logic.formulas import conjuncts, disjuncts, negate
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import (
    COMPARISONS,
    FALSE,
    Op,
    Sort,
    Term,
    equal,
    fresh,
    join,
    substitute,
    variable,
    variables_of,
)
from boundcheck.report.derivation import phrases
from boundcheck.report.derivation.calculus import SLOPES, trend
from boundcheck.report.derivation.context import Context, is_range, widened
from boundcheck.report.derivation.notation import Notation
from boundcheck.report.derivation.reasons import (
    LONGEST_FORMULA,
    Branch,
    Part,
    Reason,
    Way,
    all_reasons,
)
from boundcheck.report.derivation.specialising import detached, specialised
from boundcheck.report.model import Text, counted, inline, series

_LONGEST_CITED: Final = 9  # symbols, of an assumption that is cited by repeating it
_DAGGERS: Final = "∗†‡§"


@lru_cache(maxsize=1 << 10)
def _domain(fact: Term) -> list[Term]:
    return conjuncts(defined(fact))


class Reader:
    """Reads the certificates of one step.

    `citations` says how to cite each premise and proved earlier step that has a name.
    """

    def __init__(self, notation: Notation, citations: Mapping[Term, Text], taken: frozenset[Term]):
        self._notation, self._citations, self._taken = notation, citations, set(taken)
        # Not shared among steps: a scope keeps all that it works out, and hands it down.
        self._empty = Scope()
        shares = Counter(citations.values())
        self._given = cache(
            lambda fact: Reason(
                Way.GIVEN, fact, self._empty, citations[fact], partial=shares[citations[fact]] > 1
            )
        )
        self._nesting = 0
        self._renamed: dict[Term, Term] = {}
        # For a claim that comes with its domain conditions, the part that matters.
        self._gist: dict[Term, Term] = {}

    def read(self, certificate: Certificate) -> Reason:
        goal = certificate.goal
        if goal.claim in self._citations:
            return self._given(goal.claim)
        facts = [part for premise in goal.premises for part in conjuncts(premise)]
        named = {fact: None for fact in facts if fact in self._citations}
        offers = {fact: partial(self._given, fact) for fact in named}
        self._gist[obligation(goal)] = goal.claim
        unsaid = [part for fact in facts for part in (fact, *_domain(fact)) if part not in named]
        base = widened(self._empty, *dict.fromkeys(unsaid))
        return self._reason(Context(base, offers), certificate.proof)

    def cited(self, facts: Iterable[Term]) -> list[Reason]:
        """Those of the facts that have a name."""
        return [self._given(fact) for fact in facts if fact in self._citations]

    def spell(self, term: Term, scope: Scope | None = None) -> Term:
        """In the author's notation, and with plain names for the prover's own variables."""
        return substitute(self._notation.spell(term, scope), self._renamed)

    def _name(self, name: Term) -> Term:
        stem, _, serial = name.name.rpartition("_")
        if name not in self._renamed and serial.isdigit():
            self._renamed[name] = self._letter([stem.replace("u", "v"), *"tszw"])
        return self._renamed.get(name, name)

    def _letter(self, choices: Sequence[str]) -> Term:
        names = {term.name for term in self._taken}
        stem = next((each for each in choices if each not in names), f"{choices[0]}_")
        self._taken.add(
            letter := fresh(stem, Sort.REAL, self._taken | {variable(f"{choices[0]}_")})
        )
        return letter

    def _reason(self, context: Context, proof: Proof) -> Reason:
        if (reason := context.recall(proof)) is None:
            reason = context.reasons[proof] = self._convert(context, proof)
        return reason

    def _each(self, context: Context, parts: Sequence[Proof]) -> list[Reason]:
        return [self._reason(context, part) for part in parts]

    def _convert(self, context: Context, proof: Proof) -> Reason:
        claim, base = self._gist.get(proof.claim, proof.claim), context.base
        if claim in self._citations:
            return self._given(claim)  # the certificate may have found it afresh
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
                found = [each for each in found if each.claim.free] or found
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
                opening: Text = (
                    "Put ",
                    inline(equal(self._name(name), self.spell(value, base))),
                    ".",
                )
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
            case proofs.Focus(_, facts, then):
                return self._reason(context.focused(facts), then)
            case proofs.Arbitrary(_, name, then):
                opening = "Take any ", inline(self._name(name)), "."
                branch = Branch(opening, self._reason(context, then))
                return Reason(Way.BRANCHES, claim, base, branches=[branch])
            case proofs.Specialise():
                return self._reason(context, specialised(proof))
            case proofs.Subdivision(_, facts, pieces):
                return self._subdivision(context, claim, facts, pieces)
            case proofs.Solver(_, facts):
                words = ("on the word of the z3 solver",)
                return Reason(Way.MACHINE, claim, base, words, self._each(context, facts), key=True)
        assert_never(proof)

    def _evident(self, context: Context, claim: Term) -> Reason:
        if (offer := context.offer_of(claim)) is not None:
            return offer()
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
        if (direct := detached(rule)) is not None:
            return self._reason(context, direct)
        if rule.name in SLOPES:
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
        weighty = [each for each in weighty if each.claim.op is not Op.EXISTS]
        chosen = {
            "example": rule.conditions,
            "obtain": rule.conditions,
            "induction": rule.conditions[1:],
        }
        grounds = self._each(context, chosen.get(rule.name, weighty))
        return Reason(Way.NAMED, claim, base, words, grounds, key=key, complete=complete)

    def _calculus(self, context: Context, rule: proofs.Rule) -> Reason:
        """A function that is monotone or concave, by the sign of a derivative."""
        x, proof = rule.args[0], rule.conditions[-1]
        name, throughout = self._name(x), proof.claim.args[1]
        if isinstance(proof, proofs.Arbitrary):
            throughout = substitute(throughout, {x: proof.variable})
            x, proof = proof.variable, proof.then
            self._renamed[x] = name
        between, inside = throughout.args
        if isinstance(proof, proofs.Suppose) and proof.then.claim is inside:
            proof = proof.then
        self._gist[inside] = self._gist[proof.claim] = inside.args[-1]
        where = "the range of ", inline(name)
        body = self._reason(self._supposing(context, between, where), proof)
        scope = widened(body.scope, between)
        letter = self._letter("fghFGH").name
        words, opening, printable = trend(rule, letter, x, scope, partial(self.spell, scope=scope))
        way, branches = Way.NAMED if printable else Way.MACHINE, [Branch(opening, body)]
        return Reason(way, rule.claim, scope, words, branches=branches, key=True, complete=True)

    def _supposing(self, context: Context, formula: Term, name: Text) -> Context:
        """A part that is too long to repeat is cited by `name`."""
        for part in conjuncts(formula):
            if is_range(part):
                context = context.taking(part)
            else:
                shown = self.spell(part, context.base)
                words = (inline(shown),) if shown.size <= _LONGEST_CITED else name
                context = context.offering(
                    part, cache(partial(Reason, Way.SUPPOSED, part, self._empty, words))
                )
        return context

    def _branch(self, context: Context, opening: Text, supposed: Term, proof: Proof) -> Branch:
        rounds, place = divmod(self._nesting, len(_DAGGERS))
        name = (f"({_DAGGERS[place] * (rounds + 1)})",)
        self._nesting += 1
        body = self._reason(self._supposing(context, supposed, name), proof)
        self._nesting -= 1
        is_cited = any(
            each.way is Way.SUPPOSED and each.words == name for each in all_reasons(body)
        )
        return Branch((*opening, *("\u2002", *name) * is_cited, "."), body)

    def _supposition(self, context: Context, proof: proofs.Suppose) -> Reason:
        claim, kept = proof.claim, proof.then.claim
        supposed = join(Op.AND, suppositions(claim, kept))
        shown = self.spell(supposed, context.base)
        if kept is FALSE:
            opening: Text = ("Suppose not",)
        elif shown.size <= LONGEST_FORMULA:
            opening = "Suppose ", inline(shown)
        elif claim.op is Op.IMPLIES and kept is claim.args[1]:
            opening = ("Suppose the condition",)
        else:
            opening = (f"Suppose that all but alternative {disjuncts(claim).index(kept) + 1} fail",)
        branch = self._branch(context, opening, supposed, proof.then)
        words = ("contradiction",) if kept is FALSE else ()
        return Reason(Way.BRANCHES, claim, context.base, words, branches=[branch])

    def _cases(self, context: Context, proof: proofs.Cases) -> Reason:
        branches, source = [], proof.disjunction
        cases = list(zip(disjuncts(source.claim), proof.branches, strict=True))
        excluded = {
            case: branch.impossible
            for case, branch in cases
            if isinstance(branch, proofs.Absurd)
            and isinstance(branch.impossible, proofs.Evident)
            and branch.impossible.claim is negate(case)
        }
        if len(live := [pair for pair in cases if pair[0] not in excluded]) == 1:
            # With one case left, this is modus ponens.
            (case, branch), known = live[0], self._each(context, [source, *excluded.values()])
            reason = Reason(Way.APPLIED, case, context.base, (), known)
            return self._reason(context.offering(case, lambda: reason), branch)
        for number, (case, branch) in enumerate(cases, 1):
            shown = self.spell(case, context.base)
            which = inline(shown) if shown.size <= LONGEST_FORMULA else str(number)
            branches.append(self._branch(context, ("Case ", which), case, branch))
        exhaustive = isinstance(source, proofs.Rule) and source.name in phrases.SPLITS
        grounds = [] if exhaustive else [self._reason(context, source)]
        claim = self._gist.get(proof.claim, proof.claim)
        return Reason(
            Way.BRANCHES, claim, context.base, ("splitting into cases",), grounds, branches=branches
        )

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
