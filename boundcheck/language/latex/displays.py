"""The displays of a paper as links, each with its place and its `\\label`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from boundcheck.language.latex.formulas import parse_link, require_clear_constants, under_conditions
from boundcheck.language.latex.layout import Display, Relations, lay_out
from boundcheck.language.latex.reader import Context
from boundcheck.language.latex.scanner import Shown
from boundcheck.language.latex.symbols import outermost
from boundcheck.language.latex.tex import GROUP, Refusal, Space, Tex, quoted, render, texts
from boundcheck.language.latex.tidy import LABEL, tidy
from boundcheck.language.latex.vocabulary import BRACKETS, CLOSERS, KNOWN
from boundcheck.language.syntax import Node, Operation
from boundcheck.logic.terms import Op

_ONE_NUMBER: Final = ("equation", "multline", "dmath")


@dataclass(frozen=True, slots=True)
class DisplayedLink:
    display: Display
    chain: Relations
    at: int
    label: str

    @property
    def sign(self) -> Tex:
        return self.chain.signs[self.at]

    @property
    def sides(self) -> list[list[Tex]]:
        return self.chain.sides[self.at : self.at + 2]

    @property
    def statement(self) -> str:
        left, right = self.sides
        subjects = ", ".join(map(render, [*self.chain.also, left]))
        claim = f"{subjects} {self.sign.text} {render(right)}"
        return with_conditions(claim, self.display)

    def leads_on(self, first: "DisplayedLink") -> Sequence[Tex]:
        """The side from which a later display may go on, if this ends the only chain of its own."""
        return self.sides[1] if self.chain is first.chain and not self.display.keyword else ()

    def parse(self, context: Context) -> Node | None:
        """Nothing, if it only says that a number is finite."""
        if not (links := parse_link(self.chain, self.at, context)):
            return None
        if len(links) > 1:
            links = [Operation(links[0].start, links[-1].end, Op.AND, tuple(links))]
        node = under_conditions(links, self.display, context)
        require_clear_constants(context)
        return node


def with_conditions(claim: str, display: Display) -> str:
    if display.keyword is None:
        return claim
    conditions = r" \text{ and } ".join(
        ", ".join([*map(render, chain.also), render(chain.tokens)]) for chain in display.conditions
    )
    if display.keyword.text == r"\iff":
        return rf"{conditions} \iff {claim}"
    return rf"{conditions} \implies {claim}"


def label_of(shown: Shown) -> str:
    """The first label, found without reading the display."""
    found = texts(shown.tokens)
    if LABEL not in found or "}" not in (rest := found[found.index(LABEL) :]):
        return ""
    return "".join(rest[2 : rest.index("}")])


def links_of(shown: Shown, before: Sequence[Tex], *, claim: bool = True) -> list[DisplayedLink]:
    """`before` is the last side of the previous display, from which this one may go on."""
    if shown.fault:
        raise shown.fault
    if not (tokens := tidy(shown.tokens[shown.opener.text == "$$" :])):
        raise Refusal([shown.opener], "it is empty")
    display = lay_out(tokens, rows_run_on="multline" in shown.opener.text, claim=claim)
    first = display.chains[0]
    if not first.signs:
        raise Refusal([shown.opener], "it states no relation")
    if not first.sides[0]:
        if not before or not shown.may_go_on or display.keyword:
            raise Refusal(first.signs[:1], "cannot tell which formula it goes on from")
        first.sides[0] = [before[0]._replace(space=Space.NONE), *before[1:]]
    for chain in display.chains:
        for side in chain.sides:
            _require_no_hidden_relation(side)
    whole = label_of(shown) if any(name in shown.opener.text for name in _ONE_NUMBER) else ""
    return [
        DisplayedLink(display, chain, at, _label(display, chain, at) or whole)
        for chain in display.chains
        for at in range(len(chain.signs))
    ]


def _label(display: Display, chain: Relations, at: int) -> str:
    """A chain often has one number, on its last row or its first."""
    own = chain.rows[at]
    rows = sorted(display.labels, key=lambda row: (row < own, abs(row - own)))
    return next(
        (display.labels[row] for row in rows if chain.first_row <= row <= chain.rows[-1]), ""
    )


def _require_no_hidden_relation(side: Sequence[Tex]) -> None:
    """An unknown macro could be `\\implies`, and then no link of the chain is a claim."""
    if sum((token.text in BRACKETS) - (token.text in CLOSERS) for token in side):
        raise Refusal(side, f"the brackets of {quoted(side)} do not match")
    for token in (side[at] for at in outermost(side)):
        if not (token.text in KNOWN or token.text == GROUP or token.is_letter or token.is_digit):
            if token.text[1:].isalpha():
                raise Refusal([token], f"`{token.text}` is unknown here")
            raise Refusal([token], f"cannot read `{token.text}` here")
