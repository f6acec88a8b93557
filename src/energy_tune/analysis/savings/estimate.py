"""From a baseline model and the rows of a reporting period to the saving."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from energy_tune.analysis.savings import doubts, inputs
from energy_tune.analysis.savings.adjustments import compute_adjustment, find_adjusted_rows
from energy_tune.analysis.savings.audit import build_audit, group_rows
from energy_tune.analysis.savings.baseline import assess_baseline
from energy_tune.analysis.savings.cautions import collect_cautions
from energy_tune.analysis.savings.events import Event, during, find_baseline_step, find_events
from energy_tune.analysis.savings.ledger import baseline_ledger, by_day, dates_of, energy_unit, ledger_of
from energy_tune.analysis.savings.period import Period
from energy_tune.analysis.savings.reporting import (
    NoSaving,
    build_reporting_ledger,
    check_model,
    excluded_periods,
    find_uncertain_zeros,
)
from energy_tune.analysis.savings.result import Savings
from energy_tune.analysis.savings.settings import SavingsOptions
from energy_tune.analysis.savings.summary import Summary
from energy_tune.analysis.savings.typical_year import TypicalYear
from energy_tune.analysis.savings.uncertainty import GuidelineUncertainty, Uncertainty
from energy_tune.core.arrays import Array
from energy_tune.data.features.pipeline import NewRows
from energy_tune.study.model import TunedModel

MIN_LISTED_SHARE = 0.1  # of the half-width; a case that moves the saving by less tells a reader nothing


def estimate_savings(
    model: TunedModel,
    new: NewRows,
    options: SavingsOptions | None = None,
    *,
    typical_weather: NewRows | None = None,
    predicted: Array | None = None,
    with_audit: bool = True,
) -> Savings:
    """Return the saving. Read `new` with `every_step=True`, so that gaps are seen.

    Give `predicted` if it is at hand. Without the audit there is no uncertainty by Guideline 14.
    """
    check_model(model)
    options, spec = options or SavingsOptions(), model.pipeline.spec
    assert spec.step
    before = baseline_ledger(model)
    predicted = model.predictor.predict(new.rows) if predicted is None else predicted
    after = build_reporting_ledger(model, new, predicted, before, options.reporting_from)
    added = {text: compute_adjustment(text, after) for text in options.adjust}
    after = after.assign(
        adjustment=sum(added.values(), 0.0), is_adjusted=find_adjusted_rows(options.adjust, after)
    )
    after["baseline"] += after["adjustment"]

    # Only certain faults are left out, unless the key `events` settles the uncertain cases.
    is_uncertain_zero = find_uncertain_zeros(after, before)
    if options.events == "include":
        after.loc[is_uncertain_zero, "left_out"] = ""
    events, counted = _select_rows(find_events(after, before), after, is_uncertain_zero, options)
    reasons = after["left_out"].replace("", "step or unusual day").mask(counted, "")

    drift = Uncertainty(before, options.confidence)
    audit = baseline_rows = reporting_rows = guideline = None
    if with_audit:
        audit, baseline_rows, reporting_rows = build_audit(model, new, before, after.assign(left_out=reasons))
        guideline = GuidelineUncertainty(audit.in_sample, spec.step, options.confidence)
    period = Period(after, guideline if guideline and options.uncertainty == "guideline14" else drift)
    typical = typical_weather and TypicalYear(model, typical_weather, after[counted], period.uncertainty)

    summary = Summary(
        target=spec.target,
        inputs=audit.inputs if audit else [],
        unit=energy_unit(spec),
        temperature_unit=spec.temperature_unit,
        step_seconds=spec.step,
        options=options.model_dump(include=set(SavingsOptions.model_fields)),
        baseline_period=dates_of(ledger_of(model.fitted_rows, model.fitted_rows.y, spec)),
        reporting_period=dates_of(after),
        fit=assess_baseline(model, after["days"].sum(), options.min_coverage),
        total=period.total(counted),
        cases=dict(period.cases(counted, events)),
        events=events,
        adjustments={text: amounts[counted].sum() for text, amounts in added.items()},
        exclusions=excluded_periods(after),
        left_out=after["days"][~counted].groupby(reasons).sum().to_dict(),
        pooled_rows=group_rows(after, np.where(after["is_pooled"] & counted, "counted together", "")),
        drift_half_width=drift.half_width(after[counted]),
        guideline_half_width=guideline and guideline.half_width(after[counted]),
        guideline_terms=guideline and guideline.describe_terms(after[counted]),
        baseline_step=find_baseline_step(model, before),
        typical_year=typical.total if typical else None,
        audit=audit,
        cautions=[],
    )
    alternatives = list(_compute_alternatives(summary, model, new, period, counted, is_uncertain_zero))
    # The guideline's interval ignores a building's drift, so nearly any two ways would differ by more.
    half_width = max(summary.total.half_width, summary.drift_half_width)
    doubtful = [each for each in alternatives if each.raises_doubt(summary.total, half_width)]
    cases = {
        each.doubt.case: each.total
        for each in alternatives
        if each.total
        and (
            each in doubtful
            or each.is_within_interval
            or abs(each.compute_difference(summary.total)) > MIN_LISTED_SHARE * half_width
        )
    }
    summary = summary.model_copy(
        update={"doubts": [each.doubt for each in doubtful], "cases": summary.cases | cases}
    )
    cautions = [
        *collect_cautions(summary, model, new, before, after[counted]),
        *(typical.cautions if typical else ()),
    ]
    return Savings(
        summary.model_copy(update={"cautions": cautions}),
        period.table(counted),
        period.days(counted),
        by_day(after[~counted].dropna(subset="actual")),
        by_day(before),
        typical.table if typical else None,
        baseline_rows,
        reporting_rows,
    )


def _select_rows(
    events: list[Event], after: pd.DataFrame, is_uncertain_zero: Array, options: SavingsOptions
) -> tuple[list[Event], pd.Series]:
    """Return the events, with those that the saving includes marked as counted, and the counted rows."""
    excludes = options.events == "exclude"
    events = [
        replace(event, counted=event.kind != "outage" and not (excludes and event.is_uncertain))
        for event in events
    ]
    is_dropped = during([event for event in events if not event.counted], after) | (
        excludes & is_uncertain_zero
    )
    if not (counted := (after["left_out"] == "") & ~is_dropped).any():
        raise NoSaving("No saving is given: events cover the whole reporting period. Add events=include.")
    return events, counted


def _compute_alternatives(
    summary: Summary, model: TunedModel, new: NewRows, period: Period, counted: pd.Series, zeros: Array
) -> Iterator[doubts.Alternative]:
    """Yield the other way of each uncertain case. A cause comes before the events that it would explain."""
    yield from doubts.check_coverage(summary.fit)
    for check in (inputs.check_calendar, inputs.check_ranges, inputs.check_drivers):
        yield from check(model, new, period, counted)
    if summary.options.events == "auto":
        yield from doubts.check_zeros(period, counted, zeros)
    if summary.options.events != "include":
        yield from doubts.check_events(period, counted, summary.events)
        load = period.ledger["baseline"][counted & ~period.ledger["is_adjusted"]].abs().sum()
        yield from doubts.check_baseline_step(summary.baseline_step, summary.total, load)
