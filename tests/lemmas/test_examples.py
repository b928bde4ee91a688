"""An evaluator that shares no code with the kernel agrees with the papers' proved steps."""

import os
import warnings

import pytest

from boundcheck.run.sources import PAPERS


def steps_without_examples(results):
    """No step may be disputed. Those that the cross-check did not reach are returned."""
    assert results.exit_status == 0
    tested = [(lemma, step) for lemma in results.checked for step in lemma.steps if step.examples]
    assert any(step.examples.met for _, step in tested)
    return [
        f"{lemma.name}, line {step.line}: {step.statement} {step.examples.error}".rstrip()
        for lemma, step in tested
        if not step.examples.met
    ]


@pytest.mark.parametrize(
    ("paper", "lemmas"),
    [
        ("zhang-chaudhuri", ["lemma_4_stops", "lemma_8_rate"]),
        ("wang-zhou", ["case_4", "excess_risk"]),
    ],
)
def test_some_lemmas_on_100_examples(check_paper, paper, lemmas):
    assert steps_without_examples(check_paper(paper, only=lemmas, examples=100)) == []


@pytest.mark.skipif(
    not os.environ.get("BOUNDCHECK_ALL_EXAMPLES"), reason="slow: set BOUNDCHECK_ALL_EXAMPLES=1"
)
@pytest.mark.parametrize("paper", PAPERS)
def test_every_step_on_100_examples(check_paper, paper):
    if missed := steps_without_examples(check_paper(paper, examples=100, timeout=30)):
        warnings.warn("\n".join(["These steps got no valid example:", *missed]), stacklevel=1)
