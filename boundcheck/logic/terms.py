"""Immutable terms and formulas.

Terms are interned: equal terms are one object, so comparing and hashing take constant time and
a shared subterm is stored once. Building a term never simplifies it, since that would erase its
domain. A formula is a term of sort `BOOL`.
"""

from __future__ import annotations

from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from fractions import Fraction
from functools import lru_cache
from itertools import count, starmap
from operator import attrgetter
from threading import Lock
from typing import Any, Final, NamedTuple, NoReturn, TypeAlias
from weakref import WeakValueDictionary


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

Operand: TypeAlias = "Term | int | Fraction"


class Term:
    """One node. Make it with `number`, `variable`, `apply`, `make` or the arithmetic operators.

    `sort` is `INT` where the syntax alone shows an integer. `size` counts nodes as if nothing
    were shared, and `free` holds the free variables, unspecified functions among them.
    """

    __slots__ = ("__weakref__", "args", "depth", "free", "name", "op", "size", "sort", "value")
    __match_args__ = ("op", "args")

    op: Op
    args: tuple[Term, ...]
    sort: Sort
    name: str  # of a variable or an applied function
    value: Fraction  # of a number
    free: frozenset[Term]
    depth: int
    size: int

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("terms are immutable")

    def __reduce__(self) -> tuple[Any, ...]:
        if (op := self.op) in _ARITY or op in VARIADIC:
            return operation, (op, self.args)
        if op is Op.APPLY:
            return apply, (self.name, self.args, self.sort)
        return (number, (self.value,)) if op is Op.NUMBER else (variable, (self.name, self.sort))

    def __repr__(self) -> str:
        if self.op is Op.NUMBER:
            return str(self.value)
        head = self.name or self.op.value
        return f"{head}({', '.join(map(repr, self.args))})" if self.args else head

    def __add__(self, other: Operand) -> Term:
        return make(Op.ADD, self, other)

    def __radd__(self, other: Operand) -> Term:
        return make(Op.ADD, other, self)

    def __sub__(self, other: Operand) -> Term:
        return make(Op.ADD, self, make(Op.NEG, other))

    def __rsub__(self, other: Operand) -> Term:
        return make(Op.ADD, other, -self)

    def __neg__(self) -> Term:
        return make(Op.NEG, self)

    def __mul__(self, other: Operand) -> Term:
        return make(Op.MUL, self, other)

    def __rmul__(self, other: Operand) -> Term:
        return make(Op.MUL, other, self)

    def __truediv__(self, other: Operand) -> Term:
        return make(Op.DIV, self, other)

    def __rtruediv__(self, other: Operand) -> Term:
        return make(Op.DIV, other, self)

    def __pow__(self, other: Operand) -> Term:
        return make(Op.POW, self, other)

    def __rpow__(self, other: Operand) -> Term:
        return make(Op.POW, other, self)

    def __lt__(self, other: Operand) -> Term:
        return make(Op.LT, self, other)

    def __le__(self, other: Operand) -> Term:
        return make(Op.LE, self, other)

    def __gt__(self, other: Operand) -> Term:
        return make(Op.GT, self, other)

    def __ge__(self, other: Operand) -> Term:
        return make(Op.GE, self, other)

    def __bool__(self) -> NoReturn:
        raise TypeError("a term has no truth value in Python")


class _Kind(NamedTuple):
    """All that matters about an argument, for the sort of its parent."""

    op: Op
    sort: Sort


_kind_of: Final = attrgetter(*_Kind._fields)
_NO_VALUE: Final = Fraction(0)
_NO_VARIABLES: Final[frozenset[Term]] = frozenset()
_interned: Final[WeakValueDictionary[tuple[object, ...], Term]] = WeakValueDictionary()
_interning: Final = Lock()


