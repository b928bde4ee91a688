"""Plots as plain data, which any renderer can draw."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Final

from boundcheck.experiments.design import Axes, Measurement, Style
from boundcheck.experiments.outcomes import CONFIDENCE, clopper_pearson

_MOST_MARKS: Final = 300  # of a scatter's series, besides those that violate a claim


@dataclass(frozen=True)
class Point:
    """A value `y` in a range from `low` to `high`. If not `met`, a hypothesis failed there."""

    x: float
    y: float
    low: float
    high: float
    bound: float | None
    met: bool


@dataclass(frozen=True)
class Series:
    label: str
    points: tuple[Point, ...]


@dataclass(frozen=True)
class Plot:
    axes: Axes
    series: tuple[Series, ...]


def plots_of(labelled: Iterable[tuple[str, Measurement]]) -> tuple[Plot, ...]:
    """A plot for each pair of axes, from measurements and the labels of their series."""
    panels: dict[Axes, dict[str, list[Measurement]]] = defaultdict(lambda: defaultdict(list))
    for label, measurement in labelled:
        panels[measurement.axes][label].append(measurement)
    return tuple(
        Plot(axes, tuple(Series(label, _points(axes, own)) for label, own in panel.items()))
        for axes, panel in panels.items()
    )


def _points(axes: Axes, measurements: Sequence[Measurement]) -> tuple[Point, ...]:
    groups: Iterable[Sequence[Measurement]]
    if axes.style is Style.SCATTER:
        groups = [[each] for each in _thinned(measurements)]
    else:
        at_x = defaultdict(list)
        for each in measurements:
            at_x[each.x].append(each)
        groups = at_x.values()
    summarise = _rate if axes.style is Style.RATE else _range
    return tuple(sorted(map(summarise, groups), key=lambda point: point.x))


def _thinned(measurements: Sequence[Measurement]) -> list[Measurement]:
    """Evenly spaced ones. Violations are thinned apart, so that a rare one is not lost."""
    violations = [each for each in measurements if each.beyond_bound and not each.unmet]
    others = [each for each in measurements if each.unmet or not each.beyond_bound]
    return [each for kind in (violations, others) for each in kind[:: len(kind) // _MOST_MARKS + 1]]


def _range(group: Sequence[Measurement]) -> Point:
    values = [float(each.value) for each in group]
    bounds = [float(each.bound) for each in group if each.bound is not None]
    bound = median(bounds) if bounds else None
    return Point(float(group[0].x), median(values), min(values), max(values), bound, _met(group))


def _rate(group: Sequence[Measurement]) -> Point:
    failures, claim = sum(each.beyond_bound for each in group), group[0].claim
    low, high = clopper_pearson(failures, len(group), CONFIDENCE)
    delta = claim.delta if claim else None
    return Point(float(group[0].x), failures / len(group), low, high, delta, _met(group))


def _met(group: Sequence[Measurement]) -> bool:
    return any(not each.unmet for each in group)
