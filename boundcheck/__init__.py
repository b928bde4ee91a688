"""Prove or refute the inequality steps of theory papers.

>>> import boundcheck
>>> boundcheck.prove("ln(x) <= x - 1", assume=["x > 0"]).verdict
'proved'
"""

from importlib import import_module

TYPE_CHECKING = False  # spares the import of `typing`
if TYPE_CHECKING:
    from boundcheck.analysis.best import BestValue
    from boundcheck.analysis.diff import Difference
    from boundcheck.api import check, diff, load, prove, tighten
    from boundcheck.goals.verdicts import Verdict
    from boundcheck.language.diagnostics import InputError
    from boundcheck.report.output import write_report
    from boundcheck.run.definitions import Definitions
    from boundcheck.run.results import LemmaResult, Results, StepResult

__version__ = "0.1.0"
__all__ = [
    "BestValue",
    "Definitions",
    "Difference",
    "InputError",
    "LemmaResult",
    "Results",
    "StepResult",
    "Verdict",
    "check",
    "diff",
    "load",
    "prove",
    "tighten",
    "write_report",
]

_HOMES = {
    "BestValue": "analysis.best",
    "Difference": "analysis.diff",
    "Definitions": "run.definitions",
    "InputError": "language.diagnostics",
    "LemmaResult": "run.results",
    "Results": "run.results",
    "StepResult": "run.results",
    "Verdict": "goals.verdicts",
    "write_report": "report.output",
}


def __getattr__(name: str) -> object:
    """Import each public name when it is first used, so that `import boundcheck` costs nothing."""
    if name not in __all__:
        raise AttributeError(f"module 'boundcheck' has no attribute {name!r}")
    return getattr(import_module(f"boundcheck.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
