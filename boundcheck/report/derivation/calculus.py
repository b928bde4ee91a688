"""How to say that a function is monotone or concave."""

from collections.abc import Callable
from contextlib import suppress
from typing import Final, NamedTuple

from boundcheck.kernel.proofs import Rule
from boundcheck.logic.calculus import derivative
from boundcheck.logic.polynomials import TooLarge
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import Op, Term, apply, equal, join, make, substitute
from boundcheck.report.derivation.reasons import LONGEST_FORMULA
from boundcheck.report.derivation.tidy import shortest
from boundcheck.report.model import Text, inline
from boundcheck.search.prove.algebra import gather
from boundcheck.search.prove.writing import term_of, term_of_product

SLOPES: Final = {"increasing": Op.GE, "strictly_increasing": Op.GT, "concave": Op.LE}
_FALLING: Final = {Op.GE: Op.LE, Op.GT: Op.LT}


class Trend(NamedTuple):
    """`opening` introduces the proof of the derivative's sign."""

    words: Text
    opening: Text
    printable: bool


def trend(rule: Rule, letter: str, x: Term, scope: Scope, spell: Callable[[Term], Term]) -> Trend:
    """`x` stands for the rule's variable in `scope`, where it lies between the ends."""
    function = substitute(rule.args[1], {rule.args[0]: x})
    is_concave, sign = rule.name == "concave", SLOPES[rule.name]
    word = "concave" if is_concave else "increasing"
    if function.op is Op.NEG and not is_concave:
        function, sign, word = function.args[0], _FALLING[sign], "decreasing"
    slope = derivative(function, x)
    slope = spell(_collected(derivative(slope, x) if is_concave else slope, x, scope))
    # A constant term drops out of what the rule concludes.
    value = spell(_collected(function, x, scope, constant=False))
    name, low, high = map(spell, (x, *rule.args[2:4]))
    printable = max(value.size, low.size, high.size) <= 2 * LONGEST_FORMULA
    head, primed = apply(letter, [name]), apply(letter + "'" * (1 + is_concave), [name])
    words: Text = "A function ", inline(head), f" that is too long to print is {word}"
    if printable:
        span = inline(make(Op.AND, low <= name, name <= high))
        words = inline(equal(head, value)), f" is {word} for ", span
    signed = make(sign, primed, 0)
    if slope.size <= LONGEST_FORMULA:
        signed = make(Op.AND, equal(primed, slope), make(sign, slope, 0))
    return Trend(words, ("Indeed ", inline(signed), " in between."), printable)


def _collected(term: Term, x: Term, scope: Scope, constant: bool = True) -> Term:
    """As a sum of functions of `x`, each with its coefficient, if that is shorter."""
    options = [shortest(term, scope)]
    with suppress(TooLarge):
        groups = gather(scope.normal(term), lambda base: x in base.free)
        parts = [
            shortest(term_of(weight), scope) * term_of_product(1, part.powers)
            for part, weight in groups.items()
            if constant or part.powers
        ]
        options.append(join(Op.ADD, parts))
    return min(options, key=lambda option: option.size)
