"""Coq source: statements in ordinary notation, and terms and proofs as the checker's data."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any, Final

from flint import fmpz

from boundcheck.export.coq.facts import Fact, Hypothesis, Law
from boundcheck.export.coq.syntax import BINARY, UNARY, lowered
from boundcheck.language.diagnostics import printable
from boundcheck.logic.terms import COMPARISONS, Op, Term

_FUNCTIONS: Final = {Op.ABS: "Rabs", Op.MAX: "Rmax", Op.MIN: "Rmin"}
_CONSTANTS: Final = {Op.E: "(exp 1)", Op.PI: "PI", Op.TRUE: "True", Op.FALSE: "False"}
# Coq's levels: the lower binds the tighter.
_INFIX: Final = {
    Op.POW: ("**", 30),
    Op.MUL: ("*", 40),
    Op.DIV: ("/", 40),
    Op.ADD: ("+", 50),
    **{op: ("<>" if op is Op.NE else op.value, 70) for op in COMPARISONS},
    Op.AND: ("/\\", 80),
    Op.OR: ("\\/", 85),
    Op.IMPLIES: ("->", 99),
}
_GROUP_RIGHT: Final = (Op.AND, Op.OR, Op.IMPLIES)
_CONSTRUCTORS: Final = {
    **{op: f"F1 {op.name.title()}" for op in UNARY},
    **{op: f"F2 {op.name.title()}" for op in BINARY},
    **{op: f"Cmp {op.name.title()}" for op in COMPARISONS},
    Op.TRUE: "Top",
    Op.FALSE: "Bottom",
    Op.IMPLIES: "Imp",
}
_INLINE_SIZE: Final = 6
# Words that a variable may not be called, since a statement or its proof needs them.
RESERVED: Final = re.findall(
    r"\w+",
    """as at by cofix else end exists exists2 fix for forall fun if in let match return then using
    where with mod IF Prop SProp Set Type Axiom CoFixpoint Definition Fixpoint Hypothesis Parameter
    Theorem Variable R PI True False exp ln sqrt sin cos sinh cosh tanh log2 log10 floor ceil
    factorial binom Rabs Rmax Rmin valid values""",
)


def comment(text: str) -> str:
    """Coq reads nested comments and strings inside a comment, so those marks are broken up."""
    safe = printable(text).replace('"', "'").replace("(*", "( *").replace("*)", "* )")
    return f"(* {safe} *)"


def _digits(value: int) -> str:
    text = str(fmpz(value))  # Python refuses to print very long integers
    return f"({text})" if value < 0 else text


def notation(term: Term, names: Mapping[Term, str], level: int = 98) -> str:
    text, own = _notation(term, names)
    return text if own <= level else f"({text})"


def _notation(term: Term, names: Mapping[Term, str]) -> tuple[str, int]:
    op, args = term.op, term.args
    if op is Op.NUMBER:
        top, bottom = map(_digits, term.value.as_integer_ratio())
        return (top, 0) if bottom == "1" else (f"{top} / {bottom}", 40)
    if not args:
        return names[term] if op is Op.VARIABLE else _CONSTANTS[op], 0
    if op in (Op.NEG, Op.NOT):
        # Coq would read -3 as one numeral, and not as the opposite of 3.
        inner = notation(args[0], names, -1 if args[0].op is Op.NUMBER else 10)
        return (f"- {inner}", 49) if op is Op.NEG else (f"~ {inner}", 75)
    if op not in _INFIX:
        head, (first, *rest) = _FUNCTIONS.get(op, op.value), [notation(a, names, 0) for a in args]
        for inner in rest[:-1]:
            first = f"({head} {first} {inner})"
        return " ".join([head, first, *rest[-1:]]), 10
    symbol, level = _INFIX[op]
    loose = len(args) - 1 if op in _GROUP_RIGHT else 0 if level in (40, 50) else None
    parts = []
    for position, arg in enumerate(args):
        subtracts = op is Op.ADD and position > 0 and arg.op is Op.NEG
        parts += ["-" if subtracts else symbol] if position else []
        inner_level = level if position == loose else level - 2
        parts.append(notation(arg.args[0] if subtracts else arg, names, inner_level))
    return " ".join(parts), level


class Data:
    """Writes the checker's data for one module. Large terms get definitions, and are shared."""

    def __init__(self, variables: Sequence[Term] = (), prefix: str = "t") -> None:
        self._names = {name: f"(Var {index})" for index, name in enumerate(variables)}
        self._prefix = prefix
        self.definitions: list[str] = []

    def law(self, law: Law) -> str:
        conditions = "; ".join(self.term(lowered(condition)) for condition in law.conditions)
        return f"Law [{conditions}] {self.term(lowered(law.conclusion))}"

    def term(self, term: Term) -> str:
        if term not in self._names:
            text = self._constructed(term)
            if term.size > _INLINE_SIZE and self._prefix:
                name = f"{self._prefix}'{len(self._names)}"
                self.definitions.append(f"Local Definition {name} := {text}.")
                text = name
            self._names[term] = text
        return self._names[term]

    def _constructed(self, term: Term) -> str:
        if term.op is Op.NUMBER:
            return _number(term.value)
        if term.op is Op.VARIABLE:
            return f"(Var {int(term.name.removeprefix('$'))})"
        head, args = _CONSTRUCTORS.get(term.op, term.op.name.title()), [*map(self.term, term.args)]
        if len(args) < 2:
            return f"({head} {args[0]})" if args else head
        if term.op in _GROUP_RIGHT:
            return reduce(lambda right, left: f"({head} {left} {right})", reversed(args))
        return reduce(lambda left, right: f"({head} {left} {right})", args)

    def proof(self, fact: Fact, hypotheses: Sequence[Hypothesis]) -> str:
        return _Proof(self, fact, hypotheses).block(None, fact)


