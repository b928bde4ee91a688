"""One HTML file, which makes no request and reads well without its script."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files
from itertools import pairwise
from typing import Final, assert_never

from boundcheck.report.maths.mathml import mathml
from boundcheck.report.model import (
    COLOURS,
    LABEL_SIZE,
    Block,
    Claim,
    Code,
    Dot,
    Drawing,
    Entry,
    Figure,
    Graph,
    Heading,
    Inline,
    Label,
    Line,
    Link,
    Mark,
    Maths,
    Paragraph,
    Report,
    Section,
    Shape,
    Stroke,
    Table,
    Text,
)

_POLICY: Final = (
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; font-src data:; "
    "img-src data:"
)
_FILTERS: Final = {
    "lemma": "All lemmas",
    "failed": "With a failing step",
    "unknown": "With an unknown step",
    "erratum": "With an erratum",
    "cited": "With a cited premise",
    "unchecked": "With an unchecked step",
    "z3": "Trusting z3",
}
_FONTS: Final = (
    ("Text", 400, "regular.woff2"),
    ("Text", 700, "bold.woff2"),
    ("Maths", 400, "maths.woff2"),
)
_ANCHORS: Final = {0: "start", 0.5: "middle", 1: "end"}
_PIXELS_A_POINT: Final = 1.6


def _asset(name: str) -> bytes:
    return files("boundcheck.report.formats").joinpath("assets", name).read_bytes()


def render(report: Report) -> str:
    fonts = "\n".join(
        f'@font-face {{ font-family: "Report {family}"; font-weight: {weight}; '
        f"src: url(data:font/woff2;base64,{b64encode(_asset(file)).decode()}); }}"
        for family, weight, file in _FONTS
    )
    tones = "".join(f".{tone}{{color:#{colour}}}" for tone, colour in COLOURS.items())
    contents = "".join(f'<a href="#{s.anchor}">{escape(s.title)}</a>' for s in report.sections)
    body = "\n".join(part for section in report.sections for part in _section(section))
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<link rel="icon" href="data:,">
<title>{escape(report.title)}</title>
<style>
{fonts}
{tones}
{_asset("report.css").decode()}</style>
</head>
<body>
<h1>{escape(report.title)}</h1>
<nav aria-label="Contents">{contents}</nav>
<main>
{body}
</main>
<script>
{_asset("report.js").decode()}</script>
</body>
</html>
"""


def _section(section: Section) -> Iterator[str]:
    yield f'<section id="{section.anchor}"><h2>{escape(section.title)}</h2>'
    present = {word for each in section.blocks if isinstance(each, Entry) for word in each.keywords}
    if present:
        options = (
            f'<option value="{k}">{name}</option>' for k, name in _FILTERS.items() if k in present
        )
        yield (
            '<form id="filter" hidden><input type="search" name="words" aria-label="Find a lemma" '
            'placeholder="Find a lemma"><select name="kind" aria-label="Which lemmas">'
            f'{"".join(options)}</select><label><input type="checkbox" name="derivations" checked> '
            'Derivations</label><output name="count"></output></form>'
        )
    yield _blocks(section.blocks)
    yield "</section>"


def _blocks(blocks: Iterable[Block]) -> str:
    return "\n".join(map(_block, blocks))


def _block(block: Block) -> str:
    match block:
        case Paragraph(text, aside):
            return f"<p{' class=aside' * aside}>{_text(text)}</p>"
        case Heading(title, anchor):
            return f'<h3 id="{anchor}" class="heading">{escape(title)}</h3>'
        case Table():
            return _table(block)
        case Figure(drawings, caption):
            pictures = "".join(map(_svg, drawings))
            return f"<figure>{pictures}<figcaption>{_text(caption)}</figcaption></figure>"
        case Graph(_, drawings):
            return f'<div class="graph">{"".join(map(_svg, drawings))}</div>'
        case Claim(text, tag, anchor, mark, lines):
            place = f' id="{anchor}"' if anchor else ""
            return (
                f'<div class="claim"{place}><span class="tag">{tag}</span><div class="says">'
                f"{_text(text)}</div>{_inline(mark) if mark else ''}"
                + (f'<div class="lines">{"".join(map(_line, lines))}</div>' if lines else "")
                + "</div>"
            )
        case Entry(title, anchor, mark, source, blocks, keywords):
            kinds = f' data-kinds="{" ".join(keywords)}"' if keywords else ""
            return (
                f'<article id="{anchor}"{kinds}><header><h3>{escape(title)}</h3>{_inline(mark)}'
                f'<p class="source">{_text(source)}</p></header>\n{_blocks(blocks)}</article>'
            )
    assert_never(block)


def _line(line: Line) -> str:
    indent = f' style="--depth:{line.depth}"' if line.depth else ""
    tag = f'<span class="tag">{line.tag}</span>' if line.tag else ""
    return f"<p{' class=tagged' * bool(tag)}{indent}>{tag}{_text(line.text)}</p>"


def _table(table: Table) -> str:
    def row(cell: str, contents: Iterable[str]) -> str:
        pairs = zip(table.columns, contents, strict=True)
        return (
            "<tr>" + "".join(f'<{cell} class="{k}">{text}</{cell}>' for k, text in pairs) + "</tr>"
        )

    body = "\n".join(row("td", map(_text, cells)) for cells in table.rows)
    head = row("th", map(escape, table.head))
    return f'<div class="wide"><table><thead>{head}</thead><tbody>{body}</tbody></table></div>'


def _text(text: Text) -> str:
    parts = [_inline(part) for part in text]
    for index, (part, following) in enumerate(pairwise(text)):
        if isinstance(part, Maths) and isinstance(following, str) and following[:1] in tuple(",.:"):
            # A browser would break the line between a formula and its punctuation.
            front, gap, last = parts[index].rpartition("<wbr>")
            parts[index] = f'{front}{gap}<span class="whole">{last}{following[0]}</span>'
            parts[index + 1] = parts[index + 1][1:]
    return "".join(parts)


def _inline(part: Inline) -> str:
    match part:
        case str():
            return escape(part)
        case Maths(box):
            return mathml(box)
        case Code(text):
            return f"<code>{escape(text)}</code>"
        case Link(text, anchor):
            return f'<a href="#{anchor}">{escape(text).replace("_", "_<wbr>")}</a>'
        case Mark(text, tone):
            return f'<span class="mark {tone}">{escape(text)}</span>'
    assert_never(part)


def _svg(drawing: Drawing) -> str:
    box = f"0 0 {drawing.width:.1f} {drawing.height:.1f}"
    shapes = "".join(map(_shape, drawing.shapes))
    width = round(drawing.width * _PIXELS_A_POINT)
    return f'<svg viewBox="{box}" width="{width}" font-size="{LABEL_SIZE}">{shapes}</svg>'


def _shape(shape: Shape) -> str:
    match shape:
        case Stroke(points, tone, width, dashed, filled):
            path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
            look = f"{tone}{' dashed' * dashed}{' filled' * filled}"
            return f'<polyline class="{look}" stroke-width="{width}" points="{path}"/>'
        case Dot(x, y, radius, tone, filled):
            look = f"{tone}{' filled' * filled}"
            return f'<circle class="{look}" cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}"/>'
        case Label(x, y, text, align, tone, anchor):
            place = f'x="{x:.1f}" y="{y + LABEL_SIZE / 3:.1f}" text-anchor="{_ANCHORS[align]}"'
            label = f'<text class="{tone}" {place}>{escape(text)}</text>'
            return f'<a href="#{anchor}">{label}</a>' if anchor else label
    assert_never(shape)
