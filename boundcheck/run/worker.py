"""The program that a worker process runs: take a call, answer it, repeat."""

import faulthandler
import gc
import os
import pickle
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from queue import SimpleQueue
from typing import IO, Final

from boundcheck.run import wire

_MEGABYTE: Final = 2**20
_DATA_LIMIT: Final = 420 * _MEGABYTE  # with the libraries' code, this stays under 500 MB
_RETIRE_AT: Final = 280 * _MEGABYTE
_RETIRE_AFTER_CALLS: Final = 500  # where memory cannot be measured
_OBJECTS_A_COLLECTION: Final = 3_000_000  # the kernel keeps nearly all that it makes
_OBJECTS_A_COLLECTION_IN_SEARCH: Final = 100_000
_RECURSION_LIMIT: Final = 5000
_PR_SET_PDEATHSIG: Final = 1


def serve() -> None:
    """Answer calls until the parent goes."""
    calls: SimpleQueue[bytes] = SimpleQueue()
    requests, replies = (os.fdopen(os.dup(0), "rb", 0), os.fdopen(os.dup(1), "wb", 0))
    os.dup2(2, 1)  # whatever a library prints must not reach the parent as a message
    threading.Thread(target=_listen, args=(requests, calls), daemon=True).start()
    _confine()
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    answered, codec = 0, wire.Codec()
    while True:
        value, error_text = _answer(calls.get(), codec)
        answered += 1
        wire.send(replies, pickle.dumps((value, error_text, _is_worn(answered))))


def load(module: str, searches: bool) -> None:
    if searches:
        gc.set_threshold(_OBJECTS_A_COLLECTION_IN_SEARCH)
    gc.disable()  # imports make much that lasts, and no garbage worth the time
    import_module(module)
    gc.freeze()
    gc.enable()


def _listen(requests: IO[bytes], calls: SimpleQueue[bytes]) -> None:
    while (message := wire.receive(requests)) is not None:
        calls.put(message)
    os._exit(0)  # the parent has gone, even if a call is still running


def _answer(message: bytes, codec: wire.Codec) -> tuple[bytes, str]:
    try:
        function, arguments, seconds = codec.loads(message)
        with _fatal_after(seconds + 2):
            return codec.dumps(resolve_name(function)(*arguments)), ""
    except Exception as error:
        return b"", f"{type(error).__name__}: {error}"


@contextmanager
def _fatal_after(seconds: float) -> Iterator[None]:
    """The parent kills a late worker. This also ends one that is stuck in C, with no parent."""
    if sys.platform == "win32":
        faulthandler.dump_traceback_later(seconds, exit=True, file=2)  # it starts a thread
        cancel = faulthandler.cancel_dump_traceback_later
    else:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        cancel = partial(signal.setitimer, signal.ITIMER_REAL, 0)
    try:
        yield
    finally:
        cancel()


def _confine() -> None:
    """Cap memory, and die with the parent, as far as the platform allows."""
    sys.setrecursionlimit(_RECURSION_LIMIT)
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.signal(signal.SIGALRM, signal.SIG_DFL)  # the parent may have ignored it
    if sys.platform == "linux":
        import ctypes

        with suppress(ValueError):  # a lower limit is in force already
            resource.setrlimit(resource.RLIMIT_DATA, (_DATA_LIMIT, _DATA_LIMIT))
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _is_worn(answered: int) -> bool:
    """Whether a fresh process should take over, before this one's memory runs out."""
    if sys.platform == "linux":
        with suppress(OSError):
            resident_pages = int(Path("/proc/self/statm").read_bytes().split()[1])
            return resident_pages * os.sysconf("SC_PAGE_SIZE") > _RETIRE_AT
    if sys.platform == "darwin":
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss > _RETIRE_AT
    return answered >= _RETIRE_AFTER_CALLS
