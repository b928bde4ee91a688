"""Boxes as Typst maths. Whatever an author named is written as a string, never as markup."""

from functools import lru_cache
from typing import Final, assert_never

from boundcheck.report.maths import boxes
from boundcheck.report.maths.boxes import Atom, Box, Role, is_tall, pieces

_MARKS: Final = {"hat": "hat", "tilde": "tilde", "bar": "macron"}
_JOINT: Final = "/**/"  # a space would be printed beside a name or a bar
_GAPS: Final = {Role.RELATION: 0.28, Role.BINARY: 0.22, Role.COMMA: 0.17}


@lru_cache(maxsize=1 << 12)
def string(text: str) -> str:
    escaped = (c if c.isprintable() and c not in '\\"' else f"\\u{{{ord(c):x}}}" for c in text)
    return f'"{"".join(escaped)}"'


def typst(box: Box) -> str:
    """An expression whose value is the formula, which may break between its pieces."""
    parts = []
    for piece in pieces(box, boxes.PAPER):
        last = boxes.items_of(piece)[-1]
        parts.append(f"box($display({_maths(piece)})$)")
        if isinstance(last, Atom) and last.role in _GAPS:
            parts.append(f"h({_GAPS[last.role]}em, weak: true)")
    return " + ".join(parts)


def _maths(box: Box) -> str:
    match box:
        case Atom():
            return _atom(box)
        case boxes.Row(items):
            return _JOINT.join(map(_maths, items))
        case boxes.Stack(top, bottom, bar, small):
            stack = f"{'frac' if bar else 'binom'}({_maths(top)}, {_maths(bottom)})"
            return f"inline({stack})" if small else stack
        case boxes.Script(base, below, above):
            scripts = [f", {at}: {_maths(s)}" for at, s in (("b", below), ("t", above)) if s]
            return f"attach({_maths(base)}{''.join(scripts)})"
        case boxes.Radical(body):
            return f"sqrt({_maths(body)})"
        case boxes.Fence(opening, body, closing):
            inside = _JOINT.join([_fence(opening, True), _maths(body), _fence(closing, False)])
            return f"lr({inside})" if is_tall(body) else inside
        case boxes.Delimiter(text, opens, tall):
            stretched = f"stretch(\\{text}, size: #2.1em)"
            return f'class("normal", {stretched})' if tall else _fence(text, opens)
        case boxes.Accent(base, mark):
            return f"{_MARKS[mark]}({_maths(base)})"
        case boxes.Choice(rows):
            return f"cases({', '.join(' & '.join(map(_maths, each)) for each in rows)})"
    assert_never(box)


def _fence(text: str, opens: bool) -> str:
    return f'class("{"opening" if opens else "closing"}", \\{text})'


def _atom(atom: Atom) -> str:
    text = atom.text
    match atom.role:
        case Role.SPACE:
            return "thin"
        case Role.NUMBER:
            return text
        case Role.LETTER if text.isascii() or "Α" <= text <= "ϵ" or text == "ℓ":
            return text
        case Role.LETTER | Role.NAME | Role.FUNCTION:
            upright = f'class("normal", upright({string(text)}))'
            return "sup" if text == "sup" and atom.role is Role.FUNCTION else upright
        case Role.WORD:
            return f'class("normal", {string(f"{chr(160)}{text}{chr(160)}")})'
        case Role.SIGN:
            return f'class("normal", \\{text})'
    return f"\\{text}"
