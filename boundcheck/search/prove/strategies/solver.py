"""Handing a polynomial problem to z3. Such a leaf explains nothing, so it is a late resort."""

from boundcheck.kernel import solver
from boundcheck.kernel.proofs import Evident, Proof, Solver
from boundcheck.logic.formulas import negate
from boundcheck.logic.terms import COMPARISONS, FALSE, Sort, subterms
from boundcheck.search.prove.algebra import TRANSCENDENTAL, varying_atoms
from boundcheck.search.prove.context import Task
from boundcheck.search.prove.relevance import linked
from boundcheck.search.prove.tree import Move, Moves


def ask_solver(task: Task, seconds: float) -> Proof | None:
    context, scope = task.context, task.context.scope
    own = scope.variables if task.claim is FALSE else task.claim.free
    groups = [fact.free for fact in scope.facts]
    groups += [value.free | {name} for name, value in scope.values.items()]
    names = linked(own, groups)
    facts = [fact for fact in scope.facts if not names.isdisjoint(fact.free)]
    formulas = [*facts, negate(task.claim)]
    has_integers = any(term.sort is Sort.INT and term.free for term in subterms(*formulas))
    for integers in [False, True][: 1 + has_integers]:
        share = seconds / (1 + has_integers)
        if solver.is_unsatisfiable(solver.query(context.scope, formulas, integers), share):
            return Solver(task.claim, tuple(map(Evident, facts)), integers)
    return None


def is_algebraic(task: Task) -> bool:
    scope = task.context.scope
    formulas = [task.claim, *(scope.facts if task.claim is FALSE else ())]
    polys = [scope.difference(term) for term in subterms(*formulas) if term.op in COMPARISONS]
    return not any(base.op in TRANSCENDENTAL for poly in polys for base in varying_atoms(poly))


def briefly(task: Task) -> Moves:
    if is_algebraic(task) and (proof := ask_solver(task, 0.04)):
        yield Move(proof, forced=True)


def patiently(task: Task) -> Moves:
    if proof := ask_solver(task, 0.5 if is_algebraic(task) else 0.05):
        yield Move(proof, forced=True)
