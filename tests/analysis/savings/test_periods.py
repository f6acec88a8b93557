"""Which rows belong to each period, and that energy is conserved among them."""

import json

import numpy as np
import pandas as pd
import pytest
from savings_helpers import YEAR, baseline_of, build_bills, building, daily_baseline, defer_use, later, saved

import energy_tune
from energy_tune import UserError

CUT = (*YEAR, 0.85)


def test_the_reporting_period_is_a_date_range_whatever_the_earlier_rows_hold():
    earlier = building(seed=1).loc["2022"].shift(-364, freq="D").loc[:"2021"]
    export = pd.concat([earlier, building().loc["2022"].round(-2) * 1.01, later(CUT)])
    result, expected = saved(export), saved(later(CUT))
    assert result.summary.reporting_period == YEAR
    assert result.total.saving == pytest.approx(expected.total.saving, rel=0.002)
    assert energy_tune.predict(daily_baseline(), data=export).saving == result.total


@pytest.mark.parametrize("keys", [["split.test_from=2023-01-01"], ["refit=false"], []])
def test_unused_rows_at_the_end_of_the_baseline_are_not_reported(keys):
    frame = pd.concat([building().loc["2022"], later(CUT)])
    training = frame if "split.test_from=2023-01-01" in keys else frame.loc["2022"]
    study = baseline_of(training, "dataset.exclude=2022-11..2022-12", *keys)
    assert energy_tune.savings(study, data=frame).summary.reporting_period == YEAR


def test_reporting_from_moves_the_start_even_into_the_baseline():
    simulated = building().loc["2022"].eval("kwh = 0.8 * kwh")
    with pytest.raises(UserError, match="reporting_from"):
        saved(simulated)
    result = saved(simulated, "reporting_from=2022-01-01")
    assert result.total.share == pytest.approx(0.2, abs=0.005)
    assert "simulated retrofit" in repr(result)
    summer = saved(later(CUT), "reporting_from=2023-07")
    assert summer.total.actual == pytest.approx(later(CUT).loc["2023-07":, "kwh"].sum())
    predicted = energy_tune.predict(daily_baseline(), "reporting_from=2023-07", data=later(CUT))
    assert predicted.saving == summer.total
    with pytest.raises(UserError, match=r"reporting_from.*not a date"):
        saved(later(), "reporting_from=July")


@pytest.mark.parametrize("gap_value", [np.nan, 0.0])
@pytest.mark.parametrize("day_count", [1, 4, 40])
def test_a_gap_is_counted_with_its_catch_up_reading(gap_value, day_count):
    frame = defer_use(later(CUT), [40, 150, 270], day_count, gap_value)
    result, expected = saved(frame), saved(later(CUT))
    assert (result.finding, result.total.coverage) == ("saving", 1)
    assert result.total.saving == pytest.approx(expected.total.saving)
    assert [run.row_count for run in result.summary.pooled_rows] == [day_count + 1] * 3
    assert "Left out" not in repr(result)


def test_a_gap_without_weather_is_left_out_with_its_catch_up_reading():
    frame = defer_use(later(CUT), [100], 15).dropna()
    result = saved(frame)
    assert result.total.coverage == pytest.approx(349 / 365)
    assert result.total.share == pytest.approx(saved(later(CUT)).total.share, abs=0.002)
    assert energy_tune.predict(daily_baseline(), data=frame).saving == result.total


def test_a_reading_that_makes_up_for_half_a_gap_is_not_spread_over_it():
    frame = defer_use(later(), [100], 30)
    frame.iloc[130, 1] /= 2
    result = saved(frame)
    assert (result.finding, result.total.coverage) == ("no change", pytest.approx(334 / 365))


