"""A witness for a goal with functions, quantifiers or distributions, from one about numbers."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Final, NamedTuple

from boundcheck.kernel.models import written_in
from boundcheck.kernel.witness import check_witness
from boundcheck.logic.binders import opened, parameters, result_of
from boundcheck.logic.domains import defined
from boundcheck.logic.evaluation import Point
from boundcheck.logic.formulas import conjuncts, negate
from boundcheck.logic.goal import Goal
from boundcheck.logic.polynomials import TooLarge
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import (
    ONE,
    SCALARS,
    TRUE,
    VALUE_SORTS,
    ZERO,
    Op,
    Sort,
    Term,
    join,
    make,
    substitute,
    subterms,
    variable,
    variables_of,
    with_args,
)
from boundcheck.search.interpret import shapes
from boundcheck.search.interpret.flattening import flattened
from boundcheck.search.interpret.support import support
from boundcheck.search.matching import tidy
from boundcheck.search.refute.models import Query
from boundcheck.search.refuter import Refuter

_SLICE: Final = 0.01
_SLICES: Final = 6  # for each scheme in the first round
_FEW_UNKNOWNS: Final = 6
_SOLVER_SECONDS: Final = 0.15
_ROUNDS: Final = 6
_MOST_REJECTED: Final = 3  # points of one scheme


class Scheme(NamedTuple):
    """Functions have this shape, or are tables. `size` limits ranges and counts outcomes."""

    shape: str | None
    size: int


SCHEMES: Final = (
    *(Scheme("constant", 1), Scheme(None, 2), Scheme("geometric", 2), Scheme(None, 3)),
    *(Scheme("linear", 2), Scheme(None, 4), Scheme("decaying", 3), Scheme(None, 8)),
)


class Reduction:
    """A goal about numbers alone, whose witnesses may extend to witnesses of the original."""

    def __init__(self, goal: Goal, scheme: Scheme) -> None:
        names, claim = opened(goal.claim, frozenset(goal.variables))
        self._declared = [*goal.variables, *names]
        formulas = [claim, *(part for premise in goal.premises for part in conjuncts(premise))]
        self._values, extra = shapes.outcome_tables(
            goal.variables, shapes.signatures(formulas), scheme.size
        )
        formulas = [written_in(formula, self._values) for formula in formulas]
        for position in range(1, len(formulas)):
            if found := shapes.definition(formulas[position]):
                formulas = self._fix(dict([found]), formulas)
        free_ranges = scheme.shape is not None
        premises, claim = flattened(formulas[1:], formulas[0], scheme.size, free_ranges=free_ranges)
        formulas = [claim, *extra, *premises]
        self._parameters = shapes.signatures([*formulas, *self._values.values()])
        self._table = None
        if scheme.shape is None:
            self._table = shapes.Tabulation(formulas)
            formulas = [*map(self._table.plain, formulas), *self._table.conditions]
        else:
            self._count = 0
            formulas = self._fix(
                {f: self._shaped(f, scheme.shape) for f in self._parameters}, formulas
            )
        mentioned = variables_of(
            *formulas, *self._values.values(), *(self._table.unknowns if self._table else ())
        )
        numbers = [name for name in (*self._declared, *mentioned) if name.sort in SCALARS]
        self.goal = Goal(tuple(dict.fromkeys(numbers)), tuple(formulas[1:]), formulas[0])

    def _fix(self, values: dict[Term, Term], formulas: Sequence[Term]) -> list[Term]:
        self._values = {
            name: substitute(old, values) for name, old in self._values.items()
        } | values
        return [substitute(formula, values) for formula in formulas]

    def _unknown(self, sort: Sort = Sort.REAL) -> Term:
        self._count += 1
        return variable(f"<number {self._count}>", sort)

    def _shaped(self, name: Term, shape: str) -> Term:
        names = self._parameters[name]
        if name.sort is not Sort.PREDICATE:
            body = shapes.SHAPES[shape](names, partial(self._unknown, VALUE_SORTS[name.sort]))
        elif shape == "constant":
            body = self._unknown(Sort.BOOL)
        else:
            body = make(Op.AND, self._unknown() <= names[-1], names[-1] <= self._unknown())
        return shapes.function(name, names, body)

    def points(self, numbers: Point) -> Iterator[Point]:
        for tables in self._table.extensions(numbers, self._parameters) if self._table else [{}]:
            values = {**numbers, **tables}
            values |= {name: substitute(value, values) for name, value in self._values.items()}
            yield {name: _completed(values.get(name), name) for name in self._declared}


def _completed(value: Term | None, name: Term) -> Term:
    """The value in its simplest form. A function that nothing constrains is constant."""
    if value is None:
        return TRUE if name.sort is Sort.PREDICATE else ONE
    if name.sort in SCALARS:
        return value
    value = substitute(value, {other: _completed(None, other) for other in value.free})
    names, result = [*parameters(value)], result_of(value)
    if result.op is Op.TABLE:
        result = with_args(result, [_tidy_constant(entry) for entry in result.args])
    return shapes.function(name, names, _tidy_constant(result))


def _tidy_constant(term: Term) -> Term:
    """With its parts that have no variable worked out."""
    if not term.free:
        return tidy(term, Scope()) if term.sort in (Sort.INT, Sort.REAL) else term
    args = [*map(_tidy_constant, term.args)]
    if (term.op is Op.POW and args[0] is ONE) or (term.op is Op.MUL and ZERO in args):
        return ONE if term.op is Op.POW else ZERO
    if term.op in (Op.ADD, Op.MUL):
        return join(term.op, [arg for arg in args if arg is not join(term.op, [])])
    return with_args(term, args)


def witnesses(goal: Goal) -> Iterator[Point | None]:
    """Points that `check_witness` accepts, with None at each pause."""
    targets = [(goal, scheme) for scheme in SCHEMES]
    if any(part.op is Op.SUP for part in subterms(goal.claim)):
        # Flattening takes a supremum to exist, so look apart for one over an empty set.
        targets.insert(2, (replace(goal, claim=defined(goal.claim)), SCHEMES[1]))
    searches: dict[Goal, Iterator[Point | None]] = {}
    for target, scheme in targets:
        with suppress(TooLarge):
            reduction = Reduction(target, scheme)
            search = searches.setdefault(reduction.goal, _search(goal, reduction))
            yield from _turn(search, _SLICES)
    for number in range(1, _ROUNDS):
        for search in searches.values():
            yield from _turn(search, _SLICES * 3**number)


def _turn(search: Iterator[Point | None], pauses: int) -> Iterator[Point | None]:
    return (found for _, found in zip(range(pauses), search, strict=False))


def _numbers(goal: Goal) -> Iterator[Point | None]:
    """Tables make many unknowns with simple conditions, which suits z3 better than sampling."""
    if len(goal.variables) > _FEW_UNKNOWNS:
        failure = negate(make(Op.AND, defined(goal.claim), goal.claim))
        query = Query(goal.variables, [*map(defined, goal.premises), *goal.premises, failure])
        if query.exact:
            answer = query.solve(_SOLVER_SECONDS, 0)
            if answer.impossible:
                return
            yield answer.point
    refuter = Refuter(goal, numbers_alone=True)
    while not refuter.exhausted:
        yield refuter.advance(_SLICE)


def _search(goal: Goal, reduction: Reduction) -> Iterator[Point | None]:
    rejected: set[frozenset[object]] = set()
    for numbers in _numbers(reduction.goal):
        if len(rejected) >= _MOST_REJECTED:
            return
        if numbers is not None and (key := frozenset(numbers.items())) not in rejected:
            rejected.add(key)
            for point in reduction.points(numbers):
                supported, accepted = yield from support(point, partial(check_witness, goal))
                if accepted:
                    yield supported
        yield None
