"""Putting an author's abbreviations back into terms from which they were substituted away."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import Final

from boundcheck.language.document import Definition, Lemma, Statement, Use
from boundcheck.logic.polynomials import TooLarge
from boundcheck.logic.scope import Scope
from boundcheck.logic.terms import Op, Sort, Term, substitute, subterms, variable, with_args
from boundcheck.report.derivation.tidy import tidy

_LEAST_SAVING: Final = 2  # symbols, without which a name is no help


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
        return True

    def _learn(self, meaning: Term, written: Term) -> None:
        helps = meaning.size >= written.size + _LEAST_SAVING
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
            if part in self._names or scope is None or part.sort is Sort.BOOL or part.size < 5:
                return self._names.get(part)
            for meaning in self._by_variables.get(part.free, ()):
                written = self._names[meaning]
                with suppress(TooLarge):
                    if written.size < part.size and scope.normal(meaning) == scope.normal(part):
                        return written
            return None

        return tidy(term, fold)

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
