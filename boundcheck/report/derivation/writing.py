"""Reasons as lines of prose."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import count, groupby, product
from string import ascii_lowercase
from typing import Final

from boundcheck.logic.factoring import is_zero
from boundcheck.logic.polynomials import TooLarge
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import COMPARISONS, FALSE, ONE, TRUE, Op, Term, make, subterms
from boundcheck.report.derivation.context import is_range, ranges_behind
from boundcheck.report.derivation.reasons import LONGEST_FORMULA, Branch, Reason, Way, all_reasons
from boundcheck.report.derivation.selection import Selection, is_obvious
from boundcheck.report.derivation.tidy import shortest
from boundcheck.report.maths.boxes import Atom, Role, bracketed, row
from boundcheck.report.model import Inline, Line, Link, Maths, Text, inline, series

MOST_LINES: Final = 10
_MOST_METHODS: Final = 4  # in one line, beyond which it is a list and no longer an argument
_LONGEST_MULTIPLIER: Final = 16
_MOST_DIGITS: Final = 6  # of a number in a multiplier
_LONGEST_ASIDE: Final = 12
_MOST_ASIDES: Final = 3
_LONGEST_RUN: Final = 3
_TIMES: Final = Atom(Role.BINARY, "×")

Spell = Callable[[Term, Scope], Term]


@dataclass(frozen=True, slots=True)
class Derivation:
    """One that is `readable` leaves nothing to a machine, and crams no line with methods."""

    lines: tuple[Line, ...]
    readable: bool

    @property
    def is_short(self) -> bool:
        return self.readable and len(self.lines) <= MOST_LINES


def write(root: Reason, spell: Spell, lead: str = "This follows") -> Derivation:
    """As many intermediate claims as fit in `MOST_LINES`, and more only if they must be shown."""
    writer = _Writer(root, spell, lead)
    selection, lines = writer.selection, writer.lines()
    crowding = writer.crowding
    for reason in selection.dispensable():
        before = selection.merged
        if len(lines) > MOST_LINES and selection.merge(reason):
            fewer = writer.lines()
            if writer.crowding > max(crowding, _MOST_METHODS):
                selection.merged = before
            else:
                lines, crowding = fewer, writer.crowding
    by_hand = all(reason.way is not Way.MACHINE for reason in all_reasons(root))
    return Derivation(tuple(lines), by_hand and crowding <= _MOST_METHODS)


def _tags() -> Iterator[str]:
    for length in count(1):
        yield from ("(" + "".join(each) + ")" for each in product(ascii_lowercase, repeat=length))


def _is_unwieldy(multiplier: Term) -> bool:
    digits = (str(abs(part.value.numerator) % 10**30).rstrip("0") for part in subterms(multiplier))
    return multiplier.size > _LONGEST_MULTIPLIER or max(map(len, digits)) > _MOST_DIGITS


def _times(factors: Sequence[Text]) -> Text:
    """Neighbouring formulas become one, so that they are spaced as a product."""
    text: list[Inline] = []
    for part in [each for factor in factors for each in (Maths(_TIMES), *factor)][1:]:
        if text and isinstance(last := text[-1], Maths) and isinstance(part, Maths):
            text[-1] = Maths(row(last.box, part.box))
        else:
            text.append(part)
    return tuple(text)


def _place(citation: Text) -> tuple[int, int]:
    """Numbered lines come first, in their order."""
    first = citation[0]
    return (0, int(first.text.strip("()"))) if isinstance(first, Link) else (1, 0)


def _ranged(citations: Sequence[Text]) -> Iterator[Text]:
    """With a long run of numbered lines as its two ends."""
    places = [_place(each) for each in citations]
    for (is_unnumbered, _), group in groupby(
        range(len(places)), lambda n: (places[n][0], places[n][1] - n)
    ):
        run = [citations[n] for n in group]
        yield from [(*run[0], "–", *run[-1])] if run[_LONGEST_RUN:] and not is_unnumbered else run


class _Writer:
    def __init__(self, root: Reason, spell: Spell, lead: str) -> None:
        self._root, self._spell, self._lead = root, spell, lead
        self._shown = cache(lambda reason: spell(reason.claim, reason.scope))
        self._evident = cache(self._why_evident)
        self._simplified = cache(lambda term, scope: spell(shortest(term, scope), scope))
        self.selection = Selection(root, self._shown)
        self.crowding = 0  # the most methods in one of the latest lines
        self._tag_of: dict[Term, str] = {}
        self._unused_tags = _tags()

    def lines(self) -> list[Line]:
        self._tag_of, self._unused_tags, self.crowding = {}, _tags(), 0
        return self._argument(self._root, 0)

    def _argument(self, reason: Reason, depth: int) -> list[Line]:
        """Lines that end by establishing a claim which the reader has been told."""
        if reason.complete:
            return self._lemma(reason, depth)
        lines = self._prepare(reason, depth)
        if reason.branches and reason not in self.selection.merged:
            if reason.grounds:
                lines.append(Line(("We argue ", *self._because(reason), "."), "", depth))
            return lines + self._branches(reason.branches, depth)
        lead = "A contradiction follows" if reason.claim is FALSE else "This follows"
        lead = self._lead if reason is self._root else lead
        return [*lines, Line((f"{lead} ", *self._because(reason), "."), "", depth)]

    def _prepare(self, reason: Reason, depth: int) -> list[Line]:
        """The lines that this one cites, unless they stand above already."""
        basis, lines = self.selection.basis(reason), []
        for each in (*basis.background, *basis.cited):
            if not each.is_cited and self._shown(each) not in self._tag_of:
                lines += self._lemma(each, depth)
        return lines

    def _lemma(self, reason: Reason, depth: int) -> list[Line]:
        lines, shown = self._prepare(reason, depth), self._shown(reason)
        stated = "A contradiction" if shown is FALSE else inline(shown)
        if shown.size > 2 * LONGEST_FORMULA:
            stated = "A bound too long to print"
        if reason.complete:
            text: Text = *reason.words, "."
        elif reason.branches and not (reason.words or reason.grounds):
            text = stated, "."
        else:
            text = stated, ", ", *self._because(reason), "."
        tag = next(self._unused_tags)
        inside = self._branches(reason.branches, depth + 1)
        self._tag_of[shown] = tag
        if len(reason.branches) == 1 and not inside[0].tag:
            text += " ", *inside.pop(0).text
        return [*lines, Line(text, tag, depth), *inside]

    def _branches(self, branches: Sequence[Branch], depth: int) -> list[Line]:
        lines, several = [], len(branches) > 1
        for opening, body in branches:
            outside = dict(self._tag_of)
            first, *rest = self._argument(body, depth + several)
            self._tag_of = outside
            if first.tag or (rest and several):
                lines += [Line(opening, "", depth), first, *rest]
            else:
                lines += [replace(first, text=(*opening, " ", *first.text), depth=depth), *rest]
        return lines

    def _cite(self, reason: Reason) -> Text:
        return reason.words if reason.is_cited else (self._tag_of[self._shown(reason)],)

    def _operand(self, reason: Reason) -> Text:
        """Where a line states several facts, the one that is meant."""
        words = self._cite(reason)
        if reason.partial and self._shown(reason).size <= _LONGEST_ASIDE:
            return inline(self._shown(reason)), *(" of ", *words) * isinstance(words[0], Link)
        return words

    def _citations(self, reasons: Iterable[Reason]) -> list[Text]:
        return list(_ranged(sorted(dict.fromkeys(map(self._cite, reasons)), key=_place)))

    def _because(self, reason: Reason) -> Text:
        if reason.is_cited:
            return "from ", *reason.words
        basis = self.selection.basis(reason)
        cited, using = self._citations(basis.cited), list[Text]()
        longest = _LONGEST_ASIDE if cited else LONGEST_FORMULA / 2
        asides = [self._shown(each) for each in basis.asides if each.claim.size <= 3 * longest]
        asides = [each for each in asides if each.size <= longest and not is_obvious(each)]
        asides = [each for each in asides if reason.claim is not TRUE or not is_range(each)]
        asides = asides if len(asides) <= _MOST_ASIDES else []
        if reason.way is Way.EVIDENT:
            (words, asides), using = self._evident(reason), cited
        elif reason.way in (Way.NAMED, Way.MACHINE):
            words, using, asides = reason.words, cited, asides * (reason.way is Way.NAMED)
        elif not (words := self._sum(reason)):
            self.crowding = max(self.crowding, len(basis.methods))
            if not cited:
                cited, asides = [(inline(each),) for each in dict.fromkeys(asides)], []
            words = ("from ", *series(cited)) if cited else ()
            if basis.methods:
                words += " by " if cited else "by ", *series(basis.methods)
            words = words or ("from the ranges of the variables",)
        using += [*self._citations(basis.background), *((inline(each),) for each in asides)]
        using = [
            each for each in dict.fromkeys(using) if each[0] not in words or each[-1] not in words
        ]
        return (*words, ", using ", *series(using)) if using else words

    def _sum(self, reason: Reason) -> Text:
        """With its multipliers, or nothing if they would not help."""
        parts = self.selection.parts(reason) or []
        weights = [self._simplified(part.multiplier, reason.scope) for part in parts]
        factors = [[self._operand(each) for each in part.factors] for part in parts]
        repeats = len(set(map(tuple, factors))) < len(factors)
        if not parts or repeats or any(map(_is_unwieldy, weights)):
            return ()
        if len(parts) == len(factors[0]) == 1:
            if weights[0] is ONE or weights[0] is -ONE:  # only an equation takes the second
                return "from ", *self._cite(parts[0].factors[0])
            return "by multiplying ", *factors[0][0], " by ", inline(weights[0])
        terms = []
        for weight, cited in zip(weights, factors, strict=True):
            if weight is not ONE or cited[1:]:
                cited = [
                    (Maths(bracketed(each[0].box)), *each[1:])
                    if isinstance(each[0], Maths)
                    else each
                    for each in cited
                ]
            box = inline(weight).box
            scaled = (Maths(bracketed(box) if weight.op in (Op.ADD, Op.NEG) else box),)
            terms.append(_times(cited if weight is ONE else [scaled, *cited]))
        return "by adding " if terms[1:] else "from ", *series(terms)

    def _why_evident(self, reason: Reason) -> tuple[Text, list[Term]]:
        """How the claim simplifies, and the ranges that then settle it."""
        claim, scope = reason.claim, reason.scope
        if claim in scope.facts and not reason.grounds:
            return ("by assumption",), []
        words: Text = ("by simplifying and bounding term by term",)
        if claim.op in COMPARISONS:
            with suppress(TooLarge):
                if is_zero(scope.difference(claim)):
                    return ("as both sides simplify to the same expression",), []
            left, right = claim.args[:: -1 if claim.op in (Op.LT, Op.LE) else 1]
            gap = shortest(left - right, scope)
            sign = {Op.LT: Op.GT, Op.LE: Op.GE}.get(claim.op, claim.op)
            if gap.size < min(LONGEST_FORMULA / 2, claim.size - 1) and not is_range(claim):
                words = "as it reduces to ", inline(make(sign, self._spell(gap, scope), 0))
        cited = [fact for fact in scope.facts if any(fact is g.claim for g in reason.grounds)]
        ranges = [self._spell(fact, scope) for fact in ranges_behind(claim, scope, cited)]
        return words, [each for each in ranges if each.size <= _LONGEST_ASIDE]
