"""Examples by a random walk, which starts from one point that meets the premises.

Fresh tables for dozens of functions would hardly ever meet them. A move changes one value, and is
kept if the premises that mention it still hold.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from random import Random
from typing import Final

from boundcheck.crosscheck.premises import LABELS, Premises, quantities
from boundcheck.kernel.errors import Rejected
from boundcheck.kernel.models import closed, outcome_count
from boundcheck.logic.binders import OUTCOME, finite_range, parameters, quantified, result_of
from boundcheck.logic.evaluation import Point
from boundcheck.logic.terms import (
    FALSE,
    ONE,
    QUANTIFIERS,
    TRUE,
    Op,
    Sort,
    Term,
    applied,
    function_of,
    join,
    make,
    number,
    subterms,
)
from boundcheck.search.interpret.shapes import definition, signatures

_LEAST_OUTCOMES: Final = 3
_LARGEST_VALUE: Final = 400  # nodes; moves that would lengthen a function beyond this are refused
_KEPT_MOVES: Final = 3  # between one example and the next
_MOST_MOVES: Final = 8
_LONGEST_RANGE: Final = 4
_SMALL: Final = 64


class Walk:
    def __init__(self, premises: Premises, start: Point, claims: Sequence[Term]) -> None:
        """`claims` tell the use of any function that no premise mentions."""
        formulas = [*premises.parts, *claims]
        self._premises = premises
        self._parameters = signatures(formulas)
        self._labels = _arguments(formulas) - quantities(formulas)
        self._definitions = _definitions(premises.parts)
        self._defining = {premise for premise, _ in self._definitions.values()}
        self._free = [name for name in premises.variables if name not in self._definitions]
        self._outcomes = outcome_count(start) * -(-_LEAST_OUTCOMES // outcome_count(start))
        self._point = {name: self._spread(name, start[name]) for name in premises.variables}
        self._short = _short_ranges(premises, start)
        self._mentions = {
            name: sorted((p for p in premises.parts if name in p.free), key=lambda p: p.size)
            for name in premises.variables
        }

    def advance(self, rng: Random) -> Point:
        kept = 0
        for _ in range(_MOST_MOVES if self._free else 0):
            kept += self._move(rng.choice(self._free), rng)
            if kept == _KEPT_MOVES:
                break
        return self._point

    def _spread(self, name: Term, value: Term) -> Term:
        """The value with all its parameters, and with each outcome split into equal ones."""
        if name.sort is Sort.DISTRIBUTION:
            copies = self._outcomes // len(value.args)
            return make(Op.TABLE, *[mass / copies for mass in value.args] * copies)
        takes = self._parameters.get(name, ())
        if OUTCOME not in takes and (table := result_of(value)).op is Op.TABLE:
            takes = (*parameters(value), OUTCOME)
        names = [each for each in takes if each is not OUTCOME]
        if OUTCOME not in takes:
            return quantified(Op.LAMBDA, names, applied(value, names)) if names else value
        table = result_of(value)
        count = len(table.args) if table.op is Op.TABLE else self._outcomes
        entries = [applied(value, [*names, number(k % count + 1)]) for k in range(self._outcomes)]
        return quantified(Op.LAMBDA, names, make(Op.TABLE, *entries))

    def _move(self, name: Term, rng: Random) -> bool:
        value = self._changed(name, self._point[name], rng)
        if value is self._point[name] or value.size > _LARGEST_VALUE:
            return False
        point, changed = {**self._point, name: value}, [name]
        for defined, (_, formula) in self._definitions.items():
            if not formula.free.isdisjoint(changed):
                try:
                    point[defined] = closed(formula, point)
                except Rejected:  # a function's value does not suit the formula
                    return False
                changed.append(defined)
        if not self._premises.hold(self._short, point, allow_ties=False):
            return False
        for each in changed:
            for part in self._mentions[each]:
                # The two sides of a definition are one formula, and rounding makes that a tie.
                if not self._premises.hold([part], point, allow_ties=part in self._defining):
                    return False
        self._point = point
        return True

    def _changed(self, name: Term, value: Term, rng: Random) -> Term:
        if name.sort is Sort.DISTRIBUTION:
            weights = [rng.choice((0, 1, 1, 2, 3, 7, 100)) for _ in value.args]
            weights[rng.randrange(len(weights))] += 1
            return make(Op.TABLE, *(Fraction(weight, sum(weights)) for weight in weights))
        names, result = [*parameters(value)], result_of(value)
        entries = [*result.args] if result.op is Op.TABLE else [result]
        place = rng.randrange(len(entries))
        region = [_piece(each, rng) for each in names if rng.random() < 2 / 3]
        old = entries[place]
        if old.sort is Sort.BOOL:
            new = TRUE if old is FALSE or (old is not TRUE and rng.random() < 1 / 2) else FALSE
        elif name in self._labels:
            new = rng.choice(LABELS)
        else:
            is_integer = name.sort in (Sort.INT, Sort.INT_FUNCTION)
            new = number((_integer if is_integer else _real)(_number_in(old), rng))
        entries[place] = _overridden(old, join(Op.AND, region), new)
        result = make(Op.TABLE, *entries) if result.op is Op.TABLE else entries[0]
        return quantified(Op.LAMBDA, names, result)


def _arguments(formulas: Sequence[Term]) -> set[Term]:
    """The variables and functions whose values are passed to functions."""
    passed = (arg for part in subterms(*formulas) if part.op is Op.APPLY for arg in part.args)
    return {function_of(arg) if arg.op is Op.APPLY else arg for arg in passed}


def _short_ranges(premises: Premises, start: Point) -> list[Term]:
    """That the premises' ranges stay short, or else no longer than at the start."""
    quantifiers = (part for part in subterms(*premises.parts) if part.op in QUANTIFIERS)
    ranges = dict.fromkeys(filter(None, map(finite_range, quantifiers)))
    lengths = [last - first for first, last in ranges if (last - first).free <= start.keys()]
    return [each <= make(Op.MAX, _LONGEST_RANGE, closed(each, start)) for each in lengths]


