import shutil

import numpy as np
import pandas as pd
import pytest
from bill_helpers import bills, daily_use, weather
from study.test_cluster import cluster  # noqa: F401

import energy_tune
from energy_tune.api import portfolio as api
from energy_tune.cli.main import run
from energy_tune.core.errors import UserError
from energy_tune.core.tables import read_csv
from energy_tune.data import weather as weather_files

WORDS = "dataset.target=kwh", "n_jobs=1"
WEATHER = weather()
CUTS = {"north": 0.1, "south": 0.3, "007": 0.0}


@pytest.fixture
def folder(tmp_path):
    """Three meters with a year of bills before a cut and a year after it, and one broken file."""
    WEATHER.to_csv(tmp_path / "weather.csv", index=False)
    lines = ["name,dataset.path,dataset.weather,reporting", "broken,broken.csv,weather.csv,"]
    for seed, (name, cut) in enumerate(CUTS.items()):
        made = bills(WEATHER, 24, noise=3, seed=seed)
        made[:12].to_csv(tmp_path / f"{name}.csv", index=False)
        made[12:].assign(kwh=made["kwh"] * (1 - cut)).to_csv(tmp_path / f"{name}_after.csv", index=False)
        lines.append(f"{name},{name}.csv,weather.csv,{name}_after.csv")
    (tmp_path / "broken.csv").write_bytes(b"\x00\x01\x02")
    (tmp_path / "meters.csv").write_text("\n".join(lines))
    return tmp_path


@pytest.fixture
def assessed(monkeypatch):
    names, real = [], api.assess
    monkeypatch.setattr(api, "assess", lambda meter: names.append(meter.name) or real(meter))
    return names


def test_the_table_is_ranked_and_a_bad_file_stops_no_other(folder, capsys):
    assert run(["portfolio", str(folder / "meters.csv"), *WORDS, f"output_dir={folder}/out"]) == 1
    table = read_csv(folder / "out" / "portfolio.csv", ["name"]).set_index("name")
    assert table["status"].to_dict() == {"south": "ok", "north": "ok", "007": "ok", "broken": "failed"}
    assert table.index.tolist() == ["south", "north", "007", "broken"]
    assert table["saving_percent"][:3].tolist() == pytest.approx([30, 10, 0], abs=2)
    assert set(table["model"][:3]) == {"degree_days"}
    assert "broken.csv" in table["error"]["broken"]
    assert read_csv(folder / "out" / "totals.csv")["saving"][0] == pytest.approx(table["saving"].sum())
    assert "Total saving of 3 meters" in capsys.readouterr().out
    assert not (folder / "out" / "meters").exists()


def test_a_meter_has_the_figures_of_its_own_study_and_savings(folder):
    before = set(folder.iterdir())
    row = (
        energy_tune.portfolio(folder / "meters.csv", *WORDS, "confidence=80")
        .table.set_index("name")
        .loc["north"]
    )
    study = energy_tune.run(
        *WORDS, "model=degree_days", data=folder / "north.csv", weather=folder / "weather.csv"
    )
    alone = energy_tune.savings(study, "confidence=80", data=folder / "north_after.csv")
    assert row["cv_rmse"] == pytest.approx(study.metrics.query("split == 'test'")["cv_rmse"].item())
    assert row[["saving", "lower"]].tolist() == pytest.approx([alone.total.saving, alone.total.lower])
    assert set(folder.iterdir()) == before


def test_resuming_repeats_only_what_changed_or_failed(folder, assessed):
    def again(*words):
        assessed.clear()
        return energy_tune.portfolio(folder / "meters.csv", *WORDS, f"output_dir={folder}/out", *words).table

    first = again()
    pd.testing.assert_frame_equal(again(), first)
    assert assessed == ["broken"]
    shutil.copy(folder / "south_after.csv", folder / "007_after.csv")
    with (folder / "meters.csv").open("a") as table:
        table.write("\nnew,north.csv,weather.csv,")
    assert len(again("pages=south")) == 5
    assert set(assessed) == {"broken", "007", "new", "south"}
    assert [path.name for path in (folder / "out" / "meters").iterdir()] == ["south"]
    assert (folder / "out/meters/south/savings/report.html").is_file()
    assert len(energy_tune.load(folder / "out/meters/south").model.fitted_rows) == 12


def test_a_shared_weather_file_is_read_once_for_all_baselines(folder, monkeypatch):
    reads, real = [], weather_files._read
    monkeypatch.setattr(weather_files, "_read", lambda *given: reads.append(given) or real(*given))
    table = pd.DataFrame({"dataset.path": [str(folder / f"{name}.csv") for name in CUTS]})
    found = energy_tune.portfolio(table, *WORDS, f"dataset.weather={folder}/weather.csv")
    assert set(found.table["status"]) == {"ok"}
    assert len(reads) == 1


def test_a_wrong_cell_or_reporting_file_fails_only_its_meter(folder):
    table = pd.DataFrame(
        {
            "name": ["a", "b", "c"],
            "model": [None, "blnd", None],
            "reporting": [None, None, str(folder / "lost.csv")],
        }
    )
    files = f"dataset.path={folder}/north.csv", f"dataset.weather={folder}/weather.csv"
    found = energy_tune.portfolio(table, *WORDS, *files)
    rows = found.table.set_index("name")
    assert rows["status"].to_dict() == {"a": "ok", "c": "no saving", "b": "failed"}
    assert "Did you mean 'blend'" in rows["error"]["b"]
    assert "listed more than once" in " ".join(found.cautions)


