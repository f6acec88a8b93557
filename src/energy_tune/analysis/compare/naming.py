"""What to call each job: in the words of the command, and in a paper."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from pathlib import PurePath

from energy_tune.analysis.compare.jobs import ComparedJob, grouped
from energy_tune.analysis.compare.titles import title_of
from energy_tune.study.result import StudyResult

type Parts = list[tuple[str, str]]  # the keys that tell a job from others, with its values

# Keys whose values are names by themselves.
METHOD_NAMES = ("model.name", "optimizer.name", "features.scenario")
DATA_NAMES = ("dataset.name", "dataset.path", "dataset.target")
DATA_KEYS = ("dataset.", "split", "preprocess.", "horizon", "seed")
FOLDER = "folder"  # not a key: all that tells apart two studies with one config


def jobs_by_dataset(studies: Iterable[StudyResult]) -> list[list[ComparedJob]]:
    """The studies, grouped by the data and split that they share, with their names set."""
    jobs = list(map(ComparedJob, _resolve_key_aliases(list(studies))))
    datasets = grouped(jobs, _split_key)
    keys = list(dict.fromkeys(key for job in jobs for key in job.config))
    data_keys = [*DATA_NAMES, *(key for key in keys if key.startswith(DATA_KEYS))]
    of_dataset = _differences([first for first, *_ in datasets], data_keys, among=lambda job: None)

    # Another model, optimizer or set of inputs is always another method. Any other key has to differ
    # on one data set, since each data set brings search ranges and budgets of its own.
    naming = [key for key in METHOD_NAMES if _varies(jobs, key)]
    for alike in grouped(jobs, lambda job: tuple(map(job.config.get, naming))):
        for job, others in _differences(alike, keys, among=_split_key).items():
            parts = [*(_part(job, key) for key in naming), *others]
            job.method = _name(parts or [_part(job, "optimizer.name")])
            whole = [_part(job, key) for key in METHOD_NAMES[:2] if job.config.get(key) != "none"]
            job.method_title = _title(parts or whole)
    one_method = len({job.method for job in jobs}) == 1
    for members in datasets:
        parts = of_dataset[members[0]] or [("dataset.name", members[0].manifest.data.name)]
        for job in members:
            job.dataset, job.dataset_title = _name(parts), _title(parts)
            full_name = job.dataset if one_method else f"{job.dataset}: {job.method}"
            job.name = job.method if len(datasets) == 1 else full_name
    _keep_titles_apart(jobs)
    return datasets


def _keep_titles_apart(jobs: list[ComparedJob]) -> None:
    """A title drops the folders of a file and the sections of a key, which may be all that differs."""
    methods = Counter({job.method: job.method_title for job in jobs}.values())
    datasets = Counter({job.dataset: job.dataset_title for job in jobs}.values())
    for job in jobs:
        job.method_title = job.method_title if methods[job.method_title] == 1 else job.method
        job.dataset_title = job.dataset_title if datasets[job.dataset_title] == 1 else job.dataset


def _differences(
    jobs: list[ComparedJob], keys: list[str], among: Callable[[ComparedJob], Hashable]
) -> dict[ComparedJob, Parts]:
    """The fewest values that tell each job from those with which it shares `among`."""
    peers = [group for group in grouped(jobs, among) if len(group) > 1]
    key = next((key for key in keys if any(_varies(group, key) for group in peers)), None)
    if key is None:
        twins = {
            job: str(job.study.folder or f"study {k}") for group in peers for k, job in enumerate(group, 1)
        }
        return {job: [(FOLDER, twins[job])] if job in twins else [] for job in jobs}
    return {
        job: [_part(job, key), *rest]
        for alike in grouped(jobs, lambda job: job.config.get(key))
        for job, rest in _differences(alike, keys, among).items()
    }


def _part(job: ComparedJob, key: str) -> tuple[str, str]:
    return key, job.config.get(key, "unset")


def _name(parts: Parts) -> str:
    def told(key: str, value: str) -> str:
        if (key, value) == ("optimizer.name", "none"):
            return "optimizer=none"  # not "it beats none"
        if key == FOLDER:
            return f"({value})"
        return value if key in (*METHOD_NAMES, *DATA_NAMES) else f"{key}={value}"

    return " ".join(told(*part) for part in parts)


def _title(parts: Parts) -> str:
    def told(key: str, value: str) -> str:
        if key in ("dataset.path", FOLDER):
            return PurePath(value).stem
        if key in (*METHOD_NAMES, *DATA_NAMES):
            return title_of(key.partition(".")[0], value)
        return f"{key.removeprefix('model.space.').split('.', 1)[-1].replace('_', ' ')} = {value}"

    # A file's name needs no word on how it was read.
    return ", ".join(told(*part) for part in parts if len(parts) == 1 or part != ("dataset.name", "file"))


def _varies(jobs: list[ComparedJob], key: str) -> bool:
    return any(job.config.get(key) != jobs[0].config.get(key) for job in jobs)


def _resolve_key_aliases(studies: list[StudyResult]) -> Iterator[StudyResult]:
    """Yield the studies with the same keys for the same split, whichever Python stored them."""
    aliases = {alias: key for study in studies for alias, key in study.manifest.split.key_aliases.items()}
    for study in studies:
        split = study.manifest.split
        keys = {
            name: aliases.get(key, key)
            for name, key in split.model_dump(include={"key", "folds_key"}).items()
        }
        yield replace(
            study, manifest=study.manifest.model_copy(update={"split": split.model_copy(update=keys)})
        )


def _split_key(job: ComparedJob) -> str:
    return job.manifest.split.key
