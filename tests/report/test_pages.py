import csv
import html
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import pandas as pd
from model_helpers import office
from report_helpers import FORMULA, LABEL, MATHS, SCRIPT, TARGET, hostile_buildings, tuned_on

from energy_tune.cli.main import run
from energy_tune.report.fit_figures import typical_week
from energy_tune.report.pages import write_experiment_page
from energy_tune.store.writer import Staging


def answer_of(folder):
    answer = re.search(r'<div class="answer.*?</div>', (folder / "report.html").read_text(), re.DOTALL)[0]
    return [html.unescape(sentence) for sentence in re.findall("<p>(.*)</p>", answer)]


def text_of(figure):
    return "\n".join(ElementTree.parse(figure).getroot().itertext())


def test_hostile_names_stay_text_everywhere(tmp_path, monkeypatch, said):
    monkeypatch.chdir(tmp_path)
    study = tuned_on(hostile_buildings(), tmp_path / "study")
    for words in (
        "explain study rows=20",
        "design study runs=1",
        "predict study input=study.csv output=o.csv",
    ):
        assert run(words.split()) == 0
    page, told = (study / "report.html").read_text(), said()
    assert "<script" not in page
    assert "<img src=x" not in page
    for name in (SCRIPT, FORMULA, MATHS):
        assert name in html.unescape(page)
        assert name in told
        for figure in ("correlations", "shap_summary", "shap_dependence", "design"):
            assert name in text_of(study / f"figures/{figure}.svg")
    assert TARGET in answer_of(study)[0]
    cells = {
        c for path in [Path("o.csv"), *study.rglob("*.csv")] for row in csv.reader(path.open()) for c in row
    }
    assert {f"'{FORMULA}", f"'{LABEL}"} <= cells
    assert not [cell for cell in cells if cell.startswith(("=", "@"))]


def test_a_time_series_gets_its_figures_with_units_and_a_baseline_that_wins_is_told_first(tmp_path):
    study = tuned_on(office(weeks=5), tmp_path / "study", "model.space.C=0.001")
    headline, *rest = answer_of(study)
    baselines = pd.read_csv(study / "baselines.csv")
    assert headline.startswith("A simple baseline wins")
    assert f"{baselines['rmse'].min():.4g}" in headline
    assert any("whole-building prescriptive path" in sentence for sentence in rest)
    for figure in ("week", "whole_period", "scatter", "residuals", "errors_by_time"):
        assert "kWh" in text_of(study / f"figures/{figure}.svg")


def test_pages_drawn_side_by_side_equal_one_drawn_alone(study, tmp_path):
    alone, style = (study / "report.html").read_text(), dict(matplotlib.rcParams.items())
    copies = [shutil.copytree(study, tmp_path / name) for name in "ab"]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write_experiment_page, [Staging(copy, copy) for copy in copies]))
    assert [(copy / "report.html").read_text() == alone for copy in copies] == [True, True]
    assert dict(matplotlib.rcParams.items()) == style


def test_every_figure_can_be_had_as_a_pdf_that_publishers_accept(study):
    assert run(["report", "study"]) == 0
    figures = list(study.glob("figures/*.svg"))
    assert {"convergence", "surface", "scatter", "correlations"} <= {figure.stem for figure in figures}
    for figure in figures:
        pdf = figure.with_suffix(".pdf").read_bytes()
        assert pdf.startswith(b"%PDF")
        assert b"/Type3" not in pdf


def test_the_weeks_band_breaks_where_readings_are_missing():
    times = pd.date_range("2024-01-01", periods=168, freq="h").delete(range(50, 60))
    week = pd.DataFrame({"split": "test", "actual": 9.0, "predicted": 10.0, "half_width": 2.0}, times)
    (band,) = typical_week(week, "kwh", pd.Timedelta(hours=1)).figure.axes[0].collections
    assert [sorted(set(path.vertices[:, 1])) for path in band.get_paths()] == [[8, 12], [8, 12]]
