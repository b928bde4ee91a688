"""Both papers check, and are written in the one form that their readers and reports rely on."""

import re
from functools import cache
from math import log

import pytest

import boundcheck
from boundcheck.language.document import Kind
from boundcheck.run.sources import PAPERS, read_documents

each_paper = pytest.mark.parametrize("paper", PAPERS)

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


@each_paper
def test_every_step_is_proved_and_every_erratum_is_false(papers, paper):
    results = papers[paper]
    assert [lemma.name for lemma in results.lemmas if lemma.verdict != "proved"] == []
    assert results.exit_status == 0
    assert sum(step.kind in ("have", "show") for step in results.steps) >= 40


@each_paper
def test_every_erratum_has_a_witness(papers, paper):
    errata = [step for step in papers[paper].steps if step.kind == "erratum"]
    assert errata
    assert [step.statement for step in errata if not step.witness] == []


@each_paper
def test_every_lemma_has_a_point_that_meets_its_premises(papers, paper):
    for result in papers[paper].lemmas:
        last = [step for step in result.steps if step.verdict == "proved"][-1:]
        for step in last:
            met = {each for goal in step.goals for each in goal.evidence.instance.premises}
            assumed = {each.formula for each in step.step.premises if each.kind == "assume"}
            assert assumed <= met, result.name
        assert last or any(step.witness for step in result.steps), result.name


@each_paper
def test_titles_name_the_result_and_its_equations(paper):
    assert [lemma.title for lemma in lemmas_of(paper) if not TITLE.fullmatch(lemma.title)] == []


@each_paper
def test_errata_begin_with_the_kind_of_defect(paper):
    lines = [line for lemma in lemmas_of(paper) for line in lemma.lines]
    kinds = {line.reason.partition(": ")[0] for line in lines if line.kind is Kind.ERRATUM}
    assert kinds <= KINDS_OF_DEFECT


@each_paper
def test_every_constant_reaches_a_step(paper):
    declared = {name for document in documents_of(paper) for name in document.consts}
    used = {name for lemma in lemmas_of(paper) for line in lemma.lines for name in line.consts}
    assert declared - used == set()


def test_the_papers_are_checked_in_full(papers):
    steps = [step for results in papers.values() for step in results.steps]
    assert sum(step.kind in ("have", "show") for step in steps) >= 350
    errata = {step.step.id[:2] for step in steps if step.kind == "erratum"}
    assert len(errata) >= 30


@pytest.mark.parametrize(
    ("result", "theorem"),
    [
        ("proposition_1", "theorem_4_2"),
        ("proposition_2", "theorem_5"),
        ("section_A", "theorem_5"),
        ("corollary_1_1", "theorem_4_1"),
        ("corollary_1_2", "theorem_4_2"),
        ("corollary_1_3", "theorem_5"),
    ],
)
def test_a_closed_form_uses_its_theorem(papers, result, theorem):
    assert theorem in {step.step.uses for step in papers["zhang-chaudhuri"].lemma(result).steps}


def test_the_hidden_constants_have_values():
    paper = boundcheck.load("zhang-chaudhuri")
    assert [paper.constant(f"c_{k}") for k in range(1, 5)] == [4e7, 1e9, 20000, 680 * 4e7]
    assert paper.function("c_5")(1) == pytest.approx(256e9 * 8 * (1 + log(4096)))
