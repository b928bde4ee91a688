from xml.etree import ElementTree

import pytest

from boundcheck.experiments import Axes, Claim, Measurement, Style, to_svg
from boundcheck.experiments.plots import Point, plots_of

CLAIM = Claim("claim", "", delta=0.1)


def points(style, values):
    axes = Axes("title", "x", "y", style=style)
    (plot,) = plots_of(("series", Measurement(axes, 1, value, 5, CLAIM)) for value in values)
    return plot.series[0].points


def test_a_range_has_the_median_and_the_extremes():
    assert points(Style.RANGE, [1, 9, 2]) == (Point(1, 2, 1, 9, 5, True),)


def test_a_rate_is_drawn_against_delta():
    (point,) = points(Style.RATE, [1, 9, 2, 3])
    assert (point.y, point.bound) == (0.25, 0.1)
    assert point.low < 0.25 < point.high


def test_thinning_a_scatter_keeps_a_lone_violation():
    kept = points(Style.SCATTER, [1, 9, *[1] * 5000])
    assert len(kept) < 400
    assert max(point.y for point in kept) == 9


@pytest.mark.filterwarnings("error")
def test_svg_is_repeatable_and_takes_any_text_and_zeros_on_a_log_axis():
    text = r"_$\nosuch$ <script> & -->"
    axes = Axes(text, text, text, log_x=True, log_y=True)
    plots = plots_of((text, Measurement(axes, x, x, 5, CLAIM)) for x in (0, 0.01, 3))
    svg = to_svg(plots, text)
    assert svg == to_svg(plots, text)
    assert ElementTree.fromstring(svg).tag.endswith("svg")
    assert "<script" not in svg
