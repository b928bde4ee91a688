"""The prover: a search for a certificate, which can be paused and resumed."""

from collections.abc import Sequence
from math import inf
from time import perf_counter

import numpy as np

from boundcheck.kernel.check import obligation, opening_scope
from boundcheck.kernel.proofs import Proof
from boundcheck.logic.goal import Goal
from boundcheck.logic.hints import Hint
from boundcheck.logic.terms import Term
from boundcheck.search.prove.context import Context
from boundcheck.search.prove.strategies import STRATEGIES
from boundcheck.search.prove.tree import Node


class Prover:
    def __init__(self, goal: Goal, hints: Sequence[Hint] = ()) -> None:
        context = Context(lambda: opening_scope(goal))
        self._root = Node(context.task(obligation(goal)), 0, set(), 0)
        self._tried: dict[str, None] = {}

    def advance(self, seconds: float) -> Proof | None:
        """Search for about this long, and return the proof if one has been found."""
        deadline = perf_counter() + seconds
        with np.errstate(all="ignore"):
            while self._root.proof is None and not self.exhausted and perf_counter() < deadline:
                self._root.step(STRATEGIES, self._tried)
        return self._root.proof

    @property
    def exhausted(self) -> bool:
        return self._root.proof is None and self._root.priority == inf

    @property
    def tried(self) -> list[str]:
        return list(self._tried)

    @property
    def remaining(self) -> Term | None:
        return self._root.frontier().claim
