"""Changes of variable: to fewer variables, a simpler form, or a finite end in place of infinity."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations, islice
from typing import Final

from boundcheck.kernel.proofs import Define, Proof, Substitute
from boundcheck.logic.factoring import cleared
from boundcheck.logic.polynomials import GROUP, Atom, Monomial, Poly, lift, power_product, single
from boundcheck.logic.scope import Scope
from boundcheck.logic.taylor import variable_atom
from boundcheck.logic.terms import ONE, Op, Term, equal, substitute
from boundcheck.search.prove.algebra import (
    gather,
    is_kinked,
    isolate,
    solve,
    variable_atoms,
    varying_atoms,
)
from boundcheck.search.prove.context import Task
from boundcheck.search.prove.facts import by_rule, restate
from boundcheck.search.prove.relevance import complexity, difficulty
from boundcheck.search.prove.tree import Move, Moves
from boundcheck.search.prove.writing import term_of, term_of_atom

_MAX_TERMS: Final = 150
_MAX_CHANGES: Final = 4


def _signed_like(scope: Scope, name: Term, value: Poly) -> list[Term]:
    known = scope.range(value)
    if known.nonnegative:
        return [name > 0 if known.nonzero else name >= 0]
    return [name < 0 if known.nonzero else name <= 0] if known.nonpositive else []


def rename(
    task: Task,
    name: Term,
    value: Term,
    old: Atom | None = None,
    then: Callable[[Task], Proof] = lambda task: task,
) -> Proof | None:
    """Call `value` by a new name, and write one of its variables in terms of that."""
    context, poly = task.context, task.context.scope.normal(value)
    signs = _signed_like(context.scope, name, poly)
    trial = context.scope.assume(*signs)
    for base in [old] if old else variable_atoms(poly):
        solved = solve(trial, poly - variable_atom(name).poly, base)
        if solved is None or not base.free.isdisjoint(solved.free):
            continue
        inverse, original = term_of(solved), term_of_atom(base)
        if not trial.evident(equal(substitute(inverse, {name: value}), original)):
            continue

        named = context.assume(equal(name, value))
        replace = partial(_replace, original, inverse, name, value, then)
        return Define(task.claim, name, value, named.have(signs, task.claim, replace))
    return None


def _replace(
    old: Term, inverse: Term, name: Term, value: Term, then: Callable[[Task], Proof], task: Task
) -> Proof:
    same = by_rule("congruence", name, inverse, name, value)
    equation = restate(equal(old, inverse), same, ONE, -ONE)
    inner = task.context.substitute(old, inverse).task(task.claim)
    return Substitute(task.claim, equation, then(inner))


def _is_plain(base: Atom) -> bool:
    return base.op is Op.VARIABLE or (base.op is Op.EXP and len(base.free) > 1)


def _ratio(scope: Scope, top: Monomial, bottom: Monomial) -> Poly | None:
    powers = {base: power for base, power in top.powers.items() if _is_plain(base)}
    for base, power in bottom.powers.items():
        if _is_plain(base):
            powers[base] = powers.get(base, 0) - power
    powers = {base: power for base, power in powers.items() if power}
    if len(powers) < 2 or sum(not scope.range(base.poly).positive for base in powers) > 1:
        return None
    for base, power in powers.items():
        if not scope.range(base.poly).positive:
            return (
                power_product({b: p * power for b, p in powers.items()})
                if abs(power) == 1
                else None
            )
    return power_product(powers)


def _candidates(task: Task) -> Iterator[Poly]:
    """Quantities that the claim may depend on more simply than on one of their variables."""
    scope, atoms = task.context.scope, varying_atoms(task.poly)
    inner = [arg for base in atoms if not is_kinked(base) for arg in base.args if arg.free]
    for base in atoms:
        if base.op is Op.EXP and len(base.free) > 1 and len(base.args[0].atoms) > 1:
            yield base.args[0]
    for poly in [*inner, task.poly]:
        for first, second in islice(combinations(poly.terms, 2), 12):
            if (ratio := _ratio(scope, first, second)) is not None:
                yield ratio
    logs = [
        base.args[0] for base in atoms if base.op is Op.LN and scope.range(base.args[0]).positive
    ]
    for top, bottom in islice(combinations(logs, 2), 6):
        yield scope.divide(top, bottom)
    for part in gather(task.poly, lambda base: base.op is Op.EXP and bool(base.free)):
        if part.free:
            yield single(part)
    for part in task.poly.terms:
        for base, power in part.powers.items():
            if base.op is GROUP and base.free and power.denominator > 1:
                yield power_product({base: Fraction(1, power.denominator)})
    for base in atoms:
        is_nested = any(base in varying_atoms(arg) for arg in inner)
        if base.op is GROUP or (base.op is Op.LN and is_nested):
            yield base.poly


def change_variables(task: Task) -> Moves:
    scope, poly = task.context.scope, task.poly
    if len(poly.terms) > _MAX_TERMS or len(scope.values) >= _MAX_CHANGES:
        return
    name = task.context.new_variable("u", task.claim)
    terms = [term_of(p) for p in [poly, *(f.poly for f in task.relevant if len(f.poly.free) > 1)]]
    for value in islice(dict.fromkeys(_candidates(task)), 16):
        trial = scope.assume(*_signed_like(scope, name, value))
        options: list[tuple[float, int, Atom]] = []
        for base in variable_atoms(value):
            solved = solve(trial, value - variable_atom(name).poly, base)
            if solved is not None and base.free.isdisjoint(solved.free):
                change = {term_of_atom(base): term_of(solved)}
                moved = [cleared(trial.normal(substitute(terms[0], change)))[1]]
                if complexity(moved[0]) > complexity(poly) - 0.5:
                    continue
                moved += [cleared(trial.normal(substitute(t, change)))[1] for t in terms[1:]]
                options.append((difficulty(moved[:1], moved[1:]), len(options), base))
        size, _, old = min(options, default=(task.difficulty, 0, None))
        gain = task.difficulty - size
        plan = rename(task, name, term_of(value), old) if gain > 1.1 else None
        yield Move(plan, 1, gain=gain) if plan else None


def bring_in_infinity(task: Task) -> Moves:
    """Write a large variable as a reciprocal, if the claim gets ever tighter as it grows."""
    context, scope = task.context, task.context.scope
    if len(scope.values) >= _MAX_CHANGES:
        return
    for base in variable_atoms(task.poly):
        known = scope.range(base.poly)
        if known.high is not None or not known.positive or isolate(task.poly, base):
            continue
        if any(base.term in value.free and value.op is Op.DIV for value in scope.values.values()):
            continue
        values, column = context.values(task.poly), context.values(base.poly).value
        if values.value.size and column[values.slack.argmin()] > 50:
            name = context.new_variable("u", task.claim)
            if plan := rename(task, name, term_of(scope.power(base.poly, lift(-1))), base):
                yield Move(plan, 1)
