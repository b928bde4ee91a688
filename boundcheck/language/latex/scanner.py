"""One pass over a paper and its inputs, which finds the displays and the comments meant for us."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final, NamedTuple, TypeAlias

from boundcheck.language.diagnostics import Diagnostic, InputError, error
from boundcheck.language.document import Skipped
from boundcheck.language.latex.macros import DEFINERS, Macro, Stream
from boundcheck.language.latex.manuscript import Manuscript
from boundcheck.language.latex.tex import Refusal, Tex, texts
from boundcheck.language.latex.vocabulary import commands
from boundcheck.language.limits import FILE_BYTES, IMPORT_DEPTH
from boundcheck.language.source import Source, read_source

MOST_FILES: Final = 2000

_MARKER: Final = re.compile(r"%+\s*boundcheck\s*:", re.IGNORECASE)
_NOT_PROSE: Final = re.compile(r"[\\%${}]")
_PARAGRAPH: Final = re.compile(r"\n[^\S\n]*\n")
_DISPLAY: Final = re.compile(
    r"\\begin\{((?:equation|align|alignat|flalign|gather|multline|eqnarray|IEEEeqnarray"
    r"|displaymath|dmath|empheq)\*?)\}"
)
_VERBATIM: Final = re.compile(
    r"\\begin\{(([Vv]erbatim|lstlisting|minted|comment|alltt|filecontents)\*?)\}"
)
_STATEMENT: Final = re.compile(
    "theorem|lemma|proposition|corollary|claim|fact|remark|example|restatable|thm|lem|prop|cor"
)
_CONDITIONAL: Final = re.compile(r"\\if(?!f$|thenelse|toggle|bool|def$|undef|str)[A-Za-z@]*")
_COMMENT_BESIDE: Final = re.compile(r"[^\S\n]*%")
_GOING_ON: Final = re.compile(r"\b([Cc]ontinuing|[Tt]his is|above|latter|last|right.hand side)\b")
_FILE_NAME: Final = re.compile(r"[^\S\n]*([^\s%{}\\]+)")
_INPUTS: Final = commands("input include subfile")
_REDEFINED: Final = Macro(fault="has more than one definition, in groups or conditionals")


class Comment(NamedTuple):
    """The stretch after `% boundcheck:`, and the macros in force there."""

    start: int
    end: int
    macros: dict[str, Macro]


class Shown(NamedTuple):
    """A display, with its macros expanded as far as `fault` allowed."""

    opener: Tex
    tokens: list[Tex]
    comments: list[Comment]
    fault: Refusal | None
    may_go_on: bool  # from the display before, if it starts with a relation


@dataclass(slots=True)
class Entry:
    """The start of a theorem or a proof. A proof's `title` may refer to its theorem."""

    is_proof: bool
    title: str = ""
    label: str = ""


class Exit:
    """The end of a theorem or a proof."""


Event: TypeAlias = Comment | Shown | Entry | Exit


@dataclass(slots=True)
class Scan:
    manuscript: Manuscript
    events: list[Event] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    unread: list[Skipped] = field(default_factory=list)


def scan_paper(source: Source) -> Scan:
    scanner = _Scanner(source.name)
    scanner.read(source)
    scanner.scan.manuscript.finish(scanner.markers)
    return scanner.scan


