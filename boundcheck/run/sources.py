"""From the paths that a user gives to documents."""

import gc
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from typing import Final

from boundcheck.language import Overrides, Parsed, Shelf, parse_file
from boundcheck.language.diagnostics import Diagnostic, InputError, Span
from boundcheck.language.document import Document
from boundcheck.language.names import canonical

PAPERS: Final = {"zhang-chaudhuri": "zhang_chaudhuri", "wang-zhou": "wang_zhou"}
_SUFFIXES: Final = (".bound", ".smt2")

Listener = Callable[[Document], object]


class UnknownName(ValueError):
    """A constant, definition or lemma was asked for that the input does not have."""

    def __init__(self, what: str, name: str, known: Collection[str]) -> None:
        super().__init__(what, name, sorted(known))  # from which another process can rebuild it

    def __str__(self) -> str:
        what, name, known = self.args
        close = get_close_matches(name, known, n=1)
        listed = ", ".join(known[:12]) + (", ..." if len(known) > 12 else "")
        hint = f"did you mean {close[0]!r}?" if close else f"there are: {listed or 'none'}"
        return f"no {what} is named {name!r}; {hint}"


def locate(path: str | os.PathLike[str]) -> Path:
    """The path itself, or the folder of the bundled paper that it names."""
    if not isinstance(path, str) or path not in PAPERS:
        return Path(path)
    folder = Path(import_module("boundcheck.lemmas").__path__[0], PAPERS[path])

    return folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder


class Sources:
    """Some files, each parsed once, whose documents can be had under any overrides.

    A file that cannot be read gives a document with only its diagnostics. With one `shelf`,
    several of these share the parsing of their imports. `on_read` hears of each file's document,
    as it is with no overrides.
    """

    def __init__(
        self,
        paths: Iterable[str | os.PathLike[str]],
        shelf: Shelf | None = None,
        on_read: Listener | None = None,
    ) -> None:
        self._files: dict[str, tuple[Parsed, Document]] = {}
        shelf = {} if shelf is None else shelf
        for given in paths:
            if given == "":  # it would mean the current folder, but is likelier an unset variable
                self._refuse('""', "the path is empty")
                continue
            if not (files := files_at(given)):
                kinds = ".bound or .smt2 files, nor a .tex file with `% boundcheck:` comments"
                self._refuse(str(locate(given)), f"this folder has no {kinds}")
            for file in files:
                if (real := os.path.realpath(file)) not in self._files:
                    with _few_collections():
                        self._files[real] = _parse(file, shelf)
                    if on_read is not None:
                        on_read(self._files[real][1])

    def documents(self, overrides: Overrides) -> list[Document]:
        """Raises `UnknownName` for an override that is no file's constant."""
        documents = [_override(*file, overrides) for file in self._files.values()]
        constants = {name for _, document in self._files.values() for name in document.consts}
        _require_known("constant", map(canonical, overrides), constants, documents)
        return documents

    def document(self, path: str, overrides: Overrides) -> Document:
        """One of the `documents`, by its `path`."""
        return _override(*self._files[os.path.realpath(path)], overrides)

    def _refuse(self, path: str, message: str) -> None:
        document = _unreadable(path, message)
        self._files[path] = lambda overrides: document, document


def files_at(given: str | os.PathLike[str]) -> list[Path]:
    """The file itself, or the proof files of a folder or a bundled paper."""
    path = locate(given)
    return _files_under(path) if os.path.isdir(path) else [path]  # noqa: PTH112 (never raises)


def read_documents(paths: Iterable[str | os.PathLike[str]], overrides: Overrides) -> list[Document]:
    return Sources(paths).documents(overrides)


def read_lemmas(
    paths: Sequence[str | os.PathLike[str]],
    overrides: Mapping[str, str],
    only: Collection[str],
    on_read: Listener | None = None,
) -> list[Document]:
    """The documents of a check. No paths means the bundled papers, and no lemmas is an error.

    `on_read` may hear of some of them early.
    """
    documents = Sources(paths or PAPERS, None, None if overrides else on_read).documents(overrides)
    names = {lemma.name for document in documents for lemma in document.lemmas}
    if not names and not any(document.diagnostics for document in documents):
        hint = "a lemma begins with a line such as `lemma name`"
        return [_unreadable(each.path, "there is no lemma to check", hint) for each in documents]
    _require_known("lemma", map(canonical, only), names, documents)
    return documents


def _require_known(
    what: str, asked: Iterable[str], known: Collection[str], documents: Sequence[Document]
) -> None:
    # An input error may be what hides the name, and then that is the error to report.
    if not any(document.diagnostics for document in documents):
        for name in asked:
            if name not in known:
                raise UnknownName(what, name, known)


def errors_of(documents: Iterable[Document]) -> tuple[Diagnostic, ...]:
    """Each input error once, however many documents import the file that has it."""
    return tuple(dict.fromkeys(error for each in documents for error in each.diagnostics))


def _files_under(folder: Path) -> list[Path]:
    files = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        files += [Path(parent, name) for name in names if not name.startswith(".")]
    if papers := [file for file in files if file.suffix.lower() == ".tex"]:
        from boundcheck.language.latex.paper import papers_among

        papers = papers_among(papers)
    return sorted([*papers, *(file for file in files if file.suffix.lower() in _SUFFIXES)])


@contextmanager
def _few_collections() -> Iterator[None]:
    """Reading makes much that lasts, and the collector's full passes over it are not linear."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def _parse(path: Path, shelf: Shelf) -> tuple[Parsed, Document]:
    """Among several files, one may have no lemmas."""
    try:
        read = parse_file(path, need_lemmas=False, shelf=shelf)
        return read, read({})
    except InputError as error:
        document = Document(str(path), (), diagnostics=error.diagnostics)
        return lambda overrides: document, document


def _override(read: Parsed, document: Document, overrides: Overrides) -> Document:
    """Among several files, one may not have all of the constants."""
    own = {name: overrides[name] for name in overrides if canonical(name) in document.consts}
    try:
        with _few_collections():
            return read(own) if own else document
    except InputError as error:
        return Document(document.path, (), diagnostics=error.diagnostics)


def _unreadable(path: str | Path, message: str, hint: str = "") -> Document:
    return Document(str(path), (), diagnostics=(Diagnostic(Span(str(path)), message, hint),))
