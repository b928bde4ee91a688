"""What a report holds, whatever its format. Every string here is plain text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Final, TypeAlias

from boundcheck.logic.terms import Term
from boundcheck.report.maths.boxes import Box
from boundcheck.report.maths.layout import typeset


class Tone(StrEnum):
    """Only ever repeats what words or shapes already say."""

    PLAIN = "plain"
    FAINT = "faint"
    GOOD = "good"
    BAD = "bad"
    ERRATUM = "erratum"
    DOUBT = "doubt"
    TRUST = "trust"


COLOURS: Final = {
    Tone.PLAIN: "1c1e21",
    Tone.FAINT: "666b73",
    Tone.GOOD: "1a6b3c",
    Tone.BAD: "b3261e",
    Tone.ERRATUM: "8a3a9c",
    Tone.DOUBT: "965a00",
    Tone.TRUST: "1b5fa8",
}


@dataclass(frozen=True, slots=True)
class Maths:
    box: Box


@dataclass(frozen=True, slots=True)
class Code:
    text: str


@dataclass(frozen=True, slots=True)
class Link:
    text: str
    anchor: str


@dataclass(frozen=True, slots=True)
class Mark:
    """A verdict, or a word of the same standing."""

    text: str
    tone: Tone


Inline: TypeAlias = str | Maths | Code | Link | Mark
Text: TypeAlias = tuple[Inline, ...]


def inline(term: Term) -> Maths:
    return Maths(typeset(term, in_text=True))


def displayed(term: Term) -> Maths:
    return Maths(typeset(term))


def series(items: Iterable[Text], last: str = " and ") -> Text:
    """a, b and c."""
    found = list(items)
    joints = ["", *[", "] * (len(found) - 2), last]
    return tuple(
        part for joint, item in zip(joints, found, strict=False) for part in (joint, *item) if part
    )


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


# Drawings, in points from the top left corner


@dataclass(frozen=True, slots=True)
class Stroke:
    points: Sequence[tuple[float, float]]
    tone: Tone = Tone.PLAIN
    width: float = 0.6
    dashed: bool = False
    filled: bool = False


@dataclass(frozen=True, slots=True)
class Dot:
    x: float
    y: float
    radius: float
    tone: Tone = Tone.PLAIN
    filled: bool = True


@dataclass(frozen=True, slots=True)
class Label:
    """Centred on `y`. `align` is the share of its width that lies left of `x`: 0, 0.5 or 1."""

    x: float
    y: float
    text: str
    align: float = 0
    tone: Tone = Tone.PLAIN
    anchor: str = ""


Shape: TypeAlias = Stroke | Dot | Label
LABEL_SIZE: Final = 8


@dataclass(frozen=True, slots=True)
class Drawing:
    width: float
    height: float
    shapes: Sequence[Shape]


# Blocks


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: Text
    aside: bool = False


@dataclass(frozen=True, slots=True)
class Table:
    """`columns` has a letter for each: l or r to align it, or p for one that wraps."""

    columns: str
    head: Sequence[str]
    rows: Sequence[Sequence[Text]]


@dataclass(frozen=True, slots=True)
class Figure:
    drawings: Sequence[Drawing]
    caption: Text


@dataclass(frozen=True, slots=True)
class Node:
    """A lemma or a file, which `uses` others by their anchors."""

    anchor: str
    name: str
    standing: Mark
    uses: tuple[str, ...]
    title: str = ""
    is_foreign: bool = False  # it is in this graph only because another uses it


@dataclass(frozen=True, slots=True)
class Graph:
    nodes: Sequence[Node]
    drawings: Sequence[Drawing]


@dataclass(frozen=True, slots=True)
class Line:
    """A line of a derivation. Later ones may cite its `tag`."""

    text: Text
    tag: str = ""
    depth: int = 0


@dataclass(frozen=True, slots=True)
class Claim:
    """A hypothesis or a step, with what stands behind it."""

    text: Text
    tag: str = ""
    anchor: str = ""
    mark: Mark | None = None
    lines: Sequence[Line] = ()


@dataclass(frozen=True, slots=True)
class Entry:
    """A lemma, or a finding. A reader may filter lemmas by their `keywords`."""

    title: str
    anchor: str
    mark: Mark
    source: Text
    blocks: Sequence[Block]
    keywords: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Heading:
    title: str
    anchor: str


Block: TypeAlias = Paragraph | Table | Figure | Graph | Claim | Entry | Heading


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    anchor: str
    blocks: Sequence[Block]


@dataclass(frozen=True, slots=True)
class Report:
    title: str
    sections: Sequence[Section]
