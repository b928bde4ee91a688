"""The table of commands, and how any of them ends when something goes wrong."""

import os
import sys
from importlib import import_module
from typing import Any, Final

import click

from boundcheck import __version__
from boundcheck.cli import INTERRUPTED
from boundcheck.cli.console import complain, suit_any_encoding
from boundcheck.language.diagnostics import InputError

# Each has a module of its name with a click `command`, which is imported only when it is run.
COMMANDS: Final = {
    "check": "Check the lemmas in files or folders.",
    "experiment": "Run reference algorithms against the bounds.",
    "init": "Start a .bound file from a LaTeX paper.",
    "prove": "Prove or refute one claim.",
    "read": "Show how a formula is read.",
    "report": "Write a derivation report: HTML, PDF, LaTeX or Markdown.",
    "export": "Write evidence as certificates, SMT-LIB or Coq.",
    "replay": "Confirm exported certificates with no search.",
    "tighten": "Find the best value of a constant.",
    "diff": "Show what changed between two results.",
    "benchmark": "Measure boundcheck on problems with known verdicts.",
}

_BAD_INPUT: Final = 2
_OWN_FAULT: Final = 70
_PIPE_CLOSED: Final = 141


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"boundcheck.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        suit_any_encoding()
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except InputError as error:
            complain(str(error))
            ctx.exit(_BAD_INPUT)
        except KeyboardInterrupt:
            complain("interrupted")
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            # Python flushes at exit, which would fail again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(_PIPE_CLOSED)
        except Exception as error:
            if os.environ.get("BOUNDCHECK_DEBUG"):
                raise
            complain(f"boundcheck failed: {type(error).__name__}: {error}")
            complain("set BOUNDCHECK_DEBUG=1 to see where")
            ctx.exit(_OWN_FAULT)


@click.group(cls=_Commands, context_settings={"help_option_names": ["--help", "-h"]})
@click.version_option(__version__, message="boundcheck %(version)s")
def boundcheck() -> None:
    """Prove or refute the inequality steps of theory papers.

    \b
    Exit status: 0 all as expected, 1 something refuted, undefined or vacuous,
    2 bad input, 3 nothing wrong but something unknown.
    """
