"""Slow findings that one report keeps for the next, in the cache folder."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Final, TypeVar
from uuid import uuid4

from boundcheck import __version__
from boundcheck.run.cache import cache_folder
from boundcheck.run.digests import digest

FORMAT: Final = 1

Value = TypeVar("Value")


def write_whole(path: Path, content: bytes) -> None:
    """If this fails, the file is as it was."""
    path = Path(os.path.realpath(path))
    draft = path.with_name(f".{uuid4().hex}.part")
    try:
        draft.write_bytes(content)
        with suppress(FileNotFoundError):
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class Memory:
    """A damaged entry is a miss, and a failure to keep one is no error."""

    def __init__(self, enabled: bool) -> None:
        self._folder = cache_folder() / f"reports-{FORMAT}" if enabled else None

    def _path(self, question: object) -> Path | None:
        return self._folder and self._folder / f"{digest((__version__, question))}.json"

    def recall(self, question: object, read: Callable[[Any], Value]) -> Value | None:
        if (path := self._path(question)) is not None:
            with suppress(Exception):  # an entry may hold anything
                return read(json.loads(path.read_bytes()))
        return None

    def keep(self, question: object, data: object) -> None:
        if (path := self._path(question)) is not None:
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                write_whole(path, json.dumps(data).encode())
