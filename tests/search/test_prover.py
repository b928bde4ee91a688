"""The prover in this process, with every proof put to the kernel."""

import pytest

from boundcheck.kernel.certificate import from_json, to_json
from boundcheck.kernel.check import check_proof
from boundcheck.language import read_claim
from boundcheck.logic.goal import Goal
from boundcheck.logic.hints import Cases, Split, Substitute, UseFact
from boundcheck.logic.terms import FALSE, Op, number, subterms, variable
from boundcheck.search import prover
from boundcheck.search.prover import Prover

SECONDS = 120  # never reached, unless the search is broken
x, y, u = map(variable, "xyu")


@pytest.fixture(autouse=True)
def _no_turns_by_the_clock(monkeypatch):
    """On a loaded machine z3 would get its turn early, and take the credit from a strategy."""
    monkeypatch.setattr(prover, "_SOLVER_TURNS", ())


def goal_of(claim, given="", integers=""):
    assumptions = [part for part in given.split(";") if part]
    (lemma,) = read_claim(claim, assumptions, integers.split()).lemmas
    *premises, shown = (link.formula for line in lemma.lines for link in line.links)
    return Goal(lemma.variables, tuple(premises), shown)


def prove(goal, hints=()):
    search = Prover(goal, hints)
    proof = search.advance(SECONDS)
    assert proof is not None, search.remaining
    return check_proof(goal, from_json(to_json(proof)))


KINDS = {
    "a quotient of unknown signs": ("ln(1 + z/x) >= (z/x)/(1 + z/x)", "1 + z/x > 0"),
    "linear": ("a + c < 2b", "a < b; c <= b"),
    "absolute values": ("abs(a - c) <= abs(a - b) + abs(b - c)",),
    "maxima": ("max(a, b) + min(a, b) = a + b",),
    "a disjunction to use": ("x^2 >= 1", "x <= -1 or x >= 2"),
    "a disjunction to show": ("x > 1 or y > 2", "x + y > 3"),
    "a guard": ("x <= 0 or ln(x) < x",),
    "a conditional": ("(if a <= b then a else b) <= t", "a <= t or b <= t"),
    "an equation": ("x*y <= 1/4", "x + y = 1"),
    "a disequation": ("x^2 + x + 1 != 0",),
    "products of facts": ("a*c <= b*d", "0 <= a <= b; 0 <= c <= d"),
    "a ratio": ("(1 + t)/(3 + t) <= (1 + s)/(3 + s)", "0 <= t <= s"),
    "a divisor whose factors have no evident sign": ("tanh(3j) < 1", "", "j"),
    "a constant quotient in an exponent": ("exp(z + 1/(1 + e)) = exp(z)*exp(1/(1 + e))",),
    "a case that clashes": (
        "(pi*(e + k)^2)^(y*k) = pi^(y*k)*((e + k)^2)^(y*k)",
        "k != 0; y > 0; (pi*(e + k)^2)^(y*k) >= 0; ((e + k)^2)^(y*k) >= 0",
        "k",
    ),
    "a square": ("2*sqrt(a*b) <= 3a + b/3", "a >= 0; b >= 0"),
    "roots": ("sqrt(a + b) <= sqrt(a) + sqrt(b)", "a >= 0; b >= 0"),
    "a root of the unknown": ("x <= 2a + b^2", "a >= 0; b >= 0; x >= 0; x <= a + b*sqrt(x)"),
    "bounds from squares": ("x*y*z < 8", "x^2 + y^2 + z^2 < 4"),
    "symbolic powers": ("(x*y)^(1/k) <= y^(2/k)", "0 < x <= y; k >= 1"),
    "a power of zero": ("x^k <= 1", "0 <= x <= 1; k >= 0"),
    "bases that may be 0": ("(a + b)^k <= (a + 1)^k", "a + b >= 0; b <= 1; k > 0"),
    "a maximum of powers": ("a^(1/k)*b^(1 - 1/k) <= max(a, b)", "a > 0; b > 0; k >= 1"),
    "high powers": ("(x + y)^40 <= (x + y + 1)^41", "x > 0; y > 0"),
    "a tangent": ("ln(x) <= x/e", "x > 0"),
    "a sample size": ("d*ln(n/d) <= n*t", "d >= 1; 0 < t < 1/2; n >= 4d/t*ln(2/t)"),
    "an iterated logarithm": ("ln(ln(n)) <= n/100", "n >= 200"),
    "derivatives": ("ln(1 + x) >= x - x^2/2", "x >= 0"),
    "a tight point inside": ("exp(x) >= 1 + x + x^2/2 + x^3/6",),
    "a limit at infinity": ("(n + 1)*ln(1 + 1/n) >= 1", "n > 0"),
    "concavity": ("2^x <= 1 + x", "0 <= x <= 1"),
    "Young": ("a*b <= a^p/p + b^(p/(p - 1))*(p - 1)/p", "a > 0; b > 0; p > 1"),
    "means": ("a^4*b + b^4*c + c^4*a >= a*b*c*(a*b + b*c + c*a)", "a > 0; b > 0; c > 0"),
    "subdivision": ("exp(x) - 3*ln(1 + x) >= 0.41", "0 <= x <= 2"),
    "a ceiling": ("ceil(x) <= 3x", "x >= 1/3"),
    "integers": ("2n + 1 <= 2m", "n < m", "n m"),
    "a rounded logarithm": ("2^floor(log2(x)) > x/2", "x > 0"),
    "a constant": ("e^pi > pi^e",),
    "a sine": ("sin(x) <= x", "x >= 0"),
    "a hyperbolic tangent": ("tanh(x) <= x", "x >= 0"),
    "a factorial": ("factorial(n) >= (n/e)^n", "n >= 1", "n"),
    "a binomial": ("binom(n, k) <= 2^n", "0 <= k <= n", "n k"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_step_is_proved_without_z3(kind):
    assert not prove(goal_of(*KINDS[kind])).needs_solver


@pytest.mark.parametrize(
    "given",
    [
        "a < b; b < a",
        "ln(x) > x",
        "x > 0; y > 0; x^k > y^k; x < y; k > 0",
        "8 < 2^n < 16",
        "abs(x - m) < t; (x - m)^2 >= t^2",
    ],
)
def test_contradictory_premises_prove_false(given):
    goal = goal_of("1 <= 2", given, "n" if "2^n" in given else "")
    assert not prove(Goal(goal.variables, goal.premises, FALSE)).needs_solver


@pytest.mark.parametrize(
    "problem",
    [
        ("ln(1 + x) >= x - x^2/3", "x >= 0"),
        ("x/x = 1",),
        ("x^k <= y^k", "0 < x <= y"),
        ("ceil(x) <= 2x", "x > 0"),
        ("sqrt(a*b) <= (a + b)/2", "a*b >= 0"),
    ],
)
def test_the_search_gives_up_on_a_false_or_undefined_claim(problem):
    search = Prover(goal_of(*problem))
    assert search.advance(SECONDS) is None
    assert search.exhausted


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("sqrt(L/n) <= eps", "eps > 0; L > 0; n >= L/eps^2"),
        ("(z/a)^0.5 <= m", "a >= z/m^2; z > 0; m > 0"),
        ("exp(ln(L/n)/2) <= eps", "L > 0; eps > 0; n*eps*eps >= L"),
    ],
)
def test_names_order_and_spelling_do_not_matter(claim, given):
    assert not prove(goal_of(claim, given)).needs_solver


