"""`boundcheck replay`."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain
from os import cpu_count
from pathlib import Path

import click

from boundcheck.cli.console import counted, paint, say
from boundcheck.cli.summary import badge
from boundcheck.export import second_opinion
from boundcheck.export.replay import LemmaId, Replay, ReplayedStep, replay
from boundcheck.export.smtlib import leaf_queries
from boundcheck.goals.steps import Step
from boundcheck.goals.verdicts import Verdict, worst
from boundcheck.language.document import Kind
from boundcheck.run.results import (
    ALL_AS_EXPECTED,
    SOMETHING_UNKNOWN,
    SOMETHING_WRONG,
    assignments,
)

Leaf = tuple[Step, Future[str] | None]  # with what cvc5 says of it, if that is installed


@click.command("replay")
@click.argument("folder", type=click.Path(path_type=Path), metavar="DIR")
@click.pass_context
def command(context: click.Context, folder: Path) -> None:
    """Confirm the output of `export --to certificates`, with no search.

    The exit status is that of `boundcheck check`, or 1 if any evidence is rejected.
    """
    threads, has_cvc5 = ThreadPoolExecutor(cpu_count()), second_opinion.is_available()
    context.call_on_close(lambda: threads.shutdown(cancel_futures=True))
    leaves: list[Leaf] = []

    def note_leaves(result: ReplayedStep) -> None:
        """cvc5 works on them while the kernel goes on."""
        for script in chain.from_iterable(map(leaf_queries, result.certificates)):
            opinion = threads.submit(second_opinion.answer, script) if has_cvc5 else None
            leaves.append((result.step, opinion))

    found = replay(folder, note_leaves)
    for name, steps in found.lemmas.items():
        _print_lemma(name, steps)
    say()
    _print_totals(found)
    disputed = _print_opinions(leaves)
    verdict = worst(step.counts_as for step in found.steps)
    if disputed or any(step.fault for step in found.steps):
        context.exit(SOMETHING_WRONG)
    statuses = {Verdict.PROVED: ALL_AS_EXPECTED, Verdict.UNKNOWN: SOMETHING_UNKNOWN}
    context.exit(statuses.get(verdict, SOMETHING_WRONG))


def _print_lemma(name: LemmaId, steps: Sequence[ReplayedStep]) -> None:
    rejected = any(step.fault for step in steps)
    say(
        badge("rejected" if rejected else worst(step.counts_as for step in steps)),
        paint(name.name, bold=True),
        paint(f"  ({name.file}, {counted(len(steps), 'step')})", dim=True),
    )
    for result in steps:
        step = result.step
        quoted = f"line {step.span.line}: {step.kind} {step.statement}"
        if result.fault:
            say(badge(""), paint(f"{quoted}: rejected: {result.fault}"))
        elif result.verdict is not Verdict.PROVED or step.kind == Kind.ERRATUM:
            say(badge(""), paint(f"{quoted}: {result.verdict}"))
        elif step.kind in (Kind.CITE, Kind.UNCHECKED):
            say(
                badge(""),
                paint(f'rests on {step.kind} "{step.reason}": {step.statement}', dim=True),
            )
        if any(certificate.needs_solver for certificate in result.certificates):
            say(badge(""), paint(f"line {step.span.line} rests on z3", dim=True))


def _print_totals(found: Replay) -> None:
    counts = Counter("rejected" if step.fault else step.verdict for step in found.steps)
    parts = ", ".join(f"{count:,} {word}" for word, count in counts.most_common())
    confirmed = sum(step.verdict is not Verdict.UNKNOWN for step in found.steps)
    say(f"confirmed {confirmed:,} of {counted(len(found.steps), 'step')}: {parts}")
    if found.overrides:
        say(paint(f"constants differ from the sources: {assignments(found.overrides)}"))
    if found.only:
        say(paint(f"the export covers only {', '.join(found.only)}, and the lemmas used there"))
    kinds = Counter(step.step.kind for step in found.steps)
    say(
        "this rests on the reader, the kernel and FLINT, on each lemma's assumptions, and on "
        f"{kinds[Kind.CITE]:,} cited and {kinds[Kind.UNCHECKED]:,} unchecked statements"
    )


def _print_opinions(leaves: Sequence[Leaf]) -> bool:
    """Whether cvc5 contradicts z3."""
    rests = f"z3 confirmed {counted(len(leaves), 'polynomial leaf', 'polynomial leaves')}"
    answers = [opinion.result() for _, opinion in leaves if opinion is not None]
    if not leaves:
        say("no step rests on a solver")
    elif not answers:
        say(f"{rests}; install boundcheck[cvc5] for a second opinion")
    else:
        say(f"{rests}, and cvc5 confirmed {answers.count('unsat'):,} of them")
    for (step, _), answer in zip(leaves, answers, strict=False):
        if answer != "unsat":
            place = f"{step.id.lemma}, line {step.span.line}"
            say(paint(f"cvc5 {'disagrees' if answer == 'sat' else 'gave no answer'} at {place}"))
    return "sat" in answers
