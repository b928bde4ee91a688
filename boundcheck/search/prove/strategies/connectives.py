"""Claims that are not inequalities, reduced to some that are."""

from functools import reduce
from typing import Final

from boundcheck.kernel.proofs import (
    Absurd,
    Arbitrary,
    Combination,
    Conjunction,
    Evaluation,
    Evident,
    Part,
)
from boundcheck.logic.evaluation import Undefined, holds
from boundcheck.logic.factoring import factor
from boundcheck.logic.formulas import conjuncts, disjuncts, negate
from boundcheck.logic.reals import Undecided
from boundcheck.logic.terms import (
    COMPARISONS,
    FALSE,
    ONE,
    ZERO,
    Op,
    fresh,
    make,
    number,
    substitute,
)
from boundcheck.search.prove.algebra import (
    has_symbolic_powers,
)
from boundcheck.search.prove.context import Task
from boundcheck.search.prove.samples import truth
from boundcheck.search.prove.tree import Move, Moves
from boundcheck.search.prove.writing import term_of

_MAX_ALTERNATIVES: Final = 12


def decompose(task: Task) -> Moves:
    claim, context = task.claim, task.context
    if context.scope.evident(claim):
        yield Move(Evident(claim), forced=True)
    if claim is not FALSE and not claim.free:
        try:
            if holds(claim, {}):
                yield Move(Evaluation(claim), forced=True)
            yield Move(Absurd(claim, context.task(FALSE)), forced=True)
        except (Undecided, Undefined):
            pass
    if task.is_inequality and context.scope.evident(negate(claim)):
        yield Move(Absurd(claim, context.task(FALSE)), forced=True)
    if task.is_inequality or claim is FALSE:
        return
    if conjuncts(claim) != [claim]:
        yield from _conjunction(task)
    elif disjuncts(claim) != [claim]:
        yield from _disjunction(task)
    elif claim.op is Op.FORALL:
        bound, body = claim.args
        name = fresh(bound.name, bound.sort, context.scope.variables | claim.free)
        yield Move(
            Arbitrary(claim, name, context.task(substitute(body, {bound: name}))), forced=True
        )
    elif claim.op is Op.EQ:
        yield Move(context.rule("antisymmetry", *claim.args), forced=True)
    elif claim.op is Op.NE:
        yield from _nonzero(task)
    else:
        yield Move(task.suppose(FALSE), forced=True)


def _conjunction(task: Task) -> Moves:
    context, parts = task.context, conjuncts(task.claim)
    conditions = (part for part in parts[:-1] if part.op not in COMPARISONS or ZERO in part.args)
    first = next((part for part in conditions if not context.scope.evident(part)), None)
    if first is None:
        yield Move(Conjunction(task.claim, tuple(map(context.task, parts))), forced=True)
    else:
        # Sign conditions among the earlier conjuncts help to normalise later ones.
        yield Move(context.have([first], task.claim), forced=True)


def _disjunction(task: Task) -> Moves:
    context, options = task.context, disjuncts(task.claim)
    if task.claim.op is Op.IMPLIES or len(options) > _MAX_ALTERNATIVES:
        yield Move(task.suppose(options[-1]), forced=True)
        return
    for poly in task.polys:
        context.points(poly)
    points = context.sampler.points
    fails = [
        context.values(context.scope.difference(option)).below_zero
        if option.op in (Op.LT, Op.LE, Op.GE, Op.GT)
        else ~truth(context.scope, points, option)
        for option in options
    ]
    if not points.count:
        yield Move(task.suppose(FALSE), forced=True)
    for option, failing in zip(options, fails, strict=True):
        if not failing.any() and not context.task(option).seems_false(rounds=3):
            yield Move(context.have([option], task.claim), 0)
    if all(len(poly.terms) == 2 for poly in task.polys) and has_symbolic_powers(task.polys):
        # Comparisons of products are all linear in logarithms, so none need be singled out.
        yield Move(task.suppose(FALSE), 0.5, gain=3)
    # An alternative is worth keeping as the goal if somewhere it alone holds.
    needed = [
        option
        for index, option in enumerate(options)
        if reduce(lambda a, b: a & b, fails[:index] + fails[index + 1 :], ~fails[index]).any()
    ]
    likeliest = min(zip(fails, options, strict=True), key=lambda pair: int(pair[0].sum()))[1]
    for rank, option in enumerate(
        sorted(needed, key=lambda option: option.size)[:3] or [likeliest]
    ):
        yield Move(task.suppose(option), 1 + 3 * rank)
    yield Move(task.suppose(FALSE), 4)


def _nonzero(task: Task) -> Moves:
    context = task.context
    factors = [base.poly for base in factor(task.poly).powers]
    unknown = [poly for poly in factors if not context.scope.range(poly).nonzero]
    if len(factors) > 1 and unknown:
        lemmas = [make(Op.NE, term_of(poly), 0) for poly in unknown]
        yield Move(context.have(lemmas, task.claim), forced=True)
    if sign := context.sign(task.poly):
        strictly = context.show(task.poly * sign, strict=True)
        yield Move(Combination(task.claim, number(sign), (Part(ONE, (strictly,)),)), 0)
    yield Move(task.suppose(FALSE), 3 if sign else 0)
