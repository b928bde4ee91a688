"""What is false, what is unknown, and what is taken on trust."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import Final

from boundcheck.language.diagnostics import Span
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
    Paragraph,
    Table,
    Text,
    series,
)
from boundcheck.run.explain import outcome
from boundcheck.run.results import Results, StepResult

_CLAIMS: Final = (Kind.HAVE, Kind.SHOW, Kind.USE)
_ALTERED: Final = "A changed constant alters it: make sure that the source still gives it."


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
    if step.kind == Kind.ERRATUM:
        if users := series((catalogue.link(each),) for each in catalogue.users(result)):
            remarks.append(("The lemma is used, without this step, by ", *users, "."))
    elif users := series((catalogue.link(each),) for each in catalogue.dependents(result)):
        remarks.append(("It may affect ", *users, "."))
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
            if lemma.inherited_from(step) is None:
                yield _premise(lemma, step, catalogue, step.step.span in altered)
    yield from _inherited(lemmas, catalogue, altered)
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


def _premise(lemma: Exposition, step: StepResult, catalogue: Catalogue, altered: bool) -> Claim:
    text: Text = f"{evidence.sentence(step.step.reason)} Premise ", lemma.places[step.step.id]
    text += " of ", catalogue.link(lemma.result)
    below = [each for each in lemma.result.steps if each.step.id > step.step.id]
    if proved := [each for each in below if each.kind in _CLAIMS and each.ok]:
        text += ", for ", *_range(lemma, proved)
    text += ".", *[f" {_ALTERED}"] * altered
    return Claim(lemma.statements[step.step.id], mark=evidence.mark(step), lines=[Line(text)])


def _inherited(
    lemmas: Sequence[Exposition], catalogue: Catalogue, altered: Collection[Span]
) -> Iterator[Block]:
    rows: list[list[Text]] = []
    for lemma in lemmas:
        premises = [step for step in lemma.result.steps if step.kind in (Kind.CITE, Kind.UNCHECKED)]
        for span, run in groupby(premises, key=lambda step: step.step.span):
            steps = list(run)
            if (source := lemma.inherited_from(steps[0])) is not None:
                origin: Text = catalogue.link(source), *[f". {_ALTERED}"] * (span in altered)
                rows.append([(catalogue.link(lemma.result),), _range(lemma, steps), origin])
    if rows:
        yield Heading("Passed on", "trust-inherited")
        yield Paragraph(("A lemma that uses another with a probability takes over its events.",))
        yield Table("llp", ("lemma", "premises", "from"), rows)


def _range(lemma: Exposition, steps: Sequence[StepResult]) -> Text:
    first, *rest = (lemma.places[each] for each in sorted(step.step.id for step in steps))
    return (first, "–", rest[-1]) if rest else (first,)
