"""Where `compare`, a sweep and `Sweep.save` write a comparison."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from energy_tune.analysis.compare.result import Comparison
from energy_tune.analysis.compare.stored import RESULT_FILES, write_result
from energy_tune.report import pages
from energy_tune.store.records import COMPARISON, Damaged, read_record
from energy_tune.store.writer import OutputDirectory

JOBS_KEY = "the jobs"  # in the identity of a sweep's root


class ComparisonOutput(OutputDirectory):
    """The directory of a comparison. `compared` has that of each study, in the order of the comparison."""

    PATTERNS = (COMPARISON, *RESULT_FILES, *pages.PAGE_FILES)

    def __init__(self, path: Path, compared: Sequence[Path | None], key: str = "output_dir") -> None:
        super().__init__(path, "comparison", {"command": "compare"}, key=key)
        self.sources = [os.path.relpath(each.resolve(), path.resolve()) if each else "" for each in compared]

    def check_comparison(self) -> None:
        """Raise UserError if `write` would replace a user's file, or a comparison of other studies."""
        self.check(*self.PATTERNS)
        # A resumed sweep compares again, with more jobs. That loses nothing, as any other overwriting would.
        if not set(self._read_stored_sources()) <= set(self.sources) - {""}:
            raise self._build_error(f"{self} holds a comparison of other experiments.")

    def is_current(self) -> bool:
        """Return whether a comparison of exactly these studies is here, with none of its files missing."""
        names = self.read_checksums()
        is_whole = "report.html" in names and all((self.path / name).exists() for name in names)
        return is_whole and self._read_stored_sources() == self.sources

    def write(self, comparison: Comparison) -> None:
        stored = Comparison(
            comparison.findings.model_copy(update={"sources": self.sources}), comparison.tables
        )
        with self.publish(*self.PATTERNS) as staging:
            write_result(stored, comparison.paper_table(), staging.path / COMPARISON)
            pages.write_comparison_page(staging)

    def _read_stored_sources(self) -> list[str]:
        with suppress(Damaged):  # there is none yet, or its writer was interrupted
            return read_record(self.path / COMPARISON).get("sources", [""])
        return []
