"""Immutable terms and formulas.

Terms are interned: equal terms are one object, so comparing and hashing take constant time and
a shared subterm is stored once. Building a term never simplifies it, since that would erase its
domain. A formula is a term of sort `BOOL`.
"""

from __future__ import annotations

from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import count
from operator import attrgetter
from threading import Lock
from typing import Any, Final, NoReturn, TypeAlias
from weakref import WeakValueDictionary

from boundcheck.logic.operators import BINDERS as BINDERS
from boundcheck.logic.operators import COMPARISONS as COMPARISONS
from boundcheck.logic.operators import CONNECTIVES as CONNECTIVES
from boundcheck.logic.operators import FUNCTION_SORTS as FUNCTION_SORTS
from boundcheck.logic.operators import QUANTIFIERS as QUANTIFIERS
from boundcheck.logic.operators import SCALARS as SCALARS
from boundcheck.logic.operators import VALUE_SORTS as VALUE_SORTS
from boundcheck.logic.operators import VARIADIC as VARIADIC
from boundcheck.logic.operators import Op as Op
from boundcheck.logic.operators import Sort as Sort
from boundcheck.logic.operators import checked_sort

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
        match self.op:
            case Op.NUMBER:
                return number, (self.value,)
            case Op.VARIABLE:
                return variable, (self.name, self.sort)
            case Op.APPLY:
                return apply, (self.name, self.args, self.sort)
        return operation, (self.op, self.args)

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


_kind_of: Final = attrgetter("op", "sort")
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
    sort = checked_sort(op, *map(_kind_of, args))
    if op is Op.POW and args[0].sort is args[1].sort is Sort.INT:
        sort = Sort.INT if args[1].op is Op.NUMBER and args[1].value >= 0 else sort
    return _intern(key, op, args, sort)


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
    if term.op is Op.APPLY:
        return apply(term.name, args, term.sort)
    return operation(term.op, tuple(args)) if term.args else term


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
            if node.op is Op.APPLY and function_of(node) in names:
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
