import numpy as np
import pandas as pd
import pytest

from energy_tune.analysis.savings.uncertainty import GuidelineUncertainty
from energy_tune.core.guideline import BaselineFit, compute_fit_statistics


@pytest.mark.parametrize(("days", "limit"), [(90, 20), (359, 20), (365, 25), (1826, 25), (1900, 30)])
def test_the_limit_follows_the_reporting_period(days, limit):
    at, over = (BaselineFit(cv_rmse, 0, "the test rows", days) for cv_rmse in (limit, limit + 0.1))
    assert (at.is_fit, over.is_fit) == (True, False)
    assert "meets" in at.sentence
    assert all(words in over.sentence for words in ("fails", f"{limit}% is allowed", "prescriptive path"))


def test_a_net_meter_cannot_be_judged():
    fit = BaselineFit(compute_fit_statistics(np.array([5.0, -5, 4, -4]), np.zeros(4), 1).cv_rmse, None, "")
    assert fit.is_fit is None
    assert "cannot be applied" in fit.sentence


# The last value is `ReportingMetrics.total_savings_uncertainty` of OpenDSM 1.2.7 for the same rows.
@pytest.mark.parametrize(
    ("frequency", "n", "m", "p", "expected"),
    [
        ("h", 8760, 2000, 180, 1002.1064),
        ("D", 365, 59, 5, 148.1156),
        ("D", 365, 365, 5, 478.2759),
        ("MS", 12, 12, 3, 143.9632),
        ("MS", 24, 4, 3, 51.5592),
    ],
)
def test_the_uncertainty_equals_opendsms(frequency, n, m, p, expected):
    index = np.arange(n)
    predicted = 100 + 30 * np.cos(index / n * 2 * np.pi)
    fit = compute_fit_statistics(predicted + 6 * np.sin(0.7 * index) + 4 * np.sin(index**2), predicted, p)
    start = pd.date_range("2023", periods=m, freq=frequency)
    ledger = pd.DataFrame({"start": start, "baseline": 120.0, "row_count": 1.0})
    uncertainty = GuidelineUncertainty(fit, (start[1] - start[0]).total_seconds(), 0.9)
    assert uncertainty.half_width(ledger) == pytest.approx(expected, rel=1e-5)
