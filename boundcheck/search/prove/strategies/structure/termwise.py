"""Claims that are linear in sums, expectations or suprema, from a claim about each term."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Final, NamedTuple

from boundcheck.kernel.proofs import Have, Proof
from boundcheck.logic.binders import OUTCOME, body_at, is_scalar, new_index, opaque_parts
from boundcheck.logic.polynomials import ZERO as NOTHING
from boundcheck.logic.polynomials import Poly, power_product
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import INFINITY, QUANTIFIERS, ZERO, Op, Sort, Term, make, subterms
from boundcheck.search.matching import replaced
from boundcheck.search.prove.algebra import solve, varying_atoms
from boundcheck.search.prove.context import Task
from boundcheck.search.prove.strategies.structure.notebook import (
    INDUCTION,
    SUMS_IN_FACTS,
    Plans,
    attempt,
    in_numbers,
    termwise_context,
)
from boundcheck.search.prove.writing import term_of, term_of_atom

_MOST_KNOWN_TOTALS: Final = 2
_STEPS_TO_SOLVE: Final = 100
_ENDINGS: Final = {Op.EQ: "equal", Op.LT: "below", Op.GT: "below"}


class _Linear(NamedTuple):
    """The claim says that the weighted parts add up to at most `bound`."""

    weights: dict[Term, Poly]
    bound: Poly

    @property
    def pairs(self) -> list[Term]:
        return [each for part, weight in self.weights.items() for each in (term_of(weight), part)]


def linear_in(poly: Poly, parts: Sequence[Term]) -> _Linear:
    weights: dict[Term, Poly] = {}
    bound = NOTHING
    for monomial, c in poly.terms.items():
        base = next((a for a, p in monomial.powers.items() if p == 1 and a.term in parts), None)
        others = power_product({a: p for a, p in monomial.powers.items() if a is not base}) * c
        if base is None or base.term is None:
            bound += others
        else:
            weights[base.term] = weights.get(base.term, NOTHING) - others
    return _Linear(weights, bound)


def is_linear(task: Task, parts: Sequence[Term]) -> bool:
    linear = linear_in(task.poly, parts)
    coefficients = map(term_of, (linear.bound, *linear.weights.values()))
    return set(parts).isdisjoint(opaque_parts(*coefficients))


def family(part: Term, scope: Scope) -> object:
    """The same for parts whose terms can be compared."""
    if part.op is Op.SUM:
        return tuple(end if end is INFINITY else scope.normal(end) for end in part.args[1:3])
    return part.args[1] if part.op is Op.EXPECT else part


def plans(task: Task) -> Plans:
    claim, context = task.claim, task.context
    if not (task.is_inequality or claim.op is Op.EQ) or claim in context.spent:
        return
    yield from _in_logarithms(task)
    yield from _by_signs(task)
    families: dict[object, list[Term]] = {}
    for part in opaque_parts(claim):
        if part.op in (Op.SUM, Op.EXPECT, Op.SUP):
            families.setdefault(family(part, context.scope), []).append(part)
    for parts in families.values():
        linear = linear_in(task.poly, parts)
        yield from _without_weight(task, linear)
        for name, args in _rules(task, linear) if linear.weights else ():
            lemma = termwise_context(context).rule(name, *args)
            rest = context.assume(lemma.claim, spent=[claim, INDUCTION]).task(claim)
            yield Have(claim, (lemma,), rest)
        is_shared = linear.weights and linear.bound and task.is_inequality
        if is_shared and SUMS_IN_FACTS not in context.spent:
            yield from islice(against_known_totals(task, linear), _MOST_KNOWN_TOTALS)
    if claim.op is Op.EQ and any(_needs_two_sides(parts[0]) for parts in families.values()):
        yield context.rule("antisymmetry", *claim.args)


def _without_weight(task: Task, linear: _Linear) -> Iterator[Proof]:
    """Cancel a factor that grows with the range, which would spoil an induction."""
    claim, context, scope = task.claim, task.context, task.context.scope
    if len(linear.weights) != 1 or claim.op not in (Op.LE, Op.GE):
        return
    ((part, weight),) = linear.weights.items()
    if part.op is Op.SUM and not weight.free.isdisjoint(part.args[2].free):
        bound = scope.divide(linear.bound, weight) if scope.range(weight).positive else None
        if bound is not None and is_scalar(term_of(weight)):
            lemma = context.task(part <= term_of(bound))
            yield Have(claim, (lemma,), in_numbers(context.assume(lemma.claim), claim))


def isolated(task: Task) -> Plans:
    """Solve for the claim's one sum or mean, where it stands under a logarithm or a power."""
    claim, context = task.claim, task.context
    totals = [part for part in opaque_parts(claim) if part.op in (Op.SUM, Op.EXPECT)]
    if len(totals) != 1 or claim.op not in (Op.LE, Op.GE) or is_linear(task, totals):
        return
    base = next((each for each in varying_atoms(task.poly) if each.term is totals[0]), None)
    if base is None or (edge := solve(context.scope, task.poly, base)) is None:
        return
    for bare in (totals[0] <= term_of(edge), totals[0] >= term_of(edge)):
        rest = yield from attempt(context, in_numbers(context.assume(bare), claim), _STEPS_TO_SOLVE)
        if rest.proof is not None:
            yield Have(claim, (context.task(bare),), rest.proof)


