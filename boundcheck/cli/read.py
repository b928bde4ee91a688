"""`boundcheck read`."""

import click

from boundcheck.cli import options
from boundcheck.cli.console import paint, say, say_json
from boundcheck.language import read_formula


@click.command("read", context_settings=options.FORMULA_ARGUMENT)
@click.argument("formula")
@options.as_json
def command(formula: str, as_json: bool) -> None:
    """Show how a formula is read, in ASCII and with every product written out."""
    reading = read_formula(formula)
    if as_json:
        say_json({"format": 1, "reads": reading.reads, "names": dict(reading.names)})
        return
    say(paint(reading.reads))
    for typed, name in reading.names.items():
        if typed != name:
            say(paint(f"  {name} stands for {typed}", dim=True))
