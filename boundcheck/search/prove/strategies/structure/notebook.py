"""Lemmas gathered for one task, short searches for them, and the step down to plain numbers."""

from collections.abc import Callable, Collection, Generator, Iterator
from typing import Final, NamedTuple, TypeAlias, TypeVar

from boundcheck.kernel.proofs import Absurd, Arbitrary, Evident, Have, Proof, Rule
from boundcheck.kernel.rules import RULES
from boundcheck.logic.binders import body_at, new_index, opaque_parts
from boundcheck.logic.formulas import conjuncts, disjuncts, negate
from boundcheck.logic.printing import show
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import FALSE, QUANTIFIERS, Op, Term, fresh, variable
from boundcheck.search.matching import replaced
from boundcheck.search.prove.context import Context, Task
from boundcheck.search.prove.stand_ins import Abstraction
from boundcheck.search.prove.tree import Move, Moves, Node, Search, Strategy

_Result = TypeVar("_Result")
Work: TypeAlias = Generator[None, None, _Result]  # it pauses now and then, as a strategy does
Plans: TypeAlias = Iterator[Proof | None]

# Among what a context has spent, these mark methods that are not to be tried again below it.
INDUCTION: Final = variable("<induction>")
CHAINS: Final = variable("<chains>")
SUMS_IN_FACTS: Final = variable("<sums in facts>")

_STEPS_A_PAUSE: Final = 4
_STEPS_FOR_A_LEMMA: Final = 60
_MOST_PREDICATES: Final = 4
_MANY_FACTS: Final = 4
_LONGEST_NAME: Final = 40  # symbols of a term that its variable is named after


class Outcome(NamedTuple):
    proof: Proof | None
    undecided: bool = False


def attempt(context: Context, plan: Proof, steps: int) -> Work[Outcome]:
    """Search for so many steps to fill the plan's holes."""
    from boundcheck.search.prove.strategies import STRATEGIES, TEMPERS

    whole = context.task(plan.claim)

    def follow(task: Task) -> Moves:
        if task is whole:
            yield Move(plan, forced=True)
        yield from ()

    strategies = (Strategy(0, "logic", follow), *STRATEGIES)
    root = Node(Search(strategies, TEMPERS[0]), whole, 0, 0)
    for step in range(1, steps + 1):
        root.step()
        if root.proof is not None or root.priority == float("inf"):
            return Outcome(root.proof)
        if step % _STEPS_A_PAUSE == 0:
            yield None
    return Outcome(None, undecided=True)


def by_rule(name: str, *args: Term, given: tuple[Proof, ...]) -> Rule:
    return Rule(RULES[name](*args).conclusion, name, args, given)


def for_arbitrary(
    context: Context, universal: Term, then: Callable[[Task], Proof] = lambda task: task
) -> Proof:
    bound = universal.args[0]
    name = fresh(bound.name, bound.sort, context.scope.variables | universal.free)
    return Arbitrary(universal, name, then(context.task(body_at(universal, name))))


def termwise_context(context: Context) -> Context:
    """Where single terms are compared, facts about whole sums are of no use."""
    return context.assume(spent=[INDUCTION, SUMS_IN_FACTS])


def in_numbers(context: Context, claim: Term, leaving_out: Collection[Term] = ()) -> Proof:
    """Prove the claim for any values of its opaque parts that the facts allow."""
    scope = context.scope
    if clash := [fact for fact in scope.facts if negate(fact) in scope.facts]:
        return Absurd(claim, Evident(clash[0]))
    facts = [fact for fact in scope.facts if not _has_quantifier(fact) and fact not in leaving_out]
    facts = _without_idle_means(facts, claim)
    taken = set(scope.variables | claim.free)
    stand_ins = {}
    for part in opaque_parts(*facts, claim):
        stem = show(part) if part.size <= _LONGEST_NAME else f"<{part.op}>"
        stand_ins[part] = fresh(stem, part.sort, taken)
        taken.add(stand_ins[part])
    plain_facts = {fact: replaced(fact, stand_ins) for fact in facts}
    whole = Abstraction(plain_facts, claim, replaced(claim, stand_ins), stand_ins)
    bare, plain = Context(lambda: scope.without(scope.facts)), whole.plain
    kept = [option for option in disjuncts(plain) if option in disjuncts(whole.plain_claim)]
    return whole.proof(bare.task(plain).suppose(kept[-1] if kept else FALSE))


def by_predicates(context: Context, claim: Term, depth: int = _MOST_PREDICATES) -> Proof:
    """`in_numbers`, in each case of the predicates that the samples could not settle."""
    if depth and (predicate := contested_predicate(context.scope, claim)) is not None:
        return context.task(claim).cases(
            context.rule("either", predicate),
            then=lambda case: by_predicates(case.context, claim, depth - 1),
        )
    return in_numbers(context, claim)


