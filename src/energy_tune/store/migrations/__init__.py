"""From each stored format to the next. A migration calls no other package, so its result never changes."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from energy_tune.store.migrations import v2_model, v2_pipeline, v3_savings

FORMAT_VERSION = 3
# By the version that they lead to and the name of the file. Each takes the record and the file's path.
MIGRATIONS: dict[tuple[int, str], Callable[[dict[str, Any], Path], dict[str, Any]]] = {
    (2, "features.json"): v2_pipeline.features,
    (2, "model.json"): v2_model.index,
    (2, "predictor.json"): v2_model.predictor,
    (3, "savings.json"): v3_savings.migrate_summary,
}


def migrated(record: dict[str, Any], version: int, path: Path) -> dict[str, Any]:
    for step in range(version + 1, FORMAT_VERSION + 1):
        if migration := MIGRATIONS.get((step, path.name)):
            record = migration(record, path)
    return record
