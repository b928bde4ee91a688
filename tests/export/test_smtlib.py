import pytest
import z3

from boundcheck.export import second_opinion
from boundcheck.export.smtlib import leaf_queries
from boundcheck.goals.judge import certify
from boundcheck.kernel.check import obligation
from boundcheck.kernel.proofs import Evident, Solver
from boundcheck.logic.goal import Goal
from boundcheck.logic.terms import variable

PAPER = """
lemma αβ
  real x, y
  int n
  assume 0 < x <= y, 0 < n
  show x/(1 + x) <= y/(1 + y)
  show n >= 1
  show ln(x) <= x
  erratum "false": y <= x
"""


def leaf():
    x = variable("x")
    goal = Goal((x,), (x > 1,), x * x > x)
    (script,) = leaf_queries(certify(goal, Solver(obligation(goal), (Evident(x > 1),), False)))
    return script


def answer(script):
    solver = z3.Solver()
    solver.from_string(script)
    return solver.check()


def test_each_query_has_no_solution(invoke, write, tmp_path):
    assert invoke("export", write(PAPER), "--to", "smt2", "-o", tmp_path / "out").exit_code == 0
    goals = sorted(path.name for path in tmp_path.glob("out/*goal.smt2"))
    assert goals == ["alphabeta_line5_goal.smt2", "alphabeta_line6_goal.smt2"]
    scripts = [path.read_text("utf-8") for path in tmp_path.glob("out/*.smt2")]
    assert all(answer(script) == z3.unsat for script in [*scripts, leaf()])


def test_cvc5_gives_its_own_answer():
    pytest.importorskip("cvc5")
    solvable = "\n".join(line for line in leaf().splitlines() if not line.startswith("(assert"))
    assert [*map(second_opinion.answer, [leaf(), solvable])] == ["unsat", "sat"]
