"""Which expectations are finite, and what a statement that writes one says of that.

In a goal, an expectation that is not finite is some number about which nothing is known. So an
author's statement enters a goal as `asserted` or as `claimed`. Both leave it as it is wherever all
that it writes is finite.
"""

from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Final

from boundcheck.logic.binders import is_outcome, is_scalar, sup_parts, supremum
from boundcheck.logic.domains import literal_value, requirements
from boundcheck.logic.formulas import conjuncts
from boundcheck.logic.terms import (
    BINDERS,
    CONNECTIVES,
    QUANTIFIERS,
    TRUE,
    Op,
    Term,
    join,
    make,
    subterms,
    with_args,
)

# These grow no faster than the sum of their arguments' sizes, and these are locally bounded.
_SUBLINEAR: Final = frozenset({Op.ADD, Op.NEG, Op.ABS, Op.MAX, Op.MIN, Op.FLOOR, Op.CEIL})
_TAME: Final = frozenset({Op.MUL, Op.EXP, Op.SINH, Op.COSH})
_BOUNDED: Final = frozenset({Op.SIN, Op.COS, Op.TANH})


def unbounded_parts(
    term: Term, outcome: Term, bounded: Collection[Term] = (), whole: Collection[Term] = ()
) -> list[Term]:
    """Terms X1, ... with |term| <= c*(1 + |X1| + ...) at every outcome, for some c.

    This goes by the term's shape, given that the terms in `bounded` are so. Those in `whole` are
    not taken apart.
    """
    done = {part: [part] for part in whole}

    def visit(node: Term) -> list[Term]:
        if outcome not in node.free or node.op in _BOUNDED or node in bounded:
            return []
        if node not in done:
            done[node] = list(dict.fromkeys(parts_of(node)))
        return done[node]

    def parts_of(node: Term) -> list[Term]:
        op, args = node.op, node.args
        if op in _SUBLINEAR or op is Op.IF:
            return [part for arg in args[op is Op.IF :] for part in visit(arg)]
        if op is Op.DIV and outcome not in args[1].free:
            return visit(args[0])
        if op is Op.MUL and len(large := [parts for parts in map(visit, args) if parts]) == 1:
            return large[0]
        if op in _TAME or (op is Op.POW and _is_natural(args[1])):
            return [node] if any(map(visit, args)) else []
        return [node]

    return visit(term)


def _is_natural(term: Term) -> bool:
    value = literal_value(term)
    return value is not None and value.denominator == 1 and value >= 0


@lru_cache(maxsize=1 << 12)
def finite(mean: Term) -> tuple[Term, ...]:
    """What must be shown for an expectation to be finite. A probability needs nothing."""
    if mean.op is not Op.EXPECT or not unbounded_parts(mean.args[2], mean.args[0]):
        return ()
    return (make(Op.FINITE, *mean.args),)


@lru_cache(maxsize=1 << 12)
def _may_be_infinite(term: Term) -> bool:
    return not is_scalar(term) and (bool(finite(term)) or any(map(_may_be_infinite, term.args)))


def written_finite(*terms: Term) -> list[Term]:
    """That the expectations are finite, wherever evaluating the terms would reach them."""
    conditions: dict[Term, None] = {}
    for term in filter(_may_be_infinite, terms):
        bound = {part.args[0] for part in subterms(term) if part.op in BINDERS}
        for need in requirements(term, finite):
            # One that is reached at some outcomes only is still written.
            is_plain = _is_pointwise(need.condition) and bound.isdisjoint(need.subterm.free)
            conditions[finite(need.subterm)[0] if is_plain else need.condition] = None
    return list(conditions)


def _is_pointwise(condition: Term) -> bool:
    """Whether it is for every outcome, with no guard or range but those that pick outcomes."""
    heads = []
    while condition.op in (Op.FORALL, Op.IMPLIES):
        head, condition = condition.args
        heads += conjuncts(head)
    return any(map(is_outcome, heads)) and all(any(map(is_outcome, h.free)) for h in heads)


def provided(conditions: Iterable[Term], formula: Term) -> Term:
    given = join(Op.AND, conditions)
    return formula if given is TRUE or formula is TRUE else make(Op.IMPLIES, given, formula)


@lru_cache(maxsize=1 << 12)
def asserted(formula: Term) -> Term:
    """The formula in which a comparison holds only if its expectations are finite."""
    if not _may_be_infinite(formula):
        return formula
    if _is_compound(formula):
        return with_args(formula, map(asserted, formula.args))
    formula = _with_ranges_asserted(formula)
    return join(Op.AND, [*written_finite(formula), formula])


@lru_cache(maxsize=1 << 12)
def claimed(formula: Term) -> Term:
    """The formula in which a comparison that is claimed need only hold if they are finite.

    Not under `exists`: there `E[X] <= B` is a way to say that E[X] is finite.
    """
    if not _may_be_infinite(formula):
        return formula
    if not _is_compound(formula):
        formula = _with_ranges_asserted(formula)
        return provided(written_finite(formula), formula)
    match formula:
        case Term(Op.FORALL | Op.AND | Op.OR, args):
            return with_args(formula, map(claimed, args))
        case Term(Op.IMPLIES, (condition, result)):
            return make(Op.IMPLIES, asserted(condition), claimed(result))
    return asserted(formula)


def as_written(claim: Term) -> Term:
    """A comparison without the condition that `claimed` put before it."""
    return claim.args[1] if claim.op is Op.IMPLIES and claimed(claim.args[1]) is claim else claim


def _is_compound(formula: Term) -> bool:
    """Whether it is made of statements. Comparisons that hold at every outcome count as one."""
    if formula.op in QUANTIFIERS and is_outcome(formula.args[0]):
        is_bound = any(part.op is not Op.FINITE for part in written_finite(formula))
        return is_bound or _has_logic_round_a_mean(formula.args[1])
    return formula.op in CONNECTIVES | QUANTIFIERS


def _has_logic_round_a_mean(formula: Term) -> bool:
    """Under anything but `and`, a comparison need not hold, nor its expectations be finite."""
    if formula.op is Op.AND:
        return any(map(_has_logic_round_a_mean, formula.args))
    return _may_be_infinite(formula) and _is_compound(formula)


@lru_cache(maxsize=1 << 12)
def _with_ranges_asserted(term: Term) -> Term:
    """A supremum `where E[exp(t*X)] <= 2` leaves out the t at which that is infinite."""
    if not _may_be_infinite(term):
        return term
    if term.op is Op.SUP:
        bound, guard, body = sup_parts(term)
        return supremum(bound, asserted(guard), _with_ranges_asserted(body))
    return with_args(term, map(_with_ranges_asserted, term.args))
