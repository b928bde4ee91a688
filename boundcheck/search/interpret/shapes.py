"""Values for functions in terms of a few unknown numbers: formulas, and finite tables."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cmp_to_key
from itertools import combinations
from typing import Final, TypeAlias

from boundcheck.logic.binders import OUTCOME, opaque_parts, quantified
from boundcheck.logic.evaluation import Point, Undefined, decide, holds
from boundcheck.logic.reals import Undecided
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import (
    FALSE,
    TRUE,
    VALUE_SORTS,
    ZERO,
    Op,
    Sort,
    Term,
    apply,
    equal,
    function_of,
    join,
    make,
    number,
    substitute,
    subterms,
    variable,
)
from boundcheck.search.matching import replaced, tidy

Unknown: TypeAlias = Callable[[], Term]  # gives a new number to be found
Shape: TypeAlias = Callable[[Sequence[Term], Unknown], Term]
Rows: TypeAlias = list[tuple[tuple[Term, ...], Term]]  # arguments, and the value there


def _rate(unknown: Term) -> Term:
    return make(Op.MAX, unknown, Fraction(1, 100))


SHAPES: Final[Mapping[str, Shape]] = {
    "constant": lambda xs, new: new(),
    "geometric": lambda xs, new: join(Op.MUL, [new(), *(_rate(new()) ** x for x in xs)]),
    "linear": lambda xs, new: join(Op.ADD, [new(), *(new() * x for x in xs)]),
    "decaying": lambda xs, new: new() + new() / join(Op.ADD, [number(1), *(x**2 for x in xs)]),
}


def signatures(formulas: Sequence[Term]) -> dict[Term, tuple[Term, ...]]:
    """Parameters for each function that is applied. An integer one is only given integers."""
    found: dict[Term, tuple[Term, ...]] = {}
    for part in subterms(*formulas):
        if part.op is Op.APPLY:
            earlier = found.get(function_of(part), part.args)
            found[function_of(part)] = tuple(
                OUTCOME
                if arg is OUTCOME
                else _parameter(position, arg.sort is other.sort is Sort.INT)
                for position, (arg, other) in enumerate(zip(part.args, earlier, strict=True))
            )
    return found


def _parameter(position: int, is_integer: bool) -> Term:
    names = "kjl" if is_integer else "xyz"
    name = names[position] if position < len(names) else f"{names[0]}{position}"
    return variable(name, Sort.INT if is_integer else Sort.REAL)


def function(name: Term, parameters: Sequence[Term], body: Term) -> Term:
    if name.sort is Sort.INT_FUNCTION and body.sort is Sort.REAL:
        body = make(Op.FLOOR, body)
    return quantified(Op.LAMBDA, list(parameters), body)


def definition(premise: Term) -> tuple[Term, Term] | None:
    """A function and its value, if the premise reads `forall x: f(x) = ...`, perhaps in a range."""
    names = []
    while premise.op is Op.FORALL and premise.args[0] is not OUTCOME:
        names.append(premise.args[0])
        body = premise.args[1]
        premise = body.args[1] if body.op is Op.IMPLIES else body
    for left, right in (premise.args, premise.args[::-1]) if premise.op is Op.EQ else ():
        is_general = left.op is Op.APPLY and Counter(left.args) == Counter(names)
        if is_general and function_of(left) not in right.free:
            return function_of(left), function(function_of(left), left.args, right)
    return None


def outcome_tables(
    variables: Sequence[Term], parameters: Mapping[Term, Sequence[Term]], count: int
) -> tuple[dict[Term, Term], list[Term]]:
    """Tables of unknowns for all that is random, and what makes masses a distribution."""
    tables: dict[Term, Term] = {}
    conditions: list[Term] = []
    for name in variables:
        stems = [f"<{name.name} {outcome}>" for outcome in range(count)]
        if name.sort is Sort.DISTRIBUTION:
            masses = [variable(stem) for stem in stems[1:]]
            masses.append(1 - join(Op.ADD, masses))
            conditions += [mass >= 0 for mass in masses]
            tables[name] = make(Op.TABLE, *masses)
        elif OUTCOME in parameters.get(name, ()):
            *others, _ = parameters[name]
            sort = VALUE_SORTS[name.sort]
            entries = [apply(s, others, sort) if others else variable(s, sort) for s in stems]
            tables[name] = quantified(Op.LAMBDA, others, make(Op.TABLE, *entries))
    return tables, conditions


class Tabulation:
    """An unknown for each application, with conditions that make them a function's values."""

    def __init__(self, formulas: Sequence[Term]) -> None:
        scope = Scope()
        self._stand_ins: dict[Term, Term] = {}
        self._rows: dict[Term, dict[tuple[Term, ...], Term]] = {}
        for part in opaque_parts(*formulas):
            args = tuple(tidy(self.plain(arg), scope) for arg in part.args)
            rows = self._rows.setdefault(function_of(part), {})
            unknown = variable(f"<{part.name} at {len(rows)}>", part.sort)
            self._stand_ins[part] = rows.setdefault(args, unknown)
        self.conditions = [
            make(Op.IMPLIES, same, _agree(one, other))
            for rows in self._rows.values()
            for (here, one), (there, other) in combinations(rows.items(), 2)
            if scope.truth(same := join(Op.AND, map(equal, here, there))) is not False
        ]

    @property
    def unknowns(self) -> list[Term]:
        return [
            part
            for rows in self._rows.values()
            for args, value in rows.items()
            for part in (*args, value)
        ]

    def plain(self, term: Term) -> Term:
        return replaced(term, self._stand_ins)

    def extensions(
        self, point: Point, parameters: Mapping[Term, Sequence[Term]]
    ) -> Iterator[dict[Term, Term]]:
        """Total functions that take the values found: by steps, and then with a default."""
        tables = {name: _evaluated(rows, point) for name, rows in self._rows.items()}
        tables = {name: rows for name, rows in tables.items() if rows}
        for extend in (_by_steps, _else_nothing) if tables else (_by_steps,):
            yield {
                name: function(name, parameters[name], extend(parameters[name], rows))
                for name, rows in tables.items()
            }


