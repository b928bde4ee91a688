"""The proof checker."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Final, assert_never

from boundcheck.kernel import solver
from boundcheck.kernel.errors import Rejected
from boundcheck.kernel.proofs import (
    Absurd,
    Arbitrary,
    Cases,
    Combination,
    Conjunction,
    Cut,
    Define,
    Evaluation,
    Evident,
    Focus,
    Have,
    Proof,
    Rule,
    Solver,
    Specialise,
    Subdivision,
    Substitute,
    Suppose,
    Without,
)
from boundcheck.kernel.rules import RULES
from boundcheck.logic.domains import defined
from boundcheck.logic.evaluation import Undefined, holds
from boundcheck.logic.factoring import is_zero
from boundcheck.logic.formulas import conjuncts, disjuncts, negate
from boundcheck.logic.goal import Goal
from boundcheck.logic.intervals import NONNEGATIVE, POSITIVE
from boundcheck.logic.polynomials import ZERO, Poly, product, rational
from boundcheck.logic.reals import Undecided
from boundcheck.logic.scope import Scope, within
from boundcheck.logic.taylor import Box, variable_atom
from boundcheck.logic.terms import (
    COMPARISONS,
    FALSE,
    SCALARS,
    Op,
    Sort,
    Term,
    equal,
    fits,
    make,
    substitute,
    variables_of,
)

MAX_TAYLOR_ORDER: Final = 8
_MAX_PIECES: Final = 200_000
_MAX_QUOTED_SIZE: Final = 2000
_SOLVER_SECONDS: Final = 120
_STRICT: Final = frozenset({Op.LT, Op.GT})


@dataclass(frozen=True, slots=True)
class Accepted:
    queries: tuple[str, ...]  # of the leaves at which z3's word was taken

    @property
    def needs_solver(self) -> bool:
        return bool(self.queries)


def facts_from(premises: Sequence[Term]) -> list[Term]:
    """The premises, each of which is defined where it holds."""
    parts = [part for premise in premises for part in conjuncts(premise)]
    return [*(need for part in parts for need in conjuncts(defined(part))), *parts]


def opening_scope(goal: Goal) -> Scope:
    return Scope().assume(*facts_from(goal.premises))


@lru_cache(maxsize=256)
def _own_scope(premises: tuple[Term, ...]) -> Scope:
    """Goals often share premises, which cost more than most proofs do. Search never sees this."""
    return opening_scope(Goal((), premises, FALSE))


def obligation(goal: Goal) -> Term:
    return make(Op.AND, defined(goal.claim), goal.claim)


def suppositions(claim: Term, kept: Term) -> list[Term]:
    """What a `Suppose` may assume."""
    return [negate(option) for option in disjuncts(claim) if option is not kept]


def opening_box(scope: Scope, polys: list[Poly], formulas: list[Term]) -> Box:
    """The ranges of the variables that a `Subdivision` cuts."""
    free = frozenset[Term]().union(*(poly.free for poly in polys))
    names = [name for name in variables_of(*formulas, *scope.values.values()) if name in free]
    return Box({name: scope.range(variable_atom(name).poly) for name in names}, scope.bounds)


def check_proof(goal: Goal, proof: Proof) -> Accepted:
    """Accept a proof that the goal's claim is defined and true, or raise `Rejected`."""
    checker = Checker()
    try:
        checker.expect(_own_scope(goal.premises), proof, obligation(goal))
    except (Undecided, Undefined) as error:
        raise Rejected("a claim that is said to be true could not be evaluated") from error
    except (ArithmeticError, RecursionError, TypeError, ValueError) as error:
        raise Rejected(f"the proof is ill-formed or too large: {error!r}") from error
    return Accepted(tuple(checker.queries))


def holds_in(scope: Scope, proof: Proof) -> bool:
    """Whether a part of a proof stands in this scope. For search: it grants no verdict."""
    try:
        Checker().check(scope, proof)
    except (Rejected, Undecided, Undefined, ArithmeticError, RecursionError):
        return False
    return True


def _quoted(claim: Term) -> str:
    return f"{claim!r:.300}" if claim.size <= _MAX_QUOTED_SIZE else "a long formula"


