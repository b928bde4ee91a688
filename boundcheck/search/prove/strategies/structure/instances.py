"""Instances of quantified facts, at the values that the task mentions."""

from collections.abc import Sequence
from itertools import combinations, product
from typing import Final

from boundcheck.kernel.proofs import Absurd, Cases, Evident, Have, Proof, Suppose
from boundcheck.logic.binders import (
    OUTCOME,
    body_at,
    finite_range,
    is_outcome,
    is_scalar,
    opaque_parts,
)
from boundcheck.logic.domains import is_integer
from boundcheck.logic.formulas import conjuncts, disjuncts, negate
from boundcheck.logic.terms import (
    QUANTIFIERS,
    Op,
    Sort,
    Term,
    equal,
    function_of,
    join,
    make,
    subterms,
    variables_of,
)
from boundcheck.search.matching import fits, landmarks, matches, triggers
from boundcheck.search.prove.strategies.structure.notebook import (
    Notebook,
    Work,
    attempt,
    by_rule,
    in_numbers,
)

_MOST_VALUES: Final = 8  # for one variable in one round
_MOST_LEMMAS: Final = 90
_MOST_PAIRS: Final = 6
_STEPS_FOR_A_GUARD: Final = 25


def add_round(book: Notebook, *, widely: bool, guessing: bool = False) -> Work[None]:
    """Instantiate at the parts that are in sight now. The next round sees what this one adds."""
    seeds = book.parts(widely=widely)
    for part in seeds:
        if part.op is Op.SUP:
            yield from book.try_rule("sup_above", part)
    for fact in list(book.scope.facts):
        if not is_scalar(fact):
            yield from _Round(book, seeds, guessing).use(Evident(fact))
    _identify(book)


def add_inner_suprema(book: Notebook) -> Work[None]:
    """A round for the suprema that the last one found inside the claim's."""
    own = [part for part in opaque_parts(book.task.claim) if part.op is Op.SUP]
    if any(part.op is Op.SUP for sup in own for part in subterms(sup.args[1])):
        yield from add_round(book, widely=False)


def add_last_resorts(book: Notebook) -> Work[None]:
    """Instances at the ends of ranges, and that arguments which may be equal give equal values."""
    yield from add_round(book, widely=True, guessing=True)
    pairs = product(opaque_parts(book.task.claim), book.parts(widely=True))
    alike = [(a, b) for a, b in pairs if a is not b and _same_function(a, b)]
    open_pairs = [pair for pair in alike if book.scope.truth(_same_arguments(*pair)) is None]
    for one, other in open_pairs[:_MOST_PAIRS]:
        rule = _equal_values(one, other)
        book.add(Suppose(make(Op.IMPLIES, _same_arguments(one, other), rule.claim), rule))


def _inside_means(claim: Term) -> list[Term]:
    """The events and random variables that the claim's means are made of."""
    return [
        part
        for mean in opaque_parts(claim)
        if mean.op is Op.EXPECT
        for part in subterms(mean)
        if part.op is Op.APPLY and part.free <= mean.free | {OUTCOME}
    ]


def _at_least_value(book: Notebook, claim: Term) -> Proof | None:
    """A proof that a range is not empty, if it evidently contains its first index."""
    if claim.op is Op.EXISTS and (ends := finite_range(claim)) is not None:
        instance = body_at(claim, ends[0])
        if book.scope.evident(instance):
            return by_rule("example", claim, ends[0], given=(Evident(instance),))
    return None


def _same_function(one: Term, other: Term) -> bool:
    return one.op is other.op is Op.APPLY and function_of(one) is function_of(other)


def _equations(one: Term, other: Term) -> list[Term]:
    return [equal(a, b) for a, b in zip(one.args, other.args, strict=True)]


def _same_arguments(one: Term, other: Term) -> Term:
    return join(Op.AND, _equations(one, other))


