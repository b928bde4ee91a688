"""One thing that a step must show."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

from boundcheck.logic.goal import Goal
from boundcheck.logic.terms import Term

Point: TypeAlias = Mapping[Term, Term]


@dataclass(frozen=True, slots=True)
class Obligation:
    """A goal whose premises are the step's true premises alone, without earlier steps.

    `about` says in words what it is for, unless it is the step's own statement. With `defines`,
    the claim says that this formula is defined. With `point`, the question is only whether that
    point meets the premises.
    """

    goal: Goal
    about: str = ""
    defines: Term | None = None
    point: Point | None = None
