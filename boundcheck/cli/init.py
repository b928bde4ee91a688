"""`boundcheck init`."""

from pathlib import Path

import click

from boundcheck.cli.console import counted, paint, say
from boundcheck.language.diagnostics import Span, error
from boundcheck.language.latex.starter import start_from


@click.command("init")
@click.argument("paper", type=click.Path(path_type=Path))
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="The file to write, which must be new. By default, PAPER with the ending .bound.",
)
def command(paper: Path, output: Path | None) -> None:
    """Write a starting .bound file from the displays of a LaTeX paper.

    The ranges of the symbols are left for you to fill in. The paper is never changed, and no file
    is overwritten.
    """
    starter = start_from(paper)
    if not starter.lemmas and not starter.left_out:
        raise error(Span(str(paper)), "this file has no displayed formulas", "give the main file")
    target = output or paper.with_suffix(".bound")
    try:
        with target.open("x", encoding="utf-8") as file:
            file.write(starter.text)
    except OSError as fault:
        message = f"cannot write {target}: {fault.strerror}"
        raise error(Span(str(target)), message, "name a new file with --output") from None
    left_out = f", and {starter.left_out:,} left out in comments" if starter.left_out else ""
    say(paint(f"wrote {target}: {counted(starter.lemmas, 'lemma')}{left_out}"))
    say(paint(f"fill in the `assume` lines, and then run: boundcheck check {target}"))
