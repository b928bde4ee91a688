"""Slow findings that one report keeps for the next, in the cache folder."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache
from itertools import repeat
from pathlib import Path
from types import UnionType
from typing import Any, Final, TypeVar, get_args, get_origin, get_type_hints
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


def stored(value: object) -> object:
    """A part of a report's model, as JSON."""
    if isinstance(value, tuple):
        return [stored(item) for item in value]
    if is_dataclass(value):
        return {type(value).__name__: [stored(getattr(value, f.name)) for f in fields(value)]}
    return value.name if isinstance(value, Enum) else value


def restored(data: Any, kind: Any) -> Any:
    """The inverse of `stored`. Raises an exception unless the data is of this type throughout."""
    if isinstance(kind, UnionType):
        name = next(iter(data)) if isinstance(data, dict) else type(data).__name__
        return restored(data, next(each for each in get_args(kind) if each.__name__ == name))
    if get_origin(kind) is tuple:
        inner = get_args(kind)
        return tuple(map(restored, data, repeat(inner[0]) if inner[-1] is ... else inner))
    if isinstance(data, dict):
        return kind(*map(restored, data[kind.__name__], _field_types(kind)))
    if issubclass(kind, Enum):
        return kind[data]
    if type(data) is not kind:
        raise TypeError(f"{data!r} is no {kind}")
    return data


@cache
def _field_types(kind: type) -> list[Any]:
    return list(get_type_hints(kind).values())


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
