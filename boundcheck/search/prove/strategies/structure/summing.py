"""Facts about each term, added up over the range of a sum that is in sight."""

from collections.abc import Iterator
from typing import Final

from boundcheck.logic.binders import body_at, opaque_parts
from boundcheck.logic.formulas import conjuncts, disjuncts, negate
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import FALSE, INFINITY, ONE, Op, Sort, Term
from boundcheck.search.matching import matches
from boundcheck.search.prove.strategies.structure import instances
from boundcheck.search.prove.strategies.structure.closed_forms import by_varying_part, telescoped
from boundcheck.search.prove.strategies.structure.notebook import SUMS_IN_FACTS, Notebook, Work
from boundcheck.search.prove.strategies.structure.sum_facts import Facts
from boundcheck.search.prove.writing import term_of

_MOST_SUMS: Final = 4
_MOST_FACTS: Final = 4  # for one sum
_RELATIONS: Final = (Op.LT, Op.LE, Op.EQ, Op.GE, Op.GT)


def add_facts(book: Notebook, *, widely: bool) -> Work[None]:
    """For the claim's sums, or `widely`, for those of the facts too."""
    if SUMS_IN_FACTS in book.context.spent:
        return
    parts = book.parts(widely=True) if widely else opaque_parts(book.task.claim)
    sums = [part for part in parts if part.op is Op.SUM and part.args[2] is not INFINITY]
    facts, k, before = Facts(book, with_signs=False), book.index, len(book.lemmas)
    for total in [each for each in sums if each not in book.pieces][:_MOST_SUMS]:
        scope = facts.inside(total)
        for comparison in list(about_terms(total, k, scope))[:_MOST_FACTS]:
            potential, weights = telescoped(-scope.difference(comparison), k, scope)
            pieces = {facts.like(total, part): term_of(weight) for part, weight in weights.items()}
            pairs = [each for piece, weight in pieces.items() for each in (weight, piece)]
            rule = "sums_equal" if comparison.op is Op.EQ else "sums_at_most"
            if pairs and (yield from book.try_rule(rule, k, term_of(-potential), *pairs)):
                for piece in pieces:
                    yield from facts.describe(piece, piece=True)
    if len(book.lemmas) > before:
        for total in (each for each in sums if each not in book.pieces):
            yield from facts.describe(total)
        yield from instances.add_round(book, widely=False)


def about_terms(total: Term, k: Term, scope: Scope) -> Iterator[Term]:
    """What the universal facts say of the parts that the sum's k-th term is made of."""
    term = body_at(total, k)
    seeds = [part for part in opaque_parts(term) if k in part.free]
    own = by_varying_part(scope.normal(term), k).keys() - {ONE}
    universals = (fact for fact in reversed(scope.facts) if fact.op is Op.FORALL)
    for fact in (each for each in universals if each.args[0].sort is Sort.INT):
        for value in (each for each in matches(fact, seeds, scope) if each.sort is Sort.INT):
            *guards, said = disjuncts(body_at(fact, value)) or [FALSE]
            # At a shifted index, the fact may not reach one end of the range.
            if value is k or all(scope.evident(negate(guard)) for guard in guards):
                for part in (option for each in conjuncts(said) for option in disjuncts(each)[-1:]):
                    if part.op in _RELATIONS and own & _varying(part, k, scope):
                        yield part


def _varying(comparison: Term, k: Term, scope: Scope) -> set[Term]:
    return set(by_varying_part(scope.difference(comparison), k))
