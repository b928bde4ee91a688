"""Lemmas that a slip in budgets, ranges or hidden constants would give the wrong verdict."""

import pytest

from boundcheck.goals.steps import steps_of
from boundcheck.language import read_text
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


@pytest.mark.parametrize(
    ("regime", "later", "verdict"),
    [
        ("n >= 2", "", "proved"),
        ("n >= 3/2", "", "refuted"),
        ("n >= 2", "show with probability 1/2", "refuted"),
    ],
)
def test_a_budget_is_claimed_in_the_regime_of_its_line(check_text, regime, later, verdict):
    results = check_text(
        f"""
        lemma a
          real x, n
          assume n >= 1
          cite "a source" with probability 1 - 1/n: x <= 1
          show with probability 1/2: x ≲ 1 when {regime}
          {later}
        """
    )
    assert last_verdict(results) == verdict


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


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("9n <= O(n) - n <= O(1)", "refuted"),
        ("n/2 <= n + O(-n) <= O(1)", "refuted"),
        ("3n <= O(n) + O(1) <= O(n^2)", "proved"),
        ("3n <= O(n) + 1 = O(n^2)", "proved"),
        ("n^2 + 3 <= n^2 + O(1) <= n^2 + O(n)", "proved"),
        ("forall m >= 1: O(m) + n <= n + O(m^2)", "proved"),
    ],
)
def test_an_order_on_the_left_is_any_multiple(check_text, claim, verdict):
    assert last_verdict(check_text(f"lemma a\n real n\n assume n >= 1\n show {claim}")) == verdict


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("show 100n <= O(n) <= n", "any multiple"),
        ("show n*ln(n) <= Õ(n) <= O(n) hiding ln(n)", "any multiple"),
        ("assume Pr(A = B | C) >= 1/2", "make no event"),
        ("assume Pr(C ∩ (A ⊆ B)) >= 1/2", "make no event"),
        ("assume E[if not (A = B) then X else 0] >= 1/2", "make no event"),
        ("assume E[X*I(A = B)] >= 1/2", "make no event"),
        ("show A ∩ B ⊆ (A = B)", "make no event"),
        ("let p(event F) = Pr(F)\n show p(A = B) >= 1/2", "make no event"),
        ("show X^2 ≲ X when X >= 2", "or picks some"),
        ("show exists constant c: X <= c when A", "or picks some"),
        ("show forall n >= 1: n^2 ≲ n when n >= 10", "which `n` is meant"),
        ("show forall n >= 2: n*ln(n) <= Õ(n) hiding ln(n)", "which `n` is meant"),
        ("show exists constant c: forall n: n <= c depending on n", "which `n` is meant"),
        ("let m = 20\n show forall m >= 1: m^2 ≲ m when m <= 10", "which `m` is meant"),
        ("show exists constant c: c > 1 and forall n: n <= c when n <= 0", "which `n` is meant"),
        ("show exists constant c: exists n: n^2 + c < 0 when n < n", "which `n` is meant"),
        ("show forall real x from 0 to 1: x^2 = x", "runs over integers"),
        ('cite "a source" for each real x from 0 to 1: f(x) <= 1', "runs over integers"),
        ('cite "a tail bound" with probability 1/2: X <= n', "over the outcomes"),
        ("show with probability 1/2: X ≲ n", "over the outcomes"),
        ("assume forall x, y > 0: f(x) <= f(x + y)", "whether `x` has this range"),
        ("assume forall x, y ∈ [0, 1]: f(x) <= f(y)", "whether `x` has this range"),
        ("assume forall i, j from 1 to 3: f(i) <= f(j)", "whether `i` has this range"),
        ("show forall int k >= 1, x > 0: k*x >= 1", "whether `x` is an integer"),
    ],
)
def test_what_could_be_read_two_ways_is_refused(check_text, line, message):
    with pytest.raises(InputError, match=message):
        check_text(f"lemma a\n real n, f(x)\n random X\n event A, B, C\n {line}\n show 0 < 1")


@pytest.mark.parametrize(
    "line",
    [
        "show forall x, real y > 0: x < x + y",
        "show forall x, y >= x: x <= y",
        "show forall int i, j where i < j: i + 1 <= j",
        "show forall int k >= 1, real x >= 1: k*x >= 1",
        'cite "a source" with probability 1/2: surely(X <= 1)\n show main with probability 1/2',
        "show forall real x > 0, k from 1 to 3: k*x >= x",
        "real n\n let m = n\n show forall n >= 1: m ≲ n when m <= 2",
        "show X ≲ 1 when surely(X <= 2)",
        "show E[X] ≲ 1 when X <= 2",
        "show main with probability 1: E[X] <= E[X] + 1",
    ],
)
def test_the_plain_spellings_are_read(check_text, line):
    assert last_verdict(check_text(f"lemma a\n random X\n {line}")) == "proved"


