"""The labels of Tables 1 and 2 and of passive learning, and how Table 2's grow with 1/ε."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, islice
from typing import Final, TypeAlias

from numpy.random import Generator

from boundcheck.experiments import Axes, Case, Claim, Control, Experiment, Measurement, Trial

from ...counts import sample_size
from ...formulas import Formulas
from ..learners import Round, learn_passively, table_1, table_2
from ..measures import standing
from ..models import Model
from .settings import ALPHA, BATCH, MODELS, PAPER, prescribed_rounds

Table: TypeAlias = Callable[[Model, int, Generator], Iterator[Round]]

_TARGETS: Final = (0.1, 0.07, 0.05, 0.035, 0.025)  # near 0.007, Table 2 would overflow 64 bits

_COUNT: Final = Claim("Theorem 6", "Table 2 uses at most (2^(s+1) − 1)m labels")
_GROWTH: Final = Claim(
    "Corrected rate",
    "it uses at least m/(8ε)^κ, where κ = 2 ln 2/ln(1/C_2), and so not Õ(1/ε)",
    at_least=True,
)

_BY_ROUND: Final = Axes("Table 2's labels by round", "round s", "labels in all", log_y=True)
_BY_TARGET: Final = Axes(
    "Table 2's labels at the prescribed s, with a lower bound",
    "1/ε",
    "labels in all",
    log_x=True,
    log_y=True,
)


def _measure_growth(table: Table, trial: Trial) -> Iterator[Measurement]:
    formulas, model = Formulas.of(trial), MODELS["clusters, unbounded noise"]
    batch = sample_size(trial.scale * BATCH)
    last_rounds = [prescribed_rounds(formulas, eps) for eps in _TARGETS]
    rounds = list(islice(table(model, batch, trial.rng), max(last_rounds) + 1))
    for s, each in enumerate(rounds):
        yield Measurement(_BY_ROUND, s, each.labels, formulas.table2_labels(batch, s), _COUNT)
    for eps, s in zip(_TARGETS, last_rounds, strict=True):
        least = batch * (trial.paper.constant("pair_error") / eps) ** formulas.label_exponent(ALPHA)
        yield Measurement(_BY_TARGET, 1 / eps, rounds[s].labels, least, _GROWTH)


def _measure_risk(table: Table, rounds: int, trial: Trial) -> Iterator[Measurement]:
    batch = sample_size(trial.scale * BATCH)
    for name, model in MODELS.items():
        axes = Axes(
            name.capitalize(),
            "labels",
            "excess risk of the worse of h+ and h−",
            log_x=True,
            log_y=True,
        )
        previous = 0
        for each in islice(table(model, batch, trial.rng), rounds):
            now = standing(model, each.pair)
            if each.labels > previous:
                yield Measurement(axes, each.labels, max(now.plus_excess, now.minus_excess))
            previous = each.labels


def _double_batches(model: Model, batch: int, rng: Generator) -> Iterator[Round]:
    return table_2(model, 2 * batch, rng)


def _passive(model: Model, batch: int, rng: Generator) -> Iterator[Round]:
    """Independent runs, of the sizes of Table 2's rounds."""
    return (learn_passively(model, (2 ** (s + 1) - 1) * batch, rng) for s in count())


LABELS: Final = Experiment(
    "wz-labels",
    "Labels of Tables 1 and 2 and of passive learning",
    PAPER,
    [
        Case("Table 2, to the prescribed s", partial(_measure_growth, table_2), 5, "Table 2"),
        Case("Table 1", partial(_measure_risk, table_1, 15), 25),
        Case("Table 2", partial(_measure_risk, table_2, 6), 25),
        Case("passive", partial(_measure_risk, _passive, 6), 25),
    ],
    Control(
        "Table 2 draws nothing outside the contention set, or twice too much",
        [
            Case("nothing outside", partial(_measure_growth, table_1), 2),
            Case("twice too much", partial(_measure_growth, _double_batches), 2),
        ],
    ),
)
