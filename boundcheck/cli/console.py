"""Writing to the terminal. Whatever comes from a user's file passes through `paint`."""

import codecs
import io
import os
import re
import sys
from typing import Any, Final

import click

from boundcheck.language.diagnostics import printable
from boundcheck.language.names import spell_out

_IN_ASCII: Final = {
    **{"≤": "<=", "≥": ">=", "≠": "!=", "≲": "<~", "≳": ">~", "−": "-", "·": "*", "×": "*"},
    **{"√": "sqrt ", "⌈": "ceil(", "⌉": ")", "⌊": "floor(", "⌋": ")", "²": "^2", "³": "^3"},
    **{"∧": "and", "∨": "or", "¬": "not ", "⇒": "implies", "∀": "forall ", "∃": "exists "},
    "′": "'",
}
_MARKED_LINE: Final = re.compile(r"^(.*)\n( *)(\^+)$", re.MULTILINE)


def suit_any_encoding() -> None:
    """What a console cannot show is spelt out, as in `epsilon <= 1`, or else escaped."""
    codecs.register_error("boundcheck", _respell)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="boundcheck")


def _respell(fault: UnicodeError) -> tuple[str, int]:
    assert isinstance(fault, UnicodeEncodeError)
    character = fault.object[fault.start]
    plain = spell_out(character) if "Α" <= character <= "ω" else _IN_ASCII.get(character)
    return plain or ascii(character)[1:-1], fault.start + 1


def paint(text: str, colour: str | None = None, *, bold: bool = False, dim: bool = False) -> str:
    """One line of text, with no control characters of its own. Pipes get no colour."""
    text = printable(text)
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return text
    if not (colour or bold or dim):
        return text
    return click.style(text, fg=colour, bold=bold or None, dim=dim or None)


def say(*parts: str) -> None:
    # Left to choose the stream, click would write UTF-8 to an ASCII console.
    click.echo("".join(parts).rstrip(), sys.stdout)


def say_json(data: dict[str, Any]) -> None:
    import json

    click.echo(json.dumps(data, indent=2))


def complain(message: str) -> None:
    text = "\n".join(map(printable, message.split("\n")))
    click.echo(_MARKED_LINE.sub(_move_carets, text), sys.stderr, err=True)


def _move_carets(match: re.Match[str]) -> str:
    """Keep the carets under their place in a line that is spelt out."""
    line, start, length = match[1], len(match[2]), len(match[3])
    encoding = getattr(sys.stderr, "encoding", None) or "utf-8"

    def growth(text: str) -> int:
        return len(text.encode(encoding, "boundcheck").decode(encoding)) - len(text)

    indent, width = start + growth(line[:start]), length + growth(line[start : start + length])
    return f"{line}\n{' ' * indent}{'^' * width}"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


class StatusLine:
    """A line of standard error that is redrawn in place, if that is a terminal."""

    def __init__(self) -> None:
        self._enabled = sys.stderr is not None and sys.stderr.isatty()
        self._width = 0

    def show(self, text: str) -> None:
        if self._enabled:
            click.echo(f"\r{text:<{self._width}}", err=True, nl=False)
            self._width = len(text)

    def clear(self) -> None:
        if self._width:
            click.echo(f"\r{'':<{self._width}}\r", err=True, nl=False)
            self._width = 0
