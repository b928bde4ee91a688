"""Text to tokens, and tokens to logical lines."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import Final, NamedTuple, Protocol

from boundcheck.language.diagnostics import Diagnostic
from boundcheck.language.names import PRIMES, SUBSCRIPTS, canonical
from boundcheck.language.source import Source
from boundcheck.language.syntax import Node


class Category(Enum):
    NAME = auto()
    NUMBER = auto()
    STRING = auto()
    LATEX = auto()  # a formula or a term between `$` signs
    SYMBOL = auto()  # operators, brackets and keywords
    STRAY = auto()  # a character that has no meaning here
    END = auto()


class Latex(Protocol):
    """What stands between `$` signs."""

    def parse(self, is_value: Callable[[str], bool]) -> Node: ...

    def names(self) -> "list[Token]":
        """The names that stand where no function could."""

    def doubts(self, names: Sequence[str]) -> list[Diagnostic]:
        """What only a declaration could settle, among these undeclared names."""


class Token(NamedTuple):
    """`text` is the standard spelling. `symbol` repeats it for a symbol, and is otherwise empty."""

    category: Category
    text: str
    symbol: str
    start: int
    end: int
    starts_line: bool = False
    latex: Latex | None = None


FILE_KEYWORDS: Final = frozenset({"import", "log", "const", "def"})
_SOFT_DECLARATIONS: Final = ("predicate", "event", "random", "distribution")
DECLARATIONS: Final = ("real", "int", *_SOFT_DECLARATIONS)
LINE_KEYWORDS: Final = FILE_KEYWORDS | {
    *(*DECLARATIONS, "let", "assume", "example", "cite", "unchecked"),
    *("have", "show", "use", "erratum", "lemma", "note"),
}
HINT_WORDS: Final = ("split", "cases", "substitute", "fact", "induction", "constant")
_FORMULA_KEYWORDS: Final = frozenset(
    {"and", "or", "xor", "not", "implies", "if", "then", "else"}
    | {"forall", "exists", "from", "to", "where", "when", "hiding"}
)
# These are never names.
KEYWORDS: Final = (LINE_KEYWORDS | _FORMULA_KEYWORDS) - {"log", "note", *_SOFT_DECLARATIONS}
_PHRASES: Final = {
    "by": HINT_WORDS,
    "with": ("probability",),
    "for": ("each",),
    "depending": ("on",),
}
_OPENING_WORDS: Final = frozenset({*_PHRASES, *_SOFT_DECLARATIONS, "note", "log"})
SUPERSCRIPT: Final = "^("  # opens a run of raised characters, which a `)` closes
BRACKETS: Final = {"(": ")", "[": "]", "{": "}", "⌈": "⌉", "⌊": "⌋", SUPERSCRIPT: ")"}

_CLOSERS: Final = frozenset(BRACKETS.values())
_INFIX: Final = frozenset(
    {"+", "-", "*", "/", "^", "<", "<=", "=", "!=", ">=", ">", ",", ":"}
    | {"and", "or", "implies", "then", "else", "by"}
    | {"xor", "∩", "∪", "∖", "⊆", "∈", "≲", "≳", "->"}
    | {"from", "to", "where", "when", "hiding", "with", "for", "depending"}
)
_NEEDS_MORE: Final = _INFIX | KEYWORDS
_MINUSES: Final = "−–‐‑‒"
_SPELLINGS: Final = {
    typed: standard
    for standard, variants in {
        "-": list(_MINUSES),
        "*": ["×", "·", "⋅", "∙", "∗"],
        "/": ["÷", "∕", "⁄"],
        "^": ["**"],
        "<=": ["≤", "⩽", "≦"],
        ">=": ["≥", "⩾", "≧"],
        "=": ["==", ":=", "≔"],
        "!=": ["≠", "=\u0338"],
        "|": ["∣"],
        "and": ["∧"],
        "or": ["∨"],
        "not": ["¬"],
        "implies": ["⇒", "⟹"],
        "xor": ["⊕", "△"],
        "forall": ["∀"],
        "exists": ["∃"],
        "⊆": ["⊂"],
        "≲": ["<~", "⪅"],
        "≳": [">~", "⪆"],
        "->": ["↦"],
    }.items()
    for typed in variants
}
_SYMBOLS: Final = [*_SPELLINGS, "<=", ">=", "!=", "->", *"+-*/^<>=,:!|√()[]{}⌈⌉⌊⌋∩∪∖⊆∈≲≳"]
_RAISED: Final = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂᵅᵝᵞᵟᶿᵠᵡ"
# Python counts these as letters or digits, but none of them carries a name on.
_NOT_LETTERS: Final = f"{_RAISED}{SUBSCRIPTS}¼-¾\u2070-\u209f⅐-⅟\u02b0-\u02ffπ𝜋"
_LETTER: Final = rf"[^\W\d_{_NOT_LETTERS}]"
_WORD: Final = rf"(?:[^\W{_NOT_LETTERS}]|[\u0300-\u036f])*+"
_PRIMES: Final = f"[{''.join(PRIMES)}]*"
_MATHS: Final = (  # a line that starts with a keyword ends it, so a lone `$` spoils little
    r"(?:\\(?:[a-z]*text[a-z]*|mbox|tag)\*?\{(?:[^{}\n]|\{[^{}\n]*+\})*+\}|\\[^\n]|%.*|[^$\n]"
    rf"|\n(?![^\S\n]*+(?:{'|'.join(sorted(LINE_KEYWORDS - {*_SOFT_DECLARATIONS}))})\b))++"
)
_TOKEN: Final = re.compile(
    rf"""
    (?:[^\S\n]|[\u200b-\u200d\u2060-\u2062\ufeff]|\#.*)*+
    (?: (?P<name> (?:{_LETTER}{_WORD}|[π𝜋][\u0300-\u036f]*) {_PRIMES}
                  (?:_?[{SUBSCRIPTS}]+|_{_WORD})? {_PRIMES} )
      | (?P<number> (?:[0-9]+\.?[0-9]*|\.[0-9]+) (?:[eE][-+{_MINUSES}]?[0-9]+)? | [¼-¾⅐-⅞] )
      | (?P<symbol> {"|".join(map(re.escape, sorted(_SYMBOLS, key=len, reverse=True)))} )
      | (?P<newline> \n|\Z )
      | (?P<string> "(?:[^"\\\n]|\\.)*+" | [“„][^“”"\n]*+[”“"] )
      | (?P<latex> \$\${_MATHS}\$\$ | \${_MATHS}\$ )
      | (?P<raised> [{_RAISED}]+ )
      | (?P<stray> ["“„].*|. )
    )""",
    re.VERBOSE,
)
_TO_MINUS: Final = str.maketrans(dict.fromkeys(_MINUSES, "-") | {"⁄": "/"})
_GAPS: Final = re.compile(r"""("(?:[^"\\\n]|\\.)*+"|[“„][^“”"\n]*+[”“"])|(?! [^\s#])(?:\s|\#.*)+""")


