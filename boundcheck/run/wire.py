"""Messages between the parent and a worker: a length, then that many bytes."""

from typing import IO, Final

_HEADER: Final = 8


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
