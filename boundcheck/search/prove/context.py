"""A scope as the search sees it, and the tasks that are posed in it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from boundcheck.kernel.check import suppositions
from boundcheck.kernel.proofs import Absurd, Cases, Evident, Have, Proof, Rule, Suppose, Without
from boundcheck.kernel.rules import RULES
from boundcheck.logic.binders import is_scalar
from boundcheck.logic.factoring import cleared, primitive
from boundcheck.logic.formulas import conjuncts, disjuncts, negate
from boundcheck.logic.hints import Induction
from boundcheck.logic.polynomials import Atom, Exponent, Poly, lift, power_product
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import COMPARISONS, CONNECTIVES, FALSE, Op, Sort, Term, fresh
from boundcheck.search.prove import facts
from boundcheck.search.prove.facts import Fact
from boundcheck.search.prove.floats import Approx, Points
from boundcheck.search.prove.knowledge import Knowledge
from boundcheck.search.prove.relevance import difficulty
from boundcheck.search.prove.samples import Sampler
from boundcheck.search.prove.writing import at_least_zero, term_of


@dataclass(frozen=True, eq=False)
class Task(Evident):
    """A hole in a proof. One that was left unfilled would claim to be evident, and be rejected."""

    context: Context

    @cached_property
    def poly(self) -> Poly:
        return lift(-1) if self.claim is FALSE else self.context.scope.difference(self.claim)

    @property
    def is_structured(self) -> bool:
        """Whether the claim or a fact has more in it than numbers, so that samples mislead."""
        return not (is_scalar(self.claim) and all(map(is_scalar, self.context.scope.facts)))

    @property
    def strict(self) -> bool:
        return self.claim.op in (Op.LT, Op.GT)

    @property
    def is_inequality(self) -> bool:
        return self.claim.op in (Op.LT, Op.LE, Op.GE, Op.GT)

    @cached_property
    def facts(self) -> list[Fact]:
        """The facts that bear on this inequality, with those that rules give for its atoms."""
        return self.context.known.facts_about(self.poly)

    @cached_property
    def polys(self) -> list[Poly]:
        """The differences of all the comparisons in the claim."""
        return [self.context.scope.difference(part) for part in comparisons_in(self.claim)]

    @cached_property
    def _selection(self) -> tuple[frozenset[Term], list[Fact]]:
        own = frozenset[Term]().union(*(poly.free for poly in self.polys))
        return self.context.known.relevance.select(own or self.context.scope.variables)

    @property
    def names(self) -> frozenset[Term]:
        """The variables that matter to the claim."""
        return self._selection[0]

    @property
    def relevant(self) -> list[Fact]:
        """The stated inequalities that matter to the claim."""
        return self._selection[1]

    @cached_property
    def difficulty(self) -> float:
        return difficulty(
            [_essence(poly) for poly in self.polys or [lift(-1)]],
            [fact.poly for fact in self.relevant],
        )

    @property
    def is_measurable(self) -> bool:
        return self.claim.op in COMPARISONS or self.claim.op is Op.OR

    def seems_false(self, rounds: int) -> bool:
        """Look for points where an inequality is tight or fails. They test subgoals best, too."""
        if not self.is_inequality or not self.context.is_sampled:
            return False
        self.context.sampler.sharpen(self.poly, rounds)
        return self.fails_at_a_sample()

    def fails_at_a_sample(self) -> bool:
        values = self.context.values(self.poly)
        # Rounding can make a long sum 0, but hardly the difference of two plain products.
        plain = len(self.poly.terms) == 2 and all(b.op is Op.VARIABLE for b in self.poly.atoms)
        vanishes = values.vanishes if plain else ((values.value == 0) & (values.error == 0)).any()
        return (self.strict and bool(vanishes)) or not values.nonnegative

    @property
    def key(self) -> object:
        """Equal for tasks that are the same but for a positive rational factor."""
        if not (self.context.is_built and self.is_inequality and self.poly):
            return self.context, self.claim
        scale, shape = primitive(self.poly)
        return self.context, shape, scale > 0, self.strict

    def proved_by(self, proof: Proof, twin: Task) -> Proof:
        """A proof of this task, from one of another with the same key."""
        if twin.claim is self.claim:
            return proof
        ratio = primitive(self.poly)[0] / primitive(twin.poly)[0]
        return facts.restate(self.claim, proof, multiplier=term_of(lift(ratio)))

    def split(self, condition: Term, meanwhile: Iterable[Proof] = ()) -> Proof:
        """Prove the claim where the condition holds, and where it fails."""
        if lemmas := tuple(meanwhile):
            return self.context.have(lemmas, self.claim, lambda task: task.split(condition))
        return self.cases(self.context.rule("either", condition))

    def given_positive(self, poly: Poly) -> Proof:
        """Go on with `poly` positive: prove that, or take apart the case that it is not."""
        positive = at_least_zero(poly, strict=True)
        if self.context.values(poly).vanishes:
            return self.split(positive)
        return self.context.have([positive], self.claim)

    def cases(
        self,
        disjunction: Proof,
        spent: Collection[Term | Poly] = (),
        then: Callable[[Task], Proof] = lambda task: task,
    ) -> Proof:
        opposites = {case: negate(case) for case in disjuncts(disjunction.claim)}
        excluded = {c: Evident(o) for c, o in opposites.items() if self.context.scope.evident(o)}

        def branch(case: Term) -> Proof:
            if case in excluded:
                opposite: Proof = excluded[case]
                # The kernel looks once the case is assumed, and a clash can hide what was evident.
                if not self.context.assume(case).scope.evident(opposite.claim):
                    opposite = Without(opposite.claim, tuple(conjuncts(case)), opposite)
                return Absurd(self.claim, opposite)
            return then(self.context.assume(case, spent=spent).task(self.claim))

        return Cases(self.claim, disjunction, tuple(map(branch, opposites)))

    def suppose(self, kept: Term, then: Callable[[Task], Proof] = lambda task: task) -> Proof:
        inner = self.context.assume(*suppositions(self.claim, kept))
        return Suppose(self.claim, then(inner.task(kept)))


def _essence(poly: Poly) -> Poly:
    """The polynomial without denominators and plain common factors, to judge its difficulty by."""
    outside, rest = cleared(poly)
    if len(rest.terms) < 2:
        return poly
    return rest * power_product({b: p for b, p in outside.items() if b.op is Op.LN and p > 0})


def comparisons_in(formula: Term) -> list[Term]:
    """The comparisons that the formula's connectives join."""
    if formula.op in COMPARISONS:
        return [formula]
    inner = formula.args if formula.op in CONNECTIVES else ()
    return list(dict.fromkeys(found for part in inner for found in comparisons_in(part)))


