"""What a rule returns."""

from typing import NamedTuple

from boundcheck.kernel.errors import Rejected
from boundcheck.logic.terms import Term


class Instance(NamedTuple):
    conditions: tuple[Term, ...]
    conclusion: Term


def require(holds: bool, expected: str) -> None:
    if not holds:
        raise Rejected(f"the rule needs {expected}")
