"""Rules for quantifiers, induction, unspecified functions and suprema."""

from typing import Final

from boundcheck.kernel.instance import Instance, require
from boundcheck.logic.binders import attainable, body_at, for_all, new_index, sup_parts
from boundcheck.logic.domains import is_integer
from boundcheck.logic.terms import Op, Sort, Term, equal, function_of, make, substitute


def detach(implication: Term) -> Instance:
    """From `F implies G` and F, conclude G."""
    require(implication.op is Op.IMPLIES, "an implication")
    return Instance((implication, implication.args[0]), implication.args[1])


def obtain(existential: Term, name: Term, claim: Term) -> Instance:
    """What follows from any value with a property follows from there being one."""
    require(existential.op is Op.EXISTS, "an existential formula")
    require(name.op is Op.VARIABLE and name.sort is existential.args[0].sort, "a like variable")
    require(name not in existential.free | claim.free, "a new variable")
    return Instance((existential, for_all(name, body_at(existential, name), claim)), claim)


def induction(universal: Term, first: Term) -> Instance:
    """What holds below `first`, at `first`, and from there on at each next integer, always does."""
    require(universal.op is Op.FORALL and universal.args[0].sort is Sort.INT, "`forall int`")
    k = new_index(universal, first, stem=universal.args[0].name)
    here, following = body_at(universal, k), body_at(universal, k + 1)
    require(first.sort is Sort.INT, "an integer to start from")
    step = for_all(k, make(Op.AND, k >= first, here), following)
    return Instance((for_all(k, k < first, here), body_at(universal, first), step), universal)


def equal_arguments(one: Term, other: Term) -> Instance:
    """A function has one value at equal arguments."""
    require(one.op is other.op is Op.APPLY, "two applications")
    require(function_of(one) is function_of(other), "one function")
    conditions = tuple(equal(a, b) for a, b in zip(one.args, other.args, strict=True))
    if one.sort is not Sort.BOOL:
        return Instance(conditions, equal(one, other))
    both_ways = make(Op.AND, make(Op.IMPLIES, one, other), make(Op.IMPLIES, other, one))
    return Instance(conditions, both_ways)


def _parts(sup: Term) -> tuple[Term, Term, Term]:
    require(sup.op is Op.SUP, "a supremum")
    return sup_parts(sup)


def sup_above(sup: Term) -> Instance:
    """A supremum is at least each value."""
    bound, guard, body = _parts(sup)
    return Instance(tuple(attainable(sup)[1:]), for_all(bound, guard, body <= sup))


def sup_least(sup: Term, ceiling: Term) -> Instance:
    """A supremum is at most any upper bound."""
    bound, guard, body = _parts(sup)
    require(bound not in ceiling.free, "a bound that does not mention the variable")
    return Instance((attainable(sup)[0], for_all(bound, guard, body <= ceiling)), sup <= ceiling)


def sup_attained(sup: Term) -> Instance:
    """A supremum over finitely many values is one of them."""
    bound, guard, body = _parts(sup)
    conditions = attainable(sup)
    require(len(conditions) == 1, "a finite range")
    return Instance(
        tuple(conditions), make(Op.EXISTS, bound, make(Op.AND, guard, equal(body, sup)))
    )


def integer_instance(universal: Term, value: Term) -> Instance:
    """What holds for all integers holds for a term whose value is one."""
    require(universal.op is Op.FORALL and universal.args[0].sort is Sort.INT, "`forall int`")
    require(value.sort in (Sort.INT, Sort.REAL), "a number")
    bound, body = universal.args
    return Instance((universal, is_integer(value)), substitute(body, {bound: value}))


TABLE: Final = (
    *(detach, obtain, induction, integer_instance, equal_arguments),
    *(sup_above, sup_least, sup_attained),
)
