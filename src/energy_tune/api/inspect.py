"""`energy-tune inspect`: how the data was understood, before any time is spent on tuning."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from energy_tune.api.data_words import overrides_with
from energy_tune.config.command import command_values, joined, part
from energy_tune.config.schema import Config
from energy_tune.config.stages import GROUPS
from energy_tune.core.words import count, quoted
from energy_tune.data.findings import Finding
from energy_tune.data.io.frames import Source
from energy_tune.data.load import load_table
from energy_tune.data.prepare import Prepared, prepare_data
from energy_tune.data.protocol import DataConfig
from energy_tune.data.roles import USED
from energy_tune.data.table import Table
from energy_tune.data.time.clock import duration
from energy_tune.store.writer import OutputFile


class InspectConfig(DataConfig):
    output: str | None = None


@dataclass(frozen=True, repr=False)
class Inspection:
    """How the data was understood.

    Attributes:
        table: The usable rows, without the columns that give the target away.
        columns: Each column's role, range and number of missing values.
        overview: The rows, period, target and split, in plain sentences.
        findings: What was noticed or changed.
    """

    table: pd.DataFrame
    columns: pd.DataFrame
    overview: list[str]
    findings: tuple[Finding, ...]

    def __repr__(self) -> str:
        return "\n".join([*self.overview, *(finding.message for finding in self.findings)])


def inspect(*overrides: str, data: Source | None = None, weather: Source | None = None) -> Inspection:
    """Read and split data as a study would. Nothing is written unless `output` is given.

    Args:
        *overrides: Words as on the command line, such as "dataset.target=kwh" or "output=clean.csv".
        data: A DataFrame or a file, in place of `dataset.path`.
        weather: A DataFrame or a file, in place of `dataset.weather`.

    >>> inspect("dataset=trnsys49").overview[0]
    'Rows: 49 used of 49 read.'
    """
    return run_inspect(inspect_config(overrides_with(overrides, data, weather)))


def inspect_config(typed: Mapping[str, str | None]) -> InspectConfig:
    """It takes every key of an experiment, so that `inspect` can be put before any tuning command."""
    return part(InspectConfig, command_values(typed, joined(Config, InspectConfig), "config", GROUPS))


def run_inspect(config: InspectConfig) -> Inspection:
    output = OutputFile(config.output, "inspect", config.dataset.list_paths()) if config.output else None
    data = load_table(config.dataset)
    prepared = prepare_data(data, config)  # so that what is accepted here can be tuned
    findings = (*data.findings, *prepared.findings)
    unwanted = [finding.column for finding in prepared.findings if finding.kind in ("leak", "identifier")]
    frame = replace(data, inputs=data.inputs.drop(columns=unwanted)).frame()
    if output:
        output.write(frame)
    return Inspection(frame, _columns(data, prepared), list(_overview(data, prepared)), findings)


def _overview(data: Table, prepared: Prepared) -> Iterator[str]:
    about, y = data.describe(), data.y[data.usable]
    yield f"Rows: {about['rows_used']:,} used of {data.rows_read:,} read."
    if data.rows_dropped:
        yield f"Dropped: {'; '.join(f'{reason}: {rows:,}' for reason, rows in data.rows_dropped.items())}."
    if data.clock:
        zone = f" ({data.dataset.timezone})" if data.dataset.timezone else ""
        yield f"Period: {' to '.join(about['period'])}{zone}, in steps of {duration(data.clock.step)}."
    unit = f" {data.unit}" if data.unit else ""
    yield f"Target: {quoted(data.target_name)}, mean {y.mean():.6g}{unit}, sum {y.sum():.10g}."
    yield (
        f"Split: {prepared.split_kind}, with {len(prepared.train):,} rows to train on in "
        f"{len(prepared.cv.folds)} folds and {len(prepared.test):,} to test."
    )
    if derived := prepared.pipeline.spec.derived:
        yield f"Derived from time: {', '.join(derived)}."


def _columns(data: Table, prepared: Prepared) -> pd.DataFrame:
    values = data.inputs.assign(**{data.target_name: data.y})[data.usable]
    reasons = {finding.column: finding.kind.replace("_", " ") for finding in prepared.findings}
    spec, rows = prepared.pipeline.spec, []
    for name, role in data.roles.items():
        if name == spec.temperature:
            role += ", outdoor temperature"
        elif role in USED and name not in spec.columns:
            role = f"left out: {reasons.get(name, 'not in this scenario')}"
        elif role not in (*USED, "target", "time"):
            role = f"left out: {role}"
        known = values[name].dropna() if name in values else pd.Series()
        if known.empty:
            content = ""
        elif known.dtype == float:
            content = f"{known.min():.6g} to {known.max():.6g}"
        else:
            content = count(known.nunique(), "label")
        rows.append((name, role, content, f"{len(values) - len(known):,}" if name in values else ""))
    return pd.DataFrame(rows, columns=["Column", "Role", "Values", "Missing"])
