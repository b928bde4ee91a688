"""The rule table. A rule maps terms to conditions, and a conclusion that holds if they do.

Formulas here are about total functions (see `logic.normal`), so a rule's conditions must keep
every function in its conclusion inside its domain.
"""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Final

from boundcheck.kernel import mean_rules, quantifier_rules, sum_rules
from boundcheck.kernel.instance import Instance
from boundcheck.kernel.instance import require as _require
from boundcheck.logic.calculus import continuous, derivative, smooth
from boundcheck.logic.domains import is_integer
from boundcheck.logic.formulas import negate
from boundcheck.logic.terms import COMPARISONS, PI, E, Op, Sort, Term, equal, fits, make, substitute


def _converse(equivalence: Instance) -> Instance:
    """Exchange the last condition with the conclusion."""
    *domain, last = equivalence.conditions
    return Instance((*domain, equivalence.conclusion), last)


def _ln(x: Term) -> Term:
    return make(Op.LN, x)


def _exp(x: Term) -> Term:
    return make(Op.EXP, x)


# Logic and order


def either(formula: Term) -> Instance:
    """A formula holds or fails."""
    return Instance((), make(Op.OR, formula, negate(formula)))


def instance(universal: Term, value: Term) -> Instance:
    """What holds for all values holds for this one."""
    _require(universal.op is Op.FORALL, "a universal formula")
    bound, body = universal.args
    _require_sort(value, bound)
    return Instance((universal,), substitute(body, {bound: value}))


def example(existential: Term, value: Term) -> Instance:
    """What holds for this value holds for some."""
    _require(existential.op is Op.EXISTS, "an existential formula")
    bound, body = existential.args
    _require_sort(value, bound)
    return Instance((substitute(body, {bound: value}),), existential)


def _require_sort(value: Term, variable: Term) -> None:
    _require(fits(value, variable), f"a value of sort {variable.sort}")


def congruence(x: Term, f: Term, a: Term, b: Term) -> Instance:
    """If a = b then f(a) = f(b)."""
    _require(x.op is Op.VARIABLE and x.sort is Sort.REAL, "a real variable")
    return Instance((equal(a, b),), equal(substitute(f, {x: a}), substitute(f, {x: b})))


def trichotomy(a: Term, b: Term) -> Instance:
    """a < b, a = b or a > b."""
    return Instance((), make(Op.OR, a < b, equal(a, b), a > b))


def antisymmetry(a: Term, b: Term) -> Instance:
    """If a <= b and a >= b then a = b."""
    return Instance((a <= b, a >= b), equal(a, b))


def square(a: Term) -> Instance:
    """A square is not negative."""
    return Instance((), a**2 >= 0)


def _candidates(extreme: Term) -> tuple[Term, ...]:
    _require(extreme.op in (Op.MAX, Op.MIN, Op.ABS), "a maximum, minimum or absolute value")
    return (extreme.args[0], -extreme.args[0]) if extreme.op is Op.ABS else extreme.args


def extreme_bounds(extreme: Term) -> Instance:
    """A maximum is at least each of its arguments, a minimum at most, and |a| is max(a, -a)."""
    side = Op.LE if extreme.op is Op.MIN else Op.GE
    return Instance((), make(Op.AND, *(make(side, extreme, a) for a in _candidates(extreme))))


def unfold_extreme(comparison: Term) -> Instance:
    """A maximum is below c if all its arguments are, and above c if one is. Likewise a minimum."""
    _require(comparison.op in (Op.LT, Op.LE, Op.GE, Op.GT), "an inequality")
    extreme, c = comparison.args
    needs_all = (comparison.op in (Op.LT, Op.LE)) != (extreme.op is Op.MIN)
    parts = (make(comparison.op, a, c) for a in _candidates(extreme))
    return Instance((comparison,), make(Op.AND if needs_all else Op.OR, *parts))


def fold_extreme(comparison: Term) -> Instance:
    """The converse of `unfold_extreme`."""
    return _converse(unfold_extreme(comparison))


# Strictly increasing functions, applied to both sides of a comparison or cancelled from them


def _sides(comparison: Term) -> tuple[Term, ...]:
    _require(comparison.op in COMPARISONS, "a comparison")
    return comparison.args


