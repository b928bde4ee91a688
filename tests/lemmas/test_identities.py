"""SymPy, which shares nothing with the kernel, confirms the equations that the papers prove."""

from itertools import product

import pytest
import sympy

from boundcheck.logic.terms import Op, Sort
from boundcheck.run.sources import PAPERS

OPERATIONS = {
    Op.E: lambda: sympy.E,
    Op.ADD: sympy.Add,
    Op.MUL: sympy.Mul,
    Op.NEG: lambda x: -x,
    Op.DIV: lambda x, y: x / y,
    Op.POW: sympy.Pow,
    Op.SQRT: sympy.sqrt,
    Op.EXP: sympy.exp,
    Op.LN: sympy.log,
    Op.LOG2: lambda x: sympy.log(x, 2),
    Op.CEIL: sympy.ceiling,
    Op.MAX: sympy.Max,
    Op.MIN: sympy.Min,
    Op.NOT: sympy.Not,
    Op.AND: sympy.And,
    Op.OR: sympy.Or,
}


class NotAlgebraic(Exception):
    """The term has a sum, a case distinction, a random variable or an unspecified function."""


def translated(term, events, cell=None):
    """Variables are positive, and a probability is a sum over the cells of a Venn diagram."""
    if term.op is Op.NUMBER:
        return sympy.Rational(term.value)
    if term.op is Op.VARIABLE:
        return sympy.Symbol(term.name, positive=True, integer=term.sort is Sort.INT or None)
    if term.op is Op.EXPECT:
        cells = enumerate(product((sympy.true, sympy.false), repeat=len(events)))
        return sum(
            sympy.Symbol(f"{term.args[1].name}_{index}", positive=True)
            * translated(term.args[2], events, dict(zip(events, truths, strict=True)))
            for index, truths in cells
        )
    if cell and term.op is Op.APPLY and term.name in cell and len(term.args) == 1:
        return cell[term.name]
    if cell and term.op is Op.IF:
        holds, then, otherwise = (translated(arg, events, cell) for arg in term.args)
        return then if holds else otherwise
    if term.op not in OPERATIONS:
        raise NotAlgebraic
    return OPERATIONS[term.op](*(translated(arg, events, cell) for arg in term.args))


def equations(results):
    """Each proved equation that no premise could supply, as the difference of its sides."""
    for step in results.steps:
        goal = step.goals[0].obligation.goal
        if step.kind not in ("have", "show") or goal.claim.op is not Op.EQ:
            continue
        if any(premise.op in (Op.EQ, Op.FORALL) for premise in goal.premises):
            continue
        events = sorted(each.name for each in goal.claim.free if each.sort is Sort.PREDICATE)
        try:
            left, right = (translated(side, events) for side in goal.claim.args)
        except NotAlgebraic:
            continue
        yield step.statement, left - right


def vanishes(difference):
    expanded = sympy.expand(difference)
    return expanded == 0 or sympy.simplify(sympy.powdenest(difference, force=True)) == 0


@pytest.mark.parametrize("paper", PAPERS)
def test_sympy_confirms_the_identities(papers, paper):
    found = list(equations(papers[paper]))
    assert len(found) >= 10
    assert [statement for statement, difference in found if not vanishes(difference)] == []
