"""A stream of tokens in which the author's macros are defined and expanded, as TeX would."""

import re
from collections import deque
from typing import Final, NamedTuple

from boundcheck.language.latex.tex import Refusal, Space, Tex, texts
from boundcheck.language.latex.vocabulary import UPRIGHT, commands

MOST_TOKENS: Final = 20_000  # that macros may add to one display
MOST_TOKENS_IN_ALL: Final = 1_000_000
COMMENT: Final = "%"

_TOKEN: Final = re.compile(
    r"([\s\u200b\ufeff]*+)"
    r"(?:\\(begin|end)\s*+\{([\w*@ ]*+)\}|(%.*|\\[A-Za-z@]+|\\[\s\S]|\S))"
)
_NEW_COMMANDS: Final = commands("newcommand renewcommand providecommand DeclareRobustCommand")
_DOCUMENT_COMMANDS: Final = commands("NewDocumentCommand RenewDocumentCommand")
_ENVIRONMENTS: Final = commands("newenvironment renewenvironment")
DEFINERS: Final = (
    _NEW_COMMANDS
    | _DOCUMENT_COMMANDS
    | _ENVIRONMENTS
    | commands("def gdef edef xdef let DeclareMathOperator DeclarePairedDelimiter")
)
_SPACING_ONLY: Final = commands("left right")  # often redefined, and never to change a meaning


class Macro(NamedTuple):
    """`default` makes the first argument optional. One with a `fault` cannot be expanded."""

    body: tuple[Tex, ...] = ()
    arity: int = 0
    default: tuple[Tex, ...] | None = None
    starred: bool = False
    fault: str = ""


