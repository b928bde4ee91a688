"""Polynomials back to terms, spelled much as a person would."""

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Final

from flint import fmpq

from boundcheck.logic.factoring import reduced
from boundcheck.logic.polynomials import (
    GROUP,
    PRIME,
    UNIT,
    Atom,
    Exponent,
    Monomial,
    Poly,
    atom,
    fraction,
    group,
    lift,
    power_product,
    rational,
    total,
)
from boundcheck.logic.terms import ONE, E, Op, Term, apply, join, make, number
from boundcheck.search.prove.algebra import is_kinked

_HALF: Final = Fraction(1, 2)


@lru_cache(maxsize=1 << 12)
def _as_power(exponential: Atom) -> tuple[Atom | None, Poly]:
    """The base and the exponent of exp(y*ln(x)), or None and the exponent if the base is e."""
    powers = exponential.args[0].lead.powers
    logs = [base for base, power in powers.items() if base.op is Op.LN and power == 1]
    if not logs:
        return None, exponential.args[0]
    log = max(logs, key=lambda base: bool(base.free))
    inner = log.args[0]
    if inner.rational is not None and inner.rational <= 0:  # as a power, it would not read back
        return None, exponential.args[0]
    exponent = power_product({base: p for base, p in powers.items() if base is not log})
    return atom(PRIME, inner) if inner.rational is not None else group(inner), exponent


class Writer:
    """Writes terms, with stand-ins for some atoms except where they are under a kink."""

    def __init__(self, stand_ins: Mapping[Atom, Term]) -> None:
        self._stand_ins = stand_ins

    def poly(self, poly: Poly) -> Term:
        gains = [self.product(c, part.powers) for part, c in poly.terms.items() if c > 0]
        losses = [-self.product(-c, part.powers) for part, c in poly.terms.items() if c < 0]
        return join(Op.ADD, gains + losses)

    def product(self, coefficient: fmpq, powers: Mapping[Atom, Exponent]) -> Term:
        above = [] if coefficient == 1 else [number(fraction(coefficient))]
        below: list[Term] = []
        exponents: dict[Atom | None, list[Poly]] = {}
        for base, power in powers.items():
            if base.op is Op.EXP:
                raised, exponent = _as_power(base)
                exponents.setdefault(raised, []).append(exponent * rational(power))
        for base, power in powers.items():
            if base in exponents:
                exponents[base].append(lift(power))
            elif base.op is not Op.EXP:
                (above if power > 0 else below).append(self._power(base, max(power, -power)))
        for raised, parts in exponents.items():
            term = self.poly(reduced(total(parts)))
            if raised is not None:
                above.append(self.atom(raised) ** term)
            else:
                above.append(E if term is ONE else make(Op.EXP, term))
        return join(Op.MUL, above) / join(Op.MUL, below) if below else join(Op.MUL, above)

    def _power(self, base: Atom, power: Exponent) -> Term:
        term = self.atom(base)
        return term if power == 1 else make(Op.SQRT, term) if power == _HALF else term**power

    def atom(self, base: Atom) -> Term:
        if base in self._stand_ins:
            return self._stand_ins[base]
        if base.term is not None:
            return base.term
        inner = self.poly if self._stand_ins and not is_kinked(base) else term_of
        args = [inner(arg) for arg in base.args]
        if base.op in (GROUP, PRIME):
            return args[0]
        return apply(base.name, args, base.sort) if base.op is Op.APPLY else make(base.op, *args)


_PLAIN: Final = Writer({})


@lru_cache(maxsize=1 << 13)
def term_of(poly: Poly) -> Term:
    return _PLAIN.poly(poly)


def term_of_atom(base: Atom) -> Term:
    return _PLAIN.atom(base)


def term_of_product(coefficient: fmpq | int, powers: Mapping[Atom, Exponent] = UNIT.powers) -> Term:
    return _PLAIN.product(fmpq(coefficient), powers)


def comparison(poly: Poly, op: Op) -> Term:
    """`poly op 0` for `op` one of `>`, `>=`, `=`, with the negative terms moved to the right."""
    gains: dict[Monomial, fmpq] = {part: c for part, c in poly.terms.items() if c > 0}
    losses = {part: -c for part, c in poly.terms.items() if c < 0}
    return make(op, term_of(Poly(gains)), term_of(Poly(losses)))


def at_least_zero(poly: Poly, strict: bool = False) -> Term:
    return comparison(poly, Op.GT if strict else Op.GE)
