"""The tests that run Coq are skipped where it is not installed."""

import re
import shutil
import subprocess
from contextlib import suppress
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest

from boundcheck.export.coq.printing import Data
from boundcheck.export.coq.syntax import lowered
from boundcheck.kernel import mean_rules, quantifier_rules, sum_rules
from boundcheck.kernel.rules import RULES
from boundcheck.language import read_formula
from boundcheck.logic.calculus import continuous, derivative, smooth
from boundcheck.logic.terms import ZERO, Op, make, subterms, variable

SAMPLE = Path(__file__).with_name("sample.bound")
STANDARD_AXIOMS = {
    "ClassicalDedekindReals.sig_forall_dec",
    "ClassicalDedekindReals.sig_not_dec",
    "FunctionalExtensionality.functional_extensionality_dep",
    "Classical_Prop.classic",
}
X = variable("x")
FORMULAS = """x; a; a + x + x*x; -x; a*x*b*x; x/a; a/x; x/2; (x + a)/(x*x + b)
x^a; a^x; x^x; 2^x; e^x
sqrt(a*x); exp(a*x); ln(a*x); sin(a*x); cos(a*x); x*abs(ln(a)); sqrt(ln(1/x))^(x/sin(x))"""
CURVES = [read_formula(text).term for text in re.split("[;\n]", FORMULAS)]
CURVES += [(2 * X) ** Fraction(power) for power in ("-2", "-1", "-1/2", "0", "1/2", "1", "2", "3")]
AGREEMENT = r"""
Require Import Lra.
From Boundcheck Require Import Calculus.
Definition agree v f first second is_smooth is_continuous :=
  value v (derivative f) = value v first /\ value v (derivative (derivative f)) = value v second
  /\ (holds v is_smooth -> smooth v f) /\ (holds v is_continuous -> continuous v f).
Ltac agreement :=
  intro v; split; [| split]; [simpl; unfold Rdiv; ring .. |];
  unfold smooth, continuous, continuous_part; simpl; unfold integer_power; simpl;
  rewrite ?whole; intuition lra.
"""


@pytest.fixture(scope="module")
def exported(invoke, tmp_path_factory):
    folder = tmp_path_factory.mktemp("coq")
    done = invoke("export", SAMPLE, "--to", "coq", "-o", folder, "--timeout", 60, "--jobs", 1)
    assert done.exit_code == 0, done.output
    return folder


def coqc(folder, name):
    command = ["coqc", "-Q", ".", "Boundcheck", name]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)


@pytest.fixture(scope="module")
def compiled(exported):
    if shutil.which("coqc") is None:
        pytest.skip("Coq is not installed")
    for name in (exported / "_CoqProject").read_text().splitlines()[1:]:
        done = coqc(exported, name)
        assert done.returncode == 0, done.stderr
    return exported


def test_a_theorem_is_the_step_with_its_domain_conditions(exported):
    text = " ".join((exported / "file_sample.v").read_text("utf-8").split())
    assert (
        "(epsilon n : R) : floor n = n -> 0 < epsilon -> epsilon < 1 -> epsilon <> 0 -> "
        "n >= 1 / epsilon -> n <> 0 /\\ 1 / n <= epsilon."
    ) in text


def test_only_the_steps_that_are_meant_to_be_are_left_out(exported):
    listing = (exported / "steps.txt").read_text("utf-8")
    assert re.findall(r"not exported: (.*)", listing) == [
        "it is refuted",
        "it has a sum, a quantifier, a function or an expectation",
    ]


def test_every_scalar_rule_has_a_lemma(exported):
    others = {
        rule.__name__ for rule in (*quantifier_rules.TABLE, *sum_rules.TABLE, *mean_rules.TABLE)
    }
    text = "".join((exported / name).read_text() for name in ("Rules.v", "Stirling.v"))
    proved = re.findall(r"^(?:Lemma|Definition|Theorem) (\w+)", text, re.M)
    assert RULES.keys() - others <= set(proved)


def test_the_curves_use_each_operator_that_has_a_derivative():
    accepted = set()
    for op, count in product(Op, (1, 2)):
        with suppress(ValueError):
            if derivative(make(op, *[X] * count), X) is not ZERO:
                accepted.add(op)
    assert accepted == {t.op for t in subterms(*CURVES) if t.args and X in t.free}


def test_the_kernels_calculus_is_the_one_that_coq_proves(compiled):
    data, lines = Data([X, *map(variable, "ab")], prefix=""), [AGREEMENT]
    for curve in CURVES:
        slope = derivative(curve, X)
        made = curve, slope, derivative(slope, X), smooth(curve, X), continuous(curve, X)
        terms = " ".join(data.term(lowered(term)) for term in made)
        lines.append(f"Goal forall v, agree v {terms}. Proof. agreement. Qed.")
    (compiled / "Agreement.v").write_text("\n".join(lines))
    done = coqc(compiled, "Agreement.v")
    assert done.returncode == 0, done.stderr


def test_the_theorems_need_only_the_axioms_of_the_standard_reals(compiled):
    theorems = re.findall(r"lemma_\w+\.\w+", (compiled / "steps.txt").read_text("utf-8"))
    names = [*theorems, "Stirling.stirling"]
    names += [f"Calculus.{rule}" for rule in ("increasing", "strictly_increasing", "concave")]
    uses = "".join(f"let _ := {name} in " for name in names)
    (compiled / "Audit.v").write_text(
        "From Boundcheck Require Calculus.\nFrom Boundcheck Require Import file_sample.\n"
        f"Definition all := {uses} I.\nPrint Assumptions all.\n"
    )
    done = coqc(compiled, "Audit.v")
    axioms = set(re.findall(r"^(\w+\.[\w.]+)", done.stdout, re.M))
    assert axioms, done.stderr
    assert set(re.findall(r"^[^\s:]+", done.stdout, re.M)) - STANDARD_AXIOMS == {"Axioms"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("1 / n <= epsilon.", "1 / n < epsilon."),
        ("(Cmp Le (Div (Num 1) (Var 1))", "(Cmp Lt (Div (Num 1) (Var 1))"),
    ],
)
def test_coq_rejects_a_stronger_claim(compiled, old, new):
    text = (compiled / "file_sample.v").read_text("utf-8")
    first = text[: text.index("End lemma_first.")] + "End lemma_first."
    assert old in first
    if "Cmp" in old:
        first = first.replace("1 / n <= epsilon.", "1 / n < epsilon.")
    (compiled / "Changed.v").write_text(first.replace(old, new), "utf-8")
    done = coqc(compiled, "Changed.v")
    assert done.returncode != 0
    assert "Syntax error" not in done.stderr
