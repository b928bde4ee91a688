"""Facts about sums and products: standard forms, closed forms, signs, and related ranges."""

from collections.abc import Callable, Iterable, Iterator
from itertools import permutations
from typing import Final

from boundcheck.kernel.rules import RULES
from boundcheck.logic.binders import body_at, in_range, is_scalar, opaque_parts
from boundcheck.logic.polynomials import ZERO as NOTHING
from boundcheck.logic.polynomials import lift
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import (
    INFINITY,
    ONE,
    ZERO,
    Op,
    Sort,
    Term,
    make,
    number,
    substitute,
    subterms,
)
from boundcheck.search.matching import matches, replaced, tidy
from boundcheck.search.prove.strategies.structure.closed_forms import (
    antidifferences,
    antiquotient,
    by_varying_part,
    guessed_by_sympy,
    integral,
)
from boundcheck.search.prove.strategies.structure.notebook import (
    SUMS_IN_FACTS,
    Notebook,
    Work,
    in_numbers,
    termwise_context,
)
from boundcheck.search.prove.writing import term_of

_MOST_WRITTEN_OUT: Final = 12  # terms
_MOST_SUMS: Final = 10
_MOST_PIECES: Final = 8  # into which linearity may split a sum
_STEPS_FOR_AN_AREA: Final = 200
_MINUS_ONE: Final = number(-1)


def have_closed_forms(book: Notebook) -> bool:
    """Whether the claim has sums, and there is a guess at the value of each."""
    sums = [part for part in opaque_parts(book.task.claim) if part.op is Op.SUM]
    k = book.index
    guesses = (
        antidifferences(body_at(each, k), k, book.scope.assume(in_range(k, *each.args[1:3])))
        for each in sums
    )
    return bool(sums) and all(next(guess, None) is not None for guess in guesses)


def may_use_known_sums(book: Notebook) -> bool:
    """Whether the claim and the facts both have sums."""
    groups = (opaque_parts(book.task.claim), opaque_parts(*book.task.context.scope.facts))
    have_sums = all(any(part.op is Op.SUM for part in group) for group in groups)
    return have_sums and SUMS_IN_FACTS not in book.context.spent


def continue_known_sums(book: Notebook) -> bool:
    """Whether the claim has a sum that a fact has with one term fewer, as in an induction."""
    normal, k = book.scope.normal, book.index
    own, given = (
        [
            part
            for part in opaque_parts(*terms)
            if part.op is Op.SUM and part.args[2] is not INFINITY
        ]
        for terms in ([book.task.claim], book.scope.facts)
    )
    return any(
        body_at(one, k) is body_at(other, k) and normal(one.args[2] - other.args[2]).rational == 1
        for one in own
        for other in given
    )


def add_facts(book: Notebook, *, widely: bool, with_signs: bool = True) -> Work[None]:
    """About the claim's sums and products and those most like them, or `widely`, about all."""
    own = [part for part in opaque_parts(book.task.claim) if part.op in (Op.SUM, Op.PRODUCT)]
    others = (
        [] if SUMS_IN_FACTS in book.context.spent else opaque_parts(*reversed(book.scope.facts))
    )
    bodies = {body_at(part, book.index) for part in own}
    given = [
        part
        for part in others
        if part.op in (Op.SUM, Op.PRODUCT)
        and (body_at(part, book.index) in bodies or (widely and part not in book.pieces))
    ]
    totals = list(dict.fromkeys([*own, *given]))[:_MOST_SUMS]
    facts = Facts(book, with_signs=with_signs)
    for total in totals:
        yield from facts.describe(total)
    for one, other in permutations(totals, 2):
        if one.op is other.op and (one in own or other in own or not own):
            yield from facts.relate(one, other, widely=widely)
    for total in own:
        yield from facts.single_out(total)
    pieces = {body_at(piece, book.index) for piece in book.pieces if piece.op is Op.SUM}
    alike = [part for part in others if pieces and not pieces.isdisjoint(_pieces_of(part, book))]
    for total in alike[:_MOST_SUMS] if own else ():
        yield from facts.describe(total)


