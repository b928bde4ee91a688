"""The count-based samplers agree in distribution with plain ones that draw point by point."""

from collections import Counter
from itertools import islice

import numpy as np
import pytest
from boundcheck.algorithms.counts import draw_counts, sample_size
from boundcheck.algorithms.zhang_chaudhuri import Problem
from scipy.stats import chi2_contingency, ks_2samp

from boundcheck.algorithms import wang_zhou as wz
from boundcheck.experiments import ExperimentError

LEVEL = 1e-4
WEIGHTS, POSTERIOR = np.array([0.5, 0.0, 0.2, 0.3]), np.array([0.9, 0.5, 0.4, 0.0])
SMALL = Problem.from_predictions([[1, 1, 0, 0], [1, 0, 1, 0]], POSTERIOR, WEIGHTS)


def agreement(first, second, draws=3000):
    """The p-value of the test that two samplers give the same law of whole outcomes."""
    tallies = [Counter(tuple(np.ravel(draw())) for _ in range(draws)) for draw in (first, second)]
    table = np.array([[tally[key] for tally in tallies] for key in tallies[0] | tallies[1]])
    rare = table.sum(axis=1) < 20
    rows = np.vstack([table[~rare], table[rare].sum(axis=0)])
    return chi2_contingency(rows[rows.any(axis=1)]).pvalue


def plain_labelled(rng, size, posterior=POSTERIOR):
    xs = rng.choice(4, size, p=WEIGHTS)
    ones = rng.random(size) < posterior[xs]
    return np.bincount(xs, minlength=4), np.bincount(xs[ones], minlength=4)


def counted_labelled(rng, size):
    sample = SMALL.labelled_sample(rng, size)
    return np.rint([size * sample.weights, size * sample.weights * sample.posterior])


def test_labelled_samples(rng):
    assert agreement(lambda: counted_labelled(rng, 3), lambda: plain_labelled(rng, 3)) > LEVEL


def test_the_comparison_notices_another_law(rng):
    other = np.array([0.8, 0.5, 0.4, 0.0])
    assert (
        agreement(lambda: counted_labelled(rng, 3), lambda: plain_labelled(rng, 3, other)) < LEVEL
    )


def test_labels_from_the_abstention_law(rng):
    """The two stages of an epoch: a pool U_k, and then draws from Γ_k."""
    abstain = np.array([0.2, 1, 1, 0.6])

    def counted():
        pool = SMALL.unlabelled_sample(rng, 3)
        sample = pool.reweighted(pool.weights * abstain).labelled_sample(rng, 2)
        return np.rint(2 * sample.errors), np.rint(2 * sample.weights[[0, 2]])

    def plain():
        pool = rng.choice(4, 3, p=WEIGHTS)
        xs = rng.choice(pool, 2, p=abstain[pool] / abstain[pool].sum())
        ones = rng.random(2) < POSTERIOR[xs]
        return (SMALL.positive[:, xs] != ones).sum(axis=1), np.bincount(xs, minlength=4)[[0, 2]]

    assert agreement(counted, plain) > LEVEL


def test_huge_samples_have_the_right_spread_and_leave_empty_cells_empty(rng):
    size, weights = 10**18, np.array([0.1, 0.7, 0.2 - 1e-15, 1e-15, 0])
    counts = np.array([draw_counts(rng, size, weights) for _ in range(2000)])
    assert (counts.sum(axis=1) == size).all()
    assert not counts[:, -1].any()
    scores = (counts - size * weights)[:, :-1] / np.sqrt(size * weights * (1 - weights))[:-1]
    assert scores.mean(axis=0) == pytest.approx(0, abs=0.1)
    assert scores.std(axis=0) == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("size", [2**62 + 1, float("inf"), float("nan"), 0, -3.5])
def test_impossible_sizes_are_refused(size):
    with pytest.raises(ExperimentError, match="sample"):
        sample_size(size)


def plain_instances(rng, z, power):
    signs = rng.choice([-1, 1], z.shape[1])
    agrees = rng.random(z.shape[1]) < (1 + 0.8 * z.prod(axis=0) ** power) / 2
    return signs, np.where(agrees, signs, -signs)


def test_cluster_batches(rng):
    model = wz.Clusters(power=1, depth=2)
    pair = np.array([[[0, 1], [1, 1]], [[0, 0], [1, 0]]], bool)
    cells = model.cells()
    contention = np.logical_xor(*model.sets(pair, cells))

    def plain():
        levels = rng.choice(2, (2, 100), p=[2 / 3, 1 / 3])
        signs, labels = plain_instances(rng, 0.5**levels, 1)
        sides, votes = (signs + 1) // 2, np.zeros((2, 2, 2), int)
        for i in np.flatnonzero(pair[0, sides, levels[0]] != pair[1, sides, levels[1]])[:2]:
            votes[[0, 1], sides[i], levels[:, i]] += labels[i]
        return votes

    assert agreement(lambda: model.draw(rng, 2, cells, contention), plain) > LEVEL


@pytest.mark.parametrize("thetas", [(0.3, 0.1), (-0.2, 0.4), (-0.1, -0.5)])
def test_threshold_batches_and_exact_masses(rng, thetas):
    model, pair = wz.Thresholds(power=1), np.array(thetas)
    z = rng.random((2, 200_000))
    signs, labels = plain_instances(rng, z, 1)
    first, second = signs * z > pair[:, None]
    plain = np.vstack([signs * z, labels])[:, first != second]
    cells = model.cells(pair)
    drawn = model.draw(rng, 5000, cells, np.logical_xor(*model.sets(pair, cells)))
    for statistic in (lambda b: b[0], lambda b: b[1], lambda b: b[0] * b[2], lambda b: b.prod(0)):
        assert ks_2samp(statistic(drawn), statistic(plain)).pvalue > LEVEL

    def near(frequency):
        return pytest.approx(frequency, abs=0.005)

    def risk(predicted):
        return np.mean(predicted != (labels > 0))

    exact, target = wz.standing(model, pair), signs > 0
    assert exact.contention == near(np.mean(first != second))
    assert exact.both_wrong == near(np.mean((first != target) & (second != target)))
    assert exact.plus_distance == near(np.mean((first & second) != target))
    assert exact.plus_excess == near(risk(first & second) - risk(target))
    assert exact.minus_excess == near(risk(first | second) - risk(target))
    assert wz.contention_posterior(model, pair) == pytest.approx(np.mean(plain[2] > 0), abs=0.01)


def test_table_2_refuses_to_overflow(rng):
    with pytest.raises(ExperimentError, match=r"2\^62"):
        list(islice(wz.table_2(wz.Clusters(depth=2), 10**15, rng), 20))
