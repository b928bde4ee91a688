"""Noticing that proof files have been saved.

A paper has few files, so they are polled. That works on any file system and with any way of
saving, and a change made while they are being read is not missed.
"""

import os
import time
from collections.abc import Sequence
from typing import Final, TypeAlias

from boundcheck.language.document import Document
from boundcheck.run.sources import errors_of, files_at

_PAUSE: Final = 0.05
_IDLE_SHARE: Final = 10  # so that scanning a huge folder does not fill a core

_Stamp: TypeAlias = tuple[int, ...] | None


class Watcher:
    """Watches the files at some paths, from the moment of each `mark`."""

    def __init__(self, paths: Sequence[str]) -> None:
        self._paths = paths
        self._others: set[str] = set()
        self._marked: dict[str, _Stamp] = {}
        self._next_look = 0.0

    @property
    def has_several_files(self) -> bool:
        return len(self._listed()) > 1

    def mark(self) -> None:
        self._marked = self._look()

    def follow(self, documents: Sequence[Document]) -> None:
        """Watch what these import too. After an input error, a missing import may yet appear."""
        self._others = {file for document in documents for file in document.files}
        if errors_of(documents):
            self._others |= {os.path.dirname(file) or "." for file in self._others}  # noqa: PTH120
        named = {*self._listed(), *self._others}
        marked = self._marked.items()
        self._marked = self._look() | {name: stamp for name, stamp in marked if name in named}

    def changed(self) -> bool:
        return time.perf_counter() >= self._next_look and self._look() != self._marked

    def wait(self) -> list[str]:
        """Until something changes and then settles. Returns the files that were saved."""
        while not self.changed():
            time.sleep(_PAUSE)
        before = None
        while before != (before := self._look()):
            time.sleep(_PAUSE)
        return [name for name in self._listed() if _stamp(name) != self._marked.get(name)]

    def _listed(self) -> list[str]:
        return [str(file) for path in self._paths for file in files_at(path)]

    def _look(self) -> dict[str, _Stamp]:
        started = time.perf_counter()
        names = {*self._listed(), *self._others}
        stamps = {name: _stamp(name) for name in names}
        now = time.perf_counter()
        self._next_look = now + max(_PAUSE, _IDLE_SHARE * (now - started))
        return stamps


def _stamp(name: str) -> _Stamp:
    try:
        status = os.stat(name)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
