"""TeX's tokens, and the refusal to read some of them."""

import re
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import Final, NamedTuple

from boundcheck.language.diagnostics import InputError, error
from boundcheck.language.source import Source

GROUP: Final = "{}"
_ENDS_IN_COMMAND: Final = re.compile(r"\\[A-Za-z]+$")


class Space(IntEnum):
    NONE = 0
    TYPED = 1  # in the source, where it does not print
    PRINTED = 2


class Tex(NamedTuple):
    """A character, a command, or a `GROUP` that holds the tokens between two braces.

    What a macro supplies has the place of the whole call. A `frozen` command is not expanded.
    """

    text: str
    start: int
    end: int
    space: Space = Space.NONE  # what stands before it
    inside: "tuple[Tex, ...]" = ()
    frozen: bool = False

    @property
    def contents(self) -> "tuple[Tex, ...]":
        """What it supplies as an argument."""
        return self.inside if self.text == GROUP else (self,)

    @property
    def is_letter(self) -> bool:
        return len(self.text) == 1 and self.text.isascii() and self.text.isalpha()

    @property
    def is_digit(self) -> bool:
        return len(self.text) == 1 and "0" <= self.text <= "9"


class Refusal(Exception):
    def __init__(self, tokens: Sequence[Tex], message: str, hint: str = "") -> None:
        super().__init__(message)
        self.start, self.end = extent(tokens)
        self.message, self.hint = message, hint

    def placed_in(self, source: Source) -> InputError:
        return error(source.span(self.start, self.end), self.message, self.hint)


class Ambiguity(Refusal):
    def __init__(self, tokens: Sequence[Tex], one: str, other: str, hint: str = "") -> None:
        message = f"{quoted(tokens)} is ambiguous: it may mean {one} or {other}"
        super().__init__(tokens, message, hint or "write the one that you mean")


def extent(tokens: Sequence[Tex]) -> tuple[int, int]:
    return min(token.start for token in tokens), max(token.end for token in tokens)


def render(tokens: Iterable[Tex]) -> str:
    """LaTeX, on one line, that reads as these tokens."""
    pieces = [""]
    for token in tokens:
        text = f"{{{render(token.inside)}}}" if token.text == GROUP else token.text
        if token.space is Space.PRINTED and pieces[-1]:
            pieces.append(r"\,")
        elif token.space or (text[:1].isalpha() and _ENDS_IN_COMMAND.search(pieces[-1])):
            pieces.append(" ")
        pieces.append(text)
    return "".join(pieces).strip()


def quoted(tokens: Iterable[Tex]) -> str:
    text = render(tokens)
    return f"`{text}`" if len(text) <= 70 else f"`{text[:40]} ... {text[-25:]}`"


def texts(tokens: Iterable[Tex]) -> list[str]:
    return [token.text for token in tokens]


def flattened(tokens: Iterable[Tex]) -> list[Tex]:
    """The tokens at every depth, without the groups themselves."""
    flat: list[Tex] = []
    for token in tokens:
        flat += flattened(token.inside) if token.text == GROUP else [token]
    return flat


def unwrapped(tokens: Sequence[Tex]) -> Sequence[Tex]:
    """The tokens without any braces around them all."""
    while len(tokens) == 1 and tokens[0].text == GROUP:
        tokens = tokens[0].inside
    return tokens
