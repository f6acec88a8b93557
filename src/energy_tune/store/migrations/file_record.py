"""The file record of a directory from 0.1.0 or 0.2.0, which kept none.

A file counts as theirs by its name. It gets the checksum that they stored for it, or None.
"""

import base64
import json
import re
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

# The file that shows the kind of a directory's result.
INDEX_FILES = {
    "manifest.json": "study",
    "explain/about.json": "study",
    "design/about.json": "study",
    "pareto/about.json": "study",
    "comparison.json": "comparison",
    "benchmark.json": "benchmark",
    "savings.json": "savings",
    "portfolio.json": "portfolio",
}
RANK_TABLES = r"""
    (summary|friedman|ranks|nemenyi|wilcoxon|scoring|centre_bias|main_effects|functions)\.(csv|md|tex)
    | table\.(md|tex)
    | (overview|runs|convergence|pairs|parameters|taylor|warnings|wilcoxon_by_block)\.csv
    | (anytime_rank|time_to_target)\.csv
"""
FILE_NAMES = {
    "study": r"""
        manifest\.json | summary\.(csv|md|tex) | \.hydra/(config|overrides)\.yaml
        | (metrics(_unpolished|_complete_weather)?|best_params|baselines|baseline_predictions)\.csv
        | (intervals|prediction_intervals|surface|correlations|selection|errors_by_lead)\.csv
        | runs/\d+/(run\.json|convergence\.csv|predictions\.csv)
        | model/(model\.json|rows\.npz|plan/features\.json|plan/history\.npz)
        | model/predictor/(predictor\.json|arrays\.npz|estimator_\d+\.skops)
        | (explain|design|pareto)/about\.json
        | explain/(importance|shap_values|feature_values|interactions|contours|sobol)\.csv
        | design/(designs|slices)\.csv | pareto/(front|simulated)\.csv
    """,
    "comparison": rf"comparison\.json | {RANK_TABLES}",
    "benchmark": rf"benchmark\.json | trials/\d+\.npz | {RANK_TABLES}",
    "savings": r"savings\.json | (savings|events|cases|days|left_out|baseline_days|typical_year)\.csv",
    "portfolio": r"portfolio\.json | (portfolio|totals)\.csv",
}
SUBDIRECTORIES = (".hydra", "runs/*", "model/**", "explain", "design", "pareto", "trials")
GENERATOR_TAG = '<meta name="generator" content="energy-tune">'
EMBEDDED_FIGURE = r'base64,([^"]*)">\s*<figcaption>.*?<code>(figures/\w+)\.svg</code></figcaption>'


def infer_file_record(directory: Path, default_kind: str) -> dict[str, Any]:
    """Return the directory's kind of result, and the checksums of the files that a release wrote there."""
    kinds = [kind for name, kind in INDEX_FILES.items() if "format_version" in _read_json(directory / name)]
    if not (kinds or (directory / ".identity.json").is_file()):
        return {"kind": default_kind, "files": {}}
    kind = kinds[0] if kinds else default_kind  # an interrupted command left only its identity
    paths = [path for parent in (".", *SUBDIRECTORIES) for path in directory.glob(f"{parent}/*")]
    names = [path.relative_to(directory).as_posix() for path in paths]
    files: dict[str, int | None] = {
        name: None
        for name in names
        if re.fullmatch(rf"\.identity\.json | {FILE_NAMES[kind]}", name, re.VERBOSE)
    }
    for index in [name for name in files if name.endswith(".json")]:
        record = _read_json(directory / index)
        # From format 3 on, an index lists only what the writer staged, so any name in it is an output.
        eligible = files if record.get("format_version") in (None, 1, 2) else names
        for name, checksum in record.get("checksums", {}).items():
            if (name := Path(index).parent.joinpath(name).as_posix()) in eligible:
                files[name] = checksum
    return {"kind": kind, "files": files | _find_page_files(directory)}


def _find_page_files(directory: Path) -> dict[str, int | None]:
    if not (directory / "report.html").is_file():  # it was written after its figures
        return dict.fromkeys(f"figures/{path.name}" for path in directory.glob("figures/*.svg"))
    page = (directory / "report.html").read_text(encoding="utf-8", errors="replace")
    if GENERATOR_TAG not in page:
        return {}
    files: dict[str, int | None] = {"report.html": None}
    for content, stem in re.findall(EMBEDDED_FIGURE, page, re.DOTALL):
        files[f"{stem}.svg"] = zlib.crc32(base64.b64decode(content).replace(b"\r\n", b"\n"))
        files |= dict.fromkeys(name for name in (f"{stem}.pdf", f"{stem}.png") if (directory / name).exists())
    return files


def _read_json(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        if isinstance(record := json.loads(path.read_text(encoding="utf-8")), dict):
            return record
    return {}
