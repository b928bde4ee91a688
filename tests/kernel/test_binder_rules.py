"""The rules for sums, expectations and quantifiers, against a plain interpreter of their meaning.

Each instance is sound at every point tried, and each kind of condition is needed at some point.
"""

import operator
from functools import cache
from itertools import product
from math import ceil, exp, floor, log, prod
from random import Random

import pytest

from boundcheck.kernel import mean_rules, quantifier_rules, sum_rules
from boundcheck.kernel.errors import Rejected
from boundcheck.kernel.rules import RULES
from boundcheck.language import read_text
from boundcheck.logic.binders import OUTCOME
from boundcheck.logic.terms import INFINITY, Op, Sort, variable

WINDOW = range(-6, 14)  # stands for all the integers
SLACK = 1e-9
HEAD = "lemma t\n real f(x), a, b, q\n int m, n\n random X, Y\n distribution D, U\n"


@cache
def term(text):
    """`k` is a free index, and `ω` the outcome."""
    if text in ("k", "ω"):
        return variable("k", Sort.INT) if text == "k" else OUTCOME
    declared = (
        ""
        if text.startswith(("forall", "exists")) or "int k" in text or " from " in text
        else " int k\n"
    )
    (lemma,) = read_text(f"{HEAD}{declared} let it = {text}\n show 0 = 0").lemmas
    assert not lemma.diagnostics
    return lemma.lets[0].value


SIMPLE = {
    Op.ADD: lambda *parts: sum(parts),
    Op.MUL: lambda *parts: prod(parts),
    Op.NEG: operator.neg,
    Op.DIV: lambda x, y: x / y if y else 7.0,
    Op.POW: lambda x, y: x**y if x or y >= 0 else 7.0,
    Op.LN: lambda x: log(x) if x > 0 else 7.0,
    Op.EXP: exp,
    Op.ABS: abs,
    Op.FLOOR: floor,
    Op.CEIL: ceil,
    Op.LE: lambda x, y: x <= y + SLACK,
    Op.GE: lambda x, y: x >= y - SLACK,
    Op.LT: lambda x, y: x < y - SLACK,
    Op.GT: lambda x, y: x > y + SLACK,
    Op.EQ: lambda x, y: abs(x - y) <= SLACK * (1 + abs(x)),
    Op.AND: lambda *parts: all(parts),
    Op.OR: lambda *parts: any(parts),
    Op.IMPLIES: lambda x, y: y or not x,
    Op.TRUE: lambda: True,
}


def value(node, at):
    """Outside its domain, anything has the value 7."""

    def bodies(indices):
        return [value(node.args[-1], at | {node.args[0].name: k}) for k in indices]

    match node.op:
        case Op.NUMBER:
            return float(node.value)
        case Op.VARIABLE:
            return at[node.name]
        case Op.APPLY:
            return at[node.name](value(node.args[0], at))
        case Op.EXPECT:
            return sum(map(operator.mul, at[node.args[1].name], bodies((0, 1))))
        case Op.FINITE:
            return True
        case Op.EXISTS if node.args[0].name == "B":
            return abs(at["q"]) < 1 or "q" not in {name.name for name in node.free}
        case Op.FORALL | Op.EXISTS:
            truths = bodies((0, 1) if node.args[0] is OUTCOME else WINDOW)
            return all(truths) if node.op is Op.FORALL else any(truths)
        case Op.SUP:
            guard, body, _ = node.args[1].args
            places = [at | {node.args[0].name: k} for k in WINDOW]
            return max((value(body, p) for p in places if value(guard, p)), default=7.0)
        case Op.SUM | Op.PRODUCT:
            first = value(node.args[1], at)
            last = 60 if node.args[2] is INFINITY else value(node.args[2], at)
            if first % 1 or last % 1 or (node.args[2] is INFINITY and abs(at["q"]) >= 1):
                return 7.0
            return (sum if node.op is Op.SUM else prod)(bodies(range(int(first), int(last) + 1)))
    return SIMPLE[node.op](*(value(arg, at) for arg in node.args))


FUNCTIONS = [lambda x: 1.0, lambda x: -1.0, lambda x: x, lambda x: 0.5**x, lambda x: abs(x - 1)]


def points():
    random = Random(0)
    for m, n, f in product((-1, 1, 2), (-1, 0, 1, 3), FUNCTIONS):
        for _ in range(2):
            numbers = {name: random.choice((-1, 0, 0.5, 1, 2)) for name in "ab"}
            randoms = {name: random.choice(FUNCTIONS) for name in "XY"}
            fixed = {"m": m, "n": n, "f": f, "D": (0.25, 0.75), "U": (1, 0)}
            yield numbers | randoms | fixed | {"q": random.choice((-0.5, 0.25, 0.5, 2))}


