"""An argument as a graph of reasons, which is a certificate less its bookkeeping."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Final, NamedTuple

from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import Term
from boundcheck.report.model import Text

LONGEST_FORMULA: Final = 60  # symbols, beyond which a reader is better off with words


class Way(Enum):
    """What a reason's `words` are."""

    GIVEN = auto()  # how to cite a hypothesis or an earlier step
    SUPPOSED = auto()  # how to cite the assumption of a branch
    EVIDENT = auto()
    SUM = auto()
    APPLIED = auto()  # what is done to the grounds, as in "taking logarithms"
    NAMED = auto()  # a clause that names a known fact
    MACHINE = auto()  # a clause that names a computation
    BRANCHES = auto()  # what kind of argument it is, as in "splitting into 2 cases"


class Part(NamedTuple):
    multiplier: Term
    factors: tuple[Reason, ...]


class Branch(NamedTuple):
    """`opening` is a whole sentence, such as "Suppose x > 0." """

    opening: Text
    body: Reason


@dataclass(frozen=True, eq=False)
class Reason:
    """Why `claim` holds in `scope`. A `complete` one has words that also state its claim.

    `background` holds the facts that only settle signs and simplifications. A `key` reason
    is an idea of the proof, and always has a line of its own.
    """

    way: Way
    claim: Term
    scope: Scope
    words: Text = ()
    grounds: Sequence[Reason] = ()
    parts: Sequence[Part] = ()
    branches: Sequence[Branch] = ()
    background: Sequence[Reason] = ()
    key: bool = False
    complete: bool = False
    partial: bool = False  # its words cite a line that says more

    @property
    def is_cited(self) -> bool:
        return self.way in (Way.GIVEN, Way.SUPPOSED)

    @cached_property
    def children(self) -> list[Reason]:
        factors = [factor for part in self.parts for factor in part.factors]
        bodies = [branch.body for branch in self.branches]
        return [*factors, *self.grounds, *self.background, *bodies]

    @cached_property
    def inside(self) -> set[Reason]:
        """All that its branches rest on."""
        return {each for branch in self.branches for each in all_reasons(branch.body)}


def all_reasons(root: Reason, seen: set[Reason] | None = None) -> Iterator[Reason]:
    """Each once, after those that it rests on."""
    seen = set() if seen is None else seen
    if root not in seen:
        seen.add(root)
        for child in root.children:
            yield from all_reasons(child, seen)
        yield root
