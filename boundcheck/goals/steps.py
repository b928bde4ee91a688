"""A lemma as steps: the goals that each must meet, and the facts that it then gives."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Final, NamedTuple

from boundcheck.goals.obligations import Obligation
from boundcheck.language.diagnostics import Span
from boundcheck.language.document import (
    Chance,
    Document,
    Example,
    Kind,
    Lemma,
    Link,
    Statement,
    Use,
)
from boundcheck.logic.binders import for_all, parameters, quantified, result_of
from boundcheck.logic.domains import defined, is_integer, requirements
from boundcheck.logic.finiteness import asserted, claimed, provided, written_finite
from boundcheck.logic.goal import Goal, Hidden
from boundcheck.logic.hints import Hint
from boundcheck.logic.printing import show
from boundcheck.logic.terms import (
    SCALARS,
    TRUE,
    ZERO,
    Op,
    Sort,
    Term,
    apply,
    equal,
    function_of,
    join,
    make,
    substitute,
    subterms,
)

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
    may_fail: bool = False  # it is an event, with a probability
    taken_by: StepId | None = None  # the `use` that takes this event over from another lemma
    price: Term = ZERO  # the probability with which its line's events may fail, in all


@dataclass(frozen=True, slots=True)
class Fact:
    """Holds under the premises of the steps below, provided that all of `needs` are proved.

    One that is `sure` needs no event. With `hidden`, it is a fact only once it is `settled` with
    the constants that the last of `needs` found.
    """

    formula: Term
    needs: tuple[StepId, ...]
    sure: bool = True
    hidden: Hidden | None = None

    def settled(self, constants: Mapping[Term, Term]) -> Term:
        if self.hidden is None:
            return self.formula
        values = {
            function_of(place): quantified(Op.LAMBDA, self.hidden.depends, constants[name])
            for name, place in _places(self.hidden).items()
        }
        return substitute(self.formula, values)


def _places(hidden: Hidden) -> dict[Term, Term]:
    """A constant as a function of what it depends on, so that a `use` binds those too."""
    return {name: apply(f"<{name.name}>", hidden.depends) for name in hidden.unknowns}


def _claim(link: Link) -> Term:
    """A link need only hold where its expectations are finite, unless that is part of the point.

    It is for a budget, whose reader does not see the prices, and where a constant is sought that
    could make an expectation infinite.
    """
    claim = claimed(link.formula)
    if link.hidden:
        means = (part for part in subterms(claim) if part.op is Op.FINITE)
        if any(not mean.free.isdisjoint(link.hidden.unknowns) for mean in means):
            return asserted(link.formula)
    return asserted(link.formula) if link.is_budget else claim


def _conclusion(link: Link) -> Term:
    return substitute(_claim(link), _places(link.hidden)) if link.hidden else _claim(link)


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
    needs: tuple[StepId, ...] = ()  # these vouch for a budget's prices, or for events taken over

    def unfounded(self, unproved: Collection[StepId]) -> dict[Term, StepId]:
        """The premises that stand only through one of these `use` steps, each with its step.

        Another lemma cites an event under its own premises, which may not hold here. A `use`
        does not found its own events in time to meet its premises with them.
        """
        if not unproved:
            return {}
        open_uses = {*unproved, self.id}
        founded = {each.formula for each in self.premises if each.taken_by not in open_uses}
        return {
            each.formula: each.taken_by
            for each in self.premises
            if each.taken_by and each.taken_by in unproved and each.formula not in founded
        }


def premises_of(lemma: Lemma) -> list[Premise]:
    """All of a lemma's premises, wherever they stand."""
    takers = _takers(lemma)
    return [
        Premise(
            asserted(link.formula),
            line.kind,
            link.statement,
            link.span,
            line.reason,
            link.consts | line.chance.consts if line.chance else link.consts,
            line.chance is not None,
            takers.get(line.span),
            line.chance.total if line.chance else ZERO,
        )
        for line in lemma.lines
        if isinstance(line, Statement) and line.kind in _PREMISE_KINDS
        for link in line.links
    ]