def contested_predicate(scope: Scope, claim: Term) -> Term | None:
    """One that is open, and of which the facts say something both if it holds and if it fails."""
    options: dict[Term, None] = {}
    for fact in (negate(claim), *reversed(scope.facts)):
        if not _has_quantifier(fact) and not any(map(scope.evident, disjuncts(fact)[:-1])):
            options |= dict.fromkeys(_literals(fact))
    contested = (each for each in options if each.op is Op.APPLY and negate(each) in options)
    return next((each for each in contested if scope.truth(each) is None), None)


def _literals(formula: Term) -> list[Term]:
    for parts in (conjuncts(formula), disjuncts(formula)):
        if parts != [formula]:
            return [literal for part in parts for literal in _literals(part)]
    return [formula]


def _without_idle_means(facts: list[Term], claim: Term) -> list[Term]:
    """Leave out what waits on a mean's being finite, and that one is where nothing asks."""
    if all(part.op is not Op.FINITE for part in opaque_parts(*facts)):
        return facts
    usable = {*facts, *opaque_parts(claim)}

    def waits(fact: Term) -> bool:
        guards = map(negate, disjuncts(fact))
        return any(guard.op is Op.FINITE and guard not in usable for guard in guards)

    others = [fact for fact in facts if fact.op is not Op.FINITE and not waits(fact)]
    asked = opaque_parts(claim, *others)
    return others + [fact for fact in facts if fact.op is Op.FINITE and fact in asked]


def _has_quantifier(formula: Term) -> bool:
    return any(part.op in QUANTIFIERS for part in opaque_parts(formula))


class Notebook:
    """Lemmas that are proved in turn. `context` has them all."""

    def __init__(self, task: Task) -> None:
        self.task, self.context = task, task.context
        self.lemmas: list[Proof] = []
        self.pieces: set[Term] = set()  # sums that were only written as parts of others
        self.finite: set[Term] = set()  # lemmas that only serve to show that means are finite
        self._met: set[object] = set()
        self._tried: dict[tuple[str, tuple[Term, ...]], bool] = {}
        self._offered = -1

    @property
    def scope(self) -> Scope:
        return self.context.scope

    @property
    def index(self) -> Term:
        """One name for the index of every sum that is written here."""
        return new_index(*self.task.context.scope.variables, self.task.claim)

    def is_new(self, *key: object) -> bool:
        """True only the first time that it is asked."""
        before = len(self._met)
        self._met.add(key)
        return len(self._met) > before

    def parts(self, *, widely: bool) -> list[Term]:
        """The opaque parts of the claim and the lemmas, and `widely`, of all the facts too."""
        others = reversed(self.scope.facts) if widely else ()
        found = opaque_parts(self.task.claim, *(lemma.claim for lemma in self.lemmas), *others)
        return [part for part in found if part.op not in QUANTIFIERS]

    def add(self, proof: Proof) -> None:
        if proof.claim not in self.scope.facts:
            self.lemmas.append(proof)
            self.context = self.context.assume(proof.claim)

    def establish(self, plan: Proof, steps: int = _STEPS_FOR_A_LEMMA) -> Work[bool]:
        """Add what the plan claims, if a short search completes it."""
        proof = (yield from attempt(self.context, plan, steps)).proof
        if proof is not None:
            self.add(proof)
        return proof is not None

    def try_rule(self, name: str, *args: Term) -> Work[bool]:
        """Add the rule's conclusion, if that can be done. Each use is tried only once."""
        if (name, args) not in self._tried:
            plan = termwise_context(self.context).rule(name, *args)
            self._tried[name, args] = yield from self.establish(plan)
        return self._tried[name, args]

    def then(self, proof: Proof) -> Proof:
        return Have(proof.claim, tuple(self.lemmas), proof) if self.lemmas else proof

    def narrowly(self) -> Proof | None:
        """A plan without the facts that bring in further parts, if those are many."""
        own = set(opaque_parts(self.task.claim))
        parts = {fact: opaque_parts(fact) for fact in self.scope.facts if not _has_quantifier(fact)}
        others = {fact for fact in parts if not own.issuperset(parts[fact])}
        links_all = any(own == set(found) for found in parts.values())
        if not own or not links_all or len(others) < _MANY_FACTS:
            return None
        return self.then(in_numbers(self.context, self.task.claim, others))

    def by_predicates(self) -> Proof | None:
        if contested_predicate(self.scope, self.task.claim) is None:
            return None
        return self.then(by_predicates(self.context, self.task.claim))

    def in_numbers(self) -> Proof | None:
        """A plan from the lemmas so far, unless the last plan had them all."""
        if self._offered == len(self.lemmas):
            return None
        self._offered = len(self.lemmas)
        return self.then(in_numbers(self.context, self.task.claim))
