"""`boundcheck check`."""

import time

import click

from boundcheck.cli import options
from boundcheck.cli.console import say_json
from boundcheck.cli.progress import Progress
from boundcheck.cli.request import Request
from boundcheck.cli.summary import print_summary
from boundcheck.run.settings import Settings
from boundcheck.run.sources import UnknownName


@click.command("check")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@options.as_json
@options.jobs
@options.timeout
@options.no_cache
@options.overrides
@click.option(
    "--only",
    multiple=True,
    metavar="LEMMA",
    help="Check this lemma alone, and those that it uses. May be repeated.",
)
@options.examples
@options.repair
@options.unused
@click.option("--watch", is_flag=True, help="Check again whenever a file is saved.")
@click.pass_context
def command(
    context: click.Context,
    paths: tuple[str, ...],
    as_json: bool,
    jobs: int | None,
    timeout: float,
    no_cache: bool,
    overrides: dict[str, str],
    only: tuple[str, ...],
    examples: int,
    repair: float | None,
    unused: bool,
    watch: bool,
) -> None:
    """Check the lemmas in .bound, .tex and .smt2 files, or in folders of them.

    The names zhang-chaudhuri and wang-zhou stand for the bundled papers. With no PATH, both are
    checked.
    """
    started = time.perf_counter()
    settings = Settings(timeout, jobs, examples, cache=not no_cache)
    request = Request(paths, overrides, only, settings, options.advice(repair, unused, as_json))
    try:
        if watch:
            from boundcheck.cli.watch import keep_checking

            keep_checking(request, as_json)
        run = context.with_resource(request.start())
        documents = request.read(run)
    except UnknownName as error:
        raise click.UsageError(str(error)) from None
    with Progress(list_lemmas=not as_json) as progress:
        results = request.advise(run.finish(documents, overrides, progress), documents)
    if as_json:
        say_json(results.to_json())
    elif results.checked or results.skipped_displays:
        print_summary(results, time.perf_counter() - started)
    context.exit(results.exit_status)
