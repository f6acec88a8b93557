"""The page of one experiment."""

from collections.abc import Iterator
from dataclasses import astuple
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from energy_tune.core.intervals import CONFIDENCE, COVERAGE
from energy_tune.core.metrics import METRICS, metric_title, score_text
from energy_tune.core.words import amount, baseline_name, capitalised, count, number, titled
from energy_tune.data.settings import listed
from energy_tune.data.time.clock import DAY, duration
from energy_tune.report import fit_figures, search_figures
from energy_tune.report.canvas import COLUMN, PAGE, Chart, short
from energy_tune.report.model_page import model_sections
from energy_tune.report.page import Blocks, Grid, Page, Section, Tile
from energy_tune.report.selection import selection_blocks
from energy_tune.report.verdict import Verdict
from energy_tune.store.writer import Staging


def experiment_page(verdict: Verdict, staging: Staging) -> Page:
    config, data = verdict.config, verdict.data
    source = next(iter(listed(config["dataset"]["path"])), data.name)
    facts = [
        f"model {config['model']['name']}",
        f"optimizer {config['optimizer']['name']}" * verdict.searched,
    ]
    facts += [count(len(verdict.results.best_params), "run"), verdict.manifest.label]
    predictions, (headlines, added) = _predictions(verdict), model_sections(staging)
    return Page(
        title=f"Predicting {data.target} in {source.replace('\\', '/').rpartition('/')[2]}",
        subtitle=" · ".join(filter(None, facts)),
        answer=[*verdict.answer, *headlines],
        cautions=verdict.cautions,
        tiles=list(_tiles(verdict)),
        lead=islice(predictions, 1 if verdict.step else 2),
        bad_news=verdict.bad_news,
        sections=[
            Section("Accuracy", _accuracy(verdict)),
            Section("Predictions", predictions),
            *added,
            Section("The chosen inputs", selection_blocks(verdict.results)),
            Section("The model", _model(verdict.manifest.notes)),
            Section("The search" if verdict.searched else "Cross-validation", _search(verdict)),
            Section("The data", _data(verdict)),
        ],
    )


def _tiles(verdict: Verdict) -> Iterator[Tile]:
    for name in [name for name in ("rmse", "r2", "cv_rmse", "nmbe", "mae") if name in verdict.scores][:4]:
        value, lower, upper = (score_text(name, end) for end in astuple(verdict.scores[name]))
        title, note = (
            f"Test {metric_title(name, verdict.unit)}",
            f"{CONFIDENCE:.0%} interval {lower} to {upper}",
        )
        yield Tile(title, value, note)


def _accuracy(verdict: Verdict) -> Blocks:
    results, unit, saved = verdict.results, verdict.unit, verdict.manifest.saved_run
    shown = [name for name in ("rmse", "mae", "r2", "cv_rmse", "nmbe") if name in verdict.scores]
    rows = [["This model", *(score_text(name, verdict.scores[name].value) for name in shown), ""]]
    for name, gain in sorted(verdict.gains.items(), key=lambda item: item[1].value):
        scores = [score_text(metric, verdict.baseline_scores.loc[name, metric]) for metric in shown]
        margin = f"{number(gain.value)} ({number(gain.lower)} to {number(gain.upper)})"
        rows.append(
            [capitalised(baseline_name(name).removeprefix("the ").removeprefix("a ")), *scores, margin]
        )
    resampled = f"blocks of {verdict.block} neighbouring rows" if verdict.block > 1 else "the rows"
    yield Grid(
        f"The saved model (run {saved}, the best in cross-validation) beside the "
        "baselines on the same test rows. "
        f"The gain is the baseline's RMSE less this model's, with a {CONFIDENCE:.0%} "
        f"interval from resampling {resampled}.",
        pd.DataFrame(
            rows, columns=["Model", *(metric_title(name, unit) for name in shown), titled("Gain", unit)]
        ),
        marked=0,
    )
    # Bills that were left out in turn also set the intervals, and so cannot check them.
    if (
        np.isfinite(widths := verdict.test["half_width"]).all()
        and verdict.manifest.split.kind != "leave_one_out"
    ):
        covered = ((verdict.test["actual"] - verdict.test["predicted"]).abs() <= widths).mean()
        yield (
            f"Its {COVERAGE:.0%} prediction intervals, of ±{amount(widths.mean(), unit)} on average, hold "
            f"{covered:.1%} of the test rows. They were set on the training rows alone."
        )
    if verdict.manifest.refitted:
        yield "Once these scores were taken, the saved model was fitted again on all rows."
    yield _over_runs(verdict)
    if (complete := results.tables.get("metrics_complete_weather")) is not None:
        kept = complete[complete["run"] == saved]
        for _, scores in kept.iterrows():
            told = ", ".join(f"{metric_title(name, unit)} {score_text(name, scores[name])}" for name in shown)
            yield f"Without the test rows whose weather had to be imputed: {told}."


