"""Which new rows make up the reporting period, and why any of them cannot be counted."""

import numpy as np
import pandas as pd

from energy_tune.analysis.savings.conservation import pool_corrections
from energy_tune.analysis.savings.ledger import (
    EXCLUDED,
    NO_READING,
    NO_WEATHER,
    OUTAGE,
    as_energy,
    dates_of,
    last_days,
    ledger_of,
)
from energy_tune.core.arrays import Array
from energy_tune.core.errors import UserError
from energy_tune.core.rows import Rows
from energy_tune.core.words import quoted
from energy_tune.data.features.pipeline import NewRows, find_rows_without_temperature
from energy_tune.data.time.clock import DAY
from energy_tune.data.time.periods import span
from energy_tune.study.model import TunedModel

# A load may be switched off while it is below this share of its mean, as a boiler is in summer.
LOW_SEASON_SHARE = 0.5


class NoSaving(UserError):
    """This model, or these rows, cannot give a saving."""


def check_model(model: TunedModel) -> None:
    if model.pipeline.spec.horizon:
        raise NoSaving(
            "No saving is given: this model reads past consumption, so it follows a cut in it. "
            "Tune the baseline without horizon."
        )
    if not model.pipeline.has_time:
        raise NoSaving(
            "A savings report needs a meter's readings in time, and this model was tuned on a table without "
            "time stamps. `predict` totals predicted minus actual for such a table."
        )


def get_reporting_start(model: TunedModel, reporting_from: str | None) -> pd.Timestamp:
    """Return the first moment of the reporting period, on the wall clock."""
    if reporting_from:
        return pd.Timestamp(span(reporting_from, "reporting_from")[0], unit="s")
    if model.provenance:
        return pd.Timestamp(model.provenance.reporting_start)
    # Without that record, the named test rows follow the baseline, or else the file's last row ends it.
    spec, fitted, history = model.pipeline.spec, model.fitted_rows, model.pipeline.history
    assert spec.step and fitted.local_time is not None
    if spec.test_start and not model.refitted:
        return pd.Timestamp(history["local"][np.searchsorted(history["moment"], spec.test_start)], unit="s")
    last_row = history["local"][-1] if model.refitted else fitted.local_time.astype("M8[s]").astype(int).max()
    end = pd.Timestamp(last_row + min(spec.step, DAY), unit="s")
    return max(end, last_days(ledger_of(fitted, fitted.y, spec)).max())


def find_reporting_rows(model: TunedModel, rows: Rows, reporting_from: str | None) -> Array:
    """Mark the rows of the reporting period. For a table without times, those that were not fitted."""
    if rows.local_time is not None:
        return rows.local_time >= get_reporting_start(model, reporting_from).to_datetime64()
    if reporting_from:
        raise UserError("reporting_from needs time stamps, and this model was tuned without. Leave it out.")
    return ~np.isin(_fingerprints(rows), _fingerprints(model.fitted_rows))


def _fingerprints(rows: Rows) -> Array:
    return pd.util.hash_pandas_object(pd.DataFrame(rows.x).assign(y=rows.y), index=False).to_numpy()


def build_reporting_ledger(
    model: TunedModel, new: NewRows, predicted: Array, before: pd.DataFrame, reporting_from: str | None
) -> pd.DataFrame:
    """Return the ledger of the reporting period, in which `actual` includes the faults.

    It also has `left_out`, which is empty or a reason; `reading`, as in the file; and `position` in `new`.
    """
    spec = model.pipeline.spec
    reading, lacks_weather = (
        as_energy(new.as_read, new.rows, spec),
        find_rows_without_temperature(new.rows, spec),
    )
    if np.isnan(reading).all():
        raise NoSaving(
            f"The input has no readings of {quoted(spec.target)}, so there is nothing to set against the "
            "baseline. If its column has another name, give that in dataset.target."
        )
    is_reporting = find_reporting_rows(model, new.rows, reporting_from)
    if np.isnan(reading[is_reporting]).all():
        raise NoSaving(
            f"The input has no reading from {get_reporting_start(model, reporting_from):%Y-%m-%d} on, when "
            "the reporting period starts, so no saving is given. Tune on the period before the change "
            "alone, or name the first day after it in split.test_from. For a simulated retrofit, give "
            "reporting_from."
        )
    ledger = ledger_of(new.rows, predicted, spec).assign(
        actual=reading,
        reading=reading,
        left_out=np.where((new.left_out == "") & lacks_weather, NO_WEATHER, new.left_out),
        position=np.arange(len(reading)),
    )
    if (ledger["left_out"] == "").any():
        ledger = pool_corrections(ledger, before, is_reporting & ~lacks_weather & (new.left_out != EXCLUDED))
    ledger = ledger[is_reporting]
    if not (ledger["left_out"] == "").any():
        reasons = ", ".join(ledger["left_out"].unique())
        raise NoSaving(f"No saving is given: every row after the baseline period is left out ({reasons}).")
    belongs = np.flatnonzero(~ledger["left_out"].isin([NO_READING, EXCLUDED]))
    return ledger.iloc[belongs[0] : belongs[-1] + 1].reset_index(drop=True)


def find_uncertain_zeros(after: pd.DataFrame, before: pd.DataFrame) -> Array:
    """Mark the zeros that may be an outage or a load that was switched off.

    They are outages in the meter's low season, and counted zeros on a meter that had none in its baseline.
    """
    is_outage = after["left_out"] == OUTAGE
    runs = after[["baseline", "days"]][is_outage].groupby((~is_outage).cumsum()).transform("sum")
    mean_rate = before["actual"].abs().sum() / before["days"].sum()
    is_low_season = (runs["baseline"].abs() < LOW_SEASON_SHARE * mean_rate * runs["days"]) & (
        runs["days"] >= 1
    )
    is_new_zero = (after["left_out"] == "") & (after["actual"] == 0) & bool((before["actual"] > 0).all())
    return (
        is_new_zero | is_low_season.reindex(after.index, fill_value=False) & after["actual"].notna()
    ).to_numpy()


def excluded_periods(ledger: pd.DataFrame) -> list[str]:
    excluded = ledger["left_out"] == EXCLUDED
    runs = ledger[excluded].groupby((~excluded).cumsum())
    return [" to ".join(dict.fromkeys(dates_of(rows))) for _, rows in runs]
