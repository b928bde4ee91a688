"""A query has a solution whenever its formulas hold somewhere in the scope."""

from random import Random

import z3

from boundcheck.hunt.generation import random_goal
from boundcheck.hunt.oracle import points_for, truth
from boundcheck.kernel.check import opening_scope
from boundcheck.kernel.solver import is_unsatisfiable, query
from boundcheck.logic.formulas import negate
from boundcheck.logic.polynomials import TooLarge
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import equal, variable


def test_what_holds_at_a_point_is_never_unsatisfiable():
    rng, asked = Random(0), 0
    for _ in range(250):
        goal = random_goal(rng)
        for point in points_for(rng, goal, 1):
            true = [side for side in (goal.claim, negate(goal.claim)) if truth(side, point)]
            pinned = [equal(name, value) for name, value in point.items()]
            try:
                text = query(
                    opening_scope(goal), [*goal.premises, *true, *pinned], rng.random() < 0.5
                )
            except TooLarge:
                continue
            assert not is_unsatisfiable(text, 0.5), (goal, point)
            asked += 1
    assert asked > 100


def test_a_name_never_reaches_the_solver():
    hostile = variable("x) (assert false")
    text = query(Scope(), [hostile > 0], integers=False)
    assert "false" not in text
    assert len(z3.parse_smt2_string(text)) == 1
