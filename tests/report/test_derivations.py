"""Certificates are made by hand here, so that the wording does not depend on the search."""

import re

import pytest

from boundcheck.kernel import rules
from boundcheck.kernel.check import last_step_holds
from boundcheck.kernel.proofs import (
    Arbitrary,
    Cases,
    Combination,
    Evident,
    Have,
    Part,
    Rule,
    Solver,
    Suppose,
)
from boundcheck.language import read_file
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import ONE, Op, make, number, variable
from boundcheck.report.catalogue import Catalogue
from boundcheck.report.derivation import batches, phrases
from boundcheck.report.derivation.context import Context
from boundcheck.report.derivation.notation import Notation
from boundcheck.report.lemmas import expound
from boundcheck.report.maths.layout import typeset
from boundcheck.report.maths.tex import tex
from boundcheck.report.memory import restorer, stored
from boundcheck.report.model import Line
from boundcheck.run.settings import Settings
from boundcheck.run.sources import locate

x, y, z, n = map(variable, "xyzn")


def ln(term):
    return make(Op.LN, term)


def by_rule(name, *args):
    conditions, conclusion = rules.RULES[name](*args)
    return Rule(conclusion, name, args, tuple(map(Evident, conditions)))


def adding(claim, *pairs):
    return Combination(claim, ONE, tuple(Part(weight, (proof,)) for weight, proof in pairs))


def test_a_tangent_is_named_with_its_place_and_multiplier(argue):
    given, claim = x - n <= y, n * ln(x / n) <= y
    proof = adding(claim, (n, by_rule("ln_tangent", x / n)), (ONE, Evident(given)))
    lines, derivation = argue([x > 0, n > 0, given], claim, proof)
    assert lines == [
        r"- (a) $\ln u \le u - 1$ at $u = x/n$.",
        r"- This follows by adding $n \times{}$(a) and (1).",
    ]
    assert derivation.is_short


def test_restatements_and_unused_lemmas_are_left_out(argue):
    first, second, claim = x <= y, y <= z, 2 * x <= 2 * z
    doubled = adding(2 * x <= 2 * y, (number(2), Evident(first)))
    body = adding(claim, (ONE, doubled), (number(2), Evident(second)))
    lines, _ = argue([first, second, x <= n], claim, Have(claim, (by_rule("square", n),), body))
    assert lines == [r"- This follows by adding $2 \times{}$(1) and $2 \times{}$(2)."]


def test_facts_that_a_certificate_leaves_unsaid_are_named(argue):
    claim = n * (y - x) >= 0
    (line,), _ = argue([z <= n, x <= y, n > 0, z > 1], claim, Evident(claim))
    assert line.endswith("using (2) and $n > 0$.")


def test_a_line_within_a_case_is_not_cited_outside_it(argue):
    claim, square = x**2 + 1 >= 2 * x, by_rule("square", x - 1)
    branch = adding(claim, (ONE, square))
    lines, _ = argue([], claim, Cases(claim, by_rule("either", x > 0), (branch, branch)))
    assert [line.strip(" -")[:4] for line in lines] == [
        "Case",
        "(a) ",
        "This",
        "Case",
        "(b) ",
        "This",
    ]
    assert "(b)" in lines[-1]


def test_a_solver_is_owned_up_to(argue):
    given, claim = x**2 + y**2 <= 2, x * y <= 1
    lines, derivation = argue([given], claim, Solver(claim, (Evident(given),), False))
    assert lines == ["- This follows on the word of the z3 solver, using (1)."]
    assert not derivation.is_short


def test_a_derivative_is_simplified(argue):
    t = variable("t_7")
    conditions, claim = rules.RULES["increasing"](t, t**3 + t * t, x, y)
    inner = conditions[-1].args[1]
    slope = Arbitrary(
        conditions[-1],
        t,
        Suppose(
            inner,
            Have(
                inner.args[1],
                (adding(t > 0, (ONE, Evident(x < t)), (ONE, Evident(x > 0))),),
                Evident(inner.args[1]),
            ),
        ),
    )
    proof = Rule(
        claim, "increasing", (t, t**3 + t * t, x, y), (*map(Evident, conditions[:-1]), slope)
    )
    lines, _ = argue([x > 0, x <= y], claim, proof)
    assert r"is increasing for $x \le t \le y$" in lines[0]
    assert r"f'(t) = t\,(3t + 2) \ge 0" in lines[0]


