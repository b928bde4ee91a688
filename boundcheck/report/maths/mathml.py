"""Boxes as MathML Core, in few bytes: a report has some ten thousand formulas."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from html import escape
from itertools import groupby
from typing import Final, assert_never

from boundcheck.report.maths import boxes
from boundcheck.report.maths.boxes import Atom, Box, Role

_MARKS: Final = {"hat": "ˆ", "tilde": "˜", "bar": "¯"}
_ITALICS: Final = {"h": "ℎ"} | {
    chr(int(upright.split()[1], 16)): italic
    for italic in map(chr, (*range(0x1D434, 0x1D468), *range(0x1D6FC, 0x1D71C)))
    if (upright := unicodedata.decomposition(italic))
}
# Browsers make no italic correction, and these letters would touch a closing bracket.
_OVERHANG: Final = re.compile(f"(?<=[{''.join(map(_ITALICS.__getitem__, 'FPTVWY'))}])(?=[])])")
_THIN: Final = "\u00a0"  # the style sheet narrows it
# Beside spaces alone, a bracket would take its height from the row outside.
_STRUT: Final = '<mspace height=1.25em depth=".75em"/><mi/>'
_TIGHT: Final = " lspace=0 rspace=0"
# Alone, an operator that ends a formula would be taken for a postfix one, which has no spaces.
_NEEDLESS_FORM: Final = re.compile(r"(?<!<math><mo) form=infix(?!>[^<]*</mo></math>)")


@lru_cache(maxsize=1 << 12)
def mathml(box: Box) -> str:
    """Browsers break no line within a `<math>` element, so each piece has its own."""
    whole = "<wbr>".join(
        f"<math>{_inside(piece)}</math>" for piece in boxes.pieces(box, boxes.PHONE)
    )
    return _NEEDLESS_FORM.sub("", whole)


def _inside(box: Box, script: bool = False) -> str:
    """Neighbours that need no layout, as in f(x, y), share one element."""
    parts = []
    for is_plain, group in groupby(_flattened(box), key=lambda item: _plain(item) is not None):
        if len(run := list(group)) > 1 and is_plain:
            text = _OVERHANG.sub(_THIN, "".join(filter(None, map(_plain, run))))
            parts.append(f"<mi>{text}</mi>")
        else:
            parts += [_element(item, script) for item in run]
    return "".join(parts)


def _flattened(box: Box) -> Iterator[Box]:
    """With brackets that need not stretch as symbols like any other."""
    for item in boxes.items_of(box):
        if isinstance(item, boxes.Fence) and item.opening != "|" and not boxes.is_tall(item.body):
            yield Atom(Role.SIGN, item.opening)
            yield from _flattened(item.body)
            yield Atom(Role.SIGN, item.closing)
        elif isinstance(item, boxes.Delimiter) and not item.tall:
            yield Atom(Role.SIGN, item.text)
        else:
            yield item


def _plain(box: Box) -> str | None:
    return _as_text(box.role, box.text) if isinstance(box, Atom) else None


@lru_cache(maxsize=1 << 12)
def _as_text(role: Role, text: str) -> str | None:
    match role:
        case Role.LETTER:
            return text if "Α" <= text <= "Ω" else _ITALICS.get(text)
        case Role.NUMBER | Role.NAME | Role.FUNCTION | Role.SIGN if text != "′":
            return escape(text)
        case Role.COMMA | Role.SPACE:
            return text + _THIN
    return None


def _element(box: Box, script: bool = False) -> str:
    match box:
        case Atom():
            return _atom(box.role, box.text, script)
        case boxes.Script(base, below, above, limits):
            lower, upper = ("under", "over") if limits else ("sub", "sup")
            tag = "m" + lower * (below is not None) + upper * (above is not None)
            scripts = "".join(_element(part, True) for part in (below, above) if part)
            return f"<{tag}>{_element(base, script)}{scripts}</{tag}>"
        case boxes.Row():
            return f"<mrow>{_inside(box, script)}</mrow>"
        case boxes.Stack(top, bottom, bar, small):
            parts = _element(top, script) + _element(bottom, script)
            if bar:
                return f"<mfrac{' class=small' * small}>{parts}</mfrac>"
            return f"<mrow><mo>(</mo><mfrac linethickness=0>{parts}</mfrac><mo>)</mo></mrow>"
        case boxes.Radical(body):
            return f"<msqrt>{_inside(body, script)}</msqrt>"
        case boxes.Fence(opening, body, closing):
            tag = "mo" if boxes.is_tall(body) else "mi"  # only an operator stretches
            start = tag + _TIGHT * (tag == "mo" and opening == "|")
            inside = _inside(body, script)
            return f"<mrow><{start}>{opening}</{tag}>{inside}<{start}>{closing}</{tag}></mrow>"
        case boxes.Delimiter(text, _, False):
            return f"<mi>{text}</mi>"
        case boxes.Delimiter(text):
            start = "mo" + f" stretchy=true{_TIGHT}" * (text == "|")
            return f"<mrow><{start}>{text}</mo>{_STRUT}</mrow>"
        case boxes.Accent(base, mark):
            return f"<mover accent=true>{_element(base)}<mi>{_MARKS[mark]}</mi></mover>"
        case boxes.Choice(rows):
            cells = (
                f"<mtd>{_inside(value)}</mtd><mtd>{_inside(when)}</mtd>" for value, when in rows
            )
            table = "".join(f"<mtr>{each}</mtr>" for each in cells)
            return f"<mrow><mo>{{</mo><mtable>{table}</mtable></mrow>"
    assert_never(box)


@lru_cache(maxsize=1 << 12)
def _atom(role: Role, plain: str, script: bool) -> str:
    text = escape(plain)
    match role:
        case Role.LETTER | Role.NAME | Role.FUNCTION:
            upright = "Α" <= text <= "Ω" if role is Role.LETTER else len(text) == 1
            return f"<mi{' mathvariant=normal' * upright}>{text}</mi>"
        case Role.NUMBER:
            return f"<mn>{text}</mn>"
        case Role.WORD:
            return f"<mtext>\u00a0{text}\u00a0</mtext>"
        case Role.SPACE:
            return '<mspace width=".17em"/>'
        case Role.LARGE:
            return f"<mo>{text}</mo>"
        case _ if script or role is Role.SIGN:  # an operator would have spaces round it
            return f"<mi{' class=prime' * (text == '′')}>{text}</mi>"
        case _:
            return f"<mo form=infix>{text}</mo>"
