"""Functions and sums, whose reach is not always marked by brackets."""

from typing import TYPE_CHECKING, Final

from boundcheck.language.latex.symbols import DECLARE_IT, key_of, read_symbol
from boundcheck.language.latex.tex import (
    GROUP,
    Ambiguity,
    Refusal,
    Space,
    Tex,
    extent,
    flattened,
    quoted,
    render,
    texts,
    unwrapped,
)
from boundcheck.language.latex.vocabulary import FUNCTIONS, GROUPING
from boundcheck.language.syntax import Call, Name, Node, Number, Operation
from boundcheck.logic.terms import Op

if TYPE_CHECKING:
    from boundcheck.language.latex.terms import TermParser

_LOGARITHMS: Final = (r"\ln", r"\log")
_BASES: Final = {"2": "log2", "10": "log10", "e": "ln"}
_ENDS_ARGUMENT: Final = FUNCTIONS | {r"\sum", r"\prod"}


def parse_function(parser: "TermParser") -> Node:
    first, command = parser.at, parser.take()
    scripts = _scripts(parser)
    base, power = scripts.get("_"), scripts.get("^")
    head = parser.since(first)
    if command.text == r"\lg":
        raise Ambiguity(head, r"`\log_2`", r"`\log_{10}`")
    if base and command.text != r"\log":
        raise Refusal(head, f"cannot read the subscript of {quoted(head)}")
    if power and (texts(power.contents) in (["-", "1"], ["*"]) or power.contents[0].text == "("):
        raise Ambiguity(head, "a power", "an inverse or a repetition", "write the power last")
    parser.open_braces_around_brackets()
    if command.text in (r"\max", r"\min"):
        arguments = _listed(parser, command)
    else:
        arguments = [_enclosed(parser, first) if parser.next in GROUPING else _bare(parser, first)]

    def call(name: str, *nodes: Node) -> Node:
        return Call(*parser.place(first), Name(command.start, command.end, name), nodes)

    named_base = _BASES.get("".join(texts(base.contents))) if base else None
    if base and not named_base:
        logarithms = call("ln", *arguments), call("ln", parser.argument(base))
        node: Node = parser.operation(first, Op.DIV, *logarithms)
    elif command.text == r"\tan":
        node = parser.operation(first, Op.DIV, call("sin", *arguments), call("cos", *arguments))
    else:
        node = call(named_base or command.text[1:], *arguments)
    return parser.operation(first, Op.POW, node, parser.argument(power)) if power else node


def _scripts(parser: "TermParser") -> dict[str, Tex]:
    scripts: dict[str, Tex] = {}
    while parser.next in ("^", "_") and parser.next not in scripts:
        sign = parser.take()
        scripts[sign.text] = parser.take()
        if not scripts[sign.text].contents:
            raise Refusal([sign], "this script is empty")
    return scripts


def _listed(parser: "TermParser", command: Tex) -> list[Node]:
    first = parser.at - 1
    if parser.next not in GROUPING or len(arguments := parser.arguments()) < 2:
        hint = f"write `{command.text}\\{{a, b\\}}`"
        raise Refusal(parser.since(first), f"`{command.text}` needs a list in brackets", hint)
    return arguments


def _enclosed(parser: "TermParser", first: int) -> Node:
    """`\\ln(a + b)^2` and `\\ln(a + b)(c + d)` are each printed with either meaning."""
    inner, logarithm = parser.at, parser.tokens[first].text in _LOGARITHMS
    node = parser.bracketed()
    loose_power = parser.next == "^" and not isinstance(node, Name | Number)
    if logarithm and (loose_power or parser.next == "!"):
        middle = parser.at
        parser.at += 1 + (parser.next == "^")
        head, part = render(parser.tokens[first:inner]), render(parser.tokens[inner:middle])
        rest = render(parser.since(middle))
        raise Ambiguity(parser.since(first), f"`({head}{part}){rest}`", f"`{head}({part}{rest})`")
    is_sum = isinstance(node, Operation) and node.op is Op.ADD
    if logarithm and is_sum and parser.next == "(" and parser.peek().space is not Space.PRINTED:
        raise parser.two_reaches(first, inner)
    return node


