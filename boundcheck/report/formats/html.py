"""One HTML file, which makes no request and reads well without its script."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files
from itertools import pairwise
from typing import Final, assert_never

from boundcheck.report import model
from boundcheck.report.maths.mathml import mathml
from boundcheck.report.model import COLOURS, LABEL_SIZE, Block, Inline, Report, Shape, Text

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
_ALIGNMENTS: Final = {0: "", 0.5: " text-anchor=middle", 1: " text-anchor=end"}
_STOPS: Final = frozenset(",.:")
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


def _section(section: model.Section) -> Iterator[str]:
    yield f'<section id="{section.anchor}"><h2>{escape(section.title)}</h2>'
    present = {
        word for each in section.blocks if isinstance(each, model.Entry) for word in each.keywords
    }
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
        case model.Paragraph(text, aside):
            return f"<p{' class=aside' * aside}>{_text(text)}</p>"
        case model.Heading(title, anchor):
            return f'<h3 id="{anchor}" class="heading">{escape(title)}</h3>'
        case model.Table():
            return _table(block)
        case model.Figure(drawings, caption):
            pictures = "".join(map(_svg, drawings))
            return f"<figure>{pictures}<figcaption>{_text(caption)}</figcaption></figure>"
        case model.Graph(_, drawings):
            return f'<div class="graph">{"".join(map(_svg, drawings))}</div>'
        case model.Claim(text, tag, anchor, mark, lines):
            return (
                f"<div class=claim{f' id={anchor}' * bool(anchor)}>{_tag(tag)}<p>{_text(text)}</p>"
                + (_inline(mark) if mark else "")
                + (f"<div class=lines>{''.join(map(_line, lines))}</div>" if lines else "")
                + "</div>"
            )
        case model.Entry(title, anchor, mark, source, blocks, keywords):
            kinds = f' data-kinds="{" ".join(keywords)}"' if keywords else ""
            return (
                f'<article id="{anchor}"{kinds}><header><h3>{escape(title)}</h3>{_inline(mark)}'
                f'<p class="source">{_text(source)}</p></header>\n{_blocks(blocks)}</article>'
            )
    assert_never(block)


def _tag(tag: str) -> str:
    return f"<i>{tag}</i>" if tag else ""


def _line(line: model.Line) -> str:
    indent = f" style=--depth:{line.depth}" if line.depth else ""
    return f"<p{' class=tagged' * bool(line.tag)}{indent}>{_tag(line.tag)}{_text(line.text)}</p>"


def _table(table: model.Table) -> str:
    def row(cell: str, contents: Iterable[str]) -> str:
        pairs = zip(table.columns, contents, strict=True)
        return "<tr>" + "".join(f"<{cell} class={k}>{text}</{cell}>" for k, text in pairs) + "</tr>"

    body = "\n".join(row("td", map(_text, cells)) for cells in table.rows)
    head = row("th", map(escape, table.head))
    return f'<div class="wide"><table><thead>{head}</thead><tbody>{body}</tbody></table></div>'


def _text(text: Text) -> str:
    parts = [_inline(part) for part in text]
    for index, (part, following) in enumerate(pairwise(text)):
        if isinstance(part, model.Maths) and isinstance(following, str) and following[:1] in _STOPS:
            # A browser would break the line between a formula and its punctuation.
            parts[index] = f"{parts[index].removesuffix('</math>')}<mi>{following[0]}</mi></math>"
            parts[index + 1] = parts[index + 1][1:]
    return "".join(parts)


def _inline(part: Inline) -> str:
    match part:
        case str():
            return escape(part)
        case model.Maths(box):
            return mathml(box)
        case model.Code(text):
            return f"<code>{escape(text)}</code>"
        case model.Link(text, anchor):
            return f"<a href=#{anchor}>{escape(text).replace('_', '_<wbr>')}</a>"
        case model.Mark(text, tone):
            return f"<b class={tone}>{escape(text)}</b>"
    assert_never(part)


def _svg(drawing: model.Drawing) -> str:
    box = f"0 0 {drawing.width:.1f} {drawing.height:.1f}"
    width = round(drawing.width * _PIXELS_A_POINT)
    shapes = "".join(map(_shape, drawing.shapes))
    return f'<svg viewBox="{box}" width={width} font-size={LABEL_SIZE}>{shapes}</svg>'


def _short(length: float) -> str:
    return f"{round(length, 1):g}"


def _shape(shape: Shape) -> str:
    match shape:
        case model.Stroke(points, tone, width, dashed, filled):
            path = " ".join(f"{_short(x)},{_short(y)}" for x, y in points)
            look = f"{tone}{' dashed' * dashed}{' filled' * filled}"
            return f'<path class="{look}" stroke-width={width} d="M{path}"/>'
        case model.Dot(x, y, radius, tone, filled):
            look = f"{tone}{' filled' * filled}"
            return f'<circle cx={_short(x)} cy={_short(y)} r={_short(radius)} class="{look}"/>'
        case model.Label(x, y, text, align, tone, anchor):
            place = f"x={_short(x)} y={_short(y + LABEL_SIZE / 3)}{_ALIGNMENTS[align]}"
            label = f"<text class={tone} {place}>{escape(text)}</text>"
            return f"<a href=#{anchor}>{label}</a>" if anchor else label
    assert_never(shape)
