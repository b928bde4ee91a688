"""The goals that each kind of line gives."""

import pytest

from boundcheck.goals.steps import Fact, StepId, steps_of
from boundcheck.language.diagnostics import Span
from boundcheck.language.document import Document, Example, Kind, Lemma, Link, Statement, Use
from boundcheck.logic.terms import Op, Sort, equal, make, number, variable

x, y, n, k = variable("x"), variable("y"), variable("n", Sort.INT), variable("k", Sort.INT)


def line(kind, *formulas, at=1):
    span = Span("paper.bound", at)
    links = tuple(Link(formula, formula, repr(formula), span) for formula in formulas)
    return Statement(Kind(kind), links, span, "")


def lemma(name, variables, *lines, examples=()):
    return Lemma(name, Span("paper.bound"), variables, lines, examples=examples)


def use(name, bindings):
    return Use(name, bindings, Span("paper.bound"), name)


def steps(*lemmas):
    """Those of the last lemma."""
    document = Document("paper.bound", lemmas)
    return [step for each in steps_of(lemmas[-1], document) for step in each]


def claims(step):
    return [obligation.goal.claim for obligation in step.obligations]


def test_a_chain_is_a_step_for_each_link_with_only_the_true_premises():
    first, second = steps(lemma("a", (x,), line("assume", x > 1), line("show", x > 0, x > -1)))
    assert (claims(first), claims(second)) == ([x > 0], [x > -1])
    assert second.obligations[0].goal.premises == (x > 1,)
    assert second.gives == (Fact(x > -1, (second.id,)),)


@pytest.mark.parametrize("kind", ["cite", "unchecked"])
def test_a_trusted_line_must_be_defined_and_is_a_premise_only_below(kind):
    cited = make(Op.LN, x) > 0
    above, cite, below = steps(
        lemma("a", (x,), line("have", x > 1), line(kind, cited), line("show", x > 1))
    )
    assert above.obligations[0].goal.premises == cite.obligations[0].goal.premises == ()
    assert claims(cite) == [x > 0]
    assert below.obligations[0].goal.premises == (cited,)


def test_an_erratum_gives_nothing():
    erratum, after = steps(lemma("a", (x,), line("erratum", x > 1), line("show", x > 0)))
    assert erratum.gives == ()
    assert after.obligations[0].goal.premises == ()


def test_use_asks_for_domains_integers_and_every_premise():
    used = lemma(
        "used",
        (x, n),
        line("assume", n > 0),
        line("have", x * n > 0),
        line("show", x + n > 0),
        line("cite", x > 5),
    )
    (step,) = steps(used, lemma("a", (y,), use("used", {x: 1 / y, n: y})))
    assert claims(step) == [make(Op.NE, y, 0), equal(make(Op.FLOOR, y), y), y > 0, 1 / y > 5]
    assert step.gives == (Fact(1 / y + y > 0, (step.id, StepId("used", 2, 0))),)


def test_use_binds_all_variables_at_once():
    used = lemma("used", (x, y), line("assume", x < y), line("show", x <= y))
    (step,) = steps(used, lemma("a", (x, y), use("used", {x: y, y: x})))
    assert claims(step) == [y < x]
    assert step.gives[0].formula is (y <= x)


def test_use_captures_nothing():
    used = lemma("used", (n,), line("show", make(Op.SUM, k, 1, 3, k * n) > 0))
    (step,) = steps(used, lemma("a", (k,), use("used", {n: k})))
    assert step.gives[0].formula.free == {k}


def test_use_must_bind_every_variable():
    used = lemma("used", (x, y), line("show", x <= y))
    with pytest.raises(ValueError, match="bind"):
        steps(used, lemma("a", (x, y), use("used", {x: y})))


def test_an_example_must_meet_every_assumption_and_the_citations_above_it():
    examples = tuple(Example({x: number(2)}, Span("paper.bound", at)) for at in (1, 4))
    lines = line("assume", x > 0, at=2), line("cite", x > 1, at=3)
    first, _, second = steps(lemma("a", (x,), *lines, examples=examples))
    assert first.obligations[0].goal.premises == (x > 0,)
    assert second.obligations[0].goal.premises == (x > 0, x > 1)
