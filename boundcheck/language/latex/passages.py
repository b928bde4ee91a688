"""Which comments are in force at each place in a paper, and the lemmas that they make."""

import re
from dataclasses import dataclass, field

from boundcheck.language.diagnostics import Span
from boundcheck.language.document import Kind, Note
from boundcheck.language.latex.scanner import Entry
from boundcheck.language.latex.symbols import Notation
from boundcheck.language.lemmas import ParsedLemma
from boundcheck.language.lines import ExampleLine, LemmaLine, ParsedLine, StatementLine, UseLine


@dataclass(slots=True)
class Passage:
    """The whole paper, a theorem, a proof, or what a `lemma` comment starts."""

    notation: Notation
    entry: Entry | None = None
    heading: LemmaLine | None = None
    lines: list[ParsedLine] = field(default_factory=list)
    names: dict[str, bool] = field(default_factory=dict)  # whether each takes no arguments


class Passages:
    """A lemma is a run of steps under the same hypotheses."""

    def __init__(self, notation: Notation) -> None:
        self.lemmas: list[ParsedLemma] = []
        self._open = [Passage(notation)]
        self._current: ParsedLemma | None = None
        self._last_theorem: list[Passage] = []
        self._theorems: dict[str, list[Passage]] = {}
        self._copies: dict[str, int] = {}

    @property
    def innermost(self) -> Passage:
        return self._open[-1]

    def declares(self, name: str) -> bool:
        return any(name in passage.names for passage in self._open)

    def is_value(self, name: str) -> bool:
        return any(passage.names.get(name) for passage in self._open)

    def start(self, heading: LemmaLine) -> None:
        self.end()
        self._push(Passage(self.innermost.notation.copy(), heading=heading))

    def end(self) -> bool:
        """End what a `lemma` comment started, if that is the innermost passage."""
        self._current = None
        return self.innermost.heading is not None and bool(self._open.pop())

    def enter(self, entry: Entry) -> None:
        """A proof takes up the comments of its theorem."""
        theorem, self._last_theorem = self._last_theorem if entry.is_proof else [], []
        if reference := re.search(r"ref\*?\{(.*?)\}", entry.title):
            theorem = self._theorems.get(reference[1], []) if entry.is_proof else []
        elif "of" in entry.title.lower().replace("proof", ""):
            theorem = []
        passage = Passage(self.innermost.notation.copy(), entry)
        for part in theorem:
            passage.lines += part.lines
            passage.names |= part.names
            passage.notation.absorb(part.notation)
            entry.label = (
                part.heading.name if part.heading else part.entry.label if part.entry else ""
            )
        self._push(passage)

    def leave(self) -> None:
        left: list[Passage] = []
        while not left or left[0].entry is None:
            left.insert(0, self._open.pop())
        self._current, self._last_theorem = None, []
        if not left[0].entry.is_proof:
            self._last_theorem = self._theorems[left[0].entry.label] = left

    def _push(self, passage: Passage) -> None:
        self._open.append(passage)
        self._current = None

    def add(self, line: ParsedLine, span: Span, label: str = "") -> None:
        kind = line.kind if isinstance(line, StatementLine) else None
        passing = isinstance(line, UseLine | ExampleLine | Note)
        if kind is Kind.ASSUME:
            self._current = None
        elif (kind or passing) and not self._current:
            self._current = self._new_lemma(span, label)
        if self._current:
            self._current.lines.append(line)
        if not passing and kind not in (Kind.HAVE, Kind.SHOW, Kind.ERRATUM):
            self.innermost.lines.append(line)

    def _new_lemma(self, span: Span, label: str) -> ParsedLemma:
        headings = [passage.heading for passage in self._open if passage.heading]
        labels = [p.entry.label for p in self._open if p.entry and p.entry.label]
        name = (labels or [label])[-1] or f"line-{span.line}"
        heading = headings[-1] if headings else LemmaLine(span, name, "")
        copies = self._copies[heading.name] = self._copies.get(heading.name, 0) + 1
        if copies > 1:
            heading = heading._replace(span=span, name=f"{heading.name}.{copies}")
        lines = [line for passage in self._open for line in passage.lines]
        lines.sort(key=lambda line: isinstance(line, StatementLine) and line.kind != Kind.ASSUME)
        self.lemmas.append(ParsedLemma(heading, lines))
        return self.lemmas[-1]
