"""`energy-tune predict`: a tuned model on new rows, with intervals and the saving."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from os import PathLike

import numpy as np
import pandas as pd

from energy_tune.analysis.savings import sentences
from energy_tune.analysis.savings.estimate import estimate_savings
from energy_tune.analysis.savings.reporting import NoSaving, find_reporting_rows
from energy_tune.analysis.savings.settings import SavingsOptions
from energy_tune.analysis.savings.summary import Total
from energy_tune.analysis.savings.uncertainty import table_half_width
from energy_tune.api.new_rows import ReadsNewRows, config_of
from energy_tune.api.results import Study, model_of
from energy_tune.core.arrays import Array
from energy_tune.core.intervals import COVERAGE
from energy_tune.core.metrics import all_scores
from energy_tune.core.rows import Rows
from energy_tune.core.words import amount, count, quoted, some
from energy_tune.data.features.pipeline import NewRows
from energy_tune.data.io.frames import Source
from energy_tune.store.writer import OutputFile
from energy_tune.study.model import TunedModel

ADDED = ("predicted", "lower", "upper", "out_of_range", "out_of_range_inputs", "missing_inputs")
SLACK = 1e-3  # of an input's range, for values that were rounded or derived


class PredictConfig(ReadsNewRows):
    output: str | None = None
    reporting_from: str | None = None  # the first day of the period that is scored and totalled


@dataclass(frozen=True, repr=False)
class Prediction:
    """A tuned model's predictions for new rows.

    Attributes:
        table: The input's own columns, then the prediction, its interval and the marks, as in the file.
        scores: Every metric against the input's readings, if it has any.
        saving: Predicted minus actual with its interval, as `savings` gives it, or None.
        verdict: All of that in plain sentences, as the command prints it.
    """

    table: pd.DataFrame
    unit: str
    answer: list[str]
    cautions: list[str]
    scores: dict[str, float] = field(default_factory=dict)
    saving: Total | None = None
    saving_lines: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        return "\n".join(self.verdict)

    @property
    def verdict(self) -> list[str]:
        return [*self.answer, *self.saving_lines, *self.cautions]


def predict(
    study: Study | TunedModel | str | PathLike[str],
    *overrides: str,
    data: Source | None = None,
    weather: Source | None = None,
) -> Prediction:
    """Predict new rows, and score them if they have readings. Nothing is written unless `output` is given.

    Args:
        study: A study, its model, or its folder.
        *overrides: Words as on the command line, such as "dataset.timezone=Europe/Oslo" or "output=new.csv".
        data: The new rows, as a DataFrame or a file, in place of `input`.
        weather: A DataFrame or a file, in place of `dataset.weather`.

    >>> import energy_tune
    >>> houses = pd.DataFrame({"wall": np.arange(40.0) % 7, "roof": np.arange(40.0) % 5})
    >>> houses["load"] = 50 - 2 * houses["wall"] - houses["roof"] + np.sin(np.arange(40))
    >>> words = "dataset=file", "dataset.target=load", "model=linear", "optimizer=none", "runs=1"
    >>> new = pd.DataFrame({"wall": [3, 30], "roof": [2, 2]})
    >>> predict(energy_tune.run(*words, data=houses), data=new).table["out_of_range"].tolist()
    [False, True]
    """
    config = config_of(PredictConfig, overrides, data, weather)
    return run_predict(model_of(study, config.trust), config)


def run_predict(model: TunedModel, config: PredictConfig) -> Prediction:
    output = OutputFile(config.output, "predict", config.list_paths(model)) if config.output else None
    new, unit = config.read(model), model.pipeline.unit
    found = model.with_intervals(new.rows)
    outside = out_of_range(new.rows, model)
    missing = _by_input(new.rows, np.isnan(new.rows.without_window().x))
    added = [*(found[name] for name in ADDED[:3]), outside.any(axis=1), _named(outside), _named(missing)]
    table = new.source.reset_index(drop=True).rename(columns={name: f"{name} (input)" for name in ADDED})
    table = table.assign(**dict(zip(ADDED, added, strict=True)))
    table = table.iloc[np.argsort(new.rows.row, kind="stable")].reset_index(drop=True)
    if output:
        output.write(table)

    half_width = found["upper"] - found["predicted"]
    width = (
        f"±{amount(half_width.mean(), unit)}{'' if np.allclose(half_width, half_width[0]) else ' on average'}"
    )
    answer = [f"Predicted {count(len(table), 'row')}, with {COVERAGE:.0%} intervals of {width}."]
    result = Prediction(table, unit, answer, list(_cautions(model, new, half_width, outside, missing)))
    is_reporting = find_reporting_rows(model, new.rows, config.reporting_from)
    if np.isnan(new.rows.y).all():
        return result
    return _against_actual(result, model, new, found, is_reporting, config)


def _cautions(
    model: TunedModel, new: NewRows, half_width: pd.Series, outside: pd.DataFrame, missing: pd.DataFrame
) -> Iterator[str]:
    if np.isinf(half_width).any():
        yield f"{len(model.held)} held-out errors are too few to bound an interval: it takes 9."
    for marks, problem in (
        (outside, "marked out_of_range, an input lies outside what the model saw"),
        (missing, "with missing_inputs, a typical value stands in for an unknown one"),
    ):
        if marks.any(axis=None):
            culprits = marks.sum().sort_values(ascending=False, kind="stable")
            rows, names = (
                count(marks.any(axis=1).sum(), "row"),
                some(map(quoted, culprits.index[culprits > 0])),
            )
            yield f"In {rows}, {problem} ({names}). The intervals may not hold there."
    yield from (
        each.message for each in new.findings if (each.warning or each.changed) and each.kind != "imputed"
    )


def out_of_range(rows: Rows, model: TunedModel) -> pd.DataFrame:
    """For each row and input, whether it lies beyond the training rows. An unknown category does."""
    rows, train = rows.without_window(), model.fitted_rows.without_window()
    low, high = np.fmin.reduce(train.x), np.fmax.reduce(train.x)
    beyond = (rows.x < low - SLACK * (high - low)) | (rows.x > high + SLACK * (high - low))
    beyond |= np.isnan(rows.x) & [feature.source in model.pipeline.spec.levels for feature in rows.features]
    return _by_input(rows, beyond)


def _by_input(rows: Rows, marks: Array) -> pd.DataFrame:
    sources = rows.without_window().sources()
    return pd.DataFrame({name: marks[:, columns].any(1) for name, columns in sources.items()})


def _named(marks: pd.DataFrame) -> pd.Series:
    return marks.dot(marks.columns + "; ").str.removesuffix("; ")


def _has_gaps(rows: Rows, model: TunedModel) -> bool:
    assert rows.moment is not None and model.pipeline.spec.step
    return bool((np.diff(rows.moment) > 1.5 * model.pipeline.spec.step).any())


def _against_actual(
    result: Prediction,
    model: TunedModel,
    new: NewRows,
    found: pd.DataFrame,
    is_reporting: Array,
    config: PredictConfig,
) -> Prediction:
    rows, known = new.rows, ~np.isnan(new.rows.y)
    fresh = known & is_reporting
    used = fresh if fresh.any() else known
    actual, (predicted, lower, upper) = rows.y[used], found[list(ADDED[:3])][used].to_numpy().T
    days = None if rows.local_time is None else rows.local_time[used].astype("datetime64[D]")
    period = "" if days is None else f" from {days.min()} to {days.max()}"
    inside = np.mean((lower <= actual) & (actual <= upper))
    line = f"Of {count(len(actual), 'actual value')}{period}, {inside:.1%} lie inside their intervals."
    result = replace(result, answer=[*result.answer, line], scores=all_scores(actual, predicted))

    def warned(*more: str) -> list[str]:
        return list(dict.fromkeys([*more, *result.cautions]))

    if not fresh.any():
        text = "The model was fitted on all of these rows, so its scores flatter it and no saving is given."
        if model.pipeline.has_time:
            text = (
                "No reading lies after the baseline period, so the scores may flatter the model and no "
                "saving is given. For a simulated retrofit, give reporting_from."
            )
        return replace(result, cautions=warned(text))
    if not model.pipeline.has_time:
        half_width = table_half_width(model.errors, len(actual), COVERAGE)
        total = Total(float(predicted.sum()), float(actual.sum()), half_width, gross=np.abs(predicted).sum())
        lines = [sentences.saving_line(total, result.unit, COVERAGE)]
        if old := int((known & ~fresh).sum()):
            lines.append(f"The figures leave out {count(old, 'row')} that the model was fitted on.")
        return replace(result, saving=total, saving_lines=lines)
    predictions, options = found["predicted"].to_numpy(), SavingsOptions(reporting_from=config.reporting_from)
    if _has_gaps(rows, model):  # the saving needs a row for each skipped step, and the output must have none
        new, predictions = config.read(model, every_step=True), None
    try:
        summary = estimate_savings(model, new, options, predicted=predictions, with_audit=False).summary
    except NoSaving as reason:
        return replace(result, cautions=warned(str(reason)))
    lines = [*sentences.headline(summary), *sentences.events_sentences(summary)]
    lines.append("`energy-tune savings` gives the whole report, and takes the keys that change this figure.")
    return replace(result, saving=summary.total, saving_lines=lines, cautions=warned(*summary.cautions))
