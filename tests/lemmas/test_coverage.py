"""The coverage page lists every numbered result and equation, and agrees with the lemmas."""

from pathlib import Path

import pytest
from boundcheck.lemmas.coverage import SETTLED, Entry, inventory, links_by_status, objection, page

from boundcheck.run.sources import PAPERS


def numbered(kind, numbers):
    return [f"{kind} {number}" for number in numbers]


RESULTS = {
    "zhang-chaudhuri": [
        *numbered("Fact", (1, 2)),
        *numbered("Lemma", range(1, 19)),
        *numbered("Theorem", (1, 2, 4, 5)),
        *numbered("Corollary", (1, 2)),
        *numbered("Proposition", (1, 2)),
        *numbered("Section", ("H.3", "H.4")),
    ],
    "wang-zhou": [
        *numbered("Lemma", (1, 2)),
        *numbered("Theorem", range(1, 10)),
        *numbered("Corollary", (1, 2)),
    ],
}
# Equations (1) and (2) are in the main paper, and the other text numbers none.
EQUATIONS = {"zhang-chaudhuri": set(range(3, 36)), "wang-zhou": set()}


@pytest.mark.parametrize("paper", PAPERS)
def test_every_result_and_equation_is_listed(paper):
    entries = inventory(paper)
    assert sorted(each.result for each in entries if each.is_statement) == sorted(RESULTS[paper])
    assert {int(each.equation) for each in entries if each.equation} == EQUATIONS[paper]


def test_95_percent_of_the_links_are_settled():
    links = links_by_status(entry for paper in PAPERS for entry in inventory(paper))
    assert sum(links[status] for status in SETTLED) >= 0.95 * (links.total() - links["gap"])


def test_the_page_is_current(papers):
    written = (Path(__file__).parents[2] / "docs/coverage.md").read_text("utf-8")
    assert written == page(papers), "run `python -m boundcheck.lemmas.coverage docs/coverage.md`"


@pytest.mark.parametrize(
    ("links", "status", "lemma"),
    [
        (1, "proved", "case_9"),
        (50, "proved", "case_1"),
        (1, "erratum", "case_1"),
        (1, "ok", "case_1"),
    ],
)
def test_an_entry_must_be_borne_out(papers, links, status, lemma):
    assert objection(Entry("Theorem 1", "", "a case", links, status, (lemma,)), papers["wang-zhou"])
