"""A `.bound` file and those that it imports, parsed once."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from boundcheck.language.diagnostics import Diagnostic, InputError, Span, error
from boundcheck.language.document import Definition, Lemma
from boundcheck.language.lemmas import ParsedLemma
from boundcheck.language.limits import IMPORT_DEPTH
from boundcheck.language.lines import (
    BrokenLine,
    DefinitionLine,
    ImportLine,
    LemmaLine,
    LogBaseLine,
    keyword_of,
    parse_line,
    values_introduced,
)
from boundcheck.language.source import Source, read_source
from boundcheck.language.tokens import FILE_KEYWORDS, Token, logical_lines, read_tokens


@dataclass(slots=True, eq=False)
class ParsedFile:
    """`values` are the file-level names that are not functions, the imported ones included."""

    source: Source
    imports: "list[ParsedFile]" = field(default_factory=list)
    log_base: LogBaseLine | None = None
    definitions: list[DefinitionLine | BrokenLine] = field(default_factory=list)
    lemmas: list[ParsedLemma] = field(default_factory=list)
    values: set[str] = field(default_factory=set)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    # What was last built with no fault in sight, and the overrides that it saw.
    defined: tuple[Mapping[str, object], dict[str, Definition]] | None = None
    built: tuple[Mapping[str, object], list[Lemma]] | None = None


# Files that were read without a fault, by path: each with all that it imports, by real path.
Shelf: TypeAlias = dict[Path, dict[str, ParsedFile]]


def parse_files(
    source: Source, path: Path, tokens: list[Token] | None = None, shelf: Shelf | None = None
) -> list[ParsedFile]:
    """The file, after all that it imports. Each file comes once, after its own imports.

    Files that are read with one `shelf` share the parsing of their imports.
    """
    loader = _Loader({} if shelf is None else shelf)
    loader.parse(source, path, tokens)
    return list(loader.finished.values())


class _Loader:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self.finished: dict[str, ParsedFile] = {}
        self._open: dict[str, Path] = {}

    def parse(self, source: Source, path: Path, given: list[Token] | None = None) -> ParsedFile:
        identity = os.path.realpath(path)
        if (shelved := self._shelf.get(path)) and self._fits(shelved):
            self.finished |= shelved
            return shelved[identity]
        self._open[identity] = path
        file = ParsedFile(source)
        in_lemmas: list[list[Token]] = []
        # File-level lines go first, so that a lemma sees them wherever they stand.
        for tokens in logical_lines(read_tokens(source) if given is None else given):
            if keyword_of(tokens) in FILE_KEYWORDS:
                self._file_line(file, path, tokens)
            else:
                in_lemmas.append(tokens)
        _parse_lemmas(file, in_lemmas)
        del self._open[identity]
        self.finished[identity] = file
        self._shelve(path, file)
        return file

    def _fits(self, shelved: dict[str, ParsedFile]) -> bool:
        """Whether parsing these again would give the same."""
        return len(self._open) + len(shelved) <= IMPORT_DEPTH and all(
            identity not in self._open and self.finished.get(identity, file) is file
            for identity, file in shelved.items()
        )

    def _shelve(self, path: Path, file: ParsedFile) -> None:
        needed, files = {file}, []
        for identity, each in reversed(self.finished.items()):
            if each in needed:
                needed.update(each.imports)
                files.append((identity, each))
        if not any(each.diagnostics for each in needed):
            self._shelf[path] = dict(reversed(files))

    def _file_line(self, file: ParsedFile, path: Path, tokens: list[Token]) -> None:
        line = parse_line(file.source, tokens, file.values.__contains__)
        match line:
            case ImportLine():
                try:
                    imported = self._import(path.parent / line.path, line.span)
                except InputError as fault:
                    file.diagnostics += fault.diagnostics
                else:
                    file.imports.append(imported)
                    file.values |= imported.values
            case LogBaseLine() if file.log_base and file.log_base.function != line.function:
                message = f"`log` already has another base, at {file.log_base.span}"
                clash = Diagnostic(line.span, message, "write `ln`, `log2` or `log10` instead")
                file.definitions.append(BrokenLine((clash,), ("log",)))
            case LogBaseLine():
                file.log_base = line
            case DefinitionLine() | BrokenLine():
                file.definitions.append(line)
                if isinstance(line, DefinitionLine) and not line.parameters:
                    file.values.add(line.name.name)

    def _import(self, path: Path, span: Span) -> ParsedFile:
        # Unlike pathlib, os.path answers for any text, however long or odd.
        if not os.path.isfile(path):  # noqa: PTH113
            raise error(span, f"there is no file {path}", "the path is relative to this file")
        identity = os.path.realpath(path)
        if identity in self._open:
            names = [file.name for file in self._open.values()][[*self._open].index(identity) :]
            message = f"files import one another in a cycle: {' -> '.join([*names, path.name])}"
            raise error(span, message, "move what they share into a third file")
        if len(self._open) > IMPORT_DEPTH:
            raise error(span, f"imports are nested over the limit of {IMPORT_DEPTH} deep")
        return self.finished.get(identity) or self.parse(read_source(path, span), path)


def _parse_lemmas(file: ParsedFile, lines: list[list[Token]]) -> None:
    local: set[str] = set()
    for tokens in lines:
        line = parse_line(file.source, tokens, lambda name: name in local or name in file.values)
        span = file.source.span(tokens[0].start, tokens[0].end)
        if isinstance(line, LemmaLine):
            file.lemmas.append(ParsedLemma(line))
            local.clear()
        elif isinstance(line, BrokenLine) and keyword_of(tokens) == "lemma":
            heading = LemmaLine(span, "".join(line.names), "")
            file.lemmas.append(ParsedLemma(heading, [BrokenLine(line.diagnostics, ())]))
            local.clear()
        elif file.lemmas:
            file.lemmas[-1].lines.append(line)
            local.update(values_introduced(tokens))
        elif isinstance(line, BrokenLine):
            # It may be a mistyped `log base 2`, and then no reading of `log` is safe.
            mistyped = any(token.text == "base" for token in tokens)
            file.definitions.append(BrokenLine(line.diagnostics, ("log",) if mistyped else ()))
        else:
            hint = "put `lemma name` above it; for the whole file, use `const` or `def`"
            file.diagnostics.append(Diagnostic(span, "this line is outside any lemma", hint))
