"""The lines of a lemma to a `Lemma`, and the check that lemmas use one another soundly."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Final

from boundcheck.language.binders import bind, for_each
from boundcheck.language.budgets import budget_link, chance_of
from boundcheck.language.constants import links_up_to_constants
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
from boundcheck.language.elaboration import Namespace
from boundcheck.language.events import refuse_inner_relations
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
from boundcheck.language.meanings import Meaning, Variable, causes
from boundcheck.language.names import did_you_mean
from boundcheck.language.syntax import Declared, Name
from boundcheck.language.values import value_for
from boundcheck.logic.binders import OUTCOME, PROBABILITY
from boundcheck.logic.hints import Cases, Hint, Induction, Split, Substitute, UseFact
from boundcheck.logic.terms import (
    FUNCTION_SORTS,
    TRUE,
    Op,
    Sort,
    Term,
    substitute,
    subterms,
    variable,
)

Signature = Mapping[str, Variable]  # a lemma's variables, by name

_SORTS: Final = {
    "real": Sort.REAL,
    "int": Sort.INT,
    "predicate": Sort.BOOL,
    "event": Sort.PREDICATE,
    "random": Sort.FUNCTION,
    "distribution": Sort.DISTRIBUTION,
}
_RANDOM: Final = ("event", "random")


def _variable(name: Declared, span: Span) -> Variable:
    sort = _SORTS[name.kind]
    parameters = tuple(variable(each.name, _SORTS[each.kind]) for each in name.parameters)
    term = variable(name.name, FUNCTION_SORTS.get(sort, sort) if parameters else sort)
    return Variable(term, span, parameters, name.kind in _RANDOM)


@dataclass(slots=True)
class ParsedLemma:
    heading: LemmaLine
    lines: list[ParsedLine] = field(default_factory=list)

    def signature(self) -> Signature:
        declarations = [line for line in self.lines if isinstance(line, DeclarationLine)]
        names, span = [name for line in declarations for name in line.names], self.heading.span
        kinds = {name.kind for name in names}
        unnamed = not kinds.isdisjoint(_RANDOM) and "distribution" not in kinds
        implied = {PROBABILITY.name: Variable(PROBABILITY, span)} if unnamed else {}
        return implied | {name.name: _variable(name, span) for name in names}


def define(line: DefinitionLine, namespace: Namespace) -> Definition:
    """Elaborate a `const`, a `def` or a `let`, without yet giving it its name."""
    namespace.require_new(line.name)
    inner = namespace.inner()
    parameters = tuple(
        inner.bind(name, _SORTS[name.kind], random=name.kind in _RANDOM) for name in line.parameters
    )
    value, written, consts = (
        inner.term(line.body) if line.keyword == "const" else inner.meaning(line.body)
    )
    return Definition(line.name.name, parameters, value, written, namespace.span(line.name), consts)


def build_lemma(
    parsed: ParsedLemma, namespace: Namespace, signatures: Mapping[str, Signature]
) -> Lemma:
    return _Builder(namespace.inner(), signatures, parsed.signature()).build(parsed)


class _Builder:
    def __init__(
        self, namespace: Namespace, signatures: Mapping[str, Signature], own: Signature
    ) -> None:
        self._namespace = namespace
        self._signatures = signatures
        self._own = own
        self._variables: dict[str, Term] = {}
        if (unnamed := own.get(PROBABILITY.name)) and unnamed.term is PROBABILITY:
            self._variables[PROBABILITY.name] = PROBABILITY
            namespace.names[PROBABILITY.name] = unnamed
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
        for line in self._lines if PROBABILITY.name not in self._variables else ():
            terms = line.bindings.values() if isinstance(line, Use) else [line.formula]
            if any(PROBABILITY in term.free for term in terms):
                hint = "declare it with `distribution D`, and write `Pr_D(A)` or `E_D[X]`"
                yield Diagnostic(line.span, "say which distribution is meant", hint)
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
                self._namespace.require_new(name)
                if name.kind == "predicate" and not name.parameters:
                    hint = f"write `predicate {name.name}(x)`"
                    raise error(self._namespace.span(name), "a predicate needs parameters", hint)
                declared = _variable(name, self._namespace.span(name))
                self._namespace.names[name.name] = declared
                self._variables[name.name] = declared.term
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
        return build_statement(line, self._namespace, self._lines, self._own)

    def _claim_label(self, label: str, span: Span) -> None:
        if label and (earlier := self._labels.setdefault(label, span)) is not span:
            raise error(
                span, f"the label `{label}` is already taken, at {earlier}", "choose another"
            )

    def _use(self, line: UseLine) -> Use:
        (namespace, ranges), lemma = bind(line.each, self._namespace), line.lemma
        self._claim_label(line.label, line.span)
        if (signature := self._signatures.get(lemma.name)) is None:
            hint = did_you_mean(lemma.name, self._signatures) or "`import` the file that has it"
            raise error(namespace.span(lemma), f"unknown lemma `{lemma.name}`", hint)
        given = self._assigned(line.arguments, signature, f"lemma `{lemma.name}`", namespace)
        for name in signature:
            if name not in given:
                if name not in namespace.names:
                    message = f"lemma `{lemma.name}` needs a value for `{name}`"
                    raise error(
                        namespace.span(lemma), message, f"write `{lemma.name}({name} = ...)`"
                    )
                given[name] = value_for(signature[name], replace(lemma, name=name), namespace)
        bindings = {declared.term: given[name].term for name, declared in signature.items()}
        if any(part.op is Op.TABLE for part in subterms(*bindings.values())):
            raise error(line.span, "only an `example` can give a table")
        each = [(over.variable, over.guard.term) for over in ranges]
        terms = [*bindings.values(), *dict(each).values()]
        refuse_inner_relations(lemma, terms, namespace)
        if any(OUTCOME in term.free for term in terms):
            if line.probability or any(declared.random for declared in signature.values()):
                raise error(line.span, f"a number of lemma `{lemma.name}` cannot be random")
            each.insert(0, (OUTCOME, TRUE))
        parts = [*given.values(), *(over.guard for over in ranges)]
        consts = frozenset[str]().union(*(meaning.consts for meaning in parts))
        chance = chance_of(line.probability, ranges, namespace) if line.probability else None
        heading = lemma.name, bindings, line.span, line.text, line.label, consts
        use = Use(*heading, each=tuple(each), chance=chance)
        values = {declared.term: given[name].written for name, declared in signature.items()}
        guards = dict(each) | {over.variable: over.guard.written for over in ranges}
        return replace(use, written=replace(use, bindings=values, each=tuple(guards.items())))

    def _example(self, line: ExampleLine) -> Example:
        given = self._assigned(
            line.values,
            {name: self._own[name] for name in self._variables},
            "this lemma",
            self._namespace,
        )
        point: dict[Term, Term] = {}
        for name, node in line.values:
            span = self._namespace.span(node)
            try:
                value = within_limits(substitute(given[name.name].term, point), span)
            except ValueError:
                raise error(
                    span, "a table cannot be used in another value", "write this one out"
                ) from None
            if value.free:
                message = f"`{min(term.name for term in value.free)}` has no value yet"
                raise error(span, message, "give its value earlier on this line")
            point[self._variables[name.name]] = value
        return Example(point, line.span)

    def _assigned(
        self,
        assignments: Sequence[Assignment],
        variables: Signature,
        owner: str,
        namespace: Namespace,
    ) -> dict[str, Meaning]:
        given: dict[str, Meaning] = {}
        for name, node in assignments:
            span = self._namespace.span(name)
            if name.name not in variables:
                message = f"{owner} has no variable `{name.name}`"
                raise error(span, message, did_you_mean(name.name, variables))
            if name.name in given:
                raise error(span, f"`{name.name}` is given twice", "remove one")
            given[name.name] = value_for(variables[name.name], node, namespace)
        return given


def build_statement(
    line: StatementLine,
    namespace: Namespace,
    above: Sequence[Line] = (),
    declared: Collection[str] = (),
) -> Statement:
    """`above` are the lemma's earlier lines, and `declared` all of its variables."""
    inner, ranges = bind(line.each, replace(namespace, has_probability=bool(line.probability)))
    if any(OUTCOME in over.guard.term.free for over in ranges):
        hint = "put the condition in the formula, as in `forall t where X >= t: ...`"
        raise error(line.span, "the range of `for each` cannot be random", hint)
    is_claim = line.kind in (Kind.HAVE, Kind.SHOW, Kind.ERRATUM)
    links: list[Link] = []
    faults: list[Diagnostic] = []
    for formula in line.formulas:
        try:
            if is_claim:
                links += links_up_to_constants(formula, line.clauses, inner, declared)
            else:
                links += inner.links(formula)
        except InputError as fault:
            faults += fault.diagnostics
    if faults:
        raise InputError(faults)
    for position, link in enumerate(links if ranges else ()):
        term, written, consts = for_each(ranges, Meaning(link.formula, link.written, link.consts))
        links[position] = replace(link, formula=term, written=written, consts=consts)
    chance = None
    if line.probability and is_claim:
        links.append(budget_link(line.probability, line.clauses, above, inner))
    elif line.probability:
        chance = chance_of(line.probability, ranges, inner)
    if line.terms and not is_claim:
        links = [replace(link, statement=f"{line.terms}: {link.statement}") for link in links]
    hints = build_hints(line.hints, replace(inner, has_probability=False))
    heading = line.span, line.text, line.label, line.reason
    return Statement(line.kind, tuple(links), *heading, hints, chance)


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
        case HintClause("induction", (Name() as name, *first)):
            start = [namespace.term(node) for node in first]
            for node, meaning in zip(first, start, strict=True):
                namespace.require_integer(node, meaning)
            return [Induction(name.name, start[0].term if start else None)]
    formulas = tuple(namespace.statement(part).term for part in clause.parts)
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
