"""All that a reviewer needs to recompute a saving."""

from dataclasses import replace

import numpy as np
import pandas as pd

from energy_tune.analysis.savings.equation import compute_equations, compute_term_values
from energy_tune.analysis.savings.ledger import ledger_of
from energy_tune.analysis.savings.summary import Audit
from energy_tune.core.arrays import Array
from energy_tune.core.guideline import compute_fit_statistics
from energy_tune.core.rows import Rows
from energy_tune.data.features.pipeline import NewRows
from energy_tune.data.features.spec import HALF_LIVES
from energy_tune.data.io.files import describe_files
from energy_tune.study.model import TunedModel
from energy_tune.study.provenance import RemovedRows, group_removed_rows

PROBE_ROW_COUNT = 64  # enough for a tree that uses an input in a few of its leaves
NO_EFFECT = 1e-9  # of the largest prediction


def build_audit(
    model: TunedModel, new: NewRows, before: pd.DataFrame, after: pd.DataFrame
) -> tuple[Audit, pd.DataFrame, pd.DataFrame]:
    """Return the audit, and the rows of the baseline and reporting periods at the data's own step.

    `before` is the ledger of held-out predictions. In `after`, `left_out` is empty for the counted rows.
    """
    rows, spec, provenance = model.fitted_rows, model.pipeline.spec, model.provenance
    fitted = ledger_of(
        rows, model.predictor.predict(rows) if model.in_sample is None else model.in_sample, spec
    )
    equations, inputs = compute_equations(model.predictor, rows), find_used_inputs(model)
    held_out = compute_fit_statistics(before["actual"].to_numpy(), before["baseline"].to_numpy(), 0)
    actual, predicted = fitted[["actual", "baseline"]].to_numpy().T
    parameter_count = sum(equation.parameter_count for equation in equations)
    if not equations:
        # The count at which the fitted errors, on n - p degrees of freedom, match the held-out ones.
        optimism = 1 - np.square(actual - predicted).mean() / (held_out.rmse**2 or 1)
        parameter_count = int(np.clip(round(len(rows) * optimism), 1, len(rows) - 1))
    in_sample = compute_fit_statistics(actual, predicted, parameter_count)
    audit = Audit(
        model_name=provenance and provenance.model_name,
        parameters=provenance.parameters if provenance else {},
        inputs=inputs,
        ignored_inputs=[name for name in (*spec.columns, *spec.constants) if name not in inputs],
        baseline_files=provenance and provenance.files,
        reporting_files=describe_files(new.sources),
        equations=equations,
        in_sample=in_sample if equations else replace(in_sample, rmse=max(in_sample.rmse, held_out.rmse)),
        held_out=held_out,
        baseline_removed_rows=provenance and provenance.removed_rows,
        reporting_removed_rows=group_rows(after, after["left_out"].to_numpy()),
    )
    held_out_by_row = pd.Series(before["baseline"].to_numpy(), before["row"])
    baseline_rows = fitted[["start", "days", "actual"]].assign(
        fitted=predicted, held_out=held_out_by_row.reindex(rows.row).to_numpy()
    )
    reporting_rows = after[["start", "days", "reading", "actual", "baseline", "adjustment", "left_out"]]
    return (
        audit,
        _join_inputs(baseline_rows, model, rows, inputs),
        _join_inputs(reporting_rows, model, new.rows.take(after["position"].to_numpy()), inputs),
    )


def group_rows(ledger: pd.DataFrame, reasons: Array) -> list[RemovedRows]:
    start = ledger["start"].to_numpy("datetime64[s]").astype(np.int64)
    return group_removed_rows(start, ledger["days"].to_numpy(), reasons)


def _join_inputs(table: pd.DataFrame, model: TunedModel, rows: Rows, inputs: list[str]) -> pd.DataFrame:
    values = model.pipeline.source_values(rows)[inputs].assign(**compute_term_values(model.predictor, rows))
    return table.join(values.set_axis(table.index), suffixes=("", " (input)"))


def find_used_inputs(model: TunedModel) -> list[str]:
    """Return the inputs that change a prediction when they are set to their extremes."""
    fitted, temperature = model.fitted_rows, model.pipeline.spec.temperature
    sources, extremes = fitted.sources(), (np.fmin.reduce(fitted.x), np.fmax.reduce(fitted.x))
    sample = np.random.default_rng(0).permutation(len(fitted))[:PROBE_ROW_COUNT]
    probe = fitted.take(np.tile(sample, 2 * len(sources)))
    for blocks, columns in zip(
        probe.x.reshape(len(sources), 2, len(sample), -1), sources.values(), strict=True
    ):
        for block, extreme in zip(blocks, extremes, strict=True):
            block[:, columns] = extreme[columns]
    predicted = model.predictor.predict(probe).reshape(len(sources), 2, -1)
    reference = model.predictor.predict(fitted.take(sample))
    has_effect = np.abs(predicted - reference).max((1, 2)) > NO_EFFECT * np.abs(reference).max()
    used = [name for name, is_used in zip(sources, has_effect, strict=True) if is_used]
    is_smoothed = any(name.removesuffix(" (derived)") in HALF_LIVES for name in used)
    return [name for name in sources if name in used or (name == temperature and is_smoothed)]
