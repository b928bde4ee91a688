"""`boundcheck report`."""

import click

from boundcheck.cli import options
from boundcheck.cli.console import StatusLine, complain, paint, say
from boundcheck.cli.progress import Progress
from boundcheck.cli.request import Request
from boundcheck.report.compose import Order
from boundcheck.report.output import CannotWrite, check_output, save
from boundcheck.run.results import BAD_INPUT
from boundcheck.run.settings import Settings
from boundcheck.run.sources import PAPERS, UnknownName, errors_of


@click.command("report")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False),
    metavar="FILE",
    help="The report: .html, .pdf, .tex or .md.",
)
@click.option("--title", default="", metavar="TEXT", help="The report's title.")
@options.jobs
@options.timeout
@options.no_cache
@options.overrides
@click.option(
    "--only", multiple=True, metavar="LEMMA", help="Report on this lemma, and those that it uses."
)
@click.option(
    "--repair",
    type=float,
    metavar="SECONDS",
    help="Look this long for repairs of each false step, errata too, and keep them.  "
    "[default: 1, in lemmas that fail]",
)
@options.unused
@click.option("--tighten", is_flag=True, help="Find the best value of each constant, and keep it.")
@click.option("--experiments", is_flag=True, help="Run the experiments, and keep their plots.")
@click.pass_context
def command(
    context: click.Context,
    paths: tuple[str, ...],
    output: str,
    title: str,
    jobs: int | None,
    timeout: float,
    no_cache: bool,
    overrides: dict[str, str],
    only: tuple[str, ...],
    repair: float | None,
    unused: bool,
    tighten: bool,
    experiments: bool,
) -> None:
    """Check as `check` does, and write a report with a derivation of each step.

    Best constants and experiments are slow. Once found, they go into later reports of the same
    files. After an input error, no report is written.
    """
    settings, advice = (
        Settings(timeout, jobs, cache=not no_cache),
        options.advice(repair, unused, False),
    )
    request, status = Request(paths, overrides, only, settings, advice), StatusLine()
    order = Order(
        paths or [*PAPERS], output, settings, only, title, repair, unused, tighten, experiments
    )

    def doing(task: str) -> None:
        status.show(paint(task))

    try:
        check_output(output)
        run = context.with_resource(request.start())
        documents = request.read(run)
        if errors_of(documents):
            context.exit(BAD_INPUT)
        check_output(output, documents)
        with Progress(list_lemmas=False) as progress:
            results = run.finish(documents, overrides, progress)
        save(results, order, doing)
    except (CannotWrite, UnknownName) as error:
        raise click.UsageError(str(error)) from None
    except OSError as error:
        status.clear()
        complain(f"cannot write {output}: {error.strerror or error}")
        context.exit(BAD_INPUT)
    finally:
        status.clear()
    say(paint(f"wrote {output}"))
    context.exit(results.exit_status)
