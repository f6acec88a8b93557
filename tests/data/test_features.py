"""Features, splits and lags."""

import numpy as np
import pandas as pd
import pytest

from energy_tune.core.errors import UserError
from energy_tune.data.prepare import prepare_data
from energy_tune.data.protocol import DataConfig
from energy_tune.store.pipeline import load_pipeline, save_pipeline


def prepared(table, run=0, window=0, earlier=False, **config):
    return prepare_data(table, DataConfig(**config), run, window, earlier)


def named(rows):
    return pd.DataFrame(rows.x, columns=[feature.name for feature in rows.features])


def test_calendar_features_follow_local_time(read, series):
    meter = series("2023-03-20", 24 * 14, zone="Europe/Berlin")
    table = read(meter.assign(time=meter["time"].dt.tz_convert("UTC")), timezone="Europe/Berlin")
    features, local = named(prepared(table).pipeline.rows_of(table)), meter["time"].dt
    np.testing.assert_allclose(features["hour sin"], np.sin(2 * np.pi * local.hour / 24), atol=1e-12)
    np.testing.assert_allclose(features["weekday cos"], np.cos(2 * np.pi * local.day_of_week / 7), atol=1e-12)
    np.testing.assert_array_equal(features["working_day"], local.day_of_week < 5)


def test_smoothed_temperature_halves_a_weight_each_day(read, series):
    meter = series().drop(index=range(30, 60))
    weights = 0.5 ** ((meter["time"].iloc[-1] - meter["time"]) / pd.Timedelta("1D"))
    last = named(prepared(read(meter)).test)["smoothed_temperature"].iloc[-1]
    assert last == pytest.approx(np.average(meter["temp"], weights=weights))


@pytest.mark.parametrize(("days", "has_season"), [(400, False), (460, True)])
def test_the_season_needs_a_year_of_training_rows(read, series, days, has_season):
    assert ("season sin" in named(prepared(read(series(rows=days, step="D"))).train)) == has_season


