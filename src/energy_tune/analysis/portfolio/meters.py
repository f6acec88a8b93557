"""From the rows of the table and the command's keys to each meter's config."""

import copy
import glob
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import Any

import yaml
from pydantic import Field

from energy_tune.analysis.savings.settings import SavingsOptions
from energy_tune.config.command import command_values
from energy_tune.config.compose import composed
from energy_tune.config.groups import user_config
from energy_tune.config.overrides import read_override
from energy_tune.config.schema import Config, Experiment, Machine
from energy_tune.config.stages import GROUPS, Variant, stages_of
from energy_tune.core.errors import UserError, suggest
from energy_tune.core.settings import Texts, validated
from energy_tune.core.words import quoted, some
from energy_tune.data.settings import PATH_KEYS, Dataset, Paths, listed
from energy_tune.data.time.periods import is_period

type Keys = Mapping[str, str | None]
DEFAULTS = {"dataset": "file", "model": "blend", "runs": "1"}


class PortfolioOptions(Machine):
    """The keys of the whole portfolio, which no meter has for itself."""

    pages: Texts = ()  # the meters that get a page and a saved model of their own, or "all"
    correlation: float = Field(0.15, ge=0, le=1)  # between the errors of any two meters' savings


class MeterOptions(SavingsOptions):
    """A meter's keys besides those of its study."""

    name: str = ""
    fuel: str = ""  # savings are totalled for each
    reporting: Paths = None
    reporting_dataset: Dataset = Dataset()  # typed as reporting.KEY: how that file is read, where it differs


@dataclass(frozen=True)
class Meter:
    options: MeterOptions
    variant: Variant | None  # None if its keys are wrong
    error: str = ""
    coarse_model: dict[str, Any] | None = None  # for rows longer than a day, where the user chose no model
    wants_page: bool = False

    @property
    def name(self) -> str:
        return self.options.name

    def list_paths(self) -> list[str]:
        """Return every path, directory and wildcard that the meter is read from."""
        baseline = self.variant.experiment.config.dataset.list_paths() if self.variant else []
        return [*baseline, *listed(self.options.reporting), *self.options.reporting_dataset.list_paths()]


def meters_of(rows: Sequence[Mapping[str, str]], keys: Keys, base: Path, pages: Sequence[str]) -> list[Meter]:
    """A cell wins over the command's key. Paths in cells start from `base`, the table's folder."""
    for key, text in keys.items():
        _check_key(key, text)
        if key == "name":
            raise UserError(
                "name differs from meter to meter, so it is a column. For the page's, give title."
            )
        if all(row.get(key) for row in rows):
            raise UserError(f"{key} has no effect, since every row of the table has its own. Leave it out.")
    for column in rows[0]:
        if column in (*PortfolioOptions.model_fields, "confidence", "title"):
            raise UserError(
                f"{column} is for the whole portfolio. Give it as {column}=VALUE, not as a column."
            )
        try:
            _check_key(column, None)
        except UserError as error:
            raise UserError(f"The table's column {quoted(column)} is no key. {error}") from None
    given = {*keys, *rows[0]}
    if "reporting" not in given and (
        idle := [key for key in given if _is_own(key) and key not in ("name", "fuel", "title")]
    ):
        raise UserError(f"{idle[0]} shapes a saving, and the table has no column reporting. Leave it out.")

    defaults = {key: value for key, value in DEFAULTS.items() if key not in _in_own_config()}
    meters = [
        _meter({k: v for k, v in row.items() if v}, keys, defaults, base, n) for n, row in enumerate(rows, 1)
    ]
    names = Counter(meter.name for meter in meters)
    if twice := [quoted(name) for name in names if names[name] > 1]:
        raise UserError(f"Several meters are called {some(twice)}. Give each its own in the column name.")
    if len({meter.error for meter in meters}) == 1 and meters[0].error:
        raise UserError(meters[0].error)
    if unknown := [name for name in pages if name not in names and name != "all"]:
        raise UserError(f"pages: there is no meter {quoted(unknown[0])}. {suggest(unknown[0], names)}")
    return [replace(meter, wants_page="all" in pages or meter.name in pages) for meter in meters]


def _is_own(key: str) -> bool:
    return key.partition(".")[0] in MeterOptions.model_fields


