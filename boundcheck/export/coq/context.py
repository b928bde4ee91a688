"""The kernel's `Scope` over again, with a proof of each thing that it finds evident.

It uses the kernel's own normaliser, and feeds it only signs that it can prove.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from operator import add, mul

from flint import fmpq

from boundcheck.export.coq import facts, images
from boundcheck.export.coq.bounds import Bound, Bounds, exactly, signed
from boundcheck.export.coq.facts import NOTHING, UNIT, Fact, Lazy, gap_of, half, sign_of
from boundcheck.export.coq.laws import EXTREMES, schemas, variant
from boundcheck.export.coq.rewriting import Rewriter
from boundcheck.export.coq.syntax import Untranslatable, is_natural, slot, written, written_power
from boundcheck.logic.factoring import factor, is_zero
from boundcheck.logic.intervals import Interval
from boundcheck.logic.normal import Normaliser
from boundcheck.logic.polynomials import Atom, Exponent, Monomial, Poly, monomial, power_product
from boundcheck.logic.printing import show
from boundcheck.logic.ranges import shape
from boundcheck.logic.terms import COMPARISONS, Op, Sort, Term, equal, join, make


class Context(Normaliser):
    """It never changes what it knows, so a proof put off until later cannot be circular."""

    def __init__(self, parent: Context | None = None) -> None:
        self.parent = parent
        self.known: dict[Term, Lazy] = dict(parent.known) if parent else {}
        self.values: dict[Term, tuple[Term, Lazy]] = parent.values if parent else {}
        self.rewriter = Rewriter(self)
        self._records: dict[Poly, Bounds] = dict(parent._records) if parent else {}
        self._nonzero: dict[Poly, Lazy] = dict(parent._nonzero) if parent else {}
        self._doubtful: tuple[Term, ...] = parent._doubtful if parent else ()
        self._settled: dict[Term, Poly] = dict(parent._settled) if parent else {}
        self._bounds: dict[Poly | Monomial, Bounds] = dict(parent._bounds) if parent else {}
        self._unsettled: dict[Term, Poly] = {}

    def lineage(self) -> Iterator[Context]:
        context: Context | None = self
        while context is not None:
            yield context
            context = context.parent

    # Taking in facts

    def knowing(self, given: Mapping[Term, Lazy]) -> Context:
        """The formulas can be cited, but nothing is drawn from them."""
        child = Context(self)
        pending = list(given.items())
        for formula, fact in pending:  # the list grows with the halves of conjunctions
            if formula not in child.known:
                child.known[formula] = fact
                if formula.op is Op.AND:
                    pending += [(formula.args[index], _half(fact, index)) for index in (0, 1)]
        return child

    def assuming(self, given: Mapping[Term, Lazy]) -> Context:
        if given.keys() <= self.known.keys():
            return self
        child = self.knowing(given)
        return child._learn([*list(child.known)[len(self.known) :], *self._doubtful])

    def substituting(self, variable: Term, value: Term, equation: Lazy) -> Context:
        child = Context(self)
        child.values = {**self.values, variable: (value, equation)}
        child._settled = {term: form for term, form in self._settled.items() if not term.free}
        return child._learn(self.known)

    def _learn(self, formulas: Iterable[Term]) -> Context:
        context, doubtful = self, []
        for formula in sorted(dict.fromkeys(formulas), key=lambda formula: formula.size):
            if formula.op in COMPARISONS:
                before = context.doubts
                news = list(context._consequences(formula))
                doubtful += [formula] if context.doubts > before else []
                for poly, known in news:
                    context = context._recording(poly, known)
        context._doubtful = tuple(doubtful)
        return context

    def _consequences(self, formula: Term) -> Iterator[tuple[Poly, Bounds]]:
        poly, fact, sign = self.difference(formula), self.known[formula], sign_of(formula)

        def restated(new: Poly, multiplier: Lazy | None = None) -> tuple[Poly, Bounds]:
            goal = make(sign, written(new), 0)

            def prove() -> Fact:
                if multiplier is None and fact().gap == gap_of(goal):
                    return fact()
                return self.by(goal, fact(), multiplier() if multiplier else UNIT)

            return new, signed(sign, Lazy(prove))

        if poly.rational is not None:
            return
        yield restated(poly)
        coefficient, powers = factor(poly)
        for base in powers if sign in (Op.GT, Op.NE) else ():
            yield base.poly, self._nonzero_factor(base, coefficient, powers, fact)
        if coefficient and list(powers.values()) == [1]:
            yield restated(power_product(powers) * coefficient)
        elif coefficient and not self.range(poly).positive:
            positive, (coefficient, rest) = self.undecided_part(poly)
            if len(rest) == 1 and (power := next(iter(rest.values()))) % 2 == 1 and power != 1:
                square = dict.fromkeys(rest, power - 1)
                if self.range(power_product(square)).positive or power < 0:
                    positive, rest = {**positive, **square}, dict.fromkeys(rest, 1)
            self.doubts += len(rest) > 1
            if multiplier := self._positive_product(positive):
                yield restated(power_product(rest) * coefficient, multiplier)

    def _positive_product(self, powers: Mapping[Atom, Exponent]) -> Lazy | None:
        term = join(Op.MUL, [written_power(base, power) for base, power in powers.items()])
        return self._sharpened(term, self._of_powers(powers)).positive

    def _nonzero_factor(
        self, base: Atom, coefficient: fmpq, powers: Mapping[Atom, Exponent], product: Lazy
    ) -> Bounds:
        def prove() -> Fact:
            degree = powers[base].denominator
            rest = {other: power * degree - (other is base) for other, power in powers.items()}
            args = written(base.poly), written(power_product(rest) * coefficient**degree)
            return self.law("factor_nonzero", args, reduce(facts.times, [product()] * degree))

        return Bounds(apart=Lazy(prove)) if powers[base] > 0 else Bounds()

    def _recording(self, poly: Poly, known: Bounds) -> Context:
        if poly.rational is not None:
            return self
        scale, key = shape(poly)
        old = self._records.get(key, Bounds())
        new = old & known.shifted(-poly.constant).scaled(1 / scale)
        nonzero = None if poly in self._nonzero else known.nonzero
        if new.low is old.low and new.opposite is old.opposite and not nonzero:
            return self
        child = Context(self)
        child._records[key] = new
        if nonzero:
            child._nonzero[poly] = nonzero
            child._nonzero[-poly] = Lazy(lambda: facts.scaled(fmpq(-1), nonzero()))
        names = poly.free
        child._bounds = {part: b for part, b in self._bounds.items() if not names <= part.free}
        return child

    # Normal forms and their bounds

    def normal(self, term: Term) -> Poly:
        if (found := self._settled.get(term)) is not None:
            return found
        before = self.doubts
        if (found := self._unsettled.get(term)) is not None:
            self.doubts += 1
        else:
            found = (
                self.normal(self.values[term][0]) if term in self.values else self._rewrite(term)
            )
        (self._settled if self.doubts == before else self._unsettled)[term] = found
        return found

    def _extreme(self, op: Op, args: tuple[Poly, ...]) -> Poly:
        """A nest of maxima is one maximum, as it was before it was lowered."""
        arms: list[Poly] = []
        for arg in args:
            inner = [base for base in arg.atoms if base.op is op and base.poly == arg]
            arms += inner[0].args if inner else [arg]
        return super()._extreme(op, tuple(arms))

    def difference(self, comparison: Term) -> Poly:
        left, right = map(self.normal, comparison.args)
        return right - left if comparison.op in (Op.LT, Op.LE) else left - right

    def truth(self, formula: Term) -> bool | None:
        return None

    def range(self, poly: Poly) -> Interval:
        return self.bounds(poly).interval

    def bounds(self, poly: Poly) -> Bounds:
        if (value := poly.rational) is not None:
            return exactly(value)
        if (found := self._bounds.get(poly)) is None:
            found = self._bounds[poly] = self._direct(poly)
            if not found.interval.sign:
                doubts = self.doubts
                found = self._bounds[poly] = self._sharpened(poly, found & self._of_factors(poly))
                self.doubts = doubts
        return found

    def _direct(self, poly: Poly) -> Bounds:
        """By summands, with the irrational coefficients of each gathered, and from the records."""
        if (value := poly.rational) is not None:
            return exactly(value)
        parts, base = [], poly.atoms[0]
        if is_atom := poly == base.poly:
            parts.append(images.of_atom(self, base))
        coefficients: dict[Monomial, dict[Monomial, fmpq]] = {}
        for part, c in () if is_atom else poly.terms.items():
            varying = monomial({b: power for b, power in part.powers.items() if b.free})
            fixed = monomial({b: power for b, power in part.powers.items() if not b.free})
            coefficients.setdefault(varying, {})[fixed] = c
        for varying, terms in coefficients.items():
            if (value := Poly(terms).rational) is not None:
                parts.append(self._of_monomial(varying).scaled(value))
            else:
                fixed_sum = reduce(add, [self._of_monomial(m).scaled(c) for m, c in terms.items()])
                parts.append(
                    fixed_sum * self._of_monomial(varying) if varying.powers else fixed_sum
                )
        scale, key = shape(poly)
        recorded = self._records.get(key, Bounds()).scaled(scale).shifted(poly.constant)
        found = Bounds(apart=self._nonzero.get(poly)) & recorded & reduce(add, parts)
        found = self._sharpened(poly, found)
        return images.of_integer(self, base, found) if is_atom else found

    def _of_monomial(self, part: Monomial) -> Bounds:
        if part not in self._bounds:
            self._bounds[part] = self._of_powers(part.powers)
        return self._bounds[part]

    def _of_powers(self, powers: Mapping[Atom, Exponent]) -> Bounds:
        factors = [images.of_power(self, base, power) for base, power in powers.items()]
        return reduce(mul, factors) if factors else exactly(fmpq(1))

    def _of_factors(self, poly: Poly) -> Bounds:
        coefficient, powers = factor(poly)
        found = self._of_powers(powers).scaled(coefficient)
        if not found.interval.sign and len(powers) > 1:
            positive, rest = self.undecided_part(poly)
            if multiplier := self._positive_product(positive):
                found &= signed(Op.GT, multiplier) * self._direct(rest.expanded())
        return found

    def _sharpened(self, of: Poly | Term, known: Bounds) -> Bounds:
        """An end at an excluded 0 is open."""

        def sharpened(bounds: Bounds, sign: int) -> Bound | None:
            low = bounds.low
            if low is None or low.value or low.strict or not bounds.apart:
                return low

            def prove() -> Fact:
                term = of if isinstance(of, Term) else written(of)
                return self.law("strict", [term if sign > 0 else -term], low.fact, bounds.apart)

            return Bound(low.value, True, Lazy(prove))

        return Bounds(sharpened(known, 1), sharpened(-known, -1), known.apart)

    # Proving

    def by(self, goal: Term, fact: Fact = NOTHING, multiplier: Fact = UNIT) -> Fact:
        """The goal, whose gap times the multiplier's has the normal form of the fact's gap."""
        if fact.proves(goal):
            return fact
        divisor, zero = self.rewriter.vanishes(multiplier.gap * gap_of(goal) - fact.gap)
        return facts.rearranged(goal, multiplier, fact, divisor, zero)

    def law(self, name: str, args: Sequence[Term], *given: Fact | Lazy | None) -> Fact:
        """Each condition follows `by` the fact in its position, or else is evident."""

        def prove(position: int, condition: Term) -> Fact:
            if position >= len(given) or (fact := given[position]) is None:
                return self.evident(condition)
            return self.by(condition, fact if isinstance(fact, Fact) else fact())

        return facts.use(schemas()[name].law, args, prove)

    def lazily(self, name: str, args: Sequence[Term], *given: Fact | Lazy | None) -> Lazy:
        return Lazy(lambda: self.law(name, args, *given))

    def evident(self, goal: Term) -> Fact:
        return self.proved(self.plan(goal), goal)

    @staticmethod
    def proved(plan: Lazy | None, goal: Term) -> Fact:
        if plan is None:
            raise Untranslatable(f"the translation cannot see that {show(goal):.80}")
        return plan()

    def plan(self, goal: Term, only_known: bool = False) -> Lazy | None:
        """A proof of the goal, if it is evident."""
        if goal in self.known:
            return self.known[goal]
        if goal.op not in COMPARISONS:
            cited = _connected(goal, lambda part: self.plan(part, only_known=True))
            return cited if cited or only_known else _connected(goal, self.plan)
        if only_known:
            return None
        left, right = goal.args
        if left.op is Op.FLOOR and right.sort is Sort.INT and goal is _is_whole(right):
            return Lazy(lambda: self._whole(right))
        poly = self.difference(goal)
        if sign_of(goal) in (Op.EQ, Op.GE) and is_zero(poly):
            return Lazy(lambda: self.by(goal))
        return self.settle(goal, self.bounds(poly)) or self.fold(goal)

    def settle(self, goal: Term, known: Bounds, multiplier: Lazy | None = None) -> Lazy | None:
        """A proof from bounds on the goal's gap, times a positive multiplier."""
        if goal.op is Op.EQ:
            below = self.settle(make(Op.LE, *goal.args), -known, multiplier)
            above = self.settle(make(Op.GE, *goal.args), known, multiplier)
            return below and above and self.lazily("antisymmetry", goal.args, below, above)
        sign = sign_of(goal)
        fact = (
            known.positive
            if sign is Op.GT
            else known.nonnegative
            if sign is Op.GE
            else known.nonzero
        )
        return fact and Lazy(lambda: self.by(goal, fact(), multiplier() if multiplier else UNIT))

    def fold(self, goal: Term, plan: Callable[[Term], Lazy | None] | None = None) -> Lazy | None:
        """A proof of an inequality whose left side is a max, min or abs, from its arguments."""
        extreme, other = goal.args
        if extreme.op not in EXTREMES or goal.op in (Op.EQ, Op.NE):
            return None
        arms = (*extreme.args, -extreme.args[0])[:2]
        needs_all = (goal.op in (Op.LT, Op.LE)) != (extreme.op is Op.MIN)
        parts = [make(goal.op, arm, other) for arm in arms]
        unfolded = _connected(make(Op.AND if needs_all else Op.OR, *parts), plan or self.plan)
        name = variant("fold_extreme", extreme.op, goal.op)
        return unfolded and self.lazily(name, [*extreme.args, other], unfolded)

    def _whole(self, term: Term) -> Fact:
        """For a term whose syntax shows that it is an integer."""
        if term.op is Op.NUMBER:
            return facts.whole(int(term.value))
        if term.op in (Op.ADD, Op.MUL) and len(term.args) > 2:
            nested = make(term.op, make(term.op, *term.args[:-1]), term.args[-1])
            rounded = facts.same(make(Op.FLOOR, slot(0)), self.by(equal(term, nested)))
            return self.by(_is_whole(term), facts.plus(rounded, self._whole(nested)))
        if term.op is Op.POW and is_natural(term.args[1]):
            return self.law("integer_power", term.args)
        facts.require(f"whole_{term.op}" in schemas(), f"no law makes {show(term):.40} an integer")
        return self.law(f"whole_{term.op}", term.args)


def _connected(goal: Term, plan: Callable[[Term], Lazy | None]) -> Lazy | None:
    """A proof of a conjunction or a disjunction, from those of its two parts."""
    first = plan(goal.args[0])
    if goal.op is Op.OR:
        arm = first or plan(goal.args[1])
        return arm and Lazy(lambda: facts.one_of(goal, arm()))
    second = first and plan(goal.args[1])
    return Lazy(lambda: facts.both(first(), second())) if first and second else None


def _is_whole(term: Term) -> Term:
    return equal(make(Op.FLOOR, term), term)


def _half(conjunction: Lazy, index: int) -> Lazy:
    return Lazy(lambda: half(conjunction(), index))
