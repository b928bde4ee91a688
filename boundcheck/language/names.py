"""The built-in names, and the spelling of an author's own."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from itertools import chain
from typing import Final

from boundcheck.logic.terms import PI, E, Op

CONSTANTS: Final = {"e": E, "pi": PI}
FUNCTIONS: Final = {
    op.value: op
    for op in (
        *(Op.LN, Op.LOG2, Op.LOG10, Op.EXP, Op.SQRT, Op.ABS, Op.MAX, Op.MIN, Op.FLOOR, Op.CEIL),
        *(Op.SIN, Op.COS, Op.SINH, Op.COSH, Op.TANH, Op.FACTORIAL, Op.BINOM),
    )
} | {"log": Op.LN, "log_2": Op.LOG2, "log_10": Op.LOG10}

SUBSCRIPTS: Final = "₀₁₂₃₄₅₆₇₈₉ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ"
PRIMES: Final = {"'": "'", "’": "'", "′": "'", "″": "''", "‴": "'''"}

_SUBSCRIPT_RUN: Final = re.compile(f"_?([{SUBSCRIPTS}]+)")
_ACCENTS: Final = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0305": "bar"}
_LETTER_VARIANTS: Final = {"ς": "varsigma", "ϑ": "vartheta", "ϱ": "varrho", "ℓ": "ell"}
_MOST_CANDIDATES: Final = 500  # so that a file full of errors is still read in linear time


def canonical(typed: str) -> str:
    """One spelling for a name however it was pasted: `𝑥₁′` is `x_1'`.

    Letters that a paper may tell apart, such as ϵ and ε or a bold and a plain x, stay apart.
    """
    if typed.isascii():
        return typed
    name = _SUBSCRIPT_RUN.sub(lambda run: "_" + unicodedata.normalize("NFKC", run[1]), typed)
    name = unicodedata.normalize("NFC", "".join(map(_plain, name)))
    return "pi" if name == "π" else name


def _plain(character: str) -> str:
    if character in "ﬀﬁﬂﬃﬄ":  # ligatures, as in a PDF's `floor`
        return unicodedata.normalize("NFKC", character)
    if character in "µℎ" or unicodedata.name(character, "").startswith("MATHEMATICAL ITALIC"):
        return chr(int(unicodedata.decomposition(character).split()[-1], 16))
    return PRIMES.get(character, character)


def spell_out(name: str) -> str:
    """The name as an ASCII identifier: `ε̃'` is `epsilon_tilde_prime`."""
    pieces: list[str] = []
    for character in unicodedata.normalize("NFD", name):
        if character == "'":
            pieces.append("_prime")
        elif character.isascii():
            pieces.append(character)
        elif unicodedata.combining(character):
            pieces.append("_" + _ACCENTS.get(character, f"u{ord(character):04x}"))
        else:
            pieces.append(_LETTER_VARIANTS.get(character) or _letter_name(character))
    return "".join(pieces)


def _letter_name(letter: str) -> str:
    plain = unicodedata.normalize("NFKC", letter)
    words = unicodedata.name(plain[0], "").replace("LAMDA", "LAMBDA").split()
    if words[:1] == ["GREEK"]:
        return words[-1].title() if "CAPITAL" in words else words[-1].lower()
    return plain if plain.isascii() and plain.isalnum() else f"u{ord(letter):04x}"


def distinct_spellings(names: Iterable[str], reserved: Collection[str]) -> dict[str, str]:
    """A different ASCII spelling for each name. Names that are plain already keep theirs."""
    wanted = {name: spell_out(name) for name in names}
    spellings = {name: name for name in wanted if wanted[name] == name}
    taken = {*spellings, *reserved}
    for name, stem in wanted.items():
        if name not in spellings:
            spelling, copies = stem, 1
            while spelling in taken:
                copies += 1
                spelling = f"{stem}_{copies}"
            spellings[name] = spelling
            taken.add(spelling)
    return spellings


def as_product(name: str, is_known: Callable[[str], bool]) -> str:
    """`a*b` for the name `ab`, if both are known, and otherwise nothing."""
    if len(name) > 20:
        return ""
    factors = {0: list[str]()}
    for end in range(1, len(name) + 1):
        for start in list(factors):
            if is_known(name[start:end]) and end - start < len(name):
                factors.setdefault(end, [*factors[start], name[start:end]])
    return "*".join(factors.get(len(name), []))


def did_you_mean(name: str, *known: Collection[str]) -> str:
    """A question that offers the nearest known name, or nothing if none is near."""
    from difflib import get_close_matches

    if sum(map(len, known)) > _MOST_CANDIDATES or len(name) > 100:
        return ""
    by_spelling = {spell_out(other).lower(): other for other in sorted(chain(*known))}
    nearest = get_close_matches(spell_out(name).lower(), by_spelling, n=1, cutoff=0.55)
    return f"did you mean `{by_spelling[nearest[0]]}`?" if nearest else ""
