"""SMT-LIB expressions to terms."""

import re
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Final, TypeAlias

from boundcheck.language import limits
from boundcheck.language.diagnostics import InputError, Span, error
from boundcheck.language.expressions import exact_number
from boundcheck.language.names import did_you_mean
from boundcheck.language.smtlib import theory
from boundcheck.language.smtlib.sexpressions import Atom, Expression, Group
from boundcheck.language.source import Source
from boundcheck.logic.terms import Sort, Term, number


@dataclass(frozen=True, slots=True)
class Declared:
    """A function of the script. Without a body it is unspecified."""

    parameters: tuple[str, ...]
    takes: tuple[Sort, ...]
    gives: Sort
    body: Expression | None = None


# The values of each local name, innermost last.
_Locals: TypeAlias = dict[str, list[Term]]
# A translation in progress yields each part that it needs, and is sent that part's term.
_Work: TypeAlias = Generator[tuple[Expression, _Locals], Term, Term]

_NUMERAL: Final = re.compile(r"(-?)([0-9]+(?:\.[0-9]*)?)")
_UNSUPPORTED_FORMS: Final = frozenset({"forall", "exists", "match", "lambda", "as", "_"})


class Translator:
    """`names` holds what the script has declared; `None` marks a declaration that failed."""

    def __init__(self, source: Source) -> None:
        self.names: dict[str, Term | Declared | None] = {}
        self.unspecified = theory.Unspecified()
        self._source = source
        self._calls: dict[tuple[str, tuple[Term, ...]], Term] = {}
        self._allowance = limits.EXPANSION + len(source.text)

    def span(self, expression: Expression) -> Span:
        return self._source.span(expression.start, expression.end)

    def require_new(self, name: Atom) -> None:
        if name.text in self.names:
            raise error(self.span(name), f"`{name.text}` is already declared", "rename one")

    def translate(self, expression: Expression, sort: Sort) -> Term:
        return self._of_sort(expression, self._run(expression, {}), sort)

    def try_body(self, body: Expression, parameters: dict[str, Term], sort: Sort) -> None:
        """Find the errors in a function's body, and keep none of its unspecified values."""
        kept = self.unspecified, self._calls
        self.unspecified, self._calls = theory.Unspecified(), {}
        try:
            term = self._run(body, {name: [value] for name, value in parameters.items()})
            self._of_sort(body, term, sort)
        finally:
            self.unspecified, self._calls = kept

    def _of_sort(self, expression: Expression, term: Term, sort: Sort) -> Term:
        if not theory.fits(term, sort):
            message = f"expected the sort {sort.title()}, but this is {term.sort.title()}"
            raise error(self.span(expression), message)
        return term

    def _run(self, expression: Expression, local: _Locals) -> Term:
        """Keeps its own stack, since scripts nest `let` thousands deep."""
        if isinstance(expression, Atom):
            return self._atom(expression, local)
        stack = [self._group(expression, local)]
        term: Term | None = None
        while stack:
            try:
                part, local = next(stack[-1]) if term is None else stack[-1].send(term)
            except StopIteration as finished:
                stack.pop()
                result: Term = finished.value
                term = result
                continue
            self._spend(1, expression)
            if isinstance(part, Atom):
                term = self._atom(part, local)
            else:
                stack.append(self._group(part, local))
                term = None
        return result

    def _spend(self, work: int, expression: Expression) -> None:
        self._allowance -= work
        if self._allowance < 0:
            raise limits.too_large(self.span(expression))

    def _atom(self, atom: Atom, local: _Locals) -> Term:
        is_symbol = atom.quoted or not atom.text[0].isdigit()
        if is_symbol and (values := local.get(atom.text)):
            return values[-1]
        if is_symbol and atom.text in self.names:
            if isinstance(found := self._declared(atom), Term):
                return found
            raise error(self.span(atom), f"`{atom.text}` is a function, and needs arguments")
        if not atom.quoted and (digits := _NUMERAL.fullmatch(atom.text)):
            size = exact_number(digits[2], self.span(atom))
            return number(-size if digits[1] else size)
        if atom.text in theory.CONSTANTS:
            return theory.CONSTANTS[atom.text]
        hint = did_you_mean(atom.text, self.names) or "declare it above with `declare-const`"
        raise error(self.span(atom), f"unknown or unsupported symbol `{atom.text[:40]}`", hint)

    def _declared(self, name: Atom) -> Term | Declared:
        if (found := self.names[name.text]) is None:
            raise InputError([])  # its declaration has been reported
        return found

    def _group(self, group: Group, local: _Locals) -> _Work:
        match group.items:
            case [Atom(text="let", quoted=False), Group(items=bindings), body]:
                return (yield from self._let(bindings, body, local))
            case [Atom(text="!", quoted=False), inner, *attributes]:
                term = yield inner, local
                self._annotate(term, attributes)
                return term
            case [Atom(text=form, quoted=False) as head, *_] if form in _UNSUPPORTED_FORMS:
                raise error(self.span(head), f"`{form}` is not supported")
            case [Atom() as head, *parts] if head.text != "let" or head.quoted:
                return (yield from self._application(head, parts, local))
            case [Group(items=[Atom(text="_"), Atom() as head, *_]), *_]:
                raise error(self.span(head), f"the indexed function `{head.text}` is not supported")
        raise error(self.span(group), "this is not a well-formed term")

    def _let(self, bindings: Sequence[Expression], body: Expression, local: _Locals) -> _Work:
        values: dict[str, Term] = {}
        for binding in bindings:
            match binding:
                case Group(items=[Atom(text=name), value]) if name not in values:
                    values[name] = yield value, local
                case _:
                    raise error(self.span(binding), "expected `(name value)`, with a new name")
        for name, term in values.items():
            local.setdefault(name, []).append(term)
        result = yield body, local
        for name in values:
            local[name].pop()
        return result

    def _annotate(self, term: Term, attributes: Sequence[Expression]) -> None:
        for key, name in pairwise(attributes):
            if isinstance(key, Atom) and key.text == ":named" and isinstance(name, Atom):
                self.require_new(name)
                self.names[name.text] = term

    def _application(self, head: Atom, parts: Sequence[Expression], local: _Locals) -> _Work:
        name = head.text
        if name not in self.names and name not in theory.FUNCTIONS:
            hint = did_you_mean(name, self.names)
            raise error(self.span(head), f"unknown or unsupported function `{name}`", hint)
        if name in ("and", "or", "+", "*") and name not in self.names:
            parts = _unnested(name, parts)
        args: list[Term] = []
        for part in parts:
            args.append((yield part, local))
        try:
            if name in self.names:
                term = yield from self._call(head, parts, tuple(args))
            else:
                term = theory.apply_function(name, args, self.unspecified)
        except theory.Misuse as fault:
            raise error(self.span(head), f"`{name}` {fault}") from None
        self._spend(len(term.args), head)
        return limits.within_limits(term, self.span(head))

    def _call(self, head: Atom, parts: Sequence[Expression], args: tuple[Term, ...]) -> _Work:
        function = self._declared(head)
        if isinstance(function, Term):
            raise theory.Misuse("is not a function")
        if len(args) != len(function.takes):
            raise theory.Misuse(f"takes {len(function.takes)}, not {len(args)}, arguments")
        for part, arg, sort in zip(parts, args, function.takes, strict=True):
            self._of_sort(part, arg, sort)
        if function.body is None:
            return self.unspecified.value(f"|{head.text}", args, function.gives)
        # The body is translated afresh, since what a division leaves open depends on the arguments.
        if (head.text, args) not in self._calls:
            local = {name: [arg] for name, arg in zip(function.parameters, args, strict=True)}
            self._calls[head.text, args] = yield function.body, local
        return self._calls[head.text, args]


def _unnested(function: str, parts: Sequence[Expression]) -> list[Expression]:
    """The arguments of an associative function, with those of its nested applications."""
    flat: list[Expression] = []
    stack = list(reversed(parts))
    while stack:
        match part := stack.pop():
            case Group(items=[Atom(text=name), *inner]) if name == function and inner:
                stack += reversed(inner)
            case _:
                flat.append(part)
    return flat
