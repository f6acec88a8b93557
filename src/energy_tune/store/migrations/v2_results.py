"""Format 1 to 2: a study lists its tables, and stores its prediction intervals."""

from pathlib import Path

import numpy as np
import pandas as pd

from energy_tune.store.migrations.v2_model import compute_interval


def list_tables(directory: Path) -> dict[str, None]:
    """Return the paths of the study's tables. Format 1 has no checksums for them."""
    paths = sorted([*directory.glob("*.csv"), *directory.glob("runs/*/*.csv")])
    return dict.fromkeys(path.relative_to(directory).as_posix() for path in paths)


def build_prediction_intervals(directory: Path, predictions: pd.DataFrame) -> pd.DataFrame:
    if not (directory / "model").is_dir():
        return predictions[["row"]].assign(half_width=np.nan)
    interval = compute_interval(directory / "model")
    half_widths = np.interp(predictions["predicted"], interval["levels"], interval["widths"])
    return predictions[["row"]].assign(half_width=half_widths)
