"""Normal forms, ranges, factors and derivatives agree with evaluation at points."""

from fractions import Fraction
from functools import cache
from math import prod
from random import Random

import pytest
from flint import fmpq

from boundcheck.hunt.generation import random_goal, random_term
from boundcheck.hunt.oracle import points_for, random_point, truth
from boundcheck.kernel.check import opening_scope
from boundcheck.language import read_formula
from boundcheck.logic.calculus import NotDifferentiable, derivative, smooth
from boundcheck.logic.evaluation import decide
from boundcheck.logic.factoring import factor, partial_fractions, prime_powers, reduced
from boundcheck.logic.intervals import Interval
from boundcheck.logic.polynomials import GROUP, PRIME, TooLarge, fraction
from boundcheck.logic.reals import Undecided, ball
from boundcheck.logic.scope import Scope
from boundcheck.logic.taylor import Box, partial
from boundcheck.logic.terms import (
    COMPARISONS,
    Op,
    Sort,
    join,
    make,
    number,
    substitute,
    subterms,
    variable,
)

x, y = variable("x"), variable("y")
n = variable("n", Sort.INT)


def read(text):
    return read_formula(text).term


def written(poly):
    """A term that is undefined wherever the invariant on exponents fails."""
    return join(Op.ADD, [written_product(c, part.powers) for part, c in poly.terms.items()])


def written_product(coefficient, powers):
    factors = [written_atom(base) ** power for base, power in powers.items()]
    return join(Op.MUL, [number(fraction(coefficient)), *factors])


def written_atom(base):
    if base.term is not None:
        return base.term
    args = map(written, base.args)
    return next(args) if base.op in (GROUP, PRIME) else make(base.op, *args)


def value(term, point):
    return decide(point, lambda at: at.value(term), (256,))


def agree(first, second, point):
    """Whether two terms are equal to 256 bits, or None if that cannot be worked out."""
    try:
        return ball(value(first - second, point)).contains(0)
    except Undecided:
        return None


def outside(interval, term, point):
    bounds = [term < term if not interval.nonzero else make(Op.EQ, term, 0)]
    if interval.low is not None:
        bounds.append(make(Op.LE if interval.low_open else Op.LT, term, fraction(interval.low)))
    if interval.high is not None:
        bounds.append(make(Op.GE if interval.high_open else Op.GT, term, fraction(interval.high)))
    return any(truth(bound, point) for bound in bounds)


@cache
def situations():
    """Terms with a scope, their normal form in it, and points of it where they are defined."""
    rng, found = Random(0), []
    for _ in range(700):
        goal = random_goal(rng)
        scope, points = opening_scope(goal), points_for(rng, goal, 4)
        comparison = next(term for term in subterms(goal.claim) if term.op in COMPARISONS)
        if comparison.free <= set(goal.variables):
            for term in (*comparison.args, comparison.args[0] - comparison.args[1]):
                poly = scope.normal(term)
                found += [(scope, term, poly, at) for at in points if truth(term <= term, at)]
    assert len(found) > 3000
    return found


@pytest.mark.parametrize(
    "rewrite",
    [
        written,
        lambda poly: written(reduced(poly)),
        lambda poly: written(partial_fractions(poly)),
        lambda poly: written_product(*factor(poly)),
    ],
    ids=["normal", "reduced", "partial_fractions", "factor"],
)
def test_values_are_kept(rewrite):
    answers = [(agree(term, rewrite(poly), at), term, at) for _, term, poly, at in situations()]
    assert [answer for answer in answers if answer[0] is False] == []
    assert sum(answer[0] is True for answer in answers) > 0.9 * len(answers)


def test_ranges_enclose():
    for scope, term, poly, point in situations():
        assert not outside(scope.range(poly), term, point), (term, list(scope.facts), point)


@pytest.mark.parametrize(
    ("premises", "text", "signs"),
    [
        ("", "ln(8) - 3*ln(2)", {0}),
        ("k > 1", "k/(2*k - 1) - 1/2", {1}),
        ("k > 1", "2^(k/(2*k - 1)) - sqrt(2)*2^(1/(4*k - 2))", {0}),
        ("x < 0", "sqrt(x^2) + x", {0}),
        ("x != 0", "x/x - 1", {0}),
        ("", "x/x - 1", {-1, 0, 1}),
        ("x >= 0", "x^(-1/2)*sqrt(x) - 1", {-1, 0, 1}),
        ("x*y > 0", "ln(x*y) - ln(x) - ln(y)", {-1, 0, 1}),
        ("z != 0 and y/z > 0", "exp(y*(y/z)^(-3/2))", {1}),
        ("z != 0 and y^3/z > 0", "exp(y^3*(y^3/z)^(-3/2))", {1}),
    ],
)
def test_signs(premises, text, signs):
    scope = Scope().assume(read(premises)) if premises else Scope()
    assert scope.signs_of(read(text)) == signs


