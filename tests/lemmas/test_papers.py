"""Both papers check, and are written in the one form that their readers and reports rely on."""

import re
from functools import cache

import pytest

from boundcheck.language.document import Kind
from boundcheck.run.sources import PAPERS, read_documents

pytestmark = pytest.mark.parametrize("paper", PAPERS)

TITLE = re.compile(
    r"(Algorithm|Corollary|Definition|Fact|Lemma|Proposition|Section|Theorem) [A-H\d.]+"
    r"(\([\d.]+\))?(, eq\. \(\d+\)(, \(\d+\))*)?: \S.*"
)
KINDS_OF_DEFECT = {
    "False premise",
    "False step",
    "Misprint",
    "Missing hypothesis",
    "Possible scanning error",
    "Probable scanning error",
    "Unsupported inference",
}


@cache
def documents_of(paper):
    return read_documents([paper], {})


def lemmas_of(paper):
    return [lemma for document in documents_of(paper) for lemma in document.lemmas]


def test_every_step_is_proved_and_every_erratum_is_false(papers, paper):
    results = papers[paper]
    assert [lemma.name for lemma in results.lemmas if lemma.verdict != "proved"] == []
    assert results.exit_status == 0
    assert sum(step.kind in ("have", "show") for step in results.steps) >= 40


def test_every_erratum_has_a_witness(papers, paper):
    errata = [step for step in papers[paper].steps if step.kind == "erratum"]
    assert errata
    assert [step.statement for step in errata if not step.witness] == []


def test_every_lemma_has_a_point_that_meets_its_premises(papers, paper):
    for result in papers[paper].lemmas:
        last = [step for step in result.steps if step.verdict == "proved"][-1:]
        for step in last:
            met = {each for goal in step.goals for each in goal.evidence.instance.premises}
            assumed = {each.formula for each in step.step.premises if each.kind == "assume"}
            assert assumed <= met, result.name
        assert last or any(step.witness for step in result.steps), result.name


def test_titles_name_the_result_and_its_equations(paper):
    assert [lemma.title for lemma in lemmas_of(paper) if not TITLE.fullmatch(lemma.title)] == []


def test_errata_begin_with_the_kind_of_defect(paper):
    lines = [line for lemma in lemmas_of(paper) for line in lemma.lines]
    kinds = {line.reason.partition(": ")[0] for line in lines if line.kind is Kind.ERRATUM}
    assert kinds <= KINDS_OF_DEFECT


def test_every_constant_reaches_a_step(paper):
    declared = {name for document in documents_of(paper) for name in document.consts}
    used = {name for lemma in lemmas_of(paper) for line in lemma.lines for name in line.consts}
    assert declared - used == set()
