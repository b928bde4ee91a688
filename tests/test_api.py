import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
import sympy

import boundcheck
from boundcheck.kernel.check import check_proof

PAPER = """
const c = 4
const half = c/8
def rate(x, kappa) = c*x^(1/kappa)
def flat(x) = c
lemma doubling
  real x
  assume x >= 1
  show c*x >= 4
"""


def python(*arguments):
    command = [sys.executable, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=True)


def test_clashing_assumptions_are_listed_without_lines():
    result = boundcheck.prove("x > 2", assume=["x ∈ (0, 1)", "x ≥ 1"], timeout=30)
    assert result.verdict == "vacuous"
    assert str(result).split()[-7:] == ["x", "∈", "(0,", "1)", "x", "≥", "1"]


def test_prove_takes_sympy():
    x = sympy.Symbol("x")
    result = boundcheck.prove(sympy.log(x) <= x - 1, assume=[x > 0])
    assert (result.verdict, result.witness) == ("proved", None)


def test_a_refuted_claim_is_false_and_shows_its_witness():
    result = boundcheck.prove("x <= x^2", assume="x > 0")
    assert not result
    assert 0 < Fraction(result.witness["x"]) < 1
    assert f"refuted at x = {result.witness['x']}" in repr(result)


def test_results_are_plain_data_that_keep_their_evidence():
    result = pickle.loads(pickle.dumps(boundcheck.prove("n >= 1", ["n > 0"], integers=["n"])))
    certificate = result.steps[0].goals[0].evidence.certificate
    assert check_proof(certificate.goal, certificate.proof).needs_solver == certificate.needs_solver


@pytest.mark.parametrize("value", [3, 3.5, Fraction(7, 2), "sqrt(15)", np.float64(3), 1e-9])
def test_set_changes_a_constant(write, value):
    assert boundcheck.check(write(PAPER))
    assert boundcheck.check(write(PAPER), set={"c": value}).lemma("doubling").verdict == "refuted"


def test_bad_input_raises_with_its_place(write):
    with pytest.raises(boundcheck.InputError, match=r"paper\.bound:2:7"):
        boundcheck.check(write("lemma a\n show y > 0"))
    with pytest.raises(boundcheck.InputError):
        boundcheck.prove("x >")


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"timeout": "5"}, TypeError, "timeout"),
        ({"timeout": -1}, ValueError, "timeout"),
        ({"jobs": 1.5}, TypeError, "jobs"),
        ({"examples": -1}, ValueError, "examples"),
        ({"set": ["c=3"]}, TypeError, "set"),
        ({"set": {"c": None}}, TypeError, "value of c"),
        ({"set": {"hafl": 1}}, ValueError, "did you mean 'half'"),
        ({"only": "doublin"}, ValueError, "did you mean 'doubling'"),
    ],
)
def test_bad_arguments_are_named(write, options, error, message):
    with pytest.raises(error, match=message):
        boundcheck.check(write(PAPER), **options)


def test_a_def_is_a_numpy_callable(write):
    paper = boundcheck.load(write(PAPER))
    rate = paper.function("rate")
    assert rate(9, 2) == rate(kappa=2, x=9) == 12
    np.testing.assert_allclose(rate([[1], [16]], [2, 4]), [[4, 4], [16, 8]])
    assert np.isnan(rate(-1, 2))
    assert paper.function("flat")(np.zeros(3)).tolist() == [4, 4, 4]
    for arguments, named in [((1,), {}), ((1, 2, 3), {}), ((1, 2), {"x": 1}), ((1,), {"k": 2})]:
        with pytest.raises(TypeError, match=r"\(x, kappa\)"):
            rate(*arguments, **named)


def test_load_follows_set(write):
    paper = boundcheck.load(write(PAPER), set={"c": 2})
    assert (paper.constant("c"), paper.constant("half")) == (2, 0.25)
    assert paper.function("rate")(9, 2) == 6
    with pytest.raises(ValueError, match="did you mean 'rate'"):
        paper.function("rat")


def test_a_name_that_a_folder_defines_twice_is_refused(write):
    write("const c = 1", "one.bound")
    with pytest.raises(ValueError, match="defined differently"):
        boundcheck.load(write("const c = 2").parent).constant("c")


def test_threads_may_prove_at_once():
    with ThreadPoolExecutor(2) as threads:
        results = threads.map(boundcheck.prove, [f"{n} < 3" for n in range(6)])
    assert [result.verdict for result in results] == ["proved"] * 3 + ["refuted"] * 3


def test_a_script_needs_no_main_guard(write):
    script = write("import boundcheck\nprint(boundcheck.prove('x < x + 1').verdict)", "script.py")
    done = python("-X", "dev", script)
    assert (done.stdout, done.stderr) == ("proved\n", "")


def test_results_and_errors_come_back_from_a_spawned_process(write):
    script = """
import multiprocessing, sys, boundcheck
from concurrent.futures import ProcessPoolExecutor

if __name__ == "__main__":
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        print(pool.submit(boundcheck.prove, "x < x + 1").result().verdict)
        print(type(pool.submit(boundcheck.prove, "x <").exception()).__name__)
        print(pool.submit(boundcheck.check, sys.argv[1], only="dubling").exception())
"""
    assert python(write(script, "script.py"), write(PAPER)).stdout.splitlines() == [
        "proved",
        "InputError",
        "no lemma is named 'dubling'; did you mean 'doubling'?",
    ]


def test_the_parent_imports_nothing_heavy():
    code = """
import sys, boundcheck
assert [name for name in sys.modules if name.startswith("boundcheck")] == ["boundcheck"]
boundcheck.prove("x < x + 1")
print(sorted({"numpy", "sympy", "z3", "hypothesis"} & set(sys.modules)))
"""
    assert python("-c", code).stdout == "[]\n"
