"""Energy is conserved: a gap or an estimate, and the reading that makes up for it, are one interval."""

import numpy as np
import pandas as pd

from energy_tune.analysis.savings.ledger import CATCH_UP, METER_FAULTS, by_day
from energy_tune.analysis.savings.steps import spread
from energy_tune.core.arrays import Array

LEVEL_DAY_COUNT, LEVEL_BILL_COUNT = 29, 7  # windows whose median outlasts a few estimates and a correction
MIN_CORRECTION_DEVIATIONS, MIN_CORRECTION_SHARE = 4, 0.25  # ordinary errors must not pass for corrections
MIN_ESTIMATE_SHARE = 0.25  # of the least correction, since one correction may settle several estimates
# A correction must cancel the errors before it to within this share, or within the noise of two readings.
MAX_IMBALANCE_SHARE, MAX_IMBALANCE_DEVIATIONS = 0.2, 3


def pool_corrections(ledger: pd.DataFrame, before: pd.DataFrame, is_countable: Array) -> pd.DataFrame:
    """Return the ledger with each such interval counted together or left out together.

    An interval is counted if `is_countable` holds for all its rows. Its use is then shared among them in
    proportion to the baseline, and the column `is_pooled` marks them.
    """
    reasons, baseline = ledger["left_out"].to_numpy(copy=True), ledger["baseline"].to_numpy()
    is_valid, is_fault = reasons == "", np.isin(reasons, METER_FAULTS)
    actual, is_pooled = ledger["actual"].to_numpy(copy=True), np.zeros(len(ledger), bool)
    expected = baseline * _estimate_level(ledger)
    noise = min(spread((actual - expected)[is_valid]), spread((before["actual"] - before["baseline"]).values))
    least_correction = np.maximum(MIN_CORRECTION_DEVIATIONS * noise, MIN_CORRECTION_SHARE * np.abs(expected))
    is_daily = ledger["days"].max() >= 1
    for direction in (1, -1):  # an estimate may be too low or too high
        excess = direction * (np.nan_to_num(actual) - expected)
        is_short = excess < np.where(is_fault, noise, -least_correction * MIN_ESTIMATE_SHARE)
        run_start = np.maximum.accumulate(np.where(is_short, 0, np.arange(len(ledger)) + 1))
        for last in np.flatnonzero((excess > least_correction)[1:] & is_short[:-1]) + 1:
            rows = slice(run_start[last - 1], last + 1)
            has_fault, imbalance = is_fault[rows].any(), abs(excess[rows].sum())
            # Faulty readings return only on a close balance, and a low one corrects nothing.
            tolerance = max(
                MAX_IMBALANCE_SHARE * excess[last], 0 if has_fault else MAX_IMBALANCE_DEVIATIONS * noise
            )
            if imbalance > tolerance or (direction < 0 and is_fault[last]):
                continue
            if not (is_daily or has_fault):  # valid hours that cancel are a shifted load
                continue
            if is_countable[rows].all():
                weights = np.abs(baseline[rows]).clip(1e-100)
                difference = np.nansum(actual[rows]) - baseline[rows].sum()
                actual[rows] = baseline[rows] + difference * weights / weights.sum()
                reasons[rows], is_pooled[rows] = "", True
            else:
                reasons[rows] = np.where(reasons[rows] == "", CATCH_UP, reasons[rows])
    return ledger.assign(actual=actual, left_out=reasons, is_pooled=is_pooled)


def _estimate_level(ledger: pd.DataFrame) -> Array:
    """Return the running median of actual use over baseline at each row, which follows a retrofit."""
    days = by_day(ledger[ledger["left_out"] == ""]).set_index("start")
    window = LEVEL_DAY_COUNT if days["days"].max() < 2 else LEVEL_BILL_COUNT
    ratio = days["actual"] / days["baseline"].where(days["baseline"] > 0)
    level = ratio.rolling(window, center=True, min_periods=1).median()
    return level.reindex(ledger["start"].dt.normalize(), method="nearest").fillna(1).to_numpy()
