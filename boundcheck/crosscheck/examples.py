"""Test a claim on examples that Hypothesis draws once for all the goals with the same premises."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import islice
from math import ceil
from random import Random
from typing import Final

from hypothesis import HealthCheck, Phase, Verbosity, given, settings
from hypothesis import strategies as st

from boundcheck.crosscheck.premises import Premises
from boundcheck.crosscheck.proposals import Proposals
from boundcheck.crosscheck.walk import Walk
from boundcheck.kernel.errors import Rejected
from boundcheck.kernel.witness import check_point
from boundcheck.logic.binders import is_scalar
from boundcheck.logic.evaluation import Point
from boundcheck.logic.goal import Goal
from boundcheck.logic.printing import show
from boundcheck.logic.terms import FALSE, SCALARS, Term
from boundcheck.search.interpret.support import supported
from boundcheck.search.refuter import Refuter

BLOCK: Final = 5  # examples for each draw, which costs more than an example does
_SEARCH_SECONDS: Final = 10.0  # for a first point if none is given, or to confirm a failure
_MOST_CONFIRMATIONS: Final = 3


@dataclass(frozen=True, slots=True)
class CrossCheck:
    met: int  # distinct examples that met the premises, and on which the claim was evaluated
    failure: dict[str, str] | None  # one at which the claim is false or undefined


def cross_check(goal: Goal, examples: int, start: Point | None = None) -> CrossCheck:
    """Test the goal on up to so many examples, which are the same for the same `start`.

    That is a point which is known to meet the premises. Without it, one is sought.
    """
    start = _first_point(goal) if start is None and examples > 0 else start
    if start is None or examples < 1:
        return CrossCheck(0, None)
    # Only its use shows what a function takes, and no premise need mention it.
    mentioned = frozenset[Term]().union(*(premise.free for premise in goal.premises))
    is_typed = all(name.sort in SCALARS for name in goal.claim.free - mentioned)
    values = tuple((name, start[name]) for name in goal.variables)
    premises, points = _examples(values, goal.premises, examples, () if is_typed else (goal.claim,))
    met, confirmations = 0, _MOST_CONFIRMATIONS
    for point in points:
        fails = premises.fails(goal.claim, point)
        if fails and (confirmations := confirmations - 1) >= 0 and _is_confirmed(goal, point):
            return CrossCheck(met + 1, {name.name: show(point[name]) for name in goal.variables})
        met += fails is False
    return CrossCheck(met, None)


def _first_point(goal: Goal) -> Point | None:
    return Refuter(replace(goal, claim=FALSE)).advance(_SEARCH_SECONDS)


def _is_confirmed(goal: Goal, point: Point) -> bool:
    """A premise about infinitely many values was tried at only a few, so it needs a proof."""
    unsure = [premise for premise in goal.premises if not is_scalar(premise)]
    check = partial(check_point, goal.variables if unsure else (), unsure)
    try:
        check(supported(point, check, _SEARCH_SECONDS))
    except Rejected:
        return False
    return True


@lru_cache(maxsize=4)
def _examples(
    values: tuple[tuple[Term, Term], ...],
    formulas: tuple[Term, ...],
    count: int,
    claims: tuple[Term, ...],
) -> tuple[Premises, list[Point]]:
    """Distinct points that meet the premises, the plainest first."""
    start = dict(values)
    premises = Premises(tuple(start), formulas)
    found: dict[tuple[Term, ...], Point] = {}
    for point in _candidates(premises, start, count, claims):
        found.setdefault(tuple(point[name] for name in start), point)
        if len(found) == count:
            break
    return premises, list(found.values())


def _candidates(
    premises: Premises, start: Point, count: int, claims: Sequence[Term]
) -> Iterator[Point]:
    if premises.hold(premises.parts, start, allow_ties=True):
        yield start
    blocks = _drawn_blocks(ceil(count / BLOCK))
    if premises.variables and all(map(is_scalar, (*premises.variables, *premises.formulas))):
        proposals = Proposals(premises.variables, premises.formulas, (blocks[-1] + 1) * 2 * BLOCK)
        for block in blocks:
            indices = range(2 * BLOCK * block, 2 * BLOCK * (block + 1))
            examples = (_example(premises, proposals, index) for index in indices)
            yield from islice((each for each in examples if each is not None), BLOCK)
    walk = Walk(premises, start, claims)
    for rng in map(Random, blocks):
        yield from (walk.advance(rng) for _ in range(2 * BLOCK))


@lru_cache(maxsize=4)
def _drawn_blocks(draws: int) -> list[int]:
    """Each names some of the proposals, and seeds a stretch of the walk."""
    blocks: set[int] = set()

    # Drawing an integer would make Hypothesis scan the loaded source files and cache them on disk.
    @given(st.tuples(*[st.booleans()] * (2 * draws).bit_length()))
    @settings(
        max_examples=draws,
        derandomize=True,
        database=None,
        deadline=None,
        phases=(Phase.generate,),
        verbosity=Verbosity.quiet,
        suppress_health_check=list(HealthCheck),
    )
    def draw(bits: tuple[bool, ...]) -> None:
        blocks.add(sum(bit << place for place, bit in enumerate(bits)))

    draw()
    return sorted(blocks)


def _example(premises: Premises, proposals: Proposals, index: int) -> Point | None:
    """A proposal that the reference evaluator finds to meet the premises."""
    point = proposals.rough(index)
    if point is not None and premises.hold(premises.parts, point, allow_ties=False):
        return point
    # No approximation can confirm a tie, so one passes only at a point that was built exactly.
    point = proposals.exact(index)
    is_met = point is not None and premises.hold(premises.parts, point, allow_ties=True)
    return point if is_met else None
