"""Random models of a goal's premises: numbers, step functions and distributions."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from math import floor
from random import Random
from typing import Any, Final

from boundcheck.hunt.meaning import STEPS, Finding, Model, finding
from boundcheck.hunt.oracle import fractions
from boundcheck.logic.goal import Goal
from boundcheck.logic.terms import Sort, Term

_INTEGERS: Final = fractions("0 0 1 1 2 2 3 4 -1 -2")
_REALS: Final = fractions("0 0 1 1 2 -1 3 1/2 1/2 1/3 -1/2 3/2 1/10")
_POOLS: Final = (_REALS, _REALS, fractions("0 1 1/2 1/4"), fractions("1 2 1/2 3"))
_TRIES_PER_MODEL: Final = 4


@dataclass(frozen=True, slots=True)
class Steps:
    """A function whose value depends only on which of the `STEPS` each argument is on."""

    table: tuple[Fraction | bool, ...]

    def __call__(self, *args: Fraction) -> Fraction | bool:
        steps = (min(max(floor(arg), STEPS[0]), STEPS[-1]) - STEPS[0] for arg in args)
        return self.table[sum(weight * step for weight, step in enumerate(steps, 1)) % len(STEPS)]

    def __str__(self) -> str:
        return f"steps({', '.join(map(str, self.table))})"


def _random_value(rng: Random, name: Term, outcomes: int) -> Any:
    match name.sort:
        case Sort.INT | Sort.REAL:
            return rng.choice(_INTEGERS if name.sort is Sort.INT else _REALS)
        case Sort.DISTRIBUTION:
            weights = [rng.choice([0, 1, 1, 2, 5]) for _ in range(outcomes - 1)] + [1]
            return [Fraction(weight, sum(weights)) for weight in rng.sample(weights, outcomes)]
    pools: dict[Sort, Any] = {Sort.PREDICATE: (False, True), Sort.INT_FUNCTION: _INTEGERS}
    pool = pools.get(name.sort) or rng.choice(_POOLS)
    table = rng.choices(rng.choices(pool, k=rng.choice([1, 2, 6, 6])), k=len(STEPS))
    if rng.random() < 0.4:
        table.sort(reverse=rng.random() < 0.5)
    return Steps(tuple(table))


def models_for(rng: Random, goal: Goal, count: int) -> Iterator[Model]:
    """Up to `count` models. Where a premise fails, one of its variables is drawn again."""
    values: dict[Term, Any] = {}
    for _ in range(count * _TRIES_PER_MODEL):
        if not values:
            outcomes = rng.choice([1, 2, 3, 4])
            values = {name: _random_value(rng, name, outcomes) for name in goal.variables}
        model = Model(values, outcomes, has_steps=True)
        failures = (p for p in goal.premises if finding(p, model) != Finding(True, sampled=False))
        if (failed := next(failures, None)) is None:
            yield model
            values, count = {}, count - 1
        elif suspects := [name for name in goal.variables if name in failed.free]:
            name = rng.choice(suspects)
            values[name] = _random_value(rng, name, outcomes)
        if not count:
            return


def describe_model(model: Model) -> str:
    def text(value: Any) -> str:
        return f"[{', '.join(map(str, value))}]" if isinstance(value, list) else str(value)

    return ", ".join(f"{name.name} = {text(value)}" for name, value in model.values.items())
