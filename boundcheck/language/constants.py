"""Claims up to a constant: `exists constant c`, `≲`, `O(...)` and `Õ(...)`."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Final, NamedTuple

from boundcheck.language.binders import bind
from boundcheck.language.diagnostics import error
from boundcheck.language.document import Definition, Link
from boundcheck.language.elaboration import Namespace
from boundcheck.language.meanings import Meaning, Variable, combined
from boundcheck.language.syntax import Binder, Call, Chain, Name, Node, Operation
from boundcheck.logic.binders import OUTCOME
from boundcheck.logic.goal import Hidden
from boundcheck.logic.terms import ONE, Op, Sort, Term, fresh, join, make, variable

ORDERS: Final = {"O": False, "Õ": True, "O_tilde": True}  # whether it hides logarithms too


class Clauses(NamedTuple):
    """What a line says about its constants. The `regime` is where the claim is to hold."""

    name: Name | None = None
    regime: tuple[Node, ...] = ()
    depends: tuple[Name, ...] = ()
    hiding: tuple[Node, ...] = ()
    guess: Node | None = None


def links_up_to_constants(
    node: Node, clauses: Clauses, namespace: Namespace, declared: Collection[str]
) -> list[Link]:
    """A formula's links. Each one that hides a constant has its own."""
    if clauses.name is None and not any(_orders(node, namespace)):
        if clauses != Clauses():
            hint = "write `≲`, `O(...)`, `Õ(...)` or `exists constant c:`"
            raise error(namespace.span(node), "this claim hides no constant", hint)
        return namespace.links(node)
    parts = node.links if isinstance(node, Chain) and clauses.name is None else [node]
    return [_link(node, part, clauses, namespace, declared) for part in parts]


def _parts(node: Node) -> Iterator[Node]:
    """The node first, and then all that is in it, apart from ranges."""
    pending = [node]
    while pending:
        yield (part := pending.pop())
        match part:
            case Call(args=args) | Operation(args=args) | Chain(links=args):
                pending += args
            case Binder(body=body):
                pending.append(body)


def _orders(node: Node, namespace: Namespace) -> Iterator[Call]:
    for call in (part for part in _parts(node) if isinstance(part, Call)):
        name = call.function.name
        if name == "≲" or (name in ORDERS and name not in namespace.names):
            yield call


def in_regime(formula: Meaning, clauses: Clauses, namespace: Namespace) -> Meaning:
    """What is claimed, given that the formula need hold only in the regime."""
    if not clauses.regime:
        return formula
    regime = map(namespace.statement, clauses.regime)
    return combined(
        lambda claim, *given: make(Op.IMPLIES, join(Op.AND, given), claim), formula, *regime
    )


def _link(
    whole: Node, part: Node, clauses: Clauses, namespace: Namespace, declared: Collection[str]
) -> Link:
    inner, span = namespace.inner(), namespace.span(part)
    taken = {*inner.variables(), *map(variable, declared), *map(variable, namespace.names)}
    orders: list[Call] = []
    node = part
    if clauses.name is not None:
        inner.require_new(clauses.name)
        constant = fresh(clauses.name.name, Sort.REAL, taken)
        inner.names[clauses.name.name] = Variable(constant, span)
    else:
        constant = fresh("c", Sort.REAL, taken)
        node = _comparison(part, namespace, orders)
    power = None
    inner.names["<c>"] = Variable(constant, span)
    if any(ORDERS.get(call.function.name) for call in orders):
        if not clauses.hiding:
            raise error(span, "say which factors `Õ` hides", "add, say, `hiding ln(1/δ)`")
        power = fresh("p", Sort.REAL, taken)
        inner.names["<p>"] = Variable(power, span)  # so that no bound variable takes its name
        logarithms = combined(
            lambda *logs: join(Op.ADD, [ONE, *(make(Op.ABS, log) for log in logs)]),
            *map(namespace.term, clauses.hiding),
        )
        inner.names["<logs>"] = inner.abbreviation(combined(lambda t: t**power, logarithms), span)
    formula = inner.statement(node)
    _refuse_other_scopes(node, clauses, inner)
    if constant not in formula.term.free and clauses.name is not None:
        raise error(span, f"this claim does not mention `{clauses.name.name}`")
    formula = in_regime(formula, clauses, namespace)
    depends = tuple(_dependency(name, namespace) for name in clauses.depends)
    guess = namespace.term(clauses.guess).term if clauses.guess else None
    if clauses.guess and guess is not None and not guess.free <= {*depends}:
        message = "the constant may not depend on all of this"
        raise error(namespace.span(clauses.guess), message, "list its names in `depending on`")
    hidden = (
        Hidden(constant, power, depends, guess, clauses.name is not None)
        if constant in formula.term.free
        else None
    )
    link = namespace.link(whole, part, formula)
    return replace(link, statement=_with_clauses(link.statement, clauses, namespace), hidden=hidden)