@pytest.mark.parametrize("step", ["D", "h"])
def test_catch_up_readings_do_not_raise_the_baseline(step):
    clean = building(step).loc["2022"]
    starts = np.arange(1, 12) * (len(clean) // 12)
    model = baseline_of(defer_use(clean, starts, 1).dropna()).model
    removed = [run for run in model.provenance.removed_rows if run.reason == "catch up"]
    assert [pd.Timestamp(run.start) for run in removed] == list(clean.index[starts + 1])
    assert len(baseline_of(clean.drop(clean.index[starts])).model.fitted_rows) == len(clean) - 11


@pytest.mark.parametrize("factor", [0.3, 1.4])
@pytest.mark.parametrize("keys", [[], ["events=exclude"], ["dataset.exclude=2023-02"]])
def test_an_estimated_bill_and_its_correction_stay_together(factor, keys):
    bills = build_bills(building())
    error = (1 - factor) * bills["kwh"][13]
    bills.loc[[13, 14], "kwh"] += [-error, error]
    study = baseline_of(bills[:12], model="degree_days")
    result = energy_tune.savings(study, *keys, data=bills)
    assert result.finding == "no change"
    counted = bills[12:].drop([13, 14] if "dataset.exclude=2023-02" in keys else [])
    assert result.total.actual == pytest.approx(counted["kwh"].sum())


def test_an_estimate_in_the_baseline_is_named():
    bills = build_bills(building())
    assert "estimate" not in repr(
        energy_tune.savings(baseline_of(bills[:12], model="degree_days"), data=bills)
    )
    bills.loc[[3, 4], "kwh"] += [-15_000, 15_000]
    result = energy_tune.savings(baseline_of(bills[:12], model="degree_days"), data=bills)
    assert "dataset.exclude=[2022-04-01..2022-05-31]" in repr(result)
    assert result.finding == "no change"


def test_a_last_bill_that_may_be_an_estimate_is_no_lasting_step():
    bills = build_bills(building())
    bills.loc[23, "kwh"] *= 0.5
    result = energy_tune.savings(baseline_of(bills[:12], model="degree_days"), data=bills)
    assert result.summary.cases["without passing steps and unusual days"].coverage == pytest.approx(334 / 365)


def test_a_bill_that_spans_the_change_is_in_neither_period():
    frame = building()
    frame.loc["2022-12-10":, "kwh"] *= 0.8
    bills = build_bills(frame)
    study = baseline_of(bills, "split.test_from=2022-12-10", model="degree_days")
    result = energy_tune.savings(study, data=bills)
    assert (result.summary.baseline_period[1], result.summary.reporting_period) == ("2022-11-30", YEAR)
    assert result.removed_rows["reason"].tolist() == ["spans split.test_from"]


def test_baseline_bills_without_weather_are_not_fitted():
    frame = pd.concat([building().loc["2022"], later(CUT)])
    bills, weather = build_bills(frame).drop(columns="temperature"), frame[["temperature"]]
    keys = "dataset.target=kwh", "model=degree_days", "n_jobs=1"
    study = energy_tune.run(*keys, data=bills[:12], weather=weather.drop(weather.loc["2022-02"].index))
    without = energy_tune.run(*keys, data=bills[:12].drop(1), weather=weather)
    result, expected = (energy_tune.savings(each, data=bills, weather=weather) for each in (study, without))
    assert result.total.saving == pytest.approx(expected.total.saving)
    assert result.removed_rows[["start", "reason"]].to_numpy().tolist() == [["2022-02-01", "no weather"]]


def test_exclusions_from_the_baseline_are_listed(tmp_path, no_figures):
    study = baseline_of(building().loc["2022"], "dataset.exclude=[2022-03-01..2022-03-10,2022-09-05]")
    study.save(tmp_path / "study")
    energy_tune.savings(tmp_path / "study", f"output_dir={tmp_path}/out", data=later())
    runs = json.loads((tmp_path / "out/savings.json").read_bytes())["audit"]["baseline_removed_rows"]
    assert [list(run.values()) for run in runs] == [
        ["2022-03-01", "2022-03-10", "excluded", 10, 10],
        ["2022-09-05", "2022-09-05", "excluded", 1, 1],
    ]


def test_a_short_bill_does_not_widen_the_interval():
    frame, starts = building(), pd.date_range("2022-01-01", "2023-12-01", freq="MS")
    frame.loc["2022-02-06", "kwh"] *= 0.8  # a Sunday, which alone is far from the curve of whole weeks
    widths = []
    for each in (starts, starts.union(pd.to_datetime(["2022-02-06", "2022-02-07"]))):
        bills = build_bills(frame, each)
        study = baseline_of(bills, "split.test_from=2023-01-01", model="degree_days")
        widths.append(energy_tune.savings(study, data=bills).total.half_width)
    assert widths[1] < 1.5 * widths[0]


def test_daily_stamps_that_move_by_an_hour_leave_no_gap():
    frame = later()
    frame.index += pd.to_timedelta((frame.index.month > 4).astype(int), unit="h")
    result = saved(frame)
    assert (result.total.coverage, len(result.events)) == (1, 0)


def test_a_correction_inside_another_file_needs_a_choice(tmp_path):
    wrong, corrected = later(("2023-02-01", "2023-02-28", 0.5)), later().loc[:"2023-04"]
    wrong.to_csv(tmp_path / "year.csv")
    corrected.to_csv(tmp_path / "spring.csv")
    files = f"input=[{tmp_path}/year.csv,{tmp_path}/spring.csv]"
    with pytest.raises(UserError, match=r"dataset\.repeats to first or last"):
        energy_tune.savings(daily_baseline(), files)
    result = energy_tune.savings(daily_baseline(), files, "dataset.repeats=last")
    assert result.total.actual == pytest.approx(later()["kwh"].sum())


def test_days_that_are_split_into_two_rows_are_not_averaged():
    frame = later()
    parts = frame.iloc[::40].eval("kwh = 0.3 * kwh")
    frame.loc[parts.index, "kwh"] *= 0.7
    export = pd.concat([frame, parts]).sort_index()
    with pytest.raises(UserError, match=r"dataset\.repeats"):
        saved(export)
    assert saved(export, "dataset.repeats=sum").total.actual == pytest.approx(later()["kwh"].sum())
