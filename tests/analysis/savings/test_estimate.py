import numpy as np
import pandas as pd
import pytest
from savings_helpers import YEAR, baseline_of, building, daily_baseline, later, saved

import energy_tune
from energy_tune import UserError


def test_the_totals_are_plain_sums_and_a_cut_moves_them_by_its_size():
    plain, cut = saved(later()), saved(frame := later((*YEAR, 0.9)))
    assert (plain.finding, cut.finding) == ("no change", "saving")
    assert cut.total.saving - plain.total.saving == pytest.approx(0.1 * later()["kwh"].sum())
    assert cut.total.half_width == plain.total.half_width
    table, predicted = cut.table.set_index("period"), daily_baseline().model.predict(frame)["predicted"]
    assert table.loc["2023-03", "baseline"] == pytest.approx(predicted.loc["2023-03"].sum())
    assert table.loc["2023-03", "actual"] == pytest.approx(frame.loc["2023-03", "kwh"].sum())
    assert table["saving"].iloc[1:].sum() == pytest.approx(table.loc["total", "saving"])
    assert (table["coverage"] == 1).all()
    ends = cut.days[["cumulative", "lower", "upper"]].iloc[-1]
    np.testing.assert_allclose(ends, table.loc["total", ["saving", "lower", "upper"]])
    assert cut.events.empty


def test_an_outage_and_a_gap_are_left_out_and_lower_the_coverage():
    frame = later(("2023-03-01", "2023-03-14", 0)).drop(pd.date_range("2023-06-01", "2023-06-30"))
    result = saved(frame)
    assert result.finding == "no change"
    assert result.events[["start", "end", "kind"]].to_numpy().tolist() == [
        ["2023-03-01", "2023-03-14", "outage"],
        ["2023-06-01", "2023-06-30", "outage"],
    ]
    coverage = result.table.set_index("period")["coverage"]
    np.testing.assert_allclose(coverage[["total", "2023-03", "2023-06"]], [321 / 365, 17 / 31, 0])
    extra = result.summary.cases["with outages as the meter read them"].saving - result.total.saving
    assert extra == pytest.approx(later().loc["2023-03-01":"2023-03-14", "kwh"].sum(), rel=0.03)


@pytest.mark.parametrize(
    ("first", "last", "end"),
    [
        ("2023-04-01", "2023-06-30", "2023-12"),
        ("2023-01-01", "2023-03-31", "2023-05"),
        ("2023-03-01", "2023-05-31", "2023-05"),
    ],
)
def test_a_meter_that_fell_to_a_seventh_is_no_saving(first, last, end):
    frame = later((first, last, 1 / 7)).loc[:end]
    result = saved(frame)
    excluded = saved(frame, "events=exclude")
    assert (result.finding, excluded.finding) == ("doubtful", "no change")
    assert result.summary.cases["without those falls"] == excluded.total
    assert all(f"{total.share:z.1%}" in result.verdict[0] for total in (result.total, excluded.total))
    assert result.events.to_numpy().tolist() == [[first, last, "step", pytest.approx(-6 / 7, abs=0.01)]]
    vouched = saved(frame, "events=include")
    assert vouched.finding == "saving"
    assert vouched.total == result.total


@pytest.mark.parametrize("change", [(*YEAR, 1 / 7), ("2023-04-01", "2023-07-31", 0.5)])
def test_a_saving_that_may_be_a_fault_is_doubtful(change):
    result = saved(later(change))
    assert result.finding == "doubtful"
    assert "beyond chance" not in repr(result)


@pytest.mark.parametrize("events", ["auto", "exclude"])
def test_a_retrofits_lasting_steps_are_the_saving(events):
    frame = later(("2023-03-10", "2023-12-31", 0.8), ("2023-08-01", "2023-12-31", 0.7))
    result = saved(frame, f"events={events}")
    assert (result.finding, result.total.coverage) == ("saving", 1)
    assert result.events["start"].tolist() == ["2023-03-10", "2023-08-01"]
    assert result.total.saving == pytest.approx(later()["kwh"].sum() - frame["kwh"].sum(), rel=0.03)


