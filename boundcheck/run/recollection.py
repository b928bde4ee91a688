"""Putting a lemma's cache entries to the kernel, many in one call to a worker."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Final

from boundcheck.goals.obligations import Obligation
from boundcheck.goals.verdicts import Instance
from boundcheck.run.cache import Cache
from boundcheck.run.pool import WorkerLost
from boundcheck.run.tasks import Answer

RECALL = "boundcheck.run.findings:recall"
_BATCH: Final = 64

Questions = Sequence[tuple[Obligation, bytes]]
Recall = Callable[[Questions, Instance | None], list[Answer | None]]


class Recollection:
    """`recall` runs in a worker, so that an entry that hangs or crashes the kernel is a miss."""

    def __init__(
        self, cache: Cache, lemma: str, obligations: Sequence[Obligation], recall: Recall
    ) -> None:
        self._cache, self._lemma, self._recall = cache, lemma, recall
        self._obligations = obligations
        self._positions = {id(each): position for position, each in enumerate(obligations)}
        self._answers: dict[int, Answer | None] = {}  # to the likeliest entry at each position

    def answers(self, obligation: Obligation, instance: Instance | None) -> Iterator[Answer]:
        """What the kernel accepts among the entries. A proof's `facts` may not be proved here."""
        position = self._positions[id(obligation)]
        fetched_before = position in self._answers
        if not fetched_before:
            self._fetch(position, instance)
        if (likeliest := self._answers.pop(position, None)) is not None:
            yield likeliest
        # An entry's own point may have been all that was wrong with it.
        again = likeliest is None and fetched_before and instance is not None
        for entry in [*self._cache.entries(obligation, self._lemma)][0 if again else 1 :]:
            with suppress(WorkerLost):
                yield from filter(None, self._recall([(obligation, entry)], instance))

    def _fetch(self, first: int, instance: Instance | None) -> None:
        questions: dict[int, tuple[Obligation, bytes]] = {}
        for position, obligation in enumerate(self._obligations[first : first + _BATCH], first):
            # A claim that repeats a premise is looked up only if its turn comes without a point.
            if position in self._answers or (questions and _is_premise(obligation)):
                continue
            if entry := next(self._cache.entries(obligation, self._lemma), None):
                questions[position] = obligation, entry
            elif position == first:
                return
        self._answers |= dict.fromkeys(questions)
        with suppress(WorkerLost):
            answers = self._recall([*questions.values()], instance)
            self._answers.update(zip(questions, answers, strict=True))


def _is_premise(obligation: Obligation) -> bool:
    return obligation.goal.claim in obligation.goal.premises
