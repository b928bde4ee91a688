"""The one leaf that trusts a solver: z3, asked about polynomials in real variables.

Each atom becomes a variable. The query adds only what is true of the atom: its range, and its
definition where that is algebraic. So a model of the formulas gives a model of the query.
"""

from collections.abc import Iterable, Mapping
from math import lcm
from typing import Final

from flint import fmpq

from boundcheck.logic.factoring import factor
from boundcheck.logic.polynomials import (
    GROUP,
    PRIME,
    Atom,
    Exponent,
    Poly,
    TooLarge,
    nested_atoms,
)
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import COMPARISONS, CONNECTIVES, Op, Sort, Term, subterms

_MAX_DEGREE: Final = 256
_BOUND_BITS: Final = 48  # ranges are rounded outwards to this, since long numerals slow z3
_CONNECTIVES: Final = {Op.IMPLIES: "=>"}
_RELATIONS: Final = {
    Op.LT: ">",
    Op.GT: ">",
    Op.LE: ">=",
    Op.GE: ">=",
    Op.EQ: "=",
    Op.NE: "distinct",
}
_REMEMBERED: Final = 64
_unsatisfiable: Final[dict[str, None]] = {}


def is_unsatisfiable(text: str, seconds: float) -> bool:
    """Whether z3 answers `unsat` in time. The latest such queries are not asked twice."""
    if text not in _unsatisfiable:
        import z3

        solver = z3.Solver(ctx=z3.Context())
        solver.set("timeout", max(1, int(seconds * 1000)))
        solver.from_string(text)
        if solver.check() != z3.unsat:
            return False
        if len(_unsatisfiable) >= _REMEMBERED:
            del _unsatisfiable[next(iter(_unsatisfiable))]
        _unsatisfiable[text] = None
    return True


def query(scope: Scope, formulas: Iterable[Term], integers: bool) -> str:
    """SMT-LIB declarations and assertions that are satisfiable if the formulas are, in scope."""
    return _Query(scope, list(formulas), integers).text()


def _numeral(value: fmpq) -> str:
    size = f"{abs(value.p)}.0" if value.q == 1 else f"(/ {abs(value.p)}.0 {value.q}.0)"
    return size if value >= 0 else f"(- {size})"


def _apply(head: str, parts: list[str], empty: str) -> str:
    return empty if not parts else parts[0] if len(parts) == 1 else f"({head} {' '.join(parts)})"


def _rounded_down(value: fmpq) -> fmpq:
    if value.height_bits() <= 2 * _BOUND_BITS:
        return value
    unit = fmpq(2) ** (value.p.bit_length() - value.q.bit_length() - _BOUND_BITS)
    return (value / unit).floor() * unit


