"""`boundcheck export`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from boundcheck.cli import options
from boundcheck.cli.console import complain, counted, paint, say
from boundcheck.cli.progress import Progress
from boundcheck.cli.request import Request
from boundcheck.export.archive import Archive
from boundcheck.export.folder import require_free, write_folder
from boundcheck.language.document import Document
from boundcheck.run.results import BAD_INPUT, Results
from boundcheck.run.settings import Advice, Settings
from boundcheck.run.sources import UnknownName, errors_of


@click.command("export")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--to", "target", required=True, type=click.Choice(["certificates", "smt2", "coq"]))
@click.option(
    "--output",
    "-o",
    required=True,
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The folder to write. An earlier export there is replaced, and nothing else is.",
)
@click.option(
    "--only", multiple=True, metavar="LEMMA", help="Export this lemma, and those it uses."
)
@options.overrides
@options.jobs
@options.timeout
@options.no_cache
@click.pass_context
def command(
    context: click.Context,
    paths: tuple[str, ...],
    target: str,
    output: Path,
    only: tuple[str, ...],
    overrides: dict[str, str],
    jobs: int | None,
    timeout: float,
    no_cache: bool,
) -> None:
    """Check lemmas, and write evidence that others can confirm with no search.

    Certificates are for `boundcheck replay`, smt2 for any SMT solver, and coq for the Coq proof
    assistant. The exit status is that of `boundcheck check`.
    """
    require_free(output)
    request = Request(paths, overrides, only, Settings(timeout, jobs, cache=not no_cache), Advice())
    try:
        documents = request.read()
    except UnknownName as error:
        raise click.UsageError(str(error)) from None
    if errors_of(documents):
        context.exit(BAD_INPUT)
    archive = Archive(documents, overrides, only) if target == "certificates" else None
    with Progress(list_lemmas=False) as progress:
        results = request.check(documents, progress)
    files: Mapping[str, str]
    if archive is not None:
        files = archive.files(results)
        summary = f"{counted(len(results.steps), 'step')}, with the full text of their sources"
    else:
        files, summary = _smt2(results) if target == "smt2" else _coq(results, documents)
    write_folder(output, files)
    say(paint(f"wrote {output}: {summary}"))
    if problems := sum(not step.ok for step in results.steps):
        complain(f"{counted(problems, 'step')} not as expected: see `boundcheck check`")
    context.exit(results.exit_status)


def _smt2(results: Results) -> tuple[Mapping[str, str], str]:
    from boundcheck.export.smtlib import queries

    files = queries(results)
    return files, f"{counted(len(files), 'query', 'queries')}, to which the answer is unsat"


def _coq(results: Results, documents: Sequence[Document]) -> tuple[Mapping[str, str], str]:
    from boundcheck.export.coq.project import LISTING, project

    made = project(results, documents)
    return made.files, f"{made.summary}; {LISTING} lists them"
