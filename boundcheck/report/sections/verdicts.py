"""The first screen."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Final

from boundcheck.goals.verdicts import Verdict
from boundcheck.report.catalogue import Catalogue
from boundcheck.report.evidence import TONES
from boundcheck.report.model import (
    Block,
    Code,
    Link,
    Mark,
    Paragraph,
    Table,
    Text,
    Tone,
    counted,
    series,
)
from boundcheck.run.explain import outcome
from boundcheck.run.results import LemmaResult, Results

_MOST_ROWS: Final = 16
_COLUMNS: Final = (
    "proved",
    "failed",
    "unknown",
    "erratum",
    "not needed",
    "example",
    "cited",
    "unchecked",
)
_PLURALS: Final = {"erratum": "errata", "example": "examples"}
_CONCERNS: Final = ("failed", "unknown", "erratum", "unchecked")


def _tally(lemmas: Sequence[LemmaResult]) -> Counter[str]:
    words = (outcome(step) for lemma in lemmas for step in lemma.steps)
    return Counter(word if word in TONES else "failed" for word in words)


def verdicts(results: Results, catalogue: Catalogue) -> Iterator[Block]:
    total = _tally(results.checked)
    yield Paragraph(_headline(results, total))
    if results.overrides:
        changes = series((Code(f"{name} = {value}"),) for name, value in results.overrides.items())
        yield Paragraph(("This run sets ", *changes, ", in place of what the files say."))
    by_lemma = len(results.checked) <= _MOST_ROWS
    if by_lemma:
        tallies = {catalogue.link(each): _tally([each]) for each in results.checked}
    else:
        tallies = _by_file(catalogue)
    columns = [word for word in _COLUMNS if total[word] or word == "proved"]

    def cells(tally: Counter[str]) -> list[Text]:
        return [
            (Mark(f"{tally[w]:,}", TONES.get(w, Tone.BAD)) if tally[w] else "",) for w in columns
        ]

    rows = [[(name,), *cells(tally)] for name, tally in tallies.items()]
    rows += [[("all steps",), *cells(total)]] * (len(rows) > 1)
    head = ["lemma" if by_lemma else "file", *(_PLURALS.get(w, w) for w in columns)]
    yield Table("p" + "r" * len(columns), head, rows)


def _by_file(catalogue: Catalogue) -> dict[Link, Counter[str]]:
    """If the files do not fit on a screen, those with least to report share a row."""
    tallies = {file: _tally(lemmas) for file, lemmas in catalogue.by_file.items()}
    shown = set(tallies)
    if len(tallies) > _MOST_ROWS:
        concerns = {file: [tally[word] for word in _CONCERNS] for file, tally in tallies.items()}
        ranked = sorted(tallies, key=concerns.__getitem__, reverse=True)
        shown = {file for file in ranked[: _MOST_ROWS - 1] if any(concerns[file])}
    rows = {
        Link(file, catalogue.file_anchor(file)): tallies[file] for file in tallies if file in shown
    }
    if rest := [tally for file, tally in tallies.items() if file not in shown]:
        name = counted(len(rest), "other file" if shown else "file")
        rows[Link(name, "lemmas")] = sum(rest, Counter[str]())
    return rows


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
        text += (
            " ",
            Link(counted(skipped, "display"), "trust-skipped"),
            " of the paper went unchecked.",
        )
    if solved := sum(step.needs_solver for step in results.steps):
        text += (f" The z3 solver is trusted for {counted(solved, 'step')}.",)
    return text
