"""The main config that Hydra composes: the package's, with the user's own laid over it."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from energy_tune.config.groups import BUILT_IN, GROUPS
from energy_tune.core.errors import UserError, suggest

type Values = dict[str, Any]
BASE = "_energy_tune_base"


def primary_configs(primary: str, own: Path | None) -> tuple[Values, Values]:
    """The package's values, to be stored as BASE; and the config whose defaults list starts with those."""
    base, theirs = _read(BUILT_IN / f"{primary}.yaml"), _read(own) if own else {}
    groups = {
        group: option
        for entry in base.pop("defaults")
        if entry != "_self_"
        for group, option in entry.items()
    }
    listed, others = theirs.pop("defaults", None) or [], []
    for entry in listed:
        key = next(iter(entry)) if isinstance(entry, dict) and len(entry) == 1 else ""
        if (group := key.removeprefix("override ").lstrip("/")) in groups:
            groups[group] = entry[key]
        elif "hydra/" in key:
            raise UserError(f"{own} chooses {group}, which is not used here. Remove that line.")
        elif entry not in ("_self_", primary):
            others.append(entry)
    # As in Hydra, the file's values win over its groups' unless it lists _self_ first. A preset beats both.
    first = listed[:1] == ["_self_"]
    preset = [{"experiment": groups.pop("experiment")}] if "experiment" in groups else []
    chosen = [*({group: option} for group, option in groups.items()), *others]
    defaults = [BASE, *(["_self_", *chosen] if first else [*chosen, "_self_"]), *preset]
    if folders := theirs.pop("hydra", None):
        theirs["output_dirs"] = _output_dirs(folders, own)
    return base, {"defaults": defaults, **theirs, "hydra": {"searchpath": ["pkg://energy_tune.conf"]}}


def check_keys(own: Path | None, known: Collection[str]) -> None:
    """A config that is meant for another program is refused, never half used."""
    for key in _read(own) if own else ():
        if key not in (*known, *GROUPS, "defaults", "hydra"):
            raise UserError(
                f"{own} has the unknown key '{key}'. {suggest(str(key), known)}\n"
                "If the file is for another program, rename it, or name another folder with --config-dir."
            )


def _output_dirs(section: Any, own: Path | None) -> Values:
    if not isinstance(section, dict) or any(
        mode not in ("run", "sweep") or not isinstance(keys, dict) or set(keys) != {"dir"}
        for mode, keys in section.items()
    ):
        raise UserError(f"{own}: of the hydra section, only run.dir and sweep.dir are used. Remove the rest.")
    return {mode: keys["dir"] for mode, keys in section.items()}


def _read(path: Path) -> Values:
    values: Any = OmegaConf.to_container(OmegaConf.load(path))
    if not isinstance(values, dict):
        raise UserError(f"{path} must hold keys and their values.")
    return values
