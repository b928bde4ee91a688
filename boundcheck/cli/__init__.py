"""The `boundcheck` command. Each command is a module here, and a line of `group.COMMANDS`."""

import sys

INTERRUPTED = 130
_NEED_A_WORKER = ("check", "prove", "tighten")


def main() -> None:
    try:
        if sys.argv[1:] and sys.argv[1] in _NEED_A_WORKER:
            # A worker takes longest to start, so it goes before even the command line is parsed.
            from boundcheck.run.pool import start_worker

            start_worker()
        from boundcheck.cli.group import boundcheck
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    boundcheck(prog_name="boundcheck")