def for_a_probability(task: Task) -> Iterator[Proof]:
    """A claim that holds because one probability lies between 0 and 1."""
    claim, context, parts = task.claim, task.context, opaque_parts(task.claim)
    if not task.is_inequality or len(parts) != 1 or OUTCOME in claim.free or claim in context.spent:
        return
    if parts[0].op is Op.EXPECT and (body := parts[0].args[2]).op is Op.IF:
        values = [value for value in body.args[1:] if value.op is Op.NUMBER]
        at_both = [context.scope.evident(replaced(claim, {parts[0]: value})) for value in values]
        linear = linear_in(task.poly, parts)
        if at_both == [True, True] and linear.weights:
            lemma = context.rule("means_at_most", OUTCOME, term_of(linear.bound), *linear.pairs)
            yield Have(claim, (lemma,), context.assume(lemma.claim, spent=[claim]).task(claim))


def against_known_totals(task: Task, linear: _Linear) -> Iterator[Proof]:
    """Share out the bound like the terms of a sum or a mean whose size is given.

    This bounds a weighted average, and gives Markov's inequality for a known moment.
    """
    claim, context, scope = task.claim, task.context, task.context.scope
    own = next(iter(linear.weights))
    if own.op is Op.SUM and own.args[2] is not INFINITY:
        rule, index = "sums_at_most", new_index(claim, *scope.variables)
    elif own.op is Op.EXPECT and _has_random_variable(own) and OUTCOME not in claim.free:
        rule, index = "means_at_most", OUTCOME
    else:
        return
    for known, value in _sizes(scope):
        is_alike = known.op is own.op and family(known, scope) == family(own, scope)
        if is_alike and known not in linear.weights and _is_nonzero_number(value, scope):
            share = term_of(scope.divide(-linear.bound, scope.normal(value)))
            lemma = termwise_context(context).rule(rule, index, ZERO, *linear.pairs, share, known)
            yield Have(claim, (lemma,), in_numbers(context.assume(lemma.claim), claim))


def _sizes(scope: Scope) -> Iterator[tuple[Term, Term]]:
    """The smaller and the larger side of each fact, the latest first."""
    for fact in reversed(scope.facts):
        if fact.op in (Op.LT, Op.LE, Op.EQ):
            yield fact.args[0], fact.args[1]
        if fact.op in (Op.GT, Op.GE, Op.EQ):
            yield fact.args[1], fact.args[0]


def _is_nonzero_number(value: Term, scope: Scope) -> bool:
    return is_scalar(value) and 0 not in scope.signs_of(value)


def _by_signs(task: Task) -> Iterator[Proof]:
    """A claim with |S| or max(S, T) is linear in each case."""
    for base in task.poly.atoms:
        if base.op in (Op.ABS, Op.MAX, Op.MIN):
            sides = [*map(term_of, base.args), ZERO][:2]
            condition, parts = sides[0] >= sides[1], opaque_parts(*sides)
            is_open = task.context.scope.truth(condition) is None
            if is_open and any(map(_is_compared_termwise, parts)):
                yield task.cases(task.context.rule("either", condition), spent=[INDUCTION])
                return


def _is_compared_termwise(part: Term) -> bool:
    return part.op is Op.SUM or (part.op is Op.EXPECT and _has_random_variable(part))


