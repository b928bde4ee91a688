"""The rows, columns and remarks of a display, down to its chains of relations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Final

from boundcheck.language.latex.remarks import (
    CONDITION,
    is_prose,
    require_mere_remark,
    unclear,
    words,
)
from boundcheck.language.latex.symbols import outermost, read_symbol
from boundcheck.language.latex.tex import (
    GROUP,
    Ambiguity,
    Refusal,
    Tex,
    flattened,
    quoted,
    texts,
)
from boundcheck.language.latex.tidy import LABEL, ROW_END
from boundcheck.language.latex.vocabulary import (
    BRACKETS,
    CLOSERS,
    IMPLICATIONS,
    OPERATORS,
    RELATIONS,
    TEXT,
    UPRIGHT,
)

GAP: Final = r"\quad"
FOR_ALL: Final = r"\forall"
_INTERTEXT: Final = r"\intertext"
_BREAKS: Final = frozenset({ROW_END, GAP, "&", ",", ";", r"\land", _INTERTEXT})
_COMMA: Final = "write `1{,}000` or `0.5`"
_INFIX: Final = OPERATORS | RELATIONS


@dataclass(slots=True)
class Relations:
    """A chain. Its first side is empty if it goes on from an earlier display."""

    sides: list[list[Tex]]
    first_row: int
    signs: list[Tex] = field(default_factory=list)
    rows: list[int] = field(default_factory=list)  # of each sign, and then of the chain's end
    also: list[list[Tex]] = field(default_factory=list)  # a and b in `a, b, c > 0`

    @property
    def tokens(self) -> list[Tex]:
        tokens = list(self.sides[0])
        for sign, side in zip(self.signs, self.sides[1:], strict=True):
            tokens += [sign, *side]
        return tokens


@dataclass(slots=True)
class Display:
    """The `chains` are claimed under the `conditions`, which `keyword` introduced."""

    chains: list[Relations]
    conditions: list[Relations] = field(default_factory=list)
    keyword: Tex | None = None
    universal: bool = False
    labels: dict[int, str] = field(default_factory=dict)  # by row


@dataclass(slots=True)
class _Piece:
    """What stands between breaks."""

    breaks: list[str]
    row: int
    tokens: list[Tex] = field(default_factory=list)

    @property
    def is_apart(self) -> bool:
        return GAP in self.breaks or "&" in self.breaks

    @property
    def relates(self) -> bool:
        return any(self.tokens[at].text in RELATIONS for at in outermost(self.tokens))


def lay_out(tokens: Sequence[Tex], *, rows_run_on: bool = False, claim: bool = True) -> Display:
    """`rows_run_on` in a `multline`. In a `claim`, a range at the side may be a condition."""
    display = Display([])
    pieces = _without_remarks(list(_pieces(tokens, display.labels)))
    if not pieces:
        raise Refusal(tokens, "there is no formula here")
    marks = [at for at, piece in enumerate(pieces) if _joins_formulas(piece)]
    conditions: list[_Piece] = []
    if marks:
        at, keyword = marks[0], pieces[marks[0]].tokens[0]
        before, after = pieces[:at], pieces[at + 1 :]
        said = "" if keyword.text != TEXT else words(pieces[at].tokens).lower()
        if len(marks) > 1 or not before or not after or after[-1].row > after[0].row + (not said):
            raise unclear(pieces[marks[-1]].tokens)
        display.keyword = keyword
        display.universal = keyword.text == FOR_ALL or said.startswith("for")
        pieces, conditions = (after, before) if keyword.text in IMPLICATIONS else (before, after)
    display.chains = _chains(_joined(pieces, rows_run_on), claim and not marks)
    display.conditions = _chains(_joined(conditions, rows_run_on), claim=False)
    one_row = len({row for chain in display.chains for row in chain.rows}) == 1
    if marks and len(display.chains) > 1 and not (one_row and keyword.text in IMPLICATIONS):
        raise unclear([keyword])
    return display


def _pieces(tokens: Sequence[Tex], labels: dict[int, str]) -> Iterator[_Piece]:
    piece, depth, row, at = _Piece([ROW_END], 0), 0, 0, 0
    while at < len(tokens):
        token, at = tokens[at], at + 1
        text = token.text
        row += text == ROW_END
        last = piece.tokens[-1].text if piece.tokens else ""
        alone: list[Tex] = []
        if text == LABEL:
            labels.setdefault(row, words(token.inside))
            continue
        if depth or last in ("^", "_"):
            if text in (ROW_END, GAP, "&", _INTERTEXT):
                continue
        elif text in (TEXT, UPRIGHT) and is_prose(text, tokens[at]):
            alone, at = [token._replace(text=TEXT), tokens[at]], at + 1
        elif text in IMPLICATIONS or text == FOR_ALL:
            alone = [token]
        elif text == "," and last.isdigit() and _digit_touches(tokens[at : at + 1]):
            raise Refusal(tokens[at - 2 : at + 1], "a number cannot hold a bare comma", _COMMA)
        elif text == "." and not (at < len(tokens) and tokens[at].is_digit):
            text = ";"
        if alone and words(alone).strip(" ,") == "and":
            alone, text = [], r"\land"
        if alone or (text in _BREAKS and not depth):
            if piece.tokens:
                yield piece
                piece = _Piece([], row)
            if alone:
                yield _Piece(piece.breaks, row, alone)
                piece = _Piece([], row)
            else:
                piece.breaks.append(text)
                piece.row = row
            continue
        # The brackets of an interval such as `(0, 1]` need not match.
        depth = max(0, depth + (text in BRACKETS) - (text in CLOSERS))
        depth += text.startswith(r"\begin{") - text.startswith(r"\end{")
        piece.tokens.append(token)
    if piece.tokens:
        yield piece


def _digit_touches(following: Sequence[Tex]) -> bool:
    return any(token.is_digit and not token.space for token in following)


def _joins_formulas(piece: _Piece) -> bool:
    return piece.tokens[0].text in (TEXT, FOR_ALL, *IMPLICATIONS) and (
        piece.tokens[0].text != TEXT or is_prose(TEXT, piece.tokens[1])
    )


def _without_remarks(pieces: list[_Piece]) -> list[_Piece]:
    """A reason runs to the end of its row. Any other prose must be a plain condition."""
    kept: list[_Piece] = []
    at = 0
    while at < len(pieces):
        piece, end = pieces[at], at + 1
        after_formula = bool(kept) and kept[-1].row == piece.row
        if not _is_aside(piece, kept[-1] if after_formula else None):
            kept.append(piece)
        elif _is_range_in_brackets(piece.tokens):
            opener, *inside, _ = piece.tokens
            kept.append(_Piece(piece.breaks, piece.row, [opener._replace(text=FOR_ALL)]))
            kept += [replace(part, row=piece.row) for part in _pieces(inside, {})]
        elif CONDITION.fullmatch(words(piece.tokens).lower()):
            if not (end < len(pieces) and pieces[end].tokens[0].text == FOR_ALL):
                kept.append(piece)
        else:
            while end < len(pieces) and pieces[end].row == piece.row:
                end += 1
            parts = [each.tokens for each in pieces[at:end]]
            if not kept or kept[-1].tokens[-1].text in _INFIX:
                raise unclear(piece.tokens)
            require_mere_remark(parts, same_row=after_formula, apart=piece.is_apart)
        at = end
    return kept


def _is_range_in_brackets(tokens: Sequence[Tex]) -> bool:
    found = set(texts(tokens))
    return tokens[0].text == "(" and bool(found & RELATIONS) and not found & {TEXT, r"\because"}


def _is_aside(piece: _Piece, before: _Piece | None) -> bool:
    tokens = piece.tokens
    if tokens[0].text == TEXT and is_prose(TEXT, tokens[1]):
        return True
    if not piece.is_apart or before is None or before.tokens[-1].text in _INFIX:
        return False
    in_brackets = tokens[0].text in ("(", "[") and len(outermost(tokens)) == 2
    return (
        in_brackets or texts(tokens) == [TEXT, GROUP] or tokens[0].text in (r"\because", r"\eqref")
    )


def _joined(pieces: list[_Piece], rows_run_on: bool) -> list[_Piece]:
    """Each piece with those that carry it on."""
    whole: list[_Piece] = []
    for at, piece in enumerate(pieces):
        following = pieces[at + 1 : at + 2]
        if whole and _carries_on(whole[-1], piece, following, rows_run_on):
            last, first = whole[-1].tokens[-1], piece.tokens[0]
            if last.text == first.text == "-":
                raise Ambiguity([last, first], "one sign, repeated after a break", "two")
            if last.text == first.text and ROW_END in piece.breaks:
                whole[-1].tokens.pop()
            whole[-1].tokens += [Tex(ROW_END, piece.row, piece.row), *piece.tokens]
        else:
            whole.append(_Piece(piece.breaks, piece.row, list(piece.tokens)))
    return whole


def _carries_on(before: _Piece, piece: _Piece, after: list[_Piece], rows_run_on: bool) -> bool:
    first, breaks = piece.tokens[0].text, piece.breaks
    if first in RELATIONS:
        return True
    if {",", ";", r"\land"} & set(breaks):
        return False
    if before.tokens[-1].text in _INFIX or first != "-":
        return before.tokens[-1].text in _INFIX or first in _INFIX
    # A minus sign may start a formula of its own.
    aligned = any(p.row == piece.row and p.tokens[0].text in RELATIONS for p in after)
    if rows_run_on or not before.relates or not (piece.relates or aligned):
        return True
    if ROW_END in breaks and "&" in breaks and GAP in breaks:
        return True
    if aligned and ROW_END in breaks and "&" not in breaks:
        return False
    hint = "end the formula before it with a comma, or indent it with `&\\quad`"
    raise Ambiguity(piece.tokens, "a new formula", "more of the one before", hint)


def _chains(pieces: list[_Piece], claim: bool) -> list[Relations]:
    chains: list[Relations] = []
    waiting: list[list[Tex]] = []
    for at, piece in enumerate(pieces):
        chain = _split(piece)
        listed = at + 1 < len(pieces) and pieces[at + 1].breaks[:1] == [","]
        if not chain.signs and len(pieces) > 1:
            if not listed or (
                chains and GAP not in piece.breaks and not waiting and not _lone(chain.sides[0])
            ):
                raise _stray(piece.tokens)
            waiting.append(chain.sides[0])
            continue
        if waiting and (len(chain.signs) > 1 or not _lone(chain.sides[0])):
            raise _stray(waiting[0])
        if chains:
            _refuse_unclear_list(chains[-1], chain, piece, claim, waiting)
        chain.also, waiting = waiting, []
        chains.append(chain)
    return chains


def _stray(tokens: Sequence[Tex]) -> Refusal:
    shown = [token for token in tokens if token.text != ROW_END]
    return Refusal(shown, f"{quoted(shown)} is not part of any relation")


def _refuse_unclear_list(
    before: Relations, chain: Relations, piece: _Piece, claim: bool, waiting: list[list[Tex]]
) -> None:
    both = [*before.tokens, Tex(",", before.tokens[-1].end, before.tokens[-1].end), *chain.tokens]
    if piece.breaks[:1] == [","] and len(piece.breaks) == 1:
        shared = _lone(before.sides[-1]) and not _lone(before.sides[0]) and _lone(chain.sides[0])
        if shared and len(before.signs) == 1 and chain.signs[0].text != r"\in":
            hint = "give each symbol a range of its own"
            raise Ambiguity(both, "one range for all the symbols", "two formulas", hint)
    if claim and piece.row == before.rows[-1] and r"\land" not in piece.breaks:
        mentioned = set(texts(flattened(before.tokens)))
        ranged = [side for side in (*waiting, *chain.sides) if _lone(side)]
        if piece.is_apart and any(flattened(side)[0].text in mentioned for side in ranged):
            hint = "write `\\text{and}` or `\\text{for}` between them"
            raise Ambiguity(both, "two claims", "a claim and its range", hint)


def _lone(side: Sequence[Tex]) -> bool:
    symbol = read_symbol(side, 0)
    return symbol is not None and symbol.end == len(side) and symbol.power is None


def _split(piece: _Piece) -> Relations:
    """A `ROW_END` among the tokens gives, as its place, the row that follows."""
    chain, row = Relations([[]], piece.row), piece.row
    loose = set(outermost(piece.tokens))
    for at, token in enumerate(piece.tokens):
        if token.text == ROW_END:
            row = token.start
        elif at in loose and token.text in RELATIONS:
            chain.signs.append(token)
            chain.rows.append(row)
            chain.sides.append([])
        else:
            chain.sides[-1].append(token)
    chain.rows.append(row)
    for sign, side in zip(chain.signs, chain.sides[1:], strict=True):
        if not side:
            raise Refusal([sign], f"nothing follows `{sign.text}`")
    for side in chain.sides[1:-1]:
        if any(side[at].text in (r"\wedge", r"\vee") for at in outermost(side)):
            raise Ambiguity(side, "a least or greatest value", "`and` or `or`", "add brackets")
    return chain
