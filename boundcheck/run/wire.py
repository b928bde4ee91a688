"""Messages between the parent and a worker: a length, then that many bytes."""

import pickle
from io import BytesIO
from itertools import count
from typing import IO, Any, Final

from boundcheck.goals.verdicts import Instance
from boundcheck.logic.terms import Term

_HEADER: Final = 8
_SENT_ONCE: Final = frozenset({Term, Instance})  # immutable, large and often repeated
_MOST_SHARED: Final = 100_000


class _Pickler(pickle.Pickler):
    def __init__(self, file: IO[bytes], numbers: dict[int, int]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._numbers, self.new = numbers, dict[int, object]()

    def persistent_id(self, item: object) -> int | None:
        if item.__class__ not in _SENT_ONCE:
            return None
        if (number := self._numbers.get(id(item))) is None:
            self.new[id(item)] = item
        return number


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: IO[bytes], shared: list[object]) -> None:
        super().__init__(file)
        self._shared = shared

    def persistent_load(self, number: int) -> object:
        return self._shared[number]


class Codec:
    """One end of a conversation. A term that either end has sent is from then on only a number.

    The ends must see the same messages in the same order, so neither is of use after an error.
    """

    def __init__(self) -> None:
        self._shared: list[object] = []
        self._numbers: dict[int, int] = {}

    def dumps(self, value: object) -> bytes:
        pickler = _Pickler(buffer := BytesIO(), self._numbers)
        pickler.dump(value)
        pickler.dump(new := list(pickler.new.values()))
        self._share(new)
        return buffer.getvalue()

    def loads(self, message: bytes) -> Any:
        unpickler = _Unpickler(BytesIO(message), self._shared)
        value = unpickler.load()
        self._share(unpickler.load())
        return value

    def _share(self, items: list[object]) -> None:
        self._numbers.update(zip(map(id, items), count(len(self._shared)), strict=False))
        self._shared += items
        if len(self._shared) > _MOST_SHARED:
            self._shared, self._numbers = [], {}


def send(pipe: IO[bytes], message: bytes) -> None:
    unsent = memoryview(len(message).to_bytes(_HEADER) + message)
    while unsent:
        unsent = unsent[pipe.write(unsent) :]


def receive(pipe: IO[bytes]) -> bytes | None:
    """The next message, or None once the other end has gone."""
    header = _read(pipe, _HEADER)
    return None if header is None else _read(pipe, int.from_bytes(header))


def _read(pipe: IO[bytes], size: int) -> bytes | None:
    # The pipes are unbuffered: a buffer's lock, held by a waiting thread, would hang a fork.
    data = bytearray()
    while len(data) < size:
        if not (part := pipe.read(size - len(data))):
            return None
        data += part
    return bytes(data)
