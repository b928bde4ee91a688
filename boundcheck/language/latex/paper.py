"""A `.tex` file as a document: its comments are lines of lemmas, and its displays are steps."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Final, NamedTuple

from boundcheck.language.assembly import Overrides, assemble
from boundcheck.language.diagnostics import Diagnostic, InputError, Span
from boundcheck.language.document import Document, Lemma, Line, Statement
from boundcheck.language.files import parse_files
from boundcheck.language.latex.directives import is_directive, parse_directive
from boundcheck.language.latex.embedded import bind_line
from boundcheck.language.latex.macros import Macro
from boundcheck.language.latex.passages import Passages
from boundcheck.language.latex.scanner import Comment, Entry, Exit, Scan, Shown, scan_paper
from boundcheck.language.latex.steps import Steps
from boundcheck.language.latex.symbols import Notation
from boundcheck.language.lines import (
    BrokenLine,
    DefinitionLine,
    LemmaLine,
    names_introduced,
    parse_line,
    values_introduced,
)
from boundcheck.language.source import Source, read_source
from boundcheck.language.tokens import FILE_KEYWORDS, Token, logical_lines, tokenize

_OWN_WORDS: Final = ("link", "by", "skip", "end")


class _Line(NamedTuple):
    """A logical line of comments. One that is `inside` a display is about that display."""

    tokens: list[Token]
    macros: dict[str, Macro]
    inside: Shown | None = None


def parse_paper(source: Source) -> Callable[[Overrides], Document]:
    scan = scan_paper(source)
    manuscript, items = scan.manuscript, list(_items(scan))
    shared, file_tokens = Notation(), list[Token]()
    for item in items:
        if isinstance(item, _Line) and item.tokens[0].symbol in FILE_KEYWORDS:
            shared.macros = item.macros
            file_tokens += bind_line(manuscript, item.tokens, shared)
            shared = shared.copy()
    files = parse_files(manuscript, Path(source.name), file_tokens)
    defined = {
        name
        for file in files
        for line in file.definitions
        for name in ([line.name.name] if isinstance(line, DefinitionLine) else line.names)
    }
    passages = Passages(shared)
    steps = Steps(manuscript, passages, files[-1].values, defined)
    for item in items:
        _take(item, passages, steps)
    steps.drop_directives()
    files[-1].lemmas += passages.lemmas
    faults = [*scan.diagnostics, *steps.diagnostics]

    def document(overrides: Overrides) -> Document:
        result = assemble(files, overrides)
        diagnostics = tuple(dict.fromkeys([*faults, *result.diagnostics]))
        if not result.lemmas and not diagnostics:
            hint = "declare symbols in `% boundcheck:` comments, or run `boundcheck init` on it"
            diagnostics = (Diagnostic(Span(source.name), "no display could be checked", hint),)
        return replace(
            result,
            lemmas=tuple(_as_displayed(lemma, steps) for lemma in result.lemmas),
            diagnostics=diagnostics,
            files=tuple(dict.fromkeys([*result.files, *(part.name for part in manuscript.parts)])),
            skipped=(*scan.unread, *steps.skipped),
        )

    return document


def papers_among(paths: Iterable[Path]) -> list[Path]:
    """The files that have comments for us, in themselves or their inputs, and are no input."""
    annotated, inputs = [], set[str]()
    for path in paths:
        with suppress(InputError):
            scan = scan_paper(read_source(path))
            inputs.update(os.path.realpath(part.name) for part in scan.manuscript.parts[1:])
            if any(isinstance(item, _Line) for item in _items(scan)):
                annotated.append(path)
    return [path for path in annotated if os.path.realpath(path) not in inputs]


def _items(scan: Scan) -> Iterator[_Line | Shown | Entry | Exit]:
    text = scan.manuscript.text
    for _, group in groupby(scan.events, lambda event: isinstance(event, Comment)):
        events = list(group)
        yield from _lines(text, [event for event in events if isinstance(event, Comment)])
        for event in events:
            if isinstance(event, Shown):
                yield from (line._replace(inside=event) for line in _lines(text, event.comments))
            if not isinstance(event, Comment):
                yield event


def _lines(text: str, comments: Sequence[Comment]) -> Iterator[_Line]:
    """A comment may continue the one on the line above."""
    runs: list[list[Comment]] = []
    for comment in comments:
        gap = text[runs[-1][-1].end : comment.start] if runs else ""
        if gap.isspace() and gap.count("\n") == 1:
            first = text[comment.start : comment.end].split()[:1]
            if first and first[0] not in _OWN_WORDS and not _is_bare(text, runs[-1][-1]):
                runs[-1].append(comment)
                continue
            if first == ["by"] and text[runs[-1][0].start :][:20].split()[0] in ("have", "show"):
                runs[-1].append(comment)
                continue
        runs.append([comment])
    for run in runs:
        start = run[0].start
        tokens = tokenize(text[start : run[-1].end])
        placed = [t._replace(start=start + t.start, end=start + t.end) for t in tokens]
        yield from (_Line(line, run[-1].macros) for line in logical_lines(placed))


def _is_bare(text: str, comment: Comment) -> bool:
    return text[comment.start : comment.end].strip() in ("assume", "show")


def _take(item: _Line | Shown | Entry | Exit, passages: Passages, steps: Steps) -> None:
    if isinstance(item, Entry):
        passages.enter(item)
    elif isinstance(item, Exit):
        steps.drop_directives()
        passages.leave()
    elif isinstance(item, Shown):
        steps.add_display(item)
    elif item.tokens[0].symbol not in FILE_KEYWORDS:
        _take_line(item, passages, steps)
    if isinstance(item, Entry | Exit):
        steps.break_chain()


def _take_line(item: _Line, passages: Passages, steps: Steps) -> None:
    source, passage = steps.source, passages.innermost
    passage.notation = replace(passage.notation.copy(), macros=item.macros)
    tokens = bind_line(source, item.tokens, passage.notation)
    span = source.span(tokens[0].start, tokens[-1].end)
    if [token.text for token in tokens] == ["end"]:
        if not passages.end():
            steps.diagnostics.append(Diagnostic(span, "there is no `lemma` comment to end here"))
        return
    try:
        if is_directive(tokens):
            steps.direct(parse_directive(source, tokens), inside=item.inside is not None)
            return
        line = parse_line(source, tokens, steps.is_value)
    except InputError as fault:
        line = BrokenLine(fault.diagnostics, ())
    if isinstance(line, LemmaLine):
        passages.start(line)
        return
    if isinstance(line, BrokenLine):
        steps.diagnostics += line.diagnostics
    values = values_introduced(tokens)
    passage.names |= {name: name in values for name in names_introduced(tokens)}
    passages.add(line, span)


def _as_displayed(lemma: Lemma, steps: Steps) -> Lemma:
    """Each link from a display with its own text, place and label, and in a line with its chain."""
    lines: list[Line] = []
    expected = None
    for line in lemma.lines:
        origin, joins = steps.origins.get(id(line.span)), expected
        expected = None
        if origin and isinstance(line, Statement):
            link = replace(line.links[0], statement=line.text, span=line.span, label=origin.label)
            line = replace(line, links=(link,))
            manner = id(origin.chain), line.kind, line.reason, line.hints
            if joins == (manner, origin.at) and isinstance(above := lines.pop(), Statement):
                line = replace(above, links=(*above.links, link))
            expected = manner, origin.at + 1
        lines.append(line)
    return replace(lemma, lines=tuple(lines))
