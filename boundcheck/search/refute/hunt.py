"""All the ways to look for a point that meets some premises and a target."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from random import Random
from typing import TYPE_CHECKING

from boundcheck.logic.evaluation import Point
from boundcheck.logic.formulas import conjuncts
from boundcheck.logic.terms import TRUE, Term, substitute
from boundcheck.search.refute import polishing
from boundcheck.search.refute.construction import Builder, meets
from boundcheck.search.refute.plan import make_plan
from boundcheck.search.refute.symmetry import merge_alike

if TYPE_CHECKING:
    from boundcheck.search.refute.descent import Descent


class Hunt:
    """Each method yields exact candidates, and None wherever it can pause."""

    def __init__(self, variables: Sequence[Term], premises: Sequence[Term], target: Term) -> None:
        self._variables = variables
        # Only the target's last part is climbed towards. The rest are met by construction.
        *conditions, self._target = conjuncts(target) or [TRUE]
        self._premises = [*premises, *conditions]
        self._rng = Random(0)

    @cached_property
    def _solver(self) -> Builder:
        """Builds points that meet the premises and the target."""
        return Builder(make_plan(self._variables, [*self._premises, self._target]))

    @cached_property
    def _walker(self) -> Builder:
        """Builds points that meet the premises."""
        if self._target is TRUE:
            return self._solver
        return Builder(make_plan(self._variables, self._premises))

    @cached_property
    def _descent(self) -> "Descent":
        from boundcheck.search.refute.descent import Descent  # NumPy is slow to import

        return Descent(self._walker.plan, self._target, seed=0)

    @property
    def misses(self) -> int:
        """How many samples met the premises and not the target."""
        return self._descent.misses if "_descent" in vars(self) else 0

    def closest(self) -> Point | None:
        """The exact point that meets the premises and came nearest to the target."""
        near = self._descent.closest() if "_descent" in vars(self) else None
        return None if near is None else self._walker.simplest(near)

    def readable_closest(self) -> Point | None:
        """A point in short numbers that meets the premises, and comes about as near as any."""
        for near in self._descent.nearly_closest() if "_descent" in vars(self) else ():
            point = self._walker.simplest(near)
            if point is not None and polishing.is_readable(point):
                return point
        return None

    def simple_points(self, attempts: int) -> Iterator[Point | None]:
        yield self._simplified(self._solver.simplest())
        yield from self.random_points(attempts - 1)

    def random_points(
        self, attempts: int, far: bool = False, reorder: bool = False
    ) -> Iterator[Point | None]:
        builder = self._solver
        if reorder:
            builder = Builder(
                make_plan(self._variables, [*self._premises, self._target], self._rng)
            )
        for _ in range(attempts):
            yield self._simplified(builder.random(self._rng, far))

    def descend(self, batches: int, generations: int) -> Iterator[Point | None]:
        for near in self._descent.run(batches, generations):
            yield None if near is None else self._made_exact(near)

    def descend_reordered(self, batches: int, generations: int) -> Iterator[Point | None]:
        """Descend with the variables in another order, at times solving for the target too."""
        from boundcheck.search.refute.descent import Descent

        formulas, target = self._premises, self._target
        if self._rng.random() < 0.5:
            formulas, target = [*formulas, target], TRUE
        plan = make_plan(self._variables, formulas, self._rng)
        for near in Descent(plan, target, self._rng.getrandbits(32)).run(batches, generations):
            exact = None if near is None else Builder(plan).simplest(near)
            yield None if exact is None else self.near(exact)

    def diagonal(self) -> Iterator[Point | None]:
        """Search with the variables that play alike set equal."""
        merged = merge_alike(self._variables, self._premises)
        kept = list(dict.fromkeys(merged.values()))
        if len(kept) + 2 > len(merged):
            return
        *premises, target = (substitute(part, merged) for part in [*self._premises, self._target])
        smaller = Hunt(kept, premises, target)
        for point in chain(smaller.simple_points(4), smaller.descend(1, 20)):
            yield (
                None
                if point is None
                else {variable: point[first] for variable, first in merged.items()}
            )

    def polish(self, moves: int) -> Iterator[Point | None]:
        """Look at and around the closest point, for ties and very thin margins."""
        start = self.closest()
        if start is None:
            return
        for guess in polishing.snapped(start):
            yield self.near(guess)
        for point in polishing.climb(self._walker, self._target, start, self._rng, moves):
            yield None if point is None else self.near(point)

    def near(self, guess: Point) -> Point | None:
        """A simple point that meets everything, with as much of the guess as fits."""
        return self._simplified(self._solver.exactly(guess) or self._solver.simplest(guess))

    def _made_exact(self, near: Point) -> Point | None:
        point = self._walker.simplest(near)
        if point is not None and meets([self._target], point):
            return point if polishing.is_simple(point) else self._simplified(point)
        return None

    def _simplified(self, point: Point | None) -> Point | None:
        return None if point is None else polishing.simplified(self._solver, self._target, point)
