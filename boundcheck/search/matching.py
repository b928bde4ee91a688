"""The values at which a quantified formula is worth instantiating."""

from collections.abc import Iterator, Mapping, Sequence

from boundcheck.logic.binders import OUTCOME, deciding_limits, is_scalar
from boundcheck.logic.polynomials import Poly
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import (
    BINDERS,
    ONE,
    QUANTIFIERS,
    ZERO,
    Op,
    Sort,
    Term,
    make,
    subterms,
    with_args,
)
from boundcheck.search.prove.writing import term_of


def tidy(term: Term, scope: Scope) -> Term:
    """One spelling for the terms that have the same normal form, such as `k + 1 - 1` and `k`."""
    simple = term_of(scope.normal(term))
    return simple if simple.sort is term.sort or simple.sort is Sort.INT else term


def replaced(term: Term, stand_ins: Mapping[Term, Term]) -> Term:
    """The term with other terms for some of its parts, except under binders."""
    done = dict(stand_ins)

    def visit(node: Term) -> Term:
        if node not in done:
            done[node] = node if node.op in BINDERS else with_args(node, map(visit, node.args))
        return done[node]

    return visit(term)


def fits(value: Term, bound: Term) -> bool:
    return value.sort is bound.sort or (value.sort, bound.sort) == (Sort.INT, Sort.REAL)


def triggers(binder: Term) -> list[Term]:
    """The applications, sums and the like in which the binder's variable occurs."""
    bound, body = binder.args[0], binder.args[-1]
    opaque = BINDERS - QUANTIFIERS | {Op.APPLY}
    return [part for part in subterms(body) if part.op in opaque and bound in part.free]


def matches(
    binder: Term, seeds: Sequence[Term], scope: Scope, *, loosely: bool = False
) -> list[Term]:
    """The values that would turn one of the binder's triggers into one of the seeds.

    `loosely` also counts the seeds that differ from it in some other argument.
    """
    bound = binder.args[0]
    found: dict[Poly, Term] = {}
    seeds = [*map(_as_mean, seeds)]
    for trigger in map(_as_mean, triggers(binder)):
        alike = [seed for seed in seeds if (seed.op, seed.name) == (trigger.op, trigger.name)]
        known = binder.free - {bound}
        exact = [seed for seed in alike if _agree(trigger, seed, known, scope)]
        for seed in (*exact, *alike) if loosely else exact or alike:
            for value in _solutions(trigger, seed, bound, known, scope):
                if value.free <= seed.free | known:
                    found.setdefault(scope.normal(value), value)
    return list(found.values())


def _as_mean(part: Term) -> Term:
    """Whether a mean is finite matters wherever the mean does."""
    return make(Op.EXPECT, *part.args) if part.op is Op.FINITE else part


def _agree(trigger: Term, seed: Term, known: frozenset[Term], scope: Scope) -> bool:
    """Whether the arguments that are already fixed are the same."""
    pairs = zip(trigger.args, seed.args, strict=False) if trigger.op is Op.APPLY else ()
    return all(scope.normal(a) == scope.normal(b) for a, b in pairs if a.free <= known)


def _solutions(
    pattern: Term, ground: Term, bound: Term, known: frozenset[Term], scope: Scope
) -> Iterator[Term]:
    if bound not in pattern.free or (pattern.op in BINDERS and pattern.args[0] is bound):
        return
    numeric = {pattern.sort, ground.sort} <= {Sort.INT, Sort.REAL}
    if pattern is bound:
        yield from [ground] * numeric
        return
    if numeric and is_scalar(pattern) and pattern.free <= known | {bound}:
        poly, unit = scope.normal(pattern), scope.normal(bound)
        slope = poly.terms.get(unit.lead) if len(unit.terms) == 1 else None
        if slope and bound not in (rest := poly - unit * slope).free:
            yield term_of((scope.normal(ground) - rest) * (1 / slope))
            return
    if (pattern.op, pattern.name, len(pattern.args)) == (ground.op, ground.name, len(ground.args)):
        for inner, other in zip(pattern.args, ground.args, strict=True):
            yield from _solutions(inner, other, bound, known, scope)


def landmarks(binder: Term) -> list[Term]:
    """The ends of the variable's range, or else simple numbers."""
    if binder.args[0] is OUTCOME:
        return [ONE]
    return [end for end in deciding_limits(binder) if end is not None] or [ZERO, ONE]
