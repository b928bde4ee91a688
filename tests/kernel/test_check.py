"""Each kind of proof node: what it accepts, and the nearest things that it must not."""

from fractions import Fraction
from functools import cache
from itertools import product
from typing import get_args

import pytest

from boundcheck.hunt.meaning import Model, finding
from boundcheck.kernel import check as kernel_check
from boundcheck.kernel.certificate import from_json, to_json
from boundcheck.kernel.check import check_proof, obligation
from boundcheck.kernel.errors import Rejected
from boundcheck.kernel.proofs import (
    Absurd,
    Arbitrary,
    Cases,
    Combination,
    Conjunction,
    Cut,
    Define,
    Evaluation,
    Evident,
    Focus,
    Have,
    Part,
    Proof,
    Rule,
    Solver,
    Specialise,
    Subdivision,
    Substitute,
    Suppose,
    Without,
)
from boundcheck.language import read_formula
from boundcheck.logic import ranges
from boundcheck.logic.domains import defined
from boundcheck.logic.formulas import conjuncts
from boundcheck.logic.goal import Goal
from boundcheck.logic.terms import (
    FALSE,
    INFINITY,
    TRUE,
    Op,
    Sort,
    apply,
    make,
    substitute,
    variable,
)

x, y = variable("x"), variable("y")
n = variable("n", Sort.INT)
VALUES = {
    Sort.REAL: [Fraction(k, 2) for k in (-2, 0, 1, 2, 4)],
    Sort.INT: [Fraction(k) for k in range(-1, 3)],
    Sort.PREDICATE: [lambda *_: False],
}


def term(text):
    return substitute(read_formula(text).term, {variable("n"): n})


def fact(text):
    return Evident(term(text))


def check(premises, proof):
    """Check the proof of a formula whose domain is assumed."""
    facts = [term(text) for text in premises.split(";") if text]
    goal = Goal((), (*facts, defined(proof.claim)), proof.claim)
    whole = obligation(goal)
    rest = Conjunction(whole, tuple(map(Evident, conjuncts(whole))))
    return check_proof(goal, from_json(to_json(Have(whole, (proof,), rest))))


def combine(claim, scale, *parts):
    return Combination(
        FALSE if claim == "false" else term(claim),
        term(scale),
        tuple(Part(term(multiplier), tuple(map(fact, facts))) for multiplier, *facts in parts),
    )


def solve(claim, *facts, integers=False):
    return Solver(term(claim), tuple(map(fact, facts)), integers)


def define(claim, name, value):
    return Define(term(claim), name, term(value), fact(claim))


def replace(claim, equation, then=None):
    return Substitute(term(claim), fact(equation), then or fact(claim))


def for_all(bound, body, name, then=None):
    instance = substitute(term(body), {bound: name})
    return Arbitrary(make(Op.FORALL, bound, term(body)), name, then or Evident(instance))


def special(claim, general, **values):
    names = tuple(map(term, values))
    return Specialise(term(claim), names, tuple(map(term, values.values())), fact(general))


def boxes(claim, pieces, *facts):
    return Subdivision(term(claim), tuple(map(fact, facts)), pieces)


def cases(claim, disjunction, *branches):
    return Cases(term(claim), fact(disjunction), branches)


def halves(depth):
    """A tree of cuts with 2^depth leaves, in `depth` nodes."""
    return 0 if depth == 0 else Cut(x, Fraction(1, 2), *[halves(depth - 1)] * 2)


RELATED = apply("R", [term("1"), term("0")], Sort.BOOL)  # two sides, but no comparison
POSITIVE = fact("x > 0")
SQUARE = Rule(term("(x - y)^2 >= 0"), "square", (term("x - y"),), ())

