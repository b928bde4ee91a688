"""Functions, sums, hidden constants, budgets and events, from a file to its verdicts."""

import re
from pathlib import Path

import pytest

from boundcheck.run.explain import explain

DOCS = Path(__file__).parents[2] / "docs"


def verdicts(results, lemma=None):
    assert not results.diagnostics
    return [str(step.verdict) for step in (results.lemma(lemma) if lemma else results).steps]


@pytest.mark.parametrize("page", ["functions", "sums", "hidden-constants", "budgets", "events"])
def test_the_manual_checks(page, check_text):
    text = (DOCS / f"{page}.md").read_text("utf-8")
    results = check_text("".join(re.findall(r"^```bound\n(.*?)^```", text, re.M | re.S)))
    assert results.steps
    assert results.ok, str(results)


def test_a_counterexample_meets_the_quantified_hypotheses(check_text):
    results = check_text("""
        lemma a
          real f(x), a, b
          assume nondecreasing(f), bounded(f, 0, 1), a <= b
          show f(a) <= f(b + 1)
          show f(b) <= f(a)
    """)
    assert verdicts(results) == ["proved", "refuted"]
    values = ", ".join(f"{name} = {value}" for name, value in results.steps[1].witness.items())
    again = check_text(f"""
        lemma a
          real f(x), a, b
          assume nondecreasing(f), bounded(f, 0, 1), a <= b, f(b) > f(a)
          example {values}
          show 0 = 0
    """)
    assert again.ok


def test_an_example_that_breaks_a_quantified_hypothesis_is_refuted(check_text):
    results = check_text("""
        lemma a
          real f(x)
          assume forall x: f(x) >= 0
          example f = x -> x - 1
          show f(1) >= 0
    """)
    assert verdicts(results) == ["refuted", "proved"]


def test_no_variable_is_captured(check_text):
    results = check_text("""
        def below(y) = forall k from 1 to 3: k <= y
        lemma a
          int k
          let y = k
          show sum(k from 1 to 3: y) = 3k
          show sum(k from 1 to 3: y) = 6
          show below(k)
    """)
    assert verdicts(results) == ["proved", "refuted", "refuted"]


def test_use_does_not_smuggle_in_a_domain_or_an_integer(check_text):
    results = check_text("""
        lemma same
          real f(x), t
          show f(t) = f(t)
        lemma whole
          int n(x)
          show n(1) <= 0 or n(1) >= 1
        lemma a
          real t
          use same(f = x -> ln(x))
        lemma b
          use whole(n = x -> x/2)
    """)
    assert verdicts(results, "a") == ["undefined"]
    assert verdicts(results, "b") == ["refuted"]


def test_sums_know_their_empty_ranges_and_their_poles(check_text):
    results = check_text("""
        lemma a
          int n
          real x
          show sum(k from 1 to n: 1) = n
          show sum(k from -3 to n: 1/(k(k + 1))) <= 1
          show sum(k from 1 to x: 1) >= 0
          show max(k from 1 to n: k) = n
    """)
    assert verdicts(results) == ["refuted", "undefined", "undefined", "undefined"]


def test_a_divergent_series_has_no_value(check_text):
    results = check_text("lemma a\n show sum(k from 0 to ∞: 2^k) = -1", timeout=1)
    assert verdicts(results) == ["unknown"]


def test_induction_needs_its_base_case(check_text):
    results = check_text("""
        lemma a
          real F(int k)
          assume forall k from 0 to ∞: F(k + 1) <= F(k)
          show forall k from 0 to ∞: F(k) <= F(0) by induction on k
          show forall k from 0 to ∞: F(k) <= 0 by induction on k
    """)
    assert verdicts(results) == ["proved", "refuted"]
    assert "k" in results.steps[1].witness


def test_constants_are_explicit_and_travel_through_use(check_text):
    results = check_text("""
        lemma a
          real κ, n, m
          assume κ >= 1, n >= 1, m <= 3κ*n
          show m ≲ n depending on κ
          show m ≲ n
        lemma b
          real N, M
          assume N >= 1, M <= 6N
          use a(κ = 2, n = N, m = M)
          show M <= 8N
    """)
    dependent, absolute = results.to_json()["lemmas"][0]["steps"]
    assert "κ" in dependent["constants"]["c"]
    assert absolute["verdict"] == "refuted"
    assert "c" in absolute["family"]["κ"]
    assert "no constant will do" in next(explain(results.lemma("a").steps[1]))
    assert verdicts(results, "b") == ["proved", "proved"]


def test_a_budget_is_not_met_by_assuming_its_events(check_text):
    results = check_text("""
        lemma a
          real p, δ
          assume p > 0, δ > 0
          cite "a source" with probability 1 - p: p <= δ
          have p <= δ
          show with probability 1 - δ
    """)
    assert verdicts(results) == ["proved", "proved", "refuted"]


def test_a_use_must_pay_for_the_events_that_it_takes_over(check_text):
    results = check_text("""
        lemma a
          real x, δ
          assume δ > 0
          cite "a source" with probability 1 - δ: x <= 1
          show with probability 1 - δ: x <= 2
        lemma cheap
          real x, δ
          assume δ > 0
          use a with probability 1 - δ/2
          show with probability 1 - δ/2: x <= 2
        lemma repeated
          real x(int k), δ
          int n
          assume δ > 0, n >= 1
          use a(x = x_k) with probability 1 - δ for each k from 1 to n
          show with probability 1 - δ
        lemma negative
          real x
          cite "a source" with probability 2: x <= 1
    """)
    assert verdicts(results, "cheap") == ["proved", "proved", "refuted", "proved", "unknown"]
    assert results.lemma("cheap").steps[-1].rests_on
    assert verdicts(results, "repeated")[-1] == "refuted"
    assert verdicts(results, "negative") == ["refuted"]


def test_events_and_their_counterexamples(check_text):
    results = check_text("""
        lemma a
          event A, B, C
          random X
          assume C ⊆ A
          show Pr(A ∖ C) = Pr(A) - Pr(C)
          show Pr(A ∪ B) = Pr(A) + Pr(B)
          show Pr(A | B) <= 1
          show E[X^2] <= E[X]^2
    """)
    assert verdicts(results) == ["proved", "refuted", "undefined", "refuted"]
    assert results.steps[3].witness["Pr"].count(",") == 1


def test_proved_steps_are_cross_checked(check_text):
    results = check_text(
        """
        lemma a
          real a(int k), M
          int n
          event A, B
          assume n >= 1, forall k from 1 to n: a_k <= M
          show sum(k from 1 to n: a_k) <= n*M
          show Pr(A ∩ B) <= Pr(A)
        """,
        examples=10,
    )
    assert results.ok
    assert all(step.examples.met >= 5 for step in results.steps)
