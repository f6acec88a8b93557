"""Totals over chosen rows of a period: as a whole, by month and day by day."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from energy_tune.analysis.savings.events import Event, during
from energy_tune.analysis.savings.ledger import EXCLUDED, NO_WEATHER, by_day, spread_over_days
from energy_tune.analysis.savings.summary import SAVINGS_COLUMNS, Total
from energy_tune.analysis.savings.uncertainty import IntervalMethod


@dataclass(frozen=True)
class Period:
    ledger: pd.DataFrame
    uncertainty: IntervalMethod

    def total(self, counted: pd.Series) -> Total:
        rows = self.ledger[counted]
        return Total(
            baseline=float(rows["baseline"].sum()),
            actual=float(rows["actual"].sum()),
            half_width=self.uncertainty.half_width(rows),
            coverage=float(rows["days"].sum() / self.ledger["days"].sum()),
            gross=float(rows["baseline"].abs().sum()),
        )

    def table(self, counted: pd.Series) -> pd.DataFrame:
        """The total, and each calendar month. One without a counted row has only its coverage of zero."""
        days = spread_over_days(self.ledger.assign(counted=counted)).reset_index(drop=True)
        rows = [{"period": "total"} | self.total(counted).row()]
        for month, part in days.groupby(days["start"].dt.to_period("M")):
            total = Period(part, self.uncertainty).total(part["counted"])
            rows.append({"period": str(month)} | (total.row() if total.coverage else {"coverage": 0.0}))
        return pd.DataFrame(rows, columns=SAVINGS_COLUMNS)

    def days(self, counted: pd.Series) -> pd.DataFrame:
        rows = self.ledger[counted]
        days = by_day(rows)
        saving = (days["baseline"] - days["actual"]).cumsum()
        ends_a_day = ~rows["start"].dt.normalize().duplicated(keep="last").to_numpy()
        half_width = self.uncertainty.running(rows, ends_a_day)
        return days.assign(cumulative=saving, lower=saving - half_width, upper=saving + half_width)

    def cases(self, counted: pd.Series, events: list[Event]) -> Iterator[tuple[str, Total]]:
        """The total under each other choice of rows that makes a difference."""
        reason, read = self.ledger["left_out"], self.ledger["actual"].notna()
        choices = {
            "without any step or unusual day": counted & ~during(events, self.ledger),
            "with every step and unusual day": reason == "",
            "with outages as the meter read them": counted
            | (read & ~reason.isin(["", EXCLUDED, NO_WEATHER])),
            "with the excluded periods": counted | (read & (reason == EXCLUDED)),
        }
        shown = [counted]
        for name, rows in choices.items():
            if rows.any() and not any(rows.equals(other) for other in shown):
                shown.append(rows)
                yield name, self.total(rows)
        if self.ledger["adjustment"].any():
            unadjusted = self.ledger.eval("baseline = baseline - adjustment")
            yield "without adjustments", Period(unadjusted, self.uncertainty).total(counted)
