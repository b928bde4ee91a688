"""The proofs in docs/examples hold, with the best constants that docs/examples.md lists."""

import re
from pathlib import Path

import pytest

import boundcheck

DOCS = Path(__file__).parents[1] / "docs"
ROW = r"^\| `(\S+)` \| `(\w+)` \| \S+ \| (\S+) \| (\S+) \|$"
BRACKETS = re.findall(ROW, (DOCS / "examples.md").read_text("utf-8"), re.MULTILINE)


def test_the_page_lists_every_file():
    assert {row[0] for row in BRACKETS} == {path.name for path in DOCS.glob("examples/*.bound")}


@pytest.mark.parametrize(("file", "constant", "proved", "refuted"), BRACKETS)
def test_a_proof_holds_down_to_its_best_constant(file, constant, proved, refuted):
    def check(**values):
        return boundcheck.check(DOCS / "examples" / file, set=values, jobs=1, timeout=120)

    assert check().verdict == "proved"
    assert check(**{constant: proved}).verdict == "proved"
    assert check(**{constant: refuted}).verdict == "refuted"
