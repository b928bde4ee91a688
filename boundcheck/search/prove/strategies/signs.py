"""Settling signs: of variables, of factors, and of what stands under a root or a logarithm."""

from collections.abc import Iterator

from boundcheck.logic.polynomials import Poly, lift
from boundcheck.logic.terms import FALSE, ONE, Op, Term, make
from boundcheck.search.prove.algebra import (
    has_symbolic_powers,
    variable_atoms,
    varying_atoms,
)
from boundcheck.search.prove.context import Task
from boundcheck.search.prove.facts import core_of, restate
from boundcheck.search.prove.tree import Move, Moves, Unpromising
from boundcheck.search.prove.writing import at_least_zero, term_of, term_of_product


def _doubted(task: Task, polys: list[Poly]) -> Iterator[Poly]:
    """What would have to be signed for the normal form to look inside a power or a logarithm."""
    scope = task.context.scope
    for base in dict.fromkeys(base for poly in polys for base in varying_atoms(poly)):
        if base.op in (Op.POW, Op.LN) and not (known := scope.range(base.args[0])).sign:
            is_zero = known.nonnegative and known.nonpositive
            yield base.args[1] if is_zero and base.op is Op.POW else base.args[0]


def _sign_moves(task: Task, poly: Poly, cost: float, gain: float = 0) -> Moves:
    """Prove the sign of `poly`, or of its first factor of unknown sign; or else split on it."""
    context, scope = task.context, task.context.scope
    factors = list(core_of(scope, poly).rest.powers)
    poly = min((base.poly for base in factors), key=lambda p: len(p.terms), default=poly)
    known = scope.range(poly)
    if known.sign or (known.nonnegative and known.nonpositive):
        return
    weak = 1 if known.nonnegative else -1 if known.nonpositive else 0
    if task.claim is not FALSE and context.points(poly).count and (sign := context.sign(poly)):
        strictly = context.have([at_least_zero(poly * sign, strict=True)], task.claim)
        vanishes = context.values(poly).vanishes
        if not (weak and vanishes):
            yield Move(strictly, cost + 2 * vanishes + bool(weak), gain=gain)
        cost += 0.5 * (not vanishes)
        if not weak:
            yield Move(context.have([at_least_zero(poly * sign)], task.claim), cost, gain=gain)
            cost += 2
    if weak:
        yield Move(task.split(at_least_zero(poly * weak, strict=True)), cost, gain=gain)
    else:
        yield Move(
            task.cases(context.rule("trichotomy", term_of(poly), term_of(lift(0)))), cost, gain=gain
        )


def sign_arguments(task: Task) -> Moves:
    if (doubted := next(_doubted(task, task.polys), None)) is not None:
        yield from _sign_moves(task, doubted, 0, gain=1.5)


def _wants_logarithms(task: Task) -> bool:
    if task.claim is FALSE:
        return has_symbolic_powers(fact.poly for fact in task.relevant)
    return any(base.op is Op.LN and base.free for poly in task.polys for base in poly.atoms)


def sign_arguments_of_facts(task: Task) -> Moves:
    doubted = next(_doubted(task, [fact.poly for fact in task.relevant]), None)
    if doubted is not None:
        yield from _sign_moves(task, doubted, 0.3, gain=1)
    elif _wants_logarithms(task):
        # A comparison of two products can join the logarithms once its factors are positive.
        scope = task.context.scope
        products = [
            f.poly
            for f in task.relevant
            if len(f.poly.terms) == 2
            and len(f.poly.free) > 1
            and all(b.op is not Op.LN for b in f.poly.atoms)
        ]
        for base in (base for poly in products for base in poly.atoms if base.op is Op.VARIABLE):
            if (known := scope.range(base.poly)).nonnegative and not known.nonzero:
                yield from _sign_moves(task, base.poly, 0.5, gain=0.5)
                return


def sign_variables(task: Task) -> Moves:
    """Prove a sign that the samples suggest, or failing that, split on one."""
    context = task.context
    polys = [task.poly] if task.poly.free else [fact.poly for fact in task.facts]
    unsigned = [base for base in variable_atoms(*polys) if not context.scope.range(base.poly).sign]
    for base in sorted(unsigned, key=lambda base: not context.sign(base.poly))[:3]:
        known = context.scope.range(base.poly)
        cost = 3 if known.nonnegative or known.nonpositive or not context.sign(base.poly) else 1
        yield from _sign_moves(task, base.poly, cost)


def factorise(task: Task) -> Moves:
    """Clear denominators, drop positive factors, and take the other factors one at a time."""
    if not task.poly:
        return
    context = task.context
    positive, rest, core = core_of(context.scope, task.poly)
    divisors = [base.poly for base, power in rest.powers.items() if power < 0]
    unsure = [poly for poly in divisors if not context.scope.range(poly).nonzero]
    if positive.powers and unsure:
        # Only a multiple of these is evidently nonzero, so 1/poly would not read back as it is.
        nonzero = [make(Op.NE, term_of(poly), 0) for poly in unsure]
        yield Move(context.have(nonzero, task.claim), forced=True)
    elif positive.powers and core.rational is None:
        reduced = context.show(core, task.strict)
        below = {base: -power for base, power in positive.powers.items() if power < 0}
        context.denominators[core] = below
        yield Move(restate(task.claim, reduced, ONE, term_of_product(*positive)), forced=True)
    if len(rest.powers) < 2 and all(power == 1 for power in rest.powers.values()):
        return
    lemmas: list[Term] = []
    unsigned: list[Poly] = []
    for base, power in rest.powers.items():
        known = context.scope.range(base.poly)
        sign = context.sign(base.poly)
        if power % 2 == 0:
            needs_nonzero = task.strict and not known.nonzero
            lemmas += [make(Op.NE, term_of(base.poly), 0)] if needs_nonzero else []
        elif not sign:
            unsigned.append(base.poly)
        elif task.strict or power < 0 or not (known.nonnegative or known.nonpositive):
            lemmas.append(at_least_zero(base.poly * sign, task.strict or power < 0))
    if lemmas and not unsigned:
        yield Move(context.have(lemmas, task.claim), -0.5, gain=5)
        raise Unpromising
    elif unsigned:
        yield from _sign_moves(task, min(unsigned, key=lambda poly: len(poly.terms)), 0)
    weak = [base.poly for base in rest.powers if context.scope.range(base.poly).nonnegative]
    if weak and unsigned:
        yield from _sign_moves(task, weak[0], 0.5)
    if unsigned and len(unsigned) < len(rest.powers):
        squares = {base: power for base, power in rest.powers.items() if power % 2 == 0}
        if squares and not task.strict:
            others = {b: power for b, power in rest.powers.items() if b not in squares}
            reduced = context.show(type(rest)(rest.coefficient, others).expanded())
            multiplier = term_of_product(positive.coefficient, {**positive.powers, **squares})
            yield Move(restate(task.claim, reduced, ONE, multiplier), 0)
