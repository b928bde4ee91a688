"""SMT-LIB text to nested lists, at any depth."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final, TypeAlias

from boundcheck.language.diagnostics import error
from boundcheck.language.source import Source
from boundcheck.language.syntax import Located


@dataclass(slots=True, eq=False)
class Atom(Located):
    """A quoted symbol is the same as a plain one, but is never a numeral or a keyword."""

    text: str
    quoted: bool = False


@dataclass(slots=True, eq=False)
class Group(Located):
    items: "list[Expression]"


Expression: TypeAlias = Atom | Group

_TOKEN: Final = re.compile(r"""\s+|;.*|(?P<token>\|[^|]*\||"(?:[^"]|"")*+"|[^\s()|";]+|.)""")


def commands(source: Source) -> Iterator[Expression]:
    """Each outermost expression, as it is completed. Raises `InputError`."""
    open_groups: list[Group] = []
    for match in _TOKEN.finditer(source.text):
        if (text := match["token"]) is None:
            continue
        if text == "(":
            open_groups.append(Group(*match.span(), []))
            continue
        if text in ("|", '"'):
            raise error(source.span(*match.span()), "this quotation is not closed", f"add `{text}`")
        if text != ")":
            quoted = text[0] == "|"
            item: Expression = Atom(*match.span(), text[1:-1] if quoted else text, quoted)
        elif open_groups:
            item = open_groups.pop()
            item.end = match.end()
        else:
            raise error(source.span(*match.span()), "this bracket closes nothing", "remove it")
        if open_groups:
            open_groups[-1].items.append(item)
        else:
            yield item
    if open_groups:
        start = open_groups[0].start
        raise error(source.span(start, start + 1), "this bracket is not closed", "add `)`")
