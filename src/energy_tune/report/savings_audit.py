"""The section of a savings report from which a reviewer can recompute the figure."""

from itertools import batched

import pandas as pd

from energy_tune.analysis.savings.equation import Equation
from energy_tune.analysis.savings.result import Savings
from energy_tune.analysis.savings.summary import Audit, Summary
from energy_tune.core.guideline import FitStatistics
from energy_tune.core.words import amount, capitalised, cell, count, number, titled
from energy_tune.report.page import Blocks, Grid
from energy_tune.report.savings_tables import REASONS, coverage_text

NOT_RECORDED = "not recorded by the release that tuned this model"
MAX_WRITTEN_TERMS = 12  # a longer equation is easier to read as its table
MAX_TERM_ROWS = 100  # of one table; a time-of-week model has more terms, which go on in further tables
MAX_TERM_TABLES = 3
DIGITS = 6  # of a coefficient, so that a year's baseline can be recomputed to its last shown digit


def build_audit_blocks(savings: Savings) -> Blocks:
    summary, audit = savings.summary, savings.summary.audit
    if audit is None:
        return
    yield (
        "The saving is the sum of baseline minus actual over the rows of reporting_rows.csv whose "
        "left_out is empty. baseline_rows.csv has each fitted row, with its fitted and its held-out "
        "prediction. Both are at the data's own step. The column baseline of baseline_days.csv holds "
        "held-out predictions, not fitted values. savings.json has this section at full precision."
    )
    yield _describe_model(summary, audit)
    files = {"Baseline": audit.baseline_files or [], "Reporting": audit.reporting_files}
    rows = [
        (period, "meter" if file.key == "path" else file.key.replace("_", " "), file.name, file.sha256)
        for period in files
        for file in files[period]
    ]
    caption = "The input files." + (
        f" Those of the baseline were {NOT_RECORDED}." * (audit.baseline_files is None)
    )
    yield Grid(caption, pd.DataFrame(rows, columns=["Period", "Holds", "File", "SHA-256"]), labels=4)
    for equation in audit.equations:
        yield from _describe_equation(equation, summary)
    yield _compare_statistics(audit, summary.unit)
    yield from _describe_guideline(summary, audit)
    yield from _list_removed_rows(savings, audit)


def _describe_model(summary: Summary, audit: Audit) -> Grid:
    parameters = ", ".join(f"{name} = {cell(value)}" for name, value in audit.parameters.items())
    rows = {
        "Model": audit.model_name or NOT_RECORDED,
        "Parameters": parameters or "–",
        "Inputs that it uses": ", ".join(audit.inputs) or "none",
        "Columns that it ignores, whose range is still checked": ", ".join(audit.ignored_inputs) or "none",
        "Coverage of the baseline period": (
            f"{summary.fit.coverage_text}; {summary.fit.min_coverage:.0%} is required"
        ),
        "Coverage of the reporting period": coverage_text(summary.total.coverage),
    }
    return Grid("The baseline model.", pd.DataFrame(rows.items(), columns=["Item", "Value"]), labels=2)


def _describe_equation(equation: Equation, summary: Summary) -> Blocks:
    terms, response = equation.terms, summary.target + " per day" * equation.is_per_day
    products = (
        number(term.coefficient, DIGITS) + ("" if term.name == "intercept" else f" × {term.name}")
        for term in terms
    )
    written = " + ".join(products).replace("+ -", "− ")
    if len(terms) > MAX_WRITTEN_TERMS:
        written = "the sum of the terms below, each times its coefficient"
    yield f"For {equation.applies_to}: {response} = {written}."
    frame = pd.DataFrame(
        {
            "Term": term.name,
            "Coefficient": number(term.coefficient, DIGITS),
            "Least squares": number(term.least_squares, DIGITS),
            "Standard error": term.standard_error,
            "t": "–" if term.t_statistic is None else f"{term.t_statistic:z,.2f}",
        }
        for term in terms
    )
    caption = (
        f"Fitted on {count(equation.row_count, 'row')}. Standard errors and t-statistics take the "
        "residuals as independent, and any balance points as given."
    )
    if frame["Coefficient"].equals(frame["Least squares"]):
        frame = frame.drop(columns="Least squares")
    else:
        caption += " They belong to the least-squares coefficients; the model's own have a ridge penalty."
    if len(terms) > MAX_TERM_ROWS * MAX_TERM_TABLES:
        caption += f" savings.json has all {len(terms):,} terms."
    for indices in list(batched(frame.index, MAX_TERM_ROWS, strict=False))[:MAX_TERM_TABLES]:
        yield Grid("Continued." if indices[0] else caption, frame.loc[list(indices)])


