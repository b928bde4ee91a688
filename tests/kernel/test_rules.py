"""Every rule is sound, and needs each of its conditions, on a pool of instances.

Taking a condition out of a rule turns the instance that shows it is needed into a counterexample.
"""

from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import product
from random import Random

import pytest

from boundcheck.hunt.generation import random_term
from boundcheck.hunt.oracle import random_point
from boundcheck.kernel import rules
from boundcheck.kernel.check import check_proof
from boundcheck.kernel.errors import Rejected
from boundcheck.kernel.proofs import Conjunction, Evident, Have, Rule
from boundcheck.kernel.rules import RULES
from boundcheck.language import read_formula
from boundcheck.logic.domains import defined
from boundcheck.logic.evaluation import Undefined, decide
from boundcheck.logic.formulas import conjuncts, negate
from boundcheck.logic.goal import Goal
from boundcheck.logic.reals import Undecided
from boundcheck.logic.terms import (
    QUANTIFIERS,
    TRUE,
    Op,
    Sort,
    Term,
    join,
    make,
    number,
    substitute,
    variable,
    variables_of,
)

a, b, c, x = map(variable, "abcx")
n = variable("n", Sort.INT)
VALUES = [number(Fraction(text)) for text in ("-2", "-1", "0", "1/2", "1", "2", "4")]
DENSE = [number(Fraction(k, 8)) for k in range(-16, 33)]

COMPARED = [[f"a {op} b"] for op in ("<", "<=", "=", "!=", ">=", ">")]
EXTREMES = ["max(a, b)", "min(a, b)", "abs(a)"]
FUNCTIONS = ["x^2", "-x^2", "x^3", "-1/x", "ln(x)", "-ln(-x)", "ln(-x)", "sqrt(x)", "1", "x^x"]

# The arguments to try for each rule. The letters a, b and c then run through VALUES.
ARGUMENTS = {
    "either": [["a < b"], ["a = b or not b > 0"]],
    "instance": [[make(Op.FORALL, x, x * x >= a), "b"]],
    "example": [[make(Op.EXISTS, x, x * x <= a), "b"]],
    "congruence": [["x", "floor(x) + x^2", "a", "b"]],
    **{name: [["a", "b"]] for name in ("trichotomy", "antisymmetry", "angle_sum")},
    **{name: [["a"]] for name in ("square", "ln_tangent", "exp_tangent", "pythagoras")},
    **{name: [["a"]] for name in ("floor_bounds", "ceil_bounds")},
    "stirling": [["a"], ["a + 1/2"]],
    "extreme_bounds": [[extreme] for extreme in EXTREMES],
    **{
        name: [[f"{extreme} {op} c"] for extreme in EXTREMES for op in ("<", "<=", ">=", ">")]
        for name in ("unfold_extreme", "fold_extreme")
    },
    **dict.fromkeys(("take_ln", "take_exp", "cancel_ln", "cancel_exp"), COMPARED),
    **{name: [[*each, "c"] for each in COMPARED] for name in ("take_power", "cancel_power")},
    "weighted_mean": [["a", "b", "c"]],
    **{
        name: [["x", f, "a", "b"] for f in FUNCTIONS]
        for name in ("increasing", "strictly_increasing")
    },
    "concave": [["x", f, "a", "b", "c"] for f in ("x^2", "-x^2", "ln(x)", "ln(-x)", "-1/x")],
    **{
        name: [["a", "b"], ["a + 1/2", "b"], ["a", "b + 1/2"]]
        for name in (
            *("integer_gap", "integer_power", "factorial_growth"),
            *("binomial_factorials", "binomial_lower"),
        )
    },
    "binomial_term": [["a", "b", "c"]],
    **{name: [["a"], ["a*pi/2"]] for name in ("sine_positive", "sine_nonnegative")},
}

ILL_FORMED = [
    ("either", ["a"]),
    ("instance", [make(Op.EXISTS, x, x > 0), "a"]),
    ("instance", [make(Op.FORALL, n, n * n >= n), "1/2"]),
    ("example", [make(Op.FORALL, x, x > 0), "1"]),
    ("example", [make(Op.EXISTS, n, n * n < n), "1/2"]),
    ("congruence", ["x + 1", "x", "a", "b"]),
    ("congruence", [n, n, "a", "b"]),
    ("extreme_bounds", ["a + b"]),
    ("unfold_extreme", ["max(a, b) = c"]),
    ("unfold_extreme", ["a*b <= c"]),
    ("take_exp", ["a + b"]),
    ("increasing", [n, n, "a", "b"]),
    ("increasing", ["x^2", "x", "a", "b"]),
    ("increasing", ["x", "-x", "x", "b"]),
    ("increasing", ["x", "-x", "a", "x"]),
    ("increasing", ["x", "x - floor(x)", "a", "b"]),
    ("increasing", ["x", "abs(x)", "a", "b"]),
    ("increasing", ["x", make(Op.SUM, n, 1, 3, -x), "a", "b"]),
    ("square", []),
    ("square", ["a < b"]),
]


def read(arguments):
    return [arg if isinstance(arg, Term) else read_formula(arg).term for arg in arguments]


@cache
def sampled(formula):
    """A quantifier ranges over DENSE, which is fine enough for the functions above."""
    if formula.op not in QUANTIFIERS:
        return formula
    bound, body = formula.args
    cases = (substitute(body, {bound: value}) for value in DENSE)
    return join(Op.AND if formula.op is Op.FORALL else Op.OR, cases)


