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
from boundcheck.run.results import LemmaResult, Results, StepResult
from boundcheck.run.sources import PAPERS, UnknownName
from boundcheck.run.watching import Watcher


class _Outdated(Exception):
    """A file was saved during the run."""


def keep_checking(request: Request, as_json: bool) -> NoReturn:
    """Check, and again after each save, until interrupted."""
    watcher, cache = Watcher(request.paths or list(PAPERS)), SessionCache(request.settings.cache)
    shown: set[str] | None = None
    while True:
        watcher.mark()
        started = time.perf_counter()
        try:
            documents = request.read()
        except UnknownName as error:
            if shown is None:
                raise
            complain(str(error))
        else:
            watcher.follow(documents)
            round_ = _Round(watcher, shown, quiet=as_json)
            with suppress(_Outdated), round_:
                results = request.check(documents, round_, cache)
                round_.clear()
                results = request.advise(results, documents, round_.is_news)
                if as_json:
                    click.echo(json.dumps(results.to_json()))
                elif shown is None:
                    print_summary(results, time.perf_counter() - started)
                else:
                    _print_state(results, time.perf_counter() - started)
                if not results.diagnostics:
                    cache.forget_stale()
                    shown = set()
                complain("watching for changes; Ctrl-C ends it")
            shown = (shown or set()) | round_.seen
        watcher.wait()
        if not as_json:
            say()
            say(paint(time.strftime("Saved at %H:%M:%S"), bold=True))


class _Round(Progress):
    """Shows each step as soon as it is decided, unless it is just as it was when last `shown`."""

    def __init__(self, watcher: Watcher, shown: set[str] | None, quiet: bool) -> None:
        super().__init__(list_lemmas=shown is None and not quiet)
        self.seen: set[str] = set()
        self._watcher, self._shown, self._quiet = watcher, shown, quiet
        self._with_news: set[str] = set()

    def step_done(self, result: StepResult) -> None:
        step = result.step
        claims = [each.goal.claim for each in step.obligations]
        state = digest(
            (step.span.file, step.id.lemma, step.statement, claims, outcome(result), result.witness)
        )
        self.seen.add(state)
        if self._shown is not None and state not in self._shown:
            self._with_news.add(step.id.lemma)
            if not self._quiet:
                self.clear()
                _print_step(result)
                print_evidence(result)
        super().step_done(result)
        self.waiting()

    def waiting(self) -> None:
        if self._watcher.changed():
            raise _Outdated

    def is_news(self, result: LemmaResult) -> bool:
        return self._shown is None or result.name in self._with_news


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
