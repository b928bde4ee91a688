"""Formulas at a point that also gives values to functions, events and distributions.

A function's value is a closed `lambda`, or a constant. Events, random variables and distributions
are tables with one entry for each outcome. Writing these in leaves a formula about numbers, which
is evaluated. One that ranges over infinitely many values needs a proof instead.
"""

from collections.abc import Mapping
from functools import lru_cache

from boundcheck.kernel.check import check_proof
from boundcheck.kernel.errors import Rejected
from boundcheck.kernel.proofs import Proof
from boundcheck.logic.binders import body_at, is_outcome, is_scalar, parameters, result_of
from boundcheck.logic.domains import requirements
from boundcheck.logic.evaluation import Point, Undefined, holds
from boundcheck.logic.formulas import negate
from boundcheck.logic.goal import Goal
from boundcheck.logic.reals import Undecided
from boundcheck.logic.terms import (
    FUNCTION_SORTS,
    SCALARS,
    TRUE,
    Op,
    Sort,
    Term,
    equal,
    function_of,
    join,
    make,
    number,
    substitute,
    with_args,
)


class Model(dict[Term, Term]):
    """A point, with proofs of closed formulas that cannot be evaluated. None is yet checked."""

    def __init__(self, point: Point, proofs: Mapping[Term, Proof] | None = None) -> None:
        super().__init__(point)
        self.proofs: dict[Term, Proof] = {**proofs_of(point), **(proofs or {})}


def proofs_of(point: Point) -> Mapping[Term, Proof]:
    return point.proofs if isinstance(point, Model) else {}


def copied(point: Point) -> dict[Term, Term]:
    return Model(point) if proofs_of(point) else dict(point)


def outcome_count(point: Point) -> int:
    return _outcome_count(*point.values())


@lru_cache(maxsize=16)
def _outcome_count(*values: Term) -> int:
    tables = map(result_of, values)
    counts = {len(table.args) for table in tables if table.op is Op.TABLE}
    if len(counts) > 1:
        raise Rejected("the tables must have one entry for each outcome")
    return max(counts, default=1)


def check_function(name: Term, value: Term) -> None:
    """Raise `Rejected` unless a closed value suits a function or a distribution."""
    result = result_of(value)
    entries = result.args if result.op is Op.TABLE else (result,)
    if name.sort is Sort.DISTRIBUTION:
        if value.op is not Op.TABLE or value.sort is Sort.PREDICATE:
            raise Rejected(f"the value of {name.name} must be a table of masses")
        total = equal(join(Op.ADD, entries), 1)
        try:
            valid = holds(make(Op.AND, *(mass >= 0 for mass in entries), total), {})
        except (Undecided, Undefined):
            valid = False
        if not valid:
            raise Rejected(f"the masses of {name.name} must be nonnegative and add up to 1")
    for entry in entries if name.sort is not Sort.DISTRIBUTION else ():
        kind = FUNCTION_SORTS.get(entry.sort)
        if kind is not name.sort and (kind, name.sort) != (Sort.INT_FUNCTION, Sort.FUNCTION):
            raise Rejected(f"the value of {name.name} must be a {name.sort}")


def written_in(term: Term, point: Point) -> Term:
    """The term with the point's functions and distributions in place of their names."""
    return term if is_scalar(term) else _written_in(term, point, outcome_count(point))


def _written_in(term: Term, point: Point, count: int) -> Term:
    outcomes = [number(k + 1) for k in range(count)]
    done: dict[Term, Term] = {}

    def spread(node: Term) -> Term:
        if is_scalar(node):
            return node
        if node.op is Op.APPLY and node.sort is Sort.INT:
            takes = parameters(point.get(function_of(node), node))
            if any(
                p.sort is Sort.INT is not a.sort for p, a in zip(takes, node.args, strict=False)
            ):
                raise Rejected(f"the value of {node.name} is an integer only at integers")
        if node not in done:
            if node.op is Op.EXPECT:
                if node.args[1] not in point:
                    raise Rejected(f"the point gives {node.args[1].name} no value")
                masses = zip(point[node.args[1]].args, outcomes, strict=True)
                done[node] = join(Op.ADD, [p * spread(body_at(node, at)) for p, at in masses])
            elif node.op is Op.FINITE:
                done[node] = TRUE  # there are finitely many outcomes
            elif node.op in (Op.FORALL, Op.EXISTS) and is_outcome(node.args[0]):
                cases = [spread(body_at(node, at)) for at in outcomes]
                done[node] = join(Op.AND if node.op is Op.FORALL else Op.OR, cases)
            else:
                done[node] = with_args(node, map(spread, node.args))
        return done[node]

    try:
        return substitute(spread(term), {v: f for v, f in point.items() if v.sort not in SCALARS})
    except ValueError as error:
        raise Rejected(f"a function's value does not fit its use: {error}") from None


def closed(formula: Term, point: Point) -> Term:
    """What a proof must show, for the formula to hold at the point."""
    return substitute(written_in(formula, point), point)


def truth(formula: Term, point: Point) -> bool:
    """Raises `Undefined` or `Undecided`, as evaluation does."""
    count = outcome_count(point)
    for need in requirements(formula):
        if not _total_truth(need.condition, point, count):
            raise Undefined(need.subterm)
    return _total_truth(formula, point, count)


def _total_truth(formula: Term, point: Point, count: int) -> bool:
    """Of a formula that is defined at the point, which has this many outcomes."""
    values = frozenset([(name, point[name]) for name in formula.free if name in point])
    if isinstance(statement := _evaluated(formula, values, count), bool):
        return statement
    proofs = proofs_of(point)
    for claim in (statement, negate(statement)):
        if claim in proofs:
            _check_closed(claim, proofs[claim])
            return claim is statement
    raise Unsettled(statement)


@lru_cache(maxsize=1 << 11)
def _evaluated(formula: Term, values: frozenset[tuple[Term, Term]], count: int) -> bool | Term:
    """Its truth, or else the closed formula to prove. Steps and lemmas often share premises."""
    point = dict(values)
    written = _written_in(formula, point, count)
    try:
        return holds(written, point)
    except Undefined:
        raise Undecided("a function's value is used where it is undefined") from None
    except Undecided:
        return substitute(written, point)


class Unsettled(Undecided):
    """Only a proof of this closed formula, or of its negation, would tell."""

    def __init__(self, formula: Term) -> None:
        super().__init__("a formula that cannot be evaluated has no proof")
        self.formula = formula


@lru_cache(maxsize=1 << 10)
def _check_closed(claim: Term, proof: Proof) -> None:
    check_proof(Goal((), (), claim), proof)
