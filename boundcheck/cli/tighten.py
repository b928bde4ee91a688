"""`boundcheck tighten`."""

from collections.abc import Iterator

import click

from boundcheck.analysis.best import FORMAT, BestValue, Limit
from boundcheck.analysis.tighten import Precision, Tightener
from boundcheck.analysis.values import size, spell
from boundcheck.cli import options
from boundcheck.cli.console import StatusLine, counted, paint, say, say_json
from boundcheck.cli.summary import badge, print_premise
from boundcheck.goals.steps import Step
from boundcheck.goals.verdicts import Verdict
from boundcheck.logic.terms import Op, Term
from boundcheck.run.results import ALL_AS_EXPECTED, SOMETHING_UNKNOWN, SOMETHING_WRONG, assignments
from boundcheck.run.settings import DEFAULT_TOLERANCE, Settings
from boundcheck.run.sources import Sources, UnknownName


@click.command("tighten")
@click.argument("path")
@click.argument("name", required=False)
@options.as_json
@click.option(
    "--tolerance",
    type=float,
    default=DEFAULT_TOLERANCE,
    metavar="SHARE",
    help=f"The relative width of the bracket.  [default: {DEFAULT_TOLERANCE:g}]",
)
@click.option("--int", "integer", is_flag=True, help="Try integers only.")
@options.jobs
@options.timeout
@options.no_cache
@options.overrides
@click.pass_context
def command(
    context: click.Context,
    path: str,
    name: str | None,
    as_json: bool,
    tolerance: float,
    integer: bool,
    jobs: int | None,
    timeout: float,
    no_cache: bool,
    overrides: dict[str, str],
) -> None:
    """Find the best value of the `const` NAME, between a proved value and a refuted one.

    With no NAME, list the slack of every constant.
    """
    try:
        precision = Precision(tolerance, integer)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--tolerance") from None
    try:
        tightener = Tightener(
            Sources([path]), overrides, Settings(timeout, jobs, cache=not no_cache)
        )
        names = tightener.names if name is None else [name]
        if not names:
            raise click.UsageError("there is no constant to vary; name one, as in `const c = 8`")
        found: list[BestValue] = []
        for best in _search(tightener, names, precision):
            if not as_json and name is None:
                _print_row(best, max(map(len, ["constant", *names])), first=not found)
            found.append(best)
    except UnknownName as error:
        raise click.UsageError(str(error)) from None
    if as_json:
        each = [best.to_json() for best in found]
        say_json({"format": FORMAT, "constants": each} if name is None else each[0])
    elif name is not None:
        _print_best(found[0])
    statuses = {best.exit_status for best in found}
    context.exit(min(statuses & {SOMETHING_WRONG, SOMETHING_UNKNOWN}, default=ALL_AS_EXPECTED))


def _search(tightener: Tightener, names: list[str], precision: Precision) -> Iterator[BestValue]:
    status = StatusLine()
    for name in names:
        status.show(paint(f"varying {name}"))
        try:
            best = tightener.best(name, precision)
        finally:
            status.clear()
        yield best


def _print_best(best: BestValue) -> None:
    say(paint(f"{best.name} = {spell(best.current)}", bold=True), paint(f": {_outlook(best)}"))
    if best.value is not None and best.steps:
        exact = ", which looks exact" if best.exact else ""
        steps = counted(best.steps, "step")
        say(
            badge("proved"),
            paint(f"{best.name} = {_approximate(best.value)}{exact}"),
            paint(f"  ({steps})", dim=True),
        )
    for limit in best.obstacles or filter(None, [best.limit]):
        _print_limit(best.name, limit)
    if best.opposite is not None:
        say(paint("In the other direction:", bold=True))
        _print_limit(best.name, best.opposite)
    if best.elsewhere is not None:
        say(paint(f"Beyond a gap, it is also proved at {_approximate(best.elsewhere)}."))
    if best.unproved:
        say(paint("Not proved at some values that nothing refutes:", bold=True))
        for step in best.unproved:
            say(paint(f"  {_place(step)}: {step.statement}"))
    if best.altered:
        say(paint("Altered with it, but never made stronger:", bold=True))
        for premise in best.altered:
            print_premise(premise)


def _outlook(best: BestValue) -> str:
    if not best.steps:
        return "no step depends on it"
    if best.obstacles:
        return "no value that was tried works"
    if best.value is None:
        return "no value was proved"
    if best.direction is None:
        return "no value was found that fails"
    if best.current_fails:
        return f"it fails, and must {'rise' if size(best.value) > size(best.current) else 'fall'}"
    if size(best.value) == size(best.current):
        return "no better value was proved"
    slack = "" if best.slack is None else f" by a factor of {best.slack:.4g}"
    return f"it can {'rise' if size(best.value) > size(best.current) else 'fall'}{slack}"


def _print_limit(name: str, limit: Limit) -> None:
    word = "stronger" if limit.strengthens else str(limit.verdict)
    say(badge(word), paint(f"{name} = {_approximate(limit.value)}"))
    say(badge(""), paint(f"{_place(limit.step)}: {limit.step.statement}"))
    how = "undefined" if limit.verdict is Verdict.UNDEFINED else "false"
    where = f" at {assignments(limit.witness)}" if limit.witness else ""
    source = ", where the premise as written holds" if limit.strengthens else ""
    say(badge(""), paint(f"{how}{where}{source}"))


def _print_row(best: BestValue, width: int, first: bool) -> None:
    def row(name: str, *cells: str) -> str:
        return "  ".join([name.ljust(width), *(cell.ljust(9) for cell in cells)])

    if first:
        say(paint(row("constant", "value", "proved", "refuted", "slack", "limit"), bold=True))
    limit = best.limit
    refuted = "-" if limit is None or limit.strengthens else spell(limit.value)
    proved = "-" if best.value is None else spell(best.value)
    slack = "-" if best.slack is None else f"{best.slack:.4g}"
    if limit is None or best.obstacles:
        remark = _outlook(best)
    else:
        remark = f"{limit.step.id.lemma}, line {limit.step.span.line}"
        remark += f" ({limit.step.kind})" if limit.strengthens else ""
    say(paint(row(best.name, spell(best.current), proved, refuted, slack, remark)))


def _approximate(value: Term) -> str:
    return spell(value) if value.op is Op.NUMBER else f"{spell(value)} = {float(size(value)):.6g}"


def _place(step: Step) -> str:
    return f"{step.span.file}:{step.span.line}, in {step.id.lemma}"
