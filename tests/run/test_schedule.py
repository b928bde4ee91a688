"""A run that begins on each file while the next is read."""

import pytest

from boundcheck.run.schedule import Observer, Run
from boundcheck.run.settings import Settings
from boundcheck.run.sources import read_lemmas

FILES = {
    "a.bound": 'import "c.bound"\nlemma early\n real x\n use base\n show x^2 + c >= 0',
    "b.bound": 'import "c.bound"\nlemma broken\n show 1 <\nlemma late\n use base(x = 1)',
    "c.bound": "const c = 1\nlemma base\n real x\n show c*x^2 >= 0",
}


class Finished(Observer):
    def __init__(self):
        self.names = []

    def lemma_done(self, result):
        self.names.append(result.name)


@pytest.fixture
def check_folder(write, tmp_path):
    for name, text in FILES.items():
        write(text, name)

    def check_folder(jobs, only=(), **overrides):
        with Run(Settings(timeout=60, jobs=jobs), only) as run:
            documents = read_lemmas([tmp_path], overrides, only, run.begin)
            return run.finish(documents, overrides, finished := Finished()), finished.names

    return check_folder


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_lemma_met_first_as_an_import_is_checked_once_and_in_time(check_folder, jobs):
    results, finished = check_folder(jobs)
    assert [lemma.name for lemma in results.lemmas] == ["early", "late", "base"]
    assert {lemma.verdict for lemma in results.lemmas} == {"proved"}
    assert (finished[0], sorted(finished[1:])) == ("base", ["early", "late"])
    assert results.exit_status == 2


def test_only_begins_on_nothing_else(check_folder):
    assert check_folder(2, only=["late"])[1] == ["base", "late"]


def test_nothing_begins_with_a_constant_that_is_to_be_set(check_folder):
    results, _ = check_folder(2, c="-1")
    assert results.lemma("base").verdict == "refuted"
