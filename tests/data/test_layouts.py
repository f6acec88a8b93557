"""Utilities' formats and weather stations' files, written here in their shapes."""

import numpy as np
import pandas as pd
import pytest

from energy_tune.core.errors import UserError


def assert_same(found, meter, target="kwh"):
    np.testing.assert_array_equal(found.clock.local_time, meter["time"].dt.tz_localize(None))
    np.testing.assert_allclose(found.values[target], meter["kwh"])


def nem_channel(nmi, channel, meter, minutes=30, unit="KWH", flag="A"):
    days = meter.groupby(meter["time"].dt.strftime("%Y%m%d"))["kwh"]
    rows = (f"300,{day},{','.join(map(str, values))},{flag},,,20230201000000,\n" for day, values in days)
    return f"200,{nmi},E1B1,1,{channel},N1,99,{unit},{minutes},\n" + "".join(rows)


def nem(*blocks):
    return "100,NEM12,202302010000,FROM,TO\n" + "".join(blocks) + "900\n"


def test_nem12_channels_flags_and_corrections(records, series):
    meter, other = series(rows=144, step="30min"), series(rows=144, step="30min", seed=1)
    text = nem(
        nem_channel("N1", "E1", other[:48], flag="E52"),
        nem_channel("N1", "B1", other),
        nem_channel("N1", "E1", meter[:96]),
        nem_channel("N1", "E1", meter[96:].eval("kwh = kwh * 1000"), unit="WH", flag="V"),
        "400,1,44,A,,\n400,45,48,N\n",
        nem_channel("N2", "E1", other),
    )
    with pytest.raises(UserError, match=r"'NMI' tells apart: 'N1'.*'N2'"):
        records(text, target="E1")
    found = records(text, target="E1", where="NMI=N1")
    meter.loc[140:, "kwh"] = np.nan
    assert_same(found, meter, "E1")
    assert (list(found.values), found.units) == (["E1"], {"E1": "kWh"})


def test_nem12_keeps_market_time_and_may_change_its_step(records, series):
    text = nem(
        nem_channel("N1", "E1", series(rows=96, step="30min")),
        nem_channel("N1", "E1", series("2023-01-12", 288, "5min"), minutes=5),
    )
    found = records(text, timezone="Australia/Sydney")
    assert found.clock.iso()[0] == "2023-01-10T01:00:00+11:00"
    assert found.clock.lengths.tolist() == [1800] * 96 + [300] * 288


@pytest.mark.parametrize("minutes", [15, 60, 0])
def test_nem12_with_the_wrong_number_of_readings(records, series, minutes):
    with pytest.raises(UserError, match="Export it again"):
        records(nem(nem_channel("N1", "E1", series(rows=96, step="30min"), minutes)))


def entry(own, content, *related, title=""):
    links = "".join(f'<link rel="related" href="{address}"/>' for address in related)
    links += f'<link rel="self" href="{own}"/>'
    return f"<entry>{links}<title>{title}</title><content>{content}</content></entry>"


def green_button(*series, local=""):
    """Each series is a usage point, a flow, a unit, a power of ten and a meter. Their types come last."""
    entries, types = {}, []
    for k, (point, flow, unit, power, meter) in enumerate(series):
        reading = f"/UsagePoint/{point}/MeterReading/{k}"
        starts = meter["time"].dt.as_unit("s").astype("int64")
        readings = "".join(
            f"<e:IntervalReading><e:timePeriod><e:duration>{starts[1] - starts[0]}</e:duration>"
            f"<e:start>{start}</e:start></e:timePeriod>"
            f"<e:value>{round(kwh * 10 ** (3 - power))}</e:value></e:IntervalReading>"
            for start, kwh in zip(starts, meter["kwh"], strict=True)
        )
        entries[point] = entry(f"/UsagePoint/{point}", "<e:UsagePoint/>", title=point)
        entries[reading] = entry(reading, "<e:MeterReading/>", f"/ReadingType/{k}")
        entries[k] = entry(f"{reading}/IntervalBlock/1", f"<e:IntervalBlock>{readings}</e:IntervalBlock>")
        fields = {"flowDirection": flow, "powerOfTenMultiplier": power, "uom": unit}
        about = "".join(f"<e:{name}>{value}</e:{name}>" for name, value in fields.items())
        types.insert(0, entry(f"/ReadingType/{k}", f"<e:ReadingType>{about}</e:ReadingType>"))
    start = '<feed xmlns="http://www.w3.org/2005/Atom" xmlns:e="http://naesb.org/espi">'
    return start + local + "".join([*entries.values(), *types]) + "</feed>"


