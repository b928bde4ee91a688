"""Writing a report to a file, in the format of its suffix."""

import errno
import gc
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Final

from boundcheck import api
from boundcheck.language.document import Document
from boundcheck.report.compose import Order, compose
from boundcheck.report.memory import write_whole
from boundcheck.run.results import Results
from boundcheck.run.settings import DEFAULT_TIMEOUT, Advice, Settings
from boundcheck.run.sources import PAPERS

_FORMATS: Final = {
    ".html": "html",
    ".htm": "html",
    ".pdf": "pdf",
    ".tex": "latex",
    ".md": "markdown",
}
# A report makes much that lasts, and each full pass of the collector visits every certificate.
_OBJECTS_A_COLLECTION: Final = 200_000


class CannotWrite(ValueError):
    """The report's file is of no known format, needs a missing package, or is an input."""


def check_output(output: str | os.PathLike[str], documents: Sequence[Document] = ()) -> None:
    """Refuse at once what would otherwise fail, or do harm, after all the work."""
    path = Path(output)
    if (kind := _FORMATS.get(path.suffix.lower())) is None:
        raise CannotWrite(f"{path}: a report's name must end in .html, .pdf, .tex or .md")
    if kind == "pdf" and find_spec("typst") is None:
        raise CannotWrite("a PDF needs the extra `pdf`: pip install typst")
    if not path.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "there is no such folder", str(path.parent))
    inputs = {file for document in documents for file in (document.path, *document.files)}
    if path.exists() and any(Path(file).exists() and path.samefile(file) for file in inputs):
        raise CannotWrite(f"{path} is one of the inputs; give the report another name")


def save(
    results: Results,
    order: Order,
    doing: Callable[[str], None] = lambda task: None,
) -> None:
    path = Path(order.output)
    render = import_module(f"boundcheck.report.formats.{_FORMATS[path.suffix.lower()]}").render
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    try:
        content = render(compose(results, order, doing))
    finally:
        gc.set_threshold(*thresholds)
    write_whole(path, content if isinstance(content, bytes) else content.encode(errors="replace"))


def write_report(
    *paths: str | os.PathLike[str],
    output: str | os.PathLike[str],
    title: str = "",
    set: Mapping[str, Any] | None = None,
    only: str | Iterable[str] = (),
    timeout: float = DEFAULT_TIMEOUT,
    jobs: int | None = None,
    cache: bool = True,
    repair: float | None = None,
    unused: bool = False,
    tighten: bool = False,
    experiments: bool = False,
) -> Results:
    """Check as `check` does, and write a report to `output`: .html, .pdf, .tex or .md."""
    names = [only] if isinstance(only, str) else list(only)
    settings, advice = Settings(timeout, jobs, cache=cache), Advice(repair or 0, unused)
    check_output(output)
    results = api.check(*paths, set=set, only=names, timeout=timeout, jobs=jobs, cache=cache)
    check_output(output, results.documents)
    extras = repair, advice.unused, tighten, experiments
    save(results, Order(paths or [*PAPERS], output, settings, names, title, *extras))
    return results
