"""A lemma as steps: the goals that each must meet, and the facts that it then gives."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final, NamedTuple

from boundcheck.goals.obligations import Obligation
from boundcheck.language.diagnostics import Span
from boundcheck.language.document import Document, Example, Kind, Lemma, Statement, Use
from boundcheck.logic.domains import defined, is_integer
from boundcheck.logic.goal import Goal
from boundcheck.logic.hints import Hint
from boundcheck.logic.printing import show
from boundcheck.logic.terms import TRUE, Sort, Term, equal, substitute

EXAMPLE: Final = "example"
_PREMISE_KINDS: Final = (Kind.ASSUME, Kind.CITE, Kind.UNCHECKED)


class StepId(NamedTuple):
    """A link of a line of a lemma, by position."""

    lemma: str
    line: int
    link: int = 0


@dataclass(frozen=True, slots=True)
class Premise:
    """One link of an `assume`, `cite` or `unchecked` line."""

    formula: Term
    kind: str
    statement: str
    span: Span
    reason: str = ""
    consts: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Fact:
    """Holds under the premises of the steps below, provided that all of `needs` are proved."""

    formula: Term
    needs: tuple[StepId, ...]


@dataclass(frozen=True, slots=True)
class Step:
    """What is reported as one verdict. It is proved when all of its obligations are."""

    id: StepId
    kind: str
    statement: str
    span: Span
    premises: tuple[Premise, ...]
    obligations: tuple[Obligation, ...]
    gives: tuple[Fact, ...] = ()
    label: str = ""
    reason: str = ""
    hints: tuple[Hint, ...] = ()
    uses: str = ""  # the lemma that a `use` applies


def premises_of(lemma: Lemma) -> list[Premise]:
    """All of a lemma's premises, wherever they stand."""
    return [
        Premise(link.formula, line.kind, link.statement, link.span, line.reason, link.consts)
        for line in lemma.lines
        if isinstance(line, Statement) and line.kind in _PREMISE_KINDS
        for link in line.links
    ]


def steps_of(lemma: Lemma, document: Document) -> list[list[Step]]:
    """The steps of each line that has any, in the order of the lines."""
    if lemma.diagnostics:
        raise ValueError(f"lemma {lemma.name} was not read in full")
    planner = _Planner(lemma, document)
    examples = list(enumerate(lemma.examples, start=len(lemma.lines)))
    lines = []
    for position, line in enumerate(lemma.lines):
        # An example must meet every assumption, even one that is written below it.
        while line.kind is not Kind.ASSUME and examples:
            if examples[0][1].span.line > line.span.line:
                break
            lines.append(planner.plan(*examples.pop(0)))
        lines.append(planner.plan(position, line))
    lines += [planner.plan(*example) for example in examples]
    return [steps for steps in lines if steps]


class _Planner:
    """Walks down a lemma, knowing the premises that stand above the current line."""

    def __init__(self, lemma: Lemma, document: Document) -> None:
        self._lemma, self._document = lemma, document
        self._all_premises = tuple(premises_of(lemma))
        self._above: tuple[Premise, ...] = ()
        self._formulas: tuple[Term, ...] = ()

    def plan(self, position: int, line: Statement | Use | Example) -> list[Step]:
        here = StepId(self._lemma.name, position)
        match line:
            case Example():
                return [self._example(here, line)]
            case Use():
                return [self._use(here, line)]
            case Statement(kind=Kind.ASSUME):
                self._admit(len(line.links))
                return []
            case Statement():
                return list(self._links(here, line))

    def _admit(self, count: int) -> None:
        self._above = self._all_premises[: len(self._above) + count]
        self._formulas = tuple(premise.formula for premise in self._above)

    def _goal(self, claim: Term) -> Goal:
        return Goal(self._lemma.variables, self._formulas, claim)

    def _definedness(self, formula: Term, about: str) -> Obligation:
        return Obligation(self._goal(defined(formula)), about, defines=formula)

    def _links(self, here: StepId, line: Statement) -> Iterator[Step]:
        trusted = line.kind in _PREMISE_KINDS
        for index, link in enumerate(line.links):
            step_id = here._replace(link=index)
            if trusted:
                obligation = self._definedness(link.formula, "it is defined")
            else:
                obligation = Obligation(self._goal(link.formula))
            is_fact = line.kind in (Kind.HAVE, Kind.SHOW)
            yield Step(
                step_id,
                line.kind,
                link.statement,
                link.span,
                self._above,
                (obligation,),
                gives=(Fact(link.formula, (step_id,)),) if is_fact else (),
                label=link.label or line.label,
                reason=line.reason,
                hints=line.hints,
            )
            if trusted:
                self._admit(1)

    def _use(self, here: StepId, use: Use) -> Step:
        used = self._document.lemma(use.lemma)
        if set(use.bindings) != set(used.variables):
            raise ValueError(f"`use {used.name}` must bind exactly that lemma's variables")
        obligations = []
        for parameter, argument in use.bindings.items():
            about = f"the argument for {parameter.name} is"
            formula = argument if argument.sort is Sort.BOOL else equal(argument, argument)
            obligations.append(self._definedness(formula, f"{about} defined"))
            if parameter.sort is Sort.INT:
                obligations.append(
                    Obligation(self._goal(is_integer(argument)), f"{about} an integer")
                )
        for premise in premises_of(used):
            claim = substitute(premise.formula, use.bindings)
            about = f"{used.name} needs {premise.statement}"
            obligations.append(Obligation(self._goal(claim), about))
        needed = [each for each in obligations if each.goal.claim is not TRUE]
        gives = tuple(
            Fact(substitute(link.formula, use.bindings), (here, StepId(used.name, position, index)))
            for position, line in enumerate(used.lines)
            if isinstance(line, Statement) and line.kind is Kind.SHOW
            for index, link in enumerate(line.links)
        )
        return Step(
            here,
            Kind.USE,
            use.text.removeprefix("use").lstrip(),
            use.span,
            self._above,
            tuple(needed) or (Obligation(self._goal(TRUE)),),
            gives,
            label=use.label,
            uses=used.name,
        )

    def _example(self, here: StepId, example: Example) -> Step:
        values = ", ".join(f"{name.name} = {show(value)}" for name, value in example.point.items())
        obligation = Obligation(self._goal(TRUE), "it meets the premises", point=example.point)
        return Step(here, EXAMPLE, values, example.span, self._above, (obligation,))
