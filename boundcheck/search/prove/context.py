"""A scope as the search sees it, and the tasks that are posed in it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from boundcheck.kernel.check import suppositions
from boundcheck.kernel.proofs import Absurd, Cases, Evident, Have, Proof, Rule, Suppose
from boundcheck.kernel.rules import RULES
from boundcheck.logic.binders import is_scalar
from boundcheck.logic.factoring import cleared, primitive
from boundcheck.logic.formulas import conjuncts, disjuncts, negate
from boundcheck.logic.hints import Induction
from boundcheck.logic.polynomials import Atom, Exponent, Poly, lift, power_product
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import COMPARISONS, CONNECTIVES, FALSE, Op, Sort, Term, fresh
from boundcheck.search.prove import facts
from boundcheck.search.prove.algebra import varying_atoms
from boundcheck.search.prove.facts import Fact
from boundcheck.search.prove.floats import Approx, Points
from boundcheck.search.prove.relevance import Relevance, difficulty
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
        return self.context.facts_about(self.poly)

    @cached_property
    def polys(self) -> list[Poly]:
        """The differences of all the comparisons in the claim."""
        return [self.context.scope.difference(part) for part in comparisons_in(self.claim)]

    @cached_property
    def _selection(self) -> tuple[frozenset[Term], list[Fact]]:
        own = frozenset[Term]().union(*(poly.free for poly in self.polys))
        return self.context.relevance.select(own or self.context.scope.variables)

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
        exactly_zero = self.strict and bool(
            ((values.value == 0) & (plain | (values.error == 0))).any()
        )
        return exactly_zero or not values.nonnegative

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
                return Absurd(self.claim, excluded[case])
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


def _strongest(found: Iterable[Fact]) -> list[Fact]:
    """One fact for each polynomial, the strict one if there is one."""
    return list({fact.poly: fact for fact in sorted(found, key=lambda f: f.strict)}.values())


def comparisons_in(formula: Term) -> list[Term]:
    """The comparisons that the formula's connectives join."""
    if formula.op in COMPARISONS:
        return [formula]
    inner = formula.args if formula.op in CONNECTIVES else ()
    return list(dict.fromkeys(found for part in inner for found in comparisons_in(part)))


def _is_open_choice(scope: Scope, formula: Term) -> bool:
    options = disjuncts(formula)
    return len(options) > 1 and not any(map(scope.evident, options))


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
        self._built_in: dict[Atom, list[Fact]] = {}
        # What has been split on or otherwise used up, and should not be again.
        self.spent: frozenset[Term | Poly] = frozenset(spent).union(parent.spent if parent else ())
        self.propagated: bool = (implied or wider) and parent is not None and parent.propagated
        # What claims were multiplied by to clear them of fractions.
        self.denominators: dict[Poly, Mapping[Atom, Exponent]] = (
            parent.denominators if parent else {}
        )
        self._plainer: dict[Fact, list[Fact]] = {}
        self._logarithms: dict[Fact, list[Fact]] = {}
        self._ranges: dict[Poly, list[Fact]] = {}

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

    # What is known

    @cached_property
    def _digest(self) -> tuple[list[Fact], list[tuple[Proof, Term | Poly]], set[Poly]]:
        scope = self.scope
        pending: list[Fact] = []
        choices: list[tuple[Proof, Term | Poly]] = []
        for formula in scope.facts:
            if formula.op is Op.EQ:
                pending += facts.halves(scope, Evident(formula))
            elif formula.op in COMPARISONS and formula.op is not Op.NE:
                pending.append(facts.fact_of(scope, Evident(formula)))
            elif formula not in self.spent and _is_open_choice(scope, formula):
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
            elif options and fact.poly in self.spent:
                del known[fact.poly]
            elif options:
                choice = facts.unfolded(fact, options[0])
                if _is_open_choice(scope, choice.claim):
                    choices.append((choice, fact.poly))
                else:
                    opened.add(fact.poly)
            elif stronger := facts.tightened(fact):
                pending.append(stronger)
        return list(known.values()), choices, opened

    @property
    def stated(self) -> list[Fact]:
        """The inequalities among the facts, with each maximum that is bounded above opened up."""
        return self._digest[0]

    @property
    def choices(self) -> list[tuple[Proof, Term | Poly]]:
        """Known disjunctions that are still open, each with what splitting on it uses up."""
        return self._digest[1]

    @cached_property
    def _simplifications(self) -> list[tuple[Fact, Fact]]:
        stated = [f for f in self.stated if f.poly.free and f.poly not in self._digest[2]]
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

    # Sample points

    @cached_property
    def sampler(self) -> Sampler:
        if self._implied and self.parent is not None:
            return self.parent.sampler
        start = None if self._wider else self.parent
        while start is not None and not (start.is_sampled or start._wider or self.scope.values):
            start = start.parent
        inequalities = [(fact.poly, fact.strict) for fact in self.simplified]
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
