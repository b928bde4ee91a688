"""What the terminal shows while a run goes on."""

from typing import Self

from boundcheck.cli.console import StatusLine, counted, paint, say
from boundcheck.cli.summary import badge
from boundcheck.goals.verdicts import Verdict
from boundcheck.run.results import LemmaResult, StepResult
from boundcheck.run.schedule import Observer


class Progress(Observer):
    """A count of the steps on standard error and, if asked, a line for each finished lemma."""

    def __init__(self, list_lemmas: bool) -> None:
        self._list_lemmas = list_lemmas
        self._status = StatusLine()
        self._total = self._done = self._problems = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.clear()

    def clear(self) -> None:
        self._status.clear()

    def planned(self, steps: int) -> None:
        self._total, self._done, self._problems = steps, 0, 0
        self._show_status()

    def step_done(self, result: StepResult) -> None:
        self._done += 1
        self._problems += not result.ok
        self._show_status()

    def lemma_done(self, result: LemmaResult) -> None:
        if self._list_lemmas:
            self._status.clear()
            _print_lemma(result)
            self._show_status()

    def _show_status(self) -> None:
        problems = f", {counted(self._problems, 'problem')}" if self._problems else ""
        self._status.show(f"checked {self._done:,} of {counted(self._total, 'step')}{problems}")


def _print_lemma(result: LemmaResult) -> None:
    disputed = result.verdict is Verdict.PROVED and not result.ok
    title = f' "{result.lemma.title}"' if result.lemma.title else ""
    details = [counted(len(result.steps), "step")]
    for kind, noun, plural in (
        ("erratum", "erratum", "errata"),
        ("cite", "cited", "cited"),
        ("unchecked", "unchecked", "unchecked"),
    ):
        if lines := {step.step.id.line for step in result.steps if step.kind == kind}:
            details.append(counted(len(lines), noun, plural))
    details.append(f"{result.seconds:.2f} s")
    say(
        badge("disputed" if disputed else result.verdict),
        paint(result.name, bold=True),
        paint(title),
        paint(f"  ({', '.join(details)})", dim=True),
    )
