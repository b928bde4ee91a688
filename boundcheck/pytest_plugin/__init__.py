"""Makes each lemma of a `.bound` file a test. pytest always loads this, so it stays tiny."""

from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("boundcheck_examples", "Examples for the cross-check of a step.", default="25")
    parser.addini("boundcheck_timeout", "Seconds allowed for a step.", default="")
    parser.addini("boundcheck_cache", "Reuse earlier proofs.", type="bool", default=True)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix.lower() != ".bound" or file_path.name.startswith("."):
        return None
    from boundcheck.pytest_plugin.nodes import BoundFile

    return BoundFile.from_parent(parent, path=file_path)
