"""The steps that depend on a constant, as goals in which it is a variable."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from os.path import realpath
from typing import Final, TypeAlias

from boundcheck.analysis.family import map_terms
from boundcheck.goals.obligations import Obligation
from boundcheck.goals.steps import EXAMPLE, Premise, Step, StepId, premises_of, steps_of
from boundcheck.language import InputError
from boundcheck.language.document import Document, Kind, Lemma, Use
from boundcheck.logic.goal import Goal
from boundcheck.logic.terms import Op, Sort, Term, make, substitute, subterms, variable, with_args
from boundcheck.run.sources import Sources, errors_of

Place: TypeAlias = tuple[str, StepId]

# A constant must be closed, so it is read as a term that nobody writes, which is then replaced.
_MARKER: Final = make(Op.SIN, 0x5F3A9C1E77D2B48690A1C3E5F7092B4D)


@dataclass(frozen=True, slots=True)
class Dependent:
    """A goal of a step in the `document` at this path.

    With a `guarded` premise, the goal is instead that the premise still follows from what its
    source says, which is the premise with the constant as the file has it. For an event, it may
    also be that its probability is no greater than the source's.
    """

    obligation: Obligation
    step: Step
    document: str
    guarded: Premise | None = None


def place_of(step: Step) -> Place:
    return realpath(step.span.file), step.id


def parameter_for(name: str, integer: bool) -> Term:
    """A variable whose name no author can type."""
    return variable(f"<{name}>", Sort.INT if integer else Sort.REAL)


def dependents_of(
    name: str, parameter: Term, written: Term, sources: Sources, overrides: Mapping[str, str]
) -> list[Dependent]:
    """Each lemma's come after those of the lemmas that it uses. Errata and examples have none.

    `written` is the constant's value in its file.
    """
    marker = make(Op.FLOOR, _MARKER) if parameter.sort is Sort.INT else _MARKER
    documents = sources.documents({**overrides, name: marker})
    if errors := errors_of(documents):
        raise InputError(errors)
    replaced: dict[Term, Term] = {marker: parameter}

    def unmarked(term: Term) -> Term:
        if term not in replaced:
            for part in subterms(term):
                if part not in replaced:
                    replaced[part] = with_args(part, [replaced[arg] for arg in part.args])
        return replaced[term]

    found = []
    for lemma, document in _in_order([each for each in documents if name in each.consts]):
        premises = {premise.span: premise for premise in premises_of(lemma)}
        for step in chain.from_iterable(steps_of(lemma, document)):
            if step.kind in (Kind.ERRATUM, EXAMPLE):
                continue
            obligations = [map_terms(each, unmarked) for each in step.obligations]
            found += [
                Dependent(each, step, document.path)
                for each in obligations
                if _varies(each.goal, parameter)
            ]
            premise = premises.get(step.span)
            if premise and parameter in (claim := unmarked(premise.formula)).free:
                goal, source = obligations[0].goal, substitute(claim, {parameter: written})
                guard = Obligation(replace(goal, premises=(*goal.premises, source), claim=claim))
                found.append(Dependent(guard, step, document.path, premise))
            if premise and parameter in (price := unmarked(premise.price)).free:
                sure = tuple(unmarked(each.formula) for each in step.premises if not each.may_fail)
                no_cheaper = price >= substitute(price, {parameter: written})
                guard = Obligation(Goal(lemma.variables, sure, no_cheaper))
                found.append(Dependent(guard, step, document.path, premise))
    return found


def _varies(goal: Goal, parameter: Term) -> bool:
    """A premise counts too: it may exclude a witness, or contradict the others."""
    return any(parameter in formula.free for formula in (goal.claim, *goal.premises))


def _in_order(documents: Sequence[Document]) -> Iterator[tuple[Lemma, Document]]:
    """Each lemma once, after those that it uses."""
    seen: set[tuple[str, str]] = set()
    waiting = [(lemma, each, False) for each in documents for lemma in each.lemmas][::-1]
    while waiting:
        lemma, document, ready = waiting.pop()
        if ready:
            yield lemma, document
        elif (key := (realpath(lemma.span.file), lemma.name)) not in seen:
            seen.add(key)
            used = [document.lemma(line.lemma) for line in lemma.lines if isinstance(line, Use)]
            waiting += [(lemma, document, True), *((each, document, False) for each in used[::-1])]