def _refuse_other_scopes(claim: Node, clauses: Clauses, namespace: Namespace) -> None:
    """The clauses stand outside the claim's quantifiers, though they may seem to stand inside."""
    for node in clauses.regime:
        term = namespace.meaning(node).term
        if OUTCOME in term.free and OUTCOME in namespace.meaning(claim).term.free:
            message = "it is ambiguous whether this regime holds at every outcome, or picks some"
            hint = "write `when surely(G)`, or `exists constant c: G implies F`"
            raise error(namespace.span(node), message, hint)
    binders = (part for part in _parts(claim) if isinstance(part, Binder))
    quantifiers = (each for each in binders if each.word in ("forall", "exists"))
    for name in (bound.name for each in quantifiers for bound in each.bounds):
        outer = namespace.names.get(name.name)
        if not isinstance(outer, Variable | Definition) or outer.parameters:
            continue
        inside = namespace.inner()
        bound = inside.bind(name, Sort.INT)  # an integer may stand wherever a number may
        for node in (*clauses.regime, *clauses.hiding, *clauses.depends):
            if bound in inside.meaning(node).term.free:
                message = f"it is ambiguous which `{name.name}` is meant here"
                hint = "a clause stands outside the quantifier, so rename the bound variable"
                raise error(namespace.span(node), message, hint)


def _with_clauses(statement: str, clauses: Clauses, namespace: Namespace) -> str:
    """A link is reported with the regime and the other terms on which it is claimed."""
    pieces = [f"exists constant {clauses.name.name}: {statement}" if clauses.name else statement]
    lists = {"when": clauses.regime, "depending on": clauses.depends, "hiding": clauses.hiding}
    pieces += [
        f"{word} {', '.join(map(namespace.text, nodes))}" for word, nodes in lists.items() if nodes
    ]
    return " ".join(pieces)


def _dependency(name: Name, namespace: Namespace) -> Term:
    term = namespace.term(name).term
    if term.op is not Op.VARIABLE or term is OUTCOME:
        raise error(namespace.span(name), f"`{name.name}` is not a declared number")
    return term


def _comparison(part: Node, namespace: Namespace, found: list[Call]) -> Node:
    """The claim with `c*g` for `O(g)`. On the left of a link, `O(g)` is any multiple of g."""
    if isinstance(part, Binder) and part.word == "forall":
        inner, _ = bind(part.bounds, namespace)
        return replace(part, body=_comparison(part.body, inner, found))
    if not isinstance(part, Operation) or part.op not in (Op.LE, Op.EQ, Op.GE):
        hint = "write `f ≲ g`, `f <= a + O(g)` or `f = O(g)`"
        raise error(namespace.span(part), "a constant cannot be hidden here", hint)
    small, large = reversed(part.args) if part.op is Op.GE else part.args
    absorbed = [
        _comparison(each, namespace, found) for each in _absorptions(small, large, namespace)
    ]
    if part.op is Op.EQ and isinstance(large, Call) and large in _orders(large, namespace):
        small = Operation(small.start, small.end, Op.ABS, (_scaled(small, namespace, None),))
    elif part.op is Op.EQ and any(_orders(large, namespace)):
        raise error(namespace.span(part), "`= a + O(g)` is ambiguous", "write `|f - a| = O(g)`")
    else:
        small = _scaled(small, namespace, None)
    large = _scaled(large, namespace, found)
    op = Op.LE if found or part.op is not Op.EQ else Op.EQ
    claim = Operation(part.start, part.end, op, (small, large))
    return Operation(part.start, part.end, Op.AND, (claim, *absorbed)) if absorbed else claim


def _absorptions(small: Node, large: Node, namespace: Namespace) -> Iterator[Node]:
    """What a link needs, beyond holding with g for `O(g)` on its left, to hold for any multiple."""
    (left, left_rest), (right, right_rest) = (_summands(side, namespace) for side in (small, large))

    def terms(nodes: list[Node]) -> Counter[Term]:
        return Counter(namespace.term(node).term for node in nodes)

    for order in left:
        name = order.function.name
        covering = tuple(
            each for each in right if ORDERS.get(each.function.name, False) >= ORDERS[name]
        )
        if not covering:
            message = f"`{name}(...)` may be any multiple, so only another can bound it"
            raise error(namespace.span(order), message, "write its constant out")
        if left[1:] or len(covering) < len(right) or terms(left_rest) != terms(right_rest):
            size = Operation(order.start, order.end, Op.ABS, order.args[:1])
            bound = Operation(large.start, large.end, Op.ADD, covering)
            sides = size, bound if covering[1:] else covering[0]
            yield Operation(small.start, large.end, Op.LE, sides)


def _summands(side: Node, namespace: Namespace) -> tuple[list[Call], list[Node]]:
    """The orders among them, and the others."""
    orders, others, pending = [], [], [side]
    while pending:
        node = pending.pop()
        if isinstance(node, Operation) and node.op is Op.ADD:
            pending += node.args
        elif isinstance(node, Call) and next(_orders(node, namespace), None) is node and node.args:
            orders.append(node)
        else:
            others.append(node)
    return orders, others


def _scaled(node: Node, namespace: Namespace, found: list[Call] | None) -> Node:
    """An order may be a side, or a summand of one. Without `found`, it gets no constant."""
    if isinstance(node, Operation) and node.op is Op.ADD:
        return replace(node, args=tuple(_scaled(arg, namespace, found) for arg in node.args))
    if not isinstance(node, Call) or next(_orders(node, namespace), None) is not node:
        return node
    if len(node.args) != 1:
        raise error(namespace.span(node), f"`{node.function.name}` takes 1 argument")
    if found is None:
        return node.args[0]
    found.append(node)
    names = ["<c>", *["<logs>"] * ORDERS.get(node.function.name, False)]
    constant, *logs = (Name(node.start, node.end, name) for name in names)
    return Operation(node.start, node.end, Op.MUL, (constant, node.args[0], *logs))
