"""Deciding a claim up to a constant: find one that is proved, or a family that defeats them all."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Final

from boundcheck.goals import judge
from boundcheck.goals.obligations import Obligation, Point
from boundcheck.goals.verdicts import Proved, Refuted, Undefined, Unknown, Vacuous
from boundcheck.kernel.errors import Rejected
from boundcheck.logic.goal import Hidden
from boundcheck.logic.printing import show
from boundcheck.run.tasks import Answer, Task
from boundcheck.search import constants
from boundcheck.search.prover import Prover

Refute = Callable[[Obligation, float, list[Point]], Refuted | Undefined | Unknown]

_SCREENING: Final = 0.04  # seconds, to look for a witness against one value
_FIRST_SHARE: Final = 0.08  # of the budget, for the first attempt at one value
_SECOND_SHARE: Final = 0.3
_FAMILY_SHARE: Final = 0.25
_SUSPICIOUS_RUNG: Final = 8  # if so many multiples fail, look for a family before going on
_MOST_UNDECIDED: Final = 5


class ConstantSearch:
    """`decide` and `refute` work on a goal whose constant has a value."""

    def __init__(
        self, task: Task, hidden: Hidden, decide: Callable[[Task], Answer], refute: Refute
    ) -> None:
        self._task, self._hidden, self._decide, self._refute = task, hidden, decide, refute
        self._deadline = time.perf_counter() + task.seconds
        self._witnesses: list[Point] = []
        self._undefined: Undefined | None = None
        self._notes: dict[str, None] = {}
        self._unknown = Unknown()

    def run(self) -> Answer:
        undecided: list[Point] = []
        next_rungs: dict[object, int] = {}
        sought_family = False
        for ladder, rung, values in constants.candidates(self._task.obligation.goal, self._hidden):
            if self._time_left() <= 0:
                break
            if rung >= _SUSPICIOUS_RUNG and not (sought_family or undecided):
                sought_family = True
                if family := self._family(_FAMILY_SHARE):
                    return Answer(family, self._task.instance)
            if rung < next_rungs.get(ladder, 0) or len(undecided) >= _MOST_UNDECIDED:
                continue
            if not self._is_refuted(values):
                answer = self._try(values, _FIRST_SHARE)
                if isinstance(answer.evidence, Proved | Vacuous):
                    return answer
                if isinstance(answer.evidence, Unknown):
                    undecided.append(values)
                    next_rungs[ladder] = rung + 3  # more room makes a proof easier
            if self._undefined is not None:
                return Answer(self._undefined, self._task.instance)
        for values in undecided[1:2] + undecided[:1]:
            answer = self._try(values, _SECOND_SHARE)
            if isinstance(answer.evidence, Proved | Vacuous):
                return answer
        notes = [*self._notes][:1] or ["every constant that was tried is refuted"]
        unknown = replace(self._unknown, notes=(*notes, *self._unknown.notes))
        return Answer(self._family(1) or unknown, self._task.instance)

    def _time_left(self) -> float:
        return self._deadline - time.perf_counter()

    def _is_refuted(self, values: Point) -> bool:
        settled = self._task.obligation.settled(values)
        found = self._refute(settled, _SCREENING, self._witnesses[::-1])
        self._note(found)
        return not isinstance(found, Unknown)

    def _note(self, found: object) -> None:
        if isinstance(found, Refuted | Undefined) and found.point not in self._witnesses:
            self._witnesses.append(found.point)
        if isinstance(found, Undefined):
            with suppress(Rejected):
                self._undefined = judge.undefined_for_every_constant(self._task.obligation, found)

    def _try(self, values: Point, share: float) -> Answer:
        task = self._task
        seconds = min(share * task.seconds, self._time_left())
        if seconds <= 0:
            return Answer(Unknown(out_of_time=True))
        answer = self._decide(
            replace(task, obligation=task.obligation.settled(values), seconds=seconds)
        )
        self._task = replace(task, instance=answer.instance or task.instance)
        self._note(answer.evidence)
        if isinstance(answer.evidence, Proved):
            proved = judge.with_constants(task.obligation, values, task.facts, answer.evidence)
            return replace(answer, evidence=proved)
        if isinstance(answer.evidence, Unknown) and not self._unknown.follows_from:
            self._unknown = answer.evidence
            tried = ", ".join(f"{name.name} = {show(value)}" for name, value in values.items())
            self._notes[f"{tried} was neither proved nor refuted"] = None
        return answer

    def _family(self, share: float) -> Refuted | None:
        obligation, hidden = self._task.obligation, self._hidden
        deadline = time.perf_counter() + min(share * self._task.seconds, self._time_left())
        starts = [
            *self._witnesses[:1],
            *([self._task.instance.point] if self._task.instance else []),
        ]
        starts += self._witnesses[1:][-1:]
        for family in constants.families(obligation.goal, hidden, starts):
            if (left := deadline - time.perf_counter()) <= 0:
                break
            if family is not None:
                with suppress(Rejected):
                    goal = judge.unbounded_on(obligation, family)
                    if (proof := Prover(goal).advance(left / 4)) is not None:
                        return judge.refuted_for_every_constant(obligation, family, proof)
        return None
