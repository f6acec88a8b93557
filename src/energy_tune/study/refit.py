"""The model that a study saves: the winner, fitted again on all rows once its scores are taken."""

from dataclasses import replace

import numpy as np

from energy_tune.config.schema import Experiment
from energy_tune.core.arrays import Array
from energy_tune.core.errors import UserError
from energy_tune.core.intervals import ConformalInterval
from energy_tune.core.metrics import METRICS
from energy_tune.core.progress import logger
from energy_tune.data.features.pipeline import find_rows_without_temperature
from energy_tune.data.prepare import Prepared, all_rows
from energy_tune.data.table import Table
from energy_tune.models.base import Predictor, Training
from energy_tune.models.degree_days import DegreeDayModel
from energy_tune.models.prepare import prepare_problem
from energy_tune.study.context import Outcome
from energy_tune.study.model import TunedModel, joined_rows
from energy_tune.study.provenance import build_provenance
from energy_tune.study.result import RunRecord


def scored_model(outcome: Outcome, data: Prepared) -> TunedModel:
    """The winner as it was scored: fitted on the training rows alone."""
    order = np.argsort(outcome.held)
    predicted, actual = outcome.out_of_fold[order], data.train.y[outcome.held[order]]
    interval = ConformalInterval.of(predicted, actual - predicted, in_time=data.pipeline.has_time)
    test_errors = np.r_[data.test.y - outcome.on_test, np.full(len(data.unused), np.nan)]
    test = joined_rows(data.test, data.unused)
    if data.split_kind == "leave_one_out":  # the test rows are the training rows over again
        test, test_errors = data.unused, np.full(len(data.unused), np.nan)
    return TunedModel(
        outcome.predictor,
        data.pipeline,
        data.train,
        outcome.held,
        outcome.out_of_fold,
        test,
        interval,
        test_errors,
        in_sample=outcome.on_train,
    )


def refitted(
    model: TunedModel, experiment: Experiment, run: RunRecord, outcome: Outcome, data: Prepared, table: Table
) -> tuple[TunedModel, RunRecord]:
    """With the same features and hyperparameters. Its interval still comes from the validation errors."""
    if data.split_kind == "leave_one_out":
        return model, run
    try:
        predictor, run = _fit_on_all_rows(experiment, run, outcome, data, table)
    except UserError as error:
        logger.warning(
            f"The saved model is fitted on the training rows alone, since the refit failed: {error}"
        )
        return model, run
    return model if predictor is None else replace(
        model, predictor=predictor, refitted=True, in_sample=None
    ), run


def attach_provenance(model: TunedModel, experiment: Experiment, run: RunRecord, table: Table) -> TunedModel:
    """Return the model with the record of its baseline period, if it can serve as a baseline."""
    config = experiment.config
    if table.clock is None or config.horizon:
        return model
    fitted = model.fitted_rows
    fitted = fitted.take(np.flatnonzero(~find_rows_without_temperature(fitted, model.pipeline.spec)))
    provenance = build_provenance(
        experiment.model.name,
        run.parameters,
        config.dataset,
        table,
        model.pipeline,
        fitted.row,
        config.split.test_from,
    )
    in_sample = model.predictor.predict(fitted) if model.in_sample is None else model.in_sample
    return replace(model, provenance=provenance, in_sample=in_sample)


def _fit_on_all_rows(
    experiment: Experiment, run: RunRecord, outcome: Outcome, data: Prepared, table: Table
) -> tuple[Predictor | None, RunRecord]:
    config, model = experiment.config, experiment.model
    rows, cv = all_rows(data, table, config)
    if not (model.fit_needs_folds or config.horizon or config.features.select):
        cv = replace(cv, folds=[])
    seed = experiment.model_seed(run.run)
    training = Training(
        rows, cv, METRICS[config.fitness], config.preprocess, seed, config.features, dict(outcome.settled)
    )
    problem = prepare_problem(model, replace(training, is_refit=True), config.workers)
    point: Array | None = None if run.point is None else np.array(run.point)
    # The point of a network is its weights, which only the polish can carry over to other rows.
    if model.trains_weights and point is not None and (point := problem.polish(point)) is None:
        return None, run
    if isinstance(model, DegreeDayModel):  # an engineer signs the coefficients of the model that is used
        run = run.model_copy(update={"notes": problem.notes_at(point)})
    return problem.fit(point), run
