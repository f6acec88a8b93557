"""A kill, a full disk or a second command leaves the old result, the new one, or one that readers reject."""

import errno
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from filelock import FileLock
from writer_helpers import CASES, OUT, observe_writes, read_savings, read_tree

import energy_tune
from energy_tune.store import writer

pytestmark = pytest.mark.usefixtures("inputs", "stub_pages")
REJECTED = "rejected"
VARYING_FILES = ("best_params.csv", "run.json", "manifest.json")  # they hold the runs' durations
# The others write through the same code as one of these.
NAMES = [
    "study",
    "sweep",
    "compare",
    "benchmark",
    "savings",
    "portfolio",
    "explain",
    "predict",
    "save stored",
]


def read_or_reject(case):
    try:
        return case.read()
    except energy_tune.UserError:
        return REJECTED


def read_stable_files():
    return {name: content for name, content in read_tree().items() if not name.endswith(VARYING_FILES)}


def restore(snapshot):
    shutil.rmtree(OUT, ignore_errors=True)
    if snapshot.exists():
        shutil.copytree(snapshot, OUT)


def take_snapshot(path):
    shutil.rmtree(path, ignore_errors=True)
    if OUT.exists():
        shutil.copytree(OUT, path)
    return path


def start_with_old_result(case):
    """Return what readers get before the command, and its files."""
    case.prepare()
    if case.change:
        assert case.run() == 0
    return read_or_reject(case), read_stable_files()


def assert_not_mixed(case, old, old_files, new, new_files):
    assert read_or_reject(case) in (old, new, REJECTED)
    if case is not CASES["portfolio"]:  # its meters are results of their own, which `read` covers
        files = read_stable_files().items()
        assert files <= old_files.items() or files <= new_files.items()


@pytest.mark.parametrize("name", NAMES)
def test_kill_at_each_write_leaves_no_mixed_result(name):
    """A kill leaves the disk as it is at that moment, so a copy made before each write stands for one."""
    case, snapshots = CASES[name], {}
    old, old_files = start_with_old_result(case)

    def snapshot_new_state(event):
        # Neither readers nor a repeat depend on how much of an unpublished result has been staged.
        records = [*OUT.rglob("pending.json"), *OUT.rglob("files.json")]
        state = frozenset([*read_tree().items(), *((path, path.read_bytes()) for path in records)])
        snapshots[state] = take_snapshot(snapshots.get(state, Path(f"snapshot_{len(snapshots)}")))

    with observe_writes(snapshot_new_state):
        assert case.run(case.change) == 0
    new, new_files = case.read(), read_stable_files()
    assert new != old and len(snapshots) > 2

    for snapshot in snapshots.values():
        restore(snapshot)
        assert_not_mixed(case, old, old_files, new, new_files)
        assert case.run(case.change) == 0
        assert case.read() == new and read_stable_files() == new_files


@pytest.mark.parametrize("name", ["compare", "savings", "explain", "predict", "save stored"])
def test_disk_that_fills_at_each_write_leaves_no_mixed_result(said, name):
    case, events = CASES[name], []
    old, old_files = start_with_old_result(case)
    start = take_snapshot(Path("start"))
    with observe_writes(lambda event: event in ("open", "os.rename") and events.append(event)):
        assert case.run(case.change) == 0
    new, new_files = case.read(), read_stable_files()

    for allowed_count in range(len(events)):
        restore(start)
        allowance = iter(range(allowed_count))

        def fail_when_full(event, allowance=allowance):
            if event in ("open", "os.rename") and next(allowance, None) is None:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        with observe_writes(fail_when_full):
            assert case.run(case.change) == 1
        assert_not_mixed(case, old, old_files, new, new_files)
        if "os.rename" not in events[:allowed_count]:
            assert read_stable_files() == old_files
    assert case.run(case.change) == 0
    assert case.read() == new


def test_reader_names_the_interruption_and_the_next_writer_completes_it(said):
    case = CASES["savings"]
    assert case.run() == 0

    def interrupt_once_moving(event):
        if event == "os.rename" and (OUT / ".energy-tune/pending.json").exists():
            raise KeyboardInterrupt

    with observe_writes(interrupt_once_moving), pytest.raises(KeyboardInterrupt):
        case.run(case.change)
    with pytest.raises(energy_tune.UserError, match="was interrupted"):
        read_savings()
    assert case.run("dataset.exclude=2023-04") == 0
    assert CASES["savings"].run("dataset.exclude=2023-04 output_dir=alone") == 0
    assert read_tree() == read_tree(Path("alone"))


def test_concurrent_savings_leave_one_whole_result():
    model = energy_tune.load("inputs/baseline").model

    def save(month, directory):
        words = f"dataset.exclude=2023-{month:02d}", f"output_dir={directory}"
        energy_tune.savings(model, *words, data="inputs/2023.csv")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(save, range(1, 9), [OUT] * 8))
    for month in range(1, 9):
        save(month, f"alone_{month}")
    assert read_tree() in [read_tree(Path(f"alone_{month}")) for month in range(1, 9)]


def test_concurrent_predictions_share_a_directory():
    model = energy_tune.load("inputs/baseline").model

    def predict(index):
        energy_tune.predict(model, f"output=out/{index % 3}.csv", data="inputs/2023.csv")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(predict, range(12)))
    assert sorted(read_tree()) == ["0.csv", "1.csv", "2.csv"] and len(set(read_tree().values())) == 1


@pytest.mark.parametrize("name", [name for name in CASES if CASES[name].output != "table.csv"])
def test_locked_directory_is_refused(monkeypatch, said, name):
    monkeypatch.setattr(writer, "PUBLISH_TIMEOUT", 0)
    CASES[name].prepare()
    before = read_tree()
    with FileLock(OUT / ".lock"):
        assert CASES[name].run() == 2
    assert "Another command is writing" in said() and read_tree() == before
