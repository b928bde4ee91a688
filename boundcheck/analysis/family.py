"""Goals that share a parameter, and what the refuter knows of them at its values."""

import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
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
from boundcheck.logic.formulas import conjuncts
from boundcheck.logic.goal import Goal
from boundcheck.logic.terms import FALSE, Op, Sort, Term, join, make, number, substitute
from boundcheck.run.pool import Crew

_GUESSES: Final = 6
_SMALL: Final = 12
_SLOW_MEMBERS: Final = 24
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


def _is_premise(goal: Goal) -> bool:
    """As is usual for what a `use` requires. No value can refute such a claim."""
    return set(conjuncts(goal.claim)) <= {
        part for each in goal.premises for part in conjuncts(each)
    }


class Family:
    """`members` mention `parameter`, which none declares. `effort` is in seconds for one probe."""

    def __init__(
        self,
        parameter: Term,
        members: Sequence[Obligation],
        crew: Crew,
        effort: float,
        deadline: float = inf,
        jobs: int = 1,
    ) -> None:
        self.parameter, self.members, self.effort = parameter, members, effort
        self.failures: list[Failure] = []
        self._crew, self._deadline, self._jobs = crew, deadline, jobs
        self._held: dict[tuple[int, Term], float] = {}  # the effort that found no witness
        # The effort that found no point to meet some premises, at some value.
        self._pointless: dict[tuple[tuple[Term, ...], Term], float] = {}
        self._passed_over = [bool(each.hidden) or _is_premise(each.goal) for each in members]
        live = [member for member, passed in enumerate(self._passed_over) if not passed]
        slow = [member for member in live if not members[member].goal.is_about_numbers]
        self._surveyed = sorted(set(live).difference(slow[_SLOW_MEMBERS:]))

    @property
    def integer(self) -> bool:
        return self.parameter.sort is Sort.INT

    @property
    def is_small(self) -> bool:
        """Whether there is time to search every member in every way."""
        return len(self.members) <= _SMALL

    def at(self, member: int, value: Term) -> Obligation:
        return map_terms(self.members[member], lambda t: substitute(t, {self.parameter: value}))

    def probe(self, member: int, value: Term, share: float = 1) -> Failure | None:
        seconds = share * self.effort
        premises = self.members[member].goal.premises, value
        tried = max(self._held.get((member, value), -1), self._pointless.get(premises, -1))
        if self._passed_over[member] or tried >= seconds:
            return None
        guesses = [each.evidence.point for each in self.failures if each.member == member]
        evidence = self._refute(self.at(member, value), seconds, guesses[: -_GUESSES - 1 : -1])
        if isinstance(evidence, Refuted | Undefined):
            return self._record(Failure(member, value, evidence))
        self._held[member, value] = seconds
        if isinstance(evidence, Unknown) and evidence.lacks_point:
            self._pointless[premises] = seconds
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
        for member in suspects:
            premises = self.members[member].goal.premises, value
            if self.probe(member, value) or self._pointless.get(premises, 0) >= self.effort:
                return False
        return not self.survey(value)

    def survey(self, value: Term) -> list[int]:
        """The members that fail at a glance. Of those with functions, only the first are tried."""
        with ThreadPoolExecutor(self._jobs) as pool:
            found = pool.map(lambda member: self.glance(member, value), self._surveyed)
            return [failure.member for failure in found if failure is not None]

    def probe_range(self, member: int, bounds: Sequence[Term]) -> Failure | None:
        """A failure at any value that meets `bounds`, so that nothing need be monotone."""
        if self._passed_over[member]:
            return None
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
