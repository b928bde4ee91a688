"""Asking cvc5 what the kernel asked z3."""

import subprocess
import sys
from importlib.util import find_spec
from typing import Final

_SECONDS: Final = 10.0
# The default method gives up at once on some questions that tangent planes settle.
_METHODS: Final[tuple[dict[str, str], ...]] = (
    {},
    {"nl-cov": "false", "nl-ext": "full", "nl-ext-tplanes": "true"},
)


def is_available() -> bool:
    return find_spec("cvc5") is not None


def answer(script: str) -> str:
    """`unsat`, `sat` or `unknown`. cvc5 may ignore a time limit, so it runs in its own process."""
    # With the expected status left in, a disagreement would abort instead of being reported.
    query = script.replace("(set-info :status unsat)", "").encode()
    command = [sys.executable, "-P", __file__]
    try:
        done = subprocess.run(
            command, input=query, capture_output=True, timeout=_SECONDS, check=True
        )
    except subprocess.SubprocessError:
        return "unknown"
    return done.stdout.decode()


def _solve(script: str, options: dict[str, str]) -> str:
    import cvc5

    manager = cvc5.TermManager()
    solver, symbols = cvc5.Solver(manager), cvc5.SymbolManager(manager)
    for name, value in options.items():
        solver.setOption(name, value)
    parser = cvc5.InputParser(solver, symbols)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "query")
    printed = ""
    while not (command := parser.nextCommand()).isNull():
        printed += command.invoke(solver, symbols)
    return printed.strip()


def _decide(script: str) -> str:
    answers = (_solve(script, options) for options in _METHODS)
    return next((each for each in answers if each in ("sat", "unsat")), "unknown")


if __name__ == "__main__":
    sys.stdout.write(_decide(sys.stdin.read()))
