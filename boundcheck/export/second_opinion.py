"""Asking cvc5 what the kernel asked z3."""

from collections.abc import Iterable
from importlib.util import find_spec
from typing import Final

from boundcheck.run.pool import Crew, WorkerLost

_SECONDS: Final = 5.0


def is_available() -> bool:
    return find_spec("cvc5") is not None


def answers(scripts: Iterable[str]) -> list[str]:
    """`unsat`, `sat` or `unknown` for each. cvc5 may ignore a time limit, so a worker runs it."""
    crew, found = Crew(), []
    try:
        for script in scripts:
            try:
                found.append(crew.call(f"{__name__}:solve", script, seconds=_SECONDS))
            except WorkerLost:
                found.append("unknown")
    finally:
        crew.dismiss()
    return found


def solve(script: str) -> str:
    import cvc5

    manager = cvc5.TermManager()
    solver, symbols = cvc5.Solver(manager), cvc5.SymbolManager(manager)
    parser = cvc5.InputParser(solver, symbols)
    # With the expected status left in, a disagreement would abort instead of being reported.
    text = script.replace("(set-info :status unsat)", "")
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, text, "query")
    output = ""
    while not (command := parser.nextCommand()).isNull():
        output = command.invoke(solver, symbols).strip()
    return output if output in ("sat", "unsat") else "unknown"
