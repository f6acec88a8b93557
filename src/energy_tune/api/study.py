"""`run`, `sweep` and `load`: studies from Python."""

from collections.abc import Collection, Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from energy_tune.analysis.compare.comparison import compare_studies
from energy_tune.api.compare import find_experiments
from energy_tune.api.data_words import overrides_with
from energy_tune.api.results import Study, Sweep
from energy_tune.api.sweep import run_stages
from energy_tune.api.tune import Job, checked, tune
from energy_tune.config.groups import config_source
from energy_tune.config.stages import OwnOption, Variant, stages_of
from energy_tune.core.errors import UserError
from energy_tune.core.progress import Progress, logger
from energy_tune.core.workers import one_thread_a_fit
from energy_tune.data.io.frames import Source
from energy_tune.optimizers.settings import section_of
from energy_tune.store.records import MANIFEST
from energy_tune.store.results import load_study


def run(
    *overrides: str,
    data: Source | None = None,
    weather: Source | None = None,
    optimizer: Any = None,
    model: Any = None,
    space: Mapping[str, Any] | None = None,
    config_dir: str | PathLike[str] | None = None,
    config_name: str | None = None,
) -> Study:
    """Tune one model with one optimizer, in seeded runs. Nothing is written unless `output_dir` is given.

    Args:
        *overrides: Words as on the command line, such as "optimizer=hoa" or "dataset.target=kwh".
        data: A DataFrame or a file, in place of `dataset.path`. An index of times counts as a column.
        weather: A DataFrame or a file, in place of `dataset.weather`.
        optimizer: A generator function of your own, in place of `optimizer=NAME`.
        model: A scikit-learn regressor or pipeline, in place of `model=NAME`.
        space: For each of that regressor's parameters, a range, a list of choices or a fixed value.
        config_dir: The folder of your own config files, in place of ./conf.
        config_name: The main config in that folder, in place of config.yaml.

    Raises:
        UserError: For a mistake in the config or the data. Its message gives the remedy.

    >>> study = run("dataset=trnsys49", "optimizer=pso", "runs=2", "iterations=3")
    >>> study.metrics["split"].tolist()
    ['train', 'test', 'train', 'test']
    """
    stages = _stages(overrides, False, data, weather, optimizer, model, space, config_dir, config_name)
    if len(stages.get("", ())) != 1:
        raise UserError("These arguments ask for several studies. Pass them to energy_tune.sweep.")
    config = (variant := stages[""][0]).experiment.config
    job = Job(variant, Path(config.output_dir).expanduser() if config.output_dir else None)
    with config.connected(), one_thread_a_fit():
        return Study(tune(job, checked([job]), Progress(), keep_model=True))


def sweep(
    *overrides: str,
    data: Source | None = None,
    weather: Source | None = None,
    optimizer: Any = None,
    model: Any = None,
    space: Mapping[str, Any] | None = None,
    config_dir: str | PathLike[str] | None = None,
    config_name: str | None = None,
) -> Sweep:
    """Run a study for each combination of the overrides' values, and compare them.

    Args:
        *overrides: Words as after `energy-tune -m`, such as "optimizer=hoa,pso,random".
        optimizer, model: As for `run`, or a list of them. They join those that the overrides name.
            A regressor with a space of its own is given as (regressor, space).
        data, weather, space, config_dir, config_name: As for `run`.

    >>> found = sweep("dataset=trnsys49", "optimizer=pso,random", "runs=2", "iterations=3")
    >>> found.summary["job"].tolist()
    ['pso', 'random']
    """
    stages = _stages(overrides, True, data, weather, optimizer, model, space, config_dir, config_name)
    if len(stages) > 1:
        raise UserError(
            f"This preset has several sweeps. Add one of: {', '.join(f'stage={s}' for s in stages)}."
        )
    config = next(iter(stages.values()))[0].experiment.config
    root = Path(config.output_dir).expanduser() if config.output_dir else None
    with config.connected(), one_thread_a_fit():
        (result,) = run_stages(stages, root, Progress())
    if not result.studies:
        raise next(iter(result.failures.values()))
    for label, error in result.failures.items():
        logger.warning(f"The job {label} failed: {error}")
    return Sweep(result.studies, result.failures, result.comparison)


def load(folder: str | PathLike[str], trust: Collection[str] = ()) -> Study | Sweep:
    """Open what a study or a sweep has stored.

    Args:
        folder: The `output_dir` of the command, or the folder that was given to `save`.
        trust: Modules and types outside energy-tune whose code the stored model may run.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     run("experiment=smoke").save(folder)
    ...     len(load(folder).best_params)
    2
    """
    folder, trust = Path(folder).expanduser(), [trust] if isinstance(trust, str) else trust
    if (folder / MANIFEST).is_file():
        return Study(load_study(folder, trust))
    finished, unfinished = find_experiments([folder])
    results = [load_study(job, trust) for job in finished]
    return Sweep(results, comparison=compare_studies(results, unfinished))


def _stages(
    words: Iterable[str],
    multirun: bool,
    data: Source | None,
    weather: Source | None,
    optimizer: Any,
    model: Any,
    space: Mapping[str, Any] | None,
    config_dir: str | PathLike[str] | None,
    config_name: str | None,
) -> dict[str, list[Variant]]:
    typed = overrides_with(words, data, weather)
    own: dict[str, list[OwnOption]] = {}
    for group, given in {"optimizer": optimizer, "model": model}.items():
        for each in given if isinstance(given, list) else [] if given is None else [given]:
            if isinstance(each, str):
                typed[group] = ",".join(filter(None, (typed.get(group), each)))
            else:
                own.setdefault(group, []).append(_own_option(group, each, space))
    if space and "model" not in own:
        raise UserError("space goes with a regressor of your own. For other models, set model.space.NAME.")
    with config_source(config_dir and Path(config_dir), config_name):  # type: ignore[arg-type]
        return stages_of(typed, multirun, own=own)


def _own_option(group: str, given: Any, space: Mapping[str, Any] | None) -> OwnOption:
    if group == "optimizer":
        return OwnOption(given, section_of(given))
    from energy_tune.models.scikit import described

    regressor, space = given if isinstance(given, tuple) else (given, space)
    if isinstance(regressor, type) or not isinstance(arguments := described(regressor), dict):
        raise UserError(f"model must be a scikit-learn regressor, such as Ridge(), not {regressor!r}.")
    ranges = {name: {"choices": v} if isinstance(v, list) else v for name, v in (space or {}).items()}
    section = {"name": type(regressor).__name__, "_target_": arguments.pop("_target_"), "costly": True}
    return OwnOption(regressor, section | {"arguments": arguments, "space": ranges})
