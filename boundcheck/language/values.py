"""What `use` and `example` lines give to variables, functions, events and distributions."""

from boundcheck.language.diagnostics import error
from boundcheck.language.elaboration import Namespace
from boundcheck.language.events import distribution, refuse_statements
from boundcheck.language.meanings import Meaning, Variable, combined
from boundcheck.language.syntax import Binder, Call, Name, Node, Table
from boundcheck.logic.binders import OUTCOME, quantified
from boundcheck.logic.terms import (
    FALSE,
    SCALARS,
    TRUE,
    Op,
    Sort,
    Term,
    fresh,
    function_of,
    make,
    unused_name,
)


def value_for(target: Variable, node: Node, namespace: Namespace) -> Meaning:
    is_random = target.random or target.term.sort is Sort.DISTRIBUTION
    if isinstance(node, Table) and len(node.entries) == 1 and not is_random:
        node = node.entries[0]  # the brackets only group
    if target.term.sort in SCALARS:
        return namespace.term(node)
    if target.term.sort is Sort.DISTRIBUTION:
        if isinstance(node, Table):
            return _table(node, namespace, truths=False)
        return Meaning.plain(distribution(node, namespace))
    inner, names, body = _parameters(target, node, namespace)
    is_formula = target.term.sort is Sort.PREDICATE
    if isinstance(body, Table) and target.random:
        result = _table(body, inner, truths=is_formula)
    else:
        result = inner.of_sort(body, inner.meaning(body), formula=is_formula)
        if OUTCOME in result.term.free and not target.random:
            message = f"`{target.term.name}` is not random, but this is"
            raise error(namespace.span(node), message)
        if target.random:
            refuse_statements(body, [result], namespace)
            names.append(OUTCOME)
    return combined(lambda term: _function(names, term, target.term.sort), result)


def _parameters(
    target: Variable, node: Node, namespace: Namespace
) -> tuple[Namespace, list[Term], Node]:
    """A function's own name, such as `g`, is short for `x -> g(x)`."""
    inner, wanted = namespace.inner(), target.parameters
    if isinstance(node, Binder) and node.word == "->":
        names, body = [bound.name for bound in node.bounds], node.body
    elif isinstance(node, Name) and getattr(namespace.names.get(node.name), "parameters", None):
        taken, names = namespace.spellings().union(*namespace.names.maps), []
        for parameter in wanted:
            taken.add(new := unused_name(parameter.name, taken))
            names.append(Name(node.start, node.end, new))
        body = Call(node.start, node.end, node, tuple(names))
    else:
        return inner, [fresh(p.name, p.sort, inner.variables()) for p in wanted], node
    if len(names) != len(wanted):
        head = ", ".join(parameter.name for parameter in wanted)
        hint = f"write `({head}) -> ...`" if wanted else "leave out the arrow"
        raise error(namespace.span(node), f"`{target.term.name}` takes other arguments", hint)
    return inner, [inner.bind(n, p.sort) for n, p in zip(names, wanted, strict=True)], body


def _function(names: list[Term], result: Term, sort: Sort) -> Term:
    if result.op is Op.APPLY and list(result.args) == names and function_of(result).sort is sort:
        return function_of(result)
    return quantified(Op.LAMBDA, names, result)


def _table(node: Table, namespace: Namespace, *, truths: bool) -> Meaning:
    def truth(entry: Node) -> Meaning:
        if not isinstance(entry, Name) or entry.name not in ("true", "false"):
            return namespace.formula(entry)
        return Meaning.plain(TRUE if entry.name == "true" else FALSE)

    entries = map(truth if truths else namespace.term, node.entries)
    return combined(lambda *entries: make(Op.TABLE, *entries), *entries)
