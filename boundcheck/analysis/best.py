"""What `tighten` finds, as plain frozen data."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Final

from boundcheck.analysis.values import size
from boundcheck.goals.obligations import Point
from boundcheck.goals.steps import Premise, Step
from boundcheck.goals.verdicts import Verdict
from boundcheck.logic.printing import show
from boundcheck.logic.terms import Term
from boundcheck.run.results import ALL_AS_EXPECTED, SOMETHING_UNKNOWN, SOMETHING_WRONG, point_text
from boundcheck.run.serialise import premise_json

FORMAT: Final = 1


@dataclass(frozen=True, slots=True)
class Limit:
    """With the constant at `value`, the step is false or undefined at `point`.

    If it `strengthens`, the step is a cited or unchecked premise, which fails at this point
    although it holds there with the value in the file.
    """

    value: Term
    step: Step
    verdict: Verdict
    point: Point
    strengthens: bool = False

    @property
    def witness(self) -> dict[str, str]:
        return point_text(self.point)


@dataclass(frozen=True, slots=True, repr=False)
class BestValue:
    """How far a constant can move from its `current` value. docs/constants.md has the details.

    `direction` is `down` or `up`, or None if no limit was found. `obstacles` are the steps that
    failed where no value works, and `unproved` those that stayed unknown at a better value.
    """

    name: str
    current: Term
    steps: int
    value: Term | None = None
    limit: Limit | None = None
    direction: str | None = None
    exact: bool = False
    opposite: Limit | None = None
    elsewhere: Term | None = None
    current_fails: bool = False
    obstacles: tuple[Limit, ...] = ()
    unproved: tuple[Step, ...] = ()
    altered: tuple[Premise, ...] = ()

    @property
    def proved(self) -> str | None:
        """The best value with which every step that depends on the constant is proved."""
        return None if self.value is None else show(self.value)

    @property
    def refuted(self) -> str | None:
        """A value just beyond it, with which the step of `limit` is false or undefined."""
        return None if self.limit is None or self.limit.strengthens else show(self.limit.value)

    @property
    def slack(self) -> float | None:
        """The factor by which the current value is on the safe side. Below 1, it is not."""
        if self.value is None or self.direction is None:
            return None
        current, best = size(self.current), size(self.value)
        if current * best <= 0:
            return 1.0 if current == best else None
        shrinks = (self.direction == "down") == (current > 0)
        return float(min(current / best if shrinks else best / current, Fraction(10**300)))

    @property
    def exit_status(self) -> int:
        if self.value is not None:
            return ALL_AS_EXPECTED
        return SOMETHING_WRONG if self.obstacles else SOMETHING_UNKNOWN

    def to_json(self) -> dict[str, Any]:
        """What `boundcheck tighten PATH NAME --json` prints."""
        return {
            "format": FORMAT,
            "name": self.name,
            "current": show(self.current),
            "current_fails": self.current_fails,
            "proved": self.proved,
            "refuted": self.refuted,
            "direction": self.direction,
            "exact": self.exact,
            "slack": self.slack,
            "steps": self.steps,
            "binding": self.limit and _limit(self.limit),
            "opposite": self.opposite and _limit(self.opposite),
            "elsewhere": None if self.elsewhere is None else show(self.elsewhere),
            "obstacles": [_limit(each) for each in self.obstacles],
            "unproved": [_step(step) for step in self.unproved],
            "altered": [premise_json(premise) for premise in self.altered],
        }

    def __repr__(self) -> str:
        return f"<{self.name}: proved at {self.proved}, refuted at {self.refuted}>"


def _step(step: Step) -> dict[str, Any]:
    place = {"lemma": step.id.lemma, "file": step.span.file, "line": step.span.line}
    return place | {"kind": str(step.kind), "statement": step.statement}


def _limit(limit: Limit) -> dict[str, Any]:
    return _step(limit.step) | {
        "value": show(limit.value),
        "verdict": str(limit.verdict),
        "witness": limit.witness,
        "strengthens": limit.strengthens,
    }
