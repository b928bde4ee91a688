"""The hunt over whole files, and proof that it would notice a forgotten rule."""

from collections import Counter
from random import Random

import pytest
from click.testing import CliRunner

from boundcheck.goals import steps
from boundcheck.hunt.__main__ import main
from boundcheck.hunt.authoring import random_file
from boundcheck.hunt.files import FileHunt
from boundcheck.language import budgets, read_text

DEMANDS, SPENT = steps._demands, budgets._spent
HUNT = FileHunt(seed=0, effort=0.5)


def test_each_file_is_read_and_has_the_steps_of_its_model():
    for seed in range(20):
        text, lemmas = random_file(Random(seed))
        document = read_text(text)
        assert document.diagnostics == ()
        for lemma, _ in lemmas:
            planned = steps.steps_of(document.lemma(lemma.name), document)
            assert sum(map(len, planned)) == sum(len(claims) for _, claims in lemma.lines)


def test_no_wrong_verdict_and_no_crash():
    outcomes = [*map(HUNT.run, range(4, 10))]
    assert [fault for _, fault in outcomes if fault] == []
    counts = sum((more for more, _ in outcomes), Counter())
    assert counts["proofs confirmed"] > 10
    assert counts["witnesses confirmed"] > 0


def use_without(words):
    return lambda *given: (demand for demand in DEMANDS(*given) if words not in demand[1])


@pytest.mark.parametrize(
    ("owner", "name", "faulty"),
    [
        pytest.param(steps, "_demands", use_without(" needs "), id="the premises of a use"),
        pytest.param(steps, "_demands", use_without("an integer"), id="integer arguments"),
        pytest.param(steps.Step, "unfounded", lambda *_: {}, id="events of an unproved use"),
        pytest.param(budgets, "_spent", lambda _: SPENT([]), id="prices"),
    ],
)
def test_it_notices_a_checker_that_forgets(monkeypatch, request, owner, name, faulty):
    request.addfinalizer(budgets._with_events.cache_clear)
    monkeypatch.setattr(owner, name, faulty)
    faults = (outcome.fault for outcome in map(HUNT.run, range(4, 200)))
    fault = next(filter(None, faults))
    assert fault.kind.startswith("WrongVerdict")
    assert "is proved, but it fails at" in fault.problem


def test_the_command_tries_files():
    result = CliRunner().invoke(main, ["--files", "1", "--first", "13", "--patience", "30"])
    assert result.exit_code == 0
    assert result.stdout.startswith("files: 1, faults: 0")