def _equal_values(one: Term, other: Term) -> Proof:
    return by_rule("equal_arguments", one, other, given=tuple(map(Evident, _equations(one, other))))


def _identify(book: Notebook) -> None:
    """Equate the applications whose arguments are evidently equal."""
    merged: set[Term] = set()
    for one, other in combinations(sorted(book.parts(widely=True), key=lambda t: t.size), 2):
        unmerged = merged.isdisjoint((one, other))
        if (
            unmerged
            and _same_function(one, other)
            and book.scope.evident(_same_arguments(one, other))
        ):
            merged.add(other)
            book.add(_equal_values(one, other))


class _Round:
    def __init__(self, book: Notebook, seeds: Sequence[Term], guessing: bool) -> None:
        self._book, self._seeds, self._guessing = book, seeds, guessing

    def use(self, proof: Proof) -> Work[None]:
        """Note what follows from a proved formula."""
        book, formula = self._book, proof.claim
        if len(book.lemmas) > _MOST_LEMMAS:
            return
        if formula.op is Op.FORALL:
            for value in self._values(formula):
                if fits(value, formula.args[0]):
                    yield from self.use(by_rule("instance", formula, value, given=(proof,)))
                elif value.sort is Sort.REAL and book.scope.evident(is_integer(value)):
                    given = proof, Evident(is_integer(value))
                    yield from self.use(by_rule("integer_instance", formula, value, given=given))
        elif (parts := conjuncts(formula)) != [formula]:
            book.add(proof)
            for part in parts:
                yield from self.use(Evident(part))
        elif len(options := disjuncts(formula)) > 1:
            yield from self._resolve(proof, options)
        else:
            book.add(proof)

    def _values(self, universal: Term) -> list[Term]:
        book, bound = self._book, universal.args[0]
        values = matches(universal, self._seeds, book.scope, loosely=self._guessing)
        if not values and not is_outcome(bound):
            found = matches(universal, _inside_means(book.task.claim), book.scope)
            values = [value for value in found if OUTCOME not in value.free]
        if not triggers(universal) or (self._guessing and not values):
            names = variables_of(book.task.claim)
            plain = [
                name for name in names if name.sort is bound.sort and name not in universal.free
            ]
            values += (plain or [name for name in names if fits(name, bound)])[:3]
        if self._guessing and not any(
            part.op is Op.FORALL for part in opaque_parts(universal.args[1])
        ):
            values += landmarks(universal)
        return list(dict.fromkeys(values))[:_MOST_VALUES]

    def _resolve(self, proof: Proof, options: list[Term]) -> Work[None]:
        """Discharge a guard if that is easy, and otherwise keep the alternatives."""
        book, last = self._book, options[-1]
        if any(map(book.scope.evident, options[:-1])):
            return
        refuted: dict[Term, Proof] = {
            option: Evident(negate(option))
            for option in options
            if book.scope.evident(negate(option))
        }
        for option in options[:-1]:
            if option not in refuted and (found := _at_least_value(book, negate(option))):
                refuted[option] = found
        if any(part.op in QUANTIFIERS for part in opaque_parts(last)):
            for option in options[:-1]:
                if option not in refuted and book.is_new("guard", option, len(self._seeds)):
                    plan = in_numbers(book.context, negate(option))
                    if found := (yield from attempt(book.context, plan, _STEPS_FOR_A_GUARD)).proof:
                        refuted[option] = found
        left = [option for option in options if option not in refuted] or [last]
        # A fact with a quantifier never reaches the numbers, so shedding one is worth a lemma.
        if len(left) > 1 and not any(option.op in QUANTIFIERS for option in refuted):
            book.add(proof)
            return
        kept = join(Op.OR, left)
        branches = [Evident(kept) if o in left else Absurd(kept, Evident(o)) for o in options]
        cases = Cases(kept, proof, tuple(branches))
        yield from self.use(Have(kept, tuple(refuted.values()), cases))
