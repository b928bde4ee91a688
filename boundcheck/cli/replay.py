"""`boundcheck replay`."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from boundcheck.cli.console import counted, paint, say
from boundcheck.cli.summary import badge
from boundcheck.export import second_opinion
from boundcheck.export.replay import LemmaId, Replay, ReplayedStep, replay
from boundcheck.export.smtlib import leaf_queries
from boundcheck.goals.verdicts import Verdict, worst
from boundcheck.language.document import Kind
from boundcheck.run.results import (
    ALL_AS_EXPECTED,
    SOMETHING_UNKNOWN,
    SOMETHING_WRONG,
    assignments,
)


@click.command("replay")
@click.argument("folder", type=click.Path(path_type=Path), metavar="DIR")
@click.pass_context
def command(context: click.Context, folder: Path) -> None:
    """Confirm the output of `export --to certificates`, with no search.

    The exit status is that of `boundcheck check`, or 1 if any evidence is rejected.
    """
    found = replay(folder)
    for name, steps in found.lemmas.items():
        _print_lemma(name, steps)
    say()
    _print_totals(found)
    disputed = _ask_cvc5(found)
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


def _ask_cvc5(found: Replay) -> bool:
    """Whether it contradicts z3."""
    leaves = [
        (f"{name.name}, line {step.step.span.line}", script)
        for name, steps in found.lemmas.items()
        for step in steps
        for certificate in step.certificates
        for script in leaf_queries(certificate)
    ]
    rests = f"z3 confirmed {counted(len(leaves), 'polynomial leaf', 'polynomial leaves')}"
    if not leaves:
        say("no step rests on a solver")
        return False
    if not second_opinion.is_available():
        say(f"{rests}; install boundcheck[cvc5] for a second opinion")
        return False
    answers = second_opinion.answers(script for _, script in leaves)
    say(f"{rests}, and cvc5 confirmed {answers.count('unsat'):,} of them")
    for (place, _), answer in zip(leaves, answers, strict=True):
        if answer != "unsat":
            say(paint(f"cvc5 {'disagrees' if answer == 'sat' else 'gave no answer'} at {place}"))
    return "sat" in answers
