"""What a savings analysis gives."""

from dataclasses import asdict, dataclass

import pandas as pd

from energy_tune.analysis.savings.sentences import answer, finding
from energy_tune.analysis.savings.summary import Summary, Total

EVENT_COLUMNS = ["start", "end", "kind", "size"]


@dataclass(frozen=True, repr=False)
class Savings:
    """The saving of a reporting period against a tuned baseline.

    Attributes:
        summary: The periods, the baseline's fit to Guideline 14, the total, and the cautions.
        table: The total and each month, as in savings.csv.
        days: Each counted day or bill, with the cumulative saving and its band.
        left_out: The readings that are not counted, by day or bill.
        before: Each day or bill of the baseline period.
        typical_year: The total and each month in a typical year's weather, if that was given.
        baseline_rows: The fitted rows at the data's own step, as in baseline_rows.csv.
        reporting_rows: Every row of the reporting period, as in reporting_rows.csv.
    """

    summary: Summary
    table: pd.DataFrame
    days: pd.DataFrame
    left_out: pd.DataFrame
    before: pd.DataFrame
    typical_year: pd.DataFrame | None = None
    baseline_rows: pd.DataFrame | None = None
    reporting_rows: pd.DataFrame | None = None

    def __repr__(self) -> str:
        return "\n".join(self.verdict)

    @property
    def total(self) -> Total:
        return self.summary.total

    @property
    def events(self) -> pd.DataFrame:
        """Outages, steps and unusual days, as in events.csv."""
        return pd.DataFrame(map(asdict, self.summary.events), columns=EVENT_COLUMNS).astype({"size": float})

    @property
    def cases(self) -> pd.DataFrame:
        """The total as reported, and with and without events, exclusions and adjustments."""
        cases = {"as reported": self.total} | self.summary.cases
        return pd.DataFrame([{"case": name} | total.row() for name, total in cases.items()])

    @property
    def removed_rows(self) -> pd.DataFrame:
        """Each run of rows that is left out of either period, as in removed_rows.csv."""
        audit = self.summary.audit
        periods = (
            {"baseline": audit.baseline_removed_rows, "reporting": audit.reporting_removed_rows}
            if audit
            else {}
        )
        rows = [{"period": period} | asdict(run) for period, runs in periods.items() for run in runs or ()]
        return pd.DataFrame(rows, columns=["period", "start", "end", "reason", "row_count", "days"])

    @property
    def finding(self) -> str:
        """One of "saving", "increase", "no change" and "doubtful"."""
        return finding(self.summary)

    @property
    def verdict(self) -> list[str]:
        """The answer and the cautions in plain sentences, as the command prints them."""
        return [*answer(self.summary), *self.summary.cautions]
