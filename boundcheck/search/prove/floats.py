"""Polynomials at many points at once, in floating point. This only steers the search."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from math import inf, lgamma
from typing import Any, Final, TypeAlias

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from boundcheck.logic.polynomials import GROUP, PRIME, Atom, Monomial, Poly
from boundcheck.logic.terms import Op
from boundcheck.search.prove.algebra import smoothly_inside

Array: TypeAlias = NDArray[Any]

_ROUNDING: Final = 4e-15
_MARGIN: Final = 300  # a value counts as negative only if it is this many errors below 0
_log_gamma: Final = np.vectorize(lambda x: lgamma(x) if 0 < x < 1e300 else np.nan, otypes=[float])


def to_float(value: fmpq) -> float:
    try:
        return float(value)
    except OverflowError:
        return inf if value > 0 else -inf


@dataclass(slots=True)
class Approx:
    """Values, with an estimate of the error of each. An undefined value is nan."""

    value: Array
    error: Array

    def __add__(self, other: Approx) -> Approx:
        return Approx(self.value + other.value, self.error + other.error)

    def __sub__(self, other: Approx) -> Approx:
        return Approx(self.value - other.value, self.error + other.error)

    def __neg__(self) -> Approx:
        return Approx(-self.value, self.error)

    def __mul__(self, other: Approx) -> Approx:
        error = self.error * abs(other.value) + other.error * abs(self.value)
        return Approx(self.value * other.value, error)

    def __truediv__(self, other: Approx) -> Approx:
        value = self.value / other.value
        return Approx(value, (self.error + other.error * abs(value)) / abs(other.value))

    def scaled(self, factor: float) -> Approx:
        return Approx(self.value * factor, self.error * abs(factor))

    @property
    def below_zero(self) -> Array:
        return self.value < -_MARGIN * self.error

    @property
    def near_zero(self) -> Array:
        return abs(self.value) <= _MARGIN * self.error

    @property
    def vanishes(self) -> bool:
        """Whether some value may be exactly 0."""
        return bool((abs(self.value) <= self.error / 8).any())

    @property
    def nonnegative(self) -> bool:
        return not self.below_zero.any()

    @property
    def sign(self) -> int:
        """1 or -1 if no value is clearly of the other sign, and otherwise 0."""
        return 1 if self.nonnegative else -1 if (-self).nonnegative else 0

    @property
    def slack(self) -> Array:
        """The value in proportion to the size of its terms; infinite where that is unknown."""
        ratio = self.value * _ROUNDING / (self.error + 1e-300)
        return np.where(np.isfinite(ratio), ratio, inf)


def _in_range(values: Array) -> Array:
    """Underflow would make unequal values look equal, so it counts as unknown."""
    return np.where(abs(values) > 1e-200, values, np.nan)


def exact(value: Array | float) -> Approx:
    array = np.asarray(value, dtype=float)
    return Approx(array, abs(array) * _ROUNDING)


class Points:
    """Values for the free atoms: variables, and whatever cannot be computed from them."""

    def __init__(self, columns: Mapping[Atom, Array], count: int) -> None:
        self.columns, self.count = columns, count
        self._atoms: dict[Atom, Approx] = {}
        self._monomials: dict[Monomial, Approx] = {}
        self._polys: dict[Poly, Approx] = {}

    def select(self, rows: Array) -> Points:
        kept = np.arange(self.count)[rows]
        return Points({base: column[kept] for base, column in self.columns.items()}, len(kept))

    def join(self, other: Points) -> Points:
        columns = {
            a: np.concatenate([column, other.columns[a]]) for a, column in self.columns.items()
        }
        return Points(columns, self.count + other.count)

    def with_column(self, base: Atom, column: Array) -> Points:
        moved = Points({**self.columns, base: column}, self.count)
        moved._monomials = {
            m: v for m, v in self._monomials.items() if m.free.isdisjoint(base.free)
        }
        return moved

    def of(self, poly: Poly) -> Approx:
        if (found := self._polys.get(poly)) is None:
            value = error = np.zeros(self.count)
            for part, c in poly.terms.items():
                term, scale = self.of_monomial(part), to_float(c)
                value, error = value + term.value * scale, error + term.error * abs(scale)
            found = self._polys[poly] = Approx(value, error)
        return found

    def of_monomial(self, part: Monomial) -> Approx:
        if (found := self._monomials.get(part)) is None:
            found = self._monomials[part] = self._multiply(part)
        return found

    def _multiply(self, part: Monomial) -> Approx:
        value: Any = 1.0
        spread: Any = _ROUNDING
        exponent = None
        for base, power in part.powers.items():
            if base.op is Op.EXP and base not in self.columns:
                # Exponents are added first, since huge factors may cancel.
                scaled = self.of(base.args[0]).scaled(float(power))
                exponent = scaled if exponent is None else exponent + scaled
                continue
            factor = self.of_atom(base)
            size = factor.value
            if base.args or self._is_inexact(base):
                size = np.where(size == 0, factor.error, size)
                relative = factor.error / (abs(size) + 1e-300)
                size = np.where(relative < 0.01, size, np.nan) if power < 0 else size
                spread = spread + abs(float(power)) * relative
            value = value * (size if power == 1 else size ** float(power))
        if exponent is not None:
            value, spread = value * _in_range(np.exp(exponent.value)), spread + exponent.error
            value = np.where(exponent.error < 0.01, value, np.nan)
            vanishes = exponent.value == -inf  # 0 to a positive power
            if vanishes.any():
                value, spread = np.where(vanishes, 0, value), np.where(vanishes, 0, spread)
        return Approx(value, abs(value) * spread)

    def _is_inexact(self, base: Atom) -> bool:
        return False

    def of_atom(self, base: Atom) -> Approx:
        if (found := self._atoms.get(base)) is None:
            found = self._atoms[base] = self._compute(base)
        return found

    def _compute(self, base: Atom) -> Approx:
        if base in self.columns:
            return exact(self.columns[base])
        args = [self.of(arg) for arg in base.args]
        if not args:
            return exact(np.full(self.count, np.pi if base.op is Op.PI else np.nan))
        x, error = args[0].value, reduce(np.add, [arg.error for arg in args])
        if base.op in (GROUP, PRIME):
            return args[0]
        match base.op:
            case Op.LN:
                value, error = np.log(x), error / x
            case Op.EXP:
                value = np.exp(x)
                error = error * value
            case Op.POW:
                y, x = args[1], np.where(x == 0, args[0].error, x)
                value = np.where(x == 0, x**y.value, _in_range(x**y.value))
                spread = abs(y.value * args[0].error / x) + abs(y.error * np.log(abs(x)))
                error = np.where(value == 0, 0, abs(value) * spread)
            case Op.MAX | Op.MIN:
                value = reduce(
                    np.maximum if base.op is Op.MAX else np.minimum, [a.value for a in args]
                )
                error = reduce(np.maximum, [np.where(a.value == value, a.error, 0) for a in args])
            case Op.ABS | Op.SIN | Op.COS:
                value = {Op.ABS: np.abs, Op.SIN: np.sin, Op.COS: np.cos}[base.op](x)
            case Op.FLOOR | Op.CEIL:
                value = np.floor(x + error) if base.op is Op.FLOOR else np.ceil(x - error)
                error = np.where(error > 1e-4, 1 + error, 0)
            case Op.FACTORIAL:
                value = np.exp(_log_gamma(x + 1))
                error = value * 1e-12
            case Op.BINOM:
                k = args[1].value
                value = np.exp(_log_gamma(x + 1) - _log_gamma(k + 1) - _log_gamma(x - k + 1))
                value = np.where(k > x, 0, value)
                error = value * 1e-13 * (x + 1)
            case _:
                value = x * np.nan
        return Approx(value, error + abs(value) * _ROUNDING)


class Moved(Points):
    """The same points with one atom at other values, in differentiable positions only.

    The values may have a leading axis, to hold a whole path from each point.
    """

    def __init__(self, origin: Points, base: Atom, values: Approx) -> None:
        super().__init__(origin.columns, origin.count)
        self._origin, self._base = origin, base
        self._atoms[base] = values

    def _multiply(self, part: Monomial) -> Approx:
        if any(self._base in smoothly_inside(base) for base in part.powers):
            return super()._multiply(part)
        return self._origin.of_monomial(part)

    def _is_inexact(self, base: Atom) -> bool:
        return base is self._base

    def _compute(self, base: Atom) -> Approx:
        moves = self._base in smoothly_inside(base)
        return super()._compute(base) if moves else self._origin.of_atom(base)
