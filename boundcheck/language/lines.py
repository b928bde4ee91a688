"""The syntax of a `.bound` file's lines, and their parser."""

from collections.abc import Callable
from typing import Final, NamedTuple, TypeAlias

from boundcheck.language.cursor import Cursor
from boundcheck.language.diagnostics import Diagnostic, InputError, Span, error
from boundcheck.language.document import Kind, Note
from boundcheck.language.expressions import ExpressionParser
from boundcheck.language.names import canonical, did_you_mean
from boundcheck.language.source import Source
from boundcheck.language.syntax import Name, Node
from boundcheck.language.tokens import LINE_KEYWORDS, Category, Token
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
    parameters: tuple[Name, ...]
    body: Node


class LemmaLine(NamedTuple):
    span: Span
    name: str
    title: str


class DeclarationLine(NamedTuple):
    sort: Sort
    names: tuple[Name, ...]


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


class UseLine(NamedTuple):
    span: Span
    text: str
    label: str
    lemma: Name
    arguments: tuple[Assignment, ...]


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
    if keyword in ("real", "int"):
        return tuple(token.text for token in tokens if token.category is Category.NAME)
    if keyword in ("const", "def", "let", "lemma"):
        return tuple(token.text for token in tokens[1:2])
    return ("log",) if keyword == "log" else ()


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
        self._own_names: set[str] = set()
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
            case "real" | "int":
                names = cursor.separated(self._name)
                cursor.finish("separate names with commas, and give ranges with `assume`")
                return DeclarationLine(Sort(keyword), names)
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

    def _definition(self, keyword: str) -> DefinitionLine:
        cursor, name = self._cursor, self._name()
        parameters: tuple[Name, ...] = ()
        if keyword == "def" and cursor.accept("("):
            parameters = cursor.separated(self._name)
            cursor.expect(")")
        self._own_names.update(parameter.name for parameter in parameters)
        cursor.expect("=", "only a `def` takes parameters" if cursor.next.symbol == "(" else "")
        return DefinitionLine(keyword, name, parameters, self._parser.expression())

    def _use(self) -> UseLine:
        cursor = self._cursor
        label, lemma = self._label(), self._lemma_name()
        arguments: tuple[Assignment, ...] = ()
        if cursor.accept("(") and not cursor.accept(")"):
            arguments = cursor.separated(self._assignment)
            cursor.expect(")")
        return UseLine(self._span, cursor.text(*self._extent), label, lemma, arguments)

    def statement(self, kind: Kind) -> StatementLine:
        cursor = self._cursor
        label, reason = self._label(), ""
        if kind in _WITH_REASON:
            if cursor.next.category is Category.NAME and cursor.peek(1).category is Category.STRING:
                label = cursor.take().text
            example = f'{kind} "{_WITH_REASON[kind]}": formula'
            reason = cursor.string(example)
            cursor.expect(":", f"write `{example}`")
        formulas = cursor.separated(self._parser.expression)
        hints = []
        while cursor.accept("by"):
            if kind not in (Kind.HAVE, Kind.SHOW):
                raise error(cursor.span(cursor.last), "only `have` and `show` take hints")
            hints.append(self._hint())
        self._finish()
        text = cursor.text(*self._extent)
        return StatementLine(self._span, text, kind, label, reason, formulas, tuple(hints))

    def _hint(self) -> HintClause:
        cursor, parser = self._cursor, self._parser
        word = cursor.take().symbol
        if word == "split":
            term = parser.term()
            cursor.expect("=", "write `by split x = 1`")
            return HintClause(word, (term, parser.term()))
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
        return name, self._parser.expression()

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
