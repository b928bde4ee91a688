"""Expectations over a family of any size: linearity, by induction, and the union bound from it."""

from collections.abc import Callable, Sequence
from typing import Final

from boundcheck.kernel.proofs import Arbitrary, Evident, Have, Proof
from boundcheck.kernel.rules import RULES
from boundcheck.logic.binders import (
    OUTCOME,
    body_at,
    finite_range,
    for_all,
    in_range,
    indicator,
    new_index,
    opaque_parts,
    sup_parts,
    there_is,
)
from boundcheck.logic.finiteness import finite
from boundcheck.logic.formulas import conjuncts, disjuncts, negate
from boundcheck.logic.polynomials import ZERO as NOTHING
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import INFINITY, ONE, ZERO, Op, Term, equal, join, make
from boundcheck.search.matching import replaced
from boundcheck.search.prove.context import Context, Task
from boundcheck.search.prove.strategies.structure.existence import obtained
from boundcheck.search.prove.strategies.structure.expectations import add_parts
from boundcheck.search.prove.strategies.structure.notebook import (
    SUMS_IN_FACTS,
    Notebook,
    Work,
    by_rule,
    for_arbitrary,
    in_numbers,
    termwise_context,
)
from boundcheck.search.prove.strategies.structure.termwise import linear_in

_STEPS: Final = 300
_INEQUALITIES: Final = (Op.LT, Op.LE, Op.GE, Op.GT)


def add_facts(book: Notebook) -> Work[bool]:
    """For each mean of a sum, and each probability that some or all of a family's events occur."""
    if OUTCOME in book.scope.variables | book.task.claim.free:
        return False
    before = len(book.lemmas)
    for mean in book.parts(widely=SUMS_IN_FACTS not in book.context.spent):
        if mean.op is not Op.EXPECT or mean.args[0] is not OUTCOME:
            continue
        _, distribution, body = mean.args
        if body.op is not Op.IF:
            for part in filter(_is_random_sum, opaque_parts(body)):
                if (yield from _add_linearity(book, distribution, part)) and part is not body:
                    yield from add_parts(book, mean)
        elif body is indicator(body.args[0]) and book.is_new("union", mean):
            yield from _add_union_bound(book, mean)
    return len(book.lemmas) > before


def _is_random_sum(part: Term) -> bool:
    if part.op is not Op.SUM or part.args[2] is INFINITY:
        return False
    return OUTCOME in part.free and all(OUTCOME not in end.free for end in part.args[1:3])


def _add_linearity(book: Notebook, distribution: Term, total: Term) -> Work[bool]:
    if book.is_new("linearity", distribution, total):
        linearity = _Linearity(distribution, total)
        yield from book.establish(linearity.plan(termwise_context(book.context)), _STEPS)
    return make(Op.FINITE, OUTCOME, distribution, total) in book.scope.facts


class _Linearity:
    """That the mean of a sum is finite, and is the sum of the means."""

    def __init__(self, distribution: Term, total: Term) -> None:
        self._distribution, self._total = distribution, total
        self._index, self._first, self._last, self._term = total.args

    def _mean(self, body: Term) -> Term:
        return make(Op.EXPECT, OUTCOME, self._distribution, body)

    def _sum(self, last: Term, *, of_means: bool = False) -> Term:
        body = self._mean(self._term) if of_means else self._term
        return make(Op.SUM, self._index, self._first, last, body)

    def _statement(self, last: Term) -> Term:
        mean = self._mean(self._sum(last))
        return make(Op.AND, *finite(mean), equal(mean, self._sum(last, of_means=True)))

    def plan(self, context: Context) -> Proof:
        m, none = new_index(self._total, self._index, *context.scope.variables), self._first - 1
        general = for_all(m, in_range(m, none, self._last), self._statement(m))
        below, base, step = RULES["induction"](general, none).conditions
        given = (
            for_arbitrary(context, below),
            _implication(context.task(base), lambda task: self._extend(task, None)),
            for_arbitrary(context, step, self._step),
        )
        whole = by_rule("induction", general, none, given=given)
        at_last = by_rule("instance", general, self._last, given=(whole,))
        guard = context.task(at_last.claim.args[0])
        return by_rule("detach", at_last.claim, given=(at_last, guard))

    def _step(self, task: Task) -> Proof:
        hypothesis = task.claim.args[0].args[1]
        m = hypothesis.args[0].args[1].args[0]

        def from_hypothesis(inner: Task) -> Proof:
            stated, guard = map(inner.context.task, (hypothesis, hypothesis.args[0]))
            so_far = by_rule("detach", hypothesis, given=(stated, guard))
            return inner.context.have([so_far], inner.claim, lambda last: self._extend(last, m))

        return _implication(task, from_hypothesis)

    def _extend(self, task: Task, m: Term | None) -> Proof:
        """The statement for m + 1 from that for m, or with None, for the empty sum."""
        context, last = task.context, self._first - 1 if m is None else m + 1
        whole = self._sum(last)
        parts = [] if m is None else [self._sum(m), body_at(self._total, last)]

        def unfolded(inner: Context, total: Term) -> list[Proof]:
            if m is None:
                return [inner.rule("empty_range", total)]
            newest = make(Op.SUM, total.args[0], last, last, total.args[3])
            return [inner.rule("split_range", total, m), inner.rule("single_term", newest)]

        def averaged(name: str, *args: Term) -> Proof:
            *are_finite, surely = RULES[name](*args).conditions
            proof = _everywhere(context, surely, lambda at: _with(at, unfolded(context, whole)))
            return by_rule(name, *args, given=(*map(Evident, are_finite), proof))

        value, (is_finite,) = join(Op.ADD, parts), finite(self._mean(whole))
        unbounded = [part for part in parts if finite(self._mean(part))]
        pairs = [each for part in parts for each in (-ONE, self._mean(part))]
        lemmas = [
            *(context.task(need) for part in parts for need in finite(self._mean(part))),
            averaged("finite_between", is_finite, value, value, *unbounded),
            averaged("means_equal", OUTCOME, ZERO, ONE, self._mean(whole), *pairs),
            *unfolded(context, self._sum(last, of_means=True)),
        ]
        return _with(task, lemmas)


