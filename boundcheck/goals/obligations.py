"""One thing that a step must show."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias

from boundcheck.logic.goal import Goal, Hidden
from boundcheck.logic.terms import Op, Term, make, substitute

Point: TypeAlias = Mapping[Term, Term]


@dataclass(frozen=True, slots=True)
class Obligation:
    """A goal whose premises are the step's true premises alone, without earlier steps.

    `about` says in words what it is for, unless it is the step's own statement. With `defines`,
    the claim says that this formula is defined. With `point`, the question is only whether that
    point meets the premises. With `hidden`, the claim need only hold for some constant. One that
    is `sure` leaves out the events that may fail, and may use only facts that do too.
    """

    goal: Goal
    about: str = ""
    defines: Term | None = None
    point: Point | None = None
    hidden: Hidden | None = None
    sure: bool = False

    def settled(self, constants: Point) -> "Obligation":
        """The obligation for these values of its hidden constants."""
        hidden = self.hidden
        if hidden is None or set(constants) != set(hidden.unknowns):
            raise ValueError("each hidden constant needs a value")
        if not all(value.free <= set(hidden.depends) for value in constants.values()):
            raise ValueError("a constant depends on more than it may")
        signs = [constants[hidden.constant] > 0, *(constants[p] >= 0 for p in hidden.unknowns[1:])]
        claim = make(Op.AND, *signs, substitute(self.goal.claim, constants))
        return replace(self, goal=replace(self.goal, claim=claim), hidden=None)