def _intern(
    key: tuple[object, ...],
    op: Op,
    args: tuple[Term, ...],
    sort: Sort,
    name: str = "",
    value: Fraction = _NO_VALUE,
) -> Term:
    """The term that `key` names. Callers look for it first, which is much the commoner case."""
    term = Term()
    free: frozenset[Term] = frozenset([term]) if op is Op.VARIABLE else _NO_VARIABLES
    depth = size = 0
    for arg in args:
        size += arg.size
        if arg.depth > depth:
            depth = arg.depth
        if not arg.free <= free:
            free = free | arg.free if free else arg.free
    if op in BINDERS:
        free = (args[-1].free - {args[0]}).union(*[arg.free for arg in args[1:-1]])
    elif op is Op.APPLY:
        free |= {variable(name, FUNCTION_SORTS[sort])}
    assign = object.__setattr__
    assign(term, "op", op)
    assign(term, "args", args)
    assign(term, "sort", sort)
    assign(term, "name", name)
    assign(term, "value", value)
    assign(term, "free", free)
    assign(term, "depth", depth + 1)
    assign(term, "size", size + 1)
    with _interning:
        return _interned.setdefault(key, term)


def number(value: int | Fraction) -> Term:
    if not isinstance(value, int | Fraction):
        raise TypeError(f"numbers are exact, and {value!r} is not")
    if (term := _interned.get(key := (value.numerator, value.denominator))) is not None:
        return term
    sort = Sort.INT if value.denominator == 1 else Sort.REAL
    return _intern(key, Op.NUMBER, (), sort, value=Fraction(value))


@lru_cache(maxsize=1 << 12)
def variable(name: str, sort: Sort = Sort.REAL) -> Term:
    if (term := _interned.get(key := (name, sort))) is not None:
        return term
    return _intern(key, Op.VARIABLE, (), sort, name)


def apply(name: str, args: Iterable[Term], sort: Sort = Sort.REAL) -> Term:
    """The unspecified function `name`, whose values have this sort, at these arguments."""
    args = tuple(args)
    if (term := _interned.get(key := (name, args, sort))) is not None:
        return term
    return _intern(key, Op.APPLY, args, sort, name)


def function_of(application: Term) -> Term:
    """The variable that stands for the function which is applied."""
    return variable(application.name, FUNCTION_SORTS[application.sort])


def applied(function: Term, args: Sequence[Term]) -> Term:
    """The value at these arguments of a function's name, a `lambda`, a table or a constant."""
    if function.op is Op.VARIABLE and function.sort in VALUE_SORTS:
        return apply(function.name, args, VALUE_SORTS[function.sort])
    values: dict[Term, Term] = {}
    rest = list(args)
    while function.op is Op.LAMBDA and rest:
        values[function.args[0]], function = rest.pop(0), function.args[1]
    if function.op is Op.TABLE and len(rest) == 1:
        outcomes = map(number, count(1))
        function = dict(zip(outcomes, function.args, strict=False)).get(rest.pop(), function)
    if function.sort not in SCALARS or (values and rest):
        raise ValueError("a function cannot take these arguments")
    return substitute(function, values)


def make(op: Op, *operands: Operand) -> Term:
    """Apply an operator. Raises `ValueError` if the operands' number or sorts are wrong."""
    args: Any = operands
    for arg in operands:
        if arg.__class__ is not Term:
            args = tuple([arg if isinstance(arg, Term) else number(arg) for arg in operands])
            break
    return operation(op, args)


@lru_cache(maxsize=1 << 15)  # quicker than the weak table, and it keeps passing terms alive
def operation(op: Op, args: tuple[Term, ...]) -> Term:
    """`make`, for operands that are all terms."""
    if (term := _interned.get(key := (op, args))) is not None:
        return term
    sort = _checked_sort(op, *map(_kind_of, args))
    if op is Op.POW and args[0].sort is args[1].sort is Sort.INT:
        sort = Sort.INT if args[1].op is Op.NUMBER and args[1].value >= 0 else sort
    return _intern(key, op, args, sort)


