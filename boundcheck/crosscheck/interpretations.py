"""Examples for goals with functions, quantifiers or distributions."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Final

from boundcheck.crosscheck.proposals import Proposals
from boundcheck.kernel.models import proofs_of
from boundcheck.kernel.witness import check_point
from boundcheck.logic.evaluation import Point, Undefined
from boundcheck.logic.goal import Goal
from boundcheck.logic.polynomials import TooLarge
from boundcheck.logic.reals import Undecided
from boundcheck.search.interpret.finder import SCHEMES, Reduction
from boundcheck.search.interpret.support import support

_MOST_PROVED: Final = 12  # candidates whose premises take a proof, which is slow
_LARGEST_SIZE: Final = 4


class Interpretations:
    """A numbered supply of points that the kernel finds to meet the premises."""

    def __init__(self, goal: Goal, size: int) -> None:
        self._check = partial(check_point, goal.variables, goal.premises)
        self._proofs_left = _MOST_PROVED
        self._sources = list(_sources(goal, size))

    def example(self, index: int) -> Point | None:
        if not self._sources:
            return None
        reduction, proposals = self._sources[index % len(self._sources)]
        place = index // len(self._sources)
        for propose in (proposals.rough, proposals.exact):
            with suppress(Undecided, Undefined, TooLarge):
                if (numbers := propose(place)) is not None:
                    for point in reduction.points(numbers):
                        if (confirmed := self._confirmed(point)) is not None:
                            return confirmed
        return None

    def _confirmed(self, point: Point) -> Point | None:
        work = support(point, self._check, effort=int(self._proofs_left > 0))
        paused = False
        while True:
            try:
                next(work)
                paused = True
            except StopIteration as finished:
                point, accepted = finished.value
                self._proofs_left -= paused or bool(proofs_of(point))
                return point if accepted else None


def _sources(goal: Goal, size: int) -> Iterator[tuple[Reduction, Proposals]]:
    seen: set[Goal] = set()
    for scheme in SCHEMES:
        with suppress(TooLarge):
            reduction = Reduction(goal, scheme) if scheme.size <= _LARGEST_SIZE else None
            if reduction is not None and reduction.goal not in seen:
                seen.add(reduction.goal)
                yield reduction, Proposals(reduction.goal, size)