def _in_logarithms(task: Task) -> Plans:
    """A side that is a product of positive factors is the exponential of a sum."""
    claim, context = task.claim, task.context
    if not any(side.op is Op.PRODUCT for side in claim.args):
        return
    index = new_index(claim, *context.scope.variables)
    sides, lemmas = list(claim.args), []
    for position, side in enumerate(sides):
        if side.op is Op.PRODUCT:
            lemmas.append(termwise_context(context).rule("product_as_sum", index, side))
            sides[position] = lemmas[-1].claim.args[1]
    if all(context.scope.evident(side > 0) for side in sides):
        logarithms = (term_of(context.scope.normal(make(Op.LN, side))) for side in sides)
        compared = context.assume(spent=[INDUCTION]).task(make(claim.op, *logarithms))
        proofs: tuple[Proof, ...] = (compared, *lemmas)
        known = context.assume(*(proof.claim for proof in proofs), spent=[claim, INDUCTION])
        yield Have(claim, proofs, in_numbers(known, claim))


def _needs_two_sides(part: Term) -> bool:
    return part.op is Op.SUP or part.args[2] is INFINITY


def _rules(task: Task, linear: _Linear) -> Iterator[tuple[str, Sequence[Term]]]:
    scope, relation = task.context.scope, task.claim.op
    part, weight = next(iter(linear.weights.items()))
    index, bound = new_index(task.claim, *scope.variables), term_of(linear.bound)
    ending = _ENDINGS.get(relation, "at_most")
    if part.op is Op.SUP:
        if relation is not Op.EQ and scope.range(weight).positive:
            ceiling = term_of(scope.divide(linear.bound, weight))
            if part.args[0] not in ceiling.free:
                yield "sup_least", (part, ceiling)
    elif part.op is Op.EXPECT:
        if any(map(_has_random_variable, linear.weights)) and OUTCOME not in task.claim.free:
            yield f"means_{ending}", (OUTCOME, bound, *linear.pairs)
    elif part.args[2] is INFINITY:
        for tail in _tails(index, part.args[1], linear, scope) if relation is not Op.EQ else ():
            yield "series_at_most", (index, tail, ZERO, *linear.pairs)
    else:
        for potential in _potentials(index, part, linear, scope, exact=relation is Op.EQ):
            yield f"sums_{ending}", (index, potential, *linear.pairs)


def _has_random_variable(mean: Term) -> bool:
    """Whether it has more in it than the Venn diagram of its events would show."""
    return any(
        (part.op is Op.APPLY and part.sort is not Sort.BOOL) or part.op in (Op.SUM, *QUANTIFIERS)
        for part in subterms(mean)
    )


def _tails(index: Term, first: Term, linear: _Linear, scope: Scope) -> Iterator[Term]:
    """Ways to spread the bound over the terms, with most of it on the early ones."""
    if not linear.bound or len(linear.weights) > 1 or scope.range(linear.bound).nonnegative:
        yield ZERO
    if linear.bound and not scope.range(linear.bound).nonpositive:
        bound = term_of(linear.bound)
        yield from (bound / (index - first + 1), bound * 2 ** (first - index))


def _potentials(
    index: Term, total: Term, linear: _Linear, scope: Scope, *, exact: bool
) -> Iterator[Term]:
    """Guesses at what the first k terms add up to at most."""
    _, first, last, _ = total.args
    bound, end = term_of(linear.bound), scope.normal(last)
    if not linear.bound:
        yield ZERO
        return
    if not exact and scope.range(linear.bound).nonnegative:
        yield ZERO
    if len(counters := [base for base in end.atoms if base.free]) == 1:
        # The bound with the last index put back to k - 1, as in a proof by induction.
        offset, name = end - counters[0].poly, term_of_atom(counters[0])
        moved = replaced(bound, {name: term_of(scope.normal(index - 1) - offset)})
        if offset.rational is not None and moved is not bound:
            yield moved
    if scope.evident(first <= last):
        yield bound * index / (last - first + 1)
    if not exact and len(linear.weights) == 1 and not scope.range(linear.bound).nonpositive:
        if not last.free.isdisjoint(total.args[3].free):
            yield from (bound / (last - index + 2), bound * 2 ** (index - last - 1))
        yield from (-tail for tail in _tails(index, first, linear, scope) if tail is not ZERO)
        if is_scalar(total.args[3]) and last.free.isdisjoint(bound.free):
            # The first term in full, and then weights 1/(i(i + 1)) for what is left.
            left = bound - term_of(linear.weights[total]) * body_at(total, first)
            yield make(Op.IF, index <= first, -bound, -left / (index - first))
