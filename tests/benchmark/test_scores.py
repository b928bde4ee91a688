import pytest

from boundcheck.benchmark.problems import Problem, bundled_sets, read_set
from boundcheck.benchmark.scores import Attempt, Score
from boundcheck.goals.verdicts import Verdict
from boundcheck.language import read_formula
from boundcheck.logic.goal import Goal

PROVED, REFUTED, UNKNOWN = Verdict.PROVED, Verdict.REFUTED, Verdict.UNKNOWN


def problem(claim, expected=PROVED):
    return Problem(claim, Goal((), (), read_formula(claim).term), expected)


def test_figures_charge_for_late_unknown_and_wrong_answers():
    attempts = (
        Attempt(problem("exp(x) > 0"), PROVED, 1, needs_z3=False),
        Attempt(problem("x^2 >= 0"), PROVED, 3, needs_z3=True),
        Attempt(problem("2^x > 0"), PROVED, 6, needs_z3=True),
        Attempt(problem("x > 0", REFUTED), UNKNOWN, 0.5),
        Attempt(problem("x < 0", REFUTED), PROVED, 7),
    )
    score = Score("tiny", "boundcheck", 5, attempts)
    assert (score.decided(PROVED), score.decided(REFUTED)) == ((2, 3), (0, 2))
    assert (score.misses, score.wrong) == (list(attempts[2:]), [attempts[4]])
    assert (score.median_seconds, score.par2_seconds) == (2, (1 + 3 + 3 * 10) / 5)
    assert (score.transcendental, score.needed_z3) == ((1, 2), (1, 2))


@pytest.mark.parametrize(
    ("claim", "transcendental"),
    [("log2(x) < x", True), ("e^2 > 7", True), ("x^y > 0", True), ("x^(1/3) < sqrt(x)", False)],
)
def test_which_problems_are_transcendental(claim, transcendental):
    assert problem(claim).is_transcendental is transcendental


@pytest.mark.parametrize("name", bundled_sets())
def test_every_bundled_problem_is_read_and_has_a_source(name):
    problems = read_set(name)
    assert len(problems.problems) == len(problems.document.lemmas) > 0
    for lemma in problems.document.lemmas:
        assert any(note.text.startswith("source: ") for note in lemma.notes), lemma.name
