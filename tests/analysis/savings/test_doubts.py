"""Uncertain cases are computed both ways, and one key settles each."""

import numpy as np
import pandas as pd
import pytest
from savings_helpers import YEAR, baseline_of, building, daily_baseline, later, saved

import energy_tune

SPLIT = "split.test_from=2023-01-01"


def build_factory(later_output, slope=10):
    """Output varies between 60 and 140 in 2022, and within `later_output` in 2023."""
    frame, rng = building(), np.random.default_rng(1)
    output = np.r_[rng.uniform(60, 140, 365), rng.uniform(*later_output, 365)]
    return frame.assign(output=output, kwh=frame["kwh"] + slope * output)[["temperature", "output", "kwh"]]


def compute_savings(frame, *keys, model="degree_days", tuning=()):
    return energy_tune.savings(baseline_of(frame, SPLIT, *tuning, model=model), *keys, data=frame)


@pytest.mark.parametrize("model", ["degree_days", "towt", "linear", "meter_line"])
def test_an_input_outside_its_range_is_doubtful(model):
    result = compute_savings(build_factory((20, 40)), model=model)
    assert result.finding == "doubtful"
    assert all(text in result.verdict[0] for text in ("'output'", "range (60.", "adjust"))
    assert ("output" in result.summary.inputs) == (model in ("linear", "meter_line"))


def test_a_few_shutdown_days_do_not_extend_the_range():
    frame = build_factory((25, 35))
    frame.loc["2022-08-01":"2022-08-12", "output"] = 0
    assert "lies outside" in compute_savings(frame, model="linear").verdict[0]


def test_an_ignored_driver_that_shifts_within_its_range_is_doubtful():
    frame = build_factory((60, 80))
    result = compute_savings(frame)
    assert result.finding == "doubtful"
    assert result.summary.cases["with the effect of 'output'"].share == pytest.approx(0, abs=0.02)
    assert compute_savings(frame, model="linear").finding == "no change"
    assert compute_savings(frame, "adjust=2023=-300/day").finding == "no change"


def test_an_input_that_has_no_effect_or_does_not_shift_raises_no_doubt():
    for frame in (build_factory((60, 80), slope=0), build_factory((60, 140))):
        frame.loc["2023", "kwh"] *= 0.7
        assert compute_savings(frame).finding == "saving"


@pytest.mark.parametrize(("before", "after"), [(0, 40), ("one shift", "two shifts")])
def test_a_column_that_was_constant_is_checked(before, after, tmp_path):
    frame = building()
    frame.insert(1, "second_line", before)
    baseline_of(frame.loc["2022"]).save(tmp_path / "study")
    changed = frame.loc["2023"].assign(second_line=after, kwh=frame["kwh"] + 400)
    result = energy_tune.savings(tmp_path / "study", data=changed)
    assert result.finding == "doubtful"
    assert "'second_line'" in result.verdict[0]
    assert energy_tune.predict(tmp_path / "study", data=changed).saving_lines[0] == result.verdict[0]
    assert energy_tune.savings(tmp_path / "study", "adjust=2023=400/day", data=changed).finding == "no change"
    for unchanged in (frame.loc["2023"], later()):
        assert energy_tune.savings(tmp_path / "study", data=unchanged).finding == "no change"


def test_a_constant_year_or_price_is_no_driver():
    frame = building()
    frame.insert(0, "year", frame.index.year)
    frame.insert(0, "price", np.where(frame.index.year == 2022, 0.2, 0.3))
    assert compute_savings(frame).finding == "no change"


@pytest.mark.parametrize("kind", ["periods", "flags"])
def test_an_expired_calendar_is_doubtful(kind, tmp_path):
    def write_calendar(name, dates):
        calendar = pd.DataFrame({"date": dates, "closed": 1} if kind == "flags" else {"date": dates})
        calendar.to_csv(tmp_path / name, index=False)
        return f"dataset.calendar={tmp_path / name}"

    frame = building()
    dates = frame.index[frame.index.month.isin([4, 7, 8]) & (frame.index.day_of_week < 5)]
    frame.loc[dates, "kwh"] -= 300
    expired = write_calendar("old.csv", dates[dates.year == 2022])
    result = compute_savings(frame, tuning=[expired])
    assert result.verdict[0].startswith("Doubtful, since the calendar marks no date after 2022-08-31")
    renewed = compute_savings(frame, write_calendar("new.csv", dates), tuning=[expired])
    assert renewed.finding == "no change"


