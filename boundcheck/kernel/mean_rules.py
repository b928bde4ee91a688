"""Rules for expectations. They hold on every probability space.

Nothing is known of an expectation until it is shown to be finite, which means that E[|X|] is.
"""

from collections.abc import Sequence
from typing import Final

from boundcheck.kernel.instance import Instance, require
from boundcheck.logic.binders import body_at
from boundcheck.logic.finiteness import finite, unbounded_parts
from boundcheck.logic.terms import Op, Sort, Term, join, make


def _require_outcome(outcome: Term, *others: Term) -> None:
    require(outcome.op is Op.VARIABLE and outcome.sort is Sort.REAL, "a real variable")
    require(all(outcome not in each.free for each in others), "an outcome that is new")


def _averaged(relation: Op, outcome: Term, constant: Term, pairs: Sequence[Term]) -> Instance:
    weights, means = pairs[::2], pairs[1::2]
    require(bool(means) and all(mean.op is Op.EXPECT for mean in means), "expectations")
    require(len({mean.args[1] for mean in means}) == 1, "one distribution")
    _require_outcome(outcome, constant, *pairs)
    weighted = list(zip(weights, means, strict=True))
    whole = join(Op.ADD, [weight * mean for weight, mean in weighted])
    value = join(Op.ADD, [weight * body_at(mean, outcome) for weight, mean in weighted])
    are_finite = dict.fromkeys(need for mean in means for need in finite(mean))
    pointwise = make(Op.FORALL, outcome, make(relation, value, constant))
    return Instance((*are_finite, pointwise), make(relation, whole, constant))


def means_at_most(outcome: Term, constant: Term, *pairs: Term) -> Instance:
    """If c1*X1 + ... <= c at every outcome, with finite means, then c1*E[X1] + ... <= c."""
    return _averaged(Op.LE, outcome, constant, pairs)


def means_below(outcome: Term, constant: Term, *pairs: Term) -> Instance:
    """`means_at_most` with strict inequalities."""
    return _averaged(Op.LT, outcome, constant, pairs)


def means_equal(outcome: Term, constant: Term, *pairs: Term) -> Instance:
    """`means_at_most` with equations."""
    return _averaged(Op.EQ, outcome, constant, pairs)


def _parts(claim: Term) -> tuple[Term, ...]:
    require(claim.op is Op.FINITE, "a claim that an expectation is finite")
    return claim.args


def surely_between(outcome: Term, low: Term, term: Term, high: Term) -> Term:
    return make(Op.FORALL, outcome, make(Op.AND, low <= term, term <= high))


def finite_parts(claim: Term, *pairs: Term) -> Instance:
    """A mean is finite if those of its unbounded parts are.

    `pairs` is Y1, c1, ..., for terms with |Y1| <= c1, ... at every outcome.
    """
    outcome, distribution, body = _parts(claim)
    sizes = dict(zip(pairs[::2], pairs[1::2], strict=True))
    require(all(outcome not in size.free for size in sizes.values()), "bounds that are not random")
    bounds = [surely_between(outcome, -size, term, size) for term, size in sizes.items()]
    parts = unbounded_parts(body, outcome, bounded=sizes)
    return Instance((*(make(Op.FINITE, outcome, distribution, p) for p in parts), *bounds), claim)


def finite_between(claim: Term, low: Term, high: Term, *whole: Term) -> Instance:
    """A mean is finite if it lies between two terms whose unbounded parts have finite means.

    The terms in `whole` count as single parts.
    """
    outcome, distribution, body = _parts(claim)
    # Each end on its own: their sum could be named as a single part, in which they cancel.
    below, above = (unbounded_parts(end, outcome, whole=whole) for end in (low, high))
    parts = dict.fromkeys([*below, *above])
    between = surely_between(outcome, low, body, high)
    return Instance((*(make(Op.FINITE, outcome, distribution, p) for p in parts), between), claim)


TABLE: Final = (means_at_most, means_below, means_equal, finite_parts, finite_between)
