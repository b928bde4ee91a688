"""Asking cvc5 what the kernel asked z3."""

import subprocess
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from os import cpu_count
from typing import Final

_SECONDS: Final = 10.0


def is_available() -> bool:
    return find_spec("cvc5") is not None


def answers(scripts: Iterable[str]) -> list[str]:
    """`unsat`, `sat` or `unknown` for each."""
    with ThreadPoolExecutor(cpu_count()) as threads:
        return list(threads.map(_answer, scripts))


def _answer(script: str) -> str:
    """cvc5 may ignore a time limit, so it runs in a process that can be killed."""
    # With the expected status left in, a disagreement would abort instead of being reported.
    query = script.replace("(set-info :status unsat)", "").encode()
    command = [sys.executable, "-P", __file__]
    try:
        done = subprocess.run(
            command, input=query, capture_output=True, timeout=_SECONDS, check=True
        )
    except subprocess.SubprocessError:
        return "unknown"
    answer = done.stdout.decode().strip()
    return answer if answer in ("sat", "unsat") else "unknown"


def _solve(script: str) -> None:
    import cvc5

    manager = cvc5.TermManager()
    solver, symbols = cvc5.Solver(manager), cvc5.SymbolManager(manager)
    parser = cvc5.InputParser(solver, symbols)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "query")
    while not (command := parser.nextCommand()).isNull():
        sys.stdout.write(command.invoke(solver, symbols))


if __name__ == "__main__":
    _solve(sys.stdin.read())