@lru_cache(maxsize=1 << 12)
def _checked_sort(op: Op, *kinds: tuple[Op, Sort]) -> Sort:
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


ZERO: Final = number(0)
ONE: Final = number(1)
E: Final = make(Op.E)
PI: Final = make(Op.PI)
INFINITY: Final = make(Op.INFINITY)
TRUE: Final = make(Op.TRUE)
FALSE: Final = make(Op.FALSE)
_IDENTITY: Final = {Op.ADD: ZERO, Op.MUL: ONE, Op.AND: TRUE, Op.OR: FALSE}


def join(op: Op, parts: Iterable[Term]) -> Term:
    """A sum, product, conjunction, disjunction, maximum or minimum of any number of parts."""
    args = list(parts)
    if not args:
        return _IDENTITY[op]
    return args[0] if len(args) == 1 else make(op, *args)


def equal(left: Operand, right: Operand) -> Term:
    return make(Op.EQ, left, right)


def with_args(term: Term, args: Iterable[Term]) -> Term:
    """The same operator or function at other arguments."""
    if not term.args:
        return term
    return apply(term.name, args, term.sort) if term.name else operation(term.op, tuple(args))


def subterms(*terms: Term) -> Iterator[Term]:
    """Each distinct subterm once, left to right, and every argument before its parent."""
    seen: set[Term] = set()
    parents: list[Term] = []
    waiting = [iter(terms)]
    while waiting:
        for term in waiting[-1]:
            if term not in seen:
                seen.add(term)
                if term.args:
                    parents.append(term)
                    waiting.append(iter(term.args))
                    break
                yield term
        else:
            waiting.pop()
            if parents:
                yield parents.pop()


def variables_of(*terms: Term) -> list[Term]:
    """The free variables, in order of first appearance."""
    free = frozenset[Term]().union(*(term.free for term in terms))
    return [term for term in subterms(*terms) if term in free]


def fresh(stem: str, sort: Sort, taken: Collection[Term]) -> Term:
    """A variable whose name none of the `taken` variables has."""
    return variable(unused_name(stem, {term.name for term in taken}), sort)


def unused_name(stem: str, taken: Container[str]) -> str:
    candidates = (f"{stem}{index or ''}" for index in count())
    return next(name for name in candidates if name not in taken)


def fits(value: Term, name: Term) -> bool:
    """Whether the value has the variable's sort. An integer is also a real."""
    return value.sort is name.sort or (value.sort, name.sort) == (Sort.INT, Sort.REAL)


def substitute(term: Term, values: Mapping[Term, Term]) -> Term:
    """Replace free variables all at once, renaming bound ones so that nothing is captured.

    A function may be replaced by anything that `applied` takes.
    """
    if INFINITY in values.values():
        raise ValueError("infinity is not a value")
    if term.free.isdisjoint(names := frozenset(values)):
        return term
    done: dict[Term, Term] = dict(values)

    def visit(node: Term) -> Term:
        if names.isdisjoint(node.free):
            return node
        if node not in done:
            rebuilt = under_binder(node) if node.op in BINDERS else map(visit, node.args)
            if node.name and function_of(node) in names:
                value = applied(values[function_of(node)], list(rebuilt))
                # An integer function stays one, even if an integer parameter meets a real.
                stretched = (node.sort, value.sort) == (Sort.INT, Sort.REAL)
                done[node] = make(Op.FLOOR, value) if stretched else value
            else:
                done[node] = with_args(node, rebuilt)
        return done[node]

    def under_binder(node: Term) -> list[Term]:
        bound, *limits, body = node.args
        inner = {name: values[name] for name in body.free - {bound} if name in values}
        incoming = frozenset[Term]().union(*(value.free for value in inner.values()))
        if any(name.name == bound.name for name in incoming):
            inner[bound] = fresh(bound.name, bound.sort, incoming | body.free)
        return [inner.get(bound, bound), *map(visit, limits), substitute(body, inner)]

    return visit(term)
