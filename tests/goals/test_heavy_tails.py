"""A step that is true on finitely many outcomes, and false for heavy tails, is not proved."""

import pytest

from boundcheck.crosscheck import cross_check
from boundcheck.goals import judge
from boundcheck.goals.steps import steps_of
from boundcheck.language import read_text
from boundcheck.search.prover import Prover

LEMMAS = """
lemma second_moment
  random X
  assume X >= 0
  show forall t > 0: t^2*Pr(X >= t) <= E[X^2]
lemma given_a_moment
  random X
  real v
  assume X >= 0, E[X^2] <= v
  use second_moment
  show forall t > 0: t^2*Pr(X >= t) <= v
"""
HEAD = LEMMAS + "lemma a\n random X, Y, Z(h)\n real M\n assume X >= 0\n"
MOMENT = "have forall t > 0: t^2*Pr(X >= t) <= E[X^2]"
TAIL = "show exists B: forall t > 0: t^2*Pr(X >= t) <= B"


def is_provable(text):
    """Whether the last line is, from all that the lines above it would give."""
    document = read_text(text)
    assert not document.diagnostics
    *above, (last,) = steps_of(document.lemmas[-1], document)
    facts = [fact.formula for line in above for step in line for fact in step.gives]
    for obligation in last.obligations:
        goal = judge.with_facts(obligation.goal, facts)
        if (proof := Prover(goal).advance(1.5)) is None:
            return False
        judge.certify(goal, proof)
    return True


@pytest.mark.parametrize(
    "lines",
    [
        [MOMENT, TAIL],
        ["use second_moment", TAIL],
        ["use given_a_moment(v = E[X^2])", TAIL],
        ["assume E[X] <= 1", MOMENT, TAIL],
        ["assume M > 0 implies E[X^2] <= 1", MOMENT, TAIL],
        ["assume E[X^2] <= 1 implies M > 0", MOMENT, TAIL],
        ["assume exists s >= 0: E[s*X^2] <= 1", MOMENT, TAIL],
        ["assume sum(k from 1 to 0: E[X^2]) = 0", MOMENT, TAIL],
        ["show exists B: E[X^2] <= B"],
    ],
)
def test_a_moment_is_not_taken_to_be_finite(lines):
    assert not is_provable(HEAD + "\n".join(lines))


def test_a_moment_is_finite_under_one_distribution():
    head = "lemma a\n random X\n distribution D, U\n assume X >= 0, E_U[X^2] <= 1\n"
    assert not is_provable(head + f"{MOMENT}\n{TAIL}".replace("E[", "E_D[").replace("Pr", "Pr_D"))


@pytest.mark.parametrize(
    "lines",
    [
        ["assume E[X^2] <= M", MOMENT, TAIL],
        ["assume E[X^2] <= M", "use second_moment", TAIL],
        ["assume E[X^2] <= M", "use given_a_moment(v = M)", TAIL],
        ["assume X <= M", MOMENT, TAIL],
        ["assume X^2 <= Y, E[Y] = 1", MOMENT, TAIL],
        ["assume E[X^4] <= M", MOMENT, TAIL],
        ["assume E[(X - E[X])^2] <= M", MOMENT, TAIL],
        ["assume forall h: 0 <= Z(h) <= 1", "show exists B: E[Z(M)^2] <= B"],
        ["show forall t > 0: Pr(X >= t) <= E[X]/t"],
        ["have E[(Y - E[Y])^2] >= 0", "show E[Y]^2 <= E[Y^2]"],
        ["use given_a_moment(v = E[X^2])", "show Pr(X >= 1) <= E[X^2]"],
        ["assume forall h: E[Z(h)] <= 1", "show sum(k from 1 to 9: E[2*Z(k)]) <= 18"],
    ],
)
def test_a_moment_that_is_written_or_dominated_is_finite(check_text, lines):
    results = check_text(HEAD + "\n".join(lines), only=["a"])
    assert results.lemma("a").verdict == "proved"


def test_a_step_about_finite_means_is_cross_checked():
    document = read_text("lemma a\n random X\n assume E[X] <= 5\n show E[X + 1] <= 6")
    ((step,),) = steps_of(document.lemmas[0], document)
    outcome = cross_check(step.obligations[0].goal, 5)
    assert outcome.met > 0
    assert outcome.failure is None
