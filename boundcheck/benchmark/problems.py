"""Sets of problems. A set is a `.bound` file whose lemmas each note the verdict expected."""

from dataclasses import dataclass
from pathlib import Path
from typing import Final

from boundcheck.goals.verdicts import Verdict
from boundcheck.language import Diagnostic, Document, InputError, read_file
from boundcheck.language.diagnostics import error
from boundcheck.language.document import Kind, Lemma, Statement
from boundcheck.logic.goal import Goal
from boundcheck.logic.terms import E, Op, subterms
from boundcheck.run.sources import UnknownName

LABELS: Final = (Verdict.PROVED, Verdict.REFUTED, Verdict.UNDEFINED, Verdict.VACUOUS)
_FOLDER: Final = Path(__file__).with_name("sets")
_LABEL_PREFIX: Final = "expected:"
_TRANSCENDENTAL: Final = frozenset({Op.LN, Op.LOG2, Op.LOG10, Op.EXP})


@dataclass(frozen=True, slots=True)
class Problem:
    name: str
    goal: Goal
    expected: Verdict

    @property
    def is_transcendental(self) -> bool:
        """Whether it has a logarithm, an exponential or a symbolic exponent."""
        return any(
            term.op in _TRANSCENDENTAL
            or (term.op is Op.POW and (term.args[0] is E or bool(term.args[1].free)))
            for term in subterms(*self.goal.premises, self.goal.claim)
        )


@dataclass(frozen=True, slots=True)
class ProblemSet:
    name: str
    document: Document
    problems: tuple[Problem, ...]


def bundled_sets() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_FOLDER.glob("*.bound"))}


def read_set(name: str) -> ProblemSet:
    """A bundled set or a `.bound` file. Raises `UnknownName`, or `InputError` with every error."""
    bundled = bundled_sets()
    if name not in bundled and not Path(name).suffix:
        raise UnknownName("set", name, bundled)
    document = read_file(bundled.get(name, name))
    problems: list[Problem] = []
    errors: list[Diagnostic] = list(document.diagnostics)
    for lemma in document.lemmas:
        try:
            if not lemma.diagnostics:
                problems.append(Problem(lemma.name, _goal(lemma), _label(lemma)))
        except InputError as fault:
            errors += fault.diagnostics
    if errors:
        raise InputError(errors)
    return ProblemSet(name, document, tuple(problems))


def _goal(lemma: Lemma) -> Goal:
    """Anything more would be help that a peer does not get."""
    match [line for line in lemma.lines if line.kind is not Kind.ASSUME]:
        case [Statement(kind=Kind.SHOW, hints=()) as show] if not (
            lemma.examples or any(link.hidden or link.is_budget for link in show.links)
        ):
            assumed = (line for line in lemma.lines[:-1] if isinstance(line, Statement))
            premises = tuple(link.formula for line in assumed for link in line.links)
            return Goal(lemma.variables, premises, show.formula)
    hint = "it may have no other steps, and no hints, examples, budgets or hidden constants"
    raise error(lemma.span, "a benchmark problem is `assume` lines and one plain `show`", hint)


def _label(lemma: Lemma) -> Verdict:
    labels = [
        note.text.removeprefix(_LABEL_PREFIX).strip()
        for note in lemma.notes
        if note.text.startswith(_LABEL_PREFIX)
    ]
    if len(labels) != 1 or labels[0] not in LABELS:
        hint = f'write `note "{_LABEL_PREFIX} VERDICT"`, with one of {", ".join(LABELS)}'
        raise error(lemma.span, "a benchmark problem needs one expected verdict", hint)
    return Verdict(labels[0])
