from fractions import Fraction
from functools import partial
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boundcheck.kernel.witness import Refutation, Undefinedness, check_point, check_witness
from boundcheck.logic.evaluation import holds
from boundcheck.logic.goal import Goal
from boundcheck.logic.printing import show
from boundcheck.logic.terms import (
    FALSE,
    ONE,
    E,
    Op,
    Sort,
    equal,
    join,
    make,
    number,
    substitute,
    variable,
    variables_of,
)
from boundcheck.search.refute.numerals import approximate, numeral, simplest_between
from boundcheck.search.refuter import Refuter

x, y, eps, delta = map(variable, ["x", "y", "eps", "delta"])
n, k = variable("n", Sort.INT), variable("k", Sort.INT)
flag = variable("flag", Sort.BOOL)
many = [variable(f"x{index}") for index in range(20)]
sqrt, ln, exp = (partial(make, op) for op in (Op.SQRT, Op.LN, Op.EXP))
F = Fraction
SECONDS = 60  # never reached, unless the search is broken


def goal_of(premises, claim):
    return Goal(tuple(variables_of(*premises, claim)), tuple(premises), claim)


def hoeffding(constant):
    premises = [eps > 0, eps < 1, delta > 0, delta < 1, n >= ln(1 / delta) / (constant * eps**2)]
    return premises, exp(-2 * n * eps**2) <= delta


FALSE_CLAIMS = {
    "sample size": hoeffding(F("2.001")),
    "one rational point": ([], 49 * x**2 + 9 > 42 * x),
    "sliver": ([], exp(-(10**24) * (x - F("0.3183")) ** 2) <= F(1, 2)),
    "sliver of premises": ([exp(x) > 2, x < F("0.69314718056")], x <= F(1, 2)),
    "beyond floats": ([x >= 1], x ** F(1, 1000) <= 3 + ln(x)),
    "two scales": ([x > 0, y > 0], (x * y - 1) ** 2 + x**2 >= F(1, 10**62)),
    "thin margin": ([x > 0], x**x >= exp(-1 / E) + F(1, 10**30)),
    "tie at e": ([x > 0], ln(x) < x / E),
    "transcendental equation": ([equal(y, x * exp(x)), y > 1], x <= ln(y)),
    "algebraic point": ([equal(x**3, x + 1)], x < F(13, 10)),
    "two equations": ([equal(x**2 + y**2, 1), equal(3 * x * y, 1)], x + y < F(6, 5)),
    "negative base": ([x >= 0, n >= 0], (1 - x) ** n <= exp(-n * x)),
    "one integer": ([n >= 1], make(Op.NE, n**2 + n + 41, 1681)),
    "sum": ([n >= 1], make(Op.SUM, k, 1, n, 1 / k) <= 4),
    "binomial": ([k >= 0, k <= n], make(Op.BINOM, n, k) <= 2**n / sqrt(2 * n + 1)),
    "Boolean": ([make(Op.OR, flag, x > 1)], make(Op.IF, flag, x, 1) > 0),
    "long chain": ([a < b for a, b in pairwise([0, *many, F(1, 1000)])], many[3] > many[9] / 2),
    "symmetric": (
        [*(p > 0 for p in many), equal(join(Op.ADD, many), 1)],
        -join(Op.ADD, (p * ln(p) for p in many)) <= F("2.99"),
    ),
}


@pytest.mark.parametrize("name", FALSE_CLAIMS)
def test_refutes(name):
    goal = goal_of(*FALSE_CLAIMS[name])
    assert isinstance(check_witness(goal, Refuter(goal).advance(SECONDS)), Refutation)


@pytest.mark.parametrize(
    ("premises", "claim"),
    [
        ([n >= 1], 1 / ln(n) <= 2),
        ([x * y > 0], equal(ln(x * y), ln(x) + ln(y))),
        ([], sqrt((x - F(1, 3)) ** 2 - F(1, 10**25)) >= 0),
        ([x >= 1], sqrt(70 - ln(x)) <= 9),
    ],
)
def test_finds_where_a_claim_is_undefined(premises, claim):
    goal = goal_of(premises, claim)
    assert isinstance(check_witness(goal, Refuter(goal).advance(SECONDS)), Undefinedness)


