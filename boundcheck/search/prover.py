"""The prover: a search for a certificate, which can be paused and resumed."""

from collections.abc import Sequence
from math import inf
from time import perf_counter
from typing import Final

import numpy as np

from boundcheck.kernel.check import obligation, opening_scope
from boundcheck.kernel.proofs import Proof
from boundcheck.logic.goal import Goal
from boundcheck.logic.hints import Hint
from boundcheck.logic.terms import Term
from boundcheck.search.prove.context import Context
from boundcheck.search.prove.strategies import STRATEGIES, TEMPERS
from boundcheck.search.prove.tree import Node, Search

_TURN: Final = 120  # steps in one temper


class Prover:
    def __init__(self, goal: Goal, hints: Sequence[Hint] = ()) -> None:
        context = Context(lambda: opening_scope(goal))
        self._root = Node(Search(STRATEGIES, TEMPERS[0]), context.task(obligation(goal)), 0, 0)
        self._steps = 0

    def advance(self, seconds: float) -> Proof | None:
        """Search for about this long, and return the proof if one has been found."""
        deadline = perf_counter() + seconds
        with np.errstate(all="ignore"):
            while self._root.proof is None and not self.exhausted and perf_counter() < deadline:
                self._root.step()
                self._steps += 1
                if self._steps % _TURN == 0:
                    self._root.search.temper = TEMPERS[self._steps // _TURN % len(TEMPERS)]
                    self._root.reconsider(set())
        return self._root.proof

    @property
    def exhausted(self) -> bool:
        return self._root.proof is None and self._root.priority == inf

    @property
    def tried(self) -> list[str]:
        return list(self._root.search.tried)

    @property
    def remaining(self) -> Term | None:
        return self._root.frontier().claim
