"""Theorem 1: the contraction in each round of Table 1, and the error at the end."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, pairwise
from typing import Final

from boundcheck.experiments import Axes, Case, Claim, Control, Experiment, Measurement, Style, Trial

from ...counts import Floats, sample_size
from ...formulas import Formulas
from ..learners import table_1
from ..measures import change, standing
from ..models import MARGIN, Batch, Clusters, Model, Pair
from .settings import ALPHA, BATCH, DELTA, MODELS, PAPER, prescribed_rounds

_ROUNDS: Final = 12
_LARGEST_ALPHA: Final = 10**6  # stands for any larger α; a pair meets every smaller one too
_PAC_CONSTANT: Final = 1  # the C of Lemma 1, to which the paper gives no value
_DEGRADED: Final = "non-degradation fails"

_PRINTED: Final = Claim(
    "Printed ratio", "h+ or h− contracts by (5α + 8)/(6α + 8) in each round", tolerance=1e-9
)
_POTENTIAL: Final = Claim(
    "Repaired ratio", "their sum contracts by (α + 8)/(4α + 8) in each round", tolerance=1e-9
)
_THEOREM_1: Final = Claim("Theorem 1", "h+ or h− has excess risk at most ε", delta=DELTA)

_by_alpha = partial(
    Axes,
    x_label="α of the round, at most 10^6",
    log_x=True,
    log_y=True,
    style=Style.SCATTER,
    y_range=(1e-3, 10),
)
_LESSER: Final = _by_alpha("Against (5α + 8)/(6α + 8)", y_label="lesser ratio of d_Δ, h+ or h−")
_SUM: Final = _by_alpha("Against (α + 8)/(4α + 8)", y_label="ratio of the sum of the two")
_ERROR: Final = Axes("Total error of the views", "round", "sum of d_Δ", log_y=True)
_ON_CONTENTION: Final = Axes(
    "Error on the last contention set", "round", "share that the worse view gets wrong"
)
_EXCESS: Final = Axes(
    "Excess risk after s rounds",
    "target ε",
    "excess risk of the better of h+ and h−",
    log_x=True,
    log_y=True,
)


def _measure_rounds(
    model: Model, trial: Trial, heed_hypotheses: bool = True
) -> Iterator[Measurement]:
    formulas = Formulas.of(trial)
    view_error = trial.paper.constant("view_error")
    rounds = islice(table_1(model, sample_size(trial.scale * BATCH), trial.rng), _ROUNDS + 1)
    pairs = [(each.pair, standing(model, each.pair)) for each in rounds]
    for i, (_, now) in enumerate(pairs):
        yield Measurement(_ERROR, i, now.potential)
    for i, ((old_pair, old), (new_pair, new)) in enumerate(pairwise(pairs), 1):
        if not old.contention:
            return  # nothing is asked, so nothing changes
        step = change(model, old_pair, new_pair)
        yield Measurement(_ON_CONTENTION, i, step.contention_error)
        unmet = ""
        if heed_hypotheses and step.degraded:
            unmet = _DEGRADED
        elif heed_hypotheses and step.contention_error > view_error:
            unmet = "a view errs on more of Q_i than Lemma 1 allows"
        alpha = min(old.expansion, _LARGEST_ALPHA)
        distances = (
            (new.plus_distance, old.plus_distance),
            (new.minus_distance, old.minus_distance),
        )
        lesser = min(after / before for after, before in distances if before)
        yield Measurement(_LESSER, alpha, lesser, formulas.C_2(alpha), _PRINTED, unmet)
        ratio = new.potential / old.potential
        yield Measurement(_SUM, alpha, ratio, formulas.potential_ratio(alpha), _POTENTIAL, unmet)


def _measure_theorem(model: Model, eps: float, trial: Trial) -> Iterator[Measurement]:
    """Table 1 with the prescribed s and m_i. Bounded noise has k = 1 and C_1 = MARGIN."""
    formulas = Formulas.of(trial)
    s = prescribed_rounds(formulas, eps)
    batch = formulas.size("batch_size", 1, _PAC_CONSTANT, MARGIN, model.vc_dimension, s, DELTA)
    unmet = ""
    for before, after in pairwise(islice(table_1(model, batch, trial.rng), s + 1)):
        now = standing(model, before.pair)
        if now.expansion < ALPHA:
            unmet = unmet or f"expansion with α = {ALPHA} fails"
        if change(model, before.pair, after.pair).degraded:
            unmet = unmet or _DEGRADED
        if not now.contention:
            break
    last = standing(model, after.pair)
    excess = min(last.plus_excess, last.minus_excess)
    yield Measurement(_EXCESS, eps, excess, eps, _THEOREM_1, unmet)


class _Forgetful(Clusters):
    """A planted fault: only the first batch is ever fitted."""

    def fit(self, batches: Sequence[Batch], coins: Floats) -> Pair:
        return super().fit(batches[:1], coins)


CONTRACTION: Final = Experiment(
    "wz-contraction",
    f"The contraction in each round of Table 1, with batches of {BATCH}",
    PAPER,
    [Case(name, partial(_measure_rounds, model), 60) for name, model in MODELS.items()],
    Control(
        "rounds are held to the ratios even where the hypotheses fail",
        [
            Case(name, partial(_measure_rounds, model, heed_hypotheses=False), 20)
            for name, model in MODELS.items()
        ],
    ),
)

THEOREM_1: Final = Experiment(
    "wz-theorem-1",
    "Theorem 1: Table 1 with the prescribed rounds and batches",
    PAPER,
    [
        Case(f"{name}, ε = {eps:g}", partial(_measure_theorem, MODELS[name], eps), trials, name)
        for name, trials, targets in (
            ("clusters, bounded noise", 40, (0.1, 1e-2, 1e-4, 1e-6, 1e-8)),
            ("thresholds, bounded noise", 20, (0.1, 0.08, 0.05)),
        )
        for eps in targets
    ],
    Control(
        "the labels from the contention sets are never used",
        [Case("clusters, ε = 1e-07", partial(_measure_theorem, _Forgetful(depth=30), 1e-7), 10)],
    ),
)
