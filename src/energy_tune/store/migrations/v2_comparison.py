"""Format 1 to 2: the folder of a comparison or a benchmark. Its verdict stays as it was given."""

from pathlib import Path
from typing import Any

import pandas as pd

# The tables, with the columns of numbers that each must hold. The first format has no checksums.
CURVES = "evaluations median low high"
ALWAYS = {"overview": "", "friedman": "", "ranks": "", "nemenyi": "", "wilcoxon": "", "convergence": CURVES}
OWN = {
    "comparison.json": {
        "summary": "runs cv_score_mean test_rmse_mean",
        "runs": "cv_score test_rmse",
        "scoring": "total_score rank",
        "parameters": "",
    },
    "benchmark.json": {
        "summary": "mean_rank",
        "runs": "error",
        "functions": "mean std",
        "anytime_rank": "evaluations mean_rank",
        "time_to_target": "evaluations share",
    },
}
OPTIONAL = {"centre_bias": "centred shifted orders", "main_effects": "", "wilcoxon_by_block": ""}
IDEAL_SCORES = {"r2": 1, "wi": 1}  # that of every other metric is 0
OUTDATED = (
    "energy-tune 0.1.0 gave this verdict. It counted identical runs as observations, and runs on one split "
    "as evidence about test error, so it can name a winner among equals. Run `energy-tune compare` on the "
    "jobs' folders for a sound one."
)


def files_of(record: Path) -> dict[str, list[str]]:
    optional = {name: OPTIONAL[name] for name in OPTIONAL if record.with_name(f"{name}.csv").is_file()}
    return {
        f"{name}.csv": numbers.split() for name, numbers in (ALWAYS | OWN[record.name] | optional).items()
    }


def upgraded(
    record: dict[str, Any], tables: dict[str, pd.DataFrame]
) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    record = record | {"rankings": [_ranking(record, tables, *test) for test in record["quantities"].items()]}
    if "suite" in record:
        order = tables["summary"].sort_values("mean_rank", kind="stable")["job"].tolist()
        return record | {"order": order}, tables

    tables = {name: table.rename(columns={"block": "dataset"}) for name, table in tables.items()}
    summary = tables["summary"]
    losses = summary["test_rmse_mean"].to_numpy()
    if "cv_score" in record["quantities"] and record["fitness"]:
        losses = abs(summary["cv_score_mean"].to_numpy() - IDEAL_SCORES.get(record["fitness"], 0))
    tables["summary"] = summary.assign(
        distinct_runs=summary["runs"],
        worse_than_best=False,
        method_title=summary["method"],
        dataset_title=summary["dataset"],
    )
    tables["overview"] = tables["overview"].drop(columns="seconds")
    tables["convergence"] = tables["convergence"].assign(estimated=None)  # it was not recorded
    tables["taylor"] = pd.DataFrame(columns=["job"])
    order = summary.assign(place=pd.factorize(summary["dataset"])[0], loss=losses).sort_values(
        ["place", "loss"]
    )
    changes = {"order": order["job"].tolist(), "fitness": record["fitness"] or ""}
    return record | changes | {"warnings": [OUTDATED, *record["warnings"]]}, tables


def _ranking(
    record: dict[str, Any], tables: dict[str, pd.DataFrame], quantity: str, label: str
) -> dict[str, Any]:
    ranks, pairs = (tables[name][tables[name]["quantity"] == quantity] for name in ("ranks", "nemenyi"))
    leader = record["leaders"][quantity]
    wins = pairs.loc[pairs["p_value"] < 0.05, ["job_a", "job_b"]].to_numpy().tolist()
    return {
        "quantity": quantity,
        "label": label,
        "test": f"Nemenyi's and Wilcoxon's tests, over {record['blocks']}",
        "positions": ranks.set_index("job")["mean_rank"].sort_values(kind="stable").to_dict(),
        "jobs": len(ranks),
        "are_ranks": True,
        "wins": [*wins, *([leader["job"], job] for job in leader["beats"])],
        "critical_difference": None,
    }
