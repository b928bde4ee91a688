"""Putting an author's abbreviations back into terms from which they were substituted away."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import Final

from boundcheck.language.document import Definition, Lemma, Statement, Use
from boundcheck.logic.binders import is_scalar
from boundcheck.logic.factoring import primitive
from boundcheck.logic.polynomials import TooLarge, fraction
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import (
    COMPARISONS,
    Op,
    Sort,
    Term,
    substitute,
    subterms,
    variable,
    with_args,
)
from boundcheck.report.derivation.tidy import shortest, tidy

_LEAST_SAVING: Final = 2  # symbols, without which a name is no help
_EXTREMES: Final = (Op.MAX, Op.MIN, Op.ABS)  # whose arguments the prover reorders
_WORTH_FACTORING: Final = 25


class Notation:
    """That of one lemma. `definitions` are its document's constants and functions."""

    def __init__(self, lemma: Lemma, definitions: Mapping[str, Definition]) -> None:
        self._definitions = {**definitions, **{let.name: let for let in lemma.lets}}
        self._declared = frozenset(lemma.variables)
        self.abbreviations = frozenset(map(variable, self._definitions))
        self._meanings: dict[Term, Term] = {}
        self._names: dict[Term, Term] = {}
        self._by_variables: dict[frozenset[Term], list[Term]] = defaultdict(list)
        for let in lemma.lets:
            self._learn(let.value, variable(let.name, let.value.sort))
        for let in lemma.lets:
            self.adopt(let.written, let.value)
        for line in lemma.lines:
            for link in line.links if isinstance(line, Statement) else ():
                self.adopt(link.written, link.formula)

    @property
    def key(self) -> object:
        """All that bears on how a term is spelled."""
        return [*self._names.items()], sorted(self._definitions)

    def adopt(self, written: Term, meaning: Term) -> bool:
        """Learn the abbreviations in a written term, if it does mean what it is said to."""
        try:
            if self._meaning(written) is not meaning:
                return False
        except ValueError:
            return False
        for part in subterms(written):
            if part.op is Op.APPLY and part.name in self._definitions:
                self._learn(self._meaning(part), part)
            elif part.op in _EXTREMES:
                self._learn(self._meaning(part), part, saving=0)
            elif part.op in COMPARISONS:
                for side in part.args:
                    if side.free & self._declared and side.size > 3:
                        self._learn(self._meaning(side), side, saving=0)
        return True

    def _learn(self, meaning: Term, written: Term, saving: int = _LEAST_SAVING) -> None:
        helps = meaning.size >= written.size + saving
        if helps and meaning.free <= self._declared and meaning not in self._names:
            self._names[meaning] = written
            if meaning.sort is not Sort.BOOL:
                self._by_variables[meaning.free].append(meaning)

    def _meaning(self, written: Term) -> Term:
        if written not in self._meanings:
            args = [self._meaning(arg) for arg in written.args]
            found = None if written in self._declared else self._definitions.get(written.name)
            self._meanings[written] = (
                with_args(written, args)
                if found is None
                else substitute(found.value, dict(zip(found.parameters, args, strict=True)))
            )
        return self._meanings[written]

    def spell(self, term: Term, scope: Scope | None = None) -> Term:
        """Tidied, with a name for each subterm that has its value wherever `scope` holds."""

        def fold(part: Term) -> Term | None:
            if part in self._names or scope is None or part.sort is Sort.BOOL or part.size < 3:
                return self._names.get(part)
            with suppress(TooLarge):
                if (named := self._named_multiple(part, scope)) is not None:
                    return named
            if part.op is Op.ADD and part.size >= _WORTH_FACTORING and is_scalar(part):
                factored = shortest(part, scope)
                if factored.op is not Op.ADD and factored.size < 0.7 * part.size:
                    return tidy(factored, self._names.get)
            return None

        return tidy(term, fold)

    def _named_multiple(self, term: Term, scope: Scope) -> Term | None:
        """A shorter way to write it, as a rational multiple of something that the author wrote."""
        for meaning in self._by_variables.get(term.free, ()):
            written = self._names[meaning]
            if written.size < term.size + (term.op in _EXTREMES):
                own, other = scope.normal(term), scope.normal(meaning)
                if own == other:
                    return written
                if own and other and 2 * written.size < term.size:
                    (scale, shape), (other_scale, other_shape) = primitive(own), primitive(other)
                    if shape == other_shape:
                        return tidy(fraction(scale / other_scale) * meaning, self._names.get)
        return None

    def restated(self, written: Term, meaning: Term, use: Use, used: Lemma) -> Term:
        """A conclusion of another lemma, with this one's terms for its variables."""
        with suppress(ValueError):
            for let in reversed(used.lets):
                if not let.parameters:
                    written = substitute(written, {variable(let.name, let.value.sort): let.written})
            for spell in (self.spell, self._folded):
                values = {name: spell(value) for name, value in use.bindings.items()}
                here = use.throughout(substitute(written, values))
                if self.adopt(here, meaning):
                    return here
        return self.spell(meaning)

    def _folded(self, term: Term) -> Term:
        found = self._names.get(term)
        return with_args(term, map(self._folded, term.args)) if found is None else found