ACCEPTED = [
    ("x > 1", fact("ln(x) > 0")),
    ("x < 0", fact("sqrt(x^2) = -x")),
    ("n > 0", fact("n >= 1")),
    ("", fact("9^9^9^9 > 0")),
    ("", Evaluation(term("sqrt(2) + sqrt(3) = sqrt(5 + 2*sqrt(6))"))),
    ("x < y; y <= z", combine("x < z", "1", ("1", "x < y"), ("1", "y <= z"))),
    ("x = y", combine("x*z = y*z", "-1", ("-z", "x = y"))),
    ("x < y; y <= x", combine("false", "1", ("1", "x < y"), ("1", "y <= x"))),
    ("", SQUARE),
    ("x > 1", Have(term("x > 0"), (fact("x > 1/2"),), POSITIVE)),
    ("x > 1", Conjunction(term("x > 0 and x > -1"), (POSITIVE, fact("x > -1")))),
    ("", Suppose(term("x > 1 implies x > 0"), POSITIVE)),
    ("x > 1 or x > 2", cases("x > 0", "x > 1 or x > 2", POSITIVE, POSITIVE)),
    ("x > 1; x < 0", Absurd(term("y > 0"), fact("x < 0"))),
    ("x > 0", define("x > -1", y, "x + 1")),
    ("x = y^2", replace("x >= 0", "x = y^2")),
    ("x > 0; y > 0", Without(term("x > 0"), (term("y > 0"),), POSITIVE)),
    ("x > 1; y > 0", Focus(term("x > 0"), (term("x > 1"),), POSITIVE)),
    ("x > 0", Focus(term("x > 0"), (), POSITIVE)),
    ("x < 0", for_all(x, "exp(x) > 0", y)),
    ("x < 0", special("exp(x)*exp(n) > 0", "exp(y)*exp(z) > 0", y="x", z="n")),
    ("x >= 0; x <= 1", boxes("x - x^2 < 0.51", Cut(x, Fraction(1, 2), 1, 1))),
    ("x >= 0; x <= 2; x^3 + x < 2", boxes("x <= 1", Cut(x, Fraction(1), 0, -1), "x^3 + x < 2")),
    ("", solve("x^2 + y^2 >= 2*x*y")),
    ("", solve("max(x, y) + min(x, y) = x + y")),
    ("x >= 0; y >= 0", solve("sqrt(x*y) <= (x + y)/2")),
    ("", solve("n^2 >= n", integers=True)),
]

