"""Syntax trees to terms: names are resolved, and definitions are substituted."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import chain
from typing import Final, assert_never

from boundcheck.language import limits
from boundcheck.language.diagnostics import Diagnostic, InputError, Span, error
from boundcheck.language.document import Definition, Link
from boundcheck.language.meanings import (
    Binding,
    Consequence,
    Expansions,
    Meaning,
    Spoiled,
    Variable,
    combined,
    consts_of,
)
from boundcheck.language.names import CONSTANTS, FUNCTIONS, as_product, did_you_mean
from boundcheck.language.ranges import MONOTONE
from boundcheck.language.source import Source
from boundcheck.language.syntax import (
    Binder,
    Bound,
    Call,
    Chain,
    Located,
    Name,
    Node,
    Number,
    Operation,
    Table,
)
from boundcheck.language.tokens import HINT_WORDS, on_one_line
from boundcheck.logic.binders import OUTCOME
from boundcheck.logic.terms import (
    CONNECTIVES,
    SCALARS,
    VARIADIC,
    Op,
    Sort,
    Term,
    apply,
    make,
    number,
    subterms,
    variable,
)

_MOST_ERRORS_IN_A_FORMULA: Final = 10


@dataclass(slots=True)
class Namespace:
    """The names in force at a place in a source. `log` is what that function means there."""

    source: Source
    names: ChainMap[str, Binding] = field(default_factory=ChainMap)
    expansions: Expansions = field(default_factory=Expansions)
    log: Op = Op.LN
    has_probability: bool = False  # the formula being read is said to hold with one

    def inner(self, source: Source | None = None) -> Namespace:
        names = self.names.new_child()
        return Namespace(
            source or self.source, names, self.expansions, self.log, self.has_probability
        )

    def span(self, node: Located) -> Span:
        return self.source.span(node.start, node.end)

    def text(self, node: Located) -> str:
        return on_one_line(self.source.text[node.start : node.end])

    def require_new(self, name: Name, *, may_shadow: bool = False) -> None:
        if name.name in CONSTANTS or name.name in FUNCTIONS:
            kind = "constant" if name.name in CONSTANTS else "function"
            message = f"`{name.name}` is a built-in {kind}, and cannot be declared"
            raise error(self.span(name), message, f"choose another name, such as `{name.name}_0`")
        if earlier := (self.names.maps[0] if may_shadow else self.names).get(name.name):
            message = f"`{name.name}` is already declared, at {earlier.span}"
            raise error(self.span(name), message, "choose another name")

    def declare(self, name: Name, sort: Sort, *, may_shadow: bool = False) -> Term:
        self.require_new(name, may_shadow=may_shadow)
        term = variable(name.name, sort)
        self.names[name.name] = Variable(term, self.span(name))
        return term

    def variables(self) -> frozenset[Term]:
        """All that are in force, even those whose names are shadowed."""
        bindings = chain.from_iterable([names.values() for names in self.names.maps])
        return frozenset([binding.term for binding in bindings if type(binding) is Variable])

    def spellings(self) -> set[str]:
        """The names of the `variables`."""
        return {term.name for term in self.variables()}

    def bind(self, name: Name, sort: Sort, *, random: bool = False) -> Term:
        """A parameter or a bound variable. It gains primes if a `let` might mention its name."""
        self.require_new(name, may_shadow=True)
        spelling, taken = name.name, self.spellings()
        while spelling in taken:
            spelling += "'"
        term = variable(spelling, sort)
        self.names[name.name] = Variable(term, self.span(name), random=random)
        return term

    def abbreviation(self, meaning: Meaning, span: Span) -> Definition:
        return Definition("", (), meaning.term, meaning.written, span, meaning.consts)

    def require_integer(self, node: Node, meaning: Meaning) -> None:
        if meaning.term.sort is not Sort.INT:
            hint = "declare it with `int`, as in `forall int k`, or round it with `floor`"
            raise error(self.span(node), "expected an integer here", hint)

    def spoil(self, names: Iterable[str], span: Span) -> None:
        for name in names:
            self.names.setdefault(name, Spoiled(span))

    def meaning(self, node: Node) -> Meaning:
        """Of a formula or a term."""
        return _Elaboration(self).visit(node, 1)

    def term(self, node: Node) -> Meaning:
        return self.of_sort(node, self.meaning(node), formula=False)

    def formula(self, node: Node) -> Meaning:
        return self.of_sort(node, self.meaning(node), formula=True)

    def statement(self, node: Node) -> Meaning:
        """A formula that stands alone."""
        return self._closed(node, self.formula(node))

    def _closed(self, node: Node, formula: Meaning) -> Meaning:
        from boundcheck.language.events import at_every_outcome

        return at_every_outcome(node, formula, self)

    def link(self, whole: Node, part: Node, formula: Meaning) -> Link:
        term, written, consts = self._closed(part, formula)
        return Link(term, written, self.text(part), self._link_span(whole, part), consts)

    def links(self, node: Node) -> list[Link]:
        """A chain's comparisons, or else the one formula. A `forall` goes with each."""
        if isinstance(node, Binder) and node.word == "forall" and isinstance(node.body, Chain):
            head = on_one_line(self.source.text[node.start : node.body.start]).rstrip()
            if head.endswith(":") and node.end == node.body.end and head[0] not in "([{":
                found = [
                    self.link(node.body, part, self.formula(replace(node, body=part)))
                    for part in node.body.links
                ]
                return [replace(link, statement=f"{head} {link.statement}") for link in found]
        parts: Sequence[Node] = node.links if isinstance(node, Chain) else [node]
        links = []
        for part, meaning in zip(parts, _Elaboration(self).each(parts, 1), strict=True):
            links.append(self.link(node, part, self.of_sort(part, meaning, formula=True)))
        return links

    def _link_span(self, whole: Node, link: Node) -> Span:
        """A link of a chain that runs over several lines is placed on its right side's line."""
        span = self.span(link)
        if isinstance(whole, Chain) and isinstance(link, Operation):
            right = self.span(link.args[1])
            return right if right.line != span.line else span
        return span

    def of_sort(self, node: Node, meaning: Meaning, *, formula: bool) -> Meaning:
        if (meaning.term.sort is Sort.BOOL) == formula:
            return meaning
        if formula:
            hint = "compare it with something, as in `x >= 0`"
            if self.source.text.startswith(",", node.end):
                hint = "for `x, y > 0`, write `x > 0, y > 0`"
            raise error(self.span(node), "expected a formula, but this is a number", hint)
        hint = "for an indicator, write `indicator(x > 0)`"
        raise error(self.span(node), "expected a number, but this is a formula", hint)


