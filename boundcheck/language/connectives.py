"""Connectives that SMT-LIB and SymPy have, in terms of those that formulas have."""

from boundcheck.logic.terms import Op, Sort, Term, make


def choose(condition: Term, then: Term, otherwise: Term) -> Term:
    """If-then-else, of numbers or of formulas."""
    if then.sort is not Sort.BOOL:
        return make(Op.IF, condition, then, otherwise)
    opposite = make(Op.NOT, condition)
    return make(Op.OR, make(Op.AND, condition, then), make(Op.AND, opposite, otherwise))


def equivalent(left: Term, right: Term) -> Term:
    return choose(left, right, make(Op.NOT, right))


def exclusive(left: Term, right: Term) -> Term:
    return choose(left, make(Op.NOT, right), right)
