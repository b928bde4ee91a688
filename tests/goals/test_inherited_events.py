"""An event that a `use` takes over stands only if that `use` is proved."""

import json

import pytest

from boundcheck.export.replay import replay

SOURCE = """
const least = 100
lemma large
  real x, n, δ
  assume n >= 100, 0 < δ < 1
  cite "a source" with probability 1 - δ: x <= 1/10
  show x <= 1
lemma direct
  real x, n, δ
  assume n >= least, 0 < δ < 1
  use large with probability 1 - δ
  show x <= 1/10
  show x <= 1/5
  show x ≲ n
  show x <= n or x >= 1/10
lemma nested
  real x, n, δ
  assume n >= least, 0 < δ < 1
  use direct with probability 1 - δ
  show x <= 1/4
lemma cited_too
  real x, n, δ
  assume n >= least, 0 < δ < 1
  use large with probability 1 - δ
  cite "another source": x <= 1/10
  show x <= 1/5
"""
CLASHES = """
lemma clashing
  real x, n, δ
  assume n >= 1, 0 < δ < 1, x >= 1
  use large with probability 1 - δ
  show x <= 1/5
lemma budget
  real x, δ
  assume 0 < δ < 1, x >= 1
  cite "a source" with probability 1 - δ: x <= 0
  show x <= 1/5
  show with probability 1 - δ/2
"""
BROKEN = SOURCE.replace("least = 100", "least = 1")


def shows(steps):
    return [str(each.verdict) for each in steps if each.step.kind == "show"]


@pytest.fixture
def export(run_command, tmp_path):
    def export(text):
        (tmp_path / "a.bound").write_text(text, "utf-8")
        run_command("export", tmp_path / "a.bound", "--to", "certificates", "-o", tmp_path / "out")
        return tmp_path / "out"

    return export


def replayed(folder):
    return {key.name: steps for key, steps in replay(folder).lemmas.items()}


def test_events_stand_where_the_other_lemma_applies(check_text):
    results = check_text(SOURCE)
    assert {str(results.lemma(name).verdict) for name in ("direct", "nested")} == {"proved"}


def test_a_step_that_needs_the_event_rests_on_the_use(check_text):
    results = check_text(BROKEN + CLASHES)
    assert shows(results.lemma("direct").steps) == ["unknown", "unknown", "unknown", "proved"]
    assert shows(results.lemma("cited_too").steps) == ["proved"]
    for name in ("nested", "clashing"):
        *_, last = results.lemma(name).steps
        assert str(last.verdict) == "unknown"
        assert "with probability" in last.rests_on[0].statement


def test_an_event_is_needed_by_the_use_that_takes_it_over(check_text):
    text = """
        lemma source
          real x
          cite "a source" with probability 1/2: x <= 1/10
          show x <= 1
        lemma user
          real x
          use source with probability 1/2
          show x <= 2
    """
    assert check_text(text, unused=True).lemma("user").unused == ()


def test_replay_agrees_with_check(export):
    lemmas = replayed(export(BROKEN + CLASHES))
    assert not any(step.fault for steps in lemmas.values() for step in steps)
    assert shows(lemmas["direct"]) == ["unknown", "unknown", "unknown", "proved"]
    assert shows(lemmas["budget"]) == ["vacuous", "refuted"]


def test_replay_rejects_a_proof_from_the_event_of_an_unconfirmed_use(export):
    path = export(SOURCE) / "certificates.json"
    data = json.loads(path.read_text("utf-8"))
    direct = next(each for each in data["lemmas"] if each["name"] == "direct")
    use = next(each for each in direct["steps"] if each["kind"] == "use")
    use |= {"verdict": "unknown", "goals": [{"verdict": "unknown"}]}
    path.write_text(json.dumps(data), "utf-8")
    lemmas = replayed(path)
    assert shows(lemmas["direct"])[:3] == ["unknown"] * 3
    assert shows(lemmas["nested"]) == ["unknown"]
