"""Format 1 to 2: a predictor has a tag in place of its class's name, and a model stores its interval."""

import math
from pathlib import Path
from typing import Any

import numpy as np

# The constants of the interval in 0.1.0.
COVERAGE, ERRORS_PER_PART, MAX_LEVELS, MAX_TIME_BLOCKS = 0.9, 150, 4, 8


def predictor(record: dict[str, Any], path: Path) -> dict[str, Any]:
    def tagged(tree: Any) -> Any:
        match tree:
            case {"class": str(name), "fields": dict(fields)}:
                module, _, kind = name.rpartition(".")
                is_ours = module in _MODULES and kind.lower().startswith(_MODULES[module].replace("_", ""))
                named = {"tag": _MODULES[module]} if is_ours else {"tag": name, "module": module}
                return named | {"fields": tagged(fields)}
            case dict():
                return {key: tagged(part) for key, part in tree.items()}
        return list(map(tagged, tree)) if isinstance(tree, list) else tree

    return tagged(record)


_SAME = ("blend", "cnn_svr", "gaussian_process", "linear", "network", "scaling", "scikit", "sequence", "svr")
_MODULES = {name: name for name in (*_SAME, "towt")} | {"forecast": "corrected"}


def index(record: dict[str, Any], path: Path) -> dict[str, Any]:
    return record | {"interval": compute_interval(path.parent)}


def compute_interval(model_directory: Path) -> dict[str, list[float]]:
    """Return the 90% conformal interval that 0.1.0 computed whenever it opened a model."""
    with np.load(model_directory / "rows.npz") as rows:
        order = np.argsort(rows["held"])
        predicted, actual = rows["out_of_fold"][order], rows["train_y"][rows["held"][order]]
        max_block_count = MAX_TIME_BLOCKS if "train_local_time" in rows else 1
    errors = np.abs(actual - predicted)
    part_count = max(1, len(errors) // ERRORS_PER_PART)
    by_level = np.array_split(np.argsort(predicted), min(part_count, MAX_LEVELS))
    levels = np.array([np.median(predicted[indices]) for indices in by_level])
    scales = np.array([errors[indices].mean() for indices in by_level]).clip(1e-100)
    # The block of time with the largest scaled errors sets the width.
    blocks = np.array_split(errors / np.interp(predicted, levels, scales), min(part_count, max_block_count))
    return {"levels": levels.tolist(), "widths": (scales * max(map(_compute_quantile, blocks))).tolist()}


def _compute_quantile(errors: np.ndarray) -> float:
    rank = math.ceil(round(COVERAGE * (len(errors) + 1), 9))
    return float(np.sort(errors)[rank - 1]) if rank <= len(errors) else math.inf
