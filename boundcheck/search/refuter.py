"""Search for a point where a goal's premises hold and its claim fails.

The search is a generator that runs cheap methods first, then rounds of every method with growing
effort. It is seeded, and ignores the variables' names. Only what the kernel accepts is returned.
"""

from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Final

from boundcheck.kernel.errors import Rejected
from boundcheck.kernel.witness import check_point, check_witness
from boundcheck.logic.binders import is_scalar
from boundcheck.logic.domains import defined, requirements
from boundcheck.logic.evaluation import Point
from boundcheck.logic.formulas import conjuncts, negate
from boundcheck.logic.goal import Goal
from boundcheck.logic.terms import FALSE, ONE, TRUE, Op, Sort, Term, make, variables_of
from boundcheck.search.refute.clock import Clock
from boundcheck.search.refute.hunt import Hunt
from boundcheck.search.refute.models import Query

ROUNDS: Final = 60
LEAST_SOLVER_SECONDS: Final = 0.02


class Refuter:
    """A resumable search for a witness against one goal."""

    def __init__(self, goal: Goal, *, numbers_alone: bool = False) -> None:
        """With `numbers_alone`, any sums are finite and are searched as they stand."""
        self.exhausted = False
        self.example: Point | None = None  # meets the premises
        self._goal = goal
        self._clock = Clock()
        self._hunt: Hunt | None = None
        is_plain = numbers_alone or all(
            map(is_scalar, (goal.claim, *goal.premises, *goal.variables))
        )
        self._search = self._witnesses() if is_plain else self._interpretations()

    def advance(self, seconds: float) -> Point | None:
        """Search for about this long. Returns a point that `check_witness` accepts, if found."""
        self._clock.start(seconds)
        for point in self._search:
            if point is not None or self._clock.remaining <= 0:
                return point
        self.exhausted = True
        return None

    @property
    def samples_held(self) -> int:
        """How many random points met the premises and the claim, in floating point."""
        return self._hunt.misses if self._hunt else 0

    @property
    def tightest(self) -> Point | None:
        """A simple point that meets the premises, at which the claim is about at its tightest."""
        closest = self._hunt.readable_closest() if self._hunt else None
        return None if closest is None or self.example is None else {**self.example, **closest}

    def _witnesses(self) -> Iterator[Point | None]:
        goal = self._goal
        premises = _conjuncts(goal.premises)
        variables, related = _related(goal.claim, premises, goal.variables)
        for example in _examples(goal.variables, goal.premises, self._clock):
            self.example = example
            yield None
        if self.example is None:
            return
        self._hunt = Hunt(variables, related, negate(goal.claim))
        if variables:
            candidates = _refutations(self._hunt, variables, related, goal.claim, self._clock)
        else:
            candidates = iter([{}])
        for candidate in candidates:
            yield None if candidate is None else self._confirmed({**self.example, **candidate})

    def _interpretations(self) -> Iterator[Point | None]:
        """Witnesses that give values to functions too. Examples are sought by turns with them."""
        from boundcheck.search.interpret.finder import witnesses

        goal = self._goal
        examples = witnesses(replace(goal, claim=FALSE)) if goal.claim is not FALSE else iter(())
        for point in witnesses(goal):
            yield point
            self.example = self.example or point or next(examples, None)

    def _confirmed(self, point: Point) -> Point | None:
        try:
            check_witness(self._goal, point)
        except Rejected:
            return None
        return point


def _examples(
    variables: Sequence[Term], premises: Sequence[Term], clock: Clock
) -> Iterator[Point | None]:
    """Solve each group of premises that share variables by itself."""
    point = {variable: FALSE if variable.sort is Sort.BOOL else ONE for variable in variables}
    waiting = _conjuncts(premises)
    while waiting:
        names, group = _related(waiting[0], waiting, variables)
        group = group or waiting[:1]
        waiting = [premise for premise in waiting if premise not in group]
        for candidate in _solutions(names, group, clock) if names else iter([{}]):
            if candidate is not None and _accepted(names, group, candidate):
                point.update(candidate)
                break
            yield None
        else:
            return
    if _accepted(variables, premises, point):
        yield point


