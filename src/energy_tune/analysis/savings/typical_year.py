"""The saving in a typical year's weather (IPMVP's normalised savings).

The baseline model gives the year's use before the change. The saving of each day or bill of the reporting
period is regressed on its baseline and its temperature, and that regression gives the year's saving.
"""

import math

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from energy_tune.analysis.savings.ledger import by_day, ledger_of, spread_over_days, whole_days
from energy_tune.analysis.savings.summary import SAVINGS_COLUMNS, Total
from energy_tune.analysis.savings.uncertainty import IntervalMethod
from energy_tune.core.arrays import Array
from energy_tune.core.errors import UserError
from energy_tune.core.guideline import YEAR_DAYS, independent_rows
from energy_tune.data.features.pipeline import NewRows
from energy_tune.study.model import TunedModel

MIN_ROWS = 6
ROWS_FOR_BENDS = 60  # with fewer, the saving is a straight line in the temperature
MARGIN = 0.1  # of the typical year's range of temperatures, by which it may pass the reporting period's
MAX_BEYOND = 0.1  # of the year


class TypicalYear:
    def __init__(
        self, model: TunedModel, weather: NewRows, counted: pd.DataFrame, of: IntervalMethod
    ) -> None:
        spec = model.pipeline.spec
        if not spec.temperature:
            raise UserError("typical_year needs a model with an outdoor temperature, and this one has none.")
        year = ledger_of(weather.rows, model.predictor.predict(weather.rows), spec)
        self.year = by_day(year.dropna(subset="temperature"))
        self.days = whole_days(by_day(counted))
        self.uncertainty, self.counted = of, counted
        self._check()
        self.cautions = [f"typical_year: {found.message}" for found in weather.findings if found.warning]

        terms, saving = (
            self._terms(self.days),
            (self.days["baseline"] - self.days["actual"]) / self.days["days"],
        )
        self.solver = np.linalg.pinv(terms, rcond=1e-6)
        self.coefficients = self.solver @ saving.to_numpy()
        errors = saving.to_numpy() - terms @ self.coefficients
        freedom = len(errors) - terms.shape[1]
        independent = independent_rows(errors)
        t = stdtrit(max(1, min(freedom, independent)), (1 + of.confidence) / 2)
        self.noise = t * math.sqrt(errors @ errors / freedom * len(errors) / independent)

        self.total = self._total(self.year)
        rows = [{"period": "total"} | self.total.row()]
        spread = spread_over_days(self.year)
        for month, part in spread.groupby(spread["start"].dt.month.to_numpy()):
            rows.append({"period": f"{month:02d}"} | self._total(part).row())
        self.table = pd.DataFrame(rows, columns=SAVINGS_COLUMNS[:-1])

    def _check(self) -> None:
        covered = self.year["days"].sum()
        if not YEAR_DAYS <= covered <= 372:
            raise UserError(
                f"typical_year has temperatures for {covered:.0f} days. Give one whole year, as "
                "an EPW file has."
            )
        seen, typical = self.days["temperature"], self.year["temperature"]
        margin = MARGIN * (typical.max() - typical.min())
        beyond = (~typical.between(seen.min() - margin, seen.max() + margin)).mean()
        if len(seen) < MIN_ROWS or beyond > MAX_BEYOND:
            raise UserError(
                f"The reporting period is too short for typical_year: its {len(seen)} days or bills have "
                f"temperatures from {seen.min():.0f} to {seen.max():.0f}, and the typical year's run from "
                f"{typical.min():.0f} to {typical.max():.0f}. Give a period with both warm and cold weather, "
                "or leave typical_year out."
            )

    def _terms(self, days: pd.DataFrame) -> Array:
        """Scaled to the reporting period, so that the solver can tell which of them repeat each other."""
        seen, temperature = self.days["temperature"], days["temperature"].to_numpy()
        knots = seen.quantile([1 / 3, 2 / 3]) if len(seen) >= ROWS_FOR_BENDS else []
        weather = [temperature - seen.mean(), *(np.maximum(temperature - knot, 0) for knot in knots)]
        load = days["baseline"] / days["days"] / (self.days["baseline"] / self.days["days"]).abs().mean()
        return np.column_stack([np.ones(len(days)), load, *(term / (seen.std() or 1) for term in weather)])

    def _total(self, days: pd.DataFrame) -> Total:
        terms = days["days"].to_numpy() @ self._terms(days)
        baseline, gross = days["baseline"].sum(), days["baseline"].abs().sum()
        # The baseline's share of uncertainty is that of the reporting period. The regression adds more.
        share = self.uncertainty.half_width(self.counted) / self.counted["baseline"].abs().sum()
        half_width = math.hypot(share * gross, self.noise * np.linalg.norm(terms @ self.solver))
        return Total(
            float(baseline), float(baseline - terms @ self.coefficients), half_width, 1.0, float(gross)
        )
