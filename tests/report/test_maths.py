"""What is printed reads back as the same term, so no bracket is lost."""

import re
import unicodedata
from fractions import Fraction
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boundcheck.language import read_formula
from boundcheck.logic.binders import OUTCOME, PROBABILITY, for_all, indicator, supremum
from boundcheck.logic.evaluation import Undecided, Undefined, holds
from boundcheck.logic.terms import (
    INFINITY,
    PI,
    TRUE,
    E,
    Op,
    Sort,
    apply,
    make,
    number,
    subterms,
    variable,
)
from boundcheck.report.derivation.tidy import tidy
from boundcheck.report.formats import pdf
from boundcheck.report.maths.layout import typeset
from boundcheck.report.maths.mathml import mathml
from boundcheck.report.maths.tex import tex, tex_for_paper, tex_text
from boundcheck.report.model import Paragraph, Report, Section, displayed

x, y, n = variable("x"), variable("y"), variable("n")
UNARY = [Op.NEG, Op.SQRT, Op.EXP, Op.LN, Op.LOG2, Op.ABS, Op.FLOOR, Op.CEIL, Op.SIN, Op.FACTORIAL]
BINARY = [Op.DIV, Op.POW, Op.BINOM]
MANY = [Op.ADD, Op.MUL, Op.MUL, Op.MAX, Op.MIN]


def terms_of(unary, binary):
    return st.recursive(
        st.sampled_from([x, y, n, E, PI, *map(number, (1, 2, 3, 12))]),
        lambda inner: (
            st.builds(make, st.sampled_from(unary), inner)
            | st.builds(make, st.sampled_from(binary), inner, inner)
            | st.builds(
                lambda op, args: make(op, *args),
                st.sampled_from(MANY),
                st.lists(inner, min_size=2, max_size=3),
            )
        ),
        max_leaves=9,
    )


def is_legible(term):
    """The LaTeX reader refuses the factorial of a power, even in brackets."""
    return not any(p.op is Op.FACTORIAL and p.args[0].op is Op.POW for p in subterms(term))


terms = terms_of(UNARY, BINARY).filter(is_legible)
relations = st.sampled_from([Op.LT, Op.LE, Op.EQ, Op.NE, Op.GE, Op.GT])
formulas = st.recursive(
    st.builds(make, relations, st.sampled_from([x, y]), st.sampled_from([y, n])),
    lambda inner: (
        st.builds(make, st.sampled_from([Op.AND, Op.OR, Op.IMPLIES]), inner, inner)
        | st.builds(make, st.just(Op.NOT), inner)
    ),
    max_leaves=6,
)


def as_tex(element):
    """MathML as the TeX that looks the same."""
    parts = [as_tex(child) for child in element]
    signs = {"≤": r"\le ", "≥": r"\ge ", "≠": r"\ne ", "−": "-", "⋅": r"\cdot ", "⟹": r"\implies "}
    signs |= {"⌊": r"\lfloor ", "⌋": r"\rfloor ", "⌈": r"\lceil ", "⌉": r"\rceil "}
    signs |= {"{": r"\{", "}": r"\}", "π": r"\pi ", " ": r"\,"}
    match element.tag:
        case "mfrac":
            return r"\{}{{{}}}{{{}}}".format(
                "binom" if element.get("linethickness") else "frac", *parts
            )
        case "msup":
            return "{}^{{{}}}".format(*parts)
        case "msub":
            return "{}_{{{}}}".format(*parts)
        case "msqrt":
            return rf"\sqrt{{{''.join(parts)}}}"
        case "mspace":
            return r"\," if element.get("width") else ""
        case "mtext":
            return rf"\text{{ {element.text.strip()} }}"
        case "mi" | "mo" | "mn":
            tokens = re.findall(r"[a-z]{2,}|.", element.text)  # italic letters are not ASCII
            plain = [unicodedata.normalize("NFKC", each) for each in tokens]
            return "".join(
                f"\\{each} " if each[1:] else signs.get(each, each) + " " * each.isalpha()
                for each in plain
            )
        case "mrow" if parts[0] == parts[-1] == "|":
            return rf"\lvert {''.join(parts[1:-1])}\rvert "
        case "mrow" if parts[1:] and parts[1].startswith(r"\binom") and parts[::2] == ["(", ")"]:
            return (
                parts[1] if element[0].tag == "mo" and element[1].tag == "mfrac" else "".join(parts)
            )
    return "".join(parts) or " "


@given(st.builds(make, relations, terms, terms), st.booleans())
@settings(max_examples=250)
def test_tex_reads_back(formula, in_text):
    assert read_formula(f"${tex(typeset(formula, in_text=in_text))}$").term is formula


@given(formulas)
def test_connectives_read_back(formula):
    """The LaTeX reader takes no connectives, so they are spelled as in a .bound file."""
    words = {"neg": "not", "implies": "implies", "le": "<=", "ge": ">=", "ne": "!="}
    text = re.sub(r"\\text\{(.*?)\}", r"\1", tex(typeset(formula)))
    assert read_formula(re.sub(r"\\(\w+)", lambda found: words[found[1]], text)).term is formula


@given(terms)
@settings(max_examples=200)
def test_mathml_reads_back(term):
    markup = re.sub(r"(?<=\w)=([\w.]+)", r'="\1"', mathml(typeset(term)).replace("<wbr>", ""))
    assert read_formula(f"${as_tex(ElementTree.fromstring(f'<p>{markup}</p>'))}$").term is term


