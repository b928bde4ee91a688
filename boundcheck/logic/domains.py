"""Where terms and formulas are defined."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Final, NamedTuple

from boundcheck.logic.binders import attainable, converges, in_range
from boundcheck.logic.formulas import conjuncts, negate
from boundcheck.logic.terms import (
    BINDERS,
    COMPARISONS,
    CONNECTIVES,
    FALSE,
    TRUE,
    Op,
    Sort,
    Term,
    equal,
    fresh,
    join,
    make,
    substitute,
)


class Requirement(NamedTuple):
    """`subterm` is defined only if `condition` holds. The condition includes any guards."""

    subterm: Term
    condition: Term


# Statements share most of their parts, so what each part requires is kept between calls.
_known: Final[defaultdict[object, dict[Term, list[Requirement]]]] = defaultdict(dict)
_MOST_KNOWN: Final = 50_000
_TOTAL: Final = COMPARISONS | CONNECTIVES | {Op.ADD, Op.NEG, Op.MUL, Op.APPLY}  # the commonest


def is_integer(term: Term) -> Term:
    return TRUE if term.sort is Sort.INT else equal(make(Op.FLOOR, term), term)


def own_conditions(term: Term) -> list[Term]:
    """What the outermost operator needs, given that its arguments are defined."""
    conditions: list[Term] = []
    if term.op in _TOTAL:
        return conditions
    match term:
        case Term(Op.DIV, (_, divisor)) if not literal_value(divisor):
            conditions = [make(Op.NE, divisor, 0)]
        case Term(Op.LN | Op.LOG2 | Op.LOG10, (arg,)):
            conditions = [arg > 0]
        case Term(Op.SQRT, (arg,)):
            conditions = [arg >= 0]
        case Term(Op.POW, (base, exponent)):
            conditions = [_power_condition(base, exponent)]
        case Term(Op.FACTORIAL | Op.BINOM, args):
            conditions = [need for arg in args for need in (is_integer(arg), arg >= 0)]
        case Term(Op.SUM, (_, first, Term(Op.INFINITY), _)):
            conditions = [is_integer(first), converges(term)]
        case Term(Op.SUP):
            conditions = attainable(term)
        case Term(Op.SUM | Op.PRODUCT, (_, first, last, _)):
            conditions = [is_integer(first), is_integer(last)]
        case Term(Op.ROOT):
            conditions = [FALSE]  # it names a witness's value, and has no place in a statement
    return [condition for condition in conditions if condition is not TRUE]


def literal_value(term: Term) -> Fraction | None:
    """The value of a numeral such as 3, -2 or 1/2."""
    match term:
        case Term(Op.NUMBER):
            return term.value
        case Term(Op.NEG, (inner,)) if (value := literal_value(inner)) is not None:
            return -value
        case Term(Op.DIV, (top, bottom)):
            numerator, denominator = literal_value(top), literal_value(bottom)
            if numerator is not None and denominator:
                return numerator / denominator
    return None


def _power_condition(base: Term, exponent: Term) -> Term:
    if base.op is Op.E or (literal_value(base) or 0) > 0:
        return TRUE
    value = literal_value(exponent)
    if value is not None and value.denominator == 1:
        return TRUE if value >= 0 else make(Op.NE, base, 0)
    if value is not None:
        return base >= 0 if value > 0 else base > 0
    if exponent.sort is Sort.INT:
        return make(Op.OR, exponent >= 0, make(Op.NE, base, 0))
    return make(
        Op.OR,
        base > 0,
        make(Op.AND, base >= 0, exponent >= 0),
        make(Op.AND, base < 0, is_integer(exponent)),
    )


def requirements(
    term: Term, needs: Callable[[Term], Sequence[Term]] = own_conditions
) -> list[Requirement]:
    """All that must hold for `term` to be defined. Each may presume those before it.

    `needs` gives what one operator needs.
    """
    if len(done := _known[needs]) > _MOST_KNOWN:
        done = _known[needs] = {}

    def visit(node: Term) -> list[Requirement]:
        if not node.args or node.op is Op.FINITE:
            return []
        if node not in done:
            own = [Requirement(node, condition) for condition in needs(node)]
            if node.op in BINDERS:
                found = [need for limit in node.args[1:-1] for need in visit(limit)]
                # Convergence and boundedness presume that the body is defined.
                late = [need for need in own if need.condition.op is Op.EXISTS]
                found += [need for need in own if need not in late]
                found += [_for_all(node, need) for need in visit(node.args[-1])] + late
            else:
                found, met = [], set[Term]()
                for position, arg in enumerate(node.args):
                    if inner := visit(arg):
                        inner = [need for need in inner if need.condition not in met]
                        found += [_guarded(node, position, need) for need in inner]
                        # An argument is reached only once these are defined and, after `and`, true.
                        if position == 0 or node.op is not Op.IF:
                            met.update([need.condition for need in inner])
                    if node.op is Op.AND or node.op is Op.IMPLIES:
                        met.update(conjuncts(arg))
                found += own
            done[node] = list(dict.fromkeys(found))
        return done[node]

    return list(visit(term))


def _guarded(parent: Term, position: int, need: Requirement) -> Requirement:
    """`and`, `or`, `implies` and `if` evaluate an argument only if those before it allow."""
    if position == 0:
        return need
    match parent.op:
        case Op.AND | Op.IMPLIES:
            guard = join(Op.AND, parent.args[:position])
        case Op.OR:
            guard = negate(join(Op.OR, parent.args[:position]))
        case Op.IF:
            guard = parent.args[0] if position == 1 else negate(parent.args[0])
        case _:
            return need
    return Requirement(need.subterm, make(Op.IMPLIES, guard, need.condition))


def _for_all(binder: Term, need: Requirement) -> Requirement:
    bound, *limits, _ = binder.args
    condition = need.condition
    if binder.op in (Op.SUM, Op.PRODUCT):
        if any(bound in limit.free for limit in limits):
            # The index also names a free variable of a limit; the `forall` would capture it.
            renamed = fresh(bound.name, bound.sort, binder.free | {bound})
            bound, condition = renamed, substitute(condition, {bound: renamed})
        condition = make(Op.IMPLIES, in_range(bound, *limits), condition)
    return Requirement(need.subterm, make(Op.FORALL, bound, condition))


@lru_cache(maxsize=1 << 14)
def defined(term: Term) -> Term:
    """The formula that holds exactly where `term` is defined."""
    return join(Op.AND, dict.fromkeys(need.condition for need in requirements(term)))