def _bare(parser: "TermParser", first: int) -> Node:
    """One factor, after which nothing may stand that could belong to it."""
    inner, opener = parser.at, parser.next
    if opener == GROUP and parser.peek(1).text == "^":
        whole = parser.tokens[first : inner + 3]
        raise Ambiguity(whole, "a power of the function", "of its argument", "add brackets")
    node = parser.argument(parser.take()) if _is_braced_alone(parser) else parser.factor()
    if isinstance(node, Number) and node.value == 1 and parser.tokens[first].text in _LOGARITHMS:
        # The logarithm of 1 would be a strange way to write 0.
        if parser.accept("/"):
            node = parser.operation(inner, Op.DIV, node, parser.factor())
        elif parser.next in ("+", "-"):
            raise Ambiguity(parser.since(first), "0", "the logarithm of a sum", "add brackets")
    if opener == GROUP and isinstance(node, Operation) and node.op is Op.ADD:
        raise Ambiguity(parser.since(first), "the whole sum", "its first term, as printed")
    if parser.next == "/":
        keys = [key_of(token) for token in parser.since(inner)]
        after = [key_of(parser.peek(1 + ahead)) for ahead in range(len(keys) + 1)]
        cancels = after[:-1] == keys and after[-1] not in ("_", "'") and not after[-1].isdigit()
        if not cancels and parser.peek(1).text not in _LOGARITHMS:
            raise parser.two_reaches(first, inner)
    elif parser.factor_follows() and parser.next not in _ENDS_ARGUMENT:
        set_apart = parser.peek().space is Space.PRINTED and (
            opener == r"\frac" or parser.next == r"\sqrt"
        )
        if not set_apart:
            raise parser.two_reaches(first, inner)
    return node


def _is_braced_alone(parser: "TermParser") -> bool:
    return parser.next == GROUP and parser.peek(1).text not in ("_", "'", "!")


def parse_sum(parser: "TermParser") -> Node:
    """`\\sum_{k=a}^{b}`, whose body runs to the next `+` or `-`."""
    first, command = parser.at, parser.take()
    scripts = _scripts(parser)
    head = parser.since(first)
    lower = unwrapped(scripts["_"].contents) if "_" in scripts else ()
    index = read_symbol(lower, 0)
    if not index or index.power or "^" not in scripts or texts(lower[index.end :])[:1] != ["="]:
        hint = f"write `{command.text}_{{k=1}}^{{n}}`, or " + DECLARE_IT.format(r"\sum_i x_i")
        raise Refusal(head, f"{quoted(head)} does not give a first and a last index", hint)
    start = parser.argument(command._replace(text=GROUP, inside=tuple(lower[index.end + 1 :])))
    stop = parser.argument(scripts["^"])
    indices = parser.context.indices
    indices.append(index.name)
    try:
        inner = parser.at
        body = parser.product(inner, parser.factor())
    finally:
        indices.pop()
    parser.context.closed_indices.add(index.name)
    if command.text == r"\prod" and isinstance(body, Operation) and body.op in (Op.MUL, Op.DIV):
        last = [token for token in parser.since(inner) if token.start >= body.args[-1].start]
        loose = parser.tokens[inner].text != r"\frac" and body.args[0].start == body.start
        if loose and (r"\prod" in texts(last) or lower[0].text not in texts(flattened(last))):
            one = f"that {quoted(last)} is inside the product"
            raise Ambiguity(parser.since(first), one, "that it is outside", "add brackets")
    name = Name(*extent(lower[: index.end]), index.name)
    op = Op.SUM if command.text == r"\sum" else Op.PRODUCT
    return parser.operation(first, op, name, start, stop, body)
