"""A formula as it looks on the page, and where it may be broken across lines."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Final, TypeAlias, assert_never

_TINY: Final = 4.5
_SHORT: Final = 20
# In characters, the widest brackets that are kept on one line.
PHONE: Final = 30
PAPER: Final = 44
_WIDEST_STACK: Final = 58  # what fits on paper. A fraction or a root is worth keeping whole


class Role(StrEnum):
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
_CLAUSE_ENDS: Final = frozenset({"⟹", "and", "or"})
_ROOM: Final = dict.fromkeys(_BREAKS, 1.3) | {Role.SPACE: 0.3}


def row(*boxes: Box) -> Box:
    items = [item for box in boxes for item in items_of(box)]
    return items[0] if len(items) == 1 else Row(tuple(items))


def items_of(box: Box) -> tuple[Box, ...]:
    return box.items if isinstance(box, Row) else (box,)


def bracketed(box: Box) -> Fence:
    return Fence("(", box, ")")


def is_tall(box: Box) -> bool:
    match box:
        case Atom():
            return box.role is Role.LARGE
        case Stack():
            return not box.small
        case Row(items):
            return any(map(is_tall, items))
        case Script(base=inner) | Radical(inner) | Fence(body=inner):
            return is_tall(inner)
    return isinstance(box, Choice)


def width(box: Box | None) -> float:
    """A rough count of characters."""
    if isinstance(box, Atom):  # most boxes are, and `match` is slow
        return len(box.text) + _ROOM.get(box.role, 0)
    match box:
        case None:
            return 0
        case Row(items):
            return sum(map(width, items))
        case Script(base, below, above):
            return width(base) + 0.7 * max(width(below), width(above))
        case Fence(body=body) | Radical(body):
            return width(body) + 2
        case Stack(top, bottom):
            return max(width(top), width(bottom)) + 0.5
        case Delimiter() | Accent():
            return 1
        case Choice(rows):
            return 4 + max(width(value) + width(condition) for value, condition in rows)
    assert_never(box)


def pieces(box: Box, widest_group: float) -> list[Box]:
    """The stretches between which a line may break. Most end with an operator."""
    if width(box) <= _SHORT:
        return [box]
    found: list[list[Box]] = [[]]
    widths, previous = [0.0], None
    for item in _opened(box, widest_group):
        role, room = previous.role if isinstance(previous, Atom) else None, width(item)
        crowded = role is Role.SPACE and (
            widths[-1] + room > widest_group or isinstance(item, Delimiter)
        )
        if role in _BREAKS or (crowded and not names_function(found[-1][-2:][0])):
            found.append([])
            widths.append(0)
        found[-1].append(previous := item)
        widths[-1] += room
    # Short neighbours stay together, so that 0 < x ≤ 1 is never broken.
    joined, filled = found[:1], widths[0]
    for items, room in zip(found[1:], widths[1:], strict=True):
        ends_clause = isinstance(last := joined[-1][-1], Atom) and last.text in _CLAUSE_ENDS
        most = widest_group if room < _TINY else _SHORT
        if not ends_clause and (filled + room <= most or room < _TINY / 2):
            joined[-1] += items
            filled += room
        else:
            joined.append(items)
            filled = room
    return [row(*items) for items in joined]


def names_function(box: Box) -> bool:
    base = box.base if isinstance(box, Script) else box
    return isinstance(base, Atom) and base.role in (Role.FUNCTION, Role.LARGE)


def _opened(box: Box, widest_group: float) -> Iterator[Box]:
    match box:
        case Atom():
            yield box
        case Row(items):
            for item in items:
                yield from _opened(item, widest_group)
        case Fence(opening, body, closing) if width(box) > widest_group:
            yield Delimiter(opening, True, tall := is_tall(body))
            yield from _opened(body, widest_group)
            yield Delimiter(closing, False, tall)
        case Script(Fence() as base, below, above) if width(base) > _WIDEST_STACK:
            *inside, last = _opened(base, widest_group)
            yield from (*inside, Script(last, below, above))
        case Stack(top, bottom, True) if width(box) > _WIDEST_STACK:
            slashed = bracketed(row(bracketed(top), SLASH, bracketed(bottom)))
            yield from _opened(slashed, widest_group)
        case Radical(body) if width(box) > _WIDEST_STACK:
            half = row(Atom(Role.NUMBER, "1"), SLASH, Atom(Role.NUMBER, "2"))
            yield from _opened(Script(bracketed(body), above=half), widest_group)
        case _:
            yield box
