"""The `model/` folder: a tuned model as plain data."""

import zipfile
from collections.abc import Collection
from dataclasses import asdict
from pathlib import Path

import numpy as np

from energy_tune.core.errors import UserError
from energy_tune.core.intervals import ConformalInterval
from energy_tune.core.progress import logger
from energy_tune.core.rows import ROW_ARRAYS, Feature, Rows
from energy_tune.store.pipeline import load_pipeline, save_pipeline
from energy_tune.store.predictor import foreign_code, load_predictor, save_predictor
from energy_tune.store.records import check_published, read_record, write_record
from energy_tune.store.trust import trust_key
from energy_tune.study.model import TunedModel
from energy_tune.study.provenance import Provenance

MODEL_INDEX = "model.json"


def model_folder(folder: Path) -> Path:
    for candidate in (folder / "model", folder):
        check_published(candidate / MODEL_INDEX)
        if (candidate / MODEL_INDEX).is_file():
            return candidate
    if jobs := sorted(index.parents[1] for index in folder.glob(f"*/model/{MODEL_INDEX}")):
        raise UserError(f"{folder} holds {len(jobs)} experiments. Name one of them, such as {jobs[0]}.")
    raise UserError(f"There is no tuned model in {folder}. Name the folder that an experiment wrote.")


def save_model(model: TunedModel, folder: Path) -> None:
    index = {
        "features": list(map(asdict, model.train.features)),
        "interval": model.interval.as_lists(),
        "refitted": model.refitted,
        "provenance": model.provenance and model.provenance.model_dump(mode="json"),
    }
    arrays = {"held": model.held, "out_of_fold": model.out_of_fold, "test_errors": model.test_errors}
    if model.provenance and model.in_sample is not None:  # only a baseline's audit reads them
        arrays["in_sample"] = model.in_sample
    for part, rows in (("train", model.train), ("test", model.test)):
        given = {f"{part}_{name}": getattr(rows, name) for name in ROW_ARRAYS}
        arrays |= {name: array for name, array in given.items() if array is not None}
    save_pipeline(model.pipeline, folder / "plan")
    save_predictor(model.predictor, folder / "predictor")
    np.savez(folder / "rows.npz", allow_pickle=False, **arrays)
    write_record(folder / MODEL_INDEX, index)
    if foreign := foreign_code(folder / "predictor"):
        logger.warning(
            f"This model holds code that is not energy-tune's. To open it later, add {trust_key(foreign)}."
        )


def load_model(folder: Path, trust: Collection[str] = ()) -> TunedModel:
    """Open a model folder, or the experiment's folder that holds one."""
    folder = model_folder(folder)
    try:
        index = read_record(folder / MODEL_INDEX)
        features = tuple(Feature(**fields) for fields in index["features"])
        with np.load(folder / "rows.npz") as stored:
            arrays = dict(stored)
        train, test = (
            Rows(features=features, **{name: arrays.get(f"{part}_{name}") for name in ROW_ARRAYS})  # type: ignore[arg-type]
            for part in ("train", "test")
        )
        predictor, pipeline = load_predictor(folder / "predictor", trust), load_pipeline(folder / "plan")
        interval = ConformalInterval.from_lists(index["interval"])
        test_errors = arrays.get("test_errors", np.full(len(test), np.nan))
        validation = arrays["held"], arrays["out_of_fold"]
        provenance = Provenance.model_validate(index["provenance"]) if index.get("provenance") else None
        refitted = index.get("refitted", False)
        return TunedModel(
            predictor,
            pipeline,
            train,
            *validation,
            test,
            interval,
            test_errors,
            refitted,
            provenance,
            arrays.get("in_sample"),
        )
    except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
        cause = str(error).partition("\n")[0]
        raise UserError(
            f"The model in {folder} is damaged or incomplete ({cause}). "
            "Copy the whole folder again, or repeat the experiment."
        ) from None
