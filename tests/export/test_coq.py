"""The tests that run Coq are skipped where it is not installed."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from boundcheck.kernel import quantifier_rules, sum_rules
from boundcheck.kernel.rules import RULES

SAMPLE = Path(__file__).with_name("sample.bound")
STANDARD_AXIOMS = {
    "ClassicalDedekindReals.sig_forall_dec",
    "ClassicalDedekindReals.sig_not_dec",
    "FunctionalExtensionality.functional_extensionality_dep",
    "Classical_Prop.classic",
}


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


def test_every_scalar_rule_but_stirlings_has_a_lemma(exported):
    others = {rule.__name__ for rule in (*quantifier_rules.TABLE, *sum_rules.TABLE)}
    proved = re.findall(r"^(?:Lemma|Definition) (\w+)", (exported / "Rules.v").read_text(), re.M)
    assert RULES.keys() - others - set(proved) == {"stirling"}


def test_the_theorems_need_only_the_axioms_of_the_standard_reals(compiled):
    theorems = re.findall(r"lemma_\w+\.\w+", (compiled / "steps.txt").read_text("utf-8"))
    names = [*theorems, "@Rules.concave", "Rules.strictly_increasing", "Rules.increasing"]
    uses = "".join(f"let _ := {name} in " for name in names)
    (compiled / "Audit.v").write_text(
        "From Boundcheck Require Import file_sample.\n"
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
