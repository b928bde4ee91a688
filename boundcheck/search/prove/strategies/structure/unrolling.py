"""Induction whose step only takes the last term out of each sum, and uses the facts about it.

That is quick to try and to rule out. It unrolls recurrences, exchanges two sums, and with a
stronger statement it sums by parts.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice
from typing import Final

from boundcheck.kernel.check import suppositions
from boundcheck.kernel.proofs import Arbitrary, Proof, Suppose
from boundcheck.kernel.rules import RULES
from boundcheck.logic.binders import OUTCOME, body_at, opaque_parts
from boundcheck.logic.formulas import disjuncts
from boundcheck.logic.polynomials import Poly
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import (
    INFINITY,
    ONE,
    ZERO,
    Op,
    Sort,
    Term,
    equal,
    make,
    substitute,
    subterms,
)
from boundcheck.search.prove.context import Context, Task
from boundcheck.search.prove.strategies.structure import induction, instances
from boundcheck.search.prove.strategies.structure.closed_forms import by_varying_part
from boundcheck.search.prove.strategies.structure.notebook import (
    INDUCTION,
    Notebook,
    Plans,
    Work,
    attempt,
    by_rule,
    for_arbitrary,
    in_numbers,
    termwise_context,
)
from boundcheck.search.prove.strategies.structure.sum_facts import Facts
from boundcheck.search.prove.strategies.structure.summing import about_terms
from boundcheck.search.prove.strategies.structure.termwise import family, is_linear, linear_in
from boundcheck.search.prove.writing import term_of

_MOST_STATEMENTS: Final = 3
_STEPS: Final = 400


def is_likeliest(task: Task) -> bool:
    """Whether the claim has sums that are not to be bounded term by term."""
    totals = _totals(task.claim)
    if not _suits(task) or all(total.op is not Op.SUM for total in totals):
        return False
    kinds = {family(total, task.context.scope) for total in totals}
    values = (part for part in opaque_parts(task.claim) if part.op is Op.APPLY)
    has_last_value = any(not value.free.isdisjoint(totals[0].args[2].free) for value in values)
    return len(kinds) > 1 or has_last_value or next(_statements(task)) is not task.claim


def is_termwise(task: Task) -> bool:
    """Whether the claim only weighs sums against each other, so that induction adds nothing."""
    sums = [total for total in _totals(task.claim) if total.op is Op.SUM]
    return _suits(task) and not linear_in(task.poly, sums).bound and is_linear(task, sums)


def _suits(task: Task) -> bool:
    return INDUCTION not in task.context.spent and (task.is_inequality or task.claim.op is Op.EQ)


def plans(task: Task) -> Plans:
    name = _counter(task) if _suits(task) else None
    if name is None or (first := induction.least(task, name)) is None:
        return
    for statement in islice(dict.fromkeys(_statements(task)), _MOST_STATEMENTS):
        yield (yield from _by_induction(task, statement, name, first))


def _totals(*terms: Term) -> list[Term]:
    return [*filter(_is_total, opaque_parts(*terms))]


def _is_total(term: Term) -> bool:
    """Whether it is a sum or a product with a last term that can be taken out."""
    if term.op not in (Op.SUM, Op.PRODUCT):
        return False
    return term.args[2] is not INFINITY and term.args[2].sort is Sort.INT


def _are_sums(outer: Term, inner: Term) -> bool:
    return outer.op is inner.op is Op.SUM and _is_total(inner)


def _counter(task: Task) -> Term | None:
    """The integer at which the claim's totals end, unless a fact is about just that many terms."""
    if any(OUTCOME in part.free for total in _totals(task.claim) for part in total.args):
        return None
    fixed = {name for total in _totals(*task.context.scope.facts) for name in total.args[2].free}
    ends = (part for total in _totals(task.claim) for part in subterms(total.args[2]))
    return next(
        (n for n in ends if n.op is Op.VARIABLE and n.sort is Sort.INT and n not in fixed), None
    )


def _statements(task: Task) -> Iterator[Term]:
    """The claim, and before it, the claim with room for what the next term would cancel."""
    book = Notebook(task)
    k, sums = book.index, [total for total in _totals(task.claim) if total.op is Op.SUM]
    for total, weight in linear_in(task.poly, sums).weights.items() if task.is_inequality else ():
        scope = Facts(book).inside(total)
        for bound in _bounds_on_term(total, weight, k, scope):
            if left_over := _loose_end(bound, k, scope):
                room = substitute(term_of(-left_over), {k: total.args[2]})
                yield make(Op.GT if task.strict else Op.GE, term_of(task.poly), room)
    yield task.claim


def _bounds_on_term(total: Term, weight: Poly, k: Term, scope: Scope) -> Iterator[Poly]:
    """The weighted k-th term, and what each fact about it would put in its place."""
    term = scope.normal(body_at(total, k)) * weight
    yield term
    own = by_varying_part(term, k)
    for comparison in about_terms(total, k, scope):
        slack = scope.difference(comparison)
        for part, share in by_varying_part(slack, k).items():
            if part in own and part is not ONE and scope.range(share).nonzero:
                yield term - slack * scope.divide(own[part], share)


def _loose_end(term: Poly, k: Term, scope: Scope) -> Poly:
    """What the term subtracts of a sequence's next value, as in w(k)*(d(k) - d(k + 1))."""
    applied = [part for part in opaque_parts(term_of(term)) if part.op is Op.APPLY]
    following = {scope.normal(substitute(part, {k: k + 1})) for part in applied if k in part.free}
    return Poly(
        {
            monomial: c
            for monomial, c in term.terms.items()
            if c < 0 and any(base.poly in following for base in monomial.powers)
        }
    )


