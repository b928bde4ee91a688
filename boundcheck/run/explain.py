"""A step's result in words, as plain text."""

from collections.abc import Iterable, Iterator

from boundcheck.goals.steps import EXAMPLE
from boundcheck.goals.verdicts import Family, Proved, Refuted, Undefined, Unknown, Vacuous, Verdict
from boundcheck.language.document import Kind
from boundcheck.logic.printing import show
from boundcheck.logic.terms import FALSE, Term
from boundcheck.run.results import LemmaResult, StepResult, assignments, point_text


def outcome(result: StepResult) -> str:
    """The verdict, or a better word where `proved` or `refuted` would mislead."""
    if result.disputed:
        return "disputed"
    if result.kind == Kind.ERRATUM and result.counts_as is Verdict.REFUTED:
        return "not false"
    if not result.ok:
        return str(result.verdict)
    if result.kind == Kind.ERRATUM:  # it passes, through this link or another
        others = {Verdict.PROVED: "proved", Verdict.UNKNOWN: "not needed"}
        return others.get(result.verdict, "erratum")
    words: dict[str, str] = {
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
        case Refuted(_, sides, Family() as family):
            varying = assignments(point_text(family.points))
            unknowns = " and ".join(point_text(family.shown))
            yield f"no constant will do: for each {unknowns}, false at {varying}"
            yield f"for {assignments(point_text(family.shown))}:"
            yield from (f"  {line}" for line in _values(sides))
        case Refuted(_, sides):
            yield "a premise is false here" if result.kind == EXAMPLE else f"false{where}"
            yield from (f"  {line}" for line in _values(sides))
        case Undefined(_, subterm):
            yield f"{show(subterm)} is undefined{where}"
        case Vacuous():
            yield "these premises cannot all hold:" if result.clash[1:] else "this never holds:"
            for each in result.clash:
                in_file = not each.span.file.startswith("<")  # as against `<assumption 2>`
                yield "  " + f"line {each.span.line}: " * in_file + each.statement
        case Unknown():
            yield from _explain_unknown(result, evidence)
        case Proved() if result.counts_as is Verdict.REFUTED:
            yield "this is marked as an erratum, but it is proved"
    if result.constants:
        yield f"with {assignments(point_text(result.constants))}"
    yield from explain_repairs(result)
    if (examples := result.examples) is not None:
        if examples.failure is not None:
            yield f"proved, yet the cross-check fails at {assignments(examples.failure)}"
            yield "this is a fault in boundcheck: do not rely on the step, and please report it"
        elif examples.error:
            yield f"not cross-checked: {examples.error}"
        elif not examples.met:
            yield "not cross-checked: no example met the premises"


def explain_repairs(result: StepResult) -> Iterator[str]:
    if result.ends is not None:
        ends = show(result.ends.formula)
        match result.ends.evidence:
            case Proved():
                yield f"the ends of the chain still compare: {ends} is proved"
            case Refuted(point) | Undefined(point):
                where = f" at {assignments(point_text(point))}" if point else ""
                yield f"the ends of the chain do not compare: {ends} fails{where}"
            case _:
                yield f"whether the ends of the chain compare is unknown: {ends}"
    for repair in result.repairs:
        yield f"repair: {repair.text}"


def _values(sides: Iterable[tuple[Term, str]]) -> Iterator[str]:
    """An equation for each side, unless it would only say that 2 = 2."""
    for side, value in sides:
        if (term := show(side)) != value:
            yield value if value.startswith(f"{term} = ") else f"{term} = {value}"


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
    yield f"might help: {'; '.join(advice(result, unknown))}"


def advice(result: StepResult, unknown: Unknown) -> list[str]:
    """What the author might try next."""
    if unknown.follows_from:
        return ["proving or mending those steps"]
    if unknown.lacks_point:
        return ["an `example` line with values that meet the premises"]
    if result.kind == EXAMPLE:
        return ["simpler values, at which no premise is a near tie"]
    suggestions = ["a longer timeout"] if unknown.out_of_time else []
    if result.kind == Kind.ERRATUM:
        return [*suggestions, "assumptions that narrow it to where it fails"]
    if unknown.tightest and result.kind in (Kind.HAVE, Kind.SHOW):
        suggestions.append("a `by split` hint at the tightest point")
    return [*suggestions, "an intermediate `have` step"]


def describe_lemma(result: LemmaResult) -> str:
    lines = [f"{result.name}: {result.verdict}"]
    for step in result.steps:
        lines.append(f"  {outcome(step):<10} {step.statement}")
        lines += [f"{'':13}{line}" for line in explain(step)]
    lines += [f"  {'unused':<10} {premise.statement}" for premise in result.unused or ()]
    return "\n".join(lines)
