"""The plugin as a paper's repository meets it: through the entry point, in a new process."""

import subprocess
import sys
from xml.etree import ElementTree

import pytest

PAPER = """
lemma good
  real x
  assume x > 1
  show x < x^2
  erratum "as printed": x < 2
lemma square "A <title>"
  real x
  show x <= x^2
lemma mistyped
  show y < 1
"""


@pytest.fixture
def run_pytest(write, tmp_path):
    def run_pytest(*arguments, options=""):
        write(f"[pytest]\n{options}", "pytest.ini")
        command = [sys.executable, "-m", "pytest", "-p", "no:hypothesispytest", *arguments]
        return subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, timeout=300, check=False
        )

    return run_pytest


def test_a_test_for_each_lemma_under_xdist(run_pytest, write, tmp_path):
    write(PAPER)
    write('import "missing.bound"', "broken.bound")
    done = run_pytest("-n", "1", "--junitxml=report.xml")
    cases = ElementTree.parse(tmp_path / "report.xml").iter("testcase")
    failures = {case.get("name"): case.findtext("failure") for case in cases}
    assert (done.returncode, failures.pop("good")) == (1, None)
    assert "paper.bound:8:8: refuted: x <= x^2\n    false at x = " in failures.pop("square")
    assert "paper.bound:10:8: error" in failures.pop("mistyped")
    assert "there is no file" in failures.pop("[input]")
    assert not failures
    assert "Traceback" not in done.stdout


def test_selection_and_unknown(run_pytest, write):
    write(PAPER)
    done = run_pytest("-k", "good", options="boundcheck_timeout = 1e-9")
    assert "1 failed, 2 deselected" in done.stdout
    assert "line 4 is unknown" in done.stdout


def test_a_file_that_many_import_is_parsed_once(run_pytest, write):
    write("const c = 2", "common.bound")
    for name in "abd":
        write(f'import "common.bound"\nlemma {name}\n show c > 1', f"{name}.bound")
    conftest = """
        from boundcheck.language import files
        read = files.read_tokens
        files.read_tokens = lambda source: print(source.name, "is parsed") or read(source)
    """
    write(conftest, "conftest.py")
    listing = run_pytest("--collect-only", "-s").stdout
    assert "3 tests collected" in listing
    assert listing.count("common.bound is parsed") == 1


def test_other_projects_load_nothing_heavy(run_pytest, write):
    test = """
        import sys
        def test_modules():
            loaded = {each for each in sys.modules if each.startswith(("boundcheck", "flint"))}
            assert loaded == {"boundcheck", "boundcheck.pytest_plugin"}
    """
    write(test, "test_other.py")
    assert "1 passed" in run_pytest().stdout
