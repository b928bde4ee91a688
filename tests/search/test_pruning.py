"""A pruned proof keeps what it uses, drops the rest, and still passes the kernel."""

import pytest

from boundcheck.kernel.certificate import to_json
from boundcheck.logic.printing import show


def given(results):
    (goal,) = results.steps[-1].goals
    return [show(premise) for premise in goal.evidence.certificate.goal.premises]


@pytest.mark.parametrize(
    ("lines", "needed"),
    [
        ("assume x > 0, y > 0, z > 5, y <= z\n show ln(x*y) = ln(x) + ln(y)", ["x > 0", "y > 0"]),
        ("assume x >= y, y >= 1, z >= ln(x)/x, z < 9\n show x >= 1", ["x >= y", "y >= 1"]),
        ("assume x > 0, y >= 3/x + z, z > 0\n show 1/x > 0", ["x > 0"]),
        ("assume y >= 1/x, y > 0, z > 0\n show x/x = 1", ["y >= 1/x"]),
    ],
)
def test_only_the_premises_that_a_proof_uses_are_kept(check_text, lines, needed):
    assert given(check_text(f"lemma a\n real x, y, z\n {lines}")) == needed


def test_instances_that_lead_nowhere_are_dropped(check_text):
    text = "lemma a\n real f(k), g(k), x\n assume forall k: f(k) <= g(k), g(x) <= 2{}\n"
    text += " show f(x) <= 2"
    plain, crowded = (
        check_text(text.format(more)) for more in ("", ", forall k: f(k) >= -g(k)^2 - 7, x > 3")
    )
    assert given(crowded) == given(plain)
    proofs = [each.steps[-1].goals[0].evidence.certificate.proof for each in (plain, crowded)]
    assert len(to_json(proofs[0])["nodes"]) == len(to_json(proofs[1])["nodes"])


def test_a_fact_that_is_only_cited_is_not_read_for_ranges(check_text):
    text = "lemma a\n real x, y, z\n assume x > 0, y + 1/x <= z, z <= 2*y\n show x*y >= 1"
    results = check_text(text)
    assert given(results) == ["x > 0", "y + 1/x <= z", "z <= 2*y"]
    assert [*map(show, results.steps[-1].goals[0].evidence.certificate.proof.facts)] == ["x > 0"]
