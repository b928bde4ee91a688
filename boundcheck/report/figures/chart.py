"""Small plots."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil, floor, isfinite, log10
from typing import Final, TypeAlias

from boundcheck.report.model import Dot, Drawing, Label, Shape, Stroke, Tone

Points: TypeAlias = Sequence[tuple[float, float]]

_WIDTH: Final = 300.0
_LEFT: Final = 38.0
_TOP: Final = 16.0
_MOST_TICKS: Final = 5
_LEGEND_ROW: Final = 11.0
_RAISED: Final = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_LONGEST_LABEL: Final = 68


@dataclass(frozen=True, slots=True)
class Curve:
    points: Points
    tone: Tone = Tone.PLAIN
    label: str = ""
    joined: bool = True
    dashed: bool = False
    dots: float = 0  # their radius
    hollow: bool = False


class _Axis:
    """A logarithmic one becomes linear if a value is not positive."""

    def __init__(
        self, values: Sequence[float], logarithmic: bool, start: float, end: float
    ) -> None:
        self._logarithmic = logarithmic and min(values) > 0 and max(values) > 10 * min(values)
        low, high = map(self._scaled, (min(values), max(values)))
        margin = 0.04 * (high - low) or 0.5 * abs(high) or 1
        self._low, self._high, self._start, self._end = low - margin, high + margin, start, end

    def _scaled(self, value: float) -> float:
        return log10(value) if self._logarithmic else value

    def place(self, value: float) -> float:
        share = (self._scaled(value) - self._low) / (self._high - self._low)
        return self._start + share * (self._end - self._start)

    def ticks(self) -> list[tuple[float, str]]:
        rough = (self._high - self._low) / _MOST_TICKS
        unit = 10.0 ** floor(log10(rough))
        step = next(unit * k for k in (1, 2, 5, 10) if unit * k >= rough * (1 - 1e-9))
        step = max(1, round(step)) if self._logarithmic else step
        places = [k * step for k in range(ceil(self._low / step), floor(self._high / step) + 1)]
        values = [10.0**place for place in places] if self._logarithmic else places
        if self._logarithmic and len(values) < 3:
            between = [v * k for v in values for k in (0.3, 1, 3)]
            values = sorted({v for v in between if self._low <= log10(v) <= self._high})
        return [(self.place(v), text) for text, v in {_numeral(v): v for v in values}.items()]


def _numeral(value: float) -> str:
    if value == 0 or 1e-3 <= abs(value) < 1e5:
        return f"{value:.6g}".replace("-", "−")
    digits, _, power = f"{value:.2e}".partition("e")
    digits = digits.rstrip("0").rstrip(".").replace("-", "−")
    tens = "10" + str(int(power)).translate(_RAISED)
    return tens if digits == "1" else f"{digits}·{tens}"


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"


def chart(
    curves: Sequence[Curve],
    x_label: str,
    y_label: str,
    logarithmic: tuple[bool, bool] = (False, False),
    height: float = 80,
) -> Drawing:
    """There must be a finite point. `height` is that of the panel alone."""
    finite = [[p for p in curve.points if isfinite(p[0]) and isfinite(p[1])] for curve in curves]
    xs, ys = zip(*(point for points in finite for point in points), strict=True)
    bottom, right = _TOP + height, _WIDTH - 10
    across, up = _Axis(xs, logarithmic[0], _LEFT, right), _Axis(ys, logarithmic[1], bottom, _TOP)
    shapes: list[Shape] = [
        Stroke([(_LEFT, _TOP), (_LEFT, bottom), (right, bottom)], Tone.FAINT, 0.5),
        Label(0, 6, shortened(y_label), tone=Tone.FAINT),
        Label((_LEFT + right) / 2, bottom + 20, shortened(x_label), 0.5),
    ]
    for x, text in across.ticks():
        shapes += [Stroke([(x, bottom), (x, bottom + 2.5)], Tone.FAINT, 0.5)]
        shapes += [Label(x, bottom + 9, text, 0.5, Tone.FAINT)]
    for y, text in up.ticks():
        shapes += [Stroke([(_LEFT - 2.5, y), (_LEFT, y)], Tone.FAINT, 0.5)]
        shapes += [Label(_LEFT - 4, y, text, 1, Tone.FAINT)]
    y = bottom + 22
    for curve, points in zip(curves, finite, strict=True):
        shapes += _trace(curve, [(across.place(a), up.place(b)) for a, b in points])
        if curve.label:
            y += _LEGEND_ROW
            shapes += _trace(curve, [(_LEFT, y), (_LEFT + 12, y)])
            shapes.append(Label(_LEFT + 18, y, shortened(curve.label)))
    return Drawing(_WIDTH, y + 6, shapes)


def _trace(curve: Curve, points: Points) -> Iterator[Shape]:
    if curve.joined and points[1:]:
        yield Stroke(points, curve.tone, 0.6 if curve.tone is Tone.FAINT else 1.1, curve.dashed)
    if curve.dots:
        distinct = dict.fromkeys((round(x), round(y)) for x, y in points)
        yield from (Dot(x, y, curve.dots, curve.tone, not curve.hollow) for x, y in distinct)
