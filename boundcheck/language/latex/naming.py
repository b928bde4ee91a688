"""Which name stands at a place in a formula, and when that is in doubt."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Final

from boundcheck.language.latex.reader import END, Context, Reader, Use
from boundcheck.language.latex.symbols import (
    DECLARE_IT,
    Symbol,
    as_declared,
    look_of,
    size_of_set,
    without_subscript,
)
from boundcheck.language.latex.tex import (
    Ambiguity,
    Refusal,
    Space,
    Tex,
    extent,
    flattened,
    quoted,
    render,
    texts,
)
from boundcheck.language.latex.vocabulary import BARS, BRACKETS, CLOSERS, FONTS, LETTERS
from boundcheck.language.names import CONSTANTS
from boundcheck.language.syntax import Name

_FUNCTION_WORD: Final = re.compile("ln|lg|log|exp|max|min|sqrt|sin|cos|tan|sup|inf")
_WORD: Final = re.compile("OPT|ALG|[A-Za-z][a-z]*[aeiou][a-z]*|[aeiouE][a-z]{2,}")


def take_scalar(reader: Reader) -> Name | None:
    """A quantity that was declared whole."""
    first = reader.at
    scalar = reader.context.notation.scalar_at(reader.keys, first) if reader.keys else None
    if scalar is None:
        return None
    last = reader.symbol()
    end = first + len(scalar.key)
    rest = texts(reader.tokens[end : last.end]) if last else []
    if last and rest and (last.power is None or "_" in rest or "'" in rest):
        return None  # it only begins a longer symbol
    reader.at = end
    tokens = reader.since(first)
    stops = reader.next in (END, "+", "-", ",") or reader.next in CLOSERS or reader.next in BARS
    if (scalar.reaches_on and not stops) or (reader.next == "^" and not scalar.takes_power):
        whole = reader.tokens[first : end + 1 + (reader.next == "^")]
        hint = "add brackets, or declare the longer quantity"
        raise Ambiguity(whole, f"that {quoted(tokens)} ends there", "that it goes on", hint)
    _refuse_dependence(reader, tokens, tokens)
    reader.context.uses.append(Use(scalar.name, tokens, applied=False))
    return Name(*extent(tokens), scalar.name)


def take_set_size(reader: Reader) -> Name | None:
    """`|\\mathcal{H}|`, which is one number."""
    first, closer = reader.at, BRACKETS.get(reader.next, reader.next)
    inside = list(
        takewhile(lambda token: token.text != closer, reader.tokens[first + 1 : first + 9])
    )
    symbol = size_of_set(inside)
    if symbol is None or reader.peek(len(inside) + 1).text != closer:
        return None
    reader.at += len(inside) + 2
    return _named(reader, symbol, reader.since(first), applied=False)


def take_element(reader: Reader) -> tuple[Name, Symbol] | None:
    """`a_{k+1}`, where `a` is declared to take an argument: that name, and the whole symbol."""
    context = reader.context
    symbol = reader.symbol() if context.notation.sequences else None
    if not symbol or not symbol.subscript or _is_declared(reader, symbol.name):
        return None
    tokens = reader.tokens[reader.at : symbol.end]
    stem = without_subscript(tokens)
    if not stem or stem.name not in context.notation.sequences:
        return None
    reader.at = symbol.end
    if symbol.power:
        _refuse_label(tokens, symbol.power)
    return _named(reader, stem, tokens[:1], applied=True), symbol


def take_symbol(reader: Reader) -> tuple[Name, Tex | None] | None:
    """A symbol, and the power that stood among its scripts."""
    first = reader.at
    if word := _take_word(reader):
        return word, None
    if (symbol := reader.symbol()) is None:
        return None
    reader.at = symbol.end
    tokens = whole = reader.since(first)
    if symbol.power:
        _refuse_label(whole, symbol.power)
        if whole[-1].start >= symbol.power.start:
            tokens = whole[: max(at for at, token in enumerate(whole) if token.text == "^")]
            tokens = tokens if symbol.power.end >= whole[-1].end else whole
    decays = symbol.power is not None and symbol.power.contents[0].text == "-"
    if symbol.identity == r"\mathrme" or (symbol.name == "e" and decays):
        return Name(*extent(tokens), "e"), symbol.power  # whatever its namesakes are
    return _named(reader, symbol, tokens, applied=is_applied(reader)), symbol.power


def is_applied(reader: Reader) -> bool:
    """Whether a bracket comes next that may hold an argument. A thin space marks a product."""
    return reader.next in ("(", "[") and reader.peek().space is not Space.PRINTED


def _is_declared(reader: Reader, name: str) -> bool:
    return reader.context.declared is not None and reader.context.declared(name)


def _named(reader: Reader, symbol: Symbol, tokens: Sequence[Tex], *, applied: bool) -> Name:
    context, name = reader.context, symbol.name
    if name not in CONSTANTS:
        context.notation.claim(name, symbol.identity, tokens)
        _refuse_dependence(reader, symbol.subscript, tokens)
        spellings = as_declared(name, context.is_value) if context.declared else []
        if len(spellings) > 1:
            raise Ambiguity(tokens, *(f"`{each}`" for each in spellings[:2]))
        name = spellings[0] if spellings else name
    if name not in context.indices:
        if name in context.closed_indices:
            hint = "put brackets around all that is summed"
            raise Ambiguity(tokens, "the index of the sum before", "another variable", hint)
        context.uses.append(Use(name, tokens, applied))
    return Name(*extent(tokens), name)


def _refuse_dependence(reader: Reader, parts: Sequence[Tex], tokens: Sequence[Tex]) -> None:
    """In a sum over k, `x_k` is not one number."""
    for index in reader.context.indices:
        mentioned = {token.text.lstrip("\\") for token in flattened(parts)}
        if re.split("[_']", index)[0] in mentioned:
            message = f"{quoted(tokens)} changes with `{index}`, so it is not one number"
            hint = "declare a sequence, as in `real x(int k)`, or the whole sum"
            raise Refusal(tokens, message, hint)


def _refuse_label(tokens: Sequence[Tex], power: Tex) -> None:
    found = texts(power.contents)
    sign = found in (["+"], ["-"])
    if sign or (found[0] == "(" and found[-1] == ")" and found.count("(") == 1):
        other = "a positive or negative part" if sign else "a power"
        raise Ambiguity(tokens, "a symbol of its own", other, DECLARE_IT.format(render(tokens)))
    if found[0] in FONTS or found[0] in (r"\top", r"\intercal"):
        raise Refusal(tokens, f"{quoted(tokens)} is not a power", DECLARE_IT.format(render(tokens)))


def _take_word(reader: Reader) -> Name | None:
    """Letters that touch are a product, unless they spell a declared name or a function."""
    tokens, first = reader.tokens, reader.at
    if not reader.peek().is_letter:
        return None
    is_script = first > 1 and tokens[first - 2].text in ("^", "_", r"\frac", r"\sqrt")
    if first and tokens[first - 1].is_letter and not tokens[first].space and not is_script:
        return None
    end = first + 1
    while end < len(tokens) and tokens[end].is_letter and not tokens[end].space:
        end += 1
    run, word = tokens[first:end], "".join(texts(tokens[first:end]))
    if len(word) == 1:
        return None
    product = f"the product `{'*'.join(word)}`"
    if _is_declared(reader, word):
        if all(map(reader.context.is_value, word)):
            raise Ambiguity(run, "one name", product, f"write `\\mathrm{{{word}}}` or use `\\cdot`")
        reader.at = end
        reader.context.uses.append(Use(word, run, applied=False))
        return Name(*extent(run), word)
    if function := _FUNCTION_WORD.search(word):
        hint = f"write `\\{function[0]}`, or put a space between the factors"
        raise Ambiguity(run, f"the function `\\{function[0]}`", product, hint)
    if len(word) > 2 and _WORD.fullmatch(word):
        reader.context.words.append(run)
    return None


def clashes(uses: Sequence[Use]) -> Iterator[Refusal]:
    """Beside `e_t`, a bare `e` need not be the constant."""
    stems = {re.split("[_']", use.name)[0] for use in uses if use.name not in CONSTANTS}
    for use in uses:
        if use.name in CONSTANTS and use.name in stems:
            typed = render(use.tokens)
            hint = f"declare it: `let ${typed}$ = {use.name}` or `real ${typed}$`"
            yield Ambiguity(use.tokens, "the constant", "a variable like its namesakes", hint)


def doubts(context: Context, names: Sequence[str]) -> Iterator[Refusal]:
    """What only a declaration could settle, where nothing is declared."""
    uses = context.uses
    by_look = {look_of(name): name for name in reversed(names)}
    for use in uses:
        if (twin := by_look.get(look_of(use.name), use.name)) != use.name:
            shown = f"\\{twin}" if twin in LETTERS else twin
            hint = "use one of the two, or declare both in a file"
            yield Ambiguity(use.tokens, f"the same as `{shown}`", "another symbol", hint)
    if len(context.transposes) == sum(use.name == "T" for use in uses):
        for tokens in context.transposes:
            yield Ambiguity(tokens, "a transpose", "a power", "write `\\cdot` after a power")
    for run in context.words:
        word = "".join(texts(run))
        counts = [sum(use.name == letter for use in uses) for letter in word]
        if any(count <= word.count(letter) for count, letter in zip(counts, word, strict=True)):
            hint = f"write `\\mathrm{{{word}}}`, or put spaces between the factors"
            yield Ambiguity(run, "one name", f"the product `{'*'.join(word)}`", hint)
