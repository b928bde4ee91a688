"""What the author of an experiment writes."""

import math
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from numpy.random import Generator

    from boundcheck.run.definitions import Definitions


class ExperimentError(ValueError):
    """An experiment cannot be run as asked, for instance because a sample size would overflow."""


@dataclass(frozen=True)
class Claim:
    """With probability at least 1 - `delta`, all of a trial's measurements keep to their bounds."""

    name: str
    statement: str
    _: KW_ONLY
    delta: float = 0.0
    at_least: bool = False  # the bounds are lower bounds
    tolerance: float = 0.0  # absolute, for rounding errors

    def __post_init__(self) -> None:
        if not 0 <= self.delta < 1:
            raise ExperimentError(f"{self.name}: delta must be in [0, 1), not {self.delta}")


class Style(StrEnum):
    """How the measurements on a pair of axes are drawn."""

    RANGE = "range"  # at each x, the median and the extremes
    SCATTER = "scatter"  # one mark each
    RATE = "rate"  # at each x, the share that break their bounds, against delta


@dataclass(frozen=True)
class Axes:
    """A panel of an experiment's figure."""

    title: str
    x_label: str
    y_label: str
    _: KW_ONLY
    log_x: bool = False
    log_y: bool = False
    style: Style = Style.RANGE
    y_range: tuple[float, float] | None = None  # values outside it are drawn at its ends


@dataclass(frozen=True, slots=True)
class Measurement:
    """A value to plot at `x` and, if it has a claim, to hold against a bound.

    `unmet` names a hypothesis of the claim that does not hold here. The value is then plotted,
    but cannot count against the claim.
    """

    axes: Axes
    x: float
    value: float
    bound: float | None = None
    claim: Claim | None = None
    unmet: str = ""

    def __post_init__(self) -> None:
        if (self.claim is None) != (self.bound is None):
            raise ExperimentError(f"{self.axes.title}: give both a bound and a claim, or neither")
        # NaN compares false with everything, so it would pass for a bound that held.
        for part, number in (("x", self.x), ("value", self.value), ("bound", self.bound)):
            if number is not None and not math.isfinite(number):
                raise ExperimentError(f"{self.axes.title}: the {part} is {number}")

    @property
    def beyond_bound(self) -> bool:
        if self.claim is None or self.bound is None:
            return False
        excess = self.bound - self.value if self.claim.at_least else self.value - self.bound
        return bool(excess > self.claim.tolerance)


@dataclass(frozen=True)
class Trial:
    """What one trial is given: its only source of chance, the formulas, and the scale factor."""

    rng: "Generator"
    paper: "Definitions"
    scale: float = 1.0


@dataclass(frozen=True)
class Case:
    """A setting in which independent trials are run. Cases of one `series` share a curve."""

    label: str
    measure: Callable[[Trial], Iterable[Measurement]]
    trials: int = 100
    series: str = ""

    def __post_init__(self) -> None:
        if self.trials < 1:
            raise ExperimentError(f"{self.label}: a case needs at least one trial")


@dataclass(frozen=True)
class Control:
    """A planted fault, which the experiment must report as a violation.

    It may have cases of its own, a factor on the scale, and other values for constants.
    """

    fault: str
    cases: Sequence[Case] = ()
    _: KW_ONLY
    scale: float = 1.0
    set: Mapping[str, float | str] = field(default_factory=dict)


@dataclass(frozen=True)
class Experiment:
    """Cases that test some claims. `paper` is whatever `boundcheck.load` takes."""

    name: str
    title: str
    paper: str | os.PathLike[str]
    cases: Sequence[Case]
    control: Control

    def __post_init__(self) -> None:
        # The name is typed as an argument, and names a file of plots.
        if not re.fullmatch(r"\w[\w-]*", self.name) or self.name == "all":
            raise ExperimentError(
                f"{self.name!r} cannot name an experiment: use letters, digits and hyphens, "
                "and not `all`"
            )
        if not self.cases:
            raise ExperimentError(f"{self.name} has no cases")
        for cases in (self.cases, self.control.cases):
            if len({case.label for case in cases}) < len(cases):
                raise ExperimentError(f"two cases of {self.name} have the same label")