REJECTED = [
    ("x >= 1", fact("ln(x) > 0")),
    ("", fact("sqrt(x^2) = x")),
    ("x > 0", fact("x >= 1")),
    ("x*y > 0", fact("ln(x*y) = ln(abs(x)) + ln(y^2)")),
    ("", fact("(x + 9^20000)^1400 > 1")),
    ("", Evaluation(term("1 < 1"))),
    ("", Evaluation(term("x = x"))),
    ("", Evaluation(term("0*ln(-1) = 0"))),
    ("", Evaluation(term("9^9^9^9^9 < 9^9^9^9^9 - 1"))),
    ("", Evaluation(apply("f", [term("1")]) > 0)),
    ("", Evaluation(make(Op.FORALL, x, x > 0))),
    ("x <= y; y <= z", combine("x < z", "1", ("1", "x <= y"), ("1", "y <= z"))),
    ("x < y", combine("y < x", "1", ("-1", "x < y"))),
    ("x < y", combine("y < x", "-1", ("1", "x < y"))),
    ("x < y; z >= 0", combine("x*z < y*z", "1", ("z", "x < y"))),
    ("", combine("x <= y", "0")),
    ("", combine("x = y", "0")),
    ("x <= y", combine("x = y", "-1", ("1", "x <= y"))),
    ("x = y", combine("x > y", "1", ("1", "x = y"))),
    ("x != y", combine("x >= y", "1", ("1", "x != y"))),
    ("", combine("x < y", "1", ("1", "x < y"))),
    ("x <= y; y <= x", combine("false", "1", ("1", "x <= y"), ("1", "y <= x"))),
    ("", Rule(term("ln(x) <= x - 1"), "ln_tangent", (x,), ())),
    ("", Rule(term("(x - y)^2 > 0"), "square", SQUARE.args, ())),
    ("", Have(term("x > 0"), (POSITIVE,), POSITIVE)),
    ("x > 0", Have(term("x > 1"), (), POSITIVE)),
    ("x > 0", Conjunction(term("x > 0 and x > 1"), (POSITIVE,))),
    ("x > 0", Conjunction(term("x > 0 and x > 1"), (POSITIVE, POSITIVE))),
    ("", Suppose(term("x > 0 implies x > 1"), POSITIVE)),
    ("", Suppose(term("x > 0 or x < 0"), POSITIVE)),
    ("x > 1 or x < 0", cases("x > 0", "x > 1 or x < 0", POSITIVE)),
    # The same node, once accepted in one branch, is checked again in the other.
    ("x > 1 or x < 0", cases("x > 0", "x > 1 or x < 0", POSITIVE, POSITIVE)),
    ("", Have(term("x > 0"), (Suppose(term("x > 1 implies x > 0"), POSITIVE),), POSITIVE)),
    ("x >= 0; x <= 0", Absurd(term("y > 0"), fact("x <= 0"))),
    ("", define("x > 0", x, "1")),
    ("x > y; x < 0", Define(term("z > 0"), y, term("1"), solve("z > 0", "x > y", "x < 0"))),
    ("", Define(FALSE, y, y + 1, Absurd(FALSE, fact("y = y + 1")))),
    ("", Define(FALSE, n, term("1/2"), Absurd(FALSE, fact("n = 1/2")))),
    ("", Define(FALSE, term("0"), term("1"), Absurd(FALSE, fact("0 = 1")))),
    ("x >= y^2", replace("x = y^2", "x >= y^2")),
    ("", replace("x > 0", "x = 1")),
    ("x = x^2", replace("x >= 0", "x = x^2")),
    ("x = y; y = x", replace("x > 0", "x = y", replace("x > 0", "y = x"))),
    ("x^2 = 1", replace("x > 0", "x^2 = 1")),
    ("x > 0", Without(term("x > 0"), (term("x > 0"),), POSITIVE)),
    ("x > 1", Focus(term("x > 0"), (), POSITIVE)),
    ("", Focus(term("x > 0"), (term("x > 0"), term("x > 1")), POSITIVE)),
    # A variable stays taken when the facts about it are set aside.
    (
        "x = 1",
        replace(
            "y > 0",
            "x = 1",
            Without(
                term("y > 0"),
                (term("x = 1"),),
                Define(term("y > 0"), x, term("2"), Absurd(term("y > 0"), fact("x = 2"))),
            ),
        ),
    ),
    ("y > 0", for_all(x, "x > 0", y)),
    ("", for_all(x, "x = y", y)),
    ("", for_all(x, "floor(x) = x", n)),
    ("", for_all(x, "x > 0", term("1"))),
    ("", special("x > 0", "exp(y) > 0", y="x")),
    ("", special("floor(x) = x", "floor(n) = n", n="x")),
    (
        "",
        Specialise(TRUE, (variable("f", Sort.FUNCTION),), (make(Op.LAMBDA, x, x),), Evident(TRUE)),
    ),
    ("y > 0", special("x > 0", "y > 0", y="x")),
    ("x = 1", replace("y = 1", "x = 1", special("y = 1", "x = 1", x="y"))),
    ("", Arbitrary(make(Op.EXISTS, x, x > x), y, Evident(TRUE))),
    ("x >= 0; x <= 1", boxes("x - x^2 < 1/4", Cut(x, Fraction(1, 2), 2, 2))),
    ("x >= 0; x <= 1", boxes("x > 0", Cut(x, Fraction(0), 0, 0))),
    ("x >= 0; x <= 1", boxes("x < 2", Cut(y, Fraction(0), 0, 0))),
    ("x >= 0; x <= 1", boxes("x < 2", -1)),
    ("x >= 0; x <= 1", boxes("x < 2", 9)),
    ("x >= 0; x <= 1", boxes("x < 2", halves(60))),
    ("x >= 0; x <= 1", boxes("x > 2", -1, "x > 1")),
    ("x >= 0; x <= 2", boxes("x <= 1", Cut(x, Fraction(1), 0, -1), "x <= 2")),
    ("x >= 0; x <= 1", boxes("x - floor(2*x) < 0", 1)),
    # The only integer here is 1, and the expansion must not be about the excluded 0.
    ("n >= -1/2; n <= 1; n != 0", boxes("n^3 > 2", 1)),
    ("", solve("x^2 + y^2 > 2*x*y")),
    ("", solve("n^2 >= n")),
    ("", solve("x^2 >= x", integers=True)),
    ("", solve("x > 0", "x > 1")),
    ("x >= 0", solve("sqrt(x) <= x")),
    ("", solve("floor(x) = ceil(x)", integers=True)),
    ("n >= 0", solve("sqrt(n) != sqrt(2)", integers=True)),
    ("x != 0", solve("1/x > 0")),
    ("x > 1; x < 0", Absurd(y, fact("x < 0"))),
    ("", Rule(TRUE, "no_such_rule", (), ())),
    ("", Arbitrary(term("x > 0 and 1 > 0"), variable("p", Sort.BOOL), fact("1 > 0"))),
    ("", Combination(RELATED, term("1"), ())),
    ("", Subdivision(RELATED, (), 0)),
]

# Guards that only give a clear refusal. Without one, something else fails or the claim is true.
HARMLESS = {
    "expect_each: len(proofs) == len(claims)",  # a strict zip
    "_infer: len(cases) == len(branches)",  # likewise
    "check: proof.claim.sort is Sort.BOOL",  # nothing follows from a number
    "_infer: not claim.free",  # a variable has no value to evaluate
    "_infer: name in RULES",
    "_infer: name.op is Op.VARIABLE",  # equals may replace any term
    "_infer: name.sort in SCALARS",  # a function has values at every argument
    "_infer: not circular",  # the replacing never ends
    "_subdivision: piece.variable in box.sides",
    "_subdivision: -len(targets) < piece <= MAX_TAYLOR_ORDER",  # any order is valid
}


