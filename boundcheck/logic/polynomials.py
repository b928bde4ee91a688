"""Sums of monomials with rational exponents: the normal form of terms.

An atom stands for a real number: a variable, a prime, a parenthesised sum, or a function of
other polynomials. One invariant makes the laws of exponents valid: an atom has a negative
exponent only where it is nonzero, and a fractional one only where it is nonnegative.
`logic.normal` establishes that, and the arithmetic here preserves it.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from hashlib import blake2b
from math import comb
from operator import attrgetter
from typing import Final, TypeAlias
from weakref import WeakValueDictionary

from flint import fmpq

from boundcheck.logic.terms import Op, Sort, Term

Exponent: TypeAlias = int | Fraction

GROUP: Final = Op.ADD  # an atom that is its one argument, in brackets
PRIME: Final = Op.NUMBER  # an atom that is its one argument, an integer above 1

_EXPANDING: Final = frozenset({GROUP, PRIME, Op.ABS})  # whole powers of these are multiplied out
_op_of: Final = attrgetter("op")
_NOTHING: Final = fmpq(0)

MAX_PRODUCT_TERMS: Final = 1_000_000
MAX_NUMBER_BITS: Final = 100_000
_MAX_PRODUCT_BITS: Final = 4_000_000  # of all the coefficients together
_MAX_EXPANDED_EXPONENT: Final = 12
_MAX_EXPANDED_POWER: Final = 250  # above a cube, a power of a sum with more terms stays folded


class TooLarge(ArithmeticError):
    """A normal form would pass the limits on size."""


def _digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=7).digest())


@lru_cache(maxsize=1 << 12)
def _term_digest(term: Term) -> int:
    args = [_term_digest(arg) for arg in term.args]
    return _digest(f"{term.op} {term.name} {term.sort} {rational(term.value)} {args}")


class Atom:
    """`op` at `args`, or `term` itself where that is not looked into. Interned.

    `rank` depends on structure alone, so that every process orders atoms alike.
    """

    __slots__ = ("__weakref__", "args", "free", "name", "op", "poly", "rank", "sort", "term")

    def __init__(
        self, op: Op, args: tuple[Poly, ...], name: str, sort: Sort, term: Term | None
    ) -> None:
        self.op, self.args, self.name, self.sort, self.term = op, args, name, sort, term
        self.free: frozenset[Term] = (frozenset() if term is None else term.free).union(
            *(arg.free for arg in args)
        )
        parts = [arg.rank for arg in args] if term is None else [_term_digest(term)]
        self.rank = _digest(f"{op} {name} {sort} {parts}")
        self.poly: Poly = args[0] if op in (GROUP, PRIME) else power_product({self: 1})

    def __repr__(self) -> str:
        if self.term is not None:
            return repr(self.term)
        head = "" if self.op in (GROUP, PRIME) else self.name or self.op.value
        return f"{head}({', '.join(map(repr, self.args))})"


_atoms: Final[WeakValueDictionary[tuple[object, ...], Atom]] = WeakValueDictionary()


def atom(
    op: Op, *args: Poly, name: str = "", sort: Sort = Sort.REAL, term: Term | None = None
) -> Atom:
    key = (op, args, name, sort, term)
    if (found := _atoms.get(key)) is None:
        found = _atoms[key] = Atom(op, args, name, sort, term)
    return found


def group(poly: Poly) -> Atom:
    """An atom whose value is `poly`."""
    if len(poly.terms) == 1:
        ((only, coefficient),) = poly.terms.items()
        if coefficient == 1 and list(only.powers.values()) == [1]:
            return next(iter(only.powers))
    return atom(GROUP, poly)


class Monomial:
    """A product of powers of distinct atoms. Interned."""

    __slots__ = ("__weakref__", "_order", "free", "powers")

    def __init__(self, powers: tuple[tuple[Atom, Exponent], ...]) -> None:
        self.powers: Mapping[Atom, Exponent] = dict(powers)
        self.free: frozenset[Term] = frozenset[Term]().union(*[base.free for base, _ in powers])
        self._order: tuple[Exponent, list[tuple[int, Exponent]]] | None = None

    @property
    def degree(self) -> Exponent:
        return self.order[0]

    @property
    def order(self) -> tuple[Exponent, list[tuple[int, Exponent]]]:
        if self._order is None:
            powers = self.powers.items()
            degree = sum([power for base, power in powers if base.free])
            self._order = degree, [(base.rank, power) for base, power in powers]
        return self._order

    def __repr__(self) -> str:
        factors = (f"{base}" + f"^{power}" * (power != 1) for base, power in self.powers.items())
        return "*".join(factors) or "1"


_monomials: Final[WeakValueDictionary[object, Monomial]] = WeakValueDictionary()


def monomial(powers: Mapping[Atom, Exponent]) -> Monomial:
    """The monomial with exactly these powers; `power_product` also multiplies out."""
    key = tuple(
        sorted(
            [(base, p.numerator if p.denominator == 1 else p) for base, p in powers.items() if p],
            key=lambda pair: -pair[0].rank,
        )
    )
    if (found := _monomials.get(key)) is None:
        found = _monomials[key] = Monomial(key)
    return found


UNIT: Final = monomial({})


class Poly:
    """An immutable sum of monomials with nonzero rational coefficients."""

    __slots__ = ("_free", "_hash", "_negated", "_rank", "terms")

    def __init__(self, terms: Mapping[Monomial, fmpq]) -> None:
        self.terms = terms
        self._hash: int | None = None
        self._rank: int | None = None
        self._negated: Poly | None = None
        self._free: frozenset[Term] | None = None

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset([(part, c.p, c.q) for part, c in self.terms.items()]))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __repr__(self) -> str:
        return " + ".join(f"{c}*{part}" for part, c in self.terms.items()) or "0"

    @property
    def free(self) -> frozenset[Term]:
        if self._free is None:
            self._free = frozenset[Term]().union(*[part.free for part in self.terms])
        return self._free

    @property
    def rank(self) -> int:
        if self._rank is None:
            parts = (
                f"{c} {[(base.rank, str(rational(power))) for base, power in part.powers.items()]}"
                for part, c in self.terms.items()
            )
            self._rank = _digest(repr(sorted(parts)))
        return self._rank

    @property
    def atoms(self) -> list[Atom]:
        """The atoms of the monomials, without those nested in them."""
        return list(dict.fromkeys([base for part in self.terms for base in part.powers]))

    @property
    def constant(self) -> fmpq:
        return self.terms.get(UNIT, _NOTHING)

    @property
    def rational(self) -> fmpq | None:
        """The value, if this is a rational number."""
        return self.constant if len(self.terms) == (UNIT in self.terms) else None

    @property
    def lead(self) -> Monomial:
        if len(self.terms) == 1:
            return next(iter(self.terms))
        return max(self.terms, key=attrgetter("order"))

    def __add__(self, other: Poly | int | fmpq) -> Poly:
        return total([self, lift(other)])

    def __sub__(self, other: Poly | int | fmpq) -> Poly:
        return total([self, -lift(other)])

    def __rsub__(self, other: int | fmpq) -> Poly:
        return lift(other) - self

    def __neg__(self) -> Poly:
        if self._negated is None:
            self._negated = Poly({part: -c for part, c in self.terms.items()})
        return self._negated

    def __mul__(self, other: Poly | int | fmpq) -> Poly:
        if not isinstance(other, Poly):
            if other == 1:
                return self
            return Poly({part: c * other for part, c in self.terms.items()} if other else {})
        if len(self.terms) * len(other.terms) > MAX_PRODUCT_TERMS:
            raise TooLarge
        sums: dict[Monomial, fmpq] = {}
        for left, a in self.terms.items():
            for right, b in other.terms.items():
                product = _multiply(left, right)
                if isinstance(product, Monomial):
                    sums[product] = sums[product] + a * b if product in sums else a * b
                else:
                    for part, c in product.terms.items():
                        sums[part] = sums.get(part, 0) + a * b * c
        if sum(map(fmpq.height_bits, sums.values())) > _MAX_PRODUCT_BITS:
            raise TooLarge
        return Poly({part: c for part, c in sums.items() if c})

    def __pow__(self, exponent: int) -> Poly:
        """A power with a natural exponent."""
        if len(self.terms) > 1 or exponent < 2:
            return power_product({group(self): exponent}) if exponent != 1 else self
        if not self.terms:
            return self
        ((part, c),) = self.terms.items()
        if abs(c) != 1 and c.height_bits() * exponent > MAX_NUMBER_BITS:
            raise TooLarge
        scale = c ** (exponent % 2 if abs(c) == 1 else exponent)
        return power_product({base: p * exponent for base, p in part.powers.items()}) * scale


def lift(value: Poly | int | fmpq | Fraction) -> Poly:
    if isinstance(value, Poly):
        return value
    return Poly({UNIT: rational(value)} if value else {})


def rational(value: int | fmpq | Fraction) -> fmpq:
    return value if isinstance(value, fmpq) else fmpq(value.numerator, value.denominator)


def fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def single(part: Monomial, coefficient: fmpq | int = 1) -> Poly:
    return Poly({part: rational(coefficient)})


def total(polys: Iterable[Poly]) -> Poly:
    sums: dict[Monomial, fmpq] = {}
    for poly in polys:
        for part, c in poly.terms.items():
            sums[part] = sums[part] + c if part in sums else c
    return Poly({part: c for part, c in sums.items() if c})


def product(polys: Iterable[Poly]) -> Poly:
    result = None
    for poly in polys:
        result = poly if result is None else result * poly
    return ONE if result is None else result


ZERO: Final = lift(0)
ONE: Final = lift(1)


@lru_cache(maxsize=1 << 17)
def _multiply(left: Monomial, right: Monomial) -> Monomial | Poly:
    powers = dict(left.powers)
    for base, power in right.powers.items():
        powers[base] = powers.get(base, 0) + power
    if _EXPANDING.isdisjoint(map(_op_of, powers)):
        return monomial(powers)
    result = power_product(powers)
    return next(iter(result.terms)) if list(result.terms.values()) == [1] else result


def power_product(powers: Mapping[Atom, Exponent]) -> Poly:
    """A product of powers, with whole powers of primes and of sums multiplied out."""
    return _power_product(tuple(powers.items()))


@lru_cache(maxsize=1 << 14)
def _power_product(powers: tuple[tuple[Atom, Exponent], ...]) -> Poly:
    kept = dict(powers)
    factors = []
    for base, power in powers:
        if base.op not in _EXPANDING:
            continue
        whole = power // 1
        if base.op is PRIME and whole:
            prime = base.args[0].constant
            if abs(whole) * prime.height_bits() <= MAX_NUMBER_BITS:
                kept[base] -= whole
                factors.append(lift(prime**whole))
        elif base.op in (GROUP, Op.ABS) and whole > 0:
            whole -= whole % 2 if base.op is Op.ABS else 0
            size = len(base.args[0].terms)
            if 0 < whole <= 3 or (
                0 < whole <= _MAX_EXPANDED_EXPONENT
                and comb(size + whole - 1, whole) <= _MAX_EXPANDED_POWER
            ):
                kept[base] -= whole
                factors.append(_expand(base.args[0], whole))
    return product([single(monomial(kept)), *factors])


@lru_cache(maxsize=1 << 10)
def _expand(poly: Poly, exponent: int) -> Poly:
    return product([poly] * exponent)


def nested_atoms(*polys: Poly) -> list[Atom]:
    """Every atom at any depth, inner ones first."""
    found: dict[Atom, None] = {}

    def visit(poly: Poly) -> None:
        for part in poly.terms:
            for base in part.powers:
                if base not in found:
                    for arg in base.args:
                        visit(arg)
                    found[base] = None

    for poly in polys:
        visit(poly)
    return list(found)