def test_green_button_series_multipliers_and_zone(records, series):
    meter, other = (series("2023-03-10", zone="America/Chicago", seed=seed) for seed in (0, 1))
    offsets = "<e:dstOffset>3600</e:dstOffset><e:tzOffset>-21600</e:tzOffset>"
    text = green_button(
        ("Home", 19, 72, 0, other),
        ("Home", 1, 72, -3, meter),
        ("Barn", 1, 72, 1, other),
        local=entry("/Local/1", f"<e:LocalTimeParameters>{offsets}</e:LocalTimeParameters>"),
    )
    with pytest.raises(UserError, match="'flow' tells apart: 'export'"):
        records(text, where="usage_point=Home")
    with pytest.raises(UserError, match="'usage_point' tells apart"):
        records(text, where="flow=import")
    where = ["usage_point=Home", "flow=import"]
    assert_same(records(text, where=where), meter)
    in_its_own_unit = records(text, where=where, target="use")
    assert in_its_own_unit.units == {"use": "Wh"}
    np.testing.assert_allclose(in_its_own_unit.values["use"], meter["kwh"] * 1000)


def test_green_button_days_beside_hours_count_once(records, series):
    meter = series(zone="UTC")
    days = meter.resample("D", on="time").sum().reset_index()
    assert_same(records(green_button(("Home", 1, 72, 0, days), ("Home", 1, 72, 0, meter))), meter)


def test_green_button_with_entities_or_cut_off(records, series):
    text = green_button(("&name;", 1, 72, 0, series(zone="UTC")))
    for damaged in ('<!DOCTYPE feed [<!ENTITY name "Home">]>' + text, text.replace("&name;", "x")[:-99]):
        with pytest.raises(UserError, match="cannot be read as Green Button"):
            records(damaged)


DAY_ROWS = {
    "numbers": lambda k: str(k + 1),
    "from zero": lambda k: f"HH{k:02}",
    "prefix": lambda k: f"Period {k + 1} (kWh)",
    "ends": lambda k: f"[{(k + 1) // 2:02}:{(k + 1) % 2 * 30:02}]",
    "ends at 00:00": lambda k: f"kWh {(k + 1) // 2 % 24:02}:{(k + 1) % 2 * 30:02}",
    "ranges": lambda k: f"{k // 2:02}:{k % 2 * 30:02} - {(k + 1) // 2:02}:{(k + 1) % 2 * 30:02}",
    "no colon": lambda k: f"T{k // 2:02}{k % 2 * 30:02}",
}


@pytest.mark.parametrize("way", DAY_ROWS)
@pytest.mark.parametrize(("pattern", "order"), [("%d/%m/%Y", 1), ("%Y%m%d", -1)])
def test_a_day_to_a_row(records, series, way, pattern, order):
    meter = series(rows=240, step="30min")
    days = pd.DataFrame(meter["kwh"].to_numpy().reshape(5, 48), columns=map(DAY_ROWS[way], range(48)))
    days = days.assign(Total=days.sum(axis=1))
    days.insert(0, "Date", meter["time"][::48].dt.strftime(pattern).to_numpy())
    days.insert(0, "MPAN", 1200012345678)
    assert_same(records(days[::order]), meter)


@pytest.mark.parametrize("start", ["2023-03-24", "2023-10-27"])
def test_numbered_periods_with_flags_across_a_clock_change(records, series, start):
    meter = series(start, 300, "30min", "Europe/London")
    meter = meter[meter["time"].dt.date < meter["time"].max().date()]
    dates = meter["time"].dt.date
    days = meter.assign(date=dates, period=meter.groupby(dates).cumcount() + 1)
    days = days.pivot(index="date", columns="period", values="kwh").reindex(columns=range(1, 51))
    columns = {name: column for k in days for name, column in ((f"kWh_{k}", days[k]), (f"Flag_{k}", "A"))}
    assert_same(records(pd.DataFrame(columns).reset_index(), timezone="Europe/London"), meter)


