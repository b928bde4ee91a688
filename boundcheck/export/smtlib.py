"""Queries for any SMT solver, to each of which the answer must be `unsat`."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Final

from boundcheck.benchmark.encoding import Dialect, Unsupported, encode
from boundcheck.export.naming import Names
from boundcheck.goals.evidence import certificate_of
from boundcheck.goals.verdicts import Certificate, Proved
from boundcheck.kernel.check import check_proof, obligation
from boundcheck.language.diagnostics import printable
from boundcheck.logic.goal import Goal
from boundcheck.logic.terms import COMPARISONS, CONNECTIVES, TRUE, Op, Term, subterms
from boundcheck.run.results import GoalResult, Results

_ALGEBRAIC: Final = (
    COMPARISONS
    | CONNECTIVES
    | {Op.NUMBER, Op.VARIABLE, Op.ADD, Op.NEG, Op.MUL, Op.DIV, Op.ABS, Op.MAX, Op.MIN}
    | {Op.SQRT, Op.FLOOR, Op.CEIL, Op.IF}
)
_STANDARD: Final = Dialect(pi="real.pi", has_log=False, names_logic=True)
_EXPECTED: Final = "(set-info :status unsat)"


def leaf_queries(certificate: Certificate) -> list[str]:
    """The script for each leaf at which the kernel took z3's word."""
    if not certificate.needs_solver:
        return []
    return [*map(_script, check_proof(certificate.goal, certificate.proof).queries)]


def queries(results: Results) -> dict[str, str]:
    """The files of an export, by name."""
    files, names = {}, Names()
    for lemma in results.checked:
        for step in lemma.steps:
            for kind, about, script in (each for goal in step.goals for each in _scripts(goal)):
                name = names.new(f"{lemma.name}_line{step.line}_{kind}")
                heading = f"{lemma.name}, line {step.line}: {step.kind} {step.statement}"
                files[f"{name}.smt2"] = f"; {printable(heading)}\n; {about}\n{script}"
    return files


def _scripts(result: GoalResult) -> Iterator[tuple[str, str, str]]:
    if (certificate := certificate_of(result.evidence)) is None:
        return
    for script in leaf_queries(certificate):
        yield "leaf", "A leaf of the certificate, at which the kernel took z3's word.", script
    goal = result.obligation.goal
    if isinstance(result.evidence, Proved) and _is_algebraic(goal):
        with suppress(Unsupported):
            text = encode(replace(goal, claim=obligation(goal)), _STANDARD)
            about = "A whole goal: its premises hold, and its claim is undefined or false."
            yield "goal", about, f"{_EXPECTED}\n{text}\n(check-sat)\n"


def _is_algebraic(goal: Goal) -> bool:
    def is_algebraic(term: Term) -> bool:
        if term.op is Op.POW:
            return term.args[1].op is Op.NUMBER
        return term.op in _ALGEBRAIC

    return goal.claim is not TRUE and all(map(is_algebraic, subterms(goal.claim, *goal.premises)))


def _script(query: str) -> str:
    logic = "QF_NIRA" if " Int)" in query else "QF_NRA"
    return f"{_EXPECTED}\n(set-logic {logic})\n{query}\n(check-sat)\n"
