"""Proofs of what cannot be evaluated at a point, such as a hypothesis about all numbers."""

from collections.abc import Callable, Generator
from functools import lru_cache
from time import perf_counter
from typing import Final

from boundcheck.kernel.errors import Rejected
from boundcheck.kernel.models import Model, Unsettled
from boundcheck.logic.evaluation import Point
from boundcheck.logic.formulas import negate
from boundcheck.logic.goal import Goal
from boundcheck.logic.terms import Term
from boundcheck.search.prover import Prover

_SLICE: Final = 0.01
_SLICES: Final = 20  # for each of a formula and its negation, at the least effort


@lru_cache(maxsize=128)
def _prover(claim: Term) -> Prover:
    """The same hypotheses come up at every step of a lemma, so the work on them is kept."""
    return Prover(Goal((), (), claim))


def support(
    point: Point, check: Callable[[Point], object], effort: int = 1
) -> Generator[None, None, tuple[Point, bool]]:
    """The point with the proofs that a check asks for, and whether the check then passes."""
    while True:
        try:
            check(point)
        except Rejected as error:
            if not isinstance(error.__cause__, Unsettled):
                return point, False
            provers = [
                _prover(f) for f in (error.__cause__.formula, negate(error.__cause__.formula))
            ]
        else:
            return point, True
        for prover in provers * (_SLICES * effort):
            if (proof := prover.advance(_SLICE)) is not None:
                point = Model(point, {proof.claim.args[1]: proof})
                break
            yield None
        else:
            return point, False


def supported(point: Point, check: Callable[[Point], object], seconds: float) -> Point:
    """The point with the proofs that could be found in about this long."""
    deadline, work = perf_counter() + seconds, support(point, check, effort=100)
    try:
        while perf_counter() < deadline:
            next(work)
    except StopIteration as finished:
        point = finished.value[0]
    return point
