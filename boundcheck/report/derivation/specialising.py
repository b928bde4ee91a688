"""Undoing a detour: a claim about sums or functions that was proved for arbitrary numbers."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from boundcheck.kernel.proofs import Part, Proof, Rule, Specialise, Suppose
from boundcheck.logic.terms import Term, substitute


def specialised(special: Specialise) -> Proof:
    """The general proof, written at the values to which it is applied."""
    values = dict(zip(special.variables, special.values, strict=True))
    proof: Proof = _substituted(special.then, values, {})
    return proof


def detached(rule: Rule) -> Proof | None:
    """The specialised proof without its supposition, if the rule only discharges that."""
    if rule.name != "detach" or not isinstance(special := rule.conditions[0], Specialise):
        return None
    if not isinstance(special.then, Suppose):
        return None
    then = specialised(replace(special, then=special.then.then))
    return then if then.claim is rule.claim else Suppose(rule.claim, then)


def _substituted(item: Any, values: Mapping[Term, Term], done: dict[Any, Any]) -> Any:
    if isinstance(item, Term):
        return substitute(item, values)
    if isinstance(item, tuple):
        return tuple(_substituted(each, values, done) for each in item)
    if not isinstance(item, Proof | Part):
        return item
    if item not in done:
        parts = {f.name: _substituted(getattr(item, f.name), values, done) for f in fields(item)}
        done[item] = replace(item, **parts)
    return done[item]
