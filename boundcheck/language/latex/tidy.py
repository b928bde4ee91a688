"""Tokens without what only changes their look, with one spelling each and with groups nested."""

import re
from collections.abc import Iterable, Sequence
from typing import Final

from boundcheck.language.latex.remarks import require_no_hedge, with_maths_set_free, words
from boundcheck.language.latex.tex import (
    GROUP,
    Ambiguity,
    Refusal,
    Space,
    Tex,
    flattened,
    texts,
    unwrapped,
)
from boundcheck.language.latex.vocabulary import (
    BRACKETS,
    CLOSERS,
    DEFINED_AS,
    DEFINES,
    FONTS,
    FUNCTIONS,
    OPERATORS,
    RELATIONS,
    SIZES,
    SYNONYMS,
    TEXT,
    UPRIGHT,
    commands,
)
from boundcheck.language.limits import NESTING

ROW_END: Final = "\\\\"
LABEL: Final = r"\label"  # its token holds the label

_SPACES: Final = commands(", : ; > enspace thinspace medspace") | {"~", "\\ ", "\\\n", "\\\t"}
_IGNORED: Final = commands(
    "! / nonumber notag displaystyle textstyle scriptstyle limits nolimits allowbreak qedhere qed "
    "xspace relax protect mathstrut strut small footnotesize scriptsize tiny normalsize large "
    "centering middle bigm Bigm biggm Biggm numberthis displaybreak MoveEqLeft IEEEnonumber"
)
_DROP_ARGUMENT: Final = commands("color phantom hphantom vphantom vspace footnote")
_TRANSPARENT: Final = commands(
    "ensuremath boxed smash lefteqn mathop mathrel mathbin mathord mathopen mathclose mathclap "
    "mathrlap mathllap shoveleft shoveright"
)
_OPENING: Final = commands("left mleft") | {size + "l" for size in SIZES}
_CLOSING: Final = commands("right mright") | {size + "r" for size in SIZES}
_SIDED: Final = {
    "|": (r"\lvert", r"\rvert"),
    r"\|": (r"\|", r"\|"),
    "<": (r"\langle", r"\langle"),
    ">": (r"\rangle", r"\rangle"),
}
_DELIMITERS: Final = frozenset({*BRACKETS, *CLOSERS, *_SIDED, ".", "/", r"\mid"})
_SWITCHES: Final = {r"\rm": UPRIGHT, r"\cal": r"\mathcal", r"\bf": r"\mathbf", r"\sf": r"\mathsf"}
_PAIRS: Final = {
    (":", "="): DEFINES,
    (r"\vcentcolon", "="): DEFINES,
    ("=", ":"): DEFINED_AS,
    (r"\not", "="): r"\ne",
    (r"\not", r"\in"): r"\notin",
}
_LAYOUT: Final = re.compile(
    r"\\(begin|end)\{(equation|align|aligned|alignat|alignedat|flalign|split|gather|gathered"
    r"|multline|multlined|eqnarray|IEEEeqnarray|displaymath|dmath|array)\*?\}|\\[\[\]]"
)
_WITH_COLUMNS: Final = ("alignat", "alignedat", "IEEEeqnarray", "array")
_DEFINITION_MARKS: Final = ("def", "def.", "df", r"\Delta", r"\triangle", r"\vartriangle")
_LOOKS: Final = frozenset({*_SPACES, *_IGNORED, *_TRANSPARENT, *_SWITCHES, *FONTS})
_OTHER_SENSES: Final = re.compile(r"[dDpP?!]|a\.?[se]\.?|w\.?h?\.?p\..*|whp|law|st|i\.i\.d\.")


def tidy(tokens: Iterable[Tex]) -> list[Tex]:
    return _Tidier(_nested(tokens)).run()


def _nested(tokens: Iterable[Tex]) -> list[Tex]:
    levels: list[list[Tex]] = [[]]
    for token in tokens:
        if token.text == "}":
            if len(levels) == 1:
                raise Refusal([token], "this `}` closes nothing")
            opener, *inside = levels.pop()
            end = max(opener.end, token.end)
            levels[-1].append(Tex(GROUP, opener.start, end, opener.space, tuple(inside)))
        elif token.text != "{":
            standard = SYNONYMS.get(token.text)
            levels[-1].append(token._replace(text=standard) if standard else token)
        elif len(levels) > NESTING:
            message = f"braces are nested over the limit of {NESTING} deep"
            raise Refusal([token], message)
        else:
            levels.append([token])
    if len(levels) > 1:
        raise Refusal(levels[-1][:1], "this `{` is not closed", "add `}`")
    return levels[0]


