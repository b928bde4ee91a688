"""From a run's results to the report's model."""

import os
import platform
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import PurePath
from typing import Final

from boundcheck import __version__
from boundcheck.analysis import advise
from boundcheck.report.catalogue import Catalogue
from boundcheck.report.derivation.writing import MOST_LINES
from boundcheck.report.lemmas import Exposition, expound
from boundcheck.report.model import (
    Block,
    Code,
    Heading,
    Link,
    Paragraph,
    Report,
    Section,
    counted,
    series,
)
from boundcheck.report.repairs import with_repairs
from boundcheck.report.sections import findings, verdicts
from boundcheck.report.sections.constants import constants
from boundcheck.report.sections.dependencies import dependencies
from boundcheck.report.sections.experiments import experiments
from boundcheck.run.results import Results
from boundcheck.run.settings import DEFAULT_TIMEOUT, Advice, Settings

_HOW_TO_READ: Final = (
    "Under each proved step is the gist of the certificate that the kernel accepted. Numbers cite "
    "the lemma’s own lines, and letters cite lines of the derivation. A product of inequalities "
    "multiplies the differences of their sides. The kernel also checked what goes unsaid: that "
    "every term is defined, the signs of multipliers and dropped terms, and each rearrangement."
)


@dataclass(frozen=True, slots=True)
class Order:
    """What was asked for. `repair` is in seconds for each false step."""

    paths: Sequence[str | os.PathLike[str]]
    output: str | os.PathLike[str]
    settings: Settings
    only: Sequence[str] = ()
    title: str = ""
    repair: float | None = None
    unused: bool = False
    tighten: bool = False
    experiments: bool = False


def compose(
    results: Results,
    order: Order,
    doing: Callable[[str], None] = lambda task: None,
) -> Report:
    """`doing` hears of each slow search as it starts."""
    settings, overrides, documents = order.settings, results.overrides, results.documents
    doing("looking for repairs")
    results = with_repairs(results, documents, settings, order.repair)
    results = advise(results, documents, settings, Advice(unused=order.unused))
    doing("writing the derivations")
    catalogue = Catalogue(results.checked, documents)
    lemmas = expound(results.checked, catalogue, settings)
    runs = experiments(order.paths, documents, overrides, settings, order.experiments, doing)
    parts: list[tuple[str, str, Iterable[Block]]] = [
        ("Verdicts", "verdicts", verdicts.verdicts(results, catalogue)),
        ("Failures and errata", "failures", findings.failures(lemmas, catalogue)),
        ("Unknown steps", "unknown", findings.unknowns(lemmas, catalogue)),
        ("Taken on trust", "trust", findings.trust(lemmas, results, catalogue)),
        ("Dependencies", "dependencies", dependencies(catalogue)),
        ("Lemmas", "lemmas", _entries(lemmas, catalogue)),
        ("Constants", "constants", constants(documents, overrides, settings, order.tighten, doing)),
        ("Experiments", "experiments", runs),
        ("Reproducing", "reproducing", _colophon(results, order, lemmas)),
    ]
    sections = [Section(title, anchor, list(blocks)) for title, anchor, blocks in parts]
    names = ", ".join(PurePath(os.path.realpath(path)).name for path in order.paths)
    return Report(order.title or f"Checked steps of {names}", [s for s in sections if s.blocks])


def _entries(lemmas: Sequence[Exposition], catalogue: Catalogue) -> Iterator[Block]:
    yield Paragraph((_HOW_TO_READ,), aside=True)
    entries = {entry.anchor: entry for entry in map(Exposition.entry, lemmas)}
    links = {file: Link(file, catalogue.file_anchor(file)) for file in catalogue.by_file}
    if has_headings := len(links) > 1:
        yield Paragraph(
            ("The files are ", *series((link,) for link in links.values()), "."), aside=True
        )
    for file, results in catalogue.by_file.items():
        if has_headings:
            yield Heading(file, links[file].anchor)
        yield from (entries[catalogue.anchor(each)] for each in results)


def _colophon(results: Results, order: Order, lemmas: Sequence[Exposition]) -> Iterator[Block]:
    words = ["boundcheck", "report", *map(_portable, order.paths), "-o", _portable(order.output)]
    words += [word for pair in results.overrides.items() for word in ("--set", "=".join(pair))]
    words += [word for name in order.only for word in ("--only", name)]
    options = {
        "--title": order.title,
        "--timeout": f"{order.settings.timeout:g}" * (order.settings.timeout != DEFAULT_TIMEOUT),
        "--repair": "" if order.repair is None else f"{order.repair:g}",
    }
    words += [word for pair in options.items() if pair[1] for word in pair]
    words += [f"--{flag}" for flag in ("unused", "tighten", "experiments") if getattr(order, flag)]
    yield Paragraph((Code(shlex.join(words)),))
    libraries = ", ".join(f"{name} {version(name)}" for name in ("python-flint", "z3-solver"))
    yield Paragraph(
        (f"boundcheck {__version__}, Python {platform.python_version()}, {libraries}.",)
    )
    if derivations := [each for lemma in lemmas for each in lemma.derivations]:
        short = sum(each.is_short for each in derivations)
        yield Paragraph(
            (
                f"{short:,} of {counted(len(derivations), 'derivation')} name their facts in at "
                f"most {MOST_LINES} lines, with no solver or subdivision behind them.",
            )
        )


def _portable(path: str | os.PathLike[str]) -> str:
    """A report is passed on, and should not show where its author keeps things."""
    pure = PurePath(path)
    return pure.name if pure.is_absolute() else pure.as_posix()
