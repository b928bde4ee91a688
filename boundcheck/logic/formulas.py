"""The Boolean structure of formulas."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Final

from boundcheck.logic.terms import FALSE, TRUE, Op, Term, make

_OPPOSITE: Final = {
    Op.LT: Op.GE,
    Op.LE: Op.GT,
    Op.EQ: Op.NE,
    Op.NE: Op.EQ,
    Op.GE: Op.LT,
    Op.GT: Op.LE,
}


@lru_cache(maxsize=1 << 14)
def negate(formula: Term) -> Term:
    """The opposite formula, with the negation moved one level in."""
    match formula:
        case Term(Op.TRUE):
            return FALSE
        case Term(Op.FALSE):
            return TRUE
        case Term(Op.NOT, (inner,)):
            return inner
        case Term(Op.AND, parts):
            return make(Op.OR, *map(negate, parts))
        case Term(Op.OR, parts):
            return make(Op.AND, *map(negate, parts))
        case Term(Op.IMPLIES, (condition, result)):
            return make(Op.AND, condition, negate(result))
        case Term(Op.FORALL, (bound, body)):
            return make(Op.EXISTS, bound, negate(body))
        case Term(Op.EXISTS, (bound, body)):
            return make(Op.FORALL, bound, negate(body))
        case Term(op, sides) if op in _OPPOSITE:
            return make(_OPPOSITE[op], *sides)
    return make(Op.NOT, formula)


def _parts(formula: Term, connective: Op, identity: Term) -> Iterator[Term]:
    if formula.op is Op.NOT and formula.args[0].op not in (Op.VARIABLE, Op.APPLY, Op.FINITE):
        yield from _parts(negate(formula.args[0]), connective, identity)
    elif formula.op is Op.IMPLIES and connective is Op.OR:
        yield from _parts(negate(formula.args[0]), connective, identity)
        yield from _parts(formula.args[1], connective, identity)
    elif formula.op is connective:
        for part in formula.args:
            yield from _parts(part, connective, identity)
    elif formula is not identity:
        yield formula


@lru_cache(maxsize=1 << 14)
def _distinct_parts(formula: Term, connective: Op, identity: Term) -> tuple[Term, ...]:
    return tuple(dict.fromkeys(_parts(formula, connective, identity)))


def conjuncts(formula: Term) -> list[Term]:
    """Formulas that all hold exactly when this one does. None is a conjunction."""
    return list(_distinct_parts(formula, Op.AND, TRUE))


def disjuncts(formula: Term) -> list[Term]:
    """Formulas of which one holds exactly when this one does. None is a disjunction."""
    return list(_distinct_parts(formula, Op.OR, FALSE))
