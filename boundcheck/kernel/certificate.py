"""Proofs as versioned JSON: a table of terms and a table of nodes, each after what it refers to."""

import re
from dataclasses import fields
from fractions import Fraction
from typing import Any, Final, get_args

from flint import fmpq

from boundcheck.kernel.errors import Rejected
from boundcheck.kernel.proofs import Cut, Part, Proof
from boundcheck.logic.polynomials import fraction, rational
from boundcheck.logic.terms import Op, Sort, Term, apply, make, number, subterms, variable

FORMAT: Final = 1
MAX_TERM_SIZE: Final = 10_000_000  # as if nothing were shared
_PROOFS: Final = get_args(Proof)
_KINDS: Final = {kind.__name__.lower(): kind for kind in (*_PROOFS, Part, Cut)}


class TermTable:
    """Numbers terms as they are met, so that a shared subterm is written once."""

    def __init__(self) -> None:
        self.rows: list[list[Any]] = []
        self._indices: dict[Term, int] = {}

    def index(self, term: Term) -> int:
        if term not in self._indices:
            for part in subterms(term):
                if part not in self._indices:
                    self._indices[part] = len(self.rows)
                    self.rows.append(self._row(part))
        return self._indices[term]

    def _row(self, term: Term) -> list[Any]:
        if term.op is Op.NUMBER:
            return [term.op.value, str(rational(term.value))]
        named = [term.name, term.sort.value] if term.op in (Op.VARIABLE, Op.APPLY) else []
        return [term.op.value, *named, *(self._indices[arg] for arg in term.args)]


def read_terms(rows: list[list[Any]]) -> dict[int, Term]:
    """The inverse of `TermTable`."""
    terms: dict[int, Term] = {}
    for index, (head, *rest) in enumerate(rows):
        match Op(head):
            case Op.NUMBER:
                terms[index] = number(_read_rational(*rest))
            case Op.VARIABLE:
                terms[index] = variable(str(rest[0]), Sort(rest[1]))
            case Op.APPLY:
                terms[index] = apply(str(rest[0]), [terms[i] for i in rest[2:]], Sort(rest[1]))
            case op:
                terms[index] = make(op, *(terms[i] for i in rest))
        if terms[index].size > MAX_TERM_SIZE:
            raise ValueError(f"a term has over {MAX_TERM_SIZE:,} symbols")
    return terms


def _read_rational(text: str) -> Fraction:
    # FLINT alone would skip spaces, and stop at a NUL.
    if not re.fullmatch(r"-?[0-9]+(/[0-9]+)?", text):
        raise ValueError(f"{text!r:.40} is not a rational")
    return fraction(fmpq(text))


def to_json(proof: Proof) -> dict[str, Any]:
    table = TermTable()
    nodes: list[dict[str, Any]] = []
    indices: dict[object, int] = {}

    def write(value: Any) -> Any:
        match value:
            case Term():
                return {"term": table.index(value)}
            case Fraction():
                return {"rational": str(rational(value))}
            case tuple():
                return [write(item) for item in value]
            case int() | str():
                return value
        if value not in indices:
            row = {field.name: write(getattr(value, field.name)) for field in fields(value)}
            indices[value] = len(nodes)
            nodes.append({"by": type(value).__name__.lower(), **row})
        return {"node": indices[value]}

    write(proof)
    return {"format": FORMAT, "terms": table.rows, "nodes": nodes}


def from_json(data: dict[str, Any]) -> Proof:
    """The proof that the data describes, still unchecked. Raises `Rejected` if there is none."""
    nodes: dict[int, Any] = {}

    def read(value: Any, annotation: str) -> Any:
        """The value, if it is of the kind that the field's annotation names."""
        match value:
            case list() if annotation.startswith("tuple["):
                return tuple(
                    read(item, annotation[len("tuple[") : -len(", ...]")]) for item in value
                )
            case {"term": index} if annotation == "Term":
                return terms[index]
            case {"rational": text} if annotation == "Fraction":
                return _read_rational(text)
            case {"node": index}:
                value = nodes[index]
        kind = "Proof" if isinstance(value, _PROOFS) else type(value).__name__
        if kind not in annotation.split(" | "):
            raise ValueError(f"a {kind} stands where a {annotation} should")
        return value

    try:
        if data["format"] != FORMAT:
            raise Rejected(f"this version reads certificate format {FORMAT}, not {data['format']}")
        terms = read_terms(data["terms"])
        for index, row in enumerate(data["nodes"]):
            kind = _KINDS[row["by"]]
            nodes[index] = kind(*(read(row[f.name], str(f.type)) for f in fields(kind)))
        proof: Proof = read({"node": len(nodes) - 1}, "Proof")
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise Rejected(f"the certificate is malformed: {error!r}") from error
    return proof
