"""What the terminal shows when a run is over: the problems, what is on trust, and the totals."""

from collections import Counter
from collections.abc import Sequence
from typing import Final

from boundcheck.cli.console import counted, paint, say
from boundcheck.goals.steps import Premise, premises_of
from boundcheck.goals.verdicts import Verdict
from boundcheck.language.document import Kind
from boundcheck.run.explain import explain, outcome
from boundcheck.run.results import Results, StepResult

_BADGE_WIDTH: Final = 11
# In the order in which they are totalled.
_COLOURS: Final = {
    "disputed": "red",
    "rejected": "red",
    "vacuous": "red",
    "refuted": "red",
    "not false": "red",
    "undefined": "red",
    "unknown": "yellow",
    "proved": "green",
    "erratum": "magenta",
    "not needed": None,
    "example": "green",
    "cited": "cyan",
    "unchecked": "yellow",
    "stronger": "cyan",
}


def badge(word: str) -> str:
    """The first column. The word carries the meaning, and the colour only repeats it."""
    return paint(word, _COLOURS.get(word)) + " " * (_BADGE_WIDTH - len(word))


def print_evidence(step: StepResult) -> None:
    for line in explain(step):
        say(badge(""), paint(line))


def print_summary(results: Results, seconds: float) -> None:
    steps = results.steps
    problems = [step for step in steps if not step.ok]
    problems.sort(key=lambda step: step.counts_as is Verdict.UNKNOWN)
    _print_steps("Problems", problems)
    _print_steps("Errata, as expected", [step for step in steps if outcome(step) == "erratum"])
    _print_steps("Constants found", [step for step in steps if step.ok and step.constants])
    untested = [step for step in steps if step.ok and step.examples and not step.examples.met]
    _print_steps("Not cross-checked", untested)
    _print_trusted("Cited", Kind.CITE, results)
    _print_trusted("Left unchecked", Kind.UNCHECKED, results)
    if results.skipped_displays:
        _heading("Displays not checked")
    for display in results.skipped_displays:
        label = f" ({display.label})" if display.label else ""
        say(paint(f"  {display.span.file}:{display.span.line}{label}: {display.reason}"))
    if results.altered:
        _heading("Altered by --set, so make sure that the source still gives them")
        for premise in results.altered:
            print_premise(premise)
    print_unused(results)
    say()
    print_totals(results, seconds)


def print_unused(results: Results) -> None:
    tested = [lemma for lemma in results.checked if lemma.unused is not None]
    if tested:
        _heading(
            "Not needed"
            if any(lemma.unused for lemma in tested)
            else "No unused hypothesis was found"
        )
    for lemma in tested:
        for premise in lemma.unused or ():
            place = f"{premise.span.file}:{premise.span.line}, in {lemma.name}"
            say(paint(f"  {place}: {premise.kind} {premise.statement}"))


def _heading(text: str) -> None:
    say()
    say(paint(text, bold=True))


def _print_steps(heading: str, steps: Sequence[StepResult]) -> None:
    if steps:
        _heading(heading)
    clash: tuple[Premise, ...] = ()
    for result in steps:
        step = result.step
        if clash and result.clash == clash:
            say(badge("vacuous"), paint(f"line {result.line}: {step.statement}"))
            continue
        clash = result.clash
        label = f", step {step.label}" if step.label else ""
        reason = f' "{step.reason}"' if step.reason else ""
        say()
        say(paint(str(step.span), bold=True), paint(f": in {step.id.lemma}{label}{reason}"))
        keyword = "" if step.kind in (Kind.HAVE, Kind.SHOW, Kind.ERRATUM) else f"{step.kind} "
        say(badge(outcome(result)), paint(keyword + step.statement))
        print_evidence(result)


def _print_trusted(heading: str, kind: Kind, results: Results) -> None:
    """Each premise of this kind, with the steps that stand below it."""
    listed = [
        (premise, lemma)
        for lemma in results.checked
        for premise in premises_of(lemma.lemma)
        if premise.kind == kind
    ]
    if listed:
        _heading(heading)
    for premise, lemma in listed:
        print_premise(premise)
        claims = [step for step in lemma.steps if step.kind in (Kind.HAVE, Kind.SHOW, Kind.USE)]
        if lines := [step.line for step in claims if step.line > premise.span.line]:
            first, last = min(lines), max(lines)
            where = f"line {first}" if first == last else f"lines {first} to {last}"
            say(paint(f"    a premise for {where} of {lemma.name}", dim=True))


def print_premise(premise: Premise) -> None:
    say(paint(f'  {premise.span.file}:{premise.span.line}: "{premise.reason}"'))
    say(paint(f"    {premise.statement}"))


def print_totals(results: Results, seconds: float) -> None:
    steps = results.steps
    counts = Counter(outcome(step) for step in steps)
    plurals = {"erratum": "errata", "example": "examples"}
    parts = [
        paint(counted(counts[word], word, plurals.get(word, word)), colour)
        for word, colour in _COLOURS.items()
        if counts[word]
    ]
    size = f"{counted(len(results.checked), 'lemma')}, {counted(len(steps), 'step')}"
    outcomes = f": {', '.join(parts)}" if parts else ""
    say(paint(size, bold=True), outcomes, paint(f"  ({seconds:.1f} s)", dim=True))
    if unchecked := len(results.skipped_displays):
        say(paint(f"not checked: {counted(unchecked, 'display or link', 'displays or links')}"))
    if cached := sum(step.cached for step in steps):
        say(paint(f"{counted(cached, 'step')} rechecked from the cache", dim=True))
    if by_solver := sum(step.needs_solver for step in steps):
        say(paint(f"z3 is trusted for {counted(by_solver, 'step')}", dim=True))
    if tested := [step.examples.met for step in steps if step.examples is not None]:
        say(
            f"cross-checked {counted(len(tested), 'step')} on {counted(sum(tested), 'example')} "
            f"that met the hypotheses, at least {min(tested):,} each"
        )
    if results.diagnostics:
        skipped = f"; not checked: {', '.join(results.skipped)}" if results.skipped else ""
        say(paint(counted(len(results.diagnostics), "input error") + skipped, "red"))
