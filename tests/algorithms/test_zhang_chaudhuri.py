import math
from dataclasses import replace

import numpy as np
import pytest

import boundcheck
from boundcheck.algorithms import Formulas
from boundcheck.algorithms import zhang_chaudhuri as zc
from boundcheck.experiments import ExperimentError


def random_problem(seed):
    rng = np.random.default_rng(seed)
    hypotheses, points = rng.integers(1, 60, 2)
    matrix = (rng.random((hypotheses, points)) < rng.uniform(0, 0.5)) ^ (rng.random(points) < 0.5)
    weights = rng.random(points) ** 4 * (np.arange(points) % 7 != 3)
    return zc.Problem.from_predictions(matrix, rng.random(points), weights)


def near_target(problem):
    return problem.within(problem.ball(0.2))


@pytest.mark.parametrize(
    "problem",
    [
        zc.thresholds(40),
        zc.thresholds(41, finest=1e-4),
        near_target(zc.intervals(20)),
        near_target(zc.halfspaces(6, 150, 120)),
        *map(random_problem, range(20)),
    ],
)
def test_algorithm_3_matches_the_direct_program(problem):
    for eta in (0, 1e-5, 0.01, 0.08, 0.6):
        found, direct = zc.optimal_predictor(problem, eta), zc.direct_predictor(problem, eta)
        assert found.abstention(problem) == pytest.approx(direct.abstention(problem), abs=1e-7)
        assert found.disagreements(problem).max() <= eta * (1 + 1e-12)
        assert min(found.plus.min(), found.minus.min()) >= 0
        assert (found.plus + found.minus).max() <= 1 + 1e-12


def test_coefficients_of_thresholds_have_their_known_values():
    problem = zc.thresholds(101)
    assert zc.ball_abstention(problem, 0.1, 0.01) == pytest.approx(2 * 0.1 - 2 * 0.01)
    assert zc.disagreement_coefficient(problem, 0.1) == pytest.approx(2)
    assert zc.disagreement_coefficient(problem, 0.8) == pytest.approx(1 / 0.8)


def test_algorithm_1_uses_the_printed_sizes_and_skips_settled_epochs(formulas, rng):
    problem = zc.thresholds(1000)
    run = zc.learn_actively(problem, 0.01, 0.1, formulas, rng, realizable=True)
    first, delta_1 = run.epochs[0], 0.1 / (2 * 7**2)
    a, b = 192 * (512 / 1.28) ** 2, 1536 * 0.96 / 1.28
    assert first.abstention == pytest.approx(1 - 2 * 1.28 / 64)
    assert first.unlabelled == math.ceil(a * (math.log(a) + math.log(288 / delta_1)))
    assert first.labels == math.ceil(b * (math.log(b) + math.log(48 / delta_1)))
    assert [epoch.labels for epoch in run.epochs[1:]] == [0] * 6
    assert run.epochs[-1].unlabelled > 4e12
    assert list(run.survivors) == [problem.best]


def test_constants_and_the_scale_reach_the_algorithm(formulas, rng):
    def labels(formulas):
        return zc.learn_actively(zc.thresholds(50), 0.5, 0.1, formulas, rng, realizable=True).labels

    halved = Formulas(boundcheck.load("zhang-chaudhuri", set={"c_realizable": 768}))
    assert labels(halved) < labels(formulas) / 2
    assert labels(replace(formulas, scale=0.1)) == pytest.approx(labels(formulas) / 10, rel=0.01)


def test_algorithm_1_refuses_what_it_cannot_do(formulas, rng):
    problem = zc.thresholds(20)
    with pytest.raises(ExperimentError, match=r"2\^62"):
        zc.learn_actively(problem, 1e-6, 0.1, formulas, rng, realizable=True)
    with pytest.raises(ValueError, match="not realizable"):
        zc.learn_actively(zc.bounded_noise(problem, 0.1), 0.1, 0.1, formulas, rng, realizable=True)
    with pytest.raises(ValueError, match="0 < delta < 1"):
        zc.learn_actively(problem, 0.1, 1, formulas, rng)


def test_algorithm_2_starts_where_sigma_is_positive(formulas, rng):
    problem = replace(zc.bounded_noise(zc.thresholds(30), 0.1), vc_dimension=15)
    assert formulas.σ(2, 1 / 80, 15) < 0
    answer = zc.adaptive_query(problem, 0.2, 1 / 40, formulas, rng)
    assert answer.labels == 2 * answer.last_sample - 16


def test_the_passive_learner_buys_the_same_guarantee(formulas, rng):
    run = zc.learn_passively(zc.thresholds(30), 0.01, 0.1, formulas, rng, realizable=True)
    assert 0.001 < formulas.σ(run.labels, 0.1, 1) <= 0.01


def test_noise_has_the_stated_size():
    clean = zc.thresholds(201)
    assert zc.bounded_noise(clean, 0.2).best_error == pytest.approx(0.2)
    assert zc.tsybakov_constant(zc.bounded_noise(clean, 0.2), 1) == pytest.approx(1 / 0.6)
    assert zc.adversarial_noise(clean, 0.1).best_error == pytest.approx(0.1, abs=0.011)
    tsybakov = zc.tsybakov_noise(clean, 2)
    assert tsybakov.best == clean.best
    assert zc.tsybakov_constant(tsybakov, 2) == pytest.approx(1, abs=0.01)
    assert zc.tsybakov_constant(tsybakov, 1) > 50
    with pytest.raises(ValueError, match="too heavy"):
        zc.adversarial_noise(zc.intervals(8), 0.01)


def test_a_matrix_may_use_either_pair_of_labels():
    signs = zc.Problem.from_predictions([[1, -1, 1], [-1, -1, 1]], [1, -1, -1])
    bits = zc.Problem.from_predictions([[1, 0, 1], [0, 0, 1]], [1, 0, 0])
    assert signs.errors == pytest.approx([1 / 3, 2 / 3])
    assert bits.errors == pytest.approx(signs.errors)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, -1], [1, 1]), "a row for each"),
        (([[1, 0, -1]], [1, 1, 1]), "all -1 or"),
        (([[1, 0.5]], [1, 1]), "all -1 or"),
        (([[1, 0]], [1]), "each of 2 points"),
        (([[1, 0]], [1, np.nan]), "chances"),
        (([[1, 0]], [1, 0], [0, 0]), "weights"),
        (([[1, 0]], [1, 0], None, 0), "VC dimension"),
    ],
)
def test_a_bad_matrix_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        zc.Problem.from_predictions(*arguments)


def test_a_class_that_would_fill_the_memory_is_refused():
    with pytest.raises(ValueError, match="over the limit"):
        zc.intervals(10_000)