@given(terms_of([Op.NEG, Op.SQRT, Op.EXP, Op.LN, Op.ABS], [Op.DIV, Op.POW]))
@settings(max_examples=200)
def test_tidying_keeps_the_value(term):
    point = {x: number(Fraction(3, 2)), y: number(Fraction(2, 7)), n: number(5)}
    gap = make(Op.ABS, term - tidy(term))
    try:
        holds(term <= term + 1, point)
    except (Undecided, Undefined):
        return
    assert holds(gap <= (1 + make(Op.ABS, term)) / 10**9, point)


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("eps_tilde_k", r"\tilde{\varepsilon}_{k}"),
        ("ε̃", r"\tilde{\varepsilon}"),
        ("ρ_S'", r"\rho_{S}'"),
        ("h_star", r"h^{\ast}"),
        ("err_S", r"\mathrm{err}_{S}"),
        ("batch_size", r"\mathrm{batch\_size}"),
        ("round_up", r"\mathrm{round\_up}"),
        ("x__", r"\mathrm{x\_\_}"),
    ],
)
def test_names(name, printed):
    assert tex(typeset(variable(name))) == printed


def test_different_names_look_different():
    assert tex(typeset(variable("eps") + variable("ε"))) == r"\mathrm{eps} + \varepsilon"


@pytest.mark.parametrize(
    ("value", "printed"),
    [
        (Fraction(38, 5), "7.6"),
        (Fraction(-1, 3), r"-\tfrac{1}{3}"),
        (4 * 10**7, r"4 \cdot 10^{7}"),
        (Fraction(75, 10**9), r"7.5 \cdot 10^{-8}"),
        (10**5000, "10^{5000}"),
        (2**300, "2^{300}"),
    ],
    ids=range(6),
)
def test_numbers(value, printed):
    assert tex(typeset(number(value))) == printed


def test_only_a_chain_that_points_one_way_is_joined():
    assert tex(typeset(make(Op.AND, x < y, y <= n))) == r"x < y \le n"
    assert tex(typeset(make(Op.AND, x > y, y <= n))) == r"x > y\text{ and }y \le n"


def test_a_long_formula_may_break_within_brackets():
    long = make(Op.MAX, *(x / k + y**k for k in range(2, 20))) / make(Op.SQRT, n + 1)
    assert mathml(typeset(long)).count("<wbr>") > 10
    assert r"\left" not in tex_for_paper(typeset(long))


def test_a_range_of_integers_is_written_as_a_set():
    k, last = variable("k", Sort.INT), variable("m", Sort.INT)
    whole, real = (for_all(k, make(Op.AND, number(1) <= k, k <= end), k > 0) for end in (last, x))
    assert tex(typeset(whole)) == r"\forall k \in \lbrace 1, \dots, m \rbrace : k > 0"
    assert r"1 \le k \le x" in tex(typeset(real))


def test_events_are_written_as_sets():
    a, b = (apply(name, [OUTCOME], Sort.BOOL) for name in "AB")
    only_a, only_b = make(Op.AND, a, make(Op.NOT, b)), make(Op.AND, make(Op.NOT, a), b)
    printed = [
        tex(typeset(each)) for each in (make(Op.OR, only_a, only_b), make(Op.OR, only_b, only_b))
    ]
    assert printed == [r"A \oplus B", r"(A^{\mathrm{c}} \cap B) \cup(A^{\mathrm{c}} \cap B)"]
    assert tex(typeset(only_a)) == r"A \setminus B"


def test_text_for_pdflatex_is_ascii():
    assert tex_text("Erdős, ε̃ ≤ x², 中") == (
        r"Erd\H{o}s, \ensuremath{\tilde{\varepsilon}} \ensuremath{\le} x\textsuperscript{2}, "
        "{[}U+4E2D{]}"
    )


def test_every_operator_is_printed():
    k, event = variable("k", Sort.INT), apply("A", [OUTCOME], Sort.BOOL)
    scalar = [Op.LOG10, Op.COS, Op.SINH, Op.COSH, Op.TANH, *UNARY]
    samples = [
        *(make(op, x) for op in scalar),
        *(make(op, x, E) for op in (*BINARY, *MANY, Op.LT, Op.LE, Op.EQ, Op.NE, Op.GE, Op.GT)),
        *(make(op, TRUE, make(Op.NOT, make(Op.FALSE))) for op in (Op.AND, Op.OR, Op.IMPLIES)),
        *(make(op, k, k > PI) for op in (Op.FORALL, Op.EXISTS)),
        make(Op.SUM, k, 1, INFINITY, apply("a", [k])),
        make(Op.PRODUCT, k, 1, 5, k),
        make(Op.IF, x > 0, x, y),
        make(Op.ROOT, 1, -2, 0, 1),
        make(Op.LAMBDA, x, x + 1),
        make(Op.TABLE, 1, 2),
        make(Op.EXPECT, OUTCOME, PROBABILITY, indicator(event)),
        make(Op.FINITE, OUTCOME, PROBABILITY, indicator(event)),
        supremum(x, x > 0, -x),
    ]
    samples = list(dict.fromkeys(samples))
    assert {part.op for part in subterms(*samples)} == set(Op)
    for printer in (tex, tex_for_paper, mathml):
        assert len({printer(typeset(each)) for each in samples}) == len(samples)
    blocks = [Paragraph((displayed(each),)) for each in samples]
    assert pdf.render(Report("All", [Section("Maths", "maths", blocks)])).startswith(b"%PDF")
