"""The hunt's oracle for binders and functions, on formulas whose answers are known."""

from fractions import Fraction

import pytest

from boundcheck.hunt.meaning import Model, finding, model_of
from boundcheck.hunt.models import Steps
from boundcheck.hunt.structures import laws, read_law
from boundcheck.logic.finiteness import asserted
from boundcheck.search.refuter import Refuter

RISING = Steps(tuple(map(Fraction, range(6))))  # 0 below 0, and then floor(x) + 1 up to 5
VALUES = {
    **dict.fromkeys("fsX", RISING),
    "a": Fraction(1, 2),
    "m": Fraction(1),
    "n": Fraction(3),
    "A": Steps((False, False, True, False, False, False)),  # at the first outcome alone
    "Pr": [Fraction(0), Fraction(1, 4), Fraction(3, 4)],
}


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("sum(k from m to n: s(k)) = 9", True),
        ("product(k from n to m: s(k)) = 1", True),
        ("sum(k from a to n: 1) >= 0", False),
        ("sum(k from 0 to n: 0/k) = 0", False),
        ("1.6449340668 < sum(k from 1 to infinity: 1/k^2) < 1.6449340669", True),
        ("sum(k from 0 to infinity: a^k) < 1.999999", False),
        ("sum(k from 1 to infinity: (-1)^k/k) < 0", False),
        ("sum(k from 0 to infinity: n^k) < 0", False),
        ("nondecreasing(f)", True),
        ("strictly_increasing(f)", False),
        ("forall x > a: f(x) >= 2", False),
        ("forall int k where k > a: f(k) >= 2", True),
        ("exists x: 100 < x < 101 and f(x) = 5", True),
        ("exists k from 0 to n: 1/k > 0", False),
        ("forall x: x^2 >= 0", None),
        ("exists x: x^2 = 2", None),
        ("forall x: x^2 > 0", False),
        ("sup(x where x < n: f(x)) = 3", True),
        ("max(k from n to m: s(k)) >= 0", False),
        ("sup(x where x < 1: x) < 1", None),
        ("E[X] = 15/4", True),
        ("Pr(A) = 0", True),
        ("surely(not A)", False),
        ("E[X | A] >= 0", False),
    ],
)
def test_known_answers(text, holds):
    goal = read_law(text)
    model = Model({name: VALUES[name.name] for name in goal.variables}, 3, has_steps=True)
    assert finding(asserted(goal.claim), model).holds is holds


@pytest.mark.parametrize("text", ["Pr(A and B) = Pr(A)*Pr(B)", "f(a) <= f(b)"])
def test_a_witness_is_read_as_a_model(text):
    goal = read_law(text)
    assert finding(goal.claim, model_of(Refuter(goal).advance(60))).holds is False


def test_every_law_can_be_read():
    assert len(laws()) > 100
