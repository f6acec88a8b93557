"""The tables that `explain` and `design` add to a model's directory."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel

from energy_tune.core.tables import write_csv
from energy_tune.store.records import checksums, damaged, read_verified_record, write_record

ABOUT = "about.json"


def write_part(path: Path, tables: Mapping[str, pd.DataFrame], about: Mapping[str, Any]) -> None:
    for name, frame in tables.items():
        write_csv(frame, path / f"{name}.csv")
    write_record(path / ABOUT, {"command": path.name, **about, "checksums": checksums(path, path.iterdir())})


def read_about[Schema: BaseModel](path: Path, schema: type[Schema]) -> Schema:
    try:
        return schema.model_validate(read_verified_record(path / ABOUT))
    except ValueError as error:
        raise damaged(path / ABOUT, error) from None
