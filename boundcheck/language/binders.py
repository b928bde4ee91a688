"""The meaning of quantifiers, sums, products, suprema, minimisers and monotonicity."""

from collections.abc import Iterable, Sequence
from typing import Final, NamedTuple

from boundcheck.language.diagnostics import error
from boundcheck.language.elaboration import Namespace
from boundcheck.language.meanings import Meaning, Variable, combined
from boundcheck.language.ranges import MONOTONE
from boundcheck.language.syntax import Binder, Bound, Call, Name, Node
from boundcheck.logic.binders import for_all, in_range, supremum, there_is
from boundcheck.logic.terms import INFINITY, TRUE, Op, Sort, Term, fresh, join, make, substitute

_ORDERS: Final = dict(
    zip(MONOTONE, [(Op.LE, Op.LE), (Op.LE, Op.GE), (Op.LT, Op.LT), (Op.LT, Op.GT)], strict=True)
)
_ENDLESS: Final = Meaning(INFINITY, INFINITY)
_ALWAYS: Final = Meaning(TRUE, TRUE)


class Range(NamedTuple):
    """A bound variable. `guard` says all that limits it, and `where` what `limits` do not."""

    variable: Term
    limits: tuple[Meaning, Meaning] | None
    where: Meaning | None
    guard: Meaning

    def every(self, formula: Meaning) -> Meaning:
        return combined(
            lambda guard, body: for_all(self.variable, guard, body), self.guard, formula
        )

    def total(self, op: Op, term: Meaning) -> Meaning:
        """A sum or a product. The range must have limits."""
        if self.where is not None:
            neutral = join(Op.ADD if op is Op.SUM else Op.MUL, [])
            term = combined(lambda where, body: make(Op.IF, where, body, neutral), self.where, term)
        return combined(lambda *args: make(op, self.variable, *args), *self.limits or (), term)


def bind(bounds: Iterable[Bound], namespace: Namespace) -> tuple[Namespace, list[Range]]:
    """The namespace in which these variables are bound, and their ranges."""
    ranges = []
    for name, sort, first, last, guard in bounds:
        limits = None
        if first is not None:
            limits = namespace.term(first), namespace.term(last) if last else _ENDLESS
        namespace = namespace.inner()
        variable = namespace.bind(name, sort)
        where = namespace.formula(guard) if guard else None
        parts = [where] if where else []
        if limits:
            parts.insert(0, combined(lambda a, b, k=variable: in_range(k, a, b), *limits))
        whole = combined(lambda *parts: join(Op.AND, parts), *parts) if parts else _ALWAYS
        ranges.append(Range(variable, limits, where, whole))
    return namespace, ranges


def for_each(ranges: Sequence[Range], formula: Meaning) -> Meaning:
    for each in reversed(ranges):
        formula = each.every(formula)
    return formula


def binder_meaning(node: Binder, namespace: Namespace) -> Meaning:
    span, word = namespace.span(node), node.word
    if word == "->":
        raise error(span, "a function can stand only as the value of a declared function")
    if word in ("argmin", "argmax"):
        raise error(span, f"`{word}` may have many values", f"write `x = {word}(...)`")
    inner, ranges = bind(node.bounds, namespace)
    if word == "forall":
        return for_each(ranges, inner.formula(node.body))
    body = inner.formula(node.body) if word == "exists" else inner.term(node.body)
    if word in _ORDERS:
        return _monotone(word, _only(ranges, node, namespace), body, inner)
    if word in ("sup", "max", "inf", "min"):
        ranges = _completable(ranges)
    for each in reversed(ranges):
        if word in ("sum", "product") and each.limits is None:
            raise error(span, f"a {word} needs limits", f"write `{word}(k from 1 to n: ...)`")
        body = _over(word, each, body)
    return body


