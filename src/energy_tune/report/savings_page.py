"""The savings report, as an engineer would hand it to a client."""

import math
from collections.abc import Iterator
from datetime import date

import pandas as pd

from energy_tune.analysis.savings import sentences
from energy_tune.analysis.savings.result import Savings
from energy_tune.analysis.savings.summary import Summary
from energy_tune.core.words import amount, capitalised, number, some
from energy_tune.data.time.clock import duration
from energy_tune.report import savings_figures as figures
from energy_tune.report.page import Blocks, Grid, Page, Section, Tile
from energy_tune.report.savings_audit import build_audit_blocks
from energy_tune.report.savings_tables import REASONS, cases_table, coverage_text, events_table, months_table


def savings_page(savings: Savings) -> Page:
    summary = savings.summary
    return Page(
        title=summary.options.title or f"Savings report: {summary.target}",
        subtitle=(
            f"Reporting period {_period(summary.reporting_period)}, against a baseline of "
            f"{_period(summary.baseline_period)}"
        ),
        answer=sentences.answer(summary),
        bad_news=summary.fit.is_fit is False or savings.finding in ("doubtful", "increase"),
        tiles=list(_tiles(summary)),
        cautions=summary.cautions,
        lead=map(figures.cumulative, [savings]),
        sections=[
            Section("Month by month", _months(savings)),
            Section("Events and coverage", _events(savings)),
            Section("Before and after", _temperature(savings)),
            Section("In a typical year", _typical_year(savings)),
            Section("Method", _method(summary)),
            Section("Audit", build_audit_blocks(savings)),
        ],
    )


def _period(ends: tuple[str, str]) -> str:
    return " to ".join(f"{day.day} {day:%b %Y}" for day in map(date.fromisoformat, ends))


def _tiles(summary: Summary) -> Iterator[Tile]:
    total, options, fit = summary.total, summary.options, summary.fit
    level = sentences.percent(options.confidence)
    # The figure is named for what it shows: a reader may look no further than this row.
    is_shown = sentences.finding(summary) == "saving" and fit.is_fit is not False
    label = "Saving" if is_shown else "Baseline minus actual"
    for name, unit, rate in (
        (label, summary.unit, 1),
        ("In money", options.currency, options.price),
        ("In carbon", "kg CO2e", options.carbon),
    ):
        if rate is not None:
            title = f"{name} ({unit})" if unit else name
            yield Tile(title, number(rate * total.saving), f"± {number(rate * total.half_width)} at {level}")
    yield Tile("Coverage", coverage_text(total.coverage), "of the reporting period")
    if fit.cv_rmse is not None:
        yield Tile("Baseline CV(RMSE)", f"{fit.cv_rmse:.1f}%", f"the limit is {fit.limit}%", fit.is_accurate)
    if not fit.has_coverage:
        yield Tile("Baseline coverage", coverage_text(fit.coverage), f"{fit.min_coverage:.0%} is required")


def _months(savings: Savings) -> Blocks:
    yield figures.months(savings)
    caption = "Baseline and actual use over the counted readings. Coverage is their share of the time."
    if savings.days["days"].max() >= 2:
        caption += " A reading that spans two months is shared between them by days."
    yield Grid(caption, months_table(savings.table, savings.summary), marked=0)


def _events(savings: Savings) -> Blocks:
    summary = savings.summary
    yield figures.use_over_time(savings)
    if summary.cases:
        yield Grid("The total with and without what was found or changed.", cases_table(summary), marked=0)
    if summary.events:
        caption = (
            "What was found. A step's change is against the period's usual level, and a day's against "
            "the days around it."
        )
        yield Grid(caption, events_table(summary), labels=3)
    else:
        yield "No outage, step or unusual day was found."
    if summary.left_out:
        rows = [
            (capitalised(REASONS.get(why, why)), f"{days:,.2f}") for why, days in summary.left_out.items()
        ]
        yield Grid("Time that is not counted.", pd.DataFrame(rows, columns=["Reason", "Days"]))


def _temperature(savings: Savings) -> Blocks:
    if savings.days["temperature"].notna().any():
        yield figures.against_temperature(savings)


def _typical_year(savings: Savings) -> Blocks:
    if savings.typical_year is not None:
        shown = months_table(savings.typical_year, savings.summary)
        shown.columns = [name.replace("Baseline", "Before").replace("Actual", "After") for name in shown]
        shown["Period"] = ["Total", *(f"{date(2001, int(month), 1):%B}" for month in shown["Period"][1:])]
        yield Grid(
            "Use before and after the change, both modelled in the typical year's weather.", shown, marked=0
        )


def _method(summary: Summary) -> Blocks:
    options, fit = summary.options, summary.fit
    yield (
        "The baseline is what a model of the baseline period predicts for the reporting period's weather and "
        "calendar. The saving is the baseline minus the metered use (IPMVP Option C, avoided "
        "energy use). The "
        "meter cannot tell why use changed: whoever signs this report vouches for the cause."
    )
    yield (
        "The default interval has two parts. One is how far the model strayed, for weeks on end, on rows "
        "of the baseline "
        "period that it had not seen. The other is how far a building's level wanders between "
        "years when nothing "
        "is done to it. Guideline 14's formula has no such part, and is usually much narrower."
    )
    rows = {
        "Meter": summary.target,
        "Inputs of the baseline model": some(summary.inputs, 30),
        "Step of the readings": duration(summary.step_seconds),
        "Criterion": f"ASHRAE Guideline 14, {fit.criterion}",
        "CV(RMSE) on held-out rows": "–"
        if fit.cv_rmse is None
        else f"{fit.cv_rmse:.1f}% (limit {fit.limit}%)",
        "NMBE on held-out rows": "–" if fit.nmbe is None else f"{fit.nmbe:z.1f}%",
        "Confidence level": sentences.percent(options.confidence),
        "Half-width, allowing for a wandering level": amount(summary.drift_half_width, summary.unit),
        "Half-width by Guideline 14's formula": amount(
            summary.guideline_half_width or math.nan, summary.unit
        ),
        "Interval of the finding": f"uncertainty={options.uncertainty}",
        "Rule for events": f"events={options.events}",
    }
    if summary.exclusions:
        rows["Excluded by the user"] = ", ".join(summary.exclusions)
    rows |= {
        f"Adjustment {text}": amount(energy, summary.unit) for text, energy in summary.adjustments.items()
    }
    each = f"for each {summary.unit or 'unit'}"
    if options.price:
        rows["Price"] = " ".join(f"{options.price:g} {options.currency} {each}".split())
    if options.carbon:
        rows["Carbon factor"] = f"{options.carbon:g} kg CO2e {each}"
    yield Grid("The basis of the figures.", pd.DataFrame(rows.items(), columns=["Item", "Value"]), labels=2)
