"""Tasks with functions, quantifiers, sums or expectations, reduced to tasks about numbers.

Facts about those parts are gathered in a notebook, the cheapest first. After each stage the parts
become plain variables, so that the other strategies never meet them.
"""

from typing import Final

from boundcheck.kernel.proofs import Evaluation, Evident, Proof
from boundcheck.logic.binders import is_scalar, opaque_parts
from boundcheck.logic.evaluation import Undefined, holds
from boundcheck.logic.formulas import conjuncts, disjuncts
from boundcheck.logic.reals import Undecided
from boundcheck.logic.terms import FALSE, QUANTIFIERS, Op
from boundcheck.search.prove.context import Task
from boundcheck.search.prove.strategies.structure import (
    chains,
    chernoff,
    convexity,
    existence,
    expectations,
    families,
    finiteness,
    induction,
    instances,
    sum_facts,
    summing,
    termwise,
    unrolling,
)
from boundcheck.search.prove.strategies.structure.notebook import (
    INDUCTION,
    Notebook,
    Plans,
    attempt,
)
from boundcheck.search.prove.tree import Enough, Move, Moves

_FIRST_LOOK: Final = 120  # steps for each plan, before all those that remain share the search
_ROUNDS_FOR_A_MEAN: Final = 2


def reduce_to_numbers(task: Task) -> Moves:
    claim, context = task.claim, task.context
    if not task.is_structured:
        yield from (Move(plan, 0) for plan in induction.as_advised(task))
        return
    if context.scope.evident(claim) or conjuncts(claim) != [claim] or claim.op is Op.IMPLIES:
        return
    if claim is not FALSE and not claim.free and _evaluates_to_true(task):
        yield Move(Evaluation(claim), forced=True)
    if claim.op is Op.FORALL:
        yield from induction.universal(task)
        return
    if claim.op is Op.OR and any(part.op in QUANTIFIERS for part in opaque_parts(claim)):
        yield from (Move(task.suppose(option)) for option in disjuncts(claim))
        raise Enough
    undecided: list[Proof] = []
    for plan in existence.plans(task) if claim.op is Op.EXISTS else _plans(task):
        if plan is None:
            yield None
            continue
        outcome = yield from attempt(context, plan, _FIRST_LOOK)
        if outcome.proof is not None:
            yield Move(outcome.proof, forced=True)
        undecided += [plan] * outcome.undecided
    yield from (Move(plan, 0.5, forced=len(undecided) == 1) for plan in undecided)
    raise Enough


def _evaluates_to_true(task: Task) -> bool:
    try:
        return holds(task.claim, {})
    except (Undecided, Undefined):
        return False


def _finite_mean(book: Notebook) -> Plans:
    claim = book.task.claim
    for _ in range(_ROUNDS_FOR_A_MEAN):
        yield from instances.add_round(book, widely=False)
        if (yield from finiteness.establish(book, claim)):
            yield book.then(Evident(claim))
            return
    yield book.in_numbers()


def _with_finite_means(book: Notebook, op: Op) -> Plans:
    if (yield from finiteness.add_guards(book, op)):
        yield from instances.add_round(book, widely=is_scalar(book.task.claim))
        yield book.in_numbers()


def _plans(task: Task) -> Plans:
    """Each plan that ends in numbers has more facts than the last."""
    yield from induction.as_advised(task)
    book = Notebook(task)
    if task.claim.op is Op.FINITE:
        yield from _finite_mean(book)
        return
    yield from termwise.for_a_probability(task)
    yield from instances.add_round(book, widely=is_scalar(task.claim))
    yield book.in_numbers()
    yield book.narrowly()
    yield from instances.add_inner_suprema(book)
    yield book.in_numbers()
    if sum_facts.have_closed_forms(book):
        yield from sum_facts.add_facts(book, widely=False)
        yield book.in_numbers()
    elif sum_facts.may_use_known_sums(book) or (
        INDUCTION in task.context.spent and sum_facts.continue_known_sums(book)
    ):
        yield from sum_facts.add_facts(book, widely=False, with_signs=False)
        yield from instances.add_round(book, widely=False)
        yield book.in_numbers()
    if sum_facts.grow_with_their_bound(book) and (yield from sum_facts.add_integrals(book)):
        yield book.in_numbers()
    yield from _with_finite_means(book, Op.FINITE)
    if (yield from families.add_facts(book)):
        yield from summing.add_facts(book, widely=True)
        yield book.in_numbers()
    yield from convexity.plans(book)
    yield from summing.add_facts(book, widely=False)
    yield book.in_numbers()
    unrolls_first = unrolling.is_likeliest(task)
    if unrolls_first:
        yield from unrolling.plans(task)
    yield from termwise.plans(task)
    yield from _with_finite_means(book, Op.FORALL)
    yield from existence.attained_suprema(task)
    if any(part.op is Op.EXPECT for part in book.parts(widely=False)):
        # Venn cells cost more than the instances that the other facts call for.
        yield from instances.add_round(book, widely=True)
        yield book.in_numbers()
    for widely in (False, True):
        yield from expectations.add_cells(book, widely=widely)
        yield from sum_facts.add_facts(book, widely=widely)
        yield from instances.add_round(book, widely=True)
        yield book.in_numbers()
        yield from _with_finite_means(book, Op.FINITE)
        if not widely:
            yield from summing.add_facts(book, widely=True)
            yield book.in_numbers()
    yield from instances.add_last_resorts(book)
    yield book.in_numbers()
    yield book.by_predicates()
    yield from existence.from_facts(book)
    yield from convexity.plans_with_facts(book)
    yield from chernoff.plans(task)
    yield from termwise.isolated(task)
    if (yield from chains.add_facts(book)):
        yield from instances.add_round(book, widely=False)
        yield from summing.add_facts(book, widely=True)
        yield book.in_numbers()
    if (yield from sum_facts.add_integrals(book)):
        yield book.in_numbers()
    if not unrolls_first and not unrolling.is_termwise(task):
        yield from unrolling.plans(task)
    yield from induction.unadvised(task)
    yield from sum_facts.add_rare_closed_forms(book)
    yield book.in_numbers()
