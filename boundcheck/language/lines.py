"""The syntax of a `.bound` file's lines, and their parser."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Final, NamedTuple, TypeAlias

from boundcheck.language.constants import Clauses
from boundcheck.language.cursor import Cursor
from boundcheck.language.diagnostics import Diagnostic, InputError, Span, error
from boundcheck.language.document import Kind, Note
from boundcheck.language.expressions import ExpressionParser
from boundcheck.language.limits import TERM_SIZE, too_large
from boundcheck.language.names import canonical, did_you_mean
from boundcheck.language.ranges import bound_names, parse_bounds
from boundcheck.language.source import Source
from boundcheck.language.syntax import Binder, Bound, Declared, Name, Node, Table
from boundcheck.language.tokens import BRACKETS, DECLARATIONS, LINE_KEYWORDS, Category, Token
from boundcheck.logic.terms import Sort

Assignment: TypeAlias = tuple[Name, Node]


class ImportLine(NamedTuple):
    span: Span
    path: str


class LogBaseLine(NamedTuple):
    span: Span
    function: str


class DefinitionLine(NamedTuple):
    """A `const`, a `def` or a `let`."""

    keyword: str
    name: Name
    parameters: tuple[Declared, ...]
    body: Node


class LemmaLine(NamedTuple):
    span: Span
    name: str
    title: str


class DeclarationLine(NamedTuple):
    names: tuple[Declared, ...]


class HintClause(NamedTuple):
    word: str
    parts: tuple[Node, ...]


class StatementLine(NamedTuple):
    span: Span
    text: str
    kind: Kind
    label: str
    reason: str
    formulas: tuple[Node, ...]
    hints: tuple[HintClause, ...]
    probability: Node | None = None
    each: tuple[Bound, ...] = ()
    clauses: Clauses = Clauses()
    terms: str = ""  # the text of its probability and its range


class UseLine(NamedTuple):
    span: Span
    text: str
    label: str
    lemma: Name
    arguments: tuple[Assignment, ...]
    probability: Node | None = None
    each: tuple[Bound, ...] = ()


class ExampleLine(NamedTuple):
    span: Span
    values: tuple[Assignment, ...]


class BrokenLine(NamedTuple):
    """A line that could not be parsed, and the names that it was meant to introduce."""

    diagnostics: tuple[Diagnostic, ...]
    names: tuple[str, ...]


ParsedLine: TypeAlias = (
    ImportLine
    | LogBaseLine
    | DefinitionLine
    | LemmaLine
    | DeclarationLine
    | StatementLine
    | UseLine
    | ExampleLine
    | Note
    | BrokenLine
)

_LOGARITHMS: Final = {"2": "log2", "10": "log10", "e": "ln"}
_WITH_REASON: Final = {Kind.CITE: "source", Kind.UNCHECKED: "reason", Kind.ERRATUM: "what is wrong"}


def keyword_of(tokens: list[Token]) -> str:
    return tokens[0].symbol if tokens[0].symbol in LINE_KEYWORDS else ""


def names_introduced(tokens: list[Token]) -> tuple[str, ...]:
    """Found without parsing, so that even a broken line does not leave its names unknown."""
    keyword = keyword_of(tokens)
    if keyword in DECLARATIONS:
        return tuple(_outside_brackets(tokens))
    if keyword in ("const", "def", "let", "lemma"):
        return tuple(token.text for token in tokens[1:2])
    return ("log",) if keyword == "log" else ()


def _outside_brackets(tokens: list[Token]) -> Iterator[str]:
    depth = 0
    for token in tokens:
        depth += (token.symbol in BRACKETS) - (token.symbol in BRACKETS.values())
        if token.category is Category.NAME and not depth:
            yield token.text


def values_introduced(tokens: list[Token]) -> set[str]:
    """The names introduced that take no arguments."""
    if keyword_of(tokens) in DECLARATIONS:
        called = {a.text for a, b in pairwise(tokens) if b.symbol == "("}
    else:
        called = {tokens[1].text} if tokens[2:3] and tokens[2].symbol == "(" else set()
    return set(names_introduced(tokens)) - called


def parse_line(source: Source, tokens: list[Token], is_value: Callable[[str], bool]) -> ParsedLine:
    try:
        return _LineParser(source, tokens, is_value).parse(keyword_of(tokens))
    except InputError as fault:
        return BrokenLine(fault.diagnostics, names_introduced(tokens))


def parse_bare_statement(
    source: Source, tokens: list[Token], is_value: Callable[[str], bool], kind: Kind
) -> StatementLine:
    """A statement without its keyword. Raises `InputError`."""
    return _LineParser(source, tokens, is_value).statement(kind)


class _LineParser:
    def __init__(
        self, source: Source, tokens: list[Token], is_value: Callable[[str], bool]
    ) -> None:
        self._cursor = Cursor(source, tokens)
        self._extent = tokens[0].start, tokens[-1].end
        self._span = source.span(*self._extent)
        if len(tokens) > TERM_SIZE:
            raise too_large(self._span)
        each = next((k for k, token in enumerate(tokens) if token.symbol == "each"), len(tokens))
        self._own_names = bound_names(tokens[each:])  # they are bound before they are listed
        self._parser = ExpressionParser(
            self._cursor, lambda name: name in self._own_names or is_value(name)
        )

    def parse(self, keyword: str) -> ParsedLine:
        cursor = self._cursor
        if not keyword:
            hint = did_you_mean(cursor.next.text, LINE_KEYWORDS) or (
                "a line continues the one before only if it starts with an operator"
            )
            raise cursor.unexpected("a keyword such as `lemma`, `assume` or `show`", hint)
        cursor.take()
        line = self._after(keyword)
        self._finish()
        return line

    def _finish(self) -> None:
        another = self._cursor.next.symbol in LINE_KEYWORDS
        self._cursor.finish("start a new line here" if another else "")

    def _after(self, keyword: str) -> ParsedLine:
        cursor = self._cursor
        match keyword:
            case "import":
                return ImportLine(cursor.span(cursor.next), cursor.string('import "file.bound"'))
            case "log":
                return self._log_base()
            case "const" | "def" | "let":
                return self._definition(keyword)
            case "lemma":
                name = self._lemma_name()
                title = cursor.take().text if cursor.next.category is Category.STRING else ""
                cursor.accept(":")
                cursor.finish('a name is one word, and a title goes in quotes: `lemma a "Title"`')
                return LemmaLine(self._span, name.name, title)
            case _ if keyword in DECLARATIONS:
                names = cursor.separated(lambda: self._declared(keyword))
                cursor.finish("separate names with commas, and give ranges with `assume`")
                return DeclarationLine(names)
            case "example":
                return ExampleLine(self._span, cursor.separated(self._assignment))
            case "note":
                return Note(cursor.string('note "text"'), self._span)
            case "use":
                return self._use()
        return self.statement(Kind(keyword))

    def _log_base(self) -> LogBaseLine:
        self._cursor.take()
        if self._cursor.next.text not in _LOGARITHMS:
            raise self._cursor.unexpected("2, 10 or e", "for another base b, write `ln(x)/ln(b)`")
        return LogBaseLine(self._span, _LOGARITHMS[self._cursor.take().text])

    def _declared(self, kind: str) -> Declared:
        name = self._name()
        parameters = self._parameters(("real", "int")) if kind != "distribution" else ()
        return Declared(name.start, name.end, name.name, kind, parameters)

    def _parameters(self, kinds: tuple[str, ...]) -> tuple[Declared, ...]:
        cursor = self._cursor

        def parameter() -> Declared:
            typed = cursor.next.text in kinds and cursor.peek(1).category is Category.NAME
            kind, name = cursor.take().text if typed else "real", self._name()
            return Declared(name.start, name.end, name.name, kind)

        if not cursor.accept("("):
            return ()
        parameters = cursor.separated(parameter)
        cursor.expect(")")
        return parameters

    def _definition(self, keyword: str) -> DefinitionLine:
        cursor, name = self._cursor, self._name()
        kinds = ("real", "int", "event", "random", "distribution")
        parameters = self._parameters(kinds) if keyword != "const" else ()
        self._own_names.update(parameter.name for parameter in parameters)
        cursor.expect(
            "=", "only a `def` or a `let` takes parameters" if cursor.next.symbol == "(" else ""
        )
        return DefinitionLine(keyword, name, parameters, self._parser.expression())

    def _use(self) -> UseLine:
        cursor = self._cursor
        label, lemma = self._label(), self._lemma_name()
        arguments: tuple[Assignment, ...] = ()
        if cursor.accept("(") and not cursor.accept(")"):
            arguments = cursor.separated(self._assignment)
            cursor.expect(")")
        text = cursor.text(*self._extent)
        return UseLine(self._span, text, label, lemma, arguments, self._probability(), self._each())

    def _probability(self) -> Node | None:
        cursor = self._cursor
        if not cursor.accept("with"):
            return None
        cursor.take()
        if (cursor.next.text, cursor.peek(1).text) == ("at", "least"):
            cursor.take()
            cursor.take()
        return self._parser.term()

    def _each(self) -> tuple[Bound, ...]:
        if not self._cursor.accept("for"):
            return ()
        self._cursor.take()
        return parse_bounds(self._cursor, self._parser)

    def _constant(self) -> Name | None:
        """The name in `exists constant c:`."""
        cursor = self._cursor
        named = cursor.peek(2).category is Category.NAME
        if (cursor.next.symbol, cursor.peek(1).text) != ("exists", "constant") or not named:
            return None
        cursor.take()
        cursor.take()
        name = self._name()
        self._own_names.add(name.name)
        cursor.expect(":", "put `depending on` after the formula")
        return name

    def _clauses(self, clauses: Clauses) -> Clauses:
        cursor, parser = self._cursor, self._parser
        while True:
            if cursor.accept("when"):
                regime = (*clauses.regime, *cursor.separated(parser.expression))
                clauses = clauses._replace(regime=regime)
            elif cursor.accept("hiding"):
                hiding = (*clauses.hiding, *cursor.separated(parser.term))
                clauses = clauses._replace(hiding=hiding)
            elif cursor.accept("depending"):
                cursor.take()
                depends = (*clauses.depends, *cursor.separated(self._name))
                clauses = clauses._replace(depends=depends)
            else:
                return clauses

    def statement(self, kind: Kind) -> StatementLine:
        cursor = self._cursor
        label, reason = self._label(), ""
        if cursor.next.category is Category.NAME and cursor.peek(1).symbol == "with":
            label = cursor.take().text
        if kind in _WITH_REASON:
            if cursor.next.category is Category.NAME and cursor.peek(1).category is Category.STRING:
                label = cursor.take().text
            example = f'{kind} "{_WITH_REASON[kind]}": formula'
            reason = cursor.string(example)
        start = cursor.next
        probability = self._probability()
        each = self._each() if kind in (Kind.CITE, Kind.UNCHECKED) else ()
        terms = cursor.text(start.start, cursor.last.end) if probability or each else ""
        if probability and kind is Kind.ASSUME:
            hint = 'write `cite "source" with probability 1 - δ: formula`'
            raise error(cursor.span(start), "an assumption has no probability", hint)
        is_claim = kind in (Kind.HAVE, Kind.SHOW, Kind.ERRATUM)
        formulas: tuple[Node, ...] = ()
        clauses = Clauses()
        if not (probability and is_claim and cursor.next.symbol in ("", "by")):
            if kind in _WITH_REASON:
                cursor.expect(":", f"write `{example}`")
            elif probability:
                cursor.expect(":", f"write `{kind} with probability 1 - δ: formula`")
            name = self._constant() if is_claim else None
            if name:
                formulas = (self._parser.expression(),)
            else:
                formulas = cursor.separated(self._parser.expression)
            clauses = self._clauses(Clauses(name)) if is_claim else clauses
        hints = []
        while cursor.accept("by"):
            if kind not in (Kind.HAVE, Kind.SHOW):
                raise error(cursor.span(cursor.last), "only `have` and `show` take hints")
            if cursor.accept("constant"):
                clauses = clauses._replace(guess=self._parser.term())
            else:
                hints.append(self._hint())
        self._finish()
        text = cursor.text(*self._extent)
        return StatementLine(
            self._span,
            text,
            kind,
            label,
            reason,
            formulas,
            tuple(hints),
            probability,
            each,
            clauses,
            terms,
        )

    def _hint(self) -> HintClause:
        cursor, parser = self._cursor, self._parser
        word = cursor.take().symbol
        if word == "split":
            term = parser.term()
            cursor.expect("=", "write `by split x = 1`")
            return HintClause(word, (term, parser.term()))
        if word == "induction":
            if cursor.next.text != "on":
                raise cursor.unexpected("`on`", "write `by induction on n`")
            cursor.take()
            name = self._name()
            return HintClause(word, (name, parser.term()) if cursor.accept("from") else (name,))
        if word == "substitute":
            name, value = self._assignment()
            self._own_names.add(name.name)
            return HintClause(word, (name, value))
        return HintClause(word, cursor.separated(parser.expression))

    def _label(self) -> str:
        cursor = self._cursor
        if (
            cursor.next.category in (Category.NAME, Category.NUMBER)
            and cursor.peek(1).symbol == ":"
        ):
            label = cursor.take().text
            cursor.take()
            return label
        return ""

    def _assignment(self) -> Assignment:
        name = self._name()
        self._cursor.expect("=", "write `name = value`")
        return name, self._value()

    def _value(self) -> Node:
        """A formula or a term, or else `[1, 2]`, `x -> ...` or `(x, y) -> ...`."""
        cursor, first = self._cursor, self._cursor.next
        length = 1
        if first.symbol == "(":
            while (
                cursor.peek(length).category is Category.NAME or cursor.peek(length).symbol == ","
            ):
                length += 1
            length += 1
        if cursor.peek(length).symbol == "->":
            bracketed = cursor.accept("(")
            names = cursor.separated(self._name) if bracketed else (self._name(),)
            if bracketed:
                cursor.expect(")")
            cursor.expect("->")
            outer = len(self._parser.bound)
            self._parser.bound += [name.name for name in names]
            body = self._value()
            del self._parser.bound[outer:]
            bounds = tuple(Bound(name, Sort.REAL) for name in names)
            return Binder(first.start, cursor.last.end, "->", bounds, body)
        if first.symbol == "[" and self._is_table():
            cursor.take()
            entries = cursor.separated(self._parser.expression)
            cursor.expect("]")
            return Table(first.start, cursor.last.end, entries)
        return self._parser.expression()

    def _is_table(self) -> bool:
        """Whether the square bracket that comes next holds the whole of a value."""
        depth, length = 1, 1
        while depth and (token := self._cursor.peek(length)).category is not Category.END:
            depth += (token.symbol in BRACKETS) - (token.symbol in BRACKETS.values())
            length += 1
        return self._cursor.peek(length).symbol in ("", ",", ")")

    def _name(self) -> Name:
        token = self._cursor.name()
        return Name(token.start, token.end, token.text)

    def _lemma_name(self) -> Name:
        """Any one word, such as `12a` or `thm-3.1`."""
        cursor = self._cursor
        if not _in_word(cursor.next):
            raise cursor.unexpected("the lemma's name", 'write `lemma name "Title"`')
        first = cursor.take()
        while cursor.touching and _in_word(cursor.next):
            cursor.take()
        end = cursor.last.end
        return Name(first.start, end, canonical(cursor.text(first.start, end)))


def _in_word(token: Token) -> bool:
    first = token.text[:1]
    return token.category is not Category.STRING and (first.isalnum() or first in ("-", ".", "_"))
