"""JSON files that carry a format version. Reading one brings it up to today's format."""

import json
import zlib
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from energy_tune.core import files
from energy_tune.core.errors import UserError
from energy_tune.core.tables import read_csv
from energy_tune.store.migrations import FORMAT_VERSION, migrated

# The index of each kind of result: a directory that has one is finished.
MANIFEST = "manifest.json"
COMPARISON = "comparison.json"
BENCHMARK = "benchmark.json"
SAVINGS = "savings.json"
PORTFOLIO = "portfolio.json"

# The writer's own files, of which readers need to know.
STATE_DIRECTORY = ".energy-tune"
PENDING_RECORD = "pending.json"
MAX_DEPTH = 3  # of a record in its result's directory, as for model/plan/features.json


class Damaged(UserError):
    """A stored file is not as it was written."""


def write_record(path: Path, record: Mapping[str, Any]) -> None:
    files.write_text(
        path, json.dumps({"format_version": FORMAT_VERSION, **record}, indent=2, ensure_ascii=False)
    )


def read_record(path: Path) -> dict[str, Any]:
    check_published(path)
    try:
        record = json.loads(path.read_text(encoding="utf-8"))
        version = record.get("format_version", 1)  # the first format's features.json has none
        if version <= FORMAT_VERSION:
            return migrated(record, version, path)
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise damaged(path, error) from None
    raise UserError(
        f"{path.parent} was written by a newer energy-tune (format {version}; this one reads up to "
        f"{FORMAT_VERSION}). Upgrade energy-tune to open it."
    )


def read_verified_record(path: Path) -> dict[str, Any]:
    """Read a record, and raise Damaged if a file in its `checksums` is not as it was written."""
    record = read_record(path)
    verify_files(path.parent, record.get("checksums", {}))
    return record


def check_published(path: Path) -> None:
    """Raise Damaged if `path` belongs to a result of which the writer has moved only a part into place."""
    path = path.absolute()
    for directory in path.parents[:MAX_DEPTH]:
        with suppress(OSError, ValueError):  # there is usually no pending record
            pending = json.loads((directory / STATE_DIRECTORY / PENDING_RECORD).read_bytes())
            changed = pending["changed"]
            if len(changed) > 1 and path.relative_to(directory).as_posix() in changed:  # one move is atomic
                raise Damaged(
                    f"{directory} is incomplete: a command is writing to it, or was interrupted. "
                    "Wait for that command, or repeat it with the same output_dir."
                )


def checksums(folder: Path, paths: Iterable[Path]) -> dict[str, int]:
    return {
        path.relative_to(folder).as_posix(): compute_checksum(path)
        for path in sorted(paths)
        if path.is_file()
    }


def verify_files(folder: Path, expected: Mapping[str, int]) -> None:
    """Raise Damaged unless each file has its `expected` checksum."""
    for name, checksum in expected.items():
        if not (folder / name).is_file() or compute_checksum(folder / name) != checksum:
            raise damaged(folder / name, "it is not as it was written")


def compute_checksum(path: Path) -> int:
    return zlib.crc32(path.read_bytes().replace(b"\r\n", b"\n"))  # git may change the ends of lines


def read_table(path: Path, numbers: Collection[str] = (), text: Collection[str] = ()) -> pd.DataFrame:
    """A stored table, which must have rows and the columns in `numbers`. Those in `text` stay text."""
    try:
        table = read_csv(path, text)
        if numbers and (table.empty or any(table[name].dtype.kind not in "iuf" for name in numbers)):
            raise ValueError("it lacks some numbers")
    except (OSError, ValueError, KeyError) as error:
        raise damaged(path, error) from None
    return table


def damaged(path: Path, cause: object) -> Damaged:
    return Damaged(
        f"{path} is damaged or incomplete ({str(cause).partition('\n')[0]}). Restore it, or move it away "
        "and repeat the command that wrote it, with the same output_dir."
    )
