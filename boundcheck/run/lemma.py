"""Checking one lemma, from its first step to its last."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Final

from boundcheck.goals.obligations import Obligation
from boundcheck.goals.steps import Step, StepId
from boundcheck.goals.verdicts import (
    Instance,
    Proved,
    Unknown,
    Vacuous,
    Verdict,
    erratum_counts_as,
    worst,
)
from boundcheck.language.document import Kind, Lemma
from boundcheck.logic.terms import ONE, TRUE, Term
from boundcheck.run.cache import Cache
from boundcheck.run.facts import FactIndex
from boundcheck.run.pool import Crew, WorkerLost
from boundcheck.run.results import GoalResult, LemmaResult, Reference, StepResult
from boundcheck.run.settings import Settings
from boundcheck.run.tasks import Answer, Examples, Task

DECIDE = "boundcheck.run.decide:decide"
RECALL = "boundcheck.run.decide:recall"
TRY_EXAMPLES = "boundcheck.run.decide:try_examples"
_GRACE_SECONDS: Final = 1.0  # for the kernel, and for a search that is a little late
_SECONDS_AN_EXAMPLE: Final = 0.1
_LEAST_EXAMPLE_SECONDS: Final = 30.0


def kill_after(seconds: float) -> float:
    """How long to wait for a search that was given this long."""
    return 1.1 * seconds + _GRACE_SECONDS


class LemmaCheck:
    """`used` has the results of the steps of every lemma that this one uses."""

    def __init__(
        self,
        lemma: Lemma,
        used: Mapping[StepId, StepResult],
        settings: Settings,
        crew: Crew,
        cache: Cache,
    ) -> None:
        self._lemma, self._settings, self._crew, self._cache = lemma, settings, crew, cache
        self._results = dict(used)
        self._facts, self._doubts = FactIndex(), FactIndex()
        self._sure_facts = FactIndex()  # those that need no event that may fail
        self._unproved_behind: dict[Term, list[StepResult]] = {}
        self._instance: Instance | None = None  # for the latest premises that have one
        self._pointless: tuple[Term, ...] | None = None  # premises for which the search failed
        self._vacuous: Vacuous | None = None
        self._start_up_seconds = 0.0

    def run(
        self, lines: Sequence[Sequence[Step]], on_step: Callable[[StepResult], None]
    ) -> LemmaResult:
        started = self._clock()
        finished = []
        for line in lines:
            results = [self._check(step) for step in line]
            if line[0].kind == Kind.ERRATUM:
                counts_as = erratum_counts_as(result.verdict for result in results)
                results = [replace(result, counts_as=counts_as) for result in results]
            for result in results:
                on_step(result)
            finished += results
        return LemmaResult(self._lemma, tuple(finished), self._clock() - started)

    def _clock(self) -> float:
        return time.perf_counter() - self._start_up_seconds

    def _check(self, step: Step) -> StepResult:
        started, timeout = self._clock(), float(self._settings.timeout)
        goals = []
        for position, obligation in enumerate(step.obligations):
            # A hard goal leaves some time to each of those after it.
            later = len(step.obligations) - position - 1
            least = timeout / (2 * len(step.obligations))
            seconds = max(least, timeout - (self._clock() - started) - later * least)
            goals.append(self._check_goal(step, obligation, seconds))
            if goals[-1].evidence.verdict not in (Verdict.PROVED, Verdict.UNKNOWN):
                break
        verdict = worst(goal.evidence.verdict for goal in goals)
        unvouched = [self._results[need] for need in step.needs]
        unvouched = [each for each in unvouched if each.verdict is not Verdict.PROVED]
        if verdict is Verdict.PROVED and unvouched:
            claim = goals[0].obligation.goal.claim
            self._unproved_behind[claim] = unvouched
            goals, verdict = (
                [replace(goals[0], evidence=Unknown(follows_from=(claim,)))],
                Verdict.UNKNOWN,
            )
        if verdict is Verdict.PROVED and self._settings.examples:
            goals = [self._cross_check(goal) for goal in goals]
        rests_on = self._rests_on(goals) if verdict is Verdict.UNKNOWN else ()
        result = StepResult(step, tuple(goals), verdict, verdict, self._clock() - started, rests_on)
        self._record(result)
        return result

    def _check_goal(self, step: Step, obligation: Obligation, seconds: float) -> GoalResult:
        if self._vacuous is not None:  # premises only grow, so those that clash still stand
            return GoalResult(obligation, self._vacuous)
        goal, known = obligation.goal, self._instance
        task = Task(
            obligation,
            seconds,
            (self._sure_facts if obligation.sure else self._facts).relevant_to(goal.claim),
            self._doubts.relevant_to(goal.claim),
            step.hints,
        )
        if known is not None and known.premises == goal.premises:
            task = replace(task, instance=known)
        else:
            candidates = [example.point for example in self._lemma.examples]
            candidates += [known.point] if known else []
            seek_point = goal.premises != self._pointless
            task = replace(task, candidates=tuple(candidates), seek_point=seek_point)
        answer = self._decide(task)
        self._instance = answer.instance or known
        if isinstance(answer.evidence, Vacuous):
            self._vacuous = answer.evidence
        elif isinstance(answer.evidence, Unknown) and answer.evidence.lacks_point:
            self._pointless = goal.premises
        if isinstance(answer.evidence, Proved) and answer.evidence.constants:
            obligation = obligation.settled(answer.evidence.constants)
        return GoalResult(obligation, answer.evidence, facts=task.facts, cached=answer.cached)

    def _decide(self, task: Task) -> Answer:
        """Every search goes through here, and its answer depends on the task alone."""
        has_point = task.instance is not None
        question = replace(task, seconds=0, instance=None), has_point, self._settings.timeout
        return self._cache.once(question, lambda: self._recall(task) or self._search(task))

    def _recall(self, task: Task) -> Answer | None:
        # A call of its own, so that an entry that hangs or crashes the kernel is only a miss.
        if entries := self._cache.entries(task):
            with suppress(WorkerLost):
                answer: Answer | None = self._call(
                    RECALL, task, entries, seconds=kill_after(task.seconds)
                )
                return answer and replace(answer, cached=True)
        return None

    def _search(self, task: Task) -> Answer:
        try:
            answer: Answer = self._call(DECIDE, task, seconds=kill_after(task.seconds))
        except WorkerLost as error:
            return Answer(Unknown((str(error),), out_of_time=error.overran))
        self._cache.store(task, answer)
        return answer

    def _cross_check(self, result: GoalResult) -> GoalResult:
        goal, proved = result.obligation.goal, result.evidence
        if not isinstance(proved, Proved) or goal.claim is TRUE or goal.claim in goal.premises:
            return result
        count = int(self._settings.examples)
        seconds = max(self._settings.timeout, _LEAST_EXAMPLE_SECONDS) + count * _SECONDS_AN_EXAMPLE
        start = proved.instance.point
        try:
            examples = self._cache.once(
                (goal, count), lambda: self._call(TRY_EXAMPLES, goal, count, start, seconds=seconds)
            )
        except WorkerLost as error:
            examples = Examples(0, error=str(error))
        return replace(result, examples=examples)

    def _call(self, function: str, *arguments: object, seconds: float) -> Any:
        return self._crew.call(function, *arguments, seconds=seconds, on_wait=self._discount)

    def _discount(self, seconds: float) -> None:
        self._start_up_seconds += seconds

    def _record(self, result: StepResult) -> None:
        self._results[result.step.id] = result
        for fact in result.step.gives:
            sources = [self._results[need] for need in fact.needs]
            if unproved := [each for each in sources if each.verdict is not Verdict.PROVED]:
                # A doubt only explains an unknown, so any value will do for its constants.
                formula = fact.settled(
                    dict.fromkeys(fact.hidden.unknowns if fact.hidden else (), ONE)
                )
                self._doubts.add(formula)
                self._unproved_behind.setdefault(formula, unproved)
            else:
                formula = fact.settled(sources[-1].constants)
                self._facts.add(formula)
                if fact.sure:
                    self._sure_facts.add(formula)

    def _rests_on(self, goals: Sequence[GoalResult]) -> tuple[Reference, ...]:
        references = (
            Reference(source.step.id.lemma, source.step.span, source.statement, source.verdict)
            for goal in goals
            if isinstance(goal.evidence, Unknown)
            for formula in goal.evidence.follows_from
            for source in self._unproved_behind[formula]
        )
        return tuple(dict.fromkeys(references))
