"""From a table to training rows, test rows and folds."""

from dataclasses import dataclass, replace

import numpy as np

from energy_tune.core.arrays import Array, Indices
from energy_tune.core.errors import UserError
from energy_tune.core.rows import CrossValidation, Rows
from energy_tune.core.words import count, quoted
from energy_tune.data.features.columns import whole_cycles
from energy_tune.data.features.issued import is_issued, leads_of
from energy_tune.data.features.pipeline import FeaturePipeline, find_rows_without_temperature
from energy_tune.data.features.spec import choose_features
from energy_tune.data.findings import Finding
from energy_tune.data.protocol import DataConfig
from energy_tune.data.split import SplitKind, split_kind, split_rows
from energy_tune.data.table import Table
from energy_tune.data.time import series
from energy_tune.data.time.clock import DAY, WEEK, Clock
from energy_tune.data.validation import MIN_IN_FOLD, cross_validation, stretches_a_fold

FENCE = 1.5  # Tukey's, in interquartile ranges


@dataclass(frozen=True)
class Prepared:
    train: Rows
    test: Rows
    cv: CrossValidation
    unused: Rows  # those after a rolling origin's test period
    pipeline: FeaturePipeline
    split_kind: SplitKind
    findings: tuple[Finding, ...]  # beyond the table's own
    test_imputed: Array  # which test rows lack an input even after short gaps were interpolated
    naive: dict[str, Array]  # with a horizon, forecasts of the test rows that need no model


def prepare_data(
    table: Table, config: DataConfig, run: int = 0, window: int = 0, earlier: bool = False
) -> Prepared:
    """`run` matters only where the split varies. `window` is the steps that a sequence model reads.

    With a horizon and no window, `earlier` gives each row its inputs as they stood at each history lag too.
    """
    run = run if config.split.varies else 0
    rng = np.random.default_rng([config.seed, run])
    kind = split_kind(table, config)
    train, test = split_rows(table, config, kind, run, rng)
    unused = np.setdiff1d(np.flatnonzero(table.usable), np.r_[train, test], assume_unique=True)
    findings = []
    if config.preprocess.outliers and len(train):
        kept = _without_outliers(train, table.y[train])
        message = (
            f"{count(len(train) - len(kept), 'outlier')} left the training rows; the test rows keep theirs."
        )
        findings.append(Finding("outliers", message, changed=True))
        train = kept
    cv = _validation(table, train, config, kind, rng)
    if np.ptp(table.y[train]) == 0:
        raise UserError(
            f"{quoted(table.target_name)} is {table.y[train[0]]:g} in every training row, so there is "
            "nothing to learn. Check dataset.target and the split."
        )
    spec, choices = choose_features(table, config, train, test, window, earlier)
    pipeline = FeaturePipeline.of(spec, table)
    rows = pipeline.rows_of(table)
    if (lacks_temperature := find_rows_without_temperature(rows, spec)[train]).any():
        message = (
            f"{count(lacks_temperature.sum(), 'training row')} left out: {quoted(spec.temperature)} is "
            "unknown and cannot be interpolated. To use them, give their weather."
        )
        findings.append(Finding("no_weather", message, warning=True, changed=True))
        train = train[~lacks_temperature]
        cv = _validation(table, train, config, kind, rng)
    if spec.issued is not None:
        test, unused = _within_horizon(rows, test, config.horizon or 0), np.r_[unused, test]
        unused = np.setdiff1d(unused, test)
    imputed = pipeline.lacking(table.inputs, table.clock).any(axis=1).to_numpy()
    findings += [*choices, *_caveats(table, config, kind, imputed[train], imputed[test])]
    naive = _naive(rows, table.clock, config.horizon, train) if config.horizon and table.clock else {}
    naive = {name: values[test] for name, values in naive.items()}
    return Prepared(
        replace(rows.take(train), series=None),  # which holds the test rows
        rows.take(test),
        cv,
        rows.take(unused),
        pipeline,
        kind,
        tuple(findings),
        imputed[test],
        naive,
    )


