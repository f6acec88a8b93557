"""How far a saving can be trusted, on measured meters with no known retrofit and on made-up buildings.

    python -m benchmarks.savings INDEX.csv [model=towt ...]

The index has a row for each meter: `file`, `group`, `fuel`, `holidays` and `test_from`. Those of the group
"year" are used. A file has the columns `timestamp`, `kwh` and `temperature`, and may have more.
"""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

CUT, LARGE_CUT, STEP = 0.1, 0.2, 0.25
BASELINE_STEP_DAYS = 60  # before the end of the baseline period
# Each case with a cut, and the case without one that it is measured from. The last pair also shows what the
# building itself saved or lost in the two weeks that the outage hides.
PAIRS = {
    "cut": ("cut", "untouched"),
    "cut_in_outage_year": ("both", "outage"),
    "cut_and_outage": ("both", "untouched"),
}
PLANTED = 20  # steps for each meter
DAYS_OFF = 3  # by which a step's date may be wrong
STATIONARY_YEARS = 20  # for each kind of noise
# The standard deviation of a day's level, and its correlation with the next day's.
NOISES = [(0.0, 0.0), (0.08, 0.0), (0.06, 0.5), (0.05, 0.8), (0.03, 0.9)]


def meters(index: Path) -> Iterator[tuple[Any, pd.DataFrame, pd.DataFrame]]:
    """Each meter's row of the index, its baseline year and its reporting year."""
    for meter in pd.read_csv(index).query("group == 'year'").itertuples():
        frame = pd.read_csv(index.parent / meter.file, parse_dates=["timestamp"])
        is_later = frame["timestamp"] >= meter.test_from
        yield meter, frame[~is_later], frame[is_later]


def changed(later: pd.DataFrame, seed: int) -> dict[str, pd.DataFrame]:
    """The reporting year as it was, and with a cut, two weeks of zeros, or both."""
    start = later["timestamp"].iloc[0] + pd.Timedelta(days=int(np.random.default_rng(seed).integers(14, 300)))
    cut = later.assign(kwh=later["kwh"] * (1 - CUT))
    outage = cut["timestamp"].between(start, start + pd.Timedelta(days=14), inclusive="left")
    dead, both = (frame.assign(kwh=frame["kwh"].mask(outage, 0)) for frame in (later, cut))
    return {"untouched": later, "cut": cut, "outage": dead, "both": both}


def scores(shares: dict[str, float], half_width: float) -> dict[str, float]:
    """In percent. A cut of a tenth of the use moves the saving by a tenth of use over baseline."""
    found = {"saving": shares["untouched"], "half_width": half_width}
    for name, (case, without) in PAIRS.items():
        found[name] = shares[case] - shares[without] - CUT * (1 - shares[without])
    return {name: 100 * value for name, value in found.items()}


def show(table: pd.DataFrame) -> None:
    print(table.round(2).to_string())
    table = table.dropna(subset="saving")
    for case in PAIRS:
        errors = table[case].abs()
        print(
            f"{case}: within half a point on {(errors <= 0.5).sum()} of {len(table)}; worst "
            f"{errors.max():.2f}"
        )
    lower, upper = table["saving"] - table["half_width"], table["saving"] + table["half_width"]
    print(
        f"untouched, at 90%: a saving on {(lower > 0).sum()} and a rise on {(upper < 0).sum()} "
        f"of {len(table)}"
    )
    print(f"median half-width: {table['half_width'].median():.1f}% of the baseline")


def tuned(before: pd.DataFrame, words: Sequence[str]) -> Any:
    import energy_tune

    usual = {"dataset": "file", "dataset.target": "kwh", "model": "blend", "runs": "1", "n_jobs": "1"}
    given = usual | dict(word.split("=", 1) for word in words)
    return energy_tune.run(*(f"{key}={value}" for key, value in given.items()), data=before).model


def planted_steps(model: Any, later: pd.DataFrame, seed: int) -> Iterator[bool]:
    """Whether each was dated rightly at both ends. A quarter last to the end, and the rest 30 to 120 days."""
    from energy_tune.analysis.savings.estimate import estimate_savings
    from energy_tune.data.io.frames import path_of

    new, rng = model.pipeline.read_new(path_of(later), every_step=True), np.random.default_rng(seed)
    predicted, dates = model.predictor.predict(new.rows), new.rows.local_time.astype("datetime64[D]")
    days = np.unique(dates[new.left_out == ""])
    for k in range(PLANTED):
        length = rng.integers(30, 121)
        first = rng.integers(14, len(days) - length - 14)
        edges = days[[first]] if k % 4 == 3 else days[[first, first + length]]
        factor = 1 + rng.choice([-STEP, STEP]) * (np.searchsorted(edges, dates, side="right") == 1)
        stepped = replace(new, rows=replace(new.rows, y=new.rows.y * factor), as_read=new.as_read * factor)
        steps = estimate_savings(model, stepped, predicted=predicted, with_audit=False).events.query(
            "kind == 'step'"
        )
        found = np.r_[steps["start"].to_numpy("datetime64[D]"), steps["end"].to_numpy("datetime64[D]") + 1]
        yield all((np.abs(found - edge).astype(int) <= DAYS_OFF).any() for edge in edges)


