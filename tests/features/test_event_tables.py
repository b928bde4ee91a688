"""An `example` can give a family of events whose table depends on the index."""

import pytest


@pytest.mark.parametrize(("entry", "is_met"), [("i <= 0", True), ("i <= 1", False)])
def test_an_entry_may_be_a_condition_on_the_index(check_text, entry, is_met):
    results = check_text(f"""
        lemma shrinking
          event S(int i)
          assume Pr(S(0)) = 1/2, Pr(S(1)) = 0
          example Pr = [1/2, 1/2], S = i -> [{entry}, false]
          show Pr(S(1)) < Pr(S(0))
    """)
    assert results.ok is is_met
