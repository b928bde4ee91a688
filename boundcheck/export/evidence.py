"""The evidence for one goal as JSON, and the verdict that the kernel gives to such JSON."""

from collections.abc import Container, Sequence
from typing import Any

from boundcheck.goals import judge
from boundcheck.goals.obligations import Obligation, Point
from boundcheck.goals.verdicts import (
    Certificate,
    Evidence,
    Instance,
    Proved,
    Refuted,
    Undefined,
    Unknown,
    Vacuous,
)
from boundcheck.kernel.certificate import TermTable, from_json, read_terms, to_json
from boundcheck.kernel.errors import Rejected
from boundcheck.kernel.models import Model, proofs_of
from boundcheck.logic.goal import Goal
from boundcheck.logic.printing import show
from boundcheck.logic.terms import ONE, Term


def facts_of(proved: Proved) -> tuple[Term, ...]:
    """The earlier steps that a proof may use."""
    if proved.certificate is None:
        return ()
    return proved.certificate.goal.premises[len(proved.instance.premises) :]


def certificate_of(evidence: Evidence) -> Certificate | None:
    match evidence:
        case Proved(certificate) | Vacuous(certificate):
            return certificate
        case Refuted(_, _, family) if family is not None:
            return family.certificate
    return None


class Writer:
    """Writes the evidence of one lemma, whose terms go into one table."""

    def __init__(self) -> None:
        self.table = TermTable()

    def write(self, evidence: Evidence) -> dict[str, Any]:
        data: dict[str, Any] = {"verdict": evidence.verdict.value}
        match evidence:
            case Proved(_, instance, constants):
                data |= self._point(instance.point)
                data["facts"] = [*map(self.table.index, facts_of(evidence))]
                data |= {"constants": self._pairs(constants)} if constants else {}
            case Refuted(_, _, family) if family is not None:
                data |= self._point(family.points)
            case Refuted(point) | Undefined(point):
                data |= self._point(point)
            case Vacuous(clash):
                data["clash"] = [*map(self.table.index, clash.goal.premises)]
        if (certificate := certificate_of(evidence)) is not None:
            data["proof"] = to_json(certificate.proof)
        return data

    def _pairs(self, point: Point) -> list[list[int]]:
        return [[self.table.index(name), self.table.index(value)] for name, value in point.items()]

    def _point(self, point: Point) -> dict[str, Any]:
        support = [[self.table.index(claim), to_json(p)] for claim, p in proofs_of(point).items()]
        return {"point": self._pairs(point)} | ({"support": support} if support else {})


class Reader:
    """Puts the evidence of one lemma to the kernel. Data of the wrong shape may raise anything."""

    def __init__(self, rows: list[list[Any]]) -> None:
        self._terms = read_terms(rows)
        self._instances: dict[tuple[tuple[Term, ...], str], Instance] = {}

    def judge(self, obligation: Obligation, data: Any, confirmed: Container[Term]) -> Evidence:
        """Raises `Rejected` unless the data earns its verdict from the `confirmed` facts."""
        evidence: Evidence
        if data["verdict"] == "unknown":
            return Unknown()
        if data["verdict"] == "vacuous":
            clash = judge.contradiction(obligation.goal, self._formulas(data["clash"]))
            evidence = judge.vacuous(obligation, judge.certify(clash, from_json(data["proof"])))
        elif obligation.point is not None:
            point = Model(obligation.point, proofs_of(self._point(data)))
            evidence = judge.example(obligation.goal, point)
        elif data["verdict"] == "proved":
            evidence = self._proved(obligation, data, confirmed)
        else:
            evidence = self._failure(obligation, data)
        if evidence.verdict != data["verdict"]:
            raise Rejected(f"the evidence shows that it is {evidence.verdict}")
        return evidence

    def _proved(self, obligation: Obligation, data: Any, confirmed: Container[Term]) -> Proved:
        facts = self._formulas(data["facts"])
        for fact in facts:
            if fact not in confirmed:
                raise Rejected(f"no confirmed step above it gives the fact {show(fact):.200}")
        constants = self._pairs(data["constants"]) if obligation.hidden else {}
        settled = obligation.settled(constants) if obligation.hidden else obligation
        goal = settled.goal
        certificate = judge.certify(judge.with_facts(goal, facts), from_json(data["proof"]))
        proved = judge.proved(settled, facts, certificate, self._instance(goal, data))
        return judge.with_constants(obligation, constants, facts, proved) if constants else proved

    def _failure(self, obligation: Obligation, data: Any) -> Refuted | Undefined:
        point = self._point(data)
        if obligation.hidden is None:
            return judge.failed_at(obligation, point)
        if data["verdict"] == "refuted":
            return judge.refuted_for_every_constant(obligation, point, from_json(data["proof"]))
        any_constants = dict.fromkeys(obligation.hidden.unknowns, ONE)
        found = judge.failed_at(obligation.settled(any_constants), point)
        if isinstance(found, Refuted):
            raise Rejected("the claim is defined at this point")
        return judge.undefined_for_every_constant(obligation, found)

    def _instance(self, goal: Goal, data: Any) -> Instance:
        key = goal.premises, repr(data["point"])
        if key not in self._instances:
            self._instances[key] = judge.confirm(goal, self._point(data))
        return self._instances[key]

    def _formulas(self, indices: Sequence[int]) -> list[Term]:
        return [self._terms[index] for index in indices]

    def _pairs(self, pairs: Sequence[Sequence[int]]) -> dict[Term, Term]:
        return {self._terms[name]: self._terms[value] for name, value in pairs}

    def _point(self, data: Any) -> Point:
        point = self._pairs(data["point"])
        proofs = {self._terms[claim]: from_json(p) for claim, p in data.get("support", ())}
        return Model(point, proofs) if proofs else point
