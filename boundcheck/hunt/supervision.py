"""Trials in a child process, so that one which hangs or aborts is only another fault."""

import gc
import multiprocessing
import signal
import sys
from collections import Counter
from collections.abc import Generator
from multiprocessing.connection import Connection
from typing import Any, Final

from boundcheck.hunt.trials import Fault, Hunt, Outcome

_TRIALS_PER_PROCESS: Final = 10_000
_MOST_BYTES: Final = 4 << 30
# A trial that is stuck outside Python misses its CPU limit. This is how much longer it may take.
_GRACE_FACTOR: Final = 10


def supervised(hunt: Hunt, trials: range) -> Generator[Outcome, None, None]:
    """The outcome of each trial, in order."""
    context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    wait = hunt.patience and hunt.patience * _GRACE_FACTOR
    while trials:
        batch = trials[:_TRIALS_PER_PROCESS]
        ours, theirs = context.Pipe(duplex=False)
        child = context.Process(target=_work, args=(theirs, hunt, batch), daemon=True)
        child.start()
        theirs.close()
        try:
            for trial in batch:
                trials, subject = trials[1:], "(while making the goal)"
                try:
                    while isinstance(news := _receive(ours, wait), str):
                        subject = news
                except TimeoutError:
                    yield _lost(hunt, Fault(trial, "Hang", "the process was killed", subject))
                    break
                except EOFError:
                    child.join()
                    yield _lost(
                        hunt, Fault(trial, "Abort", f"exit status {child.exitcode}", subject)
                    )
                    break
                yield news
        finally:
            child.kill()
            child.join()
            ours.close()


def _lost(hunt: Hunt, fault: Fault) -> Outcome:
    return Outcome(Counter({hunt.unit: 1, f"{fault.kind.lower()}s": 1}), fault)


def _receive(connection: Connection, seconds: float | None) -> str | Outcome:
    if not connection.poll(seconds):
        raise TimeoutError
    news: str | Outcome = connection.recv()
    return news


def _work(parent: Connection, hunt: Hunt, trials: range) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_BYTES, _MOST_BYTES))
    gc.freeze()
    gc.set_threshold(20_000)  # a search makes many small objects, and keeps most of them
    hunt.announce = parent.send
    for trial in trials:
        parent.send(hunt.run(trial))
