"""Repairs of false steps: searched for once, and from then on only rechecked by the kernel."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Final

from boundcheck.analysis import advise
from boundcheck.analysis.repairs import factor_repair, range_repair, scaled
from boundcheck.goals.obligations import Obligation
from boundcheck.goals.verdicts import Evidence, Proved, Verdict
from boundcheck.kernel.certificate import TermTable, read_terms
from boundcheck.language.document import Document
from boundcheck.logic.finiteness import as_written, claimed
from boundcheck.logic.terms import Term
from boundcheck.report.memory import Memory
from boundcheck.run.findings import encode
from boundcheck.run.lemma import kill_after
from boundcheck.run.pool import Crew
from boundcheck.run.recollection import RECALL
from boundcheck.run.results import Ends, LemmaResult, RepairKind, Results, StepResult
from boundcheck.run.settings import Advice, Settings
from boundcheck.run.tasks import Answer

_USUAL_SECONDS: Final = 1.0


def with_repairs(
    results: Results, documents: Sequence[Document], settings: Settings, asked: float | None
) -> Results:
    """Unless a time is `asked` for, errata get only the repairs that an earlier run found."""
    if asked == 0:
        return results
    memory, crew, seconds = Memory(settings.cache), Crew(), asked or _USUAL_SECONDS

    def question(lemma: LemmaResult) -> object:
        return "repairs", [(str(s.kind), s.step.obligations, s.verdict) for s in lemma.steps]

    def read(lemma: LemmaResult, data: Any) -> LemmaResult | None:
        return _read(lemma, crew, settings, data["steps"]) if data["seconds"] >= seconds else None

    failing = [
        lemma
        for lemma in results.checked
        if any(step.verdict in (Verdict.REFUTED, Verdict.UNDEFINED) for step in lemma.steps)
    ]
    try:
        known = {each.lemma: memory.recall(question(each), partial(read, each)) for each in failing}
    finally:
        crew.dismiss()
    if new := {
        each.lemma for each in failing if known[each.lemma] is None and (asked or not each.ok)
    }:
        results = advise(results, documents, settings, Advice(seconds), lambda r: r.lemma in new)
        for lemma in results.checked:
            if lemma.lemma in new:
                steps = [_stored(step) for step in lemma.steps]
                memory.keep(question(lemma), {"seconds": seconds, "steps": steps})

    def completed(group: Sequence[LemmaResult]) -> tuple[LemmaResult, ...]:
        return tuple(each if (found := known.get(each.lemma)) is None else found for each in group)

    return replace(
        results, lemmas=completed(results.lemmas), dependencies=completed(results.dependencies)
    )


def _stored(step: StepResult) -> dict[str, Any]:
    table = TermTable()

    def claim(formula: Term, evidence: Evidence) -> dict[str, Any] | None:
        entry = encode(Answer(evidence))
        return {"formula": table.index(formula), "finding": entry.decode()} if entry else None

    repairs = [
        {"kind": each.kind, "value": table.index(each.value)} | found
        for each in step.repairs
        if (found := claim(each.formula, each.evidence))
    ]
    ends = step.ends and claim(step.ends.formula, step.ends.evidence)
    return {"repairs": repairs, "ends": ends, "terms": table.rows}


def _read(lemma: LemmaResult, crew: Crew, settings: Settings, data: list[Any]) -> LemmaResult:
    """Raises an exception unless the kernel accepts all of it."""
    steps = []
    for step, stored in zip(lemma.steps, data, strict=True):
        terms, goal = read_terms(stored["terms"]), step.decisive.obligation.goal

        def recheck(stored: Any, obligation: Obligation, facts: tuple[Term, ...]) -> Any:
            questions = [(obligation, stored["finding"].encode())]
            (answer,) = crew.call(RECALL, questions, seconds=kill_after(settings.timeout))
            if isinstance(answer.evidence, Proved) and not {*answer.evidence.facts} <= {*facts}:
                raise ValueError("a proof uses a step that is not proved")
            return answer.evidence

        repairs, ends = [], None
        for each in stored["repairs"]:
            formula, claim, value = (
                terms[each["formula"]],
                as_written(goal.claim),
                terms[each["value"]],
            )
            if is_factor := each["kind"] == RepairKind.FACTOR:
                repaired = replace(goal, claim=claimed(scaled(claim, value)))
            else:
                repaired = replace(goal, premises=(*goal.premises, formula))
            proof = recheck(each, Obligation(repaired), step.decisive.facts)
            if not isinstance(proof, Proved):
                raise ValueError("a repair is not proved")
            repairs.append(
                factor_repair(claim, value, proof) if is_factor else range_repair(formula, proof)
            )
        if stored["ends"]:
            formula = terms[stored["ends"]["formula"]]
            last = [s for s in lemma.steps if _ends_with(s, step, formula)][-1]
            obligation = Obligation(replace(goal, claim=claimed(formula)))
            ends = Ends(formula, recheck(stored["ends"], obligation, last.decisive.facts))
        steps.append(replace(step, repairs=tuple(repairs), ends=ends))
    return replace(lemma, steps=tuple(steps))


def _ends_with(link: StepResult, failed: StepResult, ends: Term) -> bool:
    """Whether this is the last link of the chain, whose facts the comparison of its ends had."""
    same_line = link.step.id.line == failed.step.id.line
    return same_line and as_written(link.decisive.obligation.goal.claim).args[1:] == ends.args[1:]
