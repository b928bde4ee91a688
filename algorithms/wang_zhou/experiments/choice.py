"""Lemma 2: how often the labels from Q_s pick the worse of h+ and h−."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Final

from boundcheck.experiments import Axes, Case, Claim, Control, Experiment, Measurement, Style, Trial

from ...formulas import Formulas
from ..learners import Combination, choose, table_1
from ..measures import contention_posterior, standing
from ..models import Model
from .settings import BATCH, MODELS, PAPER

_LEAST_GAP: Final = 1e-6  # a smaller β may be rounding error

_RATE: Final = Axes(
    "The worse classifier is picked", "δ", "share of runs", log_x=True, style=Style.RATE
)
_LABELS: Final = Axes("Labels for the choice", "δ", "2 ln(4/δ)/β²", log_x=True, log_y=True)


def _measure(
    model: Model, delta: float, trial: Trial, as_printed: bool = False
) -> Iterator[Measurement]:
    """β is the true gap on Q_1, the largest that the β-condition allows."""
    _, last = islice(table_1(model, BATCH, trial.rng), 2)
    beta = abs(2 * contention_posterior(model, last.pair) - 1)
    labels = Formulas.of(trial).size("choice_size", max(beta, _LEAST_GAP), delta)
    takes_plus = (choose(model, last.pair, labels, trial.rng) is Combination.PLUS) != as_printed
    now = standing(model, last.pair)
    loss = (now.plus_excess - now.minus_excess) * (1 if takes_plus else -1)
    claim = Claim("Lemma 2", "the better of h+ and h− is picked", delta=delta)
    unmet = "the β-condition fails" if beta < _LEAST_GAP else ""
    yield Measurement(_RATE, delta, loss, 0, claim, unmet)
    if not unmet:
        yield Measurement(_LABELS, delta, labels)


def _cases(trials: int, as_printed: bool) -> list[Case]:
    return [
        Case(
            f"{name}, δ = {delta:g}",
            partial(_measure, MODELS[name], delta, as_printed=as_printed),
            trials,
            name,
        )
        for name in ("thresholds, unbounded noise", "clusters, unbounded noise")
        for delta in (0.5, 0.2, 0.05)
    ]


CHOICE: Final = Experiment(
    "wz-choice",
    "Lemma 2: choosing between h+ and h−",
    PAPER,
    _cases(300, as_printed=False),
    Control("h+ and h− are exchanged, as in the printed proofs", _cases(40, as_printed=True)),
)
