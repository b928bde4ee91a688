"""The long form of the hunt, in one process."""

import sys
import time

import click

from boundcheck.hunt.trials import Hunt


@click.command()
@click.option("--goals", default=1000, show_default=True, help="How many trials to run.")
@click.option("--seed", default=0, show_default=True)
@click.option("--first", default=0, help="The number of the first trial, to repeat one.")
@click.option("--patience", default=5.0, show_default=True, help="CPU seconds allowed a trial.")
def main(goals: int, seed: int, first: int, patience: float) -> None:
    """Look for wrong verdicts and crashes. The exit status is 1 if there are any."""
    hunt = Hunt(seed, patience)
    try:
        with click.progressbar(range(first, first + goals), file=sys.stderr) as trials:
            for trial in trials:
                hunt.run(trial)
    finally:
        for kind, fault in hunt.faults.items():
            click.echo(f"{kind} (trial {fault.trial}): {fault.problem}\n  {fault.subject}")
        counts = ", ".join(f"{name}: {count:,}" for name, count in hunt.counts.items())
        click.echo(f"{counts} ({time.process_time():.0f} s of CPU)")
    sys.exit(1 if hunt.faults else 0)


if __name__ == "__main__":
    main()
