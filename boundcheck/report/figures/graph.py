"""The dependency graph, with a row for each lemma, so that it fits a phone and splits into pages.

A line runs down from each lemma that is used, and a branch leads to each lemma that uses it.
"""

from collections.abc import Iterator, Sequence
from math import cos, pi, sin
from typing import Final

from boundcheck.report import catalogue
from boundcheck.report.figures.chart import shortened
from boundcheck.report.model import Dot, Drawing, Label, Mark, Node, Shape, Stroke, Tone

_ROW: Final = 13.0
_LANE: Final = 9.0
_MOST_LANES_WIDTH: Final = 84.0
_STANDING_WIDTH: Final = 76.0
_RADIUS: Final = 3.2
_CHARACTER: Final = 4.3
_ROWS_A_DRAWING: Final = 8
_SHORTER: Final = {
    catalogue.GIVEN_CITED: "given cited",
    catalogue.GIVEN_UNCHECKED: "given unchecked",
    catalogue.OWN_STEPS_HOLD: "own steps only",
}


def ordered(nodes: Sequence[Node]) -> list[Node]:
    """Each lemma soon after those that it uses, which keeps the lines short."""
    by_anchor = {node.anchor: node for node in nodes}
    used = {anchor for node in nodes for anchor in node.uses}
    placed: dict[str, Node] = {}
    waiting = [node for node in reversed(nodes) if node.anchor not in used]
    while waiting:
        node = waiting[-1]
        if missing := [anchor for anchor in node.uses if anchor not in placed]:
            waiting.append(by_anchor[missing[0]])
        else:
            placed[node.anchor] = waiting.pop()
    return list(placed.values())


def draw(nodes: Sequence[Node]) -> list[Drawing]:
    """Strips of rows that join up. The nodes must be `ordered`."""
    last_use = {anchor: row for row, node in enumerate(nodes) for anchor in node.uses}
    lane_of: dict[str, int] = {}
    running: list[dict[str, int]] = [{}]  # the lines that enter each row from above
    for row, node in enumerate(nodes):
        passing = {anchor: lane for anchor, lane in running[-1].items() if last_use[anchor] > row}
        lane = lane_of[node.anchor] = min({*range(len(passing) + 1)} - {*passing.values()})
        running.append(passing | ({node.anchor: lane} if node.anchor in last_use else {}))
    lanes = 1 + max(lane_of.values(), default=0)
    step = min(_LANE, _MOST_LANES_WIDTH / lanes)
    labels = [_label(node) for node in nodes]
    text_x = 2 * _LANE + step * (lanes - 1)
    standing_x = text_x + _CHARACTER * max(map(len, labels), default=0) + 12
    width = standing_x + _STANDING_WIDTH

    def x_of(anchor: str) -> float:
        return _LANE / 2 + step * lane_of[anchor]

    def strip(rows: range) -> Iterator[Shape]:
        middles = {row: _ROW * (row - rows.start + 0.5) for row in rows}
        starts = dict.fromkeys(running[rows.start], 0.0)
        starts |= {nodes[row].anchor: middles[row] for row in rows if nodes[row].anchor in last_use}
        for anchor, start in starts.items():
            end = _ROW * (min(last_use[anchor], rows.stop) - rows.start)
            yield Stroke([(x_of(anchor), start), (x_of(anchor), end)], Tone.FAINT)
        for row, y in middles.items():
            node, x = nodes[row], x_of(nodes[row].anchor)
            for anchor in node.uses:
                yield Stroke(_branch(x_of(anchor), y - _ROW / 2, x, y), Tone.FAINT)
            yield from _glyph(node.standing, x, y)
            word = _SHORTER.get(node.standing, node.standing.text)
            yield Label(standing_x, y, word, tone=node.standing.tone)
            tone = Tone.FAINT if node.is_foreign else Tone.TRUST
            yield Label(text_x, y, labels[row], tone=tone, anchor=node.anchor)

    strips = [
        range(len(nodes))[i : i + _ROWS_A_DRAWING] for i in range(0, len(nodes), _ROWS_A_DRAWING)
    ]
    return [Drawing(width, _ROW * len(rows), list(strip(rows))) for rows in strips]


def _label(node: Node) -> str:
    return shortened(f"{node.name} · {node.title}" if node.title else node.name)


def _branch(start: float, top: float, x: float, y: float) -> list[tuple[float, float]]:
    """From a line into a node, round a corner, so that it is not taken for a crossing."""
    if start == x:
        return [(x, top), (x, y)]
    radius = min(5.5, abs(x - start))
    way = 1 if x > start else -1
    turns = (pi / 8 * k for k in range(5))
    arc = [(start + way * radius * (1 - cos(a)), y - radius * (1 - sin(a))) for a in turns]
    return [(start, top), *arc, (x, y)]


def _glyph(standing: Mark, x: float, y: float) -> Iterator[Shape]:
    """A disc, a half disc, a ring, a diamond or a cross."""
    r, tone = _RADIUS, standing.tone
    if standing == catalogue.UNKNOWN:
        yield Stroke([(x, y - r - 1), (x + r, y), (x, y + r + 1), (x - r, y)], tone, filled=True)
    elif tone in (Tone.BAD, Tone.ERRATUM):
        yield Stroke([(x - r, y - r), (x + r, y + r)], tone, 1.6)
        yield Stroke([(x - r, y + r), (x + r, y - r)], tone, 1.6)
    else:
        yield Dot(x, y, r, tone, filled=standing == catalogue.HOLDS)
        if standing in (catalogue.GIVEN_CITED, catalogue.GIVEN_UNCHECKED):
            half = [(x - r * sin(pi * k / 8), y - r * cos(pi * k / 8)) for k in range(9)]
            yield Stroke(half, tone, filled=True)
