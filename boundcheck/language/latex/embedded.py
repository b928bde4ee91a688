"""LaTeX between `$` signs, among the tokens of plain text."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Final

from boundcheck.language import limits
from boundcheck.language.diagnostics import Diagnostic, InputError
from boundcheck.language.latex.formulas import parse_display
from boundcheck.language.latex.layout import lay_out
from boundcheck.language.latex.macros import Stream
from boundcheck.language.latex.naming import doubts
from boundcheck.language.latex.reader import Context
from boundcheck.language.latex.symbols import Notation, outermost
from boundcheck.language.latex.tex import Refusal, Tex, extent
from boundcheck.language.latex.tidy import tidy
from boundcheck.language.latex.vocabulary import DEFINES
from boundcheck.language.lines import names_introduced, values_introduced
from boundcheck.language.names import CONSTANTS
from boundcheck.language.source import Source
from boundcheck.language.syntax import Node
from boundcheck.language.tokens import DECLARATIONS, FILE_KEYWORDS, Category, Token, logical_lines

_BINDING: Final = ("substitute", "forall", "exists", "on", "int", "real")
_DEFINING: Final = ("let", "const", "def")


@dataclass(frozen=True, slots=True)
class Embedded:
    """Only in a `claim` do `for all x > 0` and `if x > 0` come to the same."""

    source: Source
    start: int
    end: int
    notation: Notation
    claim: bool = False
    fault: Refusal | None = None
    skip: int = 0  # tokens that are the name which the rest defines

    def tokens(self) -> list[Tex]:
        text = self.source.text[self.start : self.end]
        dollars = 2 if text.startswith("$$") else 1
        stream = Stream(text[dollars:-dollars], self.notation.macros, self.start + dollars)
        if tokens := tidy(iter(stream.expanded, None)):
            return tokens
        raise Refusal([Tex("", self.start, self.end)], "there is no formula here")

    def parse(self, is_value: Callable[[str], bool]) -> Node:
        node = self._read(Context(self.notation, is_value))
        node.start, node.end = self.start, self.end
        return node

    def names(self) -> list[Token]:
        return [
            Token(Category.NAME, use.name, "", *extent(use.tokens))
            for use in self._survey().uses
            if not use.applied and use.name not in CONSTANTS
        ]

    def doubts(self, names: Sequence[str]) -> list[Diagnostic]:
        found = doubts(self._survey(), names)
        return [refusal.placed_in(self.source).diagnostics[0] for refusal in found][:1]

    def _survey(self) -> Context:
        context = Context(self.notation)
        with suppress(InputError):  # `parse` will report it
            self._read(context)
        return context

    def _read(self, context: Context) -> Node:
        with self._errors_placed():
            if self.fault:
                raise self.fault
            tokens = self.tokens()[self.skip :]
            multline = r"\begin{multline" in self.source.text[self.start : self.end]
            display = lay_out(tokens, rows_run_on=multline, claim=self.claim)
            if display.keyword and display.universal and not self.claim:
                message = "only a whole `have` or `show` can be read with `for all` in it"
                raise Refusal([display.keyword], message, "write the quantifier outside the `$`")
            return parse_display(display, context)

    @contextmanager
    def _errors_placed(self) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            raise refusal.placed_in(self.source) from None
        except RecursionError:
            raise limits.too_deep(self.source.span(self.start, self.end)) from None


def bind_latex(source: Source, tokens: list[Token]) -> list[Token]:
    """The tokens of a whole source. A lemma sees the file's notation, and adds its own."""
    lines = list(logical_lines(tokens))
    shared, bound = Notation(), dict[int, list[Token]]()
    for at, line in enumerate(lines):
        if line[0].symbol in FILE_KEYWORDS:
            bound[at] = bind_line(source, line, shared)
    notation = shared.copy()
    for at, line in enumerate(lines):
        if line[0].symbol == "lemma":
            notation = shared.copy()
        if at not in bound:
            bound[at] = bind_line(source, line, notation)
    return [token for at in range(len(lines)) for token in bound[at]]


def bind_line(source: Source, line: Sequence[Token], notation: Notation) -> list[Token]:
    """Declarations add to the notation, and the other LaTeX will be read in it."""
    bound: list[Token] = []
    keyword, at = line[0].symbol, 0
    while at < len(line):
        token, at = line[at], at + 1
        if token.category is not Category.LATEX:
            bound.append(token)
            continue
        opens = keyword in ("have", "show", "erratum") and line[at - 2].symbol in (keyword, ":")
        bare = len(line) == 1 and source.name in ("<claim>", "<formula>")
        whole = bare or (opens and (at == len(line) or line[at].symbol == "by"))
        embedded = Embedded(source, token.start, token.end, notation, whole)
        try:
            if _wants_name(line, at - 1):
                alias = [each.text for each in line[at : at + 2] if each.category is Category.NAME]
                aliased = len(alias) == 2 and alias[0] == "as"
                bound += _declared(
                    embedded, token, alias[1] if aliased else "", keyword in _DEFINING
                )
                at += 2 * aliased
            else:
                bound.append(token._replace(latex=embedded))
        except Refusal as refusal:
            broken = Embedded(source, token.start, token.end, notation, fault=refusal)
            bound.append(token._replace(latex=broken))
    if keyword in (*DECLARATIONS, *_DEFINING):
        notation.sequences |= set(names_introduced(bound)) - values_introduced(bound)
    return bound


def _declared(embedded: Embedded, token: Token, alias: str, may_define: bool) -> list[Token]:
    """One name, several with commas between them, or a name with its definition."""
    tokens = embedded.tokens()
    commas = [at for at in outermost(tokens) if tokens[at].text == ","]
    if commas and alias:
        raise Refusal(tokens, "`as` gives a name to one quantity, and this is a list")
    equals = [at for at in outermost(tokens) if tokens[at].text in ("=", DEFINES)]
    if may_define and equals and 0 < equals[0] < len(tokens) - 1:
        name = embedded.notation.declare(tokens[: equals[0]])
        return [
            token._replace(category=Category.NAME, text=name),
            token._replace(category=Category.SYMBOL, text="=", symbol="="),
            token._replace(latex=replace(embedded, skip=equals[0] + 1)),
        ]
    names: list[Token] = []
    for before, end in zip([-1, *commas], [*commas, len(tokens)], strict=True):
        if not (part := tokens[before + 1 : end]):
            raise Refusal(tokens, "a name is missing from this list")
        name = embedded.notation.declare(part, alias)
        names.append(token._replace(category=Category.SYMBOL, text=",", symbol=","))
        names.append(token._replace(category=Category.NAME, text=name))
    return names[1:]


def _wants_name(line: Sequence[Token], at: int) -> bool:
    """Whether only a name can stand at this position, as in `example $\\nu^*$ = 1`."""
    keyword, before = line[0].symbol, line[at - 1].text if at else ""
    after = line[at + 1].symbol if at + 1 < len(line) else ""
    if keyword in DECLARATIONS or before in (*_DEFINING, *_BINDING):
        return True
    if keyword == "def":
        return all(token.symbol != "=" for token in line[:at])
    assigned = keyword in ("example", "use") and after == "=" and before in ("example", "(", ",")
    return assigned or after in ("from", "->")
