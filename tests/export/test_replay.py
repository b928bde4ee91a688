import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

DEFINITIONS = """
const c = 2
lemma tangent
  real u
  assume u > 0
  show ln(u) <= u - 1
"""
PAPER = """
import "../common/definitions.bound"
lemma main
  real x, y
  assume x >= 1
  cite "a book": y <= ln(x)
  use tangent(u = x)
  have y <= x - 1
  show y <= c*x
  erratum "too strong": y <= 0
  erratum "no domain": ln(y) <= x
"""


@pytest.fixture(scope="module")
def exported(invoke, tmp_path_factory):
    root = tmp_path_factory.mktemp("replay")
    for name, text in {"common/definitions.bound": DEFINITIONS, "paper/main.bound": PAPER}.items():
        (root / name).parent.mkdir()
        (root / name).write_text(text, "utf-8")
    done = invoke("export", root / "paper", "--to", "certificates", "-o", root / "out")
    assert done.exit_code == 0, done.output
    (root / "common/definitions.bound").unlink()
    return root / "out"


@pytest.fixture
def replay_changed(invoke, exported, tmp_path):
    def replay_changed(change=lambda data: None, old="", new=""):
        text = (exported / "certificates.json").read_text("utf-8")
        assert old in text
        data = json.loads(text.replace(old, new))
        change(data)
        (tmp_path / "certificates.json").write_text(json.dumps(data), "utf-8")
        return invoke("replay", tmp_path)

    return replay_changed


def lemma(data, name="main"):
    return next(each for each in data["lemmas"] if each["name"] == name)


def step(data, statement, name="main"):
    return next(each for each in lemma(data, name)["steps"] if each["statement"] == statement)


def test_replay_confirms_every_verdict_and_says_what_it_rests_on(replay_changed):
    done = replay_changed()
    assert done.exit_code == 0
    assert "confirmed 7 of 7 steps: 5 proved, 1 refuted, 1 undefined" in done.output
    assert 'rests on cite "a book": y <= ln(x)' in done.output


def test_replay_loads_no_search(exported):
    code = (
        "import sys; from boundcheck.cli.group import boundcheck;"
        "boundcheck(['replay', sys.argv[1]], standalone_mode=False);"
        "sys.exit(any(name.startswith('boundcheck.search') for name in sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code, exported], capture_output=True, check=False)
    assert done.returncode == 0
    assert b"confirmed 7 of 7" in done.stdout


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("y <= x - 1", "y <= x - 2"),
        ("const c = 2", "const c = -2"),
        ("assume x >= 1", "assume x >= 0"),
        ("ln(u) <= u - 1", "ln(u) < u - 1"),
        ('"statement": "y <= c*x"', '"statement": "y <= -x"'),
        ('"set": {}', '"set": {"c": "-1"}'),
        ("y <= 0", "y <= x"),
        ('"verdict": "refuted"', '"verdict": "proved"'),
        ('"verdict": "refuted"', '"verdict": "undefined"'),
    ],
)
def test_a_changed_statement_is_rejected(replay_changed, old, new):
    done = replay_changed(old=old, new=new)
    assert done.exit_code == 1
    assert "rejected" in done.output


@pytest.mark.parametrize(
    "drop",
    [
        lambda data: data["lemmas"].remove(lemma(data, "tangent")),
        lambda data: lemma(data)["steps"].pop(),
        lambda data: lemma(data)["steps"].remove(step(data, "y <= x - 1")),
        lambda data: step(data, "tangent(u = x)")["goals"].pop(),
        lambda data: step(data, "y <= x - 1")["goals"][0]["proof"].pop(-2),
        lambda data: step(data, "y <= x - 1")["goals"][0]["proof"].pop(0),
        lambda data: lemma(data)["points"][0]["values"].pop(),
        lambda data: step(data, "y <= x - 1")["goals"][0]["given"].clear(),
        lambda data: step(data, "y <= x - 1")["goals"].insert(0, 7),
    ],
)
def test_dropped_evidence_is_rejected(replay_changed, drop):
    done = replay_changed(drop)
    assert done.exit_code == 1
    assert "rejected" in done.output


def test_a_step_cannot_use_one_that_is_not_confirmed(replay_changed):
    def forget(data):
        step(data, "ln(u) <= u - 1", "tangent").update(
            verdict="unknown", goals=[{"verdict": "unknown"}]
        )

    done = replay_changed(forget)
    assert done.exit_code == 1
    assert "no premise or confirmed step above it gives ln(x) <= x - 1" in done.output


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: data.update(format=99), "its format is 99"),
        (lambda data: data.pop("sources"), "it has no 'sources'"),
        (lambda data: data["sources"].clear(), "no source"),
        (lambda data: data["sources"][0].update(file="../escaped.bound"), "outside the export"),
        (lambda data: data["sources"][0]["text"].append("show ("), "main.bound:13"),
        (lambda data: lemma(data).update(name="other"), "its sources do not have"),
    ],
)
def test_an_unreadable_export_is_an_input_error(replay_changed, change, cause):
    done = replay_changed(change)
    assert done.exit_code == 2
    assert cause in done.output


@pytest.mark.parametrize(
    ("lines", "status", "expected"),
    [
        ("real x\n assume x > 1, x < 0\n show x > 5", 1, "1 vacuous"),
        ("real x\n assume x > 1\n example x = 2\n show x > 0", 0, "2 proved"),
        ("real x\n assume x >= 1\n show 3*x + 1 <= O(x)", 0, "1 proved"),
        ("real x\n assume x >= 1\n show x^2 <= O(x)", 1, "1 refuted"),
        ("int n\n assume n >= 1\n show sum(i from 1 to n: 1/i) <= n", 0, "1 proved"),
    ],
)
def test_other_kinds_of_evidence_replay(invoke, write, tmp_path, lines, status, expected):
    out = tmp_path / "out"
    made = invoke("export", write(f"lemma a\n {lines}"), "--to", "certificates", "-o", out)
    assert made.exit_code == status, made.output
    done = invoke("replay", out)
    assert done.exit_code == status
    assert f": {expected}\n" in done.output


def test_an_export_replaces_only_its_own_files(invoke, write, tmp_path):
    source, out = write(DEFINITIONS), tmp_path / "out"
    notes = write("mine", "out/notes.txt")
    for _ in range(2):
        assert invoke("export", source, "--to", "certificates", "-o", out).exit_code == 0
    edited = write("edited", "out/certificates.json")
    assert invoke("export", source, "--to", "certificates", "-o", out).exit_code == 2
    assert (notes.read_text(), edited.read_text()) == ("mine", "edited")


def test_the_manual_gives_the_size_of_the_trusted_code():
    root = Path(__file__).parents[2]
    rows = re.findall(
        r"^\| `([\w/]+)` \| ([\d,]+) \|", (root / "docs/trust.md").read_text("utf-8"), re.M
    )
    assert len(rows) == 6
    for folder, stated in rows:
        files = (root / "boundcheck" / folder).glob("*.py")
        lines = sum(len(file.read_bytes().splitlines()) for file in files)
        assert lines == pytest.approx(int(stated.replace(",", "")), rel=0.2), folder
