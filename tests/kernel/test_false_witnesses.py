"""Points that look like witnesses for claims about functions and quantifiers, and are not."""

import pytest

from boundcheck.kernel.errors import Rejected
from boundcheck.kernel.witness import Refutation, check_witness
from boundcheck.logic.goal import Goal
from boundcheck.logic.terms import ONE, Op, Sort, apply, equal, function_of, make, variable

x, y = variable("x"), variable("y")
n = variable("n", Sort.INT)


def test_an_integer_function_stays_one_at_a_real_argument():
    value = apply("f", [ONE / 2], Sort.INT)
    f = function_of(value)
    goal = Goal((f,), (), equal(make(Op.FLOOR, value), value))
    with pytest.raises(Rejected, match=r"the claim is true|only at integers"):
        check_witness(goal, {f: make(Op.LAMBDA, n, n)})


def test_a_false_universal_guards_what_follows_it():
    goal = Goal((y,), (), make(Op.AND, make(Op.FORALL, x, x > 0), make(Op.LN, y) > 0))
    assert isinstance(check_witness(goal, {x: -ONE, y: ONE}), Refutation)
    with pytest.raises(Rejected):
        check_witness(goal, {x: ONE, y: -ONE})