def _pieces_of(total: Term, book: Notebook) -> Iterable[Term]:
    """The terms of the sums that linearity would split this one into."""
    if total.op is not Op.SUM:
        return ()
    return by_varying_part(book.scope.normal(body_at(total, book.index)), book.index)


def grow_with_their_bound(book: Notebook) -> bool:
    """Whether the claim has only sums of powers, and the rest of it depends on where they end."""
    parts, k, facts = opaque_parts(book.task.claim), book.index, Facts(book)
    if not parts or not all(map(_is_plain_sum, parts)):
        return False
    rest = replaced(book.task.claim, dict.fromkeys(parts, ZERO))
    return all(
        not rest.free.isdisjoint(part.args[2].free)
        and integral(body_at(part, k), k, facts.inside(part)) is not None
        for part in parts
    )


def _is_plain_sum(part: Term) -> bool:
    return part.op is Op.SUM and part.args[2] is not INFINITY and is_scalar(part.args[3])


def add_integrals(book: Notebook) -> Work[bool]:
    """Bound the sums of powers that are in sight from both sides."""
    before = len(book.lemmas)
    for part in filter(_is_plain_sum, book.parts(widely=False)[:_MOST_SUMS]):
        yield from Facts(book).compare_with_integral(part)
    return len(book.lemmas) > before


def add_rare_closed_forms(book: Notebook) -> Work[None]:
    """The last resort, since SymPy is slow to load."""
    for part in opaque_parts(book.task.claim):
        yield from Facts(book).ask_sympy(part)


