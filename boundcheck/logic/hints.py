"""An author's advice to the prover. A hint only steers the search, so it is never believed."""

from dataclasses import dataclass
from typing import TypeAlias

from boundcheck.logic.terms import Term


@dataclass(frozen=True, slots=True)
class Split:
    """Treat `term` below, at and above `at` apart."""

    term: Term
    at: Term


@dataclass(frozen=True, slots=True)
class Cases:
    """Prove the claim in each case. That the cases are exhaustive must be proved too."""

    formulas: tuple[Term, ...]


@dataclass(frozen=True, slots=True)
class Substitute:
    """Write the goal in `variable`, a new name for `term`. Later hints may mention it."""

    variable: Term
    term: Term


@dataclass(frozen=True, slots=True)
class UseFact:
    """Prove `formula` first, and then use it."""

    formula: Term


@dataclass(frozen=True, slots=True)
class Induction:
    """Prove the claim for each value of the integer of this name in turn, from `first` if given."""

    name: str
    first: Term | None = None


Hint: TypeAlias = Split | Cases | Substitute | UseFact | Induction
