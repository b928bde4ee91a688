"""What a worker is asked about one goal, and what it answers."""

from dataclasses import dataclass
from typing import Final

from boundcheck.goals.obligations import Obligation, Point
from boundcheck.goals.verdicts import Evidence, Instance
from boundcheck.logic.goal import Goal
from boundcheck.logic.hints import Hint
from boundcheck.logic.terms import Term

_SHARE_WITHOUT_DOUBTS: Final = 0.1


def time_without_doubts(goal: Goal, seconds: float) -> float:
    """How long to seek a verdict for a goal that is known to follow from unproved steps.

    One broken step may leave dozens of such goals. Those with functions are seldom settled.
    """
    return seconds if goal.is_about_numbers else _SHARE_WITHOUT_DOUBTS * seconds


@dataclass(frozen=True, slots=True)
class Task:
    """`facts` are earlier steps that are proved, and `doubts` are those that are not.

    `instance` is known to meet the premises. Without one, the `candidates` are tried, and a
    longer search is made only if `seek_point`.
    """

    obligation: Obligation
    seconds: float
    facts: tuple[Term, ...] = ()
    doubts: tuple[Term, ...] = ()
    hints: tuple[Hint, ...] = ()
    instance: Instance | None = None
    candidates: tuple[Point, ...] = ()
    seek_point: bool = True


@dataclass(frozen=True, slots=True)
class Answer:
    """`instance` serves the later steps with the same premises, whatever the verdict here."""

    evidence: Evidence
    instance: Instance | None = None
    cached: bool = False


@dataclass(frozen=True, slots=True)
class Examples:
    """A test of a proved goal on random examples, by an evaluator apart from the kernel's.

    `met` of them met the premises. `failure` is one at which the two disagree, and `error` says
    why the test could not be made.
    """

    met: int
    failure: dict[str, str] | None = None
    error: str = ""
