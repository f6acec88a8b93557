"""Interrupted, killed and crowded studies end with the results of an unbroken one."""

import errno
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from filelock import FileLock
from study_helpers import ON_SURFACE, TABLE, results_in, write_table

import energy_tune
from energy_tune.models.svr import SvrProblem

# Its runs go to worker processes. From its third run on, each waits while a file called `hold` exists.
HELD = f"{TABLE} model=knn optimizer._target_=held.search runs=4 iterations=1 population=5 n_jobs=2"
HELD_SEARCH = """
import os, pathlib, time
from energy_tune.search.runs import run_seed

def search(box, plan, rng):
    yield box.sample(rng, plan.population)
    if rng.bit_generator.seed_seq.entropy in (run_seed(0, 2), run_seed(0, 3)):
        while os.path.exists("hold"):
            pathlib.Path(f"waiting-{os.getpid()}").touch()
            time.sleep(0.05)
    yield box.sample(rng, plan.population)
"""
# A background job inherits SIG_IGN.
WITH_CTRL_C = """
import signal
from energy_tune.cli.main import main

signal.signal(signal.SIGINT, signal.default_int_handler)
main()
"""


@pytest.fixture(autouse=True)
def table(tmp_path):
    return write_table(tmp_path)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@contextmanager
def started(words):
    process = subprocess.Popen(
        [sys.executable, "-c", WITH_CTRL_C, *words.split()],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.parametrize(("fault", "status"), [("ctrl-c", 130), ("kill -9", -9), ("killed worker", 1)])
def test_finished_runs_outlast_a_fault_and_no_worker_does(command, tmp_path, monkeypatch, fault, status):
    Path("held.py").write_text(HELD_SEARCH)
    monkeypatch.syspath_prepend(tmp_path)
    Path("hold").touch()
    with started(f"{HELD} output_dir=out") as process:
        wait_until(Path("out/runs/01").exists)
        worker = wait_until(lambda: list(tmp_path.glob("waiting-*")))[0].name.removeprefix("waiting-")
        children = psutil.Process(process.pid).children(recursive=True)
        if fault == "ctrl-c":
            os.killpg(process.pid, signal.SIGINT)
        else:
            os.kill(process.pid if fault == "kill -9" else int(worker), signal.SIGKILL)
        told = process.communicate(timeout=60)[1]
        assert process.returncode == status and "Traceback" not in told
        assert fault == "kill -9" or "same output_dir" in told
        wait_until(lambda: all(map(is_gone, children)))

    assert not Path("out/manifest.json").exists()
    finished = Path("out/runs/01/run.json").stat().st_mtime_ns
    Path("hold").unlink()
    assert command(f"{HELD} n_jobs=1 output_dir=out") == command(f"{HELD} n_jobs=1 output_dir=unbroken") == 0
    assert Path("out/runs/01/run.json").stat().st_mtime_ns == finished
    assert results_in("out") == results_in("unbroken")


def test_points_fitted_before_an_interruption_are_not_fitted_again(command, monkeypatch):
    fitted, losses = [], SvrProblem.losses

    def counted(self, points):
        fitted.append(tuple(points[0]))
        if len(fitted) == 30:
            raise KeyboardInterrupt
        return losses(self, points)

    monkeypatch.setattr(SvrProblem, "losses", counted)
    with pytest.raises(KeyboardInterrupt):
        command(f"{ON_SURFACE} n_jobs=1 output_dir=out")
    assert command(f"{ON_SURFACE} n_jobs=1 output_dir=out") == 0
    assert len(fitted) == len(set(fitted)) + 1
    assert command(f"{ON_SURFACE} cache_dir=other output_dir=unbroken") == 0
    assert results_in("out") == results_in("unbroken")


@pytest.mark.parametrize("last", ["run.json", "model.json", "summary.md", "manifest.json"])
def test_a_full_disk_leaves_no_partial_file(command, monkeypatch, capsys, last):
    write_text, replace = Path.write_text, Path.replace

    def full(path):
        if path.name == last:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_text", lambda path, *a, **k: full(path) or write_text(path, *a, **k))
        patch.setattr(Path, "replace", lambda path, target: full(target) or replace(path, target))
        assert command(f"{ON_SURFACE} output_dir=out") == 1
    assert "No space left" in capsys.readouterr().err
    assert not list(Path("out").rglob(".unfinished*")) and not Path("out/manifest.json").exists()
    assert command(f"{ON_SURFACE} output_dir=out") == command(f"{ON_SURFACE} output_dir=unbroken") == 0
    assert results_in("out") == results_in("unbroken")


def test_other_work_aimed_at_a_used_folder_is_refused(command, tmp_path, capsys):
    assert command(f"{ON_SURFACE} output_dir=out") == 0
    before = {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}
    assert command(f"{ON_SURFACE} output_dir=out n_jobs=1") == 0
    assert command(f"{ON_SURFACE} output_dir=out optimizer=pso") == 2
    assert "optimizer.name" in capsys.readouterr().err
    assert command(f"-m {ON_SURFACE} output_dir=out seed=0,1") == 2
    write_table(tmp_path, seed=1)
    assert command(f"{ON_SURFACE} output_dir=out") == 2
    assert "the data" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()} == before


