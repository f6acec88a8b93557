"""Folders as earlier releases wrote them, less their pages. Never write them again: add a new one."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from study_helpers import manifest_of

from energy_tune.analysis.savings.folder import load_savings
from energy_tune.cli.main import run

HERE = Path(__file__).parent


@pytest.mark.parametrize("stored", sorted(HERE.glob("format_?/*")), ids=lambda path: path.name)
def test_a_stored_study_still_predicts_and_reports(stored, tmp_path):
    folder, manifest = shutil.copytree(stored, tmp_path / "study"), manifest_of(stored)
    table = HERE.parents[1] / "data" / manifest["config"]["dataset"]["shipped"]
    assert run(["predict", str(folder), f"input={table}", f"output={tmp_path / 'new.csv'}"]) == 0
    then = pd.read_csv(stored / f"runs/{manifest['saved_run']:02d}/predictions.csv").sort_values("row")
    now = pd.read_csv(tmp_path / "new.csv")
    np.testing.assert_allclose(now["predicted"].head(len(then)), then["predicted"], rtol=1e-6)
    assert run(["report", str(folder), "format=svg"]) == 0
    assert "rows that it never saw" in (folder / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("stored", sorted(HERE.glob("format_?/*")), ids=lambda path: path.name)
def test_a_stored_study_still_explains_repeats_and_compares(stored, command, no_figures):
    shutil.copytree(stored, "old")
    assert command("explain old rows=5 background=5 n_jobs=1") == 0
    assert command("--repeat old n_jobs=1 output_dir=again") == 0
    then, now = (pd.read_csv(f"{folder}/metrics.csv") for folder in ("old", "again"))
    pd.testing.assert_frame_equal(now, then, rtol=0.02, atol=0.01)
    assert command("compare old again output_dir=both") == 0


@pytest.mark.parametrize(
    "expected",
    sorted(HERE.glob("format_?_models*/*/*_predicted.csv")),
    ids=lambda path: "/".join(path.parts[-3:-1]),
)
def test_a_stored_model_predicts_what_it_did(expected, tmp_path):
    new_rows = expected.parents[1] / expected.name.replace("_predicted", "_new")
    assert run(["predict", str(expected.parent), f"input={new_rows}", f"output={tmp_path / 'new.csv'}"]) == 0
    then = pd.read_csv(expected)
    np.testing.assert_allclose(pd.read_csv(tmp_path / "new.csv")[then.columns], then, rtol=1e-5)


@pytest.mark.parametrize("stored", sorted(HERE.glob("format_2_savings/*")), ids=lambda path: path.name)
def test_a_stored_saving_keeps_its_finding_and_figure(stored, tmp_path):
    directory = shutil.copytree(stored, tmp_path / "savings")
    result = load_savings(directory)
    assert result.finding == stored.name.partition("_")[0]
    assert result.total.saving == pytest.approx(pd.read_csv(stored / "savings.csv")["saving"][0])
    assert run(["report", str(directory)]) == 0
    assert f"{result.total.saving:,.0f} kWh" in (directory / "report.html").read_text(encoding="utf-8")
