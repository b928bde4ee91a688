"""Checking documents: lemmas run side by side, each after those that it uses."""

import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from graphlib import TopologicalSorter
from os.path import realpath
from queue import Empty, PriorityQueue, SimpleQueue
from typing import Final, TypeAlias

from boundcheck.goals.steps import Step, premises_of, steps_of
from boundcheck.language.document import Document, Kind, Lemma, Use
from boundcheck.language.names import canonical
from boundcheck.run.cache import Cache
from boundcheck.run.lemma import LemmaCheck
from boundcheck.run.pool import Crew
from boundcheck.run.results import LemmaResult, Results, StepResult
from boundcheck.run.settings import Settings
from boundcheck.run.sources import errors_of

_POLL_SECONDS: Final = 0.1  # an endless wait is deaf to Ctrl-C on Windows
_STOP: Final = -1

_Event: TypeAlias = StepResult | tuple[int, LemmaResult] | BaseException


class Observer:
    """Hears of a run's progress, in the thread that started the run. Raising ends the run."""

    def planned(self, steps: int) -> None:
        """The run has this many steps."""

    def step_done(self, result: StepResult) -> None:
        """The steps of different lemmas may alternate."""

    def lemma_done(self, result: LemmaResult) -> None:
        """Lemmas finish in any order."""

    def waiting(self) -> None:
        """Nothing has finished for a moment."""


@dataclass(eq=False)
class _Job:
    lemma: Lemma
    document: Document
    lines: list[list[Step]]
    asked: bool = False
    uses: set[int] = field(default_factory=set)


def check_documents(
    documents: Sequence[Document],
    settings: Settings,
    *,
    only: Collection[str] = (),
    overrides: Mapping[str, str] | None = None,
    observer: Observer | None = None,
    cache: Cache | None = None,
    errata: bool = True,
) -> Results:
    """Check every lemma that was read in full, or `only` those named, and all that they use.

    `overrides` are those with which the documents were read. A `cache` may serve several runs.
    Without `errata`, those lines are passed over.
    """
    overrides = {canonical(name): value for name, value in (overrides or {}).items()}
    only, observer = set(map(canonical, only)), observer or Observer()
    asked = [
        (lemma, document)
        for document in documents
        for lemma in document.lemmas
        if not only or lemma.name in only
    ]
    jobs = _plan([(lemma, document) for lemma, document in asked if not lemma.diagnostics])
    if not errata:
        for job in jobs:
            job.lines = [line for line in job.lines if line[0].kind != Kind.ERRATUM]
    observer.planned(sum(len(line) for job in jobs for line in job.lines))
    results = _execute(jobs, settings, observer, cache or Cache(settings.cache))
    return Results(
        tuple(results[index] for index, job in enumerate(jobs) if job.asked),
        tuple(results[index] for index, job in enumerate(jobs) if not job.asked),
        errors_of(documents),
        tuple(lemma.name for lemma, _ in asked if lemma.diagnostics),
        overrides,
        tuple(
            premise
            for job in jobs
            for premise in premises_of(job.lemma)
            if premise.kind != Kind.ASSUME and not premise.consts.isdisjoint(overrides)
        ),
        tuple(display for document in documents for display in document.skipped),
        tuple(documents),
    )


def _plan(asked: Sequence[tuple[Lemma, Document]]) -> list[_Job]:
    """One job for each lemma, however many of the documents import it."""
    jobs: list[_Job] = []
    indices: dict[tuple[str, str], int] = {}
    resolve: Callable[[str], str] = lru_cache(maxsize=None)(realpath)

    def index_of(lemma: Lemma, document: Document) -> int:
        index = indices.setdefault((resolve(lemma.span.file), lemma.name), len(jobs))
        if index == len(jobs):
            jobs.append(_Job(lemma, document, steps_of(lemma, document)))
        return index

    for lemma, document in asked:
        jobs[index_of(lemma, document)].asked = True
    for job in jobs:  # the list grows as used lemmas are met
        for line in job.lemma.lines:
            if isinstance(line, Use):
                job.uses.add(index_of(job.document.lemma(line.lemma), job.document))
    return jobs


def _execute(
    jobs: list[_Job], settings: Settings, observer: Observer, cache: Cache
) -> dict[int, LemmaResult]:
    results: dict[int, LemmaResult] = {}
    ready: PriorityQueue[int] = PriorityQueue()
    events: SimpleQueue[_Event] = SimpleQueue()
    crew = Crew()

    def work() -> None:
        try:
            while (index := ready.get()) != _STOP:
                job = jobs[index]
                used = {step.step.id: step for other in job.uses for step in results[other].steps}
                check = LemmaCheck(job.lemma, used, settings, crew, cache)
                events.put((index, check.run(job.lines, events.put)))
        except BaseException as error:
            events.put(error)

    order = TopologicalSorter({index: job.uses for index, job in enumerate(jobs)})
    order.prepare()
    threads = min(settings.workers, len(jobs))
    try:
        for _ in range(threads):
            threading.Thread(target=work, daemon=True).start()
        arrivals = _arrivals(events, observer)
        while order.is_active():
            for index in order.get_ready():
                ready.put(index)
            match next(arrivals):
                case StepResult() as step:
                    observer.step_done(step)
                case (index, result):
                    results[index] = result
                    order.done(index)
                    observer.lemma_done(result)
                case BaseException() as error:
                    raise error
    finally:
        crew.dismiss()
        for _ in range(threads):
            ready.put(_STOP)
    return results


def _arrivals(events: SimpleQueue[_Event], observer: Observer) -> Iterator[_Event]:
    while True:
        try:
            yield events.get(timeout=_POLL_SECONDS)
        except Empty:
            observer.waiting()