def test_a_year_to_a_row(records, series):
    meter = series("2020-01-01", 36, "MS")
    years = pd.DataFrame(meter["kwh"].to_numpy().reshape(3, 12), columns=meter["time"][:12].dt.strftime("%b"))
    assert_same(records(years.assign(Year=[2020, 2021, 2022], Sum=years.sum(axis=1))), meter)


def test_points_keep_their_units(records, series):
    points = series().melt("time", var_name="Point", value_name="Value")
    found = records(points.assign(Unit=points["Point"].map({"kwh": "kWh", "temp": "°F"})))
    assert found.units == {"kwh": "kWh", "temp": "°F"}


@pytest.mark.parametrize("pattern", ["%Y-%m-%d %H:%M", "%Y%m%d%H%M", "%d.%m.%Y;%H:%M", "unix"])
def test_no_header(records, series, pattern):
    meter = series()
    times = (
        meter["time"].dt.as_unit("s").astype("int64")
        if pattern == "unix"
        else meter["time"].dt.strftime(pattern)
    )
    assert_same(
        records("".join(f"{t};0042;{kwh}\n" for t, kwh in zip(times, meter["kwh"], strict=True))), meter
    )


def test_no_header_above_several_columns(records, series):
    text = series().to_csv(index=False, header=False)
    with pytest.raises(UserError, match=r"dataset\.target to one of 'column 2'"):
        records(text)
    assert_same(records(text, target="column 2"), series(), "column 2")


@pytest.mark.parametrize("design_days", [["January", "July"], ["July", "December"], []])
def test_energyplus_months_without_design_days(records, series, design_days):
    meter = series("2017-01-01", 12, "MS")
    rows = [f"{month},30" for month in design_days] + [f"{r.time:%B},{r.kwh}" for r in meter.itertuples()]
    name = "Gas:Facility [J](Monthly)"
    assert_same(records("\n".join([f"Date/Time,{name}", *rows, ""]), target="Gas:Facility"), meter, name)


def test_trnsys_months_without_the_summary(records, series):
    meter = series("2017-01-01", 12, "MS")
    hours = np.cumsum(meter["time"].dt.days_in_month * 24)
    rows = "".join(f"{r.time:%B}\t{hours[r.Index]:+.8E}\t{r.kwh:+.8E}\t\n" for r in meter.itertuples())
    summary = "".join(
        f"\n\t{kind} Values\n{kind} Value\t+8.76E+03\t+1.5E+03\t\nTime of {kind}\t+8.76E+03\t+7.44E+02\t\n"
        for kind in ("Maximum", "Minimum")
    )
    assert_same(records("Month\tTIME\tkwh\t\n" + rows + summary), meter)


def in_tenths(value):
    return "+0550,3" if np.isnan(value) else f"{round(value * 10):+05},1"


STATIONS = {
    "TT_TU": (
        "STATIONS_ID;MESS_DATUM;QN_9;TT_TU;eor",
        lambda t, v: f"  433;{t:%Y%m%d%H};  3;{-999 if np.isnan(v) else v:6};eor",
    ),
    "TMP": (
        "STATION,DATE,WND,TMP",
        lambda t, v: f'1,{t:%Y-%m-%dT%H:%M:%S},"999,9,C,0000,1","{in_tenths(v)}"',
    ),
}


@pytest.mark.parametrize("name", STATIONS)
def test_station_files_are_in_utc(records, series, name):
    truth = series("2023-07-10", zone="Europe/Berlin")
    truth.loc[5, "temp"] = np.nan
    header, line = STATIONS[name]
    text = "\n".join([header, *map(line, truth["time"].dt.tz_convert("UTC"), truth["temp"], strict=True), ""])
    found = records(text, "dataset.weather", target=None, timezone="Europe/Berlin")
    assert_same(found, truth.dropna().eval("kwh = temp"), name)
    assert found.units[name] == "°C"


def test_an_airports_daily_summaries_are_no_reports(records):
    rows = [
        "2023-01-10T22:53:00,41,T",
        "2023-01-10T23:53:00,40,0.02",
        "2023-01-10T23:59:00,,",
        "2023-01-11T00:53:00,38,0",
    ]
    text = "\n".join(["DATE,HourlyDryBulbTemperature,HourlyPrecipitation", *rows, ""])
    assert records(text, "dataset.weather", target=None).values.to_numpy().tolist() == [
        [41, 0],
        [40, 0.02],
        [38, 0],
    ]