def test_a_closure_that_does_not_recur_raises_no_doubt():
    frame = building()
    frame.loc["2022-08-01":"2022-08-19", "kwh"] *= 0.6
    frame.loc["2023", "kwh"] *= 0.8
    assert compute_savings(frame, tuning=["dataset.calendar=2022-08-01..2022-08-19"]).finding == "saving"


def test_a_sparse_baseline_fails_the_check_of_sufficiency():
    frame = building().loc["2022"]
    study = baseline_of(frame[(frame.index.day <= 10) | (frame.index == "2022-12-31")])
    assert "readings for 121 of 365 days" in repr(study)
    assert "meets" not in repr(study)
    result = energy_tune.savings(study, data=later((*YEAR, 0.8)))
    assert (result.finding, result.summary.fit.is_fit) == ("doubtful", False)
    assert "min_coverage=0.33" in result.verdict[0]
    assert energy_tune.savings(study, "min_coverage=0.33", data=later((*YEAR, 0.8))).finding == "saving"


def test_a_gap_in_one_of_two_baseline_years_is_covered_by_the_other():
    assert "meets" in repr(baseline_of(building(), "dataset.exclude=2022-03..2022-08"))


def test_a_quarter_is_no_baseline_for_a_year():
    study = baseline_of(building().loc["2022-03":"2022-05"])
    assert "the guideline asks for a year" in repr(study)
    assert "baseline period of 92 days" in energy_tune.savings(study, data=later()).verdict[0]


@pytest.mark.parametrize("keys", [[], [SPLIT], ["refit=false"], ["split=kfold"]])
def test_tuning_and_savings_give_one_verdict(keys):
    study = baseline_of(building() if SPLIT in keys else building().loc["2022"], *keys)
    assert energy_tune.savings(study, data=later()).summary.fit.sentence in study.verdict


def test_the_smallest_detectable_saving_is_the_half_width_of_a_year():
    total, fit = saved(later()).total, saved(later()).summary.fit
    assert fit.detectable_share == pytest.approx(total.half_width / total.baseline, rel=0.02)
    assert f"could detect in a year is {fit.detectable_share:.1%}" in repr(daily_baseline())


def test_zeros_in_the_low_season_are_computed_both_ways():
    frame = building()
    frame["kwh"] = 150 + 80 * np.maximum(14 - frame["temperature"], 0) + np.resize([3, -2, 1, 0, -4], 730)
    true_saving = frame.loc["2023-06":"2023-08", "kwh"].sum()
    frame.loc["2023-06":"2023-08", "kwh"] = 0
    result = compute_savings(frame)
    assert result.finding == "doubtful"
    assert "events=include" in result.verdict[0]
    settled = compute_savings(frame, "events=include")
    assert (settled.finding, settled.total.saving) == ("saving", pytest.approx(true_saving, rel=0.1))
    assert compute_savings(frame, "events=exclude").finding == "no change"


def test_new_zeros_at_one_hour_are_no_certified_saving():
    frame = building("h")
    frame.loc[(frame.index >= "2023-03") & (frame.index.hour == 3), "kwh"] = 0
    study = baseline_of(frame.loc["2022"])
    assert energy_tune.savings(study, data=frame).finding == "doubtful"
    assert energy_tune.savings(study, "events=exclude", data=frame).finding == "no change"


def test_a_coarse_meter_has_no_unusual_days():
    frame = building()
    noise = np.random.default_rng(2).normal(0, 0.2, len(frame))
    frame["kwh"] = (0.4 + 0.25 * np.maximum(14 - frame["temperature"], 0) + noise).round().clip(0)
    result = compute_savings(frame, "dataset.genuine=all", tuning=["dataset.genuine=all"])
    assert (result.finding, len(result.events)) == ("no change", 0)
