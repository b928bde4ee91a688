"""An author's hints as a plan. Whatever a hint asserts becomes a task like any other."""

from collections.abc import Sequence

from boundcheck.kernel.proofs import Define, Evident, Have, Proof
from boundcheck.logic import hints as advice
from boundcheck.logic.domains import defined
from boundcheck.logic.hints import Hint
from boundcheck.logic.terms import Op, Term, equal, join
from boundcheck.search.prove.context import Task
from boundcheck.search.prove.strategies.variables import rename


def plan_with_hints(obligation: Task, claim: Term, hints: Sequence[Hint]) -> Proof:
    """Show that the claim is defined, and then follow the hints in order."""

    def conclude(task: Task) -> Proof:
        return Have(task.claim, (_follow(task.context.task(claim), hints),), Evident(task.claim))

    return obligation.context.have([defined(claim)], obligation.claim, conclude)


def _follow(task: Task, hints: Sequence[Hint]) -> Proof:
    if not hints:
        return task

    def then(inner: Task) -> Proof:
        return _follow(inner, hints[1:])

    context = task.context
    match hints[0]:
        case advice.Split(term, at):
            return task.cases(context.rule("trichotomy", term, at), then=then)
        case advice.Cases(formulas):
            return task.cases(context.task(join(Op.OR, formulas)), then=then)
        case advice.UseFact(formula):
            return context.have([defined(formula), formula], task.claim, then)
        case advice.Substitute(name, term):
            # Where no variable can be solved for, the new name is still an abbreviation.
            named = context.assume(equal(name, term)).task(task.claim)
            return rename(task, name, term, then=then) or Define(
                task.claim, name, term, then(named)
            )
    return then(task)
