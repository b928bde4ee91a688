"""The lines of a lemma to a `Lemma`, and the check that lemmas use one another soundly."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from boundcheck.language.diagnostics import Diagnostic, InputError, Span, error
from boundcheck.language.document import (
    Definition,
    Example,
    Kind,
    Lemma,
    Line,
    Link,
    Note,
    Statement,
    Use,
)
from boundcheck.language.elaboration import Meaning, Namespace, causes
from boundcheck.language.limits import within_limits
from boundcheck.language.lines import (
    Assignment,
    BrokenLine,
    DeclarationLine,
    DefinitionLine,
    ExampleLine,
    HintClause,
    LemmaLine,
    ParsedLine,
    StatementLine,
    UseLine,
)
from boundcheck.language.names import did_you_mean
from boundcheck.language.syntax import Name
from boundcheck.logic.hints import Cases, Hint, Split, Substitute, UseFact
from boundcheck.logic.terms import Sort, Term, substitute, variable

Signature = Mapping[str, Term]  # a lemma's variables, by name


@dataclass(slots=True)
class ParsedLemma:
    heading: LemmaLine
    lines: list[ParsedLine] = field(default_factory=list)

    def signature(self) -> Signature:
        declarations = [line for line in self.lines if isinstance(line, DeclarationLine)]
        return {n.name: variable(n.name, line.sort) for line in declarations for n in line.names}


def define(line: DefinitionLine, namespace: Namespace) -> Definition:
    """Elaborate a `const`, a `def` or a `let`, without yet giving it its name."""
    namespace.require_new(line.name)
    inner = namespace.inner()
    parameters = tuple(inner.declare(name, Sort.REAL, may_shadow=True) for name in line.parameters)
    value, written, consts = (
        inner.term(line.body) if line.keyword == "const" else inner.meaning(line.body)
    )
    return Definition(line.name.name, parameters, value, written, namespace.span(line.name), consts)


def build_lemma(
    parsed: ParsedLemma, namespace: Namespace, signatures: Mapping[str, Signature]
) -> Lemma:
    return _Builder(namespace.inner(), signatures).build(parsed)


class _Builder:
    def __init__(self, namespace: Namespace, signatures: Mapping[str, Signature]) -> None:
        self._namespace = namespace
        self._signatures = signatures
        self._variables: dict[str, Term] = {}
        self._lines: list[Line] = []
        self._lets: list[Definition] = []
        self._examples: list[Example] = []
        self._notes: list[Note] = []
        self._labels: dict[str, Span] = {}
        self._diagnostics: list[Diagnostic] = []

    def build(self, parsed: ParsedLemma) -> Lemma:
        for line in parsed.lines:
            try:
                self._add(line)
            except InputError as fault:
                self._diagnostics += fault.diagnostics
        heading = parsed.heading
        if not self._diagnostics:
            self._diagnostics += self._omissions(heading)
        return Lemma(
            heading.name,
            heading.span,
            tuple(self._variables.values()),
            tuple(self._lines),
            heading.title,
            tuple(self._examples),
            tuple(self._lets),
            tuple(self._notes),
            tuple(causes(self._diagnostics) or self._diagnostics[:1]),
        )

    def _omissions(self, heading: LemmaLine) -> Iterator[Diagnostic]:
        if not self._past_assumptions():
            yield Diagnostic(
                heading.span, f"lemma `{heading.name}` has no step", "add a `show` line"
            )
        for example in self._examples:
            missing = [name for name, term in self._variables.items() if term not in example.point]
            if missing:
                message = f"this example gives no value to `{'`, `'.join(missing)}`"
                yield Diagnostic(example.span, message, "give one to every variable")

    def _past_assumptions(self) -> bool:
        return bool(self._lines) and self._lines[-1].kind is not Kind.ASSUME

    def _add(self, line: ParsedLine) -> None:
        match line:
            case BrokenLine():
                self._namespace.spoil(line.names, line.diagnostics[0].span)
                self._diagnostics += line.diagnostics
            case DeclarationLine():
                self._declare(line)
            case DefinitionLine():
                self._let(line)
            case StatementLine():
                self._lines.append(self._statement(line))
            case UseLine():
                self._lines.append(self._use(line))
            case ExampleLine():
                self._examples.append(self._example(line))
            case Note():
                self._notes.append(line)

    def _declare(self, line: DeclarationLine) -> None:
        for name in line.names:
            try:
                self._variables[name.name] = self._namespace.declare(name, line.sort)
            except InputError as fault:
                self._diagnostics += fault.diagnostics

    def _let(self, line: DefinitionLine) -> None:
        try:
            definition = define(line, self._namespace)
        except InputError as fault:
            self._namespace.spoil([line.name.name], fault.diagnostics[0].span)
            raise
        self._namespace.names[definition.name] = definition
        self._lets.append(definition)

    def _statement(self, line: StatementLine) -> Statement:
        if line.kind is Kind.ASSUME and self._past_assumptions():
            hint = "move it above the first step, or state it with `cite` or `unchecked`"
            raise error(line.span, "`assume` lines come before a lemma's steps", hint)
        self._claim_label(line.label, line.span)
        links: list[Link] = []
        for formula in line.formulas:
            try:
                links += self._namespace.links(formula)
            except InputError as fault:
                self._diagnostics += fault.diagnostics
        hints = build_hints(line.hints, self._namespace)
        return Statement(
            line.kind, tuple(links), line.span, line.text, line.label, line.reason, hints
        )

    def _claim_label(self, label: str, span: Span) -> None:
        if label and (earlier := self._labels.setdefault(label, span)) is not span:
            raise error(
                span, f"the label `{label}` is already taken, at {earlier}", "choose another"
            )

    def _use(self, line: UseLine) -> Use:
        namespace, lemma = self._namespace, line.lemma
        self._claim_label(line.label, line.span)
        if (signature := self._signatures.get(lemma.name)) is None:
            hint = did_you_mean(lemma.name, self._signatures) or "`import` the file that has it"
            raise error(namespace.span(lemma), f"unknown lemma `{lemma.name}`", hint)
        given = self._assigned(line.arguments, signature, f"lemma `{lemma.name}`")
        for name in signature:
            if name not in given:
                if name not in namespace.names:
                    message = f"lemma `{lemma.name}` needs a value for `{name}`"
                    raise error(
                        namespace.span(lemma), message, f"write `{lemma.name}({name} = ...)`"
                    )
                given[name] = namespace.term(replace(lemma, name=name))
        bindings = {term: given[name].term for name, term in signature.items()}
        consts = frozenset[str]().union(*(meaning.consts for meaning in given.values()))
        return Use(lemma.name, bindings, line.span, line.text, line.label, consts)

    def _example(self, line: ExampleLine) -> Example:
        given = self._assigned(line.values, self._variables, "this lemma")
        point: dict[Term, Term] = {}
        for name, node in line.values:
            span = self._namespace.span(node)
            value = within_limits(substitute(given[name.name].term, point), span)
            if value.free:
                message = f"`{min(term.name for term in value.free)}` has no value yet"
                raise error(span, message, "give its value earlier on this line")
            point[self._variables[name.name]] = value
        return Example(point, line.span)

    def _assigned(
        self, assignments: Sequence[Assignment], variables: Signature, owner: str
    ) -> dict[str, Meaning]:
        given: dict[str, Meaning] = {}
        for name, node in assignments:
            span = self._namespace.span(name)
            if name.name not in variables:
                message = f"{owner} has no variable `{name.name}`"
                raise error(span, message, did_you_mean(name.name, variables))
            if name.name in given:
                raise error(span, f"`{name.name}` is given twice", "remove one")
            given[name.name] = self._namespace.term(node)
        return given


def build_hints(clauses: Sequence[HintClause], namespace: Namespace) -> tuple[Hint, ...]:
    inner = namespace.inner()  # a substitution's name lasts only to the end of its line
    return tuple(hint for clause in clauses for hint in _hints(clause, inner))


def _hints(clause: HintClause, namespace: Namespace) -> list[Hint]:
    match clause:
        case HintClause("split", (term, at)):
            return [Split(namespace.term(term).term, namespace.term(at).term)]
        case HintClause("substitute", (Name() as name, node)):
            value = namespace.term(node).term
            return [Substitute(namespace.declare(name, Sort.REAL), value)]
    formulas = tuple(namespace.formula(part).term for part in clause.parts)
    return [Cases(formulas)] if clause.word == "cases" else [*map(UseFact, formulas)]


def check_uses(lemmas: Sequence[Lemma]) -> list[Lemma]:
    """Give an error to each lemma that uses itself, through any others, or uses a faulty one."""
    by_name = {lemma.name: lemma for lemma in reversed(lemmas)}
    faults: dict[Lemma, list[Diagnostic]] = {}
    for root in lemmas:
        # Depth first, without recursion: each lemma on the path, and the uses left to follow.
        path = {} if root in faults else {root: _uses(root)}
        faults.setdefault(root, [])
        while path:
            lemma, uses = next(reversed(path.items()))
            if not uses:
                path.popitem()
            elif (used := by_name[uses[-1].lemma]) not in faults:
                path[used], faults[used] = _uses(used), []
            elif used in path:
                faults[lemma].append(_cycle(uses.pop(), list(path), used))
            elif used.diagnostics or faults[used]:
                message = f"lemma `{used.name}` cannot be used, because it has an error"
                faults[lemma].append(Diagnostic(uses.pop().span, message))
            else:
                uses.pop()
    return [
        replace(lemma, diagnostics=(*lemma.diagnostics, *faults[lemma])) if faults[lemma] else lemma
        for lemma in lemmas
    ]


def _uses(lemma: Lemma) -> list[Use]:
    return [line for line in reversed(lemma.lines) if isinstance(line, Use)]


def _cycle(use: Use, path: list[Lemma], first: Lemma) -> Diagnostic:
    names = [lemma.name for lemma in (*path[path.index(first) :], first)]
    shown = names if len(names) <= 10 else [*names[:5], "...", *names[-5:]]
    message = f"lemmas use one another in a cycle: {' -> '.join(shown)}"
    return Diagnostic(use.span, message, "remove one of these `use` lines")
