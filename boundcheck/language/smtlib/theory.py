"""SMT-LIB's functions as terms that are defined everywhere.

There, `x/0` is a real number that depends on x in an unspecified way. Each unspecified value
becomes a new variable, and two such variables are equal whenever their arguments are. So the
assertions have a solution exactly when their translation has one.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import combinations, pairwise, starmap
from typing import Final, NamedTuple

from boundcheck.language.connectives import choose, equivalent, exclusive
from boundcheck.language.limits import TERM_DEPTH, TERM_SIZE
from boundcheck.logic.terms import (
    COMPARISONS,
    FALSE,
    PI,
    TRUE,
    Op,
    Sort,
    Term,
    equal,
    join,
    make,
    number,
    variable,
)

CONSTANTS: Final = {"true": TRUE, "false": FALSE, "real.pi": PI}
_MOST_PAIRWISE: Final = 300  # values that are compared pair by pair


class Misuse(Exception):
    """A function was given arguments that it does not take."""


class Unspecified:
    """The values that a script leaves open."""

    def __init__(self) -> None:
        self._values: dict[str, dict[tuple[Term, ...], Term]] = {}

    def value(self, function: str, args: Sequence[Term], sort: Sort) -> Term:
        values = self._values.setdefault(function, {})
        if len(values) == _MOST_PAIRWISE and tuple(args) not in values:
            raise Misuse(f"may leave at most {_MOST_PAIRWISE} values unspecified")
        # No symbol of a script can hold a bar, so the name is new.
        return values.setdefault(tuple(args), variable(f"{function}|{len(values) + 1}", sort))

    def variables(self) -> list[Term]:
        return [value for values in self._values.values() for value in values.values()]

    def congruences(self) -> Iterator[Term]:
        for values in self._values.values():
            for (args, value), (other_args, other) in combinations(values.items(), 2):
                alike = join(Op.AND, map(_same, args, other_args))
                yield make(Op.IMPLIES, alike, _same(value, other))


def _same(left: Term, right: Term) -> Term:
    return equivalent(left, right) if left.sort is Sort.BOOL else equal(left, right)


def _flat(op: Op, args: Sequence[Term]) -> Term:
    """Scripts nest long sums and conjunctions two parts at a time."""
    return join(op, [part for arg in args for part in (arg.args if arg.op is op else [arg])])


def _fold(step: Callable[[Term, Term], Term], args: Sequence[Term]) -> Term:
    """Stops once past the limits, which the caller then reports."""

    def bounded(left: Term, right: Term) -> Term:
        return left if left.depth > TERM_DEPTH or left.size > TERM_SIZE else step(left, right)

    return reduce(bounded, args)


def _minus(args: Sequence[Term]) -> Term:
    if len(args) > 1:
        return _flat(Op.ADD, [args[0], *(-arg for arg in args[1:])])
    return number(-args[0].value) if args[0].op is Op.NUMBER else -args[0]


def _implies(args: Sequence[Term]) -> Term:
    return make(Op.IMPLIES, join(Op.AND, args[:-1]), args[-1])


def _distinct(args: Sequence[Term]) -> Term:
    if len(args) > _MOST_PAIRWISE:
        raise Misuse(f"takes at most {_MOST_PAIRWISE} arguments")
    differ = exclusive if args[0].sort is Sort.BOOL else lambda a, b: make(Op.NE, a, b)
    return join(Op.AND, starmap(differ, combinations(args, 2)))


def _ite(args: Sequence[Term]) -> Term:
    condition, then, otherwise = args
    if condition.sort is not Sort.BOOL or (then.sort is Sort.BOOL) != (otherwise.sort is Sort.BOOL):
        raise Misuse("takes a formula and two values of one sort")
    return choose(condition, then, otherwise)


def _power(args: Sequence[Term]) -> Term:
    base, exponent = args
    if exponent.op is not Op.NUMBER or exponent.sort is not Sort.INT or exponent.value < 1:
        raise Misuse("is supported only with a positive whole number as its exponent")
    return base**exponent


def _quotient(top: Term, bottom: Term) -> Term:
    if top.op is bottom.op is Op.NUMBER and top.sort is bottom.sort is Sort.INT:
        return number(top.value / bottom.value)
    return top / bottom


def _whole_quotient(top: Term, bottom: Term) -> Term:
    """The quotient that leaves a remainder in [0, |bottom|)."""
    down, up = make(Op.FLOOR, top / bottom), make(Op.CEIL, top / bottom)
    if bottom.op is Op.NUMBER:
        return down if bottom.value > 0 else up
    return choose(bottom > 0, down, up)


def _remainder(top: Term, bottom: Term) -> Term:
    return top - bottom * _whole_quotient(top, bottom)


class Function(NamedTuple):
    """`takes` is the sort of every argument, where `REAL` allows integers; `None` allows any."""

    takes: Sort | None
    fewest: int
    most: int | None
    build: Callable[[Sequence[Term], Unspecified], Term]


def _total(
    takes: Sort | None, fewest: int, most: int | None, build: Callable[[Sequence[Term]], Term]
) -> Function:
    return Function(takes, fewest, most, lambda args, _: build(args))


def _unary(op: Op, takes: Sort = Sort.REAL) -> Function:
    return _total(takes, 1, 1, lambda args: make(op, *args))


def _associative(op: Op, takes: Sort) -> Function:
    return _total(takes, 1, None, lambda args: _flat(op, args))


def _chained(op: Op) -> Function:
    return _total(Sort.REAL, 2, None, lambda xs: join(Op.AND, (make(op, *p) for p in pairwise(xs))))


def _division(name: str, sort: Sort, divide: Callable[[Term, Term], Term]) -> Function:
    def build(args: Sequence[Term], unspecified: Unspecified) -> Term:
        def step(top: Term, bottom: Term) -> Term:
            if bottom.op is Op.NUMBER and bottom.value != 0:
                return divide(top, bottom)
            by_zero = unspecified.value(f"{name} by 0", [top], sort)
            if bottom.op is Op.NUMBER:
                return by_zero
            return choose(equal(bottom, 0), by_zero, divide(top, bottom))

        return _fold(step, args)

    return Function(sort, 2, None, build)


def _sqrt(args: Sequence[Term], unspecified: Unspecified) -> Term:
    root = make(Op.SQRT, *args)
    if args[0].op is Op.NUMBER and args[0].value >= 0:
        return root
    return choose(args[0] >= 0, root, unspecified.value("sqrt below 0", args, Sort.REAL))


def _equal(args: Sequence[Term]) -> Term:
    return join(Op.AND, starmap(_same, pairwise(args)))


FUNCTIONS: Final[Mapping[str, Function]] = {
    **{op.value: _chained(op) for op in COMPARISONS - {Op.EQ, Op.NE}},
    **{op.value: _unary(op) for op in (Op.ABS, Op.EXP, Op.SIN, Op.COS, Op.SINH, Op.COSH, Op.TANH)},
    "not": _unary(Op.NOT, Sort.BOOL),
    "and": _associative(Op.AND, Sort.BOOL),
    "or": _associative(Op.OR, Sort.BOOL),
    "=>": _total(Sort.BOOL, 2, None, _implies),
    "xor": _total(Sort.BOOL, 2, None, lambda args: _fold(exclusive, args)),
    "=": _total(None, 2, None, _equal),
    "distinct": _total(None, 2, None, _distinct),
    "ite": _total(None, 3, 3, _ite),
    "+": _associative(Op.ADD, Sort.REAL),
    "*": _associative(Op.MUL, Sort.REAL),
    "-": _total(Sort.REAL, 1, None, _minus),
    "^": _total(Sort.REAL, 2, 2, _power),
    "/": _division("division", Sort.REAL, _quotient),
    "div": _division("div", Sort.INT, _whole_quotient),
    "mod": _division("mod", Sort.INT, _remainder),
    "sqrt": Function(Sort.REAL, 1, 1, _sqrt),
    "to_real": _total(Sort.REAL, 1, 1, lambda args: args[0]),
    "to_int": _unary(Op.FLOOR),
    "is_int": _total(Sort.REAL, 1, 1, lambda args: equal(make(Op.FLOOR, *args), *args)),
}


def fits(term: Term, sort: Sort) -> bool:
    return term.sort is sort or (term.sort is Sort.INT and sort is Sort.REAL)


def apply_function(name: str, args: Sequence[Term], unspecified: Unspecified) -> Term:
    """Raises `Misuse`."""
    takes, fewest, most, build = FUNCTIONS[name]
    if not fewest <= len(args) <= (most or len(args)):
        raise Misuse(f"takes {'' if most else 'at least '}{fewest}, not {len(args)}, arguments")
    if takes is None and name != "ite":
        takes = Sort.BOOL if args[0].sort is Sort.BOOL else Sort.REAL
    if takes and not all(fits(arg, takes) for arg in args):
        raise Misuse(f"needs every argument to be {takes.title()}")
    return build(args, unspecified)
