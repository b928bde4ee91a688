"""A step's result in words, as plain text."""

from collections.abc import Iterator

from boundcheck.goals.steps import EXAMPLE
from boundcheck.goals.verdicts import Proved, Refuted, Undefined, Unknown, Vacuous, Verdict
from boundcheck.language.document import Kind
from boundcheck.logic.printing import show
from boundcheck.logic.terms import FALSE
from boundcheck.run.results import LemmaResult, StepResult, assignments, point_text


def outcome(result: StepResult) -> str:
    """The verdict, or a better word where `proved` or `refuted` would mislead."""
    if result.disputed:
        return "disputed"
    if result.kind == Kind.ERRATUM and result.counts_as is Verdict.REFUTED:
        return "not false"
    if not result.ok:
        return str(result.verdict)
    words: dict[str, str] = {
        Kind.ERRATUM: "erratum",
        Kind.CITE: "cited",
        Kind.UNCHECKED: "unchecked",
        EXAMPLE: "example",
    }
    return words.get(result.kind, "proved")


def explain(result: StepResult) -> Iterator[str]:
    """The evidence, a line at a time. A step that is simply proved has none."""
    obligation, evidence = result.decisive.obligation, result.decisive.evidence
    if result.kind == Kind.USE and isinstance(evidence, Refuted | Undefined | Unknown):
        yield f"to show: {obligation.about or 'nothing but that the premises can be met'}"
    where = f" at {assignments(result.witness)}" if result.witness else ""
    match evidence:
        case Refuted(_, sides):
            yield "a premise is false here" if result.kind == EXAMPLE else f"false{where}"
            texts = [(show(term), value) for term, value in sides]
            yield from (f"  {_equation(term, value)}" for term, value in texts if term != value)
        case Undefined(_, subterm):
            yield f"{show(subterm)} is undefined{where}"
        case Vacuous():
            yield "these premises cannot all hold:" if result.clash[1:] else "this never holds:"
            yield from (f"  line {each.span.line}: {each.statement}" for each in result.clash)
        case Unknown():
            yield from _explain_unknown(result, evidence)
        case Proved() if result.counts_as is Verdict.REFUTED:
            yield "this is marked as an erratum, but it is proved"
    if (examples := result.examples) is not None:
        if examples.failure is not None:
            yield f"proved, yet the cross-check fails at {assignments(examples.failure)}"
            yield "this is a fault in boundcheck: do not rely on the step, and please report it"
        elif examples.error:
            yield f"not cross-checked: {examples.error}"
        elif not examples.met:
            yield "not cross-checked: no example met the premises"


def _equation(term: str, value: str) -> str:
    return value if value.startswith(f"{term} = ") else f"{term} = {value}"


def _explain_unknown(result: StepResult, unknown: Unknown) -> Iterator[str]:
    yield from unknown.notes
    if result.rests_on:
        yield "it follows from steps that are not proved:"
        for other in result.rests_on:
            lemma = "" if other.lemma == result.step.id.lemma else f"{other.lemma}, "
            yield f"  {lemma}line {other.span.line}, {other.verdict}: {other.statement}"
    if unknown.lacks_point:
        yield "it follows from the premises, but no point was found that meets them"
    if not unknown.follows_from:
        if unknown.tried:
            yield f"tried: {', '.join(unknown.tried)}"
        if unknown.remaining is not None and unknown.remaining is not FALSE:
            yield f"left to show: {show(unknown.remaining)}"
        if unknown.samples_held:
            yield f"held at {unknown.samples_held:,} sampled points"
        if unknown.tightest:
            yield f"tightest at {assignments(point_text(unknown.tightest))}"
    yield from (f"might help: {each}" for each in advice(result, unknown))


def advice(result: StepResult, unknown: Unknown) -> list[str]:
    """What the author might try next."""
    if unknown.follows_from:
        return ["prove or mend the steps that it rests on"]
    if unknown.lacks_point:
        return ["an `example` line with values that meet the premises"]
    if result.kind == EXAMPLE:
        return ["simpler values, at which no premise is a near tie"]
    suggestions = ["a longer timeout"] if unknown.out_of_time else []
    if result.kind == Kind.ERRATUM:
        return [*suggestions, "assumptions that narrow it to where it fails"]
    if unknown.tightest:
        suggestions.append("a hint to split at the tightest point")
    return [*suggestions, "a `have` line above it for an intermediate step"]


def describe_lemma(result: LemmaResult) -> str:
    lines = [f"{result.name}: {result.verdict}"]
    for step in result.steps:
        lines.append(f"  {outcome(step):<10} {step.statement}")
        lines += [f"{'':13}{line}" for line in explain(step)]
    return "\n".join(lines)