def _number(value: Fraction) -> str:
    top, bottom = (f"(Num {_digits(part)})" for part in value.as_integer_ratio())
    return top if value.denominator == 1 else f"(Div {top} {bottom})"


def nodes(root: Fact) -> Iterator[Fact]:
    """Each node, once for each reference to it."""
    seen, pending = set(), [root]
    while pending:
        yield (fact := pending.pop())
        if fact not in seen:
            seen.add(fact)
            pending += [arg for arg in fact.args if isinstance(arg, Fact)]


class _Proof:
    """A part that is used twice is proved once, just inside the last hypothesis that it needs."""

    def __init__(self, data: Data, root: Fact, hypotheses: Sequence[Hypothesis]) -> None:
        self._data, self._outer, self._uses = data, set(hypotheses), Counter(nodes(root))
        self._labels: dict[object, int] = {each: at for at, each in enumerate(hypotheses, 1)}
        self._shared: defaultdict[Hypothesis | None, list[str]] = defaultdict(list)

    def block(self, hypothesis: Hypothesis | None, fact: Fact) -> str:
        body, shared = self._node(fact), self._shared.pop(hypothesis, [])
        return "".join(shared) + body + ")" * len(shared)

    def _label(self, owner: object) -> int:
        return self._labels.setdefault(owner, len(self._labels) + 1)

    def _node(self, fact: Fact) -> str:
        if fact in self._labels:
            return f"(Fact {self._labels[fact]})"
        if not fact.args:
            return fact.rule
        if fact.rule == "Cases":
            disjunction, first, left, second, right = fact.args
            label = self._label(first), self._label(second)
            parts = [self._node(disjunction), str(label[0]), self.block(first, left)]
            parts += [str(label[1]), self.block(second, right)]
        else:
            parts = [self._argument(arg) for arg in fact.args]
        text = f"({fact.rule} {' '.join(parts)})"
        if self._uses[fact] == 1 or fact.rule == "Fact":
            return text
        last = max(fact.hypotheses - self._outer, key=lambda each: each.serial, default=None)
        self._shared[last].append(f"(Have {self._label(fact)} {text}\n  ")
        return self._node(fact)

    def _argument(self, arg: Any) -> str:
        match arg:
            case Fact():
                return self._node(arg)
            case Term():
                return self._data.term(arg)
            case Hypothesis():
                return str(self._labels[arg])
            case Law():
                return arg.name
            case tuple():
                return f"[{'; '.join(map(self._data.term, arg))}]"
        return _digits(arg)
