"""Whether a model is fit to be a baseline. Tuning, `savings` and `portfolio` all give this one verdict."""

import math

import pandas as pd

from energy_tune.analysis.savings.ledger import (
    ONE_DAY,
    baseline_ledger,
    by_day,
    last_days,
    ledger_of,
    spread_over_days,
)
from energy_tune.analysis.savings.uncertainty import Uncertainty
from energy_tune.core.guideline import MIN_COVERAGE, YEAR_DAYS, BaselineFit
from energy_tune.core.intervals import COVERAGE
from energy_tune.core.metrics import all_scores
from energy_tune.study.model import TunedModel

DAYS_PER_YEAR = 365


def assess_baseline(
    model: TunedModel, reporting_days: float = YEAR_DAYS, min_coverage: float = MIN_COVERAGE
) -> BaselineFit:
    """Return the verdict on held-out errors and coverage. No row after a retrofit has a part in it."""
    before, rows = baseline_ledger(model), model.fitted_rows
    scores = all_scores(*before[["actual", "baseline"]].to_numpy().T)
    cv_rmse, nmbe = (None if math.isnan(scores[name]) else scores[name] for name in ("cv_rmse", "nmbe"))

    days = spread_over_days(by_day(ledger_of(rows, rows.y, model.pipeline.spec)))
    end = last_days(days).max() + ONE_DAY
    period_days = min((end - days["start"].min()).days, DAYS_PER_YEAR)
    # A date that is missing in one year of a longer baseline period is covered by another year.
    covered_days = min(
        days["days"].groupby(days["start"].dt.day_of_year).sum().clip(upper=1).sum(), period_days
    )

    load = DAYS_PER_YEAR * before["actual"].abs().sum() / before["days"].sum()
    next_year = pd.DataFrame({"start": [end], "days": DAYS_PER_YEAR, "baseline": load})
    return BaselineFit(
        cv_rmse,
        nmbe,
        "held-out rows of the baseline period",
        float(reporting_days),
        covered_days=float(covered_days),
        period_days=period_days,
        min_coverage=min_coverage,
        detectable_share=Uncertainty(before, COVERAGE).half_width(next_year) / load if load else None,
    )
