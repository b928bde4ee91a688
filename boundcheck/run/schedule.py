"""Checking documents: lemmas run side by side, each after those that it uses."""

import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from os.path import realpath
from queue import Empty, PriorityQueue, SimpleQueue
from typing import Final, Self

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
    uses: set[int] = field(default_factory=set)
    users: list[int] = field(default_factory=list)
    result: LemmaResult | None = None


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
    with Run(settings, only, cache, errata) as run:
        return run.finish(documents, overrides or {}, observer or Observer())


class Run:
    """A check that can `begin` on some documents while the rest are still being read."""

    def __init__(
        self,
        settings: Settings,
        only: Collection[str] = (),
        cache: Cache | None = None,
        errata: bool = True,
    ) -> None:
        self._settings, self._only, self._errata = settings, set(map(canonical, only)), errata
        self._cache, self._crew = cache or Cache(settings.cache), Crew()
        self._jobs: list[_Job] = []
        self._indices: dict[tuple[str, str], int] = {}
        self._resolve: Callable[[str], str] = lru_cache(maxsize=None)(realpath)
        self._ready: PriorityQueue[int] = PriorityQueue()
        self._events: SimpleQueue[StepResult | LemmaResult | BaseException] = SimpleQueue()
        self._lock, self._threads = threading.Lock(), 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._crew.dismiss()
        for _ in range(self._threads):
            self._ready.put(_STOP)

    def begin(self, *documents: Document) -> list[int]:
        """Start on their lemmas, unless that is done, and give the index of each one's job."""
        first = len(self._jobs)
        asked = [self._index(*pair) for pair in self._asked(documents) if not pair[0].diagnostics]
        for job in islice(self._jobs, first, None):  # the list grows as used lemmas are met
            for line in job.lemma.lines:
                if isinstance(line, Use):
                    job.uses.add(self._index(job.document.lemma(line.lemma), job.document))
        with self._lock:
            for index in range(first, len(self._jobs)):
                for used in self._jobs[index].uses:
                    self._jobs[used].users.append(index)
                self._release(index)
        while self._threads < min(self._settings.workers, len(self._jobs)):
            threading.Thread(target=self._work, daemon=True).start()
            self._threads += 1
        return asked

    def finish(
        self, documents: Sequence[Document], overrides: Mapping[str, str], observer: Observer
    ) -> Results:
        """The `documents` include any that were begun."""
        asked = dict.fromkeys(self.begin(*documents))
        observer.planned(sum(len(line) for job in self._jobs for line in job.lines))
        self._follow(observer)
        results = dict(enumerate(job.result for job in self._jobs if job.result is not None))
        overrides = {canonical(name): value for name, value in overrides.items()}
        return Results(
            tuple(results[index] for index in asked),
            tuple(result for index, result in results.items() if index not in asked),
            errors_of(documents),
            tuple(lemma.name for lemma, _ in self._asked(documents) if lemma.diagnostics),
            overrides,
            tuple(
                premise
                for job in (self._jobs if overrides else ())
                for premise in premises_of(job.lemma)
                if premise.kind != Kind.ASSUME and not premise.consts.isdisjoint(overrides)
            ),
            tuple(display for document in documents for display in document.skipped),
            tuple(documents),
        )

    def _asked(self, documents: Sequence[Document]) -> Iterator[tuple[Lemma, Document]]:
        for document in documents:
            for lemma in document.lemmas:
                if not self._only or lemma.name in self._only:
                    yield lemma, document

    def _index(self, lemma: Lemma, document: Document) -> int:
        """There is one job for each lemma, however many of the documents import it."""
        key = self._resolve(lemma.span.file), lemma.name
        if (index := self._indices.setdefault(key, len(self._jobs))) == len(self._jobs):
            lines = steps_of(lemma, document)
            lines = [line for line in lines if self._errata or line[0].kind != Kind.ERRATUM]
            self._jobs.append(_Job(lemma, document, lines))
        return index

    def _release(self, index: int) -> None:
        if all(self._jobs[used].result is not None for used in self._jobs[index].uses):
            self._ready.put(index)

    def _work(self) -> None:
        try:
            while (index := self._ready.get()) != _STOP:
                job = self._jobs[index]
                earlier = (self._jobs[other].result for other in job.uses)
                used = {s.step.id: s for each in earlier if each is not None for s in each.steps}
                check = LemmaCheck(job.lemma, used, self._settings, self._crew, self._cache)
                result = check.run(job.lines, self._events.put)
                with self._lock:
                    job.result = result
                    self._events.put(result)
                    for user in job.users:
                        self._release(user)
        except BaseException as error:
            self._events.put(error)

    def _follow(self, observer: Observer) -> None:
        unfinished = len(self._jobs)
        while unfinished:
            try:
                event = self._events.get(timeout=_POLL_SECONDS)
            except Empty:
                observer.waiting()
                continue
            if isinstance(event, BaseException):
                raise event
            if isinstance(event, StepResult):
                observer.step_done(event)
            else:
                observer.lemma_done(event)
                unfinished -= 1