def _over_runs(verdict: Verdict) -> Grid:
    metrics = verdict.results.metrics
    parts = {part.title(): metrics[metrics["split"] == part] for part in ("train", "test")}
    if (unpolished := verdict.results.tables.get("metrics_unpolished")) is not None:
        parts["Test, before polish"] = unpolished[unpolished["split"] == "test"]

    def spread(name: str, values: pd.Series) -> str:
        mean = score_text(name, values.mean())
        alike = ".1e" if "e" in mean else f",.{len(mean.partition('.')[2])}f"
        return f"{mean} ± {values.std():{alike}}" if values.count() > 1 else mean

    frame = pd.DataFrame({"Metric": [metric_title(name, verdict.unit) for name in METRICS]})
    for title, rows in parts.items():
        frame[title] = [spread(name, rows[name]) for name in METRICS]
    luck = (
        ""
        if verdict.manifest.split_per_run
        else " All runs share one split, so the spread is only the search's luck."
    )
    many = len(parts["Test"]) > 1
    return Grid(
        f"Mean ± standard deviation over the runs.{luck}" if many else "Every metric of the one run.", frame
    )


def _predictions(verdict: Verdict) -> Iterator[Chart]:
    """The most telling first: they open the page."""
    target = titled(short(verdict.data.target), verdict.unit)
    error = titled("Actual − predicted", verdict.unit)
    if verdict.step:
        step, rows = pd.Timedelta(seconds=verdict.step), verdict.predictions
        rows = rows.drop_duplicates("row", keep="last")  # a bill that was left out in turn is there twice
        # Without its offset, a stamp is the time on the building's own clock.
        times = pd.to_datetime(rows["timestamp"].str[:19], format="ISO8601")
        timed = rows.set_axis(times).sort_index(kind="stable")
        if verdict.step < DAY:
            yield fit_figures.typical_week(timed, target, step)
        yield fit_figures.whole_period(timed, target, step, verdict.manifest.split.kind != "random")
    if (by_lead := verdict.results.tables.get("errors_by_lead")) is not None:
        yield fit_figures.errors_by_lead(by_lead, titled("Error", verdict.unit))
    yield fit_figures.scatter(verdict.test, target)
    yield fit_figures.residuals(verdict.test, target, error)
    if verdict.step and verdict.step <= DAY:
        yield fit_figures.errors_by_time(timed, error, by_hour=verdict.step < DAY)


def _search(verdict: Verdict) -> Blocks:
    results, manifest = verdict.results, verdict.manifest
    winners, metric = results.best_params, METRICS[manifest.fitness]
    label = metric_title(metric.name, verdict.unit)
    if verdict.searched:
        yield " ".join(_method(verdict, label))
        logs = [results.convergence(run) for run in winners["run"]]
        points = results.tables.get("surface")
        axes = [name for name in manifest.space if points is not None and name in points]
        yield search_figures.convergence(logs, metric, label, COLUMN if 0 < len(axes) < 3 else PAGE)
        if points is not None and axes:
            yield search_figures.surface(points, winners, manifest.space, metric, label)
    else:
        yield "No optimizer searched for this model's settings."
    titles = {
        "cv_score": f"Cross-validated {label}",
        "cv_score_polished": "After polish",
        "cv_score_without_price": "Without the price",
    }
    scores = {
        name: [score_text(metric.name, value) for value in winners[name]]
        for name in titles
        if name in winners
    }
    frame = winners.assign(**scores).drop(columns=["seed", "seconds"])
    titles |= {"run": "Run", "evaluations": "Evaluations"}
    saved = winners["run"].tolist().index(manifest.saved_run)
    yield Grid(
        "What each run found. The marked run's model is saved.", frame.rename(columns=titles), marked=saved
    )


def _model(notes: dict[str, Any]) -> Blocks:
    yield from notes.get("remarks", ())
    yield from (Grid(table["caption"], pd.DataFrame(table["rows"])) for table in notes.get("tables", ()))
    if weights := notes.get("input_weights"):
        frame = pd.DataFrame(weights.items(), columns=["Input", "Weight"]).sort_values(
            "Weight", ascending=False
        )
        caption = (
            "Each input's weight in the kernel, chosen on the training rows. A heavier "
            "one lets the model bend faster."
        )
        yield Grid(caption, frame, bars="Weight")


def _method(verdict: Verdict, label: str) -> Iterator[str]:
    manifest = verdict.manifest
    yield f"Candidates were scored by {label} on validation rows; test rows had no part in the search."
    if manifest.evaluation == "surface":
        yield (
            "They were read from a surface through fitted points, and every reported "
            "score comes from a real fit."
        )
    yield f"Differences below {number(manifest.resolution, 2)} are ties."


def _data(verdict: Verdict) -> Blocks:
    data, split = verdict.data, verdict.manifest.split
    facts = {"Rows": f"{data.rows_used:,} used of {data.rows_read:,} read"}
    if dropped := {reason: rows for reason, rows in data.rows_dropped.items() if rows}:
        facts["Dropped"] = "; ".join(f"{reason}: {rows:,}" for reason, rows in dropped.items())
    if verdict.step:
        first, last = (stamp[:10] for stamp in data.period or ())
        zone = f" ({data.timezone})" if data.timezone else ""
        facts["Period"] = f"{first} to {last}, in steps of {duration(verdict.step)}{zone}"
    facts["Split"] = (
        f"{split.kind}, with {split.train_rows:,} rows to train on and {split.test_rows:,} to test"
    )
    yield from (f"{name}: {fact}." for name, fact in facts.items())
    yield from (finding.message for finding in data.findings if not finding.warning)
    matrix = verdict.results.tables["correlations"]
    yield fit_figures.correlations(matrix.iloc[:, -len(matrix) :])
