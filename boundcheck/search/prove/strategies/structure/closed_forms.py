"""Guesses at a potential G with G(k + 1) - G(k) equal to a term. The kernel checks each."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from importlib import import_module
from itertools import product
from typing import Any, Final

from boundcheck.logic.binders import is_scalar
from boundcheck.logic.factoring import factor, is_zero, reduced
from boundcheck.logic.polynomials import ONE, ZERO, Poly, power_product
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import Op, Sort, Term, join, make, number, substitute
from boundcheck.search.prove.writing import term_of

_LARGEST_FOR_SYMPY: Final = 60
_HIGHEST_DEGREE: Final = 8
_SHIFTS: Final = (1, -1, 2, -2, 3, -3)


class _Foreign(Exception):
    """One of the two languages has no word for this."""


def by_varying_part(poly: Poly, index: Term) -> dict[Term, Poly]:
    """The polynomial as a combination of products that depend on the index, and of 1."""
    weights: dict[Term, Poly] = {}
    for monomial, c in poly.terms.items():
        varying = {base: p for base, p in monomial.powers.items() if index in base.free}
        fixed = {base: p for base, p in monomial.powers.items() if base not in varying}
        part = term_of(power_product(varying))
        weights[part] = weights.get(part, ZERO) + power_product(fixed) * c
    return weights


def telescoped(poly: Poly, index: Term, scope: Scope) -> tuple[Poly, dict[Term, Poly]]:
    """G, and the weighted parts that are left when G(k + 1) - G(k) is taken from the polynomial."""
    weights = by_varying_part(poly, index)
    potential = weights.pop(number(1), ZERO) * scope.normal(index)
    for part in list(weights):
        following = term_of(scope.normal(substitute(part, {index: index + 1})))
        if part in weights and following in weights and weights[following] == -weights[part]:
            potential -= weights.pop(part) * scope.normal(part)
            del weights[following]
    return potential, weights


def antidifferences(term: Term, index: Term, scope: Scope) -> Iterator[Term]:
    """For a term that telescopes, or is a polynomial times a geometric one."""

    def following(expression: Term) -> Poly:
        return scope.normal(substitute(expression, {index: index + 1}))

    poly = scope.normal(term)
    if index not in poly.free:
        yield term_of(poly) * index
        return
    for sign in (1, -1):
        half = Poly({part: -c for part, c in poly.terms.items() if c * sign > 0})
        if is_zero(following(term_of(half)) - half - poly):
            yield term_of(half)
            return
    if not is_scalar(term):
        potential, left = telescoped(poly, index, scope)
        if not left:
            yield term_of(potential)
        return
    # The term itself if it is geometric, and for 1/(k(k + 1)), the term times k + 1.
    divisors = [b.poly for b, power in factor(poly).powers.items() if power < 0 and index in b.free]
    for multiple in (term_of(poly * each) for each in (ONE, *divisors)):
        rate = reduced(scope.divide(following(multiple) - scope.normal(multiple), poly))
        if rate and index not in rate.free:
            yield multiple / term_of(rate)
            return
    parts: list[Term] = []
    unit = scope.normal(index)
    while poly and len(parts) < _HIGHEST_DEGREE:
        weights = by_varying_part(poly, index)
        top = max(weights, key=lambda part: _degree(scope.normal(part), unit))
        for trial in (top, top * index):
            step = following(trial) - scope.normal(trial)
            if share := by_varying_part(step, index).get(top):
                break
        else:
            return
        weight = scope.divide(weights[top], share)
        parts.append(term_of(weight) * trial)
        rest = by_varying_part(poly - step * weight, index)
        poly = sum((scope.normal(p) * w for p, w in rest.items() if not is_zero(w)), ZERO)
        if any(_degree(scope.normal(p), unit) < 0 or p.size > top.size + 2 for p in rest):
            return
    if not poly:
        yield join(Op.ADD, parts)


def antiquotient(term: Term, index: Term, scope: Scope) -> Term | None:
    """G with G(k + 1) = G(k) times the term, if its factors above are shifts of those below."""
    powers = factor(scope.normal(term)).powers
    if any(abs(power) not in (1, 2) for power in powers.values()):
        return None
    above, below = (
        [term_of(base.poly) for base, power in powers.items() for _ in range(int(power) * sign)]
        for sign in (1, -1)
    )

    def at(part: Term, shift: int) -> Term:
        return substitute(part, {index: index + shift})

    factors: list[Term] = []
    for top in above:
        for shift, bottom in product(_SHIFTS, below):
            if scope.normal(top) == scope.normal(at(bottom, shift)):
                factors += [at(bottom, each) for each in range(shift)]
                factors += [1 / at(bottom, each) for each in range(shift, 0)]
                below.remove(bottom)
                break
        else:
            return None
    return join(Op.MUL, factors) if factors and not below else None


def integral(term: Term, index: Term, scope: Scope) -> tuple[Term, bool] | None:
    """For c*(k + a)^p with c > 0: an antiderivative, and whether the term falls."""
    poly = scope.normal(term)
    varying = [(base, power) for base, power in factor(poly).powers.items() if index in base.free]
    if len(varying) != 1 or not scope.range(poly).nonnegative:
        return None
    ((base, power),) = varying
    slope = by_varying_part(base.poly, index)
    if slope.keys() - {index, number(1)} or not (rate := slope[index].rational):
        return None
    line = term_of(base.poly * (1 / rate))
    if not scope.evident(line > 0):
        return None
    scale = term_of(reduced(poly * scope.normal(line ** -Fraction(power))))
    area = make(Op.LN, line) if power == -1 else line ** (power + 1) / (power + 1)
    return None if index in scale.free else (scale * area, power < 0)


def _degree(monomial: Poly, unit: Poly) -> int | Fraction:
    return sum(power for base, power in monomial.lead.powers.items() if base.poly == unit)


def guessed_by_sympy(term: Term, index: Term, scope: Scope) -> Iterator[Term]:
    """For any term that Gosper's algorithm can sum."""
    varying = [b.poly for b in factor(scope.normal(term)).powers if index in b.free]
    if len(varying) == 1 and index not in (varying[0] - scope.normal(index)).free:
        return  # a power of k + c is a polynomial, or has no closed form
    if term.size <= _LARGEST_FOR_SYMPY and (guess := _gosper(term, index)) is not None:
        yield guess


