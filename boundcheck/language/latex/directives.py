"""Comments that say how to take a display, such as `% boundcheck: link 2 cite "Hoeffding"`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from boundcheck.language.cursor import Cursor
from boundcheck.language.diagnostics import Span
from boundcheck.language.source import Source
from boundcheck.language.tokens import Category, Token

SKIP: Final = "skip"
_WITH_REASON: Final = ("cite", "unchecked", "erratum", SKIP)


@dataclass(frozen=True, slots=True)
class Directive:
    """`links` count from 1, and none means all. An empty `role` leaves the role as it is."""

    span: Span
    links: tuple[int, ...]
    role: str
    reason: str
    hints: Sequence[Token]


def is_directive(tokens: Sequence[Token]) -> bool:
    """Unlike a line of a lemma, it has no formula."""
    word, rest = tokens[0].text, tokens[1:]
    if word in ("link", "by", SKIP):
        return True
    if word in _WITH_REASON:
        return all(token.symbol != ":" for token in rest) and len(rest) < 2
    return word in ("assume", "show") and (not rest or rest[0].symbol == "by")


def parse_directive(source: Source, tokens: list[Token]) -> Directive:
    cursor = Cursor(source, tokens)

    def number() -> int:
        if cursor.next.category is not Category.NUMBER or not cursor.next.text[:6].isdigit():
            raise cursor.unexpected("the number of a link", 'write `link 1 cite "source"`')
        return int(cursor.take().text[:6])

    links: tuple[int, ...] = ()
    if cursor.next.text == "link":
        cursor.take()
        links = cursor.separated(number)
        cursor.accept(":")
    role = reason = ""
    if cursor.next.text in (*_WITH_REASON, "assume", "show"):
        role = cursor.take().text
    if role in _WITH_REASON and (role != SKIP or cursor.next.category is not Category.END):
        reason = cursor.string(f'{role} "reason"')
    hints = tokens[tokens.index(cursor.next) :] if cursor.next.symbol == "by" else []
    if not hints and not role:
        raise cursor.unexpected("`cite`, `unchecked`, `erratum`, `skip`, `assume` or a hint")
    if not hints:
        cursor.finish()
    return Directive(source.span(tokens[0].start, tokens[-1].end), links, role, reason, hints)
