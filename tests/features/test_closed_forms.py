"""A guessed potential grows by the term at each step."""

import pytest

from boundcheck.language import read_formula
from boundcheck.logic.evaluation import holds
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import equal, number, substitute, variable
from boundcheck.search.prove.strategies.structure import closed_forms

k = variable("k")


@pytest.mark.parametrize(
    ("guess", "text"),
    [
        (closed_forms.antidifferences, "3"),
        (closed_forms.antidifferences, "k^3 - k"),
        (closed_forms.antidifferences, "k*3^k"),
        (closed_forms.antidifferences, "1/(k*(k + 1))"),
        (closed_forms.antidifferences, "sqrt(k + 1) - sqrt(k)"),
        (closed_forms.guessed_by_sympy, "1/(k*(k + 2))"),
        (closed_forms.guessed_by_sympy, "k*k!"),
    ],
)
def test_a_guess_telescopes(guess, text):
    term = read_formula(text).term
    (potential,) = guess(term, k, Scope().assume(k >= 1))
    step = substitute(potential, {k: k + 1}) - potential
    assert all(holds(equal(step, term), {k: number(place)}) for place in (1, 2, 7))


def test_a_shifted_harmonic_term_gets_no_guess():
    term = read_formula("2/(k - c + 1)").term
    assert not list(closed_forms.antidifferences(term, k, Scope().assume(k >= variable("c"))))