def take_ln(comparison: Term) -> Instance:
    """ln increases on the positive numbers."""
    a, b = _sides(comparison)
    return Instance((a > 0, b > 0, comparison), make(comparison.op, _ln(a), _ln(b)))


def take_exp(comparison: Term) -> Instance:
    """exp increases."""
    a, b = _sides(comparison)
    return Instance((comparison,), make(comparison.op, _exp(a), _exp(b)))


def take_power(comparison: Term, r: Term) -> Instance:
    """A positive power increases on the nonnegative numbers."""
    a, b = _sides(comparison)
    return Instance((a >= 0, b >= 0, r > 0, comparison), make(comparison.op, a**r, b**r))


def cancel_ln(comparison: Term) -> Instance:
    """Positive numbers compare as their logarithms do."""
    return _converse(take_ln(comparison))


def cancel_exp(comparison: Term) -> Instance:
    """Numbers compare as their exponentials do."""
    return _converse(take_exp(comparison))


def cancel_power(comparison: Term, r: Term) -> Instance:
    """Nonnegative numbers compare as their positive powers do."""
    return _converse(take_power(comparison, r))


# Convexity


def ln_tangent(u: Term) -> Instance:
    """ln u <= u - 1."""
    return Instance((u > 0,), _ln(u) <= u - 1)


def exp_tangent(u: Term) -> Instance:
    """1 + u <= exp u."""
    return Instance((), 1 + u <= _exp(u))


def weighted_mean(a: Term, b: Term, w: Term) -> Instance:
    """A weighted geometric mean is at most the arithmetic one."""
    return Instance((a > 0, b > 0, w >= 0, w <= 1), a**w * b ** (1 - w) <= w * a + (1 - w) * b)


# The mean value theorem, for a function f of the variable x, from a to b


def _throughout(x: Term, f: Term, a: Term, b: Term, inside: Term) -> tuple[Term, ...]:
    """f is continuous on [a, b], and between them it is smooth and `inside` holds."""
    _require(x.op is Op.VARIABLE and x.sort is Sort.REAL, "a real variable")
    _require(x not in a.free | b.free, "ends that do not mention the variable")
    between = make(Op.IMPLIES, make(Op.AND, a < x, x < b), make(Op.AND, smooth(f, x), inside))
    ends = [substitute(continuous(f, x), {x: end}) for end in (a, b)]
    return (*ends, make(Op.FORALL, x, between))


def increasing(x: Term, f: Term, a: Term, b: Term) -> Instance:
    """If f' >= 0 between a <= b, then f(a) <= f(b)."""
    conditions = (a <= b, *_throughout(x, f, a, b, derivative(f, x) >= 0))
    return Instance(conditions, substitute(f, {x: a}) <= substitute(f, {x: b}))


def strictly_increasing(x: Term, f: Term, a: Term, b: Term) -> Instance:
    """If f' > 0 between a < b, then f(a) < f(b)."""
    conditions = (a < b, *_throughout(x, f, a, b, derivative(f, x) > 0))
    return Instance(conditions, substitute(f, {x: a}) < substitute(f, {x: b}))


def concave(x: Term, f: Term, a: Term, b: Term, c: Term) -> Instance:
    """If f'' <= 0 between a and b, then f lies above its chord at each c from a to b."""
    bends_down = derivative(derivative(f, x), x) <= 0
    at_a, at_b, at_c = (substitute(f, {x: place}) for place in (a, b, c))
    conditions = (a <= c, c <= b, *_throughout(x, f, a, b, bends_down))
    return Instance(conditions, (b - c) * at_a + (c - a) * at_b <= (b - a) * at_c)


# Integers


def floor_bounds(a: Term) -> Instance:
    """a - 1 < floor(a) <= a."""
    return Instance((), make(Op.AND, a - 1 < make(Op.FLOOR, a), make(Op.FLOOR, a) <= a))


def ceil_bounds(a: Term) -> Instance:
    """a <= ceil(a) < a + 1."""
    return Instance((), make(Op.AND, a <= make(Op.CEIL, a), make(Op.CEIL, a) < a + 1))


def integer_gap(m: Term, n: Term) -> Instance:
    """Distinct integers are at least 1 apart."""
    return Instance((is_integer(m), is_integer(n), m < n), m + 1 <= n)


