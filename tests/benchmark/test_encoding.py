"""The peers must be asked the question that boundcheck is asked."""

import pytest

from boundcheck.benchmark.encoding import encode
from boundcheck.benchmark.peers import PEERS, ask
from boundcheck.benchmark.problems import read_set


@pytest.fixture
def reply(write):
    def reply(peer, premise, claim):
        pytest.importorskip(peer)
        lines = ['note "expected: proved"', "real x", "int n", f"assume {premise}", f"show {claim}"]
        (problem,) = read_set(str(write("\n  ".join(["lemma one", *lines])))).problems
        return ask(peer, encode(problem.goal, PEERS[peer].dialect), 60)[0]

    return reply


@pytest.mark.parametrize("peer", PEERS)
@pytest.mark.parametrize(
    ("premise", "claim"),
    [
        ("x = 8", "x^(-2/3) = 1/4"),
        ("x = -2", "x^3 = -8 and x^0 = 1"),
        ("x = 9", "sqrt(x) = 3"),
        ("x = -3/2", "floor(x) = -2 and ceil(x) = -1 and abs(x) = 3/2"),
        ("x = 2", "max(1, x, 0) = 2 and min(3, x, 1) = 1"),
        ("0 < n < 2", "n/2 = 0.5"),
        ("1/x >= 0", "x > 0"),
        ("sqrt(x) <= 1", "x >= 0"),
    ],
)
def test_a_fact_is_proved_and_its_negation_is_refuted(reply, peer, premise, claim):
    assert reply(peer, premise, claim) == "unsat"
    assert reply(peer, premise, f"not ({claim})") == "sat"


@pytest.mark.parametrize(
    ("premise", "claim"),
    [
        ("x = 0, n = 0", "x^n = 1"),
        ("x = 0, n = 2", "x^n = 0"),
        ("x = -2, n = 3", "x^n < 0"),
        ("x = -2, n = 2", "x^n > 0"),
        ("x = 1", "ln(x) = 0"),
    ],
)
@pytest.mark.parametrize("peer", PEERS)
def test_symbolic_powers_and_logarithms_keep_their_meaning(reply, peer, premise, claim):
    assert reply(peer, premise, claim) == "unsat"
