"""Lemmas that a slip in events, expectations or ranges would give the wrong verdict."""

import pytest

from boundcheck.language.diagnostics import InputError

HEAD = """
lemma square
  real x
  show x^2 >= 0
lemma a
  random X, Y
  event A, B, C, F(int k)
  real t
  int n
"""


def last_verdict(results):
    return str(results.lemma("a").steps[-1].verdict)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("show forall real x from 0 to 1: x^2 = x", "runs over integers"),
        ("show sup(real x from 0 to 1: x*(1 - x)) = 0", "runs over integers"),
        ("show Pr(¬A ∪ A) = 1", "how much"),
        ("show Pr(not (A) ∩ (B)) = 1 - Pr(A ∩ B)", "how much"),
        ("show Pr(¬A ∖ B) <= 1 - Pr(B)", "how much"),
        ("show ¬A ⊆ Aᶜ", "how much"),
        ("assume ¬A = B", "how much"),
        ("assume ¬A = B = C", "how much"),
        ("show surely(A ∩ B implies A = B)", "make no event"),
        ("show surely(B implies A ⊆ B)", "make no event"),
        ("show (if A = B then 1 else 0) = 1 - I(A ⊕ B)", "make no event"),
        ("let same = A = B\n assume X = (if same then 1 else 0)", "make no event"),
        ("assume X = sum(k from 1 to n where F_k = A: 1)", "make no event"),
        ("assume E[sum(k from 1 to n: if F_k = A then X else 0)] = 1", "make no event"),
        ("assume E[max(k from 1 to n where F_k ⊆ A: k*X)] = 1", "make no event"),
        ("use square(x = if A = B then X else 0)", "make no event"),
        ("show E[given(X)] <= 1", "unknown function"),
    ],
)
def test_what_could_be_read_two_ways_is_refused(check_text, line, message):
    with pytest.raises(InputError, match=message):
        check_text(f"{HEAD} {line}\n show 0 < 1")


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("forall x ∈ [0, 1]: x^2 = x", "refuted"),
        ("forall int k from 0 to 1: k^2 = k", "proved"),
        ("Pr((¬A) ∪ A) = 1", "proved"),
        ("Pr(¬(A ∩ B)) = 1 - Pr(A ∩ B)", "proved"),
        ("Pr(not A or A) = 1", "proved"),
        ("Pr(not X = Y) = Pr(X != Y)", "proved"),
        ("not (A ⊆ A)", "refuted"),
        ("surely(A = A)", "proved"),
    ],
)
def test_the_plain_spellings_are_read(check_text, claim, verdict):
    assert last_verdict(check_text(f"{HEAD} show {claim}")) == verdict


@pytest.mark.parametrize(
    ("premise", "is_proved"),
    [
        ("n = 0, Y <= sum(k from 1 to n: E[X])", False),
        ("n = 0, sum(k from 1 to n: E[(Y - E[X])^2]) <= 1", False),
        ("n = 0, Pr(exists k from 1 to n: Y >= k*E[X]) = 0", False),
        ("t = 0, Y <= (if t > 0 then E[X] else 0)", False),
        ("t = 0, Pr(A and t > 0 and Y <= E[X]) = 0", False),
        ("t = 1, 0 <= (if t > 0 then E[X] else 0)", True),
        ("Pr(A and Y <= E[X]) = 0", True),
    ],
)
def test_a_mean_that_is_never_reached_need_not_be_finite(check_text, premise, is_proved):
    results = check_text(
        f"{HEAD} assume {premise}\n show exists M: E[X] <= M", timeout=30 if is_proved else 0.5
    )
    assert (last_verdict(results) == "proved") == is_proved
