import subprocess
import sys
from fractions import Fraction
from functools import partial

import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from mpmath import mp

from boundcheck.crosscheck import CrossCheck, cross_check
from boundcheck.crosscheck.reference import Inconclusive, OutsideDomain, Reference
from boundcheck.goals.steps import steps_of
from boundcheck.logic.evaluation import Undefined, holds
from boundcheck.logic.goal import Goal
from boundcheck.logic.reals import Undecided
from boundcheck.logic.terms import PI, E, Op, Sort, equal, make, number, variable, variables_of
from boundcheck.run.sources import read_documents

x, y = variable("x"), variable("y")
n, k = variable("n", Sort.INT), variable("k", Sort.INT)
sqrt, ln, exp, ceil = (partial(make, op) for op in (Op.SQRT, Op.LN, Op.EXP, Op.CEIL))


def run(premises, claim, examples=40):
    return cross_check(Goal(tuple(variables_of(*premises, claim)), (*premises,), claim), examples)


@pytest.mark.parametrize(
    ("premises", "claim"),
    [
        ([x > 0], ln(1 + x) <= x),
        ([x > 0], equal(ln(8 * x), 3 * ln(2) + ln(x))),
        ([x > 0, x < 10**9], (1 + exp(-x)) - 1 > 0),
        ([x > 0, x < 1, n >= 12288 / x**2 * ln(2 / x)], n * x**2 > 8000),
        ([equal(y, exp(x)), x > 0, x < 100], y > 1),
        ([n >= 1], ceil(ln(n**2) / ln(2)) <= 2 * ceil(make(Op.LOG2, n))),
    ],
)
def test_a_true_goal_passes_on_examples_that_meet_its_premises(premises, claim):
    outcome = run(premises, claim)
    assert outcome.failure is None
    assert 20 <= outcome.met <= 40


@pytest.mark.parametrize(
    ("premises", "claim", "is_failure"),
    [
        ([x > 0], x <= x**2, lambda x: 0 < x < 1),
        ([x > 0], ceil(x) <= 2 * x, lambda x: x < Fraction(1, 2)),
        ([x >= 0], exp(ln(x)) <= x + 1, lambda x: x == 0),
        ([x > 0, x < 50, equal(y, 3 * x)], ln(y) <= 1, lambda x, y: y == 3 * x > 2),
        ([n >= 1, n < 30], make(Op.SUM, k, 1, n, k) <= 3 * n, lambda n: n > 5),
    ],
)
def test_a_false_goal_fails(premises, claim, is_failure):
    failure = run(premises, claim, 100).failure
    assert is_failure(**{name: sympy.sympify(text) for name, text in failure.items()})


def test_only_distinct_examples_that_meet_the_premises_count():
    assert run([n >= 1, n <= 3], n > 0) == CrossCheck(3, None)
    assert run([x > 1, x < 0], x > 5) == CrossCheck(0, None)
    assert run([equal(x**3, x + 1)], x > 1) == CrossCheck(1, None)
    assert run([], ln(2) < 1) == CrossCheck(1, None)
    assert run([], ln(3) < 1) == CrossCheck(1, {})


def test_a_run_is_repeatable_and_writes_no_files(tmp_path):
    script = (
        "from boundcheck.crosscheck import cross_check\n"
        "from boundcheck.logic.goal import Goal\n"
        "from boundcheck.logic.terms import variable\n"
        "x = variable('x')\n"
        "print(cross_check(Goal((x,), (x > 0,), x < 50), 40))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert done.stdout.strip() == str(run([x > 0], x < 50))
    assert not list(tmp_path.iterdir())


UNARY = "neg sqrt exp ln log2 log10 abs floor ceil sin cos sinh cosh tanh factorial"
BINARY = "add mul div pow max min binom"
closed_terms = st.recursive(
    st.fractions(-4, 9, max_denominator=3).map(number) | st.sampled_from([E, PI]),
    lambda terms: (
        st.builds(make, st.sampled_from([*map(Op, UNARY.split())]), terms)
        | st.builds(make, st.sampled_from([*map(Op, BINARY.split())]), terms, terms)
    ),
    max_leaves=5,
)


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(closed_terms, closed_terms)
def test_the_two_evaluators_agree(left, right):
    def answer(evaluate):
        try:
            return evaluate(left <= right)
        except (Undefined, OutsideDomain):
            return "undefined"
        except (Undecided, Inconclusive):
            return None

    reference = Reference({})
    with mp.workprec(512):
        second = answer(reference.truth)
    first = answer(partial(holds, point={}))
    assume(first is not None and second is not None and not reference.shaky)
    assert first == second


RUN = """
    lemma run
      predicate V(int k, h)
      event M(h), M_U(int k, h)
      real ε(int k), h_star, ε_goal
      int k_0
      assume 0 < ε_goal < 1, k_0 = ⌈log2(1/ε_goal)⌉, V(1, h_star)
      assume forall int k: ε_k = ε_goal*2^(k_0 - k + 1)
      assume forall k from 1 to k_0: forall h: |Pr(M(h)) - Pr(M_U(k, h))| <= ε_k/4
      assume forall k from 1 to k_0: forall h where V(k + 1, h): V(k, h)
      example Pr = [1], V = (k, h) -> h = 0, M = [false], M_U = [false], h_star = 0,
        ε = k -> 2^(1 - k), ε_goal = 1/2, k_0 = 1
      show {}
"""


@pytest.fixture
def on_a_run(write):
    def on_a_run(claim):
        [document] = read_documents([write(RUN.format(claim))], {})
        [lemma] = document.lemmas
        [obligation] = steps_of(lemma, document)[-1][0].obligations
        return cross_check(obligation.goal, 100, lemma.examples[0].point)

    return on_a_run


@pytest.mark.parametrize(
    "claim",
    [
        "forall k from 1 to k_0: forall h: Pr(M(h)) <= Pr(M_U(k, h)) + ε_k/4",
        "forall h where V(k_0 + 1, h): V(1, h)",
        "sum(k from 1 to k_0: ε_k) < 4",
        "exists h: V(1, h)",
    ],
)
def test_a_true_claim_about_functions_and_events_passes(on_a_run, claim):
    outcome = on_a_run(claim)
    assert outcome.failure is None
    assert outcome.met >= 90


@pytest.mark.parametrize(
    "claim",
    [
        "forall k from 1 to k_0: forall h: Pr(M(h)) <= Pr(M_U(k, h)) + ε_k/16",
        "forall h where V(1, h): V(k_0 + 1, h)",
        "forall h: Pr(M(h_star)) <= Pr(M(h))",
        "sum(k from 1 to k_0: ε_k) < 3/2",
        "1/(1 - Pr(M(h_star))) >= 1",
    ],
)
def test_the_walk_finds_a_failure_of_what_holds_at_its_start(on_a_run, claim):
    assert on_a_run(claim).failure is not None


def test_a_premise_that_holds_only_where_it_was_tried_gives_no_failure():
    premise = make(Op.FORALL, y, make(Op.IMPLIES, y > 10, y > x))
    assert run([premise], x <= 10).failure is None
    assert run([premise], x <= 1).failure is not None
