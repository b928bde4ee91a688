"""Places in the input, and what is wrong there."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Final
from unicodedata import combining

_EXCERPT_WIDTH: Final = 100


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of one line. Lines and columns count characters from 1."""

    file: str
    line: int = 1
    column: int = 1
    length: int = 1
    source_line: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"

    def excerpt(self) -> tuple[str, str]:
        """The line, cut short if it is long, and the carets that go under it."""
        text, start = self.source_line, self.column - 1
        if len(text) > _EXCERPT_WIDTH and (skipped := start - _EXCERPT_WIDTH // 2) > 0:
            text, start = "..." + text[skipped:], start - skipped + 3
        if len(text) > _EXCERPT_WIDTH:
            text = text[:_EXCERPT_WIDTH] + "..."
        indent = sum(not combining(character) for character in text[:start])
        return printable(text), " " * indent + "^" * max(1, min(self.length, len(text) - start))


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """An input error. `hint` is the likely mend."""

    span: Span
    message: str
    hint: str = ""

    def __str__(self) -> str:
        lines = [printable(f"{self.span}: error: {self.message}")]
        if self.span.source_line:
            lines += [f"    {line}" for line in self.span.excerpt()]
        if self.hint:
            lines.append(printable(f"  hint: {self.hint}"))
        return "\n".join(lines)


class InputError(Exception):
    """The input cannot be read."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def error(span: Span, message: str, hint: str = "") -> InputError:
    return InputError([Diagnostic(span, message, hint)])


def printable(text: str) -> str:
    """The text with a space for each tab or control character, which a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in text)