DIVIDES = """
lemma divides
  real f(x), t
  assume f(t) >= 1
  show 1/f(t) <= 1
  show exists constant c: f(2t)/c <= f(2t)
"""


@pytest.mark.parametrize(
    ("function", "verdict"),
    [("x -> 1 + x^2", "proved"), ("x -> 1/x", "proved"), ("x -> 1/(2 - x)", "undefined")],
)
def test_a_use_needs_only_its_own_functions_to_be_defined(check_text, function, verdict):
    results = check_text(f"{DIVIDES}lemma a\n use divides(f = {function}, t = 1)")
    assert last_verdict(results) == verdict


def test_a_use_does_not_show_again_that_a_conclusion_is_defined():
    document = read_text(
        """
        lemma given
          event A, B
          assume Pr(B) >= 1/2
          show Pr(A | B) <= 1
        lemma a
          event A, B, C
          use given(B = B ∩ C)
        """
    )
    ((use,),) = steps_of(document.lemma("a"), document)
    assert [each.about for each in use.obligations] == ["given needs Pr(B) >= 1/2"]


@pytest.mark.parametrize(("premise", "verdict"), [("x >= 0", "unknown"), ("x <= 2", "proved")])
def test_a_use_does_not_found_the_event_that_meets_its_own_premise(check_text, premise, verdict):
    results = check_text(
        f"""
        lemma shrinks
          real x
          assume x <= 2
          cite "a source" with probability 1/2: x <= 1
          show x <= 1
        lemma a
          real x
          assume {premise}
          use shrinks with probability 1/2
          use shrinks with probability 1/2
          show x <= 1
        """
    )
    assert last_verdict(results) == verdict


@pytest.mark.parametrize(
    ("argument", "claim", "premise", "is_proved"),
    [
        ("1/t", "t != 0", "t >= 0", False),
        ("1/t", "t != 0", "t >= 1", True),
        ("E[X]", "exists B: E[X] <= B", "X >= 0", False),
        ("E[X]", "exists B: E[X] <= B", "0 <= X <= 1", True),
    ],
)
def test_an_event_taken_over_keeps_what_a_function_drops(
    check_text, argument, claim, premise, is_proved
):
    results = check_text(
        f"""
        lemma cites
          real t, f(x)
          random X
          cite "a source" with probability 1/2: f({argument}) <= 1
          show {claim}
        lemma a
          real t
          random X
          assume {premise}
          use cites(f = 1) with probability 1/2
          show {claim}
        """,
        timeout=30 if is_proved else 0.5,
    )
    assert (last_verdict(results) == "proved") == is_proved


def test_terms_beside_an_order_are_compared_by_their_meaning(check_text):
    results = check_text(
        """
        lemma a
          real p, q, pq
          assume q >= 1, p = 1, pq = 2q
          show p q + O(q) <= pq + O(1)
        """
    )
    assert last_verdict(results) == "refuted"


@pytest.mark.parametrize(
    ("lets", "event", "statement"),
    [
        ("let y = sum(y from 1 to 2: y)", "x <= y", "x <= sum(y from 1 to 2: y)"),
        ("let y = 5\n let h(y) = y", "x <= h(1)", "x <= 1"),
    ],
)
def test_an_event_taken_over_is_quoted_rightly_where_a_let_is_shadowed(lets, event, statement):
    document = read_text(
        f"""
        lemma cites
          real x
          {lets}
          cite "a source" with probability 1/2: {event}
        lemma a
          real x
          use cites with probability 1/2
        """
    )
    assert steps_of(document.lemma("a"), document)[0][0].statement == statement


def test_a_statement_is_no_event_for_a_use(check_text):
    with pytest.raises(InputError, match="make no event"):
        check_text("lemma b\n event A\n show Pr(A) <= 1\nlemma a\n event B, C\n use b(A = (B = C))")


@pytest.mark.parametrize(
    ("premise", "claim", "is_proved"),
    [
        ("t > 0 implies Y <= E[X]", "exists B: E[X] <= B", False),
        ("forall k from 1 to n: Y <= k*E[X]", "exists B: E[X] <= B", False),
        ("E[X] <= Y implies Y >= 0", "exists B: E[X] <= B", False),
        ("not (E[X] <= Y)", "exists B: E[X] <= B", False),
        ("Y = 0", "surely(exists B: E[X] + Y <= B)", False),
        ("0 <= Y <= E[X]", "exists B: E[X] <= B", True),
        ("t > 0, t > 0 implies surely(Y <= E[X])", "exists B: E[X] <= B", True),
        ("t > 0", "X >= E[X] + t implies X > E[X]", True),
    ],
)
def test_a_pointwise_statement_says_no_more_is_finite_than_another(
    check_text, premise, claim, is_proved
):
    results = check_text(
        f"lemma a\n random X, Y\n real t\n int n\n assume {premise}\n show {claim}",
        timeout=30 if is_proved else 0.5,
    )
    assert (last_verdict(results) == "proved") == is_proved
