"""An experiment's answer in plain words, for the terminal and the page alike."""

from collections.abc import Iterator
from functools import cached_property

import pandas as pd

from energy_tune.analysis.savings.baseline import assess_baseline
from energy_tune.core.errors import UserError
from energy_tune.core.guideline import BaselineFit
from energy_tune.core.intervals import CONFIDENCE, Interval, block_length
from energy_tune.core.metrics import METRICS
from energy_tune.core.words import amount, baseline_name, count, listed, number
from energy_tune.data.time.clock import DAY
from energy_tune.report.selection import selection_sentences
from energy_tune.study.result import GAIN, StudyResult

SAME = 1e-6  # a relative difference in RMSE that is only rounding
FEW_TEST_ROWS = 30


class Verdict:
    """How the saved run's model does on its test rows, alone and against each baseline."""

    def __init__(self, results: StudyResult) -> None:
        self.results, self.manifest = results, results.manifest
        self.config, self.data = self.manifest.config, self.manifest.data
        self.unit, self.step = self.data.unit, self.data.step_seconds
        self.predictions = results.predictions(self.manifest.saved_run)
        self.predictions = self.predictions.assign(
            half_width=results.tables["prediction_intervals"]["half_width"]
        )
        self.test = self.predictions[self.predictions["split"] == "test"]
        self.block = block_length(len(self.test), self.step)
        intervals = {name: Interval(*ends) for name, *ends in results.tables["intervals"].to_numpy()}
        self.scores = {name: intervals[name] for name in intervals if name in METRICS}
        self.gains = {name.removeprefix(GAIN): intervals[name] for name in intervals if name not in METRICS}
        self.baseline_scores = results.baselines.set_index(["run", "model"]).loc[self.manifest.saved_run]
        self.searched = bool(results.best_params["evaluations"].any())
        self.rmse = self.scores["rmse"].value
        # Then the mean over the outer folds is the honest estimate, and the saved run is only one of them.
        self.is_kfold = self.config["split"]["kind"] == "kfold" and len(self._over_runs) > 1

    @property
    def answer(self) -> list[str]:
        """The first sentence is the headline."""
        return [*self.defeat, *self.standing, *self._over_splits()]

    @property
    def defeat(self) -> list[str]:
        return list(self._defeat())

    @property
    def standing(self) -> list[str]:
        guideline = [self.fit.sentence, *self.fit.detection_sentences] if self.fit else []
        if self.is_kfold:
            return [*self._over_folds(), *selection_sentences(self.results), *guideline]
        return [*self._accuracy(), *selection_sentences(self.results), *guideline, *self._victories()]

    @cached_property
    def fit(self) -> BaselineFit | None:
        """By ASHRAE Guideline 14. None for a model that is no baseline: one of a table, or a forecast."""
        if not self.step or self.config.get("horizon"):
            return None
        try:
            return assess_baseline(self.results.model())
        except UserError:  # the stored model holds code that only `trust` may run
            return None

    @property
    def bad_news(self) -> bool:
        return bool(self.defeat) or (self.fit is not None and self.fit.is_fit is False)

    @property
    def cautions(self) -> list[str]:
        findings = [finding.message for finding in self.data.findings if finding.warning]
        return list(dict.fromkeys([*self._doubts(), *self.manifest.warnings, *findings]))

    def _defeat(self) -> Iterator[str]:
        if self.is_kfold:
            if self._baselines_over_runs.mean().min() < self._over_runs["rmse"].mean() * (1 - SAME):
                yield f"A simple baseline wins on the mean test RMSE: {self._best_baseline()} folds."
            return
        winners = sorted((g.value, name) for name, g in self.gains.items() if g.value < -SAME * self.rmse)
        if not winners:
            return
        (gain, best), *others = winners
        doubt = ", though the gap is within chance" if self.gains[best].includes_zero else ""
        yield (
            f"A simple baseline wins: {baseline_name(best)} has a test RMSE of "
            f"{amount(self.rmse + gain, self.unit, 4)} against this model's {number(self.rmse, 4)}{doubt}."
        )
        if others:
            yield f"The model also loses to {listed([baseline_name(name) for _, name in others])}."

    def _accuracy(self) -> Iterator[str]:
        rmse = self.scores["rmse"]
        share = (
            f", or {number(self.scores['cv_rmse'].value, 2)}% of the mean" if "cv_rmse" in self.scores else ""
        )
        yield (
            f"On {count(len(self.test), 'row')} that it never saw, the {self.config['model']['name']} model "
            f"predicts {self.data.target} with a typical error (RMSE) of {amount(rmse.value, self.unit)}"
            f" ({CONFIDENCE:.0%} interval {number(rmse.lower)} to {number(rmse.upper)}){share}."
        )

    def _victories(self) -> Iterator[str]:
        clear: list[str] = []
        unclear: list[str] = []
        equal = []
        for name, gain in sorted(self.gains.items(), key=lambda item: item[1].value):
            if abs(gain.value) <= SAME * self.rmse:
                equal.append(baseline_name(name))
            elif gain.value > 0:
                margin = f"{baseline_name(name)} by {gain.value / (self.rmse + gain.value):.1%}"
                (unclear if gain.includes_zero else clear).append(margin)
        if clear:
            yield f"In RMSE it clearly beats {listed(clear)}."
        if unclear:
            yield f"It is ahead of {listed(unclear)}, but that could be chance."
        if equal:
            yield f"It equals {listed(equal)}."

    @property
    def _over_runs(self) -> pd.DataFrame:
        metrics = self.results.metrics
        return metrics[metrics["split"] == "test"].set_index("run")

    @property
    def _baselines_over_runs(self) -> pd.DataFrame:
        return self.results.baselines.pivot(index="run", columns="model", values="rmse")

    def _mean_rmse(self) -> str:
        ours = self._over_runs["rmse"]
        return f"{number(ours.mean(), 4)} ± {amount(ours.std(), self.unit, 2)}"

    def _best_baseline(self) -> str:
        ours, theirs = self._over_runs["rmse"], self._baselines_over_runs
        best = theirs.mean().idxmin()
        return (
            f"{baseline_name(best)} has {number(theirs[best].mean(), 4)} and wins "
            f"{(theirs[best] < ours * (1 - SAME)).sum()} of the {len(ours)}"
        )

    def _over_folds(self) -> Iterator[str]:
        yield (
            f"Over {count(len(self._over_runs), 'outer fold')} of rows that it never saw, the "
            f"{self.config['model']['name']} model predicts {self.data.target} with a typical "
            "error (RMSE) of "
            f"{self._mean_rmse()} (mean ± standard deviation)."
        )
        if not self.defeat:
            yield f"No simple baseline has a lower mean. Of them, {self._best_baseline()} folds."

    def _over_splits(self) -> Iterator[str]:
        if self.manifest.split_per_run and not self.is_kfold and len(self._over_runs) > 1:
            yield (
                f"That is the saved run. Over all {len(self._over_runs)} splits the mean test RMSE is "
                f"{self._mean_rmse()}. Of the baselines, {self._best_baseline()} splits."
            )

    def _doubts(self) -> Iterator[str]:
        if "r2" in self.scores and self.scores["r2"].value <= 0:
            yield "R² is not above zero: the mean of the test rows predicts them as well as the model does."
        tests_all = self.manifest.split_per_run or self.manifest.split.kind == "leave_one_out"
        if len(self.test) < FEW_TEST_ROWS and not tests_all:
            yield (
                f"With only {count(len(self.test), 'test row')}, the scores depend much on which rows were "
                "held out. split=kfold tests on each part of the data in turn."
            )
        is_coarse = self.step and self.step >= DAY and not self.config.get("horizon")
        if is_coarse and self.config["model"]["name"] != "degree_days":
            yield (
                "For bills and daily data, try model=degree_days: it needs few rows, and its "
                "terms can be read."
            )
        undefined = self.manifest.undefined_metrics
        for reason in dict.fromkeys(undefined.values()):
            names = [
                METRICS[name].label.removesuffix(" %") for name in undefined if undefined[name] == reason
            ]
            yield f"{listed(names)} {'are' if len(names) > 1 else 'is'} left empty: {reason}."