def test_irrelevant_hypotheses_do_not_matter():
    noise = [f"ln(1 + v{k}^2) <= v{k + 1}*exp(v{k}); v{k} <= {k + 1}" for k in range(18)]
    given = ";".join([*noise, "0 <= x <= 1", "v0 <= x + 5"])
    assert not prove(goal_of("exp(x) <= 1 + x + x^2", given)).needs_solver


def test_a_paused_search_finds_the_same_proof():
    goal = goal_of(*KINDS["derivatives"])
    paused = Prover(goal)
    while (proof := paused.advance(0.001)) is None:
        assert not paused.exhausted
    assert to_json(proof) == to_json(Prover(goal).advance(SECONDS))


@pytest.mark.parametrize(
    ("hint", "trace"),
    [
        (Split(x, number(7)), x < 7),
        (Cases((x <= 7, x >= 7)), x <= 7),
        (UseFact(x * y <= 7 * x * y), x * y <= 7 * x * y),
        (Substitute(u, 7 * x * y), 7 * x * y),
    ],
)
def test_a_hint_is_followed(hint, trace):
    goal = goal_of("ln(1 + x*y) >= x*y - (x*y)^2/2", "x > 0; y > 0")
    proof = Prover(goal, [hint]).advance(SECONDS)
    check_proof(goal, proof)
    assert ["number", "7"] in to_json(proof)["terms"]
    assert repr(trace) in repr(proof)


@pytest.mark.parametrize("hint", [UseFact(x >= 5), Cases((x <= 1, x >= 2))])
def test_a_wrong_hint_is_neither_believed_nor_fatal(hint):
    assert Prover(goal_of("x >= 1", "x > 0"), [hint]).advance(SECONDS) is None
    prove(goal_of("ln(x) < x", "x > 0"), [hint])


def test_the_remaining_subgoal_is_the_part_that_is_hard():
    # True, but the prover knows nothing of divisibility.
    goal = goal_of("x^2 >= 0 and binom(2n, n) != 7", "n >= 0", "n")
    search = Prover(goal)
    while search.remaining is None:
        assert search.advance(0.01) is None
    assert Op.BINOM in {part.op for part in subterms(search.remaining)}
    assert x not in search.remaining.free
