from fractions import Fraction

import pytest

from boundcheck.kernel.errors import Rejected
from boundcheck.kernel.witness import Undefinedness, check_point, check_witness
from boundcheck.logic.goal import Goal
from boundcheck.logic.terms import FALSE, ONE, TRUE, ZERO, Op, Sort, equal, make, number, variable

x, n, flag = variable("x"), variable("n", Sort.INT), variable("flag", Sort.BOOL)
HALF = number(Fraction(1, 2))
ROOT_TWO = make(Op.SQRT, 2)


def sides(claim, value):
    return [text for _, text in check_witness(Goal((x,), (), claim), {x: value}).sides]


def test_both_sides_are_given_exactly_where_that_is_short():
    assert check_witness(Goal((x,), (x > 0,), x <= x**2), {x: HALF}).sides == (
        (x, "0.5"),
        (x**2, "0.25"),
    )
    assert sides(x / 3 > 1, ONE) == ["1/3 = 0.333333", "1"]
    assert sides(x < 1, number(10) ** 5000) == ["1e5000", "1"]


def test_enough_digits_are_given_to_show_the_failure():
    left, right = sides(make(Op.EXP, x) <= 1 + x, number(10) ** -9)
    assert Fraction(left) > Fraction(right)
    left, _ = sides(make(Op.EXP, x) <= 1 + x, number(10) ** -200)
    assert "5e-401 more" in left


def test_tied_sides_show_the_same_value():
    assert sides(x * x < 2, ROOT_TWO) == ["2", "2"]


def test_only_the_comparisons_that_decide_the_claim_are_shown():
    claim = make(Op.AND, x > 0, make(Op.OR, x + 1 > 5, x + 2 > 7), 1 / (x - 1) > 0)
    assert sides(claim, ONE) == ["2", "5", "3", "7"]


def test_an_undefined_claim_names_its_subterm():
    assert check_witness(Goal((x,), (), equal(x / x, 1)), {x: ZERO}) == Undefinedness(x / x)


def test_closed_terms_are_values():
    point = {x: make(Op.ROOT, 1, -2, 0, 0, 1), n: ROOT_TWO * ROOT_TWO, flag: TRUE}
    assert check_witness(Goal((x, n, flag), (equal(x**3, n), flag), FALSE), point).sides == ()
    check_point((n,), (n > 1,), {n: number(10) ** 10**9})


@pytest.mark.parametrize(
    ("premise", "change", "reason"),
    [
        (x > 1, {}, "is false"),
        (1 / (x - 1) > 0, {}, "is undefined"),
        (make(Op.NOT, make(Op.LN, x - 1) > 0), {}, "is undefined"),
        (make(Op.FORALL, x, x * x >= 0), {}, "could not confirm"),
        (equal(x * x, 2), {x: number(Fraction("1.41421356237309504880168872"))}, "is false"),
        (equal(x, make(Op.ROOT, 1, -1, 1)), {}, "root"),
        (TRUE, {x: None}, "no value"),
        (TRUE, {x: n}, "closed"),
        (TRUE, {x: TRUE}, "a number"),
        (TRUE, {x: 1 / ZERO}, "undefined"),
        (TRUE, {n: HALF}, "integer"),
        (TRUE, {n: 1 + make(Op.EXP, -1000)}, "integer"),
        (TRUE, {n: make(Op.FLOOR, 1 / ZERO)}, "undefined"),
        (TRUE, {flag: ONE}, "true or false"),
    ],
)
def test_a_bad_point_is_rejected(premise, change, reason):
    point = {x: ONE, n: ONE, flag: TRUE} | change
    point = {name: value for name, value in point.items() if value is not None}
    with pytest.raises(Rejected, match=reason):
        check_witness(Goal((x, n, flag), (premise,), FALSE), point)


@pytest.mark.parametrize(
    "claim",
    [
        make(Op.LN, 8 * x) <= 3 * make(Op.LN, 2),
        make(Op.CEIL, make(Op.LN, 125 * x) / make(Op.LN, 5)) <= 3,
        make(Op.SIN, x) ** 2 + make(Op.COS, x) ** 2 >= 1,
        1 + make(Op.EXP, -(10**9) * x) > 1,
    ],
)
def test_a_true_claim_is_never_refuted_by_rounding(claim):
    with pytest.raises(Rejected):
        check_witness(Goal((x,), (), claim), {x: ONE})
