"""Boxes as TeX that pdflatex, MathJax and KaTeX all read, and a user's text as TeX."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import Final, assert_never

from boundcheck.report.maths import boxes
from boundcheck.report.maths.boxes import THIN, Atom, Box, Role, is_tall, names_function, pieces
from boundcheck.report.maths.names import ACCENTS, GREEK

_COMMANDS: Final = (
    "≤le ≥ge ≠ne ⋅cdot ·cdot ×times ⟹implies ↦mapsto ∈in ∉notin ∞infty ¬neg ∀forall ∃exists ∑sum "
    "∏prod ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ′prime ⋯cdots ≈approx ≲lesssim ≳gtrsim →to ⇒Rightarrow "
    "∩cap ∪cup ⊂subset ⊆subseteq ⊕oplus ∖setminus ∅emptyset ±pm √surd ∇nabla ∂partial ∫int ∼sim "
    "∧wedge ∨vee ‖Vert ⟨langle ⟩rangle ≪ll ≫gg {lbrace }rbrace …dots"
)
_SYMBOLS: Final = {
    **{letter: f"\\{name} " for name, letter in GREEK.items()},
    **{entry[0]: f"\\{entry[1:]} " for entry in _COMMANDS.split()},
    **{"ο": "o", "−": "-", "∗": "\\ast ", "𝟏": "\\mathbf{1}", "𝔼": "\\mathbb{E}"},
    **{"ℤ": "\\mathbb{Z}", "ℝ": "\\mathbb{R}", "ℕ": "\\mathbb{N}"},
}
_TEXT: Final = {
    **{special: f"\\{special}" for special in "#$%&_{}"},
    **{"\\": "\\textbackslash{}", "^": "\\textasciicircum{}", "~": "\\textasciitilde{}"},
    **{"<": "\\textless{}", ">": "\\textgreater{}", "|": "\\textbar{}", "[": "{[}", "]": "{]}"},
    **{"-": "-{}", "`": "\\textasciigrave{}", "\u00a0": "~", "′": "$'$", "…": "\\dots{}"},
    **{
        "–": "--",
        "—": "---",
        "“": "``",
        "”": "''",
        "‘": "`",
        "’": "'",
        "§": "\\S{}",
        "†": "\\dag{}",
        "‡": "\\ddag{}",
        "\u2003": "\\quad{}",
    },
    **{"ß": "\\ss{}", "ø": "\\o{}", "Ø": "\\O{}", "ł": "\\l{}", "Ł": "\\L{}", "æ": "\\ae{}"},
}
_COMBINING: Final = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
_TEXT_ACCENTS: Final = dict(zip(_COMBINING, "`'^~=u.\"rHvc", strict=True))
_FUNCTIONS: Final = re.compile("ln|log|exp|max|min|sinh?|cosh?|tanh|sup|Pr")
_NEEDLESS_SPACE: Final = re.compile(r" (?= )|(?<=[a-zA-Z]) (?=[(),/!\]]|\\,|\\text)")
_CHARACTER: Final = re.compile("(.)([\u0300-\u036f]*)", re.DOTALL)


@lru_cache(maxsize=1 << 12)
def tex_text(text: str) -> str:
    """Text that stays text. A character that pdflatex lacks is shown by its code point."""
    found = _CHARACTER.findall(unicodedata.normalize("NFD", text).replace("=\u0338", "≠"))
    return re.sub(r"-\{\}(?!-)", "-", "".join(_character(*each) for each in found))


def _character(base: str, marks: str) -> str:
    if base in _SYMBOLS and base not in _TEXT:
        symbol = _SYMBOLS[base].strip()
        for mark in marks:
            symbol = f"\\{ACCENTS[mark]}{{{symbol}}}" if mark in ACCENTS else f"\\not{symbol}"
        return f"\\ensuremath{{{symbol}}}"
    plain = unicodedata.normalize("NFKC", base)
    if base in _TEXT or (base.isascii() and base.isprintable()):
        text = _TEXT.get(base, base)
    elif plain != base and not base.isspace():
        kind = unicodedata.decomposition(base).split()[0]
        wrap = {"<super>": "\\textsuperscript", "<sub>": "\\textsubscript"}.get(kind, "")
        text = f"{wrap}{{{tex_text(plain)}}}"
    else:
        text = " " if base.isspace() else f"{{[}}U+{ord(base):04X}{{]}}"
    for mark in marks:
        text = f"\\{_TEXT_ACCENTS[mark]}{{{text}}}" if mark in _TEXT_ACCENTS else text
    return text


def tex(box: Box) -> str:
    """For MathJax and KaTeX, which take any Unicode and have few text commands."""
    return _finished(_Printer(lambda name: name.replace("_", "\\_")).print(box).strip())


def tex_for_paper(box: Box) -> str:
    """For pdflatex, with leave to break a long formula."""
    printer = _Printer(tex_text)
    parts = [printer.print(piece).strip() for piece in pieces(box, boxes.PAPER)]
    # TeX breaks after operators of its own accord.
    whole = " ".join(
        part + "\\allowbreak" * (part.endswith((",", " }")) and index < len(parts))
        for index, part in enumerate(parts, 1)
    )
    return _finished(whole)


def _finished(source: str) -> str:
    """Without needless spaces. A times sign keeps its spacing where its operand is text."""
    source = _NEEDLESS_SPACE.sub("", source)
    return "{}" * source.startswith("\\times") + source + "{}" * source.endswith("\\times")


class _Printer:
    def __init__(self, escape: Callable[[str], str]) -> None:
        self._escape = escape

    def print(self, box: Box) -> str:
        match box:
            case Atom():
                return self._atom(box)
            case boxes.Row(items):
                # TeX has its own space beside an operator's name.
                padded = (THIN, *items, THIN)
                return "".join(
                    self.print(item)
                    for before, item, after in zip(padded, items, padded[2:], strict=False)
                    if item != THIN or not (names_function(before) or names_function(after))
                )
            case boxes.Stack(top, bottom, bar, small):
                command = "binom" if not bar else "tfrac" if small else "frac"
                return f"\\{command}{self._group(top)}{self._group(bottom)}"
            case boxes.Script(base, below, above):
                lower = f"_{self._group(below)}" if below else ""
                upper = f"^{self._group(above)}" if above else ""
                return self.print(base).strip() + lower + ("'" if upper == "^{\\prime}" else upper)
            case boxes.Radical(body):
                return f"\\sqrt{self._group(body)}"
            case boxes.Fence(opening, body, closing):
                left, right = _fence(opening, True), _fence(closing, False)
                if is_tall(body):
                    return f"\\left{left}{self.print(body)}\\right{right}"
                return f"{left}{self.print(body)}{right}"
            case boxes.Delimiter(text, opens, tall):
                return ("\\bigg" + "rl"[opens]) * tall + _fence(text, opens)
            case boxes.Accent(base, mark):
                return f"\\{mark}{self._group(base)}"
            case boxes.Choice(rows):
                lines = " \\\\ ".join(" & ".join(map(self.print, each)) for each in rows)
                return f"\\begin{{cases}}{lines}\\end{{cases}}"
        assert_never(box)

    def _group(self, box: Box) -> str:
        return f"{{{self.print(box).strip()}}}"

    def _atom(self, atom: Atom) -> str:
        text = atom.text
        match atom.role:
            case Role.SPACE:
                return "\\,"
            case Role.FUNCTION:
                return f"\\{text} " if _FUNCTIONS.fullmatch(text) else f"\\operatorname{{{text}}}"
            case Role.WORD:
                return f"\\text{{ {text} }}"
            case Role.NAME if text.isascii():
                return "\\mathrm{" + text.replace("_", "\\_") + "}"
            case Role.NAME | Role.LETTER if not text.isascii() and text not in _SYMBOLS:
                return f"\\text{{{self._escape(text)}}}"
            case Role.LETTER if text.isascii():
                return f"{text} "  # so that the source shows a product, and no word
            case Role.BINARY | Role.RELATION:
                return f" {_SYMBOLS.get(text, text).strip()} "
        return ", " if atom.role is Role.COMMA else _SYMBOLS.get(text, text)


def _fence(text: str, opens: bool) -> str:
    return ("\\lvert " if opens else "\\rvert ") if text == "|" else _SYMBOLS.get(text, text)