S, P = "sum(j from m to n: f(j))", "product(j from m to n: f(j))"
SERIES = "sum(j from 1 to infinity: q^j)"
SUP = "sup(j from m to n: f(j))"
TERMWISE = [["k", "a*k", "b", S], ["k", "0", "1", S, "-1", "sum(j from 1 to n: j)"]]
POINTWISE = [["ω", "a", "1", "E_D[X]", "-b", "E_D[Y]"]]
ARGUMENTS = {
    **dict.fromkeys(("sums_at_most", "sums_below", "sums_equal"), TERMWISE),
    "series_at_most": [
        ["k", tail, "2", "1", SERIES] for tail in ("q^k/(1 - q)", "q^k/(1 - q) - 1", "a*q^k")
    ],
    "series_converges": [["k", SERIES, tail] for tail in ("q^k/(1 - q)", "a")],
    **{name: [[S], [P], ["sum(j from 1 to a: 1)"]] for name in ("empty_range", "single_term")},
    "split_range": [[S, "0"], [P, "2"], [SERIES, "m"]],
    "shift_index": [[S, "k", "n"], [P, "k", "-2"]],
    "reverse_index": [[S, "k"], [P, "k"]],
    **{
        name: [["k", P, "product(j from m to n: a)"], ["k", P, "product(j from 1 to n: f(j))"]]
        for name in ("products_at_most", "products_equal")
    },
    "product_as_sum": [["k", P]],
    "product_telescopes": [["k", "2^k", "product(j from m to n: a)"]],
    **dict.fromkeys(("means_at_most", "means_below", "means_equal"), POINTWISE),
    "detach": [["a < b implies a < 0"]],
    "obtain": [["exists j from m to n: f(j) = a", "k", "a > 0"]],
    "induction": [["forall j from m to n: f(j) >= a", first] for first in ("m", "1")],
    "instances": [["forall i from m to n, j from m to n: f(i) <= f(j)", "1"]],
    "integer_instance": [["forall int j: floor(j) = j", "a"], ["forall int j: f(j) > 0", "n"]],
    "equal_arguments": [["f(a)", "f(b)"]],
    "sup_above": [[SUP]],
    "sup_least": [[SUP, "a"]],
    "sup_attained": [[SUP]],
}


def test_every_rule_is_listed():
    rules = (*sum_rules.TABLE, *quantifier_rules.TABLE, *mean_rules.TABLE)
    # No mean is infinite here. These two are tested in test_mean_rules.py.
    assert {*ARGUMENTS, "finite_parts", "finite_between"} == {rule.__name__ for rule in rules}


@pytest.mark.parametrize("name", ARGUMENTS)
def test_a_rule_is_sound_and_its_conditions_matter(name):
    applied = needed = conditional = False
    for arguments in ARGUMENTS[name]:
        conditions, conclusion = RULES[name](*map(term, arguments))
        conditional |= bool(conditions)
        for at in points():
            if all(value(condition, at) for condition in conditions):
                assert value(conclusion, at), (arguments, at)
                applied = True
            elif not value(conclusion, at):
                needed = True
    assert applied
    assert needed == conditional


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("sums_at_most", ["k", "0", "k", S]),  # a weight that varies with the index
        ("sums_at_most", ["n", "0", "1", S]),  # an index that the range mentions
        ("sums_at_most", ["a", "0", "1", S]),
        ("sums_at_most", ["k", "0", "1", P]),
        ("sums_at_most", ["k", "0", "1", SERIES]),
        ("sums_equal", ["k", "0", "1", S, "1", SERIES]),
        ("series_at_most", ["k", "0", "0", "1", S]),
        ("series_at_most", ["k", "0", "2^k", "1", SERIES]),
        ("series_converges", ["k", SERIES, "0", "1", S]),
        ("empty_range", [SERIES]),
        ("single_term", [SUP]),
        ("split_range", [S, "a"]),
        ("shift_index", [S, "k", "a"]),
        ("shift_index", [S, "k", "k"]),
        ("reverse_index", [SERIES, "k"]),
        ("products_at_most", ["k", P, S]),
        ("product_as_sum", ["m", P]),
        ("means_at_most", ["ω", "0", "1", "E_D[X]", "-1", "E_U[X]"]),
        ("means_at_most", ["ω", "X", "1", "E_D[X]"]),
        ("means_equal", ["ω", "0", "Y", "E_D[X]"]),
        ("detach", ["a < b or a < 0"]),
        ("obtain", ["exists int j: f(j) = a", "n", "n > 0"]),
        ("obtain", ["exists int j: f(j) = n", "n", "a > 0"]),
        ("obtain", ["exists x: f(x) = a", "k", "a > 0"]),
        ("induction", ["forall x: f(x) > 0", "0"]),
        ("induction", ["forall int j: f(j) > 0", "a"]),
        ("instances", ["forall int j: f(j) > 0", "a"]),
        ("instances", ["forall int j: f(j) > 0", "1", "1"]),
        ("equal_arguments", ["f(a)", "X"]),
        ("sup_least", ["sup(int k: f(k))", "k"]),
        ("sup_attained", ["sup(x where 0 < x < 1: x)"]),
    ],
)
def test_near_misses_are_rejected(name, arguments):
    arguments = [*map(term, arguments)]
    with pytest.raises(Rejected):
        RULES[name](*arguments)


def test_a_series_cannot_vouch_for_its_own_convergence():
    conditions, conclusion = RULES["series_converges"](*map(term, ["k", SERIES, "0", "1", SERIES]))
    assert conclusion in conditions


def test_a_supremum_over_infinitely_many_values_must_be_bounded():
    (condition,) = RULES["sup_above"](term("sup(x: f(x))")).conditions
    assert condition.op is Op.EXISTS
    assert condition.args[1].op is Op.FORALL
