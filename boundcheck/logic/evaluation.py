"""The value of a term, and the truth of a formula, at a point.

Every answer is certain. Evaluation raises `Undefined` where a term is certainly undefined, and
`Undecided` where it cannot tell, so a tie is settled exactly or not at all.
"""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Final, TypeAlias, TypeVar

from flint import arb, ctx, fmpq

from boundcheck.logic import reals
from boundcheck.logic.algebraic import separation_bits
from boundcheck.logic.binders import body_at, finite_range, sup_parts
from boundcheck.logic.domains import own_conditions
from boundcheck.logic.reals import Imprecise, Real, Undecided, ball, evident_sign, tidy
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import ZERO, Op, Term, join, number, substitute, subterms, with_args

Point: TypeAlias = Mapping[Term, Term]  # from variables to closed terms
Answer = TypeVar("Answer")

PRECISIONS: Final = (64, 256, 2048, 16384)
TIE_PRECISION: Final = 256  # below it, more bits are cheaper than exact reasoning
UNROLLING_WORK: Final = 1 << 23  # nodes of sums and products written out, times bits of precision

SIGNS_ALLOWED: Final[Mapping[Op, tuple[int, ...]]] = {
    Op.LT: (-1,),
    Op.LE: (-1, 0),
    Op.EQ: (0,),
    Op.NE: (-1, 1),
    Op.GE: (0, 1),
    Op.GT: (1,),
}
_ARITHMETIC: Final[Mapping[Op, Callable[..., Real]]] = {
    Op.E: arb.const_e,
    Op.PI: arb.pi,
    Op.ADD: lambda *parts: reduce(lambda a, b: tidy(a + b), parts),
    Op.MUL: lambda *parts: reduce(lambda a, b: tidy(a * b), parts),
    Op.NEG: lambda x: -x,
    Op.DIV: lambda a, b: a / b,
    Op.ABS: abs,
    Op.SQRT: lambda x: x if x == 0 else reals.power(x, fmpq(1, 2)),
    Op.EXP: lambda x: ball(x).exp(),
    Op.LN: lambda x: ball(x).log(),
    Op.LOG2: lambda x: reals.logarithm(x, 2),
    Op.LOG10: lambda x: reals.logarithm(x, 10),
    Op.SIN: lambda x: ball(x).sin(),
    Op.COS: lambda x: ball(x).cos(),
    Op.SINH: lambda x: ball(x).sinh(),
    Op.COSH: lambda x: ball(x).cosh(),
    Op.TANH: lambda x: ball(x).tanh(),
}
_UNFOLDED: Final = frozenset({Op.VARIABLE, Op.APPLY, Op.IF, Op.SUM, Op.PRODUCT, Op.SUP})
_conditions: Final = lru_cache(maxsize=4096)(own_conditions)


class Undefined(Exception):
    """`subterm` is applied outside its domain."""

    def __init__(self, subterm: Term) -> None:
        super().__init__(subterm)
        self.subterm = subterm


def decide(
    point: Point, ask: Callable[["Evaluator"], Answer], precisions: Sequence[int] = PRECISIONS
) -> Answer:
    """Ask a question about a point at growing precision, until it has an answer."""
    reason = ""
    for precision in precisions:
        try:
            with ctx.workprec(precision):
                return ask(Evaluator(point))
        except Imprecise as error:
            reason = str(error)
        except RecursionError:
            raise Undecided("a term is nested too deeply") from None
    raise Undecided(reason)


def holds(formula: Term, point: Point) -> bool:
    """Whether a formula is true at a point. Raises `Undefined` or `Undecided`."""
    return decide(point, lambda at: at.holds(formula))


