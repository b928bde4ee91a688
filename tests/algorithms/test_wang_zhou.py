from itertools import islice, product

import numpy as np
import pytest

from boundcheck.algorithms import wang_zhou as wz


def labels_by_round(table, rng):
    return [each.labels for each in islice(table(wz.Thresholds(power=1), 10, rng), 4)]


def test_the_tables_ask_for_the_stated_labels(rng):
    assert labels_by_round(wz.table_1, rng) == [10, 20, 30, 40]
    assert labels_by_round(wz.table_2, rng) == [10, 30, 70, 150]


def test_views_that_agree_ask_for_nothing(rng):
    rounds = islice(wz.table_1(wz.Clusters(depth=2), 1000, rng), 3)
    assert [each.labels for each in rounds] == [1000] * 3


def test_the_threshold_fit_minimises_the_empirical_risk(rng):
    model = wz.Thresholds(power=1)
    cells = model.cells()
    for _ in range(30):
        batch = model.draw(rng, 25, cells, cells.mass > 0)
        for xs, theta in zip(batch, model.fit([batch], model.toss_coins(rng)), strict=False):
            rivals = np.append(theta, np.linspace(-0.5, 0.5, 501))
            errors = ((xs > rivals[:, None]) != (batch[2] > 0)).sum(axis=1)
            assert errors[0] == errors.min()


def test_thresholds_expand_with_alpha_2():
    pairs = map(np.array, product(np.linspace(-0.5, 0.5, 11), repeat=2))
    assert min(wz.standing(wz.Thresholds(), pair).expansion for pair in pairs) == pytest.approx(2)


def test_a_change_is_measured_inside_and_outside_the_contention_set():
    model, before = wz.Thresholds(), np.array([0.2, 0.0])
    assert wz.change(model, before, np.array([0.1, 0.0])) == wz.Change(False, pytest.approx(0.5))
    assert wz.change(model, before, np.array([0.0, -0.01])) == wz.Change(True, 0)


@pytest.mark.parametrize(("theta", "better"), [(0.3, "h-"), (-0.3, "h+")])
def test_the_choice_has_the_corrected_sign(rng, theta, better):
    model, pair = wz.Thresholds(), np.array([theta, 0.0])
    exact = wz.standing(model, pair)
    assert (exact.plus_excess < exact.minus_excess) == (better == "h+")
    assert wz.choose(model, pair, 200, rng) == better
