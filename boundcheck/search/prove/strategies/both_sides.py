"""Taking the logarithm, the exponential or a power of both sides."""

from collections.abc import Iterator
from itertools import permutations

from boundcheck.kernel.proofs import Combination, Part
from boundcheck.logic.factoring import factor
from boundcheck.logic.polynomials import GROUP, Atom, Poly, single
from boundcheck.logic.terms import ONE, Op, Term, make, number
from boundcheck.search.prove.algebra import by_power, gather, sides
from boundcheck.search.prove.context import Task
from boundcheck.search.prove.facts import log_scale, restate, root_sides
from boundcheck.search.prove.tree import Move, Moves
from boundcheck.search.prove.writing import at_least_zero, term_of


def _compare(task: Task, greater: Poly, smaller: Poly) -> Term:
    return make(Op.GT if task.strict else Op.GE, term_of(greater), term_of(smaller))


def _partitions(poly: Poly) -> Iterator[tuple[Poly, Poly, float]]:
    """Ways to write `poly` as a difference whose logarithms may be simpler, each with a cost."""
    groups = gather(poly, lambda base: base.op is Op.EXP and bool(base.free))
    if 1 < len(groups) <= 4:
        for part, slope in list(groups.items())[: 1 if len(groups) == 2 else None]:
            alone = slope * single(part)
            yield alone, alone - poly, 0.3 if len(groups) == 2 else 2
    elif any(base.op is Op.LN for base in poly.atoms):
        return
    elif len(poly.terms) == 2 or (
        len(poly.terms) <= 40
        and any(p > 8 for side in sides(poly) for p in factor(side).powers.values())
    ):
        yield *sides(poly), 0.5


def take_logarithms(task: Task) -> Moves:
    context = task.context
    for greater, smaller, cost in _partitions(task.poly):
        if context.sign(greater) <= 0 and context.sign(smaller) < 0:
            greater, smaller = -smaller, -greater
        if context.sign(greater) <= 0:
            continue
        values = context.values(smaller)
        scope = context.scope
        known = scope.range(smaller)
        if known.positive or (values.nonnegative and not values.vanishes and not known.nonnegative):
            plan = context.rule("cancel_ln", _compare(task, greater, smaller))
            settled = scope.range(greater).positive and scope.range(smaller).positive
            simpler = settled and len(task.poly.terms) == 2 and cost < 0.5
            yield Move(restate(task.claim, plan), cost, forced=simpler)
        elif not scope.range(smaller).nonpositive:
            yield Move(task.split(at_least_zero(smaller, strict=True)), cost + 0.3)


def take_exponentials(task: Task) -> Moves:
    if (scale := log_scale(task.poly)) is None:
        return
    context, scope = task.context, task.context.scope
    if not (sign := scope.range(scale).sign):
        return
    divided = scope.divide(task.poly, scale * sign)
    if all(c.height_bits() < 8 for part, c in divided.terms.items() if part.free):
        plan = context.rule("cancel_exp", _compare(task, *sides(divided)))
        only_logs = all(base.op is Op.LN or not base.free for base in divided.atoms)
        yield Move(restate(task.claim, plan, ONE, term_of(scale * sign)), 0.3 if only_logs else 2.5)


def _is_bounded_whole(task: Task, base: Atom) -> bool:
    """Whether the claim has only a root of the atom, and a long fact is linear in the atom."""
    return sum(base in part.powers for part in task.poly.terms) == 1 and any(
        len(fact.poly.terms) > 2 and by_power(fact.poly, base).keys() == {0, 1}
        for fact in task.relevant
    )


def take_powers(task: Task) -> Moves:
    """Put the terms with a root on one side, and raise both sides to remove it."""
    context, poly = task.context, task.poly
    options = [
        (*parts, 0.5 if base.op is GROUP else -1.5 if _is_bounded_whole(task, base) else 1.2)
        for base in poly.atoms
        if base.free and base.op is not Op.EXP and (parts := root_sides(poly, base))
    ]
    if any(degree == 2 for _, _, degree, _ in options) and len(poly.terms) <= 6:
        gains, losses = sides(poly)
        options.append((gains, -losses, 2, 1.2))
    for first, second, degree, cost in sorted(options, key=lambda option: option[-1]):
        if len(poly.terms) ** degree > 4000:
            continue
        signs = context.sign(first), context.sign(second)
        if signs in ((1, -1), (-1, 1)):
            greater, smaller = (first, -second) if signs[0] > 0 else (second, -first)
            plan = context.rule("cancel_power", _compare(task, greater, smaller), number(degree))
            simpler = (
                len(poly.terms) == 2
                and 0 < cost < 1
                and all(context.scope.range(side).nonnegative for side in (greater, smaller))
            )
            yield Move(restate(task.claim, plan), cost, forced=simpler)
        elif 0 in signs:
            yield Move(task.split(at_least_zero(second if signs[0] else first)), cost + 1)


def compare_bases(task: Task) -> Moves:
    """Two powers with one exponent compare as their bases do, even if those may be 0."""
    context = task.context
    powers = [base for base in task.poly.atoms if base.op is Op.POW]
    for first, second in permutations(powers, 2):
        gain, loss = (by_power(task.poly, base).get(1) for base in (first, second))
        if first.args[1] != second.args[1] or gain is None or loss is None or gain + loss:
            continue
        if (
            context.scope.range(gain).nonnegative
            and context.sign(first.args[0] - second.args[0]) > 0
        ):
            ordered = term_of(first.args[0]) >= term_of(second.args[0])
            rule = context.rule("take_power", ordered, term_of(first.args[1]))
            rest = context.show(task.poly - gain * (first.poly - second.poly), task.strict)
            parts = (Part(term_of(gain), (rule,)), Part(ONE, (rest,)))
            yield Move(Combination(task.claim, ONE, parts), -2, lasting=True)