def all_rows(data: Prepared, table: Table, config: DataConfig) -> tuple[Rows, CrossValidation]:
    """The rows for a refit, with their folds. The features stay those that the training rows chose."""
    positions = np.flatnonzero(table.usable)
    if config.preprocess.outliers:
        positions = _without_outliers(positions, table.y[positions])
    rows, rng = data.pipeline.rows_of(table), np.random.default_rng([config.seed, 0])
    positions = positions[~find_rows_without_temperature(rows, data.pipeline.spec)[positions]]
    return rows.take(positions), _validation(table, positions, config, data.split_kind, rng)


def _validation(
    table: Table, positions: Indices, config: DataConfig, kind: SplitKind, rng: np.random.Generator
) -> CrossValidation:
    times = None if table.clock is None else table.clock.local_time[positions]
    stretches = stretches_a_fold(times, config.split.folds, config.split.stretch_days)
    return cross_validation(len(positions), config.split.folds, kind == "random", rng, stretches)


def _without_outliers(positions: Indices, y: Array) -> Indices:
    low, high = np.quantile(y, [0.25, 0.75])
    reach = FENCE * (high - low) if high > low else np.inf
    return positions[(y >= low - reach) & (y <= high + reach)]


def _within_horizon(rows: Rows, test: Indices, horizon: int) -> Indices:
    """A horizon shorter than a day leaves the rest of each day without a forecast to score."""
    if len(test := test[leads_of(rows).step[test] < horizon]) < MIN_IN_FOLD:
        raise UserError("Too few test rows lie within the horizon. Raise horizon or split.test_size.")
    return test


def _naive(rows: Rows, clock: Clock, horizon: int, train: Indices) -> dict[str, Array]:
    y = rows.y
    if is_issued(rows):
        last, _, week_ago = rows.x[:, [feature.role == "history" for feature in rows.features]].T
        last = np.where(np.isnan(last), y[train].mean(), last)
        return {"last_value": last, "same_hour_last_week": np.where(np.isnan(week_ago), last, week_ago)}
    last = series.last_known(y, clock.moment, horizon, clock.step)
    naive = {"last_value": np.where(np.isnan(last), y[train].mean(), last)}
    if WEEK % clock.step == 0 and clock.step < WEEK:
        lag = whole_cycles(horizon, WEEK // clock.step)
        week_ago = series.pick(y, series.get_lag_indices(clock, lag, horizon))
        naive["same_hour_last_week"] = np.where(np.isnan(week_ago), naive["last_value"], week_ago)
    return naive


def _caveats(table: Table, config: DataConfig, kind: SplitKind, train: Array, test: Array) -> list[Finding]:
    """What a reader of the scores should know. `train` and `test` mark the rows that lack an input."""
    findings = []
    if train.any() or test.any():
        filler = f"The training rows' {config.preprocess.impute} stands in."
        if config.preprocess.nearby_days and table.clock and table.clock.step <= DAY:
            filler = (
                f"The days around the gap stand in, or else the training rows' {config.preprocess.impute}."
            )
        message = (
            f"{count(int(train.sum()), 'training row')} and {count(int(test.sum()), 'test row')} lack an "
            f"input that cannot be interpolated. {filler}"
        )
        findings.append(Finding("imputed", message, warning=bool(max(train.mean(), test.mean()) > 0.1)))
    if kind == "random" and table.clock is not None and not table.dataset.test_path:
        message = (
            "A random split of a time series flatters every model, since each test row has near copies among "
            "the training rows. split=chronological shows how well a model predicts a new period."
        )
        findings.append(Finding("random_split", message, warning=True))
    if config.horizon and config.features.scenario != "temporal" and len(table.inputs.columns):
        message = (
            "Measured weather stands in for a weather forecast, so real forecasts will be somewhat worse."
        )
        findings.append(Finding("measured_weather", message))
    return findings
