"""The evidence for one goal as JSON, and the verdict that the kernel gives to such JSON."""

from collections.abc import Callable, Sequence
from dataclasses import replace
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
from boundcheck.kernel.certificate import TermTable, read_nodes, read_terms, write_nodes
from boundcheck.kernel.errors import Rejected
from boundcheck.kernel.models import Model, proofs_of
from boundcheck.kernel.proofs import Proof
from boundcheck.logic.terms import ONE, Term


def certificate_of(evidence: Evidence) -> Certificate | None:
    match evidence:
        case Proved(certificate) | Vacuous(certificate):
            return certificate
        case Refuted(_, _, family) if family is not None:
            return family.certificate
    return None


class Writer:
    """Writes evidence whose terms go into one table."""

    def __init__(self) -> None:
        self.table = TermTable()

    def write(self, evidence: Evidence) -> dict[str, Any]:
        """Without a proof's point, which many goals share."""
        data: dict[str, Any] = {"verdict": evidence.verdict.value}
        match evidence:
            case Proved(_, _, constants) if constants:
                data["constants"] = self._pairs(constants)
            case Refuted(_, _, family) if family is not None:
                data["witness"] = self.point(family.points)
            case Refuted(point) | Undefined(point):
                data["witness"] = self.point(point)
        if (certificate := certificate_of(evidence)) is not None:
            if not isinstance(evidence, Refuted):
                data["given"] = [*map(self.table.index, certificate.goal.premises)]
            data["proof"] = write_nodes(certificate.proof, self.table)
        return data

    def point(self, point: Point) -> dict[str, Any]:
        table = self.table
        support = [[table.index(f), write_nodes(p, table)] for f, p in proofs_of(point).items()]
        return {"values": self._pairs(point)} | ({"support": support} if support else {})

    def _pairs(self, point: Point) -> list[list[int]]:
        return [[self.table.index(name), self.table.index(value)] for name, value in point.items()]


class Instances:
    """Points that meet premises. One is enough for all the goals that have the same premises."""

    def __init__(self, *known: Instance) -> None:
        self._known = {instance.premises: instance for instance in known}

    def of(self, obligation: Obligation, point: Callable[[], Point]) -> Instance:
        goal = obligation.goal
        if goal.premises not in self._known:
            self._known[goal.premises] = judge.confirm(goal, point())
        return self._known[goal.premises]


class Reader:
    """Puts what a `Writer` wrote to the kernel. Data of the wrong shape may raise anything."""

    def __init__(self, rows: list[list[Any]], instances: Instances) -> None:
        self._terms, self._instances = read_terms(rows), instances

    def judge(self, obligation: Obligation, data: Any, point: Callable[[], Point]) -> Evidence:
        """Raises `Rejected` unless the data earns its verdict. `point` gives a proof's point.

        A proof may list any `facts`, and the caller must see that they are proved.
        """
        evidence: Evidence
        if data["verdict"] == "unknown":
            return Unknown()
        if data["verdict"] == "vacuous":
            clash = judge.contradiction(obligation.goal, self._formulas(data["given"]))
            evidence = judge.vacuous(obligation, judge.certify(clash, self._proof(data["proof"])))
        elif obligation.point is not None:
            offered = point() if data["verdict"] == "proved" else self.point(data["witness"])
            evidence = judge.example(obligation.goal, Model(obligation.point, proofs_of(offered)))
        elif data["verdict"] == "proved":
            evidence = self._proved(obligation, data, self._instances.of(obligation, point))
        else:
            evidence = self._failure(obligation, data)
        if evidence.verdict != data["verdict"]:
            raise Rejected(f"the evidence shows that it is {evidence.verdict}")
        return evidence

    def point(self, data: Any) -> Point:
        point = self._pairs(data["values"])
        proofs = {self._terms[claim]: self._proof(rows) for claim, rows in data.get("support", ())}
        return Model(point, proofs) if proofs else point

    def _proved(self, obligation: Obligation, data: Any, instance: Instance) -> Proved:
        given = self._formulas(data["given"])
        constants = self._pairs(data["constants"]) if obligation.hidden else {}
        settled = obligation.settled(constants) if obligation.hidden else obligation
        goal = replace(settled.goal, premises=given)
        certificate = judge.certify(goal, self._proof(data["proof"]))
        proved = judge.proved(settled, given, certificate, instance)
        return judge.with_constants(obligation, constants, given, proved) if constants else proved

    def _failure(self, obligation: Obligation, data: Any) -> Refuted | Undefined:
        point = self.point(data["witness"])
        if obligation.hidden is None:
            return judge.failed_at(obligation, point)
        if data["verdict"] == "refuted":
            return judge.refuted_for_every_constant(obligation, point, self._proof(data["proof"]))
        any_constants = dict.fromkeys(obligation.hidden.unknowns, ONE)
        found = judge.failed_at(obligation.settled(any_constants), point)
        if isinstance(found, Refuted):
            raise Rejected("the claim is defined at this point")
        return judge.undefined_for_every_constant(obligation, found)

    def _proof(self, nodes: Any) -> Proof:
        return read_nodes(nodes, self._terms)

    def _formulas(self, indices: Sequence[int]) -> tuple[Term, ...]:
        return tuple([self._terms[index] for index in indices])

    def _pairs(self, pairs: Sequence[Sequence[int]]) -> dict[Term, Term]:
        return {self._terms[name]: self._terms[value] for name, value in pairs}
