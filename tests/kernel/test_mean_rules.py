"""No certificate can use an expectation that is not shown to be finite."""

from dataclasses import replace

import pytest

from boundcheck.kernel.check import check_proof, obligation
from boundcheck.kernel.errors import Rejected
from boundcheck.kernel.proofs import Arbitrary, Evident, Have, Rule
from boundcheck.kernel.rules import RULES
from boundcheck.language import read_text
from boundcheck.logic.binders import OUTCOME, body_at
from boundcheck.logic.goal import Goal
from boundcheck.logic.terms import ZERO, Op, Sort, make, number, variable

HEAD = "lemma t\n real a, f(x)\n random X, Y\n event A\n distribution D, U\n"


def term(text):
    (lemma,) = read_text(f"{HEAD} let it = {text}\n show 0 = 0").lemmas
    assert not lemma.diagnostics
    return lemma.lets[0].value


def finite(text, under="D"):
    return make(Op.FINITE, *term(f"E_{under}[{text}]").args)


def by_rule(name, *args):
    """With each condition said to be evident."""
    conditions, conclusion = RULES[name](*args)
    given = [
        Arbitrary(need, OUTCOME, Evident(body_at(need, OUTCOME)))
        if need.op is Op.FORALL
        else Evident(need)
        for need in conditions
    ]
    return Rule(conclusion, name, args, tuple(given))


def check(proof, *premises):
    goal = Goal((), premises, proof.claim)
    check_proof(goal, Have(obligation(goal), (proof,), Evident(obligation(goal))))


SQUARE_IS_NONNEGATIVE = by_rule("means_at_most", OUTCOME, ZERO, number(-1), term("E_D[X^2]"))


def test_a_mean_that_is_finite_may_be_used():
    check(SQUARE_IS_NONNEGATIVE, finite("X^2"))


@pytest.mark.parametrize("premises", [[], [finite("X")], [finite("Y^2")], [finite("X^2", "U")]])
def test_a_mean_does_not_come_from_nowhere(premises):
    with pytest.raises(Rejected, match="not evident"):
        check(SQUARE_IS_NONNEGATIVE, *premises)


def test_the_condition_cannot_be_left_out():
    with pytest.raises(Rejected, match="needs 2 parts"):
        check(replace(SQUARE_IS_NONNEGATIVE, conditions=SQUARE_IS_NONNEGATIVE.conditions[1:]))


@pytest.mark.parametrize(
    ("body", "parts"),
    [
        ("a*I(A) + sin(X)*exp(I(X > Y))/a + E_D[Y]*I(A)^3", []),
        ("max(X, -2*Y)*I(A) + a", ["X", "Y"]),
        ("if X > 0 then |Y| else 1", ["Y"]),
        ("I(A)*(X + 1)/a", ["X"]),
        *(
            (body, [body])
            for body in ["X*Y", "X^2", "exp(X)", "1/sin(X)", "sin(X)^(-1)", "ln(|sin(X)|)"]
        ),
        *((body, [body]) for body in ["f(sin(X))", "2^X", "|sin(X)|^a", "sup(x where x < X: x)"]),
    ],
)
def test_what_a_shape_leaves_to_show(body, parts):
    assert RULES["finite_parts"](finite(body)).conditions == tuple(map(finite, parts))


def test_a_bounded_factor_must_be_shown_to_be_so():
    conditions = RULES["finite_parts"](finite("X*Y"), term("Y"), term("a")).conditions
    assert conditions == (finite("X"), term("surely(-a <= Y and Y <= a)"))


def test_a_bound_is_not_random():
    with pytest.raises(Rejected):
        RULES["finite_parts"](finite("X^2"), term("X"), term("|X|"))


def test_a_mean_is_dominated_from_both_sides():
    ends = term("-|Y|"), term("X^2")
    conditions = RULES["finite_between"](finite("X"), *ends).conditions
    assert conditions == (finite("Y"), finite("X^2"), term("surely(-|Y| <= X and X <= X^2)"))


def test_the_two_ends_cannot_cancel():
    low, high = term("-|X|"), term("|X|")
    assert finite("X") in RULES["finite_between"](finite("X"), low, high, low + high).conditions


@pytest.mark.parametrize("whole", [[], [term("X^2")]])
def test_a_mean_cannot_vouch_for_itself(whole):
    with pytest.raises(Rejected):
        check(by_rule("finite_between", finite("X^2"), term("X^2"), term("X^2"), *whole))


def test_a_proof_cannot_take_the_outcomes_to_be_countable():
    with pytest.raises(Rejected):
        RULES["induction"](term("surely(X > 0)"), ZERO)
    with pytest.raises(Rejected):
        RULES["means_at_most"](variable("k", Sort.INT), ZERO, number(1), term("Pr_D(A)"))
