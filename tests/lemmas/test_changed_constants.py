"""A tight constant, changed by one, is refuted whether it is set or edited in the text."""

import shutil
from collections.abc import Callable
from math import sqrt
from typing import NamedTuple

import pytest
import sympy

import boundcheck
from boundcheck.run.sources import locate


def absorbing_fails(at):
    sigma, c, kappa, eps = at["σ_n"], at["C"], at["κ"], at["ε̃"]
    left = sqrt(16 * c * sigma) * (36 * eps) ** (1 / (2 * kappa))
    return left > max((3455 * c * sigma) ** (kappa / (2 * kappa - 1)), eps / 6)


def self_bounding_fails(at):
    z, sigma, c, kappa = at["z"], at["σ_n"], at["C"], at["κ"]
    # The premise may be met with equality, which floating point can miss by a rounding.
    premise = z <= 12 * sqrt(c * sigma * z ** (1 / kappa)) * (1 + 1e-12)
    return premise and z > (143 * c * sigma) ** (kappa / (2 * kappa - 1))


def ratio_fails(at):
    alpha, gamma, tau, q = at["α"], at["γ"], at["τ"], at["q"]
    ratio = (q / 8 + tau * at["q'"] + q / alpha) / ((1 / 2 + gamma) * q + q / alpha)
    return ratio > (5 * alpha + 7) / (6 * alpha + 8)


class Change(NamedTuple):
    paper: str
    lemma: str
    constant: str
    value: int
    old_text: str
    new_text: str
    fails: Callable[[dict[str, float]], bool]


CHANGES = [
    Change(
        "zhang-chaudhuri",
        "lemma_11_absorb",
        "c_absorb_target",
        3455,
        "3456",
        "3455",
        absorbing_fails,
    ),
    Change(
        "zhang-chaudhuri", "self_bounding", "c_self_bound", 143, "144", "143", self_bounding_fails
    ),
    Change("wang-zhou", "case_4", "c_ratio", 7, "(5α + 8)", "(5α + 7)", ratio_fails),
]
each_change = pytest.mark.parametrize("change", CHANGES, ids=lambda change: change.constant)


def assert_refuted(change, path, **options):
    """The witness must also stand up on a calculator."""
    results = boundcheck.check(path, only=[change.lemma], timeout=60, **options)
    assert results.exit_status == 1
    witness = results.lemma(change.lemma).witness
    assert change.fails({name: float(sympy.sympify(value)) for name, value in witness.items()})


@each_change
def test_setting_the_constant_is_refuted(change):
    assert_refuted(change, change.paper, set={change.constant: change.value})


@each_change
def test_editing_the_text_is_refuted(change, tmp_path):
    copy = shutil.copytree(locate(change.paper), tmp_path / "paper")
    for file in copy.glob("*.bound"):
        file.write_text(file.read_text("utf-8").replace(change.old_text, change.new_text), "utf-8")
    assert_refuted(change, copy)


@pytest.mark.usefixtures("papers")
def test_a_larger_sigma_breaks_the_sample_sizes_and_marks_what_rests_on_them(check_paper):
    sizes = ["fact_1_size", "algorithm_4_size"]
    later = ["fact_1", "theorem_4_1", "corollary_1_1", "corollary_2_under_noise"]
    results = check_paper("zhang-chaudhuri", only=sizes + later, set={"c_sigma": 160}, timeout=10)
    assert [results.lemma(size).verdict for size in sizes] == ["refuted", "refuted"]
    for name in later:
        assert results.lemma(name).verdict == "unknown"
        assert any(step.rests_on for step in results.lemma(name).steps)
