"""A LaTeX document for pdflatex. Its body defines no macros, so any part can go in an appendix."""

from collections.abc import Iterable, Iterator
from typing import Final, assert_never

from boundcheck.report.maths.tex import tex_for_paper, tex_text
from boundcheck.report.model import (
    COLOURS,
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
    Shape,
    Stroke,
    Table,
    Text,
    Tone,
)

_PREAMBLE: Final = r"""\documentclass[10pt]{article}
\usepackage[a4paper,margin=22mm]{geometry}
\usepackage[T1]{fontenc}
\usepackage{lmodern}
% What follows needs these packages. Without hyperref, delete \hyperlink and \hypertarget.
\usepackage{amsmath,amssymb,array,longtable,tikz}
\usepackage[hidelinks]{hyperref}
\begin{document}"""
_OPENING: Final = r"""% Paste from here, or copy any one lemma into a group like this.
\begingroup\raggedright\parindent=0pt\parskip=3pt\lineskiplimit=2pt\lineskip=3pt"""
_ANCHORS: Final = {0: "west", 0.5: "center", 1: "east"}
_WRAPPED: Final = r">{\raggedright\arraybackslash}p{%.2f\linewidth}"


def render(report: Report) -> str:
    parts = [_PREAMBLE, rf"{{\LARGE\bfseries\noindent {tex_text(report.title)}\par}}", _OPENING]
    for section in report.sections:
        parts.append(rf"\section*{{{_target(section.anchor)}{tex_text(section.title)}}}")
        parts += _blocks(section.blocks)
    return "\n\n".join([*parts, "\\endgroup\n% Paste to here.\n\\end{document}\n"])


def _target(anchor: str) -> str:
    return rf"\hypertarget{{bc-{anchor}}}{{}}" if anchor else ""


def _blocks(blocks: Iterable[Block]) -> list[str]:
    return [part for block in blocks for part in _block(block)]


def _block(block: Block) -> Iterator[str]:
    match block:
        case Paragraph(text, aside):
            yield rf"{{\small {_text(text)}\par}}" if aside else _text(text)
        case Heading(title, anchor):
            yield rf"\subsection*{{{_target(anchor)}{tex_text(title)}}}"
        case Table(columns, head, rows):
            layout = columns.replace("p", _WRAPPED % max(0.28, 0.74 - 0.09 * len(columns)))
            top = " & ".join(rf"\textbf{{{tex_text(each)}}}" for each in head)
            body = "".join(" & ".join(map(_text, cells)) + " \\\\\n" for cells in rows)
            yield (
                f"{{\\small\\begin{{longtable}}[l]{{{layout}}}\n\\hline\n{top} \\\\\n\\hline\\endhead\n"
                f"{body}\\hline\n\\end{{longtable}}}}"
            )
        case Figure(drawings, caption):
            pictures = "".join(map(_picture, drawings))
            yield f"{{\\smallskip\\leftskip=2.4em{pictures}\\par\\nobreak\\footnotesize {_text(caption)}\\par}}"
        case Graph(_, drawings):
            strips = "\\par\\nointerlineskip\n".join(map(_picture, drawings))
            yield f"{{\\parskip=0pt\n{strips}\\par}}"
        case Claim(text, tag, anchor, mark, lines):
            label = rf"\leavevmode\llap{{\makebox[2.4em][l]{{{_target(anchor)}{tag}}}}}"
            verdict = rf"\quad\hspace*{{\fill}}{_inline(mark)}" if mark else ""
            says = rf"{{\leftskip=2.4em{label}{_text(text)}{verdict}\par}}"
            yield "\n".join([says + "\\nobreak" * bool(lines), *map(_line, lines)])
        case Entry(title, anchor, mark, source, inner):
            yield rf"\subsubsection*{{{_target(anchor)}{tex_text(title)}}}"
            yield rf"{{\footnotesize {_text((mark, ' · ', *source))}\par}}\nobreak"
            yield from _blocks(inner)
        case _:
            assert_never(block)


def _line(line: Line) -> str:
    indent = 3.6 + 1.4 * line.depth + 1.8 * bool(line.tag)
    tag = rf"\leavevmode\llap{{\makebox[1.8em][l]{{{line.tag}}}}}" if line.tag else ""
    return rf"{{\small\parskip=1pt\leftskip={indent:.1f}em {tag}{_text(line.text)}\par}}"


def _text(text: Text) -> str:
    return "".join(map(_inline, text))


def _colour(tone: Tone) -> str:
    red, green, blue = bytes.fromhex(COLOURS[tone])
    return f"{{rgb,255:red,{red};green,{green};blue,{blue}}}"


def _inline(part: Inline) -> str:
    match part:
        case str():
            return tex_text(part).replace("\\_", "\\_\\allowbreak ")
        case Maths(box):
            return f"$\\displaystyle {tex_for_paper(box)}$"
        case Code(text):
            return rf"\texttt{{{_inline(text)}}}"
        case Link(text, anchor):
            return rf"\hyperlink{{bc-{anchor}}}{{{tex_text(text)}}}"
        case Mark(text, tone):
            return rf"\mbox{{\footnotesize\sffamily\color{_colour(tone)}{tex_text(text)}}}"
    assert_never(part)


def _picture(drawing: Drawing) -> str:
    return "\n".join(
        [
            r"\begin{tikzpicture}[x=1pt,y=-1pt,inner sep=0pt,font=\sffamily\fontsize{8}{8}\selectfont]",
            rf"\useasboundingbox (0,0) rectangle ({drawing.width:.1f},{drawing.height:.1f});",
            *map(_shape, drawing.shapes),
            r"\end{tikzpicture}",
        ]
    )


def _shape(shape: Shape) -> str:
    colour = f"color={_colour(shape.tone)}"
    match shape:
        case Stroke(points, _, width, dashed, filled):
            path = "--".join(f"({x:.1f},{y:.1f})" for x, y in points)
            return rf"\draw[{colour},line width={width}pt{',dashed' * dashed}{',fill' * filled}] {path};"
        case Dot(x, y, radius, _, filled):
            fill = "fill" if filled else "fill=white"
            return rf"\draw[{colour},{fill},line width=.9pt] ({x:.1f},{y:.1f}) circle ({radius:.1f}pt);"
        case Label(x, y, text, align, _, anchor):
            content = _inline(Link(text, anchor)) if anchor else tex_text(text)
            return rf"\node[{colour},anchor={_ANCHORS[align]}] at ({x:.1f},{y:.1f}) {{\strut {content}}};"
    assert_never(shape)
