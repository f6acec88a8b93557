"""The daily routine: recent readings and forecast weather in, the coming rows out."""

import doctest
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from model_helpers import office

import energy_tune
from energy_tune.api import forecast

KEYS = ("dataset.target=kwh", "model=towt", "optimizer=none", "runs=1", "n_jobs=1")
BUILDING = office(weeks=12, drift=15)
TUNED, NOW = 24 * 63, 24 * 79  # the rows that tuning saw, and those that have a reading


@pytest.fixture(scope="module")
def study():
    return energy_tune.run(*KEYS, "issued=00:00", "horizon=24", data=BUILDING[:TUNED])


def until(last_reading, end):
    return BUILDING[TUNED:end].assign(kwh=BUILDING["kwh"][:last_reading])


def widths(table):
    return (table["upper"] - table["predicted"]).to_numpy()


def test_the_docstrings_example_runs():
    result = doctest.testmod(forecast)
    assert result.attempted and not result.failed


def test_only_the_future_rows_come_out_wherever_their_weather_is(study, command):
    study.save("model")
    until(NOW, NOW + 24).to_csv("with_weather.csv", index=False)
    BUILDING[TUNED:NOW][["timestamp", "kwh"]].to_csv("readings.csv", index=False)
    BUILDING[TUNED : NOW + 24].drop(columns="kwh").to_csv("weather.csv", index=False)
    assert command("forecast model input=with_weather.csv output=a.csv") == 0
    for _ in ("today", "again"):
        assert command("forecast model input=readings.csv dataset.weather=weather.csv output=b.csv") == 0
    assert Path("a.csv").read_text() == Path("b.csv").read_text()
    table = pd.read_csv("a.csv", parse_dates=["timestamp"])
    assert list(table) == ["timestamp", "predicted", "lower", "upper"]
    assert table["timestamp"].tolist() == BUILDING["timestamp"][NOW : NOW + 24].tolist()
    in_hindsight = study.model.predict(BUILDING[TUNED:]).loc[NOW : NOW + 23]
    np.testing.assert_allclose(table[list(in_hindsight)], in_hindsight)


def test_stale_readings_widen_the_intervals(study, caplog):
    fresh = energy_tune.forecast(study, data=until(NOW, NOW + 24))
    assert "wider" not in caplog.text
    stale = energy_tune.forecast(study, data=until(NOW - 72, NOW + 24)).tail(24)
    assert "wider" in caplog.text and (widths(stale) > 1.2 * widths(fresh)).all()


def test_rows_without_weather_or_beyond_a_fixed_horizon_are_not_forecast(study):
    rows = until(NOW, NOW + 48)
    assert len(energy_tune.forecast(study, data=rows.assign(temperature=rows["temperature"][:-30]))) == 18
    with pytest.raises(energy_tune.UserError, match="no weather"):
        energy_tune.forecast(study, data=rows.assign(temperature=rows["temperature"][:-48]))
    with pytest.raises(energy_tune.UserError, match="no row after the last reading"):
        energy_tune.forecast(study, data=until(NOW, NOW))
    assert (
        len(energy_tune.forecast(energy_tune.run(*KEYS, "horizon=6", data=BUILDING[:TUNED]), data=rows)) == 6
    )


@pytest.mark.parametrize("model", ["towt", "svr"])
def test_past_consumption_gets_its_share_of_an_issued_forecast(model):
    study = energy_tune.run(*KEYS, f"model={model}", "issued=00:00", "horizon=24", data=BUILDING[:800])
    values = energy_tune.explain(study, "rows=20", "background=10", "sobol_samples=64").shap_values
    forecasts = study.model.predict(BUILDING[:800])["predicted"][values["row"]]
    np.testing.assert_allclose(values.drop(columns=["row", "predicted"]).sum(axis=1), forecasts, rtol=1e-5)
    assert values["past consumption"].abs().mean() > 1


@pytest.mark.parametrize("factor", [0.25, 15])
@pytest.mark.parametrize("keys", [("issued=00:00", "horizon=24"), ("horizon=1",)])
def test_a_wrong_last_reading_barely_moves_the_forecast(keys, factor, caplog):
    model, recent = energy_tune.run(*KEYS, *keys, data=BUILDING[:TUNED]), until(NOW, NOW + 24)
    expected = energy_tune.forecast(model, data=recent)["predicted"].sum()
    assert "last reading," not in caplog.text
    recent.loc[NOW - 1, "kwh"] *= factor
    assert energy_tune.forecast(model, data=recent)["predicted"].sum() == pytest.approx(expected, rel=0.05)
    assert "last reading," in caplog.text
    vouched = energy_tune.forecast(model, "dataset.genuine=all", data=recent)["predicted"].sum()
    assert vouched != pytest.approx(expected, rel=0.05)


def test_future_rows_need_only_a_temperature(caplog):
    solar = 400 * np.sin((BUILDING["timestamp"].dt.hour - 6) / 12 * np.pi).clip(0)
    frame = BUILDING.assign(solar=solar, kwh=BUILDING["kwh"] + 0.1 * solar)
    keys = "dataset.target=kwh", "model=linear", "optimizer=none", "runs=1", "issued=00:00", "horizon=24"
    model = energy_tune.run(*keys, data=frame[:TUNED])
    recent = frame[TUNED : NOW + 24].assign(kwh=frame["kwh"][:NOW])
    expected = energy_tune.forecast(model, data=recent)["predicted"]
    for data in (recent.assign(solar=solar[:NOW]), recent.drop(columns="solar")):
        caplog.clear()
        np.testing.assert_allclose(energy_tune.forecast(model, data=data)["predicted"], expected)
        assert "'solar' is unknown" in caplog.text


@pytest.mark.parametrize("change", ["2023-03-26", "2023-10-29"])
def test_daily_lags_follow_the_clock_change(change):
    end = pd.Timestamp(change) + pd.Timedelta(days=5)
    time = pd.date_range(end=end, periods=24 * 56, freq="h", tz="Europe/Berlin")
    kwh = 40 + 100 * ((time.hour >= 8) & (time.hour < 18)) + np.random.default_rng(0).normal(0, 1, len(time))
    keys = "dataset.target=kwh", "model=linear", "optimizer=none", "runs=1", "horizon=24"
    frame = pd.DataFrame({"time": time, "kwh": kwh})
    study = energy_tune.run(*keys, "dataset.timezone=Europe/Berlin", f"split.test_from={change}", data=frame)
    test = study.predictions.query("split == 'test'")
    assert (test["actual"] - test["predicted"]).abs().max() < 6


def test_the_last_reading_is_checked_in_a_period_that_the_model_has_seen(caplog):
    model = energy_tune.run(*KEYS, "issued=00:00", "horizon=24", data=BUILDING)
    recent = until(NOW, NOW + 24)
    recent.loc[NOW - 1, "kwh"] *= 0.25
    energy_tune.forecast(model, data=recent)
    assert f"at {recent['timestamp'][NOW - 1]:%Y-%m-%d %H:%M}, is implausible" in caplog.text
