"""Steps that authors print in one line, though each takes an argument, beside false neighbours."""

import pytest

SEQUENCES = "real a(int k), b(int k), c, M\nint n\nassume n >= 1\n"
BOUNDED = SEQUENCES + "assume forall k from 1 to n + 1: 0 <= a_k <= M\n"
FALLING = SEQUENCES + "assume forall k from 1 to n - 1: a_{k+1} <= a_k\n"
WEIGHTS = SEQUENCES + "assume sum(k from 1 to n: a_k) = 1, forall k from 1 to n: a_k > 0\n"
RANDOM = "random X\nreal t\nassume t > 0\n"
FAMILY = "random X(int k)\nreal t, p\nint n\nassume n >= 1\n"

# What is declared and assumed, a claim, and what goes in its gap to make it true and false.
STEPS = {
    "summation by parts": (BOUNDED, "sum(k from 1 to n: k*(a_k - a_{k+1})) <= ?", "n*M", "M"),
    "by parts in a premise": (
        BOUNDED + "assume forall k from 1 to n: b_k <= sqrt(k)*(a_k - a_{k+1}) + c\n",
        "sum(k from 1 to n: b_k) <= ? + c*n",
        "sqrt(n)*M",
        "M",
    ),
    "Abel's identity": (
        SEQUENCES,
        "sum(k from 1 to n: a_k*(b_{k+1} - b_k))"
        " = a_n*b_{n+1} ? a_1*b_1 - sum(k from 2 to n: b_k*(a_k - a_{k-1}))",
        "-",
        "+",
    ),
    "order of summation": (
        SEQUENCES + "real f(int i, int j)\nint m\nassume m >= 1\n",
        "sum(i from 1 to n, j from 1 to m: f(i, j)) = sum(s from 1 to m, r from 1 to n: ?)",
        "f(r, s)",
        "f(s, r)",
    ),
    "product against a sum": (
        BOUNDED + "assume M <= 1\n",
        "product(k from 1 to n: 1 - a_k) ? 1 - sum(k from 1 to n: a_k)",
        ">=",
        "<=",
    ),
    "recurrence with a discount": (
        SEQUENCES + "assume c > 0, a_0 = 0, forall k from 1 to n: a_k <= c*a_{k-1} + b_k\n",
        "a_n <= sum(k from 1 to n: c^(?)*b_k)",
        "n - k",
        "k - 1",
    ),
    "monotone over a distance": (FALLING + "int j\nassume 1 <= j <= n\n", "a_n ? a_j", "<=", ">="),
    "last term against the average": (
        FALLING + "assume sum(k from 1 to n: a_k) <= M\n",
        "? <= M/n",
        "a_n",
        "a_1",
    ),
    "sum under a logarithm": (BOUNDED, "ln(sum(k from 1 to n: exp(a_k))) <= M + ?", "ln(n)", "0"),
    "sum against an integral": (
        SEQUENCES + "assume c >= 1\n",
        "sum(k from 1 to n: 1/(k + c)) <= ln((n + c)/(?))",
        "c",
        "c + 1",
    ),
    "product that telescopes in twos": (
        SEQUENCES,
        "product(k from 1 to n: 1 - 2/(k + 2)) = ?/((n + 1)*(n + 2))",
        "2",
        "1",
    ),
    "Jensen with a premise": (
        RANDOM + "assume X >= 1, E[X] <= t\n",
        "E[ln(X)] ? ln(t)",
        "<=",
        ">=",
    ),
    "Cauchy-Schwarz with a premise": (RANDOM + "assume E[X^2] <= t^2\n", "E[|X|] <= ?", "t", "t/2"),
    "entropy": (WEIGHTS, "sum(k from 1 to n: a_k*ln(1/a_k)) <= ?", "ln(n)", "ln(n)/2"),
    "bounded variance": (RANDOM + "assume 0 <= X <= t\n", "E[(X - E[X])^2] <= t^2/?", "4", "5"),
    "one event in two forms": (RANDOM, "Pr(? >= t) = Pr((X - E[X])^2 >= t^2)", "|X - E[X]|", "X"),
    "tail of a maximum": (
        FAMILY + "assume forall k from 1 to n: Pr(X_k > t) <= p\n",
        "Pr(max(k from 1 to n: X_k) <= t) >= 1 - ?",
        "n*p",
        "p",
    ),
    "tail of a minimum": (
        FAMILY,
        "Pr(min(k from 1 to n: X_k) < t) ? sum(k from 1 to n: Pr(X_k < t))",
        "<=",
        ">=",
    ),
}


@pytest.mark.parametrize(("given", "claim", "true", "false"), STEPS.values(), ids=STEPS)
def test_the_step_is_proved_and_its_neighbour_refuted(check_text, given, claim, true, false):
    holds, fails = (f"{given}show {claim.replace('?', gap)}\n" for gap in (true, false))
    results = check_text(f"lemma holds\n{holds}lemma fails\n{fails}")
    assert not results.diagnostics
    assert [str(step.verdict) for step in results.steps] == ["proved", "refuted"]


@pytest.mark.parametrize(
    ("moments", "tail"),
    [("exp(s^2*m/2)", "exp(-t^2/(2m))"), ("exp(m*(exp(s) - 1))", "exp(t - m)*(m/t)^t")],
)
def test_a_bound_on_every_exponential_moment_gives_the_best_tail(check_text, moments, tail):
    results = check_text(f"""
        lemma tail
          random X
          real m, t
          assume 0 < m < t, forall s > 0: E[exp(s*X)] <= {moments}
          show Pr(X >= t) <= {tail}
    """)
    assert [str(step.verdict) for step in results.steps] == ["proved"]
