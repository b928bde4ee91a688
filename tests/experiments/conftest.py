"""A user's package with one experiment: the example in the manual."""

import re
import sys
from importlib import import_module
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs/experiments.md"


def block(language):
    return re.search(rf"^```{language}\n(.*?)^```", PAGE.read_text("utf-8"), re.M | re.S)[1]


@pytest.fixture
def register(write, tmp_path, monkeypatch):
    """Install an entry point, as pip would."""
    monkeypatch.syspath_prepend(tmp_path)

    def register(target):
        write("Name: mine\nVersion: 1\n", "mine-1.dist-info/METADATA")
        write(f"[boundcheck.experiments]\nmine = {target}\n", "mine-1.dist-info/entry_points.txt")

    return register


@pytest.fixture
def coins(write, register):
    write(block("bound"), "coins.bound")
    write(block("python"), "coins.py")
    register("coins:COINS")
    yield import_module("coins").COINS
    del sys.modules["coins"]


@pytest.fixture
def transcript():
    return block("console")
