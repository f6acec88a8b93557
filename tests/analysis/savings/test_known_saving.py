"""A known saving, in an export with ordinary defects, is measured within its interval or not claimed."""

import numpy as np
import pandas as pd
import pytest
from savings_helpers import baseline_of, build_bills, defer_use
from scipy.signal import lfilter
from scipy.stats import binom

import energy_tune
from energy_tune import UserError

CASE_COUNT = 60
DAYS = pd.date_range("2021-01-01", "2023-12-31", name="time")


def simulate_case(seed):
    """Return the result, or None for a question; the true share saved; and whether the case is ambiguous."""
    rng, is_reporting = np.random.default_rng(seed), DAYS.year == 2023
    temperature = 11 - 9 * np.cos(2 * np.pi * (DAYS.day_of_year - 20) / 365) + rng.normal(0, 3, len(DAYS))
    shift = rng.choice([0, 0, 0, -15, -50, 40])
    output = rng.uniform(70, 130, len(DAYS)) + shift * is_reporting
    heating = rng.uniform(0, 60) * np.maximum(14 - temperature, 0)
    load = 600 + 250 * (DAYS.day_of_week < 5) + heating + 4 * output
    noise = lfilter([rng.uniform(0.01, 0.05)], [1, -rng.uniform(0, 0.7)], rng.standard_normal(len(DAYS)))
    share = rng.choice([0, 0.1, 0.25])
    kwh = load * (1 + noise) * (1 - share * is_reporting)
    export = pd.DataFrame({"temperature": temperature, "output": output, "kwh": kwh}, DAYS)

    if is_billed := rng.random() < 0.35:
        export = build_bills(export).set_index("start")
        for index in rng.choice(np.arange(12, 35, 2), rng.integers(3), replace=False):
            error = rng.choice([-0.6, -0.3, 0.3]) * export["kwh"].iloc[index : index + 2].min()
            export.iloc[index : index + 2, -1] += [error, -error]
    else:
        starts = rng.choice(np.arange(380, 1070, 25), rng.integers(7), replace=False)
        export = defer_use(export, starts, rng.integers(1, 12), rng.choice([np.nan, 0]))
        export = export.dropna() if rng.random() < 0.5 else export

    tuning, keys = [], []
    if rng.random() < 0.3:
        tuning.append(f"dataset.exclude=2022-{rng.integers(1, 13):02}")
    if rng.random() < 0.3:
        keys.append(f"dataset.exclude=2023-{rng.integers(1, 13):02}")
    training = export.loc["2022"]
    if rng.random() < 0.5:
        training, tuning = export.loc["2022":], [*tuning, "split.test_from=2023-01-01"]
    model = "degree_days" if is_billed else rng.choice(["degree_days", "towt", "meter_line"])
    reporting = export.loc[rng.choice(["2021", "2022-07", "2023"]) :].round({"kwh": rng.choice([-1, 0, 2])})
    try:
        study = baseline_of(training.reset_index(), *tuning, model=model)
        return energy_tune.savings(study, *keys, data=reporting.reset_index()), share, bool(shift)
    except UserError:
        return None, share, bool(shift)


@pytest.fixture(scope="module")
def cases():
    return [simulate_case(seed) for seed in range(CASE_COUNT)]


def test_a_claim_holds_the_true_saving_at_the_stated_rate(cases):
    claims = [(result.total, share) for result, share, _ in cases if result and result.finding != "doubtful"]
    errors = np.array(
        [abs(total.share - share) * total.baseline / total.half_width for total, share in claims]
    )
    assert (errors > 1).sum() <= binom.ppf(0.95, len(claims), 0.1)
    assert errors.max() < 2.5  # beyond four standard deviations, a miss is no chance

    # Doubting everything would pass the checks above.
    plain = [result for result, _, is_ambiguous in cases if not is_ambiguous]
    assert np.mean([result is not None and result.finding != "doubtful" for result in plain]) >= 0.75
