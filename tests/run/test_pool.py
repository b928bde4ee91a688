import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from boundcheck.run import pool
from boundcheck.run.pool import Cancelled, Crew, WorkerLost, WorkerUnavailable

AMPLE = 60
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.fixture
def crew():
    pool.stop_workers()
    yield Crew()
    pool.stop_workers()


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def eventually(condition):
    deadline = time.monotonic() + AMPLE
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def test_a_worker_is_reused_across_runs(crew):
    first = crew.call("os:getpid", seconds=AMPLE)
    crew.dismiss()
    assert Crew().call("os:getpid", seconds=AMPLE) == first != os.getpid()


def test_large_messages_and_stray_output_do_not_confuse_the_pipes(crew):
    crew.call("os:write", 1, b"noise from a library", seconds=AMPLE)
    assert crew.call("builtins:bytes", b"x" * 3_000_000, seconds=AMPLE) == b"x" * 3_000_000


@pytest.mark.parametrize(
    ("call", "seconds", "message"),
    [
        (("re:match", "(a+)+b", "a" * 80), 0.2, "overran"),
        (("os:abort",), AMPLE, "crashed"),
        (("operator:truediv", 1, 0), AMPLE, "ZeroDivisionError"),
    ],
)
def test_a_lost_worker_is_replaced(crew, call, seconds, message):
    first = crew.call("os:getpid", seconds=AMPLE)
    with pytest.raises(WorkerLost, match=message):
        crew.call(*call, seconds=seconds)
    assert not is_running(first)
    assert crew.call("os:getpid", seconds=AMPLE) != first


@linux_only
def test_a_worker_that_died_while_idle_costs_nothing(crew):
    first = crew.call("os:getpid", seconds=AMPLE)
    os.kill(first, signal.SIGKILL)
    assert eventually(lambda: not Path(f"/proc/{first}").exists())
    assert crew.call("operator:add", 1, 2, seconds=AMPLE) == 3


@linux_only
def test_a_worker_outlives_the_thread_that_asked_for_it(crew):
    pids = []
    thread = threading.Thread(target=lambda: pids.append(crew.call("os:getpid", seconds=AMPLE)))
    thread.start()
    thread.join()
    crew.call("time:sleep", 0.1, seconds=AMPLE)
    assert crew.call("os:getpid", seconds=AMPLE) == pids[0]


@linux_only
def test_memory_is_capped(crew):
    with pytest.raises(WorkerLost, match="MemoryError"):
        crew.call("builtins:bytearray", 500 * 2**20, seconds=AMPLE)


@linux_only
def test_a_swollen_worker_retires_after_answering(crew):
    first = crew.call("os:getpid", seconds=AMPLE)
    crew.call("builtins:exec", "import os; os.ballast = b'x' * 300 * 2**20", seconds=AMPLE)
    assert crew.call("os:getpid", seconds=AMPLE) != first


def test_blas_has_one_thread(crew):
    assert crew.call("os:getenv", "OPENBLAS_NUM_THREADS", seconds=AMPLE) == "1"


def test_a_broken_installation_is_named(crew):
    with pytest.raises(WorkerUnavailable, match="no_such_library"):
        crew.call("no_such_library:load", seconds=AMPLE)


def test_loading_a_module_is_not_charged_to_the_call(crew, write, tmp_path, monkeypatch):
    write("import time; time.sleep(1.5); answer = lambda: 42", "slow_to_load.py")
    monkeypatch.syspath_prepend(tmp_path)
    assert crew.call("slow_to_load:answer", seconds=1) == 42


def test_a_worker_that_is_killed_as_it_loads_more_costs_one_call(
    crew, write, tmp_path, monkeypatch
):
    write("import os; os.abort()", "fatal_to_load.py")
    monkeypatch.syspath_prepend(tmp_path)
    crew.call("os:getpid", seconds=AMPLE)
    with pytest.raises(WorkerLost, match="crashed"):
        crew.call("fatal_to_load:answer", seconds=AMPLE)


def test_rechecking_loads_no_search(crew):
    pool.start_worker(1, pool.KERNEL)
    loaded = crew.call("builtins:eval", "list(__import__('sys').modules)", seconds=AMPLE)
    assert "boundcheck.kernel.check" in loaded
    assert {"boundcheck.search", "numpy", "z3"}.isdisjoint(loaded)


def test_a_dismissed_crew_takes_no_calls(crew):
    crew.dismiss()
    with pytest.raises(Cancelled):
        crew.call("os:getpid", seconds=AMPLE)


STUCK_COMMAND = """
import sys
from boundcheck.cli import main
from boundcheck.run import lemma
lemma.DECIDE = "stuck:decide"
sys.argv[1:] = ["check", "paper.bound", "--jobs", "2", "--timeout", "1000"]
main()
"""
STUCK_SEARCH = """
import os, pathlib, re
def decide(task):
    pathlib.Path(f"{os.getpid()}.pid").touch()
    re.match("(a+)+b", "a" * 80)  # never returns, and keeps the interpreter lock
"""


@linux_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_no_worker_survives_its_parent(write, tmp_path, name):
    write("lemma a\n show 1 < 2\nlemma b\n show 1 < 3")
    write(STUCK_SEARCH, "stuck.py")
    with subprocess.Popen(
        [sys.executable, write(STUCK_COMMAND, "command.py")],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as parent:
        try:
            assert eventually(lambda: len(list(tmp_path.glob("*.pid"))) == 2)
            os.killpg(parent.pid, getattr(signal, name))
            _, errors = parent.communicate(timeout=AMPLE)
        finally:
            parent.kill()
    workers = [int(path.stem) for path in tmp_path.glob("*.pid")]
    assert eventually(lambda: not any(map(is_running, workers)))
    if name == "SIGINT":
        assert (parent.returncode, errors.strip()) == (130, "interrupted")
