"""One seeded trial after another, each of which may turn up a fault."""

import signal
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from random import Random
from time import process_time
from typing import Any, ClassVar, Final, NamedTuple, NoReturn

from mpmath import mp

from boundcheck.crosscheck.reference import Inconclusive, OutsideDomain, Reference
from boundcheck.hunt.damage import damaged_json, near_miss
from boundcheck.hunt.generation import random_goal
from boundcheck.hunt.meaning import Finding, finding, model_of
from boundcheck.hunt.models import describe_model, models_for
from boundcheck.hunt.oracle import points_for, truth
from boundcheck.hunt.readers import damaged_file, read_and_plan
from boundcheck.hunt.structures import random_structured_goal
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
_PROVER_SECONDS: Final = 0.010
_REFUTER_SECONDS: Final = 0.004
_REFUTER_SHARE: Final = 0.15
_READER_SHARE: Final = 0.2
_STRUCTURED_SHARE: Final = 0.25
_STRUCTURED_EFFORT: Final = 2
_REFERENCE_BITS: Final = 400


class WrongVerdict(Exception):
    """The kernel accepted what evaluation contradicts."""


class RejectedProof(Exception):
    """Search wrote a proof that the kernel does not accept, and so a step would stay unknown."""


class Overrun(BaseException):
    """A trial has used up its processor time. No handler for ordinary errors stops this."""


@dataclass(frozen=True, slots=True)
class Fault:
    trial: int
    kind: str
    problem: str
    subject: str

    def __str__(self) -> str:
        return f"{self.kind} (trial {self.trial}): {self.problem}\n  {self.subject}"


class Outcome(NamedTuple):
    counts: Counter[str]
    fault: Fault | None


@dataclass
class Hunt:
    """`patience` is in CPU seconds a trial. `announce` is told what a trial is about to try."""

    unit: ClassVar[str] = "goals"  # what a trial makes
    seed: int
    patience: float | None = None
    effort: float = 1  # multiplies the time for search
    announce: Callable[[str], object] = str
    _counts: Counter[str] = field(default_factory=Counter)
    _subject: Goal | str = ""

    def run(self, trial: int) -> Outcome:
        """The goal depends only on the seed and `trial`. How far search gets depends on time."""
        rng = Random(f"{self.seed} {trial}")
        self._counts, self._subject = Counter({self.unit: 1}), "(while making the goal)"
        try:
            with _time_limit(self.patience):
                self._try(rng)
        except (Exception, Overrun) as error:
            return Outcome(self._counts, self._fault(trial, error))
        return Outcome(self._counts, None)

    def _try(self, rng: Random) -> None:
        if rng.random() < _READER_SHARE:
            self._try_file(*damaged_file(rng))
        is_structured = rng.random() < _STRUCTURED_SHARE
        goal = random_structured_goal(rng) if is_structured else random_goal(rng)
        self._try_goal(rng, goal, is_structured)

    def _try_file(self, name: str, text: str) -> None:
        self._subject = f"{name}: {text!r}"
        self.announce(self._subject)
        self._counts["damaged files"] += 1
        read_and_plan(name, text)

    def _try_goal(self, rng: Random, goal: Goal, is_structured: bool) -> None:
        self._subject = goal
        self.announce(describe(goal))
        # Drawn before any search, so that a trial is repeated alike however far that gets.
        is_doubted = rng.random() < _REFUTER_SHARE
        effort = self.effort * (_STRUCTURED_EFFORT if is_structured else 1)
        # Search gives up on what looks false, so the kernel is also asked directly.
        bare = Evident(obligation(goal))
        proof = bare if _accepts(goal, bare) else _search(Prover(goal), _PROVER_SECONDS * effort)
        self._counts["structured goals"] += is_structured
        if proof is not None:
            try:
                check_proof(goal, from_json(to_json(proof)))
            except Rejected as error:
                self._counts["proofs rejected"] += 1
                raise RejectedProof(error) from None
            self._counts["proved"] += 1
            self._counts["structured goals proved"] += is_structured
            self._expect_true(rng, goal, is_structured, _POINTS)
        if is_doubted and (point := _search(Refuter(goal), _REFUTER_SECONDS * effort)):
            check_witness(goal, point)
            self._counts["refuted"] += 1
            self._counts["structured goals refuted"] += is_structured
            if proof is not None or (_model_objects if is_structured else _reference_objects)(
                goal, point
            ):
                raise WrongVerdict(f"refuted at {_describe_point(point)}, against other evidence")
        if proof is not None:
            self._try_near_misses(rng, goal, proof, is_structured)

    def _try_near_misses(self, rng: Random, goal: Goal, proof: Proof, is_structured: bool) -> None:
        for _ in range(_NEAR_MISSES):
            other, attempt = near_miss(rng, goal, proof)
            self._subject = other
            self._counts["near misses"] += 1
            accepted = _accepts(other, attempt)
            self._counts["damaged certificates"] += 1
            try:
                accepted |= _accepts(other, from_json(damaged_json(rng, to_json(attempt))))
            except Rejected:
                self._counts["malformed certificates"] += 1
            if accepted:
                self._counts["near misses proved"] += 1
                self._expect_true(rng, other, is_structured, _POINTS // 4)

    def _expect_true(self, rng: Random, goal: Goal, is_structured: bool, count: int) -> None:
        tests: list[tuple[bool | None, Callable[[], str]]]
        if is_structured:
            models = models_for(rng, goal, count // 3)
            tests = [(finding(goal.claim, m).holds, partial(describe_model, m)) for m in models]
        else:
            points = points_for(rng, goal, count)
            tests = [(truth(goal.claim, p), partial(_describe_point, p)) for p in points]
        self._counts["proofs with no point to test"] += not tests
        for verdict, place in tests:
            if verdict is False:
                raise WrongVerdict(f"proved, but it fails at {place()}")
            self._counts[f"{'models' if is_structured else 'points'} that agree"] += bool(verdict)

    def _fault(self, trial: int, error: BaseException) -> Fault:
        frames = [
            f"{Path(frame.filename).name}:{frame.name}"
            for frame in traceback.extract_tb(error.__traceback__)
            if "boundcheck" in frame.filename and frame.name != "_overrun"
        ]
        kind = f"{type(error).__name__} in {' < '.join(reversed(frames[-3:]))}"
        subject = self._subject if isinstance(self._subject, str) else describe(self._subject)
        return Fault(trial, kind, f"{error!s:.300}", subject)


def describe(goal: Goal) -> str:
    integers = [f"--int {name.name}" for name in goal.variables if name.sort is Sort.INT]
    premises = [f"--assume '{show(premise)}'" for premise in goal.premises]
    return " ".join([f"'{show(goal.claim)}'", *premises, *integers])


def _describe_point(point: Point) -> str:
    return ", ".join(f"{name.name} = {show(value)}" for name, value in point.items())


def _search(searcher: Prover | Refuter, seconds: float) -> Any:
    """Searchers go by the clock. This goes by processor time, so a busy machine hunts as well."""
    end, found = process_time() + seconds, None
    while found is None and not searcher.exhausted and (left := end - process_time()) > 0:
        found = searcher.advance(left)
    return found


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


def _model_objects(goal: Goal, point: Point) -> bool:
    """Likewise, for a witness that may have functions and distributions."""
    try:
        model = model_of(point)
    except Inconclusive:
        return False
    holds = finding(goal.claim, model) == Finding(True, sampled=False)
    return holds or any(finding(premise, model).holds is False for premise in goal.premises)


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
