"""A parser's place in one logical line, and its complaints about what it finds there."""

import unicodedata
from collections.abc import Callable
from typing import Final, TypeVar

from boundcheck.language.diagnostics import InputError, Span, error
from boundcheck.language.source import Source
from boundcheck.language.tokens import KEYWORDS, Category, Token, on_one_line

_Item = TypeVar("_Item")

_MENDS: Final = {
    typed: mend
    for spellings, mend in {
        ("\\", "$"): "LaTeX goes between two `$` signs",
        ("%", "//"): "a comment starts with `#`",
        ("&",): "write `and`",
        (";",): "separate formulas with a comma, and start each step on its own line",
        (".",): "leave out the full stop, and write a product with `*`",
        ("∞",): "leave out the bound at infinity",
        ("∑", "∏"): "write `sum(k from 1 to n: ...)` or `product(k from 1 to n: ...)`",
        ("∈",): "state the range apart, as in `assume x ∈ (0, 1]`",
        ("≈", "≪", "~"): "state the bound with `<=`, or up to a constant with `≲`",
        ("'",): "quote text with double quotes; a prime must follow a name",
        ("=>",): "write `>=` or `implies`",
        ("=<",): "write `<=`",
        ("<>", "/="): "write `!=`",
        ("->",): "write `implies`",
    }.items()
    for typed in spellings
}


class Cursor:
    def __init__(self, source: Source, tokens: list[Token]) -> None:
        end = tokens[-1].end if tokens else 0
        self.source = source
        self._tokens = [*tokens, Token(Category.END, "", "", end, end)]
        self._position = 0
        self.next = self.last = self._tokens[0]

    def peek(self, ahead: int) -> Token:
        return self._tokens[min(self._position + ahead, len(self._tokens) - 1)]

    def take(self) -> Token:
        self.last = self.next
        if self._position + 1 < len(self._tokens):
            self._position += 1
            self.next = self._tokens[self._position]
        return self.last

    def accept(self, symbol: str) -> bool:
        found = self.next.symbol == symbol
        if found:
            self.take()
        return found

    def expect(self, symbol: str, hint: str = "") -> None:
        if not self.accept(symbol):
            raise self.unexpected(f"`{symbol}`", hint)

    def name(self) -> Token:
        if self.next.latex:
            self.next.latex.parse(lambda _: True)  # it may know why it is not a name
        if self.next.category is not Category.NAME:
            reserved = f"`{self.next.text}` is a keyword" if self.next.symbol in KEYWORDS else ""
            raise self.unexpected("a name", reserved)
        return self.take()

    def string(self, example: str) -> str:
        if self.next.category is not Category.STRING:
            raise self.unexpected("text in double quotes", f"write `{example}`")
        return self.take().text

    def separated(self, item: Callable[[], _Item]) -> tuple[_Item, ...]:
        """One or more items with commas between them."""
        items = [item()]
        while self.accept(","):
            items.append(item())
        return tuple(items)

    def finish(self, hint: str = "") -> None:
        if self.next.category is not Category.END:
            raise self.unexpected("the end of the line", hint)

    @property
    def touching(self) -> bool:
        """Whether the next token follows the last with no space between."""
        return self.last.end == self.next.start

    def span(self, token: Token) -> Span:
        return self.source.span(token.start, token.end)

    def text(self, start: int, end: int) -> str:
        return on_one_line(self.source.text[start:end])

    def unexpected(self, expected: str, hint: str = "") -> InputError:
        token = self.next
        typed = self.source.text[token.start : token.end] or token.text
        if token.category is Category.END:
            return error(self.span(token), f"expected {expected}, but the line ends", hint)
        if token.category is not Category.STRAY:
            pair = self.last.symbol + token.symbol if self.touching else ""
            hint = _MENDS.get(pair) or _MENDS.get(token.symbol, hint)
            return error(self.span(token), f"expected {expected}, but found `{typed[:40]}`", hint)
        if typed[0] in '"“„':
            return error(self.span(token), "this quotation is not closed", 'end it with `"`')
        name = "" if typed.isascii() else unicodedata.name(typed, "")
        detail = (
            f" ({name.lower() or f'U+{ord(typed):04X}'})" if name or not typed.isprintable() else ""
        )
        return error(self.span(token), f"cannot read `{typed}`{detail}", _MENDS.get(typed, hint))
