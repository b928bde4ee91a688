"""The prover: a search for a certificate, which can be paused and resumed."""

from collections.abc import Sequence
from contextlib import suppress
from math import inf
from time import perf_counter, process_time
from typing import Final

import numpy as np

from boundcheck.kernel.check import obligation, opening_scope
from boundcheck.kernel.proofs import Proof
from boundcheck.logic.domains import defined
from boundcheck.logic.formulas import conjuncts
from boundcheck.logic.goal import Goal
from boundcheck.logic.hints import Hint, Induction
from boundcheck.logic.polynomials import TooLarge
from boundcheck.logic.terms import Op, Term, join, make
from boundcheck.search.prove.context import Context
from boundcheck.search.prove.strategies import HINTS, SOLVER, STRATEGIES, TEMPERS
from boundcheck.search.prove.strategies.hinted import plan_with_hints
from boundcheck.search.prove.strategies.solver import ask_solver, is_algebraic
from boundcheck.search.prove.tree import Move, Node, Search

_TURN: Final = 120  # steps in one temper
_ATTEMPTS: Final = 2  # a second search has other samples, in case rounding misled the first
_ROOT_SIZE: Final = 10.0
_HINT_BONUS: Final = 8.0
# After so many processor seconds of search, z3 gets the open goal for so many seconds.
_SOLVER_TURNS: Final = ((0.25, 0.15), (1.2, 0.8), (6.0, 4.0), (30.0, 20.0))


class Prover:
    def __init__(self, goal: Goal, hints: Sequence[Hint] = ()) -> None:
        self._goal, self._hints = goal, hints
        self._attempts = self._steps = 0
        self._seconds = 0.0
        self._solver_turns = list(_SOLVER_TURNS)
        self._root: Node | None = None

    def advance(self, seconds: float) -> Proof | None:
        """Search for about this long, and return the proof if one has been found."""
        started, worked = perf_counter(), process_time()
        with np.errstate(all="ignore"):
            while not self.exhausted:
                if self._root is None or (self._root.proof is None and self._root.priority == inf):
                    self._root = self._start()
                if self._root.proof is not None or perf_counter() - started >= seconds:
                    break
                self._step(self._root, self._seconds + process_time() - worked)
        self._seconds += process_time() - worked
        return self._root.proof if self._root else None

    def _start(self) -> Node:
        goal = self._goal
        stated = [part for premise in goal.premises for part in conjuncts(premise)]
        domains = {need for part in stated for need in conjuncts(defined(part))}.difference(stated)
        context = Context(lambda: opening_scope(goal), derived=domains, seed=self._attempts)
        context.induction = next((h for h in self._hints if isinstance(h, Induction)), None)
        task = context.task(obligation(goal))
        self._attempts += 1
        root = Node(Search(STRATEGIES, TEMPERS[0]), task, _ROOT_SIZE, 0)
        if self._hints:
            with suppress(TooLarge):
                root.offer(
                    Move(
                        plan_with_hints(task, goal.claim, self._hints), -_HINT_BONUS, lasting=True
                    ),
                    HINTS,
                )
        return root

    def _step(self, root: Node, spent: float) -> None:
        if self._solver_turns and spent >= self._solver_turns[0][0]:
            _, allowed = self._solver_turns.pop(0)
            node = root.frontier()
            with suppress(TooLarge):
                root.search.tried[SOLVER.description] = None
                if is_algebraic(node.task) and (proof := ask_solver(node.task, allowed)):
                    node.offer(Move(proof), SOLVER)
                    self._solver_turns.insert(0, (spent + 0.1, allowed))
                    root.reconsider(set())
        root.step()
        self._steps += 1
        if self._steps % _TURN == 0:
            root.search.temper = TEMPERS[self._steps // _TURN % len(TEMPERS)]
            root.reconsider(set())

    @property
    def exhausted(self) -> bool:
        root = self._root
        failed = root is not None and root.proof is None and root.priority == inf
        return failed and self._attempts >= _ATTEMPTS

    @property
    def tried(self) -> list[str]:
        return list(self._root.search.tried) if self._root else []

    @property
    def remaining(self) -> Term | None:
        """The part of the goal at which the search is stuck, with the case that it is in."""
        if self._root is None:
            return None
        declared, found = frozenset(self._goal.variables), None
        for node in self._root.bottleneck():
            cases = node.task.context.assumptions()
            claim = node.task.claim
            subgoal = make(Op.IMPLIES, join(Op.AND, cases), claim) if cases else claim
            if subgoal.free <= declared and node is not self._root and claim.free:
                found = subgoal
        return found
