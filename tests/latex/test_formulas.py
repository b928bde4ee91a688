"""Formulas as authors type them. Each is read as it means, or refused for the right reason."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from boundcheck.language import InputError, read_claim, read_formula, read_text
from boundcheck.logic.terms import Op

HERE = Path(__file__).parent
BENCHMARK = [json.loads(line) for line in (HERE / "latex.jsonl").read_text("utf-8").splitlines()]


def cases(name):
    """Paragraphs of LaTeX, each with a last line that says what should come of it."""
    blocks = (HERE / name).read_text("utf-8").strip().split("\n\n")
    return [tuple(block.rsplit("\n", 1)) for block in blocks]


def conjuncts(text):
    reads = re.sub(r"\be\^(\w+)", r"exp(\1)", read_formula(text).reads).replace("e^(", "exp(")
    parts = [read_formula(reads).term]
    while any(part.op is Op.AND for part in parts):
        parts = [each for part in parts for each in (part.args if part.op is Op.AND else [part])]
    return parts


@pytest.mark.parametrize("row", [row for row in BENCHMARK if "means" in row])
def test_benchmark_is_read_as_it_means(row):
    names = read_formula(f"${row['latex']}$").names
    assert set(names) == set(row["names"])
    ours = {row["names"][typed]: name for typed, name in names.items()}
    meant = re.sub(r"\w+", lambda word: ours.get(word[0], word[0]), row["means"])
    assert conjuncts(f"${row['latex']}$") == conjuncts(meant)


@pytest.mark.parametrize("row", [row for row in BENCHMARK if "ambiguous" in row])
def test_benchmark_ambiguities_are_refused(row):
    with pytest.raises(InputError):
        read_formula(f"${row['latex']}$")


@pytest.mark.parametrize(("latex", "meaning"), cases("read.txt"))
def test_is_read(latex, meaning):
    assert read_formula(f"${latex}$").reads == read_formula(meaning).reads


@pytest.mark.parametrize(("latex", "complaint"), cases("refused.txt"))
def test_is_refused(latex, complaint):
    with pytest.raises(InputError) as caught:
        read_formula(f"${latex}$")
    assert complaint in caught.value.diagnostics[0].message


def shown(declarations, latex):
    document = read_text(f"lemma a\n{declarations}\nshow ${latex}$")
    return [d.message for d in document.diagnostics] or document.lemmas[0].lines[-1].formula


@pytest.mark.parametrize(
    ("declarations", "latex", "meaning"),
    [
        ("def f(x) = x^2\nreal c, n", r"f(n+1) \le c(n+1)", "(n + 1)^2 <= c*(n + 1)"),
        (r"real $\epsilon, \varepsilon$", r"\varepsilon < \epsilon", "varepsilon < epsilon"),
        ("real $\\phi$\nlet $\\varphi$ = $\\phi$", r"\varphi \le 2\phi", "phi <= 2*phi"),
        (
            r"real $\theta^{(k)}$, $\theta^{(0)}$ as t",
            r"\theta^{(k)} < \theta^{(0)}",
            "theta_k < t",
        ),
        (r"real $\eps$", r"\eps^2 > 0", "eps^2 > 0"),
        ("real α, δ'", r"\alpha \le \delta^\prime", "α <= δ'"),
        (r"real $\|x\|_2$ as r", r"\left\| x \right\|_{2}^2 \ge 0", "r^2 >= 0"),
        (r"real $\mathrm{err}_D(h)$", r"2\operatorname{err}_{D}\big(h\big) < 1", "2*err_D_h < 1"),
        (r"real $\mathbb{E}[X]$ as m", r"(\mathbb E\left[X\right])^2 \ge 0", "m^2 >= 0"),
        (r"real $\sum_t x_t$ as s", r"2\sum_{t} x_t + 1 > 0", "2*s + 1 > 0"),
        (r"real $e$ as err, $e_t$", r"e_t \le e^2", "e_t <= err^2"),
        ("real $e_t$\nlet $e$ = e", r"e_t \le e^2", "e_t <= e^2"),
        ("real OPT, ALG", r"ALG \le 2OPT", "ALG <= 2*OPT"),
        (r"real $x^*$ as y, $x^*_t$, x", r"x^*_t \le x^* x", "x_t_star <= y*x"),
        ("log base 2\nreal n", r"\log n \le \ln n", "log2(n) <= ln(n)"),
        ("real T\nlet $\\eta := \\sqrt{1/T}$", r"\eta > 0", "sqrt(1/T) > 0"),
        ("def $\\psi$($\\lambda$) = $\\lambda^2$", r"\psi(2) > 0", "2^2 > 0"),
    ],
)
def test_a_declaration_settles_it(declarations, latex, meaning):
    assert shown(declarations, latex) is read_formula(meaning).term


@pytest.mark.parametrize(
    ("declarations", "latex", "complaint"),
    [
        (r"real $\phi$", r"\varphi > 0", "unknown name `varphi`"),
        ("real R, h", "R(h) > 0", "not declared as a number"),
        (r"real $\sum_t x_t$, y", r"\sum_t x_t y > 0", "ambiguous"),
        (r"real $\sum_t x_t$", r"\sum_t x_t^2 > 0", "ambiguous"),
        (r"real $\mathbb{E}(X-m)$", r"\mathbb{E}(X-m)^2 > 0", "ambiguous"),
        (r"real $\|x\|$", r"\|x\|_1 > 0", "cannot read the scripts"),
        (r"real $\hat{x}$", r"x_{hat} > 0", "ambiguous"),
        ("real a, b, ab", "ab > 0", "ambiguous"),
        ("real alpha, α", r"\alpha > 0", "ambiguous"),
        ("real x_k, y(int k)", r"\sum_{k=1}^3 x_k > 0", "changes with `k`"),
        (r"real $\|x_k\|$, y(int k)", r"\sum_{k=1}^3 \|x_k\| > 0", "changes with `k`"),
        ("real $a + b$", "1 > 0", "not a single quantity"),
        ("real x\nassume $x^2 > 1 \\text{ for all } x > 1$", "1 > 0", "for all"),
    ],
)
def test_a_declaration_does_not_hide_a_doubt(declarations, latex, complaint):
    assert complaint in shown(declarations, latex)[0]


@pytest.mark.parametrize(
    ("latex", "plain"),
    [
        (r"\sum_{k=1}^n k(k+1) + 1 > 0", "sum(k from 1 to n: k*(k + 1)) + 1 > 0"),
        (r"\sum\limits^{n}_{k=1} \frac{1}{\sqrt k} > 0", "sum(k from 1 to n: 1/sqrt(k)) > 0"),
        (
            r"\sum_{i=1}^n\sum_{j=0}^{i-1} ij > 0",
            "sum(i from 1 to n: sum(j from 0 to i-1: i*j)) > 0",
        ),
        (r"\prod_{k=2}^n (1 - 1/k) = 1/n", "product(k from 2 to n: 1 - 1/k) = 1/n"),
        (r"\prod_{k=2}^n \frac{k}{2} > 0", "product(k from 2 to n: k/2) > 0"),
        (r"\sum_{t=1}^n \hat{a}_{t+1}^2 > \hat a_1", "sum(t from 1 to n: a_hat(t+1)^2) > a_hat(1)"),
    ],
)
def test_sums_and_sequences(latex, plain):
    heading = "int n\nreal $\\hat a$(int k)"
    (lemma,) = read_text(f"lemma a\n{heading}\nshow {plain}").lemmas
    assert shown(heading, latex) is lemma.lines[0].formula


def test_a_name_for_a_quantity_ends_with_its_lemma():
    text = "lemma a\nreal $\\|x\\|$ as r\nshow r = r\nlemma b\nreal r\nshow $\\|x\\| = r$"
    assert [bool(lemma.diagnostics) for lemma in read_text(text).lemmas] == [False, True]


def test_latex_stands_wherever_a_formula_or_a_name_may():
    document = read_text(r"""
        const $c_0$ = $\tfrac12$
        lemma a
          real $\nu^*$
          assume $\nu^* \in (0, c_0]$
          example $\nu^*$ = $\frac14$
          show $\nu^*$ <= 2*$c_0$ by split $\nu^*$ = $\frac13$
        lemma b
          use a($\nu^*$ = $\frac15$)
    """)
    assert not document.diagnostics
    assert [len(line.links) for line in document.lemma("a").lines] == [2, 1]


def test_an_unclosed_dollar_spoils_one_line():
    document = read_text("lemma a\nshow $1 < 2\nlemma b\nshow $1 < 2$")
    assert [bool(lemma.diagnostics) for lemma in document.lemmas] == [True, False]


def test_twins_are_refused_across_a_claim_and_its_assumptions():
    with pytest.raises(InputError, match="ambiguous"):
        read_claim(r"$\varepsilon > 0$", [r"$\epsilon > 1$"])


@pytest.mark.parametrize("opener", ["(", "{", r"\sqrt{", r"\frac1{", "x^{", r"\ln ", r"\hat "])
def test_deep_nesting_is_refused(opener):
    closer = {"(": ")", "{": "}"}.get(opener[-1], "")
    with pytest.raises(InputError, match="nested"):
        read_formula(f"${opener * 2000}x{closer * 2000}$")


def test_plain_text_does_not_load_the_latex_reader():
    script = (
        "import sys; from boundcheck.language import read_text; read_text('lemma a\\nshow 1 < 2');"
        "sys.exit('boundcheck.language.latex' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
