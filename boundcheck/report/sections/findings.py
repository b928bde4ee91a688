"""What is false, what is unknown, and what is taken on trust."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from boundcheck.goals.verdicts import Verdict
from boundcheck.language.document import Kind
from boundcheck.report import evidence
from boundcheck.report.catalogue import Catalogue
from boundcheck.report.lemmas import Exposition
from boundcheck.report.model import (
    Block,
    Claim,
    Code,
    Entry,
    Heading,
    Line,
    Table,
    Text,
    series,
)
from boundcheck.run.explain import outcome
from boundcheck.run.results import Results, StepResult


def failures(lemmas: Sequence[Exposition], catalogue: Catalogue) -> Iterator[Block]:
    """The unexpected ones come first."""
    steps = [(lemma, step) for lemma in lemmas for step in lemma.result.steps]
    for lemma, step in steps:
        if outcome(step) not in evidence.TONES:
            yield _finding(lemma, step, catalogue)
    for lemma, step in steps:
        if outcome(step) == "erratum":
            yield _finding(lemma, step, catalogue)


def unknowns(lemmas: Sequence[Exposition], catalogue: Catalogue) -> Iterator[Block]:
    for lemma in lemmas:
        for step in lemma.result.steps:
            if outcome(step) == "unknown":
                yield _finding(lemma, step, catalogue)


def _finding(lemma: Exposition, step: StepResult, catalogue: Catalogue) -> Entry:
    result, place = lemma.result, lemma.places[step.step.id]
    remarks = [*evidence.remarks(step, lemma.notation), *evidence.repairs(step, lemma.notation)]
    if step.kind == Kind.ERRATUM:
        later = [each for each in result.steps if each.step.id > step.step.id]
        shown = [each for each in later if each.kind == Kind.SHOW and each.ok]
        for _, line in groupby(shown, key=lambda each: each.step.id.line):
            claims = (
                (lemma.statements[each.step.id], "\u00a0", lemma.places[each.step.id])
                for each in line
            )
            proved = series((link, gap, *statement) for statement, gap, link in claims)
            remarks.append(("The lemma goes on to prove ", *proved, "."))
            break
    if users := series((catalogue.link(each),) for each in catalogue.dependents(result)):
        lead = "Later results use the lemma without this step: "
        remarks.append((lead if step.kind == Kind.ERRATUM else "It may affect ", *users, "."))
    blocks: list[Block] = [
        Claim(lemma.statements[step.step.id], lines=[Line(each) for each in remarks])
    ]
    blocks += lemma.plot(step)
    source = "Step ", place, " of ", catalogue.link(result), ", ", _where(step, catalogue)
    title = result.lemma.title or result.name
    return Entry(title, f"f{place.anchor}", evidence.mark(step), source, blocks)


def _where(step: StepResult, catalogue: Catalogue) -> Code:
    return Code(f"{catalogue.file(step.step.span)}:{step.line}")


def trust(lemmas: Sequence[Exposition], results: Results, catalogue: Catalogue) -> Iterator[Block]:
    altered = {premise.span for premise in results.altered}
    for kind, title in ((Kind.CITE, "Cited"), (Kind.UNCHECKED, "Left unchecked")):
        premises = [(each, s) for each in lemmas for s in each.result.steps if s.kind == kind]
        if premises:
            yield Heading(title, f"trust-{kind}")
        for lemma, step in premises:
            text: Text = (
                f"{step.step.reason.rstrip('.')}. Premise ",
                lemma.places[step.step.id],
                " of ",
            )
            text += catalogue.link(lemma.result), *_span_of(_below(lemma, step), lemma), "."
            if step.step.span in altered:
                text += (
                    " A changed constant alters it: make sure that the source still gives it.",
                )
            yield Claim(
                lemma.statements[step.step.id], mark=evidence.mark(step), lines=[Line(text)]
            )
    if results.skipped_displays:
        yield Heading("Displays not checked", "trust-skipped")
        rows: list[list[Text]] = [
            [
                (Code(f"{catalogue.file(each.span)}:{each.span.line}"),),
                (each.label,),
                (each.reason,),
            ]
            for each in results.skipped_displays
        ]
        yield Table("llp", ("where", "label", "why"), rows)


def _below(lemma: Exposition, premise: StepResult) -> Iterable[StepResult]:
    steps = [step for step in lemma.result.steps if step.step.id > premise.step.id]
    claims = (Kind.HAVE, Kind.SHOW, Kind.USE)
    return (step for step in steps if step.kind in claims and step.verdict is Verdict.PROVED)


def _span_of(steps: Iterable[StepResult], lemma: Exposition) -> Text:
    places = [lemma.places[step.step.id] for step in steps]
    if not places:
        return ()
    return ", which stands above ", places[0], *((" to ", places[-1]) if places[1:] else ())
