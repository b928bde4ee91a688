"""How a run is to be made."""

import os
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Final

DEFAULT_TIMEOUT: Final = 10.0
DEFAULT_TOLERANCE: Final = 0.001
LONGEST_TIMEOUT: Final = 1_000_000
_MOST_DEFAULT_JOBS: Final = 8  # each is a process of its own to start and to feed


@dataclass(frozen=True, slots=True)
class Settings:
    """`timeout` is in seconds a step. With `jobs` None, there is a worker for each core."""

    timeout: float = DEFAULT_TIMEOUT
    jobs: int | None = None
    examples: int = 0
    cache: bool = True

    def __post_init__(self) -> None:
        _check_seconds("timeout", self.timeout)
        if self.jobs is not None:
            _check_count("jobs", self.jobs, least=1)
        _check_count("examples", self.examples, least=0)

    @property
    def workers(self) -> int:
        if self.jobs is not None:
            return self.jobs
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return min(cores or 1, _MOST_DEFAULT_JOBS)


@dataclass(frozen=True, slots=True)
class Advice:
    """What to work out after a run. `repair` is in seconds for each step that fails.

    If `brief`, only the first few of those steps are repaired, and no erratum is.
    """

    repair: float = 0
    unused: bool = False
    brief: bool = False

    def __post_init__(self) -> None:
        _check_seconds("repair", self.repair, allow_zero=True)


def _check_seconds(name: str, value: float, allow_zero: bool = False) -> None:
    given: object = value
    if isinstance(given, bool) or not isinstance(given, Real):
        raise TypeError(f"{name} must be a number of seconds, not {value!r}")
    if not (0 < value <= LONGEST_TIMEOUT or (allow_zero and value == 0)):
        least = "at least" if allow_zero else "above"
        raise ValueError(
            f"{name} must be {least} 0 and at most {LONGEST_TIMEOUT} seconds, not {value}"
        )


def _check_count(name: str, value: object, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if int(value) < least:
        raise ValueError(f"{name} must be at least {least}, not {value}")
