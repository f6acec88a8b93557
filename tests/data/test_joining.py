"""Weather, calendars, resampling and test files. pandas is the reference."""

import numpy as np
import pandas as pd
import pytest

from energy_tune.core.errors import UserError
from energy_tune.data.prepare import prepare_data
from energy_tune.data.protocol import DataConfig

METER, WEATHER = ["time", "kwh"], ["time", "temp"]


def naive(frame):
    return frame.assign(time=frame["time"].dt.tz_localize(None))


@pytest.mark.parametrize("zone", [None, "Europe/Berlin"])
def test_weather_joins_by_time_across_a_clock_change(read, saved, series, zone):
    truth = naive(series("2023-10-26", 150, zone="Europe/Berlin"))
    table = read(truth[METER][10:], weather=saved(truth[WEATHER][::-1]), timezone=zone)
    np.testing.assert_array_equal(table.inputs["temp"], truth["temp"][10:])


def test_weather_in_a_zone_of_its_own(read, saved, series):
    truth = series("2023-03-24", zone="Europe/Berlin")
    weather = naive(truth[WEATHER].assign(time=truth["time"].dt.tz_convert("UTC")))
    table = read(
        naive(truth[METER]), weather=saved(weather), timezone="Europe/Berlin", weather_timezone="UTC"
    )
    np.testing.assert_array_equal(table.inputs["temp"], truth["temp"])


@pytest.mark.parametrize(("fine", "coarse", "rows"), [("10min", "h", 600), ("h", "D", 480), ("D", "MS", 730)])
def test_finer_weather_is_averaged(read, saved, series, fine, coarse, rows):
    weather = series("2021-01-01", rows, fine)[WEATHER]
    means = weather.resample(coarse, on="time")["temp"].mean()
    table = read(series("2021-01-01", len(means), coarse)[METER], weather=saved(weather))
    np.testing.assert_allclose(table.inputs["temp"], means, atol=1e-12)


def test_billing_periods_get_the_weather_of_their_own_days(read, saved, series):
    weather = series("2021-01-01", 500, "D")
    first_days = np.cumsum([3, 29, 33, 30, 28, 32, 31, 29, 30, 34])
    table = read(weather[METER].iloc[first_days], weather=saved(weather[WEATHER]), stamps="start")
    expected = [days.mean() for days in np.split(weather["temp"].to_numpy(), first_days)[1:-1]]
    np.testing.assert_allclose(table.inputs["temp"][:-1], expected)


def test_coarser_weather_is_interpolated_and_daily_weather_held(read, saved, series):
    meter, hourly, daily = series(rows=97, step="15min")[METER], series(rows=25), series(rows=2, step="D")
    expected = hourly.set_index("time")["temp"].resample("15min").interpolate()
    np.testing.assert_allclose(
        read(meter, weather=saved(hourly[WEATHER])).inputs["temp"], expected, atol=1e-12
    )
    np.testing.assert_array_equal(
        read(meter, weather=saved(daily[WEATHER])).inputs["temp"], daily["temp"].repeat([96, 1])
    )


def test_wind_directions_average_round_the_compass(read, saved, series):
    weather = series(rows=240, step="30min")[["time"]].assign(wind_direction=[350, 20] * 120)
    np.testing.assert_allclose(read(series()[METER], weather=saved(weather)).inputs["wind_direction"], 5)


def test_only_short_weather_gaps_are_interpolated(read, saved, series):
    truth = series()
    table = read(truth[METER], weather=saved(truth[WEATHER].drop([10, 11, *range(100, 108)])))
    data = prepare_data(table, DataConfig())
    np.testing.assert_allclose(data.train.x[9:13, 0], np.linspace(*truth["temp"][[9, 12]], 4))
    assert data.test.row[data.test_imputed].tolist() == list(range(100, 108))


def test_longer_gaps_are_imputed_from_the_days_around_them_within_the_training_rows(read, series):
    meter = series()
    meter.loc[[*range(30, 38), *range(80, 88)], "temp"] = np.nan
    train = prepare_data(read(meter), DataConfig()).train
    temp = train.x[:, 0]
    np.testing.assert_allclose(temp[30:38], (temp[6:14] + temp[54:62]) / 2)
    assert not np.isin(range(80, 88), train.row).any()  # the day after is a test day
    plain = prepare_data(read(meter), DataConfig(preprocess={"nearby_days": False}))
    assert not np.isin(range(30, 38), plain.train.row).any()


def test_weather_that_does_not_overlap_or_stops_early(read, saved, series):
    with pytest.raises(UserError, match=r"does not overlap.*2021-01-10"):
        read(series()[METER], weather=saved(series("2021-01-10")[WEATHER]))
    table = read(series()[METER], weather=saved(series()[WEATHER][:80]))
    assert table.rows_dropped == {"outside the weather file's period": 40}


def test_mistakes_in_a_weather_file_name_its_own_keys(read, saved, series):
    meter = series("2023-03-01")
    weather = saved(meter[WEATHER].assign(time=meter["time"].dt.strftime("%d/%m/%Y %H:%M")))
    with pytest.raises(UserError, match=r"dataset\.weather_date_format"):
        read(meter[METER], weather=weather)
    assert (
        read(meter[METER], weather=weather, weather_date_format="DD/MM/YYYY").checksum == read(meter).checksum
    )


