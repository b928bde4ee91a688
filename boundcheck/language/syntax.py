"""The syntax tree of a formula or a term. Names in it are not yet resolved."""

from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from boundcheck.logic.terms import Op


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


Node: TypeAlias = Number | Name | Call | Operation | Chain
