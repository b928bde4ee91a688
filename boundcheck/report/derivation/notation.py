"""Putting an author's abbreviations back into terms from which they were substituted away."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import chain
from typing import Final

from boundcheck.language.document import Definition, Lemma, Link, Statement
from boundcheck.language.restating import arguments_of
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
from boundcheck.run.digests import digest

_LEAST_SAVING: Final = 2  # symbols, without which a name is no help
_EXTREMES: Final = (Op.MAX, Op.MIN, Op.ABS)  # whose arguments the prover reorders
_WORTH_FACTORING: Final = 25
_MOST_CANDIDATES: Final = 50  # for a multiple, or a long lemma would take quadratic time


class Notation:
    """That of one lemma. `definitions` are its document's constants and functions.

    `quoted` are the formulas that it takes from other lemmas.
    """

    def __init__(
        self, lemma: Lemma, definitions: Mapping[str, Definition], quoted: Iterable[Link] = ()
    ) -> None:
        self._definitions = {**definitions, **{let.name: let for let in lemma.lets}}
        self._declared = frozenset(lemma.variables)
        self._meanings: dict[Term, Term] = {}
        self._names: dict[Term, Term] = {}
        self._by_variables: dict[frozenset[Term], list[Term]] = defaultdict(list)
        for let in lemma.lets:
            self._learn(let.value, variable(let.name, let.value.sort))
        for let in lemma.lets:
            self._adopt(let.written, let.value)
        for line in lemma.lines:
            for link in line.links if isinstance(line, Statement) else ():
                self._adopt(link.written, link.formula)
        for link in quoted:
            self._adopt(link.written, link.formula)

    @cached_property
    def abbreviations(self) -> frozenset[Term]:
        return frozenset(map(variable, self._definitions))

    @cached_property
    def key(self) -> str:
        """A digest of all that bears on how a term is spelled."""
        return digest([*chain(*self._names.items()), " ".join(sorted(self._definitions))])

    def _adopt(self, written: Term, meaning: Term) -> None:
        """Learn the abbreviations in a written term, if it does mean what it is said to."""
        try:
            if self._meaning(written) is not meaning:
                return
        except ValueError:
            return
        for part in subterms(written):
            if part.op is Op.APPLY and part.name in self._definitions:
                self._learn(self._meaning(part), part)
            elif part.op in _EXTREMES:
                self._learn(self._meaning(part), part, saving=0)
            elif part.op in COMPARISONS:
                for side in part.args:
                    if side.free & self._declared and side.size > 3:
                        self._learn(self._meaning(side), side, saving=0)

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
                else substitute(found.value, arguments_of(found, args))
            )
        return self._meanings[written]

    def shown(self, link: Link) -> Term:
        """Its written form, unless that could be mistaken for something that it does not mean."""
        with suppress(ValueError):
            if self._meaning(link.written) is link.formula:
                return link.written
        return self.spell(link.formula)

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
        for meaning in self._by_variables.get(term.free, [])[:_MOST_CANDIDATES]:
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
