"""The syntax tree of a formula or a term. Names in it are not yet resolved."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from boundcheck.logic.terms import Op, Sort


@dataclass(slots=True, eq=False)
class Located:
    """`start` and `end` are offsets into the source, and take in any brackets."""

    start: int
    end: int


@dataclass(slots=True, eq=False)
class Number(Located):
    value: Fraction


@dataclass(slots=True, eq=False)
class Name(Located):
    name: str


@dataclass(slots=True, eq=False)
class Call(Located):
    function: Name
    args: "tuple[Node, ...]"


@dataclass(slots=True, eq=False)
class Operation(Located):
    op: Op
    args: "tuple[Node, ...]"


@dataclass(slots=True, eq=False)
class Chain(Located):
    """Two or more comparisons. Neighbours share the node that stands between them."""

    links: tuple[Operation, ...]


@dataclass(slots=True, eq=False)
class Declared(Name):
    """A name as it is introduced. `kind` is a keyword such as `int`, or nothing."""

    kind: str = ""
    parameters: "tuple[Declared, ...]" = ()


class Bound(NamedTuple):
    """`name from first to last where guard`. With a `first` but no `last`, it never ends."""

    name: Name
    sort: Sort
    first: "Node | None" = None
    last: "Node | None" = None
    guard: "Node | None" = None


@dataclass(slots=True, eq=False)
class Binder(Located):
    """A quantifier, a sum and their like, or with the word `->`, a function."""

    word: str
    bounds: tuple[Bound, ...]
    body: "Node"


@dataclass(slots=True, eq=False)
class Table(Located):
    entries: "tuple[Node, ...]"


Node: TypeAlias = Number | Name | Call | Operation | Chain | Binder | Table


def multiplied(factors: list[Node]) -> Node:
    if len(factors) == 1:
        return factors[0]
    return Operation(factors[0].start, factors[-1].end, Op.MUL, tuple(factors))
