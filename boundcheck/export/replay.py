"""Confirming an export of certificates with no search.

The goals come from the sources in the export, read afresh. Its lists of lemmas and steps only
supply evidence, so whatever they leave out or misquote is rejected.
"""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from graphlib import TopologicalSorter
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Final, NamedTuple

from boundcheck.goals.evidence import Instances, Reader, certificate_of
from boundcheck.goals.obligations import Obligation, Point
from boundcheck.goals.steps import Step, StepId, steps_of
from boundcheck.goals.verdicts import (
    Certificate,
    Evidence,
    Proved,
    Verdict,
    drawn_on,
    erratum_counts_as,
    worst,
)
from boundcheck.kernel.errors import Rejected
from boundcheck.language.diagnostics import Span, error
from boundcheck.language.document import Document, Kind, Lemma, Use
from boundcheck.language.names import canonical
from boundcheck.logic.printing import show
from boundcheck.logic.terms import Term
from boundcheck.run.sources import errors_of, read_lemmas

ARCHIVE: Final = "certificates.json"
FORMAT: Final = 1
MAX_BYTES: Final = 500_000_000
_MALFORMED: Final = (
    *(ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError),
)


class LemmaId(NamedTuple):
    file: str
    name: str


@dataclass(frozen=True, slots=True)
class ReplayedStep:
    """A step with a `fault` is rejected, and its verdict is `unknown`."""

    step: Step
    evidence: tuple[Evidence, ...] = ()
    verdict: Verdict = Verdict.UNKNOWN
    counts_as: Verdict = Verdict.UNKNOWN
    fault: str = ""

    @property
    def certificates(self) -> list[Certificate]:
        return [found for each in self.evidence if (found := certificate_of(each)) is not None]

    @property
    def constants(self) -> Point:
        first = self.evidence[0]
        return (first.constants or {}) if isinstance(first, Proved) else {}


@dataclass(frozen=True, slots=True)
class Replay:
    """`overrides` and `only` are the `--set` and `--only` with which the export was made."""

    lemmas: Mapping[LemmaId, Sequence[ReplayedStep]]
    overrides: Mapping[str, str]
    only: Sequence[str]

    @property
    def steps(self) -> list[ReplayedStep]:
        return [step for steps in self.lemmas.values() for step in steps]


def replay(folder: Path, on_step: Callable[[ReplayedStep], None] = lambda step: None) -> Replay:
    """Raises `InputError` if the folder holds no export that can be read."""
    path = folder if folder.is_file() else folder / ARCHIVE
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ValueError(f"it is over the limit of {MAX_BYTES:,} bytes")
        data = json.loads(content)
        if data["format"] != FORMAT:
            raise ValueError(f"its format is {data['format']!r:.20}, and this version's {FORMAT}")
        lemmas = read_sources(data)
        entries = {LemmaId(entry["file"], entry["name"]): entry for entry in data["lemmas"]}
        if len(entries) < len(data["lemmas"]) or not entries.keys() <= lemmas.keys():
            raise ValueError("it lists a lemma twice, or one that its sources do not have")
    except (OSError, *_MALFORMED) as fault:
        reason = f"it has no {fault}" if isinstance(fault, KeyError) else fault
        message = f"cannot replay {path}: {getattr(fault, 'strerror', None) or reason}"
        raise error(Span(str(path)), message, "make it with `export --to certificates`") from None
    done: dict[LemmaId, list[ReplayedStep]] = {}
    for name in TopologicalSorter({key: each.uses for key, each in lemmas.items()}).static_order():
        used = {step.step.id: step for other in lemmas[name].uses for step in done[other]}
        done[name] = _LemmaReplay(used).run(lemmas[name].lines, entries.get(name))
        for step in done[name]:
            on_step(step)
    return Replay({name: done[name] for name in lemmas}, data["set"], data["only"])


class _Planned(NamedTuple):
    lines: list[list[Step]]
    uses: list[LemmaId]


