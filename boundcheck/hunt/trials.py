"""One seeded trial after another, each of which may turn up a fault."""

import signal
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Final, NoReturn

from mpmath import mp

from boundcheck.crosscheck.reference import Inconclusive, OutsideDomain, Reference
from boundcheck.hunt.damage import damaged_json, near_miss
from boundcheck.hunt.generation import random_goal
from boundcheck.hunt.oracle import points_for, truth
from boundcheck.hunt.readers import damaged_file, read_and_plan
from boundcheck.kernel.certificate import from_json, to_json
from boundcheck.kernel.check import check_proof, obligation
from boundcheck.kernel.errors import Rejected
from boundcheck.kernel.proofs import Evident, Proof
from boundcheck.kernel.witness import check_witness
from boundcheck.logic.evaluation import Point
from boundcheck.logic.goal import Goal
from boundcheck.logic.printing import show
from boundcheck.logic.terms import Sort, Term
from boundcheck.search.prover import Prover
from boundcheck.search.refuter import Refuter

_POINTS: Final = 30
_NEAR_MISSES: Final = 3
_PROVER_SECONDS: Final = 0.015
_REFUTER_SECONDS: Final = 0.003
_REFUTER_SHARE: Final = 0.15
_READER_SHARE: Final = 0.25
_REFERENCE_BITS: Final = 400


class WrongVerdict(Exception):
    """The kernel accepted what evaluation contradicts."""


class Overrun(BaseException):
    """A trial has used up its processor time. No handler for ordinary errors stops this."""


@dataclass(frozen=True, slots=True)
class Fault:
    trial: int
    problem: str
    subject: str


@dataclass
class Hunt:
    """`faults` has the shortest example of each kind. `patience` is in CPU seconds a trial."""

    seed: int
    patience: float | None = None
    counts: Counter[str] = field(default_factory=Counter)
    faults: dict[str, Fault] = field(default_factory=dict)
    _subject: Goal | str = ""

    def run(self, trial: int) -> None:
        """The goal depends only on the seed and `trial`. How far search gets depends on time."""
        rng = Random(f"{self.seed} {trial}")
        self._subject = "(while making the goal)"
        try:
            with _time_limit(self.patience):
                self._try_goal(rng, random_goal(rng))
                if rng.random() < _READER_SHARE:
                    name, text = damaged_file(rng)
                    self._subject = f"{name}: {text!r}"
                    self.counts["damaged files"] += 1
                    read_and_plan(name, text)
        except (Exception, Overrun) as error:
            self._note(trial, error)

    def _try_goal(self, rng: Random, goal: Goal) -> None:
        self._subject = goal
        self.counts["goals"] += 1
        # Search gives up on what looks false, so the kernel is also asked directly.
        bare = Evident(obligation(goal))
        proof = bare if _accepts(goal, bare) else Prover(goal).advance(_PROVER_SECONDS)
        if proof is not None:
            check_proof(goal, from_json(to_json(proof)))
            self.counts["proved"] += 1
            self._expect_true(rng, goal)
        if rng.random() < _REFUTER_SHARE and (point := Refuter(goal).advance(_REFUTER_SECONDS)):
            check_witness(goal, point)
            self.counts["refuted"] += 1
            if proof is not None or _reference_objects(goal, point):
                raise WrongVerdict(f"refuted at {_describe_point(point)}, against other evidence")
        if proof is not None:
            self._try_near_misses(rng, goal, proof)

    def _try_near_misses(self, rng: Random, goal: Goal, proof: Proof) -> None:
        for _ in range(_NEAR_MISSES):
            other, attempt = near_miss(rng, goal, proof)
            self._subject = other
            self.counts["near misses"] += 1
            accepted = _accepts(other, attempt)
            self.counts["damaged certificates"] += 1
            try:
                accepted |= _accepts(other, from_json(damaged_json(rng, to_json(attempt))))
            except Rejected:
                self.counts["malformed certificates"] += 1
            if accepted:
                self.counts["near misses proved"] += 1
                self._expect_true(rng, other, _POINTS // 3)

    def _expect_true(self, rng: Random, goal: Goal, count: int = _POINTS) -> None:
        points = points_for(rng, goal, count)
        self.counts["proofs with no point to test"] += not points
        for point in points:
            verdict = truth(goal.claim, point)
            if verdict is False:
                raise WrongVerdict(f"proved, but it fails at {_describe_point(point)}")
            self.counts["points that agree"] += verdict is True

    def _note(self, trial: int, error: BaseException) -> None:
        frames = [
            f"{Path(frame.filename).name}:{frame.name}"
            for frame in traceback.extract_tb(error.__traceback__)
            if "boundcheck" in frame.filename and frame.name != "_overrun"
        ]
        kind = f"{type(error).__name__} in {' < '.join(reversed(frames[-3:]))}"
        subject = self._subject if isinstance(self._subject, str) else describe(self._subject)
        self.counts["faults"] += 1
        if kind not in self.faults or len(subject) < len(self.faults[kind].subject):
            self.faults[kind] = Fault(trial, f"{error!s:.300}", subject)


def describe(goal: Goal) -> str:
    integers = [f"--int {name.name}" for name in goal.variables if name.sort is Sort.INT]
    premises = [f"--assume '{show(premise)}'" for premise in goal.premises]
    return " ".join([f"'{show(goal.claim)}'", *premises, *integers])


def _describe_point(point: Point) -> str:
    return ", ".join(f"{name.name} = {show(value)}" for name, value in point.items())


def _accepts(goal: Goal, proof: Proof) -> bool:
    try:
        check_proof(goal, proof)
    except Rejected:
        return False
    return True


def _reference_objects(goal: Goal, point: Point) -> bool:
    """Whether the independent evaluator is sure that this point is no counterexample."""

    def says(formula: Term) -> bool | None:
        reference = Reference(point)
        try:
            answer = reference.truth(formula)
        except OutsideDomain:
            answer = False
        except Inconclusive:
            return None
        return None if reference.shaky else answer

    with mp.workprec(_REFERENCE_BITS):
        return says(goal.claim) is True or False in map(says, goal.premises)


def _overrun(*_: object) -> NoReturn:
    raise Overrun


@contextmanager
def _time_limit(seconds: float | None) -> Iterator[None]:
    if seconds is None or not hasattr(signal, "setitimer"):
        yield
        return
    previous = signal.signal(signal.SIGVTALRM, _overrun)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 0.1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
