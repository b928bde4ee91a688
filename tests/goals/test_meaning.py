"""The meaning of each kind of line, from a file to its verdicts."""

import pytest

POSITIVE = """
lemma positive
  real x
  int n
  assume n >= 1
  cite "a theorem": x >= n
  show x > 0
"""


def verdicts(results, name="a"):
    return [str(step.verdict) for step in results.lemma(name).steps]


def test_a_refuted_step_hides_no_later_witness(check_text):
    results = check_text("lemma a\n real x\n have x > 1\n show x > 0")
    assert verdicts(results) == ["refuted", "refuted"]


def test_a_step_that_holds_anyway_is_proved_below_a_false_one(check_text):
    results = check_text("lemma a\n real x\n assume x > 1\n have x < 0\n show x > 0")
    assert verdicts(results) == ["refuted", "proved"]


def test_a_citation_serves_only_what_stands_below(check_text):
    results = check_text('lemma a\n real x\n have x > 0\n cite "source": x > 1\n show x > 0')
    assert verdicts(results) == ["refuted", "proved", "proved"]
    above, _, below = results.to_json()["lemmas"][0]["steps"]
    assert "cited" not in above
    assert [premise["reason"] for premise in below["cited"]] == ["source"]


@pytest.mark.parametrize("keyword", ["cite", "unchecked"])
def test_a_trusted_line_must_be_defined(check_text, keyword):
    results = check_text(f'lemma a\n real x\n {keyword} "why": ln(x) > 0\n show x > 0')
    step = results.to_json()["lemmas"][0]["steps"][0]
    assert (step["verdict"], step["subterm"]) == ("undefined", "ln(x)")


def test_clashing_premises_are_named(check_text):
    results = check_text(
        """
        lemma a
          real x, y
          assume y > 0, x > 2, y < 5
          have x > 0
          cite "source": x < 1
          show x > 7
          show y > 7
        """
    )
    assert verdicts(results) == ["proved", "proved", "vacuous", "vacuous"]
    assert [each.statement for each in results.steps[-1].clash] == ["x > 2", "x < 1"]
    assert results.exit_status == 1


@pytest.mark.parametrize(
    ("erratum", "verdict"),
    [("0 < x < 1", "proved"), ("ln(x - 1) < x", "proved"), ("-1 < 0 < x", "refuted")],
)
def test_an_erratum_must_fail(check_text, erratum, verdict):
    results = check_text(f'lemma a\n real x\n assume x > 0\n erratum "why": {erratum}\n show x > 0')
    assert results.verdict == verdict


@pytest.mark.parametrize(
    ("arguments", "verdict"),
    [
        ("x = 2 + y^2, n = 2", "proved"),
        ("x = 2 + y^2, n = 0", "refuted"),
        ("x = 2 + y^2, n = 3/2", "refuted"),
        ("x = y, n = 2", "refuted"),
        ("x = 2 + 1/y^2, n = 2", "undefined"),
    ],
)
def test_use_checks_its_arguments(check_text, arguments, verdict):
    results = check_text(f"{POSITIVE}lemma a\n real y\n use positive({arguments})\n show 0 < 1")
    assert verdicts(results) == [verdict, "proved"]


def test_a_failed_use_gives_no_fact(check_text):
    results = check_text(f"{POSITIVE}lemma a\n real x\n use positive(n = 1)\n show x > 0")
    assert verdicts(results) == ["refuted", "refuted"]


def test_an_imported_lemma_is_checked_when_it_is_used(write, check_text):
    write("lemma bad\n real x\n show x > 0\nlemma unused\n show 2 < 1", "library.bound")
    results = check_text('import "library.bound"\nlemma a\n real x\n use bad\n show x > -1')
    assert verdicts(results) == ["proved", "refuted"]
    assert [(each.name, each.verdict) for each in results.dependencies] == [("bad", "refuted")]


def test_what_follows_only_from_unproved_steps_rests_on_them(check_text):
    # True because pi is irrational, which the prover does not know.
    hard = "sin(n)^2 + sin(n^2 + 1)^2 > 0"
    results = check_text(
        f"""
        lemma hard
          int n
          have n < 0
          show {hard}
        lemma a
          int n
          use hard
          show {hard}
        """,
        timeout=1.5,
    )
    assert verdicts(results) == ["proved", "unknown"]
    rests_on = results.to_json()["lemmas"][1]["steps"][1]["rests_on"]
    assert [(each["lemma"], each["line"]) for each in rests_on] == [("hard", 4)]


@pytest.mark.parametrize(("value", "verdict"), [(7, "proved"), (1, "refuted"), (0, "undefined")])
def test_an_example_is_checked(check_text, value, verdict):
    results = check_text(f"lemma a\n real x\n assume 1/x < 1\n example x = {value}\n show 0 < 1")
    assert verdicts(results) == [verdict, "proved"]
