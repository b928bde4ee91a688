"""The long form of the hunt."""

import os
import sys
from collections import Counter

import click

from boundcheck.hunt.files import FileHunt
from boundcheck.hunt.supervision import supervised
from boundcheck.hunt.trials import Hunt

_ALWAYS_COUNTED = ("faults", "proofs rejected", "hangs", "aborts")
_POSITIVE = click.FloatRange(0, min_open=True)


@click.command(context_settings={"show_default": True})
@click.option("--goals", default=1000, type=click.IntRange(0), help="How many trials to run.")
@click.option("--files", type=click.IntRange(0), help="Try this many whole files, and no goals.")
@click.option("--seed", default=0)
@click.option("--first", default=0, help="The number of the first trial, to repeat one.")
@click.option("--patience", default=5.0, type=_POSITIVE, help="CPU seconds allowed a trial.")
@click.option("--effort", default=1.0, type=_POSITIVE, help="Multiplies the time for search.")
def main(
    goals: int, files: int | None, seed: int, first: int, patience: float, effort: float
) -> None:
    """Look for wrong verdicts and crashes. The exit status is 1 if there are any."""
    hunt = (Hunt if files is None else FileHunt)(seed, patience, effort)
    trials = range(first, first + (goals if files is None else files))
    counts, kinds = Counter(dict.fromkeys((hunt.unit, *_ALWAYS_COUNTED), 0)), Counter[str]()
    outcomes = supervised(hunt, trials)
    try:
        with click.progressbar(outcomes, length=len(trials), file=sys.stderr) as bar:
            for more, fault in bar:
                counts.update(more, faults=fault is not None)
                if fault is not None:
                    kinds[fault.kind] += 1
                    again = f"--seed {seed} --first {fault.trial} --{hunt.unit} 1"
                    click.echo(f"{fault}\n  to repeat: {again} --effort {10 * effort:g}")
    finally:
        outcomes.close()
        for kind, count in kinds.most_common():
            click.echo(f"{count:,} of: {kind}")
        summary = ", ".join(f"{name}: {count:,}" for name, count in counts.items())
        # A file is checked in workers, whose time is not reported to this process.
        click.echo(summary + f" ({sum(os.times()[:4]):.0f} s of CPU)" * (files is None))
    sys.exit(1 if kinds else 0)


if __name__ == "__main__":
    main()
