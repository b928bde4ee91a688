"""Formulas that stand in no file, where a name is real unless it is said to be an integer."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Final

from boundcheck.language.cursor import Cursor
from boundcheck.language.diagnostics import Diagnostic, InputError, Span, error
from boundcheck.language.document import Document, Kind, Lemma, Link, Reading, Statement
from boundcheck.language.elaboration import Namespace
from boundcheck.language.expressions import ExpressionParser
from boundcheck.language.lemmas import build_statement
from boundcheck.language.lines import parse_bare_statement
from boundcheck.language.meanings import Variable
from boundcheck.language.names import (
    CONSTANTS,
    FUNCTIONS,
    as_product,
    distinct_spellings,
)
from boundcheck.language.ranges import bound_names
from boundcheck.language.source import Source
from boundcheck.language.syntax import Name
from boundcheck.language.tokens import KEYWORDS, Category, Token, read_tokens
from boundcheck.logic.printing import show
from boundcheck.logic.terms import Sort, Term, substitute, variable

_LEADING: Final = ("induction", "on")


class _Text:
    def __init__(self, label: str, text: str) -> None:
        self.source = Source(label, text)
        self.tokens = read_tokens(self.source)

    def names(self) -> Iterator[Token]:
        """The variables. A name that only ever stands before `(` may be an unknown function."""
        tokens = self.tokens
        of_hints = {
            tokens[i + 1].text for i, t in enumerate(tokens[:-1]) if t.symbol == "substitute"
        }
        of_hints |= bound_names(tokens) | {"infinity"}
        of_hints |= {b.text for a, b in pairwise(tokens) if (a.symbol, b.text) == _LEADING}
        for position, token in enumerate(tokens, 1):
            called = position < len(tokens) and tokens[position].symbol == "("
            taken = token.text in CONSTANTS or token.text in FUNCTIONS or token.text in of_hints
            if token.category is Category.NAME and not called and not taken:
                yield token
            elif token.latex:
                yield from token.latex.names()

    def declare_names(self, namespace: Namespace) -> None:
        for token in self.names():
            if token.text not in namespace.names:
                span = self.source.span(token.start, token.end)
                namespace.names[token.text] = Variable(variable(token.text), span)


def read_claim(
    claim: object, assume: Iterable[object] = (), integers: Iterable[object] = ()
) -> Document:
    """One lemma, called `claim`. Each formula is a string or a SymPy object.

    Raises `InputError` with the errors of all the formulas.
    """
    parts = {f"<assumption {k}>": part for k, part in enumerate(_listed(assume), 1)}
    parts["<claim>"] = claim
    namespace = Namespace(Source("<claim>", ""))
    for name in _listed(integers):
        _declare_integer(str(name), namespace)
    texts = {label: _Text(label, part) for label, part in parts.items() if isinstance(part, str)}
    objects = {label: part for label, part in parts.items() if label not in texts}
    lines: list[Statement] = []
    if objects:
        from boundcheck.language.from_sympy import declare_symbols, translate

        carried = declare_symbols(objects, namespace, beside_text=bool(texts))
        lines += [_stated(Kind.ASSUME, premise, span) for premise, span in carried]
    for text in texts.values():
        text.declare_names(namespace)
    faults = [fault for text in texts.values() for fault in _doubtful_names(text, namespace)]
    for label, part in parts.items():
        kind = Kind.SHOW if label == "<claim>" else Kind.ASSUME
        try:
            if label in texts:
                lines.append(_typed(kind, texts[label], namespace))
            else:
                lines.append(_stated(kind, translate(part, label, namespace), Span(label)))
        except InputError as fault:
            faults += fault.diagnostics
    if faults:
        raise InputError(faults)
    variables = tuple(b.term for b in namespace.names.values() if isinstance(b, Variable))
    return Document("<claim>", (Lemma("claim", lines[-1].span, variables, tuple(lines)),))


def read_formula(text: str) -> Reading:
    """How a formula or a term is read. Raises `InputError`."""
    formula = _Text("<formula>", text)
    namespace = Namespace(formula.source)
    formula.declare_names(namespace)
    cursor = Cursor(formula.source, formula.tokens)
    node = ExpressionParser(cursor, namespace.names.__contains__).expression()
    cursor.finish()
    term = namespace.meaning(node).term
    if faults := list(_doubtful_names(formula, namespace)):
        raise InputError(faults)
    spellings = distinct_spellings(namespace.names, {*CONSTANTS, *FUNCTIONS, *KEYWORDS})
    plain = substitute(term, {variable(name): variable(to) for name, to in spellings.items()})
    names = {
        cursor.text(token.start, token.end): spellings[token.text]
        for outer in formula.tokens
        for token in (outer.latex.names() if outer.latex else [outer])
        if token.category is Category.NAME and token.text in spellings
    }
    return Reading(term, show(plain), names)


def _listed(items: Iterable[object]) -> Sequence[object]:
    """A lone string or SymPy object counts as a list of one."""
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]


def _declare_integer(names: str, namespace: Namespace) -> None:
    text = _Text("<integers>", names)
    cursor = Cursor(text.source, text.tokens)
    inner = namespace.inner(text.source)
    for token in cursor.separated(cursor.name):
        if token.text not in inner.names:
            inner.declare(Name(token.start, token.end, token.text), Sort.INT)
    cursor.finish()
    namespace.names.update(inner.names.maps[0])


def _doubtful_names(text: _Text, namespace: Namespace) -> Iterator[Diagnostic]:
    """With nothing declared, a pasted `αβ` beside α and β could be a third variable."""
    names = namespace.names
    for latex in filter(None, (token.latex for token in text.tokens)):
        yield from latex.doubts(list(names))
    for token in {token.text: token for token in text.tokens}.values():
        if token.category is not Category.NAME or token.text not in names:
            continue
        name, span = token.text, text.source.span(token.start, token.end)
        if name in CONSTANTS:
            message = f"`{name}` is ambiguous: it may mean the constant or the SymPy symbol"
            yield Diagnostic(span, message, "rename the symbol")
        elif not name.isascii() and (product := as_product(name, names.__contains__)):
            message = f"`{name}` is ambiguous: it may mean `{product}` or one name"
            yield Diagnostic(span, message, "write the product with `*`, or choose another name")


def _typed(kind: Kind, text: _Text, namespace: Namespace) -> Statement:
    inner = namespace.inner(text.source)
    if not text.tokens:
        raise error(text.source.span(0, 0), "expected a formula, but there is no text")
    line = parse_bare_statement(text.source, text.tokens, namespace.names.__contains__, kind)
    return build_statement(line, inner)


def _stated(kind: Kind, formula: Term, span: Span) -> Statement:
    text = show(formula)
    return Statement(kind, (Link(formula, formula, text, span),), span, text)
