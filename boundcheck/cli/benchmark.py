"""`boundcheck benchmark`."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Final

import click

from boundcheck import __version__
from boundcheck.benchmark.measure import OWN_NAME, OnProgress, measure_boundcheck, measure_peer
from boundcheck.benchmark.peers import PEERS
from boundcheck.benchmark.problems import LABELS, ProblemSet, bundled_sets, read_set
from boundcheck.benchmark.scores import Attempt, Score, Share
from boundcheck.cli import options
from boundcheck.cli.console import StatusLine, paint, say, say_json
from boundcheck.run.results import SOMETHING_WRONG
from boundcheck.run.sources import UnknownName

_DEFAULT_TIMEOUT: Final = 5.0
_JSON_VERSION: Final = 1
_HEADINGS: Final = ("set", "solver", *LABELS, "wrong", "median", "PAR-2", "ln/exp/^", "needed z3")


@click.command("benchmark")
@click.argument("names", nargs=-1, metavar="[SET]...")
@options.as_json
@options.timeout_for("a problem", _DEFAULT_TIMEOUT)
@click.option("--misses", is_flag=True, help="List the problems that were not decided.")
@click.option(
    "--peer",
    "peers",
    multiple=True,
    type=click.Choice(list(PEERS)),
    help="Run this solver on the same problems. May be repeated.",
)
@click.pass_context
def command(
    context: click.Context,
    names: tuple[str, ...],
    as_json: bool,
    timeout: float,
    misses: bool,
    peers: tuple[str, ...],
) -> None:
    """Measure boundcheck on problems with known verdicts.

    A SET is the name of a bundled set, or a .bound file of the same form. With none, every bundled
    set is run. The exit status is 1 if boundcheck gives a wrong verdict.
    """
    peers = tuple(dict.fromkeys(peers))
    for peer in peers:
        if find_spec(peer) is None:
            raise click.UsageError(f"--peer {peer} needs the Python package {peer}")
    try:
        sets = [read_set(name) for name in dict.fromkeys(names or bundled_sets())]
    except UnknownName as error:
        raise click.UsageError(str(error)) from None
    scores = list(_measure(sets, peers, timeout))
    if as_json:
        say_json(
            {
                "version": _JSON_VERSION,
                "solvers": {OWN_NAME: __version__, **{peer: _version(peer) for peer in peers}},
                "timeout": timeout,
                "scores": [score.to_json() for score in scores],
            }
        )
    else:
        for score in scores:
            for attempt in score.misses if misses else score.wrong:
                say(_describe_miss(score, attempt))
        _print_table(scores)
    if any(score.wrong for score in scores if score.solver == OWN_NAME):
        context.exit(SOMETHING_WRONG)


def _measure(sets: Sequence[ProblemSet], peers: Sequence[str], timeout: float) -> Iterator[Score]:
    status = StatusLine()

    def progress(solver: str, name: str) -> OnProgress:
        return lambda done, total: status.show(paint(f"{solver} on {name}: {done} of {total}"))

    try:
        for problems in sets:
            yield measure_boundcheck(problems, timeout, progress(OWN_NAME, problems.name))
            for peer in peers:
                yield measure_peer(peer, problems, timeout, progress(peer, problems.name))
    finally:
        status.clear()


def _version(peer: str) -> str:
    module = import_module(peer)
    return str(module.get_version_string() if peer == "z3" else module.__version__)


def _describe_miss(score: Score, attempt: Attempt) -> str:
    problem = attempt.problem
    if attempt.verdict is problem.expected:
        what = f"{attempt.verdict} too late, in {attempt.seconds:.2f} s"
    else:
        what = f"{attempt.verdict}, expected {problem.expected}"
    what = f"WRONG: {what}" if attempt.is_wrong else what
    why = f" ({attempt.note})" if attempt.note else ""
    text = f"{score.set_name}: {score.solver}: {problem.name}: {what}{why}"
    return paint(text, "red" if attempt.is_wrong else None)


def _print_table(scores: Sequence[Score]) -> None:
    rows = [_HEADINGS, *map(_row, scores)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        say(paint("  ".join(cells).rstrip(), bold=row is _HEADINGS))


def _row(score: Score) -> tuple[str, ...]:
    median, par2 = score.median_seconds, score.par2_seconds
    return (
        score.set_name,
        score.solver,
        *(_share(score.decided(label)) for label in LABELS),
        str(len(score.wrong)),
        "-" if median is None else f"{1000 * median:.0f} ms",
        "-" if par2 is None else f"{par2:.2f} s",
        _share(score.transcendental),
        _share(score.needed_z3),
    )


def _share(share: Share) -> str:
    return f"{share.part}/{share.whole}" if share.whole else "-"
