"""The document model that every reader produces.

Every `let`, `def` and `const` is already substituted in a `formula` or a `value`. A `written`
term keeps the author's notation, for display alone: there a `def` is an applied function, and a
`let` or a `const` is a variable. A `consts` field names the constants that its owner depends on,
directly or through other definitions.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import TypeAlias

from boundcheck.language.diagnostics import Diagnostic, Span
from boundcheck.logic.binders import for_all
from boundcheck.logic.goal import Hidden
from boundcheck.logic.hints import Hint
from boundcheck.logic.terms import Op, Term, join, substitute


class Kind(StrEnum):
    """A line's keyword."""

    ASSUME = "assume"
    CITE = "cite"
    UNCHECKED = "unchecked"
    HAVE = "have"
    SHOW = "show"
    ERRATUM = "erratum"
    USE = "use"


@dataclass(frozen=True, slots=True)
class Definition:
    """A `const`, a `def` or a `let`. Any parameters are free in `value`."""

    name: str
    parameters: tuple[Term, ...]
    value: Term
    written: Term
    span: Span
    consts: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Link:
    """One comparison of a chain, or a whole formula that is not a chain.

    `statement` is the text as typed, on one line and without comments. `label` is the `\\label`
    that a paper gives it. With `hidden`, the formula mentions a constant that is to be found. A
    budget says that the events cited above fail with no more than some probability in all.
    """

    formula: Term
    written: Term
    statement: str
    span: Span
    consts: frozenset[str] = frozenset()
    label: str = ""
    hidden: Hidden | None = None
    is_budget: bool = False


@dataclass(frozen=True, slots=True)
class Chance:
    """How likely a line's events are to fail: for `each` index, and in `total` by the union bound.

    `written` is the total in the author's notation, and `sound` says that no part is negative.
    """

    each: Term
    total: Term
    written: Term
    sound: Term
    consts: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Statement:
    """A line that states formulas. It means all of its links.

    `label` is the name before a colon, and `reason` is the quoted text of a `cite`, `unchecked`
    or `erratum`. Either may be empty. The hints are offered to every link.
    """

    kind: Kind
    links: tuple[Link, ...]
    span: Span
    text: str
    label: str = ""
    reason: str = ""
    hints: tuple[Hint, ...] = ()
    chance: Chance | None = None

    @property
    def formula(self) -> Term:
        return join(Op.AND, [link.formula for link in self.links])

    @property
    def consts(self) -> frozenset[str]:
        return frozenset[str]().union(*(link.consts for link in self.links))


@dataclass(frozen=True, slots=True)
class Use:
    """An application of the lemma `Document.lemma(lemma)`.

    `bindings` maps every variable of that lemma to a term of this one. It is applied for all
    values of the variables in `each` that meet their guards. With a `chance`, that lemma's events
    are cited in the lines just above this one. `written` has the terms in the author's notation.
    """

    lemma: str
    bindings: Mapping[Term, Term]
    span: Span
    text: str
    label: str = ""
    consts: frozenset[str] = frozenset()
    kind: Kind = Kind.USE
    each: tuple[tuple[Term, Term], ...] = ()
    chance: Chance | None = None
    written: "Use | None" = None

    def throughout(self, formula: Term) -> Term:
        """That a formula holds at every application."""
        for bound, guard in reversed(self.each):
            formula = for_all(bound, guard, formula)
        return formula

    def here(self, formula: Term) -> Term:
        """What a formula of the other lemma says in this one."""
        changed = {name: value for name, value in self.bindings.items() if value is not name}
        return self.throughout(substitute(formula, changed))


Line: TypeAlias = Statement | Use


@dataclass(frozen=True, slots=True)
class Example:
    """A closed term for every variable of a lemma. Nobody has checked it yet."""

    point: Mapping[Term, Term]
    span: Span


@dataclass(frozen=True, slots=True)
class Note:
    """Prose for reports. Its span places it among the lines."""

    text: str
    span: Span


@dataclass(frozen=True, slots=True, eq=False)
class Lemma:
    """A lemma, whose `assume` lines come before its other lines.

    One with `diagnostics` is incomplete and must not be checked. One without them uses only
    lemmas without them, and never in a cycle, though it may use one that stands below it.
    """

    name: str
    span: Span
    variables: tuple[Term, ...] = ()
    lines: tuple[Line, ...] = ()
    title: str = ""
    examples: tuple[Example, ...] = ()
    lets: tuple[Definition, ...] = ()
    notes: tuple[Note, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()


@dataclass(frozen=True, slots=True)
class Skipped:
    """A display of a paper, or one link of it, that is not checked."""

    span: Span
    label: str
    reason: str


@dataclass(frozen=True, eq=False)
class Document:
    """One input. `lemmas` are its own, and `imported` are those of the files that it imports.

    `consts` and `defs` include the imported ones, and `files` lists every file that was read.
    `diagnostics` holds every error in order, those of the lemmas and of imported files too.
    """

    path: str
    lemmas: tuple[Lemma, ...]
    imported: tuple[Lemma, ...] = ()
    consts: Mapping[str, Definition] = field(default_factory=dict)
    defs: Mapping[str, Definition] = field(default_factory=dict)
    diagnostics: tuple[Diagnostic, ...] = ()
    files: tuple[str, ...] = ()
    skipped: tuple[Skipped, ...] = ()

    def lemma(self, name: str) -> Lemma:
        """The own or imported lemma of this name."""
        return self._lemmas_by_name[name]

    @cached_property
    def _lemmas_by_name(self) -> Mapping[str, Lemma]:
        # A repeated name is an error in the later lemma, so the first one keeps it.
        return {lemma.name: lemma for lemma in reversed((*self.imported, *self.lemmas))}


@dataclass(frozen=True, slots=True)
class Reading:
    """How a lone formula or term was read.

    `reads` is `term` in ASCII, and `names` maps each name as typed to its spelling there.
    """

    term: Term
    reads: str
    names: Mapping[str, str]
