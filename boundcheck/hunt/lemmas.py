"""What the lines of a `.bound` file promise, in plain Python. None of this is the reader's code.

Nothing is substituted here: a name is looked up where it was written. An undefined term raises
`ArithmeticError`.
"""

import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from math import floor
from typing import Any, Final, NamedTuple, TypeAlias

from boundcheck.crosscheck.reference import Inconclusive

Scope: TypeAlias = Mapping[str, Callable[..., Any]]  # arguments are passed unevaluated
Test: TypeAlias = Callable[[Scope], Any]

CONSTANT: Final = "the hidden constant"
NUMBER, NAME, CALL = "({name})", "{name}", "{name}({0})"
SUM, FORALL = "sum({name} from 1 to {0}: {1})", "(forall {name} from 1 to {0}: {1})"
SOME_CONSTANT, WHEN = "exists constant {name}: {0}", "{0} when {1}"
PLUS, TIMES, OVER, SIZE = "({} + {})", "({}*{})", "({}/{})", "abs({})"
AT_MOST, BELOW, EQUAL, UNEQUAL, IMPLIES = (
    f"({{}} {op} {{}})" for op in ("<=", "<", "=", "!=", "implies")
)
OPERATIONS: Final[Mapping[str, Callable[..., Any]]] = {
    PLUS: operator.add,
    "({} - {})": operator.sub,
    TIMES: operator.mul,
    OVER: operator.truediv,
    SIZE: abs,
    "max({}, {})": max,
    "floor({})": lambda x: Fraction(floor(x)),
}
_COMPARISONS: Final[Mapping[str, Callable[..., Any]]] = {
    AT_MOST: operator.le,
    BELOW: operator.lt,
    EQUAL: operator.eq,
    UNEQUAL: operator.ne,
}
ORDERS: Final[Mapping[str, Callable[..., Any]]] = {
    "{} ≲ {}": lambda c, f, g: f <= c * g,
    "{} = O({})": lambda c, f, g: abs(f) <= c * g,
    "{} <= 1 + O({})": lambda c, f, g: f <= 1 + c * g,
}
_LONGEST_RANGE: Final = 50


@dataclass(frozen=True, slots=True)
class Node:
    """A term or a formula. `form` is how it is typed, and `name` what it binds or looks up."""

    form: str
    args: tuple["Node", ...] = ()
    name: str = ""

    def __str__(self) -> str:
        return self.form.format(*self.args, name=self.name)

    def __call__(self, scope: Scope) -> Any:
        form, args, name = self.form, self.args, self.name
        if form in (NAME, CALL):
            return scope[name](*(partial(arg, scope) for arg in args))
        if form == NUMBER:
            return Fraction(name)
        if form in (SUM, FORALL):
            each = Each(name, args[0])
            return (each.total if form == SUM else each.every)(args[1])(scope)
        if form == SOME_CONSTANT:
            return args[0]({**scope, name: scope[CONSTANT]})
        if form in (IMPLIES, WHEN):
            condition, result = args if form == IMPLIES else args[::-1]
            return not condition(scope) or result(scope)
        values = [arg(scope) for arg in args]
        if form in ORDERS:
            return ORDERS[form](scope[CONSTANT](), *values)
        return (OPERATIONS.get(form) or _COMPARISONS[form])(*values)


def holds(test: Test, scope: Scope) -> bool:
    try:
        return bool(test(scope))
    except ArithmeticError:
        return False


class Value(NamedTuple):
    """The right side of a `const`, a `def`, a `let` or an argument of `use`."""

    body: Node
    parameter: str = ""

    def closure(self, scope: Scope, strict: bool = False) -> Callable[..., Any]:
        """An abbreviation may drop an undefined argument. A `strict` function may not."""

        def call(*args: Callable[[], Any]) -> Any:
            for arg in args if strict else ():
                arg()
            return self.body({**scope, self.parameter: args[0]} if args else scope)

        return call


class Premise(NamedTuple):
    test: Test
    formula: Node  # about what it says, for the generator to imitate
    may_fail: bool = False
    taken_by: int = -1  # the place among the lines of the `use` that takes this event over


class Duty(NamedTuple):
    """Something that a step says of every point that meets these premises."""

    premises: tuple[Premise, ...]
    test: Test


class Claim(NamedTuple):
    """A step. A proof promises what is `implied` too, and a witness may fail an `excuse`."""

    duties: list[Duty]
    implied: tuple[Duty, ...] = ()
    excuses: tuple[Duty, ...] = ()
    depends: frozenset[str] = frozenset()


@dataclass
class Lemma:
    name: str
    variables: dict[str, str]  # each is `real`, `int` or `function`
    definitions: dict[str, Value]
    lines: list[tuple[str, list[Claim]]] = field(default_factory=list)
    premises: list[Premise] = field(default_factory=list)
    conclusions: list[Node] = field(default_factory=list)
    prices: list[tuple[Test, Test]] = field(default_factory=list)  # each cost, and if it is fair

    def scope(self, point: Scope) -> Scope:
        scope: Scope = {CONSTANT: partial(Fraction, 1), **point}
        for name, value in self.definitions.items():
            scope = {**scope, name: value.closure(scope)}
        return scope

    def spent(self, scope: Scope) -> Any:
        return sum(cost(scope) for cost, _ in self.prices)


class Each(NamedTuple):
    """A range from 1. With no name, it is the lack of a `for each` clause."""

    name: str = ""
    last: Node = Node(NUMBER, name="1")
    where: Node | None = None

    def __str__(self) -> str:
        where = f" where {self.where}" if self.where else ""
        return f" for each {self.name} from 1 to {self.last}{where}" if self.name else ""

    def scopes(self, scope: Scope) -> list[Scope]:
        if (last := floor(self.last(scope))) > _LONGEST_RANGE:
            raise Inconclusive
        every: list[Scope] = [
            {**scope, self.name: partial(Fraction, k)} for k in range(1, last + 1)
        ]
        return [inner for inner in every if self.where is None or self.where(inner)]

    def every(self, test: Test) -> Test:
        return lambda scope: all([*map(test, self.scopes(scope))])

    def total(self, term: Test) -> Test:
        def add_up(scope: Scope) -> Any:
            if self.last(scope).denominator != 1:
                raise ArithmeticError
            return sum(map(term, self.scopes(scope)), Fraction(0))

        return add_up


class Use(NamedTuple):
    lemma: Lemma
    arguments: dict[str, Value]
    each: Each

    def inside(self, scope: Scope, strict: bool = False) -> Scope:
        """The other lemma's names, at one application."""
        values = {name: value.closure(scope, strict) for name, value in self.arguments.items()}
        return self.lemma.scope(values)

    def here(self, test: Test, strict: bool = False) -> Test:
        return self.each.every(lambda scope: test(self.inside(scope, strict)))

    def needs(self, with_events: bool) -> Test:
        def tests(inner: Scope) -> Iterator[Any]:
            for name, sort in self.lemma.variables.items():
                yield sort == "function" or inner[name]().denominator == 1 or sort == "real"
            yield from (p.test(inner) for p in self.lemma.premises if with_events or not p.may_fail)

        return self.here(lambda inner: all(tests(inner)), strict=True)
