"""The figure for a step that is refuted or tight."""

from boundcheck.goals.verdicts import Proved, Verdict
from boundcheck.language.document import Kind
from boundcheck.logic.binders import is_scalar
from boundcheck.report import evidence
from boundcheck.report.memory import Memory, restorer, stored
from boundcheck.report.model import Figure, inline
from boundcheck.run.results import StepResult


def slack_figures(step: StepResult, memory: Memory) -> tuple[Figure, ...]:
    """One, if the slack can be drawn. They are kept, since drawing any of them loads NumPy."""
    goal, found = step.decisive.obligation.goal, step.decisive.evidence
    if not is_scalar(goal.claim) or (isinstance(found, Proved) and step.kind != Kind.SHOW):
        return ()
    if step.verdict is Verdict.UNKNOWN:
        return _drawn(step)
    point = found.instance.point if isinstance(found, Proved) else step.witness
    question = "slack", goal, step.verdict, point
    figures: tuple[Figure, ...] | None = memory.recall(question, restorer(tuple[Figure, ...]))
    if figures is None:
        memory.keep(question, stored(figures := _drawn(step)))
    return figures


def _drawn(step: StepResult) -> tuple[Figure, ...]:
    from boundcheck.report.figures.slack import slack_plot

    if (found := slack_plot(step)) is None:
        return ()
    fixed = (", with ", *evidence.assignments(found.point)) if found.point else ()
    remark = {
        Verdict.PROVED: "The step is tight, or nearly so, at the dashed line.",
        Verdict.REFUTED: "The step fails below the dashed line. The dot is the witness.",
    }.get(step.verdict, "The dot is the tightest point found.")
    caption = "The slack as ", inline(found.name), " varies", *fixed, f". {remark}"
    return (Figure([found.drawing], caption),)