def on_one_line(text: str) -> str:
    """The text without its comments, and with one space for each gap."""
    return _GAPS.sub(lambda match: match[1] or " ", text)


def read_tokens(source: Source) -> list[Token]:
    """The tokens of a source, in which LaTeX that is only a name has become that name."""
    tokens = tokenize(source.text)
    if "$" not in source.text or all(token.category is not Category.LATEX for token in tokens):
        return tokens
    from boundcheck.language.latex.embedded import bind_latex

    return bind_latex(source, tokens)


def tokenize(text: str) -> list[Token]:
    """Never fails: what cannot be read becomes a stray token, for the parser to report."""
    tokens: list[Token] = []
    for token in _scan(text):
        if tokens and tokens[-1].text in _OPENING_WORDS and _is_keyword_before(tokens[-1], token):
            tokens[-1] = _as_keyword(tokens[-1])
            if token.category is Category.NAME and tokens[-1].text not in _SOFT_DECLARATIONS:
                token = _as_keyword(token)
        tokens.append(token)
    return tokens


def _is_keyword_before(word: Token, following: Token) -> bool:
    """Words such as `by` and `note` are keywords in their own phrases, and otherwise names."""
    if word.category is not Category.NAME:
        return False
    if word.text in _PHRASES:
        return following.text in _PHRASES[word.text]
    if word.text in _SOFT_DECLARATIONS:
        return word.starts_line and following.category in (Category.NAME, Category.LATEX)
    if word.text == "note":
        return word.starts_line and following.category is Category.STRING
    return word.text == "log" and word.starts_line and following.text == "base"


def _as_keyword(word: Token) -> Token:
    return word._replace(category=Category.SYMBOL, symbol=word.text)


def _scan(text: str, offset: int = 0) -> Iterator[Token]:
    fresh_line = offset == 0
    for match in _TOKEN.finditer(text):
        group = match.lastgroup or ""
        if group == "newline":
            fresh_line = True
            continue
        typed, end = match[group], offset + match.end()
        start = end - len(typed)
        if group == "raised":
            yield Token(Category.SYMBOL, SUPERSCRIPT, SUPERSCRIPT, start, start, fresh_line)
            yield from _scan(unicodedata.normalize("NFKC", typed), start)
            yield Token(Category.SYMBOL, ")", ")", end, end)
        else:
            yield Token._make((*_reading(group, typed), start, end, fresh_line, None))
        fresh_line = False


@lru_cache(maxsize=1 << 12)
def _reading(group: str, typed: str) -> tuple[Category, str, str]:
    """The fields of a token that do not depend on its place."""
    category, standard = _standard(group, typed)
    return category, standard, standard if category is Category.SYMBOL else ""


def _standard(group: str, typed: str) -> tuple[Category, str]:
    match group:
        case "name":
            return Category.SYMBOL if typed in KEYWORDS else Category.NAME, canonical(typed)
        case "symbol":
            return Category.SYMBOL, _SPELLINGS.get(typed, typed)
        case "number":
            return Category.NUMBER, unicodedata.normalize("NFKC", typed).translate(_TO_MINUS)
        case "latex":
            return Category.LATEX, typed
        case "string":
            return Category.STRING, typed[1:-1].replace('\\"', '"')
    return Category.STRAY, typed


def logical_lines(tokens: list[Token]) -> Iterator[list[Token]]:
    """Join each line to the lines that continue it.

    A keyword always starts afresh, so that an unclosed bracket spoils one line and no more.
    """
    line: list[Token] = []
    depth = 0
    for token in tokens:
        if token.starts_line and line:
            continues = depth > 0 or token.symbol in _INFIX or _needs_more(line[-1])
            if token.symbol in LINE_KEYWORDS or not continues:
                yield line
                line, depth = [], 0
        line.append(token)
        depth += (token.symbol in BRACKETS) - (token.symbol in _CLOSERS)
    if line:
        yield line


def _needs_more(last: Token) -> bool:
    return last.symbol in _NEEDS_MORE or last.symbol in HINT_WORDS
