import json
from fractions import Fraction

import pytest
from click.testing import CliRunner

import boundcheck
from boundcheck.cli.group import boundcheck as group


@pytest.fixture
def tighten(write):
    def tighten(value, body, **options):
        path = write(f"const c = {value}\nlemma a\n real x, y\n {body}")
        best = boundcheck.tighten(path, "c", timeout=60, jobs=1, **options)
        if best.proved is not None:
            assert boundcheck.check(path, set={"c": best.proved}, timeout=60, jobs=1)
        if best.refuted is not None:
            assert (
                boundcheck.check(path, set={"c": best.refuted}, timeout=60, jobs=1).exit_status == 1
            )
        return best

    return tighten


@pytest.mark.parametrize(
    ("value", "body", "proved", "refuted", "direction"),
    [
        (200, "show 24x <= c + x^2", "144", "1439/10", "down"),
        (1, "show 24x <= c + x^2", "144", "1439/10", "down"),
        (3, "show 5x^2 <= 6c*x^2", "5/6", "8333/10000", "down"),
        (1, "show c*x <= x^2 + 2", "2*sqrt(2)", "2829/1000", "up"),
        (9, "assume x >= c\n show x^3 >= 8", "2", "1999/1000", "down"),
        (-9, "show c <= x^2 + 2x", "-1", "-9999/10000", "up"),
        ("sqrt(3)", "assume 0 < x <= 1\n show x < c", "1001/1000", "1", "down"),
    ],
)
def test_the_best_value_and_its_direction(tighten, value, body, proved, refuted, direction):
    best = tighten(value, body)
    assert (best.proved, best.refuted, best.direction) == (proved, refuted, direction)
    assert best.current_fails == (value == 1 and direction == "down")


@pytest.mark.parametrize("tolerance", [0.001, 0.1, 1e-6])
def test_a_value_with_no_simple_form_is_bracketed(tighten, tolerance):
    best = tighten(10, "show c^3 >= 29", tolerance=tolerance)
    proved, refuted = Fraction(best.proved), Fraction(best.refuted)
    assert refuted**3 < 29 <= proved**3
    assert proved - refuted <= tolerance * refuted
    assert not best.exact


def test_the_binding_step_is_named_through_other_constants(write):
    path = write("""
        const c = 50
        const twice = 2c
        def bound(x) = twice + x^2
        lemma loose
          show c >= 1
        lemma tight
          real x
          show 8x <= bound(x)
          erratum "ignored": c >= 30
        lemma apart
          show 1 > 2
        lemma later
          show c <= 60
    """)
    best = boundcheck.tighten(path, "c", timeout=60)
    assert (best.proved, best.limit.step.id.lemma, best.steps) == ("8", "tight", 3)
    assert (best.exact, best.slack) == (True, 6.25)
    assert best.opposite.step.id.lemma == "later"


def test_truth_need_not_be_monotone(tighten):
    best = tighten(10, "show c >= 1, (c - 2)*(c - 5) >= 0")
    assert (best.proved, best.to_json()["elsewhere"]) == ("1", "10")
    assert 2 < best.opposite.value.value < 5


@pytest.mark.parametrize(
    ("body", "proved"), [("show 143.2 <= c <= 143.7", "716/5"), ("show 7c*x = 6x", "6/7")]
)
def test_a_narrow_range_is_found_from_outside(tighten, body, proved):
    assert tighten(1, body).proved == proved


@pytest.mark.parametrize("body", ["show x <= c", "show c >= 2, c <= 1"])
def test_no_value_may_work(tighten, body):
    best = tighten(1, body)
    assert (best.proved, best.exit_status) == (None, 1)
    assert best.obstacles


def test_contradictory_premises_are_no_gain(tighten):
    best = tighten(5, "assume 1 <= x <= c\n show x <= 0")
    assert best.proved is None


def test_any_value_may_work(tighten):
    best = tighten(1, "show c^2 >= 0")
    assert (best.proved, best.refuted, best.direction) == ("1", None, None)


def test_integers_only(tighten):
    best = tighten(100, "show c^2 >= 50", integer=True)
    assert (best.proved, best.refuted) == ("8", "7")


def test_among_many_steps_from_a_value_that_fails(tighten):
    steps = "".join(f"show c >= {bound}\n" for bound in [*range(1, 9), 20, *range(9, 15)])
    best = tighten(10, steps + "show c <= 30")
    assert (best.proved, best.limit.step.statement, best.current_fails) == ("20", "c >= 20", True)


def test_the_self_bounding_step_of_zhang_and_chaudhuri_is_sharp():
    best = boundcheck.tighten(
        "zhang-chaudhuri", "c_self_bound", set={"c_self_bound": 200}, timeout=100
    )
    assert (best.proved, best.limit.step.id.lemma) == ("144", "self_bounding")


def test_a_premise_on_trust_is_never_strengthened(tighten):
    body = 'assume y > 0\n cite "source": x <= c*y\n show x <= '
    best = tighten(4, body + "2c*y")
    assert (best.proved, best.refuted, best.limit.strengthens) == ("4", None, True)
    assert [premise.statement for premise in best.altered] == ["x <= c*y"]
    assert tighten(4, body + "10y").proved == "10"
    assert tighten(4, body.replace("cite", "unchecked") + "3y").proved is None
    assert tighten(4, body + "2c*y", set={"c": 1}).proved == "4"


def test_a_cited_probability_is_never_raised(tighten, write):
    body = 'assume y > 0\n cite "source" with probability 1 - c*y: x <= 1\n show with probability '
    best = tighten(2, body + "1 - y")
    assert best.proved is None
    assert [premise.span.line for premise in best.altered] == [5]
    assert tighten(2, body + "1 - 3y").proved == "3"
    path = write(f"const c = 2\nlemma a\n real x, y\n {body}1 - y")
    assert len(boundcheck.check(path, set={"c": 1}, jobs=1).altered) == 1


def run(*arguments):
    return CliRunner().invoke(group, ["tighten", *map(str, arguments)])


def test_the_command_lists_every_constant(write):
    path = write("const c = 8\nconst idle = 1\nlemma a\n show c >= 4")
    c, idle = json.loads(run(path, "--json").stdout)["constants"]
    assert (c["name"], c["proved"], c["refuted"], c["slack"]) == ("c", "4", "3999/1000", 2)
    assert (c["binding"]["lemma"], c["binding"]["line"]) == ("a", 4)
    assert (idle["steps"], idle["refuted"]) == (0, None)
    assert "no step depends on it" in run(path).stdout


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("const cap = 1\nlemma a\n show cap > 0", ["cpa"], "cap"),
        ("const c = 1\nlemma a\n show c >", ["c"], "paper.bound:3"),
        ("const c = 1/0\nlemma a\n show c > 0", ["c"], "cannot vary c"),
        ("const c = 1/2\nlemma a\n show c > 0", ["c", "--int"], "not an integer"),
        ("const c = 1\nlemma a\n show c > 0", ["c", "--tolerance=nan"], "tolerance"),
        ("lemma a\n show 1 > 0", [], "no constant"),
    ],
)
def test_bad_input(write, text, arguments, message):
    done = run(write(text), *arguments)
    assert done.exit_code == 2
    assert message in done.stderr


def test_one_name_with_two_values_is_refused(write, tmp_path):
    write("const c = 1\nlemma a\n show c > 0", "a.bound")
    write("const c = 2\nlemma b\n show c > 0", "b.bound")
    with pytest.raises(boundcheck.InputError, match="another value"):
        boundcheck.tighten(tmp_path, "c")