class Stream:
    """Reads `text[position:end]`, whose offsets are `base` less than those of the source."""

    def __init__(self, text: str, macros: dict[str, Macro], base: int = 0) -> None:
        self.text, self.macros, self.base = text, macros, base
        self.position, self.end = 0, len(text)
        self.pending: list[Tex] = []  # the next one last
        self.comments = deque[Tex]()
        self.supplied = self.supplied_in_all = 0

    def raw(self) -> Tex | None:
        """The next token, unexpanded. Comments are set aside."""
        if self.pending:
            return self.pending.pop()
        space = Space.NONE
        while match := _TOKEN.match(self.text, self.position, self.end):
            self.position = match.end()
            space = Space.TYPED if match[1] else space
            text = match[4] or f"\\{match[2]}{{{match[3]}}}"
            token = Tex(text, self.base + match.end(1), self.base + self.position, space)
            if text[0] != COMMENT:
                return token
            self.comments.append(token)
        self.position = self.end
        return None

    def skip_comment(self) -> int:
        """Set aside the comment that comes next, and nothing after it. Gives where it ends."""
        end, line_end = self.end, self.text.find("\n", self.position, self.end)
        self.end = end if line_end < 0 else line_end
        self.raw()
        self.end = end
        return self.position

    def expanded(self) -> Tex | None:
        while (token := self.raw()) and token.text in self.macros and not token.frozen:
            self.expand(token)
        return token

    def accept(self, text: str) -> bool:
        token = self.raw()
        if token and token.text != text:
            self.pending.append(token)
        return token is not None and token.text == text

    def argument(self, owner: Tex) -> tuple[list[Tex], int]:
        """One token or the contents of a group, and where it ends."""
        if self.accept("{"):
            return self._until("}", owner)
        token = self.raw()
        if token is None or token.text == "}":
            raise Refusal([owner], f"`{owner.text}` lacks an argument")
        return [token], token.end

    def word(self, owner: Tex) -> str:
        return "".join(" " * bool(t.space) + t.text for t in self.argument(owner)[0]).strip()

    def optional(self, owner: Tex) -> tuple[Tex, ...] | None:
        return tuple(self._until("]", owner)[0]) if self.accept("[") else None

    def _until(self, closer: str, owner: Tex) -> tuple[list[Tex], int]:
        tokens: list[Tex] = []
        depth = 0
        while token := self.raw():
            if token.text == closer and not depth:
                return tokens, token.end
            depth += (token.text == "{") - (token.text == "}")
            tokens.append(token)
        raise Refusal([owner], f"an argument of `{owner.text}` is not closed")

    def expand(self, call: Tex) -> None:
        macro = self.macros[call.text]
        if macro.fault:
            hint = "define it once with `\\newcommand`"
            raise Refusal([call], f"the macro `{call.text}` {macro.fault}", hint)
        arguments: list[list[Tex]] = []
        end = call.end
        if macro.starred:
            self.accept("*")
        if macro.default is not None:
            given = self.optional(call)
            default = [t._replace(start=call.start, end=end) for t in macro.default]
            arguments.append(default if given is None else list(given))
            end = max(end, given[-1].end + 1) if given else end
        while len(arguments) < macro.arity:
            argument, last = self.argument(call)
            arguments.append(argument)
            end = max(end, last)
        tokens: list[Tex] = []
        for token in macro.body:
            if token.text[0] == "#" and token.text[1:].isdigit():
                supplied = arguments[int(token.text[1:]) - 1]
                tokens += [t._replace(space=token.space) for t in supplied[:1]] + supplied[1:]
            else:
                tokens.append(Tex(token.text, call.start, end, token.space, (), token.frozen))
            if len(tokens) > MOST_TOKENS_IN_ALL:
                break
        self._count(len(tokens), sum(map(len, arguments)), call)
        if tokens:
            tokens[0] = tokens[0]._replace(space=call.space)
        self.pending += reversed(tokens)

    def _count(self, supplied: int, consumed: int, call: Tex) -> None:
        self.supplied += max(1, supplied - consumed)
        self.supplied_in_all += supplied + 1
        if self.supplied > MOST_TOKENS or self.supplied_in_all > MOST_TOKENS_IN_ALL:
            self.pending.clear()
            message = (
                f"`{call.text}` expands past the limit of {MOST_TOKENS:,} tokens in a display, "
                f"or {MOST_TOKENS_IN_ALL:,} in a paper"
            )
            raise Refusal([call], message, "see whether a macro calls itself")

    def definitions(self, definer: Tex) -> dict[str, Macro]:
        """What one of the `DEFINERS`, just read, defines."""
        self.accept("*")
        name = self.word(definer)
        if definer.text in _ENVIRONMENTS:
            opening, closing = self._new_command(definer), self._macro(definer)
            return {f"\\begin{{{name}}}": opening, f"\\end{{{name}}}": closing}
        macro = self._definition(definer)
        kept = definer.text == r"\providecommand" and name in self.macros
        return {} if kept or name in _SPACING_ONLY or name[:1] != "\\" else {name: macro}

    def _definition(self, definer: Tex) -> Macro:
        def around(before: list[str], body: list[Tex], after: list[str]) -> tuple[Tex, ...]:
            return (*(Tex(t, 0, 0) for t in before), *body, *(Tex(t, 0, 0) for t in after))

        if definer.text in _NEW_COMMANDS:
            return self._new_command(definer)
        if definer.text in _DOCUMENT_COMMANDS:
            signature = texts(self.argument(definer)[0])
            return self._macro(definer, len(signature), plain=set(signature) <= {"m"})
        if definer.text == r"\DeclareMathOperator":
            return Macro(around([UPRIGHT, "{"], self.argument(definer)[0], ["}"]))
        if definer.text == r"\DeclarePairedDelimiter":
            left, right = self.argument(definer)[0], self.argument(definer)[0]
            body = (*around([r"\left"], left, ["#2", r"\right"]), *right)
            return Macro(body, 2, default=(), starred=True)
        if definer.text == r"\let":
            self.accept("=")
            other = self.raw() or definer
            return self.macros.get(other.text) or Macro((other._replace(frozen=True),))
        parameters = ""
        while (token := self.raw()) and token.text != "{":
            parameters += token.text
        self.pending += [token] if token else []
        plain = "#1#2#3#4#5#6#7#8#9".startswith(parameters)
        macro = self._macro(definer, parameters.count("#"), plain=plain)
        if definer.text in (r"\edef", r"\xdef") and any(t.text in self.macros for t in macro.body):
            return Macro(fault="is expanded where it is defined")
        return macro

    def _new_command(self, definer: Tex) -> Macro:
        count = "".join(texts(self.optional(definer) or ())) or "0"
        default, plain = self.optional(definer), len(count) == 1 and count in "0123456789"
        return self._macro(definer, int(count) if plain else 0, plain=plain)._replace(
            default=default
        )

    def _macro(self, definer: Tex, arity: int = 0, *, plain: bool = True) -> Macro:
        body: list[Tex] = []
        for token in self.argument(definer)[0]:
            if body and body[-1].text == "#" and token.is_digit:
                plain &= 1 <= int(token.text) <= arity
                body[-1] = body[-1]._replace(text="#" + token.text)
            else:
                body.append(token)
        return Macro(tuple(body), arity) if plain else Macro(fault="has parameters of a rare kind")
