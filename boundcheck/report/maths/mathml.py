"""Boxes as MathML Core."""

import re
from html import escape
from typing import Final, assert_never

from boundcheck.report.maths.boxes import (
    Accent,
    Atom,
    Box,
    Choice,
    Delimiter,
    Fence,
    Radical,
    Role,
    Row,
    Script,
    Stack,
    is_tall,
    pieces,
)

_MARKS: Final = {"hat": "ˆ", "tilde": "˜", "bar": "¯"}
# Quotes, and the form of an operator that has both neighbours. They would add a tenth to a page.
_NEEDLESS: Final = re.compile(r'(?<!<math><mo) form="infix"(?!>.</mo></math>)|(?<==)"([\w.]+)"')
_TIGHT: Final = ' lspace="0" rspace="0"'


def mathml(box: Box) -> str:
    """Browsers break no line within a `<math>` element, so each piece has its own."""
    whole = "<wbr>".join(f"<math>{_inside(piece)}</math>" for piece in pieces(box))
    return _NEEDLESS.sub(r"\1", whole)


def _inside(box: Box, script: bool = False) -> str:
    return "".join(
        _element(item, script) for item in (box.items if isinstance(box, Row) else [box])
    )


def _element(box: Box, script: bool = False) -> str:
    match box:
        case Atom():
            return _atom(box, script)
        case Row():
            return f"<mrow>{_inside(box, script)}</mrow>"
        case Stack(top, bottom, bar, small):
            parts = _element(top, script) + _element(bottom, script)
            if bar:
                return f"<mfrac{' class=small' * small}>{parts}</mfrac>"
            return f'<mrow><mo>(</mo><mfrac linethickness="0">{parts}</mfrac><mo>)</mo></mrow>'
        case Script(base, below, above, limits):
            lower, upper = ("under", "over") if limits else ("sub", "sup")
            tag = "m" + lower * (below is not None) + upper * (above is not None)
            scripts = "".join(_element(part, True) for part in (below, above) if part)
            return f"<{tag}>{_element(base, script)}{scripts}</{tag}>"
        case Radical(body):
            return f"<msqrt>{_inside(body, script)}</msqrt>"
        case Fence(opening, body, closing):
            tag = "mo" if is_tall(body) else "mi"  # only an operator stretches
            start = tag + _TIGHT * (tag == "mo" and opening == "|")
            inside = _inside(body, script)
            return f"<mrow><{start}>{opening}</{tag}>{inside}<{start}>{closing}</{tag}></mrow>"
        case Delimiter(text, _, tall):
            if not tall:
                return f'<mo stretchy="false"{_TIGHT}>{text}</mo>'
            strut = '<mspace height="1.25em" depth="0.75em"></mspace>'
            return f'<mrow><mo stretchy="true"{_TIGHT}>{text}</mo>{strut}</mrow>'
        case Accent(base, mark):
            return f'<mover accent="true">{_element(base)}<mi>{_MARKS[mark]}</mi></mover>'
        case Choice(rows):
            cells = (
                f"<mtd>{_inside(value)}</mtd><mtd>{_inside(when)}</mtd>" for value, when in rows
            )
            table = "".join(f"<mtr>{each}</mtr>" for each in cells)
            return f"<mrow><mo>{{</mo><mtable>{table}</mtable></mrow>"
    assert_never(box)


def _atom(atom: Atom, script: bool) -> str:
    text = escape(atom.text)
    match atom.role:
        case Role.LETTER:
            upright = "Α" <= text <= "Ω"
            return f'<mi mathvariant="normal">{text}</mi>' if upright else f"<mi>{text}</mi>"
        case Role.NUMBER:
            return f"<mn>{text}</mn>"
        case Role.NAME | Role.FUNCTION:
            return f"<mi>{text}</mi>" if text[1:] else f'<mi mathvariant="normal">{text}</mi>'
        case Role.WORD:
            return f"<mtext>\u00a0{text}\u00a0</mtext>"
        case Role.SPACE:
            return '<mspace width="0.17em"></mspace>'
        case Role.SIGN if text == "′":
            return f"<mo class=prime{_TIGHT}>′</mo>"
        case Role.LARGE:
            return f"<mo>{text}</mo>"
        case _ if script or atom.role is Role.SIGN:
            return f"<mo{_TIGHT}>{text}</mo>"
        case _:
            return f'<mo form="infix">{text}</mo>'
