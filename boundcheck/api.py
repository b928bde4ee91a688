"""The Python API. docs/python.md describes it."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, SupportsFloat, TypeAlias

from boundcheck.language.diagnostics import InputError
from boundcheck.run.pool import start_worker
from boundcheck.run.settings import DEFAULT_TIMEOUT, Settings

if TYPE_CHECKING:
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
) -> "LemmaResult":
    """Prove or refute one claim, given as a string or a SymPy relation.

    `assume` lists the hypotheses. `integers` lists the variables that are integers; the others
    are real. Raises `InputError` if a formula cannot be read.
    """
    settings = Settings(timeout, examples=examples, cache=cache)
    start_worker()
    from boundcheck.language import read_claim
    from boundcheck.run.schedule import check_documents

    return check_documents([read_claim(claim, assume, integers)], settings).lemmas[0]


def check(
    *paths: FilePath,
    set: Mapping[str, Any] | None = None,
    only: str | Iterable[str] = (),
    timeout: float = DEFAULT_TIMEOUT,
    jobs: int | None = None,
    examples: int = 0,
    cache: bool = True,
) -> "Results":
    """Check the lemmas of files, folders or bundled papers. No path means both bundled papers.

    `set` gives constants other values, and `only` names the lemmas to check. Raises `InputError`,
    with every error found, if the input cannot be read in full.
    """
    settings = Settings(timeout, jobs, examples, cache)
    _check_paths(paths)
    overrides, names = _overrides(set), [only] if isinstance(only, str) else list(only)
    start_worker()
    from boundcheck.run.schedule import check_documents
    from boundcheck.run.sources import errors_of, read_lemmas

    documents = read_lemmas(paths, overrides, names)
    if errors := errors_of(documents):
        raise InputError(errors)
    return check_documents(documents, settings, only=names, overrides=overrides)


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
