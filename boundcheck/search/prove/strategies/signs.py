"""Settling signs: of variables, of factors, and of what stands under a root or a logarithm."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Final

from flint import fmpq

from boundcheck.kernel.proofs import Combination, Evident, Part, Proof, Substitute
from boundcheck.logic.formulas import disjuncts, negate
from boundcheck.logic.intervals import Interval
from boundcheck.logic.polynomials import Atom, Poly, lift
from boundcheck.logic.terms import FALSE, ONE, Op, Term, equal, make
from boundcheck.search.prove.algebra import (
    Isolated,
    has_symbolic_powers,
    isolate,
    sides,
    simplest_above,
    variable_atoms,
    varying_atoms,
)
from boundcheck.search.prove.context import Context, Task
from boundcheck.search.prove.facts import Fact, by_rule, core_of, range_facts, restate
from boundcheck.search.prove.tree import Move, Moves, Unpromising
from boundcheck.search.prove.writing import at_least_zero, term_of, term_of_atom, term_of_product

_ROUNDS: Final = 4


def use_equation(task: Task) -> Moves:
    """Remove a variable that an equation, or a pair of bounds, determines."""
    context, scope = task.context, task.context.scope
    for equation in _solved_equations(context):
        name, value = equation.claim.args
        if name not in scope.values and value.free.isdisjoint({name, *scope.values}):
            inner = context.substitute(name, value).task(task.claim)
            yield Move(Substitute(task.claim, equation, inner), forced=True)


def _solved_equations(context: Context) -> Iterator[Proof]:
    scope = context.scope
    for base in variable_atoms(*(fact.poly for fact in context.stated)):
        known = scope.range(base.poly)
        if known.low is not None and known.low == known.high:
            yield Evident(equal(term_of_atom(base), term_of(lift(known.low))))
    weak = {fact.poly: fact for fact in context.stated if not fact.strict}
    for poly in [poly for poly in weak if -poly in weak]:
        options = [(base, isolate(poly, base)) for base in reversed(variable_atoms(poly))]
        for base, parts in sorted(options, key=lambda pair: bool(pair[1] and pair[1].slope.free)):
            linear = parts and parts.inner is base and parts.power == 1
            if parts and linear and scope.range(parts.slope).nonzero:
                zero = context.rule("antisymmetry", term_of(poly), term_of(lift(0)))
                value = term_of(scope.divide(-parts.rest, parts.slope))
                yield restate(equal(term_of_atom(base), value), zero, term_of(parts.slope))


def use_implication(task: Task) -> Moves:
    """Open a known disjunction of which only one alternative is still possible."""
    scope = task.context.scope
    for choice, source in task.context.choices:
        if sum(not scope.evident(negate(option)) for option in disjuncts(choice.claim)) <= 1:
            yield Move(task.cases(choice, spent=[source]), forced=True)


def propagate(task: Task) -> Moves:
    """Carry numeric bounds from variable to variable, so that more signs become evident."""
    context = task.context
    if context.propagated:
        return
    lemmas: list[Proof] = []
    current = context
    pairs = [
        (fact, base)
        for fact in context.solvable
        if len(fact.poly.terms) > 1
        for base in variable_atoms(fact.poly)
    ]
    for round_ in range(_ROUNDS):
        before = len(lemmas)
        for fact, base in pairs:
            if lemma := _better_bound(current, fact, base, any_gain=round_ == 0):
                lemmas.append(lemma)
                current = current.assume(lemma.claim, implied=True)
        for fact in context.simplified:
            if lemma := _positive_side(current, fact):
                lemmas.append(lemma)
                current = current.assume(lemma.claim, implied=True)
        if len(lemmas) == before:
            break
    current.propagated = True
    if lemmas:
        yield Move(context.have(lemmas, task.claim), forced=True)


def _positive_side(context: Context, fact: Fact) -> Proof | None:
    """A product that is at least something positive has no factor that is 0."""
    greater, smaller = sides(fact.poly)
    if len(greater.terms) != 1 or not smaller or context.scope.range(greater).positive:
        return None
    known = context.scope.range(smaller)
    if known.positive or (fact.strict and known.nonnegative):
        return restate(at_least_zero(greater, strict=True), fact.proof)
    return None


def _better_bound(context: Context, fact: Fact, base: Atom, any_gain: bool) -> Proof | None:
    scope, parts = context.scope, isolate(fact.poly, base)
    if parts is not None and parts.inner is base and parts.power == 2:
        return _root_bound(context, fact, base, parts)
    if parts is None or parts.inner is not base or parts.power != 1:
        return None
    if not (sign := scope.range(parts.slope).sign):
        return None
    # The fact says that sign * base >= edge.
    edge = scope.divide(-parts.rest, parts.slope * sign)
    old, new = scope.range(base.poly * sign), scope.range(edge)
    if new.low is None or not _gains(old, new.low, new.low_open or fact.strict, any_gain):
        return None
    lower = range_facts(scope, edge)[0] if abs(new.low) < 1 << 300 else None
    if lower is None:
        return None
    strict = fact.strict or lower.strict
    claim = at_least_zero(base.poly * sign - (edge - lower.poly), strict)
    if scope.evident(claim):
        return None
    slope = term_of(parts.slope * sign)
    return Combination(claim, slope, (Part(ONE, (fact.proof,)), Part(slope, (lower.proof,))))


def _root_bound(context: Context, fact: Fact, base: Atom, parts: Isolated) -> Proof | None:
    """From x^2 <= r^2 and (x - r)^2 >= 0, x <= r; and likewise on the other side."""
    scope, known = context.scope, context.scope.range(base.poly)
    if (known.low is not None and known.high is not None) or not scope.range(parts.slope).negative:
        return None
    limit = scope.divide(parts.rest, -parts.slope)
    most = scope.range(limit)
    radius = (most ** Fraction(1, 2)).high
    if radius is None or most.high is None or not 0 < radius < 1 << 100:
        return None
    if radius * radius != most.high:
        radius = simplest_above(radius)
    signed, weight = base.poly * (1 if known.high is None else -1), term_of(-parts.slope)
    pieces = (
        Part(ONE, (fact.proof,)),
        Part(weight, (by_rule("square", term_of(signed - radius)),)),
        Part(weight, (Evident(at_least_zero(lift(radius * radius) - limit)),)),
    )
    scale = term_of(parts.slope * (-2 * radius))
    return Combination(at_least_zero(lift(radius) - signed, fact.strict), scale, pieces)


def _gains(old: Interval, low: fmpq, is_open: bool, any_gain: bool) -> bool:
    if old.low is None:
        return True
    better = (low, is_open) > (old.low, old.low_open)
    return better and (any_gain or any(old.low <= mark <= low for mark in (-1, 0, 1)))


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
            yield Move(strictly, cost + 2 * vanishes, gain=gain)
        cost += 2 * (not vanishes)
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
    if positive.powers and core.rational is None:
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
