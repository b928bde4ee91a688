"""Proofs that expectations are finite: by their parts, by algebra, or by domination."""

from collections.abc import Iterable, Iterator
from typing import Final

from boundcheck.kernel.mean_rules import surely_between
from boundcheck.kernel.proofs import Evident, Proof, Without
from boundcheck.kernel.rules import RULES
from boundcheck.logic.binders import OUTCOME
from boundcheck.logic.finiteness import unbounded_parts
from boundcheck.logic.formulas import conjuncts, disjuncts, negate
from boundcheck.logic.polynomials import ZERO as NOTHING
from boundcheck.logic.polynomials import Poly, total
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import (
    BINDERS,
    COMPARISONS,
    ONE,
    Op,
    Sort,
    Term,
    join,
    make,
    substitute,
    subterms,
)
from boundcheck.search.prove.context import Context
from boundcheck.search.prove.strategies.structure.closed_forms import by_varying_part
from boundcheck.search.prove.strategies.structure.notebook import (
    INDUCTION,
    SUMS_IN_FACTS,
    Notebook,
    Work,
    attempt,
    by_rule,
    for_arbitrary,
    termwise_context,
)
from boundcheck.search.prove.writing import term_of

_STEPS_FOR_A_BOUND: Final = 80
_STEPS_FOR_A_GUARD: Final = 400


def add_guards(book: Notebook, op: Op) -> Work[bool]:
    """Show the conditions of facts that need finite means: plain ones, or those with `forall`."""
    before, spent = len(book.lemmas), book.context.spent
    if SUMS_IN_FACTS in spent:
        return False
    options = [option for fact in book.scope.facts for option in disjuncts(fact)[:-1]]
    for guard in dict.fromkeys(map(negate, options)):
        if guard.op is not op or all(part.op is not Op.FINITE for part in subterms(guard)):
            continue
        if op is Op.FINITE:
            yield from establish(book, guard)
        elif guard not in book.scope.facts and guard not in spent and book.is_new(guard):
            inner = book.context.assume(spent=[guard, INDUCTION])
            yield from book.establish(inner.task(guard), _STEPS_FOR_A_GUARD)
    return len(book.lemmas) > before


def establish_all(book: Notebook, claims: Iterable[Term]) -> Work[bool]:
    """Add each claim that a mean is finite, until one cannot be shown."""
    for claim in claims:
        if not (yield from establish(book, claim)):
            return False
    return True


def establish(book: Notebook, claim: Term) -> Work[bool]:
    if claim in book.scope.facts:
        return True
    given = [fact for fact in book.scope.facts if fact.op in (Op.FINITE, Op.FORALL)]
    # Only news from elsewhere is worth another try. This also keeps the search out of circles.
    news = len(set(given) - book.finite)
    if claim.args[0] is not OUTCOME or not book.is_new(claim, news):
        return False
    mean = _Mean(book, claim)
    for way in (mean.by_parts, mean.by_bounded_parts, mean.by_algebra, mean.by_domination):
        if (yield from way()):
            return True
    return False


def pointwise_facts(book: Notebook) -> list[Term]:
    surely = [fact for fact in book.scope.facts if fact.op is Op.FORALL and fact.args[0] is OUTCOME]
    return [part for fact in surely if fact not in book.finite for part in conjuncts(fact.args[1])]


def _variables(term: Term) -> Iterator[Term]:
    """The random variables that the term's size turns on."""
    if OUTCOME in term.free and term.sort is not Sort.BOOL:
        if term.op is Op.APPLY or term.op in BINDERS:
            yield term
        else:
            yield from (found for arg in term.args for found in _variables(arg))


def _sides(fact: Term) -> set[Term]:
    return {name for side in fact.args for name in _variables(side)}


def _prove(book: Notebook, pointwise: Term) -> Work[Proof | None]:
    """From the facts that do not speak of averages, which would only be in the way."""
    scope = book.scope
    if pointwise in scope.facts:
        return Evident(pointwise)
    idle = tuple(fact for fact in scope.facts if _is_about_means(fact))
    context = termwise_context(Context(lambda: scope.without(idle)))
    plan = Without(pointwise, idle, for_arbitrary(context, pointwise))
    return (yield from attempt(context, plan, _STEPS_FOR_A_BOUND)).proof


def _is_about_means(fact: Term) -> bool:
    if fact.op is Op.FORALL and fact.args[0] is OUTCOME:
        return False
    return any(part.op in (Op.EXPECT, Op.FINITE) for part in subterms(fact))


def _size(book: Notebook, name: Term) -> Work[Term | None]:
    """A bound on a random variable, which is then among the facts."""
    for fact in book.scope.facts:
        match fact:
            case Term(Op.FORALL, (_, Term(Op.AND, (_, Term(Op.LE, (_, size)))))):
                if OUTCOME not in size.free and fact is surely_between(OUTCOME, -size, name, size):
                    return size
    for size in _guessed_sizes(book.scope, name):
        bound = surely_between(OUTCOME, -size, name, size)
        if book.is_new(bound) and (proof := (yield from _prove(book, bound))) is not None:
            book.add(proof)
            book.finite.add(bound)
            return size
    return None


