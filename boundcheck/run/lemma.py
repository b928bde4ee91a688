"""Checking one lemma, from its first step to its last."""

import time
from collections.abc import Callable, Mapping, Sequence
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
    drawn_on,
    erratum_counts_as,
    worst,
)
from boundcheck.language.document import Kind, Lemma
from boundcheck.logic.terms import ONE, TRUE, Term
from boundcheck.run.cache import Cache
from boundcheck.run.facts import FactIndex
from boundcheck.run.pool import Crew, WorkerLost
from boundcheck.run.recollection import RECALL, Questions, Recollection
from boundcheck.run.results import GoalResult, LemmaResult, Reference, StepResult
from boundcheck.run.settings import Settings
from boundcheck.run.tasks import Answer, Examples, Task, time_without_doubts

DECIDE = "boundcheck.run.decide:decide"
TRY_EXAMPLES = "boundcheck.run.decide:try_examples"
_GRACE_SECONDS: Final = 1.0  # for the kernel, and for a search that is a little late
_SECONDS_AN_ENTRY: Final = 0.1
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
        self._unproved_uses: set[StepId] = set()
        self._pointed: dict[tuple[Term, ...], Answer] = {}  # with a point, for these premises
        self._latest: Instance | None = None
        self._pointless: tuple[Term, ...] | None = None  # premises for which the search failed
        self._vacuous: Vacuous | None = None
        self._start_up_seconds = 0.0

    def run(
        self, lines: Sequence[Sequence[Step]], on_step: Callable[[StepResult], None]
    ) -> LemmaResult:
        started = self._clock()
        obligations = [each for line in lines for step in line for each in step.obligations]
        self._recollection = Recollection(self._cache, self._lemma.name, obligations, self._recall)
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
            checked = self._check_goal(step, obligation, seconds)
            goals.append(self._founded(step, obligation, checked, seconds))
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
        goal, proved = obligation.goal, self._sure_facts if obligation.sure else self._facts
        # A budget, or a `use` that takes over events, leaves out premises that may be in the clash.
        if self._vacuous is not None and set(drawn_on(self._vacuous)) <= set(goal.premises):
            return GoalResult(obligation, self._vacuous)
        pointed = self._pointed.get(goal.premises)
        if pointed and _repeats(obligation, proved) and (same := _repetition(obligation, pointed)):
            return same
        facts, doubts = proved.relevant_to(goal.claim), self._doubts.relevant_to(goal.claim)
        task = Task(obligation, seconds, facts, doubts, step.hints)
        if pointed:
            task = replace(task, instance=pointed.instance)
        else:
            candidates = [example.point for example in self._lemma.examples]
            candidates += [self._latest.point] if self._latest else []
            seek_point = goal.premises != self._pointless
            task = replace(task, candidates=tuple(candidates), seek_point=seek_point)
        answer = self._decide(task, proved)
        evidence = answer.evidence
        if answer.instance is not None and not pointed:
            self._pointed[goal.premises], self._latest = answer, answer.instance
        if isinstance(evidence, Vacuous):
            self._vacuous = evidence
        elif isinstance(evidence, Unknown) and evidence.lacks_point:
            self._pointless = goal.premises
        elif isinstance(evidence, Proved):
            facts = tuple(dict.fromkeys([*facts, *evidence.facts]))
            obligation = (
                obligation.settled(evidence.constants) if evidence.constants else obligation
            )
        return GoalResult(obligation, evidence, facts=facts, cached=answer.cached)

    def _founded(
        self, step: Step, obligation: Obligation, result: GoalResult, seconds: float
    ) -> GoalResult:
        """An event that an unproved `use` takes over counts only as an unproved step does."""
        uses, found = step.unfounded(self._unproved_uses), result.evidence
        drawn = tuple(each for each in drawn_on(found) if each in uses and each not in self._facts)
        if not drawn:
            return result
        if isinstance(found, Proved):  # there may be another proof, which does without them
            rest = tuple(each for each in obligation.goal.premises if each not in uses)
            bare = replace(obligation, goal=replace(obligation.goal, premises=rest))
            points, seconds = (found.instance.point,), time_without_doubts(bare.goal, seconds)
            task = Task(bare, seconds, result.facts, hints=step.hints, candidates=points)
            if isinstance(other := self._search(task).evidence, Proved):
                settled = obligation.settled(other.constants) if other.constants else obligation
                evidence = replace(other, instance=found.instance)
                return GoalResult(settled, evidence, facts=result.facts)
        self._unproved_behind |= {each: [self._results[uses[each]]] for each in drawn}
        return GoalResult(obligation, Unknown(follows_from=drawn), facts=result.facts)

    def _decide(self, task: Task, proved: FactIndex) -> Answer:
        """Every search goes through here, and its answer depends on the task alone."""

        def is_usable(answer: Answer) -> bool:
            evidence = answer.evidence
            return not isinstance(evidence, Proved) or all(f in proved for f in evidence.facts)

        def find() -> Answer:
            recalled = self._recollection.answers(task.obligation, task.instance)
            return next(filter(is_usable, recalled), None) or self._search(task)

        given = task.facts, task.doubts, task.hints, task.candidates, task.seek_point
        question = task.obligation, given, task.instance is None, self._settings.timeout
        # A proof from an earlier run may use a step that is not among the task's facts.
        return answer if is_usable(answer := self._cache.once(question, find)) else find()

    def _recall(self, questions: Questions, known: Instance | None) -> list[Answer | None]:
        seconds = kill_after(self._settings.timeout) + _SECONDS_AN_ENTRY * len(questions)
        answers: list[Answer | None] = self._call(RECALL, questions, known, seconds=seconds)
        return answers

    def _search(self, task: Task) -> Answer:
        try:
            answer: Answer = self._call(DECIDE, task, seconds=kill_after(task.seconds))
        except WorkerLost as error:
            return Answer(Unknown((str(error),), out_of_time=error.overran))
        self._cache.store(task.obligation, self._lemma.name, answer)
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
        if result.step.uses and result.verdict is not Verdict.PROVED:
            self._unproved_uses.add(result.step.id)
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


def _repeats(obligation: Obligation, proved: FactIndex) -> bool:
    """Most of what a `use` needs is a premise or a fact, word for word."""
    goal, is_plain = obligation.goal, obligation.hidden is None and obligation.point is None
    return is_plain and (goal.claim in goal.premises or goal.claim in proved)


def _repetition(obligation: Obligation, pointed: Answer) -> GoalResult | None:
    """The kernel has nothing to work out here, so it needs no worker."""
    from boundcheck.goals import judge

    assert pointed.instance is not None
    if (certificate := judge.repetition(obligation.goal)) is None:
        return None
    evidence = judge.proved(obligation, certificate.goal.premises, certificate, pointed.instance)
    return GoalResult(obligation, evidence, facts=evidence.facts, cached=pointed.cached)
