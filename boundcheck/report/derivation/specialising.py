"""Undoing a detour: a claim about sums or functions that was proved for arbitrary numbers."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from boundcheck.kernel.proofs import Arbitrary, Part, Proof, Rule, Suppose, Without
from boundcheck.logic.terms import Term, substitute


def specialised(rule: Rule) -> Proof | None:
    """The general proof at the values to which it is applied, if the rule has that shape.

    What it supposed is in scope where the rule stands, so the result stands there too.
    """
    if rule.name != "detach":
        return None
    special = rule.conditions[0]
    if not (isinstance(special, Rule) and special.name == "instances"):
        return None
    proof, values = special.conditions[0], {}
    proof = proof.then if isinstance(proof, Without) else proof
    for value in special.args[1:]:
        if not isinstance(proof, Arbitrary):
            return None
        values[proof.variable], proof = value, proof.then
    if not isinstance(proof, Suppose):
        return None
    then: Proof = _substituted(proof.then, values, {})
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