def integer_power(m: Term, n: Term) -> Instance:
    """A natural power of an integer is an integer."""
    return Instance((is_integer(m), is_integer(n), n >= 0), equal(make(Op.FLOOR, m**n), m**n))


def _factorial(n: Term) -> Term:
    return make(Op.FACTORIAL, n)


def stirling(n: Term) -> Instance:
    """Robbins's form of Stirling's formula."""
    main = make(Op.SQRT, 2 * PI * n) * (n / E) ** n
    lower, upper = (main * _exp(1 / (12 * n + shift)) for shift in (1, 0))
    conclusion = make(Op.AND, lower < _factorial(n), _factorial(n) < upper)
    return Instance((is_integer(n), n >= 1), conclusion)


def factorial_growth(m: Term, n: Term) -> Instance:
    """Each of the n - m factors of n!/m! lies between m + 1 and n."""
    lower, upper = (_factorial(m) * base ** (n - m) for base in (m + 1, n))
    conclusion = make(Op.AND, lower <= _factorial(n), _factorial(n) <= upper)
    return Instance((is_integer(m), is_integer(n), m >= 0, m <= n), conclusion)


def binomial_factorials(n: Term, k: Term) -> Instance:
    """A binomial coefficient in terms of factorials."""
    quotient = _factorial(n) / (_factorial(k) * _factorial(n - k))
    conditions = (is_integer(n), is_integer(k), k >= 0, k <= n)
    return Instance(conditions, equal(make(Op.BINOM, n, k), quotient))


def binomial_term(n: Term, k: Term, t: Term) -> Instance:
    """One term of the binomial expansion of (1 + t)^n is at most the whole."""
    conditions = (is_integer(n), is_integer(k), n >= 0, k >= 0, t > 0)
    return Instance(conditions, make(Op.BINOM, n, k) * t**k <= (1 + t) ** n)


def binomial_lower(n: Term, k: Term) -> Instance:
    """Each of the k quotients (n - i)/(k - i) is at least n/k."""
    conditions = (is_integer(n), is_integer(k), k >= 1, k <= n)
    return Instance(conditions, (n / k) ** k <= make(Op.BINOM, n, k))


# Trigonometry


def pythagoras(a: Term) -> Instance:
    """sin^2 + cos^2 = 1."""
    return Instance((), equal(make(Op.SIN, a) ** 2 + make(Op.COS, a) ** 2, 1))


def angle_sum(a: Term, b: Term) -> Instance:
    """The sine and the cosine of a sum."""
    sin_a, sin_b, cos_a, cos_b = (make(op, x) for op in (Op.SIN, Op.COS) for x in (a, b))
    sine = equal(make(Op.SIN, a + b), sin_a * cos_b + cos_a * sin_b)
    cosine = equal(make(Op.COS, a + b), cos_a * cos_b - sin_a * sin_b)
    return Instance((), make(Op.AND, sine, cosine))


def sine_positive(a: Term) -> Instance:
    """sin is positive between 0 and pi."""
    return Instance((a > 0, a < PI), make(Op.SIN, a) > 0)


def sine_nonnegative(a: Term) -> Instance:
    """sin is not negative from 0 to pi."""
    return Instance((a >= 0, a <= PI), make(Op.SIN, a) >= 0)


_TABLE: Final[tuple[Callable[..., Instance], ...]] = (
    *(either, instance, example, congruence, trichotomy, antisymmetry, square),
    *(extreme_bounds, unfold_extreme, fold_extreme),
    *(take_ln, take_exp, take_power, cancel_ln, cancel_exp, cancel_power),
    *(ln_tangent, exp_tangent, weighted_mean, increasing, strictly_increasing, concave),
    *(floor_bounds, ceil_bounds, integer_gap, integer_power),
    *(stirling, factorial_growth, binomial_factorials, binomial_term, binomial_lower),
    *(pythagoras, angle_sum, sine_positive, sine_nonnegative),
    *quantifier_rules.TABLE,
    *sum_rules.TABLE,
    *mean_rules.TABLE,
)
RULES: Final[Mapping[str, Callable[..., Instance]]] = MappingProxyType(
    {rule.__name__: rule for rule in _TABLE}
)
