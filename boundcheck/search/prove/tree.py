"""Best-first search through tasks, and the plans that reduce each to others."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields, is_dataclass, replace
from functools import cache
from math import inf, log2
from typing import Any, Final, NamedTuple, TypeAlias

from boundcheck.kernel.proofs import Cut, Evident, Proof
from boundcheck.logic.factoring import primitive
from boundcheck.logic.polynomials import TooLarge
from boundcheck.search.prove.context import Task

_FATIGUE: Final = 0.9  # the cost of each doubling of the work spent on a plan
_SETBACK: Final = 5.0
_MAX_DEPTH: Final = 120


class Move(NamedTuple):
    """A proof with tasks for holes. A `forced` one loses nothing, so no other need be tried."""

    plan: Proof
    cost: float = 1.0
    forced: bool = False
    gain: float = 0.0  # how much easier the tasks in new contexts are expected to be


class Hopeless(Exception):
    """The task seems to be false."""


class Unpromising(Exception):
    """The moves offered so far are much likelier to succeed than any still to come."""


# A strategy yields None to let the search turn elsewhere. The sample points may change meanwhile.
Moves: TypeAlias = Iterator[Move | None]


class Strategy(NamedTuple):
    """`reluctance` is what it costs to try this; strategies are listed in its order."""

    reluctance: float
    description: str
    moves: Callable[[Task], Moves]
    suits: Callable[[Task], bool] = lambda task: task.is_inequality


@cache
def _field_names(kind: type) -> list[str]:
    return [field.name for field in fields(kind)] if is_dataclass(kind) and kind is not Cut else []


def _holes(plan: Any, found: dict[Task, None]) -> dict[Task, None]:
    if isinstance(plan, Task):
        found[plan] = None
    elif isinstance(plan, tuple):
        for item in plan:
            _holes(item, found)
    else:
        for name in _field_names(type(plan)):
            _holes(getattr(plan, name), found)
    return found


def _fill(plan: Any, proofs: dict[Any, Any]) -> Any:
    if isinstance(plan, tuple):
        return tuple([_fill(item, proofs) for item in plan])
    if not (names := _field_names(type(plan))):
        return plan
    if plan not in proofs:
        proofs[plan] = replace(plan, **{n: _fill(getattr(plan, n), proofs) for n in names})
    return proofs[plan]


class Node:
    """A task, with the plans that have been found for it and the strategies yet to be tried."""

    def __init__(self, task: Task, size: float, seen: set[object], depth: int) -> None:
        self.task, self.size, self.seen, self.depth = task, size, seen, depth
        self.proof: Proof | None = None
        self.options: list[Option] = []
        self.priority = size
        self._next = 0
        self._moves: Moves | None = None
        self._own = size

    def step(self, strategies: Sequence[Strategy], tried: dict[str, None]) -> None:
        """Do one piece of work, at the most promising place under this node."""
        best = min(self.options, key=lambda option: option.priority, default=None)
        if best is None or self._own <= best.priority:
            self._expand(strategies, tried)
        else:
            best.step(strategies, tried)
        for option in self.options:
            if not option.open:
                self.proof = self.task.context.proved[self.task.claim] = option.proof()
                self.options, self._moves = [], None
                return
        self.options = [option for option in self.options if option.priority < inf]
        self.priority = min([self._own, *(option.priority for option in self.options)])

    def _expand(self, strategies: Sequence[Strategy], tried: dict[str, None]) -> None:
        strategy = strategies[self._next]
        try:
            if self._next == 0 and self._moves is None and self.task.is_inequality:
                self.size = self.task.difficulty
            self._moves = self._moves or strategy.moves(self.task)
            while move := next(self._moves):
                tried[strategy.description] = None
                if option := self._option(move):
                    self.options.append(option)
                    option.by = strategy.moves.__name__
                    if move.forced or not option.open:
                        self.options, self._own, self._moves = [option], inf, None
                        return
            self._own += 0.05
        except Unpromising:
            self.size += _SETBACK
            self._advance(strategies)
        except Hopeless:
            self.options, self._own = [], inf
        except (StopIteration, TooLarge):
            self._advance(strategies)

    def _advance(self, strategies: Sequence[Strategy]) -> None:
        later = range(self._next + 1, len(strategies))
        self._next = next((k for k in later if strategies[k].suits(self.task)), -1)
        self._moves, finished = None, self._next < 0
        self._own = inf if finished else self.size + strategies[self._next].reluctance

    def _option(self, move: Move) -> Option | None:
        proofs: dict[Any, Any] = {}
        pending: list[tuple[Task, float, object]] = []
        for task in _holes(move.plan, {}):
            context, size = task.context, self.size - move.gain
            key: object = (context, task.claim)
            if context.is_built:
                if task.claim in context.proved or context.scope.evident(task.claim):
                    proofs[task] = context.proved.get(task.claim) or Evident(task.claim)
                    continue
                if task.is_inequality and task.poly:
                    size = task.difficulty
                    scale, shape = primitive(task.poly)
                    key = (context, shape, scale > 0, task.strict)
            if key in self.seen and not move.forced:
                return None
            pending.append((task, size, key))
        if pending and self.depth >= _MAX_DEPTH:
            return None
        # A task that alone would finish the job need not be posed again by any other route.
        children = [
            Node(task, size, self.seen if len(pending) == 1 else set(self.seen), self.depth + 1)
            for task, size, _ in pending
        ]
        for child, (_, _, key) in zip(children, pending, strict=True):
            child.seen.add(key)
        return Option(move, proofs, children)

    def frontier(self) -> Task:
        """The first open task that every proof along the forced moves would have to settle."""
        if len(self.options) == 1 and self.options[0].move.forced:
            return self.options[0].open[0].frontier()
        return self.task


class Option:
    """A plan whose tasks are being worked on, in order."""

    def __init__(self, move: Move, proofs: dict[Any, Any], children: list[Node]) -> None:
        self.move, self._proofs, self.open = move, proofs, children
        self._work = 0
        self.priority = self._price()

    def step(self, strategies: Sequence[Strategy], tried: dict[str, None]) -> None:
        child = self.open[0]
        child.step(strategies, tried)
        self._work += 1
        if child.proof is not None:
            self._proofs[child.task] = child.proof
            self.open, self._work = self.open[1:], self._work // 4
        self.priority = self._price()

    def _price(self) -> float:
        hardest = max([child.priority for child in self.open], default=0)
        if self.move.forced:
            return hardest
        return self.move.cost + hardest + _FATIGUE * log2(1 + self._work / 24)

    def proof(self) -> Proof:
        filled: Proof = _fill(self.move.plan, self._proofs)
        return filled
