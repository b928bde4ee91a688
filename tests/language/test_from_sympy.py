import subprocess
import sys

import pytest
import sympy

from boundcheck.language import InputError, read_claim
from boundcheck.logic.printing import show
from boundcheck.logic.terms import Sort

x, y = sympy.symbols("x y")


def reading(claim, assume=()):
    return [show(line.formula) for line in read_claim(claim, assume).lemmas[0].lines]


@pytest.mark.parametrize(
    ("claim", "reads"),
    [
        (sympy.log(x) <= x - 1, "ln(x) <= -1 + x"),
        (-x / (y * sympy.sqrt(x + y)) < sympy.pi, "-x/(y*sqrt(x + y)) < pi"),
        (sympy.Ne(x, 0.1), "x != 1/10"),
        (x > -1e-30, "x > -1/10^30"),
        (sympy.log(x, 2, evaluate=False) > sympy.E, "ln(x)/ln(2) > e"),
        (sympy.Max(x, y) >= sympy.Abs(sympy.ceiling(x)), "max(x, y) >= abs(ceil(x))"),
        (sympy.Implies(x > 1, sympy.Eq(y, 2)), "x > 1 implies y = 2"),
        (sympy.Or(1 / x > 0, x <= 0), "x <= 0 or 1/x > 0"),
        (sympy.Piecewise((x, x > 0), (0, True)) >= y, "(if x > 0 then x else 0) >= y"),
    ],
)
def test_formulas(claim, reads):
    assert reading(claim) == [reads]


@pytest.mark.parametrize(
    ("assumptions", "sort", "premises"),
    [
        ({"real": True}, Sort.REAL, []),
        ({"positive": True}, Sort.REAL, ["n > 0"]),
        ({"positive": False}, Sort.REAL, ["n <= 0"]),
        ({"integer": True, "nonnegative": True}, Sort.INT, ["n >= 0"]),
        ({"even": True}, Sort.INT, ["n = 2*floor(n/2)"]),
    ],
)
def test_a_symbols_assumptions_become_premises(assumptions, sort, premises):
    claim = sympy.Symbol("n", **assumptions) > 7 * y
    assert reading(claim)[:-1] == premises
    assert read_claim(claim).lemmas[0].variables[0].sort is sort


def test_strings_and_sympy_share_their_variables():
    n = sympy.Symbol("n", integer=True)
    (lemma,) = read_claim("n(n + 1) >= x", [n > x]).lemmas
    assert lemma.lines[0].formula.free == lemma.lines[1].formula.free == set(lemma.variables)


def test_a_premise_that_the_symbol_already_carries():
    p = sympy.Symbol("p", positive=True)
    assert reading(sympy.log(p) < p, [p > 0]) == ["p > 0", "true", "ln(p) < p"]


@pytest.mark.parametrize(
    ("claim", "assume", "said"),
    [
        (
            sympy.sqrt(sympy.Symbol("r", real=True)) ** 2 >= sympy.Symbol("r", real=True),
            [],
            "SymPy evaluated",
        ),
        ("ln(p) < p", [sympy.Symbol("p", positive=True) > 0], "SymPy evaluated"),
        (x > 0, [x != 1], "sympy.Ne"),
        (x + 1, [], "expected a formula"),
        (3, [], "got int"),
        (sympy.tan(x) > 0, [], "`tan` is not supported"),
        (sympy.Sum(x, (x, 1, 3)) > y, [], "write a string with `sum"),
        (x < sympy.oo, [], "`oo` is not supported"),
        (sympy.Piecewise((x, x > 0)) > y, [], "may have no value"),
        (sympy.Symbol("q", rational=True) > x, [], "`rational=True` on `q`"),
        (sympy.Symbol("q", prime=True) > x, [], "`prime=True` on `q`"),
        (sympy.Eq(sympy.Symbol("z", imaginary=True), x), [], "not a real number"),
        (sympy.Symbol("x", real=True) > x, [], "two different"),
        ("e > 0", [sympy.Symbol("e") > 1], "constant or the SymPy symbol"),
    ],
)
def test_what_cannot_be_read_faithfully_is_refused(claim, assume, said):
    with pytest.raises(InputError, match=said):
        read_claim(claim, assume)


def test_text_alone_does_not_import_sympy():
    script = "import sys, boundcheck.language as l; l.read_claim('x > 0')\n"
    script += "sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
