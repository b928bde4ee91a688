"""Algorithm 1, and a passive learner to compare it with."""

from dataclasses import dataclass

from numpy.random import Generator

from ..counts import Integers
from ..formulas import Formulas
from .predictors import Predictor, optimal_predictor
from .problem import Problem
from .queries import Query, adaptive_query, consistent_query, require_targets


@dataclass(frozen=True, eq=False)
class Epoch:
    eps: float  # ε_k
    candidates: Integers  # V_k
    unlabelled: int  # n_k
    abstention: float  # φ_k
    labels: int  # m_k


@dataclass(frozen=True, eq=False)
class Run:
    """The output is any one of the `survivors`."""

    survivors: Integers
    labels: int
    epochs: tuple[Epoch, ...] = ()


def learn_actively(
    problem: Problem,
    eps: float,
    delta: float,
    formulas: Formulas,
    rng: Generator,
    *,
    realizable: bool = False,
    predictor: Predictor = optimal_predictor,
    query: Query = adaptive_query,
) -> Run:
    """Algorithm 1. Repair: an epoch with φ_k <= ε_k/8 asks for no labels, and keeps V_k."""
    _require_setting(problem, eps, delta, realizable)
    d, candidates, epochs = problem.vc_dimension, problem.hypotheses, []
    for k in range(1, int(formulas.epochs(eps)) + 1):
        eps_k = float(formulas.epoch_error(eps, k))
        delta_k = float(formulas.epoch_confidence(eps, delta, k))
        n_k = formulas.size("unlabelled_size", eps_k, delta_k, d)
        pool = problem.within(candidates).unlabelled_sample(rng, n_k)
        prediction = predictor(pool, formulas.guarantee(eps_k))
        phi_k = prediction.abstention(pool)
        if phi_k <= formulas.skip_threshold(eps_k):
            epochs.append(Epoch(eps_k, candidates, n_k, phi_k, labels=0))
            continue
        gamma_k = pool.reweighted(pool.weights * prediction.abstain)
        if realizable:
            m_k = formulas.size("realizable_size", phi_k, eps_k, delta_k, d)
            answer = consistent_query(gamma_k, m_k, rng)
        else:
            targets = formulas.target_error(phi_k, eps_k), formulas.target_confidence(delta_k)
            answer = query(gamma_k, *targets, formulas, rng)
        epochs.append(Epoch(eps_k, candidates, n_k, phi_k, answer.labels))
        candidates = candidates[answer.kept]
    return Run(candidates, sum(epoch.labels for epoch in epochs), tuple(epochs))


def learn_passively(
    problem: Problem,
    eps: float,
    delta: float,
    formulas: Formulas,
    rng: Generator,
    *,
    realizable: bool = False,
) -> Run:
    """One epoch's label query, on all of H and D and with the final targets.

    So it rests on the same deviation bounds and constants as the active learner.
    """
    _require_setting(problem, eps, delta, realizable)
    if realizable:
        # m_k buys the error ε_k/(8φ_k) with confidence δ_k/2. These arguments make that ε and δ.
        eps_k, delta_k = eps / formulas.target_error(1, 1), delta / formulas.target_confidence(1)
        size = formulas.size("realizable_size", 1, eps_k, delta_k, problem.vc_dimension)
        answer = consistent_query(problem, size, rng)
    else:
        answer = adaptive_query(problem, eps, delta, formulas, rng)
    return Run(answer.kept, answer.labels)


def _require_setting(problem: Problem, eps: float, delta: float, realizable: bool) -> None:
    require_targets(eps, delta)
    if realizable and problem.best_error > 0:
        raise ValueError(
            f"the problem is not realizable: its least error is {problem.best_error:.3g}"
        )