def _takers(lemma: Lemma) -> dict[Span, StepId]:
    """Each `use` that takes over events, by the span that it shares with their lines."""
    return {
        line.span: StepId(lemma.name, position)
        for position, line in enumerate(lemma.lines)
        if isinstance(line, Use) and line.chance
    }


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
        self._vouching = tuple(_vouching(lemma, document))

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

    def _sure(self, claim: Term, about: str = "") -> Obligation:
        certain = tuple(premise.formula for premise in self._above if not premise.may_fail)
        return Obligation(Goal(self._lemma.variables, certain, claim), about, sure=True)

    def _is_probability(self, chance: Chance) -> Obligation:
        return self._sure(claimed(chance.sound), "its probability is at most 1")

    def _definedness(self, formula: Term, about: str) -> Obligation:
        return Obligation(self._goal(defined(formula)), about, defines=formula)

    def _vouching_above(self, here: StepId) -> tuple[StepId, ...]:
        return tuple(step for position, step in self._vouching if position < here.line)

    def _links(self, here: StepId, line: Statement) -> Iterator[Step]:
        trusted = line.kind in _PREMISE_KINDS
        for index, link in enumerate(line.links):
            step_id = here._replace(link=index)
            if trusted:
                obligations = [self._definedness(asserted(link.formula), "it is defined")]
            elif link.is_budget:
                obligations = [self._sure(_claim(link))]
            else:
                obligations = [Obligation(self._goal(_claim(link)), hidden=link.hidden)]
            if line.chance and line.chance.sound is not TRUE and index == 0:
                obligations.append(self._is_probability(line.chance))
            sure = link.is_budget or not any(premise.may_fail for premise in self._above)
            fact = Fact(_conclusion(link), (step_id,), sure, link.hidden)
            is_fact = line.kind in (Kind.HAVE, Kind.SHOW)
            yield Step(
                step_id,
                line.kind,
                link.statement,
                link.span,
                self._above,
                tuple(obligations),
                gives=(fact,) if is_fact else (),
                label=link.label or line.label,
                reason=line.reason,
                hints=line.hints,
                needs=self._vouching_above(here) if link.is_budget else (),
            )
            if trusted:
                self._admit(1)

    def _use(self, here: StepId, use: Use) -> Step:
        used = self._document.lemma(use.lemma)
        if set(use.bindings) != set(used.variables):
            raise ValueError(f"`use {used.name}` must bind exactly that lemma's variables")
        use, finite = _where_finite(use)
        premises = premises_of(used)
        given = self._formulas
        if taken := sum(premise.taken_by == here for premise in self._above):
            # Its events are cited just above. They must not help to meet its other premises.
            given = given[:-taken]
            premises = [premise for premise in premises if not premise.may_fail]
        conclusions = {
            StepId(used.name, position, index): link
            for position, line in enumerate(used.lines)
            if isinstance(line, Statement) and line.kind is Kind.SHOW
            for index, link in enumerate(line.links)
        }
        needed = [
            Obligation(
                Goal(self._lemma.variables, given, provided(finite, claim)),
                about,
                defines=None if defines is None else provided(finite, defines),
            )
            for claim, about, defines in _demands(use, premises, [*conclusions.values()])
            if claim is not TRUE
        ]
        if use.chance is not None:
            needed.append(self._is_probability(use.chance))
            needed += [
                Obligation(self._goal(claim), about)
                for claim, about in _events_in_full(use, used)
                if claim not in self._formulas
            ]
        # The other lemma's budget needs none of its own events, but its premises may need ours.
        events = [premise.may_fail for premise in self._above]
        gives = tuple(
            Fact(
                provided(finite, use.here(_conclusion(link))),
                (here, source),
                not any(events[: len(given)] if link.is_budget else events),
                link.hidden,
            )
            for source, link in conclusions.items()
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
            needs=tuple(_takers(used).values()) if use.chance else (),
        )

    def _example(self, here: StepId, example: Example) -> Step:
        values = ", ".join(f"{name.name} = {show(value)}" for name, value in example.point.items())
        obligation = Obligation(self._goal(TRUE), "it meets the premises", point=example.point)
        return Step(here, EXAMPLE, values, example.span, self._above, (obligation,))


def _pricing(lemma: Lemma) -> Iterator[StepId]:
    """The steps which show that the lemma's events cost what its lines say they do."""
    for position, line in enumerate(lemma.lines):
        if isinstance(line, Use) and line.chance:
            yield StepId(lemma.name, position)
            yield StepId(lemma.name, position + 1)  # the line that checks its price
        elif isinstance(line, Statement) and line.chance:
            yield from (StepId(lemma.name, position, index) for index in range(len(line.links)))


