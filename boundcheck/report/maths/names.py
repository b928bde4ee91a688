"""An author's names as symbols: `eps_tilde_k'` is a primed ε with a tilde and a subscript."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from typing import Final

from boundcheck.report.maths.boxes import COMMA, Accent, Atom, Box, Role, Script, row

_SMALL: Final = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi o pi rho "
    "varsigma sigma tau upsilon varphi chi psi omega"
)
_CAPITAL: Final = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
# By their names in TeX.
GREEK: Final = {
    **dict(zip(_SMALL.split(), "αβγδεζηθικλμνξοπρςστυφχψω", strict=True)),
    **dict(zip(_CAPITAL.split(), "ΓΔΘΛΞΠΣΥΦΨΩ", strict=True)),
    **{"epsilon": "ϵ", "phi": "ϕ", "vartheta": "ϑ", "varrho": "ϱ", "varpi": "ϖ", "ell": "ℓ"},
}
ACCENTS: Final = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0305": "bar"}
_SPELLINGS: Final = {**GREEK, "eps": "ε", "o": "o"}
_RAISED: Final = {"prime": "′", "star": "∗", "plus": "+", "minus": "−"}
_WORD: Final = re.compile("[a-z]{2}|.{3,}")  # so that err_S has a subscript, and round_up none


@lru_cache(maxsize=1 << 12)
def symbol(name: str) -> Box:
    stem, *parts = name.replace("'", "_prime").split("_")
    base = _letter(stem)
    is_word = base is None and any(
        _WORD.fullmatch(part) and part not in (*_RAISED, *ACCENTS.values()) for part in parts
    )
    if is_word or not stem or "" in parts or ("'" in name.rstrip("'") and base is None):
        return verbatim(name)
    base = base or verbatim(stem)
    below: list[Box] = []
    above: list[Box] = []
    for part in parts:
        if part in ACCENTS.values():
            base = Accent(base, part)
        elif part in _RAISED:
            above.append(Atom(Role.SIGN, _RAISED[part]))
        else:
            index = Atom(Role.NUMBER, part) if part.isascii() and part.isdigit() else _letter(part)
            below += [COMMA] * bool(below) + [index or verbatim(part)]
    if not below and not above:
        return base
    return Script(base, row(*below) if below else None, row(*above) if above else None)


def verbatim(name: str) -> Atom:
    return Atom(Role.NAME, name)


@lru_cache(maxsize=1 << 12)
def lookalikes(names: frozenset[str]) -> frozenset[str]:
    """The spelled-out names that would pass for another, as `eps` does beside `ε`."""
    counts = Counter(map(symbol, names))
    return frozenset(name for name in names if counts[symbol(name)] > 1 and name.isascii())


def _letter(text: str) -> Box | None:
    spelled = unicodedata.normalize("NFD", _SPELLINGS.get(text, text))
    letter, marks = spelled[:1], spelled[1:]
    if not letter.isalpha() or any(mark not in ACCENTS for mark in marks):
        return None
    box: Box = Atom(Role.LETTER, letter)
    for mark in marks:
        box = Accent(box, ACCENTS[mark])
    return box
