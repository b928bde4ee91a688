"""Adding repairs and unused premises to the results of a run."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from os.path import realpath
from typing import Final, Self

from boundcheck.analysis.repairs import compare_ends, find_repairs
from boundcheck.analysis.unused import unused_premises
from boundcheck.goals.steps import StepId
from boundcheck.goals.verdicts import Verdict, drawn_on
from boundcheck.language.document import Document, Kind, Lemma, Use
from boundcheck.logic.finiteness import as_written
from boundcheck.logic.terms import COMPARISONS
from boundcheck.run.pool import Crew
from boundcheck.run.results import LemmaResult, Results, StepResult
from boundcheck.run.settings import Advice, Settings

_ENDS_SHARE: Final = 0.5
_BRIEF_STEPS: Final = 3


def _key(lemma: Lemma) -> tuple[str, str]:
    return realpath(lemma.span.file), lemma.name


class Adviser:
    def __init__(
        self, results: Results, documents: Sequence[Document], settings: Settings, advice: Advice
    ) -> None:
        self._crew, self._settings, self._advice = Crew(), settings, advice
        self._steps_left = _BRIEF_STEPS if advice.brief else math.inf
        self._results = {_key(result.lemma): result for result in results.checked}
        self._homes = {
            lemma: each for each in documents for lemma in (*each.imported, *each.lemmas)
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._crew.dismiss()

    def advise(self, result: LemmaResult) -> LemmaResult:
        if self._advice.repair:
            lines = groupby(result.steps, key=lambda step: step.step.id.line)
            unproved = {each.step.id for each in result.steps if each.verdict is not Verdict.PROVED}
            steps = [
                _founded(step, unproved) for _, line in lines for step in self._repaired(list(line))
            ]
            result = replace(result, steps=tuple(steps))
        if self._advice.unused:
            document = self._homes[result.lemma]
            used = dict(self._used_steps(result.lemma, document))
            unused = unused_premises(result, document, used, self._settings, self._crew)
            result = replace(result, unused=unused)
        return result

    def _repaired(self, line: list[StepResult]) -> Iterator[StepResult]:
        kinds = (
            (Kind.HAVE, Kind.SHOW) if self._advice.brief else (Kind.HAVE, Kind.SHOW, Kind.ERRATUM)
        )
        for chain in _chains(line):
            compared = False
            for link in chain:
                failed = link.verdict in (Verdict.REFUTED, Verdict.UNDEFINED)
                if failed and link.kind in kinds and self._steps_left > 0 and _is_plain(link):
                    self._steps_left -= 1
                    seconds = float(self._advice.repair)
                    ends = (
                        None if compared else compare_ends(chain, self._crew, seconds * _ENDS_SHARE)
                    )
                    compared = True
                    link = replace(link, ends=ends, repairs=find_repairs(link, self._crew, seconds))
                yield link

    def _used_steps(self, lemma: Lemma, document: Document) -> Iterator[tuple[StepId, StepResult]]:
        for line in lemma.lines:
            if isinstance(line, Use):
                for step in self._results[_key(document.lemma(line.lemma))].steps:
                    yield step.step.id, step


def _founded(link: StepResult, unproved: Collection[StepId]) -> StepResult:
    """Without the advice that rests on an event of a `use` that is not proved."""
    if not (link.repairs or link.ends) or not (unfounded := link.step.unfounded(unproved).keys()):
        return link
    repairs = tuple(each for each in link.repairs if unfounded.isdisjoint(drawn_on(each.evidence)))
    stands = link.ends is not None and unfounded.isdisjoint(drawn_on(link.ends.evidence))
    return replace(link, repairs=repairs, ends=link.ends if stands else None)


def _is_plain(link: StepResult) -> bool:
    """Whether the step's one goal is its own statement, with no hidden constant."""
    first, *others = link.step.obligations
    return not (others or first.about or first.hidden or link.step.needs)


def _chains(line: list[StepResult]) -> list[list[StepResult]]:
    """A line may hold several chains. In one, each link starts with the term that ends the last."""
    chains: list[list[StepResult]] = []
    end = None
    for link in line:
        claim = as_written(link.decisive.obligation.goal.claim)
        sides = claim.args if claim.op in COMPARISONS and _is_plain(link) else (None, None)
        if end is None or sides[0] is not end:
            chains.append([])
        chains[-1].append(link)
        end = sides[1]
    return chains
