"""Each link of each display becomes a line of a lemma, or is listed as skipped."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Final

from boundcheck.language.diagnostics import Diagnostic, Span
from boundcheck.language.document import Skipped
from boundcheck.language.latex.directives import SKIP, Directive
from boundcheck.language.latex.displays import DisplayedLink, label_of, links_of
from boundcheck.language.latex.passages import Passages
from boundcheck.language.latex.reader import Context, Use
from boundcheck.language.latex.scanner import Shown
from boundcheck.language.latex.terms import parse_term
from boundcheck.language.latex.tex import Ambiguity, Refusal, Tex, quoted
from boundcheck.language.latex.vocabulary import DEFINED_AS, DEFINES
from boundcheck.language.lines import BrokenLine, DefinitionLine, StatementLine, parse_line
from boundcheck.language.names import CONSTANTS
from boundcheck.language.source import Source
from boundcheck.language.syntax import Name, Node
from boundcheck.language.tokens import Category, Token

_PREMISES: Final = ("assume", "cite", "unchecked")
_CLOSER: Final = re.compile(r"\s*(\\end\{|\\\]|\$\$)")
_MOST_NAMES_SHOWN: Final = 6


@dataclass(frozen=True, slots=True)
class _Read:
    """Stands for a link in the tokens of its line."""

    node: Node

    def parse(self, is_value: Callable[[str], bool]) -> Node:
        return self.node

    def names(self) -> list[Token]:
        return []

    def doubts(self, names: Sequence[str]) -> list[Diagnostic]:
        return []


class Steps:
    """`values` and `defined` are the file's names: its numbers, and all of them."""

    def __init__(
        self, source: Source, passages: Passages, values: Collection[str], defined: Collection[str]
    ) -> None:
        self.source = source
        self.skipped: list[Skipped] = []
        self.diagnostics: list[Diagnostic] = []
        self.origins: dict[int, DisplayedLink] = {}  # by the identity of a line's span
        self._passages, self._values, self._defined = passages, values, defined
        self._directives: list[tuple[Directive, bool]] = []
        self._sides: dict[int, tuple[Node, list[Use]]] = {}
        self._last_side: Sequence[Tex] = ()

    def is_value(self, name: str) -> bool:
        return name in self._values or self._passages.is_value(name)

    def direct(self, directive: Directive, *, inside: bool) -> None:
        self._directives.append((directive, inside))

    def break_chain(self) -> None:
        self._last_side = ()

    def drop_directives(self) -> None:
        for directive, _ in self._directives:
            hint = "put it above its display, or give it a formula"
            self.diagnostics.append(Diagnostic(directive.span, "no display follows this", hint))
        self._directives = []

    def add_display(self, shown: Shown) -> None:
        directives, self._directives = self._directives, []
        before, self._last_side = self._last_side, ()
        span = self.source.span(shown.opener.start, shown.opener.end)
        roles = [directive for directive, _ in directives if directive.role]
        try:
            links = links_of(shown, before, claim=all(each.role != "assume" for each in roles))
        except Refusal as refusal:
            self.skipped.append(Skipped(span, label_of(shown), self._reason(refusal, roles)))
            return
        self._last_side = links[-1].leads_on(links[0])
        reasons, self._sides = [], {}
        for link, own in zip(links, self._share_out(directives, links, span), strict=True):
            reasons.append(self._add_link(link, own))
        if all(reasons) and len(links) > 1:
            self.skipped.append(Skipped(span, label_of(shown), _together(reasons)))
            return
        for number, (link, reason) in enumerate(zip(links, reasons, strict=True), 1):
            if reason:
                which = f"link {number} of {len(links)}: " if len(links) > 1 else ""
                self.skipped.append(Skipped(self._span(link), link.label, which + reason))

    def _span(self, link: DisplayedLink) -> Span:
        return self.source.span(link.sign.start, link.sign.end)

    def _share_out(
        self, directives: list[tuple[Directive, bool]], links: list[DisplayedLink], opener: Span
    ) -> list[list[Directive]]:
        """A comment inside a display is about the links on its line, or else on the next."""
        shares: list[list[Directive]] = [[] for _ in links]
        lines = [self._span(link).line for link in links]
        for directive, inside in directives:
            numbers: Sequence[int] = directive.links or range(1, len(links) + 1)
            here = directive.span.line
            at_edge = here == opener.line or _CLOSER.match(directive.span.source_line)
            if inside and not directive.links and (here in lines or not at_edge):
                if directive.span.source_line.lstrip().startswith("%"):
                    line = min((each for each in lines if each > here), default=0)
                else:
                    line = max((each for each in lines if each <= here), default=lines[0])
                numbers = [number for number in numbers if lines[number - 1] == line]
            if not numbers or not all(1 <= number <= len(links) for number in numbers):
                message = f"this is about no link of its display, which has {len(links)}"
                self._spoil(Diagnostic(directive.span, message))
                continue
            for number in numbers:
                shares[number - 1].append(directive)
        return shares

    def _add_link(self, link: DisplayedLink, directives: list[Directive]) -> str:
        """Gives the reason, if the link is not checked."""
        roles = [directive for directive in directives if directive.role][-1:]
        role = roles[0].role if roles else "show"
        if role == SKIP:
            return roles[0].reason or "a comment says to skip it"
        context = Context(self._passages.innermost.notation, self.is_value, sides=self._sides)
        try:
            if link.sign.text in (DEFINES, DEFINED_AS) and role == "show":
                return self._define(link, context)
            if link.display.universal and role != "show":
                raise Refusal([link.sign], "only a step can be read with `for all` in it")
            node = link.parse(context)
            self._require_declared(context)
        except Refusal as refusal:
            unknown = self._undeclared(context)
            meant = isinstance(refusal, Ambiguity) and context.uses and not unknown
            if meant and not roles:
                self.diagnostics += refusal.placed_in(self.source).diagnostics
            return self._reason(refusal, roles)
        if node is None:
            return "it only says that a number is finite"
        self._add_statement(link, node, roles, [t for each in directives for t in each.hints])
        return "it is taken as a hypothesis" if role == "assume" else ""

    def _add_statement(
        self, link: DisplayedLink, node: Node, roles: list[Directive], hints: list[Token]
    ) -> None:
        def token(category: Category, text: str) -> Token:
            return Token(category, text, text * (category is Category.SYMBOL), at, at)

        at, span = link.sign.start, self._span(link)
        role = roles[0].role if roles else "show"
        tokens = [token(Category.SYMBOL, role)]
        if role not in ("show", "assume"):
            tokens += [token(Category.STRING, roles[0].reason), token(Category.SYMBOL, ":")]
        tokens.append(token(Category.LATEX, "")._replace(latex=_Read(node)))
        line = parse_line(self.source, tokens + hints * (role == "show"), self.is_value)
        if isinstance(line, StatementLine):
            line = line._replace(span=span, text=link.statement)
            self.origins[id(span)] = link
        self._passages.add(line, span, link.label)

    def _define(self, link: DisplayedLink, context: Context) -> str:
        """`x := ...` is a `let` if x is new."""
        name, body = link.sides if link.sign.text == DEFINES else link.sides[::-1]
        symbol = parse_term(name, Context(context.notation), link.sign)
        if not isinstance(symbol, Name) or self._is_known(symbol.name) or link.display.keyword:
            return f"it defines {quoted(name)}; to use it, put `% boundcheck: assume` above it"
        node = parse_term(body, context, link.sign)
        self._require_declared(context)
        self._passages.innermost.names[symbol.name] = True
        self._sides.clear()
        self._passages.add(DefinitionLine("let", symbol, (), node), self._span(link))
        return f"it is taken as the definition of {quoted(name)}"

    def _is_known(self, name: str) -> bool:
        return self._passages.declares(name) or name in self._defined or name in CONSTANTS

    def _undeclared(self, context: Context) -> dict[str, Sequence[Tex]]:
        return {use.name: use.tokens for use in context.uses if not self._is_known(use.name)}

    def _require_declared(self, context: Context) -> None:
        if unknown := list(self._undeclared(context).values()):
            names = ", ".join(map(quoted, unknown[:_MOST_NAMES_SHOWN]))
            more = ", ..." * (len(unknown) > _MOST_NAMES_SHOWN)
            hint = "declare each above, as in `% boundcheck: real x`"
            raise Refusal(unknown[0], f"not declared: {names}{more}", hint)

    def _reason(self, refusal: Refusal, roles: list[Directive]) -> str:
        """What a comment asks for must be read. Without a premise, no later step is safe."""
        if roles and all(each.role == SKIP for each in roles):
            return roles[0].reason or "a comment says to skip it"
        (diagnostic,) = refusal.placed_in(self.source).diagnostics
        if any(each.role in _PREMISES for each in roles):
            self._spoil(diagnostic)
        elif roles:
            self.diagnostics.append(diagnostic)
        return refusal.message

    def _spoil(self, diagnostic: Diagnostic) -> None:
        self.diagnostics.append(diagnostic)
        self._passages.add(BrokenLine((diagnostic,), ()), diagnostic.span)


def _together(reasons: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(reasons))
    return "; ".join(distinct[:2]) + "; ..." * (len(distinct) > 2)
