"""A reviewer can recompute the saving from the files, and the statistics match independent ones."""

import hashlib
import json

import numpy as np
import pandas as pd
import pytest
from savings_helpers import YEAR, baseline_of, build_bills, building, later, saved
from scipy.optimize import curve_fit

import energy_tune
from energy_tune.analysis.savings.folder import load_savings


def fit_least_squares(x, y, weights=None):
    """Return SciPy's coefficients and t-statistics."""
    sigma = None if weights is None else 1 / np.sqrt(weights)
    coefficients, covariance = curve_fit(
        lambda x, *b: x @ b, x, y, np.ones(x.shape[1]), sigma, jac=lambda x, *b: x
    )
    return coefficients, coefficients / np.sqrt(covariance.diagonal())


def assert_terms_match(equation, x, y, weights=None):
    coefficients, t_statistics = fit_least_squares(np.asarray(x, float), np.asarray(y), weights)
    np.testing.assert_allclose([term.least_squares for term in equation.terms], coefficients, rtol=1e-5)
    np.testing.assert_allclose([term.t_statistic for term in equation.terms], t_statistics, rtol=1e-5)


def build_degree_day_terms(equation, temperature):
    columns = [np.ones(len(temperature))]
    for term in equation.terms[1:]:
        *_, side, balance, _ = term.name.split()
        columns.append(np.maximum((float(balance) - temperature) * (1 if side == "below" else -1), 0))
    return pd.DataFrame(np.column_stack(columns), temperature.index)


@pytest.mark.parametrize("is_fahrenheit", [False, True])
def test_the_degree_day_equations_of_daily_data(is_fahrenheit):
    frame = building().eval("temperature = 32 + 1.8 * temperature") if is_fahrenheit else building()
    before = frame.loc["2022"]
    audit = energy_tune.savings(baseline_of(before, model="degree_days"), data=frame).summary.audit
    working = before.index.day_of_week < 5
    for equation, rows in zip(audit.equations, (before[working], before[~working]), strict=True):
        assert_terms_match(equation, build_degree_day_terms(equation, rows["temperature"]), rows["kwh"])
    assert (audit.in_sample.row_count, audit.in_sample.parameter_count) == (365, 6)


def test_the_degree_day_equation_of_bills_is_weighted_by_days():
    frame = building()
    bills, weather = build_bills(frame).drop(columns="temperature"), frame[["temperature"]]
    study = energy_tune.run("dataset.target=kwh", "model=degree_days", data=bills[:12], weather=weather)
    (equation,) = energy_tune.savings(study, data=bills, weather=weather).summary.audit.equations
    x = build_degree_day_terms(equation, frame.loc["2022", "temperature"]).resample("MS").mean()
    days = x.index.days_in_month.to_numpy()
    assert_terms_match(equation, x, bills["kwh"][:12] / days, days)


@pytest.mark.parametrize("ridge", [0, 100])
def test_the_linear_equation_reproduces_the_baseline(ridge):
    study = baseline_of(building().loc["2022"], f"model.space.ridge={ridge}", model="linear")
    result = energy_tune.savings(study, data=later())
    (equation,) = result.summary.audit.equations
    names = [term.name for term in equation.terms]
    before, after = (rows.assign(intercept=1.0) for rows in (result.baseline_rows, result.reporting_rows))
    assert_terms_match(equation, before[names], before["actual"])
    np.testing.assert_allclose(
        after[names] @ [term.coefficient for term in equation.terms], after["baseline"]
    )


def test_the_time_of_week_equation_has_no_redundant_term():
    frame = building("6h")
    study = baseline_of(frame.loc["2022"], "dataset.holidays=DE")
    result = energy_tune.savings(study, data=frame)
    (equation,), rows = result.summary.audit.equations, result.baseline_rows
    time, columns = rows["start"].dt, []
    is_occupied = time.strftime("%a %H:%M (occupied)").isin([term.name for term in equation.terms])
    for words in (term.name.split() for term in equation.terms):
        if words[0] == "degrees":
            center, low, high = (float(words[k].replace("∞", "inf")) for k in (2, 4, 6))
            degrees = rows["temperature"].clip(low, high) - np.clip(center, low, high)
            columns.append(degrees * (is_occupied == (words[7] == "(occupied)")))
        elif words[0] == "day":
            columns.append((rows["working_day"] == 0) & (time.strftime("%H:%M") == words[2]))
        else:
            columns.append(time.strftime("%a %H:%M") == " ".join(words[:2]))
    x = np.column_stack(columns).astype(float)
    assert np.linalg.matrix_rank(x) == x.shape[1] == result.summary.audit.in_sample.parameter_count
    np.testing.assert_allclose(x @ [term.coefficient for term in equation.terms], rows["fitted"], rtol=1e-4)
    t_statistics = fit_least_squares(x, rows["actual"].to_numpy())[1]
    np.testing.assert_allclose([term.t_statistic for term in equation.terms], t_statistics, atol=0.01)


