"""The finished meters of a portfolio's folder, each under a hash of all that it depends on."""

import hashlib
import json
import re
from contextlib import suppress
from pathlib import Path

import joblib
from pydantic import ValidationError

from energy_tune import __version__
from energy_tune.analysis.portfolio.meters import Meter
from energy_tune.analysis.portfolio.record import MeterRecord
from energy_tune.analysis.portfolio.result import PORTFOLIO_FILES
from energy_tune.analysis.savings.folder import SAVINGS_FILES
from energy_tune.config.schema import Machine
from energy_tune.core.errors import UserError
from energy_tune.data.io.files import read_files
from energy_tune.data.io.options import ReadOptions
from energy_tune.data.settings import PATH_KEYS, Dataset, listed
from energy_tune.store.records import SAVINGS, read_record, write_record
from energy_tune.store.results import STUDY_FILES
from energy_tune.store.writer import OutputDirectory

# A meter's "study" and "savings" files by relative path. A worker cannot write them itself.
type PageFiles = dict[str, dict[str, bytes]]


class FinishedMeters:
    def __init__(self, output: OutputDirectory) -> None:
        self.output, self.folder = output, output.path
        self._digests: dict[str, str] = {}  # by path, so that a shared file is read once
        self._keys: dict[str, str] = {}  # by name

    def find(self, meter: Meter) -> MeterRecord | None:
        """Call it before the work starts, so that a file changed meanwhile is read again next time."""
        key = self._keys[meter.name] = self._key(meter)
        with suppress(UserError, KeyError, ValidationError):
            stored = read_record(self._record(meter.name))
            record = MeterRecord.model_validate(stored["meter"])
            has_page = (self.folder / folder_of(meter.name) / "report.html").is_file()
            if stored["key"] == key and (has_page or not meter.wants_page):
                return record.model_copy(update={"page": folder_of(meter.name) if has_page else ""})
        return None

    def check(self, meter: Meter) -> None:
        """Raise UserError if a user's file is in the way of this meter's new pages."""
        study, savings = self._open_outputs(meter.name)
        study.check("**", *((*STUDY_FILES, "report.html") if meter.wants_page else ()))
        savings.check("**", *(SAVINGS_FILES if meter.wants_page and meter.options.reporting else ()))

    def keep(self, record: MeterRecord, page_files: PageFiles) -> None:
        """Store a finished meter. A failure is tried again next time."""
        self._record(record.name).unlink(missing_ok=True)
        study, savings = outputs = self._open_outputs(record.name)
        if page_files or study.read_checksums():
            # The portfolio's page and the meter's savings would contradict the meter's new study.
            self.output.remove(*PORTFOLIO_FILES, "report.html")
            savings.remove(SAVINGS, "report.html", "*.csv")
            for output in reversed(outputs):
                if output.kind not in page_files:
                    output.remove("**")
                    with suppress(OSError):  # it holds the user's files
                        output.path.rmdir()
        for output in outputs:
            if output.kind in page_files:
                with output.publish("**") as staging:
                    for name, content in page_files[output.kind].items():
                        (staging.path / name).parent.mkdir(parents=True, exist_ok=True)
                        (staging.path / name).write_bytes(content)
        if not record.error:
            stored = {"key": self._keys[record.name], "meter": record.model_dump(mode="json")}
            write_record(self._record(record.name), stored)

    def _open_outputs(self, name: str) -> tuple[OutputDirectory, OutputDirectory]:
        path, inputs = self.folder / folder_of(name), self.output.inputs
        study = OutputDirectory(path, "study", inputs=inputs)
        return study, OutputDirectory(path / "savings", "savings", inputs=inputs)

    def _record(self, name: str) -> Path:
        return self.folder / ".finished" / f"{Path(folder_of(name)).name}.json"

    def _key(self, meter: Meter) -> str:
        if meter.variant is None:
            return ""
        experiment = meter.variant.experiment
        config = {k: value for k, value in experiment.resolved().items() if k not in Machine.model_fields}
        options = meter.options.model_dump(mode="json", exclude={"title"})
        for section in (config["dataset"], options["reporting_dataset"], options):
            for key in section.keys() & {*PATH_KEYS, "reporting"}:
                section[key] = [self._digest(path) for path in listed(section[key])]
        parts = config, options, meter.coarse_model, experiment.optimizer.source_hash, __version__
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()

    def _digest(self, path: str) -> str:
        """Files count by their content, wherever they now lie. Text that names no file counts as it is."""
        if path not in self._digests:
            self._digests[path] = path
            with suppress(UserError):
                parts = read_files(ReadOptions(Dataset(path=path)))
                self._digests[path] = joblib.hash(
                    [(Path(f.name).name, joblib.hash(f.content)) for f in parts]
                )
        return self._digests[path]


def folder_of(name: str) -> str:
    """A plain name is its own folder's. Any other gets a hash, so that no two meet on any file system."""
    safe = re.sub(r"[^a-z0-9_-]+", "_", name.lower()).strip("_-")[:60]
    is_plain = safe == name and not re.fullmatch(
        r"con|prn|aux|nul|com\d|lpt\d", name
    )  # Windows reserves these
    return (
        f"meters/{safe}"
        if is_plain
        else f"meters/{safe or 'meter'}+{hashlib.sha256(name.encode()).hexdigest()[:8]}"
    )
