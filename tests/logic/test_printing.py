import math
import random
from fractions import Fraction

import pytest

from boundcheck.language import read_formula
from boundcheck.logic.printing import show
from boundcheck.logic.terms import (
    COMPARISONS,
    FALSE,
    PI,
    E,
    Op,
    Sort,
    apply,
    make,
    number,
    variable,
)

x, y, z = map(variable, "xyz")
k = variable("k", Sort.INT)
UNARY = [Op.NEG, Op.SQRT, Op.EXP, Op.LN, Op.LOG2, Op.LOG10, Op.ABS, Op.FLOOR, Op.CEIL, Op.SIN]
UNARY += [Op.COS, Op.SINH, Op.COSH, Op.TANH, Op.FACTORIAL]


def random_term(rng, depth):
    if depth == 0:
        return rng.choice([x, y, variable("α'"), E, PI, number(rng.randrange(100))])
    op = rng.choice([Op.ADD, Op.MUL, Op.DIV, Op.POW, Op.NEG] * 6 + [Op.MAX, Op.MIN, Op.BINOM])
    op = rng.choice([op] * 8 + [Op.IF, rng.choice(UNARY)])
    count = 1 if op in UNARY else rng.choice([2, 3]) if op in (Op.ADD, Op.MUL, Op.MAX) else 2
    args = [random_term(rng, rng.randrange(depth)) for _ in range(count)]
    return make(op, random_formula(rng, depth - 1), *args) if op is Op.IF else make(op, *args)


def random_formula(rng, depth):
    if depth == 0 or rng.random() < 0.4:
        sides = random_term(rng, depth), random_term(rng, depth)
        return make(rng.choice(sorted(COMPARISONS)), *sides)
    op = rng.choice([Op.NOT, Op.AND, Op.OR, Op.IMPLIES])
    count = {Op.NOT: 1, Op.IMPLIES: 2}.get(op) or rng.choice([2, 3])
    return make(op, *[random_formula(rng, depth - 1) for _ in range(count)])


def value_of(term):
    values = list(map(value_of, term.args))
    match term.op:
        case Op.NUMBER:
            return term.value
        case Op.ADD:
            return sum(values)
        case Op.NEG:
            return -values[0]
        case Op.MUL:
            return math.prod(values)
        case Op.DIV:
            return values[0] / values[1]
    return values[0] ** int(values[1])


def test_printing_and_reading_back_gives_the_same_term():
    rng = random.Random(0)
    for _ in range(1000):
        term = rng.choice([random_term, random_formula])(rng, 4)
        assert read_formula(show(term)).term is term, show(term)


def test_negative_fractional_and_huge_numbers_keep_their_value_in_any_position():
    rng = random.Random(1)
    values = [-3, Fraction(2, 7), Fraction(-5, 3), 3 * 10**20, -(2**70), Fraction(7, 3 * 10**12)]

    def closed(depth):
        if depth == 0:
            return number(rng.choice(values))
        a, b = closed(rng.randrange(depth)), closed(rng.randrange(depth))
        return rng.choice([a + b, a - b, a * b, a / closed(0), -a, a**2, closed(0) ** -3])

    for _ in range(1000):
        term = closed(4)
        assert value_of(read_formula(show(term)).term) == value_of(term), show(term)


@pytest.mark.parametrize(
    "value",
    [7**20000, -(10**9000) - 1, Fraction(3**10000, 7**6000)],
    ids=["whole", "negative", "fraction"],
)
def test_integers_past_pythons_digit_limit(value):
    assert value_of(read_formula(show(number(value))).term) == value


@pytest.mark.parametrize(
    ("term", "text"),
    [
        (number(Fraction(-3, 4)), "-3/4"),
        (number(10**40), "10^40"),
        (number(Fraction(3, 10**40)), "3/10^40"),
        (number(2**100), "2^100"),
        (number(1000000), "1000000"),
        (x + -2, "x - 2"),
        (x + -2 * y, "x - 2*y"),
        (x - (y - z), "x - (y - z)"),
        (x / (y * z), "x/(y*z)"),
        (number(-2) ** x, "(-2)^x"),
        (x ** Fraction(1, 2), "x^(1/2)"),
        (apply("sigma", [x, y]), "sigma(x, y)"),
        (make(Op.ROOT, 2, -2, 0, 1), "root(2, -2, 0, 1)"),
        (make(Op.SUM, k, 1, 9, x**k), "sum(k from 1 to 9: x^k)"),
        (make(Op.PRODUCT, k, 1, 9, k), "product(k from 1 to 9: k)"),
        (make(Op.OR, make(Op.FORALL, k, k > x), FALSE), "(forall int k: k > x) or false"),
        (make(Op.EXISTS, x, x > 0), "exists real x: x > 0"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_layout(term, text):
    assert show(term) == text