@pytest.mark.parametrize(
    ("header", "words", "message"),
    [
        ("name,dataset.pth", (), "Did you mean 'dataset.path'"),
        ("name,path", (), "Did you mean 'dataset.path'"),
        ("name,dataset.path,reportng", (), "Did you mean 'reporting'"),
        ("name,dataset.path,n_jobs", (), "whole portfolio"),
        ("name,dataset.path", ("price=0.2",), "no column reporting"),
        ("name,dataset.path", ("dataset.path=b.csv",), "no effect"),
        ("name,dataset.path", ("pages=nort", "output_dir=unused"), "Did you mean 'north'"),
    ],
)
def test_a_mistake_in_the_table_or_the_keys_is_refused(tmp_path, header, words, message):
    (tmp_path / "meters.csv").write_text(f"{header}\nnorth,north.csv\n")
    with pytest.raises(UserError, match=message):
        energy_tune.portfolio(tmp_path / "meters.csv", *words)


def test_names_stay_text(folder):
    names = ["=1+1", "<b>x</b>", "${oops}"]
    table = pd.DataFrame({"name": names, "dataset.path": [str(folder / f"{name}.csv") for name in CUTS]})
    energy_tune.portfolio(table, *WORDS, f"dataset.weather={folder}/weather.csv", f"output_dir={folder}/out")
    assert set(pd.read_csv(folder / "out/portfolio.csv")["name"]) == {"'=1+1", *names[1:]}
    assert "<b>x" not in (folder / "out/report.html").read_text(encoding="utf-8")


def test_report_draws_the_page_again(folder):
    energy_tune.portfolio(folder / "meters.csv", *WORDS, f"output_dir={folder}/out")
    page = (folder / "out/report.html").read_bytes()
    assert run(["report", f"{folder}/out", "format=pdf"]) == 0
    assert (folder / "out/figures/savings.pdf").is_file()
    assert (folder / "out/report.html").read_bytes() == page


def test_a_sweep_over_buildings_ends_in_the_same_table(folder):
    words = *WORDS, "model=degree_days", f"dataset.weather={folder}/weather.csv"
    paths = [f"{folder}/north.csv", f"{folder}/south.csv"]
    assert (
        run(["-m", "dataset=file", *words, f"dataset.path={','.join(paths)}", f"output_dir={folder}/out"])
        == 0
    )
    swept = read_csv(folder / "out/portfolio.csv")
    table = energy_tune.portfolio(pd.DataFrame({"dataset.path": paths}), *words).table
    assert swept[["name", "rank"]].to_numpy().tolist() == table[["name", "rank"]].to_numpy().tolist()
    assert np.allclose(swept[["cv_rmse", "baseline_cv_rmse"]], table[["cv_rmse", "baseline_cv_rmse"]])


def test_a_cluster_that_loses_a_worker_gives_the_same_table(folder, cluster, monkeypatch):  # noqa: F811
    (client, workers), keep = cluster, api.FinishedMeters.keep
    monkeypatch.chdir(folder)
    monkeypatch.setattr(api.FinishedMeters, "keep", lambda *given: workers[0].kill() or keep(*given))
    on_cluster = "backend=dask", f"scheduler={client.scheduler.address}", "output_dir=out"
    remote = energy_tune.portfolio("meters.csv", *WORDS, *on_cluster)
    assert workers[0].wait(timeout=10) < 0
    assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= 2
    pd.testing.assert_frame_equal(remote.table, energy_tune.portfolio("meters.csv", *WORDS).table)


def test_daily_data_gets_the_blend(tmp_path):
    use = daily_use(WEATHER["temperature"]) + np.random.default_rng(1).normal(0, 3, len(WEATHER))
    WEATHER.assign(kwh=use)[:365].to_csv(tmp_path / "days.csv", index=False)
    meters = pd.DataFrame({"dataset.path": [str(tmp_path / "days.csv")]})
    assert energy_tune.portfolio(meters, *WORDS).table["model"].tolist() == ["blend"]


def test_the_table_has_the_guidelines_uncertainty_and_a_start_for_each_meter(folder):
    meters = pd.read_csv(folder / "meters.csv", dtype=str)[1:].assign(
        reporting_from=["2023-07-01", None, None]
    )
    meters.to_csv(folder / "meters.csv", index=False)
    result = energy_tune.portfolio(folder / "meters.csv", *WORDS, "uncertainty=guideline14")
    table = result.table.set_index("name")
    assert table["reporting_start"]["north"] >= "2023-07-01" > table["reporting_start"]["south"]
    np.testing.assert_allclose(table["upper"] - table["saving"], table["guideline_half_width"])
    np.testing.assert_allclose(
        table["fsu_percent"], 100 * table["guideline_half_width"] / table["saving"].abs()
    )
    assert table["fsu_within_limit"].to_dict() == {"south": "yes", "north": "yes", "007": "no"}
    assert "Allowing for levels that wander" in repr(result)
