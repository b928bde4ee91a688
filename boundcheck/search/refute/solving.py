"""Solve a comparison for one variable, in closed form.

The answers are candidates: some may be spurious, or undefined at a given point.
"""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from itertools import zip_longest
from typing import Final

from boundcheck.logic.reals import MAX_EXACT_BITS
from boundcheck.logic.terms import COMPARISONS, CONNECTIVES, ONE, ZERO, Op, Sort, Term, make, number

MOST_SOLUTIONS: Final = 16
LARGEST_TERM: Final = 600


class _Unsolvable(Exception):
    pass


@lru_cache(maxsize=4096)
def edges(formula: Term, variable: Term) -> tuple[Term, ...] | None:
    """The values of `variable` at which the formula may change truth, or None if not all known."""
    if variable not in formula.free:
        return ()
    if formula.op in COMPARISONS:
        return _solutions(formula, variable, with_breaks=True)
    if formula.op not in CONNECTIVES:
        return None
    found: list[Term] = []
    for part in formula.args:
        if (more := edges(part, variable)) is None:
            return None
        found += more
    return tuple(dict.fromkeys(found))


@lru_cache(maxsize=1024)
def solutions(equation: Term, variable: Term) -> tuple[Term, ...] | None:
    """The values of `variable` at which the two sides may be equal, or None if not all known."""
    return _solutions(equation, variable, with_breaks=False)


def _solutions(comparison: Term, variable: Term, with_breaks: bool) -> tuple[Term, ...] | None:
    left, right = comparison.args
    if comparison.size > LARGEST_TERM:
        return None
    if variable not in left.free:
        left, right = right, left
    elif variable in right.free:
        left, right = left - right, ZERO
    solver = _Solver(variable, with_breaks)
    try:
        solver.solve(left, right)
    except _Unsolvable:
        return None
    return tuple(solver.found)


class _Solver:
    """Undoes operators from the outside in. Breaks are the poles and the ends of domains."""

    def __init__(self, variable: Term, with_breaks: bool) -> None:
        self.variable = variable
        self.with_breaks = with_breaks
        self.found: dict[Term, None] = {}
        self._asked: set[tuple[Term, Term]] = set()

    def solve(self, term: Term, target: Term) -> None:
        if (term, target) in self._asked:
            return
        self._asked.add((term, target))
        bits = max(target.value.numerator.bit_length(), target.value.denominator.bit_length())
        if target.size > 4 * LARGEST_TERM or bits > MAX_EXACT_BITS:
            raise _Unsolvable  # each root that is undone may double both
        holders = [arg for arg in term.args if self.variable in arg.free]
        if term is self.variable:
            self.found[target] = None
            if len(self.found) > MOST_SOLUTIONS:
                raise _Unsolvable
        elif term.op in (Op.MAX, Op.MIN) or (term.op is Op.MUL and target is ZERO):
            for holder in holders:
                self.solve(holder, target)
        elif len(holders) == 1:
            for value in _preimages(term, holders[0], target):
                self.solve(holders[0], value)
            if self.with_breaks and _breaks_at_zero(term, holders[0]):
                self.solve(holders[0], ZERO)
        elif term.op is Op.DIV:
            top, bottom = term.args
            self.solve(minus(top, times(target, bottom)), ZERO)
            if self.with_breaks:
                self.solve(bottom, ZERO)
        elif term.op in (Op.ADD, Op.MUL):
            self._solve_quadratic(term, target)
        else:
            raise _Unsolvable

    def _solve_quadratic(self, term: Term, target: Term) -> None:
        unknowns: list[Term] = []
        c, b, a, *_ = *self._coefficients(term, unknowns), ZERO, ZERO
        c = minus(c, target)
        if not unknowns or (a is ZERO and b is ZERO):
            return
        if a is ZERO:
            roots = [over(negative(c), b)]
        else:
            middle = over(b, times(number(-2), a))
            spread = make(Op.SQRT, minus(times(middle, middle), over(c, a)))
            roots = [total([middle, spread]), minus(middle, spread)]
            if a.free:  # where the leading coefficient vanishes, the equation is linear
                roots.append(over(negative(c), b))
        for root in roots:
            self.solve(unknowns[0], root)

    def _coefficients(self, term: Term, unknowns: list[Term]) -> list[Term]:
        """The term as a quadratic in one subterm, which is put in `unknowns`."""
        if self.variable not in term.free:
            return [term]
        match term:
            case Term(Op.ADD, parts):
                rows = [self._coefficients(part, unknowns) for part in parts]
                return [total(column) for column in zip_longest(*rows, fillvalue=ZERO)]
            case Term(Op.NEG, (inner,)):
                return list(map(negative, self._coefficients(inner, unknowns)))
            case Term(Op.DIV, (top, bottom)) if self.variable not in bottom.free:
                return [over(part, bottom) for part in self._coefficients(top, unknowns)]
            case Term(Op.DIV, (top, bottom)) if top is not ONE and self.variable not in top.free:
                return [times(top, part) for part in self._coefficients(1 / bottom, unknowns)]
            case Term(Op.POW, (base, exponent)) if exponent is number(2):
                return self._coefficients(base * base, unknowns)
            case Term(Op.MUL, parts):
                product = [ONE]
                for part in parts:
                    product = _multiply(product, self._coefficients(part, unknowns))
                return product
        if not unknowns:
            unknowns.append(term)
        if term is not unknowns[0]:
            raise _Unsolvable
        return [ZERO, ONE]