def test_passing_events_are_counted_unless_the_user_excludes_them():
    frame = later(("2023-05-03", "2023-06-10", 1.25), ("2023-09-05", "2023-09-05", 1.6))
    counted, excluded = saved(frame), saved(frame, "events=exclude")
    assert counted.events.to_numpy().tolist() == [
        ["2023-05-03", "2023-06-10", "step", pytest.approx(0.25, abs=0.03)],
        ["2023-09-05", "2023-09-05", "unusual_day", pytest.approx(0.6, abs=0.12)],
    ]
    assert (counted.total.coverage, excluded.total.coverage) == (1, pytest.approx(325 / 365))


def test_a_break_that_comes_every_summer_is_no_fault():
    frame = building()
    frame.loc[frame.index.month == 8, "kwh"] *= 0.15
    result = energy_tune.savings(baseline_of(frame.loc["2022"]), data=frame.loc["2023"])
    assert result.total.coverage == 1


def test_a_net_meter_has_no_share_and_no_false_events():
    frame = building().eval("kwh = kwh - 1400")
    after = frame.loc["2023"].eval("kwh = kwh - 100")
    result = energy_tune.savings(baseline_of(frame.loc["2022"]), data=after)
    assert (result.finding, result.total.share, result.total.coverage) == ("saving", None, 1)
    assert result.total.saving == pytest.approx(36_500, rel=0.1)
    assert result.events.empty


def test_a_meter_that_dies_for_good_is_one_event():
    result = saved(later(("2023-03-01", "2023-12-31", 0)))
    assert result.finding == "no change"
    assert result.events[["start", "end"]].to_numpy().tolist() == [["2023-03-01", "2023-12-31"]]


def test_exclusions_and_adjustments():
    plain = saved(later())
    excluded = saved(later(), "dataset.exclude=2023-02")
    assert excluded.total.actual == pytest.approx(plain.total.actual - later().loc["2023-02", "kwh"].sum())
    assert excluded.summary.exclusions == ["2023-02-01 to 2023-02-28"]
    assert excluded.summary.cases["with the excluded periods"] == plain.total

    adjusted = saved(later(), "adjust=[2023-03-01..2023-03-10=500,2023-12..=20/day,2023-07=-5%]")
    added = (adjusted.table["baseline"] - plain.table["baseline"]).tolist()
    july = -0.05 * plain.table["baseline"][7]
    assert added == pytest.approx([1120 + july, 0, 0, 500, 0, 0, 0, july, 0, 0, 0, 0, 620])
    assert adjusted.summary.cases["without adjustments"].saving == pytest.approx(plain.total.saving)


def test_confidence_cost_and_carbon():
    frame = later((*YEAR, 0.8))
    result = saved(frame, "confidence=99", "price=0.25", "currency=EUR", "carbon=2")
    assert result.total == saved(frame, "confidence=0.99").total
    assert result.total.half_width > 1.5 * saved(frame).total.half_width
    for words in (
        "99% interval",
        f"{result.total.saving / 4:,.0f} EUR",
        f"{result.total.saving * 2:,.0f} kg CO2e",
    ):
        assert words in repr(result)


def test_an_unfit_baseline_is_said_first_beside_the_figure():
    frame = building(noise=0.3)
    headline = energy_tune.savings(baseline_of(frame.loc["2022"]), data=frame.loc["2023"]).verdict[0]
    assert headline.startswith("The baseline is unfit")
    assert "90% interval" in headline


def test_the_baseline_is_never_judged_or_fitted_on_the_period_after_a_retrofit():
    frame = pd.concat([building().loc["2022"], later((*YEAR, 0.6))])
    study = baseline_of(frame, "split.test_from=2023-01-01")
    result = energy_tune.savings(study, data=frame)
    assert result.summary.reporting_period == YEAR
    assert (result.finding, result.total.share) == ("saving", pytest.approx(0.4, abs=0.01))
    assert result.summary.fit.is_fit
    assert result.summary.fit.sentence in study.verdict


