import json
import shlex
from dataclasses import replace

import pytest
from click.testing import CliRunner

from boundcheck.cli.group import boundcheck
from boundcheck.experiments import Case, ExperimentError, registered, run


def invoke(*arguments):
    return CliRunner().invoke(boundcheck, ["experiment", "--jobs", "1", *map(str, arguments)])


def test_the_manual_shows_what_is_printed(coins, transcript):
    command, _, shown = transcript.partition("\n")
    result = invoke(*shlex.split(command)[3:])
    assert (result.exit_code, result.stdout) == (0, shown)


def test_the_result_depends_on_the_seed_but_not_on_the_jobs():
    serial, parallel = (run("zc-realizable", trials=5, jobs=jobs) for jobs in (1, 2))
    assert serial == parallel
    assert serial.plots != run("zc-realizable", trials=5, jobs=1, seed=1).plots


def test_progress_counts_every_trial(coins):
    calls = []
    run(coins, trials=7, jobs=1, progress=lambda *call: calls.append(call))
    assert calls == sorted(calls)
    assert calls[-1] == (21, 21)


def test_no_name_lists_the_experiments(coins):
    assert coins.title in invoke().stdout
    names = [each["name"] for each in json.loads(invoke("--json").stdout)["experiments"]]
    assert names == list(registered())


@pytest.mark.parametrize(
    ("arguments", "status", "outcome"),
    [
        ([], 0, "consistent"),
        (["--set", "c=0.001"], 1, "violated"),
        (["--scale", "0.01"], 1, "violated"),
        (["--control"], 0, "violated"),
        (["--control", "--scale", "1000"], 1, "consistent"),
        (["--trials", "1"], 3, "consistent"),
    ],
)
def test_statuses_and_json(coins, arguments, status, outcome):
    result = invoke("coins", "--json", *arguments)
    data = json.loads(result.stdout)
    assert (result.exit_code, data["format"]) == (status, 1)
    assert data["experiments"][0]["outcome"] == outcome


def test_a_constant_goes_only_to_the_paper_that_has_it(coins):
    result = invoke("coins", "wz-choice", "--set", "c=3", "--trials", "2", "--json")
    assert [each["set"] for each in json.loads(result.stdout)["experiments"]] == [{"c": "3"}, {}]


def test_plots_are_written(coins, tmp_path):
    assert invoke("coins", "--plots", tmp_path / "new/plots").exit_code == 0
    assert "<svg" in (tmp_path / "new/plots/coins.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["coin"], "did you mean 'coins'"),
        (["coins", "--set", "cc=1"], "no constant is named 'cc'"),
        (["coins", "--set", "c=-1"], "the bound is nan"),
        (["coins", "--scale", "nan"], "scale must be a positive number"),
        (["coins", "--trials", "0"], "trials must be from 1"),
        (["coins", "--seed", "-1"], "seed must not be negative"),
        (["zc-realizable", "--scale", "1e12"], "over the limit of 2^62"),
    ],
)
def test_bad_input(coins, arguments, message):
    result = invoke(*arguments)
    assert result.exit_code == 2
    assert message in result.stderr


@pytest.mark.parametrize(
    ("measure", "message"),
    [(lambda trial: [], "measured nothing"), (lambda trial: 1 / 0, "odd: a trial raised Zero")],
)
def test_a_faulty_experiment_is_an_error(coins, measure, message):
    with pytest.raises(ExperimentError, match=message):
        run(replace(coins, cases=[Case("odd", measure)]), jobs=1)


@pytest.mark.parametrize(
    ("target", "message"), [("no_such_module:X", "cannot load"), ("math:pi", "neither")]
)
def test_a_faulty_entry_point_is_named(register, target, message):
    register(target)
    with pytest.raises(ExperimentError, match=message) as error:
        registered()
    assert target in str(error.value)


@pytest.mark.parametrize("name", ["all", "../elsewhere", ""])
def test_a_name_must_be_safe_as_a_file_name(coins, name):
    with pytest.raises(ExperimentError, match="cannot name"):
        replace(coins, name=name)
