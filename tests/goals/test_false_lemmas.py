"""Lemmas that a slip in budgets, ranges or hidden constants would give the wrong verdict."""

import pytest

from boundcheck.language.diagnostics import InputError

PRICED = """
lemma priced
  real x, p, δ
  assume 0 <= p <= δ
  cite "a source" with probability 1 - p: x <= 1
  show with probability 1 - δ
"""


def last_verdict(results):
    return str(results.lemma("a").steps[-1].verdict)


def test_a_price_that_was_refuted_is_not_passed_on(check_text):
    results = check_text(
        PRICED
        + """
        lemma cheap
          real x, δ
          assume δ > 0
          use priced(p = δ) with probability 1 - δ/2
          show x <= 1
        lemma a
          real x, δ
          assume δ > 0
          use cheap with probability 1 - δ/2
          show with probability 1 - δ/2
        """
    )
    assert last_verdict(results) == "unknown"
    assert "cheap" in {source.lemma for source in results.lemma("a").steps[-1].rests_on}


def test_a_negative_failure_probability_is_not_passed_on(check_text):
    results = check_text(
        """
        lemma offset
          real x
          cite "a source" with probability 1/2: x <= 1
          cite "a source" with probability 3/2: x <= 2
          show x <= 1
        lemma a
          real x
          use offset with probability 1
          show with probability 1
        """
    )
    assert last_verdict(results) == "unknown"


def test_an_event_does_not_reach_a_budget_through_a_use(check_text):
    results = check_text(
        PRICED
        + """
        lemma a
          real x, q, δ
          assume q >= 0, δ > 0
          cite "a source" with probability 1 - q: q <= δ
          use priced(p = q) with probability 1 - q
          show with probability 1 - 2δ
        """
    )
    assert last_verdict(results) == "refuted"


def test_an_event_does_not_vouch_for_the_sign_of_a_price(check_text):
    results = check_text(
        PRICED
        + """
        lemma a
          real x, q
          cite "a source" with probability 1/2: q >= 0
          use priced(p = q, δ = q) with probability 1 - q
          show with probability 1/2 - q
        """
    )
    assert last_verdict(results) == "unknown"


def test_a_bound_variable_does_not_capture_the_hidden_power(check_text):
    results = check_text("lemma a\n show forall p >= 0: 2^p <= Õ(1) hiding 1")
    assert last_verdict(results) != "proved"


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("max(i from 1 to 3, j from i + 1 to 3: i + j) = 5", "proved"),
        ("min(i from 1 to 3, j from 1 to 3, k from j + 1 to i: i + j + k) = 5", "proved"),
        ("max(i from 1 to 3, j from i + 3 to 3: i + j) = 0", "undefined"),
    ],
)
def test_a_supremum_in_several_variables_is_over_one_set(check_text, claim, verdict):
    assert last_verdict(check_text(f"lemma a\n show {claim}")) == verdict


def test_the_range_of_a_citation_is_not_random(check_text):
    with pytest.raises(InputError, match="cannot be random"):
        check_text(
            'lemma a\n random X, Y\n cite "a source" for each t where X >= t: Y >= t\n show Y >= X'
        )


@pytest.mark.parametrize(("least", "verdict"), [(1, "proved"), (2, "refuted")])
def test_an_outcome_that_was_renamed_still_ranges_over_the_tables(check_text, least, verdict):
    results = check_text(
        f"""
        lemma a
          random X, Y
          assume surely(X = argmax(t where surely(t <= Y) and t = 1: t))
          example Pr = [1/2, 1/2], X = [{least}, {least}], Y = [1, 2]
          show 0 < 1
        """
    )
    assert results.lemma("a").steps[0].verdict == verdict
