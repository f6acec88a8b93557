"""The values that an override's text stands for.

Hydra's grammar reads numbers, lists and sweeps. It rejects or changes most real file and column
names, so a key whose schema says text takes what was typed.
"""

import glob
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Union, get_args, get_origin

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, Transformer
from hydra.errors import HydraException
from pydantic import BaseModel

from energy_tune.config.groups import GROUPS, check_option, options
from energy_tune.core.errors import UserError, suggest
from energy_tune.core.files import is_file, is_folder

MAX_JOBS = 2000
PATHS = str | tuple[str, ...]
# A piece ends at a comma that is outside quotes and brackets.
_PIECE = re.compile(r"""\s*(?:'[^']*'|"[^"]*")\s*(?=,|$)|(?:\[[^\]]*\]|\([^)]*\)|[^,])+""")


@dataclass(frozen=True)
class Override:
    key: str
    path: tuple[str, ...]
    values: tuple[Any, ...]  # several in a sweep, and none to remove the key
    is_text: bool = False

    @property
    def is_group(self) -> bool:
        return self.key in GROUPS


def read_override(
    key: str, text: str | None, schema: type[BaseModel], groups: tuple[str, ...], sweep: bool
) -> Override:
    top = re.split(r"[./]", key)[0]
    if top == "hydra":
        if key != (wanted := "hydra.sweep.dir" if sweep else "hydra.run.dir"):
            raise UserError(
                f"{key} is not used. Give the folder as output_dir or {wanted}, and the cores as n_jobs; "
                "sweeps run in parallel already."
            )
        top = key = "output_dir"
    if top not in (known := [*schema.model_fields, *groups]):
        raise UserError(f"Unknown key '{top}'. {_nearest_key(top, schema, known)}")
    path, kind = _follow(schema, key)
    if text is None:
        return Override(key, path, ())
    if kind == PATHS:  # [a.csv,b.csv] is one series, unless a file has that very name
        kind = tuple[str, ...] if re.fullmatch(r"\[.*\]", text) and not is_file(text) else str
    if key not in groups and kind in (str, tuple[str, ...]):
        values = _texts(text, sweep and key != "output_dir") if kind is str else _text_lists(text, sweep)
        return Override(key, path, tuple(values), is_text=True)
    values = _by_hydra(key, text, sweep)
    return Override(
        key, path, tuple(check_option(key, v) for v in values) if key in groups else tuple(values)
    )


def _nearest_key(key: str, schema: type[BaseModel], known: list[str]) -> str:
    for section, field in schema.model_fields.items():
        if key in getattr(field.annotation, "model_fields", ()):
            return f"Did you mean '{section}.{key}'?"
    return suggest(key, known)


def _follow(kind: Any, key: str) -> tuple[tuple[str, ...], Any]:
    """A key's path through the config, and the type that the schema gives it."""
    first, _, rest = key.partition(".")
    if get_origin(kind) is dict and get_args(kind)[1] is not Any:
        return (key,), _bare(get_args(kind)[1])  # a column's name, which may have dots
    field = getattr(kind, "model_fields", {}).get(first)
    kind = _bare(field.annotation) if field else None
    if not rest:
        return (first,), kind
    path, kind = _follow(kind, rest)
    return (first, *path), kind


def _bare(kind: Any) -> Any:
    """The type without `| None` or annotations."""
    if get_args(kind) == (*get_args(PATHS), type(None)):
        return PATHS
    if get_origin(kind) is Annotated or (get_origin(kind) is Union and get_args(kind)[1:] == (type(None),)):
        return _bare(get_args(kind)[0])
    return kind


def _texts(text: str, sweep: bool) -> list[str | None]:
    if sweep and (pattern := re.fullmatch(r"glob\((.+)\)", text)):
        if not (paths := sorted(glob.glob(str(Path(_unquoted(pattern[1])).expanduser())))):  # noqa: PTH207
            raise UserError(f"No file matches {text}.")
        return list(paths)
    if sweep and not (is_file(text) or is_folder(text)):
        pieces = _pieces(re.sub(r"^choice\((.*)\)$", r"\1", text))
    else:
        pieces = [text]
    return [None if piece in ("", "null") else _unquoted(piece) for piece in pieces or [""]]


def _text_lists(text: str, sweep: bool) -> list[list[str]]:
    pieces = [text] if is_file(text) else _pieces(text)
    if re.fullmatch(r"\[.*\]", text):
        lists = pieces if sweep and all(re.fullmatch(r"\[.*\]", piece) for piece in pieces) else [text]
        return [[_unquoted(item) for item in _pieces(each[1:-1])] for each in lists]
    return [[] if text == "null" else [_unquoted(piece) for piece in pieces]]


def _pieces(text: str) -> list[str]:
    return [piece.strip() for piece in _PIECE.findall(text)]


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


def _by_hydra(key: str, text: str, sweep: bool) -> list[Any]:
    try:
        override = OverridesParser.create().parse_override(f"key={text}")
        if not override.is_sweep_override():
            return [override.value()]
        if not sweep:
            raise UserError(
                f"{key}={text} gives several values. Add -m for a sweep, or write a decimal with a point."
            )
        if isinstance(pattern := override.value(), Glob):
            values = pattern.filter(options(key))
        else:
            values = []
            for value in override.sweep_iterator(Transformer.identity):
                values.append(getattr(value, "text", value))  # a quoted string's own text
                if len(values) > MAX_JOBS:
                    raise UserError(f"{key}={text} gives over {MAX_JOBS:,} values. Sweep over fewer.")
    except HydraException:
        if key in GROUPS:
            check_option(key, text)
        raise UserError(
            f"Cannot read {key}={text}. Write a number, a word, [a,list] or, with -m, a,b or range(1,5)."
        ) from None
    if not values:
        raise UserError(f"{key}={text} gives no values.")
    return values
