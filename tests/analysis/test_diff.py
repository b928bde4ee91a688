import json

import pytest
from click.testing import CliRunner

import boundcheck
from boundcheck.cli.group import boundcheck as group

PAPER = """
const c = 2
lemma base
  real x
  assume x >= 2
  have x >= 1
  show x >= c
lemma middle
  real x
  assume x >= 3
  use base
  show x > 0
lemma top
  real x
  assume x >= 3
  use middle
  show x > -1
"""


@pytest.fixture
def changes(check_text):
    def changes(old, new):
        difference = boundcheck.diff(check_text(old), check_text(new))
        return [
            (change.kind, change.old and change.old.statement, change.new and change.new.statement)
            for change in difference.changes
        ]

    return changes


def test_moving_and_spacing_lines_changes_nothing(changes):
    moved = "\n\n" + PAPER.replace("have x >= 1\n  show x >= c", "show x>=c\n have x >= 1")
    assert changes(PAPER, moved) == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("c = 2", "c = 3", ("broken", "x >= c", "x >= c")),
        ("c = 2", "c = 1", ("changed", "x >= c", "x >= c")),
        ("have x >= 1", "have x >= 0", ("changed", "x >= 1", "x >= 0")),
        ("have x >= 1", "have x >= 1\n have x >= 9", ("broken", None, "x >= 9")),
        ("have x >= 1", "have x >= 0\n have x >= 1", ("added", None, "x >= 0")),
        ("have x >= 1", "", ("removed", "x >= 1", None)),
        ("x >= 3\n  use middle", "x >= 4\n  use middle", ("changed", "x >= 3", "x >= 4")),
        ("have x >= 1", 'erratum "wrong": x >= 1', ("broken", "x >= 1", "x >= 1")),
    ],
)
def test_one_edit_is_one_change(changes, old, new, expected):
    assert changes(PAPER, PAPER.replace(old, new)) == [expected]


def test_a_mended_step_is_fixed(changes):
    assert changes(PAPER.replace("c = 2", "c = 3"), PAPER) == [("fixed", "x >= c", "x >= c")]


def run(*arguments):
    return CliRunner().invoke(group, ["diff", *map(str, arguments)])


def test_what_rests_on_a_change_in_another_checkout(check_text, write):
    old = check_text(PAPER).to_json()
    new = boundcheck.check(write(PAPER, "other/paper.bound"), set={"c": 3}).to_json()
    broken = {"lemma": "base", "line": 6, "statement": "x >= c"}
    new["lemmas"][1]["steps"][1] |= {
        "verdict": "unknown",
        "counts_as": "unknown",
        "rests_on": [broken],
    }
    files = write(json.dumps(old), "old.json"), write("\ufeff" + json.dumps(new), "new.json")
    done = run(*files)
    assert done.exit_code == 1
    assert "resting on it: middle, line 11: x > 0" in done.stdout
    assert "its lemma is used by middle, top" in done.stdout
    assert done.stdout.endswith("1 newly broken, 1 newly unknown\n")
    assert [each["kind"] for each in json.loads(run(*files, "--json").stdout)["changes"]] == [
        "broken",
        "unknown",
    ]
    assert run(*reversed(files)).exit_code == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not JSON"),
        ("[]", "wrong type"),
        ('{"format": 2}', "format is 2"),
        ('{"format": 1}', "'lemmas' is missing"),
        ('{"format": 1, "lemmas": [{"name": "a", "steps": [{"verdict": "fine"}]}]}', "'fine'"),
        (None, "cannot read"),
    ],
)
def test_a_file_that_is_no_result(write, tmp_path, text, message):
    path = tmp_path / "missing.json" if text is None else write(text, "bad.json")
    done = run(path, path)
    assert done.exit_code == 2
    assert message in done.stderr
