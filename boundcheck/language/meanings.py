"""What a name or a piece of syntax stands for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Final, NamedTuple, TypeAlias

from boundcheck.language import limits
from boundcheck.language.diagnostics import Diagnostic, Span
from boundcheck.language.document import Definition
from boundcheck.logic.binders import OUTCOME
from boundcheck.logic.terms import Term, applied, substitute

_NO_CONSTS: Final = frozenset[str]()


class Meaning(NamedTuple):
    """A term, the same in the author's notation, and the constants that it depends on."""

    term: Term
    written: Term
    consts: frozenset[str] = _NO_CONSTS

    @staticmethod
    def plain(term: Term) -> Meaning:
        return Meaning(term, term)


def combined(build: Callable[..., Term], *parts: Meaning) -> Meaning:
    """Build the same thing from the parts' terms and from their written forms."""
    terms, written = [part.term for part in parts], [part.written for part in parts]
    term = build(*terms)
    return Meaning(term, term if written == terms else build(*written), consts_of(parts))


@dataclass(frozen=True, slots=True)
class Variable:
    """A declared name. One that is `random` takes the outcome after any `parameters`."""

    term: Term
    span: Span
    parameters: tuple[Term, ...] = ()
    random: bool = False

    def at(self, args: Sequence[Term]) -> Term:
        return applied(self.term, [*args, *[OUTCOME] * self.random])


@dataclass(frozen=True, slots=True)
class Spoiled:
    """A name whose definition has an error."""

    span: Span


class Consequence(Diagnostic):
    """An error that only follows from another. It is reported if nothing else explains a fault."""

    __slots__ = ()


Binding: TypeAlias = Variable | Definition | Spoiled


@dataclass(slots=True)
class Expansions:
    """The applications of definitions in one document, which share one limit."""

    done: dict[tuple[Term, ...], Term] = field(default_factory=dict)
    copied: int = 0

    def apply(self, definition: Definition, args: Sequence[Term], span: Span) -> Term:
        key = (definition.value, *definition.parameters, *args)
        if key not in self.done:
            self.copied += definition.value.size
            if self.copied > limits.EXPANSION:
                raise limits.too_large(span)
            values = dict(zip(definition.parameters, args, strict=True))
            self.done[key] = substitute(definition.value, values)
        return self.done[key]


def causes(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    return [diagnostic for diagnostic in diagnostics if not isinstance(diagnostic, Consequence)]


def consts_of(meanings: Iterable[Meaning]) -> frozenset[str]:
    return _NO_CONSTS.union(*[meaning.consts for meaning in meanings])
