"""The best value of a constant, over every step that depends on it."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice
from typing import Final

from boundcheck.analysis import searches
from boundcheck.analysis.best import BestValue, Limit
from boundcheck.analysis.boundary import DOWN, UP, Bracket, Side, find_survivor, rungs
from boundcheck.analysis.dependents import Place, dependents_of, parameter_for, place_of
from boundcheck.analysis.family import Failure, Family
from boundcheck.analysis.values import size
from boundcheck.goals.steps import Step
from boundcheck.goals.verdicts import Evidence, Proved, Refuted, Undefined, Verdict
from boundcheck.language import Document, InputError, Overrides
from boundcheck.language.diagnostics import error
from boundcheck.language.document import Definition
from boundcheck.language.names import canonical
from boundcheck.logic.terms import Term
from boundcheck.run.cache import SessionCache
from boundcheck.run.pool import Crew
from boundcheck.run.results import StepResult
from boundcheck.run.schedule import Observer, check_documents
from boundcheck.run.settings import DEFAULT_TOLERANCE, Settings
from boundcheck.run.sources import Sources, UnknownName, errors_of

_EFFORT: Final = 0.08  # seconds, for the refuter at one value of one goal
_DEPTH: Final = Fraction(1, 10**8)
_HASTE: Final = 0.3  # the share of the timeout for a value that has a safer one behind it
_SOME_SLACK: Final = Fraction(5, 1000)
_MUCH_SLACK: Final = Fraction(2, 100)
_RESTARTS: Final = 4
_ISLANDS: Final = 2


@dataclass(frozen=True, slots=True)
class Precision:
    """`tolerance` is the width of a bracket, relative to its ends."""

    tolerance: float = DEFAULT_TOLERANCE
    integer: bool = False

    def __post_init__(self) -> None:
        if not 1e-9 <= self.tolerance <= 0.5:
            raise ValueError(f"tolerance must be between 1e-9 and 0.5, not {self.tolerance}")


class Tightener:
    """The constants of some sources. Proofs that do not depend on one serve for them all."""

    def __init__(self, sources: Sources, overrides: Mapping[str, str], settings: Settings) -> None:
        self.sources, self.settings, self.cache = sources, settings, SessionCache(settings.cache)
        self.overrides = {canonical(name): value for name, value in overrides.items()}
        self._documents = sources.documents(self.overrides)
        if errors := errors_of(self._documents):
            raise InputError(errors)

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for each in self._documents for name in each.consts))

    def best(self, name: str, precision: Precision) -> BestValue:
        name = canonical(name)
        if name not in self.names:
            raise UnknownName("constant", name, self.names)
        current = _definition(name, self._documents)
        others = {other: value for other, value in self.overrides.items() if other != name}
        written = (
            _definition(name, self.sources.documents(others)) if name in self.overrides else current
        )
        try:
            whole = size(current.value).denominator == 1
        except ValueError as fault:
            raise error(current.span, f"cannot vary {name}: {fault}") from None
        if precision.integer and not whole:
            raise error(current.span, f"{name} is not an integer", "start it at one with --set")
        crew = Crew()
        try:
            return _Search(self, name, current.value, written.value, precision, crew).run()
        finally:
            crew.dismiss()


def _definition(name: str, documents: list[Document]) -> Definition:
    first, *others = (document.consts[name] for document in documents if name in document.consts)
    for other in others:
        if other.value is not first.value:
            message = f"{name} has another value at {first.span}"
            raise error(other.span, message, "give the path of one of the two files")
    return first


class _Decided(Exception):
    """The rest of a run does not matter."""


class _Dependents(Observer):
    """Ends a run once the steps at these places are proved, or one of them is not."""

    def __init__(self, places: set[Place]) -> None:
        self.pending = places
        self.failed: StepResult | None = None

    def step_done(self, result: StepResult) -> None:
        if (place := place_of(result.step)) in self.pending:
            if result.verdict is not Verdict.PROVED:
                self.failed = result
                raise _Decided
            self.pending.remove(place)
            if not self.pending:
                raise _Decided


class _Search:
    def __init__(
        self,
        owner: Tightener,
        name: str,
        current: Term,
        written: Term,
        precision: Precision,
        crew: Crew,
    ) -> None:
        self._owner, self._name, self._crew = owner, name, crew
        self._current, self._written = current, written
        self._tolerance = Fraction(str(precision.tolerance))
        parameter = parameter_for(name, precision.integer)
        self._dependents = dependents_of(name, parameter, written, owner.sources, owner.overrides)
        self._places = [place_of(each.step) for each in self._dependents]
        self._family = Family(
            parameter,
            [each.obligation for each in self._dependents],
            crew,
            _EFFORT,
            jobs=owner.settings.workers,
        )
        self._unproved: dict[Place, Step] = {}
        self._verdicts: dict[tuple[Term, object], bool] = {}

    def run(self) -> BestValue:
        best = BestValue(self._name, self._current, len(set(self._places)))
        family, base = self._family, self._current
        if family.is_small:  # otherwise a failure here comes to light with those on either side
            family.survey(base)
        for _ in range(_RESTARTS):
            if self._failure_at(base):
                if (survivor := find_survivor(family, self._current)) is None:
                    break
                base = survivor
            found = self._around(base, best)
            if found.value is not None or not self._failure_at(base):
                return self._completed(found)
        first = self._failure_at(self._current)
        by_step = {self._places[each.member]: each for each in family.failures}
        obstacles = tuple(map(self._limit, by_step.values()))
        return self._completed(
            replace(best, limit=None if first is None else self._limit(first), obstacles=obstacles)
        )

    def _completed(self, best: BestValue) -> BestValue:
        if best.value is not None and best.limit is not None:
            ends = size(best.value), size(best.limit.value)
            if abs(ends[0] - ends[1]) <= self._tolerance * max(map(abs, ends)):
                self._unproved.clear()  # they cost nothing in the end
        return replace(
            best,
            current_fails=self._failure_at(self._current) is not None,
            unproved=tuple(self._unproved.values()),
            altered=tuple(dict.fromkeys(each.guarded for each in self._dependents if each.guarded)),
        )

    def _failure_at(self, value: Term) -> Failure | None:
        return next((each for each in self._family.failures if each.size == size(value)), None)

    def _around(self, base: Term, best: BestValue) -> BestValue:
        sides = [Side(self._family, base, direction) for direction in (DOWN, UP)]
        for side in sides:
            side.explore()
            if side.nearest and self._family.glance(side.nearest.member, base):
                return best
        if not any(side.nearest for side in sides):
            self._family.effort *= 2
            for side in sides:
                side.explore(thorough=True)
        side, other = sorted(sides, key=self._rank)
        if (bracket := self._settle(side)) is None:
            return replace(best, value=base if self._proves(base, patient=True) else None)
        elsewhere = None
        for island in islice(self._islands(side, bracket), _ISLANDS):
            if self._proves(island, patient=False):
                further = Side(self._family, island, side.direction)
                further.explore()
                better = self._settle(further) if size(island) * size(base) > 0 else None
                if better is None or better.proved is None or size(better.proved) * size(base) <= 0:
                    elsewhere = island
                else:
                    elsewhere, bracket, other = (
                        base,
                        better,
                        Side(self._family, island, other.direction),
                    )
                    other.explore()
                break
        opposite = other.nearest and other.rounded(other.nearest, Fraction(1, 100))
        return replace(
            best,
            value=bracket.proved,
            limit=self._limit(bracket.failure),
            direction="down" if side.direction == DOWN else "up",
            exact=bracket.exact,
            opposite=None if opposite is None else self._limit(opposite),
            elsewhere=elsewhere,
        )

    def _rank(self, side: Side) -> tuple[object, ...]:
        """Of two limits, the tighter direction is that of the one that comes first here.

        A step that fails as the constant moves is one that the move makes stronger, and the step
        that establishes a constant comes before those that rely on it.
        """
        if (failure := side.nearest) is None:
            return (True,)
        base = size(side.base)
        dependent = self._dependents[failure.member]
        return (
            False,
            dependent.guarded is not None,
            side.direction * (size(self._current) - base) <= 0,  # it faces the value that fails
            isinstance(failure.evidence, Undefined),
            base * failure.size <= 0,
            failure.member,
            abs(failure.size - base),
        )

    def _settle(self, side: Side) -> Bracket | None:
        def proves(value: Term) -> bool:
            """Time goes to a value only while there is reason to think that it can be proved."""
            if value is side.base:
                return self._proves(value, patient=True)
            if not self._unproved or side.nearest is None:
                return self._proves(value, patient=False)
            edge = side.nearest.size
            slack = abs(size(value) - edge) / (abs(edge) or 1)
            if self._mends_unproved(side.base):
                return self._proves(value, patient=_SOME_SLACK <= slack < _MUCH_SLACK)
            safer = side.direction * (size(side.base) - size(value)) > 0
            return safer and slack >= _MUCH_SLACK and self._proves(value, patient=False)

        return side.settle(proves, self._tolerance, _DEPTH)

    def _islands(self, side: Side, bracket: Bracket) -> Iterator[Term]:
        """Values beyond the limit that may work all the same."""
        if bracket.proved is not None:
            beyond = rungs(self._family, bracket.failure.size, side.direction)
            yield from filter(self._family.survives, beyond)

    def _documents(self, value: Term, places: Collection[Place]) -> list[Document]:
        """With only the lemmas that have these places as their own."""
        wanted = [
            each for each, at in zip(self._dependents, self._places, strict=True) if at in places
        ]
        names = {each.step.id.lemma for each in wanted}
        overrides: Overrides = {**self._owner.overrides, self._name: value}
        documents = []
        for path in dict.fromkeys(each.document for each in wanted):
            document = self._owner.sources.document(path, overrides)
            known = (*document.imported, *document.lemmas)
            own = tuple(lemma for lemma in known if lemma.name in names)
            documents.append(replace(document, lemmas=own, imported=known))
        return documents

    def _proves(self, value: Term, patient: bool) -> bool:
        """Whether an ordinary check, with the constant at this value, proves what depends on it."""
        if (value, patient) not in self._verdicts:
            settings = self._owner.settings
            timeout = settings.timeout * (1 if patient else _HASTE)
            self._verdicts[value, patient] = self._keeps_to_sources(value, timeout) and self._check(
                value, replace(settings, timeout=timeout), set(self._places)
            )
        return self._verdicts[value, patient]

    def _mends_unproved(self, value: Term) -> bool:
        """Whether the steps that stayed unknown are proved at this value, given the whole time."""
        if (key := (value, frozenset(self._unproved))) not in self._verdicts:
            self._verdicts[key] = self._check(value, self._owner.settings, set(self._unproved))
        return self._verdicts[key]

    def _keeps_to_sources(self, value: Term, timeout: float) -> bool:
        for member, dependent in enumerate(self._dependents):
            if dependent.guarded is not None and value is not self._written:
                evidence = searches.decide(self._crew, self._family.at(member, value), timeout)
                if not isinstance(evidence, Proved):
                    self._note(dependent.step, evidence, [member], value)
                    return False
        return True

    def _check(self, value: Term, settings: Settings, places: set[Place]) -> bool:
        if not places:
            return True
        documents = self._documents(value, places)
        observer = _Dependents(places)
        with suppress(_Decided):
            check_documents(
                documents, settings, observer=observer, cache=self._owner.cache, errata=False
            )
        if (failed := observer.failed) is not None:
            place = place_of(failed.step)
            members = [member for member, other in enumerate(self._places) if other == place]
            self._note(failed.step, failed.decisive.evidence, members, value)
        return not observer.pending

    def _note(self, step: Step, evidence: Evidence, members: list[int], value: Term) -> None:
        if isinstance(evidence, Refuted | Undefined):
            self._family.confirm(members, value, evidence.point)
        else:
            self._unproved[place_of(step)] = step

    def _limit(self, failure: Failure) -> Limit:
        dependent, evidence = self._dependents[failure.member], failure.evidence
        strengthens = dependent.guarded is not None
        return Limit(failure.value, dependent.step, evidence.verdict, evidence.point, strengthens)
