"""Repairs, the ends of chains, and unused hypotheses."""

import json

import pytest
from click.testing import CliRunner

import boundcheck
from boundcheck.cli.group import boundcheck as group
from boundcheck.logic.printing import show

AMPLE = 60


@pytest.mark.parametrize(
    ("claim", "assume", "integers", "kind", "text"),
    [
        ("(x + y)^2 <= x^2 + y^2", [], [], "factor", "true with a factor of 2 on the right"),
        ("x^2 + 1 >= 3x", [], [], "factor", "true with a factor of 3/2 on the left"),
        ("x + 1 = 3x + 3", [], [], "factor", "true with a factor of 1/3 on the right"),
        ("x^2 <= x", ["x > 0"], [], "range", "true if x <= 1"),
        ("x < x^2", ["x > 0"], [], "range", "true if x > 1"),
        ("10n + 3 <= n^2", ["n >= 1"], ["n"], "threshold", "true if n >= 11"),
        ("1/(n - 1) >= 0", ["n >= 1"], ["n"], "threshold", "true if n >= 2"),
    ],
)
def test_each_repair_is_true(claim, assume, integers, kind, text):
    (step,) = boundcheck.prove(claim, assume, integers, repair=AMPLE).steps
    assert (kind, text) in [(repair.kind, repair.text) for repair in step.repairs]
    assert not step.ok
    for repair in step.repairs:
        if repair.kind == "factor":
            assert boundcheck.prove(show(repair.formula), assume, integers, timeout=AMPLE)
        else:
            assert boundcheck.prove(claim, [*assume, show(repair.formula)], integers, timeout=AMPLE)


@pytest.mark.parametrize("assume", ["0 < x < 1", "0 <= x <= 1"])
def test_a_range_that_leaves_nothing_or_one_point_is_no_repair(assume):
    (step,) = boundcheck.prove("x^2 - x >= 0", [assume], repair=AMPLE).steps
    assert step.verdict == "refuted"
    assert not step.repairs


@pytest.mark.parametrize(
    ("chain", "ends"),
    [
        ("1 <= 3 < 2 = 2", {"statement": "1 < 2", "verdict": "proved"}),
        ("2 >= 1 >= 3", {"statement": "2 >= 3", "verdict": "refuted", "witness": {}}),
        ("1 <= 0 >= -1", None),
        ("1 <= 0, 2 <= 3", None),
    ],
)
def test_the_ends_of_a_broken_chain(check_text, chain, ends):
    steps = check_text(f"lemma a\n show {chain}", repair=AMPLE).to_json()["lemmas"][0]["steps"]
    assert [step.get("ends") for step in steps if step["verdict"] == "refuted"] == [ends]


def test_a_chain_of_expectations_has_ends_and_repairs(check_text):
    text = "lemma a\n random X\n assume X >= 0\n show E[X] <= E[X/2] <= E[2*X]"
    broken, _ = check_text(text, repair=AMPLE).lemma("a").steps
    assert broken.ends.evidence.verdict == "proved"
    assert "true with a factor of 2 on the right" in [each.text for each in broken.repairs]


@pytest.mark.parametrize(("size", "offered"), [(2, True), (0, False)])
def test_a_repair_draws_on_an_inherited_event_only_if_its_use_is_proved(check_text, size, offered):
    text = f"""
        lemma tail
          real x, n
          assume n >= 1
          cite "a book" with probability 1/2: x <= 2
          show x <= 3
        lemma a
          real x
          use tail(n = {size}) with probability 1/2
          show x <= 1
    """
    repairs = check_text(text, repair=AMPLE).lemma("a").steps[-1].repairs
    assert any(each.kind == "factor" for each in repairs) == offered


def test_json_has_no_advice_unless_it_is_asked_for():
    def lemma(*options):
        arguments = ["prove", "2 <= 1", "--json", *options]
        return json.loads(CliRunner().invoke(group, arguments).stdout)["lemmas"][0]

    assert "repairs" not in lemma()["steps"][0]
    assert lemma()["unused"] is None
    assert lemma(f"--repair={AMPLE}")["steps"][0]["repairs"][0]["value"] == "2"


def unused(results, name="a"):
    return [premise.statement for premise in results.lemma(name).unused]


def test_a_hypothesis_that_gives_only_a_sign_or_a_domain_is_used(check_text):
    text = """
        lemma a
          real x, y, z
          assume 0 < x < 1, y > 0, z > 3
          cite "source": y < z
          show sqrt(x)*y >= 0
    """
    assert unused(check_text(text, unused=True)) == ["x < 1", "z > 3", "y < z"]


def test_of_two_that_would_each_do_one_is_kept(check_text):
    text = "lemma a\n real x\n assume x > 1, x > 2\n show x > 0"
    assert unused(check_text(text, unused=True)) == ["x > 2"]


def test_a_hypothesis_that_a_used_lemma_needs_is_used(check_text):
    text = """
        lemma b
          real x
          assume x > 5
          show x^2 >= 0
        lemma a
          real x
          assume x > 5, x < 9
          use b
          show x^2 >= 0
    """
    results = check_text(text, unused=True)
    assert (unused(results, "b"), unused(results)) == (["x > 5"], ["x < 9"])


def test_a_lemma_that_is_not_proved_is_not_tested(check_text):
    assert (
        check_text("lemma a\n real x\n assume x > 1\n show x > 2", unused=True).lemmas[0].unused
        is None
    )