def _multiply(first: list[Term], second: list[Term]) -> list[Term]:
    product = [ZERO] * (len(first) + len(second) - 1)
    if len(product) > 3:
        raise _Unsolvable
    for i, a in enumerate(first):
        for j, b in enumerate(second):
            product[i + j] = total([product[i + j], times(a, b)])
    return product


def _preimages(term: Term, holder: Term, target: Term) -> list[Term]:
    """The values of the argument `holder` at which `term` may reach or pass `target`."""
    others = [arg for arg in term.args if arg is not holder]
    match term.op:
        case Op.ADD:
            return [minus(target, total(others))]
        case Op.NEG:
            return [negative(target)]
        case Op.MUL:
            for factor in others:
                target = over(target, factor)
            return [target]
        case Op.DIV if holder is term.args[0]:
            return [times(target, others[0])]
        case Op.DIV:
            return [] if target is ZERO else [over(others[0], target)]
        case Op.POW if holder is term.args[0]:
            return _bases(others[0], target)
        case Op.POW:
            return [make(Op.LN, target) / make(Op.LN, others[0])]
        case Op.SQRT:
            return [times(target, target)]
        case Op.EXP:
            return [make(Op.LN, target)]
        case Op.LN:
            return [ONE if target is ZERO else make(Op.EXP, target)]
        case Op.LOG2 | Op.LOG10:
            return [(2 if term.op is Op.LOG2 else 10) ** target]
        case Op.ABS:
            return [target, negative(target)]
        case Op.FLOOR:
            return [make(Op.CEIL, target), make(Op.FLOOR, target) + 1]
        case Op.CEIL:
            return [make(Op.FLOOR, target), make(Op.CEIL, target) - 1]
        case Op.TANH:
            return [make(Op.LN, (1 + target) / (1 - target)) / 2]
        case Op.SINH:
            return [make(Op.LN, target + make(Op.SQRT, target**2 + 1))]
        case Op.COSH:
            angle = make(Op.LN, target + make(Op.SQRT, target**2 - 1))
            return [angle, -angle]
    raise _Unsolvable


def _bases(exponent: Term, power: Term) -> list[Term]:
    if power is ZERO:
        return [ZERO]
    if exponent is number(2):
        root = make(Op.SQRT, power)
    elif exponent.sort is Sort.INT:
        root = make(Op.ABS, power) ** over(ONE, exponent)
    else:
        return [power ** over(ONE, exponent)]
    return [root, -root]


def _breaks_at_zero(term: Term, holder: Term) -> bool:
    if term.op is Op.POW:
        base, exponent = term.args
        return holder is base and not (exponent.op is Op.NUMBER and exponent.sort is Sort.INT)
    if term.op is Op.DIV:
        return holder is term.args[1]
    return term.op in (Op.SQRT, Op.LN, Op.LOG2, Op.LOG10)


# Arithmetic that folds numbers, so that solutions stay short enough to appear in a witness.


def total(parts: Iterable[Term]) -> Term:
    constant, rest = Fraction(0), []
    for part in parts:
        if part.op is Op.NUMBER:
            constant += part.value
        else:
            rest.append(part)
    if constant or not rest:
        rest.append(number(constant))
    return rest[0] if len(rest) == 1 else make(Op.ADD, *rest)


def negative(term: Term) -> Term:
    if term.op is Op.NUMBER:
        return number(-term.value)
    return term.args[0] if term.op is Op.NEG else -term


def minus(left: Term, right: Term) -> Term:
    return total([left, negative(right)])


def times(left: Term, right: Term) -> Term:
    if left is ZERO or right is ONE:
        return left
    if right is ZERO or left is ONE:
        return right
    if left.op is Op.NUMBER and right.op is Op.NUMBER:
        return number(left.value * right.value)
    return left * right


def over(top: Term, bottom: Term) -> Term:
    if bottom.op is Op.NUMBER and bottom is not ZERO:
        if top.op is Op.NUMBER:
            return number(top.value / bottom.value)
        if abs(bottom.value) == 1:
            return top if bottom is ONE else negative(top)
    return top / bottom
