"""A lemma as it is typeset: its hypotheses and steps, numbered, each with its derivation."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Final

from boundcheck.goals.steps import EXAMPLE, StepId
from boundcheck.goals.verdicts import Verdict
from boundcheck.language import document
from boundcheck.language.document import Kind, Statement, Use
from boundcheck.language.restating import restated
from boundcheck.logic.formulas import conjuncts
from boundcheck.logic.terms import COMPARISONS, Op, Sort, Term, equal, join, variable
from boundcheck.report import evidence
from boundcheck.report.catalogue import Catalogue
from boundcheck.report.derivation.batches import derivations
from boundcheck.report.derivation.context import is_range
from boundcheck.report.derivation.notation import Notation
from boundcheck.report.derivation.steps import Request, request
from boundcheck.report.derivation.writing import Derivation
from boundcheck.report.maths.boxes import row
from boundcheck.report.maths.layout import ELLIPSIS, is_chain, relation, typeset
from boundcheck.report.memory import Memory
from boundcheck.report.model import (
    Block,
    Claim,
    Code,
    Entry,
    Figure,
    Line,
    Link,
    Maths,
    Paragraph,
    Text,
    displayed,
    inline,
    series,
)
from boundcheck.report.plots import slack_figures
from boundcheck.report.statements import definition, stated
from boundcheck.run.explain import outcome
from boundcheck.run.results import LemmaResult, StepResult
from boundcheck.run.settings import Settings

_LONGEST_UNNUMBERED: Final = 7  # symbols, of a hypothesis that is cited by repeating it
_MOST_VALUES: Final = 12  # of an example that is worth printing


def _chains(links: Sequence[document.Link]) -> list[list[document.Link]]:
    chains: list[list[document.Link]] = []
    for link in links:
        if not chains or not _continues(chains[-1][-1].written, link.written):
            chains.append([])
        chains[-1].append(link)
    return chains


def _continues(first: Term | None, second: Term) -> bool:
    return first is not None and is_chain([first, second]) and bool(second.args[0].free)


def _continuation(link: Term) -> Maths:
    return Maths(row(ELLIPSIS, relation(link.op), typeset(link.args[1])))


def _whole(chain: Sequence[document.Link]) -> Maths:
    return displayed(join(Op.AND, [link.written for link in chain]))


def _bindings(use: Use) -> Iterator[document.Link]:
    """The numbers that do not keep their names. Each has the name as its `statement`."""
    for name, value in use.bindings.items():
        written = (use.written or use).bindings[name]
        if name.sort in (Sort.REAL, Sort.INT) and (written.args or written.name != name.name):
            yield document.Link(value, written, name.name, use.span)


class Exposition:
    """`blocks` is the lemma's body. `places` and `statements` let other sections cite its steps.

    `expound` adds a derivation to the lines of each step that has one of the `requests`.
    Figures are kept in `plots`, and without that there are none.
    """

    def __init__(self, result: LemmaResult, catalogue: Catalogue, plots: Memory | None) -> None:
        self.result, self._catalogue, self._plots = result, catalogue, plots
        self._steps: dict[int, list[StepResult]] = defaultdict(list)
        for step in result.steps:
            self._steps[step.step.id.line].append(step)
        uses = {n: line for n, line in enumerate(result.lemma.lines) if isinstance(line, Use)}
        self._uses_at = {use.span: use for use in uses.values()}
        self._given = {
            n: list(self._conclusions(use, self._steps[n][0])) for n, use in uses.items()
        }
        quoted = [link for n, use in uses.items() for link in (*self._given[n], *_bindings(use))]
        self.notation = Notation(result.lemma, catalogue.definitions(result), quoted)
        self.places: dict[StepId, Link] = {}
        self.statements: dict[StepId, Text] = {}
        self.requests: list[tuple[Request, list[Line]]] = []
        self.derivations: list[Derivation] = []
        self._citations: dict[Term, Text] = {}
        self._numbered = 0
        self.blocks = list(self._blocks())

    def entry(self) -> Entry:
        result, catalogue = self.result, self._catalogue
        span = result.lemma.span
        source: Text = (Code(f"{catalogue.file(span)}:{span.line}"),)
        source = (Code(result.name), ", ", *source) if result.lemma.title else source
        keywords = {outcome(step) for step in result.steps} & {
            "erratum",
            "cited",
            "unchecked",
            "unknown",
        }
        keywords |= (
            {"failed"} if any(outcome(s) not in evidence.TONES for s in result.steps) else set()
        )
        keywords |= {"z3"} if any(step.needs_solver for step in result.steps) else set()
        title, standing = result.lemma.title or result.name, catalogue.standing(result)
        return Entry(
            title,
            catalogue.anchor(result),
            standing,
            source,
            self.blocks,
            ["lemma", *sorted(keywords)],
        )

    def inherited_from(self, step: StepResult) -> LemmaResult | None:
        """The lemma that cites this premise, if only a `use` of it brings the premise here."""
        use = self._uses_at.get(step.step.span) if step.kind != Kind.USE else None
        return None if use is None else self._catalogue.used(self.result, use.lemma)

    def plot(self, step: StepResult) -> tuple[Figure, ...]:
        return () if self._plots is None else slack_figures(step, self._plots)

    def _blocks(self) -> Iterator[Block]:
        lemma = self.result.lemma
        asides: list[tuple[int, Block]] = [
            *((note.span.line, Paragraph((note.text,), aside=True)) for note in lemma.notes),
            *((let.span.line, Claim(("Let ", definition(let), "."))) for let in lemma.lets),
        ]
        asides.sort(key=lambda aside: aside[0])
        opening = list(self._opening())
        for position, line in enumerate(lemma.lines):
            while asides and asides[0][0] < line.span.line:
                yield asides.pop(0)[1]
            yield from opening
            opening = []
            if isinstance(line, Use):
                yield from self._use(line, self._steps[position][0], self._given[position])
            elif line.kind is Kind.ASSUME:
                yield from self._assumptions(line)
            else:
                yield from self._statement(line, self._steps[position])
        yield from (*opening, *(block for _, block in asides))
        for step in self.result.steps:
            if step.kind == EXAMPLE:
                point = step.step.obligations[0].point or {}
                text: Text = "Example: ", *evidence.assignments(point)
                if step.ok and len(point) > _MOST_VALUES:
                    text = (f"The example on line {step.line} meets the premises.",)
                yield self._step(step, text, [])
        if unused := [(Code(premise.statement),) for premise in self.result.unused or ()]:
            yield Paragraph(("It is still proved without ", *series(unused), "."), aside=True)
        if users := series(
            (self._catalogue.link(each),) for each in self._catalogue.users(self.result)
        ):
            yield Paragraph(("Used by ", *users, "."), aside=True)

    def _opening(self) -> Iterator[Claim]:
        """The short hypotheses, all in one sentence."""
        lemma = self.result.lemma
        chains = [
            chain
            for line in lemma.lines
            if isinstance(line, Statement) and line.kind is Kind.ASSUME
            for chain in _chains(line.links)
            if self._is_short(line, chain)
        ]
        for link in [link for chain in chains for link in chain]:
            self._note(link.formula, (inline(link.written),), skip_ranges=True)
        text: Text = ()
        if integers := [(inline(name),) for name in lemma.variables if name.sort is Sort.INT]:
            text += (
                "Let ",
                *series(integers),
                " be integers. " if integers[1:] else " be an integer. ",
            )
        if chains:
            text += "Assume ", *series((_whole(chain),) for chain in chains), "."
        if text:
            yield Claim(text)

    @staticmethod
    def _is_short(line: Statement, chain: Sequence[document.Link]) -> bool:
        return not line.label and all(
            link.written.size <= _LONGEST_UNNUMBERED and link.written.op in COMPARISONS
            for link in chain
        )

    def _assumptions(self, line: Statement) -> Iterator[Claim]:
        for chain in _chains(line.links):
            if not self._is_short(line, chain):
                place = self._next_place()
                for link in chain:
                    self._note(link.formula, (place,), skip_ranges=True)
                text = "Assume ", _whole(chain), *_labelled(line.label or chain[0].label)
                yield Claim(text, place.text, place.anchor)

    def _statement(self, line: Statement, steps: Sequence[StepResult]) -> Iterator[Block]:
        previous = None
        if line.span in self._uses_at:  # nobody wrote it as it stands
            links = (replace(link, written=self._inherited(link)) for link in line.links)
            line = replace(line, links=tuple(links))
        for link, step in zip(line.links, steps, strict=True):
            text = self.statements[step.step.id] = stated(link, line)
            if previous and _continues(previous.written, link.written) and not link.hidden:
                text = (_continuation(link.written),)
            is_last = link is line.links[-1]
            text += _labelled(link.label or (line.label if is_last else ""))
            if line.kind is Kind.SHOW and previous is None and not link.is_budget:
                text = "Then ", *text
            facts = [] if line.kind is Kind.ERRATUM else [link.formula]
            yield self._step(step, text, facts)
            if step.verdict is Verdict.PROVED:
                yield from self.plot(step)
            previous = link

    def _inherited(self, link: document.Link) -> Term:
        return self.notation.spell(link.formula) if link.is_budget else self.notation.shown(link)

    def _conclusions(self, use: Use, step: StepResult) -> Iterator[document.Link]:
        used = self._catalogue.used(self.result, use.lemma)
        for fact in step.step.gives:
            source, written = fact.needs[-1], fact.formula
            if used is not None and isinstance(line := used.lemma.lines[source.line], Statement):
                written = restated(line.links[source.link], used.lemma, use)
            if fact.hidden is None:
                yield document.Link(fact.formula, written, "", use.span)

    def _use(
        self, use: Use, step: StepResult, conclusions: Sequence[document.Link]
    ) -> Iterator[Claim]:
        """One conclusion shares the line. Several have a number each."""
        used = self._catalogue.used(self.result, use.lemma)
        text: Text = "By ", Code(use.lemma) if used is None else self._catalogue.link(used)
        bindings = [
            (inline(equal(variable(each.statement), self.notation.shown(each))),)
            for each in _bindings(use)
        ]
        text += (" with ", *series(bindings)) if bindings else ()
        self.statements[step.step.id] = text
        given = {each.formula: self.notation.shown(each) for each in conclusions}
        if len(given) == 1:
            text += ": ", *map(displayed, given.values())
        yield self._step(step, text + _labelled(use.label), [*given] * (len(given) == 1))
        previous = None
        for formula, written in given.items() if len(given) > 1 else ():
            self._note(formula, (place := self._next_place(),))
            text = (
                (_continuation(written),)
                if _continues(previous, written)
                else (displayed(written),)
            )
            yield Claim(
                text if previous is not None else ("It gives ", *text), place.text, place.anchor
            )
            previous = written

    def _step(self, step: StepResult, text: Text, facts: Sequence[Term]) -> Claim:
        place = self.places[step.step.id] = self._next_place()
        self.statements.setdefault(step.step.id, text)
        lines = [Line(each) for each in evidence.remarks(step, self.notation)]
        if (
            step.step.reason
            and step.step.id.link == 0
            and (source := self.inherited_from(step)) is not None
        ):
            lines[0] = Line(("A premise of ", self._catalogue.link(source), "."))
        derived = step.kind in (Kind.HAVE, Kind.SHOW, Kind.USE, Kind.ERRATUM)
        if derived and step.verdict is Verdict.PROVED:
            self.requests.append((request(step, self.notation, self._citations), lines))
        for formula in facts:
            self._note(formula, (place,))
        return Claim(text, place.text, place.anchor, evidence.mark(step), lines)

    def _next_place(self) -> Link:
        self._numbered += 1
        return Link(
            f"({self._numbered})", f"{self._catalogue.anchor(self.result)}-{self._numbered}"
        )

    def _note(self, formula: Term, citation: Text, skip_ranges: bool = False) -> None:
        for part in conjuncts(formula):
            if not (skip_ranges and is_range(part)):
                self._citations.setdefault(part, citation)


def expound(
    results: Sequence[LemmaResult], catalogue: Catalogue, settings: Settings, plots: bool = True
) -> list[Exposition]:
    memory, lemmas = Memory(settings.cache), list[Exposition]()

    def requests() -> Iterator[Request]:
        for result in results:
            lemmas.append(Exposition(result, catalogue, memory if plots else None))
            yield from (each for each, _ in lemmas[-1].requests)

    made = derivations(requests(), memory, settings.workers)
    for lemma in lemmas:
        for each, lines in lemma.requests:
            lemma.derivations.append(made[each.key])
            lines += made[each.key].lines
    return lemmas


def _labelled(label: str) -> Text:
    return ("\u2003", Code(label)) if label else ()
