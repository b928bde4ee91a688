"""The premises that several goals share, and what the reference evaluator knows under them."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Final

from mpmath import mp

from boundcheck.crosscheck.reference import Inconclusive, Memory, OutsideDomain, Reference
from boundcheck.logic.binders import deciding_limits
from boundcheck.logic.evaluation import Point
from boundcheck.logic.formulas import conjuncts
from boundcheck.logic.terms import BINDERS, ONE, Op, Sort, Term, function_of, number, subterms

QUICK_BITS: Final = 192
CAREFUL_BITS: Final = 4096

# The values for a number that only names something, such as a classifier.
LABELS: Final = tuple(map(number, range(3)))
_INTEGERS: Final = tuple(map(number, (-1, 0, 1, 2, 5)))
_REALS: Final = (*map(number, (-1, 0, 1, 3)), ONE / 3)


class Premises:
    def __init__(self, variables: Sequence[Term], formulas: Sequence[Term]) -> None:
        self.variables, self.formulas = variables, formulas
        self.parts = list(dict.fromkeys(part for each in formulas for part in conjuncts(each)))
        self._memory: Memory = {}
        self._probes = cache(_probes)

    def hold(self, parts: Iterable[Term], point: Point, *, allow_ties: bool) -> bool:
        """A part that ranges over infinitely many values is tried at a few of them."""
        reference = Reference(point, self._memory, self._probes, trusting=True)
        try:
            with mp.workprec(QUICK_BITS):
                for part in parts:
                    truth = reference.truth(part)
                    if truth is False or (not allow_ties and (truth is None or reference.shaky)):
                        return False
                return not any(reference.value(v) % 1 for v in self.variables if v.sort is Sort.INT)
        except (OutsideDomain, Inconclusive):
            return False

    def fails(self, claim: Term, point: Point) -> bool | None:
        """Whether the claim clearly fails, or None if it cannot be told. A tie is no failure."""
        quick = Reference(point, self._memory, self._probes, trusting=True)
        careful = Reference(point, None, self._probes)
        for reference, bits in ((quick, QUICK_BITS), (careful, CAREFUL_BITS)):
            try:
                with mp.workprec(bits):
                    if reference.truth(claim) is not False:
                        return False
            except OutsideDomain:
                pass
            except Inconclusive:
                return None
        return None if careful.shaky else True


def quantities(formulas: Iterable[Term]) -> set[Term]:
    """The variables and functions whose values are calculated with, and so are no mere labels."""
    return {
        function_of(arg) if arg.op is Op.APPLY else arg
        for part in subterms(*formulas)
        if part.op is not Op.APPLY
        for arg in part.args[part.op in BINDERS :]
        if arg.op in (Op.APPLY, Op.VARIABLE)
    }


def _probes(binder: Term) -> Sequence[Term]:
    bound, body = binder.args
    if bound not in quantities([body]):
        return LABELS
    usual = _INTEGERS if bound.sort is Sort.INT else _REALS
    ends = [end for end in deciding_limits(binder) if end is not None and end.op is Op.NUMBER]
    return list(dict.fromkeys([*usual, *(end for end in ends if end.sort is Sort.INT)]))
