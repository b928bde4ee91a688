from fractions import Fraction
from functools import partial

import pytest
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from boundcheck.logic.algebraic import separation_bits
from boundcheck.logic.evaluation import Undefined, decide, holds
from boundcheck.logic.reals import Undecided
from boundcheck.logic.terms import FALSE, PI, TRUE, E, Op, Sort, apply, equal, make, variable
from boundcheck.logic.terms import number as num

x, k, flag = variable("x"), variable("k", Sort.INT), variable("flag", Sort.BOOL)
sqrt, ln, exp, floor, ceil = (
    partial(make, op) for op in (Op.SQRT, Op.LN, Op.EXP, Op.FLOOR, Op.CEIL)
)
THIRD, HALF = Fraction(1, 3), Fraction(1, 2)
TINY = num(10) ** -300
PLASTIC = make(Op.ROOT, 1, -1, -1, 0, 1)


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (num(1) / 10 + num(2) / 10, fmpq(3, 10)),
        (num(Fraction(8, 27)) ** Fraction(-2, 3), fmpq(9, 4)),
        (num(0) ** 0, 1),
        (num(0) ** sqrt(2), 0),
        (num(-2) ** -3, fmpq(-1, 8)),
        (num(-2) ** (sqrt(2) ** 2), 4),
        (num(-1) ** (num(10) ** 5000 + 1), -1),
        (make(Op.LOG2, num(2) ** -70), -70),
        (make(Op.LOG10, num(10) ** 5000), 5000),
        (exp(0) + ln(1), 1),
        (floor(-HALF), -1),
        (ceil(ln(125) / ln(5)), 3),
        (ceil(exp(TINY)), 2),
        (ceil(make(Op.LOG2, 2**60 + 1)), 61),
        (floor(sqrt(2) / (541131238821888000 - 382637568482834149 * sqrt(2))), 1401),
        (sqrt(ln(8) - 3 * ln(2)), 0),
        (make(Op.MAX, 1, sqrt(2), 2), 2),
        (make(Op.MIN, 2, sqrt(2), 1), 1),
        (make(Op.FACTORIAL, 20), 2432902008176640000),
        (make(Op.BINOM, 5, 2), 10),
        (make(Op.BINOM, 2, 5), 0),
        (make(Op.BINOM, 10**30, 1), 10**30),
        (make(Op.SUM, k, 1, 100, k), 5050),
        (make(Op.SUM, k, 5, 2, 1 / (k - k)), 0),
        (make(Op.PRODUCT, k, 1, 4, make(Op.SUM, k, 1, k, k)), 180),
        (make(Op.IF, num(1) > 0, 7, 1 / num(0)), 7),
    ],
)
def test_exact_values(term, expected):
    value = decide({}, lambda at: (at.compare(term, num(Fraction(str(expected)))), at.value(term)))
    assert value[0] == 0
    assert isinstance(value[1], fmpq)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (ln(8), 3 * ln(2)),
        (sqrt(2) + sqrt(3), sqrt(5 + 2 * sqrt(6))),
        ((num(2) ** THIRD) ** 3, num(2)),
        (PLASTIC**3, PLASTIC + 1),
        (make(Op.ROOT, 1, 4, 0, -4, 0, 1), -sqrt(2)),  # a double root counts once
        (exp(ln(3) / 2), sqrt(3)),
        (make(Op.ABS, 1 - sqrt(2)) + 1, make(Op.MAX, sqrt(2), 2 / sqrt(2))),
        (make(Op.SUM, k, 1, 3, ln(k)), ln(6)),
    ],
)
def test_a_tie_is_settled_and_a_near_tie_is_not_taken_for_one(left, right):
    assert holds(equal(left, right), {})
    assert holds(left < right + TINY, {})
    assert holds(left > right - TINY, {})


@pytest.mark.parametrize(
    "formula",
    [
        num(9) ** (num(9) ** 9) < num(10) ** 369693100,
        floor(exp(10**12)) > num(10) ** 5000,
        exp(-(num(10) ** 100)) > 0,
        make(Op.FACTORIAL, 10**12) > make(Op.BINOM, 10**12, 10**11),
        num(Fraction(9, 7)) ** (9**11) > 1,
        exp(PI * sqrt(163)) < 640320**3 + 744,
        exp(num(2) ** -40) > 1 + num(2) ** -40,
    ],
)
def test_huge_values_and_thin_margins(formula):
    assert holds(formula, {})


@pytest.mark.parametrize(
    "term",
    [
        1 / num(0),
        1 / (ln(8) - 3 * ln(2)),
        ln(0),
        sqrt(-TINY),
        num(0) ** -1,
        num(-8) ** THIRD,
        num(-1) ** PI,
        make(Op.FACTORIAL, HALF),
        make(Op.BINOM, 3, -1),
        make(Op.SUM, k, 1, Fraction(5, 2), k),
        make(Op.ROOT, 1, 1, 0, 1),
        make(Op.ROOT, 0, -1, 1),
    ],
)
def test_an_undefined_subterm_is_named_and_nothing_hides_it(term):
    for whole in (0 * term, term**0, make(Op.MIN, 1, term), term - term):
        with pytest.raises(Undefined) as caught:
            holds(whole <= whole, {})
        assert caught.value.subterm is term


def test_guards_work_from_left_to_right():
    point = {x: num(0), flag: FALSE}
    assert holds(make(Op.OR, x <= 0, ln(x) > 0), point)
    assert holds(make(Op.IMPLIES, flag, ln(x) > 0), point)
    assert not holds(make(Op.AND, x > 0, ln(x) > 0), point)
    with pytest.raises(Undefined):
        holds(make(Op.OR, ln(x) > 0, TRUE), point)


@pytest.mark.parametrize(
    "formula",
    [
        num(9) ** 9 ** num(9) ** 9 ** num(9) > 0 * E + 1,
        equal(1 + exp(-(10**9)) + make(Op.SIN, 1) ** 2 + make(Op.COS, 1) ** 2, 2),
        make(Op.SUM, k, 1, 10**12, 1 / k) > 0,
        make(Op.FORALL, x, x * x >= 0),
        apply("f", [num(1)]) > 0,
        x > 0,
    ],
)
def test_what_cannot_be_known_is_undecided(formula):
    with pytest.raises(Undecided):
        holds(formula, {})


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.integers(2, 50), st.integers(2, 5), st.integers(1, 10**40))
def test_the_separation_bound_holds_at_best_approximations(radicand, degree, limit):
    root = num(radicand) ** Fraction(1, degree)
    digits = decide({}, lambda at: at.value(floor(root * 10**100)), (1024,))
    gap = root - Fraction(int(digits), 10**100).limit_denominator(limit)
    least = num(2) ** -separation_bits(gap, 10**6)
    is_rational = round(radicand ** (1 / degree)) ** degree == radicand
    assert holds(equal(gap, 0) if is_rational else make(Op.ABS, gap) >= least, {})
