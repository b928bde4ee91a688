"""The names of an author's symbols, and of the quantities that are declared to be scalars."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Final, NamedTuple

from boundcheck.language.latex.macros import Macro
from boundcheck.language.latex.tex import (
    GROUP,
    Ambiguity,
    Refusal,
    Tex,
    flattened,
    quoted,
    render,
    texts,
    unwrapped,
)
from boundcheck.language.latex.vocabulary import (
    ACCENTS,
    BARS,
    BIG_OPERATORS,
    BRACKETS,
    CLOSERS,
    FONTS,
    FUNCTIONS,
    LETTERS,
    RELATIONS,
    TEXT,
    UPRIGHT,
)
from boundcheck.language.names import CONSTANTS, canonical
from boundcheck.language.names import FUNCTIONS as BUILT_IN
from boundcheck.language.tokens import KEYWORDS

DECLARE_IT: Final = "to treat it as one number, declare it whole, as in `real ${}$`"

_MARKS: Final = {"*": "star", r"\star": "bigstar", r"\dagger": "dagger", r"\circ": "circ"}
_PRIMES: Final = ("'", r"\prime")
_SPELLED: Final = {"+": "plus", "-": "minus", "'": "prime", "/": "over", r"\|": "norm"} | _MARKS
_SAME: Final = (
    dict.fromkeys([*BARS, r"\mid", r"\lvert", r"\rvert"], "|")
    | dict.fromkeys([r"\lVert", r"\rVert"], r"\|")
    | {TEXT: UPRIGHT}
)
_SET_FONTS: Final = (r"\mathcal", r"\mathscr", r"\mathbb")
_LOOK_ALIKE: Final = {"varepsilon": "epsilon", "overline": "bar", "bigstar": "star", "bm": "bold"}
_LOOK_ALIKE.update({f"var{name}": name for name in ("theta", "kappa", "rho", "sigma", "phi")})
_LOOK_ALIKE.update(widehat="hat", widetilde="tilde", scr="cal")


class Symbol(NamedTuple):
    """A letter with its accents and scripts. Any `power` was among them, and `end` is past all."""

    name: str
    identity: str
    end: int
    power: Tex | None = None
    subscript: tuple[Tex, ...] = ()


class Scalar(NamedTuple):
    """`reaches_on` if what follows it could belong to it, as after a sum."""

    key: tuple[str, ...]
    name: str
    reaches_on: bool
    takes_power: bool


def key_of(token: Tex) -> str:
    """The same for two tokens that print alike."""
    if token.text != GROUP:
        return _SAME.get(token.text, token.text)
    keys = [key_of(inner) for inner in token.inside]
    return keys[0] if len(keys) == 1 else f"{{{' '.join(keys)}}}"


def spelled(tokens: Sequence[Tex]) -> str:
    """An identifier that recalls the tokens: `k+1` is `k_plus_1`."""
    pieces = []
    for token in flattened(tokens):
        text = _SAME.get(token.text, token.text)
        if text in _SPELLED or (text[0] == "\\" and text not in FONTS):
            pieces.append(f"_{_SPELLED.get(text, text[1:])}_")
        elif text not in FONTS:
            pieces.append(text)
    return re.sub("[^A-Za-z0-9]+", "_", "".join(pieces)).strip("_")


def look_of(name: str) -> str:
    """The same for names that one paper may use for one symbol, and another for two."""
    return re.sub("[A-Za-z]+", lambda part: _LOOK_ALIKE.get(part[0], part[0]), name)


def read_symbol(tokens: Sequence[Tex], at: int) -> Symbol | None:
    if (core := _core(tokens, at)) is None:
        return None
    name, identity, at, power, index = core
    if "'" not in name and (at == len(tokens) or tokens[at].text not in ("'", "^", "_")):
        return core
    marks, primes = "", "'" * name.count("'")
    name = name.replace("'", "")
    while at < len(tokens):
        text = tokens[at].text
        if text == "'":
            primes, at = primes + "'", at + 1
            continue
        if text not in ("^", "_") or at + 1 == len(tokens):
            break
        script, end = _script(tokens, at + 1)
        found = texts(script)
        if not found or (text == "_" and index):
            break
        if text == "_":
            index = tuple(script)
        elif set(found) <= set(_PRIMES):
            primes += "'" * len(found)
        elif set(found) <= set(_MARKS) or _is_word(script):
            marks += "_" + spelled(script)
        elif power is None:
            power = tokens[at + 1]._replace(text=GROUP, inside=tuple(script), end=script[-1].end)
            power = tokens[at + 1] if end == at + 2 else power
        else:
            break
        if text == "_":
            name += "_" + (spelled(script) or "sub")
            plain = spelled(script) if _is_word(script) else "".join(map(key_of, script))
            identity += f"_{{{plain}}}"
        at = end
    return Symbol(
        name + marks + primes, f"{identity}^{marks}{primes}".rstrip("^"), at, power, index
    )


def _script(tokens: Sequence[Tex], at: int) -> tuple[Sequence[Tex], int]:
    """TeX takes `x_\\mathrm{a}` as if it were `x_{\\mathrm{a}}`."""
    if at + 1 < len(tokens) and tokens[at].text in (*FONTS, r"\sqrt"):
        return tokens[at : at + 2], at + 2
    if at + 2 < len(tokens) and tokens[at].text == r"\frac":
        return tokens[at : at + 3], at + 3
    return unwrapped([tokens[at]]), at + 1


def _is_word(script: Sequence[Tex]) -> bool:
    if len(script) == 1:
        return script[0].text in FUNCTIONS
    return len(script) == 2 and script[0].text in FONTS and len(script[1].contents) > 1


def _core(tokens: Sequence[Tex], at: int) -> Symbol | None:
    if at >= len(tokens):
        return None
    token = tokens[at]
    if token.is_letter or (token.text[0] == "\\" and token.text[1:] in LETTERS):
        return Symbol(token.text.lstrip("\\"), token.text, at + 1)
    if token.text == GROUP:
        inner = read_symbol(token.inside, 0)
        whole = inner and inner.end == len(token.inside) and inner.power is None
        return inner._replace(end=at + 1) if inner and whole else None
    if token.text in ACCENTS and (inner := _core(tokens, at + 1)):
        # `\bar{L_T}` and `\bar{L}_T` get one name, so the mark goes after the letter.
        letter, bar, rest = inner.name.partition("_")
        primes = "'" * letter.count("'")
        name = f"{letter.rstrip(primes)}_{token.text[1:]}{bar}{rest}{primes}"
        return inner._replace(name=name, identity=token.text + inner.identity)
    if token.text not in FONTS or at + 1 == len(tokens):
        return None
    inside = tokens[at + 1].contents
    if len(inside) > 1 and all(each.is_letter and not each.space for each in inside):
        word = "".join(texts(inside))
        is_word = FONTS[token.text] in ("rm", "sf", "tt", "it")  # bold letters are a product
        return Symbol(unreserved(word), f"{FONTS[token.text]}({word})", at + 2) if is_word else None
    if (inner := _core(tokens, at + 1)) is None:
        return None
    if inner.name == "e" and FONTS[token.text] == "rm":
        return Symbol("e", UPRIGHT + "e", at + 2)
    font = FONTS[token.text]
    return inner._replace(name=f"{inner.name}_{font}", identity=f"{font}({inner.identity})")


def without_subscript(tokens: Sequence[Tex]) -> Symbol | None:
    """The symbol `\\hat\\mu` of `\\hat\\mu_{t+1}`."""
    found = texts(tokens)
    if "_" not in found:
        return None
    at = found.index("_")
    rest = [*tokens[:at], *tokens[_script(tokens, at + 1)[1] :]]
    return read_symbol(rest, 0)


def size_of_set(tokens: Sequence[Tex]) -> Symbol | None:
    """What stands between two bars, if it is a set such as `\\mathcal{H}`."""
    flat = flattened(tokens)
    symbol = read_symbol(tokens, 0) if flat and flat[0].text in _SET_FONTS else None
    if symbol is None or symbol.end < len(tokens) or symbol.power:
        return None
    name = symbol.name.replace("_cal", "", 1).replace("'", "_prime")
    return symbol._replace(name=f"{name}_size", identity=f"|{symbol.identity}|")


def unreserved(name: str) -> str:
    taken = name in KEYWORDS or name in BUILT_IN or name in CONSTANTS
    return f"{name}_0" if taken else name if name[:1].isalpha() else f"value_{name}"


def outermost(tokens: Sequence[Tex]) -> list[int]:
    """The positions of the tokens that are in no bracket, and are no script."""
    positions, depth = [], 0
    for at, token in enumerate(tokens):
        depth -= token.text in CLOSERS
        if depth <= 0 and not (at and tokens[at - 1].text in ("^", "_")):
            positions.append(at)
        depth += token.text in BRACKETS
    return positions


@dataclass(slots=True)
class Notation:
    """What the symbols mean at one place in a source."""

    macros: dict[str, Macro] = field(default_factory=dict)
    scalars: tuple[Scalar, ...] = ()  # the longest first
    owners: dict[str, tuple[str, str]] = field(default_factory=dict)  # identity and look, by name

    sequences: frozenset[str] = frozenset()  # the functions, whose argument may be a subscript

    def copy(self) -> "Notation":
        return Notation(self.macros, self.scalars, dict(self.owners), self.sequences)

    def absorb(self, other: "Notation") -> None:
        scalars = dict.fromkeys((*other.scalars, *self.scalars))
        self.scalars = tuple(sorted(scalars, key=lambda each: -len(each.key)))
        self.owners |= other.owners
        self.sequences |= other.sequences

    def claim(self, name: str, identity: str, tokens: Sequence[Tex]) -> str:
        """Give the name to this symbol, unless a different one has it."""
        owner, typed = self.owners.setdefault(name, (identity, ""))
        if owner != identity:
            hint = f"give one a name of its own, as in `real ${render(tokens)}$ as other`"
            raise Ambiguity(tokens, f"the same as {typed}", "another symbol", hint)
        if not typed:
            self.owners[name] = identity, quoted(tokens)
        return name

    def declare(self, tokens: Sequence[Tex], alias: str = "") -> str:
        """The name of a symbol, or of a quantity that is to be one number from here on."""
        key = tuple(map(key_of, tokens))
        known = next((scalar for scalar in self.scalars if scalar.key == key), None)
        if known and alias in ("", known.name):
            return known.name
        barred = len(key) > 2 and key[0] == key[-1] == "|"
        symbol = size_of_set(tokens[1:-1]) if barred else read_symbol(tokens, 0)
        plain = symbol and not symbol.power and (barred or symbol.end == len(tokens))
        if symbol and plain and not alias and symbol.name not in CONSTANTS:
            return self.claim(symbol.name, symbol.identity, tokens)
        _require_one_quantity(tokens)
        name = alias or unreserved(spelled(tokens[1:] if key[0] == r"\|" else tokens))
        self.claim(name, " ".join(key), tokens)
        first = flattened(tokens)[:2]
        expectation = [t.text for t in first if t.text not in FONTS][:1] == ["E"] and not plain
        reaches_on = key[0] in BIG_OPERATORS | FUNCTIONS or (
            expectation and key[-1] not in ("]", ")")
        )
        scalar = Scalar(key, name, reaches_on, not expectation)
        self.scalars = tuple(sorted((scalar, *self.scalars), key=lambda each: -len(each.key)))
        return name

    def scalar_at(self, keys: Sequence[str], at: int) -> Scalar | None:
        for scalar in self.scalars:
            if scalar.key[0] == keys[at] and tuple(keys[at : at + len(scalar.key)]) == scalar.key:
                return scalar
        return None


def _require_one_quantity(tokens: Sequence[Tex]) -> None:
    between_bars = False
    for at in outermost(tokens):
        text = tokens[at].text
        between_bars ^= text in BARS or text == r"\|"
        loose = (
            text in ("+", "-", "/", r"\cdot") or text in RELATIONS or (not at and text.isdigit())
        )
        if loose and not between_bars:
            hint = "declare its parts, or a norm, an expectation or a function's value"
            raise Refusal(tokens, f"{quoted(tokens)} is not a single quantity", hint)


def as_declared(name: str, is_value: Callable[[str], bool]) -> list[str]:
    """The declared spellings of a name: plain text may have `α` for `\\alpha`."""
    stem = name.partition("_")[0].rstrip("'")
    pasted = [canonical(LETTERS[stem] + name[len(stem) :])] if stem in LETTERS else []
    return [spelling for spelling in dict.fromkeys([name, *pasted]) if is_value(spelling)]
