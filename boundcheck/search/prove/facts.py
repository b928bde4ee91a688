"""Known inequalities as polynomials, and those that follow from them by one rule."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

from flint import fmpq

from boundcheck.kernel.proofs import Combination, Evident, Part, Proof, Rule
from boundcheck.kernel.rules import RULES
from boundcheck.logic.factoring import Product, primitive
from boundcheck.logic.formulas import conjuncts
from boundcheck.logic.normal import is_integer
from boundcheck.logic.polynomials import (
    GROUP,
    ZERO,
    Atom,
    Poly,
    lift,
    power_product,
    rational,
    single,
    total,
)
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import ONE, Op, Term, make, number
from boundcheck.search.prove.algebra import EXTREMES, by_power, gather, sides
from boundcheck.search.prove.writing import at_least_zero, term_of, term_of_atom, term_of_product


@dataclass(frozen=True, eq=False)
class Fact:
    """`poly` is at least 0, or above it. Most facts go unused, so the proof is made on demand."""

    poly: Poly
    strict: bool
    prove: Callable[[], Proof]

    @cached_property
    def proof(self) -> Proof:
        return self.prove()


def fact_of(scope: Scope, proof: Proof) -> Fact:
    return Fact(scope.difference(proof.claim), proof.claim.op in (Op.LT, Op.GT), lambda: proof)


def evident_fact(poly: Poly, strict: bool) -> Fact:
    return Fact(poly, strict, lambda: Evident(at_least_zero(poly, strict)))


def restate(claim: Term, proof: Proof, scale: Term = ONE, multiplier: Term = ONE) -> Proof:
    """A proof of a claim that is a multiple of another."""
    return (
        proof if claim is proof.claim else Combination(claim, scale, (Part(multiplier, (proof,)),))
    )


def by_rule(name: str, *args: Term, given: Proof | None = None) -> Rule:
    """A rule whose conditions are evident, except that `given` proves the last."""
    conditions, conclusion = RULES[name](*args)
    proofs: list[Proof] = [Evident(condition) for condition in conditions]
    if given is not None:
        proofs[-1] = restate(conditions[-1], given)
    return Rule(conclusion, name, args, tuple(proofs))


def each_conclusion(rule: Rule) -> list[Rule]:
    return [Rule(part, rule.name, rule.args, rule.conditions) for part in conjuncts(rule.claim)]


class Core(NamedTuple):
    """A polynomial as a positive product times the rest, which is given as a product too."""

    positive: Product
    rest: Product
    poly: Poly


def core_of(scope: Scope, poly: Poly) -> Core:
    """Divide out the factors that are evidently positive, keeping one if none would be left."""
    positive, (coefficient, rest) = scope.undecided_part(poly)
    sign = fmpq(-1 if coefficient < 0 else 1 if coefficient else 0)
    return Core(
        Product(abs(coefficient), positive), Product(sign, rest), power_product(rest) * sign
    )


def simplified(scope: Scope, fact: Fact) -> Fact:
    """The fact without denominators or common factors of known sign."""
    positive, rest, poly = core_of(scope, fact.poly)
    if poly.rational is not None:
        # The scope has learned this very fact, so its largest factor looks evidently positive.
        simple = [base for base, power in positive.powers.items() if power == 1]
        largest = max(simple, key=lambda base: len(base.poly.terms), default=None)
        if largest is None or rest.coefficient <= 0:
            return fact
        others = {base: p for base, p in positive.powers.items() if base is not largest}
        positive, poly = Product(positive.coefficient, others), largest.poly
    if not positive.powers:
        return fact
    return Fact(
        poly,
        fact.strict,
        lambda: restate(at_least_zero(poly, fact.strict), fact.proof, term_of_product(*positive)),
    )


def halves(scope: Scope, equation: Proof) -> list[Fact]:
    """An equation as two inequalities."""
    poly = scope.difference(equation.claim)

    def half(sign: int) -> Fact:
        signed = poly * sign
        return Fact(
            signed, False, lambda: restate(at_least_zero(signed), equation, ONE, number(sign))
        )

    return [half(1), half(-1)]


class Bracket(NamedTuple):
    """An inequality solved for a maximum, minimum or absolute value: `comparison` times `scale`."""

    comparison: Term
    scale: Term
    needs_all: bool  # whether it holds just if it does for every argument, rather than for one


def brackets(scope: Scope, poly: Poly, strict: bool) -> Iterator[Bracket]:
    for base in poly.atoms:
        powers = by_power(poly, base) if base.op in EXTREMES else {}
        if powers and powers.keys() <= {0, 1} and (sign := scope.range(powers[1]).sign):
            bound = term_of(scope.divide(-powers.get(0, ZERO), powers[1]))
            op = [[Op.LE, Op.LT], [Op.GE, Op.GT]][sign > 0][strict]
            needs_all = (sign < 0) != (base.op is Op.MIN)
            yield Bracket(make(op, term_of_atom(base), bound), term_of(powers[1] * sign), needs_all)


def unfolded(fact: Fact, bracket: Bracket) -> Rule:
    solved = restate(bracket.comparison, fact.proof, bracket.scale)
    return by_rule("unfold_extreme", bracket.comparison, given=solved)


def tightened(fact: Fact) -> Fact | None:
    """A stronger fact, if all but its constant term is a multiple of an integer."""
    varying = fact.poly - fact.poly.constant
    if not varying:
        return None
    scale = abs(primitive(varying)[0])
    whole, bound = varying * (1 / scale), -fact.poly.constant / scale
    if not is_integer(whole) or (bound.q == 1 and not fact.strict):
        return None
    below = fmpq(bound.floor())

    def prove() -> Proof:
        less, more = term_of(lift(below)), term_of(whole)
        exceeds = restate(less < more, fact.proof, term_of(lift(scale)))
        return by_rule("integer_gap", less, more, given=exceeds)

    return Fact(whole - below - 1, False, prove)


def _two_sided(fact: Fact, greater: Poly, smaller: Poly) -> Term:
    return make(Op.GT if fact.strict else Op.GE, term_of(greater), term_of(smaller))


def in_logarithms(scope: Scope, fact: Fact) -> Fact | None:
    """The logarithm of both sides, where they are positive and short."""
    greater, smaller = sides(fact.poly)
    if min(len(greater.terms), len(smaller.terms)) != 1 or len(fact.poly.terms) > 5:
        return None
    if not (scope.range(greater).positive and scope.range(smaller).positive):
        return None
    return Fact(
        scope.ln(greater) - scope.ln(smaller),
        fact.strict,
        lambda: by_rule("take_ln", _two_sided(fact, greater, smaller), given=fact.proof),
    )


def weakened(scope: Scope, fact: Fact) -> Iterator[Fact]:
    """From a product that is at least a sum of nonnegative terms, that it is at least each."""
    groups = gather(fact.poly, lambda base: bool(base.free))
    losses = {part: c for part, c in groups.items() if scope.range(c * single(part)).nonpositive}
    if len(groups) - len(losses) != 1 or len(losses) < 2:
        return
    greater = fact.poly - total(c * single(part) for part, c in losses.items())
    plain = [part for part in losses if scope.ranges.of_monomial(part).positive]
    for part in sorted(plain, key=lambda part: -part.degree)[:3]:
        if (most := scope.range(losses[part]).high) and (least := _short_below(-most)) > 0:
            poly = greater - single(part, least)
            yield Fact(poly, fact.strict, partial(_restated, fact, poly))


def _restated(fact: Fact, poly: Poly) -> Proof:
    return restate(at_least_zero(poly, fact.strict), fact.proof)


def log_scale(poly: Poly) -> Poly | None:
    """The factor that makes every varying logarithm's coefficient rational, if there is one."""
    groups = gather(poly, lambda base: base.op is Op.LN and bool(base.free))
    slopes = [slope for part, slope in groups.items() if part.powers]
    if not slopes or any(list(part.powers.values()) not in ([], [1]) for part in groups):
        return None
    shapes = {primitive(slope)[1] for slope in slopes}
    return min(slopes, key=lambda s: abs(primitive(s)[0])) if len(shapes) == 1 else None