def test_power_every_quarter_of_an_hour_is_totalled_as_energy():
    frame = building("15min", end="2022-02-12").eval("kW = 4 * kwh").drop(columns="kwh")
    after = frame.loc["2022-02-01":].eval("kW = 0.8 * kW")
    result = energy_tune.savings(baseline_of(frame.loc["2022-01"]), data=after)
    assert (result.summary.unit, result.total.actual) == ("kWh", pytest.approx(after["kW"].sum() / 4))
    assert result.total.share == pytest.approx(0.2, abs=0.02)
    assert "baseline period lasts 31 days" in repr(result)


def test_bills_are_shared_among_calendar_months():
    days = pd.concat([building().loc["2022"], later(("2023-01-01", "2023-12-31", 0.8))])
    lengths = [33, 28, 31, 29, 32, 30, 27, 34, 30, 31, 29, 31] * 2
    groups = days.reset_index().groupby(np.repeat(np.arange(24), lengths))
    bills = groups.agg(
        start=("time", "first"), end=("time", "last"), temperature=("temperature", "mean"), kwh=("kwh", "sum")
    )
    result = energy_tune.savings(baseline_of(bills[:12], model="linear"), data=bills[12:])
    assert result.summary.reporting_period == YEAR
    assert result.total.actual == pytest.approx(bills["kwh"][12:].sum())
    assert result.total.share == pytest.approx(0.2, abs=0.02)
    assert result.table["actual"][1] == pytest.approx(bills["kwh"][12] * 31 / 33)


def test_a_typical_year_keeps_a_heating_saving_apart_from_the_base_load():
    frame = later().assign(kwh=lambda rows: rows["kwh"] - 20 * np.maximum(14 - rows["temperature"], 0))
    milder = building(seed=5).loc["2022", ["temperature"]] + 3
    result = saved(frame, typical_year=milder)
    wanted = 20 * np.maximum(14 - milder["temperature"], 0).sum()
    assert wanted < 0.8 * result.total.saving
    untouched = saved(later(), typical_year=milder).summary.typical_year  # the baseline's own error
    assert result.summary.typical_year.saving - untouched.saving == pytest.approx(wanted, rel=0.03)
    assert result.typical_year["saving"][1:].sum() == pytest.approx(result.typical_year["saving"][0])
    with pytest.raises(UserError, match="too short for typical_year"):
        saved(frame.loc["2023-06":"2023-08"], typical_year=milder)


def test_a_model_with_a_horizon_gives_no_saving():
    study = baseline_of(building().loc["2022"], "horizon=1", model="linear")
    with pytest.raises(UserError, match="reads past consumption"):
        energy_tune.savings(study, data=later())
    assert energy_tune.predict(study, data=later()).saving is None


@pytest.mark.parametrize("cut", [1, 0.6])
def test_a_step_within_the_baseline_period_is_computed_both_ways(cut):
    frame = building()
    frame.loc["2022-11-01":, "kwh"] *= 0.75
    frame.loc["2023", "kwh"] *= cut
    result = energy_tune.savings(baseline_of(frame.loc["2022"]), data=frame.loc["2023"])
    step = result.summary.baseline_step
    assert (result.finding, step.start) == ("doubtful", "2022-11-01")
    assert result.summary.cases["against the level after that step"].share == pytest.approx(1 - cut, abs=0.04)
    assert step.size == pytest.approx(-0.25, abs=0.05)
    assert "split.test_from=2022-11-01" in repr(result)
    assert saved(later()).summary.baseline_step is None


def test_a_net_meters_fall_is_judged_against_its_imports_and_exports():
    frame = building()
    frame["kwh"] -= 1300  # about 100 a day is left, of 220 that flow one way or the other
    after = frame.loc["2023"].assign(kwh=frame.loc["2023", "kwh"] - 100)
    result = energy_tune.savings(baseline_of(frame.loc["2022"]), data=after)
    assert result.total.share > 0.6
    assert (result.finding, result.total.saving) == ("saving", pytest.approx(36_500, rel=0.1))
