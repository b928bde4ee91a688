"""What an author wrote, typeset."""

from boundcheck.language.document import Definition, Link, Statement
from boundcheck.logic.terms import ZERO, Op, apply, variable
from boundcheck.report.maths.boxes import row
from boundcheck.report.maths.layout import relation, typeset
from boundcheck.report.model import Maths, Text, displayed, inline, series


def definition(defined: Definition) -> Maths:
    head = apply(defined.name, defined.parameters) if defined.parameters else variable(defined.name)
    return Maths(row(typeset(head), relation(Op.EQ), typeset(defined.written)))


def stated(link: Link, line: Statement) -> Text:
    text: Text = (displayed(link.written),)
    if link.is_budget:
        text = "The failure probabilities are within the budget: ", *text
    if link.hidden is not None:
        text += ", for some ", *series((inline(name),) for name in link.hidden.unknowns)
        depends = series((inline(name),) for name in link.hidden.depends)
        text += (" depending only on ", *depends) if depends else (" independent of the variables",)
    if line.chance is not None and link is line.links[-1] and line.chance.total is not ZERO:
        text += ", except with probability ", inline(line.chance.written)
    return text
