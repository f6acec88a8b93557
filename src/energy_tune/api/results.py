"""What `run`, `sweep` and `load` return."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path

import joblib
import pandas as pd

from energy_tune.analysis.compare.comparison import compare_studies
from energy_tune.analysis.compare.result import Comparison
from energy_tune.api.comparison_output import JOBS_KEY, ComparisonOutput
from energy_tune.config.stages import folder_name
from energy_tune.core.paper_table import PaperTable
from energy_tune.report import pages
from energy_tune.report.verdict import Verdict
from energy_tune.store.model import load_model
from energy_tune.store.results import STUDY_FILES, save_study
from energy_tune.store.writer import OutputDirectory, read_identity
from energy_tune.study.model import TunedModel
from energy_tune.study.result import StudyResult


class Study:
    """A finished study. Its DataFrames have the columns of the files of the same names.

    Attributes:
        metrics: Every metric of each run, on the training and on the test rows.
        summary: Their mean, deviation, median, best and worst over the runs.
        best_params: Each run's cross-validated score and hyperparameters.
        baselines: The same metrics for the untuned model and the simple ones.
        convergence, predictions: Those of all runs, told apart by the column `run`.
        selection: With features.select=true, the share of the runs that chose each input.
        model: The model of the run with the best cross-validated score. See `TunedModel.predict`.
        manifest: The config, the data's findings, the warnings and the versions.
        verdict: The answer in plain sentences, as the command prints it.
    """

    def __init__(self, result: StudyResult) -> None:
        self.result, self.manifest = result, result.manifest

    def __repr__(self) -> str:
        return "\n".join(self.verdict)

    @cached_property
    def verdict(self) -> list[str]:
        verdict = Verdict(self.result)
        return [*verdict.answer, *verdict.cautions]

    @property
    def metrics(self) -> pd.DataFrame:
        return self.table("metrics")

    @property
    def summary(self) -> pd.DataFrame:
        return self.table("summary")

    @property
    def best_params(self) -> pd.DataFrame:
        return self.table("best_params")

    @property
    def baselines(self) -> pd.DataFrame:
        return self.table("baselines")

    @property
    def convergence(self) -> pd.DataFrame:
        return _stacked({run: self.result.convergence(run) for run in self.best_params["run"]}, "run")

    @property
    def predictions(self) -> pd.DataFrame:
        return _stacked({run: self.result.predictions(run) for run in self.best_params["run"]}, "run")

    @property
    def selection(self) -> pd.DataFrame:
        return self.table("selection")

    @property
    def model(self) -> TunedModel:
        return self.result.model()

    def table(self, name: str) -> pd.DataFrame:
        """Any of the study's tables, by its file's name less ".csv"."""
        return self.result.tables[name].copy()

    def save(self, folder: str | PathLike[str]) -> None:
        """Write all that the command would have, into a new or empty folder."""
        source, path = self.result.folder, Path(folder).expanduser()
        identity = source and read_identity(source)
        identity = identity or {"the saved study": joblib.hash(self.manifest.model_dump_json())}
        output = OutputDirectory(path, "study", identity, key="folder")
        if source:
            output.copy_from(source)
            return
        with output.publish(*STUDY_FILES, *pages.PAGE_FILES) as staging:
            save_study(self.result, staging.path)
            pages.write_experiment_page(staging)


class Sweep:
    """Several finished studies, and their comparison.

    Attributes:
        summary: A row for each job, with the mean and deviation of each score.
        verdict: Who wins and who ties, in plain sentences.
        studies: Each job's `Study`, by its label.
        failures: The error of each job that failed, by its label.
        comparison: Every table of the comparison. Its `tables["pairs"]` has the tests behind the verdict.
    """

    def __init__(
        self,
        results: Sequence[StudyResult],
        failures: Mapping[str, Exception] | None = None,
        comparison: Comparison | None = None,
    ) -> None:
        labels = [result.manifest.label for result in results]
        if len(set(labels)) < len(labels):  # they come from different commands
            labels = [str(result.folder or k) for k, result in enumerate(results)]
        self.studies = dict(zip(labels, map(Study, results), strict=True))
        self.failures, self.comparison = dict(failures or {}), comparison or compare_studies(results)

    def __repr__(self) -> str:
        return "\n".join(self.verdict)

    @property
    def summary(self) -> pd.DataFrame:
        return self.comparison.summary.copy()

    @property
    def verdict(self) -> list[str]:
        return [*self.comparison.sentences, *self.comparison.warnings]

    def paper_table(self, *metrics: str, deviations: bool | None = None) -> PaperTable:
        """Methods by data sets, with `.latex()`, `.markdown()` and `.frame`. See `Comparison.paper_table`."""
        return self.comparison.paper_table(*metrics, deviations=deviations)

    def save(self, folder: str | PathLike[str]) -> None:
        """Write each job's folder and `comparison/`, into a new or empty folder."""
        root, labels = Path(folder).expanduser(), [study.manifest.label for study in self.studies.values()]
        jobs = [root / folder_name(index, label) for index, label in enumerate(labels)]
        comparison = ComparisonOutput(root / "comparison", jobs, key="folder")
        with OutputDirectory(root, "portfolio", {JOBS_KEY: labels}, key="folder").lock():
            comparison.check_comparison()
            for study, job in zip(self.studies.values(), jobs, strict=True):
                study.save(job)
            comparison.write(self.comparison)


def model_of(study: Study | TunedModel | str | PathLike[str], trust: Collection[str] = ()) -> TunedModel:
    """The model that a call was given: itself, in a study, or in a folder."""
    if isinstance(study, Study | TunedModel):
        return study.model if isinstance(study, Study) else study
    return load_model(Path(study).expanduser(), trust)


def _stacked(frames: Mapping[int, pd.DataFrame], name: str) -> pd.DataFrame:
    return pd.concat(frames, names=[name]).reset_index(0).reset_index(drop=True)