def test_the_scenarios_share_out_the_features(read, series):
    table = read(series(rows=240).assign(holiday=lambda meter: (meter.index // 24 == 2) * 1))
    sources = {
        s: set(prepared(table, features={"scenario": s}).train.sources())
        for s in ("all", "weather", "temporal")
    }
    assert sources["weather"] == {"temp", *(f"smoothed_temperature{span}" for span in ("", "_3h", "_96h"))}
    assert sources["temporal"] == {"holiday", "hour", "weekday", "working_day"}
    assert sources["all"] == sources["weather"] | sources["temporal"]


def test_a_series_is_split_in_time_with_folds_in_blocks(read, series):
    data = prepared(read(series()))
    assert data.test.row.tolist() == list(range(96, 120))
    assert [held.tolist() for _, held in data.cv.folds] == [list(range(k, k + 32)) for k in (0, 32, 64)]


def test_a_random_split_follows_the_seed_and_varies_by_run_only_if_asked(read, designs):
    table = read(designs)

    def test_rows(**config):
        data = prepared(table, **config)
        assert sorted([*data.train.row, *data.test.row]) == list(range(40))
        assert sorted(np.concatenate([held for _, held in data.cv.folds])) == list(range(32))
        return set(data.test.row)

    assert test_rows() == test_rows(run=3) != test_rows(seed=1)
    assert test_rows(split={"per_run": True}) != test_rows(run=3, split={"per_run": True})


def test_outliers_leave_the_training_rows_only(read, series):
    meter = series()
    meter.loc[[5, 110], "kwh"] = 9000
    data = prepared(read(meter), preprocess={"outliers": True})
    assert (len(data.train), data.train.y.max() < 9000, data.test.y.max()) == (95, True, 9000)


def test_test_rows_change_nothing_in_the_training_rows(read, series):
    meter = series()
    meter.loc[94:95, "temp"] = np.nan  # a gap that could be bridged from the first test row
    changed = pd.concat([meter[:96], series(seed=1)[96:]])
    first, second = (prepared(read(frame), horizon=2) for frame in (meter, changed))
    np.testing.assert_array_equal(first.train.x, second.train.x)


def test_lags_go_by_the_clock_across_gaps_and_clock_changes(read, series):
    meter = series("2023-10-20", 24 * 14, zone="Europe/Berlin").drop(index=[50, 51, *range(200, 230)])
    table = read(meter, timezone="Europe/Berlin")
    data = prepared(table, horizon=24, earlier=True)
    features, by_time = named(data.pipeline.rows_of(table)), meter.set_index("time")
    wall_clock = pd.to_datetime(by_time.index, utc=True).tz_convert("Europe/Berlin").tz_localize(None)
    for lag in (24, 25, 168):
        then = by_time.set_axis(wall_clock).reindex(wall_clock - pd.Timedelta(hours=lag))
        np.testing.assert_array_equal(features[f"past consumption -{lag}"], then["kwh"])
        np.testing.assert_array_equal(features[f"temp [-{lag}]"], then["temp"])


@pytest.mark.parametrize("horizon", [1, 24, 30])
@pytest.mark.parametrize(("window", "earlier"), [(0, False), (0, True), (12, False)])
def test_no_input_changes_with_consumption_inside_the_horizon(read, series, horizon, window, earlier):
    meter, row = series(rows=400).drop(index=[100, 355]), 380

    def seen(first_changed):
        changed = meter.assign(kwh=meter["kwh"] + 300.0 * (meter.index >= first_changed))
        data = prepared(read(changed), window=window, earlier=earlier, horizon=horizon)
        upto = data.test.local_time <= np.datetime64(meter["time"][row])
        return np.column_stack([data.test.x, *data.naive.values()])[upto]

    np.testing.assert_array_equal(seen(row - horizon + 1), seen(len(meter) + 2))
    assert not np.array_equal(seen(row - horizon), seen(len(meter) + 2), equal_nan=True)


@pytest.mark.parametrize(
    ("rows", "change", "config", "cause"),
    [
        (7, {}, {}, "Too few rows"),
        (120, {"kwh": 5.0}, {}, "nothing to learn"),
        (120, {}, {"horizon": 1, "split": {"kind": "random"}}, "split=chronological"),
        (120, {"time": 1}, {"horizon": 1}, "needs time stamps"),
        (120, {}, {"split": {"test_from": "2024-01-01"}}, "leaves no test rows"),
    ],
)
def test_what_cannot_be_tuned_is_refused(read, series, rows, change, config, cause):
    with pytest.raises(UserError, match=cause):
        prepared(read(series(rows=rows).assign(**change)), **config)


def test_new_rows_get_the_features_that_they_would_have_had_in_the_series(read, saved, series, tmp_path):
    truth = series("2023-03-01", 24 * 32, zone="Europe/Berlin")
    truth["time"] = truth["time"].dt.strftime("%m/%d/%Y %H:%M")
    keys = {
        "weather": saved(truth[["time", "temp"]]),
        "timezone": "Europe/Berlin",
        "calendar": saved("2023-04-01\n"),
    }
    meter = truth[["time", "kwh"]]
    save_pipeline(prepared(read(meter[:743], **keys), horizon=24).pipeline, tmp_path / "model")
    plan = load_pipeline(tmp_path / "model")
    new = plan.read_new(saved(meter[743:767][["time"]]))  # 04/01 alone could be in January
    np.testing.assert_allclose(new.rows.x, plan.rows_of(read(meter, **keys)).x[743:767])
    assert new.source["time"].tolist() == meter["time"][743:767].tolist()


def test_new_rows_may_be_finer_than_the_model_but_not_coarser(read, saved, series):
    plan, quarters = prepared(read(series())).pipeline, series("2023-02-01", 16, "15min")
    np.testing.assert_allclose(
        plan.read_new(saved(quarters)).rows.y, quarters.resample("h", on="time")["kwh"].sum()
    )
    with pytest.raises(UserError, match="steps of 1 day"):
        plan.read_new(saved(series(step="D")))
    with pytest.raises(UserError, match=r"in UTC.*dataset\.timezone"):
        plan.read_new(saved(series(zone="UTC")))


def test_new_designs_are_matched_by_name_and_label(read, saved, designs):
    plan = prepared(read(designs)).pipeline
    new = plan.read_new(saved("WALL;Ratio;Area;remark\nBRICK;0,5;900;first\nstraw;0,25;800;\n"))
    np.testing.assert_array_equal(new.rows.x, [[900, 0.5, 0, 1, 0], [800, 0.25, *[np.nan] * 3]])
    assert "'straw'" in new.findings[0].message
    with pytest.raises(UserError, match="lacks 'ratio'"):
        plan.read_new(saved(designs.drop(columns="ratio")))
