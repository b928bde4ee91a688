"""The question that a proof or a counterexample answers."""

from dataclasses import dataclass

from boundcheck.logic.binders import is_scalar
from boundcheck.logic.terms import Term


@dataclass(frozen=True, slots=True)
class Goal:
    """Wherever every premise is defined and true, the claim is defined and true.

    `variables` holds every declared variable, used or not. The claim `FALSE` says that the
    premises contradict one another.
    """

    variables: tuple[Term, ...]
    premises: tuple[Term, ...]
    claim: Term

    @property
    def is_about_numbers(self) -> bool:
        """Whether it has no binder and no unspecified function."""
        return is_scalar(self.claim) and all(map(is_scalar, self.premises))


@dataclass(frozen=True, slots=True)
class Hidden:
    """A claim holds for some positive `constant`, and some `power` of logarithms if it has one.

    These are variables of the claim, whose values may mention only the variables in `depends`.
    `guess` is the author's advice: some multiple of it should do. Unless the constant `is_named`,
    it only scales a bound.
    """

    constant: Term
    power: Term | None = None
    depends: tuple[Term, ...] = ()
    guess: Term | None = None
    is_named: bool = False

    @property
    def unknowns(self) -> tuple[Term, ...]:
        return (self.constant,) if self.power is None else (self.constant, self.power)
