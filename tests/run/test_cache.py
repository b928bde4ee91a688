"""The cache spares searches, and nothing in it or about it can change a verdict."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from boundcheck.logic.terms import Sort, number, variable
from boundcheck.run import cache, lemma
from boundcheck.run.digests import digest

EVERY_VERDICT = """
lemma true_one
  real x
  assume x > 1
  show x < x^2
lemma false_one
  real x
  assume x > 0
  show x < x^2
lemma undefined_one
  real x
  show x/x <= 2
lemma vacuous_one
  real x
  assume x > 1, x < 0
  show x < x^2
"""
VERDICTS = ["proved", "refuted", "undefined", "vacuous"]


@pytest.fixture
def searched(monkeypatch):
    """The claims that were searched for."""
    claims, search = [], lemma.LemmaCheck._search

    def counting(self, task):
        claims.append(task.obligation.goal.claim)
        return search(self, task)

    monkeypatch.setattr(lemma.LemmaCheck, "_search", counting)
    return claims


def verdicts(results):
    return [each.verdict for each in results.lemmas]


def entries(folder):
    return sorted(folder.rglob("*.json"))


def test_a_warm_check_searches_nothing_and_gives_the_same_evidence(check_text, searched):
    cold = check_text(EVERY_VERDICT)
    searched.clear()
    warm = check_text("# moved down a line\n" + EVERY_VERDICT.replace("x < x^2", "x<x²"))
    assert not searched
    assert verdicts(warm) == VERDICTS
    assert [step.witness for step in warm.steps] == [step.witness for step in cold.steps]
    assert all(step.cached for step in warm.steps)
    assert not any(step.cached for step in cold.steps)


def test_an_edit_leaves_the_steps_below_it_cached(check_text, searched):
    text = "lemma a\n real x, y\n assume x > 1\n have x > {}\n have y^2 >= 0\n show x + y^2 > 1"
    check_text(text.format("0"))
    searched.clear()
    assert check_text(text.format("-1"))
    assert len(searched) == 1


def test_a_proof_survives_an_edit_to_a_premise_that_it_does_not_use(check_text, searched):
    text = "lemma a\n real x, y, z\n assume x > 1, z > 0, y > {}\n have x^2 > 1\n show x^3 > x"
    check_text(text.format(0))
    searched.clear()
    assert check_text(text.format(10**6))
    assert len(searched) == 1  # for a new point


def test_one_goal_may_have_other_proofs_in_other_lemmas(check_text, searched):
    lemma = "lemma {}\n real x\n assume x > 2\n have x^2 >= {}*x\n show x^4 > x\n"
    text = lemma.format("a", 1) + lemma.format("b", 2)
    assert check_text(text)
    searched.clear()
    assert check_text(text)
    assert not searched


def test_a_proof_that_needed_an_edited_step_is_not_reused(check_text):
    text = "lemma a\n real x\n assume x > {}\n have x > 2\n show x^2 > 4"
    assert check_text(text.format(2))
    assert [step.verdict for step in check_text(text.format(1)).steps] == ["refuted", "refuted"]


def test_unknown_is_not_kept(check_text, cache_folder):
    assert check_text("lemma a\n real x\n show x < x + 1", timeout=1e-9).verdict == "unknown"
    assert not entries(cache_folder)


def test_without_the_cache_nothing_is_read_or_written(check_text, cache_folder):
    check_text(EVERY_VERDICT, cache=False)
    assert not cache_folder.exists()
    check_text(EVERY_VERDICT)
    assert not any(step.cached for step in check_text(EVERY_VERDICT, cache=False).steps)


def test_any_entry_in_the_place_of_any_other_changes_no_verdict(check_text, cache_folder):
    check_text(EVERY_VERDICT)
    for content in {path.read_bytes() for path in entries(cache_folder)}:
        for path in entries(cache_folder):
            path.write_bytes(content)
        assert verdicts(check_text(EVERY_VERDICT)) == VERDICTS


def without_point(content):
    return content.replace(b'"values":[[', b'"values":[],"lost":[[')


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: b"\xff\x00" + content,
        lambda content: b"[" * 100_000,
        lambda content: content.replace(b'"given":[', b'"given":[0,'),
        lambda content: content.replace(b'"number","', b'"number","-7'),
        without_point,
    ],
)
def test_a_damaged_entry_is_a_miss_and_is_replaced(check_text, cache_folder, searched, damage):
    check_text(EVERY_VERDICT)
    for path in entries(cache_folder):
        path.write_bytes(damage(path.read_bytes()))
    assert verdicts(check_text(EVERY_VERDICT)) == VERDICTS
    searched.clear()
    check_text(EVERY_VERDICT)
    assert not searched


def test_a_folder_that_cannot_be_written_is_no_error(check_text, write, monkeypatch):
    monkeypatch.setenv("BOUNDCHECK_CACHE_DIR", str(write("", "a_file") / "cache"))
    assert verdicts(check_text(EVERY_VERDICT)) == VERDICTS


def test_a_read_only_cache_still_serves(check_text, monkeypatch):
    def refuse(*arguments, **options):
        raise PermissionError

    check_text(EVERY_VERDICT)
    monkeypatch.setattr(os, "utime", refuse)
    monkeypatch.setattr(cache, "_write_atomically", refuse)
    steps = check_text(EVERY_VERDICT + "lemma new_one\n show 1 < 2").steps
    assert [step.cached for step in steps] == [True, True, True, True, False]


def test_a_write_that_stops_midway_leaves_the_old_entry(tmp_path, monkeypatch):
    def half(path, content):
        path.write_text("ne")
        raise OSError("no space left")

    (entry := tmp_path / "entry.json").write_text("old")
    monkeypatch.setattr(type(entry), "write_bytes", half)
    with pytest.raises(OSError, match="no space"):
        cache._write_atomically(entry, b"new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_concurrent_runs_share_a_folder(write, run_command, check_text, searched):
    write(EVERY_VERDICT)
    with ThreadPoolExecutor() as pool:
        runs = list(
            pool.map(lambda _: run_command("check", "paper.bound", "--json", "--jobs=1"), "ab")
        )
    for run in runs:
        assert [each["verdict"] for each in json.loads(run.stdout)["lemmas"]] == VERDICTS
    check_text(EVERY_VERDICT)
    assert not searched


def test_only_its_own_idle_files_are_swept(check_text, cache_folder):
    check_text("lemma a\n show 1 < 2")
    idle = entries(cache_folder)
    (foreign := idle[0].with_name("notes.json")).touch()
    for path in idle[0].parent.iterdir():
        os.utime(path, (0, 0))
    check_text("lemma a\n show 1 < 3")
    assert not any(path.exists() for path in idle)
    assert foreign.exists()
    assert len(entries(cache_folder)) == len(idle) + 1


def test_digests_tell_apart_what_differs():
    x, whole = variable("x"), variable("x", Sort.INT)
    values = [x, whole, x - 1, 1 - x, number(10**5000), (x, whole), ((x,), whole), {x: whole}, "x"]
    assert len(set(map(digest, values))) == len(values)
