"""Values written in decimal, for a reader to compare."""

import re
from typing import Final

from flint import arb, ctx, fmpq

from boundcheck.logic.reals import Imprecise, Real, ball

USUAL_DIGITS: Final = 6
MOST_DIGITS: Final = 96
_SHORT: Final = 10**6  # a fraction is shown as well when its parts are below this


def describe_sides(left: Real, right: Real, sign: int) -> tuple[str, str]:
    """Both values, with enough digits to show that they differ, given the sign of the gap.

    Raises `Imprecise` if a higher precision would give digits that are missing.
    """
    if sign == 0:
        text = _describe(right if isinstance(right, fmpq) else left, USUAL_DIGITS)
        return text, text
    for digits in range(USUAL_DIGITS, MOST_DIGITS, 3):
        if _decimal(left, digits - 1) != _decimal(right, digits - 1):
            return _describe(left, digits), _describe(right, digits)
    gap = _decimal(abs(ball(left - right)), USUAL_DIGITS)
    shared = _decimal(right, USUAL_DIGITS)
    return f"{shared} ({gap} {'more' if sign > 0 else 'less'} than the other side)", shared


def _describe(value: Real, digits: int) -> str:
    if isinstance(value, fmpq):
        if value.q == 1 and abs(value.p) < _SHORT**2:
            return str(value)
        if abs(value.p) < _SHORT and value.q < _SHORT:
            if _SHORT % value.q == 0:
                return _decimal(value, 2 * USUAL_DIGITS)
            return f"{value} = {_decimal(value, digits)}"
    return _decimal(value, digits)


def _decimal(value: Real, digits: int) -> str:
    bits = 4 * digits + 8
    if isinstance(value, arb) and value.rel_accuracy_bits() < bits and ctx.prec <= 2048:
        raise Imprecise("too few digits are known")
    with ctx.workprec(bits + 64):
        if not ball(value).is_zero() and ball(value).rel_accuracy_bits() < 4:
            return f"at most {ball(value).abs_upper().str(2, radius=False)} in size"
        text = ball(value).str(digits, radius=False)
    mantissa, _, exponent = text.partition("e")
    mantissa = re.sub(r"\.0*$|(\.\d*[1-9])0+$", r"\1", mantissa)
    return f"{mantissa}e{exponent.lstrip('+')}" if exponent else mantissa
