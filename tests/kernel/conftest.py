"""Copies of a kernel module, each with one guard or one condition taken out of its source."""

import ast
import inspect
from copy import deepcopy
from functools import partial
from types import SimpleNamespace
from typing import NamedTuple

import pytest


class Mutant(NamedTuple):
    name: str  # the function, and what it has lost
    line: int
    is_guard: bool
    module: SimpleNamespace


def callee(node):
    return ast.unparse(node.func) if isinstance(node, ast.Call) else ""


def guard_cuts(call):
    """Pairs of a list of nodes and the position of one that can go. `None` is the whole call."""
    if callee(call).endswith("require"):
        test = call.args[0]
        if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
            return [(test.values, at) for at in range(len(test.values))]
        return [(call.args, 0)]
    if callee(call) in ("_require_index", "_require_outcome") and len(call.args) > 2:
        return [(call.args, at) for at in range(1, len(call.args))]
    return [(None, 0)]


def cuts(function):
    """Each way to weaken the function: the part that is lost, and how to remove it."""

    def put(nodes, at, text):
        nodes[at : at + 1] = [ast.parse(text, mode="eval").body] if text else []

    def of_conditions(holder, field):
        node = getattr(holder, field) if isinstance(field, str) else holder[field]
        if isinstance(node, ast.Tuple | ast.List):
            yield from ((e, partial(put, node.elts, at, "")) for at, e in enumerate(node.elts))
        elif isinstance(node, ast.IfExp):
            yield from of_conditions(node, "body")
        elif isinstance(field, str):
            yield node, partial(setattr, holder, field, ast.List([], ast.Load()))
        else:
            yield node, partial(put, holder, field, "()")

    for node in ast.walk(function):
        if isinstance(node, ast.Expr) and "require" in callee(node.value):
            for nodes, at in guard_cuts(node.value):
                if nodes is None:
                    yield node.value, partial(setattr, node, "value", ast.Constant(None))
                else:
                    is_test = callee(node.value).endswith("require")
                    yield nodes[at], partial(put, nodes, at, "True" if is_test else "")
        elif callee(node) == "Instance":
            yield from of_conditions(node.args, 0)
        elif isinstance(node, ast.Assign | ast.AugAssign):
            target = ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
            if target in ("conditions", "length") and "require" not in callee(node.value):
                yield from of_conditions(node, "value")
            elif target == "termwise":
                for call in ast.walk(node.value):
                    if callee(call) == "make" and ast.unparse(call.args[0]) == "Op.AND":
                        for at in range(1, len(call.args)):
                            yield call.args[at], partial(put, call.args, at, "make(Op.TRUE)")


def all_cuts(tree):
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    return [(function.name, *cut) for function in functions for cut in cuts(function)]


def mutants_of(module):
    source = inspect.getsource(module)
    definitions, lines = ast.parse(source).body, source.splitlines()
    for place, original in enumerate(definitions):
        for position in range(len(all_cuts(original))):
            edited = deepcopy(original)
            function, lost, cut = all_cuts(edited)[position]
            name = f"{function}: {ast.unparse(lost)}"
            cut()
            body = [*definitions[:place], ast.fix_missing_locations(edited)]
            tree = ast.Module([*body, *definitions[place + 1 :]], [])
            namespace = {"__name__": module.__name__}
            exec(compile(tree, module.__file__, "exec"), namespace)
            is_guard = "require" in lines[lost.lineno - 1]
            yield Mutant(name, lost.lineno, is_guard, SimpleNamespace(**namespace))


@pytest.fixture(scope="session")
def mutants():
    return mutants_of
