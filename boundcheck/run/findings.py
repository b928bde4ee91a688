"""What a search found, as JSON. A finding is only a suggestion until the kernel accepts it."""

import json
from dataclasses import dataclass
from typing import Any

from boundcheck.goals.obligations import Point
from boundcheck.goals.verdicts import Proved, Refuted, Undefined, Vacuous
from boundcheck.kernel.certificate import TermTable, from_json, read_terms, to_json
from boundcheck.kernel.models import Model, proofs_of
from boundcheck.kernel.proofs import Proof
from boundcheck.logic.terms import Term
from boundcheck.run.tasks import Answer


@dataclass(frozen=True, slots=True)
class Finding:
    """A proof and a point that meets the premises, a point alone, or a proof of a `clash`."""

    proof: Proof | None
    point: Point | None
    clash: tuple[Term, ...] | None = None
    constants: Point | None = None  # those that the claim hides
    had_facts: bool = False  # whether earlier steps were in the proof's scope


def encode(answer: Answer) -> bytes | None:
    """None if there is nothing to keep: `unknown` may change with more time or a new version."""
    table = TermTable()

    def pairs(point: Point) -> list[list[int]]:
        return [[table.index(name), table.index(value)] for name, value in point.items()]

    def support(point: Point) -> dict[str, Any]:
        return {"support": [[table.index(f), to_json(p)] for f, p in proofs_of(point).items()]}

    data: dict[str, Any]
    match answer.evidence:
        case Proved(certificate, instance, constants) if certificate is not None:
            data = {"proof": to_json(certificate.proof), "point": pairs(instance.point)}
            data["had_facts"] = certificate.goal.premises != instance.premises
            data |= support(instance.point) | {"constants": pairs(constants or {})}
        case Refuted(point, _, None) | Undefined(point):
            data = {"point": pairs(point)} | support(point)
        case Vacuous(certificate):
            clash = [table.index(premise) for premise in certificate.goal.premises]
            data = {"proof": to_json(certificate.proof), "clash": clash}
        case _:
            return None
    return json.dumps(data | {"terms": table.rows}, separators=(",", ":")).encode()


def decode(entry: bytes) -> Finding:
    """A damaged entry may raise any exception."""
    data = json.loads(entry)
    terms = read_terms(data["terms"])
    proof = from_json(data["proof"]) if "proof" in data else None
    if "clash" in data:
        return Finding(proof, None, tuple(terms[index] for index in data["clash"]))
    point = {terms[name]: terms[value] for name, value in data["point"]}
    if proofs := {terms[claim]: from_json(each) for claim, each in data.get("support", ())}:
        point = Model(point, proofs)
    constants = {terms[name]: terms[value] for name, value in data.get("constants", ())}
    return Finding(proof, point, None, constants or None, bool(data.get("had_facts", True)))
