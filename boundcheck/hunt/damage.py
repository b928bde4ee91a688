"""Near misses of a proved goal, and damage to certificates and to text."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import fields, replace
from fractions import Fraction
from random import Random
from typing import Any, Final

from boundcheck.kernel.proofs import Proof
from boundcheck.logic.goal import Goal
from boundcheck.logic.terms import (
    BINDERS,
    Op,
    Sort,
    Term,
    make,
    number,
    subterms,
    variable,
    with_args,
)

_NEIGHBOURS: Final = {
    Op.LE: Op.LT,
    Op.LT: Op.LE,
    Op.GE: Op.GT,
    Op.GT: Op.GE,
    Op.EQ: Op.LE,
    Op.NE: Op.GE,
    Op.MAX: Op.MIN,
    Op.MIN: Op.MAX,
    Op.FLOOR: Op.CEIL,
    Op.CEIL: Op.FLOOR,
    Op.SIN: Op.COS,
    Op.COS: Op.SIN,
    Op.OR: Op.AND,
    Op.FORALL: Op.EXISTS,
    Op.EXISTS: Op.FORALL,
    Op.PRODUCT: Op.SUM,
}
_NUDGES: Final = (Fraction(1, 1000), Fraction(1, 10**30), Fraction(1, 2), Fraction(1))
_JUNK: Final[Any] = (None, True, -1, 0, 10**30, 0.5, "", "1/0", "cut", [], [[]], {}, {"node": 0})


def near_miss(rng: Random, goal: Goal, proof: Proof) -> tuple[Goal, Proof]:
    """The goal with one small change, and the proof changed to match, so that it nearly fits."""
    changes = list(_changes(rng, goal))
    if goal.premises and (not changes or rng.random() < 0.3):
        dropped = rng.choice(goal.premises)
        return replace(goal, premises=tuple(p for p in goal.premises if p is not dropped)), proof
    done: dict[Any, Any] = dict([rng.choice(changes)] if changes else [])
    return _rewritten(goal, done), _rewritten(proof, done)


def _changes(rng: Random, goal: Goal) -> Iterator[tuple[Term, Term]]:
    terms = list(subterms(goal.claim, *goal.premises))
    bound = {term.args[0] for term in terms if term.op in BINDERS}
    for term in terms:
        if term.op is Op.NUMBER:
            yield term, number(term.value + rng.choice(_NUDGES) * rng.choice([1, -1]))
        elif term.op is Op.VARIABLE and term.sort is Sort.INT and term not in bound:
            yield term, variable(term.name)
        elif term.op in _NEIGHBOURS:
            yield term, make(_NEIGHBOURS[term.op], *term.args)


def _rewritten(value: Any, done: dict[Any, Any]) -> Any:
    if isinstance(value, tuple):
        return tuple(_rewritten(item, done) for item in value)
    if isinstance(value, Term):
        if value not in done:
            done[value] = with_args(value, _rewritten(value.args, done))
    elif isinstance(value, int | str | Fraction):
        return value
    elif value not in done:
        parts = {f.name: _rewritten(getattr(value, f.name), done) for f in fields(value)}
        done[value] = replace(value, **parts)
    return done[value]


def damaged_json(rng: Random, data: Mapping[str, Any]) -> Any:
    """A copy in which one entry is dropped, shifted, or replaced by another or by junk."""
    copy = json.loads(json.dumps(data))
    places = list(_places(copy))
    holder, key = rng.choice(places)
    kind = rng.random()
    if kind < 0.2:
        del holder[key]
    elif kind < 0.4:
        holder[key] = rng.choice(_JUNK)
    elif isinstance(holder[key], int):
        holder[key] += rng.choice([1, -1, -2])
    else:
        alike = [h[k] for h, k in places if type(h[k]) is type(holder[key])]
        holder[key] = json.loads(json.dumps(rng.choice(alike)))
    return copy


def _places(data: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(data, dict | list):
        for key in data if isinstance(data, dict) else range(len(data)):
            yield data, key
            yield from _places(data[key])


def damaged_text(rng: Random, text: str, pieces: list[str]) -> str:
    """The text with a few stretches dropped, doubled, or replaced by one of `pieces`."""
    for _ in range(rng.choice([1, 1, 2, 4])):
        start = rng.randint(0, len(text))
        end = start + rng.choice([0, 0, 1, 1, 2, 5, 20])
        middle = rng.choice(["", text[start:end] * 2, *rng.choices(pieces, k=3)])
        text = text[:start] + middle + text[end:]
    return text
