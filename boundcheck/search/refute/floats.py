"""Evaluate terms on many points at once, in floats. NaN marks a value that cannot be used.

A formula evaluates to a margin, which is positive where it holds: the logarithm of the ratio of
what speaks for a comparison to what speaks against it. So margins do not depend on the scale.
Callers silence NumPy's warnings.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, reduce
from math import inf, lgamma
from typing import Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

from boundcheck.logic.formulas import negate
from boundcheck.logic.terms import COMPARISONS, Op, Sort, Term

Array: TypeAlias = NDArray[np.float64]

TIE: Final = 1e-13  # a smaller margin may be rounding error
_TOLERANCES: Final = {Op.LE: TIE, Op.GE: TIE, Op.EQ: 1e-9}
WIDEST_MARGIN: Final = 1000.0
MOST_SUMMANDS: Final = 64  # a longer sum or product has no value here

# Two more evaluations, each with every result nudged, show how much rounding errors can matter.
_NUDGES: Final = 1 + 2e-14 * np.random.default_rng(0).normal(size=(257, 3, 1)) * [[0], [1], [1]]
_log_gamma: Final = np.vectorize(lambda x: lgamma(x) if 0 < x < 1e300 else np.nan, otypes=[float])


def _logarithm(function: Callable[[Array], Array]) -> Callable[[Array], Array]:
    return lambda x: function(np.where(x > 0, x, np.nan))


def _power(base: Array, exponent: Array) -> Array:
    if np.ndim(exponent) == 0 and exponent > 0:
        return base**exponent
    unusable = np.isnan(base + exponent) | ((base == 0) & (exponent < 0))
    return np.where(unusable, np.nan, base**exponent)


def _log_factorial(n: Array) -> Array:
    return np.asarray(_log_gamma(np.where(n == np.floor(n), n + 1, np.nan)))


def _binomial(n: Array, k: Array) -> Array:
    logarithm = _log_factorial(n) - _log_factorial(k) - _log_factorial(n - k)
    return np.where((k > n) & (n >= 0), 0.0, np.rint(np.exp(logarithm)))


_FUNCTIONS: Final[Mapping[Op, Callable[..., Array | np.float64]]] = {
    Op.E: lambda: np.float64(np.e),
    Op.PI: lambda: np.float64(np.pi),
    Op.ADD: lambda *parts: reduce(np.add, parts),
    Op.MUL: lambda *parts: reduce(np.multiply, parts),
    Op.MAX: lambda *parts: reduce(np.maximum, parts),
    Op.MIN: lambda *parts: reduce(np.minimum, parts),
    Op.NEG: np.negative,
    Op.DIV: lambda a, b: a / b if np.all(b) else a / np.where(b == 0, np.nan, b),
    Op.POW: _power,
    Op.SQRT: np.sqrt,
    Op.EXP: np.exp,
    Op.LN: _logarithm(np.log),
    Op.LOG2: _logarithm(np.log2),
    Op.LOG10: _logarithm(np.log10),
    Op.ABS: np.abs,
    Op.FLOOR: np.floor,
    Op.CEIL: np.ceil,
    Op.SIN: np.sin,
    Op.COS: np.cos,
    Op.SINH: np.sinh,
    Op.COSH: np.cosh,
    Op.TANH: np.tanh,
    Op.FACTORIAL: lambda n: np.rint(np.exp(_log_factorial(n))),
    Op.BINOM: _binomial,
}
_EXACT: Final = frozenset({Op.NEG, Op.ABS, Op.MAX, Op.MIN})


class Batch:
    """Values at many points. A Boolean variable is true where it is positive.

    Normally near-ties count as meeting `<=` and `=`. A `wary` batch instead takes the likely
    rounding error off each margin, so that a positive one can be believed.
    """

    def __init__(self, columns: Mapping[Term, Array], wary: bool = False) -> None:
        self._values = dict(columns)
        self._margins: dict[Term, Array] = {}
        self._wary = wary

    def assign(self, variable: Term, column: Array) -> None:
        self._values[variable] = column

    def value(self, term: Term) -> Array:
        if (value := self._values.get(term)) is None:
            value = self._values[term] = self._compute(term)
        return value

    def margin(self, formula: Term) -> Array:
        if (margin := self._margins.get(formula)) is None:
            margin = self._margins[formula] = self._compute_margin(formula)
        return margin

    def _compute(self, term: Term) -> Array:
        op = term.op
        if op in _FUNCTIONS:
            value = _FUNCTIONS[op](*map(self.value, term.args))
            if self._wary and term.free and op not in _EXACT and term.sort is Sort.REAL:
                value = value * _NUDGES[len(self._values) % len(_NUDGES)]
            return np.asarray(value)
        if op is Op.NUMBER:
            return _constant(term)
        if op is Op.IF:
            test = Batch(self._values).margin(term.args[0])
            chosen = np.where(test > 0, *map(self.value, term.args[1:]))
            return np.where(np.isnan(test), np.nan, chosen)
        if op in (Op.SUM, Op.PRODUCT):
            return self._accumulate(term)
        return np.array(np.nan)

    def _accumulate(self, term: Term) -> Array:
        index, first, last, body = term.args
        start, stop = self.value(first), self.value(last)
        combine, identity = (np.add, 0.0) if term.op is Op.SUM else (np.multiply, 1.0)
        usable = (stop - start < MOST_SUMMANDS) & (start % 1 == 0) & (stop % 1 == 0)
        result = np.where(usable, identity, np.nan)
        outer = {variable: self.value(variable) for variable in body.free - {index}}
        for offset in range(int(np.where(usable, stop - start + 1, 0).max())):
            part = Batch({**outer, index: start + offset}, self._wary).value(body)
            result = combine(result, np.where(start + offset <= stop, part, identity))
        return result

    def _compute_margin(self, formula: Term) -> Array:
        op, args = formula.op, formula.args
        if op in COMPARISONS:
            return self._compare(formula)
        match op:
            case Op.AND:
                return reduce(_both, map(self.margin, args))
            case Op.OR:
                return reduce(_either, map(self.margin, args))
            case Op.IMPLIES:
                return _either(self.margin(negate(args[0])), self.margin(args[1]))
            case Op.NOT if args[0].op in (Op.VARIABLE, Op.APPLY):
                return -self.margin(args[0])
            case Op.NOT:
                return self.margin(negate(args[0]))
            case Op.TRUE | Op.FALSE:
                return np.array(1.0 if op is Op.TRUE else -1.0)
        return self.value(formula)

    def _compare(self, comparison: Term) -> Array:
        op = comparison.op
        gains, losses = np.array(0.0), np.array(0.0)
        for summand, added in _summands(comparison):
            value = self.value(summand) if added else -self.value(summand)
            gains, losses = gains + np.maximum(value, 0), losses - np.minimum(value, 0)
        gap, base = gains - losses, np.minimum(gains, losses)
        error: Array | float = 0.0
        if self._wary and gap.ndim == 2:
            error = np.abs(gap[1:] - gap[0]).sum(axis=0)
            gap, base = gap[0], base[0]
        if op is Op.EQ or op is Op.NE:
            gap = np.abs(gap) if op is Op.NE else -np.abs(gap)
        if self._wary:
            gap = gap - error - 1e-15 * base
        margin = np.copysign(
            np.minimum(np.log1p(np.abs(gap) / (base + 1e-200)), WIDEST_MARGIN), gap
        )
        if self._wary:
            return np.where(np.isinf(gap), np.nan, margin)
        return np.asarray(margin + _TOLERANCES.get(op, -TIE))


def _both(first: Array, second: Array) -> Array:
    return np.where(first <= 0, np.fmin(first, second), np.minimum(first, second))


def _either(first: Array, second: Array) -> Array:
    return np.where(first > 0, np.fmax(first, second), np.maximum(first, second))


@lru_cache(maxsize=4096)
def _constant(term: Term) -> Array:
    try:
        return np.array(float(term.value))
    except OverflowError:
        return np.array(inf if term.value > 0 else -inf)


@lru_cache(maxsize=1024)
def _summands(comparison: Term) -> tuple[tuple[Term, bool], ...]:
    """The parts of `greater side - lesser side`, each marked as added or subtracted."""

    def parts(term: Term, added: bool, depth: int) -> Iterator[tuple[Term, bool]]:
        if term.op in (Op.ADD, Op.NEG) and depth:
            for arg in term.args:
                yield from parts(arg, added == (term.op is Op.ADD), depth - 1)
        else:
            yield term, added

    greater, lesser = comparison.args[:: -1 if comparison.op in (Op.LT, Op.LE) else 1]
    if greater.value == 0 and greater.op is Op.NUMBER:
        return tuple(parts(lesser, False, 6))
    if lesser.value == 0 and lesser.op is Op.NUMBER:
        return tuple(parts(greater, True, 6))
    return (greater, True), (lesser, False)
