"""The rules for sums, expectations and quantifiers, against a plain interpreter of their meaning.

Each instance is sound at every point tried. With any one condition or guard cut out of the source,
one of them is not.
"""

import operator
from contextlib import suppress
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
from boundcheck.logic.terms import INFINITY, Op, Sort, Term, make, variable

WINDOW = range(-6, 14)  # stands for all the integers
HALVES = [k / 2 for k in range(-6, 10)]  # and this for the reals
OUTCOMES = (0, 0.5, 2)  # the last stands for a tail, on which the variable H has no finite mean
SLACK = 1e-9
HEAD = "lemma t\n real f(x), g(x), a, b, q\n int m, n\n random X, Y\n distribution D, U\n"
HEAD += " predicate V(x)\n random H, J\n"


@cache
def term(text):
    """`k` is a free index, and `ω` the outcome."""
    if isinstance(text, Term):
        return text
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
    Op.MAX: max,
    Op.IF: lambda test, x, y: x if test else y,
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


def places_of(bound):
    return WINDOW if bound.sort is Sort.INT else HALVES


def value(node, at):
    """Outside its domain, anything has the value 7, and a sum or a product a little more."""

    def bodies(indices):
        return [value(node.args[-1], at | {node.args[0].name: k}) for k in indices]

    match node.op:
        case Op.NUMBER:
            return float(node.value)
        case Op.VARIABLE:
            return at[node.name]
        case Op.APPLY:
            return at[node.name](value(node.args[0], at))
        case Op.EXPECT | Op.FINITE:
            *values, tail = bodies(OUTCOMES)
            if node.op is Op.FINITE:
                return abs(tail) < 1e4
            return sum(map(operator.mul, at[node.args[1].name], values)) if abs(tail) < 1e4 else 7.0
        case Op.EXISTS if node.args[0].name == "B":
            return abs(at["q"]) < 1 or "q" not in {name.name for name in node.free}
        case Op.FORALL | Op.EXISTS:
            truths = bodies(OUTCOMES if node.args[0] is OUTCOME else places_of(node.args[0]))
            return all(truths) if node.op is Op.FORALL else any(truths)
        case Op.SUP:
            guard, body, _ = node.args[1].args
            is_endless = variable("q") in node.free
            if is_endless and abs(at["q"]) >= 1:
                return 7.0
            indices = range(60) if is_endless else places_of(node.args[0])
            places = [at | {node.args[0].name: k} for k in indices]
            return max((value(body, p) for p in places if value(guard, p)), default=7.0)
        case Op.SUM | Op.PRODUCT:
            first = value(node.args[1], at)
            last = 60 if node.args[2] is INFINITY else value(node.args[2], at)
            if first % 1 or last % 1 or (node.args[2] is INFINITY and abs(at["q"]) >= 1):
                return 7.0 + node.size
            return (sum if node.op is Op.SUM else prod)(bodies(range(int(first), int(last) + 1)))
    return SIMPLE[node.op](*(value(arg, at) for arg in node.args))


FUNCTIONS = [lambda x: 1.0, lambda x: -1.0, lambda x: x, lambda x: 0.5**x, lambda x: abs(x - 1)]


def points():
    random = Random(0)
    for m, n, f in product((-1, 1, 2), (-1, 0, 1, 3), FUNCTIONS):
        for _ in range(2):
            numbers = {name: random.choice((-1, 0, 0.5, 1, 2)) for name in "ab"}
            randoms = {name: random.choice(FUNCTIONS) for name in "XY"}
            fixed = {
                "k": random.choice((0, 1, 2)),
                "m": m,
                "n": n,
                "f": f,
                "D": (0.25, 0.75),
                "U": (1, 0),
            }
            fixed |= {"g": lambda x: 2.0, "V": lambda x: x > 0}
            fixed |= {"H": lambda x: 1e6 * (x == 2), "J": lambda x: x % 1, OUTCOME.name: 0}
            yield numbers | randoms | fixed | {"q": random.choice((-0.5, 0.25, 0.5, 2))}


