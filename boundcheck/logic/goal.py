"""The question that a proof or a counterexample answers."""

from dataclasses import dataclass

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
