"""Deciding one goal. This runs in a worker, which is killed if it overruns."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any, Final

from boundcheck.goals import judge
from boundcheck.goals.obligations import Obligation, Point
from boundcheck.goals.verdicts import (
    Certificate,
    Evidence,
    Instance,
    Refuted,
    Undefined,
    Unknown,
    Vacuous,
)
from boundcheck.kernel.errors import Rejected
from boundcheck.kernel.proofs import Proof
from boundcheck.logic.binders import is_scalar
from boundcheck.logic.goal import Goal
from boundcheck.logic.terms import Term
from boundcheck.run.constants import ConstantSearch
from boundcheck.run.race import Lane, race
from boundcheck.run.tasks import Answer, Examples, Task, time_without_doubts
from boundcheck.search.interpret.support import supported
from boundcheck.search.prover import Prover
from boundcheck.search.pruning import pruned
from boundcheck.search.refuter import Refuter

_FEW_PREMISES: Final = 2
_MANY_FACTS: Final = 15
_SECONDS_A_FACT: Final = 0.0015  # about what it costs the prover to take one in
_PROVER_SLICE: Final = 0.02
_REFUTER_SLICE: Final = 0.01
_HEAD_START: Final = 0.1  # for the prover, where it is slow to set up a search for functions
_LEAST_POINT_SEARCH: Final = 0.25  # seconds, even for a proof that came at the last moment
_LONGEST_TRIMMING: Final = 1.0  # seconds, for dropping needless premises from a proof


import_module("z3")  # search would load it later, and charge the time to one step


def decide(task: Task) -> Answer:
    if task.obligation.hidden is not None:
        return ConstantSearch(task, task.obligation.hidden, decide, refute).run()
    attempt = _Attempt(task)
    return Answer(attempt.run(), attempt.instance)


def refute(
    obligation: Obligation, seconds: float, guesses: Sequence[Point] = ()
) -> Refuted | Undefined | Unknown:
    """Look for a witness alone: among the `guesses`, then for `seconds` of processor time.

    That time starts once a point meets the premises, and finding one may take twice as long.
    """
    for guess in guesses:
        with suppress(Rejected):
            return judge.failed_at(obligation, guess)
    lane: Lane[Refuter, Refuted | Undefined] = Lane(
        "the refuter",
        lambda: Refuter(obligation.goal),
        lambda point: judge.failed_at(obligation, point),
        share=1,
        first_slice=_REFUTER_SLICE,
    )
    deadline, lacks_point = time.process_time() + 2 * seconds, True
    while seconds and lane.running and (left := deadline - time.process_time()) > 0:
        if (found := lane.take_turn(left)) is not None:
            return found
        if lacks_point and lane.search is not None and lane.search.example is not None:
            deadline, lacks_point = time.process_time() + seconds, False
    return Unknown(lacks_point=lacks_point)


def try_examples(goal: Goal, count: int, start: Point) -> Examples:
    from boundcheck.crosscheck import cross_check

    outcome = cross_check(goal, count, start)
    return Examples(outcome.met, outcome.failure)


class _Attempt:
    def __init__(self, task: Task) -> None:
        self.instance = task.instance
        self._task = task
        self._goal = goal = task.obligation.goal
        self._deadline = time.perf_counter() + task.seconds
        self._follows_from: tuple[Term, ...] = ()
        handicap = 0.0 if goal.is_about_numbers else _HEAD_START
        self._prover: Lane[Prover, Certificate | Evidence] = Lane(
            "the prover",
            lambda: Prover(self._given(()), hints=task.hints),
            partial(self._certify, self._given(())),
            share=3,
            first_slice=_PROVER_SLICE,
        )
        self._refuter: Lane[Refuter, Certificate | Evidence] = Lane(
            "the refuter",
            lambda: Refuter(goal),
            lambda point: judge.failed_at(task.obligation, point),
            share=1,
            first_slice=_REFUTER_SLICE,
            spent=handicap,
        )
        self._clash: Lane[Prover, Any] = Lane(
            "the search for a contradiction",
            lambda: Prover(judge.contradiction(goal, goal.premises)),
            self._judge_clash,
            share=1,
            first_slice=_PROVER_SLICE,
            wanted=lambda: task.seek_point and not self._has_point(),
            spent=handicap,
        )
        self._doubter: Lane[Prover, Certificate | Evidence] = Lane(
            "the prover, given the unproved steps,",
            lambda: Prover(self._given(task.doubts), hints=task.hints),
            self._note_doubts,
            share=3,
            first_slice=_PROVER_SLICE,
            wanted=lambda: bool(task.doubts),
        )
        self._finder: Lane[Refuter, Any] = Lane(
            "the search for a point",
            lambda: Refuter(judge.contradiction(goal, goal.premises)),
            lambda point: judge.confirm(goal, point),
            share=1,
            first_slice=_PROVER_SLICE,
        )

    def run(self) -> Evidence:
        task = self._task
        if task.obligation.point is not None:
            return self._judge_example(task.obligation.point)
        for candidate in task.candidates:
            self._offer(candidate)
        repeats = self._goal.claim in self._given(()).premises
        if repeats and (repeated := judge.repetition(self._goal)) is not None:
            return self._complete(repeated)
        if len(task.facts) > _MANY_FACTS and (bare := self._prove_without_facts()) is not None:
            return self._complete(bare)
        lanes: list[Lane[Any, Certificate | Evidence]]
        lanes = [self._prover, self._refuter, self._clash, self._doubter]
        found = race(lanes, self._time_left(), until=lambda: self._follows_from)
        if found is None and self._follows_from:
            more = time_without_doubts(self._goal, task.seconds)
            found = race(lanes, min(self._time_left(), more))
        if isinstance(found, Certificate):
            return self._complete(found)
        self._has_point()
        return found or self._unknown(out_of_time=any(lane.running for lane in lanes))

    def _prove_without_facts(self) -> Certificate | None:
        """In a long lemma, taking in the earlier steps costs more than a routine proof does."""
        lane: Lane[Prover, Certificate] = Lane(
            "the prover",
            lambda: Prover(self._goal, hints=self._task.hints),
            partial(self._certify, self._goal),
            share=1,
            first_slice=_PROVER_SLICE,
        )
        # In processor time, or a busy machine would send every step the slow way.
        deadline, found = time.process_time() + _SECONDS_A_FACT * len(self._task.facts), None
        while lane.running and (left := min(deadline - time.process_time(), self._time_left())) > 0:
            found = lane.take_turn(left)
        return found

    def _certify(self, goal: Goal, proof: Proof) -> Certificate:
        """With only what the proof uses, so that it is quick to recheck and survives most edits."""
        has_steps = len(goal.premises) > len(self._goal.premises)
        if has_steps or len(goal.premises) > _FEW_PREMISES or not goal.is_about_numbers:
            with suppress(Exception):  # pruning is search, and may fail in any way
                return judge.certify(*pruned(goal, proof))
        return judge.certify(goal, proof)

    def _time_left(self) -> float:
        return self._deadline - time.perf_counter()

    def _given(self, doubts: Sequence[Term]) -> Goal:
        return judge.with_facts(self._goal, (*self._task.facts, *doubts))

    def _offer(self, point: Point | None) -> None:
        if self.instance is None and point is not None:
            with suppress(Rejected):
                self.instance = judge.confirm(self._goal, self._supported(point))

    def _supported(self, point: Point) -> Point:
        """With proofs of the quantified premises, where there are any."""
        if all(map(is_scalar, self._goal.premises)):
            return point
        return supported(point, partial(judge.confirm, self._goal), self._time_left() / 3)

    def _has_point(self) -> bool:
        if self.instance is None and self._refuter.search is not None:
            self._offer(self._refuter.search.example)
        return self.instance is not None

    def _complete(self, certificate: Certificate) -> Evidence:
        """A proof is a verdict only with a point that meets the premises, or with a clash."""
        if not self._has_point() and self._task.seek_point:
            lanes: list[Lane[Any, Instance | Vacuous]] = [self._finder, self._clash]
            found = race(lanes, max(self._time_left(), _LEAST_POINT_SEARCH))
            if isinstance(found, Vacuous):
                return found
            self.instance = found
        if self.instance is None:
            return Unknown(self._faults(), lacks_point=True)
        return judge.proved(self._task.obligation, self._task.facts, certificate, self.instance)

    def _judge_example(self, point: Point) -> Evidence:
        self._offer(point)
        try:
            return judge.example(self._goal, self._supported(point))
        except Rejected as error:
            return Unknown((f"the kernel could not evaluate the premises here: {error}",))

    def _judge_clash(self, proof: Proof) -> Vacuous:
        def goal_of(premises: Sequence[Term]) -> Goal:
            return judge.contradiction(self._goal, premises)

        whole = judge.certify(goal_of(self._goal.premises), proof)
        _, certificate = self._trim(self._goal.premises, goal_of, whole, self._clash.spent)
        return judge.vacuous(self._task.obligation, certificate)

    def _note_doubts(self, proof: Proof) -> Certificate | None:
        """The race goes on, since a proof or a witness may yet turn up without these steps."""
        certificate = self._certify(self._given(self._task.doubts), proof)
        drawn = set(certificate.goal.premises).difference(self._given(()).premises)
        needed = tuple(each for each in self._task.doubts if each in drawn)
        if len(needed) > 1:
            needed, certificate = self._trim(needed, self._given, certificate, self._doubter.spent)
        self._follows_from = needed
        return None if needed else certificate

    def _trim(
        self,
        formulas: Sequence[Term],
        goal_of: Callable[[Sequence[Term]], Goal],
        certificate: Certificate,
        effort: float,
    ) -> tuple[tuple[Term, ...], Certificate]:
        """Drop each formula without which a proof is found about as easily."""
        kept = tuple(dict.fromkeys(formulas))
        allowed = max(min(_LONGEST_TRIMMING, self._time_left()), _LEAST_POINT_SEARCH)
        deadline = time.perf_counter() + allowed
        for formula in kept:
            if (left := deadline - time.perf_counter()) <= 0:
                break
            fewer = tuple(other for other in kept if other is not formula)
            goal = goal_of(fewer)
            with suppress(Exception):  # a failure only leaves the list longer
                prover = Prover(goal, hints=self._task.hints)
                if (shorter := prover.advance(min(left, 0.05 + 2 * effort))) is not None:
                    kept, certificate = fewer, judge.certify(goal, shorter)
        return kept, certificate

    def _faults(self) -> tuple[str, ...]:
        lanes: list[Lane[Any, Any]]
        lanes = [self._prover, self._refuter, self._clash, self._doubter, self._finder]
        return tuple(lane.fault for lane in lanes if lane.fault)

    def _unknown(self, out_of_time: bool) -> Unknown:
        prover, refuter = self._prover.search, self._refuter.search
        return Unknown(
            self._faults(),
            tried=tuple(prover.tried) if prover else (),
            remaining=prover.remaining if prover else None,
            samples_held=refuter.samples_held if refuter else 0,
            tightest=refuter.tightest if refuter else None,
            follows_from=self._follows_from,
            out_of_time=out_of_time,
        )