@pytest.mark.parametrize("folder", [".", "table.csv", "table.csv/inside"])
def test_a_users_own_files_are_not_written_among(command, folder):
    assert command(f"{ON_SURFACE} output_dir={folder}") == 2
    assert list(Path().iterdir()) == [Path("table.csv")]


def test_a_folder_in_use_is_refused(command, capsys):
    Path("out").mkdir()
    with FileLock("out/.lock"):
        assert command(f"{ON_SURFACE} output_dir=out") == 2
    assert "Another command" in capsys.readouterr().err


def test_two_commands_at_once_share_a_cache_and_get_a_folder_each(command):
    with started(f"{ON_SURFACE} n_jobs=1") as first, started(f"{ON_SURFACE} n_jobs=1") as second:
        assert [process.wait(timeout=120) for process in (first, second)] == [0, 0]
    assert (
        command(f"{ON_SURFACE} output_dir=warm") == command(f"{ON_SURFACE} cache_dir=c output_dir=cold") == 0
    )
    assert [results_in(f) for f in (*Path("outputs").iterdir(), "warm")] == [results_in("cold")] * 3


def test_a_damaged_cache_changes_nothing(command):
    assert command(f"{ON_SURFACE} cache_dir=cache output_dir=first") == 0
    (stored,) = Path("cache").iterdir()
    stored.write_bytes(stored.read_bytes().replace(b" 0.1", b" 0.0")[:-9] + b"\xff\x00")
    assert command(f"{ON_SURFACE} cache_dir=cache output_dir=second") == 0
    assert results_in("first") == results_in("second")


def test_a_file_changed_under_the_same_name_is_not_served_from_the_cache(command, tmp_path):
    assert command(f"{ON_SURFACE} output_dir=old") == 0
    write_table(tmp_path, seed=1)
    assert (
        command(f"{ON_SURFACE} output_dir=new") == command(f"{ON_SURFACE} cache_dir=c output_dir=cold") == 0
    )
    assert results_in("new") == results_in("cold") != results_in("old")


def test_a_folder_of_a_newer_format_says_to_upgrade(command, capsys):
    assert command(f"{ON_SURFACE} output_dir=out") == 0
    for path in map(Path, ("out/manifest.json", "out/.identity.json", "out/model/model.json")):
        path.write_text(json.dumps(json.loads(path.read_text(encoding="utf-8")) | {"format_version": 99}))
    for words in ("compare out", "explain out", "predict out input=table.csv output=new.csv", ON_SURFACE):
        capsys.readouterr()
        assert command(words, *["output_dir=out"] * (words == ON_SURFACE)) == 2
        assert "newer energy-tune" in capsys.readouterr().err


@pytest.mark.parametrize(
    "name", ["manifest.json", "metrics.csv", "runs/01/convergence.csv", "intervals.csv", "model/rows.npz"]
)
def test_a_damaged_file_is_named_and_written_again_once_it_is_moved_away(command, capsys, name):
    assert command(f"{ON_SURFACE} output_dir=out") == 0
    whole, path = results_in("out"), Path("out", name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(energy_tune.UserError, match="damaged"):
        study = energy_tune.load("out")
        _ = study.verdict, study.metrics, study.convergence, study.model
    assert command(f"{ON_SURFACE} output_dir=out") == 2  # damage cannot be told from a user's edit
    assert f"{path} was changed" in capsys.readouterr().err
    path.unlink()
    assert command(f"{ON_SURFACE} output_dir=out") == 0
    assert results_in("out") == whole and energy_tune.load("out").model
