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


class Formulas:
    """Those of one document. Each is bound to a name, since a paper repeats most of them."""

    def __init__(self) -> None:
        self.bindings: list[str] = []
        self._wholes: dict[Box, str] = {}
        self._pieces: dict[Box, str] = {}

    def expression(self, box: Box) -> str:
        """Below the `bindings`, its value is the formula, which may break between its pieces."""
        if (found := self._wholes.get(box)) is None:
            found = self._wholes[box] = " + ".join(map(self._piece, pieces(box, boxes.PAPER)))
        return found

    def _piece(self, piece: Box) -> str:
        if (name := self._pieces.get(piece)) is None:
            name = self._pieces[piece] = f"piece{len(self.bindings)}"
            last = boxes.items_of(piece)[-1]
            gap = _GAPS.get(last.role) if isinstance(last, Atom) else None
            after = f" + h({gap}em, weak: true)" if gap else ""
            self.bindings.append(f"#let {name} = box($display({_maths(piece)})$){after}")
        return name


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