def _implication(task: Task, then: Callable[[Task], Proof]) -> Proof:
    return task.suppose(disjuncts(task.claim)[-1], then)


def _everywhere(context: Context, surely: Term, then: Callable[[Task], Proof]) -> Proof:
    return Arbitrary(surely, OUTCOME, then(context.task(surely.args[1])))


def _with(task: Task, lemmas: Sequence[Proof]) -> Proof:
    """The claim, by arithmetic from the lemmas."""
    known = task.context.assume(*(lemma.claim for lemma in lemmas))
    return Have(task.claim, tuple(lemmas), in_numbers(known, task.claim))


def _add_union_bound(book: Notebook, probability: Term) -> Work[None]:
    """If some event occurs, then the number that do is at least 1."""
    _, distribution, body = probability.args
    event = body.args[0]
    occurs, some = _as_union(event, book.scope)
    if some.op is not Op.EXISTS or (ends := finite_range(some)) is None:
        return
    index = some.args[0]
    inside = book.scope.without(book.scope.facts).assume(in_range(index, *ends))
    member = join(Op.AND, [part for part in conjuncts(some.args[1]) if not inside.evident(part)])
    count = make(Op.SUM, index, *ends, indicator(member))
    if not _is_random_sum(count) or not (yield from _add_linearity(book, distribution, count)):
        return
    context, mean = termwise_context(book.context), make(Op.EXPECT, OUTCOME, distribution, count)
    constant, sign = (ZERO, ONE) if occurs is event else (-ONE, -ONE)
    args = OUTCOME, constant, sign, probability, -ONE, mean
    *are_finite, surely = RULES["means_at_most"](*args).conditions

    def counted(case: Task) -> Proof:
        inner = case.context
        if not inner.scope.evident(occurs):
            return Have(case.claim, (_nonnegative(inner, count),), Evident(case.claim))
        exists = _one_occurs(inner, occurs, some)
        at_least_one = obtained(
            inner, exists, count >= 1, some, lambda task: _one_term(task, count)
        )
        return Have(case.claim, (at_least_one,), Evident(case.claim))

    either = context.rule("either", event)
    proof = _everywhere(context, surely, lambda task: task.cases(either, then=counted))
    given = (*map(Evident, are_finite), proof)
    yield from book.establish(by_rule("means_at_most", *args, given=given), _STEPS)


def _as_union(event: Term, scope: Scope) -> tuple[Term, Term]:
    """The event or its complement, and if it implies that one of a family occurs, that claim."""
    stated = negate(event.args[0]) if event.op is Op.NOT else event
    if stated.op is Op.FORALL:
        return negate(event), negate(stated)
    if stated.op not in _INEQUALITIES or (maximum := _maximum_in(stated)) is None:
        return event, stated
    slope = linear_in(scope.difference(stated), [maximum]).weights.get(maximum, NOTHING)
    occurs = negate(event) if scope.range(slope).positive else event
    index, guard, value = sup_parts(maximum)
    minimum = {-maximum: value.args[0]} if value.op is Op.NEG else {}
    return occurs, there_is(index, guard, replaced(occurs, {maximum: value} | minimum))


def _maximum_in(event: Term) -> Term | None:
    """One over a finite range, whose variable has no other meaning in the event."""
    maxima = (part for part in opaque_parts(event) if part.op is Op.SUP and finite_range(part))
    return next((each for each in maxima if each.args[0] not in event.free), None)


def _one_occurs(context: Context, occurs: Term, some: Term) -> Proof:
    """The event says so, or else what holds of its maximum holds of one of the terms."""
    if (maximum := _maximum_in(occurs)) is None:
        return Evident(some)
    attained = context.rule("sup_attained", maximum)

    def at_that_term(task: Task) -> Proof:
        (place,) = task.claim.free - attained.claim.free - some.free - context.scope.variables
        return _implication(task, lambda inner: inner.context.rule("example", some, place))

    return obtained(context, attained, some, attained.claim, at_that_term)


def _nonnegative(context: Context, total: Term) -> Proof:
    index = new_index(total, *context.scope.variables)
    return context.rule("sums_at_most", index, ZERO, -ONE, total)


def _one_term(task: Task, count: Term) -> Proof:
    """That the count is at least 1 if the event with the task's new index occurs."""
    (place,) = task.claim.free - count.free - task.context.scope.variables
    index, first, last, body = count.args

    def part(start: Term, end: Term) -> Term:
        return make(Op.SUM, index, start, end, body)

    def around(inner: Task) -> Proof:
        context = inner.context
        lemmas = [
            context.rule("split_range", count, place),
            context.rule("split_range", part(first, place), place - 1),
            context.rule("single_term", part(place - 1 + 1, place)),
            _nonnegative(context, part(first, place - 1)),
            _nonnegative(context, part(place + 1, last)),
            context.task(body_at(count, place - 1 + 1) >= 1),
        ]
        return _with(inner, lemmas)

    return _implication(task, around)
