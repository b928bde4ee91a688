"""Markdown with `$` maths, for GitHub and Jupyter. The graph is Mermaid, and plots are left out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Final, assert_never

from boundcheck.report import model
from boundcheck.report.maths.tex import tex
from boundcheck.report.model import Block, Inline, Report, Text

_SPECIAL: Final = re.compile(r"[\\`*_\[\]|#~$]|(?<=:)(?=//)")
_ENTITIES: Final = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\n": " ", "\r": " "})
_LIST_MARKER: Final = re.compile(r"^\s*(\d*)([-+=.)])")
_ALIGNMENTS: Final = {"l": ":--", "p": ":--", "r": "--:"}


def render(report: Report) -> str:
    parts = [f"# {_escape(report.title)}"]
    for section in report.sections:
        parts += [f"## {_anchor(section.anchor)}{_escape(section.title)}", blocks(section.blocks)]
    return "\n\n".join(parts) + "\n"


def blocks(items: Iterable[Block]) -> str:
    return "\n\n".join(part for block in items for part in _block(block))


def _escape(text: str) -> str:
    return _SPECIAL.sub(lambda found: "\\" + found[0], text.translate(_ENTITIES))


def _anchor(name: str) -> str:
    return f'<a id="{name}"></a>' if name else ""


def _block(block: Block) -> Iterator[str]:
    match block:
        case model.Paragraph(text, aside):
            yield "> " * aside + _sentence(text)
        case model.Heading(title, anchor):
            yield f"### {_anchor(anchor)}{_escape(title)}"
        case model.Table(columns, head, rows):
            cells = [
                map(_escape, head),
                map(_ALIGNMENTS.__getitem__, columns),
                *(map(_text, r) for r in rows),
            ]
            yield "\n".join(f"| {' | '.join(row)} |" for row in cells)
        case model.Figure():
            pass
        case model.Graph(nodes):
            yield "\n".join(_mermaid(nodes))
        case model.Claim(text, tag, anchor, mark, lines):
            yield _anchor(anchor) + _sentence(
                (f"{tag} " if tag else "", *text, *((" — ", mark) if mark else ()))
            )
            depths = [-1]
            for line in lines:  # a list cannot skip a level
                depths.append(min(line.depth, depths[-1] + 1))
            if items := [
                f"{'  ' * depth}- {_sentence((f'{line.tag} ' if line.tag else '', *line.text))}"
                for line, depth in zip(lines, depths[1:], strict=True)
            ]:
                yield "\n".join(items)
        case model.Entry(title, anchor, mark, source, inner):
            yield f"### {_anchor(anchor)}{_escape(title)}"
            yield _text((mark, " · ", *source) if source else (mark,))
            yield blocks(inner)
        case _:
            assert_never(block)


def _mermaid(nodes: Sequence[model.Node]) -> Iterator[str]:
    numbers = {node.anchor: number for number, node in enumerate(nodes)}
    yield "```mermaid\nflowchart LR"
    for number, node in enumerate(nodes):
        name = "".join(c if c.isalnum() else f"#{ord(c)};" for c in node.name)
        yield f'  n{number}["{name} ({node.standing.text})"]'
        yield f'  click n{number} "#{node.anchor}"'
        yield from (f"  n{numbers[anchor]} --> n{number}" for anchor in node.uses)
    yield "```"


def _sentence(text: Text) -> str:
    return _LIST_MARKER.sub(r"\1\\\2", _text(text)).strip()


def _text(text: Text) -> str:
    return "".join(map(_inline, text))


def _inline(part: Inline) -> str:
    match part:
        case str():
            return _escape(part)
        case model.Maths(box):
            return f"${tex(box)}$"
        case model.Code(text):
            # In a code span, neither a backslash nor an entity could keep a table's cell whole.
            return _escape(text) if re.search(r"[`|<\n\r]", text) else f"`{text}`"
        case model.Link(text, anchor):
            return f"[{_escape(text)}](#{anchor})"
        case model.Mark(text):
            return f"**{_escape(text)}**"
    assert_never(part)
