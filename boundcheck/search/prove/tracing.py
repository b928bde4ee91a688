"""A scope that notes which facts each of its answers came from."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import lru_cache
from typing import Any, Self, TypeVar

from boundcheck.logic.intervals import REALS, Interval
from boundcheck.logic.normal import plain_form
from boundcheck.logic.polynomials import Poly, nested_atoms
from boundcheck.logic.ranges import shape
from boundcheck.logic.scope import Scope, bound_of
from boundcheck.logic.terms import Term

_Key = TypeVar("_Key", Term, Poly)
_Value = TypeVar("_Value")


class Trace:
    """A set of facts is an integer, with two bits for each. `used` has those noted so far.

    One bit is for a fact that is cited, and the other for one that has narrowed a range.

    The `incidental` facts come with others, as a domain does with a premise, and are avoided.
    """

    def __init__(self) -> None:
        self.used = 0
        self.incidental: set[Term] = set()
        self._bits: dict[Term, int] = {}

    def narrowing(self, fact: Term) -> int:
        return self._bits.setdefault(fact, 1 << 2 * len(self._bits))

    def citing(self, fact: Term) -> int:
        return self.narrowing(fact) << 1

    def uses(self, facts: Iterable[Term]) -> bool:
        return any(self.used & 0b11 * self._bits.get(fact, 0) for fact in facts)

    def behind_ranges(self) -> tuple[Term, ...]:
        return tuple(fact for fact, bit in self._bits.items() if self.used & bit)


@lru_cache(maxsize=1 << 12)
def _shapes_in(poly: Poly) -> tuple[Poly, ...]:
    """Those whose bounds go into an enclosure of the polynomial."""
    atoms = nested_atoms(poly)
    polys = [poly, *(arg for base in atoms for arg in base.args)]
    shapes = [shape(each)[1] for each in polys if each.rational is None]
    return tuple(dict.fromkeys([*shapes, *(base.poly for base in atoms)]))


def _ends(interval: Interval) -> tuple[object, ...]:
    return interval.low, interval.high, interval.low_open, interval.high_open, interval.nonzero


class TracedScope(Scope):
    def __init__(self, parent: Self | None = None) -> None:
        super().__init__(parent)
        self.trace: Trace = parent.trace if parent else Trace()
        self._behind_bounds: dict[Poly, int] = {}
        self._behind_nonzero: dict[Poly, int] = {}
        self._behind_answers: dict[Any, int] = {}

    def without(self, facts: Collection[Term]) -> Self:
        bare = super().without(facts)
        bare.trace = (bare.parent or bare).trace = self.trace
        return bare

    @property
    def bounds(self) -> Mapping[Poly, Interval]:
        bounds = super().bounds
        for facts in self._behind_bounds.values():
            self.trace.used |= facts
        return bounds

    def normal(self, term: Term) -> Poly:
        if not self.values and (found := plain_form(term)) is not None:
            return found
        self._read_facts()
        return self._noting(term, super().normal, term in self._settled or term in self._unsettled)

    def range(self, poly: Poly) -> Interval:
        self._read_facts()
        for key in _shapes_in(poly):
            self.trace.used |= self._behind_bounds.get(key, 0)
        if poly in self._behind_nonzero and not self._ranges.of(poly).nonzero:
            self.trace.used |= self._behind_nonzero[poly]
        return self._noting(poly, super().range, poly in self._enclosures)

    def evident(self, formula: Term) -> bool:
        trace, before = self.trace, self.trace.used
        stated = formula in self.facts
        if (not stated or formula in trace.incidental) and self._follows(formula):
            return True
        trace.used = before | trace.citing(formula) if stated else before
        return stated

    def _noting(self, key: _Key, work: Callable[[_Key], _Value], remembered: bool) -> _Value:
        trace = self.trace
        if remembered:
            trace.used |= self._behind_answers.get(key, 0)
            return work(key)
        outer, trace.used = trace.used, 0
        try:
            return work(key)
        finally:
            self._behind_answers[key] = trace.used
            trace.used |= outer

    def _inherit(self) -> None:
        super()._inherit()
        if (parent := self.parent) is not None:
            self._behind_bounds = dict(parent._behind_bounds)
            self._behind_nonzero = dict(parent._behind_nonzero)
            self._behind_answers = dict(parent._behind_answers)

    def _learn_fact(self, fact: Term) -> None:
        outer, self.trace.used = self.trace.used, self.trace.narrowing(fact)
        try:
            super()._learn_fact(fact)
        finally:
            self.trace.used = outer

    def _record(self, poly: Poly, known: Interval) -> None:
        if poly.rational is None:
            if known.nonzero and poly not in self._nonzero:
                self._behind_nonzero |= dict.fromkeys((poly, -poly), self.trace.used)
            key, new = bound_of(poly, known)
            if _ends((enclosure := self._ranges.of(key)) & new) != _ends(enclosure):
                replaces = _ends(self._bounds.get(key, REALS) & new) == _ends(new)
                earlier = 0 if replaces else self._behind_bounds.get(key, 0)
                self._behind_bounds[key] = earlier | self.trace.used
        super()._record(poly, known)
