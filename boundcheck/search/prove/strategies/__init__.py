"""The strategies, in the order in which each task tries them. A new one needs a line here."""

from typing import Final

from boundcheck.logic.terms import FALSE
from boundcheck.search.prove.context import Task
from boundcheck.search.prove.strategies import (
    both_sides,
    boxes,
    combination,
    connectives,
    contradiction,
    expansion,
    guessing,
    means,
    monotone,
    piecewise,
    propagation,
    screening,
    signs,
    solver,
    splits,
    structure,
    tangents,
    variables,
)
from boundcheck.search.prove.tree import Strategy, Temper


def _any_claim(task: Task) -> bool:
    return True


def _or_false(task: Task) -> bool:
    return task.is_inequality or task.claim is FALSE


def _in_few_variables(task: Task) -> bool:
    return task.is_inequality and len(task.poly.free) <= 2


def _in_many_variables(task: Task) -> bool:
    return task.is_inequality and len(task.poly.free) > 2


STRATEGIES: Final = (
    Strategy(0, "instances and termwise bounds", structure.reduce_to_numbers, _any_claim),
    Strategy(0, "logic", connectives.decompose, _any_claim),
    Strategy(0, "cases", piecewise.conditionals, _or_false),
    Strategy(0, "sampling", screening.screen_early),
    Strategy(0, "linear combinations", combination.linear, _or_false),
    Strategy(0, "equations", propagation.use_equation, _or_false),
    Strategy(0, "logic", propagation.use_implication, _or_false),
    Strategy(0, "signs", propagation.propagate, _or_false),
    Strategy(0, "powers of both sides", both_sides.compare_bases),
    Strategy(0, "choosing facts", screening.set_facts_aside),
    Strategy(0, "signs", signs.sign_arguments, _any_claim),
    Strategy(0, "factoring", signs.factorise),
    Strategy(0, "interval arithmetic", combination.by_ranges),
    Strategy(0, "cases", piecewise.open_claim),
    Strategy(0, "logarithms", combination.in_logarithms, _or_false),
    Strategy(0, "logarithms of both sides", both_sides.take_logarithms),
    Strategy(0.2, "cases", piecewise.largest_term, lambda task: task.claim is FALSE),
    Strategy(0.2, "cases", piecewise.split, _any_claim),
    Strategy(0.2, "signs", signs.sign_arguments_of_facts, _any_claim),
    Strategy(0.4, "products of facts", combination.scaled, _or_false),
    Strategy(0.4, "sampling", screening.screen, _or_false),
    Strategy(0.6, "exponentials of both sides", both_sides.take_exponentials),
    Strategy(0.8, "expansion about bounds", expansion.about_bounds),
    Strategy(0.8, "completing squares", expansion.complete_square),
    Strategy(0.9, "monotonicity", monotone.to_bounds, _in_few_variables),
    Strategy(1.0, "powers of both sides", both_sides.take_powers),
    Strategy(1.2, "cases", piecewise.largest_term),
    Strategy(1.3, "weighted means", means.of_two_terms),
    Strategy(1.5, "tangents", tangents.tangents),
    Strategy(1.5, "monotonicity", monotone.to_bounds, _in_many_variables),
    Strategy(2.0, "sampling", screening.screen_closely),
    Strategy(2.0, "integer reasoning", splits.integers, _or_false),
    Strategy(2.2, "splitting at tight points", splits.at_tight_points),
    Strategy(2.5, "changes of variable", variables.change_variables, due=180),
    Strategy(2.8, "comparing terms", guessing.guessed, due=60),
    Strategy(3.0, "cases", piecewise.split_last),
    Strategy(3.0, "subdivision", boxes.subdivide),
    Strategy(3.0, "contraposition", contradiction.contrapose, _or_false, due=250),
    Strategy(3.2, "contradiction", contradiction.deny),
    Strategy(3.5, "signs", signs.sign_variables, _or_false),
    Strategy(3.5, "changes of variable", variables.bring_in_infinity),
    Strategy(3.5, "tangents", combination.scaled_with_tangents, due=80),
    Strategy(4.0, "weighted means", means.of_many_terms, due=100),
    Strategy(4.0, "z3", solver.briefly, _any_claim, due=300),
    Strategy(4.0, "splitting ranges", splits.at_numbers),
    Strategy(5.0, "products of facts", combination.scaled_widely, _or_false, due=500),
    Strategy(5.5, "ordering variables", splits.by_order),
    Strategy(8.0, "z3", solver.patiently, _any_claim),
)

# The prover itself offers these moves.
HINTS: Final = Strategy(0, "the hints", lambda task: iter(()))
SOLVER: Final = Strategy(0, "z3", solver.briefly, _any_claim)

TEMPERS: Final = (
    Temper(1.2, {}),
    Temper(
        0.5, {"tangents": 3, "comparing terms": 3, "changes of variable": 2, "splitting ranges": 1}
    ),
    Temper(1.8, {"monotonicity": 1.5, "changes of variable": 2, "splitting ranges": 3}),
)
