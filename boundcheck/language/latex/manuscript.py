"""The files of one paper, as one source."""

from bisect import bisect_right

from boundcheck.language.diagnostics import Span
from boundcheck.language.source import Source


class Manuscript(Source):
    """Each file has a stretch of offsets of its own. `text` is whole once it is `finish`ed."""

    def __init__(self, name: str) -> None:
        super().__init__(name, "")
        self.parts: list[Source] = []
        self.size = 0
        self._bases: list[int] = []

    def add(self, part: Source) -> int:
        """The offset at which the file starts."""
        self.parts.append(part)
        self._bases.append(self.size)
        self.size += len(part.text) + 1
        return self._bases[-1]

    def finish(self, hidden: list[tuple[int, int]]) -> None:
        """Join the files, with spaces for the hidden stretches."""
        text = "\n".join(part.text for part in self.parts)
        pieces, position = [], 0
        for start, end in sorted(hidden):
            pieces += [text[position:start], " " * (end - start)]
            position = end
        self.text = "".join([*pieces, text[position:]])

    def span(self, start: int, end: int) -> Span:
        at = bisect_right(self._bases, start) - 1
        return self.parts[at].span(start - self._bases[at], end - self._bases[at])
