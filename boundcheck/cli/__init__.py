"""The `boundcheck` command. Each command is a module here, and a line of `group.COMMANDS`."""

import gc
import sys

INTERRUPTED = 130
_OBJECTS_A_COLLECTION = 2_000_000  # a run keeps most of what it makes, so collecting often is slow
_SECONDS_A_THREAD = 0.0002  # so that reading files does not keep the workers waiting
_SURE_TO_SEARCH = ("prove", "tighten")
_NEED_A_WORKER = (*_SURE_TO_SEARCH, "check", "report", "export")


def main() -> None:
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    sys.setswitchinterval(_SECONDS_A_THREAD)
    try:
        if sys.argv[1:] and sys.argv[1] in _NEED_A_WORKER:
            # A worker takes longest to start, so it goes before even the command line is parsed.
            from boundcheck.run.pool import KERNEL, SEARCH, start_worker

            start_worker(1, SEARCH if sys.argv[1] in _SURE_TO_SEARCH else KERNEL)
        from boundcheck.cli.group import boundcheck
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    try:
        boundcheck(prog_name="boundcheck")
    finally:
        gc.freeze()  # or Python would pass over all the results again as it exits
