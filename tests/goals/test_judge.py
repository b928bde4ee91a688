"""Evidence for one question is no answer to another."""

import pytest

from boundcheck.goals import judge
from boundcheck.goals.obligations import Obligation
from boundcheck.goals.verdicts import Certificate, Verdict, erratum_counts_as, worst
from boundcheck.kernel.errors import Rejected
from boundcheck.logic.goal import Goal
from boundcheck.logic.terms import FALSE, number, variable

x = variable("x")
GOAL = Goal((x,), (x > 1,), x > 0)
POINT = {x: number(2)}


def certificate(premises, claim):
    return Certificate(Goal((x,), premises, claim), source=None, needs_solver=False)


def test_a_proof_may_use_the_proved_facts_and_no_others():
    with_fact, instance = certificate((x > 1, x > 2), x > 0), judge.confirm(GOAL, POINT)
    assert judge.proved(Obligation(GOAL), [x > 2], with_fact, instance).verdict is Verdict.PROVED
    with pytest.raises(Rejected):
        judge.proved(Obligation(GOAL), [], with_fact, instance)


def test_a_proof_needs_a_point_for_its_own_premises():
    instance = judge.confirm(Goal((x,), (), x > 0), POINT)
    with pytest.raises(Rejected):
        judge.proved(Obligation(GOAL), [], certificate((x > 1,), x > 0), instance)


@pytest.mark.parametrize(("premises", "claim"), [((x > 1, x < 0), FALSE), ((x > 1,), x > 0)])
def test_a_clash_must_be_among_the_premises(premises, claim):
    with pytest.raises(Rejected):
        judge.vacuous(Obligation(GOAL), certificate(premises, claim))


def test_a_citation_may_be_false_but_not_undefined():
    obligation = Obligation(Goal((x,), (), x > 0), defines=1 / x > 1)
    assert judge.failed_at(obligation, {x: number(0)}).subterm is 1 / x
    with pytest.raises(Rejected):
        judge.failed_at(obligation, POINT)


def test_verdicts_combine_in_order():
    order = ["vacuous", "refuted", "undefined", "unknown", "proved"]
    assert [worst(map(Verdict, reversed(order[start:]))) for start in range(5)] == order


@pytest.mark.parametrize(
    ("links", "counted"),
    [
        ("proved refuted", "proved"),
        ("unknown undefined", "proved"),
        ("proved proved", "refuted"),
        ("proved unknown", "unknown"),
        ("vacuous vacuous", "vacuous"),
    ],
)
def test_an_erratum_passes_only_when_a_link_fails(links, counted):
    assert erratum_counts_as(map(Verdict, links.split())) == counted
