"""The quick form of the hunt, and proof that it would notice a fault."""

import pytest
from click.testing import CliRunner

from boundcheck.hunt import readers, trials
from boundcheck.hunt.__main__ import main
from boundcheck.hunt.trials import Hunt
from boundcheck.kernel import check
from boundcheck.logic import scope
from boundcheck.logic.intervals import POSITIVE
from boundcheck.logic.terms import Op


def hunted(count):
    hunt = Hunt(seed=0)
    for trial in range(count):
        hunt.run(trial)
    return hunt


def test_no_wrong_verdict_and_no_crash():
    hunt = hunted(200)
    assert hunt.faults == {}
    # Goals that are evident are proved with no search, however slow the machine.
    assert hunt.counts["proved"] > 30
    assert hunt.counts["points that agree"] > 500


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
        hunt.run(trial)
        if any("WrongVerdict" in kind for kind in hunt.faults):
            return trial
    return None


@pytest.mark.usefixtures("without_search")
def test_it_notices_a_kernel_that_forgets_domains(monkeypatch):
    for module in (check, trials):
        monkeypatch.setattr(module, "obligation", lambda goal: goal.claim)
    assert first_catch() is not None


@pytest.mark.usefixtures("without_search")
def test_the_command_reports_a_kernel_that_takes_weak_for_strict(monkeypatch):
    monkeypatch.setitem(scope._DIFFERENCES, Op.GE, POSITIVE)
    result = CliRunner().invoke(main, ["--goals", "1", "--first", str(first_catch())])
    assert result.exit_code == 1
    assert "proved, but it fails at" in result.stdout
