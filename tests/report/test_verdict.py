from savings_helpers import baseline_of, building

import energy_tune


def test_nested_cross_validation_leads_with_the_mean_over_its_folds():
    words = "dataset=file", "dataset.target=kwh", "model=linear", "optimizer=none", "split=kfold", "n_jobs=1"
    study = energy_tune.run(*words, data=building().loc["2022"])
    scores = study.metrics.query("split == 'test'")
    told = " ".join(study.verdict)
    assert f"(RMSE) of {scores['rmse'].mean():.4g} ±" in told
    assert "on held-out rows of the baseline period" in told
    best = study.baselines.groupby("model")["rmse"].mean().min()
    assert told.startswith("A simple baseline wins") == (best < 0.999 * scores["rmse"].mean())
    assert "model=degree_days" in told


def test_a_forecast_is_not_judged_as_a_baseline():
    assert "Guideline 14" not in repr(baseline_of(building().loc["2022"], "horizon=1", model="linear"))
