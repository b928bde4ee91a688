"""A formula as it looks on the page, and where it may be broken across lines."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Final, TypeAlias, assert_never

_TINY: Final = 2.5
_SHORT: Final = 14
_WIDEST_GROUP: Final = 26  # in characters: what fits on a phone
_WIDEST_STACK: Final = 58  # what fits on paper. A fraction or a root is worth keeping whole


class Role(Enum):
    LETTER = auto()
    NUMBER = auto()
    NAME = auto()  # an upright name of the author's
    FUNCTION = auto()  # ln, max and their like
    WORD = auto()  # prose, with a space on either side
    BINARY = auto()
    RELATION = auto()
    COMMA = auto()
    SIGN = auto()  # a symbol with no space around it
    LARGE = auto()
    SPACE = auto()


@dataclass(frozen=True, slots=True)
class Atom:
    role: Role
    text: str


@dataclass(frozen=True, slots=True)
class Row:
    items: tuple[Box, ...]


@dataclass(frozen=True, slots=True)
class Stack:
    """A fraction or, without a `bar`, a binomial coefficient with its brackets."""

    top: Box
    bottom: Box
    bar: bool = True
    small: bool = False


@dataclass(frozen=True, slots=True)
class Script:
    base: Box
    below: Box | None = None
    above: Box | None = None
    limits: bool = False


@dataclass(frozen=True, slots=True)
class Radical:
    body: Box


@dataclass(frozen=True, slots=True)
class Fence:
    opening: str
    body: Box
    closing: str


@dataclass(frozen=True, slots=True)
class Delimiter:
    """One half of a fence that may span lines, and so cannot be stretched to fit."""

    text: str
    opens: bool
    tall: bool


@dataclass(frozen=True, slots=True)
class Accent:
    base: Box
    mark: str  # hat, tilde or bar


@dataclass(frozen=True, slots=True)
class Choice:
    """Values beside their conditions, behind one brace."""

    rows: tuple[tuple[Box, Box], ...]


Box: TypeAlias = Atom | Row | Stack | Script | Radical | Fence | Delimiter | Accent | Choice

THIN: Final = Atom(Role.SPACE, "")
COMMA: Final = Atom(Role.COMMA, ",")
SLASH: Final = Atom(Role.SIGN, "/")
_BREAKS: Final = frozenset({Role.BINARY, Role.RELATION, Role.COMMA, Role.WORD})


def row(*boxes: Box) -> Box:
    items = tuple(item for box in boxes for item in (box.items if isinstance(box, Row) else [box]))
    return items[0] if len(items) == 1 else Row(items)


def bracketed(box: Box) -> Fence:
    return Fence("(", box, ")")


def is_tall(box: Box) -> bool:
    match box:
        case Stack():
            return not box.small
        case Row(items):
            return any(map(is_tall, items))
        case Script(base=inner) | Radical(inner) | Fence(body=inner):
            return is_tall(inner)
    return isinstance(box, Choice) or (isinstance(box, Atom) and box.role is Role.LARGE)


def width(box: Box | None) -> float:
    """A rough count of characters."""
    match box:
        case None:
            return 0
        case Atom(role, text):
            return len(text) + 1.3 * (role in _BREAKS) + 0.3 * (role is Role.SPACE)
        case Row(items):
            return sum(map(width, items))
        case Stack(top, bottom):
            return max(width(top), width(bottom)) + 0.5
        case Script(base, below, above):
            return width(base) + 0.7 * max(width(below), width(above))
        case Radical(body) | Fence(body=body):
            return width(body) + 2
        case Delimiter() | Accent():
            return 1
        case Choice(rows):
            return 4 + max(width(value) + width(condition) for value, condition in rows)
    assert_never(box)


def pieces(box: Box) -> list[Box]:
    """The stretches between which a line may break. Most end with an operator."""
    found: list[list[Box]] = [[]]
    previous = None
    for item in _opened(box):
        after_operator = isinstance(previous, Atom) and previous.role in _BREAKS
        crowded = previous == THIN and sum(map(width, found[-1])) + width(item) > _WIDEST_GROUP
        if after_operator or (crowded and not names_function(found[-1][-2:][0])):
            found.append([])
        found[-1].append(previous := item)
    # Short neighbours stay together, so that 0 < x ≤ 1 is never broken.
    joined = found[:1]
    for items in found[1:]:
        if sum(map(width, [*joined[-1], *items])) <= _SHORT or sum(map(width, items)) < _TINY:
            joined[-1] += items
        else:
            joined.append(items)
    return [row(*items) for items in joined]


def names_function(box: Box) -> bool:
    base = box.base if isinstance(box, Script) else box
    return isinstance(base, Atom) and base.role in (Role.FUNCTION, Role.LARGE)


def _opened(box: Box) -> Iterator[Box]:
    match box:
        case Row(items):
            for item in items:
                yield from _opened(item)
        case Fence(opening, body, closing) if width(box) > _WIDEST_GROUP:
            yield Delimiter(opening, True, is_tall(body))
            yield from _opened(body)
            yield Delimiter(closing, False, is_tall(body))
        case Script(Fence() as base, below, above) if width(base) > _WIDEST_STACK:
            *inside, last = _opened(base)
            yield from (*inside, Script(last, below, above))
        case Stack(top, bottom, True) if width(box) > _WIDEST_STACK:
            yield from _opened(bracketed(row(bracketed(top), SLASH, bracketed(bottom))))
        case Radical(body) if width(box) > _WIDEST_STACK:
            half = row(Atom(Role.NUMBER, "1"), SLASH, Atom(Role.NUMBER, "2"))
            yield from _opened(Script(bracketed(body), above=half))
        case _:
            yield box
