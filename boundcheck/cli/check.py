"""`boundcheck check`."""

import time

import click

from boundcheck.cli import options
from boundcheck.cli.console import complain, say_json
from boundcheck.cli.progress import Progress
from boundcheck.cli.summary import print_summary
from boundcheck.run.schedule import check_documents
from boundcheck.run.settings import Settings
from boundcheck.run.sources import UnknownName, errors_of, read_lemmas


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
) -> None:
    """Check the lemmas in .bound and .smt2 files, or in folders of them.

    The names zhang-chaudhuri and wang-zhou stand for the bundled papers. With no PATH, both are
    checked.
    """
    started = time.perf_counter()
    settings = Settings(timeout, jobs, examples, cache=not no_cache)
    try:
        documents = read_lemmas(paths, overrides, only)
    except UnknownName as error:
        raise click.UsageError(str(error)) from None
    for diagnostic in errors_of(documents):
        complain(str(diagnostic))
    with Progress(list_lemmas=not as_json) as progress:
        results = check_documents(
            documents, settings, only=only, overrides=overrides, observer=progress
        )
    if as_json:
        say_json(results.to_json())
    elif results.checked:
        print_summary(results, time.perf_counter() - started)
    context.exit(results.exit_status)