def _by_induction(task: Task, statement: Term, name: Term, first: Term) -> Work[Proof | None]:
    context = termwise_context(task.context)
    general = induction.up_to(task, statement, name, first)
    below, base, step = RULES["induction"](general, first).conditions
    m, advance = step.args
    book, hypothesis = _supposing(context, advance), body_at(general, m)
    if not (yield from book.try_rule("detach", hypothesis)):
        return None
    for total in _totals(statement):
        yield from _take_out_last(book, *(substitute(total, {name: at}) for at in (m + 1, m)))
    if (onwards := (yield from _settle(book))) is None:
        return None
    book = _supposing(context, base)
    for total in _totals(book.task.claim):
        yield from _write_out(book, total)
    if (start := (yield from _settle(book))) is None:
        start = book.task
    cases = (
        for_arbitrary(context, below),
        Suppose(base, start),
        Arbitrary(step, m, Suppose(advance, onwards)),
    )
    proved = induction.at_last(context, by_rule("induction", general, first, given=cases), name)
    if statement is task.claim:
        return proved
    book = Notebook(context.task(task.claim))
    book.add(proved)
    return (yield from _settle(book))


def _supposing(context: Context, implication: Term) -> Notebook:
    result = disjuncts(implication)[-1]
    return Notebook(context.assume(*suppositions(implication, result)).task(result))


def _write_out(book: Notebook, total: Term) -> Work[None]:
    """A total of a few terms, or a sum of sums that have one term each."""
    facts, inner = Facts(book, with_signs=False), body_at(total, book.index)
    if _are_sums(total, inner) and book.scope.evident(equal(*inner.args[1:3])):
        pairs = ONE, total, -ONE, facts.like(total, body_at(inner, inner.args[1]))
        yield from _add_equation(book, pairs, lambda each: _write_out(each, inner))
    else:
        yield from facts.describe(total)


def _add_equation(
    book: Notebook, pairs: Sequence[Term], prepare: Callable[[Notebook], Work[None]]
) -> Work[None]:
    """That these weighted sums cancel, since their terms do once `prepare` has rewritten them."""
    rule = book.context.rule("sums_equal", book.index, ZERO, *pairs)
    *others, universal = rule.conditions
    each = _supposing(book.context, universal.claim.args[1])
    yield from prepare(each)
    termwise = Suppose(
        universal.claim.args[1], each.then(in_numbers(each.context, each.task.claim))
    )
    conditions = *others, Arbitrary(universal.claim, book.index, termwise)
    yield from book.establish(replace(rule, conditions=conditions))


def _take_out_last(book: Notebook, longer: Term, shorter: Term) -> Work[None]:
    """Write a total at m + 1 by way of the same total at m."""
    index, first, last, body = longer.args
    front, k = make(longer.op, index, first, shorter.args[2], body), book.index
    if last is not shorter.args[2]:
        yield from book.try_rule("split_range", longer, shorter.args[2])
        newest = make(longer.op, index, shorter.args[2] + 1, last, body)
        yield from book.try_rule("single_term", newest)
    if front is shorter or longer.op is not Op.SUM:
        return
    # The terms themselves change with m: by a factor, or by the last term of an inner sum.
    new, old = body_at(front, k), body_at(shorter, k)
    if _are_sums(front, new):
        added = Facts(book).like(front, body_at(new, new.args[2]))
        pairs = ONE, front, -ONE, shorter, -ONE, added
        yield from _add_equation(book, pairs, lambda each: _take_out_last(each, new, old))
    else:
        scope = Facts(book).inside(front)
        after, before = (by_varying_part(scope.normal(term), k) for term in (new, old))
        if shared := [part for part in after if part in before]:
            ratio = term_of(scope.divide(after[shared[0]], before[shared[0]]))
            yield from book.try_rule("sums_equal", k, ZERO, ONE, front, -ratio, shorter)


def _settle(book: Notebook) -> Work[Proof | None]:
    """A proof of the book's claim in numbers, or a plan that may yet give one."""
    likeliest = None
    for plan in _stages(book):
        if plan is None:
            yield None
            continue
        outcome = yield from attempt(book.context, plan, _STEPS)
        if outcome.proof is not None:
            return outcome.proof
        likeliest = likeliest or (plan if outcome.undecided else None)
    return likeliest


def _stages(book: Notebook) -> Plans:
    """With the plain facts about the parts in sight, and then with all, and the sums' signs."""
    k, scope = book.index, book.scope
    sums = [part for part in book.parts(widely=False) if part.op is Op.SUM]
    for one, other in combinations(sums, 2):
        same_terms = scope.normal(body_at(one, k)) == scope.normal(body_at(other, k))
        if same_terms and family(one, scope) == family(other, scope):
            yield from book.try_rule("sums_equal", k, ZERO, ONE, one, -ONE, other)
    in_sight = set(map(scope.normal, book.parts(widely=True)))
    yield from instances.add_round(book, widely=False)
    further = [
        fact
        for fact in book.scope.facts
        if disjuncts(fact)[1:] or not in_sight.issuperset(map(scope.normal, _values(fact)))
    ]
    yield book.then(in_numbers(book.context, book.task.claim, further))
    for total in sums:
        yield from Facts(book).sign(total)
    yield book.in_numbers()


def _values(fact: Term) -> list[Term]:
    return [part for part in opaque_parts(fact) if part.sort is not Sort.BOOL]
