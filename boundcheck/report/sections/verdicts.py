"""The first screen, and the dependency graph."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Final

from boundcheck.goals.verdicts import Verdict
from boundcheck.report.catalogue import Catalogue
from boundcheck.report.evidence import TONES
from boundcheck.report.figures import graph
from boundcheck.report.model import (
    Block,
    Code,
    Graph,
    Link,
    Mark,
    Node,
    Paragraph,
    Table,
    Text,
    Tone,
    counted,
    series,
)
from boundcheck.run.explain import outcome
from boundcheck.run.results import LemmaResult, Results

_LEGEND: Final = (
    "A line runs down from each lemma to those that use it. A disc holds, and so does all that it "
    "uses. A half disc holds given its own cited or unchecked premises; these are not passed on, "
    "since a lemma that uses it must show them or trust them itself. A ring has proved steps, but "
    "uses a lemma that does not hold. A diamond is unknown, and a cross is false."
)
_MOST_ROWS: Final = 16
_COLUMNS: Final = ("proved", "failed", "unknown", "erratum", "cited", "unchecked")


def _tally(lemmas: Sequence[LemmaResult]) -> Counter[str]:
    words = (outcome(step) for lemma in lemmas for step in lemma.steps)
    return Counter(word if word in TONES else "failed" for word in words)


def verdicts(results: Results, catalogue: Catalogue) -> Iterator[Block]:
    total = _tally(results.checked)
    yield Paragraph(_headline(results, total))
    if results.overrides:
        changes = series((Code(f"{name} = {value}"),) for name, value in results.overrides.items())
        yield Paragraph(("This run sets ", *changes, ", in place of what the files say."))
    groups: dict[str, list[LemmaResult]] = defaultdict(list)
    by_lemma = len(results.checked) <= _MOST_ROWS
    for lemma in results.checked:
        groups[catalogue.anchor(lemma) if by_lemma else catalogue.file(lemma.lemma.span)].append(
            lemma
        )
    columns = [word for word in _COLUMNS if total[word] or word == "proved"]

    def cells(tally: Counter[str]) -> list[Text]:
        return [
            (Mark(f"{tally[w]:,}", TONES.get(w, Tone.BAD)) if tally[w] else "",) for w in columns
        ]

    rows = [
        [
            (Link(group[0].name if by_lemma else name, catalogue.anchor(group[0])),),
            *cells(_tally(group)),
        ]
        for name, group in groups.items()
    ]
    rows += [[("all steps",), *cells(total)]] * (len(rows) > 1)
    head = ["lemma" if by_lemma else "file", *(w.replace("erratum", "errata") for w in columns)]
    yield Table("p" + "r" * len(columns), head, rows)


def _headline(results: Results, total: Counter[str]) -> Text:
    size = f"{counted(len(results.steps), 'step')} in {counted(len(results.checked), 'lemma')}"
    problems = []
    if total["failed"]:
        problems.append((Link(counted(total["failed"], "step fails", "steps fail"), "failures"),))
    if total["unknown"]:
        problems.append((Link(counted(total["unknown"], "is unknown", "are unknown"), "unknown"),))
    text: Text = (f"Of {size}, ", *series(problems), ".")
    if results.verdict is Verdict.PROVED and not problems:
        text = (f"{size}: none fails unexpectedly, and none is unknown.",)
    if total["erratum"]:
        errata = Link(counted(total["erratum"], "erratum", "errata"), "failures")
        text += (
            " ",
            errata,
            f" {'are' if total['erratum'] > 1 else 'is'} confirmed false as printed.",
        )
    trusted = [(f"{total[word]:,} {word}",) for word in ("cited", "unchecked") if total[word]]
    if trusted:
        text += " ", Link("Taken on trust", "trust"), ": ", *series(trusted), "."
    if skipped := len(results.skipped_displays):
        text += " ", Link(counted(skipped, "display"), "trust"), " of the paper went unchecked."
    if solved := sum(step.needs_solver for step in results.steps):
        text += (f" The z3 solver is trusted for {counted(solved, 'step')}.",)
    return text


def dependencies(catalogue: Catalogue) -> Iterator[Block]:
    nodes = [
        Node(
            anchor := catalogue.anchor(each),
            each.name,
            catalogue.standing(each),
            catalogue.uses[anchor],
        )
        for each in catalogue.lemmas
    ]
    used = {anchor for node in nodes for anchor in node.uses}
    linked = graph.ordered([node for node in nodes if node.uses or node.anchor in used])
    alone = [node for node in nodes if not (node.uses or node.anchor in used)]
    yield Paragraph((_LEGEND,))
    yield Graph([*linked, *alone], [*graph.draw(linked), *graph.draw(alone)])
