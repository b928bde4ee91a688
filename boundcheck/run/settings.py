"""How a run is to be made."""

import math
import os
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Final

DEFAULT_TIMEOUT: Final = 10.0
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
        timeout: object = self.timeout
        if isinstance(timeout, bool) or not isinstance(timeout, Real):
            raise TypeError(f"timeout must be a number of seconds, not {timeout!r}")
        if math.isnan(self.timeout) or not 0 < self.timeout <= LONGEST_TIMEOUT:
            raise ValueError(
                f"timeout must be above 0 and at most {LONGEST_TIMEOUT} seconds, not {timeout}"
            )
        if self.jobs is not None:
            _check_count("jobs", self.jobs, least=1)
        _check_count("examples", self.examples, least=0)

    @property
    def workers(self) -> int:
        if self.jobs is not None:
            return self.jobs
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return min(cores or 1, _MOST_DEFAULT_JOBS)


def _check_count(name: str, value: object, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if int(value) < least:
        raise ValueError(f"{name} must be at least {least}, not {value}")