def _accepted(variables: Sequence[Term], premises: Sequence[Term], point: Point) -> bool:
    with suppress(Rejected):
        check_point(variables, premises, point)
        return True
    return False


def _solutions(
    variables: Sequence[Term], premises: Sequence[Term], clock: Clock
) -> Iterator[Point | None]:
    hunt = Hunt(variables, premises, TRUE)
    yield from hunt.simple_points(8)
    yield from hunt.descend(1, 10)
    query = Query(variables, [*map(defined, premises), *premises])
    for number in range(ROUNDS):
        if (yield from _ask_solver(query, hunt, number, clock)):
            return
        yield from hunt.random_points(20, far=number % 2 == 1, reorder=number > 0)
        yield from hunt.descend_reordered(2, 40)


def _refutations(
    hunt: Hunt, variables: Sequence[Term], premises: Sequence[Term], claim: Term, clock: Clock
) -> Iterator[Point | None]:
    yield from hunt.simple_points(1)
    yield from hunt.descend(1, 4)
    yield from hunt.random_points(6)
    conditions = dict.fromkeys(need.condition for need in requirements(claim))
    gaps = [Hunt(variables, premises, negate(condition)) for condition in conditions]
    if gaps:
        yield from Hunt(variables, premises, negate(defined(claim))).descend(1, 2)
    for gap in gaps:
        yield from gap.simple_points(2)
    yield from hunt.diagonal()
    failure = negate(make(Op.AND, defined(claim), claim))
    query = Query(variables, [*map(defined, premises), *premises, failure])
    for number in range(ROUNDS):
        effort = min(1 + number, 6)
        yield from hunt.descend(2 * effort, 25 * effort)
        if (yield from _ask_solver(query, hunt, number, clock)):
            return
        yield from hunt.random_points(15 * effort)
        yield from hunt.random_points(15 * effort, far=True, reorder=number % 2 == 1)
        if number % 4 == 0:
            yield from hunt.polish(150 * effort)
        yield from hunt.descend_reordered(effort, 15 * effort)
        for gap in gaps[number % 3 :: 3] if number else gaps:
            yield from gap.descend(1, 6 * effort)
            yield from gap.random_points(3 * effort, far=True, reorder=number > 0)


def _ask_solver(
    query: Query, hunt: Hunt, round_number: int, clock: Clock
) -> Generator[Point | None, None, bool]:
    """Yields z3's point, if any, and returns whether z3 found that there is none."""
    if not query.exact and round_number != 1:
        return False
    wanted = 0.05 * 2 ** min(round_number, 6)
    yield from clock.make_room(wanted)
    answer = query.solve(max(LEAST_SOLVER_SECONDS, min(wanted, clock.remaining)), round_number)
    if answer.point is not None:
        yield hunt.near(answer.point)
    yield answer.point
    return answer.impossible


def _conjuncts(premises: Sequence[Term]) -> list[Term]:
    return list(dict.fromkeys(part for premise in premises for part in conjuncts(premise)))


def _related(
    formula: Term, premises: Sequence[Term], declared: Sequence[Term]
) -> tuple[list[Term], list[Term]]:
    """The variables and premises that are linked to a formula through shared variables."""
    reached, size = set(formula.free), -1
    while size != len(reached):
        size = len(reached)
        for premise in premises:
            if not reached.isdisjoint(premise.free):
                reached |= premise.free
    related = [premise for premise in premises if not reached.isdisjoint(premise.free)]
    ordered = [variable for variable in declared if variable in reached]
    if len(ordered) < len(reached):
        ordered = list(dict.fromkeys([*ordered, *variables_of(formula, *related)]))
    return ordered, related
