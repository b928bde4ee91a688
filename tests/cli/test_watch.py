import subprocess
import sys
import threading
from queue import SimpleQueue

import pytest

from boundcheck.run.sources import read_documents
from boundcheck.run.watching import Watcher

PAPER = 'import "../shared.bound"\nlemma a\n real x\n assume x > 2\n have x > 1\n show x > {}\n'


@pytest.fixture
def next_round(write, tmp_path):
    """Start watching a folder. Each call gives the output up to the end of a round."""
    write("const c = 0", "shared.bound")
    write(PAPER.format("c"), "proofs/a.bound")
    write("lemma b\n show 1 < 2", "proofs/b.bound")
    command = [
        sys.executable,
        "-m",
        "boundcheck",
        "check",
        "proofs",
        "--watch",
        "--repair=0",
        "--jobs=1",
    ]
    lines = SimpleQueue()
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        threading.Thread(target=lambda: list(map(lines.put, process.stdout)), daemon=True).start()
        yield lambda: "".join(
            iter(lambda: lines.get(timeout=120), "watching for changes; Ctrl-C ends it\n")
        )
        process.kill()


def test_each_save_shows_what_it_changed(next_round, write, tmp_path):
    def save(text, name):
        write(text, ".draft").replace(tmp_path / name)
        return next_round()

    assert "3 proved" in next_round()
    shown = save(PAPER.format("c + 3"), "proofs/a.bound")
    assert "refuted    x > c + 3" in shown
    assert "x > 1" not in shown
    assert "1 < 2" not in shown
    assert "proved     x > c + 3" in save("const c = -1", "shared.bound")
    assert "a.bound:6" in save(PAPER.format(""), "proofs/a.bound")
    assert "x > 1" not in save(PAPER.format("c"), "proofs/a.bound")
    assert "refuted    2 < 1" in save("lemma new\n show 2 < 1", "proofs/new.bound")


def test_a_save_during_reading_is_not_missed(write):
    path = write("lemma a\n show 1 < 2")
    watcher = Watcher([str(path)])
    watcher.mark()
    documents = read_documents([path], {})
    write("lemma a\n show 1 < 22")
    watcher.follow(documents)
    assert watcher.wait() == [str(path)]
