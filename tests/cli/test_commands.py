import json
import os
import subprocess
import sys
from fractions import Fraction

import pytest
from click.testing import CliRunner

import boundcheck
from boundcheck.cli.group import COMMANDS
from boundcheck.cli.group import boundcheck as group

TRUE = "lemma true_one\n real x\n assume x > 1\n show 0 < x < 2x\n"
SQUARE = 'lemma square "A title"\n real x\n show x <= x^2\n'
SCALED = """
const c = 2
const d = 2c
lemma scaled
  real x
  cite "source": x >= d
  show x >= 4
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command in this process, so that its workers are reused."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BOUNDCHECK_DEBUG", "1")

    def run(*arguments, colour=False):
        return CliRunner().invoke(group, arguments, color=colour, catch_exceptions=False)

    return run


def test_json_has_a_step_for_each_link_and_exact_witnesses(write, run_command):
    write(SQUARE + TRUE)
    done = run_command("check", "paper.bound", "--json", "--no-cache", "--jobs", 2)
    assert (done.returncode, done.stderr) == (1, "")
    data = json.loads(done.stdout)
    square, true_one = data["lemmas"]
    assert data["format"] == 1
    assert (square["name"], square["title"], square["file"]) == ("square", "A title", "paper.bound")
    (step,) = square["steps"]
    assert (step["line"], step["kind"], step["statement"]) == (3, "show", "x <= x^2")
    assert step["verdict"] == square["verdict"] == "refuted"
    assert 0 < Fraction(step["witness"]["x"]) < 1
    assert [side["term"] for side in step["sides"]] == ["x", "x^2"]
    assert [step["verdict"] for step in true_one["steps"]] == ["proved", "proved"]


def test_the_summary_places_each_problem(write, run):
    write(TRUE + SQUARE)
    done = run("check", "paper.bound")
    listing, summary = done.stdout.split("Problems")
    assert "true_one" in listing
    assert "paper.bound:7:7: in square" in summary
    assert "false at x = 1/2" in summary
    assert "x^2 = " in summary
    assert "2 lemmas, 3 steps: 1 refuted, 2 proved" in summary


def test_an_unknown_step_gives_status_3_and_a_way_forward(run):
    done = run("prove", "sin(n) != 0", "--int", "n", "--assume", "n > 0", "--timeout", "0.3")
    assert done.exit_code == 3
    assert "might help" in done.stdout


def test_a_bad_lemma_does_not_stop_the_others(write, run):
    write("lemma broken\n real x\n show y > 0\n" + SQUARE)
    done = run("check", "paper.bound", "missing.bound", "--json")
    assert done.exit_code == 2
    assert "paper.bound:3:7" in done.stderr
    assert "missing.bound" in done.stderr
    data = json.loads(done.stdout)
    assert [lemma["name"] for lemma in data["lemmas"]] == ["square"]
    assert data["skipped"] == ["broken"]


def test_a_folder_is_checked_once_through(write, run):
    write("const c = 1", "proofs é/definitions.bound")
    write(TRUE, "proofs é/one.bound")
    write(SQUARE, "proofs é/.hidden/old.bound")
    write('import "../one.bound"\nlemma b\n use true_one(x = 2)\n show 0 < 2', "proofs é/z/b.bound")
    done = run("check", "proofs é", "proofs é/one.bound", "--json")
    data = json.loads(done.stdout)
    assert done.exit_code == 0
    assert [each["name"] for each in data["lemmas"] + data["dependencies"]] == ["true_one", "b"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["empty.bound"], "no lemma"),
        ([""], "path is empty"),
        (["folder"], "no .bound"),
        (["paper.bound", "--only", "scaledd"], "did you mean 'scaled'"),
        (["paper.bound", "--set", "cc=1"], "cc"),
        (["paper.bound", "--set", "c"], "NAME=VALUE"),
        (["paper.bound", "--set", "c=1", "--set", "c=2"], "two values"),
        (["paper.bound", "--set", "c=1+"], "error"),
        (["paper.bound", "--timeout", "0"], "timeout"),
        (["paper.bound", "--timeout", "nan"], "timeout"),
        (["paper.bound", "--jobs", "0"], "jobs"),
    ],
)
def test_bad_usage_gives_status_2(write, run, arguments, message):
    write(SCALED)
    write("# nothing yet", "empty.bound")
    write("", "folder/notes.txt")
    done = run("check", *arguments)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


def test_only_leaves_the_other_lemmas(write, run):
    write(TRUE + SQUARE)
    assert run("check", "paper.bound", "--only", "true_one").exit_code == 0


def test_set_names_the_citations_that_it_alters(write, run):
    write(SCALED)
    write(TRUE, "other.bound")
    plain = run("check", "paper.bound")
    assert plain.exit_code == 0
    assert "source" in plain.stdout.partition("Cited")[2]
    assert "Altered" not in plain.stdout
    changed = run("check", "paper.bound", "other.bound", "--set", "c=1")
    assert changed.exit_code == 1
    assert "x >= d" in changed.stdout.partition("Altered by --set")[2]


def test_examples_are_counted(write, run):
    write(TRUE)
    done = run("check", "paper.bound", "--examples", "10", "--json")
    examples = json.loads(done.stdout)["lemmas"][0]["steps"][0]["examples"]
    assert (done.exit_code, examples) == (0, {"met": 10, "failure": None, "error": None})


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["-h^2 <= 0"], 0),
        (["--assume", "-1 > x", "-x > 0"], 0),
        (["n >= 1", "--assume", "n > 0"], 1),
        (["n >= 1", "--assume", "n > 0", "--int", "n"], 0),
        (["1/x != 0"], 1),
        (["x > "], 2),
    ],
)
def test_prove(run, arguments, status):
    assert run("prove", *arguments).exit_code == status


def test_read(run):
    assert run("read", "-2x ≤ 1").stdout.replace(" ", "") == "-2*x<=1\n"
    assert json.loads(run("read", "n >= 1", "--json").stdout)["names"] == {"n": "n"}


def test_version_and_help(run):
    assert run("--version").stdout == f"boundcheck {boundcheck.__version__}\n"
    for name in COMMANDS:
        assert name in run("--help").stdout
        assert f"{name} [OPTIONS]" in run(name, "--help").stdout


def test_colour_is_for_terminals_that_want_it(write, run, monkeypatch):
    write(SQUARE)
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    assert "\x1b[" in run("check", "paper.bound", colour=True).stdout
    assert "\x1b[" not in run("check", "paper.bound").stdout
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b[" not in run("check", "paper.bound", colour=True).stdout


def test_a_title_stays_text(write, run):
    write('lemma a "[red]x[/red] {0} \u202e"\n show 0 < 1')
    done = run("check", "paper.bound")
    assert "[red]x[/red] {0}" in done.stdout
    assert "\u202e" not in done.stdout


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_a_console_that_is_not_utf8(write, run_command, encoding):
    write("lemma a\n real α\n show α ≤ 1\nlemma b\n real α\n show √α ≤ δ")
    done = run_command("check", "paper.bound", PYTHONIOENCODING=encoding)
    assert "false at alpha = " in done.stdout
    assert done.stderr.splitlines()[1:3] == [
        "     show sqrt alpha <= delta",
        "                        ^^^^^",
    ]


def test_totals_of_nothing(write, run):
    write("\\begin{document} \\[ x > 0 \\] \\end{document}", "paper.tex")
    assert "0 lemmas, 0 steps  (" in run("check", "paper.tex").stdout


@pytest.mark.skipif(sys.platform == "win32", reason="pipes close differently")
def test_a_closed_pipe_ends_the_run_quietly(write):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "boundcheck", "check", write(TRUE)]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, timeout=300, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")