def _guessed_sizes(scope: Scope, name: Term) -> list[Term]:
    """From the constants in the comparisons that mention it: the numerals, and then all."""
    found: list[tuple[Poly, set[bool]]] = []
    for comparison in _comparisons(scope, name):
        weights = by_varying_part(scope.difference(comparison), OUTCOME)
        slope = weights.get(name, NOTHING).rational
        size = scope.call(Op.ABS, weights.get(ONE, NOTHING))
        sides = {slope > 0} if slope and comparison.op is not Op.EQ else {True, False}
        found.append((size * (1 / abs(slope)) if slope else size + 1, sides))
    choices = [each for each in found if not each[0].free], found
    return [
        term_of(total(size for size, _ in chosen))
        for chosen in choices
        if len({side for _, sides in chosen for side in sides}) == 2
    ]


def _comparisons(scope: Scope, name: Term) -> Iterator[Term]:
    """Those in universal facts that mention the variable, or the family that it belongs to."""
    for fact in (f for f in scope.facts if f.op is Op.FORALL and not _is_about_means(f)):
        for part in (p for p in subterms(fact) if p.op in COMPARISONS):
            for other in _sides(part):
                if (other.name, len(other.args)) == (name.name, len(name.args)):
                    places = zip(other.args, name.args, strict=True)
                    bound = {a: b for a, b in places if a.op is Op.VARIABLE and a not in fact.free}
                    instance = substitute(part, bound) if other.op is Op.APPLY else part
                    if name in _sides(instance) and instance.free <= fact.free | name.free:
                        yield instance


class _Mean:
    def __init__(self, book: Notebook, claim: Term) -> None:
        self._book, self._claim = book, claim
        _, self._distribution, self._body = claim.args
        self._own = dict.fromkeys(_variables(self._body))

    def _known(self) -> list[Term]:
        """What is given to be finite in mean."""
        facts = (f for f in self._book.scope.facts if f.op is Op.FINITE)
        stated = (fact for fact in facts if fact not in self._book.finite)
        return [f.args[2] for f in stated if f.args[:2] == (OUTCOME, self._distribution)]

    def _weights(self, term: Term) -> dict[Term, Poly]:
        return by_varying_part(self._book.scope.normal(term), OUTCOME)

    def _apply(self, rule: str, *args: Term) -> Work[bool]:
        book, conditions = self._book, RULES[rule](self._claim, *args).conditions
        needed = [need for need in conditions if need.op is Op.FINITE]
        if self._claim in needed or not (yield from establish_all(book, needed)):
            return False
        given: list[Proof] = [*map(Evident, needed)]
        for pointwise in conditions[len(needed) :]:
            if (proof := (yield from _prove(book, pointwise))) is None:
                return False
            given.append(proof)
        book.add(by_rule(rule, self._claim, *args, given=tuple(given)))
        book.finite.add(self._claim)
        return True

    def by_parts(self) -> Work[bool]:
        return (yield from self._apply("finite_parts"))

    def by_bounded_parts(self) -> Work[bool]:
        pairs: list[Term] = []
        for name in self._own:
            if (size := (yield from _size(self._book, name))) is not None:
                pairs += [name, size]
        return bool(pairs) and (yield from self._apply("finite_parts", *pairs))

    def by_algebra(self) -> Work[bool]:
        """Multiply out, or take a multiple of a known mean and what is left over."""
        scope, own = self._book.scope, self._weights(self._body)
        forms = [] if len(own) == 1 and self._body in own else [self._written(own)]
        for known in self._known():
            theirs = self._weights(known)
            shared = (p for p in own if p in theirs and unbounded_parts(p, OUTCOME))
            if (part := next((p for p in shared if theirs[p].rational), None)) is not None:
                multiple = term_of(scope.divide(own[part], theirs[part])) * known
                forms.append(multiple + self._written(self._weights(self._body - multiple)))
        for form in forms:
            if (yield from self._apply("finite_between", form, form, *self._known())):
                return True
        return False

    @staticmethod
    def _written(weights: dict[Term, Poly]) -> Term:
        return join(Op.ADD, [term_of(weight) * part for part, weight in weights.items()])

    def by_domination(self) -> Work[bool]:
        """By the known means of its variables, or of those that a fact compares them with."""
        related = set(self._own)
        for fact in pointwise_facts(self._book):
            if not related.isdisjoint(names := _sides(fact)):
                related |= names
        larger = [known for known in self._known() if not related.isdisjoint(_variables(known))]
        size = join(Op.ADD, [ONE, *(make(Op.ABS, known) for known in larger)])
        return bool(larger) and (yield from self._apply("finite_between", -size, size, *larger))
