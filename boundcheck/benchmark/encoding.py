"""A goal as SMT-LIB for a peer: the premises are defined and true, and the claim is false.

Nothing is approximated, so the script is satisfiable just where the claim fails. Powers are spelt
out, because each solver's own `^` differs from ours at zero and at negative bases.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import Final

from boundcheck.logic.domains import defined, literal_value
from boundcheck.logic.goal import Goal
from boundcheck.logic.terms import COMPARISONS, CONNECTIVES, E, Op, Sort, Term, subterms

_HIGHEST_ROOT: Final = 12
_MOST_FACTORS: Final = 64
_OPERATORS: Final = {
    **{op: op.value for op in (*COMPARISONS, *CONNECTIVES, Op.EXP, Op.SIN, Op.COS)},
    Op.NE: "distinct",
    Op.IMPLIES: "=>",
    Op.IF: "ite",
    Op.ADD: "+",
    Op.NEG: "-",
    Op.MUL: "*",
    Op.DIV: "/",
}
_TEMPLATES: Final = {
    Op.E: "(exp 1.0)",
    Op.ABS: "(ite (< {0} 0.0) (- {0}) {0})",
    Op.FLOOR: "(to_real (to_int {0}))",
    Op.CEIL: "(- (to_real (to_int (- {0}))))",
    Op.SINH: "(/ (- (exp {0}) (exp (- {0}))) 2.0)",
    Op.COSH: "(/ (+ (exp {0}) (exp (- {0}))) 2.0)",
    Op.TANH: "(- 1.0 (/ 2.0 (+ (exp (* 2.0 {0})) 1.0)))",
}
_LOG_BASES: Final = {Op.LOG2: "2.0", Op.LOG10: "10.0"}


class Unsupported(Exception):
    """The goal has something that the encoding lacks."""


@dataclass(frozen=True, slots=True)
class Dialect:
    """`names_logic` is for a solver that chooses its method by the logic that a script sets."""

    pi: str
    has_log: bool
    names_logic: bool


def encode(goal: Goal, dialect: Dialect) -> str:
    """Every name in the script is generated. Raises `Unsupported`."""
    script = _Script(dialect)
    domains = map(defined, goal.premises)
    for formula in (*goal.premises, *domains):
        script.require(script.name_of(formula))
    script.require(f"(not {script.name_of(goal.claim)})")
    return script.text()


class _Script:
    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._lines: list[str] = []
        self._names: dict[Term, str] = {}
        self._inverses: dict[tuple[str, int], str] = {}  # roots by degree, and logarithms at 0

    def text(self) -> str:
        body = "\n".join(self._lines)
        if not self._dialect.names_logic:
            return body
        beyond_polynomials = ("to_real", "(exp ", "(sin ", "(cos ", self._dialect.pi)
        logic = "ALL" if any(symbol in body for symbol in beyond_polynomials) else "QF_NRA"
        return f"(set-logic {logic})\n{body}"

    def require(self, formula: str) -> None:
        self._lines.append(f"(assert {formula})")

    def name_of(self, root: Term) -> str:
        """Each subterm is written once, so the script grows only as the goal does."""
        for term in subterms(root):
            if term not in self._names:
                sort = "Bool" if term.sort is Sort.BOOL else "Real"
                self._names[term] = self._define(self._spell(term), sort)
        return self._names[root]

    def _declare(self, sort: str) -> str:
        name = f"v{len(self._lines)}"
        self._lines.append(f"(declare-const {name} {sort})")
        return name

    def _define(self, body: str, sort: str = "Real") -> str:
        name = f"t{len(self._lines)}"
        self._lines.append(f"(define-fun {name} () {sort} {body})")
        return name

    def _spell(self, term: Term) -> str:
        args = [self._names[arg] for arg in term.args]
        match term.op:
            case Op.NUMBER:
                size = f"(/ {abs(term.value.numerator)}.0 {term.value.denominator}.0)"
                return f"(- {size})" if term.value < 0 else size
            case Op.VARIABLE if term.sort is Sort.REAL:
                return self._declare("Real")
            case Op.VARIABLE if term.sort is Sort.INT:
                return f"(to_real {self._declare('Int')})"
            case Op.PI:
                return self._dialect.pi
            case Op.SQRT:
                return self._root(args[0], 2)
            case Op.POW:
                return self._power(*term.args)
            case Op.LN:
                return self._ln(args[0])
            case op if op in _LOG_BASES:
                return f"(/ {self._ln(args[0])} {self._ln(_LOG_BASES[op])})"
            case Op.MAX | Op.MIN:
                best, beats = args[0], ">" if term.op is Op.MAX else "<"
                for arg in args[1:]:
                    best = self._define(f"(ite ({beats} {arg} {best}) {arg} {best})")
                return best
            case op if op in _TEMPLATES:
                return _TEMPLATES[op].format(*args)
            case op if op in _OPERATORS:
                return f"({_OPERATORS[op]} {' '.join(args)})" if args else _OPERATORS[op]
        raise Unsupported(f"`{term.name or term.op}` has no encoding")

    def _root(self, radicand: str, degree: int) -> str:
        if (radicand, degree) not in self._inverses:
            root = self._inverses[radicand, degree] = self._declare("Real")
            is_root = f"(and (>= {root} 0.0) (= {_product(root, degree)} {radicand}))"
            self.require(f"(or (< {radicand} 0.0) {is_root})")
        return self._inverses[radicand, degree]

    def _ln(self, argument: str) -> str:
        if self._dialect.has_log:
            return f"(log {argument})"
        if (argument, 0) not in self._inverses:
            logarithm = self._inverses[argument, 0] = self._declare("Real")
            self.require(f"(or (<= {argument} 0.0) (= (exp {logarithm}) {argument}))")
        return self._inverses[argument, 0]

    def _power(self, base: Term, exponent: Term) -> str:
        x, y = self._names[base], self._names[exponent]
        if base is E:
            return f"(exp {y})"
        ratio = literal_value(exponent)
        if ratio is not None and _is_small(ratio):
            factor = x if ratio.denominator == 1 else self._root(x, ratio.denominator)
            product = _product(factor, abs(ratio.numerator))
            return product if ratio >= 0 else f"(/ 1.0 {product})"
        above_zero = f"(exp (* {y} {self._ln(x)}))"
        if (literal_value(base) or 0) > 0:
            return above_zero
        at_zero = f"(ite (= {y} 0.0) 1.0 0.0)"
        sign = f"(ite (= (* 2.0 (to_real (to_int (/ {y} 2.0)))) {y}) 1.0 (- 1.0))"
        below_zero = f"(* {sign} (exp (* {y} {self._ln(f'(- {x})')})))"
        return f"(ite (> {x} 0.0) {above_zero} (ite (= {x} 0.0) {at_zero} {below_zero}))"


def _is_small(exponent: Fraction) -> bool:
    return exponent.denominator <= _HIGHEST_ROOT and abs(exponent.numerator) <= _MOST_FACTORS


def _product(factor: str, count: int) -> str:
    return f"(* {' '.join([factor] * count)})" if count > 1 else factor if count else "1.0"
