"""An SMT-LIB script as one lemma, which claims that its assertions have no solution."""

from collections.abc import Sequence
from pathlib import Path
from typing import Final

from boundcheck.language.diagnostics import Diagnostic, InputError, Span, error
from boundcheck.language.document import Document, Kind, Lemma, Link, Statement
from boundcheck.language.limits import within_limits
from boundcheck.language.smtlib.sexpressions import Atom, Expression, Group, commands
from boundcheck.language.smtlib.translation import Declared, Translator
from boundcheck.language.source import Source
from boundcheck.logic.terms import Op, Sort, Term, join, make, variable

_CLAIM: Final = "the assertions have no solution"
_SORTS: Final = {sort.title(): sort for sort in Sort}
_DECLARATIONS: Final = ("declare-const", "declare-fun", "define-const", "define-fun")
_IGNORED: Final = ("set-info", "set-logic", "set-option", "echo")


def read_script(source: Source) -> Document:
    script = _Script(source)
    lines: tuple[Statement, ...] = ()
    try:
        script.run()
        if not script.diagnostics:
            lines = (script.claim(),)
    except InputError as fault:
        script.diagnostics += fault.diagnostics
    variables = (*script.variables, *script.translator.unspecified.variables())
    diagnostics = tuple(script.diagnostics)
    lemma = Lemma(
        Path(source.name).stem, source.span(0, 0), variables, lines, diagnostics=diagnostics
    )
    return Document(source.name, (lemma,), diagnostics=diagnostics, files=(source.name,))


class _Script:
    def __init__(self, source: Source) -> None:
        self.translator = Translator(source)
        self.variables: list[Term] = []
        self.diagnostics: list[Diagnostic] = []
        self._source = source
        self._assertions: list[Term] = []
        self._check: Span | None = None

    def run(self) -> None:
        for command in commands(self._source):
            match command:
                case Group(items=[Atom(text="exit")]):
                    return
                case Group(items=[Atom() as head, *args]):
                    try:
                        self._command(head, args)
                    except InputError as fault:
                        self.diagnostics += fault.diagnostics
                case _:
                    hint = "a command is in brackets, as in `(assert (> x 0))`"
                    raise error(self.translator.span(command), "expected a command", hint)

    def claim(self) -> Statement:
        if not self._assertions and not self._check:
            raise error(Span(self._source.name), "this script asserts nothing")
        span = self._check or self._source.span(0, 0)
        facts = [*self._assertions, *self.translator.unspecified.congruences()]
        formula = within_limits(make(Op.NOT, join(Op.AND, facts)), span)
        return Statement(Kind.SHOW, (Link(formula, formula, _CLAIM, span),), span, _CLAIM)

    def _command(self, head: Atom, args: Sequence[Expression]) -> None:
        name, span = head.text, self.translator.span(head)
        if name in _IGNORED or name.startswith("get-"):
            return
        if self._check and name in ("assert", "check-sat"):
            hint = "put each query in a file of its own"
            raise error(span, f"`{name}` after `check-sat` is not supported", hint)
        match args:
            case [] if name == "check-sat":
                self._check = span
            case [formula] if name == "assert":
                self._assertions.append(self.translator.translate(formula, Sort.BOOL))
            case [Atom() as symbol, *rest] if name in _DECLARATIONS:
                self.translator.require_new(symbol)
                try:
                    self.translator.names[symbol.text] = self._declaration(head, symbol.text, rest)
                except InputError:
                    self.translator.names[symbol.text] = None
                    raise
            case _ if name in ("check-sat", "assert", *_DECLARATIONS):
                raise self._malformed(head)
            case _:
                raise error(span, f"the command `{name}` is not supported")

    def _declaration(self, head: Atom, name: str, rest: list[Expression]) -> Term | Declared:
        match head.text, rest:
            case ("declare-const", [sort]) | ("declare-fun", [Group(items=[]), sort]):
                self.variables.append(variable(name, self._sort(sort)))
                return self.variables[-1]
            case "declare-fun", [Group(items=takes), sort]:
                return Declared((), tuple(map(self._sort, takes)), self._sort(sort))
            case ("define-const", [sort, body]) | ("define-fun", [Group(items=[]), sort, body]):
                return self.translator.translate(body, self._sort(sort))
            case "define-fun", [Group(items=pairs), sort, body]:
                parameters = self._parameters(pairs)
                self.translator.try_body(body, parameters, self._sort(sort))
                sorts = tuple(parameter.sort for parameter in parameters.values())
                return Declared(tuple(parameters), sorts, self._sort(sort), body)
        raise self._malformed(head)

    def _parameters(self, pairs: Sequence[Expression]) -> dict[str, Term]:
        parameters: dict[str, Term] = {}
        for pair in pairs:
            match pair:
                case Group(items=[Atom(text=name), sort]) if name not in parameters:
                    parameters[name] = variable(name, self._sort(sort))
                case _:
                    message = "expected `(name sort)`, with a new name"
                    raise error(self.translator.span(pair), message)
        return parameters

    def _sort(self, sort: Expression) -> Sort:
        if isinstance(sort, Atom) and sort.text in _SORTS:
            return _SORTS[sort.text]
        typed = self._source.text[sort.start : sort.end][:40]
        hint = "the sorts are Real, Int and Bool"
        raise error(self.translator.span(sort), f"the sort `{typed}` is not supported", hint)

    def _malformed(self, head: Atom) -> InputError:
        return error(self.translator.span(head), f"this `{head.text}` has the wrong arguments")
