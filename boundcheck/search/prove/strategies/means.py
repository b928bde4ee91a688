"""The weighted inequality of arithmetic and geometric means, with constant or symbolic weights."""

from itertools import permutations
from typing import Final

from boundcheck.kernel.proofs import Combination, Part
from boundcheck.logic.factoring import reduced
from boundcheck.logic.polynomials import Atom, Poly, single
from boundcheck.logic.terms import ONE, Op, substitute
from boundcheck.search.prove.algebra import by_dependence, is_kinked, sides, variable_atoms
from boundcheck.search.prove.context import Task
from boundcheck.search.prove.facts import tangent
from boundcheck.search.prove.pool import Column, Pool
from boundcheck.search.prove.strategies.splits import tightest_point
from boundcheck.search.prove.tree import Move, Moves
from boundcheck.search.prove.writing import term_of

_MAX_PAIRS: Final = 1500


def of_two_terms(task: Task) -> Moves:
    """a*x^p + b*x^q >= c*x^r, by the weights at which x cancels."""
    context, scope = task.context, task.context.scope
    for base in variable_atoms(task.poly):
        if (terms := _powers_of(task, base)) is None:
            continue
        for (a, p), (b, q), (c, r) in permutations(terms):
            if (context.sign(a), context.sign(b), context.sign(c), context.sign(p - q)) != (
                1,
                1,
                -1,
                1,
            ):
                continue
            if not (context.values(p - r).nonnegative and context.values(r - q).nonnegative):
                continue
            gaps = [poly for poly in (p - r, r - q, p - q, a, b) if not scope.range(poly).positive]
            if not (p - r and r - q):
                continue
            if gaps:
                yield Move(task.given_positive(gaps[0]), 1)
                continue
            weight = reduced(scope.divide(r - q, p - q))
            first, second = scope.divide(a, weight), scope.divide(b, reduced(1 - weight))
            rule = context.rule("weighted_mean", term_of(first), term_of(second), term_of(weight))
            mean, bound = rule.claim.args[0], term_of(-c)
            rest = context.task(mean > bound if task.strict else mean >= bound)
            yield Move(
                Combination(task.claim, ONE, (Part(ONE, (rule,)), Part(ONE, (rest,)))),
                -1 if weight.free else 1,
            )


def _powers_of(task: Task, base: Atom) -> list[tuple[Poly, Poly]] | None:
    """Each term with its exponent, if the claim is a sum of three powers of a positive variable."""
    scope, groups = task.context.scope, by_dependence(task.poly, base)
    if len(groups) != 3 or not all(scope.ranges.of_monomial(part).positive for part in groups):
        return None
    if not scope.range(base.poly).positive:
        return None
    found = []
    for part, coefficient in groups.items():
        exponents = by_dependence(scope.ln(single(part)), base)
        exponent = exponents.pop(scope.ln(base.poly).lead, single(part) * 0)
        if any(other.free for other in exponents):
            return None
        found.append((coefficient * single(part), exponent))
    return found


def of_many_terms(task: Task) -> Moves:
    """Each negative term is a geometric mean of positive ones: tangents to ln add up to that."""
    scope = task.context.scope
    gains, losses = sides(task.poly)
    if len(gains.terms) < 2 or not 0 < len(gains.terms) * len(losses.terms) <= _MAX_PAIRS:
        return
    plain = all(
        base.op is not Op.LN and not is_kinked(base) for base in task.poly.atoms if base.free
    )
    if not plain or not all(scope.ranges.of_monomial(part).positive for part in task.poly.terms):
        return
    if (point := tightest_point(task)) is None:
        return
    there = {
        part: scope.normal(substitute(term_of(single(part)), point)) for part in task.poly.terms
    }
    if not all(len(value.terms) == 1 and scope.range(value).positive for value in there.values()):
        return
    pool = Pool(task, [])
    for loss in losses.terms:
        for gain in gains.terms:
            # The tangent touches at the tightest point, where u is 1.
            u = scope.divide(single(gain) * there[loss], single(loss) * there[gain])
            fact = tangent(scope, u)
            pool.columns.append(Column((fact,), loss, fact.poly * single(loss), False, 1))
    if plan := pool.solve():
        yield Move(plan, forced=True)