@pytest.mark.parametrize(("premises", "proof"), ACCEPTED)
def test_accepted(premises, proof):
    assert check(premises, proof).needs_solver == isinstance(proof, Solver)


def facts_of(premises):
    return tuple(term(text) for text in premises.split(";") if text)


def check_alone(premises, proof, checker=check_proof):
    """With no domain to assume, the premises are the only facts."""
    goal = Goal((), facts_of(premises), TRUE)
    checker(goal, Have(obligation(goal), (proof,), Evident(obligation(goal))))


@pytest.mark.parametrize(("premises", "proof"), REJECTED)
def test_rejected(premises, proof):
    with pytest.raises(Rejected):
        check_alone(premises, proof)


@cache
def guards_behind(case):
    """The lines of the checker that are running when it rejects this case."""
    with pytest.raises(Rejected) as rejection:
        check_alone(*case)
    return {entry.lineno + 1 for entry in rejection.traceback if entry.path.name == "check.py"}


def is_false_somewhere(premises, claim):
    facts = facts_of(premises)
    names = list(claim.free.union(*(each.free for each in facts)))
    for values in product(*(VALUES[name.sort] for name in names)):
        model = Model(dict(zip(names, values, strict=True)), 1, has_steps=False)
        if (
            all(finding(each, model).holds for each in facts)
            and finding(claim, model).holds is False
        ):
            return True
    return False


def is_fooled(mutant, premises, proof):
    try:
        check_alone(premises, proof, mutant.module.check_proof)
    except (Rejected, LookupError):
        return False
    return proof.claim.sort is Sort.BOOL and is_false_somewhere(premises, proof.claim)


def test_without_any_one_guard_the_checker_accepts_a_false_claim(mutants):
    harmless = set()
    for mutant in mutants(kernel_check):
        cases = [case for case in REJECTED if mutant.line in guards_behind(case)]
        assert cases, f"nothing is rejected by {mutant.name}"
        # Without the limit on pieces, a case would never end.
        if "_MAX_PIECES" not in mutant.name and not any(is_fooled(mutant, *c) for c in cases):
            harmless.add(mutant.name)
    assert harmless == HARMLESS


def test_infinity_is_no_value_of_a_variable():
    bounded = make(Op.SUM, n, 1, y, term("2^(-n)")) < 1
    endless = make(Op.SUM, n, 1, INFINITY, term("2^(-n)")) < 1
    universal = make(Op.FORALL, y, bounded)
    proof = Rule(endless, "instance", (universal, INFINITY), (Evident(universal),))
    goal = Goal((), (universal,), TRUE)
    with pytest.raises(Rejected, match="infinity is not a value"):
        check_proof(goal, Have(obligation(goal), (proof,), Evident(obligation(goal))))


def test_a_remembered_sum_does_not_lend_its_order_to_an_equal_one():
    # Enclosing so many arguments pushes the sum itself out of what is remembered.
    wide = apply("f", [x + k for k in range(ranges._outline.cache_info().maxsize)])
    facts = (wide >= 1, y <= 0)
    goal = Goal((), facts, y >= wide)
    same_sum, false = make(Op.OR, -wide + y >= 0, TRUE), obligation(goal)
    lemma, then = (Focus(claim, facts, Evident(claim)) for claim in (same_sum, false))
    with pytest.raises(Rejected, match="not evident"):
        check_proof(goal, Have(false, (lemma,), then))


@pytest.mark.parametrize("table", [ACCEPTED, REJECTED])
def test_every_kind_of_node_is_tried(table):
    assert {type(proof) for _, proof in table} >= set(get_args(Proof))


@pytest.mark.parametrize(
    "claim",
    [
        *("x/x = 1", "0*ln(x) = 0", "sqrt(x) - sqrt(x) = 0", "1/x = 1/x", "x^y = x^y"),
        *("factorial(x) >= 1", "binom(n, 2) >= 0", "ln(x) > 0 or x = x"),
    ],
)
def test_a_proof_must_cover_the_domain(claim):
    goal = Goal((x, y, n), (), term(claim))
    for proof in (Evident(goal.claim), Evident(obligation(goal))):
        with pytest.raises(Rejected):
            check_proof(goal, proof)


def test_a_rejection_does_not_write_out_a_huge_term():
    huge = x
    for _ in range(80):
        huge += huge
    with pytest.raises(Rejected, match="a long formula"):
        check_proof(Goal((x,), (), x > 0), Evident(huge > 0))
