"""`boundcheck report`, what it keeps for later reports, and results in a notebook."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import boundcheck
from boundcheck import experiments as lab
from boundcheck.cli.group import boundcheck as cli
from boundcheck.report import repairs
from boundcheck.report.figures.slack import slack_plot
from boundcheck.report.model import Dot, Stroke

TRUE = "const c = 8\nlemma one\n real x\n assume 0 <= x <= 1\n show 2x <= c\n"
FALSE = "lemma one\n real x\n assume x > 0\n show x <= x^2\n"


@pytest.fixture
def report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(
        cli, ["report", "--timeout=60", "--jobs=1", *map(str, words)]
    )


@pytest.mark.parametrize(("text", "status"), [(TRUE, 0), (FALSE, 1)])
def test_exit_status_is_that_of_the_check(report, write, text, status):
    assert report(write(text).name, "-o", "out.md", "--repair=0").exit_code == status
    assert "boundcheck report paper.bound -o out.md --timeout 60" in Path("out.md").read_text(
        "utf-8"
    )


@pytest.mark.parametrize(
    ("source", "output", "message"),
    [
        (TRUE, "out.docx", "must end in"),
        (TRUE, "missing/out.md", "no such folder"),
        ("lemma one\n show x > 0\n", "out.md", "unknown name"),
    ],
)
def test_bad_input_leaves_the_earlier_report(report, write, source, output, message):
    earlier = write("earlier", "out.md")
    run = report(write(source), "-o", output)
    assert (run.exit_code, earlier.read_text()) == (2, "earlier")
    assert message in run.stderr


def test_an_input_is_never_overwritten(report, write):
    paper = write(TRUE)
    Path("link.tex").symlink_to(paper)
    run = report(paper, "-o", "link.tex")
    assert (run.exit_code, paper.read_text()) == (2, TRUE)


def test_a_failed_write_leaves_the_earlier_report(report, write, monkeypatch, tmp_path):
    def fill_the_disk(path, content):
        with path.open("wb") as file:
            file.write(content[:10])
        raise OSError(28, "No space left on device")

    paper, earlier = write(TRUE), write("earlier", "out.html")
    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    run = report(paper, "-o", "out.html")
    assert (run.exit_code, earlier.read_text()) == (2, "earlier")
    assert "No space left" in run.stderr
    assert set(tmp_path.iterdir()) == {paper, earlier}


def test_a_plot_is_kept_until_its_step_changes(report, write, monkeypatch):
    def page():
        report("paper.bound", "-o", "out.html", "--repair=0")
        return Path("out.html").read_text("utf-8")

    write(FALSE)
    drawn = page()
    monkeypatch.setattr("boundcheck.report.figures.slack.slack_plot", lambda step: None)
    assert "The slack as" in drawn
    assert page() == drawn
    write(FALSE.replace("x^2", "x^3"))
    assert "The slack as" not in page()


def test_best_values_are_kept_until_the_file_changes(report, write):
    def constants(*options):
        assert report("paper.bound", "-o", "out.md", *options).exit_code == 0
        return Path("out.md").read_text("utf-8").split("Constants")[1].split("## ")[0]

    write(TRUE)
    assert "not searched for" in constants()
    found = constants("--tighten")
    assert "| $c$ | $8$ | $2$ |" in found
    assert constants() == found
    write(TRUE.replace("2x", "4x"))
    assert "not searched for" in constants()


def test_a_kept_repair_is_shown_only_if_the_kernel_accepts_it(
    report, write, monkeypatch, cache_folder
):
    def repaired(*options):
        report("paper.bound", "-o", "out.md", *options)
        return r"it is proved if $x \ge 1$" in Path("out.md").read_text("utf-8")

    write(FALSE)
    assert repaired("--repair=60")
    monkeypatch.setattr(repairs, "advise", lambda results, *rest: results)
    assert repaired()
    for path in cache_folder.glob("reports-*/*"):
        if isinstance(entry := json.loads(path.read_text()), dict):
            terms = entry["steps"][0]["terms"]
            terms[terms.index(["number", "1"])][1] = "1/2"
            path.write_text(json.dumps(entry))
    assert not repaired()
    assert "proved if" not in Path("out.md").read_text("utf-8")


def test_experiments_are_drawn_and_kept(report, write, monkeypatch):
    def trial(trial):
        axes, claim = lab.Axes("Gap", "size", "gap"), lab.Claim("small", "the gap is below 1")
        return [lab.Measurement(axes, x, 1 / (x + 1), claim=claim, bound=1) for x in (1, 2, 3)]

    cases = [lab.Case("only", trial, 3)]
    experiment = lab.Experiment(
        "gaps", "Gaps shrink", write(TRUE), cases, lab.Control("none", cases)
    )
    monkeypatch.setattr(lab, "registered", lambda: {"gaps": experiment})
    for options in (["--experiments"], []):
        assert report("paper.bound", "-o", "out.html", *options).exit_code == 0
        section = Path("out.html").read_text("utf-8").split('id="experiments"')[1]
        assert all(each in section for each in ("Gaps shrink", "0 of 3", "consistent", ">bound<"))


def test_the_witness_is_drawn_below_the_line_of_no_slack():
    (step,) = boundcheck.prove("x <= x^2", ["x > 0"], timeout=60).steps
    shapes = slack_plot(step).drawing.shapes
    (zero,) = (each for each in shapes if isinstance(each, Stroke) and each.dashed)
    (witness,) = (each for each in shapes if isinstance(each, Dot))
    assert witness.y > zero.points[0][1]


def test_results_show_as_maths_in_a_notebook(check_text):
    results = check_text(FALSE)
    for each in (results, results.lemmas[0], results.steps[0]):
        assert r"$x \le x^{2}$ — **refuted**" in each._repr_markdown_()
    assert r"x \le x^{2} & \text{refuted}" in results.lemmas[0]._repr_latex_()
