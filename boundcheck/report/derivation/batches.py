"""Many derivations: recalled if they were kept, and otherwise shared out among the workers."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Final

from boundcheck.report.derivation.steps import Request, derive, outline
from boundcheck.report.derivation.writing import Derivation
from boundcheck.report.memory import Memory, restorer, stored
from boundcheck.run.pool import Crew, WorkerLost

_BATCH: Final = 32
_BATCH_SECONDS: Final = 120.0


def derivations(requests: Sequence[Request], memory: Memory, workers: int) -> list[Derivation]:
    distinct = {each.key: each for each in requests}
    found = {key: known for key in distinct if (known := memory.recall(key, restorer(Derivation)))}
    missing = [each for key, each in distinct.items() if key not in found]
    in_workers = workers > 1 and len(missing) > 2 * _BATCH
    made = _shared_out(missing, memory, workers) if in_workers else derive_batch(missing, memory)
    found |= zip((each.key for each in missing), made, strict=True)
    return [found[each.key] for each in requests]


def derive_batch(requests: Sequence[Request], memory: Memory) -> list[Derivation]:
    made = [derive(each) for each in requests]
    for each, derivation in zip(requests, made, strict=True):
        memory.keep(each.key, stored(derivation))
    return made


def _shared_out(requests: Sequence[Request], memory: Memory, workers: int) -> list[Derivation]:
    crew, function = Crew(), f"{__name__}:{derive_batch.__name__}"

    def call(batch: Sequence[Request]) -> list[Derivation]:
        try:
            return list(crew.call(function, batch, memory, seconds=_BATCH_SECONDS))
        except WorkerLost:
            if len(batch) == 1:
                return [outline(*batch)]
            return [derivation for each in batch for derivation in call([each])]

    batches = [requests[start : start + _BATCH] for start in range(0, len(requests), _BATCH)]
    with ThreadPoolExecutor(workers) as threads:
        try:
            return [derivation for batch in threads.map(call, batches) for derivation in batch]
        finally:
            crew.dismiss()