@lru_cache(maxsize=256)
def _gosper(term: Term, index: Term) -> Term | None:
    symbols: dict[Term, Any] = {}
    try:
        _require_hypergeometric(term, index)
        sympy = import_module("sympy")
        gosper_term = import_module("sympy.concrete.gosper").gosper_term
        symbols[index] = k = sympy.Symbol("k", integer=True)
        expression = _to_sympy(term, index, symbols)
        multiplier = gosper_term(expression, k)
        if multiplier is None:
            return None
        potential = sympy.factor(multiplier * expression)
        return _from_sympy(potential, {symbol: part for part, symbol in symbols.items()})
    except Exception:  # SymPy raises many kinds, and any of them only means no guess
        return None


def _require_hypergeometric(term: Term, index: Term) -> None:
    """Refuse early what SymPy could not sum, since importing it is slow."""
    if index in term.free and term is not index:
        known = (Op.ADD, Op.NEG, Op.MUL, Op.DIV, Op.POW, Op.EXP, Op.FACTORIAL)
        if term.op not in known or (
            term.op is Op.POW and term.args[1].sort is not Sort.INT and index in term.args[0].free
        ):
            raise _Foreign
        for arg in term.args:
            _require_hypergeometric(arg, index)


def _to_sympy(term: Term, index: Term, symbols: dict[Term, Any]) -> Any:
    sympy = import_module("sympy")
    if term.op is Op.NUMBER:
        return sympy.Rational(term.value.numerator, term.value.denominator)
    if term is index or (
        index not in term.free and term.op not in (Op.ADD, Op.NEG, Op.MUL, Op.DIV)
    ):
        return symbols.setdefault(term, sympy.Symbol(f"c{len(symbols)}"))
    builders: dict[Op, Any] = {
        Op.ADD: sympy.Add,
        Op.NEG: lambda x: -x,
        Op.MUL: sympy.Mul,
        Op.DIV: lambda x, y: x / y,
        Op.POW: sympy.Pow,
        Op.EXP: sympy.exp,
        Op.FACTORIAL: sympy.factorial,
    }
    return builders[term.op](*(_to_sympy(arg, index, symbols) for arg in term.args))


def _from_sympy(expression: Any, terms: dict[Any, Term]) -> Term:
    if expression in terms:
        return terms[expression]
    if expression.is_Rational:
        return number(Fraction(int(expression.p), int(expression.q)))
    args = [_from_sympy(arg, terms) for arg in expression.args]
    match type(expression).__name__:
        case "Add" | "Mul" as name:
            return join(Op(name.lower()), args)
        case "Pow" | "exp" | "factorial" as name:
            return make(Op(name.lower()), *args)
        case "Exp1":
            return make(Op.E)
    raise _Foreign
