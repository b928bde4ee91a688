"""From one solver's answers on one set to its figures."""

from dataclasses import dataclass
from statistics import fmean, median
from typing import Any, NamedTuple

from boundcheck.benchmark.problems import LABELS, Problem
from boundcheck.goals.verdicts import Verdict


@dataclass(frozen=True, slots=True)
class Attempt:
    """`needs_z3` is None for a peer. `note` says why a peer could not answer."""

    problem: Problem
    verdict: Verdict
    seconds: float
    needs_z3: bool | None = None
    note: str = ""

    @property
    def is_wrong(self) -> bool:
        """However late it came."""
        return self.verdict not in (self.problem.expected, Verdict.UNKNOWN)


class Share(NamedTuple):
    part: int
    whole: int


@dataclass(frozen=True, slots=True)
class Score:
    set_name: str
    solver: str
    timeout: float
    attempts: tuple[Attempt, ...]

    def is_decided(self, attempt: Attempt) -> bool:
        return attempt.verdict is attempt.problem.expected and attempt.seconds <= self.timeout

    @property
    def misses(self) -> list[Attempt]:
        return [each for each in self.attempts if not self.is_decided(each)]

    @property
    def wrong(self) -> list[Attempt]:
        return [each for each in self.attempts if each.is_wrong]

    def decided(self, label: Verdict) -> Share:
        return _share([self.is_decided(each) for each in self._labelled(label)])

    @property
    def transcendental(self) -> Share:
        """The true problems with ln, exp or a symbolic exponent that were proved."""
        true = self._labelled(Verdict.PROVED)
        return _share([self.is_decided(each) for each in true if each.problem.is_transcendental])

    @property
    def needed_z3(self) -> Share:
        """The proofs that take z3's word for some fact."""
        proved = filter(self.is_decided, self._labelled(Verdict.PROVED))
        return _share([each.needs_z3 for each in proved if each.needs_z3 is not None])

    @property
    def median_seconds(self) -> float | None:
        """Of the decided problems, if there are any."""
        times = [each.seconds for each in self.attempts if self.is_decided(each)]
        return median(times) if times else None

    @property
    def par2_seconds(self) -> float | None:
        """The mean time, with twice the timeout charged for each miss."""
        times = [
            each.seconds if self.is_decided(each) else 2 * self.timeout for each in self.attempts
        ]
        return fmean(times) if times else None

    def to_json(self) -> dict[str, Any]:
        return {
            "set": self.set_name,
            "solver": self.solver,
            "decided": {str(label): self.decided(label)._asdict() for label in LABELS},
            "wrong": len(self.wrong),
            "median_seconds": self.median_seconds,
            "par2_seconds": self.par2_seconds,
            "transcendental": self.transcendental._asdict(),
            "needed_z3": self.needed_z3._asdict(),
            "problems": [
                {
                    "name": each.problem.name,
                    "expected": str(each.problem.expected),
                    "verdict": str(each.verdict),
                    "decided": self.is_decided(each),
                    "seconds": each.seconds,
                    "needs_z3": each.needs_z3,
                    "note": each.note,
                }
                for each in self.attempts
            ],
        }

    def _labelled(self, label: Verdict) -> list[Attempt]:
        return [each for each in self.attempts if each.problem.expected is label]


def _share(flags: list[bool]) -> Share:
    return Share(sum(flags), len(flags))
