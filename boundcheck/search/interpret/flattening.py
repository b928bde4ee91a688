"""Formulas with their binders written out over a few values, as the search for numbers needs.

The result only resembles the original, so whatever point it leads to must be checked against that.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Final

from boundcheck.logic.binders import (
    body_at,
    deciding_limits,
    finite_range,
    for_all,
    is_scalar,
    opaque_parts,
    sup_parts,
)
from boundcheck.logic.domains import defined
from boundcheck.logic.formulas import conjuncts
from boundcheck.logic.polynomials import TooLarge
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import (
    BINDERS,
    INFINITY,
    QUANTIFIERS,
    ZERO,
    Op,
    Sort,
    Term,
    join,
    make,
    substitute,
    subterms,
    variable,
    with_args,
)
from boundcheck.search.matching import fits, landmarks, matches, tidy, triggers

_MOST_INSTANCES: Final = 7  # of one variable that has infinitely many values
_MOST_WORK: Final = 4000  # instances in all
_SERIES_TERMS: Final = 20


class Flattening:
    """Ranges hold at most `size` indices. With `free_ranges`, those that can stay as sums do.

    Quantifiers are instantiated to match the `seeds`, once those are known. `conditions` are what
    the ranges and any new variables must meet.
    """

    def __init__(self, size: int, seeds: Sequence[Term] | None, *, free_ranges: bool) -> None:
        self._names: list[Term] = []
        self.conditions: list[Term] = []
        self._size, self._seeds, self._free_ranges = size, seeds, free_ranges
        self._scope = Scope()
        self._done: dict[tuple[Term, bool], Term] = {}
        self._work = 0
        self._depth = 0  # of suprema round the term in hand

    def flat(self, term: Term, *, holds: bool = True) -> Term:
        """A formula, which is meant to hold or else to fail, or a term."""
        if is_scalar(term):
            return term
        key = term, holds or term.sort is not Sort.BOOL
        if key not in self._done:
            self._done[key] = self._flatten(*key)
        return self._done[key]

    def _flatten(self, term: Term, holds: bool) -> Term:
        op = term.op
        if op in QUANTIFIERS:
            bound = term.args[0]
            values = self._values(term) if (op is Op.FORALL) == holds else [self._new(bound.sort)]
            cases = [self.flat(self._at(term, value), holds=holds) for value in values]
            return join(Op.AND if op is Op.FORALL else Op.OR, cases)
        if op is Op.SUP:
            bound, guard, body = sup_parts(term)
            at_best = {bound: self._new(bound.sort)}
            best = substitute(body, at_best)
            optimal = make(Op.AND, substitute(guard, at_best), for_all(bound, guard, body <= best))
            if self._depth and (ends := finite_range(term)) is not None:
                # An inner range may be empty at an index that the outer guard leaves out.
                optimal = make(Op.IMPLIES, ends[0] <= ends[1], optimal)
            self._depth += 1
            self.conditions.append(self.flat(optimal))
            value = self.flat(best)
            self._depth -= 1
            return value
        if op in (Op.SUM, Op.PRODUCT):
            return self._written_out(term)
        flipped = 1 if op in (Op.NOT, Op.IMPLIES) else 0
        args = [self.flat(arg, holds=holds != (k < flipped)) for k, arg in enumerate(term.args)]
        return with_args(term, args)

    def _new(self, sort: Sort) -> Term:
        self._names.append(variable(f"<value {len(self._names)}>", sort))
        return self._names[-1]

    def _at(self, binder: Term, value: Term) -> Term:
        self._work += 1
        if self._work > _MOST_WORK:
            raise TooLarge
        return body_at(binder, value)

    def _indices(self, first: Term, last: Term) -> list[Term]:
        count = self._scope.normal(last - first + 1).rational
        if count is None or count > _SERIES_TERMS:
            self.conditions.append(self.flat(last < first + self._size))
        return self._from(first, self._size if count is None else min(int(count), _SERIES_TERMS))

    def _from(self, first: Term, count: int) -> list[Term]:
        return [tidy(first + offset, self._scope) for offset in range(count)]

    def _values(self, binder: Term) -> list[Term]:
        if not self._free_ranges and (limits := finite_range(binder)) is not None:
            return self._indices(*limits)
        bound = binder.args[0]
        values = matches(binder, self._seeds or (), self._scope)[:_MOST_INSTANCES]
        low, high = deciding_limits(binder)
        is_nested = any(part.op in QUANTIFIERS for part in opaque_parts(binder.args[1]))
        if not values and (self._seeds is not None or not triggers(binder)):
            values = landmarks(binder)
        if self._free_ranges and self._seeds is not None and not is_nested:
            values += landmarks(binder)
            start = low if low is not None else high if high is not None else ZERO
            steps = (1, 20) if low is not None else (-1, -20) if high is not None else (1, -20, 20)
            values += [start + step for step in (*steps, Fraction(steps[0], 20))]
        return list(dict.fromkeys(value for value in values if fits(value, bound)))

    def _written_out(self, total: Term) -> Term:
        _, first, last, body = total.args
        op = Op.ADD if total.op is Op.SUM else Op.MUL
        if last is INFINITY:
            indices = self._from(first, _SERIES_TERMS if self._free_ranges else self._size)
            return join(op, [self.flat(self._at(total, k)) for k in indices])
        inner = (part for part in subterms(first, last, body) if part.op in BINDERS)
        if self._free_ranges and next(inner, None) is None:
            return total

        def term_at(k: Term) -> Term:
            term = self._at(total, k)
            return (
                term
                if self._scope.evident(k <= last)
                else make(Op.IF, k <= last, term, join(op, []))
            )

        return join(op, [self.flat(term_at(k)) for k in self._indices(first, last)])


def flattened(
    premises: Iterable[Term], claim: Term, size: int, *, free_ranges: bool
) -> tuple[list[Term], Term]:
    """Premises and a claim. A first pass finds where instances are needed."""
    seeds: list[Term] | None = None
    premises = list(premises)
    for _ in range(2):
        flattening = Flattening(size, seeds, free_ranges=free_ranges)
        flat_claim = flattening.flat(claim, holds=False)
        flat = [*map(flattening.flat, premises), *flattening.conditions]
        seeds = [part for part in opaque_parts(flat_claim, *flat) if part.op is Op.APPLY]
    scope = Scope()
    parts = dict.fromkeys(part for premise in flat for part in conjuncts(premise))
    return [part for part in parts if not _is_trivial(part, scope)], flat_claim


def _is_trivial(formula: Term, scope: Scope) -> bool:
    return scope.evident(formula) and scope.evident(defined(formula))
