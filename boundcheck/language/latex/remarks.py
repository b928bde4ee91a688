"""Prose in a display: a reason is passed over, a condition is kept, and the rest is refused."""

import re
from collections.abc import Iterable, Sequence
from typing import Final

from boundcheck.language.latex.tex import GROUP, Refusal, Tex, flattened, quoted, texts
from boundcheck.language.latex.vocabulary import OPERATORS, RELATIONS, TEXT, UPRIGHT

CONDITION: Final = re.compile(r"(if|when|whenever|provided( that)?|for( all| any| every)?)[,:]?")

_REASON: Final = re.compile(
    r"\W*(by|since|because|using|from|see|via|as(?! long| soon| \S+ ?\\(to|rightarrow)))\b"
)
_HEDGE: Final = re.compile(
    r"\b(if|when|whenever|provided|unless|probability|assuming|suppose|whp|long as)\b|\bw\.[hp]"
)
_QUALIFIER: Final = re.compile(
    r"\b(iff|for|where|with|otherwise|on|given|or|and|only|subject|such|eventually|then|so|thus"
    r"|hence|else|almost|at|as|in|up|large|small|not|is|holds|fails|false|never|times|mod)\b"
    r"|\b(a\.[se]\.|s\.t|i\.[oe]\.)|\\to|\\rightarrow|\\forall|" + _HEDGE.pattern
)
_EQUATION_NUMBER: Final = re.compile(r"\((\d[\d.]*[a-z]?|[iv]+|(\*|\\star|\\dagger)+)\)|\\eqref.*")


def words(tokens: Iterable[Tex]) -> str:
    """What prose says, without its fonts, braces and dollar signs."""
    said = (
        " " * bool(token.space) + ("" if token.text in (TEXT, UPRIGHT, "$") else token.text)
        for token in flattened(tokens)
    )
    return " ".join("".join(said).split())


def is_prose(font: str, group: Tex) -> bool:
    """`\\text{err}` is a symbol, and `\\text{ or }` is not."""
    said = words([group])
    if _QUALIFIER.fullmatch(said) or _REASON.fullmatch(said):
        return True
    if font == UPRIGHT:
        return not said.isalpha() and len(said) > 2 and "\\" not in said
    return not said.isalpha() or bool(group.inside[0].space)


def with_maths_set_free(font: Tex, inside: Sequence[Tex]) -> list[Tex] | None:
    """`\\text{(for $x > 0$)}` as `\\text{for} x > 0`."""
    found = texts(inside)
    if found.count("$") != 2:
        return None
    opening, closing = (at for at, text in enumerate(found) if text == "$")
    bracketed = found[0] == "("
    ending = words(inside[closing:]).rstrip(".,")
    lead = inside[bracketed:opening]
    if not CONDITION.fullmatch(words(lead).lower()) or ending != ")" * bracketed:
        return None
    return [font, font._replace(text=GROUP, inside=tuple(lead)), *inside[opening + 1 : closing]]


def unclear(tokens: Sequence[Tex]) -> Refusal:
    hint = "state the step in a line of its own, with its conditions as hypotheses"
    return Refusal(tokens, f"cannot tell what {quoted(tokens)} applies to", hint)


def require_no_hedge(prose: Sequence[Tex]) -> None:
    said = words(prose).lower()
    if _HEDGE.search(said) or re.match(r"\W*for\b", said):
        raise unclear(prose)


def require_mere_remark(parts: Sequence[Sequence[Tex]], *, same_row: bool, apart: bool) -> None:
    """The parts run from the start of a remark to the end of its row.

    It may be on the `same_row` as a formula, and set `apart` by a gap. Words that are neither a
    reason nor set apart may be a factor, as in `2\\,\\text{true error}`.
    """
    tokens = [token for part in parts for token in part]
    said = " ".join(map(words, parts)).lower().replace(r"\because", "because ")
    require_no_hedge(tokens)
    bracketed = said[:1] + said[-1:] in ("()", "[]", "(.", "(,")
    if _REASON.match(said) and (same_row or bracketed):
        acceptable = all(part[0].text not in RELATIONS for part in parts)
    elif TEXT in texts(tokens):
        has_maths = OPERATORS.intersection(texts(tokens)) or RELATIONS.intersection(
            texts(flattened(tokens))
        )
        spaced = tokens[0].text == TEXT and tokens[1].inside[0].space
        aside = (apart and (same_row or bracketed)) or (bracketed and bool(spaced))
        acceptable = aside and len(parts) == 1 and not has_maths and not _QUALIFIER.search(said)
    else:
        acceptable = _EQUATION_NUMBER.fullmatch(said) is not None
    if not acceptable:
        raise unclear(tokens)
