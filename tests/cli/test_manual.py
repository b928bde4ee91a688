"""The examples in the README and in the pages of the manual give what they show."""

import doctest
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from boundcheck.cli import options
from boundcheck.cli.group import boundcheck

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    text = (ROOT / page).read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def without_times(text):
    return re.sub(r"[\d.]+ s\)", "s)", text)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "page",
    ["README.md", "docs/commands.md", "docs/constants.md", "docs/export.md", "docs/repairs.md"],
)
def test_transcripts(page, write, monkeypatch):
    monkeypatch.setattr(options, "BRIEF_REPAIR", 60)  # a loaded machine must find the same
    write("".join(blocks(page, "bound")))
    assert blocks(page, "console")
    for transcript in blocks(page, "console"):
        command, _, shown = transcript.partition("\n")
        printed = CliRunner().invoke(boundcheck, shlex.split(command)[2:]).stdout
        assert without_times(printed) == without_times(shown)


def test_python_examples(write):
    write(*blocks("docs/python.md", "bound"))
    outcome = doctest.testfile(str(ROOT / "docs/python.md"), False, encoding="utf-8")
    assert outcome.attempted
    assert not outcome.failed