def outcome(formula, point):
    try:
        return decide(point, lambda at: at.holds(sampled(formula)), (64, 256))
    except Undefined:
        return "undefined"
    except Undecided:
        return "undecided"


def observe(instance, point):
    """The conditions that fail, and the conclusion's outcome if at most one does.

    An undefined condition counts as met: it may be true of the total functions.
    """
    failed = []
    for position, condition in enumerate(instance.conditions):
        if outcome(condition, point) in (False, "undecided"):
            failed.append(position)
            if len(failed) > 1:
                return failed, None
    return failed, outcome(instance.conclusion, point)


@cache
def pool(name):
    observed = []
    for arguments in ARGUMENTS[name]:
        instance = RULES[name](*read(arguments))
        letters = variables_of(*instance.conditions, instance.conclusion)
        for values in product(VALUES, repeat=len(letters)):
            point = dict(zip(letters, values, strict=True))
            observed.append((*observe(instance, point), (arguments, point)))
    return observed


def check(premises, proof):
    """Check a proof of a formula that need not be defined: its domain is assumed."""
    claim = proof.claim
    goal = Goal((), (*premises, defined(claim)), claim)
    whole = make(Op.AND, defined(claim), claim)
    parts = tuple(map(Evident, conjuncts(whole)))
    return check_proof(goal, Have(whole, (proof,), Conjunction(whole, parts)))


def test_every_rule_has_instances():
    own = {name for name, rule in RULES.items() if rule.__module__ == "boundcheck.kernel.rules"}
    assert own == set(ARGUMENTS)


@pytest.mark.parametrize("name", ARGUMENTS)
def test_the_conclusion_is_defined_and_true_where_the_conditions_hold(name):
    met = [(result, where) for failed, result, where in pool(name) if not failed]
    assert [where for result, where in met if result in (False, "undefined")] == []
    assert any(result is True for result, _ in met)


@pytest.mark.parametrize("name", ARGUMENTS)
def test_each_condition_is_needed(name):
    needed = {
        failed[0] for failed, result, _ in pool(name) if failed and result in (False, "undefined")
    }
    conditions = RULES[name](*read(ARGUMENTS[name][0])).conditions
    assert needed == set(range(len(conditions)))


@pytest.mark.parametrize("name", ARGUMENTS)
def test_random_arguments(name):
    rng, names, confirmed = Random(name), [variable("y"), n], 0
    for _ in range(150):
        point = random_point(rng, names)
        values = {letter: random_term(rng, names, rng.choice([0, 0, 1])) for letter in (a, b, c)}
        # Quantifiers are sampled, so their ends must lie among the samples.
        if any(value.op is Op.VARIABLE and value.name == "x" for value in read(ARGUMENTS[name][0])):
            values = {letter: rng.choice(DENSE[::2]) for letter in values}
        elif name in ("instance", "example"):
            values[b] = rng.choice(DENSE)
        if any(outcome(value <= value, point) is not True for value in values.values()):
            continue
        arguments = [substitute(arg, values) for arg in read(rng.choice(ARGUMENTS[name]))]
        failed, result = observe(RULES[name](*arguments), point)
        assert failed or result in (True, "undecided"), (arguments, point)
        confirmed += not failed and result is True
    assert confirmed


@pytest.mark.parametrize("name", ARGUMENTS)
def test_the_checker_accepts_an_instance_and_no_near_miss(name):
    arguments = tuple(read(ARGUMENTS[name][0]))
    conditions, conclusion = RULES[name](*arguments)
    proofs = tuple(map(Evident, conditions))
    check(conditions, Rule(conclusion, name, arguments, proofs))
    near_misses = [
        Rule(negate(conclusion), name, arguments, proofs),
        Rule(substitute(conclusion, {a: a + 1}), name, arguments, proofs),
        Rule(conclusion, name, (*arguments, a), proofs),
        Rule(conclusion, "no_" + name, arguments, proofs),
    ]
    for k, condition in enumerate(conditions):
        before, after = proofs[:k], proofs[k + 1 :]
        near_misses.append(Rule(conclusion, name, arguments, before + after))
        if condition is not TRUE:
            near_misses.append(Rule(conclusion, name, arguments, (*before, Evident(TRUE), *after)))
    for proof in near_misses:
        with pytest.raises(Rejected, match=r"Rule for|needed here|ill-formed"):
            check(conditions, proof)


@pytest.mark.parametrize(("name", "arguments"), ILL_FORMED)
def test_ill_formed_arguments(name, arguments):
    with pytest.raises((Rejected, TypeError, ValueError)):
        RULES[name](*read(arguments))


@pytest.mark.parametrize(
    ("f", "low", "high"),
    [("-1/x", "-1", "1"), ("-x^(-1)", "-1", "1"), ("-0^x", "0", "1"), ("0^(-x)", "0", "1")],
)
def test_a_pole_or_a_jump_spoils_the_mean_value_theorem(f, low, high):
    instance = RULES["increasing"](*read(["x", f, low, high]))
    assert any(outcome(condition, {}) is False for condition in instance.conditions)


def test_without_any_one_guard_an_ill_formed_argument_gets_through(mutants):
    def gets_through(module, name, arguments):
        with suppress(Rejected, IndexError, TypeError, ValueError):
            return getattr(module, name)(*read(arguments))

    harmless = {
        mutant.name
        for mutant in mutants(rules)
        if mutant.is_guard and not any(gets_through(mutant.module, *case) for case in ILL_FORMED)
    }
    assert harmless == {"_throughout: x.op is Op.VARIABLE"}  # nothing else can be bound
