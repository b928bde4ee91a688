from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from boundcheck.analysis.values import ladder, midway, recognise, size
from boundcheck.language import read_formula
from boundcheck.logic.printing import show

fractions = st.fractions(-(10**9), 10**9, max_denominator=10**9)


@pytest.mark.parametrize("form", ["12288", "5/6", "2*sqrt(2)", "e/(e - 1)", "1/ln(2)", "pi^2/6"])
def test_a_simple_form_is_recognised_from_just_beside_it(form):
    edge = size(read_formula(form).term) * (1 - Fraction(1, 10**9))
    assert show(recognise(edge, 1, Fraction(1, 1000))) == form


def test_an_arbitrary_number_has_no_form():
    assert recognise(Fraction("3.07231682"), 1, Fraction(1, 1000)) is None


@given(fractions, fractions)
def test_midway_is_strictly_between(one, other):
    assert one == other or min(one, other) < midway(one, other) < max(one, other)


@given(fractions, st.sampled_from([1, -1]))
def test_a_ladder_climbs_steadily(origin, direction):
    heights = [direction * value for value in (origin, *ladder(origin, direction))]
    assert heights == sorted(set(heights))