def days_off(table):
    rows = prepare_data(table, DataConfig()).pipeline.rows_of(table)
    working = rows.x[:, [feature.name for feature in rows.features].index("working_day")]
    days = pd.DatetimeIndex(rows.local_time[working == 0])
    return days[days.day_of_week < 5].strftime("%m-%d").unique().tolist()


def test_regional_holidays(read, series):
    january = series("2023-01-02", 24 * 14)
    assert days_off(read(january, holidays="DE")) == []
    assert days_off(read(january, holidays="DE-BY")) == ["01-06"]


@pytest.mark.parametrize(
    "text",
    [
        "2023-01-16\n2023-01-17\n2023-01-20\n",
        "Date,Name\n16/01/2023,Founders' Day\n17/01/2023,Repairs\n20/01/2023,Strike\n",
        "Von;Bis;Grund\n16.01.2023;17.01.2023;Umbau\n20.01.2023;;Streik\n",
        "date,holiday\n" + "".join(f"2023-01-{d:02},{'x' * (d in (16, 17, 20))}\n" for d in range(1, 32)),
        "date,closed\n2023-01-16,1\n2023-01-17,1\n2023-01-20,1\n",
        "date,holiday\n"
        + "".join(f"2023-01-{d:02},{'yes' if d in (16, 17, 20) else 'no'}\n" for d in range(1, 32)),
    ],
)
def test_calendar_files_and_periods_give_the_same_days_off(read, saved, series, text):
    meter, expected = series(rows=24 * 15), ["01-16", "01-17", "01-20"]
    assert days_off(read(meter, calendar=saved(text))) == expected
    assert days_off(read(meter, calendar=["01-16..01-17", "2023-01-20"])) == expected


def test_excluded_periods_include_both_ends(read, series):
    table = read(series(), exclude=["2023-01-11..2023-01-12", "2023-01-14T05:00"])
    assert np.flatnonzero(~table.usable).tolist() == [*range(24, 72), 101]


@pytest.mark.parametrize("start", ["2023-03-24", "2023-10-27"])
@pytest.mark.parametrize("step", ["h", "D"])
def test_resampling_adds_energy_and_averages_the_rest(read, series, start, step):
    meter = series(start, 96 * 6, "15min", "Europe/Berlin")
    groups = meter.resample(step, on="time")
    whole = slice(5 if step == "D" else None)
    energy = read(naive(meter), resample=step, timezone="Europe/Berlin")
    power = read(
        naive(meter).rename(columns={"kwh": "kW"}), target="kW", resample=step, timezone="Europe/Berlin"
    )
    np.testing.assert_allclose(energy.y[whole], groups["kwh"].sum()[whole])
    np.testing.assert_allclose(power.y[whole], groups["kwh"].mean()[whole])
    np.testing.assert_allclose(energy.inputs["temp"][whole], groups["temp"].mean()[whole], atol=1e-12)
    assert energy.rows_read == energy.usable.sum() + sum(energy.rows_dropped.values())


def test_a_partly_missing_hour_is_not_a_low_hour(read, series):
    meter = series(step="15min")
    meter.loc[9, "kwh"] = np.nan
    assert np.flatnonzero(~read(meter.drop(index=[20, 21]), resample="1h").usable).tolist() == [2, 5]


def test_resampling_asks_whether_a_column_is_energy_or_power(read, series):
    meter = series(rows=24 * 59, start="2023-01-01").rename(columns={"kwh": "load"})
    with pytest.raises(UserError, match=r"dataset\.quantity"):
        read(meter, target="load", resample="month")
    table = read(meter, target="load", resample="month", quantity="energy")
    np.testing.assert_allclose(table.y, meter.resample("MS", on="time")["load"].sum())


def test_a_register_gives_the_use_between_its_readings(read, series):
    meter = series()
    register = meter.assign(kwh=1e6 + meter["kwh"].cumsum().shift(fill_value=0))
    register.loc[50, "kwh"] = 0  # a dropout
    table = read(register)
    assert np.flatnonzero(~table.usable).tolist() == [49, 50, 119]
    np.testing.assert_allclose(table.y[table.usable], meter["kwh"][table.usable])


def test_a_test_file_gives_the_same_rows_as_a_test_period(read, saved, series):
    meter = series()
    later = meter[72:].rename(columns=str.upper).iloc[:, ::-1].to_csv(index=False, sep=";", decimal=",")
    by_file = prepare_data(read(meter[:72], test_path=saved(later)), DataConfig())
    by_date = prepare_data(read(meter), DataConfig(split={"test_from": "2023-01-13"}))
    for part in ("x", "y", "row"):
        np.testing.assert_array_equal(getattr(by_file.test, part), getattr(by_date.test, part))


def test_a_test_file_may_not_repeat_the_training_rows(read, saved, series, designs):
    with pytest.raises(UserError, match="shares 20 times"):
        read(series(), test_path=saved(series()[100:]))
    with pytest.raises(UserError, match="repeats 10 training rows"):
        read(designs, test_path=saved(designs[:10]))
    assert read(designs[:30], test_path=saved(designs[30:])).in_test_file.sum() == 10


def test_a_calendar_with_doubtful_dates_is_asked_about(read, saved, series):
    meter, closures = series("2023-01-02", 24 * 15), saved("date\n05/01/2023\n09/01/2023\n")
    with pytest.raises(UserError, match=r"dataset\.calendar_date_format"):
        read(meter, calendar=closures)
    assert days_off(read(meter, calendar=closures, calendar_date_format="DD/MM/YYYY")) == ["01-05", "01-09"]
