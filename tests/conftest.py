"""Fixtures for tests that go through whole files, workers or the command."""

import os
import subprocess
import sys
from textwrap import dedent
from uuid import uuid4

import pytest
from hypothesis import settings

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")


@pytest.fixture(scope="session", autouse=True)
def _spare_the_users_cache(tmp_path_factory):
    """For fixtures that outlast a test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BOUNDCHECK_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    """Each test starts with an empty cache, whose folder is made on the first write."""
    folder = tmp_path_factory.getbasetemp() / "caches" / uuid4().hex
    monkeypatch.setenv("BOUNDCHECK_CACHE_DIR", str(folder))
    return folder


@pytest.fixture
def write(tmp_path):
    """Save a proof file, and return its path."""

    def write(text, name="paper.bound"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text).lstrip("\n"), "utf-8")
        return path

    return write


@pytest.fixture
def check_text(write):
    """Check a proof file through the API, with time to spare on a loaded machine."""
    import boundcheck

    def check_text(text, **options):
        return boundcheck.check(write(text), **{"jobs": 1, "timeout": 30} | options)

    return check_text


@pytest.fixture
def run_command(tmp_path):
    """Run `boundcheck` as a process of its own, in the folder that `write` saves to."""

    def run_command(*arguments, **environment):
        return subprocess.run(
            [sys.executable, "-m", "boundcheck", *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            env=os.environ | {"PYTHONIOENCODING": "utf-8"} | environment,
            timeout=300,
            check=False,
        )

    return run_command


@pytest.fixture(scope="session")
def check_paper(tmp_path_factory):
    """Check a bundled paper with a cache that lasts the session, so that it is cold only once."""
    import boundcheck

    folder = tmp_path_factory.mktemp("papers")

    def check_paper(path, **options):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("BOUNDCHECK_CACHE_DIR", str(folder))
            return boundcheck.check(path, **{"timeout": 60} | options)

    return check_paper


@pytest.fixture(scope="session")
def papers(check_paper):
    """Each bundled paper's results, by its name."""
    return {name: check_paper(name) for name in ("zhang-chaudhuri", "wang-zhou")}
