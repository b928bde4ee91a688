"""Derivatives of terms, and the conditions under which they are what they seem.

The Coq library's Calculus.v proves this table, and a test holds the two together.
"""

from boundcheck.logic.domains import own_conditions
from boundcheck.logic.terms import BINDERS, ONE, ZERO, Op, Term, join, make, subterms


class NotDifferentiable(ValueError):
    """The variable occurs under an operator that has no derivative rule."""


def derivative(term: Term, variable: Term) -> Term:
    """The derivative, wherever the conditions of `smooth` hold."""
    done: dict[Term, Term] = {variable: ONE}

    def slope(node: Term) -> Term:
        if variable not in node.free:
            return ZERO
        if node not in done:
            chains = [
                _times(_partial(node, position, variable), slope(arg))
                for position, arg in enumerate(node.args)
                if variable in arg.free
            ]
            done[node] = join(Op.ADD, chains)
        return done[node]

    return slope(term)


def _times(*factors: Term) -> Term:
    return join(Op.MUL, [factor for factor in factors if factor is not ONE])


def _partial(node: Term, position: int, variable: Term) -> Term:
    """The partial derivative of the outermost operator in one of its arguments."""
    match node:
        case Term(Op.ADD):
            return ONE
        case Term(Op.NEG):
            return -ONE
        case Term(Op.MUL, args):
            return _times(*args[:position], *args[position + 1 :])
        case Term(Op.DIV, (_, bottom)):
            return 1 / bottom if position == 0 else -node / bottom
        case Term(Op.POW, (base, exponent)):
            return exponent * base ** (exponent - 1) if position == 0 else node * make(Op.LN, base)
        case Term(Op.SQRT):
            return 1 / (2 * node)
        case Term(Op.EXP):
            return node
        case Term(Op.LN, (arg,)):
            return 1 / arg
        case Term(Op.SIN, (arg,)):
            return make(Op.COS, arg)
        case Term(Op.COS, (arg,)):
            return -make(Op.SIN, arg)
    raise NotDifferentiable(f"{node.op} has no derivative in {variable.name}")


def _dependent(term: Term, variable: Term) -> list[Term]:
    nodes = [node for node in subterms(term) if variable in node.free]
    if any(node.op in BINDERS for node in nodes):
        raise NotDifferentiable(f"{variable.name} occurs under a binder")
    return nodes


def smooth(term: Term, variable: Term) -> Term:
    """Where `term` has all its derivatives in `variable`, if `derivative` accepts it."""
    conditions: list[Term] = []
    for node in _dependent(term, variable):
        match node:
            case Term(Op.POW, (base, exponent)) if exponent.op is Op.NUMBER and (
                exponent.value.denominator == 1
            ):
                conditions += [] if exponent.value > 0 else [make(Op.NE, base, 0)]
            case Term(Op.POW | Op.SQRT, (base, *_)):
                conditions.append(base > 0)
            case _:
                conditions += own_conditions(node)
    return join(Op.AND, dict.fromkeys(conditions))


def continuous(term: Term, variable: Term) -> Term:
    """Where `term` is the limit of its values at nearby points that are `smooth`."""
    conditions: list[Term] = []
    for node in _dependent(term, variable):
        if node.op is Op.POW and node.args[1].op is not Op.NUMBER:
            base, exponent = node.args
            conditions.append(make(Op.OR, base > 0, make(Op.AND, base >= 0, exponent > 0)))
        else:
            conditions += own_conditions(node)
    return join(Op.AND, dict.fromkeys(conditions))
