"""The SMT solvers to compare with. Each is asked in a worker, since it may ignore its limit."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Final, TypeAlias

from boundcheck.benchmark.encoding import Dialect

_Solve: TypeAlias = Callable[[str], str]


def _z3(z3: Any, milliseconds: int) -> _Solve:
    solver = z3.Solver(ctx=z3.Context())
    solver.set(timeout=milliseconds)

    def solve(script: str) -> str:
        solver.from_string(script)
        return str(solver.check())

    return solve


def _cvc5(cvc5: Any, milliseconds: int) -> _Solve:
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("tlimit-per", str(milliseconds))
    parser = cvc5.InputParser(solver)

    def solve(script: str) -> str:
        parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "problem")
        while not (command := parser.nextCommand()).isNull():
            command.invoke(solver, parser.getSymbolManager())
        result = solver.checkSat()
        return "unknown" if result.isUnknown() else str(result)

    return solve


@dataclass(frozen=True, slots=True)
class Peer:
    """`prepare` takes the solver's module and a time limit, and does all that is not timed."""

    dialect: Dialect
    prepare: Callable[[Any, int], _Solve]


# Each is named after its Python module.
PEERS: Final = {
    "z3": Peer(Dialect(pi="pi", has_log=True, names_logic=False), _z3),
    "cvc5": Peer(Dialect(pi="real.pi", has_log=False, names_logic=True), _cvc5),
}


def ask(peer: str, script: str, timeout: float) -> tuple[str, float]:
    """`sat`, `unsat` or `unknown`, and the seconds spent in reading and solving."""
    solve = PEERS[peer].prepare(import_module(peer), math.ceil(1000 * timeout))
    started = time.perf_counter()
    return solve(script), time.perf_counter() - started
