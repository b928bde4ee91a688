"""Which reasons get a line, and what a line rests on once the others are merged into it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product
from typing import Final

from boundcheck.logic.binders import OUTCOME
from boundcheck.logic.terms import COMPARISONS, FALSE, ONE, ZERO, Op, Term, make, subterms
from boundcheck.report.derivation.context import is_range
from boundcheck.report.derivation.reasons import LONGEST_FORMULA, Part, Reason, Way, all_reasons
from boundcheck.report.model import Text

_MOST_PARTS: Final = 7
_ADDING: Final = ("adding multiples",)


@dataclass
class Basis:
    """`asides` are evident comparisons, which have no line of their own."""

    cited: dict[Reason, None] = field(default_factory=dict)
    background: dict[Reason, None] = field(default_factory=dict)
    methods: dict[Text, None] = field(default_factory=dict)
    asides: dict[Reason, None] = field(default_factory=dict)
    seen: set[Reason] = field(default_factory=set)


def _is_tacit(reason: Reason) -> bool:
    return reason.way is Way.EVIDENT and not reason.grounds


def _is_restatement(reason: Reason) -> bool:
    factors = [factor for part in reason.parts for factor in part.factors]
    return reason.way is Way.SUM and sum(not _is_tacit(factor) for factor in factors) <= 1


def _is_sign(formula: Term) -> bool:
    return formula.op not in COMPARISONS or ZERO in formula.args


def is_obvious(formula: Term) -> bool:
    """Whether it only gives the sign of a product, which no reader needs to be told."""
    has_sums = any(part.op in (Op.ADD, Op.LN, Op.LOG2) for part in subterms(formula))
    return not formula.free or (ZERO in formula.args and not has_sums)


def _as_method(words: Text) -> Text:
    first = words[0]
    if isinstance(first, str):
        first = "noting that " + first[3:] if first.startswith("as ") else first.removeprefix("by ")
    return first, *words[1:]


class Selection:
    """At first only bookkeeping and overlong claims are `merged`."""

    def __init__(self, root: Reason, shown: Callable[[Reason], Term]) -> None:
        self._root, self._shown = root, shown
        self._reasons = list(all_reasons(root))
        # A line that ends an argument is always written, and need not repeat what it shows.
        self._endings = {root, *(b.body for reason in self._reasons for b in reason.branches)}
        self.merged: set[Reason] = set()
        for reason in self._reasons:
            if self._is_minor(reason):
                self.merge(reason)
            if reason.way is Way.MACHINE and not reason.branches:
                # A machine is offered much that it does not need.
                for each in all_reasons(reason):
                    self.merge(each)
            for each in reason.background:
                if _is_sign(each.claim):
                    self.merge(each)
            if reason in self._endings and _is_restatement(reason):
                self._merge_restated(reason)

    def _is_minor(self, reason: Reason) -> bool:
        if reason.is_cited or reason.key:
            return False
        if reason.claim.op is Op.NE and reason is not self._root:
            return True
        if reason.claim.op is Op.FORALL and reason.claim.args[0] is OUTCOME:
            return not any(each.way is Way.GIVEN for each in all_reasons(reason))
        if reason.way is Way.APPLIED and reason.claim.op is Op.IMPLIES:
            return True
        if reason.way is Way.EVIDENT or _is_restatement(reason):
            if not is_range(reason.claim) or _is_tacit(reason):
                return True
            return any(self._shown(each) is self._shown(reason) for each in reason.children)
        if reason.way is Way.APPLIED and not reason.words:
            return reason.claim is FALSE or reason.claim.op is Op.AND
        if reason.branches and all(self._is_immediate(branch.body) for branch in reason.branches):
            return len(reason.branches) > 1 or reason is not self._root
        return reason not in self._endings and self._shown(reason).size > LONGEST_FORMULA

    def _is_immediate(self, body: Reason) -> bool:
        """Whether a branch only restates what is given or supposed."""
        return all(
            each.is_cited or (each in self.merged and not each.words) for each in all_reasons(body)
        )

    def _merge_restated(self, ending: Reason) -> None:
        """Spare the reader a line that says the same as the next."""
        parts = self.parts(ending) or []
        if len(parts) == 1 and len(parts[0].factors) == 1:
            multiplier, (inner,) = parts[0]
            if inner.way is Way.SUM or not multiplier.free:
                self.merge(inner)

    def dispensable(self) -> list[Reason]:
        """The reasons that have a line and could do without, least useful first."""
        found = [r for r in self._reasons if not (r.is_cited or r.key or r in self.merged)]
        plain = [reason for reason in found if not reason.branches and reason not in self._endings]
        plain.sort(key=lambda reason: (reason.way is Way.SUM, -self._shown(reason).size))
        return [*plain, *(reason for reason in found if reason.branches)]

    def merge(self, reason: Reason) -> bool:
        """A line within a branch rests on its assumption, and so cannot outlive the branch."""
        inside = reason.inside
        if reason.is_cited or any(each.key for each in (reason, *inside)):
            return False
        self.merged = self.merged | {reason, *(each for each in inside if not each.is_cited)}
        return True

    def basis(self, reason: Reason) -> Basis:
        found = Basis()
        self._gather(reason, found, minor=False)
        return found

    def _gather(self, reason: Reason, into: Basis, minor: bool) -> None:
        into.seen.add(reason)
        bodies = set() if reason in self.merged else {branch.body for branch in reason.branches}
        for child in reason.children:
            is_minor = minor or child in reason.background or child.claim.op is Op.NE
            if child in bodies and child not in reason.grounds:
                continue
            if child not in self.merged:
                (into.background if is_minor else into.cited)[child] = None
            elif child not in into.seen:
                self._gather(child, into, is_minor)
        if reason in self.merged:
            for each in reason.inside:
                if each.way is Way.SUPPOSED:
                    into.cited.pop(each, None)
                    into.background.pop(each, None)
                into.asides.pop(each, None)
        if minor:
            return
        if reason.way is Way.EVIDENT and reason.claim.op in COMPARISONS:
            into.asides[reason] = None
        elif reason.way is Way.SUM and not _is_restatement(reason):
            into.methods[_ADDING] = None
        elif reason.way is Way.NAMED and reason in self.merged:
            into.methods[_as_method(reason.words)] = None
        elif reason.way in (Way.APPLIED, Way.BRANCHES) and reason.words:
            into.methods[reason.words] = None

    def parts(self, reason: Reason) -> list[Part] | None:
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
        if reason not in self.merged:
            return [Part(ONE, (reason,))]
        if _is_tacit(reason) and reason.claim.op in COMPARISONS:
            left, right = reason.claim.args
            return [Part(right - left if reason.claim.op in (Op.LT, Op.LE) else left - right, ())]
        return self.parts(reason) if reason.way is Way.SUM else None
