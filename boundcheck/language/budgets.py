"""Failure probabilities: what a line spends, and what a `use` takes over from another lemma."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from graphlib import TopologicalSorter

from boundcheck.language.binders import Range, for_each
from boundcheck.language.constants import Clauses, in_regime
from boundcheck.language.diagnostics import Diagnostic, error
from boundcheck.language.document import Chance, Kind, Lemma, Line, Link, Statement, Use
from boundcheck.language.elaboration import Namespace
from boundcheck.language.meanings import Meaning, combined
from boundcheck.language.restating import restated
from boundcheck.language.syntax import Node
from boundcheck.logic.binders import OUTCOME
from boundcheck.logic.printing import show
from boundcheck.logic.terms import ONE, TRUE, ZERO, Op, Term, join, substitute


def failure_of(probability: Node, namespace: Namespace) -> Meaning:
    """δ, for the probability 1 - δ."""

    def complement(term: Term) -> Term:
        if term.op is Op.ADD and term.args[0] is ONE:
            return join(Op.ADD, [t.args[0] if t.op is Op.NEG else -t for t in term.args[1:]])
        return 1 - term

    failure = combined(complement, namespace.term(probability))
    if OUTCOME in failure.term.free:
        raise error(namespace.span(probability), "a probability cannot be random")
    return failure


def chance_of(probability: Node, ranges: Sequence[Range], namespace: Namespace) -> Chance:
    """The union bound over the ranges."""
    total = each = failure_of(probability, namespace)
    for over in reversed(ranges):
        if over.limits is None:
            message = "failure probabilities are added up over integers alone"
            hint = "write `for each k from 1 to n`; a `forall` within the event costs nothing"
            raise error(namespace.span(probability), message, hint)
        total = over.total(Op.SUM, total)
    sound = for_each(ranges, combined(lambda failure: failure >= 0, each))
    return Chance(each.term, total.term, total.written, sound.term, total.consts)


def _spent(lines: Iterable[Line]) -> Meaning:
    chances = [line.chance for line in lines if line.chance and line.chance.total is not ZERO]
    parts = [Meaning(chance.total, chance.written, chance.consts) for chance in chances]
    return combined(lambda *failures: join(Op.ADD, failures), *parts)


def budget_link(
    probability: Node, clauses: Clauses, above: Iterable[Line], namespace: Namespace
) -> Link:
    """The claim that the events above fail with no more than this budget in all."""
    formula = combined(lambda a, b: a <= b, _spent(above), failure_of(probability, namespace))
    text = f"with probability {namespace.text(probability)}"
    if clauses.regime:
        text += f" when {', '.join(map(namespace.text, clauses.regime))}"
    link = namespace.link(probability, probability, in_regime(formula, clauses, namespace))
    return replace(link, statement=text, is_budget=True)


def inherit_events(lemmas: Sequence[Lemma]) -> list[Lemma]:
    """Around each `use ... with probability`, cite the other lemma's events and price them."""
    if not any(isinstance(line, Use) and line.chance for lemma in lemmas for line in lemma.lines):
        return list(lemmas)
    sound = {lemma.name: lemma for lemma in lemmas if not lemma.diagnostics}
    order = {
        name: [line.lemma for line in lemma.lines if isinstance(line, Use)]
        for name, lemma in sound.items()
    }
    for name in TopologicalSorter(order).static_order():
        sound[name] = _with_events(sound[name], *(sound[used] for used in order[name]))
    return [lemma if lemma.diagnostics else sound[lemma.name] for lemma in lemmas]


@lru_cache(maxsize=1 << 10)
def _with_events(lemma: Lemma, *used: Lemma) -> Lemma:
    """Remembered, since each document that imports the lemma asks again."""
    by_name = {each.name: each for each in used}
    faults = tuple(_faults(lemma, by_name))
    lines = lemma.lines if faults else [n for line in lemma.lines for n in _taken(line, by_name)]
    is_same = len(lines) == len(lemma.lines) and not faults
    return lemma if is_same else replace(lemma, lines=tuple(lines), diagnostics=faults)


def _faults(lemma: Lemma, by_name: Mapping[str, Lemma]) -> Iterator[Diagnostic]:
    for use in lemma.lines:
        if isinstance(use, Use) and by_name[use.lemma].diagnostics:
            message = f"lemma `{use.lemma}` cannot be used, because it has an error"
            yield Diagnostic(use.span, message)
        elif isinstance(use, Use) and use.chance and not _events(by_name[use.lemma]):
            message = f"lemma `{use.lemma}` cites no event with a probability"
            yield Diagnostic(use.span, message, "leave out `with probability`")


def _events(lemma: Lemma) -> list[Statement]:
    return [line for line in lemma.lines if isinstance(line, Statement) and line.chance]


def _taken(use: Line, by_name: Mapping[str, Lemma]) -> Iterator[Line]:
    if not isinstance(use, Use) or use.chance is None:
        yield use
        return
    used, free = by_name[use.lemma], Chance(ZERO, ZERO, ZERO, TRUE)

    def moved(link: Link) -> Link:
        formula, consts = use.here(link.formula), link.consts | use.consts
        written = restated(link, used, use)
        here = replace(link, formula=formula, written=written, statement=show(written))
        return replace(here, span=use.span, consts=consts)

    for event in _events(used):
        reason = f"{event.reason}, through {used.name}"
        links = tuple(map(moved, event.links))
        yield Statement(event.kind, links, use.span, event.text, reason=reason, chance=free)
    yield use
    spent = _spent(used.lines)
    cost = use.throughout(substitute(spent.term, use.bindings) <= use.chance.each)
    text = f"the events of {used.name} fail with at most the stated probability"
    link = Link(cost, cost, text, use.span, spent.consts | use.consts, is_budget=True)
    yield Statement(Kind.HAVE, (link,), use.span, text)
