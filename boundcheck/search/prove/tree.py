"""Best-first search through tasks, and the plans that reduce each to others."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from functools import cache
from math import inf, log2
from typing import Any, Final, NamedTuple, TypeAlias

from boundcheck.kernel.check import holds_in
from boundcheck.kernel.proofs import Cases, Cut, Evident, Proof
from boundcheck.logic.polynomials import TooLarge
from boundcheck.search.prove.context import Task

_FATIGUE: Final = 1.5  # the cost of each doubling of the work spent on a plan
_PATIENCE: Final = 30  # the steps that a plan gets before it starts to tire
_AUDITS: Final = (40, 200, 1000)  # after so many steps, look harder for a point where a task fails
_SETBACK: Final = 5.0
_MAX_DEPTH: Final = 120


class Move(NamedTuple):
    """A proof with tasks for holes. A `forced` one loses nothing, so no other need be tried."""

    plan: Proof
    cost: float = 1.0
    forced: bool = False
    lasting: bool = False  # whether it is kept even beside a forced move
    gain: float = 0.0  # how much easier the tasks in new contexts are expected to be


class Hopeless(Exception):
    """The task seems to be false."""


class Enough(Exception):
    """No later strategy is to be tried on this task."""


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
    due: int = 0  # if not 0, it jumps the queue once so many steps have been spent under a task


@cache
def field_names(kind: type) -> list[str]:
    return [field.name for field in fields(kind)] if is_dataclass(kind) and kind is not Cut else []


def _holes(plan: Any, found: dict[Task, None]) -> dict[Task, None]:
    if isinstance(plan, Task):
        found[plan] = None
    elif isinstance(plan, tuple):
        for item in plan:
            _holes(item, found)
    else:
        for name in field_names(plan.__class__):
            _holes(getattr(plan, name), found)
    return found


def _fill(plan: Any, proofs: dict[Any, Any]) -> Any:
    if isinstance(plan, tuple):
        return tuple([_fill(item, proofs) for item in plan])
    if not (names := field_names(plan.__class__)):
        return plan
    if plan not in proofs:
        proofs[plan] = replace(plan, **{n: _fill(getattr(plan, n), proofs) for n in names})
    return proofs[plan]


class Temper(NamedTuple):
    """A way of ranking the work. No one ranking suits every problem, so the search takes turns."""

    greed: float  # the weight of a task's difficulty, against the costs of moves
    dislikes: Mapping[str, float]  # extra costs, by the description of a strategy


class Search:
    """What the nodes share. Tasks that differ only by a positive factor are one node."""

    def __init__(self, strategies: Sequence[Strategy], temper: Temper) -> None:
        self.strategies, self.temper = strategies, temper
        self.tried: dict[str, None] = {}
        self.due: dict[int, list[Strategy]] = {}
        for strategy in strategies:
            self.due.setdefault(strategy.due, []).append(strategy)
        self.nodes: dict[object, Node] = {}


class Node:
    """A task, with the plans that have been found for it and the strategies yet to be tried."""

    def __init__(self, search: Search, task: Task, size: float, depth: int) -> None:
        self.search, self.task, self.size, self.depth = search, task, size, depth
        self.proof: Proof | None = None
        self.options: list[Option] = []
        self._next = self._steps = 0
        self._jumped: list[Strategy] = []
        self._delay = 0.0  # grows while a strategy pauses; infinite once there is none left
        self.priority = self._own
        self._moves: Moves | None = None

    @property
    def _own(self) -> float:
        """The priority of trying the next strategy here."""
        strategy = self.search.strategies[self._next]
        return self.search.temper.greed * self.size + strategy.reluctance + self._delay

    def reconsider(self, done: set[Node]) -> None:
        """Work out every priority again, after a change of temper."""
        done.add(self)
        for option in self.options:
            for _, child in option.open:
                if child not in done and child.proof is None:
                    child.reconsider(done)
            option.review()
        self._sum_up()

    def step(self) -> None:
        """Do one piece of work, at the most promising place under this node."""
        self._steps += 1
        if (
            self._steps in _AUDITS
            and not self.task.is_structured
            and self.task.seems_false(rounds=3 + (self._steps > _AUDITS[0]))
        ):
            self.options, self._delay = [], inf
        for strategy in self.search.due.get(self._steps, ()):
            self._out_of_turn(strategy)
        best = min(self.options, key=lambda option: option.rank, default=None)
        if self._delay < inf and (best is None or self._own <= best.rank):
            self._expand()
        elif best is not None:
            best.step()
        self._sum_up()

    def _sum_up(self) -> None:
        self.priority = self._own
        for option in self.options:
            if not option.open:
                self.proof, self.options, self._moves = option.proof(), [], None
                return
            self.priority = min(self.priority, option.priority)

    def _expand(self) -> None:
        strategy = self.search.strategies[self._next]
        try:
            if self._next == 0 and self._moves is None and self.task.is_measurable:
                self.size = self.task.difficulty
            self._moves = self._moves or strategy.moves(self.task)
            while move := next(self._moves):
                if self.offer(move, strategy):
                    return
            self._delay += 0.05
        except Unpromising:
            self.size += _SETBACK
            self._advance()
        except Enough:
            self._delay = inf
        except Hopeless:
            self.options, self._delay = [], inf
        except (StopIteration, TooLarge):
            self._advance()

    def _out_of_turn(self, strategy: Strategy) -> None:
        waiting = self._delay < inf and self.search.strategies.index(strategy) > self._next
        if waiting and strategy.suits(self.task):
            self._jumped.append(strategy)
            with suppress(TooLarge):
                any(move and self.offer(move, strategy) for move in strategy.moves(self.task))

    def offer(self, move: Move, strategy: Strategy) -> bool:
        """Take up a move, and say whether it makes the strategies still to come needless."""
        self.search.tried[strategy.description] = None
        if (option := self._option(move, strategy)) is None:
            return False
        if not move.forced and option.open:
            self.options.append(option)
            return False
        self.options = [*(other for other in self.options if other.move.lasting), option]
        self._delay, self._moves = inf, None
        return True

    def _advance(self) -> None:
        strategies = self.search.strategies
        later = range(self._next + 1, len(strategies))
        self._next = next(
            (
                k
                for k in later
                if strategies[k].suits(self.task) and strategies[k] not in self._jumped
            ),
            -1,
        )
        self._moves, self._delay = None, inf if self._next < 0 else 0

    def _option(self, move: Move, strategy: Strategy) -> Option | None:
        proofs: dict[Any, Any] = {}
        children: list[tuple[Task, Node]] = []
        for task in _holes(move.plan, {}):
            size = self.size - move.gain
            if task.context.is_built:
                if task.context.scope.evident(task.claim):
                    proofs[task] = Evident(task.claim)
                    continue
                if task.is_inequality and task.poly.rational is not None and not move.forced:
                    return None
                size = task.difficulty if task.is_inequality else size
            child = self.search.nodes.get(task.key)
            if child is None:
                child = self.search.nodes[task.key] = Node(self.search, task, size, self.depth + 1)
            elif child._reaches(self, set()) or (child.priority == inf and child.proof is None):
                return None
            children.append((task, child))
        if children and self.depth >= _MAX_DEPTH:
            return None
        return Option(move, strategy, proofs, children)

    def _reaches(self, other: Node, visited: set[Node]) -> bool:
        if self is other:
            return True
        visited.add(self)
        below = (child for option in self.options for _, child in option.open)
        return any(child not in visited and child._reaches(other, visited) for child in below)

    def frontier(self) -> Node:
        """The first open task that every proof along the forced moves would have to settle."""
        forced = [option for option in self.options if option.move.forced and option.open]
        return forced[0].open[0][1].frontier() if forced else self

    def bottleneck(self) -> Iterator[Node]:
        """This node and the open ones below it, along the best plans that lose nothing."""
        yield self
        lossless = [
            option
            for option in self.options
            if option.open
            and (option.move.forced or option.move.lasting or isinstance(option.move.plan, Cases))
        ]
        if best := min(lossless, key=lambda option: option.priority, default=None):
            yield from best.open[0][1].bottleneck()


class Option:
    """A plan whose tasks are being worked on, in order."""

    def __init__(
        self, move: Move, strategy: Strategy, proofs: dict[Any, Any], tasks: list[tuple[Task, Node]]
    ) -> None:
        self.move, self.strategy, self._proofs, self.open = move, strategy, proofs, tasks
        self._work = 0
        self.priority = 0.0
        self.review()

    def step(self) -> None:
        # Other plans may have worked on the same nodes, so the priority may be out of date.
        promised = self.priority
        self.review()
        if self.open and self.priority <= promised:
            self.open[0][1].step()
            self._work += 1
            self.review()

    def review(self) -> None:
        for task, child in self.open:
            if child.proof is not None:
                if self._needs_no_cases(task, child.proof):
                    self.move, self.open = self.move._replace(plan=child.proof), []
                    break
                self._proofs[task] = task.proved_by(child.proof, child.task)
                self.open = [pair for pair in self.open if pair[0] is not task]
                self._work //= 4
        self.priority = max([child.priority for _, child in self.open], default=0)
        if self.open and not self.move.forced:
            dislikes = self.open[0][1].search.temper.dislikes
            self.priority += self.move.cost + dislikes.get(self.strategy.description, 0)

    def _needs_no_cases(self, task: Task, proof: Proof) -> bool:
        """Whether the proof of one case never uses that it is in that case."""
        plan, outside = self.move.plan, task.context.parent
        if not isinstance(plan, Cases) or task not in plan.branches or outside is None:
            return False
        return proof.claim is plan.claim and len(self.open) > 1 and holds_in(outside.scope, proof)

    @property
    def rank(self) -> float:
        """The priority among its siblings. Fatigue is not passed up, where it would compound."""
        return self.priority + _FATIGUE * log2(1 + self._work / _PATIENCE)

    def proof(self) -> Proof:
        filled: Proof = _fill(self.move.plan, self._proofs)
        return filled
