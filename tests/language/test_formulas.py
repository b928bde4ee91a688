import random

import pytest

from boundcheck.language import InputError, read_claim, read_formula
from boundcheck.language.document import Kind
from boundcheck.logic.printing import show
from boundcheck.logic.terms import Op, Sort


def complaint(text):
    with pytest.raises(InputError) as caught:
        read_formula(text)
    return str(caught.value)


@pytest.mark.parametrize(
    ("typed", "reads"),
    [
        ("-x^2", "-x^2"),
        ("2^3^4", "2^(3^4)"),
        ("2**-x", "2^(-x)"),
        ("a/b/c*d", "a/b/c*d"),
        ("0.1 + 1e-3", "1/10 + 1/1000"),
        ("2e - 3", "2*e - 3"),
        ("2e−3", "1/500"),
        ("5α + 2(x + 1)", "5*alpha + 2*(x + 1)"),
        ("n(n + 1)^2/2", "n*(n + 1)^2/2"),
        ("2πr", "2*pi*r"),
        ("x²y + x⁻¹ + 2ⁿ⁺¹", "x^2*y + x^(-1) + 2^(n + 1)"),
        ("x^2 y", "x^2*y"),
        ("a × b · c\u00a0− d ≠ 0", "a*b*c - d != 0"),
        ("⌈x⌉ ≥ ⌊x/2⌋", "ceil(x) >= floor(x/2)"),
        ("2√2 + √a√b + 1/√(n + 1)", "2*sqrt(2) + sqrt(a)*sqrt(b) + 1/sqrt(n + 1)"),
        ("x₁x₂ + x_1 + 𝑥′", "x_1*x_2 + x_1 + x_prime"),
        ("d ln n + ln ln n + ln²(n)", "d*ln(n) + ln(ln(n)) + ln(n)^2"),
        ("log(x) + log₂(x)", "ln(x) + log2(x)"),
        ("||x| - |y|| <= 2|x - y|", "abs(abs(x) - abs(y)) <= 2*abs(x - y)"),
        ("n! = 2n!^2", "factorial(n) = 2*factorial(n)^2"),
        ("n!=3", "n != 3"),
        ("max{a, [b + 1]c}", "max(a, (b + 1)*c)"),
        ("if x > 0 then x else 0 <= 1", "(if x > 0 then x else 0) <= 1"),
        ("0 < x <= 1", "0 < x and x <= 1"),
        ("not x = 1 and y = 1 or y = 2", "not (x = 1) and y = 1 or y = 2"),
        ("x > 2 ⇒ x > 1 ⇒ x > 0", "x > 2 implies (x > 1 implies x > 0)"),
        ("gamma + lambda + E + I + N + S + by", "gamma + lambda + E + I + N + S + by"),
        ("9^9^9^9", "9^(9^(9^9))"),
        ("ﬂoor(x)", "floor(x)"),
        ("ε ∈ (0,1]", "0 < epsilon and epsilon <= 1"),
        ("2x ∈ [a - 1, b) or x = 0", "a - 1 <= 2*x and 2*x < b or x = 0"),
        ("x ∈ [1, +∞) and y ∈ (−∞, 0)", "1 <= x and y < 0"),
    ],
)
def test_reading(typed, reads):
    assert read_formula(typed).reads == reads


