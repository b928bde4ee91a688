"""The operators and sorts of terms, and which arguments each operator takes."""

from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache
from itertools import starmap
from typing import Final, NamedTuple


class Sort(StrEnum):
    REAL = "real"
    INT = "int"
    BOOL = "bool"
    FUNCTION = "function"
    INT_FUNCTION = "integer function"
    PREDICATE = "predicate"
    DISTRIBUTION = "distribution"


class Op(StrEnum):
    NUMBER = "number"
    VARIABLE = "variable"
    APPLY = "apply"  # an unspecified total function, called `name`
    E = "e"
    PI = "pi"
    ADD = "add"  # a - b is add(a, neg(b))
    NEG = "neg"
    MUL = "mul"
    DIV = "div"
    POW = "pow"
    SQRT = "sqrt"
    EXP = "exp"
    LN = "ln"
    LOG2 = "log2"
    LOG10 = "log10"
    ABS = "abs"
    MAX = "max"
    MIN = "min"
    FLOOR = "floor"
    CEIL = "ceil"
    SIN = "sin"
    COS = "cos"
    SINH = "sinh"
    COSH = "cosh"
    TANH = "tanh"
    FACTORIAL = "factorial"
    BINOM = "binom"
    ROOT = "root"  # root(k, c0, ..., cn): the k-th least real root of c0 + ... + cn*x^n, from 1
    IF = "if"  # if(condition, then, otherwise), of numbers
    SUM = "sum"  # sum(index, first, last, body)
    PRODUCT = "product"
    INFINITY = "infinity"  # only as the last index of a sum
    SUP = "sup"  # sup(variable, if(guard, body, 0)), over the values that meet the guard
    EXPECT = "expect"  # expect(outcome, distribution, body)
    FINITE = "finite"  # finite(outcome, distribution, body): that this expectation is finite
    LAMBDA = "lambda"  # lambda(variable, body), only as the value of a function
    TABLE = "table"  # the values at outcomes 1, 2, ..., of a function or a distribution
    TRUE = "true"
    FALSE = "false"
    LT = "<"
    LE = "<="
    EQ = "="
    NE = "!="
    GE = ">="
    GT = ">"
    NOT = "not"
    AND = "and"
    OR = "or"
    IMPLIES = "implies"
    FORALL = "forall"  # forall(variable, body)
    EXISTS = "exists"


COMPARISONS: Final = frozenset({Op.LT, Op.LE, Op.EQ, Op.NE, Op.GE, Op.GT})
CONNECTIVES: Final = frozenset({Op.TRUE, Op.FALSE, Op.NOT, Op.AND, Op.OR, Op.IMPLIES})
QUANTIFIERS: Final = frozenset({Op.FORALL, Op.EXISTS})
# A binder's first argument is its variable, which is bound in the last argument alone.
BINDERS: Final = QUANTIFIERS | {Op.SUM, Op.PRODUCT, Op.SUP, Op.EXPECT, Op.FINITE, Op.LAMBDA}
VARIADIC: Final = frozenset({Op.ADD, Op.MUL, Op.MAX, Op.MIN, Op.AND, Op.OR, Op.ROOT})
# The sort of a function, by the sort of its values.
FUNCTION_SORTS: Final = {
    Sort.REAL: Sort.FUNCTION,
    Sort.INT: Sort.INT_FUNCTION,
    Sort.BOOL: Sort.PREDICATE,
}
SCALARS: Final = frozenset(FUNCTION_SORTS)
VALUE_SORTS: Final = {function: value for value, function in FUNCTION_SORTS.items()}

_FORMULAS: Final = COMPARISONS | CONNECTIVES | QUANTIFIERS | {Op.FINITE}
_KEEP_INTEGERS: Final = frozenset({Op.ADD, Op.NEG, Op.MUL, Op.ABS, Op.MAX, Op.MIN})
_GIVE_INTEGERS: Final = frozenset({Op.FLOOR, Op.CEIL, Op.FACTORIAL, Op.BINOM})
_ARITY: Final = {
    **dict.fromkeys(set(Op) - VARIADIC - {Op.NUMBER, Op.VARIABLE, Op.APPLY}, 1),
    **dict.fromkeys([Op.E, Op.PI, Op.INFINITY, Op.TRUE, Op.FALSE], 0),
    **dict.fromkeys([Op.DIV, Op.POW, Op.BINOM, Op.IMPLIES, *COMPARISONS, *QUANTIFIERS], 2),
    Op.SUP: 2,
    Op.LAMBDA: 2,
    Op.IF: 3,
    Op.EXPECT: 3,
    Op.FINITE: 3,
    Op.SUM: 4,
    Op.PRODUCT: 4,
}


class _Kind(NamedTuple):
    """All that matters about an argument, for the sort of its parent."""

    op: Op
    sort: Sort


@lru_cache(maxsize=1 << 12)
def checked_sort(op: Op, *kinds: tuple[Op, Sort]) -> Sort:
    """The sort of an operation, from each argument's operator and sort. Raises `ValueError`."""
    args = [*starmap(_Kind, kinds)]
    if op is Op.TABLE:
        return _table_sort(args)
    if len(args) < 2 if op in VARIADIC else len(args) != _ARITY.get(op):
        raise ValueError(f"{op} cannot take {len(args)} arguments")
    if op in BINDERS and args[0].op is not Op.VARIABLE:
        raise ValueError(f"{op} must bind a variable")
    if op in (Op.SUM, Op.PRODUCT) and args[0].sort is not Sort.INT:
        raise ValueError(f"the index of a {op} must be an integer")
    if op in (Op.EXPECT, Op.FINITE) and args[0].sort is not Sort.REAL:
        raise ValueError("an outcome must be a real")
    if op is Op.LAMBDA:
        return FUNCTION_SORTS.get(args[1].sort, args[1].sort)
    if op is Op.SUP and args[1].op is not Op.IF:
        raise ValueError("a supremum needs a guard")
    for position, arg in enumerate(args):
        if op in (Op.EXPECT, Op.FINITE) and position == 1:
            if arg.sort is not Sort.DISTRIBUTION:
                raise ValueError("an expectation needs a distribution")
            continue
        if arg.sort not in SCALARS or (arg.op is Op.INFINITY and (op, position) != (Op.SUM, 2)):
            raise ValueError(f"{op} cannot take a function, a distribution or infinity there")
        if op in QUANTIFIERS and position == 0:
            continue
        needs_formula = op in CONNECTIVES or op in QUANTIFIERS or (op is Op.IF and position == 0)
        if (arg.sort is Sort.BOOL) != needs_formula:
            raise ValueError(f"{op} needs {'a formula' if needs_formula else 'a number'}")
    return _sort_of(op, args)


def _table_sort(entries: Sequence[_Kind]) -> Sort:
    sorts = {entry.sort for entry in entries}
    if not sorts or not (sorts <= {Sort.REAL, Sort.INT} or sorts == {Sort.BOOL}):
        raise ValueError("a table needs numbers, or else truth values")
    return FUNCTION_SORTS[Sort.REAL if len(sorts) > 1 else sorts.pop()]


def _sort_of(op: Op, args: Sequence[_Kind]) -> Sort:
    if op in _FORMULAS:
        return Sort.BOOL
    if op in _KEEP_INTEGERS or op is Op.IF:
        integer = all(arg.sort is not Sort.REAL for arg in args)
    else:
        integer = op in _GIVE_INTEGERS
    return Sort.INT if integer else Sort.REAL