class _Faulty(Rejected):
    """Search meets many of these and reads none, so the message is made on demand."""

    def __str__(self) -> str:
        proof, fault = self.args
        return f"{type(proof).__name__} for {_quoted(proof.claim)}: {fault}"


def _require(holds: bool, fault: str, proof: Proof) -> None:
    if not holds:
        raise _Faulty(proof, fault)


def _count(pieces: Cut | int, counted: dict[Cut, int]) -> int:
    """The number of leaves, which shared cuts can make far larger than the certificate."""
    if not isinstance(pieces, Cut):
        return 1
    if pieces not in counted:
        counted[pieces] = _count(pieces.below, counted) + _count(pieces.above, counted)
    return counted[pieces]


class Checker:
    def __init__(self) -> None:
        self.queries: list[str] = []
        self._checked: dict[Proof, Scope] = {}

    def expect(self, scope: Scope, proof: Proof, claim: Term) -> None:
        if proof.claim is not claim:
            _require(False, f"what is needed here is {_quoted(claim)}", proof)
        self.check(scope, proof)

    def expect_each(
        self, scope: Scope, whole: Proof, proofs: tuple[Proof, ...], claims: list[Term]
    ) -> None:
        _require(len(proofs) == len(claims), f"it needs {len(claims)} parts", whole)
        for proof, claim in zip(proofs, claims, strict=True):
            self.expect(scope, proof, claim)

    def check(self, scope: Scope, proof: Proof) -> Term:
        """The proof's claim, once it is seen to hold wherever the scope's facts do."""
        _require(proof.claim.sort is Sort.BOOL, "that is not a formula", proof)
        earlier, outer = self._checked.get(proof), scope
        while earlier is not None and outer is not earlier and outer.parent is not None:
            outer = outer.parent
        if outer is not earlier:
            self._infer(scope, proof)
            self._checked[proof] = scope
        return proof.claim

    def _infer(self, scope: Scope, proof: Proof) -> None:
        claim = proof.claim
        match proof:
            case Evident():
                _require(scope.evident(claim), "that is not evident", proof)
            case Evaluation():
                _require(not claim.free and holds(claim, {}), "it does not evaluate to true", proof)
            case Combination():
                self._combination(scope, proof)
            case Rule(_, name, args, conditions):
                _require(name in RULES, f"there is no rule {name}", proof)
                needed, conclusion = RULES[name](*args)
                follows = claim is conclusion or claim in conjuncts(conclusion)
                _require(follows, f"{name} does not conclude that", proof)
                self.expect_each(scope, proof, conditions, list(needed))
            case Have(_, lemmas, then):
                for lemma in lemmas:
                    scope = scope.assume(self.check(scope, lemma))
                self.expect(scope, then, claim)
            case Conjunction(_, parts):
                self.expect_each(scope, proof, parts, conjuncts(claim))
            case Suppose(_, then):
                enough = then.claim is FALSE or then.claim in disjuncts(claim)
                _require(enough, "it proves none of the alternatives", proof)
                self.check(scope.assume(*suppositions(claim, then.claim)), then)
            case Cases(_, disjunction, branches):
                cases = disjuncts(self.check(scope, disjunction))
                _require(len(cases) == len(branches), f"it needs {len(cases)} branches", proof)
                for case, branch in zip(cases, branches, strict=True):
                    self.expect(scope.assume(case), branch, claim)
            case Absurd(_, impossible):
                opposite = negate(self.check(scope, impossible))
                _require(scope.evident(opposite), "no contradiction is evident", proof)
            case Define(_, name, value, then):
                self._require_new(scope, proof, name, value)
                _require(name.sort in (Sort.REAL, value.sort), "the value has another sort", proof)
                self.expect(scope.assume(equal(name, value)), then, claim)
            case Substitute(_, equation, then):
                _require(self.check(scope, equation).op is Op.EQ, "it needs an equation", proof)
                name, value = equation.claim.args
                _require(name.op is Op.VARIABLE, "it needs a variable on the left", proof)
                circular = name in scope.values or not value.free.isdisjoint({name, *scope.values})
                _require(not circular, "the value mentions a replaced variable", proof)
                self.expect(scope.substitute(name, value), then, claim)
            case Without(_, facts, then):
                self.expect(scope.without(facts), then, claim)
            case Focus(_, facts, then):
                self.expect(scope.focused(facts), then, claim)
            case Arbitrary(_, name, then):
                _require(claim.op is Op.FORALL, "the claim is not universal", proof)
                bound, body = claim.args
                self._require_new(scope, proof, name, claim)
                _require(name.sort is bound.sort, "the variable has another sort", proof)
                self.expect(scope, then, substitute(body, {bound: name}))
            case Specialise(_, names, values, then):
                chosen = dict(zip(names, values, strict=True))
                for name, value in chosen.items():
                    self._require_new(scope, proof, name, value)
                    _require(name.sort in SCALARS and fits(value, name), "bad sort", proof)
                general = self.check(scope.without(scope.facts), then)
                _require(substitute(general, chosen) is claim, "that is no instance of it", proof)
            case Subdivision():
                self._subdivision(scope, proof)
            case Solver(_, premises, integers):
                formulas = [*(self.check(scope, fact) for fact in premises), negate(claim)]
                text = solver.query(scope, formulas, integers)
                _require(solver.is_unsatisfiable(text, _SOLVER_SECONDS), "z3 does not agree", proof)
                self.queries.append(text)
            case _:
                assert_never(proof)

    @staticmethod
    def _require_new(scope: Scope, proof: Proof, name: Term, other: Term) -> None:
        taken = scope.variables | proof.claim.free | other.free
        _require(name.op is Op.VARIABLE and name not in taken, "the variable is not new", proof)

    def _combination(self, scope: Scope, proof: Combination) -> None:
        claim = proof.claim
        _require(claim is FALSE or claim.op in COMPARISONS, "that is not a comparison", proof)
        relation = Op.GT if claim is FALSE else claim.op
        scale = scope.normal(proof.scale)
        either_sign = relation in (Op.EQ, Op.NE)
        _require(within(scope.range(scale), Op.NE if either_sign else Op.GT), "bad scale", proof)
        rest = ZERO if claim is FALSE else scale * scope.difference(claim)
        parts = scope.range(ZERO)
        for part in proof.parts:
            facts = [self.check(scope, factor) for factor in part.factors]
            usable = all(fact.op in COMPARISONS and fact.op is not Op.NE for fact in facts)
            _require(usable, "a factor is not an inequality or an equation", proof)
            multiplier = scope.normal(part.multiplier)
            rest -= product([multiplier, *map(scope.difference, facts)])
            if all(fact.op is not Op.EQ for fact in facts):
                strict = all(fact.op in _STRICT for fact in facts)
                parts += scope.range(multiplier) * (POSITIVE if strict else NONNEGATIVE)
        whole = parts if is_zero(rest) else parts + scope.range(rest)
        _require(within(whole, relation), "the parts do not add up to it", proof)

    def _subdivision(self, scope: Scope, proof: Subdivision) -> None:
        # Each piece must show one of these: the claim, or the negation of a fact.
        targets = [proof.claim, *(negate(self.check(scope, fact)) for fact in proof.facts)]
        _require(all(target.op in COMPARISONS for target in targets), "not a comparison", proof)
        _require(_count(proof.pieces, {}) <= _MAX_PIECES, "it has too many pieces", proof)
        polys = [scope.difference(target) for target in targets]
        pending = [(opening_box(scope, polys, targets), proof.pieces)]
        while pending:
            box, piece = pending.pop()
            if isinstance(piece, Cut):
                _require(piece.variable in box.sides, "it cuts a foreign variable", proof)
                below, above = box.cut(piece.variable, rational(piece.at))
                pending += [(below, piece.below), (above, piece.above)]
            else:
                _require(-len(targets) < piece <= MAX_TAYLOR_ORDER, "bad leaf", proof)
                index, order = max(-piece, 0), max(piece, 0)
                shown = within(box.enclose(polys[index], order), targets[index].op)
                _require(shown, "an enclosure is too wide", proof)


class _LastStep(Checker):
    def check(self, scope: Scope, proof: Proof) -> Term:
        return proof.claim


def last_step_holds(scope: Scope, proof: Proof) -> bool:
    """Whether a node follows from its parts' claims. For explaining a proof, not accepting one."""
    try:
        _LastStep()._infer(scope, proof)
    except (Rejected, Undecided, Undefined, ArithmeticError, ValueError):
        return False
    return True
