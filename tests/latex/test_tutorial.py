"""The tutorial, followed as a reader would, prints what it shows."""

import re
import shlex
import shutil
from pathlib import Path

from click.testing import CliRunner

from boundcheck.cli.group import boundcheck

DOCS = Path(__file__).parents[2] / "docs"


def side(diff, marks):
    return "".join(line[1:] for line in diff.splitlines(keepends=True) if line[0] in marks)


def test_tutorial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paper = Path(shutil.copy(DOCS / "examples/coins.tex", tmp_path))
    page = (DOCS / "tutorial.md").read_text("utf-8")
    statuses = []
    for kind, block in re.findall(r"^```(\w+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        if kind == "diff":
            text = paper.read_text("utf-8")
            assert text.count(side(block, " -")) == 1
            paper.write_text(text.replace(side(block, " -"), side(block, " +")), "utf-8")
            continue
        command, *shown = block.splitlines()
        outcome = CliRunner().invoke(boundcheck, shlex.split(command)[2:])
        statuses.append(outcome.exit_code)
        printed = iter(outcome.stdout.splitlines())
        for line in shown:
            assert any(each.startswith(line) for each in printed), f"{line}\n{outcome.stdout}"
    assert statuses == [2, 1, 0, 0]
