"""Each bundled experiment at a small size, and its negative control."""

import doctest
import re
from dataclasses import replace
from pathlib import Path

import pytest

from boundcheck.experiments import Outcome, registered, run

ROOT = Path(__file__).parents[2]
EXPERIMENTS = {name: each for name, each in registered().items() if name[:3] in ("zc-", "wz-")}


def a_few(cases, most):
    return cases[:: -(-len(cases) // most)]


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_no_trial_breaks_a_bound(name):
    experiment = EXPERIMENTS[name]
    result = run(replace(experiment, cases=a_few(experiment.cases, 4)), trials=1, jobs=1)
    assert result.outcome is Outcome.CONSISTENT
    assert not any(check.failures for check in result.checks)


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_the_negative_control_is_violated(name):
    experiment = EXPERIMENTS[name]
    cases = a_few(experiment.control.cases or experiment.cases, 3)
    small = [replace(case, trials=min(case.trials, 10)) for case in cases]
    control = replace(experiment.control, cases=small)
    assert run(replace(experiment, control=control), control=True, jobs=1).outcome == "violated"


def test_a_constant_set_too_small_is_noticed():
    experiment = EXPERIMENTS["zc-deviations"]
    small = replace(experiment, cases=experiment.cases[:2])
    result = run(small, set={"c_sigma": 0.001}, trials=10, jobs=1)
    violated = {check.claim.name for check in result.checks if check.outcome == "violated"}
    assert violated == {"Lemma 7", "Lemma 8"}


def test_the_algorithms_use_only_the_public_api():
    sources = "".join(file.read_text("utf-8") for file in (ROOT / "algorithms").rglob("*.py"))
    imported = set(re.findall(r"^\s*(?:from|import) (boundcheck\S*)", sources, re.MULTILINE))
    assert imported == {"boundcheck", "boundcheck.experiments"}


def test_the_manual_lists_each_experiment_and_its_example_runs():
    page = ROOT / "docs/algorithms.md"
    listed = re.findall(r"^\| `((?:zc|wz)-[\w-]+)`", page.read_text("utf-8"), re.MULTILINE)
    assert sorted(listed) == sorted(EXPERIMENTS)
    outcome = doctest.testfile(str(page), False, encoding="utf-8")
    assert outcome.attempted
    assert not outcome.failed