class _Query:
    def __init__(self, scope: Scope, formulas: list[Term], integers: bool) -> None:
        self._scope, self._formulas, self._integers = scope, formulas, integers
        self._lines: list[str] = []
        self._names: dict[Atom | Term, str] = {}
        self._undefined: list[Atom] = []
        # An atom's variable is the root of it that makes all of its exponents whole.
        self._roots: dict[Atom, int] = {}
        comparisons = [term for term in subterms(*formulas) if term.op in COMPARISONS]
        polys = [scope.difference(comparison) for comparison in comparisons]
        for poly in [*polys, *(arg for base in nested_atoms(*polys) for arg in base.args)]:
            for part in poly.terms:
                for base, power in part.powers.items():
                    self._roots[base] = lcm(self._roots.get(base, 1), power.denominator)

    def text(self) -> str:
        assertions = [self._formula(formula) for formula in self._formulas]
        while self._undefined:
            assertions += self._facts_about(self._undefined.pop())
        return "\n".join([*self._lines, *(f"(assert {part})" for part in assertions)])

    def _formula(self, formula: Term) -> str:
        if formula.op in COMPARISONS:
            return self._compare(self._scope.difference(formula), _RELATIONS[formula.op])
        if formula not in self._names:
            parts = [self._formula(arg) for arg in formula.args if formula.op in CONNECTIVES]
            name = self._names[formula] = f"b{len(self._names)}"
            if formula.op in CONNECTIVES:
                head = _CONNECTIVES.get(formula.op, formula.op.value)
                body = f"({head} {' '.join(parts)})" if parts else head
                self._lines.append(f"(define-fun {name} () Bool {body})")
            else:
                self._lines.append(f"(declare-const {name} Bool)")
        return self._names[formula]

    def _compare(self, poly: Poly, relation: str) -> str:
        """`poly` against 0. Its sign is that of its factors, each taken once or twice."""
        coefficient, powers = factor(poly)
        reduced: dict[Atom, Exponent] = {}
        for base, power in powers.items():
            if not self._scope.range(base.poly).positive or len(powers) == 1:
                reduced[base] = max(power, -power) if power.denominator > 1 else 2 - power % 2
        return f"({relation} {self._product(coefficient, reduced)} 0.0)"

    def _product(self, coefficient: fmpq, powers: Mapping[Atom, Exponent]) -> str:
        factors = [] if coefficient == 1 else [_numeral(coefficient)]
        factors += [self._power(base, power) for base, power in powers.items()]
        return _apply("*", factors, "1.0")

    def _poly(self, poly: Poly) -> str:
        return _apply("+", [self._product(c, part.powers) for part, c in poly.terms.items()], "0.0")

    def _power(self, base: Atom, power: Exponent) -> str:
        root = self._roots.setdefault(base, power.denominator)
        size = max(power, -power)
        degree = size * root
        if degree > _MAX_DEGREE or degree.denominator > 1:
            raise TooLarge
        if base.op in (GROUP, PRIME) and power.denominator == 1:
            factors = [self._poly(base.poly)] * int(size)
        else:
            factors = [self._variable(base)] * int(degree)
        product = _apply("*", factors, "1.0")
        return product if power > 0 else f"(/ 1.0 {product})"

    def _variable(self, base: Atom) -> str:
        if base not in self._names:
            name = f"x{len(self._names)}"
            whole = self._integers and base.sort is Sort.INT and self._roots[base] == 1
            self._lines.append(f"(declare-const {name} {'Int' if whole else 'Real'})")
            self._names[base] = f"(to_real {name})" if whole else name
            self._undefined.append(base)
        return self._names[base]

    def _facts_about(self, base: Atom) -> list[str]:
        name, root = self._names[base], self._roots[base]
        if root > _MAX_DEGREE:
            raise TooLarge
        value = _apply("*", [name] * root, "1.0")
        facts = [f"(>= {name} 0.0)"] if root > 1 else []
        if base.op in (GROUP, PRIME):
            facts.append(f"(= {value} {self._poly(base.poly)})")
        known = self._scope.range(base.poly)
        facts += [f"(distinct {name} 0.0)"] if known.nonzero else []
        if base.op not in (GROUP, PRIME):
            if known.low is not None:
                low = _numeral(_rounded_down(known.low))
                facts.append(f"({'>' if known.low_open else '>='} {value} {low})")
            if known.high is not None:
                high = _numeral(-_rounded_down(-known.high))
                facts.append(f"({'<' if known.high_open else '<='} {value} {high})")
        return facts + self._definition(base)

    def _definition(self, base: Atom) -> list[str]:
        match base.op:
            case Op.MAX | Op.MIN | Op.ABS:
                options = (base.args[0], -base.args[0]) if base.op is Op.ABS else base.args
                gaps = [(base.poly - arg) * (-1 if base.op is Op.MIN else 1) for arg in options]
                attained = _apply("or", [self._compare(gap, "=") for gap in gaps], "false")
                return [attained, *(self._compare(gap, ">=") for gap in gaps)]
            case Op.FLOOR | Op.CEIL:
                gap = (base.poly - base.args[0]) * (-1 if base.op is Op.FLOOR else 1)
                return [self._compare(gap, ">="), self._compare(1 - gap, ">")]
            case Op.IF if base.term is not None:
                condition, *arms = base.term.args
                same = [self._compare(base.poly - self._scope.normal(arg), "=") for arg in arms]
                return [f"(ite {self._formula(condition)} {same[0]} {same[1]})"]
        return []