def _vouching(lemma: Lemma, document: Document) -> Iterator[tuple[int, StepId]]:
    """What a budget below each line needs. A `use` takes the other lemma's prices as they stand."""
    for step in _pricing(lemma):
        yield step.line, step
        if isinstance(line := lemma.lines[step.line], Use):
            yield from ((step.line, source) for source in _pricing(document.lemma(line.lemma)))


def _where_finite(use: Use) -> tuple[Use, list[Term]]:
    """A `use` applies where the expectations in its arguments are finite.

    This gives it a narrower range, and returns the conditions that do not vary over that. One that
    takes over events applies everywhere, and so must show that they are finite.
    """
    each = [(bound, asserted(guard)) for bound, guard in use.each]
    conditions = [] if use.chance else written_finite(*use.bindings.values())
    varying = [c for c in conditions if not c.free.isdisjoint(dict(each))]
    if varying:
        each[-1] = each[-1][0], join(Op.AND, [each[-1][1], *varying])
    return replace(use, each=tuple(each)), [c for c in conditions if c not in varying]


def _takes_formulas(use: Use) -> bool:
    """A function's value may drop an argument, or be undefined where the function was not."""
    return any(argument.op is Op.LAMBDA for argument in use.bindings.values())


def _events_in_full(use: Use, used: Lemma) -> Iterator[tuple[Term, str]]:
    """The events taken over, with what they say of any argument that a function drops.

    The other lemma may rely on that argument's being defined, and its expectations finite.
    """
    for event in premises_of(used) if _takes_formulas(use) else ():
        if event.may_fail:
            formula = substitute(event.formula, use.bindings)
            kept = {need.condition for need in requirements(formula)}
            needs = (substitute(n.condition, use.bindings) for n in requirements(event.formula))
            in_full = join(Op.AND, [*(need for need in needs if need not in kept), formula])
            yield use.throughout(in_full), f"{used.name} needs all of {event.statement}"


def _demands(
    use: Use, premises: list[Premise], conclusions: list[Link]
) -> Iterator[tuple[Term, str, Term | None]]:
    """What a `use` must show: each claim, its purpose, and any formula that it says is defined."""

    def definedness(formula: Term, about: str) -> tuple[Term, str, Term]:
        return defined(formula), about, formula

    if use.each:
        yield definedness(use.throughout(TRUE), "the range is defined")
    for condition in written_finite(*use.bindings.values()) if use.chance else ():
        yield use.throughout(condition), "the expectations in its arguments are finite", None
    for parameter, argument in use.bindings.items():
        about = f"the argument for {parameter.name} is"
        if parameter.sort in SCALARS:
            formula = argument if argument.sort is Sort.BOOL else equal(argument, argument)
            yield definedness(use.throughout(formula), f"{about} defined")
        if parameter.sort in (Sort.INT, Sort.INT_FUNCTION) and argument.sort is not parameter.sort:
            whole = quantified(Op.FORALL, [*parameters(argument)], is_integer(result_of(argument)))
            yield use.throughout(whole), f"{about} an integer", None
    has_formulas = _takes_formulas(use)
    for premise in premises:
        formula = premise.formula
        if has_formulas and defined(formula) is not TRUE:
            formula = make(Op.AND, defined(formula), formula)
        yield use.here(formula), f"{use.lemma} needs {premise.statement}", None
    functions = (argument for argument in use.bindings.values() if argument.op is Op.LAMBDA)
    may_be_partial = any(defined(function) is not TRUE for function in functions)
    for link in conclusions if may_be_partial else ():
        formula = _claim(link)
        for name in link.hidden.unknowns if link.hidden else ():
            is_constant = link.hidden and name is link.hidden.constant
            formula = for_all(name, name > 0 if is_constant else name >= 0, formula)
        # The other lemma shows what its own formula needs.
        shown = {substitute(need.condition, use.bindings) for need in requirements(formula)}
        formula = substitute(formula, use.bindings)
        new = [need.condition for need in requirements(formula) if need.condition not in shown]
        if new:
            about = f"{link.statement} is defined"
            yield use.throughout(join(Op.AND, new)), about, use.throughout(formula)
