"""Saving a fitted model as data, so that opening it runs no stored code.

`predictor.json` holds a tree of values. Each is a JSON scalar, or an object whose first key says what it is:
`array` (its name in `arrays.npz`), `tuple`, `list`, `dict`, `estimator` (a skops file), or `tag`
with `fields`. `models/registry.py` has the tags.
"""

import dataclasses
import importlib
import re
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from energy_tune.core.arrays import Array
from energy_tune.core.errors import UserError
from energy_tune.models.base import Predictor
from energy_tune.models.registry import BUILT_IN, class_of, tag_of
from energy_tune.models.regressors.base import Regressor, RegressorPredictor
from energy_tune.models.scaling import Scaling
from energy_tune.store.records import read_record, write_record
from energy_tune.store.trust import check_trust

TREE_FILE, ARRAYS_FILE = "predictor.json", "arrays.npz"


def save_predictor(predictor: Predictor, folder: Path) -> None:
    arrays: dict[str, Any] = {}
    estimators: dict[str, Any] = {}
    tree = _describe(predictor, arrays, estimators)
    write_record(folder / TREE_FILE, {"predictor": tree})
    np.savez(folder / ARRAYS_FILE, allow_pickle=False, **arrays)
    for name, estimator in estimators.items():
        from energy_tune.store.estimator import save_estimator

        save_estimator(estimator, folder / name)


def foreign_code(folder: Path) -> list[str]:
    """The modules and types that opening a saved predictor would need the user's trust for."""
    names = re.findall(r'"module": "([\w.]+)"', (folder / TREE_FILE).read_text(encoding="utf-8"))
    for path in folder.glob("*.skops"):
        from energy_tune.store.estimator import foreign_types

        names += foreign_types(path)
    return names


def load_predictor(folder: Path, trust: Collection[str] = ()) -> Predictor:
    try:
        stored = read_record(folder / TREE_FILE)
        with np.load(folder / ARRAYS_FILE, allow_pickle=False) as arrays:
            predictor = _rebuild(stored["predictor"], dict(arrays), folder, trust)
        if not isinstance(predictor, Predictor):
            raise ValueError("it holds no model")
    except (OSError, EOFError, ValueError, LookupError, TypeError, RecursionError, BadZipFile) as error:
        raise UserError(
            f"The model in {folder} is damaged or incomplete ({error}). Copy it again, or tune anew."
        ) from None
    return predictor


def _describe(value: Any, arrays: dict[str, Array], estimators: dict[str, Any]) -> Any:
    """A value as JSON. Its arrays and estimators are set aside, under the names that the JSON gives."""

    def inner(part: Any) -> Any:
        return _describe(part, arrays, estimators)

    match value:
        case np.generic():
            return value.item()
        case None | bool() | int() | float() | str():
            return value
        case np.ndarray():
            arrays[name := f"array_{len(arrays)}"] = value
            return {"array": name}
        case tuple():
            return {"tuple": [inner(part) for part in value]}
        case list():
            return {"list": [inner(part) for part in value]}
        case dict():
            return {"dict": {key: inner(part) for key, part in value.items()}}
        case Predictor() | Regressor() | Scaling() if dataclasses.is_dataclass(value):
            tag = tag_of(type(value))
            return {
                "tag": tag,
                **({} if tag in BUILT_IN else {"module": type(value).__module__}),
                "fields": {
                    f.name: inner(getattr(value, f.name)) for f in dataclasses.fields(value) if f.init
                },
            }
        case _ if hasattr(value, "get_params"):
            estimators[name := f"estimator_{len(estimators)}.skops"] = value
            return {"estimator": name}
    raise UserError(
        f"A {type(value).__name__} cannot be stored. A Predictor must be a dataclass whose fields hold "
        "numbers, text, arrays, lists, tuples, dicts, scikit-learn estimators or other predictors."
    )


def _rebuild(tree: Any, arrays: dict[str, Array], folder: Path, trust: Collection[str]) -> Any:
    def inner(part: Any) -> Any:
        return _rebuild(part, arrays, folder, trust)

    match tree:
        case None | bool() | int() | float() | str():
            return tree
        case {"array": str(name)}:
            return arrays[name]
        case {"tuple": list(parts)}:
            return tuple(map(inner, parts))
        case {"list": list(parts)}:
            return list(map(inner, parts))
        case {"dict": dict(parts)}:
            return {key: inner(part) for key, part in parts.items()}
        # 0.1.0 and 0.2.0 stored the built-in models in skops files too.
        case {"tag": "scikit", "fields": {"scaling": scaling, "estimator": {"estimator": str(name)}}} if (
            regressor := _read_as_regressor(_get_estimator_path(folder, name))
        ):
            return RegressorPredictor(inner(scaling), regressor)
        case {"tag": str(name), "fields": dict(fields)}:
            return _stored_class(name, tree.get("module"), folder, trust)(
                **{key: inner(part) for key, part in fields.items()}
            )
        case {"estimator": str(name)}:
            from energy_tune.store.estimator import load_estimator

            return load_estimator(_get_estimator_path(folder, name), trust)
    raise ValueError("it holds a value of an unknown kind")


def _get_estimator_path(folder: Path, name: str) -> Path:
    if not re.fullmatch(r"estimator_\d+\.skops", name):
        raise ValueError(f"{name!r} is not the name of an estimator's file")
    return folder / name


def _read_as_regressor(path: Path) -> Regressor | None:
    from energy_tune.models.regressors.convert import convert_verified
    from energy_tune.store.skops_archive import read_archive

    stored = read_archive(path)
    return convert_verified(stored["estimator"], lambda _: (stored["probe"], stored["expected"]))


def _stored_class(tag: str, module: str | None, folder: Path, trust: Collection[str]) -> type:
    """Only predictors and their parts may be built from a file. `module` is that of a user's own."""
    if module is not None and class_of(tag) is None:
        if module not in sys.modules:
            check_trust(folder, [module], trust)
            try:
                importlib.import_module(module)
            except ImportError as error:
                raise UserError(
                    f"The saved model needs the module {module} ({error}). "
                    "Install it, or put it in the working folder."
                ) from None
        found = class_of(tag) or vars(sys.modules[module]).get(tag.removeprefix(f"{module}."))
    else:
        found = class_of(tag)
    if not (isinstance(found, type) and issubclass(found, Predictor | Regressor | Scaling)):
        remedy = (
            f"Define or import it in {module} first." if module else "If a newer release saved it, upgrade."
        )
        raise UserError(f"The saved model is of the kind {tag!r}, which is no known predictor. {remedy}")
    return found
