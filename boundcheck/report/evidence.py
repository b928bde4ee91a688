"""A step's verdict and its evidence, in words and formulas. Derivations are made elsewhere."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Final

from boundcheck.goals.obligations import Point
from boundcheck.goals.verdicts import Proved, Refuted, Undefined, Unknown, Vacuous, Verdict
from boundcheck.language.document import Kind
from boundcheck.logic.evaluation import Undefined as NotDefined
from boundcheck.logic.evaluation import holds
from boundcheck.logic.reals import Undecided
from boundcheck.logic.terms import FALSE, Op, Term, equal
from boundcheck.report.derivation.notation import Notation
from boundcheck.report.derivation.tidy import tidy
from boundcheck.report.maths.boxes import SLASH, Atom, Role, row
from boundcheck.report.maths.layout import decimal, relation, typeset
from boundcheck.report.model import Code, Mark, Maths, Text, Tone, inline, series
from boundcheck.run import results
from boundcheck.run.explain import advice, outcome
from boundcheck.run.results import RepairKind, StepResult

TONES: Final = {
    "proved": Tone.GOOD,
    "example": Tone.GOOD,
    "erratum": Tone.ERRATUM,
    "not needed": Tone.FAINT,
    "cited": Tone.TRUST,
    "unchecked": Tone.DOUBT,
    "unknown": Tone.DOUBT,
}
_OPENING_WORD: Final = re.compile("(a|[a-z]{2,}) [a-z]{2}")
_VALUE: Final = re.compile(r"(?:(-?\d+)/(\d+) = )?(-?[\d.]+(?:e-?\d+)?)( .*)?")


def mark(step: StepResult) -> Mark:
    word = outcome(step)
    return Mark(word, TONES.get(word, Tone.BAD))


def assignments(point: Point) -> Text:
    equations = (
        row(typeset(name), relation(Op.EQ), typeset(tidy(value), in_text=True))
        for name, value in point.items()
    )
    return series(((Maths(each),) for each in equations), last=", ")


def sentence(text: str) -> str:
    """It gets a capital only if it begins with a word, and not with a name."""
    text = text.rstrip(".") + "."
    return text[0].upper() + text[1:] if _OPENING_WORD.match(text) else text


def _at(point: Point) -> Text:
    return (" at ", *assignments(point)) if point else ()


def remarks(step: StepResult, notation: Notation) -> Iterator[Text]:
    """Sentences. A step that is simply proved has none."""
    obligation, evidence = step.decisive.obligation, step.decisive.evidence
    if step.step.reason and step.step.id.link == 0:
        lead = {Kind.CITE: "Cited from: ", Kind.UNCHECKED: "Left unchecked: "}
        yield (sentence(lead.get(Kind(step.kind), "") + step.step.reason),)
    if obligation.about and not isinstance(evidence, Proved | Vacuous):
        yield "To show: ", Code(obligation.about), "."
    match evidence:
        case Refuted():
            yield _refutation(evidence, notation)
        case Undefined(point, subterm):
            yield inline(notation.spell(subterm)), " is undefined", *_at(point), "."
        case Vacuous():
            clash = series((inline(notation.spell(each.formula)),) for each in step.clash)
            yield "The premises cannot hold, since no values meet ", *clash, "."
        case Unknown():
            yield from _unknown(step, evidence, notation)
        case Proved() if step.counts_as is Verdict.REFUTED:
            yield ("This is marked as an erratum, but it is proved.",)
    if step.constants:
        yield "It holds with ", *assignments(step.constants), "."
    if step.examples is not None and step.examples.failure is not None:
        where = results.assignments(step.examples.failure)
        yield "Do not rely on this step: the cross-check fails at ", Code(where), "."


def _refutation(refuted: Refuted, notation: Notation) -> Text:
    text: Text = "False", *_at(refuted.point)
    if (family := refuted.family) is not None:
        text = "No constant will do, as it fails", *_at(family.points), ". For "
        there = (" there",) if refuted.point == family.points else _at(refuted.point)
        text += *assignments(family.shown), " it is false", *there
    sides = [
        _value(notation.spell(side), value, _is_exact(side, refuted.point, value.split(" = ")[-1]))
        for side, value in refuted.sides
        if side.op is not Op.VARIABLE and not _is_numeral(side)
    ]
    return (*text, ", where ", *series(sides), ".") if sides else (*text, ".")


def _is_numeral(term: Term) -> bool:
    return term.op in (Op.NUMBER, Op.NEG, Op.DIV) and all(map(_is_numeral, term.args))


def _is_exact(side: Term, point: Point, digits: str) -> bool:
    """Whether the digits are the side's value exactly."""
    if not re.fullmatch(r"-?[\d.]{1,14}", digits):
        return False
    try:
        return holds(equal(side, Fraction(digits)), point)
    except (Undecided, NotDefined, LookupError, ValueError):
        return False


def _value(side: Term, value: str, is_exact: bool) -> Text:
    """From the kernel's description, such as "13/112 = 0.116071"."""
    if (found := _VALUE.fullmatch(value)) is None:
        return inline(side), f" is {value}"
    top, bottom, digits, remark = found.groups()
    exact = [relation(Op.EQ), decimal(top), SLASH, decimal(bottom)] if top else []
    sign = Atom(Role.RELATION, "=" if is_exact else "≈")
    return Maths(row(typeset(side, in_text=True), *exact, sign, decimal(digits))), remark or ""


def _unknown(step: StepResult, unknown: Unknown, notation: Notation) -> Iterator[Text]:
    yield from ((sentence(note),) for note in unknown.notes)
    if step.rests_on:
        others = (
            (Code(each.statement), f" ({each.lemma}, line {each.span.line}, {each.verdict})")
            for each in step.rests_on
        )
        yield "It follows from steps that are not proved: ", *series(others), "."
    if unknown.lacks_point:
        yield ("It follows from the premises, but no point was found that meets them.",)
    if not unknown.follows_from:
        if unknown.samples_held:
            tightest = (", and is tightest", *_at(unknown.tightest)) if unknown.tightest else ()
            yield f"It held at {unknown.samples_held:,} sampled points", *tightest, "."
        if unknown.tried:
            yield (f"Tried without success: {', '.join(unknown.tried)}.",)
        remaining = unknown.remaining
        if remaining is not None and remaining not in (FALSE, step.decisive.obligation.goal.claim):
            yield "Left to show: ", inline(notation.spell(remaining)), "."
    yield (f"What might help: {'; '.join(advice(step, unknown)).replace('`', '')}.",)


def repairs(step: StepResult, notation: Notation) -> Iterator[Text]:
    if step.ends is not None:
        ends = inline(notation.spell(step.ends.formula))
        match step.ends.evidence:
            case Proved():
                yield "The ends of the chain still compare: ", ends, " is proved."
            case Refuted(point) | Undefined(point):
                yield "Nor do the ends of the chain compare: ", ends, " fails", *_at(point), "."
    for repair in step.repairs:
        if repair.kind is RepairKind.FACTOR:
            yield "Repair, proved: ", inline(notation.spell(repair.formula)), "."
    ranges = [r.formula for r in step.repairs if r.kind is not RepairKind.FACTOR]
    if ranges:
        options = series(((inline(tidy(each)),) for each in ranges), last=", or if ")
        yield "Repair: it is proved if ", *options, "."
