"""Worker processes that can be killed, since no solver keeps to its time limit.

Workers are fresh interpreters that run `worker.serve`. Unlike those of `multiprocessing`, they
never import the caller's main module, so a script needs no `__main__` guard.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, Final

from boundcheck.run import wire

# What a worker may load ahead of its first call. A run that finds all in the cache needs no search.
KERNEL: Final = "boundcheck.run.findings"
SEARCH: Final = "boundcheck.run.decide"
_LOAD: Final = "boundcheck.run.worker:load"
_START_SECONDS: Final = 120.0
_BOOTSTRAP: Final = (
    "import sys; sys.path[:] = sys.argv[1:]; from boundcheck.run.worker import serve; serve()"
)
_ENVIRONMENT: Final = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "PYTHONHASHSEED": "0",  # so that a search repeats
}


class WorkerLost(Exception):
    """A call overran, raised or crashed. The message says which. Other calls are unharmed."""

    def __init__(self, message: str, overran: bool = False) -> None:
        super().__init__(message)
        self.overran = overran


class WorkerUnavailable(RuntimeError):
    """No worker can be started, which points to a broken installation."""


class Cancelled(Exception):
    """The crew was dismissed while the call waited."""


class _Worker:
    def __init__(self) -> None:
        self.worn = False
        self._codec = wire.Codec()
        self._modules: set[str] = set()
        self._loading, self._has_loaded = 0, False
        self._replies: SimpleQueue[bytes | None] = SimpleQueue()
        launched: SimpleQueue[subprocess.Popen[bytes] | OSError] = SimpleQueue()
        threading.Thread(target=self._attend, args=(launched,), daemon=True).start()
        process = launched.get()
        if isinstance(process, OSError):
            raise WorkerUnavailable(f"could not start a worker: {process}") from process
        self.process = process

    def _attend(self, launched: "SimpleQueue[subprocess.Popen[bytes] | OSError]") -> None:
        # Linux ends the worker when the thread that started it ends, so this one outlives it.
        try:
            process = _launch()
        except OSError as error:
            launched.put(error)
            return
        launched.put(process)
        with process:
            while process.stdout and (message := wire.receive(process.stdout)) is not None:
                self._replies.put(message)
        self._replies.put(None)

    def begin_loading(self, module: str) -> None:
        if module not in self._modules:
            self._modules.add(module)
            self._loading += 1
            self.ask(_LOAD, (module, module == SEARCH), _START_SECONDS)

    def wait_until_loaded(self) -> None:
        try:
            while self._loading:
                self.answer(_START_SECONDS)
                self._loading, self._has_loaded = self._loading - 1, True
        except WorkerLost as error:
            if self._has_loaded and self.process.returncode is not None:
                raise  # something killed it, which says nothing of the installation
            raise WorkerUnavailable(f"could not start a worker: {error}") from None

    def ask(self, function: str, arguments: tuple[object, ...], seconds: float) -> None:
        try:
            request = self._codec.dumps((function, arguments, seconds))
        except RecursionError:
            raise WorkerLost("the statement is nested too deeply to send to a worker") from None
        try:
            if self.process.stdin:
                wire.send(self.process.stdin, request)
        except (OSError, ValueError):
            pass  # it has died, and the missing reply says how

    def answer(self, seconds: float) -> Any:
        try:
            reply = self._replies.get(timeout=seconds)
        except Empty:
            raise WorkerLost("the worker overran its time and was stopped", overran=True) from None
        if reply is None:
            raise WorkerLost(f"the worker crashed with status {self.process.returncode}")
        value, error, self.worn = pickle.loads(reply)
        if error:
            raise WorkerLost(f"the worker failed with {error}")
        return self._codec.loads(value)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


def _launch() -> "subprocess.Popen[bytes]":
    # In a group of its own, a worker never sees Ctrl-C: the parent does, and kills it.
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _BOOTSTRAP, *map(str, sys.path)],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | _ENVIRONMENT,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


# Idle workers wait here for the next run. Appending and popping are atomic, so there is no lock.
_idle: Final[list[_Worker]] = []


def start_worker(wanted: int = 1, module: str = SEARCH) -> None:
    """Have this many workers stand by, and load a module while the input is read."""
    workers = []
    for _ in range(wanted):
        with suppress(WorkerUnavailable):  # the first call will try again, and report it
            workers.append(_take_worker(module))
    _idle.extend(workers)


def _take_worker(module: str) -> _Worker:
    while True:
        try:
            worker = _idle.pop()
            if worker.process.poll() is not None:
                continue
        except IndexError:
            worker = _Worker()
        worker.begin_loading(module)
        return worker


@atexit.register
def stop_workers() -> None:
    """End the idle workers. The next run starts new ones."""
    while _idle:
        _idle.pop().kill()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_idle.clear)  # they stay the parent's


class Crew:
    """The workers of one run. Each thread that is in `call` has one to itself."""

    def __init__(self) -> None:
        self._busy: set[_Worker] = set()
        self._dismissed = False
        self._lock = threading.Lock()

    def call(
        self,
        function: str,
        *arguments: object,
        seconds: float,
        on_wait: Callable[[float], None] = lambda seconds: None,
    ) -> Any:
        """The value of `module:function` in a worker.

        Raises `WorkerLost` if it raises, crashes or takes more than `seconds`. The wait for a
        worker to load the module does not count, and `on_wait` is told its length.
        """
        asked = time.perf_counter()
        with self._lock:
            if self._dismissed:
                raise Cancelled
            worker = _take_worker(function.partition(":")[0])
            self._busy.add(worker)
        reusable = False
        try:
            worker.wait_until_loaded()
            on_wait(time.perf_counter() - asked)
            worker.ask(function, arguments, seconds)
            value = worker.answer(seconds)
            reusable = not worker.worn
            return value
        except (WorkerLost, WorkerUnavailable):
            if self._dismissed:  # the loss says nothing of the call, and must not be remembered
                raise Cancelled from None
            raise
        finally:
            with self._lock:
                self._busy.discard(worker)
                if reusable and not self._dismissed:
                    _idle.append(worker)
                else:
                    worker.kill()

    def dismiss(self) -> None:
        """Kill the workers that are in a call, and refuse further calls."""
        with self._lock:
            self._dismissed = True
            for worker in self._busy:
                worker.kill()