class _Tidier:
    def __init__(self, tokens: Sequence[Tex]) -> None:
        self._todo = list(reversed(tokens))
        self._done: list[Tex] = []
        self._space = Space.NONE

    def run(self) -> list[Tex]:
        while self._todo:
            token = self._todo.pop()
            self._space = max(self._space, token.space)
            if token.text == GROUP:
                self._group(token)
            elif token.text[0] in "\\~":
                self._command(token)
            else:
                self._plain(token)
        return self._done

    def _keep(self, token: Tex) -> None:
        self._done.append(
            token if token.space is self._space else token._replace(space=self._space)
        )
        self._space = Space.NONE

    def _next_is(self, *options: str) -> bool:
        return bool(self._todo) and self._todo[-1].text in options

    def _argument(self, owner: Tex) -> Tex:
        if self._next_is("*"):
            self._todo.pop()
        if not self._todo:
            raise Refusal([owner], f"`{owner.text}` lacks an argument")
        return self._todo.pop()

    def _drop_option(self) -> None:
        if self._next_is("[") and not self._todo[-1].space:
            while self._todo and self._todo.pop().text != "]":
                pass

    def _group(self, group: Tex) -> None:
        inside = _Tidier(group.inside).run()
        is_script = bool(self._done) and self._done[-1].text in ("^", "_")
        if inside and inside[0].text in _SWITCHES:
            font = inside[0]._replace(text=_SWITCHES[inside[0].text])
            rest = [token._replace(space=Space.NONE) for token in inside[1:2]] + inside[2:]
            inside = [font, group._replace(inside=tuple(rest), space=Space.NONE)]
        found = texts(inside)
        if is_script:
            self._keep(group._replace(inside=tuple(inside)))
        elif len(found) == 1 and (found[0] in OPERATORS or found[0] in RELATIONS):
            self._keep(inside[0])
        elif any(text in RELATIONS for text in found) and not self._done and not self._todo:
            self._done += inside
        elif inside or (self._done and self._done[-1].text == r"\frac"):
            self._keep(group._replace(inside=tuple(inside)))

    def _command(self, token: Tex) -> None:
        text = token.text
        if text in _SPACES:
            self._space = Space.PRINTED
        elif text in _IGNORED:
            if text in (r"\MoveEqLeft", r"\displaybreak"):
                self._drop_option()
        elif text == r"\tag":
            require_no_hedge([token._replace(text=TEXT), self._argument(token)])
        elif text in _DROP_ARGUMENT:
            self._argument(token)
        elif text in _TRANSPARENT or text == r"\textcolor":
            if text == r"\textcolor":
                self._argument(token)
            self._todo += reversed(self._argument(token).contents)
        elif text in _OPENING or text in _CLOSING or text in SIZES:
            self._delimiter(token)
        elif text in (TEXT, UPRIGHT):
            self._upright(token)
        elif text in (LABEL, r"\intertext"):
            argument = self._argument(token)
            if text != LABEL:
                require_no_hedge([token._replace(text=TEXT), argument])
            self._done.append(token._replace(inside=argument.contents, end=argument.end))
        elif text == r"\stackrel":
            self._marked_relation(token)
        elif text in (r"\underbrace", r"\overbrace"):
            body = self._argument(token)
            if self._next_is("_" if text == r"\underbrace" else "^"):
                body = body._replace(end=self._argument(self._todo.pop()).end)
            self._todo.append(body._replace(start=token.start))
        elif text == r"\hspace":
            if not words([self._argument(token)]).startswith("-"):
                self._keep(token._replace(text=r"\quad"))
        elif text == r"\eqno":
            while self._todo and not self._next_is(LABEL):
                self._todo.pop()
        elif text == ROW_END:
            if self._next_is("*"):
                self._todo.pop()
            self._drop_option()
            self._keep(token)
        elif layout := _LAYOUT.fullmatch(text):
            if layout[1] == "begin" and layout[2].endswith(("ed", "edat", "array")):
                self._drop_option()
            if layout[1] == "begin" and layout[2] in _WITH_COLUMNS:
                self._argument(token)
        else:
            self._plain(token)

    def _plain(self, token: Tex) -> None:
        last = self._done[-1] if self._done else token._replace(text="")
        if pair := _PAIRS.get((last.text, token.text)):
            self._done[-1] = last._replace(text=pair, end=token.end)
        elif token.text == "$":
            raise Refusal([token], "a `$` cannot stand inside a formula")
        elif (last.text, token.text) == ("!", "=") and not token.space:
            raise Ambiguity([last, token], "`\\ne`", "a factorial before `=`")
        elif last.text in RELATIONS and token.text == "^" and self._next_is(GROUP):
            if not words([mark := self._todo.pop()]).startswith("("):
                raise Refusal([last, token, mark], "this mark may change what the relation says")
        else:
            self._keep(token)

    def _delimiter(self, size: Tex) -> None:
        (delimiter, *rest) = self._argument(size).contents or [size._replace(text=".")]
        self._todo += reversed(rest)
        text = delimiter.text
        if text not in _DELIMITERS:
            raise Refusal([size, delimiter], f"`{size.text}` must be followed by a bracket")
        if size.text in SIZES:
            text = size.text + text if text == "|" else text
        elif text in _SIDED:
            text = _SIDED[text][size.text in _CLOSING]
        if text != ".":
            self._keep(Tex(text, min(size.start, delimiter.start), max(size.end, delimiter.end)))

    def _upright(self, font: Tex) -> None:
        """Prose keeps its spaces, and `\\operatorname{ln}` is `\\ln`."""
        argument = self._argument(font)
        inside = unwrapped(argument.contents)
        if "\\" + words(inside) in FUNCTIONS:
            self._keep(font._replace(text="\\" + words(inside), end=argument.end))
        elif freed := with_maths_set_free(font, inside):
            self._todo += reversed(freed)
        elif flattened(inside):
            self._keep(font)
            self._keep(argument._replace(text=GROUP, inside=tuple(inside)))

    def _marked_relation(self, command: Tex) -> None:
        over = [token for token in flattened([self._argument(command)]) if token.text not in _LOOKS]
        mark = words(over).replace(" ", "")
        argument = self._argument(command)
        relation = unwrapped(_Tidier(argument.contents).run())
        if len(relation) != 1 or relation[0].text not in RELATIONS:
            message = "only a relation can be read with a mark over it"
            raise Refusal([command, argument], message)
        if _OTHER_SENSES.fullmatch(mark):
            message = f"`{mark}` over a relation changes what it says"
            raise Refusal([command, argument], message)
        text = relation[0].text
        defines = text == "=" and mark in _DEFINITION_MARKS
        self._keep(Tex(DEFINES if defines else text, command.start, argument.end))
