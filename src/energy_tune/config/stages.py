"""The experiments that a command line asks for: one, a sweep, or a preset's stages of sweeps."""

import copy
import math
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import yaml

from energy_tune.config.compose import (
    CONFIG_FILE,
    Choice,
    Values,
    as_yaml,
    composed,
    config_mistakes,
    overridden,
    stored_config,
)
from energy_tune.config.groups import user_config
from energy_tune.config.overrides import MAX_JOBS, Override, read_override
from energy_tune.config.primary import check_keys
from energy_tune.config.schema import Config, Experiment, Machine
from energy_tune.core.errors import UserError, suggest
from energy_tune.core.files import is_file, is_folder
from energy_tune.core.settings import Settings, validated
from energy_tune.data.settings import PATH_KEYS

GROUPS = ("dataset", "model", "optimizer", "split", "features", "experiment")


class Preset(Settings):
    """What a preset may hold besides config values."""

    stages: dict[str, list[str]] = {}  # noqa: RUF012  # each a sweep, written as overrides
    when: dict[str, list[str]] = {}  # noqa: RUF012  # overrides for the jobs that have a "group=option"


@dataclass(frozen=True)
class Variant:
    experiment: Experiment
    swept: dict[str, Any]
    typed: list[str]  # its overrides

    @property
    def label(self) -> str:
        return label_of(self.swept)

    def config_files(self) -> dict[str, str]:
        """The text of the files from which `--repeat` starts, by their paths in the study's folder."""
        config = {
            k: value for k, value in self.experiment.resolved().items() if k not in Machine.model_fields
        }
        for key in PATH_KEYS:
            config["dataset"][key] = _absolute(config["dataset"][key])
        return {
            CONFIG_FILE: as_yaml(config),
            ".hydra/overrides.yaml": yaml.safe_dump(self.typed, allow_unicode=True),
        }


@dataclass(frozen=True)
class OwnOption:
    """A function or an estimator passed from Python, as one more option of its group."""

    value: Any
    section: Values

    def __str__(self) -> str:
        return self.section["name"]


def stages_of(
    overrides: Mapping[str, str | None],
    multirun: bool = False,
    repeat: Path | None = None,
    own: Mapping[str, Sequence[OwnOption]] | None = None,
) -> dict[str, list[Variant]]:
    """By stage. A command without stages has one, with no name. `own` adds to the options of a group."""
    with config_mistakes():
        check_keys(user_config("config"), [*Config.model_fields, *Preset.model_fields])
    typed = dict(overrides)
    only = typed.pop("stage", None)
    users = _read(typed, multirun)
    for group, options in (own or {}).items():
        named = [value for override in users if override.key == group for value in override.values]
        users = [*(o for o in users if o.key != group), Override(group, (group,), (*options, *named))]
    if machine := [o.key for o in users if len(o.values) > 1 and o.key in Machine.model_fields]:
        raise UserError(f"{machine[0]} changes no result, so it cannot be swept. Give it one value.")
    stored = stored_config(repeat) if repeat else None
    presets = [{"experiment": name} for o in users if o.key == "experiment" for name in o.values]
    stages = [_preset(composed("config", groups)).stages for groups in presets or ([] if repeat else [{}])]
    if len(stages) > 1 and any(stages):
        raise UserError("A preset with stages is a set of sweeps already. Run one experiment= at a time.")
    plans = stages[0] if any(stages) else {"": []}
    if only is not None:
        if only not in plans or not only:
            advice = suggest(only, plans) if any(stages) else "Only some presets have stages."
            raise UserError(f"There is no stage '{only}'. {advice}")
        plans = {only: plans[only]}
    common = stored, multirun or any(stages), time.localtime()
    variants = {
        name: list(_variants([*_unless_set(lines, users), *users], *common)) for name, lines in plans.items()
    }
    if len({variant.experiment.config.output_dir for stage in variants.values() for variant in stage}) > 1:
        raise UserError("output_dir is the root of the whole sweep, so it cannot use a value that is swept.")
    return variants