class Evaluator:
    """Evaluation at one point, at Arb's current precision. Get one from `decide`."""

    def __init__(self, point: Point) -> None:
        self._point = point
        self._values: dict[Term, Real] = {}
        self._truths: dict[Term, bool] = {}
        self._unfolded: dict[Term, Term] = {}
        self._closed: dict[Term, Term] = {}
        self._unrolled = 0

    def holds(self, formula: Term) -> bool:
        if (truth := self._truths.get(formula)) is None:
            truth = self._truths[formula] = self._truth(formula)
        return truth

    def value(self, term: Term) -> Real:
        if (value := self._values.get(term)) is None:
            value = self._values[term] = tidy(self._compute(term))
        return value

    def compare(self, left: Term, right: Term = ZERO) -> int:
        """The sign of `left - right`."""
        a, b = self.value(left), self.value(right)
        sign = 0 if left is right else evident_sign(a - b)
        if sign is None:
            if ctx.prec < TIE_PRECISION:
                raise Imprecise("two values are too close to tell apart")
            sign = _settle_tie(self._close(left), self._close(right))
            if sign == 0 and isinstance(b, fmpq):
                self._values[left] = b
        return sign

    def _truth(self, formula: Term) -> bool:
        op, args = formula.op, formula.args
        if op in SIGNS_ALLOWED:
            return self.compare(*args) in SIGNS_ALLOWED[op]
        match op:
            case Op.AND:
                return all(map(self.holds, args))
            case Op.OR:
                return any(map(self.holds, args))
            case Op.NOT:
                return not self.holds(args[0])
            case Op.IMPLIES:
                return not self.holds(args[0]) or self.holds(args[1])
            case Op.TRUE | Op.FALSE:
                return op is Op.TRUE
            case Op.FORALL | Op.EXISTS:
                truths = [self.holds(body_at(formula, k)) for k in self._deciding(formula)]
                return all(truths) if op is Op.FORALL else any(truths)
        return self.holds(self._unfold(formula))

    def _compute(self, term: Term) -> Real:
        op, args = term.op, term.args
        if op is Op.NUMBER:
            return fmpq(term.value.numerator, term.value.denominator)
        if op in _UNFOLDED:
            return self.value(self._unfold(term))
        if op is Op.ROOT:
            return self._root(term)
        self._require_defined(term, args)
        if op in _ARITHMETIC:
            return _ARITHMETIC[op](*map(self.value, args))
        match op:
            case Op.POW:
                return self._power(*args)
            case Op.MAX | Op.MIN:
                return reduce(_larger if op is Op.MAX else _smaller, map(self.value, args))
            case Op.FLOOR:
                return self._floor(args[0])
            case Op.CEIL:
                return -self._floor(-args[0])
            case Op.FACTORIAL:
                return reals.factorial_of(self._floor(args[0]))
            case Op.BINOM:
                if self.compare(*args) < 0:
                    return fmpq(0)
                return reals.binomial(*map(self._floor, args))
        raise Undecided(f"{op} has no numeric value")

    def _require_defined(self, term: Term, operands: Sequence[Term]) -> None:
        for operand in operands:
            self.value(operand)
        for condition in _conditions(term):
            if not self.holds(condition):
                raise Undefined(term)

    def _unfold(self, term: Term) -> Term:
        """What a variable, function symbol, `if`, sum or product stands for at this point."""
        match term.op:
            case Op.VARIABLE if term in self._point:
                return self._point[term]
            case Op.IF:
                return term.args[1 if self.holds(term.args[0]) else 2]
            case Op.SUM | Op.PRODUCT | Op.SUP:
                if term not in self._unfolded:
                    write_out = self._candidates if term.op is Op.SUP else self._unroll
                    self._unfolded[term] = write_out(term)
                return self._unfolded[term]
        raise Undecided(f"the point gives {term.name} no meaning")

    def _unroll(self, term: Term) -> Term:
        limits = term.args[1:3]
        if limits[1].op is Op.INFINITY:
            raise Undecided("an infinite sum cannot be evaluated")
        self._require_defined(term, limits)
        parts = (body_at(term, k) for k in self._indices(term, limits))
        return join(Op.ADD if term.op is Op.SUM else Op.MUL, parts)

    def _indices(self, binder: Term, limits: Sequence[Term]) -> list[Term]:
        first, last = map(self._integer, limits)
        self._unrolled += max(0, last - first + 1) * binder.args[-1].size
        if self._unrolled * ctx.prec > UNROLLING_WORK:
            raise Undecided(f"a {binder.op} has too many terms to evaluate")
        return [number(k) for k in range(first, last + 1)]

    def _deciding(self, binder: Term) -> list[Term]:
        """The values that can matter to a quantifier or a supremum, if they are few."""
        if (limits := finite_range(binder)) is None:
            raise Undecided(f"a {binder.op} over infinitely many values cannot be evaluated")
        try:
            return self._indices(binder, limits)
        except Undefined:  # a guard may keep this limit from being reached
            raise Undecided(f"a limit of a {binder.op} is undefined") from None

    def _candidates(self, sup: Term) -> Term:
        bound, guard, body = sup_parts(sup)
        places = [{bound: k} for k in self._deciding(sup)]
        values = [substitute(body, at) for at in places if self.holds(substitute(guard, at))]
        if not values:
            raise Undefined(sup)
        return join(Op.MAX, values)

    def _power(self, base: Term, exponent: Term) -> Real:
        sign = self.compare(base)
        if sign == 0:
            return fmpq(self.compare(exponent) == 0)
        if sign > 0:
            return reals.power(self.value(base), self.value(exponent))
        whole = self._integer(exponent)
        size = reals.power(-self.value(base), fmpq(whole))
        return -size if whole % 2 else size

    def _floor(self, term: Term) -> Real:
        value = self.value(term)
        if isinstance(value, fmpq):
            return fmpq(value.floor())
        near = reals.only_integer(value)
        if near is None:
            return tidy(value.floor())
        return fmpq(near if self.compare(term, number(near)) >= 0 else near - 1)

    def _integer(self, term: Term) -> int:
        """The value of a term that is known to be an integer."""
        value = self._floor(term)
        if not isinstance(value, fmpq):
            raise Imprecise("an integer is too large to know exactly")
        return int(value.p)

    def _root(self, term: Term) -> Real:
        values = [value for value in map(self.value, term.args) if isinstance(value, fmpq)]
        if len(values) < len(term.args):
            raise Undecided("a root needs rational coefficients")
        position, roots = values[0], reals.real_roots(values[1:])
        if position.q != 1 or not 1 <= position.p <= len(roots):
            raise Undefined(term)
        return roots[int(position.p) - 1]

    def _close(self, term: Term) -> Term:
        """A closed term of the same value, with rationals folded and choices made."""
        value = self.value(term)
        if isinstance(value, fmpq):
            return number(Fraction(int(value.p), int(value.q)))
        if term not in self._closed:
            if term.op in _UNFOLDED:
                closed = self._close(self._unfold(term))
            elif term.op in (Op.ABS, Op.MAX, Op.MIN):
                closed = self._close(self._chosen_arm(term))
            else:
                closed = with_args(term, map(self._close, term.args))
            self._closed[term] = closed
        return self._closed[term]

    def _chosen_arm(self, term: Term) -> Term:
        arms = (term.args[0], -term.args[0]) if term.op is Op.ABS else term.args
        better = -1 if term.op is Op.MIN else 1
        return reduce(lambda best, arm: arm if self.compare(arm, best) == better else best, arms)


