"""The Python API. docs/python.md describes it."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, SupportsFloat, TypeAlias

from boundcheck.language.diagnostics import InputError
from boundcheck.run.pool import start_worker
from boundcheck.run.settings import DEFAULT_TIMEOUT, DEFAULT_TOLERANCE, Advice, Settings

if TYPE_CHECKING:
    from boundcheck.analysis.best import BestValue
    from boundcheck.analysis.diff import Difference
    from boundcheck.run.definitions import Definitions
    from boundcheck.run.results import LemmaResult, Results

# Each function imports what it needs after starting a worker, so that the two overlap.

FilePath: TypeAlias = str | os.PathLike[str]


def prove(
    claim: Any,
    assume: Any = (),
    integers: Any = (),
    *,
    timeout: float = DEFAULT_TIMEOUT,
    examples: int = 0,
    cache: bool = True,
    repair: float = 0,
    unused: bool = False,
) -> "LemmaResult":
    """Prove or refute one claim, given as a string or a SymPy relation.

    `assume` lists the hypotheses. `integers` lists the variables that are integers; the others
    are real. Raises `InputError` if a formula cannot be read.
    """
    settings, advice = Settings(timeout, examples=examples, cache=cache), Advice(repair, unused)
    start_worker()
    from boundcheck.analysis import advise
    from boundcheck.language import read_claim
    from boundcheck.run.schedule import check_documents

    documents = [read_claim(claim, assume, integers)]
    return advise(check_documents(documents, settings), documents, settings, advice).lemmas[0]


def check(
    *paths: FilePath,
    set: Mapping[str, Any] | None = None,
    only: str | Iterable[str] = (),
    timeout: float = DEFAULT_TIMEOUT,
    jobs: int | None = None,
    examples: int = 0,
    cache: bool = True,
    repair: float = 0,
    unused: bool = False,
) -> "Results":
    """Check the lemmas of files, folders or bundled papers. No path means both bundled papers.

    `set` gives constants other values, and `only` names the lemmas to check. `repair` is the time
    to look for repairs of each false step, and `unused` asks for the hypotheses not needed. Raises
    `InputError`, with every error found, if the input cannot be read in full.
    """
    settings, advice = Settings(timeout, jobs, examples, cache), Advice(repair, unused)
    _check_paths(paths)
    overrides, names = _overrides(set), [only] if isinstance(only, str) else list(only)
    start_worker()
    from boundcheck.analysis import advise
    from boundcheck.run.schedule import check_documents
    from boundcheck.run.sources import errors_of, read_lemmas

    documents = read_lemmas(paths, overrides, names)
    if errors := errors_of(documents):
        raise InputError(errors)
    results = check_documents(documents, settings, only=names, overrides=overrides)
    return advise(results, documents, settings, advice)


def tighten(
    path: FilePath,
    name: str,
    *,
    set: Mapping[str, Any] | None = None,
    tolerance: float = DEFAULT_TOLERANCE,
    integer: bool = False,
    timeout: float = DEFAULT_TIMEOUT,
    jobs: int | None = None,
    cache: bool = True,
) -> "BestValue":
    """The best value of a `const`, between a proved and a refuted one a `tolerance` apart."""
    settings = Settings(timeout, jobs, cache=cache)
    _check_paths([path])
    start_worker()
    from boundcheck.analysis.tighten import Precision, Tightener
    from boundcheck.run.sources import Sources

    precision = Precision(tolerance, integer)
    return Tightener(Sources([path]), _overrides(set), settings).best(name, precision)


def diff(old: "Results | FilePath", new: "Results | FilePath") -> "Difference":
    """What changed between two runs, each from `check` or in a file from `check --json`."""
    from boundcheck.analysis.diff import Run, compare, read_run
    from boundcheck.run.results import Results

    runs = (Run(run.to_json()) if isinstance(run, Results) else read_run(run) for run in (old, new))
    return compare(*runs)


def load(path: FilePath, *, set: Mapping[str, Any] | None = None) -> "Definitions":
    """The constants and definitions of a file, a folder or a bundled paper. Nothing is checked."""
    from boundcheck.run.definitions import Definitions
    from boundcheck.run.sources import errors_of, read_documents

    _check_paths([path])
    documents = read_documents([path], _overrides(set))
    if errors := errors_of(documents):
        raise InputError(errors)
    return Definitions(documents)


def _check_paths(paths: Iterable[object]) -> None:
    for path in paths:
        if not isinstance(path, str | os.PathLike):
            raise TypeError(f"a path must be a string or a Path, not {path!r}")


def _overrides(values: Mapping[str, Any] | None) -> dict[str, str]:
    """Each value as it would be typed, so that the float 0.1 means 1/10."""
    if values is None:
        return {}
    if not isinstance(values, Mapping):
        raise TypeError(f"set must map names to values, as in set={{'c': 3}}, not {values!r}")
    for name, value in values.items():
        is_number = isinstance(value, SupportsFloat)
        if isinstance(value, bool) or not (is_number or isinstance(value, str)):
            raise TypeError(f"the value of {name} must be a number or a string, not {value!r}")
    return {str(name): str(value) for name, value in values.items()}