def _definitions(parts: Sequence[Term]) -> dict[Term, tuple[Term, Term]]:
    """The premise and the formula that fix a name. Each follows the names that it mentions."""
    found: dict[Term, tuple[Term, Term]] = {}
    for part in parts:
        for name, formula in _equations(part):
            used = formula.free.union(*(earlier.free for _, earlier in found.values()))
            if name not in found and name not in used:
                found[name] = part, formula
                break
    return found


def _equations(premise: Term) -> Iterator[tuple[Term, Term]]:
    for left, right in (premise.args, premise.args[::-1]) if premise.op is Op.EQ else ():
        if left.op is Op.VARIABLE:
            yield left, make(Op.FLOOR, right) if left.sort is Sort.INT is not right.sort else right
    found = definition(premise) if premise.op is Op.FORALL else None
    if found is not None and OUTCOME not in parameters(found[1]):
        yield found


def _piece(parameter: Term, rng: Random) -> Term:
    """One of the three ranges that the labels stand for."""
    low, middle = parameter <= 0, make(Op.AND, parameter > 0, parameter <= 1)
    return rng.choice((low, middle, parameter > 1))


def _overridden(old: Term, region: Term, new: Term) -> Term:
    if region is TRUE or old is new:
        return new
    if new is TRUE:
        return make(Op.OR, region, old)
    if new is FALSE:
        return make(Op.AND, make(Op.NOT, region), old)
    return make(Op.IF, region, new, old)


def _number_in(value: Term) -> Fraction:
    """A number of about the size of the latest value."""
    while value.op is Op.IF:
        value = value.args[1]
    return (value if value.op is Op.NUMBER else ONE).value


def _integer(old: Fraction, rng: Random) -> Fraction:
    if abs(old) > _SMALL:
        return Fraction(round(old * rng.choice((Fraction(1, 2), Fraction(9, 10), 2, 10))))
    return rng.choice((old - 1, old + 1, Fraction(rng.randint(-1, 4)), Fraction(rng.randint(1, 3))))


def _real(old: Fraction, rng: Random) -> Fraction:
    share = Fraction(rng.randint(1, 15), 16)
    nearby = (
        old * (share + Fraction(1, 2)),
        old + (share - Fraction(1, 2)) / 8 ** rng.randint(0, 3),
    )
    simple = (Fraction(rng.randint(-1, 2)), share, share / 32, 1 / share)
    new = rng.choice(nearby if rng.random() < 1 / 2 else simple)
    return (
        Fraction(f"{float(new):.6g}")
        if 1e-100 < abs(new) < 1e100 and new.denominator > 10**6
        else new
    )
