"""What changes when a paper has many files and lemmas, or is read from LaTeX."""

import re

import pytest

import boundcheck
from boundcheck.report.sections import dependencies, verdicts

FILES = {
    "a.bound": """
lemma base
  real err, n, δ
  assume 0 < δ < 1
  cite "a bound" with probability 1 - δ: err <= n
  show with probability 1 - δ: err <= n + 1
""",
    "b.bound": """
import "a.bound"
lemma middle
  real loss, m, δ
  let size = 2*m
  assume 0 < δ < 1
  use base(err = loss, n = size) with probability 1 - δ
  show with probability 1 - δ: loss <= size + 2
""",
    "c.bound": """
import "b.bound"
lemma top
  real loss, m, δ
  assume 0 < δ < 1
  use base(err = loss, n = m) with probability 1 - δ
  use middle with probability 1 - δ
  show loss <= 0
""",
}


@pytest.fixture(scope="module")
def sections(tmp_path_factory):
    """In Markdown, by anchor, with the limits lowered so that three files are many."""
    folder = tmp_path_factory.mktemp("paper")
    for name, text in FILES.items():
        (folder / name).write_text(text, "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dependencies, "_MOST_LEMMAS", 2)
        patch.setattr(verdicts, "_MOST_ROWS", 2)
        boundcheck.write_report(folder, output=folder / "r.md", timeout=60, repair=0, jobs=1)
    text = (folder / "r.md").read_text("utf-8")
    assert set(re.findall(r"\]\(#(.*?)\)", text)) <= set(re.findall(r'<a id="(.*?)"', text))
    parts = re.split(r'^## <a id="(\w+)"></a>', text, flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def edges(graph):
    names = dict(re.findall(r'(n\d+)\["(\w+)', graph))
    return {(names[a], names[b]) for a, b in re.findall(r"(n\d+) --> (n\d+)", graph)}


def test_the_first_screen_keeps_the_files_with_something_to_report(sections):
    rows = re.findall(r"^\| \[(.*?)\]", sections["verdicts"], re.MULTILINE)
    assert rows == ["c.bound", "2 other files"]


def test_each_file_has_a_graph_after_that_of_the_files(sections):
    files, *own = sections["dependencies"].split("```mermaid")[1:]
    assert edges(files) == {("a", "b"), ("b", "c")}
    assert "bound (refuted)" in files
    assert [*map(edges, own)] == [set(), {("base", "middle")}, {("base", "top"), ("middle", "top")}]


def test_an_inherited_premise_is_cited_once_and_stated_in_the_users_terms(sections):
    assert sections["trust"].count("A bound.") == 1
    assert len(re.findall(r"^\| \[(?:middle|top)\]", sections["trust"], re.MULTILINE)) == 3
    assert r"$\mathrm{loss} \le \mathrm{size}$ — **cited**" in sections["lemmas"]


def test_skipped_displays_are_listed(write):
    paper = write(
        r"""
        \documentclass{article}
        \begin{document}
        % boundcheck: real x
        \begin{equation} x^2 \ge 0 \end{equation}
        \begin{equation}\label{area} \int_0^1 t \, dt \le 1 \end{equation}
        \end{document}
        """,
        "paper.tex",
    )
    results = boundcheck.write_report(paper, output=paper.with_name("r.md"), timeout=60, jobs=1)
    text, (skipped,) = paper.with_name("r.md").read_text("utf-8"), results.skipped_displays
    assert "[1 display](#trust-skipped) of the paper went unchecked" in text
    assert f"| `paper.tex:{skipped.span.line}` | area |" in text


def test_the_table_of_verdicts_counts_every_step(write, tmp_path):
    text = "lemma a\n real x\n assume x > 0\n example x = 1\n show x >= 0\nlemma b\n show 1 < 2"
    results = boundcheck.write_report(write(text), output=tmp_path / "r.md", timeout=60, jobs=1)
    (totals,) = re.findall(r"all steps(.*)", (tmp_path / "r.md").read_text("utf-8"))
    assert sum(map(int, re.findall(r"\d+", totals))) == len(results.steps) == 3
