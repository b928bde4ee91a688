"""`boundcheck experiment`."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Final

import click

from boundcheck.cli import options
from boundcheck.cli.console import StatusLine, counted, paint, say, say_json
from boundcheck.experiments import (
    Check,
    Experiment,
    ExperimentError,
    ExperimentResult,
    Outcome,
    run,
    save_figure,
)
from boundcheck.experiments.outcomes import CONFIDENCE, combined, room
from boundcheck.experiments.runner import find, load_paper
from boundcheck.language.names import canonical
from boundcheck.run.sources import UnknownName

_FORMAT: Final = 1
_BAR_WIDTH: Final = 24
_BADGE_WIDTH: Final = 20
_COLOURS: Final = {
    Outcome.VIOLATED: "red",
    Outcome.CONSISTENT: "green",
    Outcome.HYPOTHESES_NOT_MET: "yellow",
}


@click.command("experiment")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@options.as_json
@click.option("--seed", type=int, default=0, metavar="N", help="The seed.  [default: 0]")
@click.option("--trials", type=int, metavar="N", help="Run N trials of each case.")
@click.option(
    "--scale",
    type=float,
    default=1.0,
    metavar="FACTOR",
    help="Multiply the constants of sample sizes and deviation bounds by this.",
)
@options.overrides
@click.option("--control", is_flag=True, help="Run the negative controls, which must be violated.")
@click.option(
    "--plots",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write a figure for each experiment to this folder.",
)
@click.option(
    "--plot-format",
    type=click.Choice(["svg", "png", "pdf"]),
    default="svg",
    help="The format of the figures.  [default: svg]",
)
@click.option(
    "--jobs",
    type=int,
    metavar="N",
    help="Run N trials at a time.  [default: one for each core, at most 8]",
)
@click.pass_context
def command(
    context: click.Context,
    names: tuple[str, ...],
    as_json: bool,
    seed: int,
    trials: int | None,
    scale: float,
    overrides: dict[str, str],
    control: bool,
    plots: Path | None,
    plot_format: str,
    jobs: int | None,
) -> None:
    """Run reference algorithms against their bounds.

    With no NAME the experiments are listed, and `all` runs every one. A consistent run is
    evidence, never a proof.
    """
    status, results = StatusLine(), []
    try:
        experiments = find(names or ["all"])
        if not names:
            _list(experiments, as_json)
            return
        shares = _share_out(overrides, experiments)
        if plots:
            plots.mkdir(parents=True, exist_ok=True)
        for experiment, own in zip(experiments, shares, strict=True):
            progress = partial(_show_progress, status, experiment.name)
            result = run(
                experiment,
                seed=seed,
                trials=trials,
                scale=scale,
                set=own,
                control=control,
                jobs=jobs,
                progress=progress,
            )
            status.clear()
            results.append(result)
            if not as_json:
                _print_result(result)
            if plots:
                stem = result.name + (".control" if control else "")
                save_figure(result.plots, plots / f"{stem}.{plot_format}", result.heading)
    except (ExperimentError, UnknownName) as error:
        raise click.UsageError(str(error)) from None
    except OSError as error:
        if error.filename is None:
            raise
        raise click.UsageError(f"{error.filename}: {error.strerror}") from None
    finally:
        status.clear()
    if as_json:
        listed = [result.to_json() for result in results]
        say_json({"format": _FORMAT, "confidence": CONFIDENCE, "experiments": listed})
    else:
        _print_totals(results, control)
    context.exit(min({result.exit_status for result in results} - {0}, default=0))


def _list(experiments: Sequence[Experiment], as_json: bool) -> None:
    if as_json:
        listed = [{"name": e.name, "title": e.title, "fault": e.control.fault} for e in experiments]
        say_json({"format": _FORMAT, "experiments": listed})
        return
    width = max((len(each.name) for each in experiments), default=0) + 2
    for each in experiments:
        say(paint(each.name.ljust(width), bold=True), paint(each.title))


def _share_out(
    overrides: dict[str, str], experiments: Sequence[Experiment]
) -> list[dict[str, str]]:
    """For each experiment, the overrides that name a constant of its paper."""
    papers = {each.paper for each in experiments}
    constants = {paper: load_paper(paper, {}).constants if overrides else [] for paper in papers}
    known = {name for names in constants.values() for name in names}
    for name in overrides:
        if canonical(name) not in known:
            raise UnknownName("constant", name, known)
    return [
        {name: value for name, value in overrides.items() if canonical(name) in constants[e.paper]}
        for e in experiments
    ]


def _show_progress(status: StatusLine, name: str, done: int, total: int) -> None:
    bar = "#" * (_BAR_WIDTH * done // total)
    status.show(f"{name} [{bar:-<{_BAR_WIDTH}}] {done:,} of {counted(total, 'trial')}")


def _badge(outcome: Outcome) -> str:
    return paint(outcome, _COLOURS[outcome]) + " " * (_BADGE_WIDTH - len(outcome))


def _print_result(result: ExperimentResult) -> None:
    say(paint(result.name, bold=True), paint(f"  {result.heading}"))
    by_claim = defaultdict(list)
    for check in result.checks:
        by_claim[check.claim.name, check.claim.statement].append(check)
    for (name, statement), checks in by_claim.items():
        say("  ", _badge(combined(checks)), paint(f"{name}: {statement}"))
        for line in _evidence(checks):
            say(" " * (_BADGE_WIDTH + 2), paint(line, dim=True))
    say()


def _evidence(checks: Sequence[Check]) -> Iterator[str]:
    """The case that came nearest to a violation, and what was left untested."""
    if tested := [check for check in checks if check.closest]:
        worst = min(tested, key=_safety)
        which = f"worst of {len(tested)} cases, " if len(tested) > 1 else ""
        trials = counted(worst.trials, "trial")
        yield f"{which}{worst.case}: failed in {worst.failures:,} of {trials}"
        parts = []
        if worst.interval:
            low, high = worst.interval
            parts.append(
                f"chance of failure in [{low:.2g}, {high:.2g}], {worst.claim.delta:g} allowed"
            )
        if worst.closest:
            parts.append("tightest {:.4g} against {:.4g}".format(*worst.closest))
        yield "; ".join(parts)
        if not any(check.could_fail for check in tested):
            yield "too few trials were tested for any result to count as a violation"
    if unmet := sum((Counter(check.unmet) for check in checks), Counter[str]()):
        total = counted(sum(check.measurements for check in checks), "measurement")
        beyond = sum(check.unmet_beyond_bound for check in checks)
        yield f"hypotheses not met in {unmet.total():,} of {total}, {beyond:,} beyond the bound:"
        yield from (f"  {reason} ({count:,})" for reason, count in unmet.most_common())


def _safety(check: Check) -> tuple[bool, float, float]:
    least_room = room(check.claim, *check.closest) if check.closest else 1
    return check.outcome is not Outcome.VIOLATED, -check.failures / check.trials, least_room


def _print_totals(results: Sequence[ExperimentResult], control: bool) -> None:
    counts = Counter(result.outcome for result in results)
    tally = ", ".join(f"{counts[outcome]} {outcome}" for outcome in Outcome if counts[outcome])
    say(counted(len(results), "negative control" if control else "experiment"), ": ", tally)
    if control and (missed := [result.name for result in results if not result]):
        say(paint(f"The planted fault went unnoticed in {', '.join(missed)}.", "red"))
    elif counts[Outcome.CONSISTENT]:
        say("A consistent run is evidence, never a proof.")
