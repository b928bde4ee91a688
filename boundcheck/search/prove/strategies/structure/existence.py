"""Existential claims and facts, among them that a series converges or a supremum is attained."""

from collections.abc import Callable, Iterator
from typing import Final

from boundcheck.kernel.proofs import Evident, Proof
from boundcheck.kernel.rules import RULES
from boundcheck.logic.binders import (
    body_at,
    converges,
    deciding_limits,
    finite_range,
    in_range,
    is_scalar,
    opaque_parts,
)
from boundcheck.logic.formulas import disjuncts
from boundcheck.logic.terms import (
    INFINITY,
    ONE,
    QUANTIFIERS,
    ZERO,
    Op,
    Sort,
    Term,
    fresh,
    make,
    number,
    substitute,
    subterms,
    variables_of,
)
from boundcheck.search.matching import fits, matches
from boundcheck.search.prove.context import Context, Task
from boundcheck.search.prove.strategies.structure.closed_forms import antidifferences
from boundcheck.search.prove.strategies.structure.notebook import (
    Notebook,
    Plans,
    by_rule,
    for_arbitrary,
    termwise_context,
)
from boundcheck.search.prove.writing import term_of

_MOST_CANDIDATES: Final = 14
_INEQUALITIES: Final = (Op.LT, Op.LE, Op.GE, Op.GT, Op.EQ)


def plans(task: Task) -> Plans:
    claim, book = task.claim, Notebook(task)
    if (series := _series_of(claim)) is not None:
        yield from _convergence(book, series)
        return
    values = dict.fromkeys(value for value in _candidates(book) if fits(value, claim.args[0]))
    for value in list(values)[:_MOST_CANDIDATES]:
        yield termwise_context(task.context).rule("example", claim, value)
    yield from from_facts(book)


def _candidates(book: Notebook) -> Iterator[Term]:
    claim, scope = book.task.claim, book.scope
    bound = claim.args[0]
    yield from matches(claim, book.parts(widely=True), scope)
    low, high = deciding_limits(claim)
    ends = [end for end in (low, high) if end is not None]
    rounding = (Op.CEIL, Op.FLOOR) if low is not None else (Op.FLOOR,)
    if bound.sort is Sort.INT:
        ends = [
            e if e.sort is Sort.INT else make(op, e) for op, e in zip(rounding, ends, strict=False)
        ]
    yield from ends
    if len(ends) == 2:
        yield from ((ends[0] + ends[1]) / 2, ends[0] + 1)
    elif ends:
        yield ends[0] + (1 if low is not None else -1)
    if claim.args[1].op is Op.FORALL:
        yield from _sides(claim, scope.facts, scope.variables)
    yield from (ONE, ZERO)
    yield from reversed(variables_of(*scope.facts))
    yield number(1000)


def _sides(subject: Term, facts: dict[Term, None], known: frozenset[Term]) -> Iterator[Term]:
    """What the facts compare the subject's functions with, and its negation."""
    for fact in reversed(facts):
        for part in subterms(fact) if fact.op is Op.FORALL else ():
            for side, other in (part.args, part.args[::-1]) if part.op in _INEQUALITIES else ():
                is_about = not is_scalar(other) and not subject.free.isdisjoint(other.free)
                if is_about and side.free <= known and not other.free <= known:
                    yield from (side, -side)


def _series_of(claim: Term) -> Term | None:
    """The series that the claim says converges, if that is what it says."""
    match claim:
        case Term(_, (_, Term(Op.FORALL, (_, Term(Op.LE, (Term(Op.SUM) as partial, _)))))):
            index, first, _, size = partial.args
            if size.op is Op.ABS:
                series = make(Op.SUM, index, first, INFINITY, size.args[0])
                return series if converges(series) is claim else None
    return None


def _convergence(book: Notebook, series: Term) -> Plans:
    """Compare the terms with those of a series that telescopes, or is known to converge."""
    context, k, first = termwise_context(book.context), book.index, series.args[1]
    term, scope = body_at(series, k), book.scope.assume(in_range(k, first, INFINITY))
    majorants = [term] * is_scalar(term)
    for fact in reversed(book.scope.facts):
        if fact.op is Op.EXISTS and (other := _series_of(fact)) is not None:
            ratio = scope.divide(scope.normal(term), scope.normal(body_at(other, k)))
            weight = term_of(ratio) if k not in ratio.free else ONE
            yield context.rule("series_converges", k, series, ZERO, weight, other)
        elif fact.op is Op.FORALL and fits(k, fact.args[0]) and not fact.free.isdisjoint(term.free):
            for part in subterms(body_at(fact, k)):
                if part.op in _INEQUALITIES and not is_scalar(part):
                    majorants += [side for side in part.args if is_scalar(side) and k in side.free]
    for majorant in dict.fromkeys(majorants):
        for potential in antidifferences(majorant, k, scope):
            for tail in (-potential, potential):
                yield context.rule("series_converges", k, series, tail)
        ratio = scope.divide(*(scope.normal(substitute(majorant, {k: at})) for at in (k + 1, k)))
        if k not in ratio.free:
            tail = make(Op.ABS, majorant) / (1 - make(Op.ABS, term_of(ratio)))
            yield context.rule("series_converges", k, series, tail)
        size = make(Op.ABS, substitute(majorant, {k: first}))
        for scale in (2 * size, 100 * (1 + size)):
            for shape in (1 / (k - first + 1), 1 / make(Op.SQRT, k - first + 1)):
                yield context.rule("series_converges", k, series, scale * shape)


def obtained(
    context: Context,
    existence: Proof,
    claim: Term,
    spent: Term,
    then: Callable[[Task], Proof] = lambda task: task,
) -> Proof:
    """Prove the claim from a value whose existence is proved."""
    bound = existence.claim.args[0]
    taken = context.scope.variables | claim.free | existence.claim.free
    args = existence.claim, fresh(bound.name, bound.sort, taken), claim
    follows = RULES["obtain"](*args).conditions[1]
    given = existence, for_arbitrary(context.assume(spent=[spent]), follows, then)
    return by_rule("obtain", *args, given=given)


def attained_suprema(task: Task) -> Plans:
    for part in opaque_parts(task.claim):
        if part.op is Op.SUP and finite_range(part) and part not in task.context.spent:
            yield obtained(task.context, task.context.rule("sup_attained", part), task.claim, part)
            return


def from_facts(book: Notebook) -> Plans:
    """Use a fact that says that something exists, or one with quantified alternatives."""
    context, claim = book.context, book.task.claim
    fresh_facts = [fact for fact in reversed(book.scope.facts) if fact not in context.spent]
    for fact in fresh_facts:
        is_relevant = not claim.free or not fact.free.isdisjoint(claim.free)
        if fact.op is Op.EXISTS and is_relevant and _series_of(fact) is None:
            yield book.then(obtained(context, Evident(fact), claim, fact))
            return
    for fact in fresh_facts:
        options = disjuncts(fact)
        has_quantifier = any(part.op in QUANTIFIERS for part in opaque_parts(fact))
        if options[1:] and has_quantifier and not any(map(book.scope.evident, options)):
            yield book.then(context.task(claim).cases(Evident(fact), spent=[fact]))
            return
