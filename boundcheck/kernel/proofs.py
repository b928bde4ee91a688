"""Proofs as plain data. Each node claims a formula, in the scope that the nodes above it set up."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from boundcheck.logic.terms import Term

# Nodes compare by identity: a proof is a graph, and shared parts are checked and stored once.


@dataclass(frozen=True, slots=True, eq=False)
class Evident:
    """The claim is a fact in scope, or follows from normal forms and interval arithmetic."""

    claim: Term


@dataclass(frozen=True, slots=True, eq=False)
class Evaluation:
    """The claim has no variables, and evaluates to true."""

    claim: Term


@dataclass(frozen=True, slots=True, eq=False)
class Part:
    """A multiplier times the differences of the sides of some proved comparisons."""

    multiplier: Term
    factors: tuple[Proof, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Combination:
    """`scale` times the difference of the claim's sides is the parts' sum, plus an evident rest."""

    claim: Term
    scale: Term
    parts: tuple[Part, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Rule:
    """An instance of a rule from the table, with a proof of each of its conditions."""

    claim: Term
    name: str
    args: tuple[Term, ...]
    conditions: tuple[Proof, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Have:
    """Prove the lemmas in turn, adding each to the scope, and then the claim."""

    claim: Term
    lemmas: tuple[Proof, ...]
    then: Proof


@dataclass(frozen=True, slots=True, eq=False)
class Conjunction:
    """One proof for each conjunct of the claim."""

    claim: Term
    parts: tuple[Proof, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Suppose:
    """`then` proves one disjunct of the claim, or `FALSE`, supposing that all the others fail."""

    claim: Term
    then: Proof


@dataclass(frozen=True, slots=True, eq=False)
class Cases:
    """One branch for each disjunct of a proved formula, which that branch may assume."""

    claim: Term
    disjunction: Proof
    branches: tuple[Proof, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Absurd:
    """Anything follows from a proved formula whose negation is evident."""

    claim: Term
    impossible: Proof


@dataclass(frozen=True, slots=True, eq=False)
class Define:
    """Let a new variable equal `value`."""

    claim: Term
    variable: Term
    value: Term
    then: Proof


@dataclass(frozen=True, slots=True, eq=False)
class Substitute:
    """From a proof of `variable = value`, write the value for the variable in what follows."""

    claim: Term
    equation: Proof
    then: Proof


@dataclass(frozen=True, slots=True, eq=False)
class Without:
    """Set some facts aside."""

    claim: Term
    facts: tuple[Term, ...]
    then: Proof


@dataclass(frozen=True, slots=True, eq=False)
class Focus:
    """Work out ranges from these facts alone. The others may still be cited."""

    claim: Term
    facts: tuple[Term, ...]
    then: Proof


@dataclass(frozen=True, slots=True, eq=False)
class Arbitrary:
    """A claim about all values holds if it does for a new variable."""

    claim: Term
    variable: Term
    then: Proof


@dataclass(frozen=True, slots=True, eq=False)
class Specialise:
    """What is proved of some new variables, with no facts, holds for any values of them."""

    claim: Term
    variables: tuple[Term, ...]
    values: tuple[Term, ...]
    then: Proof


@dataclass(frozen=True, slots=True, eq=False)
class Cut:
    """Divide a box in two where `variable` is `at`."""

    variable: Term
    at: Fraction
    below: Cut | int
    above: Cut | int


@dataclass(frozen=True, slots=True, eq=False)
class Subdivision:
    """On each piece of the variables' ranges, an enclosure shows the claim or excludes a fact.

    A leaf of `pieces` is the order of the Taylor form that shows the claim, or -i where
    the i-th fact, from 1, is excluded.
    """

    claim: Term
    facts: tuple[Proof, ...]
    pieces: Cut | int


@dataclass(frozen=True, slots=True, eq=False)
class Solver:
    """z3 finds no solution of the facts and the claim's negation, read as polynomials in atoms."""

    claim: Term
    facts: tuple[Proof, ...]
    integers: bool  # whether z3 is told which atoms are integers


Proof: TypeAlias = (
    Evident
    | Evaluation
    | Combination
    | Rule
    | Have
    | Conjunction
    | Suppose
    | Cases
    | Absurd
    | Define
    | Substitute
    | Without
    | Focus
    | Arbitrary
    | Specialise
    | Subdivision
    | Solver
)
