"""A PDF, by way of Typst and its own fonts. The source is all code, with text only in strings."""

import re
from collections.abc import Iterable
from functools import partial
from importlib import import_module
from importlib.resources import files
from tempfile import TemporaryDirectory
from typing import Final, assert_never

from boundcheck.report import model
from boundcheck.report.maths.typst import Formulas, string
from boundcheck.report.model import COLOURS, Block, Inline, Report, Shape, Text, Tone

_OTHER_SCRIPTS: Final = re.compile("[\\u0530-\\u1cff\\u2e80-\\ud7ff]")
_ALIGNMENTS: Final = {"l": "left", "p": "left", "r": "right"}
_MANY_ENTRIES: Final = 100


def render(report: Report) -> bytes:
    compiler, text = import_module("typst"), source(report)
    # Looking through the system's fonts is slow, and is only worth it for another script.
    own_fonts = _OTHER_SCRIPTS.search(text) is None
    with TemporaryDirectory() as empty:  # so that there is no file for Typst to read
        # Tags for every symbol of every formula would double the time and treble the size.
        options = {"root": empty, "ignore_system_fonts": own_fonts, "pdf_tags": False}
        return bytes(compiler.compile(text.encode(), **options))


def source(report: Report) -> str:
    formulas = Formulas()
    parts = [
        f"#set document(title: {string(report.title)})",
        f"#masthead({string(report.title)})",
    ]
    for section in report.sections:
        parts.append(f"#section({string(section.title)}, {string(section.anchor)})")
        is_long = sum(isinstance(block, model.Entry) for block in section.blocks) > _MANY_ENTRIES
        for block in section.blocks:
            if is_long and isinstance(block, model.Heading):
                # Typst sets each run of pages on its own core.
                parts.append("#pagebreak(weak: true)")
            parts.append(f"#{_block(block, formulas)}")
    style = files("boundcheck.report.formats").joinpath("assets", "report.typ").read_text("utf-8")
    return "\n".join([style, *formulas.bindings, *parts])


def _array(items: Iterable[str]) -> str:
    return "(" + "".join(f"{item}, " for item in items) + ")"


def _colour(tone: Tone) -> str:
    return f'rgb("#{COLOURS[tone]}")'


def _block(block: Block, formulas: Formulas) -> str:
    prose = partial(_text, formulas=formulas)
    match block:
        case model.Paragraph(text, aside):
            return f"{'aside' if aside else 'block'}({prose(text)})"
        case model.Heading(title, anchor):
            return f"subsection({string(title)}, {string(anchor)})"
        case model.Table(columns, head, rows):
            cells = _array(prose(cell) for row in rows for cell in row)
            aligned = _array(_ALIGNMENTS[kind] for kind in columns)
            return f"listing({aligned}, {_array(map(string, head))}, {cells})"
        case model.Figure(drawings, caption):
            return f"plot({_array(map(_drawing, drawings))}, {prose(caption)})"
        case model.Graph(_, drawings):
            return f"strips({_array(map(_drawing, drawings))})"
        case model.Claim(text, tag, anchor, mark, lines):
            steps = _array(
                f"({line.depth}, {string(line.tag)}, {prose(_unlinked(line.text, anchor))})"
                for line in lines
            )
            verdict = _inline(mark, formulas) if mark else "none"
            return f"claim({string(tag)}, {string(anchor)}, {prose(text)}, {verdict}, {steps})"
        case model.Entry(title, anchor, mark, source, inner):
            standing = _inline(mark, formulas)
            top = f"entry({string(title)}, {string(anchor)}, {standing}, {prose(source)})"
            whole = "{" + "\n".join([top, *(_block(each, formulas) for each in inner)]) + "}"
            is_finding = not block.keywords and len(inner) <= 2  # its plot stays on its page
            return f"together({whole})" if is_finding else whole
    assert_never(block)


def _unlinked(text: Text, anchor: str) -> Text:
    """Without links to the lines of the same lemma, which are close by and slow to make."""
    lemma = anchor.rpartition("-")[0]
    return tuple(
        part.text
        if isinstance(part, model.Link) and part.anchor.rpartition("-")[0] == lemma
        else part
        for part in text
    )


def _text(text: Text, formulas: Formulas) -> str:
    return "{" + "; ".join(["[]", *(_inline(part, formulas) for part in text)]) + "}"


def _inline(part: Inline, formulas: Formulas) -> str:
    match part:
        case str():
            return string(part)
        case model.Maths(box):
            return formulas.expression(box)
        case model.Code(text):
            return f"raw({string(text)})"
        case model.Link(text, anchor):
            return f"goto({string(anchor)}, {string(text)})"
        case model.Mark(text, tone):
            return f"verdict({string(text)}, {_colour(tone)})"
    assert_never(part)


def _drawing(drawing: model.Drawing) -> str:
    shapes = "; ".join(map(_shape, drawing.shapes))
    return f"block(width: {drawing.width:.1f}pt, height: {drawing.height:.1f}pt, {{{shapes}}})"


def _shape(shape: Shape) -> str:
    colour = _colour(shape.tone)
    match shape:
        case model.Stroke(points, _, width, dashed, filled):
            path = _array(f"({x:.1f}pt, {y:.1f}pt)" for x, y in points)
            return f"trace({path}, {colour}, {width}pt, {dashed:d}, {filled:d})"
        case model.Dot(x, y, radius, _, filled):
            return f"spot({x:.1f}pt, {y:.1f}pt, {radius:.1f}pt, {colour}, {filled:d})"
        case model.Label(x, y, text, align, _, anchor):
            content = f"link(label({string(anchor)}), {string(text)})" if anchor else string(text)
            return f"legend({x:.1f}pt, {y:.1f}pt, {align}, {colour}, {content})"
    assert_never(shape)
