"""Format 2 to 3: a saving stores its doubts, which format 2 derived from its other figures."""

from pathlib import Path
from typing import Any

DEEP_FALL_SHARE, KEPT_SHARE = 0.6, 0.75
STEADY_CASE = "without passing steps and unusual days"


def migrate_summary(record: dict[str, Any], path: Path) -> dict[str, Any]:
    """Return the record with the doubt, if any, that made its finding "doubtful"."""
    doubt = None if record["options"]["events"] == "include" else _find_doubt(record)
    doubts = [doubt | {"remedy": "If it is the retrofit's doing, add events=include."}] if doubt else []
    return record | {"doubts": doubts, "drift_half_width": record["total"]["half_width"]}


def _find_doubt(record: dict[str, Any]) -> dict[str, str] | None:
    total, step, steady = record["total"], record.get("baseline_step"), record["cases"].get(STEADY_CASE)
    saving, sign = _get_saving(total)
    if not sign:
        return None
    if saving > DEEP_FALL_SHARE * total["gross"]:
        return {"cause": "so deep a fall is more often a faulty meter, another unit or an empty building"}
    if step and sign * (saving - step["false_share"] * total["gross"]) < total["half_width"]:
        return {"cause": f"the step of {step['start']}, within the baseline period, can explain it"}
    if steady:
        steady_saving, steady_sign = _get_saving(steady)
        shrinks = sign * steady_saving / steady["coverage"] < KEPT_SHARE * sign * saving / total["coverage"]
        if steady_sign != sign and shrinks:
            return {"cause": "it rests on passing steps or unusual days", "case": STEADY_CASE}
    return None


def _get_saving(total: dict[str, float]) -> tuple[float, int]:
    """Return the saving, and its sign if its interval excludes zero."""
    saving = total["baseline"] - total["actual"]
    return saving, (saving > total["half_width"]) - (saving < -total["half_width"])
