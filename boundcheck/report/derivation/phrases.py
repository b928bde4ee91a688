"""The kernel's rules in words. One that is not listed here is described by its docstring."""

from collections.abc import Callable, Sequence
from inspect import getdoc
from typing import Final, NamedTuple

from boundcheck.kernel.rules import RULES
from boundcheck.logic.terms import Op, Term, equal, make, substitute, variable
from boundcheck.report.model import Maths, Text, inline, series

_U, _A, _B, _W = map(variable, "uabw")


class Phrase(NamedTuple):
    """`complete` words state the conclusion too. Others say why it holds."""

    words: Text
    complete: bool = False
    key: bool = True


# What is done to the rule's last condition. The others only keep functions in their domains.
_ACTIONS: Final = {
    "take_ln": "taking logarithms",
    "cancel_exp": "taking logarithms",
    "take_exp": "exponentiating",
    "cancel_ln": "exponentiating",
    "integer_gap": "rounding to integers",
    "congruence": "substituting",
}
_REWRITES: Final = (
    "take_power",
    "cancel_power",
    "unfold_extreme",
    "fold_extreme",
    "extreme_bounds",
)
SPLITS: Final = ("either", "trichotomy")
_EXTREMES: Final = {Op.MAX: "maximum", Op.MIN: "minimum", Op.ABS: "absolute value"}

# What is done to all of its conditions.
LOGIC: Final = {
    "antisymmetry": "comparing both ways",
    "instance": "taking an instance",
    "integer_instance": "taking an instance",
    "detach": "",
    "equal_arguments": "substituting",
}

_ROUTINE: Final = {
    "floor_bounds": "by the definition of the floor",
    "ceil_bounds": "by the definition of the ceiling",
    "integer_power": "as a natural power of an integer is an integer",
    "empty_range": "as the range is empty",
    "single_term": "as the range has one index",
    **dict.fromkeys(["means_at_most", "means_below", "means_equal"], "by taking expectations"),
    **dict.fromkeys(["finite_parts", "finite_between"], "by domination"),
}
_IDEAS: Final = {
    "square": "as it is a square",
    "stirling": "by Robbins’s form of Stirling’s formula",
    "factorial_growth": "by bounding each factor of the factorial",
    "binomial_factorials": "by the definition of a binomial coefficient",
    "binomial_term": "as one term of a binomial expansion is at most the whole",
    "binomial_lower": "by bounding each factor of the binomial coefficient",
    "pythagoras": "by Pythagoras’ identity",
    "angle_sum": "by the addition formulas",
    "induction": "by induction",
    "split_range": "by splitting the range",
    "shift_index": "by shifting the index",
    "reverse_index": "by reversing the order of the terms",
    "products_at_most": "by comparing factor by factor",
    "products_equal": "by comparing factor by factor",
    "product_as_sum": "by taking the logarithm of each factor",
    "product_telescopes": "as the product telescopes",
    "series_at_most": "by comparison with a telescoping series",
    "series_converges": "by the comparison test",
    "obtain": "by naming a value that exists",
    **dict.fromkeys(["sums_at_most", "sums_below", "sums_equal"], "by summing term by term"),
}
_TANGENTS: Final = {name: RULES[name](_U).conclusion for name in ("ln_tangent", "exp_tangent")}

Spell = Callable[[Term], Term]


def is_routine(name: str) -> bool:
    """Whether a reader applies this rule without being told to."""
    return any(name in rules for rules in (_ACTIONS, _REWRITES, LOGIC, _ROUTINE, SPLITS))


def action(name: str, args: Sequence[Term], spell: Spell) -> Text | None:
    """How the rule turns its last condition into its conclusion, if that is all that it does."""
    if name in ("take_power", "cancel_power"):
        power = spell(args[1] if name == "take_power" else 1 / args[1])
        if power.op is Op.NUMBER and power.value == 2:
            return ("squaring",)
        if power is spell(make(Op.DIV, 1, 2)):
            return ("taking square roots",)
        return "raising to the power ", inline(power)
    if name in ("unfold_extreme", "fold_extreme"):
        return (f"the definition of the {_EXTREMES[args[0].args[0].op]}",)
    return (_ACTIONS[name],) if name in _ACTIONS else None


def phrase(name: str, args: Sequence[Term], spell: Spell) -> Phrase:
    if name in _TANGENTS:
        place = spell(args[0])
        if place.op is Op.VARIABLE or _U in place.free:
            law = substitute(_TANGENTS[name], {_U: place})
            return Phrase((inline(law), ", the tangent line"), complete=True)
        return Phrase((inline(_TANGENTS[name]), " at ", _binding(_U, place)), complete=True)
    if name == "weighted_mean":
        places = series((_binding(x, spell(a)),) for x, a in zip((_A, _B, _W), args, strict=True))
        mean = inline(RULES[name](_A, _B, _W).conclusion)
        return Phrase((mean, " (weighted AM–GM) at ", *places), complete=True)
    if name == "example":
        return Phrase(("by taking ", _binding(args[0].args[0], spell(args[1]))))
    if name == "extreme_bounds":
        return Phrase((f"by the definition of the {_EXTREMES[args[0].op]}",), key=False)
    if name in _ROUTINE:
        return Phrase((_ROUTINE[name],), key=False)
    if name in _IDEAS:
        return Phrase((_IDEAS[name],))
    summary = " ".join((getdoc(RULES[name]) or name).split("\n\n")[0].split()).rstrip(".")
    return Phrase((f"by the rule “{summary}”",))


def _binding(name: Term, value: Term) -> Maths:
    return inline(equal(name, value))