def _compare_statistics(audit: Audit, unit: str) -> Grid:
    def format_statistics(fit: FitStatistics) -> dict[str, str]:
        def format_score(value: float | None, pattern: str) -> str:
            return "–" if value is None else pattern.format(value)

        return {
            "Rows, n": f"{fit.row_count:,}",
            "Parameters, p": f"{fit.parameter_count:,}" if fit.parameter_count else "–",
            "R²": format_score(fit.r2, "{:z.4f}"),
            titled("RMSE", unit): number(fit.rmse, 4),
            "CV(RMSE)": format_score(fit.cv_rmse, "{:.2f}%"),
            "Bias (NMBE)": format_score(fit.nmbe, "{:z.2f}%"),
            "Autocorrelation at lag 1, ρ": f"{fit.autocorrelation:z.3f}",
            "Effective sample size, n′": number(fit.effective_row_count, 4),
        }

    caption = "The residuals of the baseline period. In sample, RMSE has n − p degrees of freedom."
    if not audit.equations:
        caption += (
            " This model has no coefficients, so p is the count at which that RMSE equals the held-out one."
        )
    columns = {"In sample": format_statistics(audit.in_sample), "Held out": format_statistics(audit.held_out)}
    return Grid(caption, pd.DataFrame(columns).reset_index(names="Statistic"))


def _describe_guideline(summary: Summary, audit: Audit) -> Blocks:
    if terms := summary.guideline_terms:
        fit = audit.in_sample
        n, effective = fit.row_count, number(fit.effective_row_count, 4)
        yield (
            "Guideline 14's half-width is factor × t × CV(RMSE) × √(n / n′ × (1 + 2 / n′) / m) × baseline = "
            f"{terms.factor:.4f} × {terms.t_statistic:.4f} × {number(fit.rmse / fit.mean_load, 4)} × "
            f"√({n:,} / {effective} × (1 + 2 / {effective}) / {terms.row_count:,.0f}) × "
            f"{number(summary.total.gross, 4)} = {amount(terms.half_width, summary.unit, 4)}. The m "
            f"counted rows start in {count(terms.month_count, 'calendar month')}."
        )


def _list_removed_rows(savings: Savings, audit: Audit) -> Blocks:
    if audit.baseline_removed_rows is None:
        yield f"The rows that the baseline left out were {NOT_RECORDED}."
    elif not audit.baseline_removed_rows:
        yield "No row of the baseline period is left out."
    if not audit.reporting_removed_rows:
        yield "No row of the reporting period is left out."
    for period, runs in savings.removed_rows.groupby("period"):
        columns = {
            "From": runs["start"],
            "To": runs["end"],
            "Reason": runs["reason"].replace(REASONS).map(capitalised),
            "Rows": runs["row_count"],
            "Days": runs["days"].map("{:,.2f}".format),
        }
        caption = (
            f"Left out of the {period} period: {count(runs['row_count'].sum(), 'row')}, or "
            f"{round(runs['days'].sum(), 2):,g} days, as in removed_rows.csv."
        )
        yield Grid(caption, pd.DataFrame(columns), labels=3)