@pytest.mark.parametrize(
    ("premises", "claim", "value"),
    [
        ([x > 0], x <= x**2, number(F(1, 2))),
        ([x >= 1], ln(x) <= 70, number(10) ** 31),
        ([equal(x * x, 2), x > 0], x < 1, sqrt(2)),
    ],
)
def test_witnesses_are_simple(premises, claim, value):
    assert Refuter(goal_of(premises, claim)).advance(SECONDS) == {x: value}


def test_the_witness_ignores_names_pauses_and_unrelated_premises():
    premises, claim = hoeffding(F("2.001"))
    expected = Refuter(goal_of(premises, claim)).advance(SECONDS)
    names = {eps: variable("z"), delta: variable("a"), n: variable("m", Sort.INT)}
    renamed = [substitute(premise, names) for premise in premises]
    refuter = Refuter(goal_of([*renamed, exp(y) > 5], substitute(claim, names)))
    while (found := refuter.advance(0)) is None:
        assert not refuter.exhausted
    assert {old: found[new] for old, new in names.items()} == expected


def test_a_true_claim_leaves_samples_and_its_tightest_point():
    goal = goal_of([x > 0], ln(x) <= x - 1)
    refuter = Refuter(goal)
    assert all(refuter.advance(0) is None for _ in range(150))
    assert refuter.samples_held > 100
    check_point(goal.variables, goal.premises, refuter.example)
    assert holds(make(Op.ABS, x - 1) < F(1, 100), refuter.tightest)


@pytest.mark.parametrize(
    ("premises", "claim"),
    [
        ([], x * x + y * y + eps * eps >= x * y + y * eps + eps * x),
        ([x > 0, y > 0], ln(x + y) <= ln(1 + x) + ln(1 + y)),
        ([eps > 0, eps < 1, n >= 1], (1 - eps) ** n <= exp(-eps * n)),
        ([y > 0], sqrt(x * x + y) > -x),
    ],
)
def test_the_tightest_point_is_in_short_numbers(premises, claim):
    goal = goal_of(premises, claim)
    refuter = Refuter(goal)
    assert all(refuter.advance(0) is None for _ in range(60))
    check_point(goal.variables, goal.premises, refuter.tightest)
    assert all(len(show(value)) <= 10 for value in refuter.tightest.values())


@pytest.mark.parametrize(
    ("premises", "claim"), [([], ln(2) < 1), ([x > 1], x * x > x), ([x > 1, x < 0], x > 5)]
)
def test_stops_when_there_is_nothing_to_find(premises, claim):
    refuter = Refuter(goal_of(premises, claim))
    assert refuter.advance(SECONDS) is None
    assert refuter.exhausted


def example_of(variables, premises):
    return Refuter(Goal(tuple(variables), tuple(premises), FALSE)).advance(SECONDS)


@pytest.mark.parametrize("name", FALSE_CLAIMS)
def test_finds_an_example(name):
    goal = goal_of(*FALSE_CLAIMS[name])
    assert set(example_of(goal.variables, goal.premises)) == set(goal.variables)


def test_nested_roots_do_not_blow_up_the_solver():
    nest = x
    for _ in range(60):
        nest = sqrt(nest + 1)
    assert Refuter(goal_of([x > 0], nest > 2)).advance(SECONDS) == {x: ONE}


def test_an_example_gives_unused_variables_a_value():
    assert example_of([x, y], [x > 1]) == {x: number(2), y: ONE}
    assert example_of([x], [ln(2) > 1]) is None


@settings(derandomize=True, database=None, deadline=None)
@given(st.fractions(), st.fractions(min_value=0).filter(bool), st.integers(-40, 40))
def test_a_simple_number_lies_between_its_ends_and_is_written_exactly(start, width, scale):
    low, high = start * F(10) ** scale, (start + width) * F(10) ** scale
    value = simplest_between(low, high, whole=False)
    assert low < value < high
    assert approximate(numeral(value)) == value
    whole = simplest_between(low, high, whole=True)
    assert low // 1 + 1 >= high if whole is None else low < whole < high and whole % 1 == 0
