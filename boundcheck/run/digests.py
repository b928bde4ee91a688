"""Names for terms and goals that depend on their content alone, and so last between runs."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import lru_cache
from hashlib import blake2b
from itertools import repeat
from typing import Final
from weakref import WeakKeyDictionary

from boundcheck.logic.terms import Term

_of_terms: Final[WeakKeyDictionary[Term, str]] = WeakKeyDictionary()


def digest(value: object) -> str:
    """Of a term or a plain value, or of tuples, mappings and dataclasses of them."""
    if isinstance(value, Term):
        return _of_terms.get(value) or _digest_term(value)
    if isinstance(value, tuple) and value and all(map(isinstance, value, repeat(Term))):
        return _digest_terms(value)
    if isinstance(value, tuple | list):
        return _hash(" ".join(map(digest, value)))
    if isinstance(value, Mapping):
        return _hash(" ".join(sorted(map(digest, value.items()))))
    if is_dataclass(value):
        return digest([type(value).__name__, *(getattr(value, f.name) for f in fields(value))])
    return _hash(repr(value))


@lru_cache(maxsize=64)
def _digest_terms(terms: tuple[Term, ...]) -> str:
    """The goals of a lemma share their variables and premises."""
    return digest(list(terms))


def _digest_term(term: Term) -> str:
    waiting = [term]
    while waiting:
        node = waiting[-1]
        if missing := [arg for arg in node.args if arg not in _of_terms]:
            waiting += missing
        elif waiting.pop() not in _of_terms:
            value = f"{node.value.numerator:x}/{node.value.denominator:x}"
            args = " ".join(_of_terms[arg] for arg in node.args)
            _of_terms[node] = _hash(f"{node.op} {node.sort} {node.name!r} {value} {args}")
    return _of_terms[term]


def _hash(text: str) -> str:
    return blake2b(text.encode(), digest_size=16).hexdigest()