def test_a_rule_without_a_phrase_is_told_by_its_docstring():
    words = phrases.phrase("sine_positive", (x,), lambda term: term).words
    assert words == ("by the rule “sin is positive between 0 and pi”",)


def test_definitions_are_folded_back(write):
    path = write("""
        def σ(n, δ) = 4*ln(1/δ)/n
        lemma one
          real n, δ
          assume n > 0, 0 < δ < 1
          show σ(n, δ) > 0
    """)
    document, δ = read_file(path, {}), variable("δ")
    notation, scope = Notation(document.lemmas[0], document.defs), Scope().assume(n > 0, δ > 0)
    assert tex(typeset(notation.spell(-4 * ln(δ) / n, scope))) == r"\sigma(n, \delta)"
    assert r"\sigma" not in tex(typeset(notation.spell(-4 * ln(δ) / n**2, scope)))


def test_a_step_that_is_not_proved_is_never_cited(check_text):
    results = check_text("""
        lemma one
          real x
          assume x > 0
          have x <= x^2
          show x >= 1 implies x <= x^2
    """)
    text = results.lemma("one")._repr_markdown_()
    assert "**refuted**" in text
    assert "[(1)]" not in text


def test_stored_lines_come_back_whole_or_not_at_all(argue):
    _, derivation = argue([], x**2 >= 0, by_rule("square", x))
    lines = tuple(derivation.lines)
    assert restorer(tuple[Line, ...])(stored(lines)) == lines
    with pytest.raises(TypeError):
        restorer(Line)(["Line", [], "(a)", "deep"])


def test_most_steps_of_a_bundled_file_have_short_derivations(check_paper):
    results = check_paper(locate("wang-zhou") / "theorem_1_noise.bound", jobs=1)
    catalogue = Catalogue(results.checked, results.documents)
    lemmas = expound(results.checked, catalogue, Settings(cache=False), plots=False)
    derivations = [each for lemma in lemmas for each in lemma.derivations]
    by_hand = len(derivations) - sum(step.needs_solver for step in results.steps)
    assert sum(each.is_short for each in derivations) >= 0.8 * by_hand > 5


def test_the_facts_that_a_derivation_cites_are_enough(check_paper, monkeypatch):
    needs, enough = Context.needs, []

    def checked(context, proof):
        scope, facts = needs(context, proof)
        enough.append(last_step_holds(scope, proof))
        return scope, facts

    monkeypatch.setattr(Context, "needs", checked)
    results = check_paper(locate("wang-zhou") / "theorem_1_noise.bound", jobs=1)
    catalogue = Catalogue(results.checked, results.documents)
    expound(results.checked, catalogue, Settings(jobs=1, cache=False), plots=False)
    assert len(enough) > 20
    assert all(enough)


USES = """
    lemma inner
      real x, y
      assume x + y <= 1, x*y <= 1
      show x + y <= 2
    lemma outer
      real x, y, z
      assume unrelated: z*z <= z + 5
      assume halved: 2*x + 2*y <= 2
      assume product: x*y <= 1
      use inner
"""


def test_the_routine_hypotheses_of_a_use_take_one_line(check_text):
    text = check_text(USES).lemma("outer")._repr_markdown_()
    assert re.sub(r"\[|\]\(#.*?\)", "", text).endswith(
        "\n\n- Its hypotheses follow from (2) and (3)."
    )


def test_workers_write_the_same_derivations(check_text, monkeypatch):
    results = check_text(USES + "      show x + y <= 3\n      show x*y <= 2\n")
    catalogue = Catalogue(results.checked, results.documents)

    def written(jobs):
        lemmas = expound(results.checked, catalogue, Settings(jobs=jobs, cache=False), plots=False)
        return [each.derivations for each in lemmas]

    alone = written(1)
    monkeypatch.setattr(batches, "_BATCH", 1)
    monkeypatch.setattr(batches, "derive", None)  # only a worker still has it
    assert written(2) == alone
