"""Options that several commands share."""

from collections.abc import Callable
from typing import Any, Final

import click

from boundcheck.run.settings import DEFAULT_TIMEOUT, Advice, Settings

# For a command whose argument is a formula, which may begin with a minus sign, as in -h < 0.
FORMULA_ARGUMENT: Final = {"ignore_unknown_options": True, "help_option_names": ["--help"]}
BRIEF_REPAIR = 1.0


def _check_timeout(context: click.Context, option: click.Parameter, seconds: float) -> float:
    try:
        return Settings(timeout=seconds).timeout
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def timeout_for(what: str, default: float) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.option(
        "--timeout",
        type=float,
        default=default,
        metavar="SECONDS",
        callback=_check_timeout,
        help=f"The time allowed for {what}.  [default: {default:g}]",
    )


def advice(repair: float | None, unused: bool, as_json: bool) -> Advice:
    """Unasked, a person gets a few quick repairs, and a program gets its answer at once."""
    if repair is None:
        return Advice(0 if as_json else BRIEF_REPAIR, unused, brief=True)
    try:
        return Advice(repair, unused)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--repair") from None


def _split_overrides(
    context: click.Context, option: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, str]:
    overrides: dict[str, str] = {}
    for pair in pairs:
        name, _, value = (part.strip() for part in pair.partition("="))
        if not name or not value:
            raise click.BadParameter(f"{pair!r} is not of the form NAME=VALUE")
        if overrides.setdefault(name, value) != value:
            raise click.BadParameter(f"{name} is given two values")
    return overrides


as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
timeout = timeout_for("a step", DEFAULT_TIMEOUT)
jobs = click.option(
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="Check N lemmas at a time.  [default: one for each core, at most 8]",
)
examples = click.option(
    "--examples",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Also test each proved step on N random examples, with a separate evaluator.",
)
repair = click.option(
    "--repair",
    type=float,
    metavar="SECONDS",
    help="Look this long for repairs of each false step, errata too.  "
    f"[default: {BRIEF_REPAIR:g} for the first few; 0 with --json]",
)
unused = click.option("--unused", is_flag=True, help="List the hypotheses that are not needed.")
no_cache = click.option("--no-cache", is_flag=True, help="Search for every proof afresh.")
overrides = click.option(
    "--set",
    "overrides",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_split_overrides,
    help="Give a `const` another value. May be repeated.",
)
