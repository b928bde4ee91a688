"""Rules for sums and products.

A sum or a product whose last index is below its first is empty. An infinite sum has a value only
where it converges absolutely, and a finite one only where its limits are integers.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from boundcheck.kernel.instance import Instance, require
from boundcheck.logic.binders import body_at, converges, for_all, in_range
from boundcheck.logic.domains import own_conditions
from boundcheck.logic.terms import INFINITY, Op, Sort, Term, equal, join, make, substitute


@dataclass(frozen=True, slots=True)
class _Range:
    """The range that some sums or products share, and the conditions under which they do."""

    index: Term
    first: Term
    last: Term
    conditions: tuple[Term, ...]

    def throughout(self, formula: Term) -> Term:
        return for_all(self.index, in_range(self.index, self.first, self.last), formula)

    def ends(self, potential: Term) -> tuple[Term, Term]:
        """Its values at the first index and just past the last."""
        at_first, past_last = ({self.index: place} for place in (self.first, self.last + 1))
        return substitute(potential, at_first), substitute(potential, past_last)

    def next(self, potential: Term) -> Term:
        return substitute(potential, {self.index: self.index + 1})


def _require_index(index: Term, *others: Term) -> None:
    require(index.op is Op.VARIABLE and index.sort is Sort.INT, "an integer variable")
    require(all(index not in other.free for other in others), "an index that is new")


def _shared(index: Term, op: Op, binders: Sequence[Term], *, infinite: bool = False) -> _Range:
    require(bool(binders) and all(each.op is op for each in binders), f"a {op}")
    require(all((each.args[2] is INFINITY) == infinite for each in binders), "another range")
    _require_index(index, *binders)
    _, first, last, _ = binders[0].args
    conditions = [need for each in binders for need in own_conditions(each)]
    for each in binders[1:]:
        ends = zip(each.args[1:3], (first, last), strict=True)
        conditions += [equal(end, wanted) for end, wanted in ends if end is not wanted]
    return _Range(index, first, last, tuple(dict.fromkeys(conditions)))


def _weighted(index: Term, pairs: Sequence[Term]) -> tuple[Term, Term]:
    """For c1, S1, c2, S2, ...: the combination of the S, and that of their terms at the index."""
    _require_index(index, *pairs)
    weighted = list(zip(pairs[::2], pairs[1::2], strict=True))
    whole = join(Op.ADD, [weight * each for weight, each in weighted])
    return whole, join(Op.ADD, [weight * body_at(each, index) for weight, each in weighted])


def _telescoped(relation: Op, index: Term, potential: Term, pairs: Sequence[Term]) -> Instance:
    over = _shared(index, Op.SUM, pairs[1::2])
    whole, term = _weighted(index, pairs)
    start, end = over.ends(potential)
    termwise = over.throughout(make(relation, term, over.next(potential) - potential))
    if relation is Op.LT:
        length = [over.first <= over.last]
    else:
        length = [over.first <= over.last + 1] if index in potential.free else []
    return Instance((*over.conditions, *length, termwise), make(relation, whole, end - start))


def sums_at_most(index: Term, potential: Term, *pairs: Term) -> Instance:
    """If c1*s1(k) + ... <= G(k + 1) - G(k) from a to b, then c1*S1 + ... <= G(b + 1) - G(a).

    This covers termwise bounds, linearity, constants, and geometric and telescoping sums.
    """
    return _telescoped(Op.LE, index, potential, pairs)


def sums_below(index: Term, potential: Term, *pairs: Term) -> Instance:
    """`sums_at_most` with strict inequalities, over a range that is not empty."""
    return _telescoped(Op.LT, index, potential, pairs)


def sums_equal(index: Term, potential: Term, *pairs: Term) -> Instance:
    """`sums_at_most` with equations."""
    return _telescoped(Op.EQ, index, potential, pairs)


def series_at_most(index: Term, tail: Term, scale: Term, *pairs: Term) -> Instance:
    """If c1*s1(k) + ... <= T(k) - T(k + 1) from a on, then c1*S1 + ... <= T(a).

    T must end up nearly nonnegative: no less than a multiple of |s1(k)| + 1/(k - a + 1), which
    tends to 0 because S1 converges.
    """
    over = _shared(index, Op.SUM, pairs[1::2], infinite=True)
    _require_index(index, scale)
    whole, term = _weighted(index, pairs)
    vanishing = make(Op.ABS, body_at(pairs[1], index)) + 1 / (index - over.first + 1)
    termwise = over.throughout(term <= tail - over.next(tail))
    conditions = (*over.conditions, termwise, over.throughout(tail + scale * vanishing >= 0))
    return Instance(conditions, whole <= substitute(tail, {index: over.first}))


def series_converges(index: Term, series: Term, tail: Term, *larger: Term) -> Instance:
    """A series converges if |s(k)| <= T(k) - T(k + 1) + c1*s1(k) + ..., with T >= 0.

    Here `larger` is c1, S1, ..., for series that converge.
    """
    over = _shared(index, Op.SUM, [series, *larger[1::2]], infinite=True)
    spare = tail - over.next(tail) + _weighted(index, larger)[1]
    others = {converges(each) for each in larger[1::2]}
    conditions = [c for c in over.conditions if c is not converges(series) or c in others]
    termwise = over.throughout(make(Op.ABS, body_at(series, index)) <= spare)
    return Instance((*conditions, termwise, over.throughout(tail >= 0)), converges(series))


def _require_range(binder: Term) -> tuple[Term, ...]:
    require(binder.op in (Op.SUM, Op.PRODUCT), "a sum or a product")
    return tuple(own_conditions(binder))


def _joined(binder: Term, *parts: Term) -> Term:
    return join(Op.ADD if binder.op is Op.SUM else Op.MUL, parts)


def empty_range(binder: Term) -> Instance:
    """An empty sum is 0, and an empty product is 1."""
    conditions = _require_range(binder)
    _, first, last, _ = binder.args
    require(last is not INFINITY, "a finite range")
    return Instance((*conditions, last < first), equal(binder, _joined(binder)))


def single_term(binder: Term) -> Instance:
    """A sum or a product over one index is its term there."""
    conditions = _require_range(binder)
    _, first, last, _ = binder.args
    require(last is not INFINITY, "a finite range")
    return Instance((*conditions, equal(first, last)), equal(binder, body_at(binder, first)))


def split_range(binder: Term, middle: Term) -> Instance:
    """A sum or a product is its part up to `middle` with its part after that."""
    conditions = _require_range(binder)
    index, first, last, body = binder.args
    require(middle.sort is Sort.INT, "an integer to split at")
    front = make(binder.op, index, first, middle, body)
    back = make(binder.op, index, middle + 1, last, body)
    whole = equal(binder, _joined(binder, front, back))
    if last is INFINITY:
        return Instance((*conditions, first <= middle + 1), make(Op.AND, converges(back), whole))
    return Instance((*conditions, first <= middle + 1, middle <= last), whole)


def shift_index(binder: Term, index: Term, shift: Term) -> Instance:
    """The terms s(k) from a to b are the terms s(k - d) from a + d to b + d."""
    conditions = _require_range(binder)
    _require_index(index, binder, shift)
    _, first, last, _ = binder.args
    require(shift.sort is Sort.INT and last is not INFINITY, "an integer and a finite range")
    moved = make(binder.op, index, first + shift, last + shift, body_at(binder, index - shift))
    return Instance(conditions, equal(binder, moved))


def reverse_index(binder: Term, index: Term) -> Instance:
    """The terms s(k) from a to b are the terms s(a + b - k), in the opposite order."""
    conditions = _require_range(binder)
    _require_index(index, binder)
    _, first, last, _ = binder.args
    require(last is not INFINITY, "a finite range")
    mirrored = make(binder.op, index, first, last, body_at(binder, first + last - index))
    return Instance(conditions, equal(binder, mirrored))


def products_at_most(index: Term, smaller: Term, larger: Term) -> Instance:
    """If 0 <= p(k) <= q(k) throughout, then 0 <= P <= Q."""
    over = _shared(index, Op.PRODUCT, [smaller, larger])
    p, q = body_at(smaller, index), body_at(larger, index)
    termwise = over.throughout(make(Op.AND, p >= 0, p <= q))
    return Instance((*over.conditions, termwise), make(Op.AND, smaller >= 0, smaller <= larger))


def products_equal(index: Term, one: Term, other: Term) -> Instance:
    """Products of equal factors are equal."""
    over = _shared(index, Op.PRODUCT, [one, other])
    termwise = over.throughout(equal(body_at(one, index), body_at(other, index)))
    return Instance((*over.conditions, termwise), equal(one, other))


def product_as_sum(index: Term, product: Term) -> Instance:
    """A product of positive factors is the exponential of the sum of their logarithms."""
    over = _shared(index, Op.PRODUCT, [product])
    factor = body_at(product, index)
    logarithm = make(Op.SUM, index, over.first, over.last, make(Op.LN, factor))
    conditions = (*over.conditions, over.throughout(factor > 0))
    return Instance(conditions, equal(product, make(Op.EXP, logarithm)))


def product_telescopes(index: Term, potential: Term, product: Term) -> Instance:
    """If p(k)*G(k) = G(k + 1) from a to b, then P*G(a) = G(b + 1)."""
    over = _shared(index, Op.PRODUCT, [product])
    start, end = over.ends(potential)
    termwise = over.throughout(equal(body_at(product, index) * potential, over.next(potential)))
    conditions = (*over.conditions, over.first <= over.last + 1, termwise)
    return Instance(conditions, equal(product * start, end))


TABLE: Final = (
    *(sums_at_most, sums_below, sums_equal, series_at_most, series_converges),
    *(empty_range, single_term, split_range, shift_index, reverse_index),
    *(products_at_most, products_equal, product_as_sum, product_telescopes),
)
