import pytest
from scipy.stats import binom

from boundcheck.experiments import Axes, Claim, ExperimentError, Measurement, clopper_pearson
from boundcheck.experiments.outcomes import judge

AXES = Axes("title", "x", "y")
SURE, LIKELY = Claim("sure", ""), Claim("likely", "", delta=0.1)


def trials(claim, held=0, failed=0, unmet=0):
    kinds = [(0, "")] * held + [(2, "")] * failed + [(2, "a hypothesis")] * unmet
    return [[Measurement(AXES, 0, value, 1, claim, why)] for value, why in kinds]


def check(claim, **counts):
    (only,) = judge({"case": trials(claim, **counts)})
    return only


def test_the_interval_has_the_exact_tails():
    low, high = clopper_pearson(7, 50, 0.95)
    assert binom.sf(6, 50, low) == pytest.approx(0.025)
    assert binom.cdf(7, 50, high) == pytest.approx(0.025)
    assert clopper_pearson(0, 10, 0.9) == pytest.approx((0, 1 - 0.05**0.1))
    assert clopper_pearson(10, 10, 0.9) == pytest.approx((0.05**0.1, 1))


@pytest.mark.parametrize(
    ("claim", "counts", "outcome"),
    [
        (SURE, {"held": 1}, "consistent"),
        (SURE, {"held": 5000, "failed": 1}, "violated"),
        (SURE, {"held": 1, "unmet": 9}, "consistent"),
        (SURE, {"unmet": 9}, "hypotheses not met"),
        (LIKELY, {"held": 85, "failed": 15}, "consistent"),
        (LIKELY, {"held": 75, "failed": 25}, "violated"),
        # Failing whenever a rare hypothesis holds is still failing with a chance below delta.
        (LIKELY, {"unmet": 92, "failed": 8}, "consistent"),
    ],
)
def test_outcomes(claim, counts, outcome):
    assert check(claim, **counts).outcome == outcome


def test_more_cases_widen_each_interval():
    many = judge({str(index): trials(LIKELY, held=80, failed=20) for index in range(50)})
    assert check(LIKELY, held=80, failed=20).outcome == "violated"
    assert {each.outcome for each in many} == {"consistent"}


def test_a_trial_fails_once_however_many_of_its_measurements_do():
    (only,) = judge({"case": [[Measurement(AXES, x, 2, 1, LIKELY) for x in range(9)]]})
    assert (only.failures, only.trials, only.could_fail) == (1, 1, False)


def test_lower_bounds_and_tolerance():
    floor = Claim("floor", "", at_least=True, tolerance=0.1)
    beyond = [Measurement(AXES, 0, value, 1, floor).beyond_bound for value in (0.8, 0.95, 5)]
    assert beyond == [True, False, False]


@pytest.mark.parametrize(("value", "bound"), [(float("nan"), 1), (0, float("nan")), (0, None)])
def test_what_cannot_be_compared_is_an_error(value, bound):
    with pytest.raises(ExperimentError):
        Measurement(AXES, 0, value, bound, SURE)