def measured(model: Any, later: pd.DataFrame, seed: int) -> dict[str, float]:
    import energy_tune

    results = {case: energy_tune.savings(model, data=frame) for case, frame in changed(later, seed).items()}
    summary = results["untouched"].summary
    row = scores(
        {case: each.total.share for case, each in results.items()},
        summary.total.half_width / summary.total.baseline,
    )
    row |= {"guideline_half_width": 100 * summary.guideline_half_width / summary.total.baseline}
    row |= {"cv_rmse": summary.fit.cv_rmse, "coverage": summary.total.coverage}
    large_cut = energy_tune.savings(model, data=later.assign(kwh=later["kwh"] * (1 - LARGE_CUT)))
    row |= {
        "is_doubtful": bool(summary.doubts),
        "is_doubtful_after_large_cut": bool(large_cut.summary.doubts),
    }
    return row | {
        "steps_dated": np.mean(list(planted_steps(model, later, seed))) if summary.fit.is_fit else np.nan
    }


def find_after_baseline_step(before: pd.DataFrame, later: pd.DataFrame, words: Sequence[str]) -> str:
    """Return the finding on daily data, if use falls near the end of the baseline period and stays there."""
    import energy_tune

    start = later["timestamp"].iloc[0] - pd.Timedelta(days=BASELINE_STEP_DAYS)
    before, later = (
        frame.assign(kwh=frame["kwh"] * (1 - STEP * (frame["timestamp"] >= start)))
        for frame in (before, later)
    )
    return energy_tune.savings(tuned(before, [*words, "dataset.resample=day"]), data=later).finding


def stationary_office(years: int, noise: tuple[float, float], seed: int) -> pd.DataFrame:
    from scipy.signal import lfilter

    def persistent(size: int, correlation: float) -> np.ndarray:
        return lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], rng.standard_normal(size))

    rng, time = np.random.default_rng(seed), pd.date_range("2001-01-01", periods=8760 * years, freq="h")
    temperature = (
        11 - 9 * np.cos(2 * np.pi * (time.day_of_year - 20) / 365) - 3 * np.cos(time.hour / 24 * 2 * np.pi)
    )
    temperature += 3 * persistent(len(time), 0.99)
    is_open = (time.day_of_week < 5) & (time.hour >= 8) & (time.hour < 18)
    load = 60 + 70 * is_open + 3 * np.maximum(13 - temperature, 0) + 4 * np.maximum(temperature - 19, 0)
    level = (
        1 + noise[0] * persistent(365 * years, noise[1]).repeat(24) + 0.08 * rng.standard_normal(len(time))
    )
    return pd.DataFrame({"timestamp": time, "temperature": temperature, "kwh": load * level})


def false_steps(words: Sequence[str]) -> None:
    import energy_tune

    for seed, noise in enumerate(NOISES):
        years = [
            year
            for _, year in stationary_office(STATIONARY_YEARS + 1, noise, seed).groupby(
                lambda row: row // 8760
            )
        ]
        model = tuned(years[0], words)
        events = pd.concat([energy_tune.savings(model, data=year).events for year in years[1:]])
        print(
            f"daily noise {noise[0]:.0%}, correlation {noise[1]}: in {STATIONARY_YEARS} years, "
            f"{events['kind'].value_counts().to_dict()}"
        )


def main(index: Path, words: Sequence[str]) -> None:
    rows = {
        meter.file: measured(
            tuned(before, [*words, f"dataset.holidays={meter.holidays}"]), later, meter.Index
        )
        for meter, before, later in meters(index)
    }
    show(table := pd.DataFrame.from_dict(rows, orient="index"))
    dated = table["steps_dated"].dropna()
    print(
        f"steps dated within {DAYS_OFF} days: {dated.mean():.1%} of {PLANTED * len(dated)}, on "
        f"{len(dated)} fit baselines"
    )
    print(table.filter(like="is_doubtful").sum().to_string())
    findings = Counter(
        find_after_baseline_step(before, later, [*words, f"dataset.holidays={meter.holidays}"])
        for meter, before, later in meters(index)
    )
    print(f"findings after a step within the baseline period: {dict(findings)}")
    false_steps(words)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