def _check_key(key: str, text: str | None) -> None:
    section, _, rest = key.partition(".")
    if section in ("dataset", "reporting", "split", "features", "preprocess") and rest:
        schema: Any = Config.model_fields["dataset" if section == "reporting" else section].annotation
        if rest not in schema.model_fields:
            raise UserError(
                f"Unknown key '{key}'. {suggest(key, (f'{section}.{k}' for k in schema.model_fields))}"
            )
    elif not _is_own(key):
        try:
            read_override(key, text, Config, GROUPS, sweep=False)
        except UserError:
            ours = [*MeterOptions.model_fields, *PortfolioOptions.model_fields]
            hint = suggest(key, set(ours) - {"reporting_dataset"})
            if section in (*Config.model_fields, *GROUPS, *Dataset.model_fields) or "Did you" not in hint:
                raise
            raise UserError(f"Unknown key '{key}'. {hint}") from None


def _in_own_config() -> set[str]:
    """The keys and groups that the user's own main config sets."""
    if (path := user_config("config")) is None:
        return set()
    composed("config", {})  # which refuses a file that is no config
    values = yaml.safe_load(path.read_text(encoding="utf-8")) or {}
    groups = (key for entry in values.get("defaults") or () if isinstance(entry, dict) for key in entry)
    return {*values, *(group.removeprefix("override ").lstrip("/") for group in groups)}


def _meter(row: dict[str, str], keys: Keys, defaults: dict[str, str], base: Path, number: int) -> Meter:
    stem = PurePath(row.get("dataset.path", "")).name.partition(".")[0]
    name = (
        row.pop("name", "") or " ".join(filter(None, (stem, row.get("dataset.where")))) or f"meter {number}"
    )
    labels = {"name": name, "fuel": row.pop("fuel", None) or keys.get("fuel") or ""}
    typed = {**keys, **{key: _with_point(key, text) for key, text in row.items()}}

    def located(values: dict[str, Any], section: str, names: Sequence[str]) -> dict[str, Any]:
        return values | {
            key: [_path(text, base if section + key in row else Path()) for text in listed(values[key])]
            for key in names
            if values.get(key)
        }

    try:
        own = {re.sub(r"^reporting\.", "reporting_dataset.", k): v for k, v in typed.items() if _is_own(k)}
        values = located(command_values(own, MeterOptions), "", ["reporting"])
        values["reporting_dataset"] = located(values.get("reporting_dataset", {}), "reporting.", PATH_KEYS)
        options = validated(MeterOptions, values | labels)

        study = {key: text for key, text in typed.items() if not _is_own(key)}
        unset = {"dataset": "file"} if "experiment" in study and "dataset" in defaults else defaults
        variants = [variant for stage in stages_of(unset | study).values() for variant in stage]
        if len(variants) > 1:
            raise UserError("That experiment is a sweep, and a portfolio fits one model to each meter.")
        experiment = variants[0].experiment
        dataset = Dataset(**located(experiment.config.dataset.model_dump(), "dataset.", PATH_KEYS))
        if not (dataset.path or dataset.shipped):
            raise UserError("The meter has no file. Name one in the column dataset.path.")
        variant = replace(variants[0], experiment=with_keys(experiment, dataset=dataset, n_jobs=1))
    except UserError as error:
        return Meter(MeterOptions(**labels), None, str(error))
    has_model = "model" not in unset or any(key.partition(".")[0] == "model" for key in study)
    return Meter(
        options, variant, "", None if has_model else composed("config", {"model": "degree_days"})["model"]
    )


def with_keys(experiment: Experiment, **values: Any) -> Experiment:
    """For keys that leave the model as it is. Checking a model again takes longer than fitting bills."""
    changed = copy.copy(experiment)
    changed.config = experiment.config.model_copy(update=values)
    return changed


def _with_point(key: str, text: str) -> str:
    """A spreadsheet may write these fractions with a comma. 1,234 could also be a thousand, and stays."""
    is_fraction = re.fullmatch(r"0,\d+|\d+,(?!\d{3}$)\d+", text)
    return text.replace(",", ".") if is_fraction and key in ("price", "carbon", "split.test_size") else text


def _path(text: str, base: Path) -> str:
    """In full, since workers have a folder of their own. A calendar's period is no path."""
    if is_period(text) and not (base / text).exists():
        return text
    path = Path(text.replace("\\", "/")).expanduser()
    is_pattern = glob.has_magic(text) and not (base / path).exists()
    return str(Path(glob.escape(str(base.absolute()))) / path if is_pattern else base.absolute() / path)
