import numpy as np
import pytest
from scipy import signal, stats

from energy_tune.core.intervals import (
    ConformalInterval,
    block_length,
    conformal_half_width,
    gain_intervals,
    score_intervals,
)


def persistent_errors(rng, shape, memory):
    """An AR(1) series of unit variance that forgets over about `memory` steps."""
    keep = 1 - 1 / memory
    start = keep * rng.normal(size=(*shape[:-1], 1))
    return signal.lfilter([np.sqrt(1 - keep**2)], [1, -keep], rng.normal(size=shape), zi=start)[0]


@pytest.mark.parametrize("count", [9, 19, 199])
def test_conformal_intervals_cover_nine_in_ten_even_from_few_heavy_tailed_errors(count):
    errors = np.random.default_rng(0).standard_t(2, (5000, count + 1))
    covered = [abs(row[0]) <= conformal_half_width(row[1:]) for row in errors]
    assert np.mean(covered) == pytest.approx(0.9, abs=0.015)


def test_eight_errors_cannot_bound_nine_in_ten():
    assert conformal_half_width(np.ones(8)) == np.inf


def test_independent_rows_get_the_interval_that_scipy_gives():
    rng = np.random.default_rng(0)
    actual, errors = rng.normal(50, 5, 400), rng.normal(size=400)
    ours = score_intervals(actual, actual + errors, block=1, seed=0)["mae"]
    theirs = stats.bootstrap((np.abs(errors),), np.mean, method="percentile", rng=rng).confidence_interval
    assert (ours.lower, ours.upper) == pytest.approx(theirs, abs=0.012)
    assert ours.value == pytest.approx(np.abs(errors).mean())


def test_blocks_keep_persistent_luck_from_passing_as_a_gain():
    equals = persistent_errors(np.random.default_rng(0), (30, 2, 1600), 40)

    def false_alarms(block):
        gains = [gain_intervals(np.zeros(1600), a, {"rival": b}, block, 0)["rival"] for a, b in equals]
        return sum(not gain.includes_zero for gain in gains)

    assert false_alarms(block_length(1600, 3600)) <= 5 < 15 <= false_alarms(1)


def test_a_real_gain_is_positive_and_undefined_metrics_are_left_out():
    actual, errors = np.random.default_rng(0).normal(size=(2, 200))
    assert gain_intervals(actual, actual + errors, {"worse": actual + 2 * errors}, 1, 0)["worse"].lower > 0
    assert "cv_rmse" not in score_intervals(actual, actual + errors, 1, 0)


def test_the_band_follows_the_load_so_that_peaks_are_covered_too():
    rng = np.random.default_rng(0)
    load = rng.uniform(100, 400, (2, 4000))
    errors = 0.05 * load * rng.normal(size=load.shape)
    covered = np.abs(errors[1]) <= ConformalInterval.of(load[0], errors[0], in_time=False).half_width(load[1])
    for part in (load[1] < 200, load[1] > 300):
        assert covered[part].mean() == pytest.approx(0.9, abs=0.03)


def test_in_time_the_band_holds_in_the_hardest_season():
    rng = np.random.default_rng(0)
    errors = np.repeat([1, 1, 3, 1], 1000) * rng.normal(size=4000)
    width = ConformalInterval.of(rng.random(4000), errors, in_time=True).half_width(0.5)
    assert width == pytest.approx(3 * stats.norm.ppf(0.95), rel=0.1)


def test_the_band_is_the_mean_of_those_of_the_two_hardest_stretches_in_eight():
    rng = np.random.default_rng(0)
    predicted, errors = rng.random(8000), np.repeat([1, 1, 3, 1, 1, 1, 1, 1], 1000) * rng.normal(size=8000)
    half_width = ConformalInterval.of(predicted, errors, in_time=True).half_width(0.5)
    assert half_width == pytest.approx(2 * stats.norm.ppf(0.95), rel=0.1)
