"""Writes docs/coverage.md, from each paper's inventory and the verdicts of its lemmas.

Run it as `python -m boundcheck.lemmas.coverage docs/coverage.md`.
"""

import csv
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Final, NamedTuple

import boundcheck
from boundcheck.language.document import Kind, Statement, Use
from boundcheck.run.results import Results
from boundcheck.run.sources import PAPERS

AUTHORS: Final = {"zhang-chaudhuri": "Zhang and Chaudhuri", "wang-zhou": "Wang and Zhou"}
SETTLED: Final = ("proved", "erratum", "repaired")
COUNTED: Final = (*SETTLED, "cited", "unchecked", "gap")
# The kinds of step that bear a status out.
EVIDENCE: Final = {
    "proved": ("have", "show"),
    "repaired": ("have", "show"),
    "erratum": ("erratum",),
    "cited": ("cite",),
}
INTRODUCTION: Final = """\
# Coverage of the bundled papers

`python -m boundcheck.lemmas.coverage docs/coverage.md` writes this page from the `inventory.csv`
of each [paper](papers.md). The inventories are model-labelled. A test confirms that each lemma they
name passes and has enough steps of the stated kind, but not that those steps match the paper.

A **link** is one relation sign of a displayed formula, or one displayed order of growth. We leave
out definitions, hypotheses, repeats of an earlier display and formulas within a sentence.

| status | of a link | of a result |
|---|---|---|
| proved | A step proves it, in some notation. | It is proved, given the earlier repairs. |
| erratum | A witness refutes it. | It needs a repair, with which it is proved. |
| repaired | It carries on from an erratum, and only its repaired form is proved. | |
| cited | It is an outside theorem. | Its proof is not in the text. |
| unchecked | It is on trust, or has no step of its own. | A step of its proof is on trust. |
| gap | It needs a hypothesis that the paper lacks. | It stays unproved. |

A link is **settled** if it is proved, an erratum or repaired. Gaps are in neither share.
"""


class Entry(NamedTuple):
    """A result's statement, or some links of its displays that have one status."""

    result: str
    equation: str
    display: str
    links: int
    status: str
    lemmas: tuple[str, ...]

    @property
    def is_statement(self) -> bool:
        return self.display == "statement"


def inventory(paper: str) -> list[Entry]:
    text = (Path(__file__).parent / PAPERS[paper] / "inventory.csv").read_text("utf-8")
    _, *rows = csv.reader(text.splitlines())
    return [
        Entry(result, equation, display, int(links), status, tuple(lemmas.split()))
        for result, equation, display, links, status, lemmas in rows
    ]


def objection(entry: Entry, results: Results) -> str:
    """Why the lemmas do not bear the entry out, or nothing if they do."""
    if entry.status not in (*COUNTED, "definition"):
        return f"there is no status {entry.status!r}"
    passed = {lemma.name: lemma for lemma in results.checked if lemma.ok}
    if missing := [name for name in entry.lemmas if name not in passed]:
        return f"missing or failing: {', '.join(missing)}"
    if kinds := EVIDENCE.get(entry.status):
        found = sum(step.kind in kinds for name in entry.lemmas for step in passed[name].steps)
        if found < max(entry.links, 1):
            return f"only {found} steps are {' or '.join(kinds)}"
    return ""


def links_by_status(entries: Iterable[Entry]) -> Counter[str]:
    return Counter(entry.status for entry in entries for _ in range(entry.links))


def _trusted(names: Iterable[str], results: Results) -> set[Kind]:
    """The kinds of premise that these lemmas, or those that they use, take on trust."""
    kinds, waiting, seen = set[Kind](), set(names), set[str]()
    while waiting:
        seen.add(name := waiting.pop())
        lines = results.lemma(name).lemma.lines
        kinds |= {line.kind for line in lines if isinstance(line, Statement)}
        waiting |= {line.lemma for line in lines if isinstance(line, Use)} - seen
    return kinds & {Kind.CITE, Kind.UNCHECKED}


def _table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [f"| {' | '.join(map(str, row))} |" for row in (head, *rows)]
    return "\n".join([lines[0], "|---" * len(head) + "|", *lines[1:]]) + "\n"


def _names(entry: Entry) -> str:
    return ", ".join(f"`{name}`" for name in entry.lemmas)


def _totals(name: str, entries: Iterable[Entry]) -> list[object]:
    links = links_by_status(entries)
    settled, asked = sum(links[status] for status in SETTLED), links.total() - links["gap"]
    shares = (
        f"{settled}/{whole} = {settled / whole:.1%}" for whole in (asked, asked - links["cited"])
    )
    return [name, *(links[status] for status in COUNTED), *shares]


def _section(entries: Sequence[Entry], results: Results) -> Iterator[str]:
    yield _table(
        ("result", "status", "lemmas", "lines on trust beneath it"),
        (
            (
                each.result,
                each.status,
                _names(each),
                ", ".join(sorted(_trusted(each.lemmas, results))),
            )
            for each in entries
            if each.is_statement
        ),
    )
    yield _table(
        ("in", "eq.", "display", "links", "status", "lemmas"),
        (
            (each.result, each.equation, each.display, each.links, each.status, _names(each))
            for each in entries
            if not each.is_statement
        ),
    )


def page(papers: Mapping[str, Results]) -> str:
    entries = {paper: inventory(paper) for paper in papers}
    if faults := [
        f"{paper}, {entry.result}, {entry.display}: {why}"
        for paper, results in papers.items()
        for entry in entries[paper]
        if (why := objection(entry, results))
    ]:
        raise ValueError("\n".join(faults))
    totals = [_totals(AUTHORS[paper], entries[paper]) for paper in papers]
    totals.append(_totals("Both", (entry for paper in papers for entry in entries[paper])))
    parts = [
        INTRODUCTION,
        _table(("links", *COUNTED, "settled", "settled, citations aside"), totals),
    ]
    for paper, results in papers.items():
        parts += [f"## {AUTHORS[paper]}\n", *_section(entries[paper], results)]
    return "\n".join(parts)


if __name__ == "__main__":
    checked = {paper: boundcheck.check(paper, timeout=60) for paper in PAPERS}
    Path(sys.argv[1]).write_text(page(checked), "utf-8")
