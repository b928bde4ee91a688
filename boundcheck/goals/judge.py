"""The only source of a verdict other than `unknown`.

Each function puts what search found to the kernel, against a goal that it builds itself, and
raises `Rejected` unless the kernel accepts.
"""

from collections.abc import Sequence
from dataclasses import replace

from boundcheck.goals.obligations import Obligation, Point
from boundcheck.goals.verdicts import Certificate, Instance, Proved, Refuted, Undefined, Vacuous
from boundcheck.kernel.check import check_proof
from boundcheck.kernel.errors import Rejected
from boundcheck.kernel.proofs import Proof
from boundcheck.kernel.witness import Undefinedness, check_point, check_witness
from boundcheck.logic.goal import Goal
from boundcheck.logic.terms import FALSE, Op, Term, join


def with_facts(goal: Goal, facts: Sequence[Term]) -> Goal:
    return replace(goal, premises=(*goal.premises, *facts))


def contradiction(goal: Goal, premises: Sequence[Term]) -> Goal:
    return Goal(goal.variables, tuple(premises), FALSE)


def certify(goal: Goal, proof: Proof) -> Certificate:
    return Certificate(goal, proof, check_proof(goal, proof).needs_solver)


def confirm(goal: Goal, point: Point) -> Instance:
    check_point(goal.variables, goal.premises, point)
    return Instance(goal.premises, dict(point))


def proved(
    obligation: Obligation, facts: Sequence[Term], certificate: Certificate, instance: Instance
) -> Proved:
    """A proof from the premises and proved `facts`, with a point that meets the premises."""
    if obligation.point is not None or certificate.goal != with_facts(obligation.goal, facts):
        raise Rejected("the certificate is for another goal")
    if instance.premises != obligation.goal.premises:
        raise Rejected("the point is for other premises")
    return Proved(certificate, instance)


def failed_at(obligation: Obligation, point: Point) -> Refuted | Undefined:
    """A point that meets the true premises, whatever the earlier steps say."""
    if obligation.defines is None:
        return _failure(obligation.goal, point)
    failure = _failure(replace(obligation.goal, claim=obligation.defines), point)
    if isinstance(failure, Refuted):
        raise Rejected("the formula is defined at this point")
    return failure


def vacuous(obligation: Obligation, certificate: Certificate) -> Vacuous:
    clash = certificate.goal
    if clash.claim is not FALSE or not set(clash.premises) <= set(obligation.goal.premises):
        raise Rejected("the certificate does not refute these premises")
    return Vacuous(certificate)


def example(goal: Goal, point: Point) -> Proved | Refuted | Undefined:
    """Whether the author's point meets the premises."""
    try:
        return Proved(None, confirm(goal, point))
    except Rejected:
        return _failure(Goal(goal.variables, (), join(Op.AND, goal.premises)), point)


def _failure(goal: Goal, point: Point) -> Refuted | Undefined:
    failure = check_witness(goal, point)
    if isinstance(failure, Undefinedness):
        return Undefined(dict(point), failure.subterm)
    return Refuted(dict(point), failure.sides)
