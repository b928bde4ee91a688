"""Putting a lemma's cache entries to the kernel, many in one call to a worker."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Final

from boundcheck.goals.obligations import Obligation
from boundcheck.run.cache import Cache
from boundcheck.run.pool import WorkerLost
from boundcheck.run.tasks import Answer

RECALL = "boundcheck.run.findings:recall"
_BATCH: Final = 64

Questions = Sequence[tuple[Obligation, Sequence[bytes]]]


class Recollection:
    """`recall` runs in a worker, so that an entry that hangs or crashes the kernel is a miss."""

    def __init__(
        self,
        cache: Cache,
        lemma: str,
        obligations: Sequence[Obligation],
        recall: Callable[[Questions], list[list[Answer]]],
    ) -> None:
        self._cache, self._lemma, self._obligations, self._recall = (
            cache,
            lemma,
            obligations,
            recall,
        )
        self._positions = {id(each): position for position, each in enumerate(obligations)}
        self._answers: dict[int, list[Answer]] = {}

    def answers(self, obligation: Obligation) -> list[Answer]:
        """What the kernel accepts among the entries. A proof's `facts` may not be proved here."""
        if (position := self._positions[id(obligation)]) not in self._answers:
            self._fetch(position)
        return self._answers.pop(position, [])

    def _fetch(self, first: int) -> None:
        questions: dict[int, tuple[Obligation, Sequence[bytes]]] = {}
        for position, obligation in enumerate(self._obligations[first : first + _BATCH], first):
            # A claim that repeats a premise is looked up only if its turn comes without a point.
            if position in self._answers or (questions and _is_premise(obligation)):
                continue
            if entries := self._cache.entries(obligation, self._lemma):
                questions[position] = obligation, entries
            elif position == first:
                return
        self._answers |= {position: [] for position in questions}
        with suppress(WorkerLost):
            self._answers.update(zip(questions, self._recall([*questions.values()]), strict=True))


def _is_premise(obligation: Obligation) -> bool:
    return obligation.goal.claim in obligation.goal.premises
