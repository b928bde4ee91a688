"""A set of facts, and the signs and normal forms that are evident from them."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import Final, Self

from flint import fmpq

from boundcheck.logic.factoring import factor
from boundcheck.logic.formulas import conjuncts, negate
from boundcheck.logic.intervals import NONNEGATIVE, NONZERO, POSITIVE, REALS, Interval, point
from boundcheck.logic.normal import Normaliser, added, plain_form
from boundcheck.logic.polynomials import Poly, TooLarge, power_product
from boundcheck.logic.ranges import Ranges, shape
from boundcheck.logic.terms import COMPARISONS, Op, Term

# Where a comparison puts the difference of its sides: the greater less the smaller.
_DIFFERENCES: Final = {
    Op.LT: POSITIVE,
    Op.GT: POSITIVE,
    Op.LE: NONNEGATIVE,
    Op.GE: NONNEGATIVE,
    Op.EQ: point(fmpq(0)),
    Op.NE: NONZERO,
}
_meet: Final = lru_cache(maxsize=1 << 12)(Interval.__and__)  # so that like scopes share bounds
_UPWARD: Final = frozenset({Op.LT, Op.LE})


class Scope(Normaliser):
    """Facts that hold together. Adding some makes a new scope, and leaves this one as it was.

    What the facts say about ranges is worked out only when it is first asked for, since many
    proofs only pass formulas around.
    """

    def __init__(self, parent: Self | None = None) -> None:
        self.parent = parent
        self.facts: dict[Term, None] = dict(parent.facts) if parent else {}
        self.variables: frozenset[Term] = parent.variables if parent else frozenset()
        self.values: dict[Term, Term] = parent.values if parent else {}
        self.focus: frozenset[Term] | None = parent.focus if parent else None
        self._unread: list[Term] | None = []  # None once they have been read
        self._bounds: dict[Poly, Interval] = {}
        self._nonzero: set[Poly] = set()
        # Facts and normal forms that more knowledge could not improve are not worked out again.
        self._doubtful: list[Term] = []
        self._settled: dict[Term, Poly] = {}
        self._enclosures: dict[Poly, Interval] = {}
        self._unsettled: dict[Term, Poly] = {}

    def assume(self, *formulas: Term) -> Self:
        new = [part for whole in formulas for part in conjuncts(whole) if part not in self.facts]
        if not new:
            return self
        child = type(self)(self)
        child.facts.update(dict.fromkeys(new))
        child.variables = self.variables.union(*[fact.free for fact in new])
        child._unread = new
        return child

    def substitute(self, variable: Term, value: Term) -> Self:
        """A scope that writes `value` for `variable`. The caller has shown that they are equal."""
        child = type(self)(self)
        child.values = {**self.values, variable: value}
        child.variables = self.variables | value.free | {variable}
        child._unread = list(self.facts)
        return child

    def without(self, facts: Collection[Term]) -> Self:
        bare, dropped = type(self)(), set(facts)
        bare.values, bare.variables, bare.focus = self.values, self.variables, self.focus
        return bare.assume(*[fact for fact in self.facts if fact not in dropped])

    def focused(self, facts: Collection[Term]) -> Self:
        """The same facts. Of them, and of any that are added, only these are read for ranges."""
        bare = self.without(self.facts)
        bare.focus = frozenset(facts)
        return bare.assume(*self.facts)

    def reads(self, fact: Term) -> bool:
        """Whether this fact, if it is assumed, has a say in ranges."""
        return fact.op in COMPARISONS and (self.focus is None or fact in self.focus)

    @property
    def bounds(self) -> Mapping[Poly, Interval]:
        """An interval for each `shape` that a fact speaks of."""
        self._read_facts()
        return self._bounds

    @property
    def ranges(self) -> Ranges:
        self._read_facts()
        return self._ranges

    def normal(self, term: Term) -> Poly:
        if not self.values and (found := plain_form(term)) is not None:
            return found
        if self._unread is not None:
            self._read_facts()
        if (found := self._settled.get(term)) is not None:
            return found
        if (found := self._unsettled.get(term)) is not None:
            self.doubts += 1
            return found
        before = self.doubts
        found = self.normal(self.values[term]) if term in self.values else self._rewrite(term)
        (self._settled if self.doubts == before else self._unsettled)[term] = found
        return found

    def difference(self, comparison: Term) -> Poly:
        """The side that is said to be greater, less the other."""
        left, right = map(self.normal, comparison.args)
        return added(right, -left) if comparison.op in _UPWARD else added(left, -right)

    def range(self, poly: Poly) -> Interval:
        """An enclosure of `poly` wherever the facts hold."""
        if self._unread is not None:
            self._read_facts()
        if (found := self._enclosures.get(poly)) is None:
            found = self._ranges.of(poly)
            if poly in self._nonzero:
                found &= NONZERO
            self._enclosures[poly] = found
            if not found.sign and poly.rational is None:
                found = self._enclosures[poly] = found & self._range_of_factors(poly)
        return found

    def _range_of_factors(self, poly: Poly) -> Interval:
        coefficient, powers = factor(poly)
        found = point(coefficient)
        for base, power in powers.items():
            found *= self.range(base.poly) ** power
        if not found.sign and len(powers) > 1:
            doubts = self.doubts
            _, rest = self.undecided_part(poly)
            self.doubts = doubts
            known = self._ranges.of(rest.expanded())
            found &= POSITIVE * known
        return found

    def signs_of(self, term: Term) -> frozenset[int]:
        """The signs that the term may have, as far as is evident."""
        try:
            known = self.range(self.normal(term))
        except TooLarge:
            known = REALS
        excluded = {-1: known.nonnegative, 0: known.nonzero, 1: known.nonpositive}
        return frozenset(sign for sign, impossible in excluded.items() if not impossible)

    def truth(self, formula: Term) -> bool | None:
        """Whether the formula evidently holds, evidently fails, or neither."""
        if self.evident(formula):
            return True
        return False if self.evident(negate(formula)) else None

    def evident(self, formula: Term) -> bool:
        return formula in self.facts or self._follows(formula)

    def _follows(self, formula: Term) -> bool:
        if formula.op in COMPARISONS:
            return within(self.range(self.difference(formula)), formula.op)
        match formula:
            case Term(Op.TRUE):
                return True
            case Term(Op.AND, parts):
                return all(map(self.evident, parts))
            case Term(Op.OR, parts):
                return any(map(self.evident, parts))
            case Term(Op.IMPLIES, (condition, result)):
                return self.evident(result) or self.evident(negate(condition))
            case Term(Op.NOT, (inner,)) if (opposite := negate(inner)) is not formula:
                return self.evident(opposite)
        return False

    def _read_facts(self) -> None:
        waiting: list[Scope] = []
        scope: Scope | None = self
        while scope is not None and scope._unread is not None:
            waiting.append(scope)
            scope = scope.parent
        for scope in reversed(waiting):
            new, scope._unread = scope._unread or [], None
            scope._inherit()
            scope._learn(new)

    def _inherit(self) -> None:
        if (parent := self.parent) is None:
            self._ranges = Ranges(self._bounds)
            return
        self._bounds, self._nonzero = dict(parent._bounds), set(parent._nonzero)
        self._ranges = parent._ranges.copy(self._bounds)
        self._enclosures, self._doubtful = dict(parent._enclosures), parent._doubtful
        if self.values is parent.values:
            self._settled = dict(parent._settled)
        else:
            self._settled = {term: form for term, form in parent._settled.items() if not term.free}

    def _learn(self, new: Sequence[Term]) -> None:
        """Record what comparisons say about ranges. Short ones go first: they give the signs."""
        facts = list(filter(self.reads, new))
        # Only a fact that shares a variable with a new one can be read any better now.
        names = frozenset[Term]().union(*[fact.free for fact in facts])
        untouched = [f for f in self._doubtful if names.isdisjoint(f.free) and not self.values]
        facts += [fact for fact in self._doubtful if fact not in untouched]
        self._doubtful = []
        for fact in sorted(dict.fromkeys(facts), key=lambda fact: fact.size):
            self._learn_fact(fact)
        self._doubtful += untouched

    def _learn_fact(self, fact: Term) -> None:
        before = self.doubts
        try:
            self._learn_comparison(self.difference(fact), _DIFFERENCES[fact.op])
        except TooLarge:
            return
        if self.doubts > before:
            self._doubtful.append(fact)

    def _learn_comparison(self, poly: Poly, known: Interval) -> None:
        if poly.rational is not None:
            return
        news = [(poly, known)]
        coefficient, powers = factor(poly)
        if known.nonzero:
            news += [(base.poly, NONZERO) for base in powers]
        if coefficient and len(powers) == 1 and next(iter(powers.values())) == 1:
            news.append((power_product(powers), known.scaled(1 / coefficient)))
        elif coefficient and not within(self.range(poly), Op.GT):
            # Dividing by positive factors leaves the sign as it is.
            _, (coefficient, rest) = self.undecided_part(poly)
            if len(rest) == 1 and next(iter(rest.values())) % 2 == 1:
                rest = dict.fromkeys(rest, 1)
            self.doubts += len(rest) > 1
            news.append((power_product(rest) * coefficient, known))
        for part, interval in news:
            self._record(part, interval)
        self._unsettled = {}

    def _record(self, poly: Poly, known: Interval) -> None:
        if poly.rational is None:
            key, bound = bound_of(poly, known)
            old = self._bounds.get(key, REALS)
            if (new := _meet(old, bound)) is old and (poly in self._nonzero or not known.nonzero):
                return
            self._bounds[key] = new
            if known.nonzero:
                self._nonzero |= {poly, -poly}
            # A new bound can only narrow what has all of its variables.
            names = poly.free
            self._enclosures = {p: i for p, i in self._enclosures.items() if not names <= p.free}
            self._ranges.forget(names)


@lru_cache(maxsize=1 << 13)
def bound_of(poly: Poly, known: Interval) -> tuple[Poly, Interval]:
    """The polynomial's `shape`, and where that lies if the polynomial is in `known`."""
    scale, key = shape(poly)
    shifted = known + point(-poly.constant) if poly.constant else known
    return key, shifted.scaled(1 / scale)


def within(difference: Interval, comparison: Op) -> bool:
    """Whether a comparison holds, given an enclosure of its `Scope.difference`."""
    match comparison:
        case Op.LT | Op.GT:
            return difference.positive
        case Op.LE | Op.GE:
            return difference.nonnegative
        case Op.EQ:
            return difference.nonnegative and difference.nonpositive
    return difference.nonzero
