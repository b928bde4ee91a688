"""From measurements to outcomes."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Final, TypeAlias

from boundcheck.experiments.design import Claim, Measurement

# Of all an experiment's intervals together, so that more cases bring no more false alarms.
CONFIDENCE: Final = 0.99

Trials: TypeAlias = Sequence[Sequence[Measurement]]


class Outcome(StrEnum):
    """In order of precedence: several checks together have the first outcome that any has."""

    VIOLATED = "violated"
    CONSISTENT = "consistent"
    HYPOTHESES_NOT_MET = "hypotheses not met"


@dataclass(frozen=True)
class Check:
    """How one claim fared in one case."""

    claim: Claim
    case: str
    outcome: Outcome
    trials: int
    tested: int  # trials with a measurement that met the hypotheses
    failures: int  # trials in which such a measurement broke its bound
    interval: tuple[float, float] | None  # for the chance of failure, if the claim has a delta
    could_fail: bool  # false if even a failure in every tested trial would not be significant
    closest: tuple[float, float] | None  # the value and bound with the least room between them
    measurements: int
    unmet: Mapping[str, int]  # how many measurements each hypothesis excluded
    unmet_beyond_bound: int  # how many of those broke their bounds


def clopper_pearson(failures: int, trials: int, confidence: float) -> tuple[float, float]:
    """The exact two-sided confidence interval for the chance of failure."""
    from scipy.special import betaincinv

    if not (0 <= failures <= trials and 0 < confidence < 1):
        raise ValueError("need 0 <= failures <= trials and 0 < confidence < 1")
    tail, passes = (1 - confidence) / 2, trials - failures
    low = betaincinv(failures, passes + 1, tail) if failures else 0
    high = betaincinv(failures + 1, passes, 1 - tail) if passes else 1
    return float(low), float(high)


def combined(checks: Iterable[Check]) -> Outcome:
    outcomes = {check.outcome for check in checks}
    return next((each for each in Outcome if each in outcomes), Outcome.HYPOTHESES_NOT_MET)


def judge(cases: Mapping[str, Trials]) -> tuple[Check, ...]:
    """A check for each claim in each case that measured it."""
    pairs = [(claim, label) for label, trials in cases.items() for claim in _claims(trials)]
    intervals = sum(claim.delta > 0 for claim, _ in pairs)
    confidence = 1 - (1 - CONFIDENCE) / max(intervals, 1)
    return tuple(_check(claim, label, cases[label], confidence) for claim, label in pairs)


def _claims(trials: Trials) -> Iterable[Claim]:
    return dict.fromkeys(each.claim for trial in trials for each in trial if each.claim)


def _check(claim: Claim, label: str, trials: Trials, confidence: float) -> Check:
    own = [[each for each in trial if each.claim == claim] for trial in trials]
    met = [[each for each in trial if not each.unmet] for trial in own]
    unmet = [each for trial in own for each in trial if each.unmet]
    tested = sum(map(bool, met))
    failures = sum(any(each.beyond_bound for each in trial) for trial in met)

    # The rate is out of all trials. A hypothesis may depend on the sample, and a theorem bounds
    # the chance that it holds and the conclusion fails, not the chance of failure given it.
    def significant(count: int) -> bool:
        return clopper_pearson(count, len(trials), confidence)[0] > claim.delta

    if not tested:
        outcome = Outcome.HYPOTHESES_NOT_MET
    else:
        outcome = Outcome.VIOLATED if significant(failures) else Outcome.CONSISTENT
    return Check(
        claim,
        label,
        outcome,
        trials=len(trials),
        tested=tested,
        failures=failures,
        interval=clopper_pearson(failures, len(trials), confidence) if claim.delta else None,
        could_fail=significant(tested),
        closest=min(
            ((float(m.value), float(m.bound)) for t in met for m in t if m.bound is not None),
            key=lambda pair: room(claim, *pair),
            default=None,
        ),
        measurements=sum(map(len, own)),
        unmet=dict(Counter(each.unmet for each in unmet)),
        unmet_beyond_bound=sum(each.beyond_bound for each in unmet),
    )


def room(claim: Claim, value: float, bound: float) -> float:
    """The gap between a value and its bound, relative to their size; negative if it is broken."""
    gap = value - bound if claim.at_least else bound - value
    return gap / max(abs(value), abs(bound), claim.tolerance) if gap else 0.0
