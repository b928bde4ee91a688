"""What a run found, as plain frozen data."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from importlib import import_module
from typing import Any, Final

from boundcheck.goals.obligations import Obligation, Point
from boundcheck.goals.steps import Premise, Step
from boundcheck.goals.verdicts import Evidence, Proved, Refuted, Undefined, Vacuous, Verdict, worst
from boundcheck.language.diagnostics import Diagnostic, Span
from boundcheck.language.document import Document, Kind, Lemma, Skipped
from boundcheck.logic.printing import show
from boundcheck.logic.terms import Term
from boundcheck.run.tasks import Examples

ALL_AS_EXPECTED: Final = 0
SOMETHING_WRONG: Final = 1
BAD_INPUT: Final = 2
SOMETHING_UNKNOWN: Final = 3


def point_text(point: Point) -> dict[str, str]:
    return {name.name: show(value) for name, value in point.items()}


def assignments(values: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())


@dataclass(frozen=True, slots=True)
class GoalResult:
    """`facts` are the earlier steps on offer to the prover. A `cached` goal was not searched."""

    obligation: Obligation
    evidence: Evidence
    examples: Examples | None = None
    facts: tuple[Term, ...] = ()
    cached: bool = False


class RepairKind(StrEnum):
    FACTOR = "factor"
    RANGE = "range"
    THRESHOLD = "threshold"


@dataclass(frozen=True, slots=True)
class Repair:
    """A change with which a refuted step is proved, and which `text` puts in words.

    For a factor, `formula` replaces the claim. Otherwise it is one more assumption. `value` is
    the factor or the bound.
    """

    kind: RepairKind
    formula: Term
    value: Term
    text: str
    evidence: Proved


@dataclass(frozen=True, slots=True)
class Ends:
    """The comparison of the two ends of a chain that has a refuted link."""

    formula: Term
    evidence: Evidence


@dataclass(frozen=True, slots=True)
class Reference:
    """Another step, which is not proved."""

    lemma: str
    span: Span
    statement: str
    verdict: Verdict


@dataclass(frozen=True, slots=True, repr=False)
class StepResult:
    """`goals` stops at the first that fails. Only an erratum `counts_as` another verdict.

    `repairs` and `ends` are empty unless repairs were asked for.
    """

    step: Step
    goals: tuple[GoalResult, ...]
    verdict: Verdict
    counts_as: Verdict
    seconds: float
    rests_on: tuple[Reference, ...] = ()
    repairs: tuple[Repair, ...] = ()
    ends: Ends | None = None

    @property
    def line(self) -> int:
        return self.step.span.line

    @property
    def kind(self) -> str:
        return str(self.step.kind)

    @property
    def statement(self) -> str:
        return self.step.statement

    @property
    def decisive(self) -> GoalResult:
        """The first goal that has the step's verdict."""
        return next(goal for goal in self.goals if goal.evidence.verdict is self.verdict)

    @property
    def witness(self) -> dict[str, str] | None:
        """Every variable's exact value at a point where the step is false or undefined."""
        evidence = self.decisive.evidence
        return point_text(evidence.point) if isinstance(evidence, Refuted | Undefined) else None

    @property
    def constants(self) -> Point:
        """The proved value of each constant that the step hides."""
        evidence = self.decisive.evidence
        return (evidence.constants or {}) if isinstance(evidence, Proved) else {}

    @property
    def trusted(self) -> tuple[Premise, ...]:
        """The `cite` and `unchecked` premises that stand above the step."""
        return tuple(premise for premise in self.step.premises if premise.kind != Kind.ASSUME)

    @property
    def clash(self) -> tuple[Premise, ...]:
        """The premises that contradict one another, if the step is vacuous."""
        evidence = self.decisive.evidence
        if not isinstance(evidence, Vacuous):
            return ()
        by_formula = {premise.formula: premise for premise in reversed(self.step.premises)}
        return tuple(by_formula[formula] for formula in evidence.certificate.goal.premises)

    @property
    def needs_solver(self) -> bool:
        """Whether a certificate takes z3's word for a polynomial fact."""
        return any(
            goal.evidence.certificate is not None and goal.evidence.certificate.needs_solver
            for goal in self.goals
            if isinstance(goal.evidence, Proved | Vacuous)
        )

    @property
    def cached(self) -> bool:
        """Whether the cache spared every search."""
        return all(goal.cached for goal in self.goals)

    @property
    def examples(self) -> Examples | None:
        """The cross-check that says most against the step, if one was asked for."""
        made = [goal.examples for goal in self.goals if goal.examples is not None]
        return min(made, key=lambda each: (each.failure is None, each.met), default=None)

    @property
    def disputed(self) -> bool:
        """Whether the cross-check disagrees with the kernel, which means a fault in one of them."""
        return any(goal.examples and goal.examples.failure is not None for goal in self.goals)

    @property
    def ok(self) -> bool:
        return self.counts_as is Verdict.PROVED and not self.disputed

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        where = f" at {assignments(self.witness)}" if self.witness else ""
        return f"<{self.kind} {self.statement}: {self.verdict}{where}>"

    def _repr_markdown_(self) -> str:
        return _typeset("step_markdown", self)

    def _repr_latex_(self) -> str:
        return _typeset("steps_latex", [self])


