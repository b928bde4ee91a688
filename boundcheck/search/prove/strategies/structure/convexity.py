"""The inequalities of Cauchy-Schwarz and Jensen, for sums and means, from pointwise ones."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice, permutations
from typing import Final

from boundcheck.logic.binders import OUTCOME, body_at, opaque_parts
from boundcheck.logic.calculus import NotDifferentiable, derivative, smooth
from boundcheck.logic.terms import INFINITY, ONE, ZERO, Op, Sort, Term, fresh, join, substitute
from boundcheck.search.matching import replaced
from boundcheck.search.prove.strategies.structure.closed_forms import by_varying_part
from boundcheck.search.prove.strategies.structure.finiteness import pointwise_facts
from boundcheck.search.prove.strategies.structure.notebook import (
    SUMS_IN_FACTS,
    Notebook,
    Plans,
    Work,
    termwise_context,
)
from boundcheck.search.prove.strategies.structure.summing import about_terms
from boundcheck.search.prove.strategies.structure.termwise import family, is_linear
from boundcheck.search.prove.writing import term_of

_MOST_PARTS: Final = 5
_MOST_CHOICES: Final = 2
_STEPS: Final = 150


def plans(book: Notebook) -> Plans:
    """Among the sums over one range, or the means under one distribution, that the claim has."""
    if SUMS_IN_FACTS in book.context.spent or OUTCOME in book.task.claim.free:
        return
    if not book.task.is_inequality:
        return
    for parts in _families(book, opaque_parts(book.task.claim)).values():
        if len(parts) > 1 and not is_linear(book.task, parts):
            yield from _Totals(book, parts[:_MOST_PARTS]).plans()


def plans_with_facts(book: Notebook) -> Plans:
    """The same among those of the claim and of the facts together, however they enter the claim."""
    if SUMS_IN_FACTS in book.context.spent or OUTCOME in book.task.claim.free:
        return
    own = _families(book, opaque_parts(book.task.claim)) if book.task.is_inequality else {}
    stated = opaque_parts(*reversed(book.task.context.scope.facts))
    moments = [
        p for p in book.parts(widely=False) if p.op is Op.EXPECT and p.args[2].op is not Op.IF
    ]
    given = _families(book, [*stated, *moments])
    for kind, parts in own.items():
        together = [*dict.fromkeys([*parts, *given.get(kind, [])])]
        totals = _Totals(book, together[:_MOST_PARTS])
        yield from totals.add_products_of_bounds()
        yield book.in_numbers()
        yield from totals.plans()


def _families(book: Notebook, parts: Sequence[Term]) -> dict[object, list[Term]]:
    families: dict[object, list[Term]] = {}
    for part in parts:
        if part.op is Op.EXPECT or (part.op is Op.SUM and part.args[2] is not INFINITY):
            families.setdefault(family(part, book.scope), []).append(part)
    return families


class _Totals:
    """Sums or means of one family. `ONE` stands for the total of the constant 1."""

    def __init__(self, book: Notebook, parts: Sequence[Term]) -> None:
        self._book, self._are_means = book, parts[0].op is Op.EXPECT
        self._index = OUTCOME if self._are_means else book.index
        self._terms = {part: body_at(part, self._index) for part in parts} | {ONE: ONE}
        self._count = ONE if self._are_means else parts[0].args[2] - parts[0].args[1] + 1

    def plans(self) -> Plans:
        yield from self._add_cauchy_schwarz()
        yield self._book.in_numbers()
        yield from self._add_jensen()
        yield self._book.in_numbers()

    def _value(self, total: Term) -> Term:
        return self._count if total is ONE else total

    def _nonnegative(self, *weighted: tuple[Term, Term]) -> Work[bool]:
        """Add that this combination of totals is nonnegative, since that of their terms is."""
        constant = sum((weight for weight, total in weighted if total is ONE), ZERO)
        pairs = [
            each for weight, total in weighted if total is not ONE for each in (-weight, total)
        ]
        if not self._book.is_new("nonnegative", *weighted):
            return False
        context = termwise_context(self._book.context)
        if self._are_means:
            rule = context.rule("means_at_most", OUTCOME, constant, *pairs)
        else:
            potential = ZERO if constant is ZERO else constant * self._index
            rule = context.rule("sums_at_most", self._index, potential, *pairs)
        return (yield from self._book.establish(rule, _STEPS))

    def _squares(self) -> Iterator[tuple[Term, Term, Term]]:
        """Totals whose terms have u^2 = v*w."""
        normal, terms = self._book.scope.normal, self._terms
        for v, w in combinations(terms, 2):
            for u in (total for total in terms if total not in (v, w)):
                square = terms[u].args[0] if terms[u].op is Op.SQRT else terms[u] ** 2
                if normal(square) == normal(terms[v] * terms[w]):
                    yield u, v, w

    def _add_cauchy_schwarz(self) -> Work[None]:
        for u, v, w in islice(self._squares(), _MOST_CHOICES):
            at_u, at_v, at_w = map(self._value, (u, v, w))
            # The first gives W*(V*W - U^2) >= 0. The others settle the case that W is 0.
            choices = [(at_w, at_u)]
            if not self._book.scope.evident(at_w > 0):
                choices += [(ZERO, ONE), (ONE, ZERO), (at_u, at_v + 1)]
            for a, b in choices:
                if not (yield from self._nonnegative((a**2, v), (-2 * a * b, u), (b**2, w))):
                    break

    def add_products_of_bounds(self) -> Work[None]:
        """From a <= t <= b, the total of (t - a)*(b - t) bounds that of t^2."""
        scope, index, first = self._book.scope, self._index, next(iter(self._terms))
        known = {term_of(scope.normal(term)): total for total, term in self._terms.items()}
        facts = pointwise_facts(self._book) if self._are_means else about_terms(first, index, scope)
        gaps = [scope.difference(fact) for fact in facts if fact.op in (Op.LT, Op.LE, Op.GE, Op.GT)]
        for one, other in combinations(gaps[:_MOST_PARTS], 2):
            weights = by_varying_part(one * other, index)
            if len(weights) > 1 and weights.keys() <= known.keys():
                yield from self._nonnegative(*((term_of(w), known[t]) for t, w in weights.items()))

    def _curves(self, x: Term) -> Iterator[tuple[Term, Term, Term, Term]]:
        """Totals of p, of p*t and of p*f(t), with f(x)."""
        scope, terms = self._book.scope, self._terms
        weights = [ONE]
        for total, term in terms.items():
            weights += [self._total_of(total, part) for part in term.args if term.op is Op.MUL]
        for mass in dict.fromkeys(weights):
            for inner, outer in permutations([t for t in terms if t not in (ONE, mass)], 2):
                weight = ONE if mass is ONE else body_at(mass, self._index)
                point, image = (_without(terms[each], weight) for each in (inner, outer))
                if point is not None and image is not None:
                    curve = replaced(image, {point: x})
                    if self._index not in curve.free and x in scope.normal(curve).free:
                        yield mass, inner, outer, curve
            if mass is not ONE:
                yield from self._curves_of_ratios(x, mass)

    def _curves_of_ratios(self, x: Term, mass: Term) -> Iterator[tuple[Term, Term, Term, Term]]:
        """Those where t is written as q/p, and q is the term of another total, or 1."""
        weight = body_at(mass, self._index)
        for inner, outer in permutations([total for total in self._terms if total is not mass], 2):
            top, image = self._terms[inner], _without(self._terms[outer], weight)
            if image is not None and (top is ONE or top.op is Op.APPLY):
                scope = self._book.scope.assume(x > 0, top > 0)
                curve = scope.normal(replaced(image, {weight: top / x}))
                if self._index not in curve.free and x in curve.free:
                    yield mass, inner, outer, term_of(curve)

    def _total_of(self, like: Term, term: Term) -> Term:
        """The total with these terms that a fact mentions, or else `ONE`."""
        scope = self._book.scope
        for part in self._book.parts(widely=True):
            is_alike = part.op is like.op and family(part, scope) == family(like, scope)
            if is_alike and body_at(part, self._index) is term:
                return part
        return ONE

    def _add_jensen(self) -> Work[None]:
        """A convex curve lies above its tangent at the average, and a concave one below."""
        book = self._book
        x = fresh("x", Sort.REAL, book.scope.variables | book.task.claim.free)
        for mass, inner, outer, curve in islice(self._curves(x), _MOST_CHOICES):
            average = inner if mass is ONE and self._are_means else inner / self._value(mass)
            try:
                rate, domain = derivative(curve, x), smooth(curve, x)
            except NotDifferentiable:
                continue
            height, slope, is_smooth = (substitute(t, {x: average}) for t in (curve, rate, domain))
            if not (yield from book.establish(book.context.task(is_smooth))):
                continue
            above = (ONE, outer), (-slope, inner), (slope * average - height, mass)
            below = tuple((-weight, total) for weight, total in above)
            is_concave = book.scope.assume(domain).evident(derivative(rate, x) <= 0)
            if is_concave or not (yield from self._nonnegative(*above)):
                yield from self._nonnegative(*below)


def _without(term: Term, factor: Term) -> Term | None:
    """The term with this factor left out, if it has it."""
    if factor is ONE:
        return term
    if term.op is Op.MUL and factor in term.args:
        return join(Op.MUL, [arg for arg in term.args if arg is not factor])
    return None
