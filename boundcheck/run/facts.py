"""Choosing the earlier steps to offer to the prover. Any choice is sound."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Final

from boundcheck.logic.terms import Op, Term, subterms

_MOST_FACTS: Final = 40
_LATEST_FACTS: Final = 10


class FactIndex:
    """All the facts while they are few; then the latest, and those most like the claim.

    Offering every fact to every step would make a long lemma take quadratic time.
    """

    def __init__(self) -> None:
        self._positions: dict[Term, int] = {}
        self._facts: list[Term] = []
        self._mentions: defaultdict[Term, list[int]] = defaultdict(list)

    def __contains__(self, formula: Term) -> bool:
        return formula in self._positions

    def add(self, fact: Term) -> None:
        if fact not in self._positions:
            self._positions[fact] = position = len(self._facts)
            self._facts.append(fact)
            for part in _parts(fact):
                self._mentions[part].append(position)

    def relevant_to(self, claim: Term) -> tuple[Term, ...]:
        if claim in self._positions:
            return (claim,)
        count = len(self._facts)
        if count <= _MOST_FACTS:
            return tuple(self._facts)
        scores: Counter[int] = Counter()
        for part in _parts(claim):
            mentions = self._mentions.get(part, [])
            for position in mentions[-_MOST_FACTS:]:
                scores[position] += count // len(mentions)  # a rare subterm says more
        chosen = set(range(count - _LATEST_FACTS, count))
        for position, _ in scores.most_common(_MOST_FACTS):
            if len(chosen) < _MOST_FACTS:
                chosen.add(position)
        return tuple(self._facts[position] for position in sorted(chosen))


def _parts(formula: Term) -> Iterator[Term]:
    return (part for part in subterms(formula) if part.op is not Op.NUMBER)