class _Scanner:
    def __init__(self, name: str) -> None:
        self.scan = Scan(Manuscript(name))
        self.markers: list[tuple[int, int]] = []
        self._folder = Path(name).parent
        self._reading: list[str] = []
        self._macros: dict[str, Macro] = {}
        self._snapshot: dict[str, Macro] | None = None
        self._groups: list[tuple[str, dict[str, Macro | None]]] = []  # what each has overwritten
        self._statements: set[str] = set()
        self._entries: list[Entry] = []
        self._in_body = False
        self._supplied = 0
        self._last_display: tuple[Stream, int, list[str]] | None = None

    def read(self, source: Source) -> None:
        self._reading.append(os.path.realpath(source.name))
        stream = Stream(source.text, self._macros, self.scan.manuscript.add(source))
        while True:
            if not stream.pending:
                found = _NOT_PROSE.search(stream.text, stream.position, stream.end)
                stream.position = found.start() if found else stream.end
                stream.supplied = 0
            token = stream.raw()
            self.scan.events += self._comments(stream, token.start if token else None)
            if token is None:
                break
            stream.supplied_in_all = self._supplied
            try:
                self._obey(token, stream)
            except Refusal as refusal:  # it may have hidden a display
                span = self.scan.manuscript.span(refusal.start, refusal.end)
                self.scan.unread.append(Skipped(span, "", refusal.message))
            self._supplied = max(self._supplied, stream.supplied_in_all)
        self._reading.pop()

    def _in_force(self) -> dict[str, Macro]:
        if self._snapshot is None:
            self._snapshot = dict(self._macros)
        return self._snapshot

    def _comments(self, stream: Stream, before: int | None) -> list[Comment]:
        comments = []
        while stream.comments and (before is None or stream.comments[0].start < before):
            comment = stream.comments.popleft()
            if marker := _MARKER.match(comment.text):
                self.markers.append((comment.start, comment.start + marker.end()))
                comments.append(Comment(self.markers[-1][1], comment.end, self._in_force()))
        return comments

    def _obey(self, token: Tex, stream: Stream) -> None:
        text = token.text
        if text == "$":
            self._dollar(token, stream)
        elif text == r"\[":
            self._display(token, r"\]", stream)
        elif display := _DISPLAY.fullmatch(text):
            self._display(token, f"\\end{{{display[1]}}}", stream)
        elif verbatim := _VERBATIM.fullmatch(text):
            if not _skip_past(f"\\end{{{verbatim[1]}}}", stream):
                stream.end = stream.position
                raise Refusal([token], f"this `{text}` is not closed")
        elif text.startswith((r"\begin{", r"\end{")):
            self._environment(token, stream)
        elif text in DEFINERS:
            self._define(token, stream)
        elif text in _INPUTS or text in (r"\usepackage", r"\import", r"\subimport"):
            self._input(token, stream)
        elif text in ("{", r"\begingroup") or _CONDITIONAL.fullmatch(text):
            if text != r"\iffalse" or _skip_branch(stream) == r"\else":
                self._groups.append((text if text in ("{", r"\begingroup") else r"\if", {}))
        elif text in ("}", r"\endgroup", r"\fi"):
            self._close({"}": "{", r"\fi": r"\if"}.get(text, r"\begingroup"))
        else:
            self._other_command(token, stream)

    def _other_command(self, token: Tex, stream: Stream) -> None:
        text = token.text
        if text in (r"\verb", r"\lstinline", r"\url", r"\href") and not stream.pending:
            stream.position += stream.text.startswith("*", stream.position)
            delimiter = stream.text[stream.position : stream.position + 1]
            stream.position += 1
            _skip_past({"{": "}", "[": "]"}.get(delimiter, delimiter), stream, within=500)
        elif text == r"\newif":
            stream.raw()
        elif text == r"\endinput":
            stream.end = stream.position
        elif text == r"\label" and self._entries and not self._entries[-1].label:
            self._entries[-1].label = stream.word(token)
        elif text == r"\newtheorem":
            stream.accept("*")
            name = stream.word(token)
            stream.optional(token)
            if _STATEMENT.fullmatch(stream.word(token).lower()):
                self._statements.add(name)
        else:
            self._expand_in_prose(token, stream)

    def _expand_in_prose(self, token: Tex, stream: Stream) -> None:
        """A macro may open a display, or hide one. Those of a style file only set the page."""
        macro = self._macros.get(token.text)
        if macro and not macro.fault and not token.frozen:
            found = texts(macro.body)
            if not any("@" in text or _CONDITIONAL.fullmatch(text) for text in found):
                stream.expand(token)

    def _environment(self, token: Tex, stream: Stream) -> None:
        name = token.text[token.text.index("{") + 1 : -1]
        is_proof = name.rstrip("*").startswith("proof")
        scopes = is_proof or name in self._statements or _STATEMENT.fullmatch(name.rstrip("*"))
        if token.text.startswith(r"\begin"):
            self._in_body |= name == "document"
            self._groups.append((token.text, {}))
            if scopes:
                title = "".join(texts(stream.optional(token) or ()))
                self._entries.append(Entry(is_proof, title))
                self.scan.events.append(self._entries[-1])
        else:
            self._close(f"\\begin{{{name}}}")
            if scopes and self._entries:
                self._entries.pop()
                self.scan.events.append(Exit())
            if name == "document":
                stream.end = stream.position
        if not scopes:
            self._expand_in_prose(token, stream)

    def _define(self, definer: Tex, stream: Stream) -> None:
        for name, macro in stream.definitions(definer).items():
            earlier = self._macros.get(name)
            kind, overwritten = self._groups[-1] if self._groups else ("", {})
            if kind == r"\if" and earlier:
                overwritten[name] = earlier
            elif definer.text not in (r"\gdef", r"\xdef"):
                built_in = _REDEFINED if definer.text == r"\renewcommand" else None
                overwritten.setdefault(name, earlier or built_in)
            self._macros[name], self._snapshot = macro, None

    def _close(self, opener: str) -> None:
        """An environment undoes its definitions. Braces and conditionals may or may not."""
        if not self._groups or self._groups[-1][0] != opener:
            recent = [kind for kind, _ in self._groups[-20:]]
            if opener not in recent:
                return
        while True:
            kind, overwritten = self._groups.pop()
            for name, earlier in overwritten.items():
                self._snapshot = None
                if kind in ("{", r"\if"):
                    self._macros[name] = _REDEFINED if earlier else self._macros[name]
                elif earlier and earlier is not _REDEFINED:
                    self._macros[name] = earlier
                else:
                    self._macros.pop(name, None)
            if kind == opener:
                return

    def _input(self, command: Tex, stream: Stream) -> None:
        if command.text == r"\usepackage":
            stream.optional(command)
            paths = [self._folder / f"{n.strip()}.sty" for n in stream.word(command).split(",")]
            names = [path for path in paths if os.path.isfile(path)]  # noqa: PTH113 (never raises)
        else:
            bare = None if stream.pending else _FILE_NAME.match(stream.text, stream.position)
            stream.position = bare.end() if bare else stream.position
            name = bare[1] if bare else stream.word(command)
            folder = (
                Path(self._reading[-1]).parent if command.text == r"\subimport" else self._folder
            )
            path = (
                folder / name if command.text in _INPUTS else folder / name / stream.word(command)
            )
            with_suffix = Path(f"{path}.tex")
            found = os.path.isfile(path) and not os.path.isfile(with_suffix)  # noqa: PTH113
            names = [path if found or path.suffix == ".tex" else with_suffix]
        for path in names:
            try:
                self._follow(path, command)
            except InputError as fault:
                self.scan.diagnostics += fault.diagnostics

    def _follow(self, path: Path, command: Tex) -> None:
        manuscript = self.scan.manuscript
        span = manuscript.span(command.start, command.end)
        if not os.path.isfile(path):  # noqa: PTH113
            if self._in_body:
                raise error(span, f"there is no file {path}", "it is relative to the main file")
            # A preamble may input a file that comes with TeX.
            self.scan.unread.append(Skipped(span, "", f"there is no file {path}"))
        elif os.path.realpath(path) in self._reading:
            if command.text != r"\usepackage":
                raise error(span, f"{path} inputs itself", "remove this line")
        elif len(self._reading) > IMPORT_DEPTH:
            raise error(span, f"inputs are nested over the limit of {IMPORT_DEPTH} deep")
        elif manuscript.size > FILE_BYTES or len(manuscript.parts) > MOST_FILES:
            limits = f"{FILE_BYTES:,} characters and {MOST_FILES:,} files"
            raise error(span, f"the paper is over the limits of {limits}")
        else:
            self.read(read_source(path, span))

    def _dollar(self, dollar: Tex, stream: Stream) -> None:
        """A display, or else inline mathematics, which ends with its paragraph at the latest."""
        token = stream.raw()
        if token and token.text == "$" and not token.space:
            self._display(dollar._replace(text="$$", end=token.end), "$", stream)
            return
        while token and token.text != "$":
            before = stream.position
            token = stream.raw()
            if token and token.space and _PARAGRAPH.search(stream.text, before, stream.position):
                stream.pending.append(token)
                return

    def _display(self, opener: Tex, closer: str, stream: Stream) -> None:
        tokens: list[Tex] = []
        fault, depth = None, 0
        while (token := stream.raw()) and (token.text != closer or (depth > 0 and closer == "$")):
            depth += (token.text == "{") - (token.text == "}")
            opens = _DISPLAY.fullmatch(token.text) or (
                token.text == r"\[" and r"\[" not in self._macros
            )
            if token.text == r"\end{document}" or (tokens and opens):
                stream.pending.append(token)
                break
            if token.text not in self._macros or token.frozen:
                tokens.append(token)
            elif not fault or any(r"\end" in t or t == closer for t in self._body(token)):
                try:
                    stream.expand(token)
                except Refusal as refusal:
                    fault = fault or refusal
        if not token or token.text != closer or (closer == "$" and not stream.accept("$")):
            fault = fault or Refusal([opener], f"this `{opener.text}` is not closed")
        if opener.text.startswith(r"\begin{empheq"):
            fault = Refusal([opener], f"cannot read `{opener.text}`")
        goes_on = self._may_go_on(opener, stream)
        end = token.end if token else None
        if not stream.pending and _COMMENT_BESIDE.match(stream.text, stream.position, stream.end):
            end = stream.base + stream.skip_comment()
        comments = self._comments(stream, end)
        self._last_display = stream, stream.position, texts(tokens)
        self.scan.events.append(Shown(opener, [opener, *tokens], comments, fault, goes_on))

    def _may_go_on(self, opener: Tex, stream: Stream) -> bool:
        """After a full stop, or a formula in the prose, the left side may be something else."""
        if self._last_display is None or self._last_display[0] is not stream:
            return False
        _, end, earlier = self._last_display
        prose = stream.text[end : opener.start - stream.base]
        stopped = "." in earlier[-1:] or r".\label" in "".join(earlier) or ". " in prose
        return not prose.rstrip().endswith("$") and (not stopped or bool(_GOING_ON.search(prose)))

    def _body(self, call: Tex) -> list[str]:
        return texts(self._macros[call.text].body)


def _skip_past(closer: str, stream: Stream, within: int | None = None) -> bool:
    limit = min(stream.end, stream.position + within) if within else stream.end
    if (at := stream.text.find(closer, stream.position, limit)) >= 0:
        stream.position = at + len(closer)
    return at >= 0


def _skip_branch(stream: Stream) -> str:
    """Pass over what `\\iffalse` hides, with its comments. Gives the command that ends it."""
    depth, kept = 0, len(stream.comments)
    while (token := stream.raw()) and (depth or token.text not in (r"\else", r"\fi")):
        depth += bool(_CONDITIONAL.fullmatch(token.text)) - (token.text == r"\fi")
    while len(stream.comments) > kept:
        stream.comments.pop()
    return token.text if token else ""
