"""Premises that a lemma can do without.

A proof may draw on a premise that another proof would not need. So the lemma is checked again
without the premise, and each old proof is tried before a search.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Final

from boundcheck.goals.obligations import Obligation
from boundcheck.goals.steps import Premise, StepId, premises_of, steps_of
from boundcheck.goals.verdicts import Verdict
from boundcheck.language.diagnostics import Span
from boundcheck.language.document import Document, Kind, Lemma, Statement
from boundcheck.logic.terms import Term
from boundcheck.run.cache import Cache
from boundcheck.run.findings import encode
from boundcheck.run.lemma import LemmaCheck
from boundcheck.run.pool import Crew
from boundcheck.run.results import LemmaResult, StepResult
from boundcheck.run.settings import Settings
from boundcheck.run.tasks import Answer

_LEAST_SECONDS: Final = 1.0
_PATIENCE: Final = 4  # times the lemma's slowest step


class _Needed(Exception):
    """A step is no longer proved, or no longer says the same."""


class _OldProofs(Cache):
    """Offers the proof of a claim under any premises, before what is on disk."""

    def __init__(self, result: LemmaResult, on_disk: bool) -> None:
        super().__init__(on_disk)
        self._by_claim: dict[Term, bytes] = {}
        for step in result.steps:
            for goal in step.goals:
                if (entry := encode(Answer(goal.evidence))) is not None:
                    self._by_claim[goal.obligation.goal.claim] = entry

    def entries(self, obligation: Obligation, lemma: str) -> Iterator[bytes]:
        yield from filter(None, [self._by_claim.get(obligation.goal.claim)])
        yield from super().entries(obligation, lemma)


def unused_premises(
    result: LemmaResult,
    document: Document,
    used: Mapping[StepId, StepResult],
    settings: Settings,
    crew: Crew,
) -> tuple[Premise, ...] | None:
    """Premises that can all go together, or None unless the lemma is proved and claims something.

    `used` has the results of the steps of the lemmas that it uses.
    """
    if not result.ok or not any(step.kind in (Kind.HAVE, Kind.SHOW) for step in result.steps):
        return None
    slowest = max(step.seconds for step in result.steps)
    seconds = min(settings.timeout, max(_LEAST_SECONDS, _PATIENCE * slowest))
    settings, cache = (
        replace(settings, timeout=seconds, examples=0),
        _OldProofs(result, settings.cache),
    )
    claims = {each.goal.claim for step in result.steps for each in step.step.obligations}

    def require_proof(step: StepResult) -> None:
        same = all(each.goal.claim in claims for each in step.step.obligations)
        if not same or step.verdict is not Verdict.PROVED:
            raise _Needed

    lemma, unused = result.lemma, []
    for premise in reversed(premises_of(lemma)):
        smaller = _without(lemma, premise.span)
        lines = [line for line in steps_of(smaller, document) if line[0].kind != Kind.ERRATUM]
        try:
            LemmaCheck(smaller, used, settings, crew, cache).run(lines, require_proof)
        except _Needed:
            continue
        lemma = smaller
        unused.append(premise)
    return tuple(reversed(unused))


def _without(lemma: Lemma, span: Span) -> Lemma:
    lines = tuple(
        replace(line, links=tuple(link for link in line.links if link.span is not span))
        if isinstance(line, Statement)
        else line
        for line in lemma.lines
    )
    return replace(lemma, lines=lines)
