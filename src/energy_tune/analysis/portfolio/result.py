"""What a portfolio gives: a ranked table, the totals and the verdict."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import pandas as pd
from pydantic import ValidationError

from energy_tune.analysis.portfolio.record import MeterRecord
from energy_tune.analysis.portfolio.totals import ALL, FIT, GroupTotal, totals_of
from energy_tune.analysis.savings.sentences import figure, meaning
from energy_tune.analysis.savings.summary import SAVINGS_COLUMNS
from energy_tune.core.guideline import YEAR_DAYS
from energy_tune.core.intervals import COVERAGE
from energy_tune.core.tables import write_csv
from energy_tune.core.words import count, listed, quoted, some
from energy_tune.store.records import PORTFOLIO, checksums, damaged, read_verified_record, write_record
from energy_tune.study.result import Record

PORTFOLIO_FILES = (PORTFOLIO, "portfolio.csv", "totals.csv")  # what `save_portfolio` replaces
COLUMNS = [
    *("name", "status", "cv_rmse", "nmbe", "rank", "fit", "baseline_cv_rmse", "baseline_nmbe", "limit"),
    *(
        "finding",
        "saving",
        "lower",
        "upper",
        "saving_percent",
        "saving_unit",
        "baseline",
        "actual",
        "coverage",
    ),
    *("cost", "carbon", "reporting_start", "reporting_end", "fuel", "model", "rmse", "r2", "unit", "rows"),
    *("baseline_days", "step_seconds", "start", "end", "page", "findings", "error"),
    *("uncertainty", "drift_half_width", "guideline_half_width", "fsu_percent", "fsu_within_limit"),
    *("baseline_coverage", "detectable_percent"),
]
FINDINGS = {
    "saving": "a saving",
    "increase": "a rise",
    "no change": "no change",
    "doubtful": "a doubtful change",
}


class Portfolio(Record):
    """Many meters, each with its own baseline.

    Attributes:
        table: A row for each meter, ranked, as in portfolio.csv.
        totals: The savings added up, as in totals.csv.
        verdict: The answer and the cautions in plain sentences, as the command prints them.
    """

    meters: list[MeterRecord]
    title: str | None = None
    confidence: float = COVERAGE
    correlation: float = 0

    def __repr__(self) -> str:
        return "\n".join(self.verdict)

    __str__ = __repr__

    @cached_property
    def ranked(self) -> list[MeterRecord]:
        return sorted(self.meters, key=lambda meter: meter.order)

    @cached_property
    def sums(self) -> list[GroupTotal]:
        return totals_of(self.ranked, self.correlation)

    @property
    def table(self) -> pd.DataFrame:
        rows = [meter.row() | {"rank": k if meter.model else None} for k, meter in enumerate(self.ranked, 1)]
        whole = dict.fromkeys(("rank", "limit", "rows", "baseline_days", "step_seconds"), "Int64")
        return pd.DataFrame(rows, columns=COLUMNS).astype(whole)

    @property
    def totals(self) -> pd.DataFrame:
        labels = ["group", "quantity", "unit", "meters"]
        rows = [{name: getattr(each, name) for name in labels} | each.total.row() for each in self.sums]
        return pd.DataFrame(rows, columns=[*labels, *SAVINGS_COLUMNS[1:]])

    @property
    def verdict(self) -> list[str]:
        return [*self.answer, *self.cautions]

    @property
    def answer(self) -> list[str]:
        """The first sentence is the headline."""
        return [*self._savings(), self._fitness()]

    def _savings(self) -> Iterator[str]:
        unfit = sum(meter.is_counted and meter.is_fit is False for meter in self.meters)
        warning = f"The total includes {count(unfit, 'unfit baseline')}. " if unfit else ""
        for each in self.sums:
            text = figure(each.total, each.unit, self.confidence)
            meters = count(each.meters, "meter")
            if each.group == ALL and each.quantity == "use":
                yield f"{warning}Total saving of {meters}: {text}. {meaning(each.total)}"
                warning = ""
            elif each.group == ALL:
                yield f"In {each.quantity}, over {meters}: {text}."
            elif each.group == FIT and each.quantity == "use":
                yield f"Over the {meters} with a fit baseline alone: {text}."
        if any(meter.saving and meter.saving.uncertainty == "guideline14" for meter in self.meters):
            drift_totals = totals_of([meter.with_drift_interval() for meter in self.ranked], self.correlation)
            for each in (each for each in drift_totals if each.group == ALL and each.quantity == "use"):
                yield (
                    "The intervals follow ASHRAE Guideline 14. Allowing for levels that wander between "
                    f"years, the total is {figure(each.total, each.unit, self.confidence)}."
                )
        found = Counter(meter.saving.finding for meter in self.meters if meter.saving)
        if found:
            parts = [f"{FINDINGS[name]} on {found[name]:,}" for name in FINDINGS if found[name]]
            yield f"Meter by meter there is {listed(parts)}."

    def _fitness(self) -> str:
        fits = Counter(meter.is_fit for meter in self.meters if meter.model)
        failed = len(self.meters) - fits.total()
        others = {"unfit": fits[False], "not judged": fits[None], "without a model": failed}
        rest = listed([f"{n:,} {'is' if n == 1 else 'are'} {state}" for state, n in others.items() if n])
        return (
            f"Of {count(len(self.meters), 'meter')}, {fits[True]:,} {'has' if fits[True] == 1 else 'have'} a "
            "baseline that is fit for savings by ASHRAE Guideline 14's limit on CV(RMSE) (whole-building "
            f"prescriptive path) and by its coverage{'; ' + rest if rest else ''}."
        )

    @property
    def cautions(self) -> list[str]:
        copies = Counter(meter.checksum for meter in self.meters)
        counted = [meter for meter in self.ranked if meter.is_counted]
        concerned = {
            "Failed": [meter for meter in self.ranked if meter.status == "failed"],
            "The reporting file gave no saving": [m for m in self.ranked if m.status == "no saving"],
            "In the total, but resting on an unfit baseline": [m for m in counted if m.is_fit is False],
            "Left out of the total, since the saving is doubtful": [
                meter for meter in self.ranked if meter.saving and not meter.is_counted
            ],
            "The baseline lasts under the year that Guideline 14's prescriptive path asks for": [
                meter for meter in self.ranked if (meter.baseline_days or YEAR_DAYS) < YEAR_DAYS
            ],
            "The same readings are listed more than once": [
                meter for meter in self.ranked if meter.checksum and copies[meter.checksum] > 1
            ],
        }
        lines = [
            f"{text}: {some((quoted(meter.name) for meter in meters), 5)}."
            for text, meters in concerned.items()
            if meters
        ]
        if any(meter.saving and not meter.saving.unit for meter in counted):
            lines.append(
                "Meters with no known unit are added only to those whose column has the same name. "
                "Give their units in dataset.unit."
            )
        return lines


def save_portfolio(portfolio: Portfolio, folder: Path) -> None:
    write_csv(portfolio.table, folder / "portfolio.csv")
    write_csv(portfolio.totals, folder / "totals.csv")
    written = checksums(folder, folder.glob("*.csv"))
    write_record(folder / PORTFOLIO, portfolio.model_dump(mode="json") | {"checksums": written})


def load_portfolio(folder: Path) -> Portfolio:
    try:
        return Portfolio.model_validate(read_verified_record(folder / PORTFOLIO))
    except ValidationError as error:
        raise damaged(folder / PORTFOLIO, error) from None