def exponentiated(scope: Scope, fact: Fact) -> Fact | None:
    """exp of a fact that is a sum of logarithms and a constant."""
    scale = log_scale(fact.poly)
    if scale is None or not (sign := scope.range(scale).sign):
        return None
    greater, smaller = sides(scope.divide(fact.poly, scale * sign))
    if any(base.op is not Op.LN and base.free for base in (greater - smaller).atoms):
        return None

    def prove() -> Proof:
        claim = _two_sided(fact, greater, smaller)
        return by_rule("take_exp", claim, given=restate(claim, fact.proof, term_of(scale * sign)))

    return Fact(scope.exp(greater) - scope.exp(smaller), fact.strict, prove)


def root_sides(poly: Poly, base: Atom) -> tuple[Poly, Poly, int] | None:
    """The terms with a root of the atom, the others, and the power that removes the root."""
    rooted = {part: c for part, c in poly.terms.items() if part.powers.get(base, 0) % 1}
    fractions = {part.powers[base] % 1 for part in rooted}
    if len(fractions) != 1 or (degree := fractions.pop().denominator) > 6:
        return None
    return Poly(rooted), poly - Poly(rooted), degree


def without_roots(scope: Scope, fact: Fact) -> Iterator[Fact]:
    """A power of both sides that removes a root."""
    roots = [b for b in fact.poly.atoms if b.free and b.op is not Op.EXP]
    seen = set()
    for base in sorted(roots, key=lambda base: base.op is not GROUP):
        if len(fact.poly.terms) <= 5 and (parts := root_sides(fact.poly, base)):
            rooted, rest, degree = parts
            pair = (rooted, -rest) if scope.range(rooted).nonnegative else (rest, -rooted)
            if pair not in seen and pair[1] and scope.range(pair[1]).nonnegative:
                seen.add(pair)
                yield _raised(fact, *pair, degree)