POINTS = list(points())
S, P = "sum(j from m to n: f(j))", "product(j from m to n: f(j))"
SERIES = "sum(j from 1 to infinity: q^j)"
SUP = "sup(j from m to n: f(j))"
RAGGED, RAGGED_PRODUCT = "sum(j from a to n: j)", "product(j from a to n: 1)"  # a may be 1/2
TERMWISE = [["k", "a*k", "b", S], ["k", "0", "1", S, "-1", "sum(j from 1 to n: j)"]]
POINTWISE = [["ω", "a", "1", "E_D[X]", "-b", "E_D[Y]"], ["ω", "a", "1", "E_D[-H]"]]
LIGHT, HEAVY = (make(Op.FINITE, *term(f"E_D[{body}]").args) for body in ("X*Y", "H*Y"))
ARGUMENTS = {
    **dict.fromkeys(("sums_at_most", "sums_below", "sums_equal"), TERMWISE),
    "series_at_most": [
        ["k", tail, "2", "1", SERIES] for tail in ("q^k/(1 - q)", "q^k/(1 - q) - 1", "a*q^k")
    ],
    "series_converges": [["k", SERIES, tail] for tail in ("q^k/(1 - q)", "a")]
    + [["k", SERIES, "0", "1", SERIES]],
    **{name: [[S], [P], ["sum(j from b to a: 1)"]] for name in ("empty_range", "single_term")},
    "split_range": [[S, "0"], [P, "2"], [SERIES, "m"], [RAGGED, "1"]],
    "shift_index": [[S, "k", "n"], [P, "k", "-2"], [RAGGED, "k", "1"]],
    "reverse_index": [[S, "k"], [P, "k"], [RAGGED, "k"]],
    **{
        name: [["k", P, "product(j from m to n: a)"], ["k", P, "product(j from 1 to n: f(j))"]]
        for name in ("products_at_most", "products_equal")
    },
    "product_as_sum": [["k", P], ["k", RAGGED_PRODUCT]],
    "product_telescopes": [["k", "2^k", "product(j from m to n: a)"], ["k", "1", RAGGED_PRODUCT]],
    **dict.fromkeys(("means_at_most", "means_below", "means_equal"), POINTWISE),
    "finite_parts": [[LIGHT, "X", "a"], [HEAVY], [HEAVY, "H", "a"]],
    "finite_between": [[LIGHT, "-a", "a"], [HEAVY, "-a", "a"], [HEAVY, "0", "H"]],
    "detach": [["a < b implies a < 0"]],
    "obtain": [["exists j from m to n: f(j) = a", "k", "a > 0"]],
    "induction": [["forall j from m to n: f(j) >= a", first] for first in ("m", "1")],
    "integer_instance": [["forall int j: floor(j) = j", "a"], ["forall int j: f(j) > 0", "n"]],
    "equal_arguments": [["f(a)", "f(b)"], ["V(a)", "V(b)"]],
    "sup_above": [[SUP], ["sup(j from 0 to infinity: q^j)"]],
    "sup_least": [[SUP, "a"]],
    "sup_attained": [[SUP]],
}


def test_every_rule_is_listed():
    rules = (*sum_rules.TABLE, *quantifier_rules.TABLE, *mean_rules.TABLE)
    assert set(ARGUMENTS) == {rule.__name__ for rule in rules}


@pytest.mark.parametrize("name", ARGUMENTS)
def test_a_rule_is_sound_and_its_conditions_matter(name):
    applied = needed = conditional = False
    for arguments in ARGUMENTS[name]:
        conditions, conclusion = RULES[name](*map(term, arguments))
        conditional |= bool(conditions)
        for at in POINTS:
            if all(value(condition, at) for condition in conditions):
                assert value(conclusion, at), (arguments, at)
                applied = True
            elif not value(conclusion, at):
                needed = True
    assert applied
    assert needed == conditional


