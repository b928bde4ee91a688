"""Proofs as versioned JSON: a table of terms and a table of nodes, each after what it refers to."""

import re
from collections.abc import Mapping
from dataclasses import fields
from fractions import Fraction
from functools import lru_cache
from typing import Any, Final, get_args

from flint import fmpq

from boundcheck.kernel.errors import Rejected
from boundcheck.kernel.proofs import Cut, Part, Proof
from boundcheck.logic.polynomials import fraction, rational
from boundcheck.logic.terms import Op, Sort, Term, apply, number, operation, variable

FORMAT: Final = 1
MAX_TERM_SIZE: Final = 10_000_000  # as if nothing were shared
_PROOFS: Final = get_args(Proof)
_KINDS: Final = {kind.__name__.lower(): kind for kind in (*_PROOFS, Part, Cut)}
_FIELDS: Final = {
    name: [(field.name, str(field.type)) for field in fields(kind)] for name, kind in _KINDS.items()
}
_SORTS: Final = {sort.value: sort for sort in Sort}
_OPERATORS: Final = {op.value: op for op in Op if op not in (Op.NUMBER, Op.VARIABLE, Op.APPLY)}


class TermTable:
    """Numbers terms as they are met, so that a shared subterm is written once."""

    def __init__(self) -> None:
        self.rows: list[list[Any]] = []
        self._indices: dict[Term, int] = {}

    def index(self, term: Term) -> int:
        indices, waiting = self._indices, [term]
        while waiting:
            if (part := waiting.pop()) in indices:
                continue
            if missing := [arg for arg in reversed(part.args) if arg not in indices]:
                waiting += [part, *missing]
            else:
                indices[part] = len(self.rows)
                self.rows.append(self._row(part))
        return indices[term]

    def _row(self, term: Term) -> list[Any]:
        if term.op is Op.NUMBER:
            return [term.op.value, str(rational(term.value))]
        named = [term.name, term.sort.value] if term.op in (Op.VARIABLE, Op.APPLY) else []
        return [term.op.value, *named, *(self._indices[arg] for arg in term.args)]


def read_terms(rows: list[list[Any]]) -> dict[int, Term]:
    """The inverse of `TermTable`."""
    terms: dict[int, Term] = {}
    earlier = terms.__getitem__
    for index, row in enumerate(rows):
        if (op := _OPERATORS.get(row[0])) is not None:
            term = operation(op, tuple(map(earlier, row[1:])))
        elif row[0] == "apply":
            term = apply(str(row[1]), map(earlier, row[3:]), _SORTS[row[2]])
        else:
            term = _read_leaf(*row)
        if term.size > MAX_TERM_SIZE:
            raise ValueError(f"a term has over {MAX_TERM_SIZE:,} symbols")
        terms[index] = term
    return terms


@lru_cache(maxsize=1 << 12, typed=True)
def _read_leaf(head: str, *rest: str) -> Term:
    if Op(head) is Op.NUMBER:
        return number(_read_rational(*rest))
    return variable(str(rest[0]), Sort(rest[1]))


def _read_rational(text: str) -> Fraction:
    # FLINT alone would skip spaces, and stop at a NUL.
    if not re.fullmatch(r"-?[0-9]+(/[0-9]+)?", text):
        raise ValueError(f"{text!r:.40} is not a rational")
    return fraction(fmpq(text))


def write_nodes(proof: Proof, table: TermTable) -> list[dict[str, Any]]:
    """The proof's nodes, the root last. Several proofs may share a table of terms."""
    nodes: list[dict[str, Any]] = []
    indices: dict[object, int] = {}

    def write(value: Any) -> Any:
        if isinstance(value, Term):
            return {"term": table.index(value)}
        if isinstance(value, tuple):
            return [write(item) for item in value]
        if isinstance(value, int | str):
            return value
        if isinstance(value, Fraction):
            return {"rational": str(rational(value))}
        if value not in indices:
            kind = type(value).__name__.lower()
            row = {name: write(getattr(value, name)) for name, _ in _FIELDS[kind]}
            indices[value] = len(nodes)
            nodes.append({"by": kind, **row})
        return {"node": indices[value]}

    write(proof)
    return nodes


def read_nodes(rows: list[dict[str, Any]], terms: Mapping[int, Term]) -> Proof:
    """The proof that the rows describe, still unchecked. Malformed rows may raise anything."""
    nodes: dict[int, Any] = {}

    def read(value: Any, annotation: str) -> Any:
        """The value, if it is of the kind that the field's annotation names."""
        if annotation == "Term":
            return terms[value["term"]]
        if annotation == "Fraction":
            return _read_rational(value["rational"])
        if annotation.startswith("tuple[") and isinstance(value, list):
            return tuple([read(item, annotation[len("tuple[") : -len(", ...]")]) for item in value])
        if isinstance(value, dict):
            value = nodes[value["node"]]
        kind = "Proof" if isinstance(value, _PROOFS) else type(value).__name__
        if kind not in annotation.split(" | "):
            raise ValueError(f"a {kind} stands where a {annotation} should")
        return value

    for index, row in enumerate(rows):
        values = [read(row[name], annotation) for name, annotation in _FIELDS[row["by"]]]
        nodes[index] = _shared(row["by"], *values)
    proof: Proof = read({"node": len(nodes) - 1}, "Proof")
    return proof


@lru_cache(maxsize=1 << 14, typed=True)
def _shared(kind: str, *values: Any) -> object:
    """Equal nodes are mostly one object, so that a proof which many points carry is known again."""
    return _KINDS[kind](*values)


def to_json(proof: Proof) -> dict[str, Any]:
    table = TermTable()
    nodes = write_nodes(proof, table)
    return {"format": FORMAT, "terms": table.rows, "nodes": nodes}


def from_json(data: dict[str, Any]) -> Proof:
    """The proof that the data describes, still unchecked. Raises `Rejected` if there is none."""
    try:
        if data["format"] != FORMAT:
            raise Rejected(f"this version reads certificate format {FORMAT}, not {data['format']}")
        return read_nodes(data["nodes"], read_terms(data["terms"]))
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise Rejected(f"the certificate is malformed: {error!r}") from error
