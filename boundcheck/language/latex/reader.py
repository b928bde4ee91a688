"""A parser's place in tidy tokens, and what it knows of the names there."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Final, NamedTuple

from boundcheck.language.latex.symbols import Notation, Symbol, key_of, read_symbol
from boundcheck.language.latex.tex import Refusal, Tex, texts
from boundcheck.language.limits import NESTING
from boundcheck.language.syntax import Node, Operation
from boundcheck.logic.terms import Op

END: Final = ""


class Use(NamedTuple):
    """A symbol where it stands. One that is `applied` to a bracket may be a function."""

    name: str
    tokens: Sequence[Tex]
    applied: bool


@dataclass(slots=True)
class Context:
    """With no `declared`, every name is taken for a number. `uses` collects those that are met."""

    notation: Notation
    declared: Callable[[str], bool] | None = None
    uses: list[Use] = field(default_factory=list)
    words: list[Sequence[Tex]] = field(default_factory=list)  # products that look like a word
    transposes: list[Sequence[Tex]] = field(default_factory=list)  # powers that look like one
    quantities: list[Sequence[Tex]] = field(default_factory=list)  # that need declaring whole
    indices: list[str] = field(default_factory=list)  # of the sums that are open
    closed_indices: set[str] = field(default_factory=set)  # of the sums before, in this side
    sides: dict[int, tuple[Node, list[Use]]] = field(default_factory=dict)  # read, by identity
    nesting: int = 0

    def is_value(self, name: str) -> bool:
        return self.declared is None or name in self.indices or self.declared(name)


class Reader:
    """`owner` is blamed if there are no tokens."""

    def __init__(self, tokens: Sequence[Tex], context: Context, owner: Tex) -> None:
        if not tokens:
            raise Refusal([owner], "a term is missing here")
        self.tokens, self.context = list(tokens), context
        self.keys = [key_of(token) for token in tokens] if context.notation.scalars else []
        self.at = 0
        self._texts = [*texts(tokens), END]
        self._symbol: tuple[int, Symbol | None] = -1, None
        self._end = Tex(END, tokens[-1].start, tokens[-1].end)

    def peek(self, ahead: int = 0) -> Tex:
        at = self.at + ahead
        return self.tokens[at] if at < len(self.tokens) else self._end

    @property
    def next(self) -> str:
        return self._texts[self.at]

    def symbol(self) -> Symbol | None:
        """The one that starts at the next token."""
        if self._symbol[0] != self.at:
            self._symbol = self.at, read_symbol(self.tokens, self.at)
        return self._symbol[1]

    def take(self) -> Tex:
        token = self.peek()
        if token.text == END:
            raise Refusal([token], "the formula ends too soon")
        self.at += 1
        return token

    def accept(self, *options: str) -> bool:
        found = self._texts[self.at] in options
        self.at += found
        return found

    def replace_next(self, tokens: Sequence[Tex]) -> None:
        self.tokens[self.at : self.at + 1] = tokens
        self._texts[self.at : self.at + 1] = texts(tokens)
        self._symbol = -1, None
        if self.keys:
            self.keys[self.at : self.at + 1] = map(key_of, tokens)

    def since(self, first: int) -> Sequence[Tex]:
        return self.tokens[first : self.at]

    def place(self, first: int) -> tuple[int, int]:
        one, other = self.tokens[first], self.tokens[self.at - 1]
        return min(one.start, other.start), max(one.end, other.end)

    def operation(self, first: int, op: Op, *args: Node) -> Operation:
        return Operation(*self.place(first), op, args)

    def descend(self) -> None:
        self.context.nesting += 1
        if self.context.nesting > NESTING:
            raise Refusal([self.peek()], f"this is nested over the limit of {NESTING} deep")
