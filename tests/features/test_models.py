"""The kernel and the judge refuse points, constants and families that only look right."""

import pytest

from boundcheck.crosscheck import cross_check
from boundcheck.goals import judge
from boundcheck.goals.steps import steps_of
from boundcheck.kernel.errors import Rejected
from boundcheck.kernel.models import Model, closed
from boundcheck.kernel.proofs import Evident
from boundcheck.kernel.witness import check_point, check_witness
from boundcheck.language import read_text
from boundcheck.logic.terms import ONE, Op, Sort, make, number, variable


def last_obligation(*lines):
    """The obligation of the last line, and the lemma's example."""
    document = read_text("\n".join(["lemma a", *lines]))
    assert not document.diagnostics
    (lemma,) = document.lemmas
    point = lemma.examples[0].point if lemma.examples else None
    return steps_of(lemma, document)[-1][0].obligations[0], point


@pytest.mark.parametrize(
    "lines",
    [
        ("event A", "example Pr = [1/2, 1/4], A = [true, true]", "show Pr(A) = 1"),
        ("event A", "example Pr = [2, -1], A = [true, false]", "show Pr(A) <= 1"),
        ("event A", "example Pr = [1], A = [false, true]", "show Pr(A) = 1"),
        ("int n(x)", "example n = x -> x/2", "show n(1) <= 0 or n(1) >= 1"),
        ("real f(x)", "example f = x -> ln(x)", "show f(0) = f(0)"),
        ("real f(x)", "assume f(ln(0)) = 1", "example f = 1", "show 1 = 0"),
        ("real f(x)", "assume forall x: f(x) > 0", "example f = x -> x", "show f(0) > 0"),
        ("real f(x)", "example f = 1", "show exists x: f(x) = x"),
    ],
)
def test_false_witnesses_are_rejected(lines):
    obligation, point = last_obligation(*lines)
    with pytest.raises(Rejected):
        check_witness(obligation.goal, point)


def test_the_proof_of_a_premise_is_checked():
    obligation, point = last_obligation(
        "real f(x)", "assume forall x: f(x) > 0", "example f = x -> x", "show f(0) > 0"
    )
    goal = obligation.goal
    claim = closed(goal.premises[0], point)
    forged = Model(point, {claim: Evident(make(Op.AND, make(Op.TRUE), claim))})
    with pytest.raises(Rejected, match="not evident"):
        check_point(goal.variables, goal.premises, forged)


def test_a_constant_depends_only_on_what_it_may():
    obligation, _ = last_obligation("real κ, n", "show κ*n ≲ n depending on κ")
    constant = obligation.hidden.constant
    assert obligation.settled({constant: variable("κ")}).hidden is None
    with pytest.raises(ValueError, match="depends"):
        obligation.settled({constant: variable("n")})


def test_one_point_does_not_refute_a_hidden_constant():
    obligation, _ = last_obligation("real n", "show 2n ≲ n")
    with pytest.raises(Rejected):
        judge.failed_at(obligation, {variable("n"): ONE, obligation.hidden.constant: ONE})


def test_a_family_keeps_parameters_fixed_and_integers_whole():
    obligation, _ = last_obligation("real κ", "int n", "show κ*n ≲ n depending on κ")
    c, kappa, n = obligation.hidden.constant, variable("κ"), variable("n", Sort.INT)
    assert judge.unbounded_on(obligation, {kappa: ONE, n: make(Op.CEIL, c)}).variables == (c,)
    for family in ({kappa: 2 * c, n: ONE}, {kappa: ONE, n: c}, {kappa: number(2)}):
        with pytest.raises(Rejected):
            judge.unbounded_on(obligation, family)


def test_the_cross_check_catches_a_false_claim_about_events():
    obligation, _ = last_obligation("event A, B", "show Pr(A) <= Pr(A ∩ B)")
    assert cross_check(obligation.goal, 40).failure is not None
