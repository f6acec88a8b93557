import os
import shutil

import pytest

# As the command sets them: the tests already run side by side.
for library in ("OMP", "OPENBLAS", "MKL"):
    os.environ[f"{library}_NUM_THREADS"] = "1"


def pytest_sessionstart(session):
    """Compile the solver before pytest-xdist starts its workers, which would each do so."""
    if not hasattr(session.config, "workerinput"):
        from energy_tune.svr.regression import compile_all

        compile_all()


@pytest.fixture(autouse=True, scope="session")
def _own_cache_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs `energy-tune` in this process, in an empty folder, without drawing pages. Returns its status."""
    from energy_tune.cli.main import run
    from energy_tune.report import pages

    for page in ("write_experiment_page", "write_comparison_page"):
        monkeypatch.setattr(pages, page, lambda staging, *more: (staging.path / "report.html").touch())
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))
    monkeypatch.chdir(tmp_path)
    return lambda words, *more: run([*words.split(), *more])


@pytest.fixture
def no_figures(monkeypatch):
    """Pages are still put together, but not drawn."""
    from energy_tune.report import page

    monkeypatch.setattr(page, "write_page", lambda *arguments: None)


@pytest.fixture(scope="session")
def _table_study(tmp_path_factory):
    from report_helpers import buildings, tuned_on

    return tuned_on(buildings(), tmp_path_factory.mktemp("table") / "study", "iterations=8")


@pytest.fixture
def study(_table_study, tmp_path, monkeypatch):
    """A finished SVR experiment on `buildings()`, in the working folder."""
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(_table_study, tmp_path / "study")


@pytest.fixture
def said(capsys):
    """What was printed since the last call, on one line."""
    return lambda: " ".join(" ".join(capsys.readouterr()).split())
