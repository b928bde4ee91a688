"""Readers of `.bound` files, LaTeX, SMT-LIB and SymPy, which all give one document model."""

from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from boundcheck.language.assembly import Overrides, assemble
from boundcheck.language.claims import read_claim, read_formula
from boundcheck.language.diagnostics import Diagnostic, InputError, Span, error
from boundcheck.language.document import Document, Reading
from boundcheck.language.files import Shelf, parse_files
from boundcheck.language.source import Source, read_source

__all__ = [
    "Diagnostic",
    "Document",
    "InputError",
    "Overrides",
    "Parsed",
    "Reading",
    "Shelf",
    "Span",
    "parse_file",
    "read_claim",
    "read_file",
    "read_formula",
    "read_text",
]

Parsed: TypeAlias = Callable[[Overrides], Document]


def read_file(
    path: str | PathLike[str], overrides: Overrides | None = None, *, need_lemmas: bool = True
) -> Document:
    """Read a `.bound`, `.tex` or `.smt2` file, with new values for any of its constants.

    Raises `InputError` if the file cannot be read at all, or an override is wrong. Every other
    error is in the document's `diagnostics`. Having no lemma is one, unless `need_lemmas` is off.
    """
    return parse_file(path, need_lemmas=need_lemmas)(overrides or {})


def read_text(text: str, name: str = "<text>", overrides: Overrides | None = None) -> Document:
    """Read text as if it were the file `name`."""
    return _parse(Source(name, text), need_lemmas=True)(overrides or {})


def parse_file(
    path: str | PathLike[str], *, need_lemmas: bool = True, shelf: Shelf | None = None
) -> Parsed:
    """Read and parse a file once. The result gives its document under any overrides."""
    return _parse(read_source(Path(path)), need_lemmas=need_lemmas, shelf=shelf)


def _parse(source: Source, *, need_lemmas: bool, shelf: Shelf | None = None) -> Parsed:
    if Path(source.name).suffix.lower() == ".smt2":
        return _parse_smtlib(source)
    if Path(source.name).suffix.lower() == ".tex":
        from boundcheck.language.latex.paper import parse_paper

        return parse_paper(source)
    files = parse_files(source, Path(source.name), shelf=shelf)

    def document(overrides: Overrides) -> Document:
        result = assemble(files, overrides)
        if need_lemmas and not result.lemmas and not result.diagnostics:
            hint = "start one with `lemma name`, and give it a `show` line"
            nothing = Diagnostic(Span(source.name), "this file has no lemmas", hint)
            return replace(result, diagnostics=(nothing,))
        return result

    return document


def _parse_smtlib(source: Source) -> Parsed:
    from boundcheck.language.smtlib import read_script

    result = read_script(source)

    def document(overrides: Overrides) -> Document:
        if overrides:
            raise error(Span(source.name), "an SMT-LIB file has no `const` to set")
        return result

    return document