@dataclass(frozen=True, slots=True, repr=False)
class LemmaResult:
    """It is true in an `if` or an `assert` only when every step is as expected.

    `unused` lists premises without all of which it is still proved, or is None if not tested.
    """

    lemma: Lemma
    steps: tuple[StepResult, ...]
    seconds: float
    unused: tuple[Premise, ...] | None = None

    @property
    def name(self) -> str:
        return self.lemma.name

    @property
    def verdict(self) -> Verdict:
        return worst(step.counts_as for step in self.steps)

    @property
    def witness(self) -> dict[str, str] | None:
        """That of the first step that gives the lemma its verdict, if it is false or undefined."""
        verdict = self.verdict
        if verdict not in (Verdict.REFUTED, Verdict.UNDEFINED):
            return None
        return next(step.witness for step in self.steps if step.counts_as is verdict)

    @property
    def ok(self) -> bool:
        return all(step.ok for step in self.steps)

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        where = f" at {assignments(self.witness)}" if self.witness else ""
        return f"<{self.name}: {self.verdict}{where}>"

    def __str__(self) -> str:
        from boundcheck.run.explain import describe_lemma

        return describe_lemma(self)

    def _repr_markdown_(self) -> str:
        return _typeset("lemma_markdown", self)

    def _repr_latex_(self) -> str:
        return _typeset("steps_latex", self.steps)


@dataclass(frozen=True, slots=True, repr=False)
class Results:
    """`lemmas` were asked for, and `dependencies` were checked because those use them.

    `skipped` names the lemmas that input errors kept from being checked. `altered` lists the
    `cite` and `unchecked` premises that depend on one of the `overrides`. `skipped_displays`
    are the parts of a LaTeX paper that are not steps.
    """

    lemmas: tuple[LemmaResult, ...]
    dependencies: tuple[LemmaResult, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()
    skipped: tuple[str, ...] = ()
    overrides: Mapping[str, str] = field(default_factory=dict)
    altered: tuple[Premise, ...] = ()
    skipped_displays: tuple[Skipped, ...] = ()
    documents: tuple[Document, ...] = ()

    @property
    def checked(self) -> tuple[LemmaResult, ...]:
        return (*self.dependencies, *self.lemmas)

    @property
    def steps(self) -> list[StepResult]:
        return [step for lemma in self.checked for step in lemma.steps]

    @property
    def verdict(self) -> Verdict:
        unread = [Verdict.UNKNOWN] if self.diagnostics else []
        return worst([*unread, *(lemma.verdict for lemma in self.checked)])

    @property
    def exit_status(self) -> int:
        if self.diagnostics:
            return BAD_INPUT
        if any(step.disputed for step in self.steps):
            return SOMETHING_WRONG
        statuses = {Verdict.PROVED: ALL_AS_EXPECTED, Verdict.UNKNOWN: SOMETHING_UNKNOWN}
        return statuses.get(self.verdict, SOMETHING_WRONG)

    @property
    def ok(self) -> bool:
        return self.exit_status == ALL_AS_EXPECTED

    def lemma(self, name: str) -> LemmaResult:
        """The result of the lemma with this name."""
        found = [lemma for lemma in self.checked if lemma.name == name]
        if len(found) != 1:
            raise KeyError(f"{len(found) or 'no'} checked lemmas are named {name!r}")
        return found[0]

    def to_json(self) -> dict[str, Any]:
        """What `boundcheck check --json` prints."""
        from boundcheck.run.serialise import results_json

        return results_json(self)

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        counts = Counter(lemma.verdict for lemma in self.checked)
        parts = [f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict]]
        return f"<lemmas: {', '.join(parts) or 'none'}>"

    def __str__(self) -> str:
        return "\n".join(map(str, self.checked))

    def _repr_markdown_(self) -> str:
        return _typeset("results_markdown", self)


def _typeset(printer: str, result: object) -> str:
    """For Jupyter. Reports are a higher layer, so they are loaded only when a notebook asks."""
    return str(getattr(import_module("boundcheck.report.notebook"), printer)(result))
