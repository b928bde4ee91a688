"""What a formula with binders and functions means in a model. None of this is the kernel's code.

A quantifier is tried at finitely many values. That is exact over a finite range, and where the
variable is only compared and passed to step functions. Otherwise it can only find exceptions.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, pairwise
from math import ceil, comb, floor
from typing import Any, Final, NamedTuple

from mpmath import mp

from boundcheck.crosscheck.reference import Inconclusive, Number, OutsideDomain, Reference
from boundcheck.logic.terms import BINDERS, COMPARISONS, Op, Sort, Term, subterms

STEPS: Final = range(-1, 5)  # a step function is constant below 0, from 0 to 1, ..., and from 4 on
_BITS: Final = 100
_LONGEST_RANGE: Final = 40
_SERIES_TERMS: Final = (22, 26)


@dataclass(frozen=True, slots=True)
class Model:
    """`values` has numbers, functions of them, and lists of masses of the outcomes 1, 2, ..."""

    values: Mapping[Term, Any]
    outcomes: int
    has_steps: bool  # whether each function is constant between the `STEPS`


class Finding(NamedTuple):
    holds: bool | None  # whether the formula is defined and true, or None if that is unclear
    sampled: bool  # if so, a formula that holds might yet be undefined somewhere


def finding(formula: Term, model: Model) -> Finding:
    doubts: set[str] = set()
    meaning = _Meaning(model, model.values, doubts)
    with mp.workprec(_BITS):
        try:
            holds = meaning.truth(formula)
        except OutsideDomain:
            holds = False
        except Inconclusive:
            holds = None
    return Finding(None if "rounding" in doubts else holds, "sampling" in doubts)


def model_of(point: Mapping[Term, Term]) -> Model:
    """A witness as a model. Raises `Inconclusive` unless its numbers are rational."""
    empty = _Meaning(Model({}, 1, has_steps=False), {}, set())

    def exact(term: Term) -> Fraction:
        if type(value := empty.value(term)) is not Fraction:
            raise Inconclusive
        return value

    def function(term: Term) -> Callable[..., Any]:
        def at(*args: Fraction) -> Any:
            body, inner, rest = term, empty, list(args)
            while body.op is Op.LAMBDA:
                inner, body = inner.given(body.args[0], rest.pop(0)), body.args[1]
            body = body.args[int(rest[0]) - 1] if body.op is Op.TABLE else body
            return inner.truth(body) if body.sort is Sort.BOOL else inner.value(body)

        return at

    values = {
        name: [*map(exact, term.args)]
        if name.sort is Sort.DISTRIBUTION
        else exact(term)
        if name.sort in (Sort.REAL, Sort.INT)
        else function(term)
        for name, term in point.items()
    }
    tables = [len(term.args) for term in subterms(*point.values()) if term.op is Op.TABLE]
    return Model(values, max(tables, default=1), has_steps=False)


class _Meaning(Reference):
    def __init__(self, model: Model, values: Mapping[Term, Any], doubts: set[str]) -> None:
        self._model, self._values, self._doubts = model, values, doubts
        self._known: dict[Term, Number] = {}

    @property
    def shaky(self) -> bool:
        return "rounding" in self._doubts

    @shaky.setter
    def shaky(self, is_shaky: bool) -> None:
        if is_shaky:
            self._doubts.add("rounding")

    def given(self, name: Term, value: Fraction | int) -> "_Meaning":
        return _Meaning(self._model, {**self._values, name: Fraction(value)}, self._doubts)

    def value(self, term: Term) -> Number:
        if term not in self._known:
            self._known[term] = term.value if term.op is Op.NUMBER else self._compute(term)
        return self._known[term]

    def _quantified(self, formula: Term) -> bool | None:
        cases, is_exact = self._cases(formula)
        truths = {case.truth(formula.args[1]) for case in cases}
        decisive = formula.op is Op.EXISTS
        if decisive in truths:
            return decisive
        return not decisive if is_exact and None not in truths else None

    def _compute(self, term: Term) -> Number:
        match term:
            case Term(Op.VARIABLE):
                return self._values[term]
            case Term(Op.APPLY):
                return self._call(term)
            case Term(Op.FINITE):
                return True  # there are finitely many outcomes
            case Term(Op.EXPECT, (outcome, distribution, body)):
                parts = [
                    self._apply(Op.MUL, [mass, self.given(outcome, at).value(body)])
                    for at, mass in enumerate(self._values[distribution], 1)
                ]
                return self._apply(Op.ADD, parts)
            case Term(Op.SUM, (index, first, Term(Op.INFINITY), body)):
                start = self._integer(self.value(first))
                return _series(lambda k: self.given(index, start + k).value(body))
        return super()._compute(term)

    def _exact(self, term: Term) -> Fraction:
        if type(value := self.value(term)) is not Fraction:
            raise Inconclusive
        return value

    def _call(self, term: Term) -> Any:
        (function,) = (f for name, f in self._values.items() if name.name == term.name)
        return function(*map(self._exact, term.args))

    def _over_range(self, term: Term) -> Number:
        index, *limits, body = term.args
        first, last = (self._integer(self.value(limit)) for limit in limits)
        parts = [self.given(index, k).value(body) for k in _integers(first, last)]
        is_sum = term.op is Op.SUM
        return self._apply(Op.ADD if is_sum else Op.MUL, [Fraction(not is_sum), *parts])

    def _supremum(self, term: Term) -> Number:
        guard, body, _ = term.args[1].args
        cases, is_exact = self._cases(term)
        allowed = {case: case.truth(guard) for case in cases}
        if not is_exact or None in allowed.values():
            raise Inconclusive
        if not any(allowed.values()):
            raise OutsideDomain
        return self._apply(Op.MAX, [case.value(body) for case in cases if allowed[case]])

    def _cases(self, binder: Term) -> tuple[list["_Meaning"], bool]:
        """The values to try for the bound variable, and whether they stand for all."""
        bound = binder.args[0]
        places: Sequence[Fraction | int]
        is_exact = True
        if bound.name.startswith("<outcome>"):
            places = range(1, self._model.outcomes + 1)
        elif limits := _stated_limits(binder):
            places = _integers(ceil(self._exact(limits[0])), floor(self._exact(limits[1])))
        else:
            is_plain, rivals = _uses(binder)
            try:
                marks = sorted({*STEPS[1:], *map(self._exact, rivals)})
            except OutsideDomain:  # a guard may keep the formula from reaching that rival
                raise Inconclusive from None
            places = _around(marks, whole=bound.sort is Sort.INT)
            is_exact = is_plain and self._model.has_steps
        if not is_exact:
            self._doubts.add("sampling")
        return [self.given(bound, place) for place in places], is_exact


def _integers(first: int, last: int) -> range:
    if last - first > _LONGEST_RANGE:
        raise Inconclusive
    return range(first, last + 1)


def _around(marks: Sequence[Fraction | int], *, whole: bool) -> Sequence[Fraction | int]:
    """The marks, and a value in each gap between them and on each side."""
    if whole:
        return sorted({floor(mark) + step for mark in marks for step in range(-2, 3)})
    return [marks[0] - 1, *marks, *(Fraction(a + b, 2) for a, b in pairwise(marks)), marks[-1] + 1]


def _stated_limits(binder: Term) -> tuple[Term, Term] | None:
    """a and b, if the variable is an integer and all else is guarded by `a <= k and k <= b`."""
    bound, body = binder.args
    guards = {Op.FORALL: Op.IMPLIES, Op.EXISTS: Op.AND, Op.SUP: Op.IF}
    if bound.sort is Sort.INT and body.op is guards[binder.op]:
        match body.args[0]:
            case Term(Op.AND, (Term(Op.LE, (low, one)), Term(Op.LE, (other, high)))):
                if one is other is bound and bound not in low.free | high.free:
                    return low, high
    return None


@lru_cache(maxsize=1 << 10)
def _uses(binder: Term) -> tuple[bool, list[Term]]:
    """Whether bound variables are only passed and compared, and what they are compared with."""
    rivals: list[Term] = []

    def is_plain(term: Term, bound: frozenset[Term]) -> bool:
        if term.op in BINDERS:
            parts = [is_plain(limit, bound) for limit in term.args[1:-1]]
            return all([*parts, is_plain(term.args[-1], bound | {term.args[0]})])
        others = [arg for arg in term.args if arg not in bound]
        if term.op in COMPARISONS and len(others) < 2:
            rivals.extend(other for other in others if other.free.isdisjoint(bound))
            alike = len({arg.sort for arg in term.args}) == 1
            return all(other.free.isdisjoint(bound) for other in others) if others else alike
        parts = [is_plain(arg, bound) for arg in (others if term.op is Op.APPLY else term.args)]
        return term not in bound and all(parts)

    return is_plain(binder, frozenset()), rivals


def _series(term: Callable[[int], Number]) -> Number:
    """The sum from 0 on, by Levin's transformation, if two lengths of it agree."""
    far, farther = (abs(mp.mpmathify(term(k))) * k for k in (2**40, 2**44))
    if farther >= far * 0.999 > 0:  # the terms are no smaller than a multiple of 1/k
        raise OutsideDomain
    exact = [term(k) for k in range(max(_SERIES_TERMS) + 1)]
    if not any(exact) and not far:
        return Fraction(0)
    if not all(exact):
        raise Inconclusive
    with mp.extraprec(2 * _BITS):
        terms = [*map(mp.mpmathify, exact)]
        one, other = (_levin(terms[: count + 1]) for count in _SERIES_TERMS)
    if not abs(one - other) < abs(other) * 2.0 ** (-_BITS // 2 - 6):
        raise Inconclusive
    return +other


def _levin(terms: Sequence[Number]) -> Number:
    n = len(terms) - 1
    weights = [(-1) ** j * comb(n, j) * (j + 1) ** (n - 2) / term for j, term in enumerate(terms)]
    if not (total := mp.fsum(weights)):
        raise Inconclusive
    return mp.fdot(weights, accumulate(terms)) / total
