"""Many derivations: recalled if they were kept, and otherwise shared out among the workers."""

import json
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Final

from boundcheck.report.derivation.steps import Request, derive, outline
from boundcheck.report.derivation.writing import Derivation
from boundcheck.report.memory import Memory, restorer, stored
from boundcheck.run.pool import Crew, WorkerLost

_BATCH: Final = 32
_BATCH_SECONDS: Final = 120.0


def derivations(requests: Iterable[Request], memory: Memory, workers: int) -> dict[str, Derivation]:
    """By the key of each request. The workers begin while later requests are still being made."""
    found: dict[str, Derivation] = {}
    asked: set[str] = set()
    batch: list[Request] = []
    sent: list[Future[dict[str, Derivation]]] = []
    crew = Crew()
    with ThreadPoolExecutor(workers) as threads:
        try:
            for each in requests:
                if each.key in asked:
                    continue
                asked.add(each.key)
                if known := memory.recall(each.key, restorer(Derivation)):
                    found[each.key] = known
                else:
                    batch.append(each)
                if workers > 1 and len(batch) == _BATCH:
                    sent.append(threads.submit(_in_worker, batch, memory, crew))
                    batch = []
            found |= _read(derive_batch(batch, memory))
            for future in sent:
                found |= future.result()
        finally:
            crew.dismiss()
    return found


def derive_batch(requests: Sequence[Request], memory: Memory) -> str:
    """As JSON, which is far quicker to send than a tree of objects."""
    made = {each.key: stored(derive(each)) for each in requests}
    for key, data in made.items():
        memory.keep(key, data)
    return json.dumps(made)


def _read(batch: str) -> dict[str, Derivation]:
    return {key: restorer(Derivation)(data) for key, data in json.loads(batch).items()}


def _in_worker(batch: Sequence[Request], memory: Memory, crew: Crew) -> dict[str, Derivation]:
    function = f"{__name__}:{derive_batch.__name__}"
    try:
        return _read(crew.call(function, batch, memory, seconds=_BATCH_SECONDS))
    except WorkerLost:
        if len(batch) == 1:
            return {batch[0].key: outline(*batch)}
        return {each.key: _in_worker([each], memory, crew)[each.key] for each in batch}
