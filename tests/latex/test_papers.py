"""Whole papers: what is found in them, what is in force where, and what is listed as skipped."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import boundcheck
from boundcheck.cli.group import boundcheck as command
from boundcheck.language import read_file, read_formula, read_text

PAPERS = Path(__file__).parent / "papers"
REAL = "% boundcheck: real x, y\n"


def steps(document):
    return [
        (str(line.kind), link.span.line, link.label, link.formula)
        for lemma in document.lemmas
        for line in lemma.lines
        for link in line.links
    ]


def claims(text):
    document = read_text(text, "paper.tex")
    assert not document.diagnostics
    return [(kind, formula) for kind, _, _, formula in steps(document)]


def expected(*lines):
    pairs = (line.split(" ", 1) for line in lines)
    return [(kind, read_formula(formula).term) for kind, formula in pairs]


def messages(text):
    return [diagnostic.message for diagnostic in read_text(text, "paper.tex").diagnostics]


def test_a_paper_in_several_files():
    results = boundcheck.check(PAPERS / "bandit/main.tex", jobs=1, timeout=30).to_json()
    assert results["verdict"] == "proved"
    assert {
        lemma["name"]: [(Path(s["file"]).stem, s["line"], s.get("label")) for s in lemma["steps"]]
        for lemma in results["lemmas"]
    } == {
        "lem:gap": [("regret", line, None) for line in (18, 19, 21, 24)],
        "prop:regret": [
            ("proofs", 3, "eq:potential"),
            ("proofs", 5, "eq:potential"),
            ("proofs", 10, "eq:tuned"),
        ],
    }
    skipped = [(Path(each["file"]).stem, each["line"]) for each in results["skipped_displays"]]
    assert skipped == [
        ("main", 4),
        *(("regret", k) for k in (5, 8, 22, 23, 24, 24)),
        ("proofs", 14),
    ]


def test_a_folder_gives_its_annotated_papers_and_not_their_parts(tmp_path):
    shutil.copytree(PAPERS, tmp_path, dirs_exist_ok=True)
    (tmp_path / "letter.tex").write_text(r"\[ 2 < 1 \]")
    results = boundcheck.check(tmp_path, jobs=1, timeout=30)
    assert results.ok
    names = ["lem:gap", "prop:regret", "descent", "descent.2", "scalars"]
    assert [lemma.name for lemma in results.lemmas] == names
    assert [step.kind for step in results.lemma("descent.2").steps] == ["cite", "show", "erratum"]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("then", "voilà, naïve").encode(),
        lambda text: text.replace("then", "voilà, naïve").encode("latin-1"),
        lambda text: text.replace("  ", "\t").replace("% boundcheck: ", "  %%BoundCheck:").encode(),
    ],
)
def test_how_a_paper_is_saved_makes_no_difference(save, tmp_path):
    clean, path = PAPERS / "descent/descent.tex", tmp_path / "descent.tex"
    path.write_bytes(save(clean.read_text("utf-8")))
    one, other = read_file(clean), read_file(path)
    assert not other.diagnostics
    assert steps(one) == steps(other)
    assert [each.reason for each in one.skipped] == [each.reason for each in other.skipped]


def test_an_ambiguous_display_is_an_error_and_stops_nothing(write):
    path = write(
        REAL + "\\[ 1/2x \\le y \\label{a} \\]\n\\[ \\frac{ \\]\n\\[ x \\le x \\]", "p.tex"
    )
    outcome = CliRunner().invoke(command, ["check", str(path)])
    assert outcome.exit_code == 2
    assert "p.tex:2:4: error: `1/2x` is ambiguous: it may mean `(1/2)x` or" in outcome.stderr
    assert "p.tex:2 (a): `1/2x`" in outcome.stdout
    assert "p.tex:3: this `{` is not closed" in outcome.stdout
    assert "1 proved" in outcome.stdout


def test_a_paper_with_nothing_to_check_is_not_green(write):
    outcome = CliRunner().invoke(command, ["check", "--json", str(write(r"$$x<y$$", "p.tex"))])
    assert outcome.exit_code == 2
    assert json.loads(outcome.stdout)["skipped_displays"][0]["reason"] == "not declared: `x`, `y`"


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        ("\\[ x < 1 \\] % boundcheck: assume\n\\[ x < 2 \\]", ["assume x < 1", "show x < 2"]),
        (
            '\\begin{align} % boundcheck: cite "a"\nx &< 1 \\\\\n&< y\n\\end{align}',
            ["cite x < 1", "cite 1 < y"],
        ),
        (
            '\\begin{align}\nx &< 1 \\\\\n&< y % boundcheck: unchecked "a"\n\\end{align}',
            ["show x < 1", "unchecked 1 < y"],
        ),
        ("% boundcheck: link 1, 3 skip\n\\[ x < 1 < y < 2 \\]", ["show 1 < y"]),
        ("\\[ x < 1 \\] and so \\[ < y \\]", ["show x < 1", "show 1 < y"]),
        ("\\[ x < 1. \\] Continuing, \\[ < y \\]", ["show x < 1", "show 1 < y"]),
        ("\\[ x < 1. \\] The error is \\[ < y \\]", ["show x < 1"]),
        ("\\[ x < 1 \\] and $x^2$ \\[ < y \\]", ["show x < 1"]),
        ("\\[ x < 1 \\] \\[ x \\oops \\] \\[ < y \\]", ["show x < 1"]),
        ("\\[ x < 1 \\so y < 2 < 3 \\] \\[ x < y \\]", ["show x < y"]),
        ("\\[ x < x^2 =: z \\] \\[ z < y \\]", ["show x < x^2", "show x^2 < y"]),
        ("\\[ x := 1 \\] \\[ x < y \\]", ["show x < y"]),
        ("\\def\\a{1} \\[ x < \\a \\] \\def\\a{2} \\[ x < \\a \\]", ["show x < 1", "show x < 2"]),
        ("\\def\\a{1} \\begin{proof}\\def\\a{2}\\end{proof} \\[ x < \\a \\]", ["show x < 1"]),
        ("\\def\\a{1} {\\def\\a{2}} \\[ x < \\a \\] \\[ x < y \\]", ["show x < y"]),
        ("\\ifx\\b\\c\\def\\a{1}\\else\\def\\a{2}\\fi \\[ x < \\a \\] $$x<y$$", ["show x < y"]),
        ("\\def\\a{1}\\ifx\\b\\c\\def\\a{2}\\fi \\[ x < \\a \\] $$x<y$$", ["show x < y"]),
        ("\\iffalse \\[ x < 1 \\] \\else \\[ x < y \\] \\fi", ["show x < y"]),
        ("\\newcommand{\\s}{x + y} \\[ 2\\s < 1 \\]", ["show 2*x + y < 1"]),
        ("It costs $5.\n\n\\[ x < y \\]", ["show x < y"]),
        ("\\begin{align} x < 1 \\begin{equation} x < y \\end{equation}", ["show x < y"]),
        ("\\begin{proof}\n% boundcheck: assume x < 0\n\\end{proof} \\[ x < y \\]", ["show x < y"]),
        (
            "\\begin{lemma}\n% boundcheck: assume x < 0\n\\end{lemma}\n"
            "\\begin{proof}[Proof of the main theorem] \\[ x < y \\] \\end{proof}",
            ["show x < y"],
        ),
        (
            "\\[ x < y \\]\n% boundcheck: assume x < 0\n\\[ x < 1 \\]",
            ["show x < y", "assume x < 0", "show x < 1"],
        ),
    ],
)
def test_what_is_claimed(body, lines):
    assert claims(REAL + body) == expected(*lines)


def test_hints_reach_their_link_alone():
    text = REAL + "% boundcheck: link 2 by split $x$ = 1\n\\[ x < y < 1 \\]"
    (lemma,) = read_text(text, "paper.tex").lemmas
    assert [len(line.hints) for line in lemma.lines] == [0, 1]


@pytest.mark.parametrize("comment", ["assume", 'cite "a"', 'link 3 cite "a"', "asume"])
def test_no_step_is_checked_without_a_premise_that_was_meant(comment):
    text = f"{REAL}% boundcheck: {comment}\n\\[ x < \\oops \\]\n\\[ x < y \\]"
    document = read_text(text, "paper.tex")
    assert [bool(lemma.diagnostics) for lemma in document.lemmas] == [True]


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ('% boundcheck: cite "a"', "no display follows this"),
        ("% boundcheck: show\n\\[ z < 1 \\]", "not declared: `z`"),
        ("% boundcheck: end", "no `lemma` comment to end"),
        ("\\begin{document}\\input{absent}", "there is no file"),
    ],
)
def test_errors(body, complaint):
    (message,) = messages(f"{REAL}\\[ x < y \\]\n{body}")
    assert complaint in message


def test_a_file_that_inputs_itself(write):
    path = write("\\[ 1 < 2 \\] \\input{p}", "p.tex")
    assert "inputs itself" in read_file(path).diagnostics[0].message


@pytest.mark.parametrize("body", ["\\a", "\\a\\a", "x\\a"])
def test_a_runaway_macro_hits_the_limit(body):
    document = read_text(f"\\def\\a{{{body}}} \\a \\[ 1 < \\a \\] \\[ 1 < 2 \\]", "paper.tex")
    assert "limit of 20,000 tokens" in document.skipped[0].reason
    assert len(steps(document)) == 1


@pytest.mark.parametrize("name", ["bandit/main.tex", "descent/descent.tex"])
def test_init_writes_a_file_that_reads_and_overwrites_nothing(name, tmp_path):
    shutil.copytree(PAPERS, tmp_path, dirs_exist_ok=True)
    paper = tmp_path / name
    assert CliRunner().invoke(command, ["init", str(paper)]).exit_code == 0
    start = paper.with_suffix(".bound")
    document = read_file(start)
    assert not document.diagnostics
    assert len(document.lemmas) >= 5
    assert "# Left out, at" in start.read_text("utf-8")
    start.write_text("mine")
    for arguments in ([], ["-o", str(paper)]):
        assert CliRunner().invoke(command, ["init", str(paper), *arguments]).exit_code == 2
    assert start.read_text() == "mine"
    assert paper.read_bytes() == (PAPERS / name).read_bytes()
