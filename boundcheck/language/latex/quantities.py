"""Norms, expectations, functions' values and the like, which must be declared whole."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Final

from boundcheck.language.latex.reader import Reader
from boundcheck.language.latex.symbols import DECLARE_IT, Notation, key_of, outermost, read_symbol
from boundcheck.language.latex.tex import Refusal, Tex, extent, flattened, quoted, render, texts
from boundcheck.language.latex.vocabulary import (
    BIG_OPERATORS,
    BRACKETS,
    CLOSERS,
    GROUPING,
    NOT_NUMBERS,
    RELATIONS,
)
from boundcheck.language.syntax import Name

_NORMS: Final = (r"\|", r"\lVert")
_OPERATORS: Final = ("E_bb", "P_bb", "V_bb", "I_bb", "E_bold", "P_bold", "Pr", "Var")
_WORDS: Final = {"P": "Pr", "K": "KL", "V": "Var"}  # typed with no backslash
_NOT_ARITHMETIC: Final = (NOT_NUMBERS - BIG_OPERATORS - {*_NORMS, r"\Pr"}) | RELATIONS | {":", ";"}


def take_quantity(reader: Reader) -> Name | None:
    """Refuses any that stands here, unless names are only being collected."""
    end = _end_of_quantity(reader)
    return None if end is None else refuse_or_collect(reader, reader.at, end)


def refuse_or_collect(reader: Reader, first: int, end: int) -> Name:
    tokens = reader.tokens[first:end]
    if reader.context.declared is not None or reader.context.indices:
        hint = DECLARE_IT.format(render(tokens))
        raise Refusal(tokens, f"{quoted(tokens)} is not declared as a number", hint)
    reader.context.quantities.append(tokens)
    reader.at = end
    return Name(*extent(tokens), "")


def _end_of_quantity(reader: Reader) -> int | None:
    tokens, at = reader.tokens, reader.at
    text = reader.next
    if text in _NORMS:
        ends = (k + 1 for k in range(at + 1, len(tokens)) if key_of(tokens[k]) == r"\|")
        return _past_subscript(tokens, next(ends, len(tokens)))
    if text == r"\langle":
        return _past_subscript(tokens, closing(tokens, at) + 1)
    if text in BIG_OPERATORS and not _is_computable(tokens, at, reader.context.notation):
        return end_of_term(tokens, at)
    if text == r"\Pr" or (
        text in (r"\mathbb", r"\mathbf") and texts(reader.peek(1).contents) == ["1"]
    ):
        return _past_argument(tokens, _past_subscript(tokens, at + 1 + (text != r"\Pr")))
    word = _WORDS.get(text, "")
    head = at + len(word) - 1 if word and _spells(reader, word) else at
    symbol = reader.symbol() if head == at else read_symbol(tokens, head)
    if symbol is None:
        return None
    applied = symbol.end < len(tokens) and tokens[symbol.end].text in GROUPING
    if head > at and applied:
        return closing(tokens, symbol.end) + 1
    declared = reader.context.declared
    if symbol.name.startswith(_OPERATORS) and not (declared and declared(symbol.name)):
        return _past_argument(tokens, symbol.end)
    if applied and not _is_arithmetic(tokens[symbol.end + 1 : closing(tokens, symbol.end)]):
        return closing(tokens, symbol.end) + 1
    return None


def _spells(reader: Reader, word: str) -> bool:
    run = reader.tokens[reader.at : reader.at + len(word)]
    return texts(run) == list(word) and not any(token.space for token in run[1:])


def _is_computable(tokens: Sequence[Tex], at: int, notation: Notation) -> bool:
    scripts = [token.text for token in tokens[at + 1 : at + 4 : 2]]
    if tokens[at].text in (r"\max", r"\min"):
        return scripts[:1] != ["_"]
    if tokens[at].text not in (r"\sum", r"\prod") or sorted(scripts) != ["^", "_"]:
        return False
    index = texts(tokens[at + 2 + 2 * scripts.index("_")].contents[:1])
    infinite = r"\infty" in texts(flattened(tokens[at : at + 5]))
    body = tokens[at + 5 : end_of_term(tokens, at)]
    return not infinite and (bool(notation.sequences) or not _has_subscript(body, index))


def _has_subscript(tokens: Sequence[Tex], index: list[str]) -> bool:
    for before, token in pairwise(tokens):
        if before.text == "_" and set(index) & set(texts(flattened([token]))):
            return True
    return any(_has_subscript(token.inside, index) for token in tokens if token.inside)


def _is_arithmetic(inside: Sequence[Tex]) -> bool:
    loose = [inside[at].text for at in outermost(inside)]
    bars_pair_up = all(part.count("|") % 2 == 0 for part in "".join(loose).split(","))
    return bars_pair_up and _NOT_ARITHMETIC.isdisjoint(loose)


def looks_like_argument(inside: Sequence[Tex]) -> bool:
    """Nobody brackets a lone factor, so `R(h)` is no product even if R is a number."""
    symbol = read_symbol(inside, 0)
    listed = any(inside[at].text == "," for at in outermost(inside))
    lone = symbol is not None and symbol.end == len(inside)
    return listed or lone or all(token.is_digit for token in flattened(inside))


def closing(tokens: Sequence[Tex], at: int) -> int:
    """The position of the partner of the bracket at this one."""
    depth = 0
    for end in range(at, len(tokens)):
        text = tokens[end].text
        if not (depth := depth + (text in BRACKETS) - (text in CLOSERS)):
            return end
    raise Refusal([tokens[at]], "this bracket is not closed")


def end_of_term(tokens: Sequence[Tex], at: int) -> int:
    depth, in_bars = 0, False
    for end in range(at + 1, len(tokens)):
        text = tokens[end].text
        depth += (text in BRACKETS) - (text in CLOSERS)
        in_bars ^= not depth and key_of(tokens[end]) in ("|", r"\|") and text not in CLOSERS
        loose = not depth and not in_bars and tokens[end - 1].text not in ("^", "_")
        if depth < 0 or (loose and text in ("+", "-", ",")):
            return end
    return len(tokens)


def _past_subscript(tokens: Sequence[Tex], at: int) -> int:
    found = texts(tokens[at : at + 3 : 2])
    return min(len(tokens), at + (2 if found[:1] == ["_"] else 4 if found == ["^", "_"] else 0))


def _past_argument(tokens: Sequence[Tex], at: int) -> int:
    if at < len(tokens) and tokens[at].text in GROUPING:
        end = closing(tokens, at) + 1
        if texts(tokens[end : end + 1]) != ["^"]:
            return end
    return end_of_term(tokens, at - 1)