def _larger(a: Real, b: Real) -> Real:
    sign = evident_sign(a - b)
    if sign is None:
        return ball(a).max(ball(b))
    return a if sign > 0 else b


def _smaller(a: Real, b: Real) -> Real:
    return -_larger(-a, -b)


def _settle_tie(left: Term, right: Term) -> int:
    """The sign of `left - right`, for closed, defined terms whose balls overlap."""
    sign = 0 if left is right else _exact_sign(left - right, ctx.prec)
    if sign is None:
        raise Imprecise("two values are too close to tell apart")
    return sign


@lru_cache(maxsize=256)
def _exact_sign(term: Term, effort: int) -> int | None:
    """The sign by a separation bound or by normalising, if the term is small for the effort."""
    bits = separation_bits(term, 16 * effort)
    if bits is not None:
        with ctx.workprec(2 * bits + TIE_PRECISION):
            value = Evaluator({}).value(term)
            if abs(ball(value)) < arb(2) ** -bits:
                return 0
            return evident_sign(value)
    if term.size > effort or any(8 * _bits(node) > effort for node in subterms(term)):
        return None
    signs = Scope().signs_of(term)
    return next(iter(signs)) if len(signs) == 1 else None


def _bits(term: Term) -> int:
    return max(term.value.numerator.bit_length(), term.value.denominator.bit_length())