def sweep(overrides: Sequence[Override]) -> Iterator[list[Choice]]:
    """Every combination of the overrides' values."""
    if (count := math.prod(len(override.values) or 1 for override in overrides)) > MAX_JOBS:
        raise UserError(
            f"This sweep has {count:,} jobs, and the limit is {MAX_JOBS:,}. Sweep over fewer values."
        )
    for chosen in product(*(override.values or [None] for override in overrides)):
        yield list(zip(overrides, chosen, strict=True))


def folder_name(index: int, label: str) -> str:
    safe = re.sub(r"[^\w=,.+-]+", "_", label.replace(", ", ",")).strip("._")
    return f"{index:02d}_{safe.encode()[:120].decode(errors='ignore')}".rstrip("_")


def label_of(swept: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={_shown(value)}" for key, value in swept.items())


def _absolute(value: object) -> object:
    """So that the stored config works from any folder."""
    if isinstance(value, list):
        return list(map(_absolute, value))
    if isinstance(value, str) and (is_file(value) or is_folder(value) or "*" in value):
        return str(Path(value).expanduser().resolve())
    return value


def _variants(
    overrides: Sequence[Override], stored: Values | None, multirun: bool, started: time.struct_time
) -> Iterator[Variant]:
    for choices in sweep(overrides):
        values = _with_groups(choices, stored)
        conditional = [
            (override, override.values[0])
            for condition, lines in _preset(values).when.items()
            if _holds(condition, values)
            for override in _unless_set(lines, overrides)
        ]
        values = _with_groups([*conditional, *choices], stored)
        values = {key: value for key, value in values.items() if key not in Preset.model_fields}
        swept = {override.key: value for override, value in choices if len(override.values) > 1}
        typed = [f"{o.key}={_shown(value)}" if o.values else f"~{o.key}" for o, value in choices]
        try:
            values = overridden(values, [*conditional, *choices], multirun, started)
            objects = {o.key: value.value for o, value in choices if isinstance(value, OwnOption)}
            experiment = Experiment(values, **objects)
            if experiment.config.split.kind == "kfold" and any(o.key == "split.test_size" for o in overrides):
                raise UserError(
                    "split=kfold sets the test rows by split.outer_folds. Leave split.test_size out."
                )
            yield Variant(experiment, swept, typed)
        except UserError as error:
            raise UserError(f"{label_of(swept)}: {error}" if swept else str(error)) from None


def _with_groups(choices: Sequence[Choice], stored: Values | None) -> Values:
    groups = {override.key: value for override, value in choices if override.is_group and override.values}
    own = {group: option.section for group, option in groups.items() if isinstance(option, OwnOption)}
    # A user's estimator gets the small budget of model=sklearn.
    values = composed(
        "config", groups | {group: {"model": "sklearn", "optimizer": "none"}[group] for group in own}
    )
    values |= {group: copy.deepcopy(section) for group, section in own.items()}
    return (
        values if stored is None else stored | {group: values[group] for group in groups if group in values}
    )


def _read(typed: Mapping[str, str | None], multirun: bool) -> list[Override]:
    return [read_override(key, text, Config, GROUPS, multirun) for key, text in typed.items()]


def _unless_set(lines: Sequence[str], stronger: Sequence[Override]) -> list[Override]:
    """A preset's overrides, less those that the user's replace."""
    typed = {key: text for key, _, text in (line.partition("=") for line in lines)}
    return [override for override in _read(typed, True) if all(override.key != o.key for o in stronger)]


def _preset(values: Values) -> Preset:
    return validated(Preset, {key: values[key] for key in Preset.model_fields if key in values})


def _holds(condition: str, values: Values) -> bool:
    group, _, names = condition.partition("=")
    return values.get(group, {}).get("name") in names.split(",")


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_shown, value))}]"
    return "null" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
