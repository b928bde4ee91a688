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
from boundcheck.search.prove.context import Context, Task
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
        yield from _on(task, variable(advice.name, Sort.INT), advice.first)


def unadvised(task: Task) -> Iterator[Proof]:
    """Try the one integer that the claim's sums and sequences depend on."""
    names = [n for n in variables_of(*opaque_parts(task.claim)) if n.sort is Sort.INT]
    if len(names) == 1 and task.context.induction is None:
        yield from _on(task, names[0], None)


def least(task: Task, name: Term) -> Term | None:
    """The least value that the facts evidently allow an integer."""
    scope = task.context.scope
    low = scope.range(scope.normal(name)).low
    return None if low is None else whole(Op.CEIL, number(fraction(low)))


def up_to(task: Task, statement: Term, name: Term, first: Term) -> Term:
    """The statement for each value up to this variable's, so that its facts stay in force."""
    index = new_index(statement, first, *task.context.scope.variables, stem="m")
    return for_all(index, in_range(index, first, name), substitute(statement, {name: index}))


def at_last(context: Context, general: Proof, last: Term) -> Proof:
    instance = by_rule("instance", general.claim, last, given=(general,))
    return by_rule("detach", instance.claim, given=(instance, context.task(instance.claim.args[0])))


def _on(task: Task, name: Term, first: Term | None) -> Iterator[Proof]:
    if name not in task.claim.free or INDUCTION in task.context.spent:
        return
    if (first := least(task, name) if first is None else first) is not None:
        inner = task.context.assume(spent=[INDUCTION])
        general = up_to(task, task.claim, name, first)
        yield at_last(inner, inner.rule("induction", general, first), name)
