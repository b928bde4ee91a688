"""Simulations that could show a bound to be false. docs/experiments.md describes them."""

from boundcheck.experiments.design import (
    Axes,
    Case,
    Claim,
    Control,
    Experiment,
    ExperimentError,
    Measurement,
    Style,
    Trial,
)
from boundcheck.experiments.drawing import save_figure, to_svg
from boundcheck.experiments.outcomes import Check, Outcome, clopper_pearson
from boundcheck.experiments.plots import Plot, Series
from boundcheck.experiments.registry import registered
from boundcheck.experiments.results import ExperimentResult
from boundcheck.experiments.runner import run

__all__ = [
    "Axes",
    "Case",
    "Check",
    "Claim",
    "Control",
    "Experiment",
    "ExperimentError",
    "ExperimentResult",
    "Measurement",
    "Outcome",
    "Plot",
    "Series",
    "Style",
    "Trial",
    "clopper_pearson",
    "registered",
    "run",
    "save_figure",
    "to_svg",
]