NEAR_MISSES = [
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
    ("means_at_most", ["ω", "0", "1 - 2*J", "E_D[J]"]),
    ("means_at_most", ["k", "0", "1", "E_D[J]"]),
    ("means_at_most", ["ω", "0", "1", make(Op.ADD, term("a"), 5, 0)]),
    ("finite_parts", [HEAVY, "H*Y", "|H*Y|"]),
    ("finite_parts", [make(Op.AND, *[term("1 < 0")] * 3)]),
    ("detach", ["a < b or a < 0"]),
    ("obtain", ["exists int j: f(j) = a", "n", "n > 0"]),
    ("obtain", ["exists int j: f(j) = n", "n", "a > 0"]),
    ("obtain", ["exists x: f(x) = a", "k", "a > 0"]),
    ("induction", ["forall x: f(x) > 0", "0"]),
    ("induction", ["forall int j: f(j) > 0", "a"]),
    ("equal_arguments", ["f(a)", "X"]),
    ("sup_least", ["sup(int k: f(k))", "k"]),
    ("sup_attained", ["sup(j from 0 to infinity: -q^j)"]),
    ("sup_least", [term("a") + make(Op.IF, term("a > 0"), 1, 0), "1"]),
    ("empty_range", ["max(a, 1, 0, 2)"]),
    ("product_as_sum", ["m", "product(j from 1 to n: m)"]),
    ("reverse_index", ["sum(j from 1 to n: m)", "m"]),
    ("shift_index", ["sum(j from 1 to n: m)", "m", "1"]),
    ("series_at_most", ["k", "1 - k", "0", "1", "sum(j from 1 to 1: 1)"]),
    ("series_at_most", ["k", "q^k/(1 - q) - 1", "k", "1", SERIES]),
    ("equal_arguments", ["a + b", "a*b"]),
    ("equal_arguments", ["f(a)", "g(a)"]),
    ("induction", ["forall x: floor(x) = x", "0"]),
    ("integer_instance", ["exists int j: j > 0", "n"]),
    ("obtain", ["a > 0 or 1 < 0", variable("p", Sort.BOOL), "1 < 0"]),
    ("obtain", ["exists x: 2*x = 1", "k", "1 < 0"]),
]


@pytest.mark.parametrize(("name", "arguments"), NEAR_MISSES)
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


# Guards that only give a clear refusal. Without one, no term can be built or the rule still holds.
HARMLESS = {
    sum_rules: {
        "_require_index: index.op is Op.VARIABLE",
        "_require_index: index.sort is Sort.INT",  # what holds for all reals holds for integers
        "_shared: bool(binders)",
        *(
            f"{rule}: last is not INFINITY"
            for rule in ("empty_range", "single_term", "shift_index", "reverse_index")
        ),
    },
    mean_rules: {"_require_outcome: outcome.op is Op.VARIABLE", "_averaged: bool(means)"},
    quantifier_rules: {
        "induction: universal.op is Op.FORALL",  # the conditions give `exists` too
        "integer_instance: universal.args[0].sort is Sort.INT",
        "integer_instance: value.sort in (Sort.INT, Sort.REAL)",
        "obtain: name.op is Op.VARIABLE",
        "sup_attained: attainable(sup)",  # the guard below it then refuses everything
    },
}


def instance_of(rules, name, arguments):
    try:
        return getattr(rules, name)(*map(term, arguments))
    except (Rejected, IndexError, ValueError):  # the checker refuses these alike
        return None


def is_unsound(instance):
    conditions, conclusion = instance
    for at in POINTS:
        with suppress(KeyError, TypeError):  # the interpreter cannot read every ill-formed instance
            if not value(conclusion, at) and all(value(each, at) for each in conditions):
                return True
    return False


@pytest.mark.parametrize("module", HARMLESS, ids=lambda module: module.__name__)
def test_without_any_one_condition_or_guard_a_rule_concludes_something_false(module, mutants):
    cases = [(name, each) for name, listed in ARGUMENTS.items() for each in listed] + NEAR_MISSES
    real = [(case, instance_of(module, *case)) for case in cases if hasattr(module, case[0])]
    harmless = set()
    for mutant in mutants(module):
        made = ((instance_of(mutant.module, *case), old) for case, old in real)
        if not any(is_unsound(new) for new, old in made if new and new != old):
            harmless.add(mutant.name)
    assert harmless == HARMLESS[module]
