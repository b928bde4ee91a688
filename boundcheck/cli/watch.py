"""`boundcheck check --watch`."""

import json
import time
from contextlib import suppress
from typing import NoReturn

import click

from boundcheck.cli.console import complain, paint, say
from boundcheck.cli.progress import Progress
from boundcheck.cli.request import Request
from boundcheck.cli.summary import badge, print_evidence, print_summary, print_totals, print_unused
from boundcheck.run.cache import SessionCache
from boundcheck.run.digests import digest
from boundcheck.run.explain import explain_repairs, outcome
from boundcheck.run.pool import start_worker
from boundcheck.run.results import LemmaResult, Results, StepResult
from boundcheck.run.sources import PAPERS, Sources, UnknownName
from boundcheck.run.watching import Watcher


class _Outdated(Exception):
    """A file was saved during the run."""


def keep_checking(request: Request, as_json: bool) -> NoReturn:
    """Check, and again after each save, until interrupted."""
    session = _Session(request, as_json)
    saved: list[str] = []
    while True:
        with suppress(_Outdated):
            session.check(saved)
            complain("watching for changes; Ctrl-C ends it")
        start_worker()  # so that the next edit finds the search loaded
        saved = session.watcher.wait()
        if not as_json:
            say()
            say(paint(time.strftime("Saved at %H:%M:%S"), bold=True))


class _Session:
    def __init__(self, request: Request, as_json: bool) -> None:
        self.watcher = Watcher(request.paths or list(PAPERS))
        self._request, self._as_json = request, as_json
        self._cache = SessionCache(request.settings.cache)
        self._shown: set[str] = set()
        self._first = True

    def check(self, saved: list[str]) -> None:
        started, request, first = time.perf_counter(), self._request, self._first
        self._first = False
        self.watcher.mark()
        with _Round(self.watcher, self._shown, first, quiet=self._as_json) as round_:
            if len(saved) == 1 and self.watcher.has_several_files:
                # The edited step need not wait for a whole paper to be read.
                alone = Sources(saved).document(saved[0], request.overrides)
                request.check([alone], round_, self._cache)
            try:
                documents = request.read()
            except UnknownName as error:
                if first:
                    raise
                complain(str(error))
                return
            self.watcher.follow(documents)
            results = request.advise(
                request.check(documents, round_, self._cache), documents, round_.has_news
            )
        if self._as_json:
            click.echo(json.dumps(results.to_json()))
        else:
            (print_summary if first else _print_state)(results, time.perf_counter() - started)
        if not results.diagnostics:  # an error hides steps only until it is mended
            self._cache.forget_stale()
            self._shown = round_.seen


class _Round(Progress):
    """After the `first` round, shows each step that is not as it was when last `shown`."""

    def __init__(self, watcher: Watcher, shown: set[str], first: bool, quiet: bool) -> None:
        super().__init__(list_lemmas=first and not quiet)
        self.seen: set[str] = set()
        self._watcher, self._shown, self._list_steps = watcher, shown, not (first or quiet)
        self._with_news: set[str] = set()

    def step_done(self, result: StepResult) -> None:
        step = result.step
        claims = [each.goal.claim for each in step.obligations]
        place = step.span.file, step.id.lemma
        state = digest((place, step.statement, claims, outcome(result), result.witness))
        self.seen.add(state)
        if state not in self._shown:
            self._shown.add(state)
            self._with_news.add(step.id.lemma)
            if self._list_steps:
                self.clear()
                _print_step(result)
                print_evidence(result)
        super().step_done(result)
        self.waiting()

    def waiting(self) -> None:
        if self._watcher.changed():
            raise _Outdated

    def has_news(self, result: LemmaResult) -> bool:
        return result.name in self._with_news


def _print_step(result: StepResult) -> None:
    step = result.step
    place = f"  ({step.span.file}:{result.line}, in {step.id.lemma})"
    say(badge(outcome(result)), paint(result.statement), paint(place, dim=True))


def _print_state(results: Results, seconds: float) -> None:
    if problems := [step for step in results.steps if not step.ok]:
        say(paint("Problems now", bold=True))
    for step in problems:
        _print_step(step)
        for line in explain_repairs(step):
            say(badge(""), paint(line))
    print_unused(results)
    print_totals(results, seconds)
