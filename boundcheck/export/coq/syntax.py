"""Terms as the Coq library's checker sees them."""

from functools import lru_cache, reduce
from math import comb
from typing import Final

from boundcheck.logic.formulas import negate
from boundcheck.logic.polynomials import (
    GROUP,
    PRIME,
    Atom,
    Exponent,
    Poly,
    atom,
    fraction,
    lift,
    product,
    total,
)
from boundcheck.logic.terms import (
    BINDERS,
    COMPARISONS,
    ONE,
    SCALARS,
    ZERO,
    Op,
    Sort,
    Term,
    join,
    make,
    number,
    variable,
    with_args,
)

TRUTH: Final = ZERO >= ZERO
FALSITY: Final = ZERO > ZERO
UNARY: Final = (Op.SQRT, Op.EXP, Op.LN, Op.ABS, Op.FLOOR, Op.CEIL, Op.SIN, Op.COS, Op.FACTORIAL)
BINARY: Final = (Op.POW, Op.MAX, Op.MIN, Op.BINOM)
MAX_TERMS: Final = 3000
_MAX_DEGREE: Final = 1024
_REMEMBERED: Final = 1 << 16


class Untranslatable(Exception):
    """The message is the reason that the listing gives."""


def slot(index: int) -> Term:
    """A variable of a law. No author can type its name."""
    return variable(f"${index}")


@lru_cache(maxsize=_REMEMBERED)
def lowered(term: Term) -> Term:
    """The term with each function that Coq defines by a formula replaced by that formula."""
    if term.op in BINDERS or term.op is Op.APPLY or term.sort not in SCALARS:
        raise Untranslatable("its proof has a sum, a quantifier, a function or an expectation")
    args = [lowered(arg) for arg in term.args]
    match term.op:
        case Op.E:
            return make(Op.EXP, ONE)
        case Op.LOG2 | Op.LOG10:
            return make(Op.LN, *args) / make(Op.LN, 2 if term.op is Op.LOG2 else 10)
        case Op.SINH:
            return (make(Op.EXP, *args) - make(Op.EXP, -args[0])) / 2
        case Op.COSH:
            return (make(Op.EXP, *args) + make(Op.EXP, -args[0])) / 2
        case Op.TANH:
            return lowered(make(Op.SINH, *args) / make(Op.COSH, *args))
        case Op.MAX | Op.MIN:
            return reduce(lambda left, right: make(term.op, left, right), args)
        case Op.IF | Op.ROOT:
            raise Untranslatable(f"the translation does not cover `{term.op}`")
        case Op.VARIABLE if term.sort is Sort.BOOL:
            raise Untranslatable("the translation does not cover variables for truth values")
    return with_args(term, args)


@lru_cache(maxsize=_REMEMBERED)
def pushed(formula: Term, holds: bool = True) -> Term:
    """The formula or its negation, lowered, in comparisons and binary `and` and `or`."""
    match formula:
        case Term(op) if op in COMPARISONS:
            return lowered(formula if holds else negate(formula))
        case Term(Op.TRUE | Op.FALSE):
            return TRUTH if (formula.op is Op.TRUE) == holds else FALSITY
        case Term(Op.NOT, (inner,)):
            return pushed(inner, not holds)
        case Term(Op.IMPLIES, (condition, result)):
            parts = pushed(condition, not holds), pushed(result, holds)
            return make(Op.OR if holds else Op.AND, *parts)
        case Term(Op.AND | Op.OR, args):
            op = Op.AND if (formula.op is Op.AND) == holds else Op.OR
            backwards = (pushed(arg, holds) for arg in reversed(args))
            return reduce(lambda right, left: make(op, left, right), backwards)
    raise Untranslatable("the translation does not cover quantifiers or truth values")


def is_natural(term: Term) -> bool:
    return term.op is Op.NUMBER and term.value.denominator == 1 and term.value >= 0


@lru_cache(maxsize=_REMEMBERED)
def expanded(term: Term) -> Poly:
    """A polynomial in *unknowns*: the outermost parts that are not ring operations."""
    match term:
        case Term(Op.NUMBER):
            return lift(term.value)
        case Term(Op.ADD, args):
            return total(map(expanded, args))
        case Term(Op.NEG, (arg,)):
            return -expanded(arg)
        case Term(Op.MUL, args):
            return product(map(expanded, args))
        case Term(Op.DIV, (top, bottom)) if is_natural(bottom) and bottom.value:
            return expanded(top) * lift(1 / bottom.value)
        case Term(Op.DIV, (top, bottom)):
            return expanded(top) * unknown(1 / bottom).poly
        case Term(Op.POW, (base, exponent)) if is_natural(exponent):
            inner, degree = expanded(base), int(exponent.value)
            if (
                degree > _MAX_DEGREE
                or comb(max(len(inner.terms) - 1, 0) + degree, degree) > MAX_TERMS
            ):
                raise Untranslatable("a power is too large to multiply out")
            return product([inner] * degree)
    return unknown(term).poly


def unknown(term: Term) -> Atom:
    return atom(Op.VARIABLE, term=term)


@lru_cache(maxsize=_REMEMBERED)
def written(poly: Poly) -> Term:
    """A term for a normal form, or for a polynomial in unknowns."""
    summands = []
    for part, c in sorted(poly.terms.items(), key=lambda item: item[0].order):
        factors = [] if c == 1 else [number(fraction(c))]
        factors += [written_power(base, power) for base, power in part.powers.items()]
        summands.append(join(Op.MUL, factors))
    return join(Op.ADD, summands)


def written_power(base: Atom, power: Exponent) -> Term:
    """A natural power of a root of the atom, or of that root's inverse."""
    term = written_root(base, power.denominator)
    term = term if power > 0 else 1 / term
    return term if abs(power.numerator) == 1 else term ** abs(power.numerator)


def written_root(base: Atom, degree: int) -> Term:
    if base.term is not None:
        term = base.term
    elif base.op in (GROUP, PRIME):
        term = written(base.poly)
    elif base.op is Op.POW and base.args[1] == lift(-1):
        term = 1 / written(base.args[0])
    else:
        term = lowered(make(base.op, *map(written, base.args)))
    return term if degree == 1 else term ** number(ONE.value / degree)
