"""Finding where a family of goals stops holding, as its parameter moves.

The refuter is cheap, so it finds the boundary alone. A proof is sought only at the end, on the
safe side. Nothing is claimed of any value that was not itself proved or refuted.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Final

from boundcheck.analysis.family import Failure, Family
from boundcheck.analysis.values import decade, ladder, midway, recognise, roundest, size
from boundcheck.logic.terms import Op, Term, number

DOWN: Final = -1
UP: Final = 1
_COARSE: Final = Fraction(1, 100)
_NEGLIGIBLE: Final = Fraction(1, 10**9)  # beside 0, where no bracket is relatively narrow
_SHARP: Final = Fraction(1, 10**6)
_RETREATS: Final = (Fraction(8, 1000), Fraction(5, 100))
_ESCAPES: Final = 16
_OVERTURNS: Final = 5


@dataclass(frozen=True, slots=True)
class Bracket:
    """It is `exact` if `proved` is a simple form, and a value within a millionth is refuted."""

    proved: Term | None
    failure: Failure
    exact: bool = False


def rungs(family: Family, origin: Fraction, direction: int) -> Iterator[Term]:
    values: Iterable[Fraction | int] = ladder(origin, direction)
    if family.integer:
        values = (math.ceil(each) if direction == UP else math.floor(each) for each in values)
    return map(number, dict.fromkeys(values))


def find_survivor(family: Family, start: Term) -> Term | None:
    """A value near `start`, on either side, at which the refuter finds nothing."""
    sides = [enumerate(rungs(family, size(start), direction)) for direction in (UP, DOWN)]
    for _, value in sorted((pair for side in sides for pair in side), key=lambda pair: pair[0]):
        if family.survives(value):
            return value
    for _ in range(_ESCAPES):  # what works may be a narrow range, or a single value
        known = len(family.failures)
        if (escape := family.escape()) is None or family.survives(escape):
            return escape
        if len(family.failures) == known:
            break
    return None


class Side:
    """The values on one side of `base`, at which nothing is known to fail."""

    def __init__(self, family: Family, base: Term, direction: int) -> None:
        self.family, self.base, self.direction = family, base, direction

    @property
    def nearest(self) -> Failure | None:
        here = [each for each in self.family.failures if self._distance(each.size) > 0]
        return min(here, key=lambda each: (self._distance(each.size), each.member), default=None)

    def explore(self, thorough: bool = False) -> None:
        """Find, roughly, the nearest value at which any member fails.

        In a large family, a member that holds far out is left for the final proof to test.
        """
        family = self.family
        far = list(rungs(family, size(self.base), self.direction))
        same_sign = [each for each in far if size(each) * size(self.base) > 0] or far
        suspects = family.survey(same_sign[-1])
        thorough = thorough or family.is_small
        safe = self.narrow(_COARSE)
        for member in range(len(family.members)) if thorough else suspects:
            for _ in range(_OVERTURNS):  # a member may fail in several ranges
                if safe == size(self.base):
                    return
                trials = [far[len(far) // 4], far[-1]] if safe is None else [number(safe)]
                failed = any(family.glance(member, value) for value in trials)
                if not (failed or (thorough and family.probe_range(member, self._bounds(safe)))):
                    break
                safe = self.narrow(_COARSE)

    def narrow(self, tolerance: Fraction) -> Fraction | None:
        """Bisect towards the nearest failure. Returns the last value at which its member held."""
        if (failure := self.nearest) is None:
            return None
        safe = size(self.base)
        floor = _NEGLIGIBLE * min(abs(safe) or 1, 1)
        while (gap := abs(failure.size - safe)) > tolerance * min(abs(safe), abs(failure.size)):
            middle = midway(safe, failure.size)
            if self.family.integer:
                if gap <= 1:
                    break
                low = math.floor(min(safe, failure.size))
                middle = Fraction(min(max(round(middle), low + 1), low + math.ceil(gap) - 1))
            elif gap <= floor and safe * failure.size == 0:
                break
            if found := self.family.probe(failure.member, number(middle)):
                failure = found
            else:
                safe = middle
        return safe

    def settle(
        self, proves: Callable[[Term], bool], tolerance: Fraction, depth: Fraction
    ) -> Bracket | None:
        """The best value that `proves` accepts, or None if nothing fails on this side.

        `proves` tells the family of any witness that it meets. Bisection goes on to `depth`, well
        past the tolerance, so that an exact value can be told from its neighbours.
        """
        for _ in range(_OVERTURNS):
            safe, failure = self.narrow(min(depth, tolerance / 10)), self.nearest
            if safe is None or failure is None:
                return None
            for value in self._candidates(safe, failure.size, tolerance):
                if not self.family.probe(failure.member, value) and proves(value):
                    sharp = abs(size(value) - failure.size) <= _SHARP * (abs(size(value)) or 1)
                    exact = sharp and value is self._form(safe, failure.size, tolerance)
                    return Bracket(value, self.rounded(failure, tolerance), exact)
                if self.nearest is not failure:
                    break
            else:
                break
            if (nearer := self.nearest) and nearer.member == failure.member:
                self.family.effort *= 2  # the refuter had missed this
        last = self.nearest
        return None if last is None else Bracket(None, self.rounded(last, tolerance))

    def rounded(self, failure: Failure, tolerance: Fraction) -> Failure:
        """The same failure at a rounder value, a little further out, with a simpler witness."""
        if failure.size == 0:
            return failure
        value = number(self._round_outwards(failure.size, tolerance))
        member = failure.member
        return self.family.search(member, value) or self.family.probe(member, value) or failure

    def _candidates(self, safe: Fraction, edge: Fraction, tolerance: Fraction) -> list[Term]:
        """Values to prove, best first. The later ones are for a prover that needs some slack."""
        values = [self.base]
        if (form := self._form(safe, edge, tolerance)) is not None:
            values.append(form)
        if safe * edge == 0:
            values.append(number(safe))
        else:
            outer = self._round_outwards(edge, tolerance)
            values.append(number(outer - self.direction * self._unit(edge, tolerance)))
            for share in _RETREATS:
                slack = -self.direction * share * abs(edge)
                value = roundest(*sorted([edge + slack * 3 / 4, edge + slack]))
                if share > tolerance and not self.family.integer:
                    values.append(number(value))
        values.sort(key=lambda value: (abs(size(value) - edge), value is not form))
        return list(dict.fromkeys(values))

    def _form(self, safe: Fraction, edge: Fraction, tolerance: Fraction) -> Term | None:
        """The simple value at which the boundary seems to lie, unless that is the edge itself."""
        if self.family.integer:
            return None
        form = number(0) if safe == 0 else recognise(edge, -self.direction, tolerance)
        return None if form is None or (form.op is Op.NUMBER and form.value == edge) else form

    def _unit(self, value: Fraction, tolerance: Fraction) -> Fraction:
        unit = Fraction(10) ** decade(abs(value) * tolerance)
        return max(unit, Fraction(1)) if self.family.integer else unit

    def _round_outwards(self, value: Fraction, tolerance: Fraction) -> Fraction:
        unit = self.direction * self._unit(value, tolerance)
        return math.ceil(value / unit) * unit

    def _bounds(self, safe: Fraction | None) -> list[Term]:
        parameter = self.family.parameter
        bounds = [parameter > self.base if self.direction == UP else parameter < self.base]
        if safe is not None:
            bounds.append(parameter <= safe if self.direction == UP else parameter >= safe)
        return bounds

    def _distance(self, value: Fraction) -> Fraction:
        return self.direction * (value - size(self.base))
