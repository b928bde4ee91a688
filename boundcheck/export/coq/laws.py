"""The laws that a translated proof may use, each with the Coq lemma that proves it."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Final, NamedTuple

from boundcheck.export.coq.facts import Law
from boundcheck.export.coq.syntax import lowered, slot
from boundcheck.kernel.rules import RULES
from boundcheck.logic.domains import is_integer
from boundcheck.logic.terms import COMPARISONS, PI, Op, Term, equal, make

EXTREMES: Final = {Op.MAX: "Greatest", Op.MIN: "Least", Op.ABS: "Magnitude"}
_INEQUALITIES: Final = (Op.LT, Op.LE, Op.GE, Op.GT)
# The kernel's rules whose arguments are all numbers, and how many each takes.
_NUMERIC_RULES: Final = {
    **dict.fromkeys(["square", "ln_tangent", "exp_tangent", "floor_bounds", "ceil_bounds"], 1),
    **dict.fromkeys(["pythagoras", "sine_positive", "sine_nonnegative", "stirling"], 1),
    **dict.fromkeys(["trichotomy", "antisymmetry", "integer_gap", "integer_power"], 2),
    **dict.fromkeys(["factorial_growth", "binomial_factorials", "binomial_lower", "angle_sum"], 2),
    **dict.fromkeys(["weighted_mean", "binomial_term"], 3),
}


class Schema(NamedTuple):
    """`lemma` is a Coq term, in which `v 0`, `v 1` and so on stand for the slots."""

    law: Law
    lemma: str


def variant(rule: str, *ops: Op) -> str:
    """The name of a rule's law, where its argument has these outermost operators."""
    return "_".join([rule, *(op.name.lower() for op in ops)])


@cache
def schemas() -> dict[str, Schema]:
    return dict([*_rules(), *_laws()])


def _schema(name: str, lemma: str, slots: Sequence[int], *formulas: Term) -> tuple[str, Schema]:
    *conditions, conclusion = map(lowered, formulas)
    applied = " ".join([lemma, *(f"(v {index}%nat)" for index in slots)])
    return name, Schema(Law(f"law_{name}", tuple(conditions), conclusion), applied)


def _rules() -> Iterator[tuple[str, Schema]]:
    """These are stated by the kernel's own code."""
    a, b, c = map(slot, range(3))

    def rule(name: str, args: Sequence[Term], slots: Sequence[int], *ops: Op) -> tuple[str, Schema]:
        conditions, conclusion = RULES[name](*args)
        home = "Stirling" if name == "stirling" else "Rules"
        lemma = " ".join([f"{home}.{name}", *(EXTREMES.get(op, op.name.title()) for op in ops)])
        return _schema(variant(name, *ops), lemma, slots, *conditions, conclusion)

    for name, count in _NUMERIC_RULES.items():
        yield rule(name, (a, b, c)[:count], range(count))
    for op in sorted(COMPARISONS):
        for name in ("take_ln", "cancel_ln", "take_exp", "cancel_exp"):
            yield rule(name, [make(op, a, b)], range(2), op)
        for name in ("take_power", "cancel_power"):
            yield rule(name, [make(op, a, b), c], range(3), op)
    for kind in EXTREMES:
        is_abs = kind is Op.ABS
        extreme = make(kind, a) if is_abs else make(kind, a, b)
        yield rule("extreme_bounds", [extreme], (0, 1), kind)
        for op in _INEQUALITIES:
            comparison, slots = make(op, extreme, b if is_abs else c), (0, 1, 1 if is_abs else 2)
            yield rule("unfold_extreme", [comparison], slots, kind, op)
            yield rule("fold_extreme", [comparison], slots, kind, op)


def _laws() -> Iterator[tuple[str, Schema]]:
    a, b, c, d = map(slot, range(4))
    exp, ln, floor, ceil = (partial(make, op) for op in (Op.EXP, Op.LN, Op.FLOOR, Op.CEIL))
    larger, smaller, size, differ = (partial(make, op) for op in (Op.MAX, Op.MIN, Op.ABS, Op.NE))

    def whole(term: Term) -> Term:
        return equal(floor(term), term)

    # Each is its conditions and then its conclusion.
    statements: dict[str, tuple[Term, ...]] = {
        "strict": (a >= 0, differ(a, 0), a > 0),
        "whole_add": (whole(a), whole(b), whole(a + b)),
        "whole_mul": (whole(a), whole(b), whole(a * b)),
        "whole_neg": (whole(a), whole(-a)),
        "whole_floor": (whole(floor(a)),),
        "whole_ceil": (whole(ceil(a)),),
        "whole_max": (whole(a), whole(b), whole(larger(a, b))),
        "whole_min": (whole(a), whole(b), whole(smaller(a, b))),
        "whole_abs": (whole(a), whole(size(a))),
        "floor_is": (whole(b), b <= a, a < b + 1, equal(floor(a), b)),
        "ceil_is": (whole(b), a <= b, b < a + 1, equal(ceil(a), b)),
        "inverse": (differ(a, 0), equal(a * (1 / a), 1)),
        "inverse_positive": (a > 0, 1 / a > 0),
        "inverse_negative": (a < 0, 1 / a < 0),
        "inverse_nonzero": (differ(a, 0), differ(1 / a, 0)),
        "factor_nonzero": (differ(a * b, 0), differ(a, 0)),
        "exp_positive": (exp(a) > 0,),
        "log_one": (equal(1, exp(0)),),
        "log_ln": (a > 0, equal(a, exp(ln(a)))),
        "log_mul": (equal(a, exp(b)), equal(c, exp(d)), equal(a * c, exp(b + d))),
        "log_inverse": (equal(a, exp(b)), equal(1 / a, exp(-b))),
        "log_power": (equal(a, exp(b)), equal(a**c, exp(c * b))),
        "power_exp": (a > 0, equal(a**b, exp(b * ln(a)))),
        "ln_is": (equal(a, exp(b)), equal(ln(a), b)),
        "exp_is": (equal(b, exp(c)), equal(a, c), equal(exp(a), b)),
        "exp_at_most": (b <= exp(-a), b * exp(a) <= 1),
        "ln_at_most": (a > 0, a <= exp(b), ln(a) <= b),
        "ln_at_least": (c <= exp(-b), a > 0, make(Op.LE, 1, a * c), b <= ln(a)),
        "pi_bounds": (make(Op.AND, make(Op.LT, 3, PI), make(Op.LE, PI, 4)),),
        "power_negative": (differ(a, 0), is_integer(c), equal(b, -c), equal(a**b, 1 / a**c)),
        "zero_power": (equal(a, 0), b > 0, equal(a**b, 0)),
        "power_nonnegative": (a >= 0, b >= 0, a**b >= 0),
        "power_power": (a >= 0, b > 0, c > 0, equal(b * c, d), equal((a**b) ** c, a**d)),
        "sqrt_power": (equal(make(Op.SQRT, a), a ** make(Op.DIV, 1, 2)),),
        "abs_is": (b >= 0, equal(a * a, b * b), equal(size(a), b)),
        "abs_square": (equal(size(a) * size(a), a * a),),
        "abs_nonnegative": (size(a) >= 0,),
        "abs_nonzero": (differ(a, 0), size(a) > 0),
    }
    for name, formulas in statements.items():
        slots = frozenset[Term]().union(*(formula.free for formula in formulas))
        yield _schema(name, f"Laws.{name}", range(len(slots)), *formulas)
