"""Ask z3 for a point.

Roots and quotients become guarded unknowns. What z3 cannot be trusted with (ln, exp, general
powers) becomes a free unknown, so a model is only a candidate, but "no model" is still right.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Final

from flint import ctx, fmpq, fmpq_poly, fmpz

from boundcheck.logic.evaluation import Point
from boundcheck.logic.reals import MAX_ROOT_DEGREE, real_roots
from boundcheck.logic.terms import BINDERS, FALSE, TRUE, Op, Sort, Term, make, number, subterms
from boundcheck.search.refute.numerals import approximate, numeral
from boundcheck.search.refute.solving import minus, total

LARGEST_POWER: Final = 24
LARGEST_ROOT: Final = 6
LARGEST_NUMBER: Final = 10**200  # on longer ones, z3 overruns its time limit by seconds
_OPERATORS: Final = {
    **{op: op.value for op in (Op.LT, Op.LE, Op.EQ, Op.GE, Op.GT, Op.NOT, Op.AND, Op.OR)},
    Op.NE: "distinct",
    Op.IMPLIES: "=>",
    Op.ADD: "+",
    Op.NEG: "-",
    Op.MUL: "*",
    Op.IF: "ite",
}


@dataclass(frozen=True, slots=True)
class Answer:
    point: Point | None = None
    impossible: bool = False


class Query:
    """The formulas in SMT-LIB. They must themselves demand that their terms are defined."""

    def __init__(self, variables: Sequence[Term], formulas: Sequence[Term]) -> None:
        self.exact = True  # nothing was replaced by a free unknown
        self._lines: list[str] = []
        self._integers = False
        self._symbols = {v: self._declare(v.sort) for v in variables}
        self._names = {
            v: f"(to_real {name})" if v.sort is Sort.INT else name
            for v, name in self._symbols.items()
        }
        for formula in formulas:
            self._assert(self._name(formula))

    def solve(self, seconds: float, seed: int = 0) -> Answer:
        import z3

        context = z3.Context()
        nonlinear_real = not self._integers and seed % 2 == 0
        solver = z3.SolverFor("QF_NRA", context) if nonlinear_real else z3.Solver(ctx=context)
        solver.set(timeout=max(1, round(1000 * seconds)), random_seed=seed)
        try:
            solver.from_string("\n".join(self._lines))
            outcome = solver.check()
        except z3.Z3Exception:  # out of memory, or cancelled
            return Answer()
        if outcome != z3.sat:
            return Answer(impossible=outcome == z3.unsat)
        model = solver.model()
        make_symbol = {Sort.REAL: z3.Real, Sort.INT: z3.Int, Sort.BOOL: z3.Bool}
        values = {
            variable: model.eval(make_symbol[variable.sort](name, context), model_completion=True)
            for variable, name in self._symbols.items()
        }
        return Answer({variable: _from_z3(value) for variable, value in values.items()})

    def _declare(self, sort: Sort) -> str:
        name = f"v{len(self._lines)}"
        self._integers |= sort is Sort.INT
        self._lines.append(f"(declare-const {name} {sort.value.title()})")
        return name

    def _assert(self, text: str) -> None:
        self._lines.append(f"(assert {text})")

    def _define(self, text: str, sort: Sort = Sort.REAL) -> str:
        name = f"t{len(self._lines)}"
        self._lines.append(
            f"(define-fun {name} () {'Bool' if sort is Sort.BOOL else 'Real'} {text})"
        )
        return name

    def _name(self, term: Term) -> str:
        if term not in self._names:
            text = self._encode(term)
            self._names[term] = self._define(text, term.sort) if term.args else text
        return self._names[term]

    def _encode(self, term: Term) -> str:
        op = term.op
        if op is Op.NUMBER:
            height = max(abs(term.value.numerator), term.value.denominator)
            return _literal(term.value) if height < LARGEST_NUMBER else self._unknown(term)
        if op in (Op.TRUE, Op.FALSE):
            return op.value
        if op in BINDERS or op is Op.APPLY:
            return self._unknown(term)
        args = [self._name(arg) for arg in term.args]
        match op:
            case _ if op in _OPERATORS:
                return f"({_OPERATORS[op]} {' '.join(args)})"
            case Op.DIV if term.args[1].op is Op.NUMBER and term.args[1].value:
                return f"(* {args[0]} {_literal(1 / term.args[1].value)})"
            case Op.DIV:
                return self._quotient(*args)
            case Op.ABS:
                return f"(ite (< {args[0]} 0.0) (- {args[0]}) {args[0]})"
            case Op.MAX | Op.MIN:
                best, test = args[0], ">" if op is Op.MAX else "<"
                for arg in args[1:]:
                    best = self._define(f"(ite ({test} {arg} {best}) {arg} {best})")
                return best
            case Op.FLOOR | Op.CEIL:
                whole = f"(to_real {self._declare(Sort.INT)})"
                low, high = (whole, args[0]) if op is Op.FLOOR else (args[0], whole)
                self._assert(f"(and (<= {low} {high}) (< {high} (+ {low} 1.0)))")
                return whole
            case Op.SQRT:
                return self._power(args[0], Fraction(1, 2))
            case Op.POW if (exponent := _small_exponent(term.args[1])) is not None:
                return self._power(args[0], exponent)
        return self._unknown(term)

    def _quotient(self, top: str, bottom: str) -> str:
        quotient = self._declare(Sort.REAL)
        self._assert(f"(or (= {bottom} 0.0) (= (* {quotient} {bottom}) {top}))")
        return quotient

    def _power(self, base: str, exponent: Fraction) -> str:
        if exponent.denominator > 1:
            root = self._declare(Sort.REAL)
            raised = _repeated(root, exponent.denominator)
            self._assert(f"(and (>= {root} 0.0) (or (< {base} 0.0) (= {raised} {base})))")
            base = root
        power = _repeated(base, abs(exponent.numerator))
        return power if exponent >= 0 else self._quotient("1.0", power)

    def _unknown(self, term: Term) -> str:
        self.exact = False
        name = self._declare(Sort.BOOL if term.sort is Sort.BOOL else Sort.REAL)
        if term.op is Op.EXP:
            self._assert(f"(> {name} 0.0)")
        return name


def _small_exponent(exponent: Term) -> Fraction | None:
    rational = (Op.NUMBER, Op.NEG, Op.ADD, Op.MUL, Op.DIV)
    if exponent.size > 12 or any(node.op not in rational for node in subterms(exponent)):
        return None
    value = approximate(exponent)
    if value is None or abs(value.numerator) > LARGEST_POWER or value.denominator > LARGEST_ROOT:
        return None
    return value


def _repeated(factor: str, times: int) -> str:
    return f"(* 1.0 1.0{f' {factor}' * times})"


def _literal(value: Fraction) -> str:
    text = f"(/ {fmpz(abs(value.numerator))}.0 {fmpz(value.denominator)}.0)"  # any length
    return f"(- {text})" if value < 0 else text


def _rational(value: Any) -> fmpq:
    return fmpq(value.as_string())


def _from_z3(value: Any) -> Term:
    import z3

    if z3.is_bool(value):
        return TRUE if z3.is_true(value) else FALSE
    if not z3.is_algebraic_value(value):
        exact = _rational(value)
        return numeral(Fraction(int(exact.p), int(exact.q)))
    near = _rational(value.approx(60))
    return _algebraic(fmpq_poly([_rational(part) for part in value.poly()]), near)


def _algebraic(polynomial: fmpq_poly, near: fmpq) -> Term:
    """The root of the polynomial that is closest to `near`, by its least polynomial."""
    roots = []
    with ctx.workprec(256):
        for factor, _ in polynomial.numer().factor()[1]:
            if factor.degree() <= MAX_ROOT_DEGREE:
                parts = [int(part) for part in factor.coeffs()]
                for position, root in enumerate(real_roots(list(map(fmpq, parts))), 1):
                    roots.append((abs(root - near).mid(), position, parts))
    if not roots:
        return numeral(Fraction(int(near.p), int(near.q)))
    _, position, parts = min(roots, key=lambda root: root[0])
    if len(parts) == 2:
        return numeral(Fraction(-parts[0], parts[1]))
    if len(parts) > 3:
        return make(Op.ROOT, position, *parts)
    middle = Fraction(-parts[1], 2 * parts[2])
    spread = make(Op.SQRT, middle**2 - Fraction(parts[0], parts[2]))
    return minus(number(middle), spread) if position == 1 else total([spread, number(middle)])
