"""Small changes with which a false step is true. Each is proved before it is offered."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Final

from boundcheck.analysis import searches
from boundcheck.analysis.boundary import DOWN, UP, Side, rungs
from boundcheck.analysis.dependents import parameter_for
from boundcheck.analysis.family import Family, OutOfTime
from boundcheck.analysis.values import size, spell
from boundcheck.goals.obligations import Obligation
from boundcheck.goals.verdicts import Evidence, Proved, Refuted, Undefined
from boundcheck.logic.finiteness import as_written, claimed
from boundcheck.logic.formulas import negate
from boundcheck.logic.printing import show
from boundcheck.logic.terms import ONE, ZERO, Op, Sort, Term, make, number, variables_of
from boundcheck.run.pool import Crew
from boundcheck.run.results import Ends, Repair, RepairKind, StepResult

_MOST_REPAIRS: Final = 3
_TOLERANCE: Final = Fraction(1, 100)
_DEPTH: Final = Fraction(1, 10**4)
_EFFORT: Final = 0.015  # seconds, for the refuter at one value
_FACTORS: Final = tuple(map(Fraction, ("2", "10", "1000", "1/2", "1/1000")))
_LEFT_IS_LARGER: Final = (Op.GE, Op.GT)
_CHAINS: Final = ((Op.LT, Op.LE), (Op.GT, Op.GE))


def compare_ends(links: Sequence[StepResult], crew: Crew, seconds: float) -> Ends | None:
    """Whether the first term of a chain still compares with the last, if the chain says how."""
    claims = [as_written(link.decisive.obligation.goal.claim) for link in links]
    relations = {claim.op for claim in claims} - {Op.EQ}
    relation = Op.EQ if not relations else None
    for strict, weak in _CHAINS:
        if relations and relations <= {strict, weak}:
            relation = strict if strict in relations else weak
    if relation is None or len(claims) < 2:
        return None
    formula, last = make(relation, claims[0].args[0], claims[-1].args[1]), links[-1]
    obligation = Obligation(replace(last.decisive.obligation.goal, claim=claimed(formula)))
    facts = last.decisive.facts
    return Ends(formula, searches.decide(crew, obligation, seconds, facts, last.step.hints))


def scaled(claim: Term, factor: Term) -> Term:
    """With a factor on the side that should be the larger, or on the right of an equation."""
    left, right = claim.args
    sides = (factor * left, right) if claim.op in _LEFT_IS_LARGER else (left, factor * right)
    return make(claim.op, *sides)


def factor_repair(claim: Term, factor: Term, proof: Proved) -> Repair:
    side = "left" if claim.op in _LEFT_IS_LARGER else "right"
    text = f"true with a factor of {spell(factor)} on the {side}"
    return Repair(RepairKind.FACTOR, scaled(claim, factor), factor, text, proof)


def range_repair(condition: Term, proof: Proved) -> Repair:
    """`condition` compares a variable with a number."""
    name, value = condition.args
    is_threshold = name.sort is Sort.INT and condition.op in _LEFT_IS_LARGER
    kind = RepairKind.THRESHOLD if is_threshold else RepairKind.RANGE
    return Repair(
        kind, condition, value, f"true if {show(name)} {condition.op} {spell(value)}", proof
    )


def find_repairs(result: StepResult, crew: Crew, seconds: float) -> tuple[Repair, ...]:
    """For a step with one goal, which is false or undefined somewhere."""
    evidence = result.decisive.evidence
    if not isinstance(evidence, Refuted | Undefined):
        return ()
    deadline, mender = time.perf_counter() + seconds, _Mender(result, evidence, crew)
    claim = result.decisive.obligation.goal.claim
    names = [name for name in variables_of(claim) if name.sort in (Sort.INT, Sort.REAL)]
    names.sort(key=lambda name: name.sort is not Sort.INT)
    attempts = [partial(mender.factor)]
    attempts += [partial(mender.bound, name, way) for name in names for way in (UP, DOWN)]
    repairs = []
    for position, attempt in enumerate(attempts):
        now = time.perf_counter()
        mender.deadline = now + (deadline - now) / min(2, len(attempts) - position)
        with suppress(OutOfTime, ValueError):  # a witness's value may be too large to work with
            if (repair := attempt()) is not None:
                repairs.append(repair)
        if len(repairs) == _MOST_REPAIRS:
            break
    return tuple(repairs)


class _Mender:
    def __init__(self, result: StepResult, failure: Refuted | Undefined, crew: Crew) -> None:
        self.deadline = 0.0
        self._result, self._failure, self._crew = result, failure, crew
        self._goal = result.decisive.obligation.goal

    def factor(self) -> Repair | None:
        claim = as_written(self._goal.claim)
        if claim.op not in (Op.LT, Op.LE, Op.EQ, Op.GE, Op.GT) or ZERO in claim.args:
            return None
        if isinstance(self._failure, Undefined):
            return None
        parameter = parameter_for("factor", integer=False)
        family = self._family(parameter, self._with_claim(claimed(scaled(claim, parameter))), ONE)
        trials = [family.escape()] if claim.op is Op.EQ else map(number, _FACTORS)
        base = next(
            (each for each in trials if each is not None and not family.probe(0, each)), None
        )
        if base is None:
            return None
        if (best := self._best(Side(family, base, DOWN if size(base) > 1 else UP))) is None:
            return None
        return factor_repair(claim, *best)

    def bound(self, name: Term, safe_way: int) -> Repair | None:
        """An assumption that keeps this variable to one side of the witness."""
        weak, strict = (Op.GE, Op.GT) if safe_way == UP else (Op.LE, Op.LT)
        parameter, start = parameter_for("bound", name.sort is Sort.INT), self._failure.point[name]
        family = self._family(parameter, self._assuming(make(weak, name, parameter)), start)
        far = list(rungs(family, size(start), safe_way))
        trials = (far[len(far) * share // 4 - 1] for share in (2, 3, 4))
        if (base := next((each for each in trials if not family.probe(0, each)), None)) is None:
            return None
        side = Side(family, base, -safe_way)
        if (best := self._best(side, lambda at: self._allows(make(strict, name, at)))) is None:
            return None
        value, proof = best
        condition, edge = make(weak, name, value), side.nearest
        if edge and not family.integer and _is_round(edge.size):
            opened = make(strict, name, edge.value)
            if better := self._proof(self._assuming(opened)):
                condition, proof = opened, better
        return range_repair(condition, proof)

    def _family(self, parameter: Term, obligation: Obligation, failing: Term) -> Family:
        family = Family(parameter, [obligation], self._crew, _EFFORT, self.deadline)
        family.confirm([0], failing, self._failure.point)
        return family

    def _best(
        self, side: Side, admits: Callable[[Term], bool] = lambda value: True
    ) -> tuple[Term, Proved] | None:
        proofs: dict[Term, Proved] = {}

        def proves(value: Term) -> bool:
            if admits(value):
                evidence = self._decide(side.family.at(0, value))
                if isinstance(evidence, Proved):
                    proofs[value] = evidence
                elif isinstance(evidence, Refuted | Undefined):
                    side.family.confirm([0], value, evidence.point)
            return value in proofs

        with suppress(OutOfTime):
            side.settle(proves, _TOLERANCE, _DEPTH)
        return next(iter(proofs.items()), None)

    def _allows(self, condition: Term) -> bool:
        """Whether the premises leave room inside a bound, so that it is not a mere end point."""
        opposite = self._with_claim(negate(condition))
        return isinstance(searches.refute(self._crew, opposite, 4 * _EFFORT), Refuted)

    def _proof(self, obligation: Obligation) -> Proved | None:
        with suppress(OutOfTime):
            if isinstance(evidence := self._decide(obligation), Proved):
                return evidence
        return None

    def _decide(self, obligation: Obligation) -> Evidence:
        if (seconds := self.deadline - time.perf_counter()) <= 0:
            raise OutOfTime
        facts, hints = self._result.decisive.facts, self._result.step.hints
        return searches.decide(self._crew, obligation, seconds * 2 / 3, facts, hints)

    def _with_claim(self, claim: Term) -> Obligation:
        return Obligation(replace(self._goal, claim=claim))

    def _assuming(self, premise: Term) -> Obligation:
        return Obligation(replace(self._goal, premises=(*self._goal.premises, premise)))


def _is_round(value: Fraction) -> bool:
    """Whether a failure is at so simple a value that it may be the boundary itself."""
    return abs(value.numerator) * value.denominator <= 1000
