"""`boundcheck prove`."""

import click

from boundcheck.analysis import advise
from boundcheck.cli import options
from boundcheck.cli.console import paint, say, say_json
from boundcheck.cli.progress import Progress
from boundcheck.cli.summary import badge, print_evidence
from boundcheck.language import read_claim
from boundcheck.logic.printing import show
from boundcheck.logic.terms import Sort
from boundcheck.run.explain import outcome
from boundcheck.run.results import LemmaResult
from boundcheck.run.schedule import check_documents
from boundcheck.run.settings import Settings


@click.command("prove", context_settings=options.FORMULA_ARGUMENT)
@click.argument("claim")
@click.option("--assume", multiple=True, metavar="FORMULA", help="A hypothesis. May be repeated.")
@click.option(
    "--int",
    "integers",
    multiple=True,
    metavar="NAME",
    help="A variable that is an integer; the others are real. May be repeated.",
)
@options.as_json
@options.timeout
@options.no_cache
@options.examples
@options.repair
@options.unused
@click.pass_context
def command(
    context: click.Context,
    claim: str,
    assume: tuple[str, ...],
    integers: tuple[str, ...],
    as_json: bool,
    timeout: float,
    no_cache: bool,
    examples: int,
    repair: float | None,
    unused: bool,
) -> None:
    """Prove or refute one claim.

    \b
    boundcheck prove "ln(x) <= x - 1" --assume "x > 0"
    """
    advice = options.advice(repair, unused, as_json)
    document = read_claim(claim, assume, integers)
    with Progress(list_lemmas=False) as progress:
        settings = Settings(timeout, examples=examples, cache=not no_cache)
        results = check_documents([document], settings, observer=progress)
        results = advise(results, [document], settings, advice)
    if as_json:
        say_json(results.to_json())
    else:
        _print_claim(results.lemmas[0])
    context.exit(results.exit_status)


def _print_claim(result: LemmaResult) -> None:
    """Show the formulas as they were read, which is how a misreading gets noticed."""
    given = [show(premise.formula) for premise in result.steps[0].step.premises]
    given += [f"{each.name} an integer" for each in result.lemma.variables if each.sort is Sort.INT]
    if given:
        say(badge("given"), paint(", ".join(given)))
    for step in result.steps:
        say(badge(outcome(step)), paint(show(step.decisive.obligation.goal.claim), bold=True))
        print_evidence(step)
        if step.ok and step.examples is not None and step.examples.met:
            say(badge(""), f"cross-checked on {step.examples.met:,} examples")
    for premise in result.unused or ():
        say(badge("unused"), paint(show(premise.formula)))
