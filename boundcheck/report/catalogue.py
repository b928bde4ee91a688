"""The lemmas of a run: their anchors, their documents, and which rest on which."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from graphlib import TopologicalSorter
from pathlib import PurePath
from typing import Final

from boundcheck.goals.steps import premises_of
from boundcheck.goals.verdicts import Verdict
from boundcheck.language.diagnostics import Span
from boundcheck.language.document import Definition, Document, Kind, Use
from boundcheck.language.names import spell_out
from boundcheck.report.model import Link, Mark, Tone
from boundcheck.run.results import LemmaResult

HOLDS: Final = Mark("holds", Tone.GOOD)
GIVEN_CITED: Final = Mark("holds, given cited results", Tone.TRUST)
GIVEN_UNCHECKED: Final = Mark("holds, given unchecked steps", Tone.DOUBT)
OWN_STEPS_HOLD: Final = Mark("own steps hold, but not all it uses", Tone.DOUBT)
ONLY_ERRATA: Final = Mark("only errata", Tone.ERRATUM)
UNKNOWN: Final = Mark("unknown", Tone.DOUBT)
_BEST_FIRST: Final = (ONLY_ERRATA, HOLDS, GIVEN_CITED, GIVEN_UNCHECKED, OWN_STEPS_HOLD, UNKNOWN)


def weakest(standings: Iterable[Mark]) -> Mark:
    return max(standings, key=lambda each: (*_BEST_FIRST, each).index(each))


class Catalogue:
    def __init__(self, lemmas: Sequence[LemmaResult], documents: Sequence[Document] = ()) -> None:
        self._real = cache(os.path.realpath)
        self._homes = {lemma: each for each in documents for lemma in each.imported}
        self._homes |= {lemma: each for each in documents for lemma in each.lemmas}
        self._named = {(self._real(each.lemma.span.file), each.name): each for each in lemmas}
        self.lemmas = lemmas
        self._anchors: dict[int, str] = {}
        taken = Counter[str]()
        for each in lemmas:
            stem = "l-" + re.sub(r"[^a-z0-9]+", "-", spell_out(each.name).lower()).strip("-")
            taken[stem] += 1
            self._anchors[id(each)] = stem + (f"-v{taken[stem]}" if taken[stem] > 1 else "")
        self._by_anchor = {self.anchor(each): each for each in lemmas}
        self.uses = {self.anchor(each): self._uses(each) for each in lemmas}
        self._beneath: dict[str, set[str]] = {}
        for anchor in TopologicalSorter(self.uses).static_order():
            direct = self.uses[anchor]
            self._beneath[anchor] = set(direct).union(*(self._beneath[each] for each in direct))
        self._users: dict[str, list[LemmaResult]] = defaultdict(list)
        for each in lemmas:
            for anchor in self.uses[self.anchor(each)]:
                self._users[anchor].append(each)
        files = [PurePath(self._real(each.lemma.span.file)) for each in lemmas]
        above = (each for file in files[:1] for each in file.parents)
        shared = (each for each in above if all(file.is_relative_to(each) for file in files))
        self._root = next(shared, PurePath())
        self.by_file: dict[str, list[LemmaResult]] = {}
        for each in lemmas:
            self.by_file.setdefault(self.file(each.lemma.span), []).append(each)
        self._file_numbers = {file: number for number, file in enumerate(self.by_file, 1)}

    def _uses(self, result: LemmaResult) -> tuple[str, ...]:
        lines = [line for line in result.lemma.lines if isinstance(line, Use)]
        used = (self.used(result, line.lemma) for line in lines)
        return tuple(dict.fromkeys(self.anchor(each) for each in used if each is not None))

    def used(self, result: LemmaResult, name: str) -> LemmaResult | None:
        """The lemma that a `use` line of this one names, if it is known."""
        if (home := self._homes.get(result.lemma)) is None:
            return next((each for each in self.lemmas if each.name == name), None)
        return self._named.get((self._real(home.lemma(name).span.file), name))

    def definitions(self, result: LemmaResult) -> Mapping[str, Definition]:
        home = self._homes.get(result.lemma)
        return {**home.consts, **home.defs} if home else {}

    def anchor(self, result: LemmaResult) -> str:
        return self._anchors[id(result)]

    def link(self, result: LemmaResult) -> Link:
        return Link(result.name, self.anchor(result))

    def at(self, anchor: str) -> LemmaResult:
        return self._by_anchor[anchor]

    def file_anchor(self, file: str) -> str:
        """Where the file's lemmas begin."""
        return f"file-{self._file_numbers[file]}" if len(self.by_file) > 1 else "lemmas"

    def users(self, result: LemmaResult) -> list[LemmaResult]:
        return self._users[self.anchor(result)]

    def dependents(self, result: LemmaResult) -> list[LemmaResult]:
        """The lemmas that use this one, directly or not."""
        anchor = self.anchor(result)
        return [each for each in self.lemmas if anchor in self._beneath[self.anchor(each)]]

    def file(self, span: Span) -> str:
        """A name that does not give away the folders above the input."""
        path = PurePath(self._real(span.file))
        return (
            path.relative_to(self._root).as_posix()
            if path.is_relative_to(self._root)
            else path.name
        )

    def standing(self, result: LemmaResult) -> Mark:
        """Trust is not inherited: a `use` must show the other lemma's cited premises too."""
        if not result.ok:
            disputed = result.verdict is Verdict.PROVED
            word = "disputed" if disputed else str(result.verdict)
            return UNKNOWN if result.verdict is Verdict.UNKNOWN else Mark(word, Tone.BAD)
        if not all(self._by_anchor[each].ok for each in self._beneath[self.anchor(result)]):
            return OWN_STEPS_HOLD
        claims = {step.kind for step in result.steps} & {Kind.HAVE, Kind.SHOW, Kind.ERRATUM}
        if claims == {Kind.ERRATUM}:
            return ONLY_ERRATA
        kinds = {premise.kind for premise in premises_of(result.lemma)}
        if Kind.UNCHECKED in kinds:
            return GIVEN_UNCHECKED
        return GIVEN_CITED if Kind.CITE in kinds else HOLDS
