"""The single searches that an analysis asks of a worker."""

from collections.abc import Sequence
from typing import Final

from boundcheck.goals.obligations import Obligation, Point
from boundcheck.goals.verdicts import Evidence, Unknown
from boundcheck.logic.hints import Hint
from boundcheck.logic.terms import Term
from boundcheck.run.lemma import DECIDE, kill_after
from boundcheck.run.pool import Crew, WorkerLost
from boundcheck.run.tasks import Task

REFUTE = "boundcheck.run.decide:refute"
_SLOWEST_CLOCK: Final = 15  # wall time for each second that `refute` is given, on a busy machine


def refute(
    crew: Crew, obligation: Obligation, seconds: float, guesses: Sequence[Point] = ()
) -> Evidence:
    """A witness, or `Unknown`."""
    limit = kill_after(_SLOWEST_CLOCK * seconds)
    try:
        evidence: Evidence = crew.call(REFUTE, obligation, seconds, guesses, seconds=limit)
    except WorkerLost as error:
        return Unknown((str(error),))
    return evidence


def decide(
    crew: Crew,
    obligation: Obligation,
    seconds: float,
    facts: tuple[Term, ...] = (),
    hints: tuple[Hint, ...] = (),
) -> Evidence:
    """Any verdict. The `facts` must be proved from the obligation's premises."""
    task = Task(obligation, seconds, facts, hints=hints)
    try:
        evidence: Evidence = crew.call(DECIDE, task, seconds=kill_after(seconds)).evidence
    except WorkerLost as error:
        return Unknown((str(error),), out_of_time=error.overran)
    return evidence
