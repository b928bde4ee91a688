"""Results as typeset maths in Jupyter."""

from collections.abc import Sequence
from typing import Final

from boundcheck.language.document import Lemma
from boundcheck.logic.terms import Op, Term, join
from boundcheck.report import evidence
from boundcheck.report.catalogue import Catalogue
from boundcheck.report.derivation.notation import Notation
from boundcheck.report.formats.markdown import blocks
from boundcheck.report.lemmas import expound
from boundcheck.report.maths.layout import typeset
from boundcheck.report.maths.tex import tex
from boundcheck.report.model import Claim, Line, displayed
from boundcheck.report.sections.verdicts import verdicts
from boundcheck.run.results import LemmaResult, Results, StepResult
from boundcheck.run.settings import Settings

_IN_PLACE: Final = Settings(jobs=1, cache=False)
_MOST_LEMMAS: Final = 12  # that are shown in full. Of more, only those that are not as expected


def results_markdown(results: Results) -> str:
    catalogue, lemmas = Catalogue(results.checked, results.documents), results.checked
    shown = [each for each in lemmas if len(lemmas) <= _MOST_LEMMAS or not each.ok]
    entries = [each.entry() for each in expound(shown, catalogue, _IN_PLACE, plots=False)]
    return blocks([*verdicts(results, catalogue), *entries])


def lemma_markdown(result: LemmaResult) -> str:
    """Alone, a lemma cannot vouch for those that it uses, so only its steps get verdicts."""
    return blocks(expound([result], Catalogue([result]), _IN_PLACE, plots=False)[0].blocks)


def step_markdown(step: StepResult) -> str:
    notation = Notation(Lemma("", step.step.span), {})
    remarks = [*evidence.remarks(step, notation), *evidence.repairs(step, notation)]
    says = (displayed(_claim(step)),)
    return blocks([Claim(says, mark=evidence.mark(step), lines=[Line(each) for each in remarks])])


def steps_latex(steps: Sequence[StepResult]) -> str:
    """Each claim beside its verdict, for converters that take no Markdown."""
    rows = (f"{tex(typeset(_claim(s)))} & \\text{{{evidence.mark(s).text}}}" for s in steps)
    return "$$\\begin{array}{ll}" + " \\\\ ".join(rows) + "\\end{array}$$"


def _claim(step: StepResult) -> Term:
    if step.step.uses:
        return join(Op.AND, [each.goal.claim for each in step.step.obligations])
    obligation = step.step.obligations[0]
    return obligation.goal.claim if obligation.defines is None else obligation.defines
