"""Input text, and the way from an offset in it to a line and column."""

import re
from bisect import bisect_right
from itertools import accumulate
from pathlib import Path
from typing import Final

from boundcheck.language.diagnostics import Span, error
from boundcheck.language.limits import FILE_BYTES

_LINE_END: Final = re.compile("\r\n?|[\x85\u2028\u2029]")


class Source:
    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = _LINE_END.sub("\n", text)
        self._lines = self.text.split("\n")
        self._starts = list(accumulate((len(line) + 1 for line in self._lines), initial=0))

    def span(self, start: int, end: int) -> Span:
        """The place of `text[start:end]`, cut at the end of its first line."""
        row = bisect_right(self._starts, start) - 1
        line, column = self._lines[row], start - self._starts[row]
        return Span(
            self.name, row + 1, column + 1, max(1, min(end - start, len(line) - column)), line
        )


def read_source(path: Path, asked_at: Span | None = None) -> Source:
    """Read a UTF-8 file. An error is placed at `asked_at`, or else in the file itself."""
    place = asked_at or Span(str(path))
    try:
        with path.open("rb") as file:
            data = file.read(FILE_BYTES + 1)
    except (OSError, ValueError) as fault:
        reason = getattr(fault, "strerror", None) or fault
        raise error(place, f"cannot read {path}: {reason}") from None
    if len(data) > FILE_BYTES:
        raise error(place, f"{path} is over the limit of {FILE_BYTES:,} bytes", "split it up")
    mend = "save it as plain text in UTF-8"
    if b"\0" in data:
        raise error(place, f"{path} is binary or UTF-16, and not UTF-8 text", mend)
    try:
        # A paper's prose may be in any encoding, and its formulas refuse what is replaced.
        errors = "replace" if path.suffix.lower() in (".tex", ".sty") else "strict"
        return Source(str(path), data.decode("utf-8-sig", errors))
    except UnicodeDecodeError as fault:
        before = fault.object[: fault.start].decode()
        place = Source(str(path), before).span(len(before), len(before))
        raise error(place, f"{path} is not UTF-8 text", mend) from None
