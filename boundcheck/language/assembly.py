"""Parsed files, and any new values for their constants, to a `Document`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from typing import TypeAlias

from boundcheck.language.budgets import inherit_events
from boundcheck.language.cursor import Cursor
from boundcheck.language.diagnostics import Diagnostic, InputError, Span, error
from boundcheck.language.document import Definition, Document, Lemma
from boundcheck.language.elaboration import Namespace
from boundcheck.language.expressions import ExpressionParser
from boundcheck.language.files import ParsedFile
from boundcheck.language.lemmas import ParsedLemma, Signature, build_lemma, check_uses, define
from boundcheck.language.limits import within_limits
from boundcheck.language.lines import BrokenLine, DefinitionLine
from boundcheck.language.meanings import Binding, Expansions, Meaning, causes
from boundcheck.language.names import FUNCTIONS, canonical, did_you_mean
from boundcheck.language.source import Source
from boundcheck.language.tokens import read_tokens
from boundcheck.logic.terms import Sort, Term, number

Value: TypeAlias = str | int | float | Fraction | Decimal | Term
Overrides: TypeAlias = Mapping[str, Value]


def assemble(files: Sequence[ParsedFile], overrides: Overrides) -> Document:
    """The last file is the document's own. Raises `InputError` only for a bad override."""
    assembly = _Assembly({canonical(name): value for name, value in overrides.items()})
    assembly.check_overrides(files)
    for file in files:
        assembly.add(file)
    lemmas = inherit_events(check_uses(assembly.lemmas))
    first_own = len(lemmas) - len(files[-1].lemmas)
    order = {file.source.name: position for position, file in enumerate(files)}
    diagnostics = [*assembly.diagnostics, *(d for lemma in lemmas for d in lemma.diagnostics)]
    diagnostics.sort(key=lambda d: (order.get(d.span.file, 0), d.span.line, d.span.column))
    return Document(
        files[-1].source.name,
        tuple(lemmas[first_own:]),
        tuple(lemmas[:first_own]),
        assembly.consts,
        assembly.defs,
        tuple(diagnostics),
        tuple(order),
    )


