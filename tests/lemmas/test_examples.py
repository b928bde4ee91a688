"""An evaluator that shares no code with the kernel agrees with the papers' proved steps."""

import warnings

import pytest

from boundcheck.logic.terms import INFINITY, subterms
from boundcheck.run.sources import PAPERS


def has_infinite_sum(step):
    return INFINITY in subterms(*(each.obligation.goal.claim for each in step.goals))


@pytest.mark.usefixtures("papers")
@pytest.mark.parametrize("paper", PAPERS)
def test_every_step_on_100_examples(check_paper, paper):
    results = check_paper(paper, examples=100)
    tested = [step for step in results.steps if step.examples]

    def listed(steps):
        return [f"{step.step.id.lemma}, line {step.line}: {step.statement}" for step in steps]

    assert listed(step for step in tested if step.disputed or step.examples.error) == []
    assert results.exit_status == 0
    assert sum(step.examples.met == 100 for step in tested) > 0.8 * len(tested) > 100

    missed = [step for step in tested if not step.examples.met]
    assert listed(step for step in missed if not has_infinite_sum(step)) == []
    if missed:
        warnings.warn(
            "\n".join(["These steps got no valid example:", *listed(missed)]), stacklevel=1
        )
