"""Chains of relations to syntax trees."""

from collections.abc import Sequence

from boundcheck.language.latex.layout import Display, Relations
from boundcheck.language.latex.naming import clashes
from boundcheck.language.latex.reader import Context
from boundcheck.language.latex.symbols import outermost
from boundcheck.language.latex.terms import parse_term
from boundcheck.language.latex.tex import Refusal, Tex, extent, quoted, texts
from boundcheck.language.latex.vocabulary import COMPARISONS, INEXACT
from boundcheck.language.syntax import Chain, Node, Operation
from boundcheck.logic.terms import Op

_INFINITIES = ([r"\infty"], ["+", r"\infty"], ["-", r"\infty"])


def parse_display(display: Display, context: Context) -> Node:
    """All of it, as one formula or term."""
    first = display.chains[0]
    if not first.signs and display.keyword is None:
        node = parse_term(first.sides[0], context, first.sides[0][0])
    else:
        node = under_conditions(_all_links(display.chains, context), display, context)
    require_clear_constants(context)
    return node


def require_clear_constants(context: Context) -> None:
    for refusal in clashes(context.uses):
        raise refusal


def under_conditions(links: Sequence[Operation], display: Display, context: Context) -> Node:
    claim = joined(links)
    if display.keyword is None:
        return claim
    condition = joined(_all_links(display.conditions, context))
    place = min(claim.start, condition.start), max(claim.end, condition.end)
    forward = Operation(*place, Op.IMPLIES, (condition, claim))
    if display.keyword.text != r"\iff":
        return forward
    return Operation(*place, Op.AND, (forward, Operation(*place, Op.IMPLIES, (claim, condition))))


def joined(links: Sequence[Operation]) -> Node:
    return links[0] if len(links) == 1 else Chain(links[0].start, links[-1].end, tuple(links))


def _all_links(chains: Sequence[Relations], context: Context) -> list[Operation]:
    links = []
    for chain in chains:
        if not chain.signs:
            raise Refusal(chain.tokens, f"{quoted(chain.tokens)} is not a relation")
        for at in range(len(chain.signs)):
            links += parse_link(chain, at, context)
    if not links:
        raise Refusal(chains[0].tokens, "a bound at infinity says nothing")
    return links


def parse_link(chain: Relations, at: int, context: Context) -> list[Operation]:
    """The comparisons that one sign of a chain stands for. A bound at infinity has none."""
    sign, left, right = chain.signs[at], chain.sides[at], chain.sides[at + 1]
    if not left:
        raise Refusal([sign], f"nothing stands before `{sign.text}`")
    if sign.text in INEXACT:
        message = f"`{sign.text}` does not say how large its hidden constant or error is"
        raise Refusal([sign], message, "give a constant, or write `$a$ ≲ $b$` in a `show` line")
    if sign.text not in COMPARISONS and sign.text != r"\in":
        raise Refusal([sign], f"`{sign.text}` is not a comparison of numbers")
    if _is_trivial(left, sign, right):
        parse_term(left if texts(right) in _INFINITIES else right, context, sign)
        return []
    links = []
    for side in [*chain.also, left]:
        place, subject = extent([*side, *right]), _side(side, context, sign)
        if sign.text == r"\in":
            links += _membership(subject, right, place, context)
        else:
            bound = _side(right, context, sign)
            links.append(Operation(*place, COMPARISONS[sign.text], (subject, bound)))
    return links


def _side(tokens: Sequence[Tex], context: Context, sign: Tex) -> Node:
    """Two links share the side between them, which is read once."""
    if known := context.sides.get(id(tokens)):
        seen = {id(use) for use in context.uses}
        context.uses += [use for use in known[1] if id(use) not in seen]
        return known[0]
    first = len(context.uses)
    node = parse_term(tokens, context, sign)
    context.closed_indices.clear()
    context.sides[id(tokens)] = node, context.uses[first:]
    return node


def _is_trivial(left: Sequence[Tex], sign: Tex, right: Sequence[Tex]) -> bool:
    low, high = (left, right) if sign.text in ("<", r"\le") else (right, left)
    ordered = sign.text in ("<", r"\le", r"\ge", ">")
    return ordered and (texts(low) == _INFINITIES[2]) != (texts(high) in _INFINITIES[:2])


def _membership(
    subject: Node, right: Sequence[Tex], place: tuple[int, int], context: Context
) -> list[Operation]:
    opener, inside, closer = right[0], right[1:-1], right[-1]
    commas = [at for at in outermost(inside) if inside[at].text == ","]
    ends = zip([-1, *commas], [*commas, len(inside)], strict=True)
    parts = [inside[start + 1 : end] for start, end in ends]
    if (opener.text, closer.text) == (r"\{", r"\}"):
        values = [parse_term(part, context, opener) for part in parts]
        options = tuple(Operation(*place, Op.EQ, (subject, value)) for value in values)
        return [options[0] if len(options) == 1 else Operation(*place, Op.OR, options)]
    if opener.text not in ("(", "[") or closer.text not in (")", "]") or len(parts) != 2:
        hint = "declare it with `real` or `int`, and give its range with `\\le`"
        raise Refusal(right, f"{quoted(right)} is not an interval or a list of values", hint)
    links = []
    if texts(parts[0]) != _INFINITIES[2]:
        low = parse_term(parts[0], context, opener)
        links.append(Operation(*place, Op.LT if opener.text == "(" else Op.LE, (low, subject)))
    if texts(parts[1]) not in _INFINITIES[:2]:
        high = parse_term(parts[1], context, closer)
        links.append(Operation(*place, Op.LT if closer.text == ")" else Op.LE, (subject, high)))
    return links
