"""Cutting a proof down to the premises and lemmas that it uses.

A search takes in every fact in sight, and the kernel would read them all again at each later
check. The result is only a proposal, like any other proof.
"""

from dataclasses import replace
from typing import Any

from boundcheck.kernel import solver
from boundcheck.kernel.check import Checker, facts_from, obligation, suppositions
from boundcheck.kernel.proofs import Focus, Have, Proof, Solver, Suppose, Without
from boundcheck.logic.formulas import conjuncts, negate
from boundcheck.logic.goal import Goal
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import FALSE, Op, Term, make
from boundcheck.search.prove.stand_ins import Abstraction, taken_apart
from boundcheck.search.prove.tracing import Trace, TracedScope
from boundcheck.search.prove.tree import field_names


def pruned(goal: Goal, proof: Proof) -> tuple[Goal, Proof]:
    """The goal with fewer premises, and a proof of that. Raises if the proof is not one."""
    scope = TracedScope().assume(*facts_from(goal.premises))
    trace, stated = scope.trace, {part for each in goal.premises for part in conjuncts(each)}
    trace.incidental.update(fact for fact in scope.facts if fact not in stated)
    pruner = _Pruner(trace)
    pruner.expect(scope, proof, obligation(goal))
    premises = _suppliers(goal.premises, {fact for fact in scope.facts if trace.uses([fact])})
    pruner.dropped.update(scope.facts)
    pruner.kept.update(facts_from(premises))
    focused = Focus(proof.claim, trace.behind_ranges(), pruner.rebuilt(proof))
    return replace(goal, premises=premises), focused


def _suppliers(premises: tuple[Term, ...], needed: set[Term]) -> tuple[Term, ...]:
    """The premises that state the needed facts, and the shortest whose domains give the rest."""
    chosen: set[Term] = set()
    for domains_too in (False, True):
        for premise in sorted(premises, key=lambda premise: premise.size):
            if not needed.isdisjoint(facts_from((premise,)) if domains_too else conjuncts(premise)):
                chosen.add(premise)
                needed.difference_update(facts_from((premise,)))
    return tuple(premise for premise in dict.fromkeys(premises) if premise in chosen)


class _Pruner(Checker):
    """Follows the kernel through the parts of a proof that matter, and notes what each uses."""

    def __init__(self, trace: Trace) -> None:
        super().__init__()
        self.kept: set[Term] = set()
        self.dropped: set[Term] = set()
        self._trace = trace
        self._uses: dict[Proof, int] = {}
        self._lemmas: dict[Have, set[Proof]] = {}
        self._facts: dict[Proof, set[Term]] = {}  # of the proofs about stand-ins
        self._in_focus: dict[Proof, dict[Term, None]] = {}  # likewise
        self._rebuilt: dict[Any, Any] = {}

    def check(self, scope: Scope, proof: Proof) -> Term:
        trace = self._trace
        outer, trace.used = trace.used, self._uses.get(proof, 0)
        super().check(scope, proof)
        self._uses[proof] = trace.used
        trace.used |= outer
        return proof.claim

    def _infer(self, scope: Scope, proof: Proof) -> None:
        if isinstance(proof, Have):
            self._have(scope, proof)
        elif isinstance(proof, Solver):
            facts = [self.check(scope, fact) for fact in proof.facts]
            solver.query(scope, [*facts, negate(proof.claim)], proof.integers)
        elif parts := taken_apart(proof):
            self._about_stand_ins(scope, proof, *parts)
        else:
            super()._infer(scope, proof)

    def _have(self, scope: Scope, proof: Have) -> None:
        scopes = [scope]
        for lemma in proof.lemmas:
            scopes.append(scopes[-1].assume(lemma.claim))
        self.check(scopes.pop(), proof.then)
        kept = self._lemmas.setdefault(proof, set())
        for lemma, before in zip(reversed(proof.lemmas), reversed(scopes), strict=True):
            new = [part for part in conjuncts(lemma.claim) if part not in before.facts]
            if self._trace.uses(new):
                kept.add(lemma)
                self.check(before, lemma)
            (self.kept if lemma in kept else self.dropped).update(new)

    def _about_stand_ins(
        self, scope: Scope, proof: Proof, whole: Abstraction, inner: Proof
    ) -> None:
        trace = self._trace
        supposed = {
            fact: [
                part
                for each in suppositions(make(Op.IMPLIES, plain, FALSE), FALSE)
                for part in conjuncts(each)
            ]
            for fact, plain in whole.plain_facts.items()
        }
        for fact in trace.incidental.intersection(supposed):
            trace.incidental.update(supposed[fact])
        self.check(scope.without(scope.facts), inner)
        kept = self._facts.setdefault(proof, set())
        kept.update(fact for fact, parts in supposed.items() if trace.uses(parts))
        self._in_focus.setdefault(proof, {}).update(dict.fromkeys(trace.behind_ranges()))
        trace.used = 0
        for fact in kept:
            scope.evident(fact)

    def rebuilt(self, value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple([self.rebuilt(item) for item in value])
        if not field_names(value.__class__):
            return value
        if value not in self._rebuilt:
            self._rebuilt[value] = self._shortened(value)
        return self._rebuilt[value]

    def _shortened(self, node: Any) -> Any:
        if isinstance(node, Have):
            lemmas = self.rebuilt(tuple(each for each in node.lemmas if each in self._lemmas[node]))
            then = self.rebuilt(node.then)
            return Have(node.claim, lemmas, then) if lemmas else then
        if isinstance(node, Without):
            facts = tuple(f for f in node.facts if f in self.kept or f not in self.dropped)
            then = self.rebuilt(node.then)
            return Without(node.claim, facts, then) if facts else then
        if parts := taken_apart(node):
            whole, inner = parts
            used = {f: plain for f, plain in whole.plain_facts.items() if f in self._facts[node]}
            whole, then = replace(whole, plain_facts=used), self.rebuilt(inner.then)
            then = Focus(then.claim, tuple(self._in_focus[node]), then)
            return whole.proof(Suppose(whole.plain, then))
        kind = node.__class__
        return kind(*[self.rebuilt(getattr(node, name)) for name in field_names(kind)])