def _completable(ranges: Sequence[Range]) -> list[Range]:
    """Each range without the values that leave the later ones empty, and so with no supremum."""
    narrowed = list(ranges)
    for position, each in enumerate(ranges[:-1]):
        rest = _ALWAYS
        for later in reversed(ranges[position + 1 :]):
            rest = _over("exists", later, rest)
        if each.variable in rest.term.free:
            guard = combined(lambda own, others: make(Op.AND, own, others), each.guard, rest)
            narrowed[position] = each._replace(guard=guard)
    return narrowed


def _over(word: str, each: Range, body: Meaning) -> Meaning:
    variable = each.variable
    match word:
        case "exists":
            return combined(lambda guard, f: there_is(variable, guard, f), each.guard, body)
        case "sup" | "max":
            return combined(lambda guard, t: supremum(variable, guard, t), each.guard, body)
        case "inf" | "min":
            return combined(lambda guard, t: -supremum(variable, guard, -t), each.guard, body)
    if word == "product" and each.limits and each.limits[1] is _ENDLESS:
        logarithm = each.total(Op.SUM, combined(lambda factor: make(Op.LN, factor), body))
        return combined(lambda series: make(Op.EXP, series), logarithm)
    return each.total(Op(word), body)


def _only(ranges: Sequence[Range], node: Binder, namespace: Namespace) -> Range:
    if len(ranges) != 1:
        raise error(namespace.span(node), f"`{node.word}` takes one variable")
    return ranges[0]


def _monotone(word: str, each: Range, body: Meaning, namespace: Namespace) -> Meaning:
    x, (before, order) = each.variable, _ORDERS[word]
    y = fresh(x.name + "'", x.sort, namespace.variables() | body.term.free | body.written.free)

    def build(guard: Term, term: Term) -> Term:
        guards = [] if guard is TRUE else [substitute(guard, {x: y})]
        later = join(Op.AND, [*guards, make(before, x, y)])
        return for_all(x, guard, for_all(y, later, make(order, term, substitute(term, {x: y}))))

    return combined(build, each.guard, body)


def optimiser(point: Node, node: Binder, namespace: Namespace) -> Meaning:
    """`point = argmin(...)`: the point is allowed, and nothing allowed does better."""
    inner, ranges = bind(node.bounds, namespace)
    each, order = _only(ranges, node, namespace), Op.LE if node.word == "argmin" else Op.GE
    chosen = namespace.term(point)
    if each.limits is not None or each.variable.sort is Sort.INT:
        namespace.require_integer(point, chosen)

    def build(best: Term, guard: Term, term: Term) -> Term:
        at_best = {each.variable: best}
        optimal = for_all(each.variable, guard, make(order, substitute(term, at_best), term))
        return optimal if guard is TRUE else make(Op.AND, substitute(guard, at_best), optimal)

    return combined(build, chosen, each.guard, inner.term(node.body))


def shorthand(call: Call, namespace: Namespace) -> Meaning:
    """`nondecreasing(f)` and its like, and `bounded(f, low, high)`."""
    word, span = call.function.name, namespace.span(call)
    subject = call.args[0] if call.args else None
    function = namespace.names.get(subject.name) if isinstance(subject, Name) else None
    usage = "write `bounded(f, low, high)`" if word == "bounded" else f"write `{word}(f)`"
    if not isinstance(function, Variable) or not function.parameters:
        raise error(span, f"`{word}` needs the name of a declared function", usage)
    if len(call.args) != (3 if word == "bounded" else 1):
        raise error(span, f"`{word}` has the wrong number of arguments", usage)
    names: list[Term] = []
    for parameter in function.parameters:
        names.append(fresh(parameter.name, parameter.sort, namespace.variables() | {*names}))
    value = namespace.of_sort(call, Meaning.plain(function.at(names)), formula=False)
    ranges = [Range(name, None, None, _ALWAYS) for name in names]
    if word == "bounded":
        low, high = map(namespace.term, call.args[1:])
        return for_each(
            ranges, combined(lambda a, f, b: join(Op.AND, [a <= f, f <= b]), low, value, high)
        )
    if len(ranges) > 1:
        raise error(span, "say in which argument", f"write `forall y: {word}(x: f(x, y))`")
    return _monotone(word, ranges[0], value, namespace)
