"""`energy-tune portfolio`: a baseline and a saving for each meter of a table, ranked and added up."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path

import pandas as pd

from energy_tune.analysis.portfolio.assess import assess, cause
from energy_tune.analysis.portfolio.meters import Keys, Meter, PortfolioOptions, meters_of
from energy_tune.analysis.portfolio.record import MeterRecord
from energy_tune.analysis.portfolio.result import PORTFOLIO_FILES, Portfolio, save_portfolio
from energy_tune.analysis.portfolio.resume import FinishedMeters, PageFiles, folder_of
from energy_tune.analysis.portfolio.table import read_table
from energy_tune.analysis.savings.folder import save_savings
from energy_tune.analysis.savings.result import Savings
from energy_tune.analysis.savings.settings import SavingsOptions
from energy_tune.config.command import command_values, overrides_of
from energy_tune.config.stages import Variant
from energy_tune.core.errors import UserError
from energy_tune.core.progress import Progress, logger
from energy_tune.core.settings import validated
from energy_tune.core.words import count
from energy_tune.core.workers import one_thread_a_fit
from energy_tune.data.io.frames import Source, path_of
from energy_tune.data.settings import listed
from energy_tune.report import pages
from energy_tune.store.results import save_study
from energy_tune.store.writer import InputFiles, OutputDirectory, Staging
from energy_tune.study.result import StudyResult

type Done = tuple[MeterRecord, PageFiles]


def portfolio(table: Source, *overrides: str) -> Portfolio:
    """Fit a baseline to each meter of a table. Nothing is written unless `output_dir` is given.

    Args:
        table: A DataFrame or a file with a row for each meter. Its columns are `name`, keys such as
            `dataset.path`, and optionally `reporting`, a later file for savings.
        *overrides: Words as on the command line, such as "dataset.target=kwh", for the cells left blank.

    Raises:
        UserError: For a mistake in the table or the words. A meter that fails is a row of the result.

    >>> table = pd.DataFrame({"name": ["district", "lost"], "dataset": ["district_hourly", "file"]})
    >>> portfolio(table, "model=linear", "optimizer=none", "n_jobs=1").table["status"].tolist()
    ['ok', 'failed']
    """
    return run_portfolio(table, overrides_of(overrides), Progress())


def run_portfolio(table: Source, keys: Keys, progress: Progress) -> Portfolio:
    shared = {key: keys[key] for key in keys if key in PortfolioOptions.model_fields}
    options = validated(PortfolioOptions, command_values(shared, PortfolioOptions))
    heading = {key: keys[key] for key in ("title", "confidence") if key in keys}
    about = validated(SavingsOptions, command_values(heading, SavingsOptions))
    folder = Path(options.output_dir).expanduser() if options.output_dir else None
    if options.pages and not folder:
        raise UserError("pages needs a folder to write them to. Name one in output_dir.")
    base = Path() if isinstance(table, pd.DataFrame) else Path(table).expanduser().parent
    own = {key: keys[key] for key in keys if key not in shared or key == "cache_dir"}
    meters = meters_of(read_table(path_of(table)), own, base, options.pages)

    output = None
    if folder:
        inputs = InputFiles([path_of(table), *(path for meter in meters for path in meter.list_paths())])
        output = OutputDirectory(folder, "portfolio", {"the command": "portfolio"}, inputs)
        output.check(*PORTFOLIO_FILES, *pages.PAGE_FILES)

    with options.connected(), output.lock() if output else nullcontext():
        finished = output and FinishedMeters(output)
        records = {meter.name: finished and finished.find(meter) for meter in meters}
        missing = [meter for meter in meters if not records[meter.name]]
        if finished:
            for meter in missing:
                finished.check(meter)
        kept = (
            f", of which {len(meters) - len(missing):,} are done already"
            if len(missing) < len(meters)
            else ""
        )
        logger.info(f"{count(len(meters), 'meter')}{kept}.{f' Results go to {folder}' if folder else ''}")
        progress.stage("Meters")
        for record, own_files in progress.counted(_assessed(missing, options), len(missing)):
            records[record.name] = record
            if finished:
                finished.keep(record, own_files)
        result = Portfolio(
            meters=[record for record in records.values() if record],
            title=about.title,
            confidence=about.confidence,
            correlation=options.correlation,
        )
        if output:
            write_portfolio(result, output)
    return result


def write_portfolio(result: Portfolio, output: OutputDirectory) -> None:
    with output.publish(*PORTFOLIO_FILES, *pages.PAGE_FILES) as staging:
        save_portfolio(result, staging.path)
        pages.write_portfolio_page(staging)


def _assessed(meters: Sequence[Meter], options: PortfolioOptions) -> Iterator[Done]:
    def weather(meter: Meter) -> tuple[str, ...]:
        return listed(meter.variant.experiment.config.dataset.weather) if meter.variant else ()

    # Each process keeps only its last few weather files, so meters that share one go together.
    meters, warned = sorted(meters, key=weather), False
    experiments = (meter.variant.experiment for meter in meters if meter.variant)
    for model in {experiment.model.name: experiment.model for experiment in experiments}.values():
        model.compile()
    for meter, done in zip(meters, options.workers.map(_task, meters), strict=True):
        if done[0].error and options.backend == "dask":  # the worker may not see the meter's files
            done = _task(meter)
            if not (done[0].error or warned):
                warned = True
                logger.warning(
                    "A meter failed on the cluster and not here, so such meters are fitted here. "
                    "Do the workers see the meters' files under the same paths?"
                )
        yield done


def _task(meter: Meter) -> Done:
    with one_thread_a_fit():
        found = assess(meter)
    if not (meter.wants_page and found.study):
        return found.record, {}
    try:
        return found.record.model_copy(update={"page": folder_of(meter.name)}), _own_files(
            found.study, found.savings
        )
    except Exception as error:
        findings = (f"Its page could not be written: {cause(error)}", *found.record.findings)
        return found.record.model_copy(update={"findings": findings}), {}


def _own_files(study: StudyResult, savings: Savings | None) -> PageFiles:
    with tempfile.TemporaryDirectory() as temporary_path:
        directory = Path(temporary_path)
        save_study(study, path := directory / "study")
        pages.write_experiment_page(Staging(path, path))
        if savings:
            save_savings(savings, path := directory / "savings")
            pages.write_savings_page(Staging(path, path))
        return {path.name: _read_tree(path) for path in directory.iterdir()}


def _read_tree(directory: Path) -> dict[str, bytes]:
    paths = filter(Path.is_file, directory.rglob("*"))
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


def portfolio_of_sweep(outcomes: Sequence[tuple[Variant, StudyResult | Exception]]) -> Portfolio | None:
    """The same table for a sweep whose jobs differ only in the meter that they read."""
    swept: Mapping[str, object] = outcomes[0][0].swept
    if not swept or not set(swept) <= {"dataset.path", "dataset.where", "dataset.sheet", "dataset.target"}:
        return None
    if not all(study.manifest.data.step_seconds for _, study in outcomes if isinstance(study, StudyResult)):
        return None
    names = [
        " ".join(
            Path(v).name.partition(".")[0] if k == "dataset.path" else ",".join(listed(v))
            for k, v in variant.swept.items()
        )
        for variant, _ in outcomes
    ]
    if len(set(names)) < len(names):
        names = [variant.label for variant, _ in outcomes]
    records = [
        MeterRecord(name=name, error=cause(study))
        if isinstance(study, Exception)
        else MeterRecord.of(study, variant.experiment.config, name).model_copy(
            update={"page": study.folder.name if study.folder else ""}
        )
        for name, (variant, study) in zip(names, outcomes, strict=True)
    ]
    return Portfolio(meters=records)
