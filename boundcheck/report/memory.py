"""Slow findings that one report keeps for the next, in the cache folder."""

import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import fields, is_dataclass
from enum import StrEnum
from functools import cache
from operator import call
from pathlib import Path
from types import GenericAlias, UnionType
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
    """A part of a report's model, as JSON. A dataclass is its name, and then its fields."""
    if isinstance(value, tuple | list):
        return [stored(item) for item in value]
    if is_dataclass(value):
        return [type(value).__name__, *(stored(getattr(value, f.name)) for f in fields(value))]
    return value


@cache
def restorer(kind: Any) -> Callable[[Any], Any]:
    """The inverse of `stored`. It raises an exception unless data is of this type throughout."""
    if isinstance(kind, UnionType):
        options = {each.__name__: each for each in get_args(kind)}
        chosen = cache(lambda name: restorer(options[name]))  # lazily, as boxes hold boxes
        return lambda data: chosen(data[0] if type(data) is list else type(data).__name__)(data)
    if get_origin(kind) is Sequence:
        return restorer(GenericAlias(tuple, (*get_args(kind), ...)))
    if get_origin(kind) is tuple:
        parts = [restorer(each) for each in get_args(kind) if each is not ...]
        if ... in get_args(kind):
            return lambda data: tuple(map(parts[0], data))
        return lambda data: tuple(read(each) for read, each in zip(parts, data, strict=True))
    if isinstance(kind, type) and is_dataclass(kind):
        readers = [restorer(each) for each in get_type_hints(kind).values()]
        return lambda data: kind(*map(call, readers, data[1:]))

    def plain(data: object) -> object:
        if type(data) is not kind and (type(data), kind) != (int, float):
            raise TypeError(f"{data!r} is no {kind}")
        return data

    return kind if issubclass(kind, StrEnum) else plain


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