def _agree(one: Term, other: Term) -> Term:
    if one.sort is not Sort.BOOL:
        return equal(one, other)
    return make(Op.AND, make(Op.IMPLIES, one, other), make(Op.IMPLIES, other, one))


def _evaluated(rows: Mapping[tuple[Term, ...], Term], point: Point) -> Rows:
    scope = Scope()
    found: dict[tuple[Term, ...], Term] = {}
    for args, unknown in rows.items():
        with suppress(Undecided, Undefined):
            closed = [substitute(arg, point) for arg in args]
            holds(join(Op.AND, map(equal, closed, closed)), {})
            found.setdefault(tuple(tidy(arg, scope) for arg in closed), point[unknown])
    return list(found.items())


def _choose(condition: Term, then: Term, otherwise: Term) -> Term:
    if then is otherwise:
        return then
    if then.sort is not Sort.BOOL:
        return make(Op.IF, condition, then, otherwise)
    branches = ((condition, then), (make(Op.NOT, condition), otherwise))
    return join(
        Op.OR,
        [
            test if case is TRUE else make(Op.AND, test, case)
            for test, case in branches
            if case is not FALSE
        ],
    )


def _compare(one: Term, other: Term) -> int:
    return decide({}, lambda at: at.compare(one, other))


def _by_steps(parameters: Sequence[Term], rows: Rows) -> Term:
    """Each value holds from just after the argument before it, which keeps order and bounds."""
    if not parameters:
        return rows[0][1]
    places = sorted({args[0] for args, _ in rows}, key=cmp_to_key(_compare))
    values = [
        _by_steps(parameters[1:], [(args[1:], value) for args, value in rows if args[0] is place])
        for place in places
    ]
    result = values[-1]
    for position in reversed(range(len(places) - 1)):
        if values[position] is not values[position + 1]:
            result = _choose(parameters[0] <= places[position], values[position], result)
    return result


def _else_nothing(parameters: Sequence[Term], rows: Rows) -> Term:
    result = default = FALSE if rows[0][1].sort is Sort.BOOL else ZERO
    for args, value in reversed(rows):
        if value is not default:
            result = _choose(join(Op.AND, map(equal, parameters, args)), value, result)
    return result
