"""Several resumable searches that share one budget, in growing slices."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Final, Generic, Protocol, TypeVar

from boundcheck.kernel.errors import Rejected

_GROWTH: Final = 0.6  # of a search's time so far, which is its next slice
_LONGEST_SLICE: Final = 0.2  # of the whole budget, so that no search is left waiting at the end


class Search(Protocol):
    @property
    def exhausted(self) -> bool: ...

    def advance(self, seconds: float, /) -> Any: ...


S = TypeVar("S", bound=Search)
Result = TypeVar("Result")


@dataclass(eq=False)
class Lane(Generic[S, Result]):
    """A search, made when its first turn comes, and the judge of what it finds.

    A lane ends when its search is exhausted, fails or finds something. It ends the race too
    unless `judge` returns None.
    """

    name: str
    start: Callable[[], S]
    judge: Callable[[Any], Result | None]
    share: float
    first_slice: float
    wanted: Callable[[], bool] = lambda: True
    search: S | None = None
    spent: float = 0.0
    ended: bool = False
    fault: str = ""

    @property
    def running(self) -> bool:
        return not self.ended and self.wanted()

    def take_turn(self, at_most: float) -> Result | None:
        started = time.perf_counter()
        seconds = min(at_most, max(self.first_slice, _GROWTH * self.spent))
        try:
            if self.search is None:
                self.search = self.start()
            found = self.search.advance(seconds)
            self.ended = found is not None or self.search.exhausted
            return None if found is None else self.judge(found)
        except Rejected as error:
            self.ended, self.fault = True, f"the kernel rejected what {self.name} found: {error}"
        except Exception as error:  # search is not trusted, and that includes not to crash
            self.ended, self.fault = True, f"{self.name} failed: {type(error).__name__}: {error}"
        finally:
            self.spent += time.perf_counter() - started
        return None


def race(
    lanes: Sequence[Lane[Any, Result]], seconds: float, until: Callable[[], object] = lambda: False
) -> Result | None:
    """The first result. The turn goes to the lane that is furthest behind its share."""
    deadline = time.perf_counter() + seconds
    while (left := deadline - time.perf_counter()) > 0:
        running = [lane for lane in lanes if lane.running]
        if not running or until():
            break
        lane = min(running, key=lambda lane: lane.spent / lane.share)
        at_most = min(left, _LONGEST_SLICE * seconds) if len(running) > 1 else left
        if (result := lane.take_turn(at_most)) is not None:
            return result
    return None
