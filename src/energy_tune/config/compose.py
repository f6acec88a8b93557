"""Config groups and overrides -> plain values."""

import copy
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import hydra
import yaml
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from energy_tune.config.groups import BUILT_IN, user_config, user_folder
from energy_tune.config.overrides import Override
from energy_tune.config.primary import BASE, primary_configs
from energy_tune.core.errors import UserError

type Values = dict[str, Any]
type Choice = tuple[Override, Any]  # an override with one of its values

CONFIG_FILE = ".hydra/config.yaml"
OWN_KEYS = ("dataset", "model", "optimizer")  # groups whose options do not share their keys or values


def composed(primary: str, groups: Mapping[str, str]) -> Values:
    """A primary config with some groups chosen. Interpolations are still unresolved."""
    values = copy.deepcopy(_by_hydra(primary, tuple(groups.items())))
    if "experiment" in groups:
        # What a preset says about its own model or optimizer must not leak into another.
        preset = _by_hydra(primary, (("experiment", groups["experiment"]),))
        for group in OWN_KEYS:
            if group in groups and preset[group].get("name") != groups[group]:
                values[group] = composed(primary, {group: groups[group]})[group]
    return values


def overridden(
    values: Values, choices: Sequence[Choice], sweep: bool = False, started: time.struct_time | None = None
) -> Values:
    """With the choices applied and interpolations resolved. The jobs of a sweep share one time of start."""
    values = copy.deepcopy(values)
    given = {override.key for override, _ in choices}
    for override, value in choices:
        if override.path[1:] == ("_target_",) and override.path[0] not in given:
            values[override.path[0]] = {"name": str(value).rpartition(".")[2]}  # none of the default's keys
    for override, value in choices:
        if not override.is_group:
            _put(
                values,
                override,
                _escaped(value) if override.is_text and override.key != "output_dir" else value,
            )
    named = values.pop("output_dirs", {}).get("sweep" if sweep else "run")
    if isinstance(folder := values.get("output_dir") or named, str):
        values["output_dir"] = _with_hydras_values(folder, started or time.localtime())
    with config_mistakes():
        resolved: Any = OmegaConf.to_container(OmegaConf.create(values), resolve=True, throw_on_missing=True)
    return resolved


def as_yaml(values: Values) -> str:
    return yaml.safe_dump(_escaped(values), allow_unicode=True, sort_keys=False)


def stored_config(folder: Path) -> Values:
    if not (folder / CONFIG_FILE).is_file():
        raise UserError(f"{folder} has no {CONFIG_FILE}. Give --repeat the folder of one experiment.")
    with config_mistakes():
        return yaml.safe_load((folder / CONFIG_FILE).read_text(encoding="utf-8"))


def _by_hydra(primary: str, groups: tuple[tuple[str, str], ...]) -> Values:
    folder = user_folder()
    # A notebook may edit the user's files between two calls.
    edits = tuple(path.stat().st_mtime_ns for path in folder.rglob("*.yaml")) if folder else ()
    return _composed_once(primary, groups, folder, user_config(primary), edits)


@cache
def _composed_once(
    primary: str, groups: tuple[tuple[str, str], ...], folder: Path | None, own: Path | None, edits: object
) -> Values:
    with (
        config_mistakes(),
        _own_hydra(),
        hydra.initialize_config_dir(str(folder or BUILT_IN), version_base="1.3"),
    ):
        base, node = primary_configs(primary, own)
        ConfigStore.instance().store(BASE, base)
        ConfigStore.instance().store(name := f"_energy_tune_{primary}", node)
        config = hydra.compose(name, [f"{group}='{option}'" for group, option in groups])
    values: Any = OmegaConf.to_container(config)
    return values


@contextmanager
def _own_hydra() -> Iterator[None]:
    """The caller may be a Hydra program itself, whose instance is put back afterwards."""
    instance = GlobalHydra.instance()
    theirs, instance.hydra = instance.hydra, None
    try:
        yield
    finally:
        GlobalHydra.instance().hydra = theirs


def _with_hydras_values(text: str, started: time.struct_time) -> str:
    """Hydra's own interpolations, which no running Hydra job is here to resolve."""
    text = re.sub(r"\$\{now:([^}]*)\}", lambda match: time.strftime(match[1], started), text)
    text = re.sub(r"\$\{hydra[.:]job\.name\}", "energy-tune", text)
    return re.sub(r"\$\{hydra[.:]runtime\.cwd\}", lambda match: str(Path.cwd()), text)


def _put(values: Values, override: Override, value: Any) -> None:
    *sections, last = override.path
    for section in sections:
        if not isinstance(values.get(section), dict):
            values[section] = {}
        values = values[section]
    if override.values:
        values[last] = value
    elif last in values:
        del values[last]
    else:
        raise UserError(f"~{override.key}: there is no such key to remove.")


def _escaped(value: Any) -> Any:
    """Text in which OmegaConf finds no interpolation."""
    if isinstance(value, str):
        return re.sub(r"(\\*)\$\{", r"\1\1\\${", value)
    if isinstance(value, dict):
        return {key: _escaped(item) for key, item in value.items()}
    return [_escaped(item) for item in value] if isinstance(value, list) else value


@contextmanager
def config_mistakes() -> Iterator[None]:
    try:
        yield
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, UnicodeDecodeError) as error:
        told = "\n".join(str(error).strip().splitlines()[:5])
        hint = "\nFor a literal ${ in a YAML file, write \\${." if "nterpolation" in told else ""
        raise UserError(f"A config file cannot be used: {told}{hint}") from None