def test_a_model_without_coefficients_gets_p_from_its_held_out_errors():
    study = baseline_of(building().loc["2022"], model="gradient_boosting")
    audit = energy_tune.savings(study, data=later()).summary.audit
    assert audit.equations == []
    assert audit.in_sample.r2 > audit.held_out.r2
    assert audit.in_sample.rmse == pytest.approx(audit.held_out.rmse, rel=0.01)


def test_the_files_recompute_the_saving_and_its_statistics(tmp_path, no_figures):
    frame = building("h").loc[:"2023-03"]
    frame.loc["2023-02-01":"2023-02-03", "kwh"] = 0
    frame.to_csv(meter := tmp_path / "meter.csv")
    keys = "dataset.target=kwh", "model=towt", "optimizer=none", "runs=1", "split.test_from=2023-01-01"
    energy_tune.run(*keys, data=meter).save(tmp_path / "study")
    energy_tune.savings(tmp_path / "study", f"output_dir={tmp_path}/out", data=meter)
    record = json.loads((tmp_path / "out/savings.json").read_bytes())
    audit, total = record["audit"], record["total"]
    before, after = (pd.read_csv(tmp_path / f"out/{name}_rows.csv") for name in ("baseline", "reporting"))

    checksum = hashlib.sha256(meter.read_bytes()).hexdigest()
    expected_files = [{"key": "path", "name": "meter.csv", "sha256": checksum}]
    assert audit["baseline_files"] == audit["reporting_files"] == expected_files
    assert (len(before), len(after)) == (8760, 90 * 24)
    counted = after[after["left_out"].isna()]
    assert counted[["baseline", "actual"]].sum().tolist() == pytest.approx(
        [total["baseline"], total["actual"]]
    )
    assert (
        [run["row_count"] for run in audit["reporting_removed_rows"]] == [len(after) - len(counted)] == [72]
    )
    for name, column in (("in_sample", "fitted"), ("held_out", "held_out")):
        residuals, fit = before["actual"] - before[column], audit[name]
        rmse = np.sqrt(np.square(residuals).sum() / (8760 - fit["parameter_count"]))
        assert fit["cv_rmse"] == pytest.approx(100 * rmse / before["actual"].mean())
        assert fit["autocorrelation"] == pytest.approx(residuals.autocorr())
    assert load_savings(tmp_path / "out").summary.audit.model_dump(mode="json") == audit


@pytest.mark.parametrize("keys", [[], ["refit=false"]])
def test_the_fitted_values_are_those_of_the_saved_model(keys):
    frame = building().loc["2022"].copy()
    frame.loc["2022-11-20":"2022-12-10", "temperature"] = np.nan
    study = baseline_of(frame, *keys)
    rows = energy_tune.savings(study, data=later()).baseline_rows
    assert len(rows) == (292 if keys else 344)
    np.testing.assert_allclose(rows["fitted"], study.model.predict(frame)["predicted"][rows["start"]])


def test_a_contract_can_use_the_guidelines_interval():
    frame = later((*YEAR, 0.985))
    default, contract = saved(frame), saved(frame, "uncertainty=guideline14")
    assert (default.finding, contract.finding) == ("no change", "saving")
    assert contract.total.half_width == default.summary.guideline_half_width
    assert contract.summary.drift_half_width == default.total.half_width
    assert contract.days["upper"].iloc[-1] == pytest.approx(contract.total.upper)
    assert "Guideline 14" in contract.verdict[0]
    assert f"{default.total.lower:,.0f} to {default.total.upper:,.0f}" in repr(contract)


def test_each_run_captions_its_own_fit(tmp_path, no_figures):
    study = baseline_of(building().loc["2022"], f"output_dir={tmp_path}/out", model="degree_days")
    run = json.loads((tmp_path / "out/runs/00/run.json").read_bytes())
    assert "saved" not in json.dumps(run)
    assert "fitted on 292 training rows" in json.dumps(run)
    assert "saved degree-day model, refitted on 365 rows" in study.manifest.notes["tables"][0]["caption"]
