"""What a comparison of studies, or a benchmark, gives."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd
from pydantic import Field

from energy_tune.analysis.compare.paper import paper_table
from energy_tune.core.paper_table import PaperTable
from energy_tune.study.result import Record

FURTHER_SCORES = ("train", "test MAE", "test MAPE", "test PBIAS", "test WI")  # how their titles start


class Ranking(Record):
    """The order of the jobs in one quantity, and which of them differ significantly."""

    quantity: str
    label: str
    test: str
    positions: dict[str, float]  # the best first; of many jobs, only the best
    jobs: int
    are_ranks: bool  # whether the positions are mean ranks, or else means
    wins: list[tuple[str, str]]  # the better job and the worse
    critical_difference: float | None  # if that is what decides

    @property
    def groups(self) -> list[list[str]]:
        """The longest stretches of jobs among which no two differ. Jobs at one position stay together."""
        ends = list(dict.fromkeys(self.positions.values()))
        groups: list[list[str]] = []
        for start, low in enumerate(ends):
            for high in reversed(ends[start:]):
                jobs = [job for job, position in self.positions.items() if low <= position <= high]
                if not any(a in jobs and b in jobs for a, b in self.wins):
                    if len(jobs) > 1 and not (groups and jobs[-1] in groups[-1]):
                        groups.append(jobs)
                    break
        return groups


class Findings(Record):
    """All of a result that is not a table."""

    sentences: list[str]
    warnings: list[str]
    rankings: list[Ranking]
    order: list[str]  # of the jobs, the best first


class StudyFindings(Findings):
    # Each is empty unless all the jobs share it.
    fitness: str
    target: str
    sources: list[str] = Field(default_factory=list)  # the jobs' folders, from that of the comparison


@dataclass(frozen=True, repr=False)
class Result[Found: Findings]:
    """A verdict with its tables.

    Attributes:
        sentences: Who wins and who ties.
        warnings: What to be wary of.
        summary: A row for each job.
        tables: Every table, by the name of its file less ".csv".
    """

    findings: Found
    tables: Mapping[str, pd.DataFrame]

    def __repr__(self) -> str:
        return "\n".join([*self.sentences, *self.warnings])

    @property
    def sentences(self) -> list[str]:
        return self.findings.sentences

    @property
    def warnings(self) -> list[str]:
        return self.findings.warnings

    @property
    def summary(self) -> pd.DataFrame:
        return self.tables["summary"]

    @property
    def overview(self) -> pd.DataFrame:
        """The main columns of the summary, as text."""
        return self.tables["overview"]

    @property
    def shown(self) -> pd.DataFrame:
        """Narrow enough for a terminal. Several data sets need the scores that are free of units."""
        several = "dataset" in self.summary and self.summary["dataset"].nunique() > 1
        further = FURTHER_SCORES + (("CV ", "to near best") if several else ("test CV(RMSE)", "test NMBE"))
        return self.overview[[name for name in self.overview if not name.startswith(further)]]


class Comparison(Result[StudyFindings]):
    """Finished studies side by side. See `Result` for its attributes."""

    def paper_table(self, *metrics: str, deviations: bool | None = None) -> PaperTable:
        """Test scores as a paper prints them, with `.latex()`, `.markdown()` and `.frame`.

        Args:
            *metrics: Such as "mae" or "cv_rmse". Several methods on several data sets take one: "rmse".
            deviations: Whether each mean has its standard deviation beside it. By default it has,
                unless that alone would make the table wider than a page.
        """
        if deviations is not None:
            return paper_table(self.summary, metrics, deviations)
        tables = [paper_table(self.summary, metrics, shown) for shown in (True, False)]
        return next((table for table in tables if table.fits_across), tables[0])