class Facts:
    """Writes what is known of sums and products into a notebook."""

    def __init__(self, book: Notebook, *, with_signs: bool = True) -> None:
        self._book, self._k, self._with_signs = book, book.index, with_signs

    def inside(self, total: Term) -> Scope:
        return self._book.scope.assume(in_range(self._k, *total.args[1:3]))

    def like(self, total: Term, body: Term) -> Term:
        """Over the same range, in the one spelling that all sums here share."""
        ends = (end if end is INFINITY else tidy(end, self._book.scope) for end in total.args[1:3])
        return make(total.op, self._k, *ends, body)

    def _gap(self, high: Term, low: Term) -> int | None:
        """`high - low`, if that is a known integer."""
        if high is INFINITY or low is INFINITY:
            return 0 if high is low else None
        known = self._book.scope.range(self._book.scope.normal(high - low))
        return int(known.low.floor()) if known.low is not None and known.low == known.high else None

    def describe(self, total: Term, *, piece: bool = False) -> Work[None]:
        book, (_, first, last, _) = self._book, total.args
        if not book.is_new("describe", total, self._with_signs):
            return
        book.pieces.update([total] * piece)
        gap = self._gap(last, first)
        if last is not INFINITY and book.scope.evident(last < first):
            yield from book.try_rule("empty_range", total)
        elif gap == 0:
            yield from book.try_rule("single_term", total)
        elif gap is not None and gap < _MOST_WRITTEN_OUT:
            yield from self._split(total, tidy(first + gap // 2, book.scope))
        elif total.op is Op.PRODUCT:
            yield from self._product(total)
        elif not (yield from self._closed_form(total)):
            is_respelt = yield from self._linearity(total)
            if self._with_signs and not is_respelt:
                yield from self.sign(total)

    def sign(self, total: Term) -> Work[None]:
        book, k, (_, first, last, _) = self._book, self._k, total.args
        is_positive = last is not INFINITY and self.inside(total).evident(body_at(total, k) > 0)
        if is_positive and book.scope.evident(first <= last):
            yield from book.try_rule("sums_below", k, ZERO, _MINUS_ONE, total)
        elif not (yield from self._at_most(_MINUS_ONE, total)):
            yield from self._at_most(ONE, total)

    def _at_most(self, *pairs: Term, tail: Term = ZERO, scale: Term = ZERO) -> Work[bool]:
        if pairs[1].args[2] is INFINITY:
            return (yield from self._book.try_rule("series_at_most", self._k, tail, scale, *pairs))
        return (yield from self._book.try_rule("sums_at_most", self._k, ZERO, *pairs))

    def compare_with_integral(self, total: Term) -> Work[None]:
        """A monotone term lies between the areas on its two sides. The first is kept as it is."""
        book, k, first = self._book, self._k, total.args[1]
        found = integral(body_at(total, k), k, self.inside(total))
        if found is None or not book.is_new("integral", total):
            return
        area, falls = found
        start = substitute(area, {k: first}) - body_at(total, first)
        behind = make(Op.IF, k <= first, start, substitute(area, {k: k - 1}))
        upper, lower = (behind, area) if falls else (area, behind)
        for potential, sign in ((upper, ONE), (-lower, _MINUS_ONE)):
            rule = termwise_context(book.context).rule("sums_at_most", k, potential, sign, total)
            yield from book.establish(rule, _STEPS_FOR_AN_AREA)

    def ask_sympy(self, total: Term) -> Work[None]:
        if total.op is Op.SUM and self._book.is_new("closed form", total):
            yield from self._closed_form(total, guessed_by_sympy)

    def _closed_form(
        self, total: Term, guess: Callable[[Term, Term, Scope], Iterator[Term]] = antidifferences
    ) -> Work[bool]:
        k, scope, term = self._k, self.inside(total), body_at(total, self._k)
        for potential in guess(term, k, scope):
            self._book.is_new("closed form", total)
            yield from self._sign_divisors(potential)
            if total.args[2] is not INFINITY:
                return (yield from self._book.try_rule("sums_equal", k, potential, ONE, total))
            found = False
            for sign, tail in ((ONE, -potential), (_MINUS_ONE, potential)):
                for scale in self._scales(potential, term, total, scope):
                    if (yield from self._at_most(sign, total, tail=tail, scale=scale)):
                        found = True
                        break
            return found
        return False

    def _sign_divisors(self, potential: Term) -> Work[None]:
        """The kernel cancels a divisor, such as q - 1, only once it is known not to be 0."""
        book = self._book
        for part in subterms(potential):
            divisor = part.args[1] if part.op is Op.DIV else ONE
            if self._k not in divisor.free and 0 in book.scope.signs_of(divisor):
                for sign in (divisor > 0, divisor < 0, make(Op.NE, divisor, 0)):
                    if (yield from book.establish(in_numbers(book.context, sign))):
                        break

    def _scales(self, tail: Term, term: Term, series: Term, scope: Scope) -> Iterator[Term]:
        """Multiples of the term, or of 1/k, that may show that the tail vanishes."""
        yield ZERO
        ratio = scope.divide(scope.normal(tail), scope.normal(term))
        at_first = {self._k: series.args[1]}
        if self._k not in ratio.free:
            yield make(Op.ABS, term_of(ratio))
        else:
            size = make(Op.ABS, substitute(tail, at_first))
            yield from (size, 10 * (size + make(Op.ABS, substitute(term_of(ratio), at_first))))

    def _linearity(self, total: Term) -> Work[bool]:
        """Split it into pieces. True if it is only another spelling of one."""
        k = self._k
        weights = by_varying_part(self.inside(total).normal(body_at(total, k)), k)
        if total.args[2] is INFINITY or len(weights) > _MOST_PIECES:
            return False
        constant = term_of(weights.pop(ONE, NOTHING))
        pieces = {self.like(total, part): term_of(-weight) for part, weight in weights.items()}
        if total not in pieces:
            potential = ZERO if constant is ZERO else constant * k
            pairs = [each for piece, weight in pieces.items() for each in (weight, piece)]
            if (yield from self._book.try_rule("sums_equal", k, potential, ONE, total, *pairs)):
                for piece in pieces:
                    yield from self.describe(piece, piece=True)
                return constant is ZERO and [*weights.values()] == [lift(1)]
        return False

    def _product(self, total: Term) -> Work[None]:
        book, k, scope = self._book, self._k, self.inside(total)
        factor = body_at(total, k)
        standard = self.like(total, factor)
        if standard is not total:
            yield from book.try_rule("products_equal", k, total, standard)
        for potential in self._product_potentials(total, factor, scope):
            if (yield from book.try_rule("product_telescopes", k, potential, total)):
                return
        if (yield from book.try_rule("product_as_sum", k, total)):
            for part in opaque_parts(RULES["product_as_sum"](k, total).conclusion.args[1]):
                yield from self.describe(part, piece=True)
        elif (yield from book.try_rule("products_at_most", k, total, total)):
            ones = self.like(total, ONE)
            if (yield from book.try_rule("products_at_most", k, total, ones)):
                yield from book.try_rule("product_telescopes", k, ONE, ones)

    def _product_potentials(self, total: Term, factor: Term, scope: Scope) -> Iterator[Term]:
        k, poly = self._k, scope.normal(factor)
        if k not in poly.free:
            yield term_of(poly) ** (k - total.args[1])
        elif poly == scope.normal(k):
            yield make(Op.FACTORIAL, k - 1)
        else:
            quotients = [part for part in (factor, *factor.args) if part.op is Op.DIV]
            for top, bottom in (quotient.args for quotient in quotients):
                yield from (bottom, 1 / top, 1 / (bottom - 1))[: 3 if is_scalar(factor) else 2]
            if (potential := antiquotient(factor, k, scope)) is not None:
                yield potential

    def _split(self, total: Term, middle: Term) -> Work[None]:
        if total.args[2] is not INFINITY and self._book.scope.evident(middle > total.args[2]):
            return
        if middle.sort is Sort.INT and (
            yield from self._book.try_rule("split_range", total, middle)
        ):
            index, first, last, body = total.args
            for ends in ((first, middle), (middle + 1, last)):
                yield from self.describe(make(total.op, index, *ends, body), piece=True)

    def relate(self, one: Term, other: Term, *, widely: bool) -> Work[None]:
        """Write `one` in terms of `other`, or else bound it by `other`."""
        book, k, scope = self._book, self._k, self._book.scope
        (first, last), (start, end) = one.args[1:3], other.args[1:3]
        same_first, same_last = self._gap(first, start) == 0, self._gap(last, end) == 0
        same_terms = scope.normal(body_at(one, k)) == scope.normal(body_at(other, k))
        if same_first and same_last:
            if one.op is Op.PRODUCT:
                yield from book.try_rule("products_at_most", k, one, other)
            elif widely or last is INFINITY:
                yield from self._compare(one, other)
            counts_down = not last.free or not last.free.isdisjoint(one.args[3].free)
            if widely and last is not INFINITY and not same_terms and counts_down:
                yield from self._reindexed("reverse_index", one, k)
        elif same_terms and same_first and end is not INFINITY:
            if last is INFINITY or not scope.evident(last <= end):
                yield from self._split(one, end)
        elif same_terms and same_last and not scope.evident(start <= first):
            yield from self._split(one, start - 1)
        elif INFINITY not in (last, end) and scope.normal(last - first) == scope.normal(
            end - start
        ):
            yield from self._reindexed("shift_index", one, k, tidy(start - first, scope))

    def _compare(self, one: Term, other: Term) -> Work[None]:
        scope, k = self.inside(one), self._k
        ratio = scope.divide(scope.normal(body_at(one, k)), scope.normal(body_at(other, k)))
        weight = ONE if k in ratio.free else term_of(ratio)
        yield from self._at_most(ONE, one, -weight, other)

    def _reindexed(self, rule: str, total: Term, *args: Term) -> Work[None]:
        if (yield from self._book.try_rule(rule, total, *args)):
            yield from self.describe(RULES[rule](total, *args).conclusion.args[1], piece=True)

    def single_out(self, total: Term) -> Work[None]:
        """Take out a term that the claim also mentions on its own."""
        book = self._book
        parts = opaque_parts(book.task.claim)
        if any(part.op is Op.SUP and part in book.context.spent for part in parts):
            parts += book.parts(widely=True)  # among them the term that attains it
        seeds = [part for part in parts if part.op is Op.APPLY]
        for place in matches(total, seeds, book.scope)[:2]:
            if place.sort is Sort.INT:
                yield from self._split(total, place)
                index, first, _, body = total.args
                yield from self._split(make(total.op, index, first, place, body), place - 1)