@pytest.mark.parametrize(
    ("typed", "one", "other"),
    [
        ("1/2x", "(1/2)*x", "1/(2*x)"),
        ("1/n(n + 1)", "(1/n)*(n + 1)", "1/(n*(n + 1))"),
        ("x^2y", "(x^2)*y", "x^(2*y)"),
        ("e^-n t", "(e^-n)*t", "e^(-n*t)"),
        ("ln n/δ", "(ln n)/δ", "ln(n/δ)"),
        ("√2x", "(√2)*x", "√(2*x)"),
        ("√x²", "(√x)²", "√(x²)"),
        ("n!= 3", "n != ...", "n! = ..."),
        ("ν* - ε", "ν*(-...)", "ν_star - ..."),
    ],
)
def test_ambiguity_shows_both_readings(typed, one, other):
    assert f"may mean `{one}` or `{other}`" in complaint(typed)


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("", "expected a term"),
        ("(x + 1", ":1:1: error: this bracket is not closed"),
        ("x + 1)", ":1:6: error: expected the end"),
        ("x => 1", "write `>=` or `implies`"),
        ("x ≲ 1", "explicit constant"),
        ("x 2", "expected an operator"),
        ("x ∈ {0, 1}", "expected an interval"),
        ("x ∈ (0, 1, 2)", "expected `)` or `]`"),
        ("y < x ∈ (0, 1)", "cannot be chained"),
        ("x ∈ (0, 1) + 1", "expected a number"),
        ("max(x, 1,000)", "cannot hold a comma"),
        ("n!!", "ambiguous"),
        ("x²^3", "ambiguous"),
        ("|2|x| - |y||", "which bars"),
        ("αβ <= α + β", "may mean `α*β`"),
        ("Φ(x)", "unknown function `Φ`"),
        ("sqr(x)", "did you mean `sqrt`?"),
        ("log(x, 2)", "`log` takes 1 argument, but has 2"),
        ("max(x)", "2 or more"),
        ("x + (y < 1)", "expected a number"),
        ("x and y", "expected a formula"),
        ("1e999999999", "limit of 4,000 digits"),
        pytest.param("9" * 5000, "limit of 4,000 digits", id="long literal"),
    ],
)
def test_errors(typed, said):
    assert said in complaint(typed)


@pytest.mark.parametrize(
    "unit", ["(", "-", "not ", "x^", "x/", "ln ", "|", "x > 0 implies ", "x ∈ (0, ("]
)
def test_deep_nesting_is_refused(unit):
    assert "nested too deeply" in complaint(unit * 10_000 + "x > 0")


def test_one_bound_for_two_names_shows_the_mend():
    with pytest.raises(InputError, match="write `x > 0, y > 0`"):
        read_claim("a + b > 0", ["a, b > 0"])


def test_nesting_up_to_the_limit_is_read():
    assert read_formula("(" * 100 + "x" + ")" * 100).reads == "x"


def test_a_long_sum_is_flat():
    term = read_formula(" + ".join(["x"] * 20_000)).term
    assert (term.op, len(term.args)) == (Op.ADD, 20_000)


def test_distinct_names_keep_distinct_spellings():
    reading = read_formula("ε + ϵ + epsilon + ε̃ + x' + x_prime")
    assert len(set(reading.names.values())) == 6
    assert reading.names["epsilon"] == "epsilon"
    assert reading.reads == " + ".join(reading.names.values())
    assert reading.reads.isascii()


def test_a_claim_is_one_lemma():
    (lemma,) = read_claim("0 < x <= n(n + 1)", ["x > 0, n >= x"], ["n"]).lemmas
    assert {v.name: v.sort for v in lemma.variables} == {"n": Sort.INT, "x": Sort.REAL}
    assert [line.kind for line in lemma.lines] == [Kind.ASSUME, Kind.SHOW]
    assert [show(link.formula) for link in lemma.lines[1].links] == ["0 < x", "x <= n*(n + 1)"]


def test_a_claim_reports_the_errors_of_all_its_formulas():
    with pytest.raises(InputError) as caught:
        read_claim("x + 1", ["x >", "x > 0"])
    assert [d.span.file for d in caught.value.diagnostics] == ["<assumption 1>", "<claim>"]


def test_any_text_is_read_or_refused():
    rng = random.Random(0)
    pieces = [
        *"xn2e.()[]|√²⁻₁!^*/+-<=,'\"#\n ⌈⌉½_",
        "ln",
        "max",
        " if ",
        " then ",
        " not ",
        " by fact ",
    ]
    read = 0
    for _ in range(5000):
        text = "".join(rng.choices(pieces, k=rng.randrange(8)))
        try:
            term = read_formula(text).term
        except InputError as fault:
            assert "error" in str(fault)
        else:
            read += 1
            assert (
                read_formula(show(term)).reads == read_formula(text).reads
                or "." in text
                or "½" in text
            ), text
    assert read > 100
