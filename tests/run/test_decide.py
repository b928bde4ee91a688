"""Deciding one goal, in this process, with searches that misbehave."""

import time

import pytest

from boundcheck.goals.obligations import Obligation
from boundcheck.goals.verdicts import Verdict
from boundcheck.kernel.proofs import Evident
from boundcheck.logic.goal import Goal
from boundcheck.logic.terms import apply, number, variable
from boundcheck.run import decide as deciding
from boundcheck.run.decide import decide
from boundcheck.run.race import Lane, race
from boundcheck.run.tasks import Task

x = variable("x")
AMPLE = 60


def task(claim, *premises, **details):
    return Task(Obligation(Goal((x,), premises, claim)), AMPLE, **details)


def search_that(finds):
    class Search:
        exhausted, tried, remaining = True, (), None
        example, samples_held, tightest = None, 0, None

        def __init__(self, goal, hints=()):
            self.goal = goal

        def advance(self, seconds):
            return finds(self.goal)

    return Search


@pytest.fixture
def no_refuter(monkeypatch):
    monkeypatch.setattr(deciding, "Refuter", search_that(lambda goal: None))


def test_a_false_certificate_is_unknown(monkeypatch, no_refuter):
    monkeypatch.setattr(deciding, "Prover", search_that(lambda goal: Evident(goal.claim)))
    evidence = decide(task(x > 1, x > 0)).evidence
    assert evidence.verdict is Verdict.UNKNOWN
    assert "the kernel rejected" in evidence.notes[0]


@pytest.mark.parametrize("value", [2, -1])
def test_a_false_witness_is_unknown(monkeypatch, value):
    monkeypatch.setattr(deciding, "Prover", search_that(lambda goal: None))
    monkeypatch.setattr(deciding, "Refuter", search_that(lambda goal: {x: number(value)}))
    evidence = decide(task(x > 1, x > 0)).evidence
    assert evidence.verdict is Verdict.UNKNOWN
    assert "the kernel rejected" in evidence.notes[0]


def test_a_crash_in_one_search_leaves_the_other(monkeypatch):
    monkeypatch.setattr(deciding, "Prover", search_that(lambda goal: 1 / 0))
    assert decide(task(x > 1, x > 0)).evidence.verdict is Verdict.REFUTED


def test_exhausted_searches_end_the_attempt(monkeypatch, no_refuter):
    monkeypatch.setattr(deciding, "Prover", search_that(lambda goal: 1 / 0))
    evidence = decide(task(x > 0, x > 1)).evidence
    assert not evidence.out_of_time
    assert "ZeroDivisionError" in evidence.notes[0]


def test_a_long_lemma_tries_without_its_facts_however_busy_the_machine(monkeypatch):
    given = []

    class Starved(deciding.Prover):
        def advance(self, seconds):
            given.append(self._goal.premises)
            return super().advance(seconds) if len(given) >= 3 else None

    monkeypatch.setattr(deciding, "Prover", Starved)
    monkeypatch.setattr(time, "process_time", lambda: 0.0)
    facts = tuple(x > -n for n in range(1, 30))
    assert decide(task(x >= 0, x > 0, facts=facts)).evidence.verdict is Verdict.PROVED
    assert given[:3] == [(x > 0,)] * 3


def test_a_proof_needs_a_point(no_refuter):
    evidence = decide(task(x > 1, x > 1, seek_point=False)).evidence
    assert evidence.verdict is Verdict.UNKNOWN
    assert evidence.lacks_point


def test_a_candidate_point_is_checked(no_refuter):
    points = ({x: number(0)}, {x: number(5)})
    evidence = decide(task(x > 1, x > 1, candidates=points)).evidence
    assert evidence.instance.point == points[1]


@pytest.mark.parametrize(("premise", "share"), [(x > 0, 1), (apply("f", [x]) > 0, 0.1)])
def test_the_time_for_a_step_that_follows_from_unproved_ones(
    monkeypatch, no_refuter, premise, share
):
    now, prover = [0.0], deciding.Prover
    monkeypatch.setattr(time, "perf_counter", lambda: now[0])

    def stuck_without_the_doubt(goal, hints=()):
        if doubt in goal.premises:
            return prover(goal)
        search = search_that(None)(goal)
        search.exhausted = False
        search.advance = lambda seconds: now.append(now.pop() + seconds)
        return search

    doubt = x > 3
    monkeypatch.setattr(deciding, "Prover", stuck_without_the_doubt)
    asked = task(x > 2, premise, doubts=(x < 9, doubt), seek_point=False)
    assert decide(asked).evidence.follows_from == (doubt,)
    assert now[0] == pytest.approx(share * AMPLE, abs=0.5)


def test_time_is_shared_in_growing_slices(monkeypatch):
    now, slices = [0.0], {"prover": [], "refuter": []}
    monkeypatch.setattr(time, "perf_counter", lambda: now[0])

    def lane(name, share, first_slice):
        class Endless:
            exhausted = False

            def advance(self, seconds):
                slices[name].append(seconds)
                now[0] += seconds

        return Lane(name, Endless, lambda found: found, share, first_slice)

    assert race([lane("prover", 3, 0.02), lane("refuter", 1, 0.01)], 10) is None
    assert now[0] == pytest.approx(10)
    assert (slices["prover"][0], slices["refuter"][0]) == (0.02, 0.01)
    assert 6.5 < sum(slices["prover"]) < 8.5
    assert len(slices["prover"]) < 20
