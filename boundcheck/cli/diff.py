"""`boundcheck diff`."""

from collections.abc import Iterable
from typing import Final

import click

from boundcheck.analysis.diff import Change, ChangeKind, Difference, compare, read_run
from boundcheck.cli import options
from boundcheck.cli.console import counted, paint, say, say_json
from boundcheck.cli.summary import badge
from boundcheck.run.results import assignments

_HEADINGS: Final = {
    ChangeKind.BROKEN: "Newly broken",
    ChangeKind.UNKNOWN: "Newly unknown",
    ChangeKind.FIXED: "Newly fixed",
    ChangeKind.CHANGED: "Changed",
    ChangeKind.ADDED: "Added",
    ChangeKind.REMOVED: "Removed",
}


@click.command("diff")
@click.argument("old")
@click.argument("new")
@options.as_json
@click.pass_context
def command(context: click.Context, old: str, new: str, as_json: bool) -> None:
    """Show what changed between two files that `check --json` wrote.

    The exit status is 1 if a step is newly broken, and otherwise 3 if one is newly unknown.
    """
    difference = compare(read_run(old), read_run(new))
    if as_json:
        say_json(difference.to_json())
    else:
        for kind, heading in _HEADINGS.items():
            _print_changes(heading, difference.of_kind(kind))
        say(paint(totals(difference), bold=True))
    context.exit(difference.exit_status)


def totals(difference: Difference) -> str:
    counts = {heading: len(difference.of_kind(kind)) for kind, heading in _HEADINGS.items()}
    parts = [f"{count:,} {heading.lower()}" for heading, count in counts.items() if count]
    if difference.unread:
        parts.append(f"{counted(difference.unread, 'input error')} in the new run")
    return ", ".join(parts) or "nothing changed"


def _print_changes(heading: str, changes: list[Change]) -> None:
    if changes:
        say(paint(heading, bold=True))
        say()
    for change in changes:
        if (entry := change.new or change.old) is not None:
            say(paint(f"{entry.file}:{entry.line}", bold=True), paint(f": in {entry.lemma}"))
            word = entry.kind if entry.kind in ("assume", "erratum") else str(entry.verdict)
            say(badge(word), paint(entry.statement))
            for line in _details(change):
                say(badge(""), paint(line))
            say()


def _details(change: Change) -> Iterable[str]:
    old, new = change.old, change.new
    if new is not None and new.witness:
        yield f"fails at {assignments(new.witness)}"
    if old is not None and new is not None:
        if old.verdict != new.verdict:
            yield f"was {old.verdict}" + (f", is {new.verdict}" if new.kind == "erratum" else "")
        if (old.kind, old.statement) != (new.kind, new.statement):
            yield f"read: {'' if old.kind == new.kind else old.kind + ' '}{old.statement}"
        elif old.fingerprint != new.fingerprint:
            yield "a constant, definition or lemma that it names has changed"
    for step in change.steps:
        yield f"resting on it: {step.lemma}, line {step.line}: {step.statement}"
    if change.lemmas:
        yield f"its lemma is used by {', '.join(change.lemmas)}"
