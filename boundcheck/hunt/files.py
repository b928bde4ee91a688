"""Trials over whole files: each verdict of a real check is held against the author's own model."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import product
from random import Random
from typing import Final

from boundcheck.crosscheck.reference import Inconclusive, OutsideDomain
from boundcheck.goals.verdicts import Proved, Refuted, Undefined, Verdict
from boundcheck.hunt.authoring import random_file
from boundcheck.hunt.lemmas import CONSTANT, Claim, Duty, Lemma, Scope, holds
from boundcheck.hunt.meaning import model_of
from boundcheck.hunt.trials import Hunt, WrongVerdict
from boundcheck.language import InputError, read_text
from boundcheck.logic.binders import quantified
from boundcheck.logic.evaluation import Point
from boundcheck.logic.terms import Op, Sort, Term, variable
from boundcheck.run.results import StepResult
from boundcheck.run.schedule import check_documents
from boundcheck.run.settings import Settings

_SECONDS_A_STEP: Final = 0.2


class FileHunt(Hunt):
    unit = "files"

    def _try(self, rng: Random) -> None:
        text, lemmas = random_file(rng)
        self._subject = text.replace("\n", "\n  ")
        self.announce(self._subject)
        if (document := read_text(text)).diagnostics:
            raise InputError(document.diagnostics)
        settings = Settings(_SECONDS_A_STEP * self.effort, jobs=1, cache=False)
        results = check_documents([document], settings)
        for lemma, points in lemmas:
            self._compare(lemma, points, results.lemma(lemma.name).steps)

    def _compare(self, lemma: Lemma, points: list[Scope], steps: Sequence[StepResult]) -> None:
        claims = [(place, claim) for place, line in enumerate(lemma.lines) for claim in line[1]]
        # Where one step fails is where another is likeliest to.
        found = [scope for step in steps for scope in _evidence_of(step, lemma)]
        scopes = [*found, *map(lemma.scope, points)]
        unproved: set[int] = set()
        for (place, claim), step in zip(claims, steps, strict=True):
            self._counts.update(["steps", f"{step.kind} {step.verdict}"])
            if step.kind == "use" and step.verdict is not Verdict.PROVED:
                unproved.add(place)
            if objection := self._objection(lemma, claim, step, scopes, unproved):
                raise WrongVerdict(f"line {step.line} is {step.verdict}, but {objection}")

    def _objection(
        self, lemma: Lemma, claim: Claim, step: StepResult, scopes: list[Scope], unproved: set[int]
    ) -> str:
        if step.witness is not None:
            for scope in _evidence_of(step, lemma):
                outcomes = {_outcome(duty, scope) for duty in (*claim.duties, *claim.excuses)}
                if outcomes.isdisjoint(["fails", "unclear"]):
                    return f"{step.witness} is no counterexample"
                self._counts["witnesses confirmed"] += "fails" in outcomes
        if step.verdict is Verdict.VACUOUS:
            for scope in scopes:
                if all(_outcome(duty, scope) in ("holds", "fails") for duty in claim.duties):
                    return f"its premises hold at {_describe(lemma, scope)}"
        if step.verdict is not Verdict.PROVED:
            return ""
        for value in step.constants.values():
            if not {name.name for name in value.free} <= claim.depends:
                return "its constant depends on more than it may"
            scopes = [{**at, CONSTANT: partial(_constant, value, at)} for at in scopes]
        outcomes = set()
        for duty, scope in product((*claim.duties, *claim.implied), scopes):
            outcomes.add(_outcome(duty, scope, unproved))
            if "fails" in outcomes:
                return f"it fails at {_describe(lemma, scope)}"
        self._counts["proofs confirmed"] += "holds" in outcomes
        return ""


def _outcome(duty: Duty, scope: Scope, unproved: Collection[int] = ()) -> str:
    """The events that an `unproved` use takes over are not granted."""
    try:
        if not all(holds(p.test, scope) for p in duty.premises if p.taken_by not in unproved):
            return "does not apply"
        return "holds" if holds(duty.test, scope) else "fails"
    except (Inconclusive, OutsideDomain):
        return "unclear"


def _evidence_of(step: StepResult, lemma: Lemma) -> Iterator[Scope]:
    """The step's witness, or the point that comes with its proof, if that is rational."""
    point: Point
    match step.decisive.evidence:
        case Proved(instance=instance):
            point = instance.point
        case Refuted(family=family) as refuted if family is not None:
            point = {**refuted.point, variable(CONSTANT): next(iter(family.shown.values()))}
        case Refuted(point=point) | Undefined(point=point):
            pass
        case _:
            return
    with suppress(Inconclusive):
        values = {
            name.name: _exact(value) if callable(value) else partial(Fraction, value)
            for name, value in model_of(point).values.items()
            if name.name in (*lemma.variables, CONSTANT)
        }
        yield lemma.scope(values)


def _constant(value: Term, scope: Scope) -> Fraction:
    function = quantified(Op.LAMBDA, names := [*value.free], value)
    (at,) = model_of({variable("c", Sort.FUNCTION): function}).values.values()
    return _exact(at)(*(scope[name.name] for name in names))


def _exact(function: Callable[..., object]) -> Callable[..., Fraction]:
    def call(*args: Callable[[], Fraction]) -> Fraction:
        if not isinstance(value := function(*(arg() for arg in args)), Fraction):
            raise Inconclusive
        return value

    return call


def _describe(lemma: Lemma, scope: Scope) -> str:
    numbers = [name for name, sort in lemma.variables.items() if sort != "function"]
    return ", ".join(f"{name} = {scope[name]()}" for name in numbers)
