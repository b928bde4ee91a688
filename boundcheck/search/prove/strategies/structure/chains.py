"""A comparison of each term of a sequence with the next, carried over any distance."""

from collections.abc import Iterator
from typing import Final

from boundcheck.kernel.proofs import Arbitrary, Proof
from boundcheck.logic.binders import body_at, deciding_limits, for_all, new_index, opaque_parts
from boundcheck.logic.formulas import conjuncts, disjuncts, negate
from boundcheck.logic.terms import ZERO, Op, Sort, Term, join, make, substitute
from boundcheck.search.matching import matches
from boundcheck.search.prove.context import Context, Task
from boundcheck.search.prove.strategies.structure.closed_forms import telescoped
from boundcheck.search.prove.strategies.structure.notebook import (
    CHAINS,
    Notebook,
    Work,
    termwise_context,
)
from boundcheck.search.prove.writing import term_of

_MOST_PLACES: Final = 2
_WEAK_OR_STRICT: Final = (Op.LT, Op.LE, Op.EQ, Op.GE, Op.GT)


def add_facts(book: Notebook) -> Work[bool]:
    """Compare each value that the claim mentions with all that come before it, and after it."""
    if CHAINS in book.context.spent:
        return False
    before, k, seeds = len(book.lemmas), book.index, opaque_parts(book.task.claim)
    for fact, rising in list(_rising(book)):
        low, high = deciding_limits(fact)
        places = matches(make(Op.FORALL, k, rising >= 0), seeds, book.scope)
        for place in [each for each in places if each.sort is Sort.INT][:_MOST_PLACES]:
            earlier = [k <= place, *([] if low is None else [low <= k])]
            later = [place <= k, *([] if high is None else [k <= high + 1])]
            for guards, ends in ((earlier, (k, place)), (later, (place, k))):
                context = termwise_context(book.context).assume(spent=[CHAINS])
                yield from book.establish(_compared(context, k, guards, rising, *ends))
    return len(book.lemmas) > before


def _rising(book: Notebook) -> Iterator[tuple[Term, Term]]:
    """Facts that say G(k) <= G(k + 1) throughout a range, each with its G."""
    k = book.index
    for fact in book.scope.facts:
        if fact.op is Op.FORALL and fact.args[0].sort is Sort.INT:
            *guards, said = disjuncts(body_at(fact, k)) or [fact]
            for part in (each for each in conjuncts(said) if each.op in _WEAK_OR_STRICT):
                if len(opaque_parts(part)) > 1:
                    scope = book.scope.assume(*map(negate, guards))
                    potential, left = telescoped(scope.difference(part), k, scope)
                    if potential and not left:
                        yield fact, term_of(potential)


def _compared(
    context: Context, k: Term, guards: list[Term], rising: Term, start: Term, end: Term
) -> Proof:
    """That G(start) <= G(end), by adding up zeros from the one to the other."""
    j = new_index(k, rising, start, end, *context.scope.variables)
    ordered = substitute(rising, {k: start}) <= substitute(rising, {k: end})
    universal = for_all(k, join(Op.AND, guards), ordered)

    def by_telescoping(task: Task) -> Proof:
        zeros = make(Op.SUM, j, start, end - 1, ZERO)
        lemma = task.context.rule("sums_at_most", j, substitute(rising, {k: j}), ZERO, zeros)
        return task.context.have([lemma], ordered)

    return Arbitrary(universal, k, context.task(universal.args[1]).suppose(ordered, by_telescoping))