def _raised(fact: Fact, greater: Poly, smaller: Poly, degree: int) -> Fact:
    def prove() -> Proof:
        rule = by_rule(
            "take_power", _two_sided(fact, greater, smaller), number(degree), given=fact.proof
        )
        first = restate(rule.conditions[0].claim, fact.proof)
        return Rule(rule.claim, rule.name, rule.args, (first, *rule.conditions[1:]))

    return Fact(greater**degree - smaller**degree, fact.strict, prove)


def tangent(scope: Scope, u: Poly) -> Fact:
    """ln u <= u - 1, for a u that is evidently positive."""
    return Fact(u - 1 - scope.ln(u), False, lambda: by_rule("ln_tangent", term_of(u)))


def built_in(scope: Scope, base: Atom) -> list[Fact]:
    """What the rules say of an atom, where their conditions are evident."""
    args = [term_of(arg) for arg in base.args]
    rules: list[Rule] = []
    match base.op:
        case Op.MAX | Op.MIN | Op.ABS:
            rules = [by_rule("extreme_bounds", term_of_atom(base))]
        case Op.FLOOR | Op.CEIL:
            rules = [by_rule(f"{base.op}_bounds", *args)]
        case Op.FACTORIAL:
            rules = [by_rule("stirling", *args)]
        case Op.BINOM:
            n, k = args
            rules = [by_rule("binomial_lower", n, k), by_rule("binomial_factorials", n, k)]
            rules += [by_rule("binomial_term", n, k, t) for t in (ONE, k / n)]
        case Op.SIN | Op.COS:
            angle = args[0] if base.op is Op.SIN else args[0] + make(Op.PI) / 2
            rules = [by_rule("pythagoras", *args), by_rule("sine_nonnegative", angle)]
    found: list[Fact] = []
    for rule in rules:
        if all(scope.evident(condition.claim) for condition in rule.conditions):
            for part in each_conclusion(rule):
                found += halves(scope, part) if part.claim.op is Op.EQ else [fact_of(scope, part)]
    return found


def range_facts(scope: Scope, poly: Poly) -> list[Fact]:
    """The evident bounds on `poly`, rounded outwards where they are long."""
    known = scope.range(poly)
    ends = ((known.low, known.low_open, 1), (known.high, known.high_open, -1))
    return [
        evident_fact(poly * sign - _short_below(end * sign), is_open)
        for end, is_open, sign in ends
        if end is not None and abs(end) < 1 << 400
    ]


def _short_below(value: fmpq) -> fmpq:
    if value.height_bits() <= 100:
        return value
    if abs(value) * (1 << 400) < 1:
        return fmpq(0) if value > 0 else fmpq(-1, 1 << 400)
    unit = rational(10) ** ((value.p.bit_length() - value.q.bit_length()) * 3 // 10 - 6)
    return (value / unit).floor() * unit