@pytest.mark.parametrize("text", ["(x + 9^20000)^12", "binom(9^20000, 5000)"])
def test_huge_products_are_refused(text):
    with pytest.raises(TooLarge):
        Scope().normal(read(text))


@pytest.mark.parametrize("text", ["(x + 9^20000)^200", "((x + 9^20000)^64 + 1)^20"])
def test_high_powers_of_sums_stay_folded(text):
    assert len(Scope().normal(read(text)).terms) == 1


@pytest.mark.parametrize(
    "text", ["9^9^9^9", "(1/3)^9^9", "factorial(9^9^9)", "binom(floor(e^1000), 5000) + 1"]
)
def test_huge_numbers_stay_folded(text):
    assert Scope().signs_of(read(text)) == {1}


@pytest.mark.parametrize("whole", [360, 2**128 + 1, 6 * (2**89 - 1) ** 2, 7919**3 * 7927**9])
def test_prime_powers_keep_the_part_that_flint_does_not_factor(whole):
    powers = prime_powers(fmpq(whole, 11))
    assert prod(base.args[0].constant ** power for base, power in powers.items()) == fmpq(whole, 11)


def test_derivatives_match_difference_quotients():
    rng, step, compared = Random(1), Fraction(1, 2**80), 0
    for _ in range(600):
        f, point = random_term(rng, [x, x, y], 3), random_point(rng, [x, y])
        try:
            slope, domain = derivative(f, x), smooth(f, x)
            if (
                x not in f.free
                or not truth(domain, point)
                or not truth(make(Op.ABS, f) < 10**9, point)
            ):
                continue
            quotient = (substitute(f, {x: x + step}) - f) / step
            error = value((slope - quotient) / (1 + make(Op.ABS, slope)), point)
        except (NotDifferentiable, Undecided):
            continue
        assert abs(error) < fmpq(1, 2**30), (f, point)
        compared += 1
    assert compared > 150


def test_partial_derivatives_of_normal_forms():
    scope, point = Scope().assume(x > 0, y > 0), {x: number(Fraction(2, 3)), y: number(5)}
    for text in ["x^y", "sqrt(x + y)/(1 + x^2)", "ln(1 + x*y)*cos(x)", "sin(x^2)*exp(-y/x)"]:
        f = read(text)
        assert agree(written(partial(scope.normal(f), x)), derivative(f, x), point)


def test_taylor_forms_enclose():
    rng, compared = Random(2), 0
    for _ in range(500):
        f, sides = random_term(rng, [x, x, n], 3), {}
        for name in (x, n):
            low = fmpq(rng.randint(-4, 4), 2)
            flags = [rng.random() < 0.3 for _ in range(3)]
            sides[name] = Interval(low, low + fmpq(rng.randint(1, 4), 2), *flags)
        grid = {x: [Fraction(k, 4) for k in range(-8, 17)], n: range(-2, 5)}
        inside = {
            name: [number(v) for v in grid[name] if not outside(side, number(v), {})]
            for name, side in sides.items()
        }
        if not all(inside.values()):
            continue
        scope = Scope().assume(*(x >= inside[x][0], x <= inside[x][-1]))
        scope = scope.assume(*[make(Op.NE, name, 0) for name in sides if sides[name].nonzero])
        enclosure = Box(sides, {}).enclose(scope.normal(f), rng.randint(0, 3))
        for _ in range(4):
            point = {name: rng.choice(inside[name]) for name in sides}
            assert not outside(enclosure, f, point), (f, sides, point)
            compared += 1
    assert compared > 1000


def test_a_box_of_integers_is_expanded_about_one_of_them():
    box = Box({n: Interval(fmpq(-1, 2), fmpq(1), nonzero=True)}, {})
    assert not outside(box.enclose(Scope().normal(n**3), 1), number(1), {})


def test_a_normal_form_reads_back_even_where_the_facts_clash():
    scope = Scope().assume(y > 0, -y >= 0)
    poly = scope.normal(read("sqrt(-y)"))
    assert scope.normal(written(poly)) == poly
