"""The only source of a verdict other than `unknown`.

Each function puts what search found to the kernel, against a goal that it builds itself, and
raises `Rejected` unless the kernel accepts.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Final

from boundcheck.goals.obligations import Obligation, Point
from boundcheck.goals.verdicts import (
    Certificate,
    Family,
    Instance,
    Proved,
    Refuted,
    Undefined,
    Vacuous,
)
from boundcheck.kernel.check import check_proof
from boundcheck.kernel.check import obligation as whole_claim
from boundcheck.kernel.errors import Rejected
from boundcheck.kernel.models import check_function, closed, copied
from boundcheck.kernel.proofs import Evident, Proof
from boundcheck.kernel.witness import Undefinedness, check_point, check_witness
from boundcheck.logic.binders import opened
from boundcheck.logic.domains import defined, requirements
from boundcheck.logic.formulas import negate
from boundcheck.logic.goal import Goal, Hidden
from boundcheck.logic.terms import FALSE, SCALARS, Op, Sort, Term, fits, join, number, substitute

_SHOWN_CONSTANTS: Final = (1000, 10, 1)  # the first at which a family's member can be evaluated


def with_facts(goal: Goal, facts: Sequence[Term]) -> Goal:
    return replace(goal, premises=(*goal.premises, *facts))


def contradiction(goal: Goal, premises: Sequence[Term]) -> Goal:
    return Goal(goal.variables, tuple(premises), FALSE)


def certify(goal: Goal, proof: Proof) -> Certificate:
    return Certificate(goal, proof, check_proof(goal, proof).needs_solver)


def repetition(goal: Goal) -> Certificate | None:
    """That the claim follows from itself, unless a negation has respelled its domain."""
    with suppress(Rejected):
        return certify(Goal(goal.variables, (goal.claim,), goal.claim), Evident(whole_claim(goal)))
    return None


def confirm(goal: Goal, point: Point) -> Instance:
    check_point(goal.variables, goal.premises, point)
    return Instance(goal.premises, copied(point))


def proved(
    obligation: Obligation, facts: Sequence[Term], certificate: Certificate, instance: Instance
) -> Proved:
    """A proof from some premises and proved `facts`, with a point that meets all the premises."""
    _require_settled(obligation)
    goal, shown = obligation.goal, certificate.goal
    follows = shown.claim is goal.claim and set(shown.premises) <= {*goal.premises, *facts}
    if obligation.point is not None or not follows:
        raise Rejected("the certificate is for another goal")
    if instance.premises != obligation.goal.premises:
        raise Rejected("the point is for other premises")
    return Proved(certificate, instance)


def failed_at(obligation: Obligation, point: Point) -> Refuted | Undefined:
    """A point that meets the true premises, whatever the earlier steps say."""
    _require_settled(obligation)
    if obligation.defines is None:
        return _failure(obligation.goal, point)
    failure = _failure(replace(obligation.goal, claim=obligation.defines), point)
    if isinstance(failure, Refuted):
        raise Rejected("the formula is defined at this point")
    return failure


def _require_settled(obligation: Obligation) -> None:
    if obligation.hidden is not None:
        raise Rejected("the claim hides a constant, which has no value yet")


def _hidden(obligation: Obligation) -> Hidden:
    if obligation.hidden is None:
        raise Rejected("the claim hides no constant")
    return obligation.hidden


def with_constants(
    obligation: Obligation, constants: Point, facts: Sequence[Term], found: Proved
) -> Proved:
    """A proof of the claim for these values of its constants."""
    if found.certificate is None:
        raise Rejected("there is no certificate")
    settled = proved(obligation.settled(constants), facts, found.certificate, found.instance)
    return replace(settled, constants=dict(constants))


def unbounded_on(obligation: Obligation, family: Point) -> Goal:
    """That, whatever the constants, the family's point meets the premises and fails the claim."""
    hidden, goal = _hidden(obligation), obligation.goal
    names, claim = opened(goal.claim, frozenset(goal.variables))
    if not all(name in family for name in names):
        names, claim = (), goal.claim
    if set(family) != {*goal.variables, *names}:
        raise Rejected("the family must give a value to each variable")
    parts = []
    for name, value in family.items():
        is_number = name.sort in (Sort.REAL, Sort.INT)
        if not value.free <= set(
            hidden.unknowns if is_number and name not in hidden.depends else ()
        ):
            raise Rejected(f"the value of {name.name} may not vary in this way")
        if name.sort not in SCALARS:
            check_function(name, value)
        elif not fits(value, name):
            raise Rejected(f"the value of {name.name} has another sort")
        parts.append(defined(value))
    for formula in (*goal.premises, negate(claim)):
        parts += [closed(defined(formula), family), closed(formula, family)]
    signs = (hidden.constant > 0, *(power >= 0 for power in hidden.unknowns[1:]))
    return Goal(hidden.unknowns, signs, join(Op.AND, parts))


def refuted_for_every_constant(obligation: Obligation, family: Point, proof: Proof) -> Refuted:
    certificate = certify(unbounded_on(obligation, family), proof)
    for constant in _SHOWN_CONSTANTS:
        shown = dict(zip(_hidden(obligation).unknowns, map(number, (constant, 1)), strict=False))
        point = copied(family)
        point.update({name: substitute(value, shown) for name, value in family.items()})
        with suppress(Rejected):
            if isinstance(failure := failed_at(obligation.settled(shown), point), Refuted):
                return replace(failure, family=Family(dict(family), certificate, shown))
    raise Rejected("no member of the family could be evaluated")


def undefined_for_every_constant(obligation: Obligation, found: Undefined) -> Undefined:
    """A point at which the claim needs something that fails whatever the constants are."""
    unknowns, goal = set(_hidden(obligation).unknowns), obligation.goal
    needs = [need.condition for need in requirements(goal.claim)]
    fixed = join(Op.AND, [need for need in needs if unknowns.isdisjoint(need.free)])
    check_witness(replace(goal, claim=fixed), found.point)
    return found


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
        return Undefined(copied(point), failure.subterm)
    return Refuted(copied(point), failure.sides)
