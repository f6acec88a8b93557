"""What is kept of one meter: a few figures and sentences, so that thousands fit in memory."""

from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Any, Self

from energy_tune.analysis.savings.baseline import assess_baseline
from energy_tune.analysis.savings.ledger import baseline_ledger, dates_of
from energy_tune.analysis.savings.result import Savings
from energy_tune.analysis.savings.sentences import events_sentences, headline
from energy_tune.analysis.savings.summary import Total
from energy_tune.config.schema import Config
from energy_tune.core.errors import UserError
from energy_tune.core.guideline import MAX_FRACTIONAL_UNCERTAINTY, BaselineFit
from energy_tune.study.result import Record, StudyResult


class MeterSaving(Record):
    total: Total
    unit: str
    finding: str  # "saving", "increase", "no change" or "doubtful"
    period: tuple[str, str]
    price: float | None
    currency: str
    carbon: float | None
    uncertainty: str = "drift"  # the method of the total's interval
    drift_half_width: float | None = None  # like the next, None in format version 2
    guideline_half_width: float | None = None

    @property
    def fractional_uncertainty(self) -> float | None:
        """Guideline 14's half-width over the size of the saving."""
        if self.guideline_half_width is None or not self.total.saving:
            return None
        return self.guideline_half_width / abs(self.total.saving)


class MeterRecord(Record):
    name: str
    fuel: str = ""
    error: str = ""  # why there is no baseline, or no saving
    model: str = ""
    target: str = ""
    unit: str = ""
    checksum: str = ""  # of its data
    step_seconds: int | None = None
    period: tuple[str, ...] = ()
    rows: int | None = None
    scores: dict[str, float | None] = {}  # noqa: RUF012 (on the test rows)
    fit: BaselineFit | None = None
    baseline_days: int | None = None
    saving: MeterSaving | None = None
    findings: tuple[str, ...] = ()
    page: str = ""  # its own folder, within the portfolio's

    @classmethod
    def of(cls, study: StudyResult, config: Config, name: str, fuel: str = "") -> Self:
        """`config` tells whether the test rows belong to the baseline period, as they do if it refits."""
        manifest, data, fit, days = study.manifest, study.manifest.data, None, None
        if data.step_seconds and not config.horizon:
            with suppress(UserError):  # a stored model may hold code that only `trust` may run
                model = replace(study.model(), refitted=config.refits)
                first, last = map(date.fromisoformat, dates_of(baseline_ledger(model)))
                fit, days = assess_baseline(model), (last - first).days + 1
        scores = study.metrics.query("split == 'test'")[["cv_rmse", "nmbe", "rmse", "r2"]].mean().dropna()
        findings = [found.message for found in data.findings if found.warning or found.changed]
        return cls(
            name=name,
            fuel=fuel,
            model=manifest.config["model"]["name"],
            target=data.target,
            unit=data.unit,
            checksum=data.checksum,
            step_seconds=data.step_seconds,
            period=tuple(stamp[:10] for stamp in data.period or ()),
            rows=data.rows_used,
            scores=scores.to_dict(),
            fit=fit,
            baseline_days=days,
            findings=tuple(dict.fromkeys([*findings, *manifest.warnings])),
        )

    def with_saving(self, savings: Savings) -> Self:
        summary = savings.summary
        saving = MeterSaving(
            total=summary.total,
            unit=summary.unit,
            finding=savings.finding,
            period=summary.reporting_period,
            **summary.options.model_dump(include={"price", "currency", "carbon", "uncertainty"}),
            **summary.model_dump(include={"drift_half_width", "guideline_half_width"}),
        )
        doubts = headline(summary) if summary.doubts else []
        findings = tuple(
            dict.fromkeys([*doubts, *events_sentences(summary), *summary.cautions, *self.findings])
        )
        return self.model_copy(update={"saving": saving, "fit": summary.fit, "findings": findings})

    def with_drift_interval(self) -> Self:
        """Return the record with the interval that allows for drift, whichever method was chosen."""
        if not (self.saving and self.saving.drift_half_width):
            return self
        total = replace(self.saving.total, half_width=self.saving.drift_half_width)
        return self.model_copy(update={"saving": self.saving.model_copy(update={"total": total})})

    @property
    def status(self) -> str:
        return "ok" if not self.error else "no saving" if self.model else "failed"

    @property
    def is_fit(self) -> bool | None:
        return self.fit.is_fit if self.fit else None

    @property
    def is_counted(self) -> bool:
        """A doubtful saving is in no total: it depends on a case that the data leaves uncertain."""
        return self.saving is not None and self.saving.finding != "doubtful"

    @property
    def order(self) -> tuple[object, ...]:
        """Sound savings first, the deepest at the top; then the best baselines; failures last."""
        share = self.saving.total.share if self.saving else None
        error = self.fit.cv_rmse if self.fit else self.scores.get("cv_rmse")
        if self.saving:
            return (
                0,
                not self.is_counted,
                not self.is_fit,
                share is None,
                -(share or 0),
                self.name,
            )
        return 1 if self.model else 2, error is None, error or 0, self.name

    def row(self) -> dict[str, Any]:
        """Its line of portfolio.csv."""
        row: dict[str, Any] = {"name": self.name, "status": self.status, **self.scores}
        row |= self.model_dump(
            include={"fuel", "model", "unit", "rows", "step_seconds", "baseline_days", "error", "page"}
        )
        row |= dict(zip(("start", "end"), self.period, strict=False), findings=" ".join(self.findings))
        if fit := self.fit:
            row |= {"baseline_cv_rmse": fit.cv_rmse, "baseline_nmbe": fit.nmbe, "limit": fit.limit}
            row["fit"] = None if fit.is_fit is None else "yes" if fit.is_fit else "no"
            row["baseline_coverage"] = None if fit.covered_days is None else fit.coverage
            row["detectable_percent"] = fit.detectable_share and 100 * fit.detectable_share
        if saving := self.saving:
            total = saving.total
            row |= total.row() | {"finding": saving.finding, "saving_unit": saving.unit}
            row |= dict(zip(("reporting_start", "reporting_end"), saving.period, strict=True))
            row["saving_percent"] = None if total.share is None else 100 * total.share
            row |= saving.model_dump(include={"uncertainty", "drift_half_width", "guideline_half_width"})
            if (fraction := saving.fractional_uncertainty) is not None:
                row["fsu_percent"] = 100 * fraction
                row["fsu_within_limit"] = "yes" if fraction <= MAX_FRACTIONAL_UNCERTAINTY else "no"
            row["cost"] = saving.price and saving.price * total.saving
            row["carbon"] = saving.carbon and saving.carbon * total.saving
        return row
