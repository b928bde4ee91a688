"""The slice of time that a resumable search is working in."""

from collections.abc import Iterator
from time import monotonic


class Clock:
    def __init__(self) -> None:
        self.start(0)

    def start(self, seconds: float) -> None:
        self._length = seconds
        self._deadline = monotonic() + seconds

    @property
    def remaining(self) -> float:
        return self._deadline - monotonic()

    def make_room(self, seconds: float) -> Iterator[None]:
        """Before work that cannot pause: end a slice that is nearly spent, and await the next."""
        if self.remaining < min(seconds, self._length / 2):
            self._deadline = monotonic()
            yield None
