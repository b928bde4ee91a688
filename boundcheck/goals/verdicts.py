"""The five verdicts, the evidence for each, and how they combine."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, ClassVar, TypeAlias

from boundcheck.goals.obligations import Point
from boundcheck.logic.goal import Goal
from boundcheck.logic.terms import Term

if TYPE_CHECKING:
    from boundcheck.kernel.proofs import Proof


class Verdict(StrEnum):
    """In order of precedence: a whole has the first verdict that one of its parts has."""

    VACUOUS = "vacuous"
    REFUTED = "refuted"
    UNDEFINED = "undefined"
    UNKNOWN = "unknown"
    PROVED = "proved"

    def __repr__(self) -> str:
        return repr(self.value)


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    present = set(verdicts)
    return next((verdict for verdict in Verdict if verdict in present), Verdict.PROVED)


def erratum_counts_as(links: Iterable[Verdict]) -> Verdict:
    """An erratum passes if a link is false or undefined somewhere, and fails if all are true."""
    verdict = worst(links)
    if verdict in (Verdict.REFUTED, Verdict.UNDEFINED):
        return Verdict.PROVED
    return Verdict.REFUTED if verdict is Verdict.PROVED else verdict


@dataclass(frozen=True, slots=True)
class Certificate:
    """A proof that the kernel accepted for `goal`, whose premises are all that it draws on."""

    goal: Goal
    source: Proof | Callable[[], Proof]  # few runs look at a proof again, so it may stay encoded
    needs_solver: bool

    @property
    def proof(self) -> Proof:
        return self.source() if callable(self.source) else self.source


@dataclass(frozen=True, slots=True, eq=False)
class Instance:
    """A point at which the kernel found all of `premises` defined and true."""

    premises: tuple[Term, ...]
    point: Point


@dataclass(frozen=True, slots=True)
class Proved:
    """Only an `example` line has no certificate: its point is all that it claims.

    `constants` has the value of each constant that the claim hides.
    """

    verdict: ClassVar[Verdict] = Verdict.PROVED
    certificate: Certificate | None
    instance: Instance
    constants: Point | None = None

    @property
    def facts(self) -> tuple[Term, ...]:
        """The earlier steps that the proof draws on."""
        given = self.certificate.goal.premises if self.certificate else ()
        return tuple(formula for formula in given if formula not in self.instance.premises)


@dataclass(frozen=True, slots=True)
class Family:
    """For every value of the hidden constants, `points` meets the premises and fails the claim.

    `shown` are the values for which one member is given as a witness.
    """

    points: Point
    certificate: Certificate
    shown: Point


@dataclass(frozen=True, slots=True)
class Refuted:
    """`sides` has each side of the failing comparison, with its value in decimal.

    Where the claim hides a constant, `point` is the member of the `family` for one value of it.
    """

    verdict: ClassVar[Verdict] = Verdict.REFUTED
    point: Point
    sides: tuple[tuple[Term, str], ...]
    family: Family | None = None


@dataclass(frozen=True, slots=True)
class Undefined:
    verdict: ClassVar[Verdict] = Verdict.UNDEFINED
    point: Point
    subterm: Term


@dataclass(frozen=True, slots=True)
class Vacuous:
    """The premises of the certificate's goal are those that clash."""

    verdict: ClassVar[Verdict] = Verdict.VACUOUS
    certificate: Certificate


@dataclass(frozen=True, slots=True)
class Unknown:
    """How far the search got. None of it is evidence.

    `follows_from` lists unproved facts from which the claim does follow, and `lacks_point` says
    that a proof was accepted but no point is known to meet the premises.
    """

    verdict: ClassVar[Verdict] = Verdict.UNKNOWN
    notes: tuple[str, ...] = ()
    tried: tuple[str, ...] = ()
    remaining: Term | None = None
    samples_held: int = 0
    tightest: Point | None = None
    follows_from: tuple[Term, ...] = ()
    lacks_point: bool = False
    out_of_time: bool = False


Evidence: TypeAlias = Proved | Refuted | Undefined | Vacuous | Unknown


def drawn_on(evidence: Evidence) -> tuple[Term, ...]:
    """The premises and facts that a proof or a clash takes for granted."""
    if isinstance(evidence, Proved | Vacuous) and evidence.certificate is not None:
        return evidence.certificate.goal.premises
    return ()
