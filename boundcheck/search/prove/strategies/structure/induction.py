"""Claims about all integers, by induction or for an arbitrary one."""

from collections.abc import Iterator

from boundcheck.kernel.proofs import Proof
from boundcheck.logic.binders import (
    deciding_limits,
    for_all,
    in_range,
    is_scalar,
    new_index,
    opaque_parts,
    whole,
)
from boundcheck.logic.polynomials import fraction
from boundcheck.logic.terms import Op, Sort, Term, number, substitute, variable, variables_of
from boundcheck.search.prove.context import Task
from boundcheck.search.prove.strategies.structure.notebook import INDUCTION, by_rule, for_arbitrary
from boundcheck.search.prove.tree import Enough, Move, Moves


def universal(task: Task) -> Moves:
    claim, context = task.claim, task.context
    bound, low = claim.args[0], deciding_limits(claim).low
    advice = context.induction
    advised = advice is not None and advice.name == bound.name.rstrip("'")
    first = advice.first if advice and advised and advice.first is not None else low
    if bound.sort is not Sort.INT or INDUCTION in context.spent:
        return
    if first is None or not (advised or not is_scalar(claim.args[1])):
        return
    inner = context.assume(spent=[INDUCTION])
    yield Move(inner.rule("induction", claim, whole(Op.CEIL, first)), 0 if advised else 1)
    yield Move(for_arbitrary(inner, claim), 1 if advised else 0)
    raise Enough


def as_advised(task: Task) -> Iterator[Proof]:
    if (advice := task.context.induction) is not None:
        yield from _up_to(task, variable(advice.name, Sort.INT), advice.first)


def unadvised(task: Task) -> Iterator[Proof]:
    """Try the one integer that the claim's sums and sequences depend on."""
    names = [n for n in variables_of(*opaque_parts(task.claim)) if n.sort is Sort.INT]
    if len(names) == 1 and task.context.induction is None:
        yield from _up_to(task, names[0], None)


def _up_to(task: Task, name: Term, first: Term | None) -> Iterator[Proof]:
    """Prove the claim for each value up to this variable's, so that its facts stay in force."""
    context, scope = task.context, task.context.scope
    if name not in task.claim.free or INDUCTION in context.spent:
        return
    if first is None:
        if (low := scope.range(scope.normal(name)).low) is None:
            return
        first = whole(Op.CEIL, number(fraction(low)))
    index = new_index(task.claim, first, *scope.variables, stem="m")
    general = for_all(index, in_range(index, first, name), substitute(task.claim, {name: index}))
    inner = context.assume(spent=[INDUCTION])
    at_last = by_rule("instance", general, name, given=(inner.rule("induction", general, first),))
    guard = inner.task(at_last.claim.args[0])
    yield by_rule("detach", at_last.claim, given=(at_last, guard))
