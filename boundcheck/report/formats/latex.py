"""A LaTeX document for pdflatex. Its body defines no macros, so any part can go in an appendix."""

from collections.abc import Iterable, Iterator
from typing import Final, assert_never

from boundcheck.report import model
from boundcheck.report.maths.tex import tex_for_paper, tex_text
from boundcheck.report.model import COLOURS, LABEL_SIZE, Block, Inline, Report, Shape, Text, Tone

_PREAMBLE: Final = r"""\documentclass[10pt]{article}
\usepackage[a4paper,margin=22mm]{geometry}
\usepackage[T1]{fontenc}
\usepackage{lmodern}
% What follows needs these packages.
\usepackage{amsmath,amssymb,array,longtable,tikz}
\usepackage[hidelinks]{hyperref}
\begin{document}"""
_OPENING: Final = r"""% Paste from here, or copy any one lemma into a group like this.
\begingroup\raggedright\parindent=0pt\parskip=3pt\lineskiplimit=2pt\lineskip=3pt"""
_ANCHORS: Final = {0: "west", 0.5: "center", 1: "east"}
_TABLE: Final = r"{\small\renewcommand{\arraystretch}{1.15}"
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
        case model.Paragraph(text, aside):
            yield rf"{{\small {_text(text)}\par}}" if aside else _text(text)
        case model.Heading(title, anchor):
            yield rf"\subsection*{{{_target(anchor)}{tex_text(title)}}}"
        case model.Table(columns, head, rows):
            layout = columns.replace("p", _WRAPPED % max(0.28, 0.74 - 0.09 * len(columns)))
            top = " & ".join(rf"\textbf{{{tex_text(each)}}}" for each in head)
            body = "".join(" & ".join(map(_text, cells)) + " \\\\\n" for cells in rows)
            opening = f"{_TABLE}\\begin{{longtable}}[l]{{{layout}}}\n\\hline\n{top} \\\\\n"
            yield f"{opening}\\hline\n{body}\\hline\n\\end{{longtable}}}}"
        case model.Figure(drawings, caption):
            pictures = "".join(map(_picture, drawings))
            below = rf"\nobreak\footnotesize {_text(caption)}\par"
            yield rf"{{\smallskip\leftskip=2.4em{pictures}\par{below}}}"
        case model.Graph(_, drawings):
            strips = "\\par\\nointerlineskip\n".join(map(_picture, drawings))
            yield f"{{\\parskip=0pt\n{strips}\\par}}"
        case model.Claim(text, tag, anchor, mark, lines):
            label = rf"\leavevmode\llap{{\makebox[2.4em][l]{{{_target(anchor)}{tag}}}}}"
            verdict = rf"\quad\hspace*{{\fill}}{_inline(mark)}" if mark else ""
            says = rf"{{\leftskip=2.4em{label}{_text(text)}{verdict}\par}}"
            yield "\n".join([says + "\\nobreak" * bool(lines), *map(_line, lines)])
        case model.Entry(title, anchor, mark, source, inner):
            yield rf"\subsubsection*{{{_target(anchor)}{tex_text(title)}}}"
            yield rf"{{\footnotesize {_text((mark, ' · ', *source))}\par}}\nobreak"
            yield from _blocks(inner)
        case _:
            assert_never(block)


def _line(line: model.Line) -> str:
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
        case model.Maths(box):
            return f"$\\displaystyle {tex_for_paper(box)}$"
        case model.Code(text):
            return rf"\texttt{{{_inline(text)}}}"
        case model.Link(text, anchor):
            return rf"\hyperlink{{bc-{anchor}}}{{{tex_text(text)}}}"
        case model.Mark(text, tone):
            return rf"\mbox{{\footnotesize\sffamily\color{_colour(tone)}{tex_text(text)}}}"
    assert_never(part)


def _picture(drawing: model.Drawing) -> str:
    font = rf"\sffamily\fontsize{{{LABEL_SIZE}}}{{{LABEL_SIZE}}}\selectfont"
    return "\n".join(
        [
            rf"\begin{{tikzpicture}}[x=1pt,y=-1pt,inner sep=0pt,font={font}]",
            rf"\useasboundingbox (0,0) rectangle {_point(drawing.width, drawing.height)};",
            *map(_shape, drawing.shapes),
            r"\end{tikzpicture}",
        ]
    )


def _point(x: float, y: float) -> str:
    return f"({x:.1f},{y:.1f})"


def _shape(shape: Shape) -> str:
    colour = f"color={_colour(shape.tone)}"
    match shape:
        case model.Stroke(points, _, width, dashed, filled):
            look = f"{colour},line width={width}pt{',dashed' * dashed}{',fill' * filled}"
            return rf"\draw[{look}] {'--'.join(_point(*each) for each in points)};"
        case model.Dot(x, y, radius, _, filled):
            look = f"{colour},line width=.9pt,{'fill' if filled else 'fill=white'}"
            return rf"\draw[{look}] {_point(x, y)} circle ({radius:.1f}pt);"
        case model.Label(x, y, text, align, _, anchor):
            content = _inline(model.Link(text, anchor)) if anchor else tex_text(text)
            look = f"{colour},anchor={_ANCHORS[align]}"
            return rf"\node[{look}] at {_point(x, y)} {{\strut {content}}};"
    assert_never(shape)