def read_sources(data: Any) -> dict[LemmaId, _Planned]:
    """The lemmas that an export must answer for. Raises `ValueError` unless all can be read."""
    only = set(map(canonical, data["only"]))
    with TemporaryDirectory() as temporary:
        root = Path(temporary).resolve()

        def within(file: str | Path) -> str:
            if not (path := Path(file).resolve()).is_relative_to(root):
                raise ValueError("a source lies outside the export")
            return path.relative_to(root).as_posix()

        for source in data["sources"]:
            path = root / within(root / source["file"])
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("x", encoding="utf-8", newline="") as file:
                file.write("\n".join(source["text"]))
        if not (asked := [root / each["file"] for each in data["sources"] if each["checked"]]):
            raise ValueError("no source is marked as checked")
        documents = read_lemmas(asked, data["set"], only)
        for name in (name for document in documents for name in document.files):
            within(name)
        if errors := errors_of(documents):
            span = errors[0].span
            raise ValueError(f"{within(span.file)}:{span.line}: {errors[0].message}")
        pending: list[tuple[Lemma, Document]] = [
            (lemma, document)
            for document in documents
            for lemma in document.lemmas
            if not only or lemma.name in only
        ]
        lemmas: dict[LemmaId, _Planned] = {}
        for lemma, document in pending:  # the list grows as used lemmas are met
            if (key := LemmaId(within(lemma.span.file), lemma.name)) not in lemmas:
                used = [document.lemma(line.lemma) for line in lemma.lines if isinstance(line, Use)]
                uses = [LemmaId(within(other.span.file), other.name) for other in used]
                lemmas[key] = _Planned(steps_of(lemma, document), uses)
                pending += [(other, document) for other in used]
        return lemmas


class _LemmaReplay:
    """Walks down a lemma. A step may use only facts whose steps were confirmed before it."""

    def __init__(self, used: Mapping[StepId, ReplayedStep]) -> None:
        self._done = dict(used)
        self._facts: set[Term] = set()
        self._sure_facts: set[Term] = set()
        self._unconfirmed_uses: set[StepId] = set()

    def run(self, lines: Sequence[Sequence[Step]], entry: Any) -> list[ReplayedStep]:
        steps = [step for line in lines for step in line]
        try:
            self._reader, stored = Reader(entry["terms"], Instances()), list(entry["steps"])
            self._point = cache(lambda index: self._reader.point(entry["points"][index]))
            fault = (
                "" if len(stored) == len(steps) else "the export lists other steps for its lemma"
            )
        except _MALFORMED:
            fault = "the export has no readable entry for its lemma"
        if fault:
            return [ReplayedStep(step, fault=fault) for step in steps]
        for step, data in zip(steps, stored, strict=True):
            self._record(self._replay(step, data))
        return [step for line in lines for step in self._counted(line)]

    def _counted(self, line: Sequence[Step]) -> Iterator[ReplayedStep]:
        results = [self._done[step.id] for step in line]
        erratum = erratum_counts_as(result.verdict for result in results)
        for result in results:
            yield replace(result, counts_as=erratum) if line[0].kind == Kind.ERRATUM else result

    def _replay(self, step: Step, data: Any) -> ReplayedStep:
        try:
            quoted = data["line"], data["kind"], data["statement"]
            if quoted != (step.span.line, step.kind, step.statement):
                raise Rejected("the export misquotes this step of its source")
            evidence = tuple(
                self._judge(goal, given)
                for goal, given in zip_longest(step.obligations, data["goals"])
                if given is not None
            )
            unfounded = step.unfounded(self._unconfirmed_uses).keys() - self._facts
            if any(not unfounded.isdisjoint(drawn_on(each)) for each in evidence):
                raise Rejected("it draws on an event from a `use` that is not confirmed")
            verdict = worst(each.verdict for each in evidence)
            if verdict is Verdict.PROVED and len(evidence) < len(step.obligations):
                raise Rejected("one of its goals has no evidence")
            if verdict is Verdict.PROVED and not self._are_proved(step.needs):
                raise Rejected("an event or a probability that it relies on is not confirmed")
            if verdict != data["verdict"]:
                raise Rejected(f"its goals make it {verdict}")
        except Rejected as fault:
            return ReplayedStep(step, fault=str(fault))
        except _MALFORMED as fault:
            return ReplayedStep(step, fault=f"its evidence is malformed: {fault!r:.200}")
        return ReplayedStep(step, evidence, verdict, verdict)

    def _judge(self, obligation: Obligation, data: Any) -> Evidence:
        evidence = self._reader.judge(obligation, data, lambda: self._point(data["point"]))
        for fact in evidence.facts if isinstance(evidence, Proved) else ():
            if fact not in (self._sure_facts if obligation.sure else self._facts):
                raise Rejected(f"no premise or confirmed step above it gives {show(fact):.200}")
        return evidence

    def _are_proved(self, steps: Sequence[StepId]) -> bool:
        return all(
            step in self._done and self._done[step].verdict is Verdict.PROVED for step in steps
        )

    def _record(self, result: ReplayedStep) -> None:
        self._done[result.step.id] = result
        if result.step.uses and result.verdict is not Verdict.PROVED:
            self._unconfirmed_uses.add(result.step.id)
        for fact in result.step.gives:
            if self._are_proved(fact.needs):
                formula = fact.settled(self._done[fact.needs[-1]].constants)
                self._facts.add(formula)
                if fact.sure:
                    self._sure_facts.add(formula)
