"""What the reader of a saving should be wary of."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date

import numpy as np
import pandas as pd

from energy_tune.analysis.savings.audit import group_rows
from energy_tune.analysis.savings.conservation import pool_corrections
from energy_tune.analysis.savings.inputs import find_rows_out_of_range
from energy_tune.analysis.savings.ledger import METER_FAULTS, NO_WEATHER
from energy_tune.analysis.savings.reporting import find_reporting_rows, get_reporting_start
from energy_tune.analysis.savings.summary import Summary
from energy_tune.core.guideline import MIN_COVERAGE, YEAR_DAYS
from energy_tune.core.words import count, listed, quoted
from energy_tune.data.features.pipeline import NewRows
from energy_tune.data.time.clock import WEEK
from energy_tune.study.model import TunedModel

MAX_OUTSIDE_SHARE = 0.05  # of the counted time; some rows of any year lie outside another year's range


def collect_cautions(
    summary: Summary, model: TunedModel, new: NewRows, before: pd.DataFrame, counted: pd.DataFrame
) -> Iterator[str]:
    first, last = map(date.fromisoformat, summary.baseline_period)
    if (days := (last - first).days + 1) < YEAR_DAYS:
        yield (
            f"The baseline period lasts {count(days, 'day')}. Guideline 14's prescriptive path "
            "asks for a year, "
            "and the interval cannot allow for a season that the model never saw."
        )
    if step := summary.baseline_step:
        yield (
            f"Use changed by about {step.size:+.0%} on {step.start}, within the baseline period, and the "
            "baseline lies between the two levels. If that was the retrofit, tune again with "
            f"split.test_from={step.start}. Otherwise exclude the earlier level, or correct it with adjust."
        )
    if model.provenance:
        days_by_reason: defaultdict[str, float] = defaultdict(float)
        for run in model.provenance.removed_rows:
            days_by_reason[run.reason] += run.days
        if parts := [
            f"{count(round(days), 'day')} ({why})" for why, days in days_by_reason.items() if days >= 1
        ]:
            yield f"The baseline is fitted without {listed(parts)}."
    if summary.step_seconds > WEEK and (periods := _find_estimated_periods(before)):
        yield (
            "Some baseline bills look like an estimate and its correction, which distort the fit. "
            f"To leave them out together, tune again with dataset.exclude=[{periods}]."
        )
    for name, extent, is_outside in find_rows_out_of_range(model, new):
        share = np.average(is_outside[counted["position"]], weights=counted["days"])
        if share > MAX_OUTSIDE_SHARE and not any(quoted(name) in doubt.cause for doubt in summary.doubts):
            yield (
                f"{quoted(name)} lies outside the baseline period's range ({extent}) for {share:.0%} of "
                "the time."
            )
    if not model.pipeline.spec.temperature:
        yield "The model has no outdoor temperature, so a milder year shows as a saving."
    if summary.typical_year and (steps := [each for each in summary.events if each.lasting and each.counted]):
        yield (
            f"The typical year mixes the levels before and after the step of {steps[-1].start}. To normalise "
            "only the last level, leave the earlier time out with dataset.exclude."
        )
    if summary.total.coverage < MIN_COVERAGE:
        yield (
            f"Only {summary.total.coverage:.0%} of the reporting period is counted. Nothing is "
            "claimed for the rest."
        )
    reporting_from = summary.options.reporting_from
    if earlier := int((~find_reporting_rows(model, new.rows, reporting_from) & (new.left_out == "")).sum()):
        start = get_reporting_start(model, reporting_from)
        yield (
            f"The figures leave out {count(earlier, 'row')} from before the reporting period's start on "
            f"{start:%Y-%m-%d}."
        )
    if summary.reporting_period[0] < summary.baseline_period[1]:
        yield (
            "The reporting period starts before the baseline period ends, which suits only a simulated "
            "retrofit."
        )
    # The reader also tells of faults before the period, and of those that are counted with their correction.
    silent_kinds = {"imputed", *METER_FAULTS} - summary.left_out.keys()
    findings = [
        each for each in new.findings if (each.warning or each.changed) and each.kind not in silent_kinds
    ]
    yield from dict.fromkeys(each.message for each in findings)
    if lost := summary.left_out.get(NO_WEATHER):
        yield f"{lost:.3g} days are left out, since their outdoor temperature is unknown."
    unknown = np.isnan(new.rows.x[new.left_out == ""]).any(axis=1).sum()
    if unknown and not lost:
        yield f"In {count(unknown, 'row')}, a typical value stands in for an unknown input."


def _find_estimated_periods(before: pd.DataFrame) -> str:
    """Return the baseline's estimates and corrections, written as for dataset.exclude."""
    pooled = pool_corrections(before.assign(left_out=""), before, np.ones(len(before), bool))
    runs = group_rows(before, np.where(pooled["is_pooled"], "estimate", ""))
    return ",".join(f"{run.start}..{run.end}" for run in runs)
