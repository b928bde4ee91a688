"""The shapes of quantifiers, sums, suprema and expectations."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Final, NamedTuple

from boundcheck.logic.formulas import conjuncts, negate
from boundcheck.logic.terms import (
    BINDERS,
    INFINITY,
    SCALARS,
    TRUE,
    ZERO,
    Op,
    Sort,
    Term,
    fresh,
    join,
    make,
    substitute,
    variable,
)

# Events and random variables are functions of an outcome. No author can type this name. It is a
# real, since a proof could count integers, and so show that every distribution has an atom.
OUTCOME: Final = variable("<outcome>", Sort.REAL)
PROBABILITY: Final = variable("Pr", Sort.DISTRIBUTION)  # the distribution that goes unnamed


class Limits(NamedTuple):
    """Bounds on a variable. For an integer neither is strict, and neither need be whole."""

    low: Term | None
    high: Term | None


def is_outcome(bound: Term) -> bool:
    """Whether a bound variable ranges over the outcomes. Substitution may have renamed it."""
    return bound.name.startswith(OUTCOME.name)


def for_all(bound: Term, guard: Term, body: Term) -> Term:
    return make(Op.FORALL, bound, body if guard is TRUE else make(Op.IMPLIES, guard, body))


def there_is(bound: Term, guard: Term, body: Term) -> Term:
    return make(Op.EXISTS, bound, body if guard is TRUE else make(Op.AND, guard, body))


def supremum(bound: Term, guard: Term, body: Term) -> Term:
    return make(Op.SUP, bound, make(Op.IF, guard, body, ZERO))


def sup_parts(sup: Term) -> tuple[Term, Term, Term]:
    """The variable, the guard and the body."""
    return sup.args[0], *sup.args[1].args[:2]  # type: ignore[return-value]


def indicator(event: Term) -> Term:
    return make(Op.IF, event, 1, 0)


def in_range(index: Term, first: Term, last: Term) -> Term:
    return first <= index if last is INFINITY else make(Op.AND, first <= index, index <= last)


def body_at(binder: Term, value: Term) -> Term:
    return substitute(binder.args[-1], {binder.args[0]: value})


def new_index(*terms: Term, stem: str = "k") -> Term:
    """An integer variable that is free in none of the terms."""
    return fresh(stem, Sort.INT, frozenset[Term]().union(*(term.free for term in terms)))


def limits_of(bound: Term, guard: Term) -> Limits:
    """The first bound from below and from above that the guard states outright."""
    ends: dict[bool, Term] = {}
    for part in conjuncts(guard):
        if part.op in (Op.LT, Op.LE, Op.GE, Op.GT, Op.EQ) and bound in part.args:
            on_left = part.args[0] is bound
            end, above = part.args[on_left], on_left == (part.op in (Op.LT, Op.LE))
            if bound in end.free:
                continue
            if part.op is Op.EQ:
                ends.setdefault(not above, end)
            elif part.op in (Op.LT, Op.GT) and bound.sort is end.sort is Sort.INT:
                end = end - 1 if above else end + 1
            ends.setdefault(above, end)
    return Limits(ends.get(False), ends.get(True))


def deciding_limits(binder: Term) -> Limits:
    """Values outside these limits play no part in a quantifier or a supremum."""
    bound, body = binder.args
    guard = body.args[0] if binder.op is Op.SUP else body
    return limits_of(bound, negate(guard) if binder.op is Op.FORALL else guard)


def finite_range(binder: Term) -> tuple[Term, Term] | None:
    """The least and the greatest integer that can matter to a quantifier or a supremum."""
    low, high = deciding_limits(binder)
    if binder.args[0].sort is not Sort.INT or low is None or high is None:
        return None
    return whole(Op.CEIL, low), whole(Op.FLOOR, high)


def whole(rounding: Op, term: Term) -> Term:
    return term if term.sort is Sort.INT else make(rounding, term)


def converges(series: Term) -> Term:
    """That an infinite sum converges absolutely: the sums of its terms' sizes are bounded."""
    index, first, _, body = series.args
    last = new_index(series, index, stem="n")
    bound = fresh("B", Sort.REAL, series.free | {index})
    partial = make(Op.SUM, index, first, last, make(Op.ABS, body))
    return make(Op.EXISTS, bound, make(Op.FORALL, last, partial <= bound))


def attainable(sup: Term) -> list[Term]:
    """That a supremum is over a set that is not empty, and on which its body is bounded."""
    bound, guard, body = sup_parts(sup)
    conditions = [make(Op.EXISTS, bound, guard)]
    if finite_range(sup) is None:
        ceiling = fresh("B", Sort.REAL, sup.free | {bound})
        conditions.append(make(Op.EXISTS, ceiling, for_all(bound, guard, body <= ceiling)))
    return conditions


@lru_cache(maxsize=1 << 14)
def is_scalar(term: Term) -> bool:
    """Whether the term has no binder and no unspecified function."""
    if term.op in BINDERS or term.op is Op.APPLY or term.sort not in SCALARS:
        return False
    return all(map(is_scalar, term.args))


def opaque_parts(*terms: Term) -> list[Term]:
    """The binders and applied functions that stand under no binder, inner ones first."""
    found: dict[Term, bool] = {}

    def visit(term: Term) -> None:
        if term not in found and not is_scalar(term):
            for arg in () if term.op in BINDERS else term.args:
                visit(arg)
            found[term] = term.op in BINDERS or term.op is Op.APPLY

    for term in terms:
        visit(term)
    return [term for term, opaque in found.items() if opaque]


def opened(claim: Term, taken: frozenset[Term]) -> tuple[tuple[Term, ...], Term]:
    """New variables for a claim's leading `forall`s, and what it says of them.

    Wherever that fails or is undefined, the claim does too.
    """
    names: list[Term] = []

    def visit(formula: Term) -> Term:
        if formula.op is Op.FORALL and not is_outcome(formula.args[0]):
            bound = formula.args[0]
            names.append(fresh(bound.name, bound.sort, taken | claim.free | {*names}))
            return visit(body_at(formula, names[-1]))
        if formula.op is Op.IMPLIES:
            return make(Op.IMPLIES, formula.args[0], visit(formula.args[1]))
        if formula.op is not Op.AND:
            return formula
        first, rest = visit(formula.args[0]), visit(join(Op.AND, formula.args[1:]))
        # Only the whole `forall`, and no one instance of it, lets what follows be reached.
        guarded = rest if first is formula.args[0] else make(Op.IMPLIES, formula.args[0], rest)
        return make(Op.AND, first, guarded)

    body = claim if is_scalar(claim) else visit(claim)
    return tuple(names), body


def quantified(op: Op, names: tuple[Term, ...] | list[Term], body: Term) -> Term:
    """The body under one binder for each name, the first outermost."""
    for name in reversed(names):
        body = make(op, name, body)
    return body


def parameters(function: Term) -> Iterator[Term]:
    while function.op is Op.LAMBDA:
        yield function.args[0]
        function = function.args[1]


def result_of(function: Term) -> Term:
    """What stands under all the parameters of a function's value."""
    return result_of(function.args[1]) if function.op is Op.LAMBDA else function
