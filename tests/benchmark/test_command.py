import json

import pytest
from click.testing import CliRunner

from boundcheck.cli.group import boundcheck

TINY = """
lemma tangent
  note "expected: proved"
  real x
  assume x > 0
  show ln(x) <= x - 1

lemma square
  note "expected: refuted"
  real x
  show x^2 >= x

lemma pole
  note "expected: undefined"
  real x
  show x/x = 1
"""


def run(*arguments):
    return CliRunner().invoke(boundcheck, ["benchmark", "--timeout", "60", *map(str, arguments)])


def test_a_row_counts_each_label(write):
    done = run(write(TINY))
    assert done.exit_code == 0
    assert done.stdout.splitlines()[1].split()[1:7] == ["boundcheck", "1/1", "1/1", "1/1", "-", "0"]


def test_a_wrong_label_fails_the_run_and_is_named(write):
    path = write(TINY.replace("expected: refuted", "expected: proved"))
    done = run(path)
    assert done.exit_code == 1
    assert "square: WRONG: refuted, expected proved" in done.stdout
    done = run(path, "--json")
    assert done.exit_code == 1
    assert json.loads(done.stdout)["scores"][0]["wrong"] == 1


def test_a_peer_is_asked_only_what_it_can_answer(write):
    done = run(write(TINY.replace("ln(x) <= x - 1", "x^2 + x > 0")), "--peer", "z3", "--json")
    _, peer = json.loads(done.stdout)["scores"]
    verdicts = {problem["name"]: problem["verdict"] for problem in peer["problems"]}
    assert (peer["solver"], verdicts) == ("z3", {"tangent": "proved", "square": "refuted"})


def test_misses_are_listed_on_request_with_their_cause(write):
    path = write('lemma small\n  note "expected: proved"\n  show factorial(3) = 6\n')
    miss = "z3: small: unknown, expected proved (`factorial` has no encoding)"
    assert miss in run(path, "--peer", "z3", "--misses").stdout
    assert miss not in run(path, "--peer", "z3").stdout


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('  note "expected: refuted"\n', "", "needs one expected verdict"),
        ("expected: refuted", "expected: unknown", "needs one expected verdict"),
        ("show x^2 >= x", "have x <= x\n  show x^2 >= x", "one plain `show`"),
        ("show x^2 >= x", "show x^2 >= x by split x = 1", "one plain `show`"),
        ("show x^2 >= x", "show x^2 >=", "error"),
    ],
)
def test_a_malformed_set_is_bad_input(write, old, new, message):
    done = run(write(TINY.replace(old, new)))
    assert done.exit_code == 2
    assert message in done.stderr


def test_a_misspelt_set_gets_a_suggestion():
    done = run("feild")
    assert done.exit_code == 2
    assert "did you mean 'field'?" in done.stderr