class _Assembly:
    def __init__(self, overrides: Overrides) -> None:
        self.consts: dict[str, Definition] = {}
        self.defs: dict[str, Definition] = {}
        self.lemmas: list[Lemma] = []
        self.diagnostics: list[Diagnostic] = []
        self._overrides = overrides
        self._expansions = Expansions()
        self._lemma_places: dict[str, Span] = {}
        self._exports: dict[ParsedFile, tuple[Mapping[str, Binding], Mapping[str, Signature]]] = {}

    def check_overrides(self, files: Sequence[ParsedFile]) -> None:
        lines = [line for file in files for line in file.definitions]
        consts = {n for line in lines if isinstance(line, BrokenLine) for n in line.names} | {
            line.name.name
            for line in lines
            if isinstance(line, DefinitionLine) and line.keyword == "const"
        }
        faults = [
            Diagnostic(
                Span(files[-1].source.name),
                f"there is no `const {name}` to set",
                did_you_mean(name, consts) or _listed(consts),
            )
            for name in self._overrides
            if name not in consts
        ]
        if faults:
            raise InputError(faults)

    def add(self, file: ParsedFile) -> None:
        namespace = Namespace(file.source, expansions=self._expansions)
        if file.log_base:
            namespace.log = FUNCTIONS[file.log_base.function]
        signatures: dict[str, Signature] = {}
        self.diagnostics += file.diagnostics
        for imported in file.imports:
            names, lemmas = self._exports[imported]
            namespace.names.update(names)
            signatures |= lemmas
        if file.defined is None or file.defined[0] != self._overrides:
            file.defined = self._overrides, {}
        # Broken lines go first, since one of them may put the base of every `log` in doubt.
        for line in sorted(file.definitions, key=lambda line: isinstance(line, DefinitionLine)):
            if isinstance(line, BrokenLine):
                self._spoil(namespace, line.names, line.diagnostics)
            else:
                self._define(line, namespace, file.defined[1])
        for parsed in file.lemmas:
            if parsed.heading.name not in self._lemma_places:
                self._lemma_places[parsed.heading.name] = parsed.heading.span
                signatures[parsed.heading.name] = parsed.signature()
        self.lemmas += self._lemmas_of(file, namespace, signatures)
        self._exports[file] = namespace.names, signatures

    def _lemmas_of(
        self, file: ParsedFile, namespace: Namespace, signatures: Mapping[str, Signature]
    ) -> list[Lemma]:
        """Unless names clash, a file means the same in every document that imports it."""
        overrides = {name: v for name, v in self._overrides.items() if name in namespace.names}
        distinct = len(self._lemma_places) == len(self.lemmas) + len(file.lemmas)
        shareable = distinct and not self.diagnostics
        if shareable and file.built is not None and file.built[0] == overrides:
            return file.built[1]
        lemmas = [self._lemma(parsed, namespace, signatures) for parsed in file.lemmas]
        if shareable and not any(lemma.diagnostics for lemma in lemmas):
            file.built = overrides, lemmas
        return lemmas

    def _lemma(
        self, parsed: ParsedLemma, namespace: Namespace, signatures: Mapping[str, Signature]
    ) -> Lemma:
        lemma = build_lemma(parsed, namespace, signatures)
        if (first := self._lemma_places[lemma.name]) is lemma.span:
            return lemma
        message = f"there is already a lemma `{lemma.name}`, at {first}"
        clash = Diagnostic(lemma.span, message, "choose another name")
        return replace(lemma, diagnostics=(clash, *lemma.diagnostics))

    def _spoil(
        self, namespace: Namespace, names: Iterable[str], diagnostics: Sequence[Diagnostic]
    ) -> None:
        self.diagnostics += causes(diagnostics)
        namespace.spoil(names, diagnostics[0].span)

    def _define(
        self, line: DefinitionLine, namespace: Namespace, known: dict[str, Definition]
    ) -> None:
        """`known` has what the file's lines meant in another document that imports it."""
        name = line.name.name
        try:
            # One name has one meaning in a document, even in files that do not see each other.
            if earlier := self.consts.get(name) or self.defs.get(name):
                message = f"`{name}` is already declared, at {earlier.span}"
                raise error(namespace.span(line.name), message, "choose another name")
            if self.diagnostics:
                definition = define(line, namespace)
            else:
                definition = known[name] = known.get(name) or define(line, namespace)
        except InputError as fault:
            namespace.names.pop(name, None)  # neither of two definitions is safe to use
            self._spoil(namespace, [name], fault.diagnostics)
            return
        if line.keyword == "const":
            if name in self._overrides:
                value, written, consts = _override(name, self._overrides[name], namespace)
                definition = replace(definition, value=value, written=written, consts=consts)
            definition = self.consts[name] = replace(definition, consts=definition.consts | {name})
        else:
            self.defs[name] = definition
        namespace.names[name] = definition


def _listed(consts: set[str]) -> str:
    return f"the constants are {', '.join(sorted(consts))}" if consts else "the file has none"


def _override(name: str, value: Value, namespace: Namespace) -> Meaning:
    label = f"<value of {name}>"
    if isinstance(value, Rational):
        value = number(Fraction(int(value.numerator), int(value.denominator)))
    if isinstance(value, Term):
        if value.free or value.sort is Sort.BOOL:
            raise error(Span(label), "a constant must be a number with no variables in it")
        return Meaning(within_limits(value, Span(label)), value)
    source = Source(label, str(value))  # a float means the decimal that it prints as
    cursor = Cursor(source, read_tokens(source))

    def is_value(other: str) -> bool:
        binding = namespace.names.get(other)
        return isinstance(binding, Definition) and not binding.parameters

    node = ExpressionParser(cursor, is_value).expression()
    cursor.finish()
    return namespace.inner(source).term(node)