def test_open_meteo_radiation_belongs_to_the_hour_before(records):
    header = (
        "latitude,utc_offset_seconds\n52.5,0\n\ntime,temperature_2m,direct_radiation,direct_radiation_instant\n"
        "latitude,utc_offset_seconds\n52.5,0\n\ntime,temperature_2m,direct_radiation,direct_radiation_instant\n"
    )
    text = header + "".join(f"2023-06-13T{hour:02}:00,{hour},{hour},{hour}\n" for hour in range(24))
    assert records(text, "dataset.weather", target=None).values.iloc[12].tolist() == [12, 13, 12]


def test_nasa_power_by_month(records):
    header = (
        "-BEGIN HEADER-\nNASA/POWER Monthly and Annual\nT2M     Temperature at 2 Meters (C)\n-END HEADER-\n"
    )
    names = "PARAMETER,YEAR,JAN,FEB,MAR,APR,MAY,JUN,JUL,AUG,SEP,OCT,NOV,DEC,ANN\n"
    rows = [
        f"{name},{2020 + k},{','.join(str(first + 12 * k + m) for m in range(12))},-999\n"
        for name, first in (("RH2M", 50), ("T2M", 0))
        for k in (0, 1)
    ]
    found = records(header + names + "".join(rows), "dataset.weather", target=None)
    assert_same(
        found, pd.DataFrame({"time": pd.date_range("2020", periods=24, freq="MS"), "kwh": range(24)}), "T2M"
    )
    assert found.units == {"RH2M": "", "T2M": "°C"}


@pytest.mark.parametrize(("source", "is_typical"), [("TMY3", True), ("AMY", False)])
def test_epw_with_one_year_number_and_a_padded_header(records, source, is_typical):
    labels = ["DESIGN CONDITIONS", "TYPICAL/EXTREME PERIODS", "GROUND TEMPERATURES", "HOLIDAYS", "COMMENTS 1"]
    header = [f"LOCATION,Town,-,USA,{source},0,40,-105,-7.0,1600,,,", *labels, "COMMENTS 2", "DATA PERIODS,1"]
    rows = [f"1999,1,{day},{hour + 1},0,?9,{hour}" + ",1" * 28 for day in (1, 2) for hour in range(24)]
    found = records("\n".join(header + rows), "dataset.weather", target=None)
    assert (found.clock.iso()[0], found.sheet.any_year) == ("1999-01-01T00:00:00-07:00", is_typical)


def test_blocks_whose_first_name_tells_the_flow(records, series):
    def block(flow, day):
        rows = (f'"{r.time}\xa0to {r.time + pd.Timedelta("1h")}",{r.kwh},\n' for r in day.itertuples())
        return (
            f"Data for period starting: {day['time'].min()}\n\nEnergy {flow} time period,kwh,Quality\n"
            + "".join(rows)
        )

    meter, other = series(), series(seed=1)
    text = "\n".join(
        block("Delivered", meter[k : k + 24]) + block("Received", other[k : k + 24])
        for k in range(0, 120, 24)
    )
    with pytest.raises(UserError, match="'header' tells apart"):
        records(text)
    assert_same(records(text, where="header=Delivered"), meter)


def test_a_unit_in_a_table_of_details_or_in_a_label(records, series):
    meter = series().rename(columns={"kwh": "Value"})
    details = "Meter;First day;Unit\n7;10/01/2023;W\n" + meter.to_csv(index=False, sep=";")
    assert records(details, target="Value").units["Value"] == "W"
    assert records(meter.assign(Type="Active Import (kW)"), target="Value").units["Value"] == "kW"


def test_nem12_that_a_spreadsheet_saved(records, series):
    meter = series(rows=96, step="30min")
    text = nem(nem_channel("N1", "E1", meter)).replace(",", ";").replace(".", ",")
    assert_same(records("sep=;\n" + text.replace("900\n", " \n900;;;\n")), meter)


def test_no_header_below_a_title(records, series):
    assert_same(
        records("Main meter\n\n" + series()[["time", "kwh"]].to_csv(index=False, header=False)), series()
    )
