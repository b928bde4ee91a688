"""The quick form of the hunt, and proof that it would notice a fault."""

import os
import signal
import sys
import time
from collections import Counter

import pytest
from click.testing import CliRunner

from boundcheck.hunt import readers, supervision, trials
from boundcheck.hunt.__main__ import main
from boundcheck.hunt.trials import Hunt, Outcome
from boundcheck.kernel import check
from boundcheck.kernel.proofs import Evident
from boundcheck.logic import domains, scope
from boundcheck.logic.domains import Requirement
from boundcheck.logic.intervals import POSITIVE
from boundcheck.logic.terms import FALSE, TRUE, Op

needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="the child must inherit a patch")


def test_no_wrong_verdict_and_no_crash():
    outcomes = [*map(Hunt(seed=0).run, range(200))]
    assert [fault for _, fault in outcomes if fault] == []
    counts = sum((more for more, _ in outcomes), Counter())
    # Goals that are evident are proved with no search, however slow the machine.
    assert counts["proved"] > 25
    assert counts["points that agree"] > 300
    assert counts["models that agree"] > 0


@pytest.mark.parametrize(("name", "text"), readers.SAMPLES, ids=dict(readers.SAMPLES))
def test_the_files_are_sound_before_they_are_damaged(name, text):
    assert readers.read_and_plan(name, text)


@pytest.fixture
def without_search(monkeypatch):
    monkeypatch.setattr(trials, "_PROVER_SECONDS", 0)
    monkeypatch.setattr(trials, "_REFUTER_SHARE", 0)
    monkeypatch.setattr(trials, "_READER_SHARE", 0)


def first_catch():
    """The first trial that shows a wrong verdict."""
    hunt = Hunt(seed=0)
    for trial in range(3000):
        if (fault := hunt.run(trial).fault) and "WrongVerdict" in fault.kind:
            return trial
    return None


@pytest.mark.usefixtures("without_search")
def test_it_notices_a_kernel_that_forgets_domains(monkeypatch):
    for module in (check, trials):
        monkeypatch.setattr(module, "obligation", lambda goal: goal.claim)
    assert first_catch() is not None


@needs_fork
@pytest.mark.usefixtures("without_search")
def test_the_command_reports_a_kernel_that_takes_weak_for_strict(monkeypatch):
    monkeypatch.setitem(scope._DIFFERENCES, Op.GE, POSITIVE)
    result = CliRunner().invoke(main, ["--goals", "1", "--first", str(first_catch())])
    assert result.exit_code == 1
    assert "proved, but it fails at" in result.stdout


@pytest.mark.usefixtures("without_search")
def test_it_notices_a_kernel_that_forgets_domains_under_binders(monkeypatch):
    monkeypatch.setattr(trials, "_STRUCTURED_SHARE", 1)
    monkeypatch.setattr(domains, "_for_all", lambda binder, need: Requirement(need.subterm, TRUE))
    monkeypatch.setattr(trials, "_PROVER_SECONDS", 0.01)
    assert first_catch() is not None


@pytest.mark.usefixtures("without_search")
def test_it_counts_the_proofs_that_the_kernel_rejects(monkeypatch):
    monkeypatch.setattr(trials, "_search", lambda *_: Evident(FALSE))
    counts, fault = next(each for each in map(Hunt(seed=0).run, range(20)) if each.fault)
    assert counts["proofs rejected"] == 1
    assert fault.kind.startswith("RejectedProof")


@needs_fork
@pytest.mark.parametrize(
    ("mishap", "grace", "counted"),
    [
        (lambda: os.kill(os.getpid(), signal.SIGKILL), 100, "hangs: 0, aborts: 1"),
        (lambda: time.sleep(600), 0.4, "hangs: 1, aborts: 0"),
    ],
)
def test_the_command_outlives_a_trial_that_aborts_or_hangs(monkeypatch, mishap, grace, counted):
    def run(hunt, trial):
        hunt.announce(f"goal {trial}")
        if trial == 1:
            mishap()
        return Outcome(Counter(goals=1), None)

    monkeypatch.setattr(Hunt, "run", run)
    monkeypatch.setattr(supervision, "_GRACE_FACTOR", grace)
    result = CliRunner().invoke(main, ["--goals", "4", "--seed", "7"])
    assert result.exit_code == 1
    assert "goal 1\n  to repeat: --seed 7 --first 1 --goals 1" in result.stdout
    assert f"goals: 4, faults: 1, proofs rejected: 0, {counted}" in result.stdout
