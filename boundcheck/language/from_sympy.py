"""SymPy expressions to terms. SymPy is imported only with this module."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import reduce
from itertools import pairwise, starmap
from typing import Any, Final

import sympy

from boundcheck.language import limits
from boundcheck.language.connectives import choose, equivalent, exclusive
from boundcheck.language.diagnostics import InputError, Span, error
from boundcheck.language.elaboration import Namespace
from boundcheck.language.expressions import exact_number
from boundcheck.language.meanings import Variable
from boundcheck.logic.domains import requirements
from boundcheck.logic.terms import (
    FALSE,
    ONE,
    PI,
    TRUE,
    E,
    Op,
    Sort,
    Term,
    equal,
    join,
    make,
    number,
    variable,
)

_OPERATORS: Final[Mapping[type, Op]] = {
    sympy.exp: Op.EXP,
    sympy.log: Op.LN,
    sympy.Abs: Op.ABS,
    sympy.floor: Op.FLOOR,
    sympy.ceiling: Op.CEIL,
    sympy.sin: Op.SIN,
    sympy.cos: Op.COS,
    sympy.sinh: Op.SINH,
    sympy.cosh: Op.COSH,
    sympy.tanh: Op.TANH,
    sympy.factorial: Op.FACTORIAL,
    sympy.binomial: Op.BINOM,
    sympy.Max: Op.MAX,
    sympy.Min: Op.MIN,
    sympy.Lt: Op.LT,
    sympy.Le: Op.LE,
    sympy.Eq: Op.EQ,
    sympy.Ne: Op.NE,
    sympy.Ge: Op.GE,
    sympy.Gt: Op.GT,
    sympy.Not: Op.NOT,
    sympy.And: Op.AND,
    sympy.Or: Op.OR,
    sympy.Implies: Op.IMPLIES,
}
_CONSTANTS: Final = {sympy.E: E, sympy.pi: PI, sympy.true: TRUE, sympy.false: FALSE}
# Stronger assumptions stand first, and one that follows from those before it is left out.
_ASSUMPTIONS: Final[Mapping[str, Callable[[Term], Term]]] = {
    "zero": lambda x: equal(x, 0),
    "positive": lambda x: x > 0,
    "negative": lambda x: x < 0,
    "nonnegative": lambda x: x >= 0,
    "nonpositive": lambda x: x <= 0,
    "nonzero": lambda x: make(Op.NE, x, 0),
    "even": lambda x: equal(x, 2 * make(Op.FLOOR, x / 2)),
    "odd": lambda x: equal(x, 2 * make(Op.FLOOR, x / 2) + 1),
    "noninteger": lambda x: make(Op.NE, x, make(Op.FLOOR, x)),
}


def declare_symbols(
    objects: Mapping[str, object], namespace: Namespace, *, beside_text: bool
) -> list[tuple[Term, Span]]:
    """Declare the symbols of these labelled objects, and give the premises that they carry."""
    symbols: dict[str, Any] = {}
    premises: list[tuple[Term, Span]] = []
    for label, expression in objects.items():
        span = Span(label)
        _require_unevaluated(expression, span, may_be_true=label != "<claim>" and not beside_text)
        for symbol in _symbols(expression):
            if symbol.name not in symbols:
                symbols[symbol.name] = symbol
                integer = symbol.is_integer or symbol.name in namespace.names
                term = variable(symbol.name, Sort.INT if integer else Sort.REAL)
                namespace.names[symbol.name] = Variable(term, span)
                premises += [(premise, span) for premise in _premises(symbol, term, span)]
            elif symbols[symbol.name] != symbol:
                message = f"two different SymPy symbols are called `{symbol.name}`"
                raise error(span, message, "make the symbol once, or rename one")
    return premises


def _require_unevaluated(expression: object, span: Span, *, may_be_true: bool) -> None:
    """A true premise is harmless only if its symbols, with their assumptions, occur elsewhere."""
    if isinstance(expression, bool):
        hint = "`==` and `!=` compare expressions at once: write `sympy.Eq` or `sympy.Ne`"
        raise error(span, f"Python evaluated this to {expression} before it could be read", hint)
    if expression is sympy.false or (expression is sympy.true and not may_be_true):
        hint = "write it as a string, or as in `sympy.Le(a, b, evaluate=False)`"
        raise error(span, f"SymPy evaluated this to {expression} before it could be read", hint)
    if not isinstance(expression, sympy.Basic):
        message = f"expected a string or a SymPy formula, but got {type(expression).__name__}"
        raise error(span, message)


def _symbols(expression: Any) -> Iterator[Any]:
    """Unlike `free_symbols`, this takes a shared part once and needs no recursion."""
    seen, stack = set(), [expression]
    while stack:
        node = stack.pop()
        if id(node) not in seen and isinstance(node, sympy.Basic):
            seen.add(id(node))
            stack.extend(reversed(node.args))
            if isinstance(node, sympy.Symbol):
                yield node


def _premises(symbol: Any, term: Term, span: Span) -> Iterator[Term]:
    try:
        real = sympy.Symbol(symbol.name, **{"real": True} | symbol.assumptions0)
    except ValueError:  # its assumptions rule out a real number
        real = None
    if real is None or not real.is_real:
        raise error(span, f"the symbol `{symbol.name}` is not a real number")
    stated = {"real": True} | ({"integer": True} if real.is_integer else {})
    for name, premise in _ASSUMPTIONS.items():
        if real.assumptions0.get(name) and not sympy.Symbol("x", **stated).assumptions0.get(name):
            stated[name] = True
            yield premise(term)
    # To drop an assumption would let a witness break it.
    if lost := real.assumptions0.items() - sympy.Symbol("x", **stated).assumptions0.items():
        name, value = max(lost, key=lambda fact: (fact[1], fact[0]))
        message = f"the assumption `{name}={value}` on `{symbol.name}` is not supported"
        raise error(span, message, "remove it, and state a range as an assumption")


def translate(expression: object, label: str, namespace: Namespace) -> Term:
    """A formula, whose symbols `declare_symbols` has seen."""
    span = Span(label)
    formula = _Translation(namespace, span).visit(expression, 1)
    if formula.sort is not Sort.BOOL:
        hint = "compare it with something, as in `x >= 0`"
        raise error(span, "expected a formula, but this is a number", hint)
    return formula


class _Translation:
    def __init__(self, namespace: Namespace, span: Span) -> None:
        self._namespace = namespace
        self._span = span
        self._done: dict[int, Term] = {}

    def visit(self, node: Any, depth: int) -> Term:
        if depth > limits.TERM_DEPTH:
            raise limits.too_deep(self._span)
        if id(node) not in self._done:
            try:
                term = self._compound(node, depth + 1) if node.args else self._atom(node)
            except ValueError as fault:  # a number where a formula belongs, or the reverse
                raise error(self._span, f"in `{type(node).__name__}`: {fault}") from None
            self._done[id(node)] = limits.within_limits(term, self._span)
        return self._done[id(node)]

    def _atom(self, node: Any) -> Term:
        if node.is_Symbol and isinstance(found := self._namespace.names.get(node.name), Variable):
            return found.term
        if node.is_Rational:
            return number(Fraction(int(node.p), int(node.q)))
        if node.is_Float:
            size = exact_number(str(node).removeprefix("-"), self._span)
            return number(-size if node.is_negative else size)
        if node in _CONSTANTS:
            return _CONSTANTS[node]
        raise self._unsupported(str(node))

    def _compound(self, node: Any, depth: int) -> Term:
        kind = type(node)
        if kind is sympy.Piecewise:
            return self._piecewise(node, depth)
        if kind not in _OPERATORS and kind not in _BUILDERS:
            raise self._unsupported(kind.__name__)
        args = [self.visit(arg, depth) for arg in node.args]
        if kind is sympy.log and len(args) == 2:
            return make(Op.LN, args[0]) / make(Op.LN, args[1])
        if kind in (sympy.And, sympy.Or):
            # SymPy sorts the parts. Those that are defined everywhere go first, to guard the rest.
            args.sort(key=lambda part: len(requirements(part)))
        return make(_OPERATORS[kind], *args) if kind in _OPERATORS else _BUILDERS[kind](*args)

    def _piecewise(self, node: Any, depth: int) -> Term:
        *pieces, (last, always) = (piece.args for piece in node.args)
        if always is not sympy.true:
            hint = "end it with a piece `(value, True)`"
            raise error(self._span, "this `Piecewise` may have no value", hint)
        term = self.visit(last, depth)
        for value, condition in reversed(pieces):
            term = choose(self.visit(condition, depth), self.visit(value, depth), term)
        return term

    def _unsupported(self, name: str) -> InputError:
        # SymPy gives a reversed range a value of its own, so these would not mean the same.
        has_form = name in ("Sum", "Product")
        hint = f"write a string with `{name.lower()}(k from 1 to n: ...)`" if has_form else ""
        return error(self._span, f"SymPy's `{name}` is not supported", hint)


def _power(base: Term, exponent: Term) -> Term:
    if exponent.op is Op.NUMBER and exponent.value < 0:
        return 1 / (base if exponent.value == -1 else _power(base, number(-exponent.value)))
    return make(Op.SQRT, base) if exponent is number(Fraction(1, 2)) else base**exponent


def _product(*factors: Term) -> Term:
    """SymPy keeps -a/b as (-1)*a*b^-1. This writes it as a person would."""
    if factors[0].op is Op.NUMBER and factors[0].value < 0:
        size = [] if factors[0].value == -1 else [number(-factors[0].value)]
        return -_product(*size, *factors[1:])
    above: list[Term] = []
    below: list[Term] = []
    for factor in factors:
        if factor.op is Op.DIV and factor.args[0] is ONE:
            below.append(factor.args[1])
        else:
            above.append(factor)
    return join(Op.MUL, above) / join(Op.MUL, below) if below else join(Op.MUL, above)


def _modulo(top: Term, bottom: Term) -> Term:
    return top - bottom * make(Op.FLOOR, top / bottom)


_BUILDERS: Final[Mapping[type, Callable[..., Term]]] = {
    sympy.Add: lambda *parts: join(Op.ADD, parts),
    sympy.Mul: _product,
    sympy.Pow: _power,
    sympy.Mod: _modulo,
    sympy.UnevaluatedExpr: lambda *inner: inner[0],
    sympy.ITE: choose,
    sympy.Equivalent: lambda *parts: join(Op.AND, starmap(equivalent, pairwise(parts))),
    sympy.Xor: lambda *parts: reduce(exclusive, parts),
}
