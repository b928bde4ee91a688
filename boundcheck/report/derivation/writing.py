"""Reasons as lines of prose. Minor ones are merged into those that use them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import count, product
from string import ascii_lowercase
from typing import Final

from boundcheck.logic.factoring import factor, is_zero
from boundcheck.logic.polynomials import TooLarge
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import COMPARISONS, FALSE, ONE, ZERO, Op, Term, make
from boundcheck.report.derivation.context import is_range, ranges_behind
from boundcheck.report.derivation.reading import LONGEST_FORMULA
from boundcheck.report.derivation.reasons import Branch, Part, Reason, Way, all_reasons
from boundcheck.report.maths.boxes import Atom, Role, bracketed, row
from boundcheck.report.model import Line, Maths, Text, inline, series
from boundcheck.search.prove.writing import term_of, term_of_product

MOST_LINES: Final = 10
_LONGEST_MULTIPLIER: Final = 16
_LONGEST_ASIDE: Final = 12
_MOST_ASIDES: Final = 3
_MOST_PARTS: Final = 7
_TIMES: Final = Atom(Role.BINARY, "×")
_ADDING: Final = ("adding multiples",)

Spell = Callable[[Term, Scope], Term]


def write(root: Reason, spell: Spell, lead: str = "") -> list[Line]:
    """As many intermediate claims as fit in `MOST_LINES`, and more only if they are key ones.

    `lead` begins the last sentence, in place of "This follows".
    """
    writer = _Writer(root, spell, lead)
    lines = writer.lines()
    for reason in writer.dispensable():
        if len(lines) <= MOST_LINES:
            break
        if writer.merge(reason):
            lines = writer.lines()
    return lines


@dataclass
class _Gathered:
    """What a line rests on, once the reasons that have no line are seen through."""

    cited: dict[Reason, None] = field(default_factory=dict)
    background: dict[Reason, None] = field(default_factory=dict)
    methods: dict[Text, None] = field(default_factory=dict)
    asides: dict[Term, None] = field(default_factory=dict)
    seen: set[Reason] = field(default_factory=set)


def _is_restatement(reason: Reason) -> bool:
    factors = [factor for part in reason.parts for factor in part.factors]
    return reason.way is Way.SUM and sum(not _is_tacit(factor) for factor in factors) <= 1


def _is_tacit(reason: Reason) -> bool:
    return reason.way is Way.EVIDENT and not reason.grounds


def _is_sign(formula: Term) -> bool:
    return formula.op not in COMPARISONS or ZERO in formula.args


def _is_supposed(reason: Reason) -> bool:
    return reason.way is Way.SUPPOSED


def _capitalised(text: Text) -> Text:
    first, *rest = text
    return (first[0].upper() + first[1:] if isinstance(first, str) else first, *rest)


def _tags() -> Iterator[str]:
    for length in count(1):
        yield from ("(" + "".join(each) + ")" for each in product(ascii_lowercase, repeat=length))


class _Writer:
    def __init__(self, root: Reason, spell: Spell, lead: str) -> None:
        self._root, self._spell, self._lead = root, spell, lead
        self._shown = cache(lambda reason: spell(reason.claim, reason.scope))
        self._evident = cache(self._why_evident)
        self._multiplier = cache(self._simplified)
        self._reasons = list(all_reasons(root))
        # A line that ends an argument is always written, and need not repeat what it shows.
        self._endings = {root, *(b.body for reason in self._reasons for b in reason.branches)}
        self._merged: set[Reason] = set()
        self._tag_of: dict[Reason, str] = {}
        self._unused_tags = _tags()
        for reason in self._reasons:
            if self._is_minor(reason):
                self.merge(reason)
            for each in reason.background:
                if _is_sign(each.claim):
                    self.merge(each)
            if reason in self._endings and _is_restatement(reason):
                self._merge_restated(reason)

    # Choosing the lines

    def _is_minor(self, reason: Reason) -> bool:
        if reason.is_cited or reason.key:
            return False
        if reason.way is Way.EVIDENT or _is_restatement(reason):
            return not is_range(reason.claim) or _is_tacit(reason)
        if reason.way is Way.APPLIED and not reason.words:
            return reason.claim is FALSE or reason.claim.op is Op.AND
        return reason is not self._root and self._shown(reason).size > LONGEST_FORMULA

    def _merge_restated(self, ending: Reason) -> None:
        """Spare the reader a line that says the same as the next."""
        parts = self._parts(ending) or []
        if len(parts) == 1 and len(parts[0].factors) == 1:
            multiplier, (inner,) = parts[0]
            if inner.way is Way.SUM or not self._multiplier(multiplier, ending.scope).free:
                self.merge(inner)

    def dispensable(self) -> list[Reason]:
        """The reasons that have a line and could do without, least useful first."""
        found = [r for r in self._reasons if not (r.is_cited or r.key or r in self._merged)]
        plain = [reason for reason in found if not reason.branches and reason not in self._endings]
        plain.sort(key=lambda reason: (reason.way is Way.SUM, -self._shown(reason).size))
        return [*plain, *(reason for reason in found if reason.branches)]

    def merge(self, reason: Reason) -> bool:
        """A line within a branch rests on its assumption, and so cannot outlive the branch."""
        if reason.is_cited or reason.key:
            return False
        inside = {each for branch in reason.branches for each in all_reasons(branch.body)}
        if any(each.key for each in inside):
            return False
        self._merged |= {reason, *(each for each in inside if not each.is_cited)}
        return True

    # What a line rests on

    def _gather(self, reason: Reason, into: _Gathered, aside: bool = False) -> _Gathered:
        into.seen.add(reason)
        for child in reason.children if reason in self._merged else _grounds(reason):
            minor = aside or (child in reason.background and child not in reason.grounds)
            if child not in self._merged:
                (into.background if minor else into.cited)[child] = None
            elif child not in into.seen:
                self._gather(child, into, minor)
        if reason.branches and reason in self._merged:
            inside = {each for branch in reason.branches for each in all_reasons(branch.body)}
            own = {each for each in inside if _is_supposed(each)}
            into.cited = {each: None for each in into.cited if each not in own}
            into.background = {each: None for each in into.background if each not in own}
        if aside:
            return into
        if reason.way is Way.EVIDENT and reason.claim.op in COMPARISONS and reason.claim.free:
            if (shown := self._shown(reason)).size <= _LONGEST_ASIDE:
                into.asides[shown] = None
        elif reason.way is Way.SUM and not _is_restatement(reason):
            into.methods[_ADDING] = None
        elif reason.way is Way.NAMED and reason in self._merged:
            into.methods[_as_method(reason.words)] = None
        elif reason.way in (Way.APPLIED, Way.BRANCHES) and reason.words:
            into.methods[reason.words] = None
        return into

    def _parts(self, reason: Reason) -> list[Part] | None:
        """A sum in terms of lines, unless a merged reason of another kind is among its factors."""
        totals: dict[tuple[Reason, ...], Term] = {}
        for multiplier, factors in reason.parts:
            if all(map(_is_tacit, factors)):
                continue
            choices = [self._factor_parts(each) for each in factors]
            if any(choice is None for choice in choices):
                return None
            for chosen in product(*(choice or [] for choice in choices)):
                lines = tuple(each for part in chosen for each in part.factors)
                weight = make(Op.MUL, multiplier, *(part.multiplier for part in chosen))
                if lines:
                    totals[lines] = totals[lines] + weight if lines in totals else weight
                if len(totals) > _MOST_PARTS:
                    return None
        return [Part(weight, lines) for lines, weight in totals.items()]

    def _factor_parts(self, reason: Reason) -> list[Part] | None:
        if reason not in self._merged:
            return [Part(ONE, (reason,))]
        if _is_tacit(reason) and reason.claim.op in COMPARISONS:
            left, right = reason.claim.args
            return [Part(right - left if reason.claim.op in (Op.LT, Op.LE) else left - right, ())]
        return self._parts(reason) if reason.way is Way.SUM else None

    def _simplified(self, term: Term, scope: Scope) -> Term:
        """The shortest of a few spellings."""
        options = [term]
        with suppress(TooLarge):
            poly = scope.normal(term)
            options = [term_of(poly), term_of_product(*factor(poly))]
        return min((self._spell(each, scope) for each in options), key=lambda each: each.size)

    # Wording

    def _cite(self, reason: Reason, weighted: bool = False) -> Text:
        words = reason.words if reason.is_cited else (self._tag_of[reason],)
        if weighted and isinstance(words[0], Maths):
            return (Maths(bracketed(words[0].box)),)
        return words

    def _citations(self, reasons: Sequence[Reason]) -> list[Text]:
        return list(dict.fromkeys(map(self._cite, reasons)))

    def _sum(self, reason: Reason) -> Text | None:
        if not (parts := self._parts(reason)):
            return None
        weights = [self._multiplier(part.multiplier, reason.scope) for part in parts]
        if any(weight.size > _LONGEST_MULTIPLIER for weight in weights):
            return None
        if len(parts) == len(parts[0].factors) == 1:
            cited = self._cite(parts[0].factors[0])
            if weights[0] is ONE:
                return "from ", *cited
            return "by multiplying ", *cited, " by ", inline(weights[0])
        terms = []
        for weight, (_, factors) in zip(weights, parts, strict=True):
            weighted = weight is not ONE or len(factors) > 1
            text = series((self._cite(each, weighted) for each in factors), "\u00a0×\u00a0")
            if weight is not ONE:
                box = inline(weight).box
                text = Maths(row(bracketed(box) if weight.op is Op.ADD else box, _TIMES)), *text
            terms.append(text)
        return "by adding " if terms[1:] else "from ", *series(terms)

    def _why_evident(self, reason: Reason) -> tuple[Text, list[Term]]:
        """How the claim simplifies, and the ranges that then settle it."""
        claim, scope = reason.claim, reason.scope
        if claim in scope.facts and not reason.grounds:
            return ("by assumption",), []
        words: Text = ("by simplifying",)
        if claim.op in COMPARISONS:
            with suppress(TooLarge):
                poly = scope.difference(claim)
                if is_zero(poly):
                    return ("as both sides simplify to the same expression",), []
                gap = self._simplified(term_of(poly), scope)
                sign = {Op.LT: Op.GT, Op.LE: Op.GE}.get(claim.op, claim.op)
                if gap.size <= LONGEST_FORMULA / 2 and not is_range(claim):
                    words = "as it reduces to ", inline(make(sign, gap, 0))
        cited = [fact for fact in scope.facts if any(fact is g.claim for g in reason.grounds)]
        return words, [self._spell(fact, scope) for fact in ranges_behind(claim, scope, cited)]

    def _because(self, reason: Reason) -> Text:
        if reason.is_cited:
            return "from ", *reason.words
        found = self._gather(reason, _Gathered())
        cited = self._citations([*found.cited])
        asides = [*found.asides][:_MOST_ASIDES] if len(found.asides) <= _MOST_ASIDES else []
        methods = [*found.methods]
        if reason.way is Way.SUM and (words := self._sum(reason)) is not None:
            using = []
        elif reason.way is Way.EVIDENT:
            (words, asides), using = self._evident(reason), cited
        elif reason.way in (Way.NAMED, Way.MACHINE):
            words, using = reason.words, cited
        else:
            using = []
            words = ("from ", *series(cited)) if cited else ()
            if methods or not cited:
                words += " by " if cited else "by ", *series(methods or [("simplifying",)])
        using += [each for each in self._citations([*found.background]) if each not in cited]
        ranges: list[Text] = [(inline(each),) for each in asides if each.size <= _LONGEST_ASIDE]
        ranges = [each for each in ranges if each not in (*cited, *using)]
        if using + ranges:
            words += ", using ", *series(using + ranges)
        return words

    # Laying out

    def lines(self) -> list[Line]:
        self._tag_of, self._unused_tags = {}, _tags()
        return self._argument(self._root, 0)

    def _prepare(self, reason: Reason, depth: int) -> list[Line]:
        """The lines that this one cites, unless they stand above already."""
        found = self._gather(reason, _Gathered())
        lines = []
        for each in (*found.background, *found.cited):
            if not each.is_cited and each not in self._tag_of:
                lines += self._lemma(each, depth)
        return lines

    def _lemma(self, reason: Reason, depth: int) -> list[Line]:
        lines = self._prepare(reason, depth)
        shown = self._shown(reason)
        if reason.complete:
            text = (*reason.words, ".")
        else:
            stated = "A contradiction" if shown is FALSE else inline(shown)
            if shown.size > 2 * LONGEST_FORMULA:
                stated = "A long intermediate bound"
            opens = reason.branches and not reason.words and not reason.grounds
            text = (stated, ":") if opens else (stated, ", ", *self._because(reason), ".")
        tag = next(self._unused_tags)
        inside = self._branches(reason.branches, depth + 1)
        self._tag_of[reason] = tag
        if len(reason.branches) == 1:
            text, inside = (
                (*text, " ", *inside[0].text) if not inside[0].tag else text,
                inside[not inside[0].tag :],
            )
        return [*lines, Line(text, tag, depth), *inside]

    def _branches(self, branches: Sequence[Branch], depth: int) -> list[Line]:
        lines = []
        for opening, body in branches:
            outside = dict(self._tag_of)
            first, *rest = self._argument(body, depth + (len(branches) > 1))
            self._tag_of = outside
            if first.tag or (rest and len(branches) > 1):
                lines += [Line(opening, "", depth), first, *rest]
            else:
                lines += [replace(first, text=(*opening, " ", *first.text), depth=depth), *rest]
        return lines

    def _argument(self, reason: Reason, depth: int) -> list[Line]:
        """Lines that end by establishing a claim which the reader has been told."""
        if reason.is_cited:
            return [Line(("This follows ", *self._because(reason), "."), "", depth)]
        if reason.complete:
            return self._lemma(reason, depth)
        lines = self._prepare(reason, depth)
        if reason.branches and reason not in self._merged:
            if reason.grounds:
                lines.append(Line((*_capitalised(self._because(reason)), ":"), "", depth))
            return lines + self._branches(reason.branches, depth)
        lead = "A contradiction follows " if reason.claim is FALSE else "This follows "
        if reason is self._root and self._lead:
            lead = f"{self._lead} "
        return [*lines, Line((lead, *self._because(reason), "."), "", depth)]


def _grounds(reason: Reason) -> list[Reason]:
    bodies = {branch.body for branch in reason.branches}
    return [child for child in reason.children if child not in bodies]


def _as_method(words: Text) -> Text:
    first = words[0]
    if isinstance(first, str):
        first = first.replace("as ", "noting that ", 1) if first.startswith("as ") else first
        first = first.removeprefix("by ")
    return first, *words[1:]
