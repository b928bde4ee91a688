import operator
from functools import reduce

import pytest
import z3

from boundcheck.language import read_text
from boundcheck.logic.domains import defined
from boundcheck.logic.printing import show
from boundcheck.logic.terms import Op, Sort

HEAD = """(set-logic ALL) (set-info :source |two
lines (|) ; a comment (
(declare-const x Real) (declare-fun y () Real) (declare-const n Int) (declare-const p Bool)
"""
Z3 = {
    Op.ADD: lambda *parts: sum(parts),
    Op.MUL: lambda *parts: reduce(operator.mul, parts),
    Op.NEG: operator.neg,
    Op.DIV: operator.truediv,
    Op.ABS: z3.Abs,
    Op.FLOOR: lambda a: z3.ToReal(z3.ToInt(a)),
    Op.CEIL: lambda a: -z3.ToReal(z3.ToInt(-a)),
    Op.IF: z3.If,
    Op.TRUE: lambda: z3.BoolVal(True),
    Op.FALSE: lambda: z3.BoolVal(False),
    Op.NOT: z3.Not,
    Op.AND: z3.And,
    Op.OR: z3.Or,
    Op.IMPLIES: z3.Implies,
    **{op: getattr(operator, op.name.lower()) for op in (Op.LT, Op.LE, Op.EQ, Op.NE, Op.GE, Op.GT)},
}


def claim_of(text):
    document = read_text(HEAD + text + "(check-sat) (get-model) (exit) (", "query.smt2")
    assert document.diagnostics == ()
    (lemma,) = document.lemmas
    (line,) = lemma.lines
    assert line.formula.free <= set(lemma.variables)
    return line.formula


def to_z3(term):
    if term.op is Op.NUMBER:
        return z3.RealVal(term.value)
    if term.op is Op.VARIABLE:
        if term.sort is Sort.INT:
            return z3.ToReal(z3.Int(term.name))
        return z3.Bool(term.name) if term.sort is Sort.BOOL else z3.Real(term.name)
    return Z3[term.op](*map(to_z3, term.args))


def can_fail(formula):
    solver = z3.Solver()
    solver.add(z3.Not(to_z3(formula)))
    return {"sat": True, "unsat": False}[str(solver.check())]


@pytest.mark.parametrize(
    ("script", "satisfiable"),
    [
        ("(assert (= (/ 1 0) 7))", True),
        ("(assert (= y 0)) (assert (= (/ x y) 7))", True),
        ("(assert (= x y)) (assert (distinct (/ x 0) (/ y 0)))", False),
        ("(assert (distinct (/ x 0) (/ y 0)))", True),
        ("(assert (= y 0)) (assert (distinct (/ 1 y) (/ 1.0 0)))", False),
        ("(assert (distinct (div n 0) (mod n 0) (/ n 0)))", True),
        ("(assert (< 0 (div n 0) 1))", False),
        ("(define-fun f ((a Real)) Real (/ a 0)) (assert (distinct (f 1) (f 2)))", True),
        ("(declare-fun f (Real Bool) Int) (assert (= x 1)) (assert (< (f x p) (f 1 p)))", False),
        ("(assert (let ((x y) (y x)) (< x y))) (assert (< x y))", False),
        ("(define-fun f ((a Real)) Real (+ a x)) (assert (let ((x 5)) (= (f 0) 1)))", True),
        ("(assert (! (> |x| 0) :named h)) (assert (not h))", False),
        ("(assert (xor p p p)) (assert (not p))", False),
        ("(assert (not (=> false p false)))", False),
        ("(assert (= p (> x 0) (< x 0))) (assert (ite p true (distinct x 0)))", False),
        ("(assert (distinct p (not p) (> x 0)))", False),
        ("(assert (is_int x)) (assert (< (to_real (to_int x)) x))", False),
        ("(assert (= (- 10 3 2) (abs (- 5)) (/ 20 2 2)))", True),
    ],
)
def test_the_claim_fails_exactly_where_the_script_is_satisfiable(script, satisfiable):
    claim = claim_of(script)
    assert can_fail(claim) == satisfiable
    assert not can_fail(defined(claim))


@pytest.mark.parametrize(("top", "bottom"), [(7, 2), (-7, 2), (7, -2), (-7, -2)])
def test_div_and_mod_are_euclidean(top, bottom):
    rest = top % abs(bottom)
    for divisor in ("n", bottom):
        right = (
            f"(= (mod {top} {divisor}) {rest}) (= (div {top} {divisor}) {(top - rest) // bottom})"
        )
        assert not can_fail(claim_of(f"(assert (= n {bottom})) (assert (not (and {right})))"))


def test_the_root_of_a_negative_is_unspecified():
    assert show(claim_of("(assert (< (sqrt x) (exp real.pi)))")) == (
        "not ((if x >= 0 then sqrt(x) else sqrt below 0|1) < exp(pi))"
    )


def test_deep_scripts():
    assert claim_of("(assert " + "(let ((x x)) " * 5000 + "(> x 0)" + ")" * 5001).depth == 3
    assert claim_of("(assert " + "(and p " * 5000 + "p" + ")" * 5001).depth == 3


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("(assert (> (tan x) 0))", ":4:13: error: unknown or unsupported function `tan`"),
        ("(assert (forall ((z Real)) true))", "`forall` is not supported"),
        ("(assert ((_ divisible 2) n))", "`divisible` is not supported"),
        ("(assert (> (^ x y) 0))", "positive whole number"),
        ("(declare-const b (_ BitVec 8)) (assert (= b b))", "sort `(_ BitVec 8)` is not supported"),
        ("(push 1)", "`push` is not supported"),
        ("(check-sat) (assert p)", "after `check-sat`"),
        ("(assert x)", "expected the sort Bool"),
        ("(assert (= x p))", "every argument to be Real"),
        ("(assert (> (div x 2) 0))", "every argument to be Int"),
        ("(assert (not p p))", "takes 1, not 2, arguments"),
        ("(declare-const x Int)", "already declared"),
        ("(define-fun f ((a Real)) Real (f a))", "function `f`"),
        ("(assert (> x 0)", "not closed"),
        ("(assert p))", "closes nothing"),
        ("", "asserts nothing"),
        pytest.param("(assert " + "(not " * 10_000 + "p" + ")" * 10_001, "too deeply", id="deep"),
        pytest.param(
            "(assert " + "(let ((x (- x x))) " * 60 + "(> x 0)" + ")" * 61, "too large", id="large"
        ),
    ],
)
def test_errors(script, said):
    document = read_text(HEAD + script, "query.smt2")
    (fault,) = document.diagnostics
    assert said in str(fault)
    assert document.lemmas[0].diagnostics == (fault,)


@pytest.mark.parametrize(("arguments", "errors"), [("1 2 1", 0), ("1 2 3", 1)])
def test_the_limit_on_unspecified_values_counts_different_ones(monkeypatch, arguments, errors):
    monkeypatch.setattr("boundcheck.language.smtlib.theory._MOST_PAIRWISE", 2)
    quotients = " ".join(f"(/ {argument} 0)" for argument in arguments.split())
    assert len(read_text(f"(assert (< {quotients}))", "query.smt2").diagnostics) == errors
