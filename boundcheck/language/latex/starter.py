"""A first `.bound` file for a paper: its chains and their symbols, without their ranges."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Final, NamedTuple

from boundcheck.language.diagnostics import InputError, Span, printable
from boundcheck.language.latex.displays import DisplayedLink, label_of, links_of
from boundcheck.language.latex.naming import doubts
from boundcheck.language.latex.reader import Context
from boundcheck.language.latex.scanner import Shown, scan_paper
from boundcheck.language.latex.symbols import Notation
from boundcheck.language.latex.tex import Refusal, Tex, quoted, render
from boundcheck.language.latex.vocabulary import DEFINED_AS, DEFINES
from boundcheck.language.names import CONSTANTS
from boundcheck.language.source import read_source

_HEADING: Final = """\
# A start on {}, with a lemma for each display. Give every symbol its range, change
# `real` to `int` where that matters, and turn `show` into `cite` for what is not algebra."""


class Starter(NamedTuple):
    text: str
    lemmas: int
    left_out: int


def start_from(path: Path) -> Starter:
    """Raises `InputError` if the paper or one of its inputs cannot be read."""
    scan = scan_paper(read_source(path))
    if scan.diagnostics:
        raise InputError(scan.diagnostics)
    blocks, names, left_out = [_HEADING.format(printable(path.name))], set[str](), 0
    before: Sequence[Tex] = ()
    for shown in scan.events:
        if not isinstance(shown, Shown):
            continue
        span = scan.manuscript.span(shown.opener.start, shown.opener.end)
        draft = _Draft()
        before = draft.read(shown, before)
        left_out += len(draft.omissions)
        lines = [printable(f"# Left out, at {_place(span)}: {why}") for why in draft.omissions]
        if draft.links:
            lines += draft.lemma(_new_name(label_of(shown), span, names), span)
        blocks.append("\n".join(lines))
    return Starter("\n\n".join(blocks) + "\n", len(names), left_out)


def _place(span: Span) -> str:
    return f"{Path(span.file).name}:{span.line}"


def _new_name(label: str, span: Span, taken: set[str]) -> str:
    name = "_".join(["eq", *re.findall("[A-Za-z0-9]+", label.removeprefix("eq:"))])
    name = name if label else f"line_{span.line}"
    name += f"_{len(taken) + 1}" if name in taken else ""
    while name in taken:
        name += "_"
    taken.add(name)
    return name


class _Draft:
    """The lemma of one display."""

    def __init__(self) -> None:
        self.links: list[DisplayedLink] = []
        self.omissions: list[str] = []
        self._notation = Notation()
        self._symbols: dict[str, str] = {}  # the LaTeX of each name

    def read(self, shown: Shown, before: Sequence[Tex]) -> Sequence[Tex]:
        """Gives the side from which the next display may go on."""
        try:
            links = links_of(shown, before)
        except Refusal as refusal:
            self.omissions.append(refusal.message)
            return ()
        factors = {name for link in links for name in self._factors(link)}
        for link in links:
            try:
                self._add(link, factors)
            except Refusal as refusal:
                self.omissions.append(f"{refusal.message}, in ${link.statement}$")
        return links[-1].leads_on(links[0])

    def _factors(self, link: DisplayedLink) -> set[str]:
        context = Context(Notation())
        try:
            link.parse(context)
        except Refusal:
            return set()
        return {use.name for use in context.uses if not use.applied}

    def _add(self, link: DisplayedLink, factors: set[str]) -> None:
        if link.sign.text in (DEFINES, DEFINED_AS):
            raise Refusal([link.sign], "a definition needs a `let`")
        notation = self._notation.copy()
        survey = Context(notation)
        link.parse(survey)
        symbols = {notation.declare(tokens): render(tokens) for tokens in survey.quantities}
        for use in survey.uses:
            if use.name not in CONSTANTS and use.name not in self._symbols:
                if use.name not in factors:
                    raise Refusal(use.tokens, f"{quoted(use.tokens)} may be a function")
                symbols[use.name] = render(use.tokens)
        symbols = self._symbols | symbols
        for doubt in doubts(survey, list(symbols)):
            raise doubt
        # The new quantities may change how the links above are read, so all are read again.
        for each in [*self.links, link]:
            if each.parse(Context(notation, symbols.__contains__)) is None:
                raise Refusal([link.sign], "it only says that a number is finite")
        self._notation, self._symbols = notation, symbols
        self.links.append(link)

    def lemma(self, name: str, span: Span) -> Iterator[str]:
        title = re.sub(r'["\\]', "", printable(_place(span)))
        yield f'lemma {name} "{title}"'
        if self._symbols:
            yield "  real " + ", ".join(f"${latex}$" for latex in self._symbols.values())
            yield "  # assume ..."
        runs = groupby(enumerate(self.links), lambda pair: _run_of(*pair))
        for _, run in runs:
            first, *others = (link for _, link in run)
            rows = [f"\n    {link.sign.text} {render(link.sides[1])}" for link in others]
            yield f"  show ${first.statement}{''.join(rows)}$"


def _run_of(position: int, link: DisplayedLink) -> tuple[int, int]:
    """The same for links that follow one another in a plain chain."""
    return (id(link), 0) if link.display.keyword else (id(link.chain), link.at - position)
