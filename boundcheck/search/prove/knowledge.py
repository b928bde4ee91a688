"""The facts of a scope as polynomial inequalities, in the forms that strategies ask for."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from boundcheck.kernel.proofs import Evident, Proof
from boundcheck.logic.formulas import disjuncts
from boundcheck.logic.polynomials import Atom, Poly
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import COMPARISONS, Op, Term
from boundcheck.search.prove import facts
from boundcheck.search.prove.algebra import varying_atoms
from boundcheck.search.prove.facts import Fact
from boundcheck.search.prove.relevance import Relevance


class _Digest(NamedTuple):
    stated: list[Fact]
    choices: list[tuple[Proof, Term | Poly]]
    opened: set[Poly]  # facts about a maximum or minimum whose content is among the others


def _strongest(found: Iterable[Fact]) -> list[Fact]:
    """One fact for each polynomial, the strict one if there is one."""
    return list({fact.poly: fact for fact in sorted(found, key=lambda f: f.strict)}.values())


def _is_open_choice(scope: Scope, formula: Term) -> bool:
    options = disjuncts(formula)
    return len(options) > 1 and not any(map(scope.evident, options))


class Knowledge:
    """`spent` choices have been split on, and `derived` facts follow from the others."""

    def __init__(
        self, scope: Scope, spent: frozenset[Term | Poly], derived: frozenset[Term]
    ) -> None:
        self.scope, self._spent, self._derived = scope, spent, derived
        self._built_in: dict[Atom, list[Fact]] = {}
        self._plainer: dict[Fact, list[Fact]] = {}
        self._logarithms: dict[Fact, list[Fact]] = {}
        self._ranges: dict[Poly, list[Fact]] = {}

    @cached_property
    def _digest(self) -> _Digest:
        scope = self.scope
        pending: list[Fact] = []
        choices: list[tuple[Proof, Term | Poly]] = []
        for formula in scope.facts:
            if formula.op is Op.EQ:
                pending += facts.halves(scope, Evident(formula))
            elif formula.op in COMPARISONS and formula.op is not Op.NE:
                pending.append(facts.fact_of(scope, Evident(formula)))
            elif formula not in self._spent and _is_open_choice(scope, formula):
                choices.append((Evident(formula), formula))
        known: dict[Poly, Fact] = {}
        opened: set[Poly] = set()
        for fact in pending:
            if fact.poly in known and known[fact.poly].strict >= fact.strict:
                continue
            known[fact.poly] = fact
            options = list(facts.brackets(scope, fact.poly, fact.strict))
            if whole := next((option for option in options if option.needs_all), None):
                parts = facts.each_conclusion(facts.unfolded(fact, whole))
                pending += [facts.fact_of(scope, part) for part in parts]
                opened.add(fact.poly)
            elif options and fact.poly in self._spent:
                del known[fact.poly]
            elif options:
                choice = facts.unfolded(fact, options[0])
                if _is_open_choice(scope, choice.claim):
                    choices.append((choice, fact.poly))
                else:
                    opened.add(fact.poly)
            elif stronger := facts.tightened(fact):
                pending.append(stronger)
        return _Digest(list(known.values()), choices, opened)

    @property
    def stated(self) -> list[Fact]:
        """The inequalities among the facts, with each maximum that is bounded above opened up."""
        return self._digest.stated

    @property
    def choices(self) -> list[tuple[Proof, Term | Poly]]:
        """Known disjunctions that are still open, each with what splitting on it uses up."""
        return self._digest.choices

    @cached_property
    def _simplifications(self) -> list[tuple[Fact, Fact]]:
        stated = [f for f in self.stated if f.poly.free and f.poly not in self._digest.opened]
        return [(fact, facts.simplified(self.scope, fact)) for fact in stated]

    @cached_property
    def simplified(self) -> list[Fact]:
        """The stated inequalities without their evidently positive factors."""
        return _strongest(new for _, new in self._simplifications)

    def _transformed(self, fact: Fact) -> list[Fact]:
        """The fact without its logarithms or its roots, where that can be had."""
        if fact not in self._plainer:
            found = [facts.exponentiated(self.scope, fact), *facts.without_roots(self.scope, fact)]
            self._plainer[fact] = [
                facts.simplified(self.scope, f) for f in found if f and f.poly.free
            ]
        return self._plainer[fact]

    def _logarithmic(self, fact: Fact) -> list[Fact]:
        if fact not in self._logarithms:
            sources = [fact, *facts.weakened(self.scope, fact)]
            found = [facts.in_logarithms(self.scope, source) for source in sources]
            usable = [new for new in found if new and new.poly.free]
            self._logarithms[fact] = [facts.simplified(self.scope, f) for f in usable]
        return self._logarithms[fact]

    @cached_property
    def relevance(self) -> Relevance:
        scope = self.scope
        given = {
            scope.difference(f)
            for f in scope.facts
            if f.op in COMPARISONS and f not in self._derived
        }
        derived = {scope.difference(f) for f in self._derived if f.op in COMPARISONS} - given
        main = [new for old, new in self._simplifications if old.poly not in derived]
        return Relevance(scope, _strongest(main), [proof.claim for proof, _ in self.choices])

    def built_in(self, *polys: Poly) -> list[Fact]:
        atoms = dict.fromkeys(base for poly in polys for base in varying_atoms(poly) if base.args)
        for base in atoms:
            if base not in self._built_in:
                self._built_in[base] = facts.built_in(self.scope, base)
        return [fact for base in atoms for fact in self._built_in[base]]

    def range_facts(self, poly: Poly) -> list[Fact]:
        if poly not in self._ranges:
            self._ranges[poly] = facts.range_facts(self.scope, poly)
        return self._ranges[poly]

    @cached_property
    def solvable(self) -> list[Fact]:
        """The simplified facts, and other forms of those in one variable, to read bounds from."""
        single = [f for f in self.simplified if len(f.poly.free) == 1 < len(varying_atoms(f.poly))]
        forms = (form for f in single for form in [*self._transformed(f), *self._logarithmic(f)])
        return [*self.simplified, *forms]

    def facts_about(self, poly: Poly) -> list[Fact]:
        names, kept = self.relevance.select(poly.free or self.scope.variables)
        kept = _strongest([*kept, *(fact for fact in self.simplified if fact.poly.free <= names)])
        found = [*kept, *(new for fact in kept for new in self._transformed(fact))]
        if not poly.free or any(base.op is Op.LN for base in varying_atoms(poly)):
            found += [new for fact in found for new in self._logarithmic(fact)]
        found += self.built_in(poly, *(fact.poly for fact in found))
        return _strongest(found)
