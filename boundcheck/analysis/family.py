"""Goals that share a parameter, and what the refuter knows of them at its values."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from math import inf
from typing import Final

from boundcheck.analysis.searches import refute
from boundcheck.analysis.values import size
from boundcheck.goals.obligations import Obligation, Point
from boundcheck.goals.verdicts import Evidence, Refuted, Undefined, Unknown
from boundcheck.logic.domains import defined
from boundcheck.logic.goal import Goal
from boundcheck.logic.terms import FALSE, Op, Sort, Term, join, make, number, substitute
from boundcheck.run.pool import Crew

_GUESSES: Final = 6
_GLANCE: Final = 0.25  # the share of the effort for a goal that is not known to matter


class OutOfTime(Exception):
    """The family's deadline has passed."""


@dataclass(frozen=True, slots=True)
class Failure:
    """The kernel found this member false or undefined at `point`, with the parameter at `value`."""

    member: int
    value: Term
    evidence: Refuted | Undefined

    @property
    def size(self) -> Fraction:
        return size(self.value)


def map_terms(obligation: Obligation, change: Callable[[Term], Term]) -> Obligation:
    goal, defines = obligation.goal, obligation.defines
    goal = replace(goal, premises=tuple(map(change, goal.premises)), claim=change(goal.claim))
    return replace(obligation, goal=goal, defines=None if defines is None else change(defines))


class Family:
    """`members` mention `parameter`, which none declares. `effort` is in seconds for one probe."""

    def __init__(
        self,
        parameter: Term,
        members: Sequence[Obligation],
        crew: Crew,
        effort: float,
        deadline: float = inf,
    ) -> None:
        self.parameter, self.members, self.effort = parameter, members, effort
        self.failures: list[Failure] = []
        self._crew, self._deadline = crew, deadline
        self._held: dict[tuple[int, Term], float] = {}  # the effort that found no witness
        self._empty: set[Term] = set()

    @property
    def integer(self) -> bool:
        return self.parameter.sort is Sort.INT

    def at(self, member: int, value: Term) -> Obligation:
        return map_terms(self.members[member], lambda t: substitute(t, {self.parameter: value}))

    def probe(self, member: int, value: Term, share: float = 1) -> Failure | None:
        seconds = share * self.effort
        if self._held.get((member, value), -1) >= seconds:
            return None
        guesses = [each.evidence.point for each in self.failures if each.member == member]
        evidence = self._refute(self.at(member, value), seconds, guesses[: -_GUESSES - 1 : -1])
        if isinstance(evidence, Refuted | Undefined):
            return self._record(Failure(member, value, evidence))
        self._held[member, value] = seconds
        if isinstance(evidence, Unknown) and evidence.lacks_point and share >= 1:
            self._empty.add(value)
        return None

    def search(self, member: int, value: Term) -> Failure | None:
        """As `probe`, but without the earlier witnesses, which may be needlessly long."""
        evidence = self._refute(self.at(member, value), self.effort)
        return (
            Failure(member, value, evidence) if isinstance(evidence, Refuted | Undefined) else None
        )

    def glance(self, member: int, value: Term) -> Failure | None:
        return self.probe(member, value, _GLANCE)

    def survives(self, value: Term) -> bool:
        """Whether no member is seen to fail, and those that have failed elsewhere can apply."""
        suspects = dict.fromkeys(each.member for each in reversed(self.failures))
        if any(self.probe(member, value) for member in suspects) or value in self._empty:
            return False
        return not any(self.glance(member, value) for member in range(len(self.members)))

    def probe_range(self, member: int, bounds: Sequence[Term]) -> Failure | None:
        """A failure at any value that meets `bounds`, so that nothing need be monotone."""
        obligation = self.members[member]
        goal = obligation.goal
        variables, premises = (*goal.variables, self.parameter), (*goal.premises, *bounds)
        wider = replace(obligation, goal=replace(goal, variables=variables, premises=premises))
        evidence = self._refute(wider, _GLANCE * self.effort)
        if not isinstance(evidence, Refuted | Undefined):
            return None
        point = dict(evidence.point)
        value = point.pop(self.parameter)
        with suppress(ValueError):
            return self.confirm([member], number(size(value)), point)
        return None

    def confirm(self, members: Iterable[int], value: Term, point: Point) -> Failure | None:
        """Take in a witness that was found elsewhere, for the first member that it suits."""
        for member in members:
            evidence = self._refute(self.at(member, value), 0, [point])
            if isinstance(evidence, Refuted | Undefined):
                return self._record(Failure(member, value, evidence))
        return None

    def escape(self) -> Term | None:
        """A value against which none of the witnesses so far is a witness."""
        conditions = []
        for failure in self.failures:
            goal = self.members[failure.member].goal
            applies = join(Op.AND, [make(Op.AND, defined(each), each) for each in goal.premises])
            holds = make(Op.IMPLIES, applies, make(Op.AND, defined(goal.claim), goal.claim))
            conditions.append(substitute(holds, failure.evidence.point))
        goal = Goal((self.parameter,), tuple(dict.fromkeys(conditions)), FALSE)
        evidence = self._refute(Obligation(goal), self.effort)
        if isinstance(evidence, Refuted):
            with suppress(ValueError):
                size(value := evidence.point[self.parameter])
                return value
        return None

    def _record(self, failure: Failure) -> Failure:
        self.failures.append(failure)
        return failure

    def _refute(
        self, obligation: Obligation, seconds: float, guesses: Sequence[Point] = ()
    ) -> Evidence:
        if time.perf_counter() > self._deadline:
            raise OutOfTime
        return refute(self._crew, obligation, seconds, guesses)