class _Elaboration:
    """One pass over one tree."""

    def __init__(self, namespace: Namespace) -> None:
        self._namespace = namespace
        self._done: dict[Node, Meaning | InputError] = {}  # the links of a chain share nodes

    def visit(self, node: Node, depth: int) -> Meaning:
        if depth > limits.TERM_DEPTH:
            raise limits.too_deep(self._namespace.span(node))
        match node:
            case Name():
                return self._name(node)
            case Number():
                term = number(node.value)
                return Meaning(term, term)
            case (
                Binder()
                | Operation(op=Op.SUM | Op.PRODUCT)
                | Operation(op=Op.EQ, args=(_, Binder(word="argmin" | "argmax")))
            ):
                meaning = self._binder(node)
            case Operation(op=Op.POW, args=(base, Name(name="c"))) if (
                event := self.each([base], depth + 1)
            )[0].term.sort is Sort.BOOL:
                meaning = self._operation(Op.NOT, [base], event)
            case Table():
                raise error(self._namespace.span(node), "only a random thing takes a table")
            case Operation():
                meaning = self._operation(node.op, node.args, self.each(node.args, depth + 1))
            case Chain():
                meaning = self._operation(Op.AND, node.links, self.each(node.links, depth + 1))
            case Call():
                meaning = self._call(node, depth + 1)
            case _:
                assert_never(node)
        if meaning.term.depth > limits.TERM_DEPTH or meaning.term.size > limits.TERM_SIZE:
            limits.within_limits(meaning.term, self._namespace.span(node))
        return meaning

    def each(self, nodes: Sequence[Node], depth: int) -> list[Meaning]:
        """Goes on after an error, so that one run names every unknown name in a formula."""
        meanings: list[Meaning] = []
        faults: dict[str, Diagnostic] = {}
        for node in nodes:
            if (outcome := self._done.get(node)) is None:
                try:
                    outcome = self.visit(node, depth)
                except InputError as fault:
                    outcome = fault
                self._done[node] = outcome
            if isinstance(outcome, Meaning):
                meanings.append(outcome)
                continue
            for diagnostic in outcome.diagnostics:
                faults.setdefault(diagnostic.message, diagnostic)
            if len(faults) >= _MOST_ERRORS_IN_A_FORMULA:
                break
        if faults:
            raise InputError(faults.values())
        return meanings

    def _binder(self, node: Binder | Operation) -> Meaning:
        from boundcheck.language.binders import binder_meaning, optimiser

        match node:
            case Operation(args=(point, Binder() as binder)):
                return optimiser(point, binder, self._namespace)
            case Operation(args=(Name() as index, first, last, body)):
                bounds = (Bound(index, Sort.INT, first, last),)
                node = Binder(node.start, node.end, node.op.value, bounds, body)
            case Operation():
                raise error(self._namespace.span(node), "the index must be a name")
        return binder_meaning(node, self._namespace)

    def _operation(self, op: Op, nodes: Sequence[Node], args: list[Meaning]) -> Meaning:
        if op is Op.EQ and all(a.term.sort is Sort.BOOL and OUTCOME in a.term.free for a in args):
            from boundcheck.language.events import same_event

            return combined(same_event, *args)
        if op is Op.NOT:
            from boundcheck.language.events import refuse_loose_negation

            refuse_loose_negation(nodes[0], args[0], self._namespace)
        for position, (node, arg) in enumerate(zip(nodes, args, strict=True)):
            formula = op in CONNECTIVES or (op is Op.IF and position == 0)
            self._namespace.of_sort(node, arg, formula=formula)
        terms, written, _ = zip(*args, strict=True)
        term = make(op, *terms)
        if written == terms:
            return Meaning(term, term)
        return Meaning(term, make(op, *written), consts_of(args))

    def _name(self, name: Name) -> Meaning:
        if name.name in CONSTANTS:
            return Meaning(CONSTANTS[name.name], CONSTANTS[name.name])
        if call := self._subscripted(name):
            return self._call(call, 1)
        binding = self._lookup(name, called=False)
        if binding.parameters:
            raise self._wrong_arity(name, binding, 0)
        if isinstance(binding, Variable):
            if binding.term.sort is Sort.DISTRIBUTION:
                hint = f"write `Pr_{name.name}(A)` or `E_{name.name}[X]`"
                raise error(self._namespace.span(name), "a distribution has no value", hint)
            term = binding.at(()) if binding.random else binding.term
            return Meaning(term, term)
        if not binding.name:
            return Meaning(binding.value, binding.written, binding.consts)
        return Meaning(binding.value, variable(name.name, binding.value.sort), binding.consts)

    def _subscripted(self, name: Name) -> Call | None:
        """`a(k)`, for an undeclared `a_k` where `a` takes one argument."""
        names = self._namespace.names
        stem, _, index = name.name.rpartition("_")
        if not stem or name.name in names or len(getattr(names.get(stem), "parameters", ())) != 1:
            return None
        place = name.start, name.end
        if index.isascii() and index.isdigit() and len(index) < 10:
            return Call(*place, Name(*place, stem), (Number(*place, Fraction(index)),))
        return Call(*place, Name(*place, stem), (Name(*place, index),)) if index in names else None

    def _special(self, call: Call) -> Meaning | None:
        """A call of one of the names that have a meaning unless they are declared."""
        from boundcheck.language.binders import shorthand
        from boundcheck.language.constants import ORDERS
        from boundcheck.language.events import event_call

        name = call.function.name
        if name in ORDERS or name == "≲":
            hint = (
                "it may bound a side of a `have`, `show` or `erratum`; "
                "in a premise, declare an explicit constant such as `real C`"
            )
            raise error(self._namespace.span(call), "a constant cannot be hidden here", hint)
        if name in (*MONOTONE, "bounded"):
            return shorthand(call, self._namespace)
        return event_call(call, self._namespace)

    def _argument(self, node: Node, parameter: Term, depth: int) -> Meaning:
        from boundcheck.language.events import distribution, refuse_statements

        namespace = self._namespace
        if parameter.sort is Sort.DISTRIBUTION:
            return Meaning.plain(distribution(node, namespace))
        (arg,) = self.each([node], depth)
        namespace.of_sort(node, arg, formula=parameter.sort is Sort.PREDICATE)
        if parameter.sort is Sort.INT:
            namespace.require_integer(node, arg)
        if parameter.sort in SCALARS:
            return arg
        refuse_statements(node, [arg], namespace)
        return arg._replace(term=make(Op.LAMBDA, OUTCOME, arg.term))

    def _call(self, call: Call, depth: int) -> Meaning:
        namespace, name = self._namespace, call.function
        if name.name in FUNCTIONS and name.name not in namespace.names:
            op = namespace.log if name.name == "log" else FUNCTIONS[name.name]
            self._check_built_in_arity(call, op)
            return self._operation(op, call.args, self.each(call.args, depth))
        declared = name.name in namespace.names and name.name != "Pr"
        if not declared and (special := self._special(call)):
            return special
        definition = self._lookup(name, called=True)
        if isinstance(definition, Variable) and not definition.parameters:
            hint = f"for a product, write `{name.name}*(...)`"
            raise error(namespace.span(name), f"`{name.name}` is not a function", hint)
        if len(call.args) != len(definition.parameters) or not call.args:
            raise self._wrong_arity(name, definition, len(call.args))
        pairs = list(zip(call.args, definition.parameters, strict=True))
        self.each([node for node, each in pairs if each.sort is not Sort.DISTRIBUTION], depth)
        args = [self._argument(node, parameter, depth) for node, parameter in pairs]
        if isinstance(definition, Variable):
            return combined(lambda *values: definition.at(values), *args)
        if any(OUTCOME in arg.term.free for arg in args) and any(
            part.args[:1] == (OUTCOME,) and part.op is not Op.APPLY
            for part in subterms(definition.value)
        ):
            message = f"`{name.name}` takes an expectation, so say which parameters are random"
            raise error(namespace.span(call), message, "write `random X` in its definition")
        term = namespace.expansions.apply(definition, [a.term for a in args], namespace.span(call))
        written = apply(name.name, [arg.written for arg in args], term.sort)
        return Meaning(term, written, definition.consts | consts_of(args))

    def _check_built_in_arity(self, call: Call, op: Op) -> None:
        given, needed = len(call.args), 2 if op in VARIADIC or op is Op.BINOM else 1
        if given == needed or (op in VARIADIC and given > needed):
            return
        wanted = "2 or more arguments" if op in VARIADIC else _arguments(needed)
        has_base = call.function.name in ("ln", "log") and given == 2
        raise error(
            self._namespace.span(call),
            f"`{call.function.name}` takes {wanted}, but has {given}",
            "for a logarithm to base b, write `ln(x)/ln(b)`" if has_base else "",
        )

    def _wrong_arity(self, name: Name, definition: Definition | Variable, given: int) -> InputError:
        parameters = ", ".join(parameter.name for parameter in definition.parameters)
        return error(
            self._namespace.span(name),
            f"`{name.name}` takes {_arguments(len(definition.parameters))}, but has {given}",
            f"write `{name.name}({parameters})`" if parameters else f"write `{name.name}` alone",
        )

    def _lookup(self, name: Name, *, called: bool) -> Variable | Definition:
        namespace = self._namespace
        binding = namespace.names.get(name.name)
        if isinstance(binding, Spoiled):
            message = f"`{name.name}` cannot be used, because of the error at {binding.span}"
            raise InputError([Consequence(namespace.span(name), message)])
        if binding is None:
            message = f"unknown {'function' if called else 'name'} `{name.name}`"
            raise error(namespace.span(name), message, self._mend(name.name, called=called))
        return binding

    def _mend(self, name: str, *, called: bool) -> str:
        names = self._namespace.names
        if name == "by":
            return "a hint is " + ", ".join(f"`by {word}`" for word in HINT_WORDS)
        if product := as_product(name, lambda part: part in names or part in CONSTANTS):
            return f"for a product, write `{product}`"
        known = [*names.maps, FUNCTIONS] if called else names.maps
        if nearest := did_you_mean(name, *known):
            return nearest
        if called:
            return f"define it above with `def`, or for a product write `{name}*(...)`"
        return f"declare it above, as in `real {name}`"


def _arguments(count: int) -> str:
    return f"{count} argument{'' if count == 1 else 's'}"
