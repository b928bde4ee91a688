"""Let Hypothesis draw examples of a goal, and shrink any on which the claim fails."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import ceil
from time import process_time
from typing import Final

from hypothesis import Phase, Verbosity, find, settings
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample
from mpmath import mp

from boundcheck.crosscheck.interpretations import Interpretations
from boundcheck.crosscheck.proposals import Proposals
from boundcheck.crosscheck.reference import Inconclusive, OutsideDomain, Reference
from boundcheck.kernel.models import written_in
from boundcheck.logic.binders import is_scalar, opened
from boundcheck.logic.evaluation import Point
from boundcheck.logic.goal import Goal
from boundcheck.logic.printing import show
from boundcheck.logic.terms import SCALARS, Sort

BLOCK: Final = 5  # examples for each draw, which costs more than an example does
QUICK_BITS: Final = 192
CAREFUL_BITS: Final = 4096


_SECONDS_AN_INTERPRETATION = 0.02


@dataclass(frozen=True, slots=True)
class CrossCheck:
    met: int  # distinct examples that met the premises, and on which the claim was evaluated
    failure: dict[str, str] | None  # one at which the claim is false or undefined


def cross_check(goal: Goal, examples: int) -> CrossCheck:
    """Test the goal on up to so many examples. The examples are the same on every run."""
    if examples < 1:
        return CrossCheck(0, None)
    draws = ceil(examples / BLOCK)
    width = (2 * draws).bit_length() if goal.variables else 0
    size = 2**width * 2 * BLOCK
    if all(map(is_scalar, (goal.claim, *goal.premises, *goal.variables))):
        trial = _Trial(goal, partial(_example, goal, Proposals(goal, size)), examples)
    else:
        # Each of these examples may need proofs of its quantified premises, so time is limited.
        deadline = process_time() + _SECONDS_AN_INTERPRETATION * max(examples, 100)
        draw = Interpretations(goal, size).example
        trial = _Trial(goal, lambda k: draw(k) if process_time() < deadline else None, examples)
    # Drawing an integer would make Hypothesis scan the loaded source files and cache them on disk.
    blocks = st.tuples(*[st.booleans()] * width).map(_from_bits)
    options = settings(
        max_examples=draws,
        derandomize=True,
        database=None,
        deadline=None,
        phases=(Phase.generate, Phase.shrink),
        verbosity=Verbosity.quiet,
    )
    try:
        point = trial.failures[find(blocks, trial.fails_in, settings=options)]
    except NoSuchExample:
        return CrossCheck(trial.met, None)
    return CrossCheck(trial.met, {v.name: show(point[v]) for v in goal.variables})


class _Trial:
    """Tests numbered blocks of proposals, each once."""

    def __init__(self, goal: Goal, example: Callable[[int], Point | None], wanted: int) -> None:
        self.met = 0
        self.failures: dict[int, Point] = {}
        self._goal, self._example, self._wanted = goal, example, wanted
        self._tested: set[int] = set()
        self._seen: set[frozenset[object]] = set()

    def fails_in(self, block: int) -> bool:
        if block not in self._tested:
            self._tested.add(block)
            self._test(block)
        return block in self.failures

    def _test(self, block: int) -> None:
        enough = self.met + BLOCK if self.failures else min(self.met + BLOCK, self._wanted)
        for index in range(2 * BLOCK * block, 2 * BLOCK * (block + 1)):
            point = self._example(index) if self.met < enough else None
            if point is None or (key := frozenset(point.items())) in self._seen:
                continue
            self._seen.add(key)
            fails = _fails(self._goal, point)
            self.met += fails is not None
            if fails:
                self.failures[block] = point
                return


def _from_bits(bits: tuple[bool, ...]) -> int:
    return sum(bit << place for place, bit in enumerate(reversed(bits)))


def _example(goal: Goal, proposals: Proposals, index: int) -> Point | None:
    """A proposal that the reference evaluator finds to meet the premises."""
    point = proposals.rough(index)
    if point is not None and _meets(goal, point, allow_ties=False):
        return point
    # No approximation can confirm a tie, so one passes only at a point that was built exactly.
    point = proposals.exact(index)
    return point if point is not None and _meets(goal, point, allow_ties=True) else None


def _meets(goal: Goal, point: Point, allow_ties: bool) -> bool:
    reference = Reference(point)
    try:
        with mp.workprec(QUICK_BITS):
            truths = [reference.truth(premise) for premise in goal.premises]
            integers = [reference.value(v) for v in goal.variables if v.sort is Sort.INT]
            if False in truths or any(value % 1 for value in integers):
                return False
    except (OutsideDomain, Inconclusive):
        return False
    return allow_ties or not (None in truths or reference.shaky)


def _fails(goal: Goal, point: Point) -> bool | None:
    """Whether the claim clearly fails, or None if it cannot be evaluated. A tie is no failure."""
    claim = written_in(opened(goal.claim, frozenset(goal.variables))[1], point)
    for bits in (QUICK_BITS, CAREFUL_BITS):
        reference = Reference(point)
        try:
            with mp.workprec(bits):
                if reference.truth(claim) is not False:
                    return False
        except OutsideDomain:
            if not all(value.sort in SCALARS for value in point.values()):
                return None  # it may be only the function's formula that is undefined here
        except Inconclusive:
            return None
    return None if reference.shaky else True
