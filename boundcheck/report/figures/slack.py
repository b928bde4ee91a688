"""A plot of how much room a comparison has, along one variable. It is drawn in floating point."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Final

import numpy as np

from boundcheck.goals.obligations import Point
from boundcheck.goals.verdicts import Proved, Refuted, Unknown
from boundcheck.language.document import Kind
from boundcheck.logic.binders import is_scalar
from boundcheck.logic.terms import Op, Sort, Term, subterms, variables_of
from boundcheck.report.figures.chart import Curve, chart
from boundcheck.report.model import Drawing, Tone
from boundcheck.run.results import StepResult
from boundcheck.search.refute.floats import Array, Batch

_SAMPLES: Final = 81
_REACH: Final = 30.0  # the factor by which a variable moves each way
_LEAST_POINTS: Final = 4
_TIGHT: Final = 0.005  # the slack, as a share of the larger side
_ROOMY: Final = 0.05
_CURVED: Final = frozenset({Op.LN, Op.LOG2, Op.EXP, Op.POW, Op.SQRT})


@dataclass(frozen=True, slots=True)
class SlackPlot:
    """The variables other than `name` stay at `point`."""

    drawing: Drawing
    name: Term
    point: Point


@dataclass(frozen=True, slots=True)
class _Sweep:
    name: Term
    places: Array
    slack: Array  # NaN where a premise fails
    size: Array

    @property
    def usable(self) -> int:
        return int(np.isfinite(self.slack).sum())

    @property
    def shares(self) -> Array:
        return np.asarray((self.slack / (self.size + 1e-300))[np.isfinite(self.slack)])


def slack_plot(step: StepResult) -> SlackPlot | None:
    """For a step that is refuted, unknown with a tightest point, or proved and all but tight."""
    goal, evidence = step.decisive.obligation.goal, step.decisive.evidence
    premises, claim = list(goal.premises), goal.claim
    while claim.op is Op.IMPLIES:
        premises, claim = [*premises, claim.args[0]], claim.args[1]
    match evidence:
        case Refuted(point, _, None):
            pass
        case Unknown(tightest=point) if point is not None:
            pass
        case Proved(_, instance) if step.kind == Kind.SHOW and _is_curved(claim):
            point = instance.point
        case _:
            return None
    is_inequality = claim.op in (Op.LT, Op.LE, Op.GE, Op.GT)
    if not (is_inequality and all(map(is_scalar, [claim, *premises, *point.values()]))):
        return None
    with np.errstate(all="ignore"):
        values = {name: float(Batch({}).value(value)) for name, value in point.items()}
        if not (claim.free <= values.keys() and np.isfinite([*values.values()]).all()):
            return None
        names = [name for name in variables_of(claim) if name.sort is not Sort.BOOL]
        wide = {name: _around(name, values[name]) for name in names}
        sweeps = [s for s in _sweeps(premises, claim, values, wide) if s.usable >= _LEAST_POINTS]
        if isinstance(evidence, Proved):
            sweeps = [s for s in sweeps if s.shares.min() < _TIGHT and s.shares.max() > _ROOMY]
        if not (sweeps := [s for s in sweeps if np.ptp(s.shares) > 1e-9]):
            return None
        best = max(sweeps, key=lambda s: (s.shares.min() < 0 < s.shares.max(), s.usable))
        name, here = best.name, values[best.name]
        (close,) = _sweeps(premises, claim, values, {name: _refined(best, here)})
    marked = None if isinstance(evidence, Proved) else here
    others = {other: value for other, value in point.items() if other is not name}
    return SlackPlot(_draw(close, marked, isinstance(evidence, Refuted)), name, others)


def _is_curved(claim: Term) -> bool:
    return any(part.op in _CURVED and part.free for part in subterms(claim))


def _around(name: Term, value: float) -> Array:
    places = (
        value * np.geomspace(1 / _REACH, _REACH, _SAMPLES)
        if value
        else np.linspace(-2, 2, _SAMPLES)
    )
    return np.unique(np.rint(places * (1 if value else 10)) if name.sort is Sort.INT else places)


def _refined(sweep: _Sweep, here: float) -> Array:
    """More places, over the stretch where the premises hold and the plot has something to show."""
    usable = np.isfinite(sweep.slack)
    failing = usable & (sweep.slack < 0)
    if failing.any() and not failing[usable].all():
        # Far from the boundary, a large slack would flatten the part that matters.
        near = np.abs(sweep.slack) <= 6 * np.abs(sweep.slack[np.abs(sweep.places - here).argmin()])
        crossing = np.flatnonzero(np.diff(failing[usable]))
        edge = np.isin(sweep.places, sweep.places[usable][[*crossing, *(crossing + 1)]])
        usable &= near | edge
    low, high = min(here, sweep.places[usable].min()), max(here, sweep.places[usable].max())
    places = np.append((np.geomspace if low > 0 else np.linspace)(low, high, _SAMPLES), here)
    return np.unique(np.rint(places) if sweep.name.sort is Sort.INT else places)


def _sweeps(
    premises: Sequence[Term], claim: Term, values: dict[Term, float], ranges: dict[Term, Array]
) -> Iterator[_Sweep]:
    """One batch holds them all, end to end."""
    if not ranges:
        return
    batch = Batch(
        {
            name: np.concatenate(
                [p if moved is name else np.full(len(p), value) for moved, p in ranges.items()]
            )
            for name, value in values.items()
        }
    )
    small, large = map(batch.value, claim.args[:: 1 if claim.op in (Op.LT, Op.LE) else -1])
    slack, size = large - small, np.maximum(np.abs(large), np.abs(small))
    for premise in premises:
        slack = np.where(batch.margin(premise) > 0, slack, np.nan)
    slack = np.where(np.abs(slack) < 1e-12 * size, 0, np.where(size < 1e300, slack, np.nan))
    start = 0
    for name, places in ranges.items():
        part = slice(start, start := start + len(places))
        yield _Sweep(name, places, slack[part], size[part])


def _draw(sweep: _Sweep, marked: float | None, is_witness: bool) -> Drawing:
    pairs = [(float(x), float(y)) for x, y in zip(sweep.places, sweep.slack, strict=True)]
    runs = [list(run) for finite, run in groupby(pairs, lambda p: np.isfinite(p[1])) if finite]
    zero = Curve([(pairs[0][0], 0), (pairs[-1][0], 0)], Tone.FAINT, dashed=True)
    dots = 1.2 if sweep.name.sort is Sort.INT and len(pairs) < _SAMPLES / 2 else 0
    curves = [zero, *(Curve(run, dots=dots) for run in runs)]
    at = [pair for pair in pairs if pair[0] == marked]
    curves.append(Curve(at, Tone.BAD if is_witness else Tone.DOUBT, joined=False, dots=2.6))
    return chart(curves, sweep.name.name, "slack", logarithmic=(True, False), height=62)
