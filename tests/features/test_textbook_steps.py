"""Routine steps about sums, means and predicates, each beside a false neighbour."""

import pytest

SEQUENCES = "real a(int k), b(int k), s, M\nint n\nassume n >= 1\n"
WEIGHTS = SEQUENCES + "assume sum(k from 1 to n: a_k) = 1, forall k from 1 to n: a_k >= 0\n"
RANDOM = "random X, Y\n"
FAMILY = "event A(int k)\nrandom X(int k)\nreal p\nint n\nassume n >= 1\n"

# What is declared and assumed, a true claim, and a false one.
STEPS = {
    "size of a mean": (RANDOM, "|E[X]| <= E[|X|]", "|E[X]| >= E[|X|]"),
    "larger mean": (RANDOM, "max(E[X], E[Y]) <= E[max(X, Y)]", "max(E[X], E[Y]) <= E[min(X, Y)]"),
    "Jensen for a mean": (RANDOM, "exp(E[X]) <= E[exp(X)]", "exp(E[X]) >= E[exp(X)]"),
    "Cauchy-Schwarz for means": (RANDOM, "E[X*Y]^2 <= E[X^2]*E[Y^2]", "E[X*Y] <= E[X]*E[Y]"),
    "size of a sum": (
        SEQUENCES,
        "|sum(k from 1 to n: a_k)| <= sum(k from 1 to n: |a_k|)",
        "|sum(k from 1 to n: a_k)| <= sum(k from 1 to n: a_k)",
    ),
    "Cauchy-Schwarz for sums": (
        SEQUENCES,
        "sum(k from 1 to n: a_k*b_k)^2 <= sum(k from 1 to n: a_k^2)*sum(k from 1 to n: b_k^2)",
        "sum(k from 1 to n: a_k)^2 <= sum(k from 1 to n: a_k^2)",
    ),
    "sum of roots": (
        SEQUENCES + "assume forall k from 1 to n: a_k >= 0\n",
        "sum(k from 1 to n: sqrt(a_k)) <= sqrt(n*sum(k from 1 to n: a_k))",
        "sum(k from 1 to n: sqrt(a_k)) <= sqrt(sum(k from 1 to n: a_k))",
    ),
    "Jensen for a concave function": (
        SEQUENCES + "assume forall k from 1 to n: a_k > 0\n",
        "sum(k from 1 to n: ln(a_k)) <= n*ln(sum(k from 1 to n: a_k)/n)",
        "sum(k from 1 to n: ln(a_k)) <= ln(sum(k from 1 to n: a_k)/n)",
    ),
    "Jensen with weights": (
        WEIGHTS,
        "exp(sum(k from 1 to n: a_k*b_k)) <= sum(k from 1 to n: a_k*exp(b_k))",
        "exp(sum(k from 1 to n: a_k*b_k)) <= sum(k from 1 to n: a_k*b_k)",
    ),
    "weighted average": (
        WEIGHTS + "assume forall k from 1 to n: b_k <= M\n",
        "sum(k from 1 to n: a_k*b_k) <= M",
        "sum(k from 1 to n: a_k*b_k) <= M/n",
    ),
    "sum in a premise": (
        SEQUENCES + "assume s <= sum(k from 1 to n: a_k), forall k from 1 to n: a_k <= M\n",
        "s <= n*M",
        "s <= M",
    ),
    "telescoping premise": (
        SEQUENCES + "assume b_{n+1} >= 0, forall k from 1 to n: b_{k+1} <= b_k - a_k\n",
        "sum(k from 1 to n: a_k) <= b_1",
        "sum(k from 1 to n: a_k) <= b_n",
    ),
    "telescoping with a constant": (
        SEQUENCES,
        "sum(k from 1 to n: s*(a_k - a_{k+1}) + M) = s*(a_1 - a_{n+1}) + n*M",
        "sum(k from 1 to n: s*(a_k - a_{k+1}) + M) = s*(a_1 - a_n) + n*M",
    ),
    "positive divisor": (
        SEQUENCES,
        "sum(i from 1 to n: exp(a_i)/sum(k from 1 to n: exp(a_k))) = 1",
        "sum(k from 1 to n: exp(a_k)) >= 1",
    ),
    "harmonic sum": (
        SEQUENCES,
        "n*sum(k from 1 to n: 1/k) <= n*(ln(n) + 1)",
        "n*sum(k from 1 to n: 1/k) <= n*ln(n + 1)",
    ),
    "mean of a sum": (
        FAMILY + "assume forall k from 1 to n: E[X_k] = p\n",
        "E[sum(k from 1 to n: X_k)/n] = p",
        "E[sum(k from 1 to n: X_k)] = p",
    ),
    "union bound": (
        FAMILY,
        "Pr(exists k from 1 to n: A_k) <= sum(k from 1 to n: Pr(A_k))",
        "Pr(exists k from 1 to n: A_k) >= sum(k from 1 to n: Pr(A_k))",
    ),
    "all events at once": (
        FAMILY + "assume forall k from 1 to n: Pr(not A_k) <= p\n",
        "Pr(forall k from 1 to n: A_k) >= 1 - n*p",
        "Pr(forall k from 1 to n: A_k) >= 1 - p",
    ),
    "count of bad events": (
        FAMILY + "assume forall k from 1 to n: Pr(A_k) <= 1/k^2\n",
        "E[sum(k from 1 to n: I(A_k))] <= sum(k from 1 to n: 1/k^2)",
        "E[sum(k from 1 to n: I(A_k))] <= 1",
    ),
    "union within a family": (
        FAMILY + "event B(int k)\nassume forall k from 1 to n: Pr(A_k) <= p and Pr(B_k) <= p\n",
        "Pr(A_1 or B_1) <= 2p",
        "Pr(A_1 or B_1) <= p",
    ),
    "Markov for a known moment": (
        RANDOM + "real t, M\nassume M > 0, E[exp(X)] <= M\n",
        "Pr(X >= t) <= M*exp(-t)",
        "Pr(X >= t) <= M*exp(-2t)",
    ),
    "large first term": (
        SEQUENCES,
        "sum(k from 1 to n: 2/k^3) <= 3",
        "sum(k from 1 to n: 2/k^3) <= 2.2",
    ),
    "inner range that may be empty": (
        SEQUENCES + "assume n >= 2\n",
        "max(i from 1 to n, j from i + 1 to n: a_j - a_i) >= a_n - a_1",
        "max(i from 1 to n, j from i + 1 to n: a_j - a_i) <= a_n - a_1",
    ),
    "range of a probability": (FAMILY, "forall int k: Pr(A_k) <= 1", "forall int k: Pr(A_k) < 1"),
    "cases of a predicate": (
        "predicate V(h)\nreal f(h), x\n"
        "assume forall h where V(h): f(h) >= 1\nassume forall h where not V(h): f(h) >= 2\n",
        "f(x) >= 1",
        "f(x) >= 2",
    ),
}


@pytest.mark.parametrize(("given", "true", "false"), STEPS.values(), ids=STEPS)
def test_the_step_is_proved_and_its_neighbour_refuted(check_text, given, true, false):
    results = check_text(f"lemma holds\n{given}show {true}\nlemma fails\n{given}show {false}\n")
    assert not results.diagnostics
    assert [str(step.verdict) for step in results.steps] == ["proved", "refuted"]


def test_a_rate_is_not_lost_among_instances_of_its_recurrence(check_text):
    results = check_text("""
        lemma descent
          real f(int k), g(int k), mu, L
          int n
          assume 0 < mu <= L, n >= 0, f_0 > 0
          assume forall k from 0 to infinity: f_{k+1} <= f_k - g_k^2/(2L) and g_k^2 >= 2mu*f_k
          have forall k from 0 to infinity: f_k <= (1 - mu/L)^k*f_0 by induction on k
          show f_n <= exp(-n*mu/L)*f_0
    """)
    assert [str(step.verdict) for step in results.steps] == ["proved", "proved"]
