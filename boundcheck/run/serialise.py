"""Results as versioned JSON. docs/commands.md lists the keys."""

from typing import Any, Final, TypeAlias

from boundcheck.goals.steps import Premise, premises_of
from boundcheck.goals.verdicts import Proved, Refuted, Undefined, Unknown, Vacuous
from boundcheck.language.diagnostics import Diagnostic, Span
from boundcheck.logic.printing import show
from boundcheck.run.digests import digest
from boundcheck.run.explain import advice
from boundcheck.run.results import Ends, LemmaResult, Repair, Results, StepResult, point_text

FORMAT: Final = 1

Json: TypeAlias = dict[str, Any]


def results_json(results: Results) -> Json:
    return {
        "format": FORMAT,
        "verdict": str(results.verdict),
        "lemmas": [_lemma(lemma) for lemma in results.lemmas],
        "dependencies": [_lemma(lemma) for lemma in results.dependencies],
        "skipped": list(results.skipped),
        "skipped_displays": [
            _place(display.span) | {"label": display.label, "reason": display.reason}
            for display in results.skipped_displays
        ],
        "errors": [_error(diagnostic) for diagnostic in results.diagnostics],
        "set": dict(results.overrides),
        "altered": [premise_json(premise) for premise in results.altered],
    }


def _place(span: Span) -> Json:
    return {"file": span.file, "line": span.line}


def _error(diagnostic: Diagnostic) -> Json:
    span = diagnostic.span
    details = {"column": span.column, "message": diagnostic.message, "hint": diagnostic.hint}
    return _place(span) | details


def premise_json(premise: Premise) -> Json:
    details = {"kind": str(premise.kind), "statement": premise.statement, "reason": premise.reason}
    return _place(premise.span) | details


def _fingerprint(content: object) -> str:
    """It changes when a statement's meaning does, as through a `const` or a `def`."""
    return digest(content)[:12]


def _lemma(result: LemmaResult) -> Json:
    premises = [
        premise_json(premise) | {"fingerprint": _fingerprint(premise.formula)}
        for premise in premises_of(result.lemma)
    ]
    return {
        "name": result.name,
        "title": result.lemma.title,
        **_place(result.lemma.span),
        "verdict": str(result.verdict),
        "seconds": round(result.seconds, 6),
        "premises": premises,
        "unused": None if result.unused is None else [premise_json(each) for each in result.unused],
        "steps": [_step(step) for step in result.steps],
    }


def _step(result: StepResult) -> Json:
    step = result.step
    entry: Json = {
        **_place(step.span),
        "column": step.span.column,
        "kind": result.kind,
        "statement": result.statement,
        "fingerprint": _fingerprint([each.goal.claim for each in step.obligations]),
        "verdict": str(result.verdict),
        "counts_as": str(result.counts_as),
        "seconds": round(result.seconds, 6),
    }
    optional = {
        "label": step.label,
        "reason": step.reason,
        "uses": step.uses,
        "constants": point_text(result.constants),
        "cached": result.cached,
        "repairs": [_repair(repair) for repair in result.repairs],
        "ends": result.ends and _ends(result.ends),
        "cited": [premise_json(each) for each in result.trusted if each.kind == "cite"],
        "unchecked": [premise_json(each) for each in result.trusted if each.kind == "unchecked"],
    }
    entry |= {key: value for key, value in optional.items() if value}
    if (examples := result.examples) is not None:
        entry["examples"] = {
            "met": examples.met,
            "failure": examples.failure,
            "error": examples.error or None,
        }
    return entry | _evidence(result)


def _repair(repair: Repair) -> Json:
    terms = {"formula": show(repair.formula), "value": show(repair.value)}
    return {"kind": str(repair.kind), **terms, "text": repair.text}


def _ends(ends: Ends) -> Json:
    entry = {"statement": show(ends.formula), "verdict": str(ends.evidence.verdict)}
    return entry | (
        {"witness": point_text(ends.evidence.point)}
        if isinstance(ends.evidence, Refuted | Undefined)
        else {}
    )


def _evidence(result: StepResult) -> Json:
    about = result.decisive.obligation.about
    goal: Json = {"goal": about} if about else {}
    match result.decisive.evidence:
        case Proved(_, instance):
            return {"needs_solver": result.needs_solver, "point": point_text(instance.point)}
        case Refuted(_, sides, family):
            values = [{"term": show(term), "value": value} for term, value in sides]
            if family is not None:
                goal |= {
                    "family": point_text(family.points),
                    "witness_for": point_text(family.shown),
                }
            return goal | {"witness": result.witness, "sides": values}
        case Undefined(_, subterm):
            return goal | {"witness": result.witness, "subterm": show(subterm)}
        case Vacuous():
            clash = [premise_json(premise) for premise in result.clash]
            return {"needs_solver": result.needs_solver, "clash": clash}
        case Unknown() as unknown:
            return goal | _unknown(result, unknown)


def _unknown(result: StepResult, unknown: Unknown) -> Json:
    return {
        "rests_on": [
            {"lemma": other.lemma, **_place(other.span)}
            | {"statement": other.statement, "verdict": str(other.verdict)}
            for other in result.rests_on
        ],
        "notes": list(unknown.notes),
        "tried": list(unknown.tried),
        "remaining": None if unknown.remaining is None else show(unknown.remaining),
        "samples_held": unknown.samples_held,
        "tightest": None if unknown.tightest is None else point_text(unknown.tightest),
        "might_help": advice(result, unknown),
    }