class Context:
    """A scope, built on demand, with its facts as polynomials and points that meet them."""

    def __init__(
        self,
        build: Callable[[], Scope],
        parent: Context | None = None,
        *,
        implied: bool = False,
        wider: bool = False,
        spent: Collection[Term | Poly] = (),
        assumed: tuple[Term, ...] = (),
        derived: Iterable[Term] = (),
        seed: int = 0,
    ) -> None:
        self._assumed = assumed
        self._seed: int = parent._seed if parent else seed
        # Facts that follow from the others. They help, but add nothing to a task's difficulty.
        parts = (part for fact in (assumed if implied else derived) for part in conjuncts(fact))
        self._derived: frozenset[Term] = frozenset(parts).union(parent._derived if parent else ())
        self._build, self.parent = build, parent
        self._implied = implied  # whether the parent's points all meet this context's facts
        self._wider = wider  # whether it has points that the parent's could not stand in for
        self._serial: Iterator[int] = parent._serial if parent else count(1)
        self.induction: Induction | None = parent.induction if parent else None  # as advised
        self._children: dict[tuple[object, ...], Context] = {}
        # What has been split on or otherwise used up, and should not be again.
        self.spent: frozenset[Term | Poly] = frozenset(spent).union(parent.spent if parent else ())
        self.propagated: bool = (implied or wider) and parent is not None and parent.propagated
        # What claims were multiplied by to clear them of fractions.
        self.denominators: dict[Poly, Mapping[Atom, Exponent]] = (
            parent.denominators if parent else {}
        )

    @cached_property
    def scope(self) -> Scope:
        return self._build()

    @property
    def is_built(self) -> bool:
        return "scope" in self.__dict__

    @property
    def is_sampled(self) -> bool:
        inherited = self._implied and self.parent is not None and self.parent.is_sampled
        return inherited or "sampler" in self.__dict__

    def assume(
        self, *formulas: Term, implied: bool = False, spent: Collection[Term | Poly] = ()
    ) -> Context:
        key = (formulas, implied, *spent)
        if key not in self._children:
            self._children[key] = Context(
                lambda: self.scope.assume(*formulas),
                self,
                implied=implied,
                spent=spent,
                assumed=formulas,
            )
        return self._children[key]

    def substitute(self, name: Term, value: Term) -> Context:
        return Context(lambda: self.scope.substitute(name, value), self)

    def without(self, *formulas: Term) -> Context:
        return Context(lambda: self.scope.without(formulas), self, spent=formulas, wider=True)

    def assumptions(self) -> list[Term]:
        """What has been supposed on the way here, as opposed to given or proved."""
        earlier = self.parent.assumptions() if self.parent else []
        return earlier if self._implied else [*earlier, *self._assumed]

    def new_variable(self, stem: str, *beside: Term) -> Term:
        taken = self.scope.variables.union(*(term.free for term in beside))
        return fresh(f"{stem}_{next(self._serial)}", Sort.REAL, taken)

    # Building plans

    def task(self, claim: Term) -> Task:
        return Task(claim, self)

    def show(self, poly: Poly, strict: bool = False) -> Task:
        return self.task(at_least_zero(poly, strict))

    def rule(self, name: str, *args: Term) -> Rule:
        conditions, conclusion = RULES[name](*args)
        return Rule(conclusion, name, args, tuple(map(self.task, conditions)))

    def have(
        self,
        lemmas: Iterable[Term | Proof],
        claim: Term,
        then: Callable[[Task], Proof] = lambda task: task,
    ) -> Proof:
        context, proofs = self, []
        for lemma in lemmas:
            proofs.append(context.task(lemma) if isinstance(lemma, Term) else lemma)
            context = context.assume(proofs[-1].claim, implied=True)
        return Have(claim, tuple(proofs), then(context.task(claim)))

    @cached_property
    def known(self) -> Knowledge:
        return Knowledge(self.scope, self.spent, self._derived)

    # Sample points

    @cached_property
    def sampler(self) -> Sampler:
        if self._implied and self.parent is not None:
            return self.parent.sampler
        start = None if self._wider else self.parent
        while start is not None and not (start.is_sampled or start._wider or self.scope.values):
            start = start.parent
        inequalities = [(fact.poly, fact.strict) for fact in self.known.simplified]
        points = start.sampler.points if start else None
        return Sampler(self.scope, list(self.scope.facts), inequalities, points, self._seed)

    def points(self, poly: Poly) -> Points:
        return self.sampler.cover(poly)

    def values(self, poly: Poly) -> Approx:
        return self.points(poly).of(poly)

    def sign(self, poly: Poly) -> int:
        """1 or -1 if `poly` seems never to have the other sign, and otherwise 0."""
        known = self.scope.range(poly)
        return 1 if known.nonnegative else -1 if known.nonpositive else self.values(poly).sign
