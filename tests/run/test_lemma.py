"""What a lemma's steps cost one another."""

import pytest

from boundcheck.logic.terms import variable
from boundcheck.run import lemma, pool
from boundcheck.run.facts import FactIndex

FAULTY_SEARCH = """
import os, time
from boundcheck.run import decide as real
from boundcheck.run.tasks import Examples

def decide(task):
    claim = repr(task.obligation.goal.claim)
    if "666" in claim:
        os.abort()
    if "777" in claim:
        time.sleep(1000)
    return real.decide(task)

def disagree(goal, count, start):
    return Examples(count, {"x": "3"})
"""


@pytest.fixture
def faulty(write, monkeypatch):
    pool.stop_workers()
    monkeypatch.syspath_prepend(write(FAULTY_SEARCH, "faulty.py").parent)
    monkeypatch.setattr(lemma, "DECIDE", "faulty:decide")
    monkeypatch.setattr(lemma, "TRY_EXAMPLES", "faulty:disagree")
    yield
    pool.stop_workers()


def test_a_crashed_or_stuck_worker_costs_one_step(faulty, check_text):
    text = "lemma a\n have 1 < 666\n have 1 < 2\n have 1 < 777\n show 2 < 1"
    steps = check_text(text, timeout=2).to_json()["lemmas"][0]["steps"]
    assert [step["verdict"] for step in steps] == ["unknown", "proved", "unknown", "refuted"]
    assert "crashed" in steps[0]["notes"][0]
    assert "overran" in steps[2]["notes"][0]


def test_a_disagreement_with_the_cross_check_fails_the_run(faulty, check_text):
    results = check_text("lemma a\n real x\n show x < x + 1", examples=5)
    assert results.exit_status == 1
    assert not results.lemmas[0]
    assert "cross-check fails at x = 3" in str(results)


def test_a_point_is_sought_once_for_each_set_of_premises(check_text, monkeypatch):
    tasks, search = [], lemma.LemmaCheck._search
    monkeypatch.setattr(
        lemma.LemmaCheck, "_search", lambda self, task: tasks.append(task) or search(self, task)
    )
    assert check_text("lemma a\n real x\n assume x > 3\n have x > 2\n have x > 1\n show x > 0")
    assert [task.instance is None for task in tasks] == [True, False, False]


def test_a_long_lemma_offers_few_facts_but_the_related_ones():
    index, x, y = FactIndex(), variable("x"), variable("y")
    index.add(y > 0)
    for bound in range(5000):
        index.add(x > bound)
    offered = index.relevant_to(x + y > 0)
    assert len(offered) <= 40
    assert {y > 0, x > 4999} <= set(offered)


def test_a_claim_that_is_already_a_fact_is_offered_that_fact_alone():
    index, x = FactIndex(), variable("x")
    for bound in range(100):
        index.add(x > bound)
    assert index.relevant_to(x > 7) == (x > 7,)


def test_a_repeated_premise_that_is_not_evident_is_searched_for(check_text):
    premise = "not (forall k: (k > 0 implies f(k) > 1) and 1/f(k) > 0)"
    text = f"lemma a\n real f(k), x\n assume x > 0, {premise}\n example x = 1, f = k -> 1\n"
    assert check_text(text + f" have x > -1\n show {premise}").verdict == "proved"
