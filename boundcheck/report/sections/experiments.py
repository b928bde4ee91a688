"""The experiments that belong to the input, with their plots."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any, Final

from boundcheck.language.document import Document
from boundcheck.report.figures.chart import Curve, chart
from boundcheck.report.memory import Memory
from boundcheck.report.model import (
    Block,
    Code,
    Drawing,
    Entry,
    Figure,
    Mark,
    Paragraph,
    Table,
    Text,
    Tone,
)
from boundcheck.run.settings import Settings
from boundcheck.run.sources import locate

_TONES: Final = {"violated": Tone.BAD, "consistent": Tone.GOOD, "hypotheses not met": Tone.DOUBT}
_SERIES: Final = (Tone.TRUST, Tone.BAD, Tone.GOOD, Tone.ERRATUM, Tone.DOUBT)
_SHOWN: Final = {"range": "Medians", "rate": "Shares of trials", "scatter": "Single trials"}


def experiments(
    paths: Sequence[str | os.PathLike[str]],
    documents: Sequence[Document],
    overrides: Mapping[str, str],
    settings: Settings,
    run: bool,
    doing: Callable[[str], None],
) -> Iterator[Block]:
    """They are run only if asked. Otherwise an earlier run on the same definitions is shown."""
    memory = Memory(settings.cache)
    entries: list[Entry] = []
    for place in dict.fromkeys(locate(path).resolve() for path in paths):
        own = [each for each in documents if Path(each.path).resolve().is_relative_to(place)]
        values = {n: d.value for each in own for n, d in (*each.consts.items(), *each.defs.items())}
        question = "experiments", str(place), values
        if run:
            changed = {name: value for name, value in overrides.items() if name in values}
            stored = json.loads(json.dumps(list(_run(place, changed, settings, doing))))
            memory.keep(question, stored)
            entries += _entries(stored)
        else:
            entries += memory.recall(question, _entries) or []
    if entries:
        yield Paragraph(("A run that is consistent with a bound is evidence, and never a proof.",))
    elif run:
        yield Paragraph(("No experiment is registered for these files.",))
    yield from entries


def _run(
    place: Path, overrides: Mapping[str, str], settings: Settings, doing: Callable[[str], None]
) -> Iterator[dict[str, Any]]:
    from boundcheck.experiments import registered, run

    for experiment in registered().values():
        if locate(experiment.paper).resolve().is_relative_to(place):
            doing(f"running {experiment.name}")
            yield run(experiment, set=overrides, jobs=settings.jobs).to_json()


def _entries(results: list[dict[str, Any]]) -> list[Entry]:
    return [_entry(result) for result in results]


def _mark(outcome: str) -> Mark:
    return Mark(outcome, _TONES[outcome])


def _entry(result: dict[str, Any]) -> Entry:
    claims: dict[str, list[dict[str, Any]]] = {}
    for check in result["checks"]:
        claims.setdefault("{name}: {statement}".format(**check["claim"]), []).append(check)
    rows: list[list[Text]] = []
    for claim, checks in claims.items():
        outcome = min((check["outcome"] for check in checks), key=list(_TONES).index)
        failures, tested = (sum(check[key] for check in checks) for key in ("failures", "tested"))
        rows.append([(claim,), (f"{failures:,} of {tested:,}",), (_mark(outcome),)])
    blocks: list[Block] = [Table("prl", ("bound", "failed", "outcome"), rows)]
    for plot in result["plots"]:
        axes = plot["axes"]
        caption = f"{axes['title'].rstrip('.')}. {_SHOWN[axes['style']]}."
        if axes["y_range"]:
            caption += " Clipped to [{:g}, {:g}].".format(*axes["y_range"])
        if not all(point["met"] for each in plot["series"] for point in each["points"]):
            caption += " At a hollow point the hypotheses were not met."
        blocks.append(Figure([_drawing(plot)], (caption,)))
    source = (Code(f"boundcheck experiment {result['name']} --seed {result['seed']}"),)
    anchor = "x-" + "".join(c if c.isascii() and c.isalnum() else "-" for c in result["name"])
    return Entry(str(result["title"]), anchor, _mark(result["outcome"]), source, blocks)


def _drawing(plot: dict[str, Any]) -> Drawing:
    axes, curves = plot["axes"], []
    low, high = axes["y_range"] or (float("-inf"), float("inf"))
    joined = axes["style"] != "scatter"
    bounds = [
        [(p["x"], p["bound"]) for p in each["points"] if p["bound"] is not None]
        for each in plot["series"]
    ]
    pooled = sorted({point for bound in bounds for point in bound})
    shared = len(pooled) == len(dict(pooled))
    for number, (each, bound, tone) in enumerate(zip(plot["series"], bounds, cycle(_SERIES))):
        points = [(p["x"], min(max(p["y"], low), high)) for p in each["points"]]
        unmet = [point for point, p in zip(points, each["points"], strict=True) if not p["met"]]
        points = points if joined else [point for point in points if point not in unmet]
        radius = (1.6 if joined else 1.0) + 0.9 * (number // len(_SERIES))
        curves += [
            Curve(points, tone, each["label"], joined, dots=radius),
            Curve(unmet, tone, joined=False, dots=radius, hollow=True),
            Curve([] if shared else bound, tone, dashed=True, dots=0.8 * (len(bound) == 1)),
        ]
    if pooled:
        curves.append(
            Curve(pooled if shared else [], label="bound", dashed=True, dots=len(pooled) == 1)
        )
    return chart(curves, axes["x_label"], axes["y_label"], (axes["log_x"], axes["log_y"]), 120)
