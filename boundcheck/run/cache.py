"""What earlier searches found, so that only changed goals are searched again.

Nothing on disk is trusted: the kernel checks an entry against the goal at hand, and one that it
rejects is a miss. So there are no locks, and a failure to read or to write is never an error.
"""

import os
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Final, TypeVar

from boundcheck.goals.obligations import Obligation
from boundcheck.run.digests import digest
from boundcheck.run.tasks import Answer

FORMAT: Final = 2
_LARGEST_ENTRY: Final = 32 * 2**20
_DAY: Final = 24 * 60 * 60
_DAYS_KEPT: Final = 60
_OWN_FILE: Final = re.compile(r"[0-9a-f]{32}\.(json|\d+-\d+)")

Value = TypeVar("Value")


def cache_folder() -> Path:
    if chosen := os.environ.get("BOUNDCHECK_CACHE_DIR"):
        return Path(chosen).absolute()
    from platformdirs import user_cache_path

    return user_cache_path("boundcheck", appauthor=False)


class Cache:
    """Entries in the user's cache folder, unless `on_disk` is off."""

    def __init__(self, on_disk: bool) -> None:
        self._folder = cache_folder() / f"findings-{FORMAT}" if on_disk else None
        self._swept = False

    def once(self, question: object, compute: Callable[[], Value]) -> Value:
        """The answer to a question, which a `SessionCache` computes only the first time."""
        return compute()

    def entries(self, obligation: Obligation, lemma: str) -> Iterator[bytes]:
        """Findings that may settle the obligation, the likeliest first."""
        last = None
        for path in self._paths(obligation, lemma):
            if (entry := _read(path)) and entry != last:
                yield (last := entry)

    def store(self, obligation: Obligation, lemma: str, answer: Answer) -> None:
        if self._folder is None:
            return
        from boundcheck.run.findings import encode

        # A proof may be too deep to write, or a number too long.
        with suppress(OSError, RecursionError, ValueError):
            if (entry := encode(answer)) is not None:
                # A paper may be confidential.
                self._folder.mkdir(0o700, parents=True, exist_ok=True)
                for path in self._paths(obligation, lemma):
                    _write_atomically(path, entry)
                if not self._swept:
                    self._swept = True
                    _sweep(self._folder)

    def _paths(self, obligation: Obligation, lemma: str) -> Iterator[Path]:
        """One for the goal, and one for the latest goal of this lemma that had the same claim.

        The second keeps a proof through a change to a premise that it does not use.
        """
        if self._folder is not None:
            goal = obligation.goal
            claim = goal.claim, obligation.defines, obligation.point
            yield self._folder / f"{digest((*claim, goal.variables, goal.premises))}.json"
            yield self._folder / f"{digest((*claim, lemma))}.json"


class SessionCache(Cache):
    """For many runs in one process. It also keeps checked answers in memory, `unknown` too."""

    def __init__(self, on_disk: bool) -> None:
        super().__init__(on_disk)
        self._recent: dict[str, Any] = {}
        self._older: dict[str, Any] = {}

    def once(self, question: object, compute: Callable[[], Value]) -> Value:
        key = digest(question)
        if key not in self._recent:
            self._recent[key] = self._older[key] if key in self._older else compute()
        value: Value = self._recent[key]
        return value

    def forget_stale(self) -> None:
        """Drop the answers that were not asked for since the last call."""
        self._recent, self._older = {}, self._recent


def _read(path: Path) -> bytes | None:
    with suppress(OSError), path.open("rb", buffering=0) as file:
        status = os.fstat(file.fileno())
        if time.time() - status.st_mtime > _DAY:
            with suppress(OSError):
                os.utime(path)  # so that it is not swept
        return file.read(min(status.st_size, _LARGEST_ENTRY))
    return None


def _write_atomically(path: Path, content: bytes) -> None:
    draft = path.with_suffix(f".{os.getpid()}-{threading.get_ident()}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _sweep(folder: Path) -> None:
    """At most once a day, delete the entries, and the drafts of killed runs, that are long idle."""
    stamp, now = folder / "swept", time.time()
    if stamp.exists() and now - stamp.stat().st_mtime < _DAY:
        return
    stamp.touch()
    for path in folder.iterdir():
        with suppress(OSError):
            if _OWN_FILE.fullmatch(path.name) and now - path.stat().st_mtime > _DAYS_KEPT * _DAY:
                path.unlink()
