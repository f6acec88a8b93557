"""`energy-tune compare`: finished studies in, their comparison out."""

from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path

from energy_tune.analysis.compare.comparison import compare_studies
from energy_tune.analysis.compare.result import Comparison
from energy_tune.api.comparison_output import JOBS_KEY, ComparisonOutput
from energy_tune.api.results import Study
from energy_tune.config.overrides import MAX_JOBS
from energy_tune.config.stages import folder_name
from energy_tune.core.errors import UserError
from energy_tune.store.records import MANIFEST
from energy_tune.store.results import load_study
from energy_tune.store.writer import read_identity

DEEPEST = 2  # a preset's root holds stages, which hold jobs


def compare(
    *studies: Study | str | PathLike[str], output_dir: str | PathLike[str] | None = None
) -> Comparison:
    """Compare finished studies. Nothing is written unless `output_dir` is given.

    Args:
        *studies: Each is what `run` returned, a study's folder, or a sweep's root.
        output_dir: A new folder for the tables and the page.

    >>> from energy_tune import run
    >>> found = compare(*(run("experiment=smoke", f"model={name}") for name in ("svr", "linear")))
    >>> found.paper_table().frame.index.tolist()
    ['SVR', 'Linear regression']
    """
    folders = [Path(each).expanduser() for each in studies if isinstance(each, str | PathLike)]
    results = [each.result for each in studies if not isinstance(each, str | PathLike)]
    finished, unfinished = find_experiments(folders)
    if not 0 < (total := len(finished) + len(results)) <= MAX_JOBS:
        raise UserError(f"There are {total:,} experiments to compare. Give from 1 to {MAX_JOBS:,}.")
    results += map(load_study, finished)
    output = None
    if output_dir is not None:
        output = ComparisonOutput(Path(output_dir).expanduser(), [each.folder for each in results])
        output.check_comparison()
    comparison = compare_studies(results, unfinished)
    if output:
        output.write(comparison)
    return comparison


def find_experiments(folders: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The finished experiments in or under some folders, each once; and those that were left unfinished."""
    found: dict[Path, Path] = {}
    for folder in folders:
        if not folder.is_dir():
            raise UserError(f"{folder} is not a folder. Give the folders of experiments, or a sweep's root.")
        experiments = list(_experiments_in(folder, DEEPEST))
        if not any((path / MANIFEST).is_file() for path in experiments):
            raise UserError(
                f"{folder} holds no finished experiment. Give an experiment's folder or a sweep's root; if "
                "one was interrupted there, repeat its command with that output_dir to finish it."
            )
        found |= {path.resolve(): path for path in experiments}
    finished = [path for path in found.values() if (path / MANIFEST).is_file()]
    return finished, [path for path in found.values() if path not in finished]


def _experiments_in(folder: Path, depth: int) -> Iterator[Path]:
    if (folder / MANIFEST).is_file() or (folder / "runs").is_dir():
        yield folder
    elif depth:
        # The jobs that an interrupted sweep never began count as unfinished too.
        labels = (read_identity(folder) or {}).get(JOBS_KEY, ())
        yield from (folder / folder_name(index, label) for index, label in enumerate(labels))
        for inner in sorted(path for path in folder.iterdir() if path.is_dir() and path.name[0] != "."):
            yield from _experiments_in(inner, depth - 1)
